/* Finding extremes without decoding. A run of pack records its lowest and its highest element, and
 * a program that keeps their order has its own extremes there. */
#ifndef BALE_EXEC_PRUNING_H
#define BALE_EXEC_PRUNING_H

#include "exec/worker.h"

typedef struct bale_ranges {
    int64_t passed; /* elements of the tile; 0 if the next run must be computed */
    int64_t count;
    const void *results; /* that many, which stand for them. They last as a run does. */
    bale_pack_reader before;
    uint64_t extremes[64 * BALE_PACK_EXTREMES];
} bale_ranges;

/* Passes over up to `most` elements: whole runs, or all that are left. */
bale_status bale_worker_read_ranges(bale_ranges *ranges, bale_worker *worker, int64_t most);

/* Goes back to where the last reading of ranges began. */
void bale_worker_rewind(bale_worker *worker, const bale_ranges *ranges);

#endif
