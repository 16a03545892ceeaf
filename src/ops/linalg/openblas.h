/* bale's own OpenBLAS, which is loaded on first use: a private copy, or a second instance of the
 * system's. It has no threads: the workers call it. */
#ifndef BALE_OPS_LINALG_OPENBLAS_H
#define BALE_OPS_LINALG_OPENBLAS_H

#include "base/library.h"
#include "plan/blocking.h"

/* A function's name in that library. */
#ifdef BALE_SYSTEM_OPENBLAS
#define BALE_BLAS(name) name
#else
#define BALE_BLAS(name) scipy_##name
#endif

/* For a file whose `lapack` has the symbols: those of a routine in both types; a call; and a call
 * in the type of a problem, for a routine that has the same arguments in both. */
#define BALE_LAPACK_BOTH(X, name)                                                                  \
    X(BALE_BLAS(LAPACKE_d##name##_work)) X(BALE_BLAS(LAPACKE_z##name##_work))
#define BALE_LAPACK(name, ...)                                                                     \
    lapack.BALE_BLAS(LAPACKE_##name##_work)(LAPACK_COL_MAJOR, __VA_ARGS__)
#define BALE_LAPACK_EITHER(p, name, ...)                                                           \
    ((p)->is_complex ? BALE_LAPACK(z##name, __VA_ARGS__) : BALE_LAPACK(d##name, __VA_ARGS__))

bale_status bale_openblas_load(bale_library *library, bale_error *error);

/* `bale_plan_blocking`, on no more workers than OpenBLAS has buffers for. */
bale_status bale_plan_openblas(bale_blocking *blocking, size_t size, int ndim, const bale_box *part,
                               const int64_t *extents);

/* What one call allocates for a product with at most these lengths. */
int64_t bale_openblas_allowance(int64_t rows, int64_t columns, int64_t depth, int item_size);

#endif
