/* Appending to all arrays of a dataset that lie along one dimension.
 *
 * Each gets a transaction, in the order of their names, before anything is compared or written. In
 * a .bale file those are one commit. In Zarr they end one after another, the dimension's coordinate
 * last, so that no time is ever listed before its data is there. */
#include "api/group_labels.h"

#include "api/many/many.h"
#include "api/pyramid.h"
#include "array/repository.h"
#include "convention/convention.h"

#include <errno.h>

typedef struct members {
    bale_builder *in;
    bale_named *named; /* by their paths below the prefix */
    bale_array **handles;
    bool *begun;
    int64_t count;
} members;

static void look_at(members *self, int64_t i) {
    bale_builder *in = self->in;
    bale_state state;
    if (!BALE_STEP(in, bale_array_state(&state, self->handles[i], in->error)))
        return;
    state = bale_build_state(in, state);
    self->named[i].values = state.version;
    self->named[i].attributes = state.attributes;
    if (bale_build_ok(in))
        bale_read_dims(in, &self->named[i]);
}

/* They have no labels, so that appending to one leaves the others alone. */
static bale_status open_member(bale_array **array, bale_dataset *dataset, const char *path,
                               bale_error *error) {
    bale_status status = dataset->type->open(array, dataset, path, error);
    if (status == BALE_OK)
        status = bale_show_physical(array, error);
    return BALE_EXPLAIN(status, error, "%s", path);
}

static void open_all(members *self, bale_dataset *dataset, const char *prefix, const char *dim) {
    bale_builder *in = self->in;
    bale_names names = {0};
    if (BALE_STEP(in, dataset->type->list(&names, dataset, in->error)))
        bale_names_sort(&names, 0);
    self->named = bale_build_memory(in, names.count, sizeof *self->named);
    self->handles = bale_build_memory(in, names.count, sizeof *self->handles);
    self->begun = bale_build_memory(in, names.count, sizeof *self->begun);
    for (int64_t at = 0; bale_build_ok(in) && at < names.count; at++) {
        const char *path = names.items[at];
        if (strncmp(path, prefix, strlen(prefix)) != 0 || !*bale_member_name(path))
            continue;
        const int64_t i = self->count++;
        self->named[i].name = bale_build_format(in, "%s", path + strlen(prefix));
        self->handles[i] = BALE_MAKE(in, open_member(&in->next, dataset, path, in->error));
        look_at(self, i);
        if (bale_build_ok(in) && bale_find_dim(&self->named[i], dim) >= 0 &&
            (self->begun[i] = BALE_STEP(in, bale_variable_begin(self->handles[i], in->error))))
            look_at(self, i);
    }
    bale_names_free(&names);
}

/* Where each is a commit of its own, those that have ended are cut back after a failure. */
static void end_all(members *self, const char *dim) {
    bale_builder *in = self->in;
    const bale_status before = in->status;
    for (int indexes = 0; indexes < 2; indexes++)
        for (int64_t i = self->count - 1; i >= 0; i--)
            if (self->begun[i] && (!strcmp(bale_member_name(self->named[i].name), dim)) == indexes)
                self->begun[i] =
                    bale_build_note(in, bale_variable_end(self->handles[i], in->status, in->error));
    for (int64_t i = 0; in->status != before && i < self->count; i++) {
        const bale_extents *shape = &self->named[i].values->shape;
        if (self->begun[i] && !bale_variable_home(self->handles[i])->repository &&
            bale_resize(self->handles[i], shape->ndim, shape->length, NULL, NULL) != BALE_OK)
            break;
    }
}

void bale_append_members(bale_builder *in, bale_dataset *dataset, const char *prefix,
                         const bale_named *source, int64_t count, const char *dim,
                         const char *except) {
    members self = {in};
    bale_repository *repository = dataset->repository;
    if (!bale_build_ok(in) ||
        (repository && !BALE_STEP(in, bale_repository_begin(repository, &self, in->error))))
        return;
    open_all(&self, dataset, prefix, dim);
    bale_array **rows = bale_build_ok(in)
                            ? bale_rows_to_append(in, self.named, self.count, source, count, dim)
                            : NULL;
    for (int64_t i = 0; rows && bale_build_ok(in) && i < self.count; i++) {
        const bale_named *member = &self.named[i];
        if (!rows[i] || (except && strcmp(member->name, except) == 0))
            continue;
        const bale_status status =
            bale_append(self.handles[i], rows[i], bale_find_dim(member, dim), in->error);
        bale_build_note(in, BALE_EXPLAIN(status, in->error, "'%.200s'", member->name));
    }
    end_all(&self, dim);
    if (repository)
        bale_build_note(in, bale_repository_end(repository, &self, in->status, in->error));
}

static bale_named *listed(int64_t *total, bale_builder *in, const bale_placed *arrays,
                          int64_t count, const bale_cf_variable *added, int64_t added_count) {
    bale_named *all = bale_build_memory(in, count + added_count, sizeof *all);
    for (int64_t i = 0; all && i < count; i++) {
        all[i] = arrays[i].array.data;
        all[i].name = arrays[i].path;
    }
    for (int64_t i = 0; all && i < added_count; i++) {
        all[count + i] = (bale_named){added[i].name, added[i].state.version,
                                      .attributes = added[i].state.attributes};
        bale_read_dims(in, &all[count + i]);
    }
    *total = bale_build_ok(in) ? count + added_count : 0;
    return all;
}

bale_named *bale_as_members(int64_t *count, bale_builder *in, const bale_labelled *rows,
                            const char *path, const bale_finder *finder) {
    bale_placed placed = {path, *rows};
    int64_t added_count;
    const bale_cf_variable *added = bale_lay_out(&added_count, in, &placed, 1, NULL, false);
    bale_named *all = listed(count, in, &placed, 1, added, added_count);
    for (int64_t i = 1; finder && i < *count; i++) {
        const char *found;
        if (bale_find_linked(&found, in, finder, path, bale_member_name(all[i].name)).values)
            all[i].name = found;
    }
    return all;
}

/* Its dataset is the attribute that `bale_append` extends, if it has one. */
static void append_to_lone(bale_builder *in, bale_array *target, const bale_labelled *rows,
                           const char *dim) {
    const bale_labelled own = bale_labelled_of(in, target);
    bale_named member = own.data, given = rows->data;
    member.name = given.name = BALE_LONE_ARRAY;
    bale_array **values = bale_rows_to_append(in, &member, 1, &given, 1, dim);
    if (!values)
        return;
    bale_labelled arranged = *rows;
    arranged.data.values = *values;
    arranged.data.attributes = own.data.attributes;
    memcpy(arranged.data.dims, member.dims, sizeof member.dims);
    if (given.values->shape.ndim < member.values->shape.ndim)
        arranged = bale_labelled_at(in, &arranged, bale_find_dim(&member, dim), 0);
    bale_array *handle = bale_build_handle(in, &arranged);
    if (bale_find_coordinate(rows, dim) && !bale_find_coordinate(&own, dim))
        BALE_REFUSE(in, BALE_ERROR_VALUE, "the file has no coordinate '%.100s'; leave it out", dim);
    if (bale_build_ok(in))
        bale_build_note(in, bale_append(target, handle, bale_find_dim(&member, dim), in->error));
}

static void append_to_array(bale_builder *in, bale_array *target, bale_array *array,
                            const char *dim) {
    const bale_labelled rows = bale_labelled_of(in, array);
    const char *path;
    bale_dataset *dataset = bale_dataset_around(&path, in, target);
    if (!dataset) {
        append_to_lone(in, target, &rows, dim);
        return;
    }
    const bale_finder finder = bale_finder_of(dataset);
    int64_t count;
    const bale_named *source = bale_as_members(&count, in, &rows, path, &finder);
    bale_append_members(in, dataset, "", source, count, dim, NULL);
}

/* An array without a name is the file's one data variable, and so is any if that has none. */
static bale_array *member_for(bale_builder *in, bale_group *target, bale_array *array) {
    const char *name = bale_labelled_of(in, array).data.name;
    bool found = false;
    if (name && BALE_STEP(in, bale_group_contains(&found, target, name, in->error)) && found)
        return BALE_MAKE(in, bale_group_get(&in->next, NULL, target, name, in->error));
    bale_array *only = BALE_MAKE(in, bale_group_only_array(&in->next, target, in->error));
    const char *theirs = name && bale_build_ok(in) ? bale_labelled_of(in, only).data.name : NULL;
    return theirs ? BALE_REFUSE(in, BALE_ERROR_VALUE,
                                "the file has '%.100s', and no '%.100s'; rename the array, or name "
                                "the member as FILE::NAME",
                                theirs, name)
                  : only;
}

static void append_group(bale_builder *in, bale_group *target, bale_group *source,
                         const char *dim) {
    bale_names names = {0};
    bale_group *pinned = NULL;
    if (BALE_STEP(in, bale_group_pin(&pinned, source, in->error)) &&
        BALE_STEP(in, bale_group_members(&names, pinned, in->error))) {
        const bale_group_layout layout = bale_lay_out_group(in, pinned, &names);
        int64_t count;
        const bale_named *all =
            listed(&count, in, layout.arrays, layout.count, layout.added, layout.added_count);
        bale_append_members(in, target->dataset, target->prefix, all, count, dim, NULL);
    }
    bale_group_release(pinned);
    bale_names_free(&names);
}

/* One of `array` and `source` is null. */
static bale_status append(bale_array *array, bale_group *source, const char *path, const char *dim,
                          const bale_storage *storage, bale_error *error) {
    BALE_REQUIRE(path, error);
    BALE_REQUIRE(dim, error);
    if (storage && storage->overwrite)
        return BALE_FAIL(error, BALE_ERROR_VALUE, "a file is either appended to or overwritten");
    bale_error cause;
    bale_builder in = {array ? array->context : source->context, .error = &cause};
    const bale_open_options options = {true, storage && storage->no_sync,
                                       .remote = storage ? storage->remote : NULL};
    bale_array *lone;
    bale_group *target;
    bool is_new; /* a target is never a pattern */
    BALE_TRY(bale_needs_matching(&is_new, in.context, path, &options, error));
    bale_status status =
        is_new ? BALE_ERROR_KEY : bale_open_any(&lone, &target, in.context, path, &options, &cause);
    if (status == BALE_ERROR_KEY || (status == BALE_ERROR_IO && cause.os_error == ENOENT))
        return array ? bale_save(array, path, storage, error)
                     : bale_group_save(source, path, storage, NULL, error);
    bale_path finest = {""};
    if (status == BALE_OK && target)
        status = bale_group_finest_level(&finest, target, &cause);
    if (status == BALE_OK && *finest.text)
        status = BALE_FAIL(&cause, BALE_ERROR_UNSUPPORTED,
                           "it is an OME-Zarr image, whose levels would no longer agree; collect "
                           "the parts in a .bale or plain .zarr, and save the pyramid from that");
    if (bale_build_note(&in, status) && source && target)
        append_group(&in, target, source, dim);
    else if (status == BALE_OK) {
        array = array ? array : BALE_MAKE(&in, bale_group_only_array(&in.next, source, &cause));
        bale_array *member = lone ? lone : member_for(&in, target, array);
        if (bale_build_ok(&in))
            append_to_array(&in, member, array, dim);
    }
    status = bale_build_finish(NULL, &in, NULL);
    bale_release(lone);
    bale_group_release(target);
    if (status != BALE_OK && error)
        *error = cause;
    return BALE_EXPLAIN(status, error, "append to %s", bale_path_shown(path).text);
}

bale_status bale_save_appending(bale_array *array, const char *path, const char *dim,
                                const bale_storage *storage, bale_error *error) {
    BALE_REQUIRE(array, error);
    BALE_TRY(bale_check_storages(storage, 1, error));
    return append(array, NULL, path, dim, storage, error);
}

bale_status bale_group_save_appending(bale_group *group, const char *path, const char *dim,
                                      const bale_storage *storage, bale_error *error) {
    BALE_REQUIRE(group, error);
    BALE_TRY(bale_check_storages(storage, 1, error));
    return append(NULL, group, path, dim, storage, error);
}
