/* Reading and changing lists of attributes, which then live as long as a builder. */
#include "label/labelled.h"

#include "array/attribute_types.h"
#include "base/memory.h"

#include <stdarg.h>
#include <stdio.h>

/* A builder releases only arrays, so one holds the reference. */
typedef struct holder {
    bale_array array;
    bale_attributes *attributes;
    json_object *value;
} holder;

static void destroy(bale_array *array) {
    bale_attributes_release(((holder *)array)->attributes);
    json_object_put(((holder *)array)->value);
}

static const bale_kind holder_kind = {.name = "attributes", .destroy = destroy};

static bool hold(bale_builder *in, bale_attributes *attributes, json_object *value) {
    holder *self = bale_build_ok(in) ? bale_array_new(in->context, &holder_kind, sizeof *self,
                                                      BALE_BOOL, &(bale_extents){0}, in->error)
                                     : NULL;
    if (!self) {
        bale_attributes_release(attributes);
        json_object_put(value);
        return bale_build_note(in, BALE_ERROR_MEMORY);
    }
    self->attributes = attributes;
    self->value = value;
    in->next = &self->array;
    bale_build_adopt(in, true);
    return bale_build_ok(in);
}

bale_attributes *bale_build_attributes(bale_builder *in, bale_attributes *attributes) {
    return attributes && hold(in, attributes, NULL) ? attributes : NULL;
}

json_object *bale_attribute_value(bale_builder *in, const bale_attributes *attributes,
                                  const char *name) {
    const bale_attribute *item = bale_attributes_find(attributes, name);
    bale_bytes packed = {0};
    json_object *value = NULL;
    const bool decoded =
        item &&
        BALE_STEP(in, bale_attribute_decode(&packed, in->context, item->chunk, item->size,
                                            BALE_MAX_ATTRIBUTE_BYTES, in->error)) &&
        BALE_STEP(in, bale_value_to_object(&value, &packed, in->error));
    bale_bytes_release(&packed);
    return decoded && value && hold(in, NULL, value) ? value : NULL;
}

const char *bale_text_attribute(bale_builder *in, const bale_attributes *attributes,
                                const char *name) {
    json_object *value = bale_attribute_value(in, attributes, name);
    return json_object_is_type(value, json_type_string) ? json_object_get_string(value) : NULL;
}

bale_attributes *bale_with_attribute(bale_builder *in, bale_attributes *attributes,
                                     const char *name, json_object *value) {
    if (!value && !bale_attributes_find(attributes, name))
        return attributes;
    bale_attributes *list = bale_attributes_retain(attributes);
    if (BALE_STEP(in, bale_attributes_put(&list, in->context, name, value, in->error)))
        bale_build_note(in, bale_attributes_set_type(&list, in->context, name, NULL, in->error));
    json_object_put(value);
    return bale_build_attributes(in, list);
}

bale_attributes *bale_with_text(bale_builder *in, bale_attributes *attributes, const char *name,
                                const char *text) {
    json_object *value = text ? json_object_new_string(text) : NULL;
    if (text && !value && bale_build_ok(in))
        bale_build_note(in, bale_allocated(false, in->error));
    return bale_with_attribute(in, attributes, name, value);
}

typedef bool filter(bale_builder *in, const bale_attribute *item, const void *how);

/* The list itself if all stay. The note of their types does not stay alone. */
static bale_attributes *filtered(bale_builder *in, bale_attributes *attributes, filter *stays,
                                 const void *how) {
    int64_t first = 0;
    while (attributes && first < attributes->count && stays(in, attributes->items[first], how))
        first++;
    if (!attributes || first == attributes->count)
        return attributes;
    bale_attributes *list;
    if (!BALE_STEP(in, bale_attributes_new(&list, in->context, attributes->count, in->error)))
        return NULL;
    for (int64_t i = 0; i < attributes->count; i++)
        if (i < first || (i > first && stays(in, attributes->items[i], how)))
            bale_attributes_share(list, attributes->items[i]);
    if (list->count > (bale_attributes_find(list, BALE_ATTRIBUTE_TYPES) != NULL))
        return bale_build_attributes(in, list);
    bale_attributes_release(list);
    return NULL;
}

static bool is_unlisted(bale_builder *in, const bale_attribute *item, const void *how) {
    const char *const *name = how;
    (void)in;
    while (*name && (**name != *item->name || strcmp(*name, item->name) != 0))
        name++;
    return !*name;
}

bale_attributes *bale_without_attributes(bale_builder *in, bale_attributes *attributes,
                                         const char *const *names) {
    return filtered(in, attributes, is_unlisted, names);
}

bool bale_same_attribute(bale_builder *in, const bale_attributes *a, const bale_attributes *b,
                         const char *name) {
    const bale_attribute *one = bale_attributes_find(a, name),
                         *other = bale_attributes_find(b, name);
    if (!one || !other)
        return one == other;
    bool same = one->size == other->size && !memcmp(one->chunk, other->chunk, (size_t)one->size);
    return same ||
           (BALE_STEP(in, bale_attributes_agree(&same, in->context, a, b, name, in->error)) &&
            same);
}

static bool is_common(bale_builder *in, const bale_attribute *item, const void *how) {
    const bale_attributes *const *both = how;
    return bale_same_attribute(in, both[0], both[1], item->name);
}

bale_attributes *bale_common_attributes(bale_builder *in, bale_attributes *a, bale_attributes *b) {
    return a == b ? a : b ? filtered(in, a, is_common, (const bale_attributes *[]){a, b}) : NULL;
}

const char *bale_build_format(bale_builder *in, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const int length = vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    char *text = length > 0 ? bale_build_memory(in, length + 1L, 1) : NULL;
    if (!text)
        return "";
    va_start(arguments, format);
    vsnprintf(text, (size_t)length + 1, format, arguments);
    va_end(arguments);
    return text;
}
