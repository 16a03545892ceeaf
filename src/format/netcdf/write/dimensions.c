/* From the names of axes to shared dimensions. A dimension belongs to a group, and the groups below
 * see it too. An axis takes the nearest of its name if that is as long, and otherwise makes one in
 * its own group. For /lat (lat: 73), /a/u (lat: 73, lon: 144) and /a/b/v (lat: 10, lon: 144):
 *
 *     /       lat: 73, whose coordinate is /lat
 *     /a      lon: 144
 *     /a/b    lat: 10
 *
 * In NetCDF every axis has one. Plain HDF5 gets only those that have a coordinate. */
#include "format/netcdf/write/writer.h"

#include "base/memory.h"

#include <strings.h>

static bale_shared_dimension *own_dimension(const bale_hdf5_writer *self,
                                            const bale_hdf5_member *group, const char *name) {
    json_object *place = bale_json_get(group->dimensions, name);
    return place ? &self->dimensions[json_object_get_int64(place)] : NULL;
}

static bale_shared_dimension *nearest(const bale_hdf5_writer *self, const bale_hdf5_member *group,
                                      const char *name) {
    bale_shared_dimension *found = NULL;
    for (; group && !found; group = group->group)
        found = own_dimension(self, group, name);
    return found;
}

/* Null after a failure. */
static bale_shared_dimension *define(bale_hdf5_writer *self, bale_hdf5_member *user, int axis) {
    bale_builder *in = &self->saving->in;
    bale_hdf5_member *group = user->group;
    const char *name = user->dims[axis];
    if (self->is_netcdf && (strchr(name, '/') || strcmp(name, ".") == 0 || strlen(name) > 256))
        BALE_REFUSE(in, BALE_ERROR_VALUE, "NetCDF cannot name a dimension '%.100s'; rename it",
                    name);
    bool valid = true;
    group->dimensions = group->dimensions ? group->dimensions : json_object_new_object();
    bale_json_set(group->dimensions, name, json_object_new_int64(self->dimension_count), &valid);
    if (!BALE_STEP(in, bale_allocated(valid, in->error)))
        return NULL;
    bale_shared_dimension *made = &self->dimensions[self->dimension_count++];
    *made = (bale_shared_dimension){name, user->shape.length[axis], group, .first_user = user};
    return made;
}

/* As xarray calls them: "string8" for the bytes of strings, and otherwise "dim_0"; or "u_dim_0"
 * where that is taken for another length. */
static const char *make_name(bale_hdf5_writer *self, const bale_hdf5_member *member, int axis) {
    enum { ROOM = 320 };
    const long long length = member->shape.length[axis];
    char *name = bale_build_memory(&self->saving->in, ROOM, 1);
    if (!name)
        return NULL;
    if (member->form == BALE_MEMBER_CHARACTERS && axis == member->shape.ndim - 1)
        bale_text_append(name, ROOM, "string%lld", length);
    else
        bale_text_append(name, ROOM, "dim_%d", axis);
    const bale_shared_dimension *taken = nearest(self, member->group, name);
    if (taken && taken->length != length) {
        *name = '\0';
        bale_text_append(name, ROOM, "%s_dim_%d", member->name, axis);
    }
    return name;
}

static void share_axis(bale_hdf5_writer *self, bale_hdf5_member *member, int axis) {
    const int64_t length = member->shape.length[axis];
    bale_shared_dimension *found = nearest(self, member->group, member->dims[axis]);
    if (found && found->length != length && found->group == member->group && self->is_netcdf)
        BALE_REFUSE(&self->saving->in, BALE_ERROR_VALUE,
                    "its dimension '%.100s' has the length %lld, and that of '%.100s' has %lld; "
                    "rename one of them, or save the two in different groups",
                    found->name, (long long)length, found->first_user->name,
                    (long long)found->length);
    if (!found || found->length != length)
        found = self->is_netcdf ? define(self, member, axis) : NULL;
    if ((member->shared[axis] = found))
        found->trails |= axis > 0;
}

/* In plain HDF5 an array has a scale on each axis or on none, since readers fail on a mix. */
static void share_axes(bale_hdf5_writer *self, bale_hdf5_member *member) {
    bool complete = true;
    for (int axis = 0; bale_build_ok(&self->saving->in) && axis < member->shape.ndim; axis++) {
        if (!member->dims[axis] && self->is_netcdf)
            member->dims[axis] = make_name(self, member, axis);
        if (member->dims[axis])
            share_axis(self, member, axis);
        complete &= member->shared[axis] != NULL;
    }
    for (int axis = 0; axis < member->shape.ndim; axis++) {
        if (complete && member->shared[axis])
            member->shared[axis]->users++;
        else
            member->shared[axis] = NULL;
    }
    bale_hdf5_blame(&self->saving->in, member);
}

bool bale_hdf5_is_coordinate(const bale_hdf5_member *member) {
    return member->shape.ndim == 1 && member->dims[0] && strcmp(member->dims[0], member->name) == 0;
}

static bool is_time(const bale_shared_dimension *self) {
    json_object *attributes = self->coordinate ? self->coordinate->attributes : NULL;
    const char *units = bale_json_text(attributes, "units"),
               *axis = bale_json_text(attributes, "axis");
    return (units && strcasestr(units, " since ")) || (axis && strcmp(axis, "T") == 0);
}

/* CDO and NCO append along the unlimited dimension, and take it for the time. So there is one, the
 * first of all its arrays: that which is called so, or else the first whose coordinate says so. */
static const char *find_time(const bale_hdf5_writer *self) {
    const char *found = NULL;
    for (int64_t i = 0; i < self->dimension_count; i++) {
        const bale_shared_dimension *each = &self->dimensions[i];
        if (!each->trails && strcasecmp(each->name, "time") == 0)
            return each->name;
        if (!each->trails && !found && is_time(each))
            found = each->name;
    }
    return found;
}

static bool is_among(const char *name, const char *const *names) {
    while (name && *names && strcmp(name, *names) != 0)
        names++;
    return name && *names;
}

/* To NetCDF, a length of 0 means unlimited. */
static void choose_unlimited(bale_hdf5_writer *self) {
    const bale_group_save_options *options = self->saving->options;
    const char *const usual[] = {self->is_netcdf ? find_time(self) : NULL, NULL};
    const char *const *names = options && options->unlimited ? options->unlimited : usual;
    for (int64_t i = 0; i < self->dimension_count; i++) {
        bale_shared_dimension *each = &self->dimensions[i];
        each->unlimited = is_among(each->name, names) || (self->is_netcdf && !each->length);
    }
    for (bale_hdf5_member *each = self->members; each < self->members + self->count; each++)
        for (int axis = 0; axis < each->shape.ndim; axis++)
            if (each->shared[axis] ? each->shared[axis]->unlimited
                                   : is_among(each->dims[axis], names))
                each->unlimited |= bale_axis_set(axis);
}

/* The groups go from the top down, each with its coordinates first. So the root's dimensions have
 * the first numbers, as CDO expects. */
void bale_hdf5_plan_dimensions(bale_hdf5_writer *self) {
    bale_builder *in = &self->saving->in;
    bale_hdf5_member *const end = self->members + self->count;
    int64_t axes = 0, deepest = 0;
    for (const bale_hdf5_member *each = self->members; each < end; each++) {
        axes += each->shape.ndim;
        deepest = bale_max(deepest, each->depth);
    }
    if (!(self->dimensions = bale_build_memory(in, axes + 1, sizeof *self->dimensions)))
        return;
    for (int depth = 1; depth <= deepest; depth++) {
        for (bale_hdf5_member *each = self->members; bale_build_ok(in) && each < end; each++)
            if (each->depth == depth && bale_hdf5_is_coordinate(each) &&
                (each->shared[0] = define(self, each, 0)))
                each->shared[0]->coordinate = each;
        for (bale_hdf5_member *each = self->members; bale_build_ok(in) && each < end; each++)
            if (each->depth == depth && !bale_hdf5_is_coordinate(each))
                share_axes(self, each);
    }
    if (bale_build_ok(in))
        choose_unlimited(self);
}
