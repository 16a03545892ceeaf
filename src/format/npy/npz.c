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

static bool is_npy(const char *key) {
    const char *dot = strrchr(key, '.');
    return dot && dot > key && strcmp(dot, ".npy") == 0 && strncmp(key, "__MACOSX/", 9) != 0;
}

/* NumPy writes an empty zip file for no arrays. A compressed member is unpacked to the spool when
 * it is first read. */
static bale_status open_zip(bale_opened *opened, bale_store *zip, const bale_opening *opening,
                            bale_error *error) {
    static const bale_dataset_type type = {"npz", list, open_member, NULL, destroy};
    const bale_names *keys = opening->keys;
    bool known = keys && !keys->count;
    for (int64_t i = 0; keys && i < keys->count; i++)
        known |= is_npy(keys->items[i]);
    if (!known)
        return BALE_OK;
    BALE_TRY(bale_dataset_new(&opened->dataset, zip->context, &type, sizeof(npz), error));
    npz *self = (npz *)opened->dataset;
    self->zip = bale_store_retain(zip);
    self->spool = bale_spool_retain(opening->spool);
    for (int64_t i = 0; i < keys->count; i++)
        if (is_npy(keys->items[i]))
            BALE_TRY(bale_names_add(&self->names, zip->context, error, "%.*s",
                                    (int)(strlen(keys->items[i]) - strlen(".npy")),
                                    keys->items[i]));
    return bale_open_scipy(opened, opening->file->path, error);
}

const bale_driver bale_npz_driver = {.name = "npz",
                                     .extension = ".npz",
                                     .can = BALE_FORMAT_GROUPS | BALE_FORMAT_DEFLATE |
                                            BALE_FORMAT_SPARSE,
                                     .dtypes = BALE_DTYPES_NUMPY,
                                     .open_store = open_zip,
                                     .begin = bale_npz_begin,
                                     .end = bale_npz_end,
                                     .preview = bale_npz_preview};
