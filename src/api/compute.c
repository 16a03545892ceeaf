/* Each call takes snapshots of its operands, and adds to the graph. */
#include "api/api.h"

#include "api/lineage/lineage.h"
#include "array/constant.h"
#include "base/number.h"
#include "kinds/dispatch.h"
#include "label/handle.h"
#include "ops/reduce/statistics.h"

bale_status bale_scalar(bale_array **array, bale_context *context, const bale_dtype *dtype,
                        bale_number value, bale_error *error) {
    BALE_OUTPUT(array, error);
    BALE_REQUIRE(context, error);
    if (!dtype)
        return bale_weak_new(array, context, value, error);
    return bale_constant_of(array, context, dtype, &(bale_extents){0}, value, error);
}

/* Operators keep NumPy's meaning, whatever their operands come from. */
static bale_status apply_labelled(bale_array **result, bale_builder *in, bale_op op,
                                  const char *name, bale_array *const *handles) {
    const int count = bale_op_arity(op);
    bale_labelled operands[BALE_MAX_ARITY];
    for (int i = 0; i < count; i++)
        operands[i] = handles[i] ? bale_labelled_operand(in, handles[i]) : bale_unlabelled(NULL);
    const bale_labelled made = bale_labelled_apply_by_position(in, op, operands);
    bale_lineage *lineage = bale_record_apply(in, name, handles, count);
    return bale_with_lineage(result, bale_hand_out_labelled(result, in, &made, false, name),
                             lineage);
}

static bool any_labelled(bale_array *const *operands, int count) {
    for (int i = 0; i < count; i++)
        if (operands[i] && bale_may_have_labels(operands[i]))
            return true;
    return false;
}

bale_status bale_apply(bale_array **result, const char *name, bale_array *const *operands,
                       int count, bale_error *error) {
    BALE_OUTPUT(result, error);
    BALE_REQUIRE(name, error);
    BALE_REQUIRE(operands, error);
    bale_op op;
    if (!bale_op_find(&op, name))
        return BALE_FAIL(error, BALE_ERROR_VALUE, "there is no elementwise function '%.100s'",
                         name);
    if (count != bale_op_arity(op))
        return BALE_FAIL(error, BALE_ERROR_TYPE, "%s takes %d operand%s, not %d", name,
                         bale_op_arity(op), bale_op_arity(op) == 1 ? "" : "s", count);
    for (int i = 0; i < count; i++)
        if (!operands[i] && (op != BALE_OP_clip || i == 0))
            return BALE_FAIL(error, BALE_ERROR_TYPE, "%s: operand %d is missing", name, i + 1);
    bale_builder in = {operands[0]->context, .error = error};
    bale_array *snapshots[BALE_MAX_ARITY] = {NULL};
    for (int i = 0; i < count; i++)
        bale_bound_formula(&in, operands[i]);
    const bool known = any_labelled(operands, count);
    for (int i = 0; !known && i < count; i++)
        snapshots[i] = operands[i] ? bale_build_snapshot(&in, operands[i]) : NULL;
    if (known || any_labelled(operands, count))
        return apply_labelled(result, &in, op, name, operands);
    bale_array *values = bale_kinds_apply(&in, op, snapshots);
    bale_lineage *lineage = bale_record_apply(&in, name, operands, count);
    return bale_with_lineage(result, bale_hand_out_built(result, &in, values, name), lineage);
}

bale_status bale_astype(bale_array **result, bale_array *array, const bale_dtype *dtype,
                        bale_error *error) {
    BALE_OUTPUT(result, error);
    BALE_REQUIRE(array, error);
    BALE_REQUIRE(dtype, error);
    bale_builder in = {array->context, .error = error};
    bale_array *values = bale_kinds_cast(&in, bale_build_snapshot(&in, array), dtype);
    bale_lineage *lineage = bale_record_astype(&in, array, dtype);
    if (!bale_may_have_labels(array))
        return bale_with_lineage(result, bale_hand_out_built(result, &in, values, NULL), lineage);
    bale_labelled made = bale_labelled_of(&in, array);
    made = bale_labelled_mapped(&in, &made, values, "astype");
    return bale_with_lineage(result, bale_hand_out_labelled(result, &in, &made, false, NULL),
                             lineage);
}

bale_status bale_round(bale_array **result, bale_array *array, int decimals, bale_error *error) {
    BALE_OUTPUT(result, error);
    BALE_REQUIRE(array, error);
    return bale_call_for_one(result, "round", array,
                             &(bale_argument){BALE_ARGUMENT_NUMBER, .number = bale_int(decimals)},
                             1, error);
}

bale_status bale_reduce(bale_array **result, const char *name, bale_array *array,
                        const bale_reduce_options *options, bale_error *error) {
    BALE_OUTPUT(result, error);
    BALE_REQUIRE(name, error);
    BALE_REQUIRE(array, error);
    BALE_TRY(BALE_CHECK_RESERVED(bale_reduce_options, options, 1, error));
    const bale_reduce_options given = options ? *options : (bale_reduce_options){0};
    bale_builder in = {array->context, .error = error};
    bale_bound_formula(&in, array);
    bale_reduce_request request = {given.axes ? 0 : ~0U, given.dtype,
                                   .correction = given.correction};
    for (int i = 0; given.axes && i < given.axis_count && bale_build_ok(&in); i++)
        bale_build_note(
            &in, bale_axes_add(&request.axes, &(int){given.axes[i]}, array->shape.ndim, error));
    bale_array *kept = bale_kinds_reduce(&in, name, bale_build_snapshot(&in, array), &request);
    bale_array *values = given.keepdims ? kept : bale_kinds_squeeze(&in, kept, request.axes);
    bale_lineage *lineage = bale_record_reduce(&in, name, array, &given);
    if (!bale_may_have_labels(array))
        return bale_with_lineage(result, bale_hand_out_built(result, &in, values, name), lineage);
    bale_labelled made = bale_labelled_of(&in, array);
    made =
        bale_labelled_reduced_by_position(&in, &made, values, request.axes, given.keepdims, name);
    return bale_with_lineage(result, bale_hand_out_labelled(result, &in, &made, false, name),
                             lineage);
}

bale_status bale_groupby(bale_array **result, const char *name, bale_array *array,
                         bale_array *labels, int axis, bale_error *error) {
    BALE_OUTPUT(result, error);
    BALE_REQUIRE(array, error);
    const bale_argument others[] = {{BALE_ARGUMENT_ARRAY, .array = labels},
                                    {BALE_ARGUMENT_TEXT, .text = name},
                                    {BALE_ARGUMENT_NUMBER, .number = bale_int(axis)}};
    return bale_call_for_one(result, "groupby", array, others, BALE_COUNT(others), error);
}
