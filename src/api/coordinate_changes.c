/* An array in a file changes its length only in a commit that changes its coordinates too.
 *
 * Within a user's transaction on a .bale file, each member is changed by itself, and the commit
 * checks them. A coordinate may always change, and an array that no longer fits one is free to
 * follow it; that is how a Zarr group, which has no such transaction, is changed by hand. */
#include "api/group_labels.h"

#include "array/repository.h"
#include "convention/convention.h"
#include "ops/reshape/shapes.h"

typedef struct change {
    bale_builder *in;
    bale_array *array;
    bale_labelled own, rows; /* the second has no values unless they go at the end */
    const char *dim;
    int axis;
    int64_t position, delta;
} change;

static void refuse(const change *self, const char *coordinate, const char *way_out) {
    BALE_REFUSE(self->in, BALE_ERROR_VALUE,
                "the dimension '%.100s' has the coordinate '%.100s', which would no longer fit; %s",
                self->dim, coordinate, way_out);
}

/* They are added as they are, so their axes must not be in another order. */
static bool has_labelled_rows(const change *self, const char *coordinate) {
    if (!self->rows.data.values || !bale_find_coordinate(&self->rows, coordinate))
        return false;
    const bale_named *rows = &self->rows.data;
    const bool single = rows->values->shape.ndim < self->own.data.values->shape.ndim;
    for (int axis = 0; axis < rows->values->shape.ndim; axis++) {
        const char *own = self->own.data.dims[axis + (single && axis >= self->axis)];
        if (own && rows->dims[axis] && strcmp(own, rows->dims[axis]) != 0)
            BALE_REFUSE(self->in, BALE_ERROR_VALUE,
                        "the rows have the dimension '%.100s' where the array has '%.100s'",
                        rows->dims[axis], own);
    }
    return true;
}

static bale_array *without_layers(const change *self, const bale_named *named) {
    bale_builder *in = self->in;
    const int axis = bale_find_dim(named, self->dim);
    bale_array *parts[] = {
        bale_build_range(in, named->values, axis, 0, self->position),
        bale_build_range(in, named->values, axis, self->position - self->delta, INT64_MAX)};
    return bale_build_concatenate(in, parts, 2, axis);
}

/* `members` are the others and then the array. */
static void extend_embedded(const change *self, bale_embedded *rest, const bale_named *members) {
    bale_builder *in = self->in;
    int64_t count;
    const bale_named *source =
        bale_as_members(&count, in, &self->rows, members[rest->count].name, NULL);
    bale_array **rows = bale_rows_to_append(in, members, rest->count + 1, source, count, self->dim);
    for (int64_t i = 0; rows && i < rest->count; i++) {
        if (!rows[i])
            continue;
        bale_array *parts[] = {members[i].values,
                               bale_build_cast(in, rows[i], members[i].values->dtype)};
        rest->others[i].state = (bale_state){
            bale_build_concatenate(in, parts, 2, bale_find_dim(&members[i], self->dim)),
            members[i].attributes};
    }
}

/* In memory, coordinates that cannot follow are dropped. */
static void change_embedded(const change *self, const char *coordinate) {
    bale_builder *in = self->in;
    bale_state *state = bale_variable_pending(self->array);
    bale_embedded rest = bale_read_embedded(in, state->attributes);
    const bale_finder finder = bale_finder_in(&rest);
    bale_named *members = bale_build_memory(in, rest.count + 1, sizeof *members);
    for (int64_t i = 0; members && i < rest.count; i++) {
        members[i] = bale_find_named(in, &finder, rest.others[i].name);
        if (!members[i].values)
            members[i] = (bale_named){rest.others[i].name, rest.others[i].state.version};
    }
    if (!members || !bale_build_ok(in))
        return;
    members[rest.count] = self->own.data;
    members[rest.count].name = BALE_LONE_ARRAY;
    if (has_labelled_rows(self, coordinate)) {
        extend_embedded(self, &rest, members);
    } else if (self->delta > 0 && bale_variable_home(self->array)) {
        refuse(self, coordinate, "append rows that have it, as with append_dim");
    } else {
        int64_t kept = 0;
        for (int64_t i = 0; i < rest.count; i++) {
            if (bale_find_dim(&members[i], self->dim) < 0)
                rest.others[kept++] = rest.others[i];
            else if (self->delta < 0)
                rest.others[kept++] = (bale_cf_variable){
                    members[i].name, {without_layers(self, &members[i]), members[i].attributes}};
        }
        rest.count = kept;
    }
    bale_attributes *attributes = bale_with_embedded(in, state->attributes, &rest);
    if (bale_build_ok(in)) {
        bale_attributes_release(state->attributes);
        state->attributes = bale_attributes_retain(attributes);
    }
}

/* False if the dimension is not the array's and its coordinates' alone. */
static bool cut_members(const change *self, bale_dataset *dataset, const char *path) {
    bale_builder *in = self->in;
    const bale_finder finder = bale_finder_of(dataset);
    bale_names names = {0};
    bool alone = BALE_STEP(in, dataset->type->list(&names, dataset, in->error));
    const char *index;
    bale_find_linked(&index, in, &finder, path, self->dim);
    for (int64_t i = 0; alone && bale_build_ok(in) && i < names.count; i++) {
        const char *other = names.items[i], *theirs;
        const bale_named member =
            *bale_member_name(other) ? bale_find_named(in, &finder, other) : (bale_named){0};
        const int axis = member.values ? bale_find_dim(&member, self->dim) : -1;
        if (axis < 0 || strcmp(other, path) == 0)
            continue;
        if (!bale_lie_together(other, path) &&
            !(bale_find_linked(&theirs, in, &finder, other, self->dim).values &&
              strcmp(theirs, index) == 0))
            continue;
        alone = bale_has_coordinate_or_bounds(&self->own, member.name);
        bale_array *handle =
            BALE_MAKE(in, dataset->type->open(&in->next, dataset, other, in->error));
        if (alone && bale_build_ok(in))
            bale_build_note(in, bale_delete(handle, self->position, -self->delta, axis, in->error));
    }
    bale_names_free(&names);
    return alone;
}

static void change_members(const change *self, bale_dataset *dataset, const char *path,
                           const char *coordinate) {
    bale_builder *in = self->in;
    if (!dataset->repository) {
        refuse(self, coordinate,
               "save the new data with append_dim, or else change the coordinate first");
    } else if (has_labelled_rows(self, coordinate)) {
        const bale_finder finder = bale_finder_of(dataset);
        int64_t count;
        const bale_named *source = bale_as_members(&count, in, &self->rows, path, &finder);
        bale_append_members(in, dataset, "", source, count, self->dim, path);
    } else if (self->delta > 0 || !cut_members(self, dataset, path)) {
        refuse(self, coordinate,
               "save the new data with append_dim, or change all arrays along it in one "
               "transaction of their group");
    }
}

/* Rows that catch up with a coordinate must be those that it lists next. */
static void check_catching_up(const change *self, bale_dataset *dataset, const char *path) {
    bale_builder *in = self->in;
    const bale_finder finder = bale_finder_of(dataset);
    const bale_coordinate *theirs =
        self->rows.data.values ? bale_find_coordinate(&self->rows, self->dim) : NULL;
    bale_named index =
        theirs ? bale_find_linked(NULL, in, &finder, path, self->dim) : (bale_named){0};
    if (!index.values || index.values->shape.ndim != 1 ||
        index.values->shape.length[0] < self->position + self->delta)
        return;
    bale_named given = theirs->named;
    given.values = bale_build_ravel(in, given.values);
    index.values =
        bale_build_range(in, index.values, 0, self->position, self->position + self->delta);
    if (bale_build_ok(in) && !bale_same_coordinate(in, &index, &given))
        BALE_REFUSE(in, BALE_ERROR_VALUE,
                    "the rows have other values of '%.100s' than the file has for them", self->dim);
}

/* The index if there is one; null if there is none, or if the array is that. */
static const char *coordinate_along(const change *self) {
    const bale_labelled *own = &self->own;
    const char *found = NULL;
    for (int i = 0; i < own->count; i++) {
        const bale_named *named = &own->coordinates[i].named;
        if (bale_find_dim(named, self->dim) >= 0 && (!found || !strcmp(named->name, self->dim)))
            found = named->name;
    }
    return found && own->data.name && strcmp(found, own->data.name) == 0 ? NULL : found;
}

bale_status bale_resize_coordinates(bale_array *array, int axis, int64_t position, int64_t delta,
                                    bale_array *rows, bale_error *error) {
    if (!delta || !bale_may_have_labels(array))
        return BALE_OK;
    BALE_TRY(bale_unlabel_axis(bale_variable_pending(array), axis, error));
    const bale_home *home = bale_variable_home(array);
    if (home && home->repository && bale_repository_depth(home->repository) > 1)
        return BALE_OK;
    const bool embeds =
        bale_attributes_find(bale_variable_pending(array)->attributes, BALE_EMBEDDED);
    bale_builder in = {array->context, .error = error};
    const char *path;
    bale_dataset *dataset = embeds ? NULL : bale_dataset_around(&path, &in, array);
    if (!embeds && !dataset)
        return bale_build_finish(NULL, &in, NULL);
    change self = {&in, array, bale_labelled_of(&in, array), .axis = axis, position, delta};
    if (bale_build_ok(&in) && (self.dim = self.own.data.dims[axis])) {
        if (rows && position == self.own.data.values->shape.length[axis])
            self.rows = bale_labelled_of(&in, rows);
        const char *coordinate = bale_build_ok(&in) ? coordinate_along(&self) : NULL;
        if (coordinate && embeds)
            change_embedded(&self, coordinate);
        else if (coordinate)
            change_members(&self, dataset, path, coordinate);
        else if (dataset && bale_build_ok(&in))
            check_catching_up(&self, dataset, path);
    }
    return bale_build_finish(NULL, &in, NULL);
}

typedef struct side {
    bale_repository *repository;
    bool pending;
} side;

static bale_state find_on_side(bale_builder *in, void *user, const char *path) {
    const side *self = user;
    bale_state state;
    const bale_status status =
        self->pending ? bale_repository_find(&state, self->repository, path, NULL, in->error)
                      : bale_repository_find_before(&state, self->repository, path, in->error);
    return status != BALE_ERROR_KEY && bale_build_note(in, status) ? bale_build_state(in, state)
                                                                   : (bale_state){0};
}

static void check_member(bale_builder *in, bale_repository *repository, const char *path) {
    const bale_finder before = {find_on_side, &(side){repository, false}},
                      now = {find_on_side, &(side){repository, true}};
    bale_labelled old = {bale_find_named(in, &before, path)};
    const bale_named array = bale_find_named(in, &now, path);
    if (old.data.values && array.values)
        bale_follow_links(in, &old, &before, path);
    for (int i = 0; bale_build_ok(in) && i < old.count; i++) {
        const bale_named *was = &old.coordinates[i].named;
        const bale_named is = bale_find_linked(NULL, in, &now, path, was->name);
        for (int axis = 0;
             is.values && axis < bale_min(was->values->shape.ndim, is.values->shape.ndim); axis++) {
            const int own = bale_find_dim(&array, was->dims[axis]);
            if (own >= 0 && array.values->shape.length[own] != is.values->shape.length[axis])
                BALE_REFUSE(in, BALE_ERROR_VALUE,
                            "commit: '%.200s' has length %lld along '%.100s', but its coordinate "
                            "'%.100s' has %lld; change both in the transaction",
                            path, (long long)array.values->shape.length[own], was->dims[axis],
                            was->name, (long long)is.values->shape.length[axis]);
        }
    }
}

bale_status bale_check_resized(bale_repository *repository, bale_context *context,
                               bale_error *error) {
    if (!repository || bale_repository_depth(repository) != 1)
        return BALE_OK;
    bale_builder in = {context, .error = error};
    bale_names names = {0};
    bale_build_note(&in, bale_repository_list_resized(&names, repository, error));
    for (int64_t i = 0; bale_build_ok(&in) && i < names.count; i++)
        check_member(&in, repository, names.items[i]);
    bale_names_free(&names);
    return bale_build_finish(NULL, &in, NULL);
}
