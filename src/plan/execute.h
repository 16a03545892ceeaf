/* The one place where lazy arrays become values: each call plans a job, and runs that plan. Sources
 * must be snapshots. */
#ifndef BALE_PLAN_EXECUTE_H
#define BALE_PLAN_EXECUTE_H

#include "exec/output.h"

/* Writes `source` into `target`, which has its shape and dtype and takes boxes. They may overlap.
 * Intermediates that spill go beside `near`, which may be null. */
bale_status bale_exec_write(bale_array *target, bale_array *source, const char *near,
                            bale_error *error);

/* Several sources, in as few passes as can be; or one output of patches. */
bale_status bale_exec_outputs(const bale_output *outputs, int count, bale_error *error);

/* Makes the plan of that call, or of `bale_exec_write` for one target, and puts it into words. */
struct bale_explanation;
bale_status bale_exec_explain(struct bale_explanation *explanation, const bale_output *outputs,
                              int count, bale_error *error);

/* For collapse.h: computes and keeps the nodes. An error in their values only leaves them as they
 * are. */
bale_status bale_exec_keep(bale_array **nodes, int count, bool digests, bale_error *error);

/* For ops/barrier.h: computes a source into `*result`, and adds its work to the tally. If that is
 * null, it becomes a temporary array, and the source must not be empty. That holds some of the
 * budget while it lives, or else a spill file; with `lasting`, always a file. */
bale_status bale_exec_barrier(bale_array **result, bale_array *source, bool lasting,
                              bale_tally *tally, bale_error *error);

#endif
