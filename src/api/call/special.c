/* The elementwise functions that give two arrays, or are too rare for kernels of every dtype. */
#include "kernel/special.h"
#include "api/call/call.h"
#include "graph/convert.h"

#include <math.h>

/* The operand in the float type that NumPy's maths takes it in. */
static bale_array *get_real(bale_invocation *call) {
    bale_builder *in = call->in;
    bale_array *array = bale_get_array(call, NULL);
    return bale_is_real(array->dtype)
               ? bale_build_cast(in, array, BALE_UNARY(in, sqrt, array)->dtype)
               : bale_build_unsupported(in, array->dtype);
}

static bale_array *of_doubles(bale_builder *in, bale_item_loop *loop, bale_array *array,
                              const bale_dtype *dtype) {
    array = bale_build_cast(in, array, BALE_FLOAT64);
    return bale_build_items(in, loop, dtype, &array, 1, 0);
}

static bale_array *split_exponent(bale_invocation *call) {
    bale_builder *in = call->in;
    bale_array *array = get_real(call);
    bale_expect(call, 2);
    bale_give(call, bale_build_cast(in, of_doubles(in, bale_mantissas, array, BALE_FLOAT64),
                                    array->dtype));
    bale_give(call, of_doubles(in, bale_exponents, array, BALE_INT32));
    return NULL;
}

static bale_array *split_fraction(bale_invocation *call) {
    bale_builder *in = call->in;
    bale_array *array = get_real(call), *whole = BALE_UNARY(in, trunc, array);
    bale_array *fraction =
        BALE_WHERE(in, BALE_UNARY(in, isinf, array), bale_build_number(in, bale_int(0)),
                   BALE_BINARY(in, subtract, array, whole));
    bale_expect(call, 2);
    bale_give(call, BALE_BINARY(in, copysign, fraction, array));
    bale_give(call, whole);
    return NULL;
}

static bale_array *bessel(bale_invocation *call) {
    bale_array *array = bale_get_array(call, NULL);
    if (!bale_is_real(array->dtype))
        return bale_build_unsupported(call->in, array->dtype);
    return bale_build_cast(call->in, of_doubles(call->in, bale_bessel_i0, array, BALE_FLOAT64),
                           bale_is_whole(array->dtype) ? BALE_FLOAT64 : array->dtype);
}

static bale_array *sinc(bale_invocation *call) {
    bale_builder *in = call->in;
    bale_array *x = BALE_BINARY(in, multiply, bale_get_array(call, NULL),
                                bale_build_number(in, bale_float(M_PI)));
    return BALE_WHERE(in, BALE_WITH(in, equal, x, 0), bale_build_number(in, bale_int(1)),
                      BALE_BINARY(in, divide, BALE_UNARY(in, sin, x), x));
}

/* The variant is the sign. */
static bale_array *is_infinity(bale_invocation *call) {
    bale_builder *in = call->in;
    return BALE_BINARY(in, equal, get_real(call),
                       bale_build_number(in, bale_float(copysign(INFINITY, call->entry->variant))));
}

const bale_entry bale_special_entries[] = {
    {{"frexp", "x, /", "Each element's mantissa, and its exponent of 2."},
     BALE_ALL_KINDS(DENSIFY),
     split_exponent},
    {{"modf", "x, /", "Each element's fraction, and its whole part."},
     BALE_ALL_KINDS(DENSIFY),
     split_fraction},
    {{"i0", "x", "The modified Bessel function of the first kind, of order 0."},
     BALE_ALL_KINDS(MAP),
     bessel,
     .labels = BALE_LABELS_ELEMENTWISE},
    {{"sinc", "x", "`sin(pi * x) / (pi * x)`, and 1 at 0."},
     BALE_ALL_KINDS(MAP),
     sinc,
     .labels = BALE_LABELS_ELEMENTWISE},
    {{"isposinf", "x, out=None", "Whether each element is `inf`."},
     BALE_ALL_KINDS(MAP),
     is_infinity,
     1,
     .labels = BALE_LABELS_ELEMENTWISE},
    {{"isneginf", "x, out=None", "Whether each element is `-inf`."},
     BALE_ALL_KINDS(MAP),
     is_infinity,
     -1,
     .labels = BALE_LABELS_ELEMENTWISE},
    {{NULL}}};
