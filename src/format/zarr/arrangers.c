/* The codecs that only move bytes: transpose, bytes and shuffle. */
#include "format/zarr/codec.h"

#include "kernel/copy.h"

/* Returns whether that moves anything. */
static bool set_order(bale_zarr_step *step, const int *order) {
    bool moves = false;
    for (int axis = 0; axis < step->plain.shape.ndim; axis++) {
        step->order[axis] = order[axis];
        step->encoded.shape.length[axis] = step->plain.shape.length[order[axis]];
        moves |= order[axis] != axis;
    }
    return moves;
}

static bale_status configure_transpose(bale_zarr_step *step, json_object *settings,
                                       const bale_zarr_reading *reading, bale_error *error) {
    (void)reading;
    const int ndim = step->plain.shape.ndim;
    const char *word = bale_json_text(settings, "order"); /* as in early drafts of the format */
    bale_extents given = {ndim};
    if (word ? strcmp(word, "C") != 0 && strcmp(word, "F") != 0
             : !bale_json_extents(&given, bale_json_get(settings, "order")))
        return bale_zarr_bad_setting("order", error);
    int order[BALE_MAX_DIMS] = {0};
    bale_axes seen = 0;
    for (int axis = 0; axis < given.ndim; axis++) {
        order[axis] = !word          ? (int)bale_min(given.length[axis], BALE_MAX_DIMS)
                      : *word == 'C' ? axis
                                     : ndim - 1 - axis;
        seen |= 1U << order[axis];
    }
    if (given.ndim != ndim || seen != bale_all_axes(ndim) ||
        bale_volume(ndim, step->plain.shape.length) * step->plain.type.dtype->size !=
            step->plain.size)
        return bale_zarr_bad_setting("order", error);
    if (!set_order(step, order))
        step->codec = NULL;
    return BALE_OK;
}

static bale_status transpose(bale_zarr_bytes *bytes, uint8_t *target, const bale_zarr_step *step,
                             bool encoding) {
    const bale_extents *shape = &step->plain.shape;
    const int size = step->plain.type.dtype->size;
    bale_span plain = {.data = encoding ? (uint8_t *)bytes->data : target};
    bale_span stored = {.data = encoding ? target : (uint8_t *)bytes->data};
    int64_t strides[BALE_MAX_DIMS];
    bale_c_strides(plain.strides, shape->ndim, shape->length, size);
    bale_c_strides(strides, shape->ndim, step->encoded.shape.length, size);
    for (int axis = 0; axis < shape->ndim; axis++)
        stored.strides[step->order[axis]] = strides[axis];
    bale_copy_span(encoding ? &stored : &plain, encoding ? &plain : &stored, shape->ndim,
                   shape->length, size, false);
    bytes->data = target;
    return BALE_OK;
}

static bale_status decode_transpose(bale_zarr_bytes *bytes, uint8_t *target,
                                    const bale_zarr_step *step, bale_zarr_tools *tools,
                                    bale_error *error) {
    (void)tools, (void)error;
    return transpose(bytes, target, step, false);
}

static bale_status encode_transpose(bale_zarr_bytes *bytes, uint8_t *target,
                                    const bale_zarr_step *step, bale_zarr_tools *tools,
                                    bale_error *error) {
    (void)tools, (void)error;
    return transpose(bytes, target, step, true);
}

static bale_status configure_bytes(bale_zarr_step *step, json_object *settings,
                                   const bale_zarr_reading *reading, bale_error *error) {
    (void)reading;
    const char *endian = bale_json_text(settings, "endian");
    const bool big = endian && strcmp(endian, "big") == 0;
    if (endian && !big && strcmp(endian, "little") != 0)
        return bale_zarr_bad_setting("endian", error);
    if (!big || step->plain.type.dtype->size == 1)
        step->codec = NULL;
    return BALE_OK;
}

static bale_status swap(bale_zarr_bytes *bytes, uint8_t *target, const bale_zarr_step *step,
                        bale_zarr_tools *tools, bale_error *error) {
    (void)tools, (void)error;
    const int size = step->plain.type.dtype->size;
    bale_copy_elements(&(bale_span){target, {size}}, &(bale_span){(uint8_t *)bytes->data, {size}},
                       1, &(int64_t){bytes->size / size}, step->plain.type.dtype, true);
    bytes->data = target;
    return BALE_OK;
}

static bale_status configure_shuffle(bale_zarr_step *step, json_object *settings,
                                     const bale_zarr_reading *reading, bale_error *error) {
    (void)error;
    const int own = step->plain.type.dtype->size;
    const int given =
        bale_zarr_setting(settings, "elementsize", reading->format == 2 ? 4 : own, 0, 65536);
    step->item_size = given ? given : own; /* netCDF writes 0 for the size of the elements */
    if (step->item_size == 1)
        step->codec = NULL;
    return BALE_OK;
}

static bale_status shuffle(bale_zarr_bytes *bytes, uint8_t *target, const bale_zarr_step *step,
                           bool encoding, bale_error *error) {
    const int64_t count[] = {step->item_size, bytes->size / step->item_size};
    if (bytes->size > step->plain.size)
        return BALE_FAIL(error, BALE_ERROR_CORRUPT, "its %lld bytes do not shuffle by %d",
                         (long long)bytes->size, step->item_size);
    bale_span plain = {encoding ? (uint8_t *)bytes->data : target, {1, count[0]}};
    bale_span planes = {encoding ? target : (uint8_t *)bytes->data, {count[1], 1}};
    bale_copy_span(encoding ? &planes : &plain, encoding ? &plain : &planes, 2, count, 1, false);
    const int64_t done =
        count[0] * count[1]; /* HDF5's filter leaves a checksum at the end as it is */
    memcpy(target + done, bytes->data + done, (size_t)(bytes->size - done));
    bytes->data = target;
    return BALE_OK;
}

static bale_status decode_shuffle(bale_zarr_bytes *bytes, uint8_t *target,
                                  const bale_zarr_step *step, bale_zarr_tools *tools,
                                  bale_error *error) {
    (void)tools;
    return shuffle(bytes, target, step, false, error);
}

static bale_status encode_shuffle(bale_zarr_bytes *bytes, uint8_t *target,
                                  const bale_zarr_step *step, bale_zarr_tools *tools,
                                  bale_error *error) {
    (void)tools;
    return shuffle(bytes, target, step, true, error);
}

enum { TRANSPOSE, BYTES };

const bale_zarr_codec bale_zarr_arrangers[] = {
    [TRANSPOSE] = {"transpose", BALE_ZARR_CORE, BALE_ZARR_ON_ARRAYS, configure_transpose,
                   decode_transpose, encode_transpose},
    [BYTES] = {"bytes", BALE_ZARR_CORE, BALE_ZARR_SERIALIZER, configure_bytes, swap, swap},
    {"endian", BALE_ZARR_CORE, BALE_ZARR_SERIALIZER, configure_bytes, swap,
     swap}, /* its old name */
    {"shuffle", BALE_ZARR_NUMCODECS, BALE_ZARR_ON_BYTES, configure_shuffle, decode_shuffle,
     encode_shuffle},
    {NULL}};

void bale_zarr_chain_transpose(bale_zarr_chain *chain, const int *order) {
    bale_zarr_step step = {&bale_zarr_arrangers[TRANSPOSE], chain->encoded, chain->encoded};
    if (set_order(&step, order))
        chain->steps[chain->count++] = step;
    chain->encoded = step.encoded;
}

void bale_zarr_chain_swap(bale_zarr_chain *chain) {
    chain->steps[chain->count++] =
        (bale_zarr_step){&bale_zarr_arrangers[BYTES], chain->encoded, chain->encoded};
}
