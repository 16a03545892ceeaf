/* Which form of an array a copy takes. */
#include "api/api.h"
#include "api/lineage/lineage.h"
#include "convention/convention.h"
#include "format/driver.h"
#include "label/handle.h"

/* Memory gets physical values, so that they can be changed freely. A dtype, or a codec that loses
 * digits, is meant for those too. */
static bool keeps_stored_form(const bale_storage *storage, bool in_frame) {
    const bale_driver *driver =
        storage->path ? bale_driver_of_path(&(size_t){0}, storage->path) : NULL;
    return (in_frame || (driver && driver->can & BALE_FORMAT_ATTRIBUTES)) && !storage->dtype &&
           !storage->keep_bits && storage->tolerance == 0 && storage->codec != BALE_CODEC_ZFP;
}

bool bale_keeps_stored_values(const bale_storage *storage) {
    return storage && keeps_stored_form(storage, false);
}

const char *const *bale_packing_attributes(void) { return bale_convention_names; }

bale_status bale_state_to_copy(bale_state *state, bool *stored, bale_array *array,
                               const bale_storage *storage, bool in_frame, bale_moment *moment,
                               bale_error *error) {
    *stored = false;
    storage = storage ? storage : &(bale_storage){0};
    if (keeps_stored_form(storage, in_frame))
        return bale_portable_state(state, stored, array, moment, error);
    BALE_TRY(bale_array_state_at(state, array, moment, error));
    const bale_status status = storage->path || bale_convention_of(array)
                                   ? bale_guard_missing(&state->version, storage->dtype, error)
                                   : BALE_OK;
    if (status != BALE_OK) {
        bale_state_release(*state);
        *state = (bale_state){0};
    }
    return status;
}

bale_status bale_stored_values(bale_array **stored, bale_array *array, bale_error *error) {
    BALE_OUTPUT(stored, error);
    BALE_REQUIRE(array, error);
    if (!bale_convention_of(array)) {
        *stored = bale_retain(array);
        return BALE_OK;
    }
    bale_state state;
    bale_builder in = {array->context, .error = error};
    if (!BALE_STEP(&in, bale_portable_state(&state, &(bool){false}, array, &in.moment, error)))
        return bale_build_finish(NULL, &in, NULL);
    bale_array *made = BALE_MAKE(&in, bale_variable_new(&in.next, state, NULL, true, error));
    bale_pass_labels(&in, made, array, false);
    bale_lineage *lineage = bale_record_stored_values(&in, array);
    return bale_with_lineage(stored, bale_build_finish(stored, &in, made), lineage);
}

bale_status bale_encode_values(bale_array **stored, bale_array *values, const bale_dtype *dtype,
                               bale_error *error) {
    BALE_OUTPUT(stored, error);
    BALE_REQUIRE(values, error);
    BALE_REQUIRE(dtype, error);
    if (!bale_is_real(values->dtype) || !bale_is_real(dtype) || dtype->kind == 'b')
        return BALE_FAIL(error, BALE_ERROR_TYPE, "encode: %.200s cannot be stored as %.200s",
                         values->dtype->name, dtype->name);
    bale_state state;
    bale_convention convention;
    bale_array *encoded = NULL;
    BALE_TRY(bale_array_state(&state, values, error));
    bale_builder in = {values->context, .error = error};
    bale_build_note(
        &in, bale_convention_read(&convention, in.context, dtype, state.attributes, NULL, error));
    if (bale_build_ok(&in))
        bale_build_note(&in,
                        bale_respell_attributes(&state.attributes, &convention, in.context, error));
    bale_status status =
        bale_build_finish(&encoded, &in, bale_build_encoded(&in, &convention, state.version));
    bale_convention_free(&convention);
    if (status == BALE_OK)
        status = bale_variable_new(stored,
                                   (bale_state){encoded, bale_attributes_retain(state.attributes)},
                                   NULL, false, error);
    bale_state_release(state);
    return BALE_EXPLAIN(status, error, "encode");
}
