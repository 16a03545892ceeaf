#include "format/b2nd/geometry.h"

#include "base/memory.h"

static void put_extents(uint8_t **out, int ndim, const int64_t *lengths, int mark, int size) {
    bale_put_byte(out, MARK_ARRAY + ndim); /* at 16 this is another mark, as C-Blosc2 has it */
    for (int axis = 0; axis < ndim; axis++)
        bale_put_number(out, mark, size, lengths[axis]);
}

void bale_geometry_put_extents(uint8_t **out, const bale_frame *frame) {
    const int ndim = frame->shape.ndim;
    put_extents(out, ndim, frame->shape.length, MARK_INT64, 8);
    put_extents(out, ndim, frame->layout.chunk, MARK_INT32, 4);
    put_extents(out, ndim, frame->layout.block, MARK_INT32, 4);
}

int32_t bale_geometry_write(uint8_t *start, const bale_frame *frame) {
    uint8_t *out = start;
    bale_put_bytes(&out, (uint8_t[]){MARK_ARRAY + 7, 0, (uint8_t)frame->shape.ndim}, 3);
    bale_geometry_put_extents(&out, frame);
    const char *spelling = frame->dtype->spelling;
    bale_put_byte(&out, 0); /* NumPy's spelling */
    bale_put_number(&out, MARK_TEXT32, 4, (int64_t)strlen(spelling));
    bale_put_bytes(&out, spelling, strlen(spelling));
    return (int32_t)(out - start);
}

static bale_extents take_extents(bale_fields *in, int ndim, int mark, int size) {
    bale_extents extents = {.ndim = ndim};
    in->bad |= bale_take_byte(in) != MARK_ARRAY + ndim;
    for (int axis = 0; axis < ndim; axis++)
        extents.length[axis] = bale_take_number(in, mark, size);
    return extents;
}

bale_status bale_dtype_for_size(const bale_dtype **chosen, const bale_dtype *dtype, int64_t size,
                                bale_error *error) {
    *chosen = dtype ? dtype : bale_dtype_find('u', (size_t)size);
    if (!*chosen && size > 0 && size <= BALE_MAX_ITEM_SIZE)
        return bale_string_dtype(chosen, 'V', size, error);
    if (*chosen && (*chosen)->size == size)
        return BALE_OK;
    return BALE_FAIL(error, BALE_ERROR_TYPE, "its elements take %lld bytes, and %s%s",
                     (long long)size, dtype ? dtype->name : "it names no dtype",
                     dtype ? " does not" : "");
}

static const bale_dtype *iarray_dtype(bale_fields iarray) {
    enum { FLOAT64 = 0, INT64 = 10, UINT64 = 16, BOOL = 24 };
    const int code = iarray.size >= 3 ? iarray.data[2] : -1;
    if (code == FLOAT64 || code == FLOAT64 + 1)
        return bale_dtype_find('f', 8U >> code);
    if (code >= INT64 && code < INT64 + 4)
        return bale_dtype_find('i', 8U >> (code - INT64));
    if (code >= UINT64 && code < UINT64 + 4)
        return bale_dtype_find('u', 8U >> (code - UINT64));
    return code == BOOL ? BALE_BOOL : NULL;
}

/* Leaves the frame's dtype null if the file has none. */
static bale_status take_dtype(bale_frame *frame, bale_fields *in,
                              const bale_geometry_source *source, bale_error *error) {
    if (in->at == in->size) {
        frame->why_read_only = "it is in Caterva's format";
        frame->dtype = iarray_dtype(source->iarray);
        if (source->iarray.data && !frame->dtype)
            return BALE_FAIL(error, BALE_ERROR_TYPE, "it has a dtype of ironArray that bale lacks");
        return BALE_OK;
    }
    const int spelling = bale_take_byte(in);
    const bale_fields text = bale_take_sized(in, MARK_TEXT32);
    if (!text.data || spelling != 0)
        return BALE_FAIL(error, BALE_ERROR_CORRUPT, "the array's dtype is damaged");
    char *name;
    BALE_TRY(BALE_NEW(name, bale_owner_of(frame->header), text.size + 1, error));
    for (int64_t i = 0; i < text.size; i++)
        name[i] = (char)(text.data[i] >= ' ' ? text.data[i] : '?');
    const bale_status status = bale_dtype_decode(&frame->dtype, &frame->swapped, name, error);
    bale_free(name);
    BALE_TRY(status);
    if (frame->swapped)
        frame->why_read_only = "it is big-endian";
    if (frame->dtype == BALE_UINT8 && source->item_size > 1) { /* C-Blosc2's word for unknown */
        frame->why_read_only = "it has no dtype";
        frame->dtype = NULL;
    }
    return BALE_OK;
}

static bale_status settle_dtype(bale_frame *frame, const bale_geometry_source *source,
                                bale_error *error) {
    if ((frame->untyped = !frame->dtype))
        return bale_dtype_for_size(&frame->dtype, source->dtype, source->item_size, error);
    if (frame->dtype->size != source->item_size)
        return BALE_FAIL(error, BALE_ERROR_CORRUPT,
                         "it declares the dtype %s, but its elements take %lld bytes",
                         frame->dtype->name, (long long)source->item_size);
    return BALE_OK;
}

/* python-blosc2 gives an empty array empty chunks, which could never hold an append. */
static bale_status make_layout(bale_frame *frame, const bale_storage *found, bale_error *error) {
    static const bale_settings usual = {
        .memory = INT64_MAX, .l2_cache = 512 << 10, .l3_cache = 32 << 20};
    const int ndim = frame->shape.ndim, size = frame->dtype->size;
    if (bale_volume(ndim, frame->shape.length) == 0 && bale_volume(ndim, found->blocks.length) == 0)
        return bale_layout_choose(&frame->layout, &usual, &frame->shape, size, &(bale_storage){0},
                                  NULL, NULL, error);
    return bale_layout_make(&frame->layout, &frame->shape, size, &found->chunks, &found->blocks,
                            error);
}

bale_status bale_geometry_read(bale_frame *frame, const bale_geometry_source *source,
                               bale_error *error) {
    bale_fields in = source->metalayer;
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
    bale_storage found = {.chunks = take_extents(&in, ndim, MARK_INT32, 4)};
    found.blocks = take_extents(&in, ndim, MARK_INT32, 4);
    if (in.bad)
        return BALE_FAIL(error, BALE_ERROR_CORRUPT, "the array's shape is damaged");
    BALE_TRY(take_dtype(frame, &in, source, error));
    BALE_TRY(settle_dtype(frame, source, error));
    if (bale_shape_make(&frame->shape, ndim, shape.length, frame->dtype->size, error) == BALE_OK &&
        make_layout(frame, &found, error) == BALE_OK)
        return BALE_OK;
    if (error)
        error->code = BALE_ERROR_CORRUPT;
    return BALE_ERROR_CORRUPT;
}
