#include "api/lineage/lineage.h"
#include "label/handle.h"
#include "ops/reshape/shapes.h"

static bale_labelled with_labels(bale_builder *in, bale_array *const *parts, int64_t count,
                                 bale_array *joined, int axis, bool stacks) {
    bool any = false;
    for (int64_t i = 0; i < count; i++)
        any |= bale_may_have_labels(parts[i]);
    bale_labelled *labelled = any ? bale_build_memory(in, count, sizeof *labelled) : NULL;
    if (!labelled || !joined)
        return bale_unlabelled(joined);
    for (int64_t i = 0; i < count; i++)
        labelled[i] = bale_labelled_operand(in, parts[i]);
    return bale_labelled_joined(in, labelled, count, joined,
                                axis < 0 ? axis + joined->shape.ndim : axis, stacks);
}

static bale_status join(bale_array **result, bale_array *const *parts, int64_t count, int axis,
                        bool stacks, bale_error *error) {
    BALE_OUTPUT(result, error);
    const char *name = stacks ? "stack" : "concatenate";
    if (count < 1)
        return BALE_FAIL(error, BALE_ERROR_VALUE, "%s: it needs at least one array", name);
    BALE_REQUIRE(parts, error);
    for (int64_t i = 0; i < count; i++)
        BALE_REQUIRE(parts[i], error);
    bale_builder in = {parts[0]->context, .error = error};
    for (int64_t i = 0; i < count; i++)
        bale_bound_formula(&in, parts[i]);
    bale_array **snapshots = bale_build_memory(&in, count, sizeof *snapshots), *joined = NULL;
    for (int64_t i = 0; snapshots && i < count; i++)
        snapshots[i] = bale_build_snapshot(&in, parts[i]);
    if (snapshots)
        joined = (stacks ? bale_build_stack : bale_build_concatenate)(&in, snapshots, count, axis);
    bale_lineage *lineage = bale_record_join(&in, parts, count, axis, stacks);
    const bale_labelled made = with_labels(&in, parts, count, joined, axis, stacks);
    return bale_with_lineage(result, bale_hand_out_labelled(result, &in, &made, false, name),
                             lineage);
}

bale_status bale_concatenate(bale_array **result, bale_array *const *parts, int64_t count, int axis,
                             bale_error *error) {
    return join(result, parts, count, axis, false, error);
}

bale_status bale_stack(bale_array **result, bale_array *const *parts, int64_t count, int axis,
                       bale_error *error) {
    return join(result, parts, count, axis, true, error);
}
