/* Groups: named arrays and further groups, each with attributes. A .bale file is one, and so is a
 * Zarr group, or a NetCDF, HDF5, .npz or safetensors file. A name is a path below the group, such
 * as "model/wind".
 */
#ifndef BALE_GROUP_H
#define BALE_GROUP_H

#include "file.h"

BALE_BEGIN_DECLS

#define BALE_MAX_GROUP_DEPTH 32
#define BALE_MAX_TAG 255 /* bytes */

/* The name that an array has in a .bale file to which it was saved alone. */
#define BALE_LONE_ARRAY "array"

/* The attribute that has the names of an array's dimensions, in every format: a list of strings. */
#define BALE_DIMENSION_NAMES "_ARRAY_DIMENSIONS"

typedef struct bale_group bale_group;

/* Like `bale_open`, but sets whichever of the two the path names, and the other to null. Without
 * `array` that must be a group. With it, a file of BALE_LONE_ARRAY alone gives that.
 *
 * The files of a pattern are one read-only group, joined along their time. What has no time is
 * taken once, and must agree. Files that have no times, or are no groups, are as for
 * `bale_open_many`. */
BALE_API BALE_MUST_CHECK bale_status bale_open_any(bale_array **array, bale_group **group,
                                                   bale_context *context, const char *path,
                                                   const bale_open_options *options,
                                                   bale_error *error);

/* An empty group in memory, to fill and to save. */
BALE_API BALE_MUST_CHECK bale_status bale_group_new(bale_group **group, bale_context *context,
                                                    bale_error *error);

/* These two are for such a group, while no other thread uses it. They make the groups on the way to
 * `name`. The array stays live, and is not copied; the attributes are one JSON object, which may
 * have the member BALE_ATTRIBUTE_TYPES. */
BALE_API BALE_MUST_CHECK bale_status bale_group_add(bale_group *group, const char *name,
                                                    bale_array *array, bale_error *error);
BALE_API BALE_MUST_CHECK bale_status bale_group_set_attributes(bale_group *group, const char *name,
                                                               const char *json, bale_error *error);

/* Makes further use of the group fail with BALE_ERROR_VALUE; it must still be released. One from
 * `bale_open_any` also lets go of its file, which members that were taken earlier then open while
 * they read. As for `bale_close`, it may be null or closed, and in use by other threads. */
BALE_API void bale_group_close(bale_group *group);

/* Its arrays stay usable. Null is allowed. */
BALE_API void bale_group_release(bale_group *group);

/* "bale", "zarr", "netcdf", "hdf5", "npz", "safetensors", "tiff", "csv" or "memory". */
BALE_API const char *bale_group_format(const bale_group *group);

/* Gives how many members lie below it at any depth, and their names in natural order, each with its
 * NUL. The name of a group ends in a slash, and its members follow it. */
BALE_API BALE_MUST_CHECK bale_status bale_group_list(int64_t *count, bale_bytes *names,
                                                     bale_group *group, bale_error *error);

/* The same in the order in which they were added, for .bale, NetCDF, groups in memory, and HDF5
 * that tracks it. A group comes before its members, but others may lie between. */
BALE_API BALE_MUST_CHECK bale_status bale_group_list_as_added(int64_t *count, bale_bytes *names,
                                                              bale_group *group, bale_error *error);

/* Whether that list has the name, with or without a last slash. */
BALE_API BALE_MUST_CHECK bale_status bale_group_contains(bool *contains, bale_group *group,
                                                         const char *name, bale_error *error);

/* Sets whichever of the two the member is, and the other to null. Either pointer may be null, and
 * then a member of that sort fails with BALE_ERROR_KEY, like one that is not there. */
BALE_API BALE_MUST_CHECK bale_status bale_group_get(bale_array **array, bale_group **subgroup,
                                                    bale_group *group, const char *name,
                                                    bale_error *error);

/* The group's own, as one JSON object. */
BALE_API BALE_MUST_CHECK bale_status bale_group_attributes_json(bale_bytes *json, bale_group *group,
                                                                bale_error *error);

/* Their dtypes, as `bale_attribute_types_json` gives them. */
BALE_API BALE_MUST_CHECK bale_status bale_group_attribute_types_json(bale_bytes *json,
                                                                     bale_group *group,
                                                                     bale_error *error);

typedef struct bale_group_save_options {
    /* If set, it is told of each array of a type or with a codec that bale or the target lacks,
     * and that is left out. Otherwise such an array fails the call. */
    void (*skipped)(void *user, const char *name, const char *cause);
    void *user;
    /* For NetCDF and HDF5: the dimensions along which other programs can append, up to a null.
     * Without the list, that is the time in NetCDF. */
    const char *const *unlimited;
    uint64_t reserved[6]; /* zero */
} bale_group_save_options;

/* Copies all of a group to a file or a Zarr store, which appears whole or not at all. The arrays of
 * a group in memory bring their coordinates, which must be equal where they have one name. The
 * storage's chunks, blocks and shards apply to the arrays that have as many dimensions, and its
 * dtype and lossy settings to those of floats that are no coordinates. A group of one array, apart
 * from coordinates, can be saved in any format. */
BALE_API BALE_MUST_CHECK bale_status bale_group_save(bale_group *group, const char *path,
                                                     const bale_storage *storage,
                                                     const bale_group_save_options *options,
                                                     bale_error *error);

/* As `bale_save_appending`, for all of its arrays. Those that lack `dim` must equal the file's. */
BALE_API BALE_MUST_CHECK bale_status bale_group_save_appending(bale_group *group, const char *path,
                                                               const char *dim,
                                                               const bale_storage *storage,
                                                               bale_error *error);

/* What a .b2nd or a TIFF keeps beside its array, as a group in memory: the coordinates and their
 * bounds, with all their attributes, and the global attributes. It is empty for any other array. */
BALE_API BALE_MUST_CHECK bale_status bale_embedded_group(bale_group **group, bale_array *array,
                                                         bool as_stored, bale_error *error);

/* `bale_check` of each member. For the root of a .bale file, that is also done at each tag. */
BALE_API BALE_MUST_CHECK bale_status bale_group_check(bool *covered, bale_group *group,
                                                      void (*found)(void *user,
                                                                    const bale_damage *damage),
                                                      void *user, bale_error *error);

/* ---- Changing a group that is open for writing. A .bale file can do all of this, and each call is
 * one commit, as in change.h. A Zarr group can put and remove members. Any other call fails with
 * BALE_ERROR_UNSUPPORTED.
 *
 * A handle to a member follows its name. If the member is removed, the handle keeps the values that
 * it last showed, and can no longer change them. */

/* These two store a copy in place of whatever has the name, which may be an operand. They make the
 * groups on the way to it. The storage is as for saving, but its path is not used. Without
 * one, putting a member under its own name does nothing, as after `group[name] += 1` in Python.
 * An array brings the coordinates that the group lacks, and those that it has must be equal. */
BALE_API BALE_MUST_CHECK bale_status bale_group_put(bale_group *group, const char *name,
                                                    bale_array *array, const bale_storage *storage,
                                                    bale_error *error);
BALE_API BALE_MUST_CHECK bale_status bale_group_put_group(bale_group *group, const char *name,
                                                          bale_group *source,
                                                          const bale_storage *storage,
                                                          const bale_group_save_options *options,
                                                          bale_error *error);

/* With all that lies below it. Fails with BALE_ERROR_KEY if there is no such member. */
BALE_API BALE_MUST_CHECK bale_status bale_group_remove(bale_group *group, const char *name,
                                                       bale_error *error);

/* As `bale_attribute_set_typed` and `bale_attribute_delete`, for the group's own. */
BALE_API BALE_MUST_CHECK bale_status bale_group_attribute_set(bale_group *group, const char *name,
                                                              const bale_dtype *dtype,
                                                              const char *json, bale_error *error);
BALE_API BALE_MUST_CHECK bale_status bale_group_attribute_delete(bale_group *group,
                                                                 const char *name,
                                                                 bale_error *error);

/* As `bale_begin`, for the whole file: this thread's changes through all groups and arrays that
 * come from the same `bale_open_any`, whenever they were taken, become one commit. The transactions
 * of those nest with it. End it through the handle that began it. */
BALE_API BALE_MUST_CHECK bale_status bale_group_begin(bale_group *group, bale_error *error);
BALE_API BALE_MUST_CHECK bale_status bale_group_commit(bale_group *group, bale_error *error);
BALE_API void bale_group_rollback(bale_group *group);

/* A read-only group that goes on showing the latest commit, as `bale_snapshot` does for one array.
 * `group` may be read-only, and must not be in a transaction of this thread. */
BALE_API BALE_MUST_CHECK bale_status bale_group_snapshot(bale_group **snapshot, bale_group *group,
                                                         bale_error *error);

/* Gives back all space of the file that neither its latest commit nor a tag needs. */
BALE_API BALE_MUST_CHECK bale_status bale_group_compact(bale_group *group, bale_error *error);

/* Keeps the latest commit of the whole file readable, by the `tag` of the open options, until it is
 * untagged. Nothing is copied. It fails if the tag is taken, and within a transaction. */
BALE_API BALE_MUST_CHECK bale_status bale_group_tag(bale_group *group, const char *tag,
                                                    bale_error *error);

/* Fails with BALE_ERROR_KEY if there is no such tag. What is open at the tag stays readable. */
BALE_API BALE_MUST_CHECK bale_status bale_group_untag(bale_group *group, const char *tag,
                                                      bale_error *error);

typedef struct bale_log_entry {
    const char *tag; /* null for the latest commit */
    int64_t commit;  /* its number, which grows with each */
    int64_t time;    /* of the commit, in nanoseconds since 1970 */
    uint64_t reserved[3];
} bale_log_entry;

/* Gives `count` of those at the start of `entries`: the latest commit, and then each tag. The group
 * may be read-only. */
BALE_API BALE_MUST_CHECK bale_status bale_group_log(int64_t *count, bale_bytes *entries,
                                                    bale_group *group, bale_error *error);

BALE_END_DECLS

#endif
