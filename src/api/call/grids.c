#include "api/call/grids.h"

#include "label/handle.h"
#include "label/transform.h"
#include "ops/barrier.h"

#include <math.h>

void bale_require_same_grid(bale_invocation *call, const char *name, int axis) {
    bale_builder *in = call->in;
    const bale_argument *given[] = {bale_parameter(call, NULL), bale_parameter(call, name)};
    bale_labelled both[2];
    for (int i = 0; i < 2; i++)
        if (given[i]->type != BALE_ARGUMENT_ARRAY || !bale_arguments_may_have_labels(given[i], 1))
            return;
    for (int i = 0; i < 2; i++)
        both[i] = bale_labelled_of(in, given[i]->array);
    bale_extents shape = both[0].data.values->shape;
    bale_named *other = &both[1].data;
    const int ndim = other->values->shape.ndim;
    if (!bale_build_ok(in) || (axis >= 0 && axis + ndim > shape.ndim))
        return;
    if (axis >= 0) {
        other->values = bale_build_align(in, other->values, axis, shape.ndim);
        memmove(other->dims + axis, other->dims, (size_t)ndim * sizeof *other->dims);
        memset(other->dims, 0, (size_t)axis * sizeof *other->dims);
    }
    if (bale_shape_broadcast(&shape, &other->values->shape))
        bale_shared_labels(in, both, 2, &shape, -1);
}

/* The evenly spaced coordinate of an axis. The step is 0 if it has no such one. */
typedef struct ruler {
    const bale_coordinate *index;
    double first, step, length;
} ruler;

static ruler ruler_of(bale_builder *in, const bale_labelled *array, int axis) {
    ruler self = {bale_index_of(array, axis),
                  .length = (double)array->data.values->shape.length[axis]};
    if (!self.index || self.length < 2 || !bale_is_real(self.index->named.values->dtype))
        return self;
    const double *first = bale_build_values(
        in, bale_build_range(in, self.index->named.values, 0, 0, 1), BALE_FLOAT64);
    self.first = first ? *first : 0;
    self.step = first ? bale_even_step(in, &self.index->named) : 0;
    return self;
}

static void put_ruler(bale_builder *in, bale_labelled *result, int axis, const ruler *old,
                      double first, double step) {
    bale_coordinate made = {old->index->named, .by_position = old->index->by_position};
    bale_array *counter = bale_build_counter(in, result->data.values->shape.length[axis], 0, 1);
    made.named.values =
        BALE_BINARY(in, add,
                    BALE_BINARY(in, multiply, bale_build_cast(in, counter, BALE_FLOAT64),
                                bale_build_number(in, bale_float(step))),
                    bale_build_number(in, bale_float(first)));
    made.named.attributes = bale_result_attributes(in, &(bale_labelled){old->index->named}, 1,
                                                   made.named.values, "interp");
    bale_put_coordinate(in, result, &made);
}

/* The centres of the outer pixels stay where they are; or with `grid_mode`, their outer edges. */
static void zoom(bale_invocation *call, bale_labelled *result, const bale_labelled *array) {
    const bool by_edges = bale_get_flag(call, "grid_mode");
    const bale_extents *shape = &result->data.values->shape;
    for (int axis = 0; axis < shape->ndim; axis++) {
        if (shape->length[axis] == array->data.values->shape.length[axis])
            continue;
        const ruler old = ruler_of(call->in, array, axis);
        const double gaps = fmax((double)shape->length[axis] - !by_edges, 1),
                     step = old.step * (old.length - !by_edges) / gaps;
        if (old.step != 0)
            put_ruler(call->in, result, axis, &old,
                      old.first + (by_edges ? (step - old.step) / 2 : 0), step);
    }
}

/* The centre stays. A quarter turn swaps the sides of a pixel, and other angles leave a regular
 * grid only if those are equal. */
static void rotate(bale_invocation *call, bale_labelled *result, const bale_labelled *array) {
    bale_builder *in = call->in;
    const bale_extents *shape = &result->data.values->shape;
    const double angle = fabs(fmod(bale_number_value(bale_get_number(call, "angle")), 180));
    const bale_axes axes = bale_get_axes(NULL, call, "axes", shape->ndim);
    const int plane[] = {__builtin_ctz(axes), 31 - __builtin_clz(axes)};
    if (angle == 0)
        return;
    const ruler old[] = {ruler_of(in, array, plane[0]), ruler_of(in, array, plane[1])};
    const bool square = fabs(fabs(old[0].step) - fabs(old[1].step)) <= 1e-6 * fabs(old[0].step);
    const bool regular = old[0].step != 0 && old[1].step != 0 && (square || angle == 90) &&
                         bale_same_attribute(in, old[0].index->named.attributes,
                                             old[1].index->named.attributes, "units");
    for (int i = 0; i < 2; i++) {
        const double length = (double)shape->length[plane[i]],
                     step = copysign(old[!i].step, old[i].step),
                     centre = old[i].first + old[i].step * (old[i].length - 1) / 2;
        if (regular && square && length == old[i].length)
            continue;
        bale_drop_coordinates_along(in, result, array->data.dims[plane[i]]);
        if (regular)
            put_ruler(in, result, plane[i], &old[i], centre - step * (length - 1) / 2, step);
    }
}

void bale_resample_coordinates(bale_invocation *call, bale_labelled *result,
                               const bale_labelled *array) {
    const bool zooms = bale_is_given(call, "zoom");
    if (!bale_build_ok(call->in) || (!zooms && !bale_is_given(call, "angle")))
        return;
    result->disputed = array->disputed;
    (zooms ? zoom : rotate)(call, result, array);
}
