#include "format/listed.h"

#include "array/variable.h"
#include "base/memory.h"
#include "io/path.h"

typedef struct member {
    bale_state state;
    bale_error *failure;
} member;

typedef struct listed {
    bale_dataset dataset;
    bale_dataset_type type;
    bale_names names;
    member *members;
    json_object *places; /* from each name to its number */
    char path[];
} listed;

static const member *find(const listed *self, const char *name) {
    json_object *place = bale_json_get(self->places, name);
    return place ? &self->members[json_object_get_int64(place)] : NULL;
}

static bale_status list(bale_names *names, bale_dataset *dataset, bale_error *error) {
    const listed *self = (listed *)dataset;
    for (int64_t i = 0; i < self->names.count; i++)
        if (*self->names.items[i])
            BALE_TRY(bale_names_add(names, dataset->context, error, "%s", self->names.items[i]));
    return BALE_OK;
}

static bale_status open_member(bale_array **array, bale_dataset *dataset, const char *name,
                               bale_error *error) {
    const listed *self = (listed *)dataset;
    const member *found = find(self, name);
    if (found && found->failure)
        return BALE_FAIL(error, found->failure->code, "%s", found->failure->message);
    return found && found->state.version
               ? bale_variable_fixed(array, bale_state_retain(found->state), self->path, error)
               : bale_no_such_member(error);
}

static bale_status attributes_of(bale_attributes **attributes, bale_dataset *dataset,
                                 const char *name, bale_error *error) {
    const member *found = find((listed *)dataset, *name ? bale_path_join(name, "").text : "");
    *attributes = found ? bale_attributes_retain(found->state.attributes) : NULL;
    return found || !*name ? BALE_OK : bale_no_such_member(error);
}

static void destroy(bale_dataset *dataset) {
    listed *self = (listed *)dataset;
    for (int64_t i = 0; i < self->names.count; i++) {
        bale_state_release(self->members[i].state);
        bale_free(self->members[i].failure);
    }
    bale_free(self->members);
    bale_names_free(&self->names);
    json_object_put(self->places);
}

bale_status bale_listed_new(bale_dataset **dataset, bale_context *context, const char *format,
                            const char *path, bale_error *error) {
    const size_t size = strlen(path) + 1;
    BALE_TRY(bale_dataset_new(dataset, context, NULL, sizeof(listed) + size, error));
    listed *self = (listed *)*dataset;
    self->type =
        (bale_dataset_type){format, list, open_member, attributes_of, destroy, .ordered = true};
    self->dataset.type = &self->type;
    self->places = json_object_new_object();
    memcpy(self->path, path, size);
    return BALE_OK;
}

bale_status bale_listed_add(bale_dataset *dataset, const char *name, bale_state state,
                            const bale_error *failure, bale_error *error) {
    listed *self = (listed *)dataset;
    const int64_t number = self->names.count;
    BALE_TRY(BALE_RESERVE(self->members, dataset->context, number + 1, error));
    BALE_TRY(bale_names_add(&self->names, dataset->context, error, "%s", name));
    member *added = &self->members[number];
    *added = (member){bale_state_retain(state)};
    if (failure) {
        BALE_TRY(BALE_NEW(added->failure, dataset->context, 1, error));
        *added->failure = *failure;
    }
    bool valid = true;
    bale_json_set(self->places, name, json_object_new_int64(number), &valid);
    return bale_allocated(valid, error);
}
