/* The functions of `ndimage` that find regions, measure them, and give distances within them. */
#include "ops/image/regions.h"

#include "api/call/grids.h"
#include "api/call/image.h"
#include "ops/barrier.h"
#include "ops/image/measure.h"
#include "ops/reshape/shapes.h"

#include <math.h>

/* The parameter "structure", which has `axes`, with all of the mask's axes. Null for None. */
static bale_array *get_structure(bale_invocation *call, int ndim, bale_axes axes, bool of_three) {
    bale_array *structure = bale_get_optional(call, "structure");
    if (!structure)
        return NULL;
    bool fits = structure->shape.ndim == __builtin_popcount(axes);
    for (int axis = 0; axis < structure->shape.ndim; axis++)
        fits &= of_three ? structure->shape.length[axis] == 3 : structure->shape.length[axis] % 2;
    if (!fits)
        return BALE_REFUSE(call->in, BALE_ERROR_VALUE,
                           "the structure has shape %s, but needs %d axes of %s",
                           bale_format_shape(&structure->shape).text, __builtin_popcount(axes),
                           of_three ? "length 3" : "odd lengths");
    return bale_build_expand(call->in, structure, bale_all_axes(ndim) & ~axes);
}

static bale_array *get_mask(bale_invocation *call) {
    bale_array *mask = bale_get_array(call, NULL);
    return bale_is_real(mask->dtype)
               ? mask
               : BALE_REFUSE(call->in, BALE_ERROR_TYPE, "the input must be real, not %s",
                             mask->dtype->name);
}

static bale_array *label(bale_invocation *call) {
    bale_builder *in = call->in;
    bale_array *mask = get_mask(call);
    const bale_dtype *dtype = bale_get_dtype(call, "output");
    const bale_axes axes = bale_all_axes(mask->shape.ndim);
    bale_array *structure = get_structure(call, mask->shape.ndim, axes, true);
    int64_t count;
    bale_array *labels = bale_build_components(in, &count, mask, structure, axes);
    bale_array *last = bale_build_full(in, BALE_INT64, &(bale_extents){0}, bale_int(count));
    if (dtype) {
        /* A float that holds the last two holds all. */
        bale_array *two = bale_build_list(in, BALE_INT64, (int64_t[]){count - !!count, count}, 2);
        if (!bale_build_holds(in, BALE_BINARY(in, equal, bale_build_cast(in, two, dtype), two)))
            BALE_REFUSE(in, BALE_ERROR_VALUE,
                        "there are %lld regions, too many for an output of %s", (long long)count,
                        dtype->name);
        labels = bale_build_cast(in, labels, dtype);
    }
    bale_expect(call, 2);
    bale_give(call, labels);
    bale_give(call, last);
    return NULL;
}

static bale_array *fill_holes(bale_invocation *call) {
    bale_builder *in = call->in;
    bale_array *mask = get_mask(call);
    const bale_dtype *dtype = bale_get_dtype(call, "output");
    const bale_axes axes = bale_get_axes(NULL, call, "axes", mask->shape.ndim);
    bale_array *structure = get_structure(call, mask->shape.ndim, axes, false);
    if (!bale_build_holds(in, BALE_WITH(in, equal, bale_get_array(call, "origin"), 0)))
        BALE_REFUSE(in, BALE_ERROR_VALUE, "the structure must be centred, with the origin 0");
    if (structure && bale_build_ok(in) &&
        !bale_build_item(in, bale_build_ravel(in, bale_build_cast(in, structure, BALE_BOOL)),
                         bale_array_size(structure) / 2))
        BALE_REFUSE(in, BALE_ERROR_VALUE, "the structure must include its centre");
    return bale_build_cast(in, bale_build_fill_holes(in, mask, structure, axes),
                           dtype ? dtype : BALE_BOOL);
}

static bale_array *distance_transform(bale_invocation *call) {
    bale_builder *in = call->in;
    bale_array *mask = bale_get_array(call, NULL);
    mask = mask->shape.ndim ? mask : bale_build_expand(in, mask, 1);
    const int ndim = mask->shape.ndim;
    double sampling[BALE_MAX_DIMS];
    for (int axis = 0; axis < ndim; axis++)
        sampling[axis] = 1;
    if (bale_is_given(call, "sampling"))
        bale_get_per_axis(sampling, call, "sampling", ndim);
    for (int axis = 0; axis < ndim; axis++)
        if (!(sampling[axis] > 0 && isfinite(sampling[axis])))
            BALE_REFUSE(in, BALE_ERROR_VALUE, "the sampling must be positive, not %g",
                        sampling[axis]);
    const bool wants_distances = bale_get_flag(call, "return_distances"),
               wants_indices = bale_get_flag(call, "return_indices");
    if (!wants_distances && !wants_indices)
        BALE_REFUSE(in, BALE_ERROR_VALUE, "return_distances or return_indices must be true");
    if (bale_is_given(call, "distances") || bale_is_given(call, "indices"))
        BALE_REFUSE(in, BALE_ERROR_TYPE, "it fills no arrays; assign its results to them");
    if (!bale_build_ok(in))
        return bale_build_nothing(in);
    bale_array *nearest[BALE_MAX_DIMS];
    bale_build_nearest(in, nearest, mask, sampling);
    bale_array *distances = bale_build_distances(in, nearest, ndim, sampling);
    if (!wants_indices)
        return distances;
    bale_array *indices = bale_build_cast(in, bale_build_stack(in, nearest, ndim, 0), BALE_INT32);
    if (!wants_distances)
        return indices;
    bale_expect(call, 2);
    bale_give(call, distances);
    bale_give(call, indices);
    return NULL;
}

static bale_array *find_objects(bale_invocation *call) {
    return bale_build_bounding_boxes(call->in, bale_get_array(call, NULL),
                                     bale_get_integer(call, "max_label"));
}

enum { SUM, MEAN, VARIANCE, DEVIATION, LEAST, GREATEST, CENTRE };

static bale_array *measure(bale_invocation *call) {
    static const char *const names[] = {"sum", "mean", "var", "std", "min", "max"};
    const bale_measured what = {bale_get_array(call, NULL), bale_get_optional(call, "labels"),
                                bale_get_optional(call, "index")};
    bale_require_same_grid(call, "labels", -1);
    return call->entry->variant == CENTRE
               ? bale_build_centres(call->in, what)
               : bale_build_measure(call->in, names[call->entry->variant], what);
}

#define ROW(name, signature, summary, ...)                                                         \
    { {"ndimage." name, signature, summary}, BALE_ALL_KINDS(DENSIFY), __VA_ARGS__ }
#define MEASURE(name, what, variant)                                                               \
    ROW(name, "input, labels=None, index=None", what " of each region in `index`.", measure,       \
        variant)

const bale_entry bale_region_entries[] = {
    ROW("label", "input, structure=None, output=None",
        "Numbers the connected regions, and counts them. It reads the input now.", label,
        .labels = BALE_LABELS_SAME_AXES),
    ROW("binary_fill_holes", "input, structure=None, output=None, origin=0, *, axes=None",
        "Fills what is not connected to the border. It reads the input now.", fill_holes,
        .labels = BALE_LABELS_SAME_AXES),
    ROW("distance_transform_edt",
        "input, sampling=None, return_distances=True, return_indices=False, distances=None, "
        "indices=None",
        "The Euclidean distance from each element to the nearest zero.", distance_transform,
        .labels = BALE_LABELS_SAME_AXES),
    ROW("find_objects", "input, max_label=0", "The bounding box of each label from 1 on.",
        find_objects),
    MEASURE("sum_labels", "The sum", SUM),
    MEASURE("mean", "The mean", MEAN),
    MEASURE("variance", "The variance", VARIANCE),
    MEASURE("standard_deviation", "The standard deviation", DEVIATION),
    MEASURE("minimum", "The least element", LEAST),
    MEASURE("maximum", "The greatest element", GREATEST),
    MEASURE("center_of_mass", "The centre of mass", CENTRE),
    {{NULL}}};
