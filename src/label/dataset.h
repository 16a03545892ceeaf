/* Between labelled arrays and CF datasets, where each coordinate is an array of its own, and
 * attributes link them by name:
 *
 *     t(time, lat)       coordinates = "height"   grid_mapping = "crs"
 *     time(time)         bounds = "time_bnds"
 *     time_bnds(time, nv), lat(lat), height(), crs()
 *
 * To save several labelled arrays as one dataset, add their handles to a group in memory, and save
 * that. */
#ifndef BALE_LABEL_DATASET_H
#define BALE_LABEL_DATASET_H

#include "format/dataset.h"
#include "label/handle.h"

/* Has the rest of its dataset, on an array that is alone in its file. */
#define BALE_EMBEDDED "_xarray"

/* An array of a dataset. Its state has its links, and is borrowed from a builder. */
typedef struct bale_cf_variable {
    const char *name; /* its path in the dataset */
    bale_state state;
    bool replaces; /* a member that the group has */
} bale_cf_variable;

/* ---- links.c */

/* Gives the physical state of the member at `path`, borrowed; without a version if there is none
 * that can be read. */
typedef struct bale_finder {
    bale_state (*find)(bale_builder *in, void *user, const char *path);
    void *user;
} bale_finder;

/* The member at `path`, with its links; without values if the finder has none. */
bale_named bale_find_named(bale_builder *in, const bale_finder *finder, const char *path);

/* The member that `name` means to the one at `from`: by its path if it has a slash, and otherwise
 * the nearest in that one's group and those above. Sets `*path`, unless that is null. */
bale_named bale_find_linked(const char **path, bale_builder *in, const bale_finder *finder,
                            const char *from, const char *name);

/* NetCDF keeps strings as characters along a last axis. This joins those, if it has such. */
bale_named bale_joined_characters(bale_builder *in, const bale_named *named);

/* Gives the member at `path` the coordinates that it links to, and that fit it. */
void bale_follow_links(bale_builder *in, bale_labelled *array, const bale_finder *finder,
                       const char *path);

/* The text of `bounds` or `climatology`; null if it has neither. */
const char *bale_bounds_link(bale_builder *in, const bale_attributes *attributes);

/* The last part of a path; the path of a member in the same group; and whether two lie in one. */
const char *bale_member_name(const char *path);
const char *bale_path_beside(bale_builder *in, const char *path, const char *name);
bool bale_lie_together(const char *a, const char *b);

/* ---- siblings.c */

/* Takes over a state's version and attributes, until the builder is finished. The second is for
 * stored numbers that are borrowed, and gives what they mean. */
bale_state bale_build_state(bale_builder *in, bale_state state);
bale_state bale_build_physical(bale_builder *in, bale_state stored);

/* The members as of the builder's moment. */
bale_finder bale_finder_of(bale_dataset *dataset);

/* Whether any of them names a dimension or another array. */
bool bale_has_links(const bale_attributes *attributes);

/* These are for a variable that no one else holds yet, and release it, and set it to null, if they
 * fail. The first is for a member. The second is for an array that was opened by itself, which may
 * yet lie in a Zarr group; its `location` and `options` may be null. */
bale_status bale_label_member(bale_array **array, bale_dataset *dataset, const char *path,
                              bale_error *error);
bale_status bale_label_lone(bale_array **array, const char *location,
                            const bale_open_options *options, bale_error *error);

/* The dataset in which those find its coordinates, borrowed from the builder; or null. */
bale_dataset *bale_dataset_around(const char **path, bale_builder *in, bale_array *variable);

/* ---- embedded.c: the attribute BALE_EMBEDDED. */

typedef struct bale_embedded {
    const char *name; /* of the array; may be null */
    bale_attributes *global;
    bale_cf_variable *others; /* with stored numbers */
    int64_t count;
} bale_embedded;

/* Empty if the attribute is absent. What is damaged in it is left out. */
bale_embedded bale_read_embedded(bale_builder *in, const bale_attributes *attributes);
bale_finder bale_finder_in(bale_embedded *embedded);

/* Computes the others. */
bale_attributes *bale_with_embedded(bale_builder *in, bale_attributes *attributes,
                                    const bale_embedded *embedded);

/* ---- layout.c */

/* A labelled array that is to be a member. */
typedef struct bale_placed {
    const char *path;
    bale_labelled array;
    /* These are set. */
    struct bale_links {
        const char *coordinates, *grid_mapping, *bounds; /* each may be null */
    } links;
    bool is_coordinate; /* of one of them */
} bale_placed;

bool bale_has_coordinate_or_bounds(const bale_labelled *array, const char *name);

/* Gives the coordinates and bounds to write beside the arrays: each once, and only those that
 * `group` lacks, which may be null. An array takes the place of any member at its path. Refuses
 * coordinates and dimensions that differ under one name, except that a scalar gets another name.
 * With `unfinished`, more is to change in the same commit, so a dimension may change its length. */
bale_cf_variable *bale_lay_out(int64_t *added, bale_builder *in, bale_placed *arrays, int64_t count,
                               bale_dataset *group, bool unfinished);

/* The attributes of its copy, with its dimension names and links in place of any others. */
bale_attributes *bale_with_links(bale_builder *in, bale_attributes *attributes,
                                 const bale_placed *placed);

/* ---- appending.c */

/* The rows that each of `members` gets from `source`, in its own order of axes and units; null for
 * those that do not lie along `dim`. The names of both are paths, and the members have their links.
 * Refuses whatever would not make one dataset of the two. */
bale_array **bale_rows_to_append(bale_builder *in, const bale_named *members, int64_t count,
                                 const bale_named *source, int64_t source_count, const char *dim);

#endif
