/* The executor: the one place where lazy arrays become values. Sources must be snapshots.
 *
 * If a source has a probe in it (see graph.h), its plan is filled in, nothing is computed, and the
 * call fails as cancelled. */
#ifndef BALE_EXEC_EXEC_H
#define BALE_EXEC_EXEC_H

#include "array/writer.h"

/* New values for single elements. A place counts elements through all blocks of all chunks,
 * padding included. They ascend, and of equal ones the last holds. */
typedef struct bale_patches {
    const int64_t *places;
    const uint8_t *values;
    int64_t count;
} bale_patches;

/* What goes through a writer: `source`, of its dtype, to a region of its shape; or else patches
 * within the region. The rest of the chunks that are touched comes from the writer's old version,
 * which has the same shape as the next. */
typedef struct bale_output {
    bale_chunk_writer *writer;
    const bale_region *region;
    bale_array *source;
    const bale_patches *patches;
} bale_output;

/* Writes `source` into `target`, which has its shape and dtype and takes boxes. They may overlap.
 * Intermediates that spill go beside `near`, which may be null. */
bale_status bale_exec_write(bale_array *target, bale_array *source, const char *near,
                            bale_error *error);

bale_status bale_exec_encode(bale_chunk_writer *writer, const bale_region *region,
                             bale_array *source, bale_error *error);

/* Several sources, in as few passes as can be; or one output of patches. */
bale_status bale_exec_outputs(const bale_output *outputs, int count, bale_error *error);

/* Computes a source that is not empty into a temporary array. That holds some of the budget while
 * it lives, or else a spill file; with `lasting`, always a file. */
bale_status bale_exec_stage(bale_array **result, bale_array *source, bool lasting,
                            bale_error *error);

#endif
