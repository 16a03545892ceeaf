/* A fused expression as a list of kernel calls over registers that each hold one run. */
#ifndef BALE_EXEC_PROGRAM_H
#define BALE_EXEC_PROGRAM_H

#include "exec/job.h"

/* A stored array, and how the pass's indices lead to its own. */
typedef struct bale_source {
    const bale_array *array;
    bale_map map;
    bale_traits traits;
    bool forward;  /* its axes are in the pass's order, each with a step of 1 */
    bool small;    /* the pass reads little of it */
    bool windowed; /* it is read a task at a time, not a tile at a time */
} bale_source;

/* Values are numbered with the scalars first, and the registers after them. */
typedef struct bale_instruction {
    bale_loop *loop; /* null to load the next run of the source `in[0]` */
    int32_t op, arity;
    int32_t out, in[BALE_MAX_ARITY];
} bale_instruction;

typedef struct bale_strip {
    _Alignas(64) uint8_t bytes[BALE_STRIP * BALE_MAX_ITEM];
} bale_strip;

typedef struct bale_program {
    bale_extents shape;
    const bale_dtype *dtype;
    bale_instruction *instructions; /* the last gives the result */
    bale_source *sources;
    bale_strip *scalars;
    int32_t instruction_count, source_count, scalar_count, register_count;
} bale_program;

/* Compiles `root` down to stored arrays and to the results that the job's schedule has. With
 * `first_only`, the program is 0-d and computes the first element. Free it even if this fails. */
bale_status bale_program_compile(bale_program *program, const bale_job *job, bale_array *root,
                                 bool first_only);
void bale_program_free(bale_program *program);

int64_t bale_program_bytes(const bale_program *program);

/* After a pass: fails if something outside has changed a source. */
bale_status bale_program_verify(const bale_program *program, bale_error *error);

#endif
