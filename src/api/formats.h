/* The table of file formats, and what opening and saving share. */
#ifndef BALE_API_FORMATS_H
#define BALE_API_FORMATS_H

#include "api/api.h"
#include "format/dataset.h"

/* Makes the array at `storage->path`, and gives it. */
typedef bale_status bale_format_store(bale_array **result, bale_state source,
                                      const bale_storage *storage, bale_error *error);

/* Snapshots with names, and the attributes of them all, which may be null. */
typedef struct bale_archive {
    bale_names names;
    bale_array **arrays;
    const bale_attributes *attributes;
    bool deflate;
} bale_archive;

typedef bale_status bale_archive_writer(bale_file *file, const bale_archive *archive,
                                        bale_error *error);

typedef struct bale_format {
    const char *name;
    const char *magic;
    /* For a format without one magic: tells it by the first 16 bytes, or by more of the file. */
    bool (*matches)(const uint8_t *start, bale_file *file);
    /* Null if it was left out of the build. */
    bale_status (*open)(bale_opened *opened, const bale_opening *opening, bale_error *error);
    const char *extension; /* for saving */
    bale_format_store *store;
    bale_archive_writer *archive; /* for a format that holds a group in one file */
} bale_format;

bale_status bale_format_by_content(const bale_format **format, bale_file *file, bale_error *error);

/* Null if no format that bale writes has that extension. */
const bale_format *bale_format_by_name(const char *path);

/* Splits a path into a Zarr store and a name in it, which may be empty. False if it leads into no
 * store. */
bool bale_split_zarr_path(bale_path *root, bale_path *name, const char *path);

/* Stores an array as what it is, dense or composite: in `buffer`, at the path, or in memory. */
bale_status bale_store_own(bale_array **result, bale_state source, const bale_storage *storage,
                           bale_file *buffer, bale_error *error);

/* The latest commit of a frame or a bundle. */
bale_status bale_read_own(bale_state *state, bale_file *file, bale_error *error);

bale_format_store bale_store_frame, bale_store_npy, bale_store_csv, bale_store_tsv, bale_store_zarr,
    bale_store_mtx, bale_store_npz, bale_store_safetensors;
bale_archive_writer bale_write_npz, bale_write_safetensors;

/* For a format without chunks: checks the storage, and makes the file that will be published. */
bale_status bale_create_plain(bale_file **file, bale_context *context, const bale_storage *storage,
                              bale_error *error);

/* Writes all to a created file, and gives the array that it then holds. */
typedef bale_status bale_plain_writer(bale_array **result, bale_file *file, bale_state source,
                                      bale_error *error);
bale_status bale_store_plain(bale_array **result, bale_state source, const bale_storage *storage,
                             bale_plain_writer *write, bale_error *error);

bale_status bale_save_archive(bale_group *group, const bale_format *format,
                              const bale_storage *storage, const bale_group_save_options *options,
                              bale_error *error);

/* Fails the builder if a target with this storage cannot hold the snapshot. */
typedef void bale_target_check(bale_builder *in, bale_array *array, const bale_storage *storage);

/* Sets `*array` to null for a member that the options skip. */
bale_status bale_member_to_save(bale_array **array, bale_group *group, const char *name,
                                bale_target_check *check, const bale_storage *storage,
                                const bale_group_save_options *options, bale_error *error);

/* Finishes the builder, and gives a read-only variable for what a file holds. */
bale_status bale_hand_out_fixed(bale_array **result, bale_builder *in, bale_array *array,
                                const char *path);

bale_status bale_open_mtx(bale_opened *opened, const bale_opening *opening, bale_error *error);

/* Puts a sparse array in the place of the dataset, if that is one of SciPy's .npz files. */
bale_status bale_open_scipy(bale_opened *opened, const char *path, bale_error *error);

/* Adds the members of such a file. The archive has room for `BALE_SCIPY_MEMBERS`. */
#define BALE_SCIPY_MEMBERS 6
void bale_add_scipy_members(bale_builder *in, bale_archive *archive, bale_array *sparse);
void bale_archive_add(bale_builder *in, bale_archive *archive, const char *name, bale_array *array);

struct bale_group {
    bale_dataset *dataset; /* only between `bale_group_enter` and `bale_group_leave` */
    const char *path;      /* for messages */
    bale_context *context;
    const char *format;
    bale_gate gate;
    bale_holdings *holdings; /* of the group that opening gave; they go with the dataset */
    bale_lineage *origin;    /* null in memory */
    size_t origin_length;    /* of the prefix of the group that opening gave */
    char prefix[];           /* empty, or it ends in a slash */
};

bale_status bale_group_of(bale_group **group, bale_dataset *dataset, const char *path,
                          const char *name, bale_error *error);

/* Fails if the group is closed. Otherwise closing it waits for the leave, which gives `status`. */
bale_status bale_group_enter(bale_group *group, bale_error *error);
bale_status bale_group_leave(bale_group *group, bale_status status);

/* All below it, in order, with the groups that only the names of their members imply. */
bale_status bale_group_members(bale_names *names, bale_group *group, bale_error *error);

bale_status bale_group_attributes(bale_attributes **attributes, bale_group *group, const char *name,
                                  bale_error *error);

/* Its only array. If it has several, the error lists them. */
bale_status bale_group_only_array(bale_array **array, bale_group *group, bale_error *error);

/* `bale_open`, for one of many files that share `spool` and `holdings`. It has no origin, but
 * gives the stamp for one. */
bale_status bale_open_one_of_many(bale_array **array, uint64_t *stamp, bale_context *context,
                                  const char *path, const bale_open_options *options,
                                  bale_spool *spool, bale_holdings **holdings, bale_error *error);

/* Cuts "::name" off the path, unless a local file has all of that as its name. Gives the name. */
const char *bale_split_name_off(bale_path *path, bale_context *context, const char *given);

#endif
