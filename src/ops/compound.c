#include "ops/compound.h"

#include "ops/order.h"
#include "ops/select.h"
#include "ops/shapes.h"
#include "ops/statistics.h"

typedef struct sorting {
    bale_builder *in;
    int axis;
    bool descending;
    bale_array *order; /* by the parts so far; null before the first */
} sorting;

static bale_array *in_order(const sorting *self, bale_array *array, bale_array *order) {
    const int ndim = array->shape.ndim;
    bale_selection selection = {array, array->shape, .local = ~bale_axis_set(self->axis)};
    for (int axis = 0; axis < ndim; axis++)
        selection.index[axis] =
            axis == self->axis
                ? order
                : bale_build_counter(self->in, array->shape.length[axis], axis, ndim);
    return bale_build_ok(self->in) ? bale_build_gather(self->in, &selection) : array;
}

/* Each sort is stable, so the part that counts most comes last. */
static void sort_by(sorting *self, bale_array *part) {
    bale_builder *in = self->in;
    const bale_dtype *dtype = part->dtype;
    for (int i = dtype->field_count - 1; i >= 0; i--)
        for (int64_t item = bale_field_items(&dtype->fields[i]) - 1;
             *dtype->fields[i].name && item >= 0; item--)
            sort_by(self, bale_build_field_item(in, part, &dtype->fields[i], item));
    if (dtype->kind == 'c') {
        bale_array *real = bale_build_component(in, part, 0),
                   *imaginary = bale_build_component(in, part, 1);
        sort_by(self, imaginary);
        sort_by(self, real);
        /* Last come those with a NaN: in the imaginary part, in the real one, and in both. */
        bale_array *nans = bale_build_cast(in, BALE_UNARY(in, isnan, real), BALE_UINT8);
        sort_by(self, BALE_BINARY(in, add, BALE_WITH(in, multiply, nans, 2),
                                  BALE_UNARY(in, isnan, imaginary)));
    } else if (!dtype->fields) {
        bale_array *step =
            bale_build_argsort(in, self->order ? in_order(self, part, self->order) : part,
                               self->axis, self->descending);
        self->order = self->order ? in_order(self, self->order, step) : step;
    }
}

bale_array *bale_build_compound_argsort(bale_builder *in, bale_array *array, int axis,
                                        bool descending) {
    sorting self = {in, axis, descending};
    sort_by(&self, array);
    return self.order ? self.order : bale_build_unsupported(in, array->dtype);
}

bale_array *bale_build_compound_sort(bale_builder *in, bale_array *array, int axis,
                                     bool descending) {
    return in_order(&(sorting){in, axis}, array,
                    bale_build_compound_argsort(in, array, axis, descending));
}

void bale_build_common_ranks(bale_builder *in, bale_array *both[2]) {
    bale_array *flat[] = {bale_build_ravel(in, both[0]), bale_build_ravel(in, both[1])};
    bale_unique all = {.wants_inverse = true};
    bale_build_unique(in, &all, bale_build_concatenate(in, flat, 2, 0));
    const int64_t cuts[] = {0, bale_array_size(both[0]), INT64_MAX};
    for (int i = 0; i < 2; i++)
        both[i] = bale_build_reshape(in, bale_build_range(in, all.inverse, 0, cuts[i], cuts[i + 1]),
                                     &both[i]->shape);
}

bale_array *bale_build_complex_median(bale_builder *in, bale_array *array, bale_axes axes) {
    const bale_extents kept = bale_shape_reduced(&array->shape, axes);
    const int64_t length = bale_volume_on(kept.ndim, array->shape.length, axes);
    bale_array *lanes = bale_build_reshape(
        in, bale_build_move(in, array, axes, kept.ndim - __builtin_popcount(axes)),
        &(bale_extents){2, {bale_volume(kept.ndim, kept.length), length}});
    lanes = bale_build_sort(in, lanes, 1, false);
    bale_array *last = bale_build_range(in, lanes, 1, length - 1, length);
    bale_array *middle = bale_build_reduce(
        in, "mean", bale_build_range(in, lanes, 1, (length - 1) / 2, length / 2 + 1),
        &(bale_reduce_request){bale_axis_set(1)});
    return bale_build_reshape(in, BALE_WHERE(in, BALE_UNARY(in, isnan, last), last, middle), &kept);
}
