/* The functions that are monotone in each operand on either side of zero. */
#include "exec/range.h"

bale_range_rule bale_range_rule_of(const bale_instruction *step) {
    const char kind = step->form.in[step->arity - 1]->kind;
    if (kind == 'b') /* the candidates are all values */
        return BALE_RULE_EXACT;
    switch ((int)step->op) {
    case BALE_OP_add:
    case BALE_OP_subtract:
    case BALE_OP_multiply:
    case BALE_OP_negative:
    case BALE_OP_positive:
    case BALE_OP_absolute:
    case BALE_OP_fabs:
    case BALE_OP_sign:
    case BALE_OP_square:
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
    case BALE_OP_invert:
    case BALE_OP_isnan:
    case BALE_OP_isnat:
    case BALE_OP_isinf:
    case BALE_OP_isfinite:
    case BALE_OP_floor:
    case BALE_OP_ceil:
    case BALE_OP_trunc:
    case BALE_OP_rint:
    case BALE_OP_deg2rad:
    case BALE_OP_rad2deg:
    case BALE_OP_sqrt:
    case BALE_OP_CAST:
    case BALE_OP_RANK:
        return BALE_RULE_EXACT;
    case BALE_OP_divide:
    case BALE_OP_reciprocal:
        return kind == 'f' ? BALE_RULE_EXACT : BALE_RULE_NONE;
    case BALE_OP_cbrt:
    case BALE_OP_exp:
    case BALE_OP_exp2:
    case BALE_OP_expm1:
    case BALE_OP_log:
    case BALE_OP_log2:
    case BALE_OP_log10:
    case BALE_OP_log1p:
    case BALE_OP_hypot:
    case BALE_OP_arctan:
    case BALE_OP_tanh:
        return BALE_RULE_APPROXIMATE;
    default:
        return BALE_RULE_NONE;
    }
}
