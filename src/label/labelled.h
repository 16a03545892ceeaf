/* Labels: what an array's axes are, and where and when its elements lie, by the CF conventions.
 *
 * A labelled array is xarray's DataArray: bare values, a name for each axis, attributes, and
 * coordinates. Labels are resolved where a function is called. The graph and the executor never see
 * them.
 *
 * All here are plain values that live as long as the builder that made them. A function copies its
 * argument, changes the copy and returns that. After a failure it returns something harmless. */
#ifndef BALE_LABEL_LABELLED_H
#define BALE_LABEL_LABELLED_H

#include "array/json.h"
#include "graph/arrange.h"

/* xarray's Variable. Its attributes describe its values, and have no links to other arrays:
 * `_ARRAY_DIMENSIONS`, `coordinates`, `bounds` and `grid_mapping` are made again on saving. */
typedef struct bale_named {
    const char *name;                /* may be null for data */
    bale_array *values;              /* a snapshot of physical values */
    const char *dims[BALE_MAX_DIMS]; /* null for an axis without a name */
    bale_attributes *attributes;
} bale_named;

/* Its dimensions are among those of its array. It is the index of a dimension if it has that one
 * alone, and its name. Times are as the file has them: datetime64, or numbers with `units` and
 * `calendar` (label/times.h). A projection is a coordinate without dimensions, whose attributes are
 * a CF grid mapping (label/projection.h). */
typedef struct bale_coordinate {
    bale_named named;
    bale_named bounds; /* with one more axis, the last; or without values */
    bool by_position; /* NumPy's spelling has sliced it, so where it disagrees it is only dropped */
} bale_coordinate;

/* How the operators line an array up with another. */
typedef enum bale_spelling {
    BALE_AS_OPENED,   /* nothing has said yet */
    BALE_BY_POSITION, /* NumPy's spelling has moved, dropped or sliced its axes */
    BALE_BY_NAME      /* it comes from one of xarray's methods */
} bale_spelling;

typedef struct bale_labelled {
    bale_named data;
    const bale_coordinate *coordinates;
    int count;
    bale_attributes *global; /* of the file that it comes from */
    bale_spelling spelling;
    /* The dimensions whose coordinates disagreed, each between newlines; or null. They take none
     * from a later operand, which would give `a[2:] - a[1:-1] + a[:-2]` those of `a[:-2]`. */
    const char *disputed;
} bale_labelled;

/* ---- handle.c */

/* Any handle as of the builder's moment. One without labels gives its values and attributes. */
bale_labelled bale_labelled_of(bale_builder *in, bale_array *handle);

/* A new handle with these values and labels, borrowed from the builder. */
bale_array *bale_build_handle(bale_builder *in, const bale_labelled *array);

/* ---- labelled.c */

static inline bale_labelled bale_unlabelled(bale_array *values) {
    return (bale_labelled){{.values = values}};
}

/* Whether any axis has a name; and whether all have. */
bool bale_has_dims(const bale_labelled *array);
bool bale_has_all_dims(const bale_named *named);

/* Whether both have the same dimensions, in the same order. */
bool bale_same_dims(const bale_named *a, const bale_named *b);

/* The first gives -1 if there is none. The second then fails, lists those that there are, and gives
 * 0. */
int bale_find_dim(const bale_named *named, const char *dim);
int bale_require_dim(bale_builder *in, const bale_labelled *array, const char *dim);

/* Null if there is none, for which the last also fails. */
const bale_coordinate *bale_find_coordinate(const bale_labelled *array, const char *name);
const bale_coordinate *bale_index_of(const bale_labelled *array, int axis);
const bale_coordinate *bale_require_coordinate(bale_builder *in, const bale_labelled *array,
                                               const char *name);

/* The first takes the place of any with its name. The last drops all that lie along `dim`. */
void bale_put_coordinate(bale_builder *in, bale_labelled *array, const bale_coordinate *coordinate);
void bale_drop_coordinate(bale_builder *in, bale_labelled *array, const char *name);
void bale_drop_coordinates_along(bale_builder *in, bale_labelled *array, const char *dim);

/* The same, and the dimension is disputed. */
void bale_dispute_dim(bale_builder *in, bale_labelled *array, const char *dim);
bool bale_is_disputed(const bale_labelled *array, const char *dim);

/* Whether its bounds, which it must have, have its shape and one more axis. */
bool bale_bounds_fit(const bale_coordinate *coordinate);

/* Drops the coordinates whose dimensions the array lacks, or has in other lengths. */
void bale_drop_misfits(bale_builder *in, bale_labelled *array);

/* A coordinate as an array of its own, with those of the others that fit it, as `t.lat` is. */
bale_labelled bale_coordinate_as_array(bale_builder *in, const bale_labelled *array,
                                       const bale_coordinate *coordinate);

/* ---- role.c */

/* What a coordinate measures, by its `axis`, `standard_name`, `units` or, failing those, name. */
typedef enum bale_axis_role {
    BALE_ROLE_OTHER,
    BALE_ROLE_TIME,
    BALE_ROLE_LATITUDE,
    BALE_ROLE_LONGITUDE,
    BALE_ROLE_Y,
    BALE_ROLE_X,
    BALE_ROLE_VERTICAL,
    BALE_ROLE_PROJECTION
} bale_axis_role;
static inline bool bale_is_horizontal(bale_axis_role role) {
    return role >= BALE_ROLE_LATITUDE && role <= BALE_ROLE_X;
}
bale_axis_role bale_role_of(bale_builder *in, const bale_named *coordinate);
bool bale_is_projection_coordinate(bale_builder *in, const bale_named *coordinate); /* quicker */
const bale_coordinate *bale_coordinate_with_role(bale_builder *in, const bale_labelled *array,
                                                 bale_axis_role role);

/* ---- indexing.c: these take the data, and each coordinate and its bounds, alike. */

/* `count` elements, `step` apart. */
bale_labelled bale_labelled_range(bale_builder *in, const bale_labelled *array, int axis,
                                  int64_t start, int64_t count, int64_t step);
/* Drops the axis, and leaves its coordinates without that dimension. */
bale_labelled bale_labelled_at(bale_builder *in, const bale_labelled *array, int axis,
                               int64_t index);
/* The indices are within the axis. Those that are evenly spaced give a range. */
bale_labelled bale_labelled_take(bale_builder *in, const bale_labelled *array, int axis,
                                 const int64_t *indices, int64_t count);
bale_labelled bale_labelled_permute(bale_builder *in, const bale_labelled *array, const int *order);

/* NumPy's spelling, of which `values` is the result: a view by `map`, or what a key selects. */
bale_labelled bale_labelled_viewed(bale_builder *in, const bale_labelled *array, bale_array *values,
                                   const bale_map *map);
bale_labelled bale_labelled_selected(bale_builder *in, const bale_labelled *array,
                                     bale_array *values, const bale_index *key, int count,
                                     bool orthogonal);

/* The same where `move` has picked or moved elements along one axis, which stays. */
typedef bale_array *bale_mover(bale_builder *in, bale_array *array, int axis, const void *how);
bale_labelled bale_labelled_moved(bale_builder *in, const bale_labelled *array, bale_array *values,
                                  int axis, bale_mover *move, const void *how);

/* Notes that NumPy's spelling has moved, dropped or sliced its axes. What is BALE_BY_NAME stays so
 * while all of them have names. */
void bale_spell_by_position(bale_labelled *array);

/* ---- results.c: the labels of what is computed from an array, less the attributes that this makes
 * untrue. `function` is NumPy's name, such as "mean" or "nanvar", and decides about the units. */

/* `values` lacks `axes`. */
bale_labelled bale_labelled_reduced(bale_builder *in, const bale_labelled *array,
                                    bale_array *values, bale_axes axes, const char *function);
/* As NumPy gives it, perhaps with `keepdims`, and after the axes of the quantiles' `q`. */
bale_labelled bale_labelled_reduced_by_position(bale_builder *in, const bale_labelled *array,
                                                bale_array *values, bale_axes axes, bool keepdims,
                                                const char *function);
/* `values` has all axes, but others along `axis`, whose coordinates are dropped: groups, say. */
bale_labelled bale_labelled_aggregated(bale_builder *in, const bale_labelled *array,
                                       bale_array *values, int axis, const char *function);
/* `values` has the same shape. */
bale_labelled bale_labelled_mapped(bale_builder *in, const bale_labelled *array, bale_array *values,
                                   const char *function);

/* The attributes that are true of an elementwise function of several operands, or of a join. */
bale_attributes *bale_result_attributes(bale_builder *in, const bale_labelled *operands,
                                        int64_t count, const bale_array *values,
                                        const char *function);

/* ---- grid.c */

/* Whether both have the same values: floats to within the rounding of float32, times exactly in
 * whatever units, and projections in whatever spelling. The answer is remembered. */
bool bale_same_coordinate(bale_builder *in, const bale_named *a, const bale_named *b);

/* Fails for two that are not the same, and names the way out. */
void bale_refuse_grids(bale_builder *in, const bale_named *a, const bale_named *b);

/* ---- shared.c */

/* The labels that the operands share once NumPy has broadcast them to `shape`, without values or
 * attributes. Refuses other grids. The coordinates along `joined`, unless that is -1, are left out.
 */
bale_labelled bale_shared_labels(bale_builder *in, const bale_labelled *operands, int64_t count,
                                 const bale_extents *shape, int joined);

/* `values` is their elementwise function by NumPy's rules, or they have been lined up by name. */
bale_labelled bale_labelled_combined(bale_builder *in, const bale_labelled *operands, int count,
                                     bale_array *values, const char *function);

/* ---- joined.c */

/* `values` has the parts one after another along `axis`, which is a new one if it `stacks`. */
bale_labelled bale_labelled_joined(bale_builder *in, const bale_labelled *parts, int64_t count,
                                   bale_array *values, int axis, bool stacks);

/* ---- broadcast.c: an operand without values, such as an open bound of `clip`, is left out. */

/* Whether an expression lines these up by name: one is BALE_BY_NAME, or two are as opened and
 * NumPy's rule fails on them. It refuses two as opened of which that would pair other dimensions.
 */
bool bale_goes_by_name(bale_builder *in, const bale_labelled *operands, int count);

/* Lines the operands up by name, as xarray does: each gets all the dimensions, in order of first
 * appearance, with a length of 1 for those that it lacks. Refuses other grids. Gives the labels
 * that they share, without values. An operand without dimensions stays as it is. */
bale_labelled bale_broadcast_by_name(bale_builder *in, bale_labelled *operands, int count);

/* The same as far as NumPy's rule needs it, for `bale_labelled_combined`, which checks the grids.
 */
void bale_line_up_by_name(bale_builder *in, bale_labelled *operands, int count);

/* An elementwise operation as NumPy does it. */
bale_labelled bale_labelled_apply_by_position(bale_builder *in, bale_op op,
                                              const bale_labelled *operands);

/* An elementwise operation, by name if `bale_goes_by_name`, and else as NumPy does it. Dates go
 * by their calendar (label/times.h). */
bale_labelled bale_labelled_apply(bale_builder *in, bale_op op, const bale_labelled *operands);

/* ---- attributes.c: the results are borrowed from the builder. */

/* Takes over a reference, until the builder is finished. */
bale_attributes *bale_build_attributes(bale_builder *in, bale_attributes *attributes);

/* Null if it is absent; or, for the second, no text. */
struct json_object *bale_attribute_value(bale_builder *in, const bale_attributes *attributes,
                                         const char *name);
const char *bale_text_attribute(bale_builder *in, const bale_attributes *attributes,
                                const char *name);

/* A null value removes the attribute. The first puts `value`. */
bale_attributes *bale_with_attribute(bale_builder *in, bale_attributes *attributes,
                                     const char *name, struct json_object *value);
bale_attributes *bale_with_text(bale_builder *in, bale_attributes *attributes, const char *name,
                                const char *text);

/* Without `names`, which end with a null. */
bale_attributes *bale_without_attributes(bale_builder *in, bale_attributes *attributes,
                                         const char *const *names);

/* Whether both lack an attribute, or have the same value for it; and all those that both have. */
bool bale_same_attribute(bale_builder *in, const bale_attributes *a, const bale_attributes *b,
                         const char *name);
bale_attributes *bale_common_attributes(bale_builder *in, bale_attributes *a, bale_attributes *b);

/* Formats a name, or the like. Empty after a failure. */
__attribute__((format(printf, 2, 3))) const char *bale_build_format(bale_builder *in,
                                                                    const char *format, ...);

#endif
