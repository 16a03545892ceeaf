/* Groups that a caller puts together. */
#include "api/group.h"

#include "array/json.h"
#include "base/memory.h"

typedef struct member {
    bale_array *array; /* null for a group */
    bale_attributes *attributes;
} member;

typedef struct memory {
    bale_dataset dataset;
    bale_names names;
    member *members;
    json_object *places; /* from each name to its number */
} memory;

static member *find(const memory *self, const char *name) {
    json_object *place = bale_json_get(self->places, name);
    return place ? &self->members[json_object_get_int64(place)] : NULL;
}

static bale_status list(bale_names *names, bale_dataset *dataset, bale_error *error) {
    const memory *self = (memory *)dataset;
    for (int64_t i = 0; i < self->names.count; i++)
        if (*self->names.items[i])
            BALE_TRY(bale_names_add(names, dataset->context, error, "%s%s", self->names.items[i],
                                    self->members[i].array ? "" : "/"));
    return BALE_OK;
}

static bale_status open_member(bale_array **array, bale_dataset *dataset, const char *name,
                               bale_error *error) {
    const member *found = find((memory *)dataset, name);
    if (!found || !found->array)
        return bale_no_such_member(error);
    *array = bale_retain(found->array);
    return BALE_OK;
}

static bale_status attributes_of(bale_attributes **attributes, bale_dataset *dataset,
                                 const char *name, bale_error *error) {
    const member *found = find((memory *)dataset, name);
    if (!found || found->array)
        return bale_no_such_member(error);
    *attributes = bale_attributes_retain(found->attributes);
    return BALE_OK;
}

static void destroy(bale_dataset *dataset) {
    memory *self = (memory *)dataset;
    for (int64_t i = 0; i < self->names.count; i++) {
        bale_release(self->members[i].array);
        bale_attributes_release(self->members[i].attributes);
    }
    bale_free(self->members);
    bale_names_free(&self->names);
    json_object_put(self->places);
}

static const bale_dataset_type memory_type = {"memory",      list,    open_member,
                                              attributes_of, destroy, .ordered = true};

bale_status bale_group_new(bale_group **group, bale_context *context, bale_error *error) {
    BALE_OUTPUT(group, error);
    BALE_REQUIRE(context, error);
    bale_dataset *dataset;
    BALE_TRY(bale_dataset_new(&dataset, context, &memory_type, sizeof(memory), error));
    dataset->borrowed = true;
    bale_status status =
        bale_allocated((((memory *)dataset)->places = json_object_new_object()), error);
    if (status == BALE_OK)
        status = bale_group_of(group, dataset, "the group", "", error);
    bale_dataset_release(dataset);
    return status;
}

/* Gives the member, which is a group if it is new. */
static bale_status place(member **found, memory *self, const char *name, bale_error *error) {
    if ((*found = find(self, name)))
        return BALE_OK;
    bool valid = true;
    const int64_t number = self->names.count;
    BALE_TRY(BALE_RESERVE(self->members, self->dataset.context, number + 1, error));
    *(*found = &self->members[number]) = (member){0};
    BALE_TRY(bale_names_add(&self->names, self->dataset.context, error, "%s", name));
    bale_json_set(self->places, name, json_object_new_int64(number), &valid);
    return bale_allocated(valid, error);
}

static bale_status place_with_parents(member **found, bale_group *group, const char *name,
                                      bool is_array, bale_error *error) {
    BALE_REQUIRE(group, error);
    BALE_REQUIRE(name, error);
    BALE_TRY(bale_group_enter(group, error));
    bale_group_leave(group, BALE_OK); /* no other thread uses it */
    if (group->dataset->type != &memory_type)
        return BALE_FAIL(error, BALE_ERROR_VALUE, "%.800s is read-only; save into it", group->path);
    memory *self = (memory *)group->dataset;
    bale_path full = {""};
    bale_text_append(full.text, sizeof full.text, "%s%s", group->prefix, name);
    BALE_TRY(bale_key_check(full.text, error));
    const size_t length = strlen(full.text);
    if (length && full.text[length - 1] == '/')
        full.text[length - 1] = '\0';
    bool taken = is_array && (!*name || find(self, full.text));
    for (char *end = full.text; !taken; *end++ = '/') {
        const bool last = !*(end = strchrnul(end, '/'));
        *end = '\0';
        BALE_TRY(place(found, self, full.text, error));
        taken = (*found)->array != NULL;
        if (last && !taken)
            return BALE_OK;
    }
    return BALE_FAIL(error, BALE_ERROR_VALUE, "the name '%.200s' is taken, or lies within an array",
                     name);
}

bale_status bale_group_add(bale_group *group, const char *name, bale_array *array,
                           bale_error *error) {
    BALE_REQUIRE(array, error);
    if (group && array->context != group->context)
        return BALE_FAIL(error, BALE_ERROR_VALUE, "the array belongs to another context");
    member *found = NULL;
    BALE_TRY(place_with_parents(&found, group, name, true, error));
    found->array = bale_retain(array);
    return BALE_OK;
}

bale_status bale_group_describe(bale_group *group, const char *name, bale_attributes *attributes,
                                bale_error *error) {
    member *found = NULL;
    BALE_TRY(place_with_parents(&found, group, name, false, error));
    bale_attributes_release(found->attributes);
    found->attributes = bale_attributes_retain(attributes);
    return BALE_OK;
}

bale_status bale_group_set_attributes(bale_group *group, const char *name, const char *json,
                                      bale_error *error) {
    BALE_REQUIRE(group, error);
    BALE_REQUIRE(json, error);
    json_object *object;
    bale_attributes *attributes = NULL;
    BALE_TRY(bale_json_parse(&object, json, strlen(json), BALE_MAX_ATTRIBUTE_DEPTH,
                             BALE_ERROR_VALUE, error));
    bale_status status =
        json_object_is_type(object, json_type_object)
            ? bale_attributes_of_object(&attributes, group->context, object, error)
            : BALE_FAIL(error, BALE_ERROR_VALUE, "a group's attributes must be a JSON object");
    json_object_put(object);
    if (status == BALE_OK)
        status = bale_group_describe(group, name, attributes, error);
    bale_attributes_release(attributes);
    return status;
}
