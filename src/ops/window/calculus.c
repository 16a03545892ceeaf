#include "ops/window/calculus.h"

#include "ops/barrier.h"
#include "ops/reduce/statistics.h"
#include "ops/reshape/shapes.h"

typedef struct samples {
    bale_builder *in;
    bale_array *values;
    int axis;
    bale_array *steps; /* of float64: along `axis`, or one number if they are even */
} samples;

static bale_array *layers(const samples *self, bale_array *array, int64_t start, int64_t count) {
    return array->shape.ndim ? bale_build_range(self->in, array, self->axis, start, start + count)
                             : array;
}

/* The slope of the parabola through three neighbours, at the first, the middle or the last. */
static bale_array *parabolas(const samples *self, int64_t start, int64_t count, int place) {
    bale_builder *in = self->in;
    bale_array *x[] = {BALE_UNARY(in, negative, layers(self, self->steps, start, count)),
                       bale_build_number(in, bale_float(0)),
                       layers(self, self->steps, start + 1, count)};
    bale_array *sum = NULL;
    for (int term = 0; term < 3; term++) {
        bale_array *a = x[(term + 1) % 3], *b = x[(term + 2) % 3];
        bale_array *above = BALE_BINARY(
            in, subtract, BALE_BINARY(in, subtract, BALE_WITH(in, multiply, x[place], 2), a), b);
        bale_array *below = BALE_BINARY(in, multiply, BALE_BINARY(in, subtract, x[term], a),
                                        BALE_BINARY(in, subtract, x[term], b));
        bale_array *part =
            BALE_BINARY(in, multiply, layers(self, self->values, start + term, count),
                        BALE_BINARY(in, divide, above, below));
        sum = sum ? BALE_BINARY(in, add, sum, part) : part;
    }
    return sum;
}

/* The slope between layers that are `apart`, with the step at `start` between all of them. */
static bale_array *chords(const samples *self, int64_t start, int64_t count, int apart) {
    bale_builder *in = self->in;
    const double *step = bale_build_values(in, layers(self, self->steps, start, 1), BALE_FLOAT64);
    bale_array *rise = BALE_BINARY(in, subtract, layers(self, self->values, start + apart, count),
                                   layers(self, self->values, start, count));
    return BALE_BINARY(in, divide, rise,
                       bale_build_number(in, bale_float(step ? apart * *step : 1)));
}

bale_array *bale_build_gradient(bale_builder *in, bale_array *values, int axis, bale_array *steps,
                                int edge_order) {
    const int64_t length = values->shape.length[axis], last = length - 1 - edge_order;
    values = bale_is_whole(values->dtype) ? bale_build_cast(in, values, BALE_FLOAT64) : values;
    steps = bale_build_cast(in, steps, BALE_FLOAT64);
    const bool even = !steps->shape.ndim ||
                      bale_build_holds(in, bale_build_neighbours(in, BALE_OP_equal, steps, 0));
    const samples self = {in, values, axis,
                          even ? bale_build_squeeze(in, steps, ~0U)
                               : bale_build_align(in, steps, axis, values->shape.ndim)};
    bale_array *parts[] = {
        edge_order == 1 ? chords(&self, 0, 1, 1) : parabolas(&self, 0, 1, 0),
        even ? chords(&self, 0, length - 2, 2) : parabolas(&self, 0, length - 2, 1),
        edge_order == 1 ? chords(&self, last, 1, 1) : parabolas(&self, last, 1, 2)};
    for (int i = 0; bale_is_number(values->dtype) && i < 3; i++)
        parts[i] = bale_build_cast(in, parts[i], values->dtype);
    return bale_build_concatenate(in, parts, 3, axis);
}

/* Each element counts for half of the steps on both sides of it, so it is read once. */
bale_array *bale_build_trapezoid(bale_builder *in, bale_array *values, int axis,
                                 bale_array *steps) {
    const int64_t length = values->shape.length[axis];
    bale_extents shape = steps->shape;
    shape.length[axis] = bale_max(length - 1, 0);
    bale_array *halves = bale_build_broadcast(in, BALE_WITH(in, divide, steps, 2), &shape);
    shape.length[axis] = 1;
    bale_array *zero = bale_build_full(in, halves->dtype, &shape, bale_int(0));
    bale_array *widths =
        BALE_BINARY(in, add, bale_build_concatenate(in, (bale_array *[]){zero, halves}, 2, axis),
                    bale_build_concatenate(in, (bale_array *[]){halves, zero}, 2, axis));
    values = length > 1 ? values : bale_build_range(in, values, axis, 0, 0);
    return bale_build_reduced(in, "sum", BALE_BINARY(in, multiply, values, widths),
                              bale_axis_set(axis));
}
