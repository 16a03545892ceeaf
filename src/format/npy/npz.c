#include "format/npy/npz.h"

#include "format/npy/npy.h"
#include "store/object_file.h"

typedef struct npz {
    bale_dataset dataset;
    bale_store *zip;
    bale_spool *spool;
    bale_names names;
} npz;

static bale_status list(bale_names *names, bale_dataset *dataset, bale_error *error) {
    const npz *self = (npz *)dataset;
    for (int64_t i = 0; i < self->names.count; i++)
        BALE_TRY(bale_names_add(names, dataset->context, error, "%s", self->names.items[i]));
    return BALE_OK;
}

static bale_status open_member(bale_array **array, bale_dataset *dataset, const char *name,
                               bale_error *error) {
    const npz *self = (npz *)dataset;
    bale_path key = {""};
    bale_file *file;
    bale_text_append(key.text, sizeof key.text, "%s.npy", name);
    BALE_TRY(bale_object_file_open(&file, self->zip, key.text, self->spool, error));
    const bale_status status =
        file ? bale_npy_open(array, file, error) : bale_no_such_member(error);
    bale_file_release(file);
    return status;
}

static void destroy(bale_dataset *dataset) {
    npz *self = (npz *)dataset;
    bale_names_free(&self->names);
    bale_spool_release(self->spool);
    bale_store_release(self->zip);
}

bale_status bale_npz_open(bale_dataset **dataset, bale_store *zip, const bale_names *keys,
                          bale_spool *spool, bale_error *error) {
    static const bale_dataset_type type = {"npz", list, open_member, NULL, destroy};
    BALE_TRY(bale_dataset_new(dataset, zip->context, &type, sizeof(npz), error));
    npz *self = (npz *)*dataset;
    self->zip = bale_store_retain(zip);
    self->spool = bale_spool_retain(spool);
    for (int64_t i = 0; i < keys->count; i++) {
        const char *key = keys->items[i], *dot = strrchr(key, '.');
        if (dot && dot > key && strcmp(dot, ".npy") == 0 && strncmp(key, "__MACOSX/", 9) != 0)
            BALE_TRY(
                bale_names_add(&self->names, zip->context, error, "%.*s", (int)(dot - key), key));
    }
    if (keys->count && !self->names.count)
        return BALE_FAIL(error, BALE_ERROR_UNSUPPORTED,
                         "it is a zip file with neither .npy files nor a Zarr store");
    return BALE_OK;
}
