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

/* Gives the member at `path` the coordinates that it links to, and that fit it. */
void bale_follow_links(bale_builder *in, bale_labelled *array, const bale_finder *finder,
                       const char *path);

/* The last part of a path; and the path of a member in the same group. */
const char *bale_member_name(const char *path);
const char *bale_path_beside(bale_builder *in, const char *path, const char *name);

/* ---- siblings.c */

/* The members as of the builder's moment. */
bale_finder bale_finder_of(bale_dataset *dataset);

/* These are for a variable that no one else holds yet, and release it, and set it to null, if they
 * fail. The first is for a member. The second is for an array that was opened by itself, which may
 * yet lie in a Zarr group. `location` may be null. */
bale_status bale_label_member(bale_array **array, bale_dataset *dataset, const char *name,
                              bale_error *error);
bale_status bale_label_lone(bale_array **array, const char *location,
                            const bale_remote_options *remote, bale_error *error);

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

/* Gives the coordinates and bounds to write beside the arrays: each once, and only those that
 * `group` lacks, which may be null. An array takes the place of any member at its path. Refuses
 * coordinates and dimensions that differ under one name, except that a scalar gets another name.
 * With `unfinished`, more is to change in the same commit, so a dimension may change its length. */
bale_cf_variable *bale_lay_out(int64_t *added, bale_builder *in, bale_placed *arrays, int64_t count,
                               bale_dataset *group, bool unfinished);

/* The attributes of its copy, with its dimension names and links in place of any others. */
bale_attributes *bale_with_links(bale_builder *in, bale_attributes *attributes,
                                 const bale_placed *placed);

#endif
