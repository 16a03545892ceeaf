#include "graph/udf_rules.h"

#include "array/constant.h"
#include "function/signature.h"
#include "function/udf.h"

static bale_status choose(bale_udf **chosen, const bale_udf *udf, bale_array *const *operands,
                          bale_error *error) {
    const int count = udf->signature.count;
    bool single = false, other = false;
    for (int i = 0; i < count; i++) {
        const bale_dtype *dtype = bale_weak_number(operands[i]) ? BALE_BOOL : operands[i]->dtype;
        single |= dtype == BALE_FLOAT32;
        other |= dtype != BALE_FLOAT32 && bale_is_inexact(dtype);
    }
    const bale_dtype *types[BALE_MAX_ARGUMENTS];
    for (int i = 0; i < count; i++) {
        const bool narrows = single && !other && bale_weak_number(operands[i]);
        types[i] =
            narrows && operands[i]->dtype == BALE_FLOAT64 ? BALE_FLOAT32 : operands[i]->dtype;
    }
    bale_error cause = {.message = "it does not take these types"};
    cause.code = udf->choose(chosen, udf->user, types, count, &cause);
    if (cause.code != BALE_OK && error)
        *error = cause;
    BALE_TRY(cause.code);
    if (*chosen && (*chosen)->loop && (*chosen)->signature.count == count &&
        (*chosen)->context == udf->context)
        return BALE_OK;
    return BALE_FAIL(error, BALE_ERROR_VALUE,
                     "it must choose a function of its context with %d typed arguments", count);
}

static int generality(const bale_dtype *dtype) {
    return dtype->kind == 'b' ? 0 : bale_is_integer(dtype) ? 1 : dtype->kind == 'f' ? 2 : 3;
}

static bale_array *convert(bale_builder *in, const bale_signature *signature, int index,
                           bale_array *operand) {
    const bale_dtype *own = operand->dtype, *wanted = signature->arguments[index];
    if (bale_weak_number(operand) ? generality(own) <= generality(wanted)
                                  : bale_promote(own, wanted) == wanted)
        return bale_build_cast(in, operand, wanted);
    return BALE_REFUSE(in, BALE_ERROR_TYPE,
                       "argument %d of %s cannot take %s without loss; convert it with astype",
                       index + 1, bale_format_signature(signature).text, own->name);
}

bale_array *bale_build_udf(bale_builder *in, bale_udf *udf, bale_array *const *operands) {
    const int count = udf->signature.count;
    bale_udf *chosen = NULL;
    bale_array *inputs[BALE_MAX_ARGUMENTS] = {NULL};
    if (BALE_STEP(in, bale_broadcast_all(&(bale_extents){0}, operands, count, in->error)) &&
        udf->choose && BALE_STEP(in, choose(&chosen, udf, operands, in->error)))
        udf = chosen;
    for (int i = 0; bale_build_ok(in) && i < count; i++)
        inputs[i] = convert(in, &udf->signature, i, operands[i]);
    bale_array *node =
        BALE_MAKE(in, bale_graph_node(&in->next, BALE_OP_ITEMS, udf->signature.result, inputs,
                                      count, in->error));
    if (bale_build_ok(in))
        ((bale_elementwise *)node)->udf = bale_udf_retain(udf);
    bale_udf_release(chosen);
    return node;
}
