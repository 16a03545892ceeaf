/* Wrapped memory is live: it is its own snapshot. An array that bale allocates is a wrapper whose
 * one input, the keeper, owns the memory and serves as its snapshot until the next write. */
#include "array/strided.h"

#include "base/memory.h"
#include "kernel/copy.h"

typedef struct strided {
    bale_array array;
    bale_span span;
    bool read_only, swapped;
    void (*release)(void *user);
    void *user;
    bale_array *keeper;
} strided;

static void destroy(bale_array *array) {
    strided *self = (strided *)array;
    if (self->release)
        self->release(self->user);
}

/* The bytes that the array spans, relative to its first element. */
static int64_t reach(const strided *self, int64_t *low) {
    int64_t high = self->array.dtype->size;
    *low = 0;
    for (int axis = 0; axis < self->array.shape.ndim; axis++) {
        int64_t far = (self->array.shape.length[axis] - 1) * self->span.strides[axis];
        *(far < 0 ? low : &high) += far;
    }
    return bale_array_size(&self->array) ? high - *low : 0;
}

static void describe(bale_info *info, bale_array *array) {
    const strided *self = (strided *)array;
    const int ndim = array->shape.ndim, size = array->dtype->size;
    const int64_t *lengths = array->shape.length, *strides = self->span.strides;
    int64_t low;
    info->stored_bytes = reach(self, &low);
    info->storage.codec = BALE_CODEC_NONE;
    info->flags = (bale_is_c_contiguous(ndim, lengths, strides, size) ? BALE_C_CONTIGUOUS : 0) |
                  (bale_is_f_contiguous(ndim, lengths, strides, size) ? BALE_F_CONTIGUOUS : 0) |
                  (self->read_only ? 0 : BALE_WRITABLE) |
                  (info->stored_bytes > bale_array_size(array) * size ? BALE_PADDED : 0);
}

static bale_status snapshot(bale_array **out, bale_array *array, bale_moment *moment,
                            bale_error *error) {
    (void)moment, (void)error;
    bale_array *keeper = ((strided *)array)->keeper;
    *out = bale_retain(keeper ? keeper : array);
    return BALE_OK;
}

/* The unit is a cache line along the axis whose elements lie closest. */
static void traits(bale_traits *out, const bale_array *array) {
    const strided *self = (const strided *)array;
    out->memory = self->span;
    out->swapped = self->swapped;
    int closest = -1;
    for (int axis = 0; axis < array->shape.ndim; axis++) {
        int64_t stride = bale_abs(self->span.strides[axis]);
        if (array->shape.length[axis] > 1 && stride &&
            (closest < 0 || stride < bale_abs(self->span.strides[closest])))
            closest = axis;
    }
    if (closest >= 0)
        out->unit[closest] =
            bale_clamp(64 / bale_abs(self->span.strides[closest]), 1, array->shape.length[closest]);
}

static bale_status write_box(bale_array *array, const bale_box *box, const void *data,
                             bale_error *error) {
    (void)error;
    const strided *self = (strided *)array;
    const int ndim = array->shape.ndim;
    bale_span from = {.data = (uint8_t *)data}, to = self->span;
    bale_c_strides(from.strides, ndim, box->count, array->dtype->size);
    to.data += bale_offset(ndim, box->start, to.strides);
    bale_copy_elements(&to, &from, ndim, box->count, array->dtype, self->swapped);
    return BALE_OK;
}

static const bale_kind strided_kind = {.name = "strided",
                                       .destroy = destroy,
                                       .describe = describe,
                                       .snapshot = snapshot,
                                       .traits = traits,
                                       .write = write_box};

bool bale_is_strided(const bale_array *array) { return array->kind == &strided_kind; }

bale_status bale_strided_wrap(bale_array **array, bale_context *context, void *data,
                              const bale_dtype *dtype, const bale_extents *shape,
                              const bale_wrap_options *options, bale_error *error) {
    int64_t extent = 0;
    for (int axis = 0; options->strides && axis < shape->ndim; axis++) {
        int64_t stride = bale_abs(bale_max(options->strides[axis], -INT64_MAX));
        extent = bale_size_add(extent, bale_size_mul(stride, bale_max(shape->length[axis] - 1, 0)));
    }
    if (extent > INT64_C(1) << 62)
        return BALE_FAIL(error, BALE_ERROR_VALUE, "the strides reach beyond any memory");
    strided *self = bale_array_new(context, &strided_kind, sizeof *self, dtype, shape, error);
    if (!self)
        return BALE_ERROR_MEMORY;
    self->span.data = data;
    bale_c_strides(self->span.strides, shape->ndim, shape->length, dtype->size);
    for (int axis = 0; options->strides && axis < shape->ndim; axis++)
        self->span.strides[axis] = options->strides[axis];
    self->read_only = options->read_only;
    self->swapped = options->swapped && dtype->size > 1;
    self->release = options->release;
    self->user = options->user;
    *array = &self->array;
    return BALE_OK;
}

/* A keeper for the memory of `owner`, which does not free it yet. */
static bale_status new_keeper(bale_array **keeper, const strided *owner, bale_error *error) {
    const bale_wrap_options options = {.strides = owner->span.strides, .read_only = true};
    const bale_array *array = &owner->array;
    return bale_strided_wrap(keeper, array->context, owner->span.data, array->dtype, &array->shape,
                             &options, error);
}

static void hand_over(bale_array *keeper, void *memory) {
    strided *self = (strided *)keeper;
    self->span.data = self->user = memory;
    self->release = bale_free;
}

bale_status bale_strided_allocate(bale_array **array, bale_context *context,
                                  const bale_dtype *dtype, const bale_extents *shape,
                                  const bale_strided_options *options, bale_error *error) {
    const int ndim = shape->ndim;
    const bool fortran = options->order == BALE_ORDER_F;
    bale_extents padded = *shape;
    if (options->pad_rows && ndim > 1) {
        int64_t *row = &padded.length[fortran ? 0 : ndim - 1];
        *row = bale_round_up(*row, BALE_ALIGNMENT / dtype->size);
        BALE_TRY(bale_shape_make(&padded, ndim, padded.length, dtype->size, error));
    }
    int64_t strides[BALE_MAX_DIMS];
    (fortran ? bale_f_strides : bale_c_strides)(strides, ndim, padded.length, dtype->size);
    const int64_t bytes = bale_volume(ndim, padded.length) * dtype->size;
    void *memory =
        (options->uninitialized ? bale_allocate : bale_allocate_zeroed)(context, bytes, error);
    if (!memory)
        return BALE_ERROR_MEMORY;

    bale_array *made = NULL;
    bale_status status = bale_strided_wrap(&made, context, memory, dtype, shape,
                                           &(bale_wrap_options){.strides = strides}, error);
    if (status == BALE_OK)
        status = new_keeper(&((strided *)made)->keeper, (strided *)made, error);
    if (status == BALE_OK) {
        hand_over(((strided *)made)->keeper, memory);
        made->inputs = &((strided *)made)->keeper;
        made->input_count = 1;
        *array = made;
    } else {
        bale_release(made);
        bale_free(memory);
    }
    return status;
}

bale_status bale_strided_begin_write(bale_array *array, bale_error *error) {
    strided *self = (strided *)array;
    if (self->read_only || array->frozen)
        return BALE_FAIL(error, BALE_ERROR_VALUE, "the target is read-only");
    if (!self->keeper || atomic_load(&self->keeper->references) == 1)
        return BALE_OK;

    /* The snapshots move to a copy, so that the caller's pointer stays good. */
    int64_t low;
    const int64_t bytes = reach(self, &low);
    void *copy;
    bale_array *keeper;
    BALE_TRY(BALE_NEW_BYTES(copy, array->context, bytes, error));
    bale_status status = new_keeper(&keeper, self, error);
    if (status != BALE_OK) {
        bale_free(copy);
        return status;
    }
    memcpy(copy, self->span.data, (size_t)bytes);
    hand_over(self->keeper, copy);
    bale_release(self->keeper);
    hand_over(keeper, self->span.data);
    self->keeper = keeper;
    return BALE_OK;
}

bool bale_strided_overlap(const bale_array *a, const bale_array *b) {
    const strided *x = (const strided *)a, *y = (const strided *)b;
    int64_t x_low, y_low;
    const int64_t x_bytes = reach(x, &x_low), y_bytes = reach(y, &y_low);
    x_low += (intptr_t)x->span.data;
    y_low += (intptr_t)y->span.data;
    return x_low < y_low + y_bytes && y_low < x_low + x_bytes;
}

bool bale_strided_may_repeat(const bale_array *array) {
    const int64_t *strides = ((const strided *)array)->span.strides, *lengths = array->shape.length;
    for (int axis = 0; axis < array->shape.ndim; axis++) {
        /* Each stride must clear all that the axes with smaller ones span. */
        int64_t inner = array->dtype->size;
        for (int other = 0; other < array->shape.ndim; other++)
            if (other != axis && bale_abs(strides[other]) <= bale_abs(strides[axis]))
                inner += (lengths[other] - 1) * bale_abs(strides[other]);
        if (lengths[axis] > 1 && bale_abs(strides[axis]) < inner)
            return true;
    }
    return false;
}
