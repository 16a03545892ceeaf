#include "api/expression/literal.h"

#include "base/error.h"
#include "graph/rules.h"

#include <math.h>

bale_literal bale_literal_from_number(bale_number number) {
    if (number.type == BALE_NUMBER_FLOAT || number.type == BALE_NUMBER_COMPLEX)
        return (bale_literal){number.type, 0, number.f, number.imaginary};
    return (bale_literal){number.type == BALE_NUMBER_BOOL ? BALE_NUMBER_BOOL : BALE_NUMBER_INT,
                          bale_number_integer(number), 0};
}

bale_number bale_literal_to_number(bale_literal literal) {
    if (literal.type == BALE_NUMBER_COMPLEX)
        return bale_complex(literal.real, literal.imaginary);
    if (literal.type == BALE_NUMBER_INT)
        return bale_number_from_integer(literal.integer);
    return literal.type == BALE_NUMBER_BOOL ? bale_bool(literal.integer) : bale_float(literal.real);
}

bale_status bale_literal_too_large(bale_error *error) {
    return BALE_FAIL(error, BALE_ERROR_OVERFLOW,
                     "an integer exceeds 127 bits (write it as a float)");
}

/* Python's floats and NumPy's float64 agree wherever Python gives an answer. */
static bale_status apply_real(bale_literal *result, bale_op op, double a, double b,
                              bale_error *error) {
    bale_loop *loop = bale_kernels_for(BALE_ISA_SCALAR)->op[op][BALE_TYPE_float64];
    if (!loop)
        return BALE_FAIL(error, BALE_ERROR_TYPE, "bit operations need integers");
    double x[BALE_STRIP] = {a}, y[BALE_STRIP] = {b}, out[BALE_STRIP];
    loop(out, (bale_input[]){{x, 0}, {y, 0}}, 1);
    *result = bale_is_comparison(op)
                  ? (bale_literal){BALE_NUMBER_BOOL, (int)bale_load_le(out, 1), 0}
                  : (bale_literal){BALE_NUMBER_FLOAT, 0, out[0]};
    return BALE_OK;
}

static bale_status apply_complex(bale_literal *result, bale_op op, bale_literal a, bale_literal b,
                                 bale_error *error) {
    bale_loop *loop = bale_kernels_for(BALE_ISA_SCALAR)->op[op][BALE_TYPE_complex128];
    if (!loop)
        return BALE_FAIL(error, BALE_ERROR_TYPE, "complex numbers have no %s", bale_op_name(op));
    double x[2 * BALE_STRIP] = {a.real, a.imaginary}, y[2 * BALE_STRIP] = {b.real, b.imaginary},
                 out[2 * BALE_STRIP];
    loop(out, (bale_input[]){{x, 0}, {y, 0}}, 1);
    *result = bale_is_comparison(op) ? (bale_literal){BALE_NUMBER_BOOL, (int)bale_load_le(out, 1)}
                                     : (bale_literal){BALE_NUMBER_COMPLEX, 0, out[0], out[1]};
    return BALE_OK;
}

/* These return false on overflow. */
static bool raise_to(bale_int128 *result, bale_int128 base, bale_int128 exponent) {
    for (*result = 1; exponent; exponent /= 2)
        if ((exponent % 2 && __builtin_mul_overflow(*result, base, result)) ||
            (exponent > 1 && __builtin_mul_overflow(base, base, &base)))
            return false;
    return true;
}

static bool apply_integer(bale_int128 *result, bale_op op, bale_int128 a, bale_int128 b) {
    const bool divides = (op == BALE_OP_remainder || op == BALE_OP_floor_divide) && b != -1;
    const bale_int128 rest = divides ? a % b : 0;
    const bool above_floor = rest != 0 && (rest < 0) != (b < 0);
    switch (op) {
    case BALE_OP_add:
        return !__builtin_add_overflow(a, b, result);
    case BALE_OP_subtract:
        return !__builtin_sub_overflow(a, b, result);
    case BALE_OP_multiply:
        return !__builtin_mul_overflow(a, b, result);
    case BALE_OP_negative:
        return !__builtin_sub_overflow(0, a, result);
    case BALE_OP_power:
        return raise_to(result, a, b);
    case BALE_OP_left_shift:
        return raise_to(result, 2, a ? b : 0) && !__builtin_mul_overflow(a, *result, result);
    case BALE_OP_floor_divide:
        *result = divides ? a / b - above_floor : 0;
        return divides || !__builtin_sub_overflow(0, a, result);
    default:
        *result = op == BALE_OP_remainder     ? rest + (above_floor ? b : 0)
                  : op == BALE_OP_right_shift ? a >> (b < 127 ? b : 127)
                  : op == BALE_OP_bitwise_and ? a & b
                  : op == BALE_OP_bitwise_or  ? a | b
                  : op == BALE_OP_bitwise_xor ? a ^ b
                  : op == BALE_OP_invert      ? ~a
                                              : a;
        return true;
    }
}

bale_status bale_literal_apply(bale_literal *result, bale_op op, bale_literal a, bale_literal b,
                               bale_error *error) {
    const double x = a.real = a.integer ? (double)a.integer : a.real;
    const double y = b.real = b.integer ? (double)b.integer : b.real;
    const bool real = a.type == BALE_NUMBER_FLOAT || b.type == BALE_NUMBER_FLOAT;
    if (((op == BALE_OP_divide || op == BALE_OP_floor_divide || op == BALE_OP_remainder) &&
         y == 0 && b.imaginary == 0) ||
        (op == BALE_OP_power && x == 0 && a.imaginary == 0 && y < 0))
        return BALE_FAIL(error, BALE_ERROR_VALUE, "division by zero");
    if (a.type == BALE_NUMBER_COMPLEX || b.type == BALE_NUMBER_COMPLEX)
        return apply_complex(result, op, a, b, error);
    if (real || op == BALE_OP_divide || (op == BALE_OP_power && y < 0))
        return apply_real(result, op, x, y, error);
    if (bale_is_comparison(op))
        return apply_real(result, op, (a.integer > b.integer) - (a.integer < b.integer), 0, error);
    if ((op == BALE_OP_left_shift || op == BALE_OP_right_shift) && y < 0)
        return BALE_FAIL(error, BALE_ERROR_VALUE, "negative shift count");
    const bool logical = a.type == BALE_NUMBER_BOOL && b.type == BALE_NUMBER_BOOL &&
                         op >= BALE_OP_bitwise_and && op <= BALE_OP_bitwise_xor;
    *result = (bale_literal){logical ? BALE_NUMBER_BOOL : BALE_NUMBER_INT, 0, 0};
    return apply_integer(&result->integer, op, a.integer, b.integer)
               ? BALE_OK
               : bale_literal_too_large(error);
}
