#include "format/zarr/attributes.h"

#include "array/json.h"
#include "base/base64.h"
#include "base/memory.h"
#include "format/zarr/fill.h"

#include <bale/group.h>
#include <math.h>

#define EXACT "_nc_exact"
#define EXTENSION "bale.attributes"

static json_object *own_attributes(const bale_zarr_node *node) {
    json_object *own =
        node->format == 2 ? node->attributes : bale_json_get(node->document, "attributes");
    return json_object_is_type(own, json_type_object) ? own : NULL;
}

/* Only version 3's arrays have the notes apart from the attributes. */
static json_object *notes_of(const bale_zarr_node *node) {
    return node->format == 2 || node->is_group
               ? own_attributes(node)
               : bale_json_get(bale_json_get(node->document, EXTENSION), "configuration");
}

static void set_notes_apart(json_object *document, json_object *all, bool *valid) {
    static const char *const names[] = {BALE_ATTRIBUTE_TYPES, EXACT};
    json_object *notes = NULL;
    json_object_object_del(document, EXTENSION);
    for (int i = 0; i < BALE_COUNT(names); i++) {
        json_object *note = bale_json_get(all, names[i]);
        if (note && !notes) {
            json_object *field =
                bale_json_set(document, EXTENSION, json_object_new_object(), valid);
            bale_json_set(field, "name", json_object_new_string(EXTENSION), valid);
            bale_json_set(field, "must_understand", json_object_new_boolean(false), valid);
            notes = bale_json_set(field, "configuration", json_object_new_object(), valid);
        }
        if (note)
            bale_json_set(notes, names[i], json_object_get(note), valid);
        json_object_object_del(all, names[i]);
    }
}

static bool is_tuple(json_object *list) {
    json_object *first = json_object_array_get_idx(list, 0);
    return json_object_is_type(first, json_type_string) &&
           strcmp(json_object_get_string(first), "__tuple__") == 0;
}

/* Takes over `value`, and gives it as valid JSON has it. Python's tuples are stored as lists that
 * start with a mark, which JSON has no use for. */
static json_object *spelled(json_object *value, bool *valid) {
    if (json_object_is_type(value, json_type_object)) {
        json_object_iter entry;
        json_object_object_foreachC(value, entry) {
            if (entry.val)
                bale_json_set(value, entry.key, spelled(json_object_get(entry.val), valid), valid);
        }
    } else if (json_object_is_type(value, json_type_array)) {
        if (is_tuple(value))
            json_object_array_del_idx(value, 0, 1);
        for (size_t i = 0; i < json_object_array_length(value); i++)
            json_object_array_put_idx(
                value, i, spelled(json_object_get(json_object_array_get_idx(value, i)), valid));
    } else if (json_object_is_type(value, json_type_double) &&
               !isfinite(json_object_get_double(value))) {
        json_object *text = json_object_new_string(json_object_get_string(value));
        json_object_put(value);
        *valid &= text != NULL;
        return text;
    }
    return value;
}

/* Another program may since have given the attribute another value, which then counts. */
static bale_status is_current(bool *current, const bale_bytes *packed, const char *name,
                              json_object *own, bale_error *error) {
    json_object *shown, *value = NULL;
    *current = strcmp(name, "_FillValue") == 0;
    if (!json_object_object_get_ex(own, name, &shown))
        return BALE_OK;
    bool valid = true;
    BALE_TRY(bale_value_to_object(&value, packed, error));
    value = spelled(value, &valid);
    *current = json_object_equal(value, shown);
    json_object_put(value);
    return bale_allocated(valid, error);
}

static bale_status restore(bale_attributes **attributes, bale_context *context, const char *name,
                           const char *text, json_object *own, bale_error *error) {
    bale_bytes packed = {0};
    bool current = false;
    BALE_TRY(bale_bytes_new(&packed, context, (int64_t)strlen(text), error));
    const int64_t size = bale_from_base64(packed.data, packed.size, text);
    packed.size = (size_t)bale_max(size, 0);
    bale_status status = size > 0 ? is_current(&current, &packed, name, own, error) : BALE_OK;
    if (status == BALE_OK && current)
        status = bale_attributes_replace(attributes, context, name, &packed, error);
    bale_bytes_release(&packed);
    return status;
}

bale_status bale_zarr_node_attributes(bale_attributes **attributes, bale_context *context,
                                      const bale_zarr_node *node, const bale_dtype *dtype,
                                      bale_error *error) {
    json_object *own = own_attributes(node), *all = NULL,
                *exact = bale_json_get(notes_of(node), EXACT),
                *types = bale_json_get(notes_of(node), BALE_ATTRIBUTE_TYPES), *copy = NULL;
    json_object *names =
        node->format == 2 ? NULL : bale_json_get(node->document, "dimension_names");
    bool valid = own ? json_object_deep_copy(own, &all, NULL) == 0
                     : (all = json_object_new_object()) != NULL;
    if (valid)
        json_object_object_del(all, EXACT);
    if (types && valid && (valid = json_object_deep_copy(types, &copy, NULL) == 0))
        bale_json_set(all, BALE_ATTRIBUTE_TYPES, copy, &valid);
    if (names)
        bale_json_set(all, BALE_DIMENSION_NAMES, json_object_get(names), &valid);
    *attributes = NULL;
    bale_status status = bale_allocated(valid, error);
    if (status == BALE_OK && dtype)
        status = bale_zarr_read_mark(all, node, dtype, error);
    if (status == BALE_OK)
        status = bale_attributes_of_object(attributes, context, all, error);
    if (json_object_is_type(exact, json_type_object)) {
        json_object_iter entry;
        json_object_object_foreachC(exact, entry) {
            if (status == BALE_OK && json_object_is_type(entry.val, json_type_string))
                status = restore(attributes, context, entry.key, json_object_get_string(entry.val),
                                 all, error);
        }
    }
    json_object_put(all);
    if (status != BALE_OK) {
        bale_attributes_release(*attributes);
        *attributes = NULL;
    }
    return status;
}

static bale_status keep_exact(json_object *all, bale_context *context, const bale_attribute *item,
                              bool always, bale_error *error) {
    bale_bytes packed = {0}, text = {0};
    BALE_TRY(bale_attribute_decode(&packed, context, item->chunk, item->size,
                                   BALE_MAX_ATTRIBUTE_BYTES, error));
    bale_status status = BALE_OK;
    bool valid = true;
    if (always || !bale_value_is_json(&packed))
        status = bale_bytes_new(&text, context, ((int64_t)packed.size + 2) / 3 * 4, error);
    if (text.data) {
        json_object *exact = bale_json_get(all, EXACT);
        bale_to_base64(text.data, packed.data, packed.size);
        bale_json_set(exact ? exact : bale_json_set(all, EXACT, json_object_new_object(), &valid),
                      item->name, json_object_new_string(text.data), &valid);
    }
    bale_bytes_release(&text);
    bale_bytes_release(&packed);
    return status == BALE_OK ? bale_allocated(valid, error) : status;
}

/* Other programs' text may have digits that no double keeps, or their own spelling of NaN. */
static json_object *original_text(const bale_zarr_node *node, const bale_attribute *item,
                                  const bale_attributes *former) {
    json_object *own = own_attributes(node);
    return bale_attributes_find(former, item->name) == item &&
                   strcmp(item->name, BALE_DIMENSION_NAMES) != 0 &&
                   strcmp(item->name, BALE_ATTRIBUTE_TYPES) != 0 &&
                   !bale_json_get(bale_json_get(notes_of(node), EXACT), item->name)
               ? bale_json_get(own, item->name)
               : NULL;
}

static bale_status spell_all(json_object *all, bale_zarr_node *node, bale_context *context,
                             const bale_dtype *dtype, const bale_attributes *attributes,
                             const bale_attributes *former, bale_error *error) {
    bool dropped = false, valid = true;
    if (dtype)
        BALE_TRY(bale_zarr_write_mark(&dropped, all, node, dtype, error));
    for (int64_t i = 0; attributes && i < attributes->count; i++) {
        const bale_attribute *item = attributes->items[i];
        const bool is_mark = dtype && strcmp(item->name, "_FillValue") == 0;
        json_object *original = original_text(node, item, former),
                    *value = bale_json_get(all, item->name);
        if (original && !(is_mark && node->format == 2))
            bale_json_set(all, item->name, json_object_get(original), &valid);
        else if (is_mark && (node->format == 3 || !value) && !dropped)
            continue;
        else
            BALE_TRY(keep_exact(all, context, item, is_mark && dropped, error));
        if (value && !original)
            bale_json_set(all, item->name, spelled(json_object_get(value), &valid), &valid);
    }
    return bale_allocated(valid, error);
}

static bool are_dimension_names(json_object *names, const bale_zarr_node *node) {
    bale_extents shape;
    bool valid = bale_json_extents(&shape, bale_json_get(node->document, "shape")) &&
                 json_object_is_type(names, json_type_array) &&
                 json_object_array_length(names) == (size_t)shape.ndim;
    for (int axis = 0; valid && axis < shape.ndim; axis++) {
        json_object *name = json_object_array_get_idx(names, (size_t)axis);
        valid = !name || json_object_is_type(name, json_type_string);
    }
    return valid;
}

bale_status bale_zarr_node_set_attributes(bale_zarr_node *node, bale_context *context,
                                          const bale_dtype *dtype,
                                          const bale_attributes *attributes,
                                          const bale_attributes *former, bale_error *error) {
    json_object *all;
    BALE_TRY(bale_attributes_to_object(&all, context, attributes, error));
    const bale_status status = spell_all(all, node, context, dtype, attributes, former, error);
    if (status != BALE_OK || node->format == 2) {
        json_object_put(status == BALE_OK ? node->attributes : all);
        node->attributes = status == BALE_OK ? all : node->attributes;
        return status;
    }
    bool valid = true;
    json_object *names = bale_json_get(all, BALE_DIMENSION_NAMES);
    json_object_object_del(node->document, "dimension_names");
    if (are_dimension_names(names, node)) {
        bale_json_set(node->document, "dimension_names", json_object_get(names), &valid);
        json_object_object_del(all, BALE_DIMENSION_NAMES);
    }
    if (dtype)
        set_notes_apart(node->document, all, &valid);
    bale_json_set(node->document, "attributes", all, &valid);
    return bale_allocated(valid, error);
}
