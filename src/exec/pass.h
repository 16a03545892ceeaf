/* Runs a program over all of its tasks, on as many threads as the settings and the budget allow.
 * Threads, the budget, progress, cancellation and failure are handled here and nowhere else. */
#ifndef BALE_EXEC_PASS_H
#define BALE_EXEC_PASS_H

#include "exec/tiling.h"
#include "exec/worker.h"

/* Where a worker is. Its slot is the task's own until that is retired. */
typedef struct bale_place {
    bale_worker *worker;
    bale_tiles task;
    int slot;
    int64_t at[BALE_MAX_DIMS]; /* the numbers of the tile */
    bale_box tile;             /* which may be empty */
} bale_place;

/* The first member of a sink, which decides what becomes of the computed tiles. */
typedef struct bale_pass bale_pass;

typedef struct bale_sink_type {
    /* Sets the bytes that `prepare` will allocate for the pass's tiling as it is now. */
    void (*measure)(bale_pass *pass);
    bale_status (*prepare)(bale_pass *pass, int workers, int slots);
    /* A task is gone through chunk by chunk, and each tile by tile, in C order. Only `tile` is
     * required. `chunk` may decline the chunk's tiles. */
    bale_status (*chunk)(bool *wanted, bale_pass *pass, const bale_place *place,
                         const bale_tiles *tiles);
    bale_status (*tile)(bale_pass *pass, const bale_place *place);
    bale_status (*conclude)(bale_pass *pass, const bale_place *place);
    /* If the pass is `ordered`, this sees every task after its run, in their order, and one at a
     * time. */
    bale_status (*retire)(bale_pass *pass, bale_worker *worker, int64_t task, int slot);
    /* Frees what `prepare` allocated, whether that failed or not. Gives the pass's outcome. */
    bale_status (*end)(bale_pass *pass, bale_status status);
} bale_sink_type;

struct bale_pass {
    const bale_sink_type *type;
    bale_job *job;
    bale_program *program;
    const char *name; /* a verb */
    bale_tiling tiling;
    bool serial;      /* it must run on one thread */
    bool ordered;     /* its tasks are retired */
    bool paces;       /* the sink itself advances the job's progress */
    bool exits_early; /* set while a task is retired: no later one can change the result */
    int weight;       /* the sink's work on an element, in instructions */
    int64_t shared_bytes, worker_bytes, slot_bytes;
};

bale_status bale_pass_run(bale_pass *pass);

/* The memory that it takes on one thread. */
int64_t bale_pass_least(bale_pass *pass);

/* Sizes tasks where no result depends on their size. `bytes` is what the sink holds for each
 * element of a task. */
void bale_pass_size_tasks(bale_pass *pass, bale_axes axes, int64_t most, int64_t bytes);

#endif
