#include "convention/coordinates.h"

#include "array/attribute_types.h"
#include "base/memory.h"

#include <bale/group.h>

static const char *last_part(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

static bool note(json_object *names, const char *path) {
    return json_object_object_add(names, last_part(path), NULL) == 0;
}

static bale_status note_words(json_object *names, bale_context *context, const char *text,
                              bale_error *error) {
    char *words, *rest;
    BALE_TRY(bale_copy_text(&words, context, text, error));
    bool noted = true;
    for (char *word = strtok_r(words, " ", &rest); word; word = strtok_r(NULL, " ", &rest))
        noted &= note(names, word);
    bale_free(words);
    return bale_allocated(noted, error);
}

bale_status bale_note_coordinates(json_object *names, bale_context *context,
                                  const bale_attributes *attributes, bale_error *error) {
    static const char *const keys[] = {
        BALE_DIMENSION_NAMES, "coordinates",   "bounds",       "climatology",
        "cell_measures",      "formula_terms", "grid_mapping", NULL};
    json_object *found;
    BALE_TRY(bale_attributes_select(&found, context, attributes, keys, error));
    bale_status status = BALE_OK;
    for (const char *const *key = keys; *key && status == BALE_OK; key++) {
        json_object *value = bale_json_get(found, *key);
        if (json_object_is_type(value, json_type_string))
            status = note_words(names, context, json_object_get_string(value), error);
        for (size_t i = 0; json_object_is_type(value, json_type_array) && status == BALE_OK &&
                           i < json_object_array_length(value);
             i++) {
            json_object *item = json_object_array_get_idx(value, i);
            if (json_object_is_type(item, json_type_string))
                status = bale_allocated(note(names, json_object_get_string(item)), error);
        }
    }
    json_object_put(found);
    return status;
}

bool bale_is_coordinate(json_object *names, const char *path) {
    return json_object_object_get_ex(names, last_part(path), NULL);
}
