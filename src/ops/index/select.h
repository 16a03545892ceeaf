/* Selecting elements by index arrays and by masks. */
#ifndef BALE_OPS_INDEX_SELECT_H
#define BALE_OPS_INDEX_SELECT_H

#include "graph/arrange.h"

/* Each axis of an array either goes to an axis of the result, or has an index. */
typedef struct bale_selection {
    bale_array *array;
    bale_extents shape;
    int follows[BALE_MAX_DIMS];
    /* Each is int64 with the result's axes, and varies along none that is followed. */
    bale_array *index[BALE_MAX_DIMS];
    bale_axes local; /* the axes whose index moves one way, so that it meets each block once */
} bale_selection;

/* Negative indices count from the end, and one that is out of bounds fails when it is computed. */
bale_array *bale_build_gather(bale_builder *in, const bale_selection *selection);

/* The axes of an int64 `index` take the place of `axis`. */
bale_array *bale_build_take(bale_builder *in, bale_array *array, bale_array *index, int axis,
                            bool local);

/* Gives a user's index as int64. Unless it is both lazy and large, it is checked now, and `*local`
 * tells what was found. */
bale_array *bale_build_checked_index(bale_builder *in, bale_array *index, int axis, int64_t length,
                                     bool *local);

/* The elements, in C order, where a mask of their shape is true. It counts those now. */
bale_array *bale_build_choose(bale_builder *in, bale_array *array, bale_array *mask);

/* The positions in C order of the elements that are not zero. */
bale_array *bale_build_flatnonzero(bale_builder *in, bale_array *array);

/* Between positions in C order and an index for each axis. */
void bale_build_unravel(bale_builder *in, bale_array **indices, bale_array *positions,
                        const bale_extents *shape);

/* The sum of each index times its stride. */
bale_array *bale_build_offsets(bale_builder *in, bale_array *const *indices, const int64_t *strides,
                               int ndim);

/* The selection's indices for all axes, within bounds and none negative. */
void bale_selection_points(bale_builder *in, bale_array **indices, const bale_selection *selection);

/* A key with its basic part applied to an array, which may be live. */
typedef struct bale_parsed_key {
    bale_array *view;
    int count;
    struct bale_key_array {
        bale_array *array;
        int axis; /* the first that it indexes in the view */
    } arrays[BALE_MAX_DIMS];
    int place; /* of their axes in the result */
    bool orthogonal;
} bale_parsed_key;

bool bale_parse_key(bale_builder *in, bale_parsed_key *parsed, bale_array *array,
                    const bale_index *key, int count, bool orthogonal);
bool bale_key_selection(bale_builder *in, bale_selection *selection, const bale_parsed_key *key);

/* What a key selects from a snapshot. */
bale_array *bale_build_indexed(bale_builder *in, const bale_parsed_key *key);

#endif
