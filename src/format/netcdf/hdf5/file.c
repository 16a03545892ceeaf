#include "format/netcdf/hdf5/file.h"

#include "array/json.h"
#include "format/netcdf/hdf5/attributes.h"
#include "format/netcdf/hdf5/driver.h"
#include "format/netcdf/hdf5/links.h"
#include "format/netcdf/hdf5/tree.h"

#include <strings.h>

static void close_file(bale_handle *handle) {
    bale_hdf5_file *self = (bale_hdf5_file *)((char *)handle - offsetof(bale_hdf5_file, handle));
    for (int i = 0; i < BALE_HDF5_KEPT && self->kept[i].id; i++)
        bale_hdf5_close(self->kept[i].id);
    memset(self->kept, 0, sizeof self->kept);
    if (self->id)
        bale_hdf5_close(self->id);
    self->id = 0;
}

/* Each request tells of a change on a server. */
bale_status bale_hdf5_enter(bale_hdf5_file *self, bale_error *error) {
    bale_file *own = self->handle.file;
    const bale_status status = own->remote ? BALE_OK : bale_file_check_unchanged(own, error);
    bale_handle_lock();
    bale_hdf5_driver_serve(&self->inputs);
    BALE_TRY(status);
    bale_handle_use(&self->handle);
    if (self->id)
        return BALE_OK;
    hid_t id;
    BALE_TRY(bale_hdf5_driver_open(&id, self->inputs.names.items[0], error));
    self->id = id;
    return BALE_OK;
}

bale_status bale_hdf5_leave(bale_hdf5_file *self, bale_status status, bale_error *error) {
    const bale_status failure = bale_hdf5_driver_failure(error);
    if (failure != BALE_OK)
        close_file(&self->handle);
    bale_hdf5_driver_serve(NULL);
    bale_handle_leave();
    return failure != BALE_OK ? failure : status;
}

bale_status bale_hdf5_object_of(bale_hdf5_object *object, const bale_hdf5_file *self, hid_t id,
                                bale_error *error) {
    bale_hdf5_identity identity, root;
    BALE_TRY(bale_hdf5_identify(&root, self->id, error));
    BALE_TRY(bale_hdf5_identify(&identity, id, error));
    *object = (bale_hdf5_object){0, identity.address};
    if (identity.file == root.file)
        return BALE_OK;
    char name[BALE_MAX_PATH] = "";
    BALE_H5_TRY(bale_h5.H5Fget_name(id, name, sizeof name), error);
    object->input = bale_hdf5_inputs_find(&self->inputs, name);
    return object->input >= 0 ? BALE_OK : bale_file_was_changed(name, error);
}

static bale_status open_object(hid_t *id, const bale_hdf5_file *self, bale_hdf5_object object,
                               bale_error *error) {
    hid_t root;
    BALE_TRY(bale_hdf5_driver_open(&root, self->inputs.names.items[object.input], error));
    *id = bale_h5.H5Rdereference2(root, H5P_DEFAULT, H5R_OBJECT, &object.address);
    const bale_status status = bale_hdf5_checked(*id, error);
    bale_hdf5_close(root);
    return status;
}

bale_status bale_hdf5_borrow(hid_t *data, bale_hdf5_file *self, bale_hdf5_object object,
                             bale_error *error) {
    struct bale_hdf5_kept *kept = self->kept, *const last = kept + BALE_HDF5_KEPT - 1;
    while (kept < last && memcmp(&kept->object, &object, sizeof object) != 0)
        kept++;
    *data = kept->id;
    if (!*data || memcmp(&kept->object, &object, sizeof object) != 0) {
        BALE_TRY(open_object(data, self, object, error));
        if (kept->id)
            bale_hdf5_close(kept->id);
    }
    memmove(self->kept + 1, self->kept, (size_t)(kept - self->kept) * sizeof *kept);
    *self->kept = (struct bale_hdf5_kept){object, *data};
    return BALE_OK;
}

static bale_status list(bale_names *names, bale_dataset *dataset, bale_error *error) {
    bale_hdf5_file *self = (bale_hdf5_file *)dataset;
    bale_status status = bale_hdf5_enter(self, error);
    if (status == BALE_OK)
        status = bale_hdf5_list(names, self, error);
    return bale_hdf5_leave(self, status, error);
}

static bale_status read_group(json_object **attributes, bale_ids *opened, bale_hdf5_file *self,
                              const char *name, bale_error *error) {
    hid_t group;
    BALE_TRY(bale_hdf5_enter(self, error));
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
    status = bale_hdf5_leave((bale_hdf5_file *)dataset, status, error);
    if (status == BALE_OK)
        status = bale_attributes_of_object(attributes, dataset->context, object, error);
    json_object_put(object);
    return status;
}

static void destroy(bale_dataset *dataset) {
    bale_hdf5_file *self = (bale_hdf5_file *)dataset;
    bale_hdf5_tree_free(self->tree);
    bale_spool_release(self->spool);
    bale_handle_end(&self->handle);
    bale_hdf5_inputs_free(&self->inputs);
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

bale_status bale_hdf5_open(bale_opened *opened, const bale_opening *opening, bale_error *error) {
    static const bale_dataset_type hdf5 = {"hdf5",        list,    bale_hdf5_open_array,
                                           attributes_of, destroy, .ordered = true},
                                   netcdf = {"netcdf",      list,    bale_hdf5_open_array,
                                             attributes_of, destroy, .ordered = true};
    BALE_TRY(bale_hdf5_load(error));
    BALE_TRY(bale_dataset_new(&opened->dataset, opening->file->context, &hdf5,
                              sizeof(bale_hdf5_file), error));
    bale_hdf5_file *self = (bale_hdf5_file *)opened->dataset;
    self->spool = opening->one_of_many ? bale_spool_retain(opening->spool) : NULL;
    bale_handle_start(&self->handle, opening->file, close_file);
    BALE_TRY(bale_hdf5_inputs_start(&self->inputs, opening, error));
    const bale_status status = bale_hdf5_enter(self, error);
    self->is_netcdf = status == BALE_OK && is_netcdf(self->id, opening->file->path);
    self->dataset.type = self->is_netcdf ? &netcdf : &hdf5;
    return bale_hdf5_leave(self, status, error);
}
