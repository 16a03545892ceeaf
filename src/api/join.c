#include "api/lineage/lineage.h"
#include "ops/reshape/shapes.h"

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
    bale_array **snapshots = bale_build_memory(&in, count, sizeof *snapshots), *joined = NULL;
    for (int64_t i = 0; snapshots && i < count; i++)
        snapshots[i] = bale_build_snapshot(&in, parts[i]);
    if (snapshots)
        joined = (stacks ? bale_build_stack : bale_build_concatenate)(&in, snapshots, count, axis);
    bale_lineage *lineage = bale_record_join(&in, parts, count, axis, stacks);
    return bale_with_lineage(result, bale_hand_out_built(result, &in, joined, name), lineage);
}

bale_status bale_concatenate(bale_array **result, bale_array *const *parts, int64_t count, int axis,
                             bale_error *error) {
    return join(result, parts, count, axis, false, error);
}

bale_status bale_stack(bale_array **result, bale_array *const *parts, int64_t count, int axis,
                       bale_error *error) {
    return join(result, parts, count, axis, true, error);
}
