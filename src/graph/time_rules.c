/* NumPy's rules for arithmetic on times. An integer beside a time counts steps of it. */
#include "array/constant.h"
#include "graph/rules.h"

#include <math.h>

/* 'M' and 'm' for the times, 'i' for a count, 'f' for a factor, and '?' for all else. */
static char role_of(const bale_array *operand) {
    const bale_dtype *dtype = operand->dtype;
    if (bale_is_whole(dtype))
        return 'i';
    return (char)(bale_is_time(dtype) || dtype->kind == 'f' ? dtype->kind : '?');
}

/* For each operation, the roles of its operands and of its result, where 'b' is bool. A space ends
 * each choice. */
static const char *forms_of(bale_op op) {
    switch (op) {
    case BALE_OP_add:
        return "MmM mMM MiM iMM mmm mim imm ";
    case BALE_OP_subtract:
        return "MmM MiM MMm mmm mim imm ";
    case BALE_OP_multiply:
        return "mim imm mfm fmm ";
    case BALE_OP_divide:
        return "mim mfm mmf ";
    case BALE_OP_floor_divide:
        return "mim mfm mmi ";
    case BALE_OP_remainder:
        return "mmm ";
    case BALE_OP_maximum:
    case BALE_OP_minimum:
    case BALE_OP_fmax:
    case BALE_OP_fmin:
        return "MMM mmm mim imm ";
    case BALE_OP_negative:
    case BALE_OP_positive:
    case BALE_OP_absolute:
    case BALE_OP_sign:
        return "mmm ";
    case BALE_OP_isnat:
    case BALE_OP_isnan:
    case BALE_OP_isinf:
    case BALE_OP_isfinite:
        return "MMb mmb ";
    default:
        return bale_is_comparison(op) ? "MMb mmb mib imb " : "";
    }
}

/* The time of `kind` with the steps of `model`. */
static const bale_dtype *with_steps(bale_builder *in, char kind, const bale_dtype *model) {
    const bale_dtype *dtype = model;
    return BALE_STEP(in, bale_time_dtype(&dtype, kind, model->unit, model->multiple, in->error))
               ? dtype
               : model;
}

static bale_array *in_steps(bale_builder *in, bale_array *operand, const bale_dtype *steps) {
    return bale_build_cast(in, operand,
                           with_steps(in, operand->dtype->kind == 'M' ? 'M' : 'm', steps));
}

static bale_array *as_real(bale_builder *in, bale_array *operand, const bale_dtype *steps) {
    if (!bale_is_time(operand->dtype))
        return bale_build_cast(in, operand, BALE_FLOAT64);
    return BALE_WHERE(in, BALE_UNARY(in, isnat, operand), bale_build_number(in, bale_float(NAN)),
                      bale_build_cast(in, in_steps(in, operand, steps), BALE_FLOAT64));
}

bale_array *bale_build_on_times(bale_builder *in, bale_op op, bale_array *const *operands) {
    const int count = bale_op_arity(op);
    bale_array *a = operands[0], *b = operands[count - 1];
    const char *form = forms_of(op);
    while (*form && (form[0] != role_of(a) || form[1] != role_of(b)))
        form += 4;
    if (!*form)
        return bale_build_misfit(in, op, operands);
    const bale_dtype *steps = bale_is_time(a->dtype) ? a->dtype : b->dtype;
    if (bale_is_time(a->dtype) && bale_is_time(b->dtype) &&
        !BALE_STEP(in, bale_common_time(&steps, 'm', a->dtype, b->dtype, in->error)))
        return bale_build_nothing(in);
    const char role = form[2];
    const bale_dtype *dtype = role == 'b'   ? BALE_BOOL
                              : role == 'i' ? BALE_INT64
                              : role == 'f' ? BALE_FLOAT64
                                            : with_steps(in, role, steps);
    /* NumPy cuts a span's quotient toward zero, even for //. */
    if (op == BALE_OP_floor_divide && role == 'm')
        op = BALE_OP_divide;
    if (memchr(form, 'f', 3)) /* what is not finite, or out of range, converts to NaT */
        return bale_build_cast(
            in, bale_build(in, op, as_real(in, a, steps), as_real(in, b, steps), NULL), dtype);
    bale_array *inputs[] = {in_steps(in, a, steps), in_steps(in, b, steps)};
    return BALE_MAKE(in, bale_graph_node(&in->next, op, dtype, inputs, count, in->error));
}
