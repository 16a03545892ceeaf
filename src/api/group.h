/* What opening and saving need of groups. */
#ifndef BALE_API_GROUP_H
#define BALE_API_GROUP_H

#include "api/api.h"
#include "format/dataset.h"

struct bale_group {
    bale_dataset *dataset; /* only between `bale_group_enter` and `bale_group_leave` */
    const char *path;      /* for messages */
    bale_context *context;
    const char *format;
    bale_repository *repository; /* the dataset's, which a transaction needs even after closing */
    bale_gate gate;
    bale_holdings *holdings; /* of the group that opening gave; they go with the dataset */
    bool read_only;          /* it was opened so, and neither it nor its members write to those */
    bale_lineage *origin;    /* null in memory */
    size_t origin_length;    /* of the prefix of the group that opening gave */
    char prefix[];           /* empty, or it ends in a slash */
};

bale_status bale_group_of(bale_group **group, bale_dataset *dataset, const char *path,
                          const char *name, bale_error *error);

/* Fails if the group is closed. Otherwise closing it waits for the leave, which gives `status`. */
bale_status bale_group_enter(bale_group *group, bale_error *error);
bale_status bale_group_leave(bale_group *group, bale_status status);

/* The same for one whose members can be saved and removed. */
bale_status bale_group_enter_to_change(bale_group *group, bale_error *error);

/* The name within the dataset, without a slash at either end. The second sets that, and fails
 * unless it is one that a member can have. */
bale_path bale_group_full_name(const bale_group *group, const char *name);
bale_status bale_group_member_name(bale_path *full, const bale_group *group, const char *name,
                                   bale_error *error);

/* All below it, in order, with the groups that only the names of their members imply. */
bale_status bale_group_members(bale_names *names, bale_group *group, bale_error *error);
bale_status bale_group_members_as_added(bale_names *names, bale_group *group, bale_error *error);

bale_status bale_group_attributes(bale_attributes **attributes, bale_group *group, const char *name,
                                  bale_error *error);

/* Another handle to it, which shows one commit throughout if its format has such. */
bale_status bale_group_pin(bale_group **pinned, bale_group *group, bale_error *error);

/* `bale_group_get` for an array, but one that a group in memory was given is that very handle. */
bale_status bale_group_array(bale_array **array, bale_group *group, const char *name,
                             bale_error *error);

/* As `bale_group_set_attributes`. It retains them. */
bale_status bale_group_describe(bale_group *group, const char *name, bale_attributes *attributes,
                                bale_error *error);

/* Its only array, apart from coordinates and an image's coarser levels. If it has several, the
 * error lists them. */
bale_status bale_group_only_array(bale_array **array, bale_group *group, bale_error *error);

/* `bale_open` or `bale_open_any`, for one of many files that share `spool` and `holdings`. It has
 * no origin, but gives the stamp for one. */
bale_status bale_open_one_of_many(bale_array **array, bale_group **group, uint64_t *stamp,
                                  bale_context *context, const char *path,
                                  const bale_open_options *options, bale_spool *spool,
                                  bale_holdings **holdings, bale_error *error);

/* `bale_open_any` of a pattern. */
bale_status bale_open_pattern(bale_array **array, bale_group **group, bale_context *context,
                              const char *pattern, const bale_open_options *options,
                              bale_error *error);

/* Cuts "::name" off the path, unless a local file has all of that as its name. Gives the name. */
const char *bale_split_name_off(bale_path *path, bale_context *context, const char *given);

#endif
