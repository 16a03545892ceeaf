/* Read-only arrays that no longer follow the commits of their source. */
#include "api/lineage/lineage.h"
#include "convention/convention.h"
#include "label/handle.h"

bale_status bale_pin(bale_array **pinned, bale_array *const *arrays, int64_t count,
                     bale_error *error) {
    if (count < 1)
        return BALE_OK;
    BALE_REQUIRE(pinned, error);
    memset(pinned, 0, (size_t)count * sizeof *pinned);
    BALE_REQUIRE(arrays, error);
    for (int64_t i = 0; i < count; i++)
        BALE_REQUIRE(arrays[i], error);
    bale_builder in = {.error = error};
    for (int64_t i = 0; bale_build_ok(&in) && i < count; i++) {
        bale_moment *moment =
            count > 1 || bale_is_traced(arrays[i]) || bale_may_have_labels(arrays[i]) ? &in.moment
                                                                                      : NULL;
        bale_state state;
        in.context = arrays[i]->context;
        if (BALE_STEP(&in, bale_array_state_at(&state, arrays[i], moment, error)) &&
            BALE_STEP(&in, bale_variable_new(&pinned[i], state, NULL, true, error))) {
            bale_pass_labels(&in, pinned[i], arrays[i], false);
            bale_with_lineage(&pinned[i], BALE_OK, bale_record_pin(&in, arrays[i]));
        }
    }
    const bale_status status = bale_build_finish(NULL, &in, NULL);
    for (int64_t i = 0; status != BALE_OK && i < count; i++) {
        bale_release(pinned[i]);
        pinned[i] = NULL;
    }
    return status;
}

/* Only a copy can keep the values of memory that the caller may change. */
static bale_status own_values(bale_state *state, bale_error *error) {
    bale_array *copy, *version;
    BALE_TRY(bale_save_state(&copy, (bale_state){state->version, NULL}, NULL, error));
    const bale_status status = bale_array_snapshot(&version, copy, error);
    bale_release(copy);
    BALE_TRY(status);
    bale_release(state->version);
    state->version = version;
    return BALE_OK;
}

bale_status bale_snapshot(bale_array **snapshot, bale_array *array, bale_error *error) {
    BALE_OUTPUT(snapshot, error);
    BALE_REQUIRE(array, error);
    bale_builder in = {array->context, .error = error};
    bale_state state;
    if (BALE_STEP(&in, bale_stored_state(&state, array, &in.moment, error)) &&
        state.version->borrowed && !BALE_STEP(&in, own_values(&state, error)))
        bale_state_release(state);
    bale_array *made = NULL;
    if (BALE_STEP(&in, bale_variable_new(&made, state, NULL, true, error)) &&
        bale_convention_of(array))
        bale_build_note(&in, bale_show_physical(&made, error));
    bale_pass_labels(&in, made, array, false);
    const bale_status status = bale_build_finish(snapshot, &in, made);
    bale_release(made);
    return status;
}
