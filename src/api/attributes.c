#include "api/api.h"
#include "array/attribute_types.h"
#include "array/json.h"
#include "convention/convention.h"
#include "label/handle.h"

static bale_status absent(bale_error *error) {
    return BALE_FAIL(error, BALE_ERROR_KEY, "the array has none of that name");
}

/* Deletes if `packed` is null. */
static bale_status replace(bale_array *array, const char *name, const bale_bytes *packed,
                           const bale_dtype *dtype, bale_error *error) {
    BALE_TRY(bale_begin_on(array, error));
    bale_attributes **list = &bale_variable_pending(array)->attributes;
    bale_status status = packed || bale_attributes_find(*list, name)
                             ? bale_check_attribute_change(array, name, error)
                             : absent(error);
    if (status == BALE_OK)
        status = bale_attributes_replace(list, array->context, name, packed, error);
    if (status == BALE_OK)
        status = bale_attributes_set_type(list, array->context, name, dtype, error);
    return bale_variable_end(array, status, error);
}

bale_status bale_attribute_set(bale_array *array, const char *name, bale_value_format format,
                               const void *value, size_t size, bale_error *error) {
    return bale_attribute_set_typed(array, name, NULL, format, value, size, error);
}

bale_status bale_attribute_set_typed(bale_array *array, const char *name, const bale_dtype *dtype,
                                     bale_value_format format, const void *value, size_t size,
                                     bale_error *error) {
    BALE_REQUIRE(array, error);
    BALE_REQUIRE(name, error);
    if (size)
        BALE_REQUIRE(value, error);
    bale_bytes packed = {0};
    bale_status status =
        bale_value_encode(&packed, array->context, format, value ? value : "", size, error);
    if (status == BALE_OK)
        status = replace(array, name, &packed, dtype, error);
    bale_bytes_release(&packed);
    return BALE_EXPLAIN(status, error, "attribute '%s'", name);
}

bale_status bale_attribute_delete(bale_array *array, const char *name, bale_error *error) {
    BALE_REQUIRE(name, error);
    const bale_status status = replace(array, name, NULL, NULL, error);
    return BALE_EXPLAIN(status, error, "attribute '%s'", name);
}

/* A view has no attributes of its own, but shows those that are true of it if it has labels. */
static bale_status shown_state(bale_state *state, bale_array *array, bale_error *error) {
    BALE_TRY(bale_array_state(state, array, error));
    if (bale_is_variable(array) || !bale_may_have_labels(array))
        return BALE_OK;
    bale_builder in = {array->context, .error = error};
    state->attributes = bale_attributes_retain(bale_labelled_of(&in, array).data.attributes);
    const bale_status status = bale_build_finish(NULL, &in, NULL);
    if (status != BALE_OK)
        bale_state_release(*state);
    return status;
}

bale_status bale_attribute_get(bale_bytes *value, bale_array *array, const char *name,
                               bale_value_format format, bale_error *error) {
    BALE_REQUIRE(value, error);
    *value = (bale_bytes){0};
    BALE_REQUIRE(array, error);
    BALE_REQUIRE(name, error);
    bale_state state;
    BALE_TRY(shown_state(&state, array, error));
    const bale_attribute *item = bale_attributes_find(state.attributes, name);
    bale_bytes packed = {0};
    bale_status status = item ? bale_attribute_decode(&packed, array->context, item->chunk,
                                                      item->size, BALE_MAX_ATTRIBUTE_BYTES, error)
                              : absent(error);
    if (status == BALE_OK)
        status = bale_value_decode(value, array->context, format, &packed, error);
    bale_bytes_release(&packed);
    bale_state_release(state);
    return BALE_EXPLAIN(status, error, "attribute '%s'", name);
}

bale_status bale_attribute_exists(bool *exists, bale_array *array, const char *name,
                                  bale_error *error) {
    BALE_REQUIRE(exists, error);
    BALE_REQUIRE(array, error);
    BALE_REQUIRE(name, error);
    bale_state state;
    BALE_TRY(shown_state(&state, array, error));
    *exists = bale_attributes_find(state.attributes, name) != NULL;
    bale_state_release(state);
    return BALE_OK;
}

static bale_status list_names(bale_bytes *names, bale_context *context, const bale_attributes *list,
                              const bale_attribute *hidden, bale_error *error) {
    size_t size = 0;
    for (int64_t i = 0; list && i < list->count; i++)
        size += list->items[i] == hidden ? 0 : strlen(list->items[i]->name) + 1;
    BALE_TRY(bale_bytes_new(names, context, (int64_t)size, error));
    char *out = names->data;
    for (int64_t i = 0; list && i < list->count; i++)
        if (list->items[i] != hidden)
            out = stpcpy(out, list->items[i]->name) + 1;
    return BALE_OK;
}

bale_status bale_attribute_list(int64_t *count, bale_bytes *names, bale_array *array,
                                bale_error *error) {
    if (names)
        *names = (bale_bytes){0};
    BALE_REQUIRE(count, error);
    BALE_REQUIRE(array, error);
    bale_state state;
    BALE_TRY(shown_state(&state, array, error));
    const bale_attribute *hidden = bale_attributes_find(state.attributes, BALE_ATTRIBUTE_TYPES);
    *count = state.attributes ? state.attributes->count - (hidden != NULL) : 0;
    const bale_status status =
        names ? list_names(names, array->context, state.attributes, hidden, error) : BALE_OK;
    bale_state_release(state);
    return status;
}

bale_status bale_attributes_json(bale_bytes *json, bale_array *array, bale_error *error) {
    BALE_REQUIRE(json, error);
    *json = (bale_bytes){0};
    BALE_REQUIRE(array, error);
    bale_state state;
    BALE_TRY(shown_state(&state, array, error));
    const bale_status status =
        bale_attributes_to_json(json, array->context, state.attributes, error);
    bale_state_release(state);
    return status;
}

bale_status bale_attribute_types_json(bale_bytes *json, bale_array *array, const char *name,
                                      bale_error *error) {
    BALE_REQUIRE(json, error);
    *json = (bale_bytes){0};
    BALE_REQUIRE(array, error);
    bale_state state;
    BALE_TRY(shown_state(&state, array, error));
    const bale_status status =
        bale_attributes_types(json, array->context, state.attributes, name, error);
    bale_state_release(state);
    return status;
}
