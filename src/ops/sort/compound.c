#include "ops/sort/compound.h"

#include "graph/text.h"
#include "ops/reduce/statistics.h"
#include "ops/reshape/shapes.h"
#include "ops/sort/order.h"

/* The parts of a key, the one that counts most first. With no `entries`, they are only measured. */
typedef struct keying {
    bale_builder *in;
    bale_array *entries;
    int64_t size;
} keying;

static void add_bytes(keying *self, bale_array *part) {
    if (self->entries)
        self->entries = bale_build_items(self->in, bale_insert_keys, self->entries->dtype,
                                         (bale_array *[]){self->entries, part}, 2, (int)self->size);
    self->size += part->dtype->size;
}

static void add_key(keying *self, bale_array *part) {
    bale_builder *in = self->in;
    const bale_dtype *dtype = part->dtype;
    for (int i = 0; i < dtype->field_count; i++)
        for (int64_t item = 0; *dtype->fields[i].name && item < bale_field_items(&dtype->fields[i]);
             item++)
            add_key(self, bale_build_field_item(in, part, &dtype->fields[i], item));
    if (dtype->kind == 'c') {
        bale_array *real = bale_build_component(in, part, 0),
                   *imaginary = bale_build_component(in, part, 1);
        /* Last come those with a NaN: in the imaginary part, in the real one, and in both. */
        bale_array *nans = bale_build_cast(in, BALE_UNARY(in, isnan, real), BALE_UINT8);
        add_bytes(self, BALE_BINARY(in, add, BALE_WITH(in, multiply, nans, 2),
                                    BALE_UNARY(in, isnan, imaginary)));
        add_key(self, real);
        add_key(self, imaginary);
    } else if (!dtype->fields) {
        add_bytes(self, bale_is_opaque(dtype) ? part : bale_build_keys(in, BALE_OP_RANK, part));
    }
}

/* Sorts entries that each have the number of their slice, their key and an element of `values`. */
static bale_array *in_order_of(bale_builder *in, bale_array *array, bale_array *values, int axis) {
    const int last = array->shape.ndim - 1;
    const int64_t count = bale_array_size(array), length = array->shape.length[axis];
    array = bale_build_move(in, array, bale_axis_set(axis), last);
    values = bale_build_move(in, values, bale_axis_set(axis), last);
    bale_array *flat = bale_build_ravel(in, array),
               *slices = BALE_WITH(in, floor_divide, bale_build_counter(in, count, 0, 1), length);
    keying key = {in, .size = count > length ? 8 : 0};
    add_key(&key, flat);
    if (key.size + values->dtype->size > BALE_MAX_ITEM_SIZE)
        return BALE_REFUSE(in, BALE_ERROR_VALUE, "elements of %d bytes are too large to sort",
                           array->dtype->size);
    const bale_dtype *entry = bale_build_string_dtype(in, 'V', key.size + values->dtype->size);
    key = (keying){in, bale_build_full(in, entry, &(bale_extents){0}, bale_int(0))};
    if (count > length)
        add_bytes(&key, slices);
    add_key(&key, flat);
    bale_array *sorted = bale_build_sort_bytes(
        in, bale_build_insert(in, key.entries, (int)key.size, bale_build_ravel(in, values)),
        (int)key.size);
    values = bale_build_reshape(in, bale_build_extract(in, sorted, (int)key.size, values->dtype),
                                &array->shape);
    return bale_build_move(in, values, bale_axis_set(last), axis);
}

/* Flipped before and after, equal elements keep their order. */
static bale_array *ordered(bale_builder *in, bale_array *array, bale_array *values, int axis,
                           bool descending) {
    const bale_axes flipped = descending ? bale_axis_set(axis) : 0;
    array = bale_build_flip(in, array, flipped);
    values = bale_build_flip(in, values, flipped);
    if (!bale_build_ok(in))
        return bale_build_nothing(in);
    return bale_build_flip(in, in_order_of(in, array, values, axis), flipped);
}

bale_array *bale_build_compound_argsort(bale_builder *in, bale_array *array, int axis,
                                        bool descending) {
    bale_array *places = bale_build_counter(in, array->shape.length[axis], axis, array->shape.ndim);
    return ordered(in, array, bale_build_broadcast(in, places, &array->shape), axis, descending);
}

bale_array *bale_build_compound_sort(bale_builder *in, bale_array *array, int axis,
                                     bool descending) {
    return ordered(in, array, array, axis, descending);
}

void bale_build_common_ranks(bale_builder *in, bale_array *both[2]) {
    bale_array *flat[] = {bale_build_ravel(in, both[0]), bale_build_ravel(in, both[1])};
    bale_distinct all = {.wants_inverse = true};
    bale_build_unique(in, &all, bale_build_concatenate(in, flat, 2, 0));
    const int64_t cuts[] = {0, bale_array_size(both[0]), INT64_MAX};
    for (int i = 0; i < 2; i++)
        both[i] = bale_build_reshape(in, bale_build_range(in, all.inverse, 0, cuts[i], cuts[i + 1]),
                                     &both[i]->shape);
}

/* A matrix with a row for each result of a reduction along `axes`. */
static bale_array *slices_of(bale_builder *in, bale_array *array, bale_axes axes) {
    const int ndim = array->shape.ndim;
    return bale_build_reshape(in, bale_build_move(in, array, axes, ndim - __builtin_popcount(axes)),
                              &(bale_extents){2,
                                              {bale_volume_on(ndim, array->shape.length, ~axes),
                                               bale_volume_on(ndim, array->shape.length, axes)}});
}

bale_array *bale_build_text_extreme(bale_builder *in, bale_array *array, bale_axes axes,
                                    bool greatest, bool place) {
    const bale_extents kept = bale_shape_reduced(&array->shape, axes);
    bale_array *slices =
        (place ? bale_build_argsort : bale_build_sort)(in, slices_of(in, array, axes), 1, greatest);
    return bale_build_reshape(in, bale_build_range(in, slices, 1, 0, 1), &kept);
}

bale_array *bale_build_complex_median(bale_builder *in, bale_array *array, bale_axes axes) {
    const bale_extents kept = bale_shape_reduced(&array->shape, axes);
    bale_array *slices = slices_of(in, array, axes);
    const int64_t length = slices->shape.length[1];
    slices = bale_build_sort(in, slices, 1, false);
    bale_array *last = bale_build_range(in, slices, 1, length - 1, length);
    bale_array *middle = bale_build_reduce(
        in, "mean", bale_build_range(in, slices, 1, (length - 1) / 2, length / 2 + 1),
        &(bale_reduce_request){bale_axis_set(1)});
    return bale_build_reshape(in, BALE_WHERE(in, BALE_UNARY(in, isnan, last), last, middle), &kept);
}
