/* A group as a CF dataset: which of its arrays are data, and what their labels add to it. */
#include "api/group_labels.h"

#include "base/memory.h"
#include "convention/convention.h"
#include "convention/coordinates.h"
#include "label/projection.h"

/* An array that does not open is reported when it is used. */
static bale_status note_member(json_object *coordinates, bale_group *group, const char *name,
                               bale_error *error) {
    bale_state state = {0};
    bale_array *array = NULL;
    const bool is_group = !*bale_member_name(name);
    bale_status status = is_group ? bale_group_attributes(&state.attributes, group, name, error)
                                  : bale_group_array(&array, group, name, error);
    if (!is_group && status != BALE_OK)
        return status == BALE_ERROR_MEMORY || status == BALE_ERROR_CANCELLED ? status : BALE_OK;
    if (array)
        status = bale_array_state(&state, array, error);
    if (status == BALE_OK)
        status = bale_note_coordinates(coordinates, group->context, state.attributes, error);
    bale_state_release(state);
    bale_release(array);
    return status;
}

bale_status bale_group_coordinate_names(json_object **coordinates, const bale_names *names,
                                        bale_group *group, bale_error *error) {
    *coordinates = json_object_new_object();
    BALE_TRY(bale_allocated(*coordinates, error));
    BALE_TRY(note_member(*coordinates, group, "", error));
    for (int64_t i = 0; i < names->count; i++)
        BALE_TRY(note_member(*coordinates, group, names->items[i], error));
    return BALE_OK;
}

static int64_t count_data(const char **first, const bale_names *names, json_object *coordinates) {
    int64_t count = 0;
    for (int64_t i = 0; i < names->count; i++) {
        const char *name = names->items[i];
        if (*bale_member_name(name) && !bale_is_coordinate(coordinates, name) && count++ == 0)
            *first = name;
    }
    return count;
}

bale_status bale_group_data_variable(const char **name, const bale_names *names, bale_group *group,
                                     bale_error *error) {
    int64_t count = count_data(name, names, NULL);
    bale_status status = BALE_OK;
    if (count > 1 && bale_format_flags(group->format) & BALE_FORMAT_GROUPS &&
        !(bale_format_flags(group->format) & BALE_FORMAT_ATTRIBUTES))
        count = 0; /* nothing links them */
    if (count > 1) {
        json_object *coordinates;
        status = bale_group_coordinate_names(&coordinates, names, group, error);
        count = count_data(name, names, coordinates);
        json_object_put(coordinates);
    }
    *name = count == 1 ? *name : NULL;
    return status;
}

static void merge_global(bale_builder *in, bale_group_layout *self, const bale_labelled *array,
                         bool *any) {
    if (array->global)
        self->global =
            *any ? bale_common_attributes(in, self->global, array->global) : array->global;
    *any |= array->global != NULL;
}

bale_group_layout bale_lay_out_group(bale_builder *in, bale_group *group, const bale_names *names) {
    bale_group_layout self = {bale_build_memory(in, names->count, sizeof *self.arrays)};
    bool any_global = false;
    for (int64_t i = 0; bale_build_ok(in) && i < names->count; i++) {
        const char *name = names->items[i];
        const bale_status status = *bale_member_name(name)
                                       ? bale_group_array(&in->next, group, name, NULL)
                                       : BALE_ERROR_KEY;
        if (status == BALE_ERROR_MEMORY)
            bale_build_note(in, bale_allocated(false, in->error));
        if (status != BALE_OK)
            continue;
        bale_array *handle = bale_build_adopt(in, true);
        const bale_labelled array = bale_labelled_of(in, handle);
        self.arrays[self.count++] = (bale_placed){name, array};
        merge_global(in, &self, &array, &any_global);
        self.labelled |= array.count || array.data.name;
        bale_state state;
        if (!self.labelled && bale_has_dims(&array) &&
            BALE_STEP(in, bale_array_state_at(&state, handle, &in->moment, in->error))) {
            self.labelled = !bale_attributes_find(state.attributes, BALE_DIMENSION_NAMES);
            bale_state_release(state);
        }
    }
    if (self.labelled)
        self.added = bale_lay_out(&self.added_count, in, self.arrays, self.count, NULL, false);
    return self;
}

/* It keeps the stored numbers, so that a copy of it does too. */
bale_status bale_label_borrowed(bale_array **array, bale_dataset *dataset, const char *path,
                                bale_error *error) {
    bale_builder in = {dataset->context, .error = error};
    bale_state state = {0};
    bale_labelled linked = {0};
    if (bale_may_have_labels(*array) && bale_is_variable(*array) && !bale_is_closed(*array) &&
        !bale_labelled_of(&in, *array).count &&
        BALE_STEP(&in, bale_stored_state(&state, *array, &in.moment, error))) {
        const bale_finder finder = bale_finder_of(dataset);
        bale_attributes *global = NULL;
        (void)dataset->type->attributes(&global, dataset, "", NULL);
        linked = (bale_labelled){bale_find_named(&in, &finder, path),
                                 .global = bale_build_attributes(&in, global)};
        if (linked.data.values)
            bale_follow_links(&in, &linked, &finder, path);
    }
    const bool wanted = linked.count > 0;
    bale_status status = bale_build_finish(NULL, &in, NULL);
    bale_array *given = *array;
    if (status == BALE_OK && !wanted) {
        bale_state_release(state);
        return BALE_OK;
    }
    *array = NULL;
    if (status == BALE_OK)
        status = bale_variable_new(array, bale_state_retain(state), NULL, true, error);
    if (status == BALE_OK && bale_convention_of(given))
        status = bale_show_physical(array, error);
    if (status == BALE_OK)
        status = bale_label_member(array, dataset, path, error);
    bale_state_release(state);
    bale_release(given);
    return status;
}

/* The coordinates that an image has in its attributes, as members. */
static bale_embedded rest_of_image(bale_builder *in, bale_state state) {
    bale_placed placed = {BALE_LONE_ARRAY,
                          {{.values = state.version, .attributes = state.attributes}}};
    bale_embedded rest = {0};
    if (!bale_read_dims(in, &placed.array.data))
        return rest;
    placed.array = bale_labelled_from_image(in, &placed.array);
    rest.others = bale_lay_out(&rest.count, in, &placed, 1, NULL, false);
    rest.global = bale_with_text(in, NULL, "coordinates", placed.links.coordinates);
    return rest;
}

bale_status bale_embedded_group(bale_group **group, bale_array *array, bool as_stored,
                                bale_error *error) {
    BALE_OUTPUT(group, error);
    BALE_REQUIRE(array, error);
    bale_state state;
    BALE_TRY(bale_array_state(&state, array, error));
    bale_builder in = {array->context, .error = error};
    const bale_embedded rest = bale_attributes_find(state.attributes, BALE_EMBEDDED)
                                   ? bale_read_embedded(&in, state.attributes)
                                   : rest_of_image(&in, state);
    if (BALE_STEP(&in, bale_group_new(group, in.context, error))) {
        (*group)->dataset->unlabelled = true;
        bale_build_note(&in, bale_group_describe(*group, "", rest.global, error));
    }
    for (int64_t i = 0; bale_build_ok(&in) && i < rest.count; i++) {
        const bale_state stored = bale_state_retain(rest.others[i].state);
        bale_array *member = NULL;
        if (bale_build_note(&in, bale_variable_new(&member, stored, NULL, true, error)) &&
            (as_stored || bale_build_note(&in, bale_show_physical(&member, error)))) {
            bale_variable_ignore_labels(member);
            bale_build_note(&in, bale_group_add(*group, rest.others[i].name, member, error));
        }
        bale_release(member);
    }
    const bale_status status = bale_build_finish(NULL, &in, NULL);
    bale_state_release(state);
    if (status != BALE_OK) {
        bale_group_release(*group);
        *group = NULL;
    }
    return status;
}
