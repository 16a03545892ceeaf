#include "mutate/lossy.h"

#include "array/chunked.h"
#include "array/overlay.h"
#include "base/number.h"
#include "convention/convention.h"

#include <math.h>

static bale_array *constant(bale_builder *in, const bale_dtype *dtype, double value) {
    return bale_build_full(in, dtype, &(bale_extents){0}, bale_float(value));
}

/* A mark of missing values must stay one, and no other value may become one. */
static bale_array *spare_marks(bale_builder *in, const bale_state *state, bale_array *values,
                               bale_array *rounded) {
    bale_convention convention;
    bale_build_note(in, bale_convention_read(&convention, in->context, values->dtype,
                                             state->attributes, state->version, in->error));
    for (int i = 0; i < convention.mark_count; i++) {
        bale_array *mark = constant(in, values->dtype, convention.marks[i].f);
        bale_array *meets = BALE_BINARY(in, logical_or, BALE_BINARY(in, equal, values, mark),
                                        BALE_BINARY(in, equal, rounded, mark));
        rounded = BALE_WHERE(in, meets, values, rounded);
    }
    bale_convention_free(&convention);
    return rounded;
}

bale_array *bale_build_lossy(bale_builder *in, const bale_state *target, bale_array *values) {
    const bale_encoding *encoding =
        &bale_as_chunked(bale_beneath_overlay(target->version))->encoding;
    const bale_dtype *dtype = target->version->dtype;
    const double step = bale_encoding_step(encoding, dtype);
    if (step == 0)
        return BALE_MAKE(in,
                         bale_graph_truncate(&in->next, values, encoding->keep_bits, in->error));
    double bound = bale_round_as(dtype, encoding->tolerance);
    if (bound > encoding->tolerance)
        bound = nextafterf((float)bound, 0);
    bale_array *inputs[] = {values, constant(in, dtype, step), constant(in, dtype, bound)};
    bale_array *rounded =
        BALE_MAKE(in, bale_graph_node(&in->next, BALE_OP_SNAP, dtype, inputs, 3, in->error));
    return bale_build_ok(in) ? spare_marks(in, target, values, rounded) : rounded;
}
