#include "api/api.h"
#include "array/boxes.h"

typedef struct proxy {
    bale_boxes boxes;
    bale_proxy_read *read;
    bale_proxy_options options;
    pthread_mutex_t lock;
} proxy;

static bale_status read_box(const bale_boxes *boxes, void *buffer, const bale_box *box,
                            bale_error *error) {
    proxy *self = (proxy *)boxes;
    bale_error cause = {.message = "the proxy's function failed"};
    if (!self->options.concurrent)
        pthread_mutex_lock(&self->lock);
    bale_within_pass++;
    cause.code = self->read(self->options.user, buffer, box->start, box->count, &cause);
    bale_within_pass--;
    if (!self->options.concurrent)
        pthread_mutex_unlock(&self->lock);
    if (cause.code != BALE_OK && error)
        *error = cause;
    return cause.code;
}

static void destroy(bale_array *array) {
    const bale_proxy_options *options = &((proxy *)array)->options;
    if (options->release)
        options->release(options->user);
}

static const bale_kind proxy_kind = {
    .name = "proxy", .destroy = destroy, .traits = bale_boxes_traits, .open = bale_boxes_open};

bale_status bale_proxy(bale_array **array, bale_context *context, const bale_dtype *dtype, int ndim,
                       const int64_t *lengths, bale_proxy_read *read,
                       const bale_proxy_options *given, bale_error *error) {
    BALE_OUTPUT(array, error);
    BALE_REQUIRE(context, error);
    BALE_REQUIRE(dtype, error);
    BALE_REQUIRE(read, error);
    BALE_TRY(BALE_CHECK_RESERVED(bale_proxy_options, given, 1, error));
    const bale_proxy_options options = given ? *given : (bale_proxy_options){0};
    bale_extents shape;
    BALE_TRY(bale_shape_make(&shape, ndim, lengths, dtype->size, error));
    bool valid = !options.chunks.ndim || options.chunks.ndim == ndim;
    for (int axis = 0; valid && axis < options.chunks.ndim; axis++)
        valid = options.chunks.length[axis] > 0 || !shape.length[axis];
    if (!valid)
        return BALE_FAIL(error, BALE_ERROR_VALUE,
                         "proxy: chunks need a positive length for each axis of the shape %s",
                         bale_format_shape(&shape).text);
    proxy *self = bale_array_new(context, &proxy_kind, sizeof *self, dtype, &shape, error);
    if (!self)
        return BALE_ERROR_MEMORY;
    self->boxes.array.live = true;
    self->read = read;
    self->options = options;
    pthread_mutex_init(&self->lock, NULL);
    bale_boxes_lay_out(&self->boxes, options.chunks.ndim ? options.chunks.length : NULL);
    self->boxes.read = read_box;
    self->boxes.allowance = self->boxes.layout.block_items * dtype->size;
    *array = &self->boxes.array;
    return BALE_OK;
}
