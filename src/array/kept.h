/* The values of a lazy node, stored so that later calls need not compute them again. plan/keep.h
 * decides which.
 *
 * A node never loses its inputs, since other threads may be reading them. It only gains a kept
 * result, which plans then read in its place. The variables that hold the node move on to that
 * result, so the node and its inputs go as soon as no other formula has them. */
#ifndef BALE_ARRAY_KEPT_H
#define BALE_ARRAY_KEPT_H

#include "array/chunked.h"

/* To its user it is as lazy as the node was. It also has the node's layout, codec and order of
 * axes, so that what is made of it is the same. */
typedef struct bale_kept {
    bale_array array;
    bale_array *values; /* stored; its one input */
    int64_t held;       /* of the budget's share for kept results */
    bale_traits traits; /* of `values` */
    bale_layout layout;
    bale_encoding encoding;         /* that a copy would take over; or zeros */
    int64_t strides[BALE_MAX_DIMS]; /* for graph/orient.h */
} bale_kept;

extern const bale_kind bale_kept_kind;

static inline const bale_kept *bale_as_kept(const bale_array *array) {
    return array->kind == &bale_kept_kind ? (const bale_kept *)array : NULL;
}

/* Null if there is no memory for it. */
bale_kept *bale_kept_new(const bale_array *node, bale_array *values);

/* A node's kept result. The first gives a reference, or null. The second retains it, unless the
 * node has one. */
bale_array *bale_result_of(bale_array *node);
bool bale_offer_result(bale_array *node, bale_array *result);
void bale_evict_result(bale_array *node);

/* A reference to the lazy node that a variable holds, itself or through a view; or null. */
bale_array *bale_variable_held(bale_array *array);

/* Takes one of the variables that hold `node`, or a view of it, off their list. Gives references to
 * it and to its version, or null if none is left. */
bale_array *bale_take_holder(bale_array **version, bale_array *node);

/* Gives a variable another version of the same values, unless it has left `version` meanwhile. */
void bale_variable_substitute(bale_array *array, bale_array *version, bale_array *substitute);

#endif
