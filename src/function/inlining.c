/* The operations that src/jit/operations.c has. The rest are long, or can fail. */
#include "function/plugin.h"

bool bale_can_inline(int op, bale_type type, bale_type result) {
    if (!bale_is_plain(type) || !bale_is_plain(result))
        return false;
    const bool real = type >= BALE_TYPE_float32;
    switch (op) {
    case BALE_IR_CAST:
        return !real || result != BALE_TYPE_uint64;
    case BALE_OP_reciprocal:
        return real;
    case BALE_OP_add:
    case BALE_OP_subtract:
    case BALE_OP_multiply:
    case BALE_OP_divide:
    case BALE_OP_negative:
    case BALE_OP_positive:
    case BALE_OP_conjugate:
    case BALE_OP_absolute:
    case BALE_OP_fabs:
    case BALE_OP_sign:
    case BALE_OP_square:
    case BALE_OP_sqrt:
    case BALE_OP_floor:
    case BALE_OP_ceil:
    case BALE_OP_trunc:
    case BALE_OP_rint:
    case BALE_OP_copysign:
    case BALE_OP_deg2rad:
    case BALE_OP_rad2deg:
    case BALE_OP_maximum:
    case BALE_OP_minimum:
    case BALE_OP_fmax:
    case BALE_OP_fmin:
    case BALE_OP_where:
    case BALE_OP_equal:
    case BALE_OP_not_equal:
    case BALE_OP_less:
    case BALE_OP_less_equal:
    case BALE_OP_greater:
    case BALE_OP_greater_equal:
    case BALE_OP_logical_and:
    case BALE_OP_logical_or:
    case BALE_OP_logical_xor:
    case BALE_OP_logical_not:
    case BALE_OP_bitwise_and:
    case BALE_OP_bitwise_or:
    case BALE_OP_bitwise_xor:
    case BALE_OP_invert:
    case BALE_OP_left_shift:
    case BALE_OP_right_shift:
    case BALE_OP_isnan:
    case BALE_OP_isinf:
    case BALE_OP_isfinite:
    case BALE_OP_signbit:
        return true;
    default:
        return false;
    }
}
