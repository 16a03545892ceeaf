/* Interpolation to new values of an array's coordinates. */
#ifndef BALE_LABEL_INTERP_H
#define BALE_LABEL_INTERP_H

#include "label/positions.h"
#include "ops/window/window.h"

/* ---- nodes.c */

/* A place where an array has a layer. */
typedef struct bale_node {
    double at;
    int64_t layer;
} bale_node;

/* They rise. */
typedef struct bale_nodes {
    bale_node *all;
    int64_t count;
} bale_nodes;

/* Sorts the positions of the coordinate `name`, and fails if they are none, or one is missing or
 * repeated. There is room for one more node at each end. */
bale_nodes bale_sorted_nodes(bale_builder *in, const bale_positions *positions, const char *name);

/* Programs differ in which layers a place gets that lies on a node, and so in where NaNs spread. */
typedef enum bale_on_node {
    BALE_WITH_FORMER, /* SciPy's interp1d */
    BALE_WITH_NEXT,   /* SciPy's interpn */
    BALE_ALONE        /* NumPy's interp */
} bale_on_node;

typedef struct bale_interpolation {
    bool nearest, extrapolates;
    bale_array *fill; /* for what lies outside, in place of NaN; or null */
    bool regrids;     /* floats keep their dtype, and a place on a node gets that alone */
} bale_interpolation;

bale_tap bale_tap_at(const bale_nodes *nodes, double at, const bale_interpolation *options,
                     bale_on_node rule);

/* ---- interp.c */

/* The places to which one dimension goes. */
typedef struct bale_target {
    const char *dim;
    bale_labelled places; /* it becomes the coordinate of its name, and brings its own along */
    bale_nodes nodes;
    bale_positions at;
    const bale_dtype *node_dtype;
} bale_target;

/* Where `places` is no more than values, it gets the dimension and its coordinate's attributes. */
bale_target bale_target_of(bale_builder *in, const bale_labelled *array, const char *dim,
                           const bale_labelled *places);

/* Targets that share a dimension are points, and the others span a grid. */
bale_labelled bale_labelled_interp(bale_builder *in, const bale_labelled *array,
                                   const bale_target *targets, int count,
                                   const bale_interpolation *options);

/* ---- regrid.c */

/* The first of these that is there says where to go. */
typedef struct bale_new_grid {
    const bale_labelled *like;
    const bale_labelled *y, *x;
    double step;
} bale_new_grid;

/* Interpolates along the horizontal dimensions, with longitudes on a circle. */
bale_labelled bale_labelled_regrid(bale_builder *in, const bale_labelled *array,
                                   const bale_new_grid *grid, bool nearest);

#endif
