/* LU and Cholesky a block of columns at a time, with checkpoints for cancelling in between. They
 * work in place on the problem's square `a`, and give false where LAPACK's own would fail. */
#ifndef BALE_OPS_LINALG_BLOCKED_H
#define BALE_OPS_LINALG_BLOCKED_H

#include "ops/linalg/lapack.h"

/* Call this before the others. */
bale_status bale_blocked_prepare(bale_error *error);

/* As `getrf`, `gesv` and `potrf`. */
bool bale_blocked_lu(const bale_problem *problem, int *pivots);
bool bale_blocked_solve(const bale_problem *problem, int *pivots);
bool bale_blocked_cholesky(const bale_problem *problem);

#endif
