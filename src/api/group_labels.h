/* A group as a CF dataset. `names` are all of its members, as `bale_group_members` lists them. */
#ifndef BALE_API_GROUP_LABELS_H
#define BALE_API_GROUP_LABELS_H

#include "api/group.h"
#include "label/dataset.h"

/* For `bale_is_coordinate`. Put it even if this fails. */
bale_status bale_group_coordinate_names(json_object **coordinates, const bale_names *names,
                                        bale_group *group, bale_error *error);

/* Its only array, or the only one that is no coordinate; otherwise null. It is one of `names`. */
bale_status bale_group_data_variable(const char **name, const bale_names *names, bale_group *group,
                                     bale_error *error);

typedef struct bale_group_layout {
    bale_placed *arrays; /* those that open, in the order of `names` */
    int64_t count;
    /* Whether any has labels that its attributes do not spell out. Only then is the rest set. */
    bool labelled;
    bale_cf_variable *added;
    int64_t added_count;
    bale_attributes *global; /* what the files that they come from agree on */
} bale_group_layout;

bale_group_layout bale_lay_out_group(bale_builder *in, bale_group *group, const bale_names *names);

/* For the caller's own array in a group in memory. If it has no coordinates, but links to some
 * there, a snapshot that has those takes its place; or null, if this fails. */
bale_status bale_label_borrowed(bale_array **array, bale_dataset *dataset, const char *path,
                                bale_error *error);

/* ---- group_table.c */

/* A column for each of its data variables, borrowed from the builder. Null unless there are
 * several, and all have numbers along the same one dimension. */
bale_array *bale_group_as_table(bale_builder *in, bale_group *group);

/* ---- append.c */

/* What `rows` and its coordinates are as members of a dataset, if it is to be at `path`. `finder`
 * may be null, or else tells which of those lie in groups above. */
bale_named *bale_as_members(int64_t *count, bale_builder *in, const bale_labelled *rows,
                            const char *path, const bale_finder *finder);

/* Appends to the members below `prefix`, which the names of `source` lack. The member `except`,
 * unless that is null, is only checked, and the caller appends to it in the same transaction. */
void bale_append_members(bale_builder *in, bale_dataset *dataset, const char *prefix,
                         const bale_named *source, int64_t count, const char *dim,
                         const char *except);

/* ---- coordinate_changes.c */

/* Call it within a transaction on a variable, before `delta` layers are added at `position`, or
 * removed if it is negative. It changes the coordinates in the variable's file likewise, or fails;
 * and drops those in memory. `rows` is the handle that the caller gave, or null. */
bale_status bale_resize_coordinates(bale_array *array, int axis, int64_t position, int64_t delta,
                                    bale_array *rows, bale_error *error);

/* Call it before a user's transaction ends. If that is the outermost, it fails where an array has
 * changed its length and its coordinate has not. */
bale_status bale_check_resized(bale_repository *repository, bale_context *context,
                               bale_error *error);

#endif
