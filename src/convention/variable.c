/* A variable that shows physical values. Its commits, versions and attributes stay the stored ones,
 * and each look decodes those. */
#include "convention/convention.h"

#include "array/attribute_types.h"
#include "array/json.h"
#include "base/memory.h"

#include <math.h>

typedef struct decoder {
    bale_decoder base;
    bale_convention convention;
} decoder;

/* The dtype of a handle is fixed, and so the convention that gave it is too. */
static bale_status check(const bale_decoder *base, bale_state stored, bale_error *error) {
    const char *name = NULL;
    BALE_TRY(bale_convention_compare(&name, stored.version->context,
                                     ((const decoder *)base)->convention.basis, stored.attributes,
                                     error));
    return name ? BALE_FAIL(error, BALE_ERROR_IO,
                            "the array's %s was changed after it was opened; open it again", name)
                : BALE_OK;
}

static bale_status decode(bale_array **version, bale_attributes **attributes,
                          const bale_decoder *base, bale_state stored, bale_error *error) {
    const bale_convention *convention = &((const decoder *)base)->convention;
    bale_builder in = {stored.version->context, .error = error};
    bale_array *values = bale_build_decoded(&in, convention, stored.version);
    if (attributes && bale_build_ok(&in))
        bale_build_note(&in, bale_physical_attributes(attributes, convention, in.context,
                                                      stored.attributes, error));
    return bale_build_finish(version, &in, values);
}

static void destroy(bale_decoder *base) {
    bale_convention_free(&((decoder *)base)->convention);
    bale_free(base);
}

static bale_status attach(bale_array *variable, bale_state stored, bale_error *error) {
    decoder *self;
    BALE_TRY(BALE_NEW(self, variable->context, 1, error));
    bale_convention *convention = &self->convention;
    const bale_status status = bale_convention_read(convention, variable->context, variable->dtype,
                                                    stored.attributes, stored.version, error);
    self->base = (bale_decoder){convention->physical, bale_convention_is_identity(convention),
                                check, decode, destroy};
    if (status == BALE_OK && (convention->applied || !self->base.identity))
        bale_variable_set_decoder(variable, &self->base);
    else
        destroy(&self->base);
    return status;
}

bale_status bale_show_physical(bale_array **variable, bale_error *error) {
    if (!bale_is_variable(*variable))
        return BALE_OK;
    const bale_status status = attach(*variable, bale_variable_known(*variable), error);
    if (status != BALE_OK) {
        bale_release(*variable);
        *variable = NULL;
    }
    return status;
}

const bale_convention *bale_convention_of(const bale_array *array) {
    const decoder *self = (const decoder *)bale_decoder_of(array);
    return self ? &self->convention : NULL;
}

bale_status bale_check_attribute_change(const bale_array *array, const char *name,
                                        bale_error *error) {
    for (int i = 0; bale_convention_of(array) && bale_convention_names[i]; i++)
        if (strcmp(name, bale_convention_names[i]) == 0)
            return BALE_FAIL(error, BALE_ERROR_VALUE,
                             "it describes the stored numbers, and the array shows physical "
                             "values; open it with mask_and_scale=False to change that");
    return BALE_OK;
}

bale_status bale_guard_missing(bale_array **values, const bale_dtype *dtype, bale_error *error) {
    static const bale_refusal no_nan = {
        BALE_ERROR_VALUE,
        "a value is missing, and the dtype has no NaN; save it without a dtype, "
        "or give it a mark, as fillna(-999).astype('int16').assign_attrs(_FillValue=-999) does"};
    if ((*values)->dtype->kind != 'f' || !dtype || !(bale_is_integer(dtype) || dtype->kind == 'b'))
        return BALE_OK;
    bale_builder in = {(*values)->context, .error = error};
    bale_array *given = *values, *guarded;
    BALE_TRY(bale_build_finish(
        &guarded, &in,
        bale_build_require(&in, given, BALE_BINARY(&in, equal, given, given), &no_nan)));
    *values = guarded;
    bale_release(given);
    return BALE_OK;
}

bale_array *bale_build_encoded_for(bale_builder *in, const bale_array *variable,
                                   bale_array *values) {
    const bale_convention *convention = bale_convention_of(variable);
    return convention ? bale_build_encoded(in, convention, values) : values;
}

bale_array *bale_build_new_element(bale_builder *in, const bale_array *variable) {
    const bale_convention *self = bale_convention_of(variable);
    return !self || bale_convention_is_identity(self)
               ? NULL
               : bale_build_full(in, self->physical, &(bale_extents){0},
                                 self->mark_count ? bale_float(NAN) : bale_int(0));
}

/* No other format knows the source's mark for what was never written. So such values get a mark
 * that the array has, or NaN, and only integers that have none get one more attribute. */
static bale_status explain_unwritten(bale_state *state, const bale_convention *self,
                                     bale_error *error) {
    bale_context *context = state->version->context;
    const bale_number unwritten = self->marks[self->mark_count - 1];
    if (self->mark_count == 1 && self->stored->kind != 'f') {
        json_object *value = bale_json_number(unwritten);
        bale_status status = bale_allocated(value, error);
        if (status == BALE_OK)
            status = bale_attributes_put(&state->attributes, context, "_FillValue", value, error);
        json_object_put(value);
        BALE_TRY(status);
        return bale_attributes_set_type(&state->attributes, context, "_FillValue", self->stored,
                                        error);
    }
    bale_builder in = {context, .error = error};
    bale_array *stored = state->version;
    const bale_extents scalar = {0};
    bale_array *marked = BALE_WHERE(
        &in,
        BALE_BINARY(&in, equal, stored, bale_build_full(&in, self->stored, &scalar, unwritten)),
        bale_build_full(&in, self->stored, &scalar,
                        self->mark_count > 1 ? self->marks[0] : bale_float(NAN)),
        stored);
    BALE_TRY(bale_build_finish(&marked, &in, marked));
    state->version = marked;
    bale_release(stored);
    return BALE_OK;
}

bale_status bale_portable_state(bale_state *state, bool *stored, bale_array *array,
                                bale_moment *moment, bale_error *error) {
    const bale_convention *convention = bale_convention_of(array);
    if (!(*stored = convention && bale_convention_is_portable(convention)))
        return bale_array_state_at(state, array, moment, error);
    BALE_TRY(bale_stored_state(state, array, moment, error));
    bale_status status =
        bale_respell_attributes(&state->attributes, convention, array->context, error);
    if (status == BALE_OK && convention->marks_unwritten)
        status = explain_unwritten(state, convention, error);
    if (status != BALE_OK) {
        bale_state_release(*state);
        *state = (bale_state){0};
    }
    return status;
}
