/* Runs a program over all of its tasks, on as many threads as the settings and the budget allow.
 * Threads, the budget, progress, cancellation and failure are handled here and nowhere else. */
#ifndef BALE_EXEC_PASS_H
#define BALE_EXEC_PASS_H

#include "array/writer.h"
#include "exec/tiling.h"
#include "exec/worker.h"

/* The first member of a sink, which decides what becomes of the computed tiles. */
typedef struct bale_pass bale_pass;
struct bale_pass {
    bale_job *job;
    bale_program *program;
    bale_tiling tiling;
    bool serial; /* it must run on one thread */

    /* What `prepare` will allocate: once, for each worker, and for each slot. */
    int64_t shared_bytes, worker_bytes, slot_bytes;
    bale_status (*prepare)(bale_pass *pass, int workers, int slots);
    /* Computes a task. Its slot is its own until it is retired. */
    bale_status (*run)(bale_pass *pass, bale_worker *worker, const bale_tiles *task, int slot);
    /* Optional. It sees every task after its run, in their order, and one at a time. */
    bale_status (*retire)(bale_pass *pass, bale_worker *worker, int64_t task, int slot);
    /* Frees what `prepare` allocated, whether that ran, failed or succeeded. */
    void (*clean_up)(bale_pass *pass);
};

bale_status bale_pass_run(bale_pass *pass);

/* Sizes tasks where no result depends on their size. `bytes` is what the sink holds for each
 * element of a task. */
void bale_pass_size_tasks(bale_pass *pass, bale_axes axes, int64_t most, int64_t bytes);

/* The sinks. Targets have the program's shape and dtype, or the reduction's. */
bale_status bale_pass_write(bale_job *job, bale_program *program, bale_array *target);
/* This one takes a region of the program's shape, and the program's value if it is `constant`. */
bale_status bale_pass_encode(bale_job *job, bale_program *program, bale_chunk_writer *writer,
                             const bale_region *region, const void *constant);
bale_status bale_pass_reduce(bale_job *job, bale_program *program, const bale_reduction *reduction,
                             bale_array *target);

#endif
