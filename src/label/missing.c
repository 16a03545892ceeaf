#include "label/missing.h"

#include "graph/arrange.h"

#include <math.h>

bale_array *bale_build_isnull(bale_builder *in, bale_array *values) {
    if (bale_is_time(values->dtype))
        return BALE_UNARY(in, isnat, values);
    return bale_is_inexact(values->dtype)
               ? BALE_UNARY(in, isnan, values)
               : bale_build_full(in, BALE_BOOL, &values->shape, bale_bool(false));
}

/* Integers of up to 16 bits become float32, which has them exactly. */
bale_array *bale_build_missing(bale_builder *in, const bale_dtype *dtype) {
    const bale_extents scalar = {0};
    if (bale_is_time(dtype))
        return bale_build_cast(in, bale_build_full(in, BALE_INT64, &scalar, bale_int(BALE_NAT)),
                               dtype);
    if (!bale_is_number(dtype))
        return BALE_REFUSE(in, BALE_ERROR_TYPE, "%s has no missing value; give `other`",
                           dtype->name);
    if (!bale_is_inexact(dtype))
        dtype = bale_is_integer(dtype) && dtype->size <= 2 ? BALE_FLOAT32 : BALE_FLOAT64;
    return bale_build_full(in, dtype, &scalar, bale_float(NAN));
}

bale_array *bale_build_masked(bale_builder *in, bale_array *values, bale_array *keep) {
    return BALE_WHERE(in, keep, values, bale_build_missing(in, values->dtype));
}
