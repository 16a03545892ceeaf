/* `begin` plans all members, creates them with their attributes, and asks for their values. `end`
 * adds the strings and closes the file. */
#include "format/netcdf/write/writer.h"

static void plan(bale_hdf5_writer *self) {
    bale_builder *in = &self->saving->in;
    bale_hdf5_plan_members(self);
    if (bale_build_ok(in))
        bale_hdf5_plan_dimensions(self);
    for (int64_t i = 0; bale_build_ok(in) && i < self->count; i++) {
        if (self->members[i].form)
            bale_hdf5_plan_storage(in, &self->members[i]);
        bale_hdf5_blame(in, &self->members[i]);
    }
}

static void create_group(bale_hdf5_writer *self, bale_hdf5_member *group) {
    static const char provenance[] = "version=2,bale=" BALE_VERSION;
    bale_hdf5_output *output = &self->output;
    if (!group->group) {
        group->id = output->id;
        if (self->is_netcdf)
            bale_hdf5_write_text(output, group->id, "_NCProperties", provenance, sizeof provenance);
        return;
    }
    if (self->is_netcdf && bale_json_get(group->group->dimensions, group->name))
        BALE_REFUSE(output->in, BALE_ERROR_VALUE,
                    "in NetCDF a group cannot have the name of a dimension beside it; rename one");
    const hid_t settings =
        bale_hdf5_object_settings(output, *bale_h5w.H5P_CLS_GROUP_CREATE_ID_g, true);
    group->id = BALE_H5_CALL(output, H5Gcreate2, group->group->id, group->name,
                             output->link_settings, settings, H5P_DEFAULT);
}

/* A dimension's scale takes its name, so NetCDF marks any other variable that has it. */
static void create_dataset(bale_hdf5_writer *self, bale_hdf5_member *member) {
    bale_hdf5_output *output = &self->output;
    const bool yields = bale_json_get(member->group->dimensions, member->name) &&
                        !(member->shared[0] && member->shared[0]->coordinate == member);
    bale_path link = {""};
    bale_text_append(link.text, sizeof link.text, "%s%s", yields ? "_nc4_non_coord_" : "",
                     member->name);
    member->output = output;
    member->type = bale_hdf5_member_type(self, member);
    const hid_t space = bale_hdf5_space(output, &member->shape, member->unlimited),
                settings = bale_hdf5_dataset_settings(output, member);
    member->id = BALE_H5_CALL(output, H5Dcreate2, member->group->id, link.text, member->type, space,
                              output->link_settings, settings, H5P_DEFAULT);
}

static void create_all(bale_hdf5_writer *self) {
    bale_hdf5_output *output = &self->output;
    for (int64_t i = 0; bale_build_ok(output->in) && i < self->count; i++) {
        bale_hdf5_member *member = &self->members[i];
        (member->form ? create_dataset : create_group)(self, member);
        bale_hdf5_output_sweep(output);
        bale_hdf5_write_attributes(output, member);
        bale_hdf5_blame(output->in, member);
    }
    for (int64_t i = 0; i < self->dimension_count; i++)
        if (!self->dimensions[i].coordinate)
            bale_hdf5_create_scale(output, &self->dimensions[i]);
    bale_hdf5_attach_scales(self);
}

static void begin(bale_saving *saving, bool is_netcdf) {
    bale_builder *in = &saving->in;
    bale_hdf5_writer *self = saving->own = bale_build_memory(in, 1, sizeof *self);
    if (!bale_saving_create_file(saving))
        return;
    *self = (bale_hdf5_writer){saving, .is_netcdf = is_netcdf};
    plan(self);
    bale_hdf5_output_open(&self->output, in, saving->file, is_netcdf);
    if (!bale_build_ok(in))
        return;
    bale_handle_lock();
    create_all(self);
    bale_handle_leave();
    for (int64_t i = 0; i < self->count; i++)
        if (self->members[i].form && self->members[i].form < BALE_MEMBER_TEXT)
            bale_hdf5_fill_values(saving, &self->members[i]);
}

void bale_netcdf_begin(bale_saving *saving) { begin(saving, true); }
void bale_hdf5_begin(bale_saving *saving) { begin(saving, false); }

static void close_id(hid_t id) {
    if (id > 0)
        bale_hdf5_close(id);
}

static void close_all(bale_hdf5_writer *self) {
    for (int64_t i = 0; i < self->dimension_count; i++)
        if (!self->dimensions[i].coordinate)
            close_id(self->dimensions[i].scale);
    for (const bale_hdf5_member *each = self->members + self->count - 1; each > self->members;
         each--) {
        if (each->has_default)
            BALE_H5_CALL(&self->output, H5Adelete, each->id, "_FillValue");
        close_id(each->id);
        close_id(each->type);
    }
    bale_hdf5_close_types(self);
}

void bale_hdf5_end(bale_saving *saving) {
    bale_builder *in = &saving->in;
    bale_hdf5_writer *self = saving->own;
    if (!self)
        return;
    for (int64_t i = 0; bale_build_ok(in) && i < self->count; i++) {
        if (self->members[i].form >= BALE_MEMBER_TEXT)
            bale_hdf5_write_rows(in, &self->members[i]);
        bale_hdf5_blame(in, &self->members[i]);
    }
    if (self->output.in) {
        bale_handle_lock();
        close_all(self);
        bale_handle_leave();
    }
    bale_hdf5_output_close(&self->output);
    for (int64_t i = 0; i < self->count; i++) {
        json_object_put(self->members[i].attributes);
        json_object_put(self->members[i].dimensions);
    }
}
