#include "plan/rewrite/unroll.h"

#include "array/chunked.h"
#include "array/overlay.h"
#include "graph/arrange.h"

enum { LONGEST = 4, FEWEST_RESULTS = 128 * 1024 };

/* Of a stored array, since slices of a formula would each repeat its nodes. -1 if there is none. */
static int short_axis(const bale_array *array, bale_axes axes) {
    const bale_chunked *stored = bale_as_chunked(bale_beneath_overlay(array));
    if (!stored || array->uniform || __builtin_popcount(axes) != 1 ||
        bale_encoding_ties_blocks(&stored->encoding))
        return -1;
    const int axis = __builtin_ctz(axes);
    const int64_t length = array->shape.length[axis];
    return length > 1 && length <= LONGEST && stored->layout.block[axis] == 1 &&
                   bale_array_size(array) >= length * FEWEST_RESULTS
               ? axis
               : -1;
}

bale_array *bale_unroll_fold(bale_builder *in, bale_statistic statistic, bale_array *array,
                             bale_axes axes, const bale_dtype *dtype) {
    const bool adds = statistic == BALE_STATISTIC_SUM || statistic == BALE_STATISTIC_MEAN,
               compares = statistic == BALE_STATISTIC_MIN || statistic == BALE_STATISTIC_MAX;
    const int axis =
        (adds || compares) && bale_is_real(array->dtype) ? short_axis(array, axes) : -1;
    if (axis < 0)
        return NULL;
    const bale_op op = adds                              ? BALE_OP_add
                       : statistic == BALE_STATISTIC_MIN ? BALE_OP_minimum
                                                         : BALE_OP_maximum;
    const bale_dtype *state =
        bale_dtype_of_type(bale_kernels_for(BALE_ISA_SCALAR)
                               ->reducer[statistic][bale_working_dtype(array->dtype)->type]
                               .state);
    const int64_t length = array->shape.length[axis];
    bale_array *result = adds ? bale_build_number(in, bale_int(0)) : NULL;
    for (int64_t i = 0; i < length; i++) {
        bale_array *slice = bale_build_cast(in, bale_build_range(in, array, axis, i, i + 1), state);
        result = result ? bale_build(in, op, result, slice, NULL) : slice;
    }
    if (statistic == BALE_STATISTIC_MEAN)
        result = BALE_WITH(in, divide, result, length);
    return bale_build_cast(in, result, dtype);
}
