/* The executor: the one place where lazy arrays become values. Sources must be snapshots.
 *
 * If a source has a probe in it (see graph.h), its plan is filled in, nothing is computed, and the
 * call fails as cancelled. */
#ifndef BALE_PLAN_EXECUTE_H
#define BALE_PLAN_EXECUTE_H

#include "exec/output.h"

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
