/* One thread's interpreter for a program: it computes a tile run by run. */
#ifndef BALE_EXEC_WORKER_H
#define BALE_EXEC_WORKER_H

#include "exec/scan.h"

typedef struct bale_worker {
    const bale_job *job;
    const bale_program *program;
    int number;      /* 0 is the calling thread */
    bale_box window; /* what windowed sources read at once */
    int item_size;   /* of the result */
    /* Unless this is null, the tile is computed already, and lies here. */
    const uint8_t *replay, *replayed;
    bool constant; /* the tile needs no computing, and each run of it is `replayed` */
    bool uniform;  /* all elements of the last run are known to have the same bits */
    bool memoizes; /* it has one more register, for the result of a constant run */
    bool memoized; /* that holds one */
    struct bale_pruner *pruner;
    bale_input *values;
    uint8_t *registers;
    int64_t register_bytes;
    bale_scanner *scans;
    bale_error error;
} bale_worker;

/* The most that a worker allocates, for tiles and windows of these extents. */
int64_t bale_worker_scratch(const bale_program *program, const bale_job *job, const int64_t *tile,
                            const int64_t *window);

/* After `job`, `program` and `number` are set and the rest is zero. Free it even if this
 * fails. Failures of these functions are in `worker->error`. */
bale_status bale_worker_init(bale_worker *worker);
void bale_worker_free(bale_worker *worker);

/* Turns to a tile of the current window, unless the job should stop. */
bale_status bale_worker_seek(bale_worker *worker, const bale_box *tile);

/* Computes the tile's next `count` elements: BALE_RUN, or all that are left. `*result` lasts until
 * the next call. It is `place` if the worker could compute them there; `place` may be null. */
bale_status bale_worker_next(const void **result, bale_worker *worker, int64_t count, void *place);

/* Computes a whole tile into `target`, in C order. */
bale_status bale_worker_fill(bale_worker *worker, const bale_box *tile, void *target);

/* The same for each root of the program, into tiles that lie `apart` bytes from each other. */
bale_status bale_worker_fill_each(bale_worker *worker, const bale_box *tile, uint8_t *targets,
                                  int64_t apart);

#endif
