/* An array's elements in groups, by the values of keys or by bins of time. */
#ifndef BALE_LABEL_GROUPS_H
#define BALE_LABEL_GROUPS_H

#include "label/resampling.h"
#include "ops/reduce/statistics.h"

enum { BALE_MAX_GROUP_KEYS = 4 };

/* There is a group for each combination of the keys' labels, in C order. Some may be empty. */
typedef struct bale_grouper {
    bale_axes axes;    /* of the array, along which the keys vary */
    bale_array *codes; /* along those: each element's group, or `count` if it is in none */
    int64_t count;
    int key_count;
    bale_coordinate labels[BALE_MAX_GROUP_KEYS]; /* the index of each new dimension */

    const int64_t *present; /* the codes that occur, in ascending order */
    int64_t present_count;
} bale_grouper;

/* Each key has a name, and some of the array's dimensions. */
bale_grouper bale_group_by_keys(bale_builder *in, const bale_labelled *array,
                                const bale_labelled *keys, int count);
bale_grouper bale_group_by_time(bale_builder *in, const bale_labelled *array, int axis,
                                const bale_bins *bins);

/* `bale_build_reduce` for each code that is present. The request's axes include the grouper's. They
 * are all kept, and the groups lie along the first of the grouper's. */
bale_array *bale_reduce_present(bale_builder *in, const bale_grouper *grouper, const char *name,
                                bale_array *values, const bale_reduce_request *request);

/* Likewise the first or the last element of each, or with `skips` the one that is not missing. */
bale_array *bale_pick_present(bale_builder *in, const bale_grouper *grouper, bale_array *values,
                              bool last, bool skips);

/* Labels what those two gave for `array`, after any axis of quantiles. Empty groups are missing. */
bale_labelled bale_labelled_groups(bale_builder *in, const bale_grouper *grouper,
                                   const bale_labelled *array, bale_array *present, bale_axes axes,
                                   const char *function);

/* `other` has a dimension with the name of the only key. This gives, for each element of `array`,
 * what `other` has for its group. */
bale_labelled bale_spread_groups(bale_builder *in, const bale_grouper *grouper,
                                 const bale_labelled *array, const bale_labelled *other);

#endif
