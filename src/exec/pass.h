/* Runs a program over all of its tasks, on as many threads as the settings and the budget allow.
 * Threads, the budget, progress, cancellation and failure are handled here and nowhere else. */
#ifndef BALE_EXEC_PASS_H
#define BALE_EXEC_PASS_H

#include "base/budget.h"
#include "exec/input.h"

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
    /* Optional: in place of one `bale_pass_run`. */
    bale_status (*run)(bale_pass *pass);
    /* Optional: frees what the sink has had since it was planned. */
    void (*destroy)(bale_pass *pass);
} bale_sink_type;

/* Why a pass stores what could have been fused into the passes that read it. */
typedef struct bale_reason {
    const char *text;
    double times;   /* unless 0: how often the work would have been done otherwise */
    bool stands_in; /* for a formula that other plans may fuse, so it must give the same bits */
} bale_reason;

struct bale_pass {
    const bale_sink_type *type;
    bale_job *job;
    const char *name;        /* a verb */
    const char *output_path; /* optional: tells it from the passes of the other outputs */
    bale_program program;
    bale_tiling tiling;
    int most_workers;  /* 0 for any number */
    bool minor;        /* it reads so little that neither progress nor `explain` counts it */
    bool copies;       /* it only fills an intermediate with its input */
    bool staged;       /* some of its work has been moved into passes before it */
    bool ordered;      /* its tasks are retired */
    bool paces;        /* the sink itself advances the job's progress */
    bool exits_early;  /* set while a task is retired: no later one can change the result */
    bool prunes_input; /* its only work is on what pruning leaves of its one input */
    int weight;        /* the sink's work on an element, in instructions */
    int64_t shared_bytes, worker_bytes, slot_bytes; /* as `measure` found */
    bale_reservation memory;                        /* as the planner chose */
    int64_t held; /* the bytes of the job's intermediates that are in memory meanwhile */

    bale_op_input *inputs; /* that the sink reads by itself */
    int input_count, result_count;
    bale_array *results[BALE_MAX_ROOTS]; /* the intermediates that it writes; borrowed */
    bale_reason reason;

    /* The sink's `run` goes through the input `rounds` times. A pass and those that follow by
     * `then` run `repeats` times in turn, each time on another slice. 0 stands for 1. */
    int64_t rounds, repeats;
    bale_pass *then;
};

/* Once through all tasks. */
bale_status bale_pass_run(bale_pass *pass);

void bale_pass_free(bale_pass *pass);

#endif
