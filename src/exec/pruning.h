/* Evaluates a program on ranges in place of elements, to learn what a box of it holds without
 * reading a block. plan/rewrite/pruning.h chooses the programs for which that is done. */
#ifndef BALE_EXEC_PRUNING_H
#define BALE_EXEC_PRUNING_H

#include "exec/range.h"
#include "exec/worker.h"

/* What a worker allocates for it. */
int64_t bale_pruning_scratch(const bale_program *program);

/* Gives the range of the result over a box that is not empty; or null if the program does not
 * prune, or might fail there. The range lasts until the next call. */
bale_status bale_worker_range(const bale_range **range, bale_worker *worker, const bale_box *box);

/* The same for a tile of the current window, before the worker turns to it. If the tile is a block
 * of a source in memory that has no summary yet, this may make that one. */
bale_status bale_worker_tile_range(const bale_range **range, bale_worker *worker,
                                   const bale_box *tile);

/* After one of those has given a range: whether each root of the program is constant. */
bool bale_worker_is_constant(const bale_worker *worker);

/* If so: up to BALE_RUN copies of one root's value. They last until the next call. */
const void *bale_worker_constants(bale_worker *worker, int root, int64_t count);

#endif
