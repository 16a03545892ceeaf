/* The functions that are formulas of the elementwise ones, or that make arrays for an expression.
 */
#include "api/call/call.h"
#include "base/number.h"
#include "graph/text.h"
#include "ops/reduce/statistics.h"

/* The kind of a text dtype that is given without a width; or else 0. */
static char unsized_kind(const bale_argument *dtype) {
    static const char *const names[] = {"S", "S0", "bytes", "U", "U0", "str", "utf16"};
    for (int i = 0; dtype->type == BALE_ARGUMENT_TEXT && dtype->text && i < BALE_COUNT(names); i++)
        if (strcmp(dtype->text, names[i]) == 0)
            return "SUW"[i / 3];
    return 0;
}

static bale_array *astype(bale_invocation *call) {
    bale_array *array = bale_as_operand(call->in, bale_parameter(call, NULL));
    const char kind = unsized_kind(bale_parameter(call, "dtype"));
    const bale_dtype *dtype = kind ? NULL : bale_get_dtype(call, "dtype");
    if (kind || (dtype && dtype->kind == 'T'))
        return bale_build_as_text(call->in, array, (char)(kind ? kind : 'T'));
    if (dtype && bale_is_time(dtype) && !dtype->unit && dtype->kind == array->dtype->kind)
        dtype = array->dtype;
    return bale_build_cast(call->in, array, dtype ? dtype : BALE_FLOAT64);
}

static bale_array *round_to(bale_invocation *call) {
    bale_array *array = bale_get_array(call, NULL);
    const int decimals = (int)bale_clamp(bale_get_integer(call, "decimals"), -9999, 9999);
    return BALE_MAKE(call->in, bale_graph_round(&call->in->next, array, decimals, call->in->error));
}

static bale_array *clip(bale_invocation *call) {
    bale_array *array = bale_get_array(call, NULL);
    bale_array *low = bale_get_operand(call, bale_is_given(call, "min") ? "min" : "a_min");
    return bale_build(call->in, BALE_OP_clip, array, low,
                      bale_get_operand(call, bale_is_given(call, "max") ? "max" : "a_max"));
}

static bale_array *made_finite(bale_invocation *call, bale_array *array) {
    bale_builder *in = call->in;
    bale_array *ends[] = {bale_get_operand(call, "neginf"), bale_get_operand(call, "posinf")};
    if (array->dtype->kind != 'f')
        return array;
    for (int i = 0; i < 2; i++)
        ends[i] = bale_build_cast(
            in,
            ends[i]
                ? ends[i]
                : bale_build_number(in, bale_float((2 * i - 1) * bale_largest_real(array->dtype))),
            array->dtype);
    bale_array *end = BALE_WHERE(in, BALE_WITH(in, less, array, 0), ends[0], ends[1]);
    bale_array *other =
        BALE_WHERE(in, BALE_UNARY(in, isnan, array),
                   bale_build_cast(in, bale_get_array(call, "nan"), array->dtype), end);
    return BALE_WHERE(in, BALE_UNARY(in, isfinite, array), array, other);
}

static bale_array *nan_to_num(bale_invocation *call) {
    bale_builder *in = call->in;
    bale_array *array = bale_get_array(call, NULL),
               *real = made_finite(call, bale_build_component(in, array, 0));
    return array->dtype->kind == 'c'
               ? bale_build_complex(in, real, made_finite(call, bale_build_component(in, array, 1)))
               : real;
}

enum { EACH, ALL, EXACT };

static bale_array *compare(bale_invocation *call) {
    bale_builder *in = call->in;
    const int variant = call->entry->variant;
    bale_array *a = bale_as_operand(in, &call->parameters[0]),
               *b = bale_as_operand(in, &call->parameters[1]);
    if (variant == EXACT && !bale_shape_equal(&a->shape, &b->shape))
        return bale_build_full(in, BALE_BOOL, &(bale_extents){0}, bale_bool(false));
    bale_array *close = BALE_BINARY(in, equal, a, b);
    if (variant != EXACT) {
        b = bale_is_whole(b->dtype) ? bale_build_cast(in, b, BALE_FLOAT64) : b;
        bale_array *relative =
            BALE_BINARY(in, multiply, bale_as_operand(in, bale_parameter(call, "rtol")),
                        BALE_UNARY(in, absolute, b));
        bale_array *tolerance =
            BALE_BINARY(in, add, bale_as_operand(in, bale_parameter(call, "atol")), relative);
        bale_array *near = BALE_BINARY(
            in, less_equal, BALE_UNARY(in, absolute, BALE_BINARY(in, subtract, a, b)), tolerance);
        close = BALE_BINARY(in, logical_or, close,
                            BALE_BINARY(in, logical_and, near, BALE_UNARY(in, isfinite, b)));
    }
    if (bale_get_flag(call, "equal_nan") && !bale_is_opaque(a->dtype))
        close = BALE_BINARY(
            in, logical_or, close,
            BALE_BINARY(in, logical_and, BALE_UNARY(in, isnan, a), BALE_UNARY(in, isnan, b)));
    return variant == EACH ? close : bale_build_reduced(in, "all", close, ~0U);
}

enum { ZEROS, ONES, GIVEN };

/* It has a shape, or an array that gives that and the dtype. */
static bale_array *filled(bale_invocation *call) {
    bale_builder *in = call->in;
    const int variant = call->entry->variant;
    const bale_array *model = bale_parameter(call, "a")->name ? bale_get_array(call, NULL) : NULL;
    const bale_extents shape = model ? model->shape : bale_get_extents(call, "shape");
    const bale_dtype *dtype = bale_get_dtype(call, "dtype");
    if (!dtype)
        dtype = model              ? model->dtype
                : variant == GIVEN ? bale_get_array(call, "fill_value")->dtype
                                   : BALE_FLOAT64;
    bale_array *value = variant == ZEROS
                            ? bale_build_full(in, dtype, &(bale_extents){0}, bale_int(0))
                        : variant == ONES ? bale_build_number(in, bale_int(1))
                                          : bale_as_operand(in, bale_parameter(call, "fill_value"));
    return bale_build_broadcast(in, bale_build_cast(in, value, dtype), &shape);
}

static bale_array *array_of(bale_invocation *call) {
    bale_array *array = bale_get_array(call, NULL);
    const bale_dtype *dtype = bale_get_dtype(call, "dtype");
    return bale_build_cast(call->in, array, dtype ? dtype : array->dtype);
}

static bale_array *arange(bale_invocation *call) {
    bale_builder *in = call->in;
    const bool from_zero = !bale_is_given(call, "stop");
    const bale_number start = from_zero ? bale_int(0) : bale_get_number(call, NULL),
                      stop = bale_get_number(call, from_zero ? NULL : "stop"),
                      step = bale_get_number(call, "step");
    const bale_dtype *dtype = bale_get_dtype(call, "dtype");
    return bale_build_snapshot(in, BALE_MAKE(in, bale_arange(&in->next, in->context, dtype, start,
                                                             stop, step, NULL, in->error)));
}

static bale_array *linspace(bale_invocation *call) {
    bale_builder *in = call->in;
    const bale_number start = bale_get_number(call, NULL), stop = bale_get_number(call, "stop");
    const int64_t count = bale_get_integer(call, "num");
    const bool endpoint = bale_get_flag(call, "endpoint");
    const bale_dtype *dtype = bale_get_dtype(call, "dtype");
    return bale_build_snapshot(
        in, BALE_MAKE(in, bale_linspace_between(&in->next, in->context, dtype, start, stop, count,
                                                endpoint, NULL, in->error)));
}

const bale_entry bale_value_entries[] = {
    {{"astype", "x, dtype, /, *, copy=True", "The values as they are now, converted."},
     BALE_ALL_KINDS(MAP),
     astype,
     .labels = BALE_LABELS_SAME_AXES},
    {{"round", "a, decimals=0, out=None", "Rounds half to even at `decimals` places."},
     BALE_ALL_KINDS(MAP),
     round_to,
     .labels = BALE_LABELS_SAME_AXES},
    {{"around", "a, decimals=0, out=None", "The same as `round`."},
     BALE_ALL_KINDS(MAP),
     round_to,
     .labels = BALE_LABELS_SAME_AXES},
    {{"clip", "a, min=None, max=None, out=None, *, a_min=None, a_max=None",
      "Limits the values. None leaves that side open."},
     BALE_ALL_KINDS(MAP),
     clip,
     .labels = BALE_LABELS_ELEMENTWISE},
    {{"nan_to_num", "x, *, nan=0.0, posinf=None, neginf=None",
      "Replaces NaNs and infinities by numbers."},
     BALE_ALL_KINDS(MAP),
     nan_to_num,
     .labels = BALE_LABELS_ELEMENTWISE},
    {{"isclose", "a, b, rtol=1e-05, atol=1e-08, equal_nan=False",
      "Whether each pair is nearly equal."},
     BALE_ALL_KINDS(MAP),
     compare,
     EACH,
     .labels = BALE_LABELS_ELEMENTWISE},
    {{"allclose", "a, b, rtol=1e-05, atol=1e-08, equal_nan=False",
      "Whether all pairs are nearly equal."},
     BALE_ALL_KINDS(DENSIFY),
     compare,
     ALL},
    {{"array_equal", "a1, a2, equal_nan=False", "Whether the shapes and all elements are equal."},
     BALE_ALL_KINDS(DENSIFY),
     compare,
     EXACT},
    {{"zeros_like", "a, dtype=None", "Zeros in the array's shape."},
     BALE_KINDS(DENSIFY, MAP, DENSIFY),
     filled,
     ZEROS,
     .labels = BALE_LABELS_SAME_AXES},
    {{"ones_like", "a, dtype=None", "Ones in the array's shape."},
     BALE_KINDS(DENSIFY, MAP, DENSIFY),
     filled,
     ONES,
     .labels = BALE_LABELS_SAME_AXES},
    {{"full_like", "a, fill_value, dtype=None", "One value in the array's shape."},
     BALE_KINDS(DENSIFY, MAP, DENSIFY),
     filled,
     GIVEN,
     .labels = BALE_LABELS_SAME_AXES},
    {{"zeros", "shape, dtype=None", "Zeros."}, BALE_ALL_KINDS(DENSIFY), filled, ZEROS},
    {{"ones", "shape, dtype=None", "Ones."}, BALE_ALL_KINDS(DENSIFY), filled, ONES},
    {{"full", "shape, fill_value, dtype=None", "One value throughout."},
     BALE_ALL_KINDS(DENSIFY),
     filled,
     GIVEN},
    {{"array", "object, dtype=None", "The values of a list or an array, as they are now."},
     BALE_ALL_KINDS(DENSIFY),
     array_of,
     .labels = BALE_LABELS_SAME_AXES},
    {{"arange", "start, stop=None, step=1, dtype=None",
      "The numbers from `start` to just before `stop`."},
     BALE_ALL_KINDS(DENSIFY),
     arange},
    {{"linspace", "start, stop, num=50, endpoint=True, *, dtype=None", "Evenly spaced numbers."},
     BALE_ALL_KINDS(DENSIFY),
     linspace},
    {{NULL}}};
