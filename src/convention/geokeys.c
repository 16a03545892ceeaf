#include "convention/geokeys.h"

#include "base/util.h"

#include <stdio.h>
#include <stdlib.h>

enum { DOUBLES_TAG = 34736, TEXTS_TAG = 34737 };

typedef struct entry {
    int key, tag, count, value;
} entry;

static int integer_at(json_object *list, int64_t index) {
    return json_object_get_int(json_object_array_get_idx(list, (size_t)index));
}

static entry find(json_object *attributes, int key, int tag) {
    json_object *keys = bale_json_get(attributes, BALE_GEO_KEYS);
    for (int64_t at = 4; at + 4 <= bale_json_length(keys); at += 4)
        if (integer_at(keys, at) == key && integer_at(keys, at + 1) == tag &&
            integer_at(keys, at + 2) >= 0 && integer_at(keys, at + 3) >= 0)
            return (entry){key, tag, integer_at(keys, at + 2), integer_at(keys, at + 3)};
    return (entry){0};
}

int bale_geo_key(json_object *attributes, int key) { return find(attributes, key, 0).value; }

int bale_geo_code(json_object *attributes, int key) {
    const int code = bale_geo_key(attributes, key);
    return code < BALE_GEO_USER_DEFINED ? code : 0;
}

/* A projected system also names the geographic one that it starts from. */
int bale_geo_epsg(json_object *attributes) {
    return bale_geo_code(attributes,
                         bale_geo_key(attributes, BALE_GEO_MODEL) == BALE_GEO_IS_GEOGRAPHIC
                             ? BALE_GEO_GEOGRAPHIC
                             : BALE_GEO_PROJECTED);
}

int bale_geo_doubles(double *values, int most, json_object *attributes, int key) {
    const entry found = find(attributes, key, DOUBLES_TAG);
    return bale_json_doubles(values, (int)bale_min(most, found.count),
                             bale_json_get(attributes, BALE_GEO_DOUBLES), found.value);
}

/* A bar ends each text, and is counted. */
void bale_geo_text(char *text, size_t capacity, json_object *attributes, int key) {
    const entry found = find(attributes, key, TEXTS_TAG);
    const char *all = bale_json_text(attributes, BALE_GEO_TEXTS);
    const bool within = found.count && all && (size_t)found.value < strlen(all);
    snprintf(text, capacity, "%.*s", within ? found.count - 1 : 0, within ? all + found.value : "");
}

static void set_integer(json_object *list, int64_t index, int value, bool *valid) {
    json_object *item = *valid ? json_object_new_int(value) : NULL;
    if (item && json_object_array_put_idx(list, (size_t)index, item) == 0)
        return;
    json_object_put(item);
    *valid = false;
}

static void set_entry(json_object *keys, int64_t at, entry own, bool *valid) {
    const int numbers[] = {own.key, own.tag, own.count, own.value};
    for (int i = 0; i < 4; i++)
        set_integer(keys, at + i, numbers[i], valid);
}

static json_object *list_named(json_object *attributes, const char *name, bool *valid) {
    json_object *list = bale_json_get(attributes, name);
    return bale_json_length(list) ? list
                                  : bale_json_set(attributes, name, json_object_new_array(), valid);
}

/* Keys stay in ascending order. */
static void put(json_object *attributes, entry own, bool *valid) {
    json_object *keys = list_named(attributes, BALE_GEO_KEYS, valid);
    if (bale_json_length(keys) < 4)
        set_entry(keys, 0, (entry){1, 1}, valid);
    const int64_t end = bale_json_length(keys) / 4 * 4;
    int64_t at = 4;
    while (at < end && integer_at(keys, at) < own.key)
        at += 4;
    if (at >= end || integer_at(keys, at) != own.key) {
        for (int64_t i = end - 1; i >= at; i--)
            set_integer(keys, i + 4, integer_at(keys, i), valid);
        set_integer(keys, 3, (int)(end / 4), valid);
    }
    set_entry(keys, at, own, valid);
    if (own.key == BALE_GEO_VERTICAL) /* which GDAL heeds only in GeoTIFF 1.1 */
        set_integer(keys, 2, 1, valid);
}

void bale_geo_put(json_object *attributes, int key, int value, bool *valid) {
    put(attributes, (entry){key, 0, 1, value}, valid);
}

void bale_geo_put_doubles(json_object *attributes, int key, const double *values, int count,
                          bool *valid) {
    json_object *all = list_named(attributes, BALE_GEO_DOUBLES, valid);
    put(attributes, (entry){key, DOUBLES_TAG, count, (int)bale_json_length(all)}, valid);
    for (int i = 0; i < count; i++)
        bale_json_append(all, bale_json_number(bale_float(values[i])), valid);
}

void bale_geo_put_text(json_object *attributes, int key, const char *text, bool *valid) {
    const char *before = bale_json_text(attributes, BALE_GEO_TEXTS);
    char *all;
    if (asprintf(&all, "%s%s|", before ? before : "", text) < 0) {
        *valid = false;
        return;
    }
    const int count = (int)strlen(text) + 1;
    put(attributes, (entry){key, TEXTS_TAG, count, (int)strlen(all) - count}, valid);
    bale_json_set(attributes, BALE_GEO_TEXTS, json_object_new_string(all), valid);
    free(all);
}
