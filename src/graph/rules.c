/* NumPy 2's rules for the types of elementwise operations on numbers. */
#include "graph/rules.h"

#include "array/constant.h"
#include "base/error.h"
#include "base/number.h"

#include <math.h>

typedef enum rule {
    RULE_SAME,      /* the operands' common type */
    RULE_NUMBER,    /* the same, but bool counts as int8 */
    RULE_COUNT,     /* as NUMBER, and gives uint8 */
    RULE_FLOAT,     /* the smallest float that holds each operand */
    RULE_PREDICATE, /* a float, and gives bool */
    RULE_LDEXP,     /* as FLOAT for the first operand; the second is an integer */
    RULE_DIVIDE,    /* the common type, or float64 for integers */
    RULE_DOUBLE,    /* float64 or complex128 */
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
    return dtype->kind == 'b' ? 0 : dtype->kind == 'f' ? 2 : dtype->kind == 'c' ? 3 : 1;
}

/* A weak number counts only if it is of a more general kind than all the arrays. Null if there is
 * no common type, which cannot be if all are numbers. */
static const bale_dtype *common_type(bale_array *const *operands, int count) {
    const bale_dtype *strong = NULL, *weak = NULL;
    for (int i = 0; i < count; i++) {
        if (!operands[i])
            continue;
        const bale_number *number = bale_weak_number(operands[i]);
        if (!number &&
            !(strong = bale_promote(strong ? strong : operands[i]->dtype, operands[i]->dtype)))
            return NULL;
        if (number && (!weak || generality(bale_number_dtype(*number)) > generality(weak)))
            weak = bale_number_dtype(*number);
    }
    if (weak == BALE_UINT64 && count > 1)
        weak = BALE_INT64;
    if (!strong || !weak)
        return strong ? strong : weak;
    if (strong->kind == 'f' && weak->kind == 'c')
        weak = BALE_COMPLEX64;
    return !bale_is_number(strong) || generality(weak) > generality(strong)
               ? bale_promote(strong, weak)
               : strong;
}

static const bale_dtype *float_type(bale_array *const *operands, int count) {
    const bale_dtype *common = common_type(operands, count), *type = BALE_FLOAT16;
    if (bale_is_inexact(common))
        return common;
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
        return float_type(operands, count);
    case RULE_PREDICATE:
        return bale_is_inexact(common) ? common : bale_promote(common, BALE_FLOAT32);
    case RULE_LDEXP:
        return float_type(operands, 1);
    case RULE_DIVIDE:
        return bale_is_inexact(common) ? common : BALE_FLOAT64;
    case RULE_DOUBLE:
        return bale_promote(common, BALE_FLOAT64);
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

static bool has_kernel(bale_op op, const bale_dtype *type) {
    return bale_kernels_for(BALE_ISA_SCALAR)->op[op][type->type] != NULL;
}

/* The inputs have `type`. If that has no kernel, its working type does the work. */
static bale_array *add_node(bale_builder *in, bale_op op, bale_array **inputs,
                            const bale_dtype *type) {
    const rule kind = rules[op];
    const bale_dtype *working = has_kernel(op, type) ? type : bale_working_dtype(type);
    for (int i = 0; working != type && i < bale_op_arity(op); i++)
        inputs[i] = bale_build_cast(in, inputs[i], working);
    const bale_dtype *dtype = kind == RULE_COMPARE || kind == RULE_PREDICATE ? BALE_BOOL
                              : kind == RULE_COUNT                           ? BALE_UINT8
                                                                             : working;
    bale_array *node =
        BALE_MAKE(in, bale_graph_node(&in->next, op, dtype, inputs, bale_op_arity(op), in->error));
    return dtype == working && working != type ? bale_build_cast(in, node, type) : node;
}

/* NaN unless it is a real constant. */
static double known_value(const bale_array *array) {
    bale_traits traits = {0};
    if (bale_is_stored(array) && array->shape.ndim == 0)
        bale_array_traits(&traits, array);
    if (!traits.constant)
        return NAN;
    const bale_number number = bale_number_load(array->dtype, traits.constant);
    return number.imaginary == 0 ? bale_number_value(number) : NAN;
}

/* Like NumPy, takes the exact way for a few constant exponents. Cubes and fourth powers are
 * products too, which is many times faster, and within 2 ULP. */
static bale_array *power(bale_builder *in, bale_array **inputs, const bale_dtype *type) {
    const double exponent = known_value(inputs[1]);
    if (!bale_is_inexact(type) && exponent < 0)
        return BALE_REFUSE(in, BALE_ERROR_VALUE, BALE_NEGATIVE_POWER);
    if (type->kind != 'c' && (exponent == 3 || exponent == 4)) {
        bale_array *base = bale_build_working(in, inputs[0]),
                   *square = BALE_UNARY(in, square, base);
        return bale_build_cast(in, BALE_BINARY(in, multiply, square, exponent == 3 ? base : square),
                               type);
    }
    const bale_op op = exponent == 2     ? BALE_OP_square
                       : exponent == 1   ? BALE_OP_positive
                       : exponent == 0.5 ? BALE_OP_sqrt
                       : exponent == -1  ? BALE_OP_reciprocal
                                         : BALE_OP_power;
    return add_node(in, op, inputs, type);
}

/* Whether it is a weak number that would turn into NaN, as 1000 and infinity do in float8_e4m3fn.
 */
static bool is_beyond(const bale_array *operand, const bale_dtype *type) {
    const bale_number *number = bale_is_float8(type) ? bale_weak_number(operand) : NULL;
    return number && isnan(bale_round_as(type, bale_number_value(*number)));
}

/* One operation, after converting each operand to `type`. */
static bale_status apply_as(bale_array **result, bale_op op, bale_array *const *operands,
                            const bale_dtype *type, bale_error *error) {
    const bool is_modulus = op == BALE_OP_absolute && type->kind == 'c';
    if (!has_kernel(op, type) && !has_kernel(op, bale_working_dtype(type)) && !is_modulus)
        return unsupported(op, op == BALE_OP_isnat ? operands[0]->dtype : type, error);
    const bool scales = rules[op] == RULE_LDEXP;
    if (scales && bale_promote(common_type(operands + 1, 1), BALE_INT64) != BALE_INT64)
        return BALE_FAIL(error, BALE_ERROR_TYPE, "the exponent must be an integer within int64");
    bale_builder in = {operands[0]->context, .error = error};
    bale_array *inputs[BALE_MAX_ARITY] = {NULL};
    for (int i = 0; i < bale_op_arity(op); i++) {
        const bool wide = (scales && i) || (!has_kernel(op, type) && is_beyond(operands[i], type));
        inputs[i] = bale_build_cast(&in, operands[i], wide ? bale_working_dtype(type) : type);
    }
    if (op == BALE_OP_power && inputs[1] && bale_build_ok(&in))
        return bale_build_finish(result, &in, power(&in, inputs, type));
    return bale_build_finish(result, &in,
                             is_modulus
                                 ? BALE_BINARY(&in, hypot, bale_build_component(&in, inputs[0], 0),
                                               bale_build_component(&in, inputs[0], 1))
                                 : add_node(&in, op, inputs, type));
}

bale_array *bale_build_misfit(bale_builder *in, bale_op op, bale_array *const *operands) {
    const int count = bale_op_arity(op), first = op == BALE_OP_where;
    const bale_dtype *a = operands[first]->dtype, *b = a;
    for (int i = first + 1; i < count && a == b; i++)
        b = operands[i] ? operands[i]->dtype : b;
    return a == b ? bale_build_unsupported(in, a)
                  : BALE_REFUSE(in, BALE_ERROR_TYPE,
                                "operands of types %.200s and %.200s are not supported", a->name,
                                b->name);
}

static bale_array *choose(bale_builder *in, bale_array *const *given) {
    bale_array *operands[] = {given[0], bale_build_unpacked(in, given[1]),
                              bale_build_unpacked(in, given[2])};
    const bale_dtype *type = common_type(operands + 1, 2);
    if (!type)
        return bale_build_misfit(in, BALE_OP_where, operands);
    bale_array *inputs[] = {bale_build_cast(in, operands[0], BALE_BOOL),
                            bale_build_cast(in, operands[1], type),
                            bale_build_cast(in, operands[2], type)};
    return has_kernel(BALE_OP_where, type)
               ? add_node(in, BALE_OP_where, inputs, type)
               : bale_build_items(in, bale_choose_items, type, inputs, 3, 0);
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
    bale_builder in = {a->context, .error = error};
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

static bale_array *clip(bale_builder *in, bale_array *const *operands) {
    const bale_dtype *type = common_type(operands, 3);
    if (!type)
        return bale_build_misfit(in, BALE_OP_clip, operands);
    bale_array *value = bale_build_cast(in, operands[0], type);
    for (int i = 1; i < 3; i++) {
        const bale_number *weak = operands[i] ? bale_weak_number(operands[i]) : NULL;
        const int beyond = i == 1 ? -1 : 1; /* such a bound cannot bind */
        if (!operands[i] ||
            (weak && bale_is_integer(type) && bale_number_outside(*weak, type) == beyond))
            continue;
        bale_array *bound =
            is_beyond(operands[i], type) ? operands[i] : bale_build_cast(in, operands[i], type);
        value = bale_build(in, i == 1 ? BALE_OP_maximum : BALE_OP_minimum, value, bound, NULL);
    }
    return value;
}

bale_status bale_broadcast_all(bale_extents *shape, bale_array *const *operands, int count,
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
    BALE_TRY(bale_broadcast_all(&shape, operands, count, error));
    if (rules[op] == RULE_LOGICAL)
        return apply_as(result, op, operands, BALE_BOOL, error);
    bale_builder in = {operands[0]->context, .error = error};
    if (rules[op] == RULE_CLIP || rules[op] == RULE_WHERE)
        return bale_build_finish(result, &in,
                                 (rules[op] == RULE_CLIP ? clip : choose)(&in, operands));
    const bale_dtype *first = operands[0]->dtype, *last = operands[count - 1]->dtype;
    if (!bale_is_number(first) || !bale_is_number(last))
        return bale_build_finish(result, &in,
                                 (bale_is_opaque(first) || bale_is_opaque(last)
                                      ? bale_build_on_opaque
                                      : bale_build_on_times)(&in, op, operands));
    if (bale_is_whole(first) &&
        (op == BALE_OP_isnan || op == BALE_OP_isinf || op == BALE_OP_isfinite))
        return bale_constant_new(result, in.context, BALE_BOOL, &shape,
                                 &(bool){op == BALE_OP_isfinite}, error);
    if (rules[op] == RULE_COMPARE)
        return compare(result, op, operands, &shape, error);
    return apply_as(result, op, operands, kernel_type(rules[op], operands, count), error);
}

bale_status bale_graph_round(bale_array **result, bale_array *array, int decimals,
                             bale_error *error) {
    const bale_dtype *dtype = array->dtype;
    if ((dtype->kind == 'b' && decimals) || !bale_is_number(dtype))
        return unsupported(BALE_OP_rint, dtype, error);
    if (bale_is_integer(dtype) && decimals >= 0)
        return bale_graph_cast(result, array, dtype, error);
    if (decimals == 0)
        return bale_graph_apply(result, BALE_OP_rint, &array, error);

    bale_builder in = {array->context, .error = error};
    if (dtype->kind == 'c') {
        bale_array *parts[2];
        for (int i = 0; i < 2; i++) {
            bale_array *part = bale_build_component(&in, array, i);
            parts[i] = BALE_MAKE(&in, bale_graph_round(&in.next, part, decimals, error));
        }
        return bale_build_finish(result, &in, bale_build_complex(&in, parts[0], parts[1]));
    }
    const bale_op scale = decimals > 0 ? BALE_OP_multiply : BALE_OP_divide;
    const bale_op unscale = decimals > 0 ? BALE_OP_divide : BALE_OP_multiply;
    bale_array *factor = bale_build_number(&in, bale_float(pow(10, fabs((double)decimals))));
    bale_array *value = bale_build(&in, scale, array, factor, NULL);
    value = bale_build(&in, BALE_OP_rint, value, NULL, NULL);
    value = bale_build(&in, unscale, value, factor, NULL);
    return bale_build_finish(result, &in, bale_build_cast(&in, value, dtype));
}
