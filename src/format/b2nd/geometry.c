#include "format/b2nd/geometry.h"

#include "base/error.h"

static void put_extents(uint8_t **out, int ndim, const int64_t *lengths, int mark, int size) {
    bale_put_byte(out, MARK_ARRAY + ndim); /* at 16 this is another mark, as C-Blosc2 has it */
    for (int axis = 0; axis < ndim; axis++)
        bale_put_number(out, mark, size, lengths[axis]);
}

int32_t bale_geometry_write(uint8_t start[GEOMETRY_MAX_SIZE], const bale_frame *frame) {
    const int ndim = frame->shape.ndim;
    uint8_t *out = start;
    bale_put_bytes(&out, (uint8_t[]){MARK_ARRAY + 7, 0, (uint8_t)ndim}, 3);
    put_extents(&out, ndim, frame->shape.length, MARK_INT64, 8);
    put_extents(&out, ndim, frame->layout.chunk, MARK_INT32, 4);
    put_extents(&out, ndim, frame->layout.block, MARK_INT32, 4);
    char dtype[4];
    bale_dtype_encode(dtype, frame->dtype, frame->swapped);
    bale_put_byte(&out, 0); /* NumPy's spelling */
    bale_put_number(&out, MARK_TEXT32, 4, 3);
    bale_put_bytes(&out, dtype, 3);
    return (int32_t)(out - start);
}

static bale_extents take_extents(bale_fields *in, int ndim, int mark, int size) {
    bale_extents extents = {.ndim = ndim};
    in->bad |= bale_take_byte(in) != MARK_ARRAY + ndim;
    for (int axis = 0; axis < ndim; axis++)
        extents.length[axis] = bale_take_number(in, mark, size);
    return extents;
}

static bale_status take_dtype(bale_frame *frame, bale_fields *in, int64_t item_size,
                              bale_error *error) {
    const int spelling = bale_take_byte(in);
    const int64_t length = bale_take_number(in, MARK_TEXT32, 4);
    const uint8_t *text = bale_take_bytes(in, length);
    if (!text || spelling != 0)
        return BALE_FAIL(error, BALE_ERROR_CORRUPT, "the array's dtype is damaged");
    char name[100] = "";
    for (int64_t i = 0; i < bale_min(length, sizeof name - 1); i++)
        name[i] = (char)(text[i] >= ' ' && text[i] <= '~' ? text[i] : '?');
    frame->dtype = bale_dtype_decode(name, &frame->swapped);
    if (!frame->dtype)
        return bale_parse_dtype(&frame->dtype, name, error);
    frame->swapped &= frame->dtype->size > 1;
    if (frame->dtype->size != item_size)
        return BALE_FAIL(error, BALE_ERROR_CORRUPT,
                         "it declares the dtype %s, but its elements take %lld bytes",
                         frame->dtype->name, (long long)item_size);
    return BALE_OK;
}

bale_status bale_geometry_read(bale_frame *frame, bale_fields in, int64_t item_size,
                               bale_error *error) {
    bale_take_byte(&in);
    const int version = bale_take_byte(&in), ndim = bale_take_byte(&in);
    if (version != 0)
        return BALE_FAIL(error, BALE_ERROR_UNSUPPORTED,
                         "it needs version %d of the array metalayer; this bale reads version 0",
                         version);
    if (ndim > BALE_MAX_DIMS)
        return BALE_FAIL(error, BALE_ERROR_UNSUPPORTED, "it has %d dimensions; the limit is %d",
                         ndim, BALE_MAX_DIMS);
    const bale_extents shape = take_extents(&in, ndim, MARK_INT64, 8);
    bale_extents chunks = take_extents(&in, ndim, MARK_INT32, 4);
    bale_extents blocks = take_extents(&in, ndim, MARK_INT32, 4);
    if (in.bad)
        return BALE_FAIL(error, BALE_ERROR_CORRUPT, "the array's shape is damaged");
    BALE_TRY(take_dtype(frame, &in, item_size, error));

    /* python-blosc2 gives an empty array empty chunks. */
    for (int axis = 0; axis < ndim && bale_volume(ndim, shape.length) == 0; axis++) {
        blocks.length[axis] = bale_max(blocks.length[axis], 1);
        chunks.length[axis] = bale_max(chunks.length[axis], blocks.length[axis]);
    }
    const int size = frame->dtype->size;
    if (bale_shape_make(&frame->shape, ndim, shape.length, size, error) == BALE_OK &&
        bale_layout_make(&frame->layout, &shape, size, &chunks, &blocks, error) == BALE_OK)
        return BALE_OK;
    if (error)
        error->code = BALE_ERROR_CORRUPT;
    return BALE_ERROR_CORRUPT;
}
