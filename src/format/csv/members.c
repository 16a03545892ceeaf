#include "format/csv/members.h"

#include "array/json.h"
#include "base/memory.h"
#include "base/unicode.h"
#include "format/listed.h"
#include "ops/barrier.h"

#include <ctype.h>
#include <stdio.h>

/* The members are the labels in the survey's order, the names of the columns if there is a header,
 * and last the numbers. */
typedef struct table {
    bale_dataset *dataset;
    bale_names names;
} table;

/* A name that an expression can spell: "Date/Time (UTC)" becomes "Date_Time_UTC". */
static bale_status add_name(table *self, const char *header, const char *otherwise,
                            bale_error *error) {
    char name[256];
    size_t size = 0;
    for (const char *at = header ? header : ""; *at && (size < 200 || (*at & 0xC0) == 0x80); at++)
        if (isalnum((uint8_t)*at) || (uint8_t)*at >= 0x80 || (size && name[size - 1] != '_'))
            name[size++] = (char)(isalnum((uint8_t)*at) || (uint8_t)*at >= 0x80 ? *at : '_');
    size -= size && name[size - 1] == '_';
    size += (size_t)sprintf(name + size, "%s", size ? "" : otherwise);
    for (int copy = 2; bale_names_have(&self->names, name); copy++)
        sprintf(name + size, "_%d", copy);
    return bale_names_add(&self->names, self->dataset->context, error, "%s", name);
}

/* For the member that was named last. */
static bale_status describe(table *self, bale_array *values, const char *first, const char *second,
                            const char *coordinates, bale_error *error) {
    bale_state state = {values};
    bool valid = true;
    json_object *all = json_object_new_object(),
                *dims = bale_json_set(all, BALE_DIMENSION_NAMES, json_object_new_array(), &valid);
    bale_json_append(dims, json_object_new_string(first), &valid);
    if (second)
        bale_json_append(dims, json_object_new_string(second), &valid);
    if (coordinates && *coordinates)
        bale_json_set(all, "coordinates", json_object_new_string(coordinates), &valid);
    bale_status status =
        valid ? bale_attributes_of_object(&state.attributes, values->context, all, error)
              : bale_allocated(false, error);
    if (status == BALE_OK)
        status = bale_listed_add(self->dataset, self->names.items[self->names.count - 1], state,
                                 NULL, error);
    bale_attributes_release(state.attributes);
    json_object_put(all);
    return status;
}

static int spell(uint32_t *name, json_object *string) {
    const uint8_t *at = (const uint8_t *)json_object_get_string(string);
    int count = 0;
    for (uint32_t code; *at; count++) {
        at += bale_take_character(&code, at, 4, BALE_UTF8);
        if (name)
            name[count] = code;
    }
    return count;
}

static bale_array *build_strings(bale_builder *in, json_object *strings) {
    const size_t count = json_object_array_length(strings);
    const bale_dtype *dtype;
    int64_t longest = 1;
    for (size_t i = 0; i < count; i++)
        longest = bale_max(longest, spell(NULL, json_object_array_get_idx(strings, i)));
    uint32_t *names = BALE_STEP(in, bale_string_dtype(&dtype, 'U', longest, in->error))
                          ? bale_build_memory(in, (int64_t)count, (size_t)dtype->size)
                          : NULL;
    for (size_t i = 0; names && i < count; i++)
        spell(names + i * (size_t)longest, json_object_array_get_idx(strings, i));
    return names ? bale_build_list(in, dtype, names, (int64_t)count) : bale_build_nothing(in);
}

static void add_members(table *self, bale_builder *in, const bale_csv_survey *survey,
                        bale_array *const *arrays) {
    const size_t room = 256 * (size_t)survey->label_count;
    char *others = bale_build_memory(in, 1, room);
    for (int i = 0; i < survey->label_count; i++) {
        const bale_csv_label *label = &survey->labels[i];
        const char *header = bale_csv_header_of(survey, label->column);
        if (!BALE_STEP(in, add_name(self, header, bale_is_time(label->dtype) ? "time" : "index",
                                    in->error)) ||
            !BALE_STEP(in,
                       describe(self, arrays[i + 1], *self->names.items, NULL, NULL, in->error)))
            return;
        if (i)
            bale_text_append(others, room, "%s%s", *others ? " " : "", self->names.items[i]);
    }
    json_object *columns = bale_json_get(survey->attributes, "columns"),
                *title = bale_json_get(survey->attributes, "title");
    const char *across = bale_names_have(&self->names, "column") ? "columns" : "column";
    if (columns) {
        bale_array *names = bale_build_snapshot(in, build_strings(in, columns));
        if (BALE_STEP(in, add_name(self, across, "", in->error))) {
            across = self->names.items[self->names.count - 1];
            bale_build_note(in, describe(self, names, across, NULL, NULL, in->error));
        }
    }
    bale_state root = {0};
    if (BALE_STEP(in, add_name(self, "table", "", in->error)) &&
        BALE_STEP(in, describe(self, *arrays, *self->names.items, across, others, in->error)) &&
        title &&
        BALE_STEP(in,
                  bale_attributes_put(&root.attributes, in->context, "title", title, in->error)))
        bale_build_note(in, bale_listed_add(self->dataset, "", root, NULL, in->error));
    bale_attributes_release(root.attributes);
}

bale_status bale_csv_dataset(bale_dataset **dataset, const bale_csv_survey *survey,
                             bale_array *const *arrays, const char *path, bale_error *error) {
    bale_builder in = {(*arrays)->context, .error = error};
    BALE_TRY(bale_listed_new(dataset, in.context, "csv", path, error));
    table self = {*dataset};
    add_members(&self, &in, survey, arrays);
    bale_names_free(&self.names);
    return bale_build_finish(NULL, &in, NULL);
}
