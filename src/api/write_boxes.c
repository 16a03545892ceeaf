/* Handing arrays to a function of the caller's, as streams of uncompressed chunks. */
#include "api/api.h"
#include "base/budget.h"
#include "format/chunk_stream.h"
#include "kernel/copy.h"
#include "kinds/composite.h"

typedef struct outlet {
    bale_chunk_stream stream;
    const bale_array *values;
    int which;
    bale_box_write *write;
    void *user;
} outlet;

static bale_box box_at(const outlet *self, const int64_t *index) {
    const bale_extents *sides = &self->stream.storage.chunks;
    bale_box box = bale_whole_box(&self->values->shape);
    for (int axis = 0; axis < sides->ndim; axis++) {
        box.start[axis] = index[axis] * sides->length[axis];
        box.count[axis] = bale_min(sides->length[axis], box.count[axis] - box.start[axis]);
    }
    return box;
}

static bale_status drop_padding(const uint8_t **filtered, bale_chunk_stream *stream,
                                const int64_t *index, uint8_t *plain, uint8_t *room, int64_t size,
                                bale_error *error) {
    (void)size, (void)error;
    const outlet *self = (outlet *)stream;
    const bale_extents *sides = &stream->storage.chunks;
    const int item = self->values->dtype->size;
    const bale_box box = box_at(self, index);
    const bale_span from = bale_dense_span(plain, sides->ndim, sides->length, item),
                    to = bale_dense_span(room, sides->ndim, box.count, item);
    *filtered = bale_is_c_contiguous(sides->ndim, box.count, from.strides, item) ? plain : room;
    if (*filtered == room)
        bale_copy_span(&to, &from, sides->ndim, box.count, item, false);
    return BALE_OK;
}

static bale_status put(bale_chunk_stream *stream, const int64_t *index, const void *data,
                       int64_t size, bale_error *error) {
    (void)size;
    const outlet *self = (outlet *)stream;
    const bale_box box = box_at(self, index);
    bale_error cause = {.message = "the function that takes the boxes failed"};
    bale_within_pass++;
    cause.code = self->write(self->user, self->which, data, box.start, box.count, &cause);
    bale_within_pass--;
    if (cause.code != BALE_OK && error)
        *error = cause;
    return cause.code;
}

static void add(bale_saving *saving, outlet *self, bale_array *array, bale_extents sides) {
    bale_builder *in = &saving->in;
    if (!array || array->context != in->context)
        BALE_REFUSE(in, BALE_ERROR_VALUE, "an array is null, or belongs to another context");
    bale_array *values =
        bale_build_ok(in) ? bale_build_snapshot(in, array) : bale_build_nothing(in);
    const bale_composite_type *type = bale_composite_type_of(values);
    if ((type && type->not_dense) || values->dtype->kind == 'T')
        BALE_REFUSE(in, BALE_ERROR_TYPE, "ragged rows and text of any length make no boxes");
    bool valid = sides.ndim == values->shape.ndim;
    for (int axis = 0; valid && axis < sides.ndim; axis++) {
        valid = sides.length[axis] > 0;
        sides.length[axis] = bale_min(sides.length[axis], values->shape.length[axis]);
    }
    if (!valid)
        BALE_REFUSE(in, BALE_ERROR_VALUE,
                    "boxes need a positive length for each axis of the shape %s",
                    bale_format_shape(&values->shape).text);
    self->values = values;
    self->stream =
        (bale_chunk_stream){{BALE_CODEC_NONE, .chunks = sides}, .filter = drop_padding, .put = put};
    bale_saving_fill_chunks(saving, &self->stream, values, NULL);
}

bale_status bale_write_boxes(bale_array *const *arrays, const bale_extents *boxes, int count,
                             bale_box_write *write, void *user, bale_error *error) {
    if (count <= 0)
        return count ? BALE_FAIL(error, BALE_ERROR_VALUE, "the count is negative") : BALE_OK;
    BALE_REQUIRE(arrays, error);
    BALE_REQUIRE(arrays[0], error);
    BALE_REQUIRE(boxes, error);
    BALE_REQUIRE(write, error);
    bale_saving saving;
    bale_saving_start(&saving, arrays[0]->context, NULL, error);
    outlet *outlets = bale_build_memory(&saving.in, count, sizeof *outlets);
    for (int i = 0; bale_build_ok(&saving.in) && i < count; i++) {
        outlets[i] = (outlet){.which = i, write, user};
        add(&saving, &outlets[i], arrays[i], boxes[i]);
    }
    bale_saving_flush(&saving);
    return bale_saving_finish(NULL, &saving);
}
