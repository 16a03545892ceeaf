/* Folds a tile from the summaries of its blocks where those tell enough, and otherwise by a scan.
 */
#ifndef BALE_EXEC_FOLD_TILE_H
#define BALE_EXEC_FOLD_TILE_H

#include "exec/fold.h"

/* Takes its arguments as `bale_fold_scan` does, and gives the same bits. */
bale_status bale_fold_tile(bale_worker *worker, const bale_box *tile, const bale_folder *folder,
                           bale_states states, bool first);

/* The same for a box of many tiles, if the summaries of its blocks settle it. Otherwise those tiles
 * are still to be folded. */
bale_status bale_fold_summaries(bool *settled, bale_worker *worker, const bale_box *box,
                                const bale_folder *folder, bale_states state, bool first);

#endif
