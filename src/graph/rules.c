/* NumPy 2's rules for the types of elementwise operations. Where NumPy gives float16, which bale
 * lacks, the result is float32. */
#include "array/constant.h"
#include "base/error.h"
#include "base/number.h"
#include "graph/builder.h"

#include <math.h>

typedef enum rule {
    RULE_SAME,      /* the operands' common type */
    RULE_NUMBER,    /* the same, but bool counts as int8 */
    RULE_COUNT,     /* as NUMBER, and gives uint8 */
    RULE_FLOAT,     /* the smallest float that holds each operand */
    RULE_PREDICATE, /* as FLOAT, and gives bool */
    RULE_LDEXP,     /* as FLOAT for the first operand; the second is an integer */
    RULE_DIVIDE,    /* the common type, or float64 for integers */
    RULE_DOUBLE,    /* float64 */
    RULE_COMPARE,   /* exact for all integers, and gives bool */
    RULE_LOGICAL,   /* bool */
    RULE_WHERE,     /* a bool, and two of a common type */
    RULE_CLIP       /* maximum, then minimum */
} rule;

static const rule rules[BALE_OP_COUNT] = {
#define X(name, arity, rule) RULE_##rule,
    BALE_FOR_EACH_OP(X)
#undef X
};

static int generality(const bale_dtype *dtype) {
    return dtype->kind == 'b' ? 0 : dtype->kind == 'f' ? 2 : 1;
}

/* A weak number counts only if it is of a more general kind than all the arrays. */
static const bale_dtype *common_type(bale_array *const *operands, int count) {
    const bale_dtype *strong = NULL, *weak = NULL;
    for (int i = 0; i < count; i++) {
        if (!operands[i])
            continue;
        const bale_number *number = bale_weak_number(operands[i]);
        if (!number)
            strong = strong ? bale_promote(strong, operands[i]->dtype) : operands[i]->dtype;
        else if (!weak || generality(bale_number_dtype(*number)) > generality(weak))
            weak = bale_number_dtype(*number);
    }
    if (weak == BALE_UINT64 && count > 1)
        weak = BALE_INT64;
    if (!strong || !weak)
        return strong ? strong : weak;
    return generality(weak) > generality(strong) ? bale_promote(strong, weak) : strong;
}

static const bale_dtype *float_type(bale_array *const *operands, int count) {
    const bale_dtype *common = common_type(operands, count), *type = BALE_FLOAT32;
    for (int i = 0; i < count; i++)
        type = bale_promote(type, bale_weak_number(operands[i]) ? common : operands[i]->dtype);
    return type;
}

static const bale_dtype *kernel_type(rule kind, bale_array *const *operands, int count) {
    const bale_dtype *common = common_type(operands, count);
    switch (kind) {
    case RULE_NUMBER:
    case RULE_COUNT:
        return common->kind == 'b' ? BALE_INT8 : common;
    case RULE_FLOAT:
    case RULE_PREDICATE:
        return float_type(operands, count);
    case RULE_LDEXP:
        return float_type(operands, 1);
    case RULE_DIVIDE:
        return common->kind == 'f' ? common : BALE_FLOAT64;
    case RULE_DOUBLE:
        return BALE_FLOAT64;
    case RULE_LOGICAL:
        return BALE_BOOL;
    case RULE_WHERE:
        return common_type(operands + 1, 2);
    default:
        return common;
    }
}

static bale_status unsupported(bale_op op, const bale_dtype *dtype, bale_error *error) {
    const char *hint = dtype->kind != 'b'       ? ""
                       : op == BALE_OP_subtract ? "; use ^ or logical_xor"
                       : op == BALE_OP_negative ? "; use ~ or logical_not"
                                                : "";
    return BALE_FAIL(error, BALE_ERROR_TYPE, "operands of type %s are not supported%s", dtype->name,
                     hint);
}

/* Like NumPy, takes the exact way for a few constant exponents. */
static bale_status simplify_power(bale_op *op, const bale_array *exponent, bale_error *error) {
    bale_traits traits = {0};
    if (bale_is_stored(exponent) && exponent->shape.ndim == 0)
        bale_array_traits(&traits, exponent);
    if (!traits.constant)
        return BALE_OK;
    const double value = bale_number_value(bale_number_load(exponent->dtype, traits.constant));
    if (exponent->dtype->kind != 'f' && value < 0)
        return BALE_FAIL(error, BALE_ERROR_VALUE, BALE_NEGATIVE_POWER);
    *op = value == 2     ? BALE_OP_square
          : value == 1   ? BALE_OP_positive
          : value == 0.5 ? BALE_OP_sqrt
          : value == -1  ? BALE_OP_reciprocal
                         : BALE_OP_power;
    return BALE_OK;
}

/* One node, after converting each operand to `type`. */
static bale_status apply_as(bale_array **result, bale_op op, bale_array *const *operands,
                            const bale_dtype *type, bale_error *error) {
    const rule kind = rules[op];
    if (!bale_kernels_for(BALE_ISA_SCALAR)->op[op][type->type])
        return unsupported(op, type, error);
    if (kind == RULE_LDEXP && bale_promote(common_type(operands + 1, 1), BALE_INT64) != BALE_INT64)
        return BALE_FAIL(error, BALE_ERROR_TYPE, "the exponent must be an integer within int64");
    bale_builder casts = {operands[0]->context, error, BALE_OK, 0, {NULL}};
    bale_array *inputs[BALE_MAX_ARITY] = {NULL};
    for (int i = 0; i < bale_op_arity(op); i++)
        inputs[i] =
            bale_build_cast(&casts, operands[i], kind == RULE_WHERE && !i ? BALE_BOOL : type);
    if (casts.status == BALE_OK && op == BALE_OP_power)
        casts.status = simplify_power(&op, inputs[1], error);

    const bale_dtype *dtype = kind == RULE_COMPARE || kind == RULE_PREDICATE ? BALE_BOOL
                              : kind == RULE_COUNT                           ? BALE_UINT8
                                                                             : type;
    bale_array *node = NULL;
    if (casts.status == BALE_OK)
        casts.status = bale_graph_node(&node, op, dtype, inputs, bale_op_arity(op), error);
    bale_status status = bale_build_finish(result, &casts, node);
    bale_release(node);
    return status;
}

/* The result of a comparison whose left side is below, equal to or above its right. */
static bool holds(bale_op op, int order) {
    if (op == BALE_OP_equal || op == BALE_OP_not_equal)
        return (order == 0) == (op == BALE_OP_equal);
    if (order == 0)
        return op == BALE_OP_less_equal || op == BALE_OP_greater_equal;
    return (order < 0) == (op == BALE_OP_less || op == BALE_OP_less_equal);
}

/* No type holds both int64 and uint64: a negative number is less, and the rest compare unsigned. */
static bale_status compare_mixed(bale_array **result, bale_op op, bale_array *a, bale_array *b,
                                 bale_error *error) {
    const bool left = a->dtype->kind == 'i';
    bale_builder in = {a->context, error, BALE_OK, 0, {NULL}};
    bale_array *zero = bale_build_number(&in, bale_int(0));
    bale_array *negative = bale_build(&in, BALE_OP_less, left ? a : b, zero, NULL);
    bale_array *then = bale_build_number(&in, bale_bool(holds(op, left ? -1 : 1)));
    a = bale_build_cast(&in, a, BALE_UINT64);
    b = bale_build_cast(&in, b, BALE_UINT64);
    bale_array *otherwise = bale_build(&in, op, a, b, NULL);
    return bale_build_finish(result, &in,
                             bale_build(&in, BALE_OP_where, negative, then, otherwise));
}

static bale_status compare(bale_array **result, bale_op op, bale_array *const *operands,
                           const bale_extents *shape, bale_error *error) {
    bale_array *a = operands[0], *b = operands[1];
    const bale_number *x = bale_weak_number(a), *y = bale_weak_number(b);
    const bale_dtype *type = common_type(operands, 2);
    if (!x && !y && type->kind == 'f' && bale_is_integer(a->dtype) && bale_is_integer(b->dtype))
        return compare_mixed(result, op, a, b, error);
    if (!bale_is_integer(type))
        return apply_as(result, op, operands, type, error);

    /* A number outside the array's range is above or below all of it. */
    int order = x ? bale_number_outside(*x, type) : y ? -bale_number_outside(*y, type) : 0;
    if (x && y)
        order = (bale_number_integer(*x) > bale_number_integer(*y)) -
                (bale_number_integer(*x) < bale_number_integer(*y));
    else if (!order)
        return apply_as(result, op, operands, type, error);
    return bale_constant_new(result, a->context, BALE_BOOL, shape, &(bool){holds(op, order)},
                             error);
}

static bale_status clip(bale_array **result, bale_array *const *operands, bale_error *error) {
    const bale_dtype *type = common_type(operands, 3);
    bale_builder in = {operands[0]->context, error, BALE_OK, 0, {NULL}};
    bale_array *value = bale_build_cast(&in, operands[0], type);
    for (int i = 1; i < 3; i++) {
        const bale_number *weak = operands[i] ? bale_weak_number(operands[i]) : NULL;
        const int beyond = i == 1 ? -1 : 1; /* such a bound cannot bind */
        if (!operands[i] ||
            (weak && bale_is_integer(type) && bale_number_outside(*weak, type) == beyond))
            continue;
        bale_array *bound = bale_build_cast(&in, operands[i], type);
        value = bale_build(&in, i == 1 ? BALE_OP_maximum : BALE_OP_minimum, value, bound, NULL);
    }
    return bale_build_finish(result, &in, value);
}

static bale_status broadcast_all(bale_extents *shape, bale_array *const *operands, int count,
                                 bale_error *error) {
    bool fits = true;
    *shape = operands[0]->shape;
    for (int i = 1; i < count; i++) {
        if (operands[i] && operands[i]->context != operands[0]->context)
            return BALE_FAIL(error, BALE_ERROR_VALUE, "the operands belong to different contexts");
        fits &= !operands[i] || bale_shape_broadcast(shape, &operands[i]->shape);
    }
    if (fits)
        return BALE_OK;
    char shapes[800] = "";
    for (int i = 0; i < count; i++)
        if (operands[i])
            bale_text_append(shapes, sizeof shapes, " %s",
                             bale_format_shape(&operands[i]->shape).text);
    return BALE_FAIL(error, BALE_ERROR_VALUE,
                     "operands could not be broadcast together with shapes%s", shapes);
}

bale_status bale_graph_apply(bale_array **result, bale_op op, bale_array *const *operands,
                             bale_error *error) {
    const int count = bale_op_arity(op);
    bale_extents shape;
    BALE_TRY(broadcast_all(&shape, operands, count, error));
    if (rules[op] == RULE_CLIP)
        return clip(result, operands, error);
    if (rules[op] == RULE_COMPARE)
        return compare(result, op, operands, &shape, error);
    return apply_as(result, op, operands, kernel_type(rules[op], operands, count), error);
}

bale_status bale_graph_round(bale_array **result, bale_array *array, int decimals,
                             bale_error *error) {
    const bale_dtype *dtype = array->dtype;
    if (dtype->kind == 'b' && decimals)
        return unsupported(BALE_OP_rint, dtype, error);
    if (bale_is_integer(dtype) && decimals >= 0)
        return bale_graph_cast(result, array, dtype, error);
    if (decimals == 0)
        return bale_graph_apply(result, BALE_OP_rint, &array, error);

    bale_builder in = {array->context, error, BALE_OK, 0, {NULL}};
    const bale_op scale = decimals > 0 ? BALE_OP_multiply : BALE_OP_divide;
    const bale_op unscale = decimals > 0 ? BALE_OP_divide : BALE_OP_multiply;
    bale_array *factor = bale_build_number(&in, bale_float(pow(10, fabs((double)decimals))));
    bale_array *value = bale_build(&in, scale, array, factor, NULL);
    value = bale_build(&in, BALE_OP_rint, value, NULL, NULL);
    value = bale_build(&in, unscale, value, factor, NULL);
    return bale_build_finish(result, &in, bale_build_cast(&in, value, dtype));
}
