/* Stopping one of LAPACK's methods on a large matrix, which can take minutes. */
#ifndef BALE_OPS_LINALG_CANCELLATION_H
#define BALE_OPS_LINALG_CANCELLATION_H

#include "exec/job.h"
#include "ops/linalg/lapack.h"

/* Call this first, but after all other loading of OpenBLAS, which would undo it. */
bale_status bale_cancellation_prepare(bale_error *error);

/* Sets `failure` to what the method gives, unless the job is stopped meanwhile. */
bale_status bale_run_method(const char **failure, bale_method *method, bale_problem *problem,
                            const bale_job *job, bale_error *error);

/* Within a method that runs so: leaves it at once, if its job is to stop. */
void bale_checkpoint(void);

/* How many columns, of this many multiplications each, may lie between two checkpoints. */
int bale_strip_width(double multiplications);

/* C -= op(A) op(B) in strips with checkpoints, for BLAS's options and one leading dimension. */
void bale_subtract_product(bool is_complex, const char *options, int m, int n, int k, const void *a,
                           const void *b, void *c, int lead);

#endif
