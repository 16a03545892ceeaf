/* The morphology of `ndimage`. */
#include "api/call/call.h"

/* The neighbours that are at most `connectivity` steps away, one axis at a time. */
static bale_array *build_structure(bale_builder *in, int ndim, int64_t connectivity) {
    bale_array *steps = bale_build_full(in, BALE_INT64, &(bale_extents){0}, bale_int(0));
    for (int axis = 0; axis < ndim; axis++)
        steps = BALE_BINARY(in, add, steps,
                            BALE_WITH(in, not_equal, bale_build_counter(in, 3, axis, ndim), 1));
    return BALE_WITH(in, less_equal, steps, bale_max(connectivity, 1));
}

static bale_array *binary_structure(bale_invocation *call) {
    const int64_t rank = bale_max(bale_get_integer(call, "rank"), 0);
    return build_structure(call->in, bale_build_allows(call->in, rank) ? (int)rank : 0,
                           bale_get_integer(call, "connectivity"));
}

#define ROW(name, signature, summary, ...)                                                         \
    { {"ndimage." name, signature, summary}, BALE_ALL_KINDS(DENSIFY), __VA_ARGS__ }

const bale_entry bale_morphology_entries[] = {
    ROW("generate_binary_structure", "rank, connectivity",
        "The 3 x 3 x ... neighbours that differ along at most `connectivity` axes.",
        binary_structure),
    {{NULL}}};
