#include "format/netcdf/hdf5/file.h"

#include "array/json.h"
#include "format/netcdf/hdf5/attributes.h"
#include "format/netcdf/hdf5/links.h"
#include "format/netcdf/hdf5/tree.h"

#include <strings.h>

static bale_status list(bale_names *names, bale_dataset *dataset, bale_error *error) {
    bale_hdf5_file *self = (bale_hdf5_file *)dataset;
    bale_status status = bale_handle_enter(self->handle, error);
    if (status == BALE_OK)
        status = bale_hdf5_list(names, self, error);
    bale_handle_leave();
    return status;
}

static bale_status read_group(json_object **attributes, bale_ids *opened, bale_hdf5_file *self,
                              const char *name, bale_error *error) {
    hid_t group;
    BALE_TRY(bale_handle_enter(self->handle, error));
    BALE_TRY(bale_hdf5_find(&group, &(bale_hdf5_search){self}, name, error));
    return bale_hdf5_is_group(bale_ids_keep(opened, group))
               ? bale_hdf5_attributes(attributes, self, group, error)
               : bale_no_such_member(error);
}

static bale_status attributes_of(bale_attributes **attributes, bale_dataset *dataset,
                                 const char *name, bale_error *error) {
    json_object *object = NULL;
    bale_ids opened = {0};
    bale_status status = bale_ids_close(
        &opened, read_group(&object, &opened, (bale_hdf5_file *)dataset, name, error));
    bale_handle_leave();
    if (status == BALE_OK)
        status = bale_attributes_of_object(attributes, dataset->context, object, error);
    json_object_put(object);
    return status;
}

static void destroy(bale_dataset *dataset) {
    bale_hdf5_file *self = (bale_hdf5_file *)dataset;
    bale_hdf5_tree_free(self->tree);
    bale_spool_release(self->spool);
    bale_dataset_release((bale_dataset *)self->handle);
}

static herr_t is_dimension(hid_t group, const char *name, const H5L_info_t *link, void *left) {
    if (--*(int *)left < 0)
        return -1;
    return link->type == H5L_TYPE_HARD &&
           bale_h5.H5Aexists_by_name(group, name, "_Netcdf4Dimid", H5P_DEFAULT) > 0;
}

/* Older versions of NetCDF mark only their dimensions, and the oldest nothing at all. */
static bool is_netcdf(hid_t file, const char *path) {
    const char *extension = strrchr(path, '.');
    return bale_h5.H5Aexists(file, "_NCProperties") > 0 ||
           bale_h5.H5Aexists(file, "_nc3_strict") > 0 ||
           (extension && strncasecmp(extension, ".nc", 3) == 0) ||
           bale_h5.H5Literate(file, H5_INDEX_NAME, H5_ITER_NATIVE, NULL, is_dimension,
                              &(int){256}) > 0;
}

static bale_status open_file(int64_t *id, const char *path, bale_error *error) {
    return bale_hdf5_checked(*id = bale_h5.H5Fopen(path, BALE_H5_READ_ONLY, H5P_DEFAULT), error);
}

bale_status bale_hdf5_open(bale_opened *opened, const bale_opening *opening, bale_error *error) {
    static const bale_handle_type handle_type = {
        {.destroy = bale_handle_destroy}, open_file, bale_hdf5_close};
    static const bale_dataset_type hdf5 = {"hdf5",        list,    bale_hdf5_open_array,
                                           attributes_of, destroy, .ordered = true},
                                   netcdf = {"netcdf",      list,    bale_hdf5_open_array,
                                             attributes_of, destroy, .ordered = true};
    BALE_TRY(bale_hdf5_load(error));
    BALE_TRY(bale_dataset_new(&opened->dataset, opening->file->context, &hdf5,
                              sizeof(bale_hdf5_file), error));
    bale_hdf5_file *self = (bale_hdf5_file *)opened->dataset;
    self->is_local = opening->local_path != NULL;
    self->spool = opening->one_of_many ? bale_spool_retain(opening->spool) : NULL;
    bale_dataset *handle = NULL;
    bale_status status = bale_handle_new(&handle, &handle_type, opening, error);
    self->handle = (bale_handle *)handle;
    BALE_TRY(status);
    status = bale_handle_enter(self->handle, error);
    self->is_netcdf = status == BALE_OK && is_netcdf(self->handle->id, self->handle->path);
    bale_handle_leave();
    self->dataset.type = self->is_netcdf ? &netcdf : &hdf5;
    return status;
}
