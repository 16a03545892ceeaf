#include "base/shape.h"

#include "base/error.h"
#include "base/util.h"

const int64_t bale_origin[BALE_MAX_DIMS];

int64_t bale_volume(int ndim, const int64_t *lengths) {
    int64_t volume = 1;
    for (int axis = 0; axis < ndim; axis++)
        volume = bale_size_mul(volume, lengths[axis]);
    return volume;
}

int64_t bale_volume_on(int ndim, const int64_t *lengths, bale_axes axes) {
    int64_t volume = 1;
    for (int axis = 0; axis < ndim; axis++)
        volume = bale_size_mul(volume, bale_has_axis(axes, axis) ? lengths[axis] : 1);
    return volume;
}

bale_box bale_whole_box(const bale_extents *shape) {
    bale_box box = {{0}};
    memcpy(box.count, shape->length, sizeof box.count);
    return box;
}

bale_region bale_box_region(int ndim, const bale_box *box) {
    bale_region region;
    for (int axis = 0; axis < BALE_MAX_DIMS; axis++) {
        region.start[axis] = axis < ndim ? box->start[axis] : 0;
        region.count[axis] = axis < ndim ? box->count[axis] : 1;
        region.step[axis] = 1;
    }
    return region;
}

bale_box bale_region_bounds(int ndim, const bale_region *region) {
    bale_box box = {{0}};
    for (int axis = 0; axis < ndim; axis++) {
        box.start[axis] = region->start[axis];
        box.count[axis] = (region->count[axis] - 1) * region->step[axis] + 1;
    }
    return box;
}

void bale_box_include(bale_box *box, int ndim, const bale_box *other) {
    if (bale_volume(ndim, box->count) == 0)
        *box = *other;
    for (int axis = 0; axis < ndim; axis++) {
        const int64_t end =
            bale_max(box->start[axis] + box->count[axis], other->start[axis] + other->count[axis]);
        box->start[axis] = bale_min(box->start[axis], other->start[axis]);
        box->count[axis] = end - box->start[axis];
    }
}

bale_span bale_dense_span(void *data, int ndim, const int64_t *lengths, int64_t item_size) {
    bale_span span = {.data = data};
    bale_c_strides(span.strides, ndim, lengths, item_size);
    return span;
}

bale_status bale_shape_make(bale_extents *shape, int ndim, const int64_t *lengths, int item_size,
                            bale_error *error) {
    if (ndim < 0 || ndim > BALE_MAX_DIMS)
        return BALE_FAIL(error, BALE_ERROR_VALUE, "an array has 0 to %d dimensions, not %d",
                         BALE_MAX_DIMS, ndim);
    if (ndim && !lengths)
        return BALE_FAIL(error, BALE_ERROR_VALUE, "the shape is null, but has %d dimensions", ndim);
    bale_extents made = {.ndim = ndim};
    int64_t bytes = item_size; /* without empty axes, so that strides cannot overflow either */
    bool negative = false;
    for (int axis = 0; axis < ndim; axis++) {
        made.length[axis] = lengths[axis];
        negative |= lengths[axis] < 0;
        bytes = bale_size_mul(bytes, bale_max(lengths[axis], 1));
    }
    if (negative)
        return BALE_FAIL(error, BALE_ERROR_VALUE,
                         "negative dimensions are not allowed, but the shape is %s",
                         bale_format_shape(&made).text);
    if (bytes > INT64_C(1) << 62)
        return BALE_FAIL(error, BALE_ERROR_VALUE,
                         "an array of shape %s is too big: the limit is 2**62 bytes",
                         bale_format_shape(&made).text);
    *shape = made;
    return BALE_OK;
}

bale_extents bale_shape_reduced(const bale_extents *shape, bale_axes axes) {
    bale_extents reduced = *shape;
    for (int axis = 0; axis < shape->ndim; axis++)
        reduced.length[axis] = bale_has_axis(axes, axis) ? 1 : shape->length[axis];
    return reduced;
}

bool bale_shape_equal(const bale_extents *a, const bale_extents *b) {
    return a->ndim == b->ndim &&
           memcmp(a->length, b->length, (size_t)a->ndim * sizeof(int64_t)) == 0;
}

bool bale_shape_broadcast(bale_extents *shape, const bale_extents *other) {
    bale_extents wide = shape->ndim >= other->ndim ? *shape : *other;
    const bale_extents *narrow = shape->ndim >= other->ndim ? other : shape;
    int64_t *tail = wide.length + wide.ndim - narrow->ndim;
    for (int axis = 0; axis < narrow->ndim; axis++) {
        if (tail[axis] == 1)
            tail[axis] = narrow->length[axis];
        else if (narrow->length[axis] != 1 && narrow->length[axis] != tail[axis])
            return false;
    }
    *shape = wide;
    return true;
}

bale_shape_text bale_format_shape(const bale_extents *shape) {
    bale_shape_text out = {"("};
    for (int axis = 0; axis < shape->ndim; axis++)
        bale_text_append(out.text, sizeof out.text, "%s%lld", axis ? ", " : "",
                         (long long)shape->length[axis]);
    bale_text_append(out.text, sizeof out.text, "%s", shape->ndim == 1 ? ",)" : ")");
    return out;
}

void bale_c_strides(int64_t *strides, int ndim, const int64_t *lengths, int64_t item_size) {
    for (int axis = ndim - 1; axis >= 0; axis--) {
        strides[axis] = item_size;
        item_size *= bale_max(lengths[axis], 1);
    }
}

void bale_f_strides(int64_t *strides, int ndim, const int64_t *lengths, int64_t item_size) {
    for (int axis = 0; axis < ndim; axis++) {
        strides[axis] = item_size;
        item_size *= bale_max(lengths[axis], 1);
    }
}

static bool strides_match(int ndim, const int64_t *lengths, const int64_t *a, const int64_t *b) {
    for (int axis = 0; axis < ndim; axis++)
        if (lengths[axis] != 1 && a[axis] != b[axis])
            return bale_volume(ndim, lengths) == 0;
    return true;
}

bool bale_is_c_contiguous(int ndim, const int64_t *lengths, const int64_t *strides, int item_size) {
    int64_t dense[BALE_MAX_DIMS];
    bale_c_strides(dense, ndim, lengths, item_size);
    return strides_match(ndim, lengths, strides, dense);
}

bool bale_is_f_contiguous(int ndim, const int64_t *lengths, const int64_t *strides, int item_size) {
    int64_t dense[BALE_MAX_DIMS];
    bale_f_strides(dense, ndim, lengths, item_size);
    return strides_match(ndim, lengths, strides, dense);
}

int64_t bale_flat_index(int ndim, const int64_t *index, const int64_t *lengths) {
    int64_t position = 0;
    for (int axis = 0; axis < ndim; axis++)
        position = position * lengths[axis] + index[axis];
    return position;
}

void bale_unravel(int64_t *index, int ndim, int64_t position, const int64_t *lengths) {
    for (int axis = ndim - 1; axis >= 0; axis--) {
        index[axis] = position % lengths[axis];
        position /= lengths[axis];
    }
}

bale_status bale_axis_resolve(int *axis, int ndim, bale_error *error) {
    if (*axis < -ndim || *axis >= ndim)
        return BALE_FAIL(error, BALE_ERROR_AXIS,
                         "axis %d is out of bounds for an array of dimension %d", *axis, ndim);
    *axis += *axis < 0 ? ndim : 0;
    return BALE_OK;
}

bale_status bale_axes_add(bale_axes *axes, int *axis, int ndim, bale_error *error) {
    BALE_TRY(bale_axis_resolve(axis, ndim, error));
    if (bale_has_axis(*axes, *axis))
        return BALE_FAIL(error, BALE_ERROR_VALUE, "axis %d is given twice", *axis);
    *axes |= bale_axis_set(*axis);
    return BALE_OK;
}
