/* bale's own copy of OpenBLAS, which is loaded on first use. It has no threads: the workers call
 * it.
 */
#ifndef BALE_OPS_LINALG_OPENBLAS_H
#define BALE_OPS_LINALG_OPENBLAS_H

#include "base/library.h"
#include "plan/blocking.h"

bale_status bale_openblas_load(bale_library *library, bale_error *error);

/* `bale_plan_blocking`, on no more workers than OpenBLAS has buffers for. */
bale_status bale_plan_openblas(bale_blocking *blocking, size_t size, int ndim, const bale_box *part,
                               const int64_t *extents);

/* What one call allocates for a product with at most these lengths. */
int64_t bale_openblas_allowance(int64_t rows, int64_t columns, int64_t depth, int item_size);

#endif
