/* Between lists of attributes and JSON objects. */
#include "array/json.h"

#include "base/json.h"
#include "base/memory.h"

static bale_status add_to_object(json_object *object, bale_context *context,
                                 const bale_attribute *item, bale_error *error) {
    bale_bytes packed = {0};
    json_object *value;
    BALE_TRY(bale_attribute_decode(&packed, context, item->chunk, item->size,
                                   BALE_MAX_ATTRIBUTE_BYTES, error));
    const bale_status status = bale_value_to_object(&value, &packed, error);
    bale_bytes_release(&packed);
    BALE_TRY(status);
    const bool added = json_object_object_add(object, item->name, value) == 0;
    if (!added)
        json_object_put(value);
    return bale_allocated(added, error);
}

static bool is_listed(const char *name, const char *const *names) {
    while (*names && strcmp(name, *names) != 0)
        names++;
    return *names;
}

bale_status bale_attributes_select(json_object **object, bale_context *context,
                                   const bale_attributes *attributes, const char *const *names,
                                   bale_error *error) {
    json_object *all = json_object_new_object();
    bale_status status = bale_allocated(all, error);
    for (int64_t i = 0; status == BALE_OK && attributes && i < attributes->count; i++) {
        const bale_attribute *item = attributes->items[i];
        if (!names || is_listed(item->name, names) || strcmp(item->name, BALE_ATTRIBUTE_TYPES) == 0)
            status = add_to_object(all, context, item, error);
    }
    if (status != BALE_OK)
        json_object_put(all);
    *object = status == BALE_OK ? all : NULL;
    return status;
}

bale_status bale_attributes_to_json(bale_bytes *json, bale_context *context,
                                    const bale_attributes *attributes, bale_error *error) {
    json_object *all;
    BALE_TRY(bale_attributes_to_object(&all, context, attributes, error));
    json_object_object_del(all, BALE_ATTRIBUTE_TYPES);
    return bale_json_print(json, context, all, error);
}

static bale_status add_member(bale_attributes *list, bale_context *context, const char *name,
                              json_object *value, bale_error *error) {
    bale_bytes packed = {0};
    bale_status status = bale_value_of_object(&packed, context, value, error);
    if (status == BALE_ERROR_VALUE)
        return BALE_FAIL(error, BALE_ERROR_UNSUPPORTED,
                         "the attribute '%.100s' nests more than %d deep, or has over 1 GiB", name,
                         BALE_MAX_ATTRIBUTE_DEPTH);
    if (status == BALE_OK)
        status = bale_attributes_add_value(list, context, name, packed.data, (int64_t)packed.size,
                                           error);
    bale_bytes_release(&packed);
    return status;
}

bale_status bale_attributes_of_object(bale_attributes **attributes, bale_context *context,
                                      json_object *object, bale_error *error) {
    *attributes = NULL;
    if (!json_object_is_type(object, json_type_object) || !json_object_object_length(object))
        return BALE_OK;
    bale_attributes *list;
    BALE_TRY(bale_attributes_new(&list, context, json_object_object_length(object), error));
    bale_status status = BALE_OK;
    json_object_iter entry;
    json_object_object_foreachC(object, entry) {
        if (status == BALE_OK)
            status = add_member(list, context, entry.key, entry.val, error);
    }
    if (status == BALE_OK)
        *attributes = list;
    else
        bale_attributes_release(list);
    return status;
}

bale_status bale_attributes_put(bale_attributes **list, bale_context *context, const char *name,
                                json_object *value, bale_error *error) {
    bale_bytes packed = {0};
    if (value)
        BALE_TRY(bale_value_of_object(&packed, context, value, error));
    const bale_status status =
        bale_attributes_replace(list, context, name, value ? &packed : NULL, error);
    bale_bytes_release(&packed);
    return status;
}
