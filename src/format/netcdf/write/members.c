/* What each item of a saving is stored as. NetCDF lacks some types, and gets them as xarray writes
 * them: bool as bytes with the attribute dtype = "bool", and bytes of one width as characters along
 * one more axis. The floats of 16 bits become float32. */
#include "format/netcdf/write/writer.h"

#include "array/json.h"
#include "base/memory.h"
#include "convention/coordinates.h"
#include "kinds/ragged.h"

void bale_hdf5_member_set(bale_builder *in, bale_hdf5_member *self, const char *name,
                          json_object *value) {
    bool valid = true;
    bale_json_set(self->attributes, name, value, &valid);
    if (BALE_STEP(in, bale_allocated(valid, in->error)))
        bale_build_note(in, bale_attribute_note_type(self->attributes, name, NULL, in->error));
}

bool bale_hdf5_blame(bale_builder *in, const bale_hdf5_member *self) {
    if (!bale_build_ok(in) && self->item && self->item->name && *self->item->name)
        bale_error_prefix(in->error, "%.200s", self->item->name);
    return bale_build_ok(in);
}

static void read_dims(bale_hdf5_member *self) {
    json_object *names = bale_json_get(self->attributes, BALE_DIMENSION_NAMES);
    if (!json_object_is_type(names, json_type_array))
        return;
    const int count = (int)json_object_array_length(names);
    if (count != self->shape.ndim && !(self->form == BALE_MEMBER_RAGGED && count == 2))
        return;
    for (int axis = 0; axis < self->shape.ndim; axis++) {
        json_object *name = json_object_array_get_idx(names, (size_t)axis);
        self->dims[axis] = json_object_get_string_len(name) ? json_object_get_string(name) : NULL;
    }
}

static void adapt_to_netcdf(bale_builder *in, bale_hdf5_member *self) {
    const bale_dtype *dtype = self->values->dtype;
    if (dtype->kind == 'b') {
        self->values = bale_build_cast(in, self->values, BALE_INT8);
        bale_hdf5_member_set(in, self, "dtype", json_object_new_string("bool"));
    } else if (bale_is_small_float(dtype)) {
        self->values = bale_build_cast(in, self->values, BALE_FLOAT32);
    } else if (self->form == BALE_MEMBER_DENSE && dtype->kind == 'S' && dtype->size > 1 &&
               bale_build_allows(in, self->shape.ndim + 1)) {
        self->form = BALE_MEMBER_CHARACTERS;
        self->shape.length[self->shape.ndim++] = dtype->size;
    }
}

static void take_values(bale_hdf5_writer *writer, bale_hdf5_member *self) {
    bale_builder *in = &writer->saving->in;
    const bale_content *item = self->item;
    bale_array *source = item->source.version;
    const bale_dtype *dtype = item->storage.dtype;
    self->shape = source->shape;
    if (bale_as_composite(source, &bale_ragged_type)) {
        const bale_composite *rows = (const bale_composite *)source;
        self->form = BALE_MEMBER_RAGGED;
        self->values = bale_build_cast(in, bale_ragged_values(rows), dtype);
        self->offsets = bale_ragged_offsets(rows);
        self->shape.ndim = 1;
    } else {
        self->form =
            bale_is_text(dtype) && dtype->kind != 'S' ? BALE_MEMBER_TEXT : BALE_MEMBER_DENSE;
        self->values = dtype->kind == 'T' ? source : bale_build_cast(in, source, dtype);
    }
    read_dims(self);
    if (bale_build_ok(in) && writer->is_netcdf && self->form != BALE_MEMBER_TEXT)
        adapt_to_netcdf(in, self);
}

/* NetCDF's readers have room for this many bytes of a name. */
static void check_name(bale_builder *in, const char *name) {
    enum { LONGEST = 256 };
    if (strlen(name) > LONGEST - strlen("_nc4_non_coord_"))
        BALE_REFUSE(in, BALE_ERROR_VALUE, "the name is too long for NetCDF; rename it");
}

static bool can_hold(bale_hdf5_writer *self, const bale_content *item) {
    const bale_dtype *dtype = item->storage.dtype;
    const bool ragged = bale_as_composite(item->source.version, &bale_ragged_type);
    const char *lacking = ragged && bale_is_text(dtype) ? "ragged rows of text"
                                                        : bale_hdf5_lacks(dtype, self->is_netcdf);
    bale_error cause;
    if (!lacking)
        return true;
    bale_error_set(&cause, BALE_ERROR_TYPE, "%s: %s has no %s; save as .bale",
                   item->name ? item->name : self->saving->storage.path,
                   self->saving->driver->extension, lacking);
    bale_saving_refuse(self->saving, item->name, &cause);
    return false;
}

/* `groups` maps the paths of those so far to their places. */
static void add_member(bale_hdf5_writer *self, json_object *groups, const bale_content *item) {
    bale_builder *in = &self->saving->in;
    const char *path = item->name ? item->name : BALE_LONE_ARRAY, *slash = strrchr(path, '/');
    bale_path above = {""};
    bale_text_append(above.text, sizeof above.text, "%.*s", slash ? (int)(slash - path) : 0, path);
    bale_hdf5_member *group =
                         &self->members[json_object_get_int64(bale_json_get(groups, above.text))],
                     *member = &self->members[self->count++];
    member->item = item;
    member->name = slash ? slash + 1 : path;
    member->group = *path ? group : NULL;
    member->depth = *path ? group->depth + 1 : 0;
    if (BALE_STEP(in, bale_key_check(path, in->error)) && self->is_netcdf)
        check_name(in, member->name);
    bool valid = true;
    if (BALE_STEP(in, bale_attributes_to_object(&member->attributes, in->context,
                                                item->source.attributes, in->error)) &&
        item->source.version)
        take_values(self, member);
    else
        bale_json_set(groups, path, json_object_new_int64(member - self->members), &valid);
    if (bale_build_ok(in))
        bale_build_note(in, bale_allocated(valid, in->error));
    bale_hdf5_blame(in, member);
}

static void plan_fills(bale_hdf5_writer *self) {
    bale_saving *saving = self->saving;
    bale_builder *in = &saving->in;
    json_object *coordinates = json_object_new_object();
    if (bale_build_ok(in))
        bale_build_note(in, bale_allocated(coordinates, in->error));
    for (int64_t i = 0; bale_build_ok(in) && i < saving->count; i++)
        bale_build_note(in, bale_note_coordinates(coordinates, in->context,
                                                  saving->items[i].source.attributes, in->error));
    for (int64_t i = 0; bale_build_ok(in) && i < self->count; i++) {
        bale_hdf5_member *member = &self->members[i];
        if (member->form)
            bale_hdf5_plan_fill(self, member, bale_is_coordinate(coordinates, member->name));
        bale_hdf5_blame(in, member);
    }
    json_object_put(coordinates);
}

void bale_hdf5_plan_members(bale_hdf5_writer *self) {
    bale_saving *saving = self->saving;
    bale_builder *in = &saving->in;
    if (!(self->members = bale_build_memory(in, saving->count + 1, sizeof *self->members)))
        return;
    json_object *groups = json_object_new_object();
    bale_build_note(in, bale_allocated(groups, in->error));
    self->count = !saving->items->name;
    for (const bale_content *item = saving->items;
         bale_build_ok(in) && item < saving->items + saving->count; item++)
        if (!item->source.version || can_hold(self, item))
            add_member(self, groups, item);
    json_object_put(groups);
    if (self->is_netcdf)
        bale_netcdf_plan_times(self);
    plan_fills(self);
}
