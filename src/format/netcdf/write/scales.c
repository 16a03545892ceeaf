/* Dimensions, as HDF5's dimension scales. A scale is a dataset that lists the axes which use it,
 * and each array lists its scales. HDF5's own functions rewrite those lists for every axis; here
 * each is written once.
 *
 * NetCDF numbers its dimensions, and gives one without a coordinate a scale that has no values.
 * Plain HDF5 has the names of axes as their labels. */
#include "format/netcdf/write/writer.h"

#include "base/memory.h"

typedef struct user {
    hobj_ref_t dataset;
    int32_t axis;
} user;

typedef struct scale {
    hobj_ref_t reference;
    user *users;
    int64_t count;
} scale;

void bale_hdf5_create_scale(bale_hdf5_output *output, bale_shared_dimension *self) {
    const hid_t settings =
        bale_hdf5_object_settings(output, *bale_h5w.H5P_CLS_DATASET_CREATE_ID_g, false);
    if (self->unlimited)
        BALE_H5_CALL(output, H5Pset_chunk, settings, 1, &(hsize_t){1});
    const hid_t space =
        bale_hdf5_space(output, &(bale_extents){1, {self->length}}, self->unlimited);
    self->scale =
        BALE_H5_CALL(output, H5Dcreate2, self->group->id, self->name, *bale_h5.H5T_IEEE_F32LE_g,
                     space, output->link_settings, settings, H5P_DEFAULT);
    bale_hdf5_output_sweep(output);
}

static void write_numbers(bale_hdf5_output *output, hid_t object, const char *name,
                          const bale_extents *shape, const int32_t *numbers) {
    if (output->is_netcdf)
        bale_hdf5_write_attribute(output, object, name, *bale_h5w.H5T_STD_I32LE_g, shape, numbers);
}

static void write_labels(bale_hdf5_output *output, const bale_hdf5_member *member) {
    const char *labels[BALE_MAX_DIMS];
    bool any = false;
    for (int axis = 0; axis < member->shape.ndim; axis++) {
        labels[axis] = member->dims[axis] ? member->dims[axis] : "";
        any |= member->dims[axis] != NULL;
    }
    if (any)
        bale_hdf5_write_attribute(output, member->id, "DIMENSION_LABELS",
                                  bale_hdf5_text_type(output, H5T_VARIABLE),
                                  &(bale_extents){1, {member->shape.ndim}}, (const void *)labels);
}

static void list_scales(bale_hdf5_writer *writer, scale *scales, const bale_hdf5_member *member) {
    bale_hdf5_output *output = &writer->output;
    const bale_extents shape = {1, {member->shape.ndim}};
    int32_t numbers[BALE_MAX_DIMS];
    hvl_t lists[BALE_MAX_DIMS];
    for (int axis = 0; axis < member->shape.ndim; axis++) {
        numbers[axis] = (int32_t)(member->shared[axis] - writer->dimensions);
        lists[axis] = (hvl_t){1, &scales[numbers[axis]].reference};
    }
    write_numbers(output, member->id, "_Netcdf4Coordinates", &shape, numbers);
    if (member->shared[0]->coordinate == member)
        return;
    hobj_ref_t own = 0;
    BALE_H5_CALL(output, H5Rcreate, &own, member->id, ".", H5R_OBJECT, -1);
    for (int axis = 0; axis < member->shape.ndim; axis++) {
        scale *used = &scales[numbers[axis]];
        used->users[used->count].dataset = own;
        used->users[used->count++].axis = axis;
    }
    bale_hdf5_write_attribute(output, member->id, "DIMENSION_LIST",
                              BALE_H5_OPEN(output, H5Tvlen_create, *bale_h5.H5T_STD_REF_OBJ_g),
                              &shape, lists);
}

static void describe(bale_hdf5_output *output, const bale_shared_dimension *self, int32_t number,
                     const scale *lists) {
    static const char sort[] = "DIMENSION_SCALE";
    char bare[96] = "";
    bale_text_append(bare, sizeof bare,
                     "This is a netCDF dimension but not a netCDF variable.%10lld",
                     (long long)self->length);
    const char *name = self->coordinate ? self->name : bare;
    bale_hdf5_write_text(output, self->scale, "CLASS", sort, sizeof sort);
    bale_hdf5_write_text(output, self->scale, "NAME", name, strlen(name) + 1);
    write_numbers(output, self->scale, "_Netcdf4Dimid", &(bale_extents){0}, &number);
    if (!lists->count)
        return;
    const hid_t type = BALE_H5_OPEN(output, H5Tcreate, H5T_COMPOUND, sizeof(user));
    BALE_H5_CALL(output, H5Tinsert, type, "dataset", offsetof(user, dataset),
                 *bale_h5.H5T_STD_REF_OBJ_g);
    BALE_H5_CALL(output, H5Tinsert, type, "dimension", offsetof(user, axis),
                 *bale_h5w.H5T_STD_I32LE_g);
    bale_hdf5_write_attribute(output, self->scale, "REFERENCE_LIST", type,
                              &(bale_extents){1, {lists->count}}, lists->users);
}

void bale_hdf5_attach_scales(bale_hdf5_writer *writer) {
    bale_hdf5_output *output = &writer->output;
    bale_builder *in = output->in;
    scale *scales = bale_build_memory(in, writer->dimension_count + 1, sizeof *scales);
    for (int64_t i = 0; bale_build_ok(in) && i < writer->dimension_count; i++) {
        bale_shared_dimension *each = &writer->dimensions[i];
        each->scale = each->coordinate ? each->coordinate->id : each->scale;
        scales[i].users = bale_build_memory(in, each->users + 1, sizeof(user));
        BALE_H5_CALL(output, H5Rcreate, &scales[i].reference, each->scale, ".", H5R_OBJECT, -1);
    }
    for (int64_t i = 0; bale_build_ok(in) && i < writer->count; i++) {
        const bale_hdf5_member *member = &writer->members[i];
        if (member->shared[0])
            list_scales(writer, scales, member);
        if (!writer->is_netcdf)
            write_labels(output, member);
        bale_hdf5_output_sweep(output);
    }
    for (int64_t i = 0; bale_build_ok(in) && i < writer->dimension_count; i++) {
        describe(output, &writer->dimensions[i], (int32_t)i, &scales[i]);
        bale_hdf5_output_sweep(output);
    }
}
