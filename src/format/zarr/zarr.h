/* Zarr, in versions 2 and 3. */
#ifndef BALE_FORMAT_ZARR_ZARR_H
#define BALE_FORMAT_ZARR_ZARR_H

#include "format/dataset.h"
#include "format/staging.h"

/* Leaves `opened` empty if there is no array or group at `prefix`. */
bale_status bale_zarr_open(bale_opened *opened, bale_store *store, const char *prefix,
                           const bale_open_options *options, bale_error *error);

/* The prefix of the topmost array or group among the keys of a zip file. False if there is none. */
bool bale_zarr_find_root(bale_path *prefix, const bale_names *keys);

/* A new store, or a new member of a group. It grows in a hidden folder, and then appears whole. */
typedef struct bale_zarr_staging {
    bale_context *context;
    bale_storage storage; /* with the version that it has */
    bale_staging place;
    bale_store *store; /* of the staged folder, or a draft */
    bale_path prefix;  /* in that, of the caller's own root */
    struct bale_zarr_staging *earlier;
    bool is_guest; /* it adds to the folder of an earlier one, which puts that in place */
} bale_zarr_staging;

/* `name` lies below the storage's path, and may be empty. Groups that are missing on the way are
 * made too. `earlier` is the last one that this thread has begun and not ended, or null: those that
 * need the same new group stage it together. */
bale_status bale_zarr_begin(bale_zarr_staging *staging, bale_context *context, const char *name,
                            const bale_storage *storage, bale_zarr_staging *earlier,
                            bale_error *error);

/* The same below a key of a store without paths. */
bale_status bale_zarr_begin_in(bale_zarr_staging *staging, bale_store *store, const char *key,
                               const char *name, const bale_storage *storage, bale_error *error);

bale_status bale_zarr_add_group(bale_zarr_staging *staging, const char *name,
                                const bale_attributes *attributes, bale_error *error);

/* Gives a variable of `dtype` that takes after `model`, and whose every chunk is to be written
 * once. `constant`, unless it is null, is the value that all of them will have. */
bale_status bale_zarr_add_array(bale_array **array, bale_zarr_staging *staging, const char *name,
                                bale_state model, const bale_storage *storage,
                                const bale_value *constant, bale_error *error);

/* Puts it in place if `status` is BALE_OK, and otherwise discards it and returns that. */
bale_status bale_zarr_end(bale_zarr_staging *staging, bale_status status, bale_error *error);

/* Removes an array or a group, and refuses a folder that is or holds anything else. */
bale_status bale_zarr_remove(bale_context *context, const char *path, bale_error *error);

#endif
