/* The layout of shards, and the codec that takes one whole. That is for a shard within another, or
 * under a compressor: all others are read an inner chunk at a time. */
#include "format/zarr/sharding.h"

#include "kernel/copy.h"

void bale_zarr_sharding_free(bale_zarr_sharding *sharding) {
    if (!sharding)
        return;
    bale_zarr_chain_free(&sharding->inner);
    bale_zarr_chain_free(&sharding->index);
    bale_free(sharding);
}

static bale_status configure_index(bale_zarr_sharding *self, int ndim, json_object *settings,
                                   const bale_zarr_reading *reading, bale_error *error) {
    const char *location = bale_json_text(settings, "index_location");
    self->index_first = location && strcmp(location, "start") == 0;
    if (location && !self->index_first && strcmp(location, "end") != 0)
        return bale_zarr_bad_setting("index_location", error);
    bale_extents shape = {2, {self->count, 2}};
    if (ndim < BALE_MAX_DIMS) {
        shape.ndim = ndim + 1;
        memcpy(shape.length, self->grid, sizeof shape.length);
        shape.length[ndim] = 2;
    }
    BALE_TRY(bale_zarr_chain_start(&self->index, reading->context, BALE_UINT64, &shape, error));
    BALE_TRY(bale_zarr_chain_add_list(&self->index, bale_json_get(settings, "index_codecs"),
                                      reading, error));
    return self->index.encoded.exact ? BALE_OK : bale_zarr_bad_setting("index_codecs", error);
}

static bale_status configure(bale_zarr_step *step, json_object *settings,
                             const bale_zarr_reading *reading, bale_error *error) {
    const bale_extents *shape = &step->plain.shape;
    bale_zarr_reading within = *reading;
    if (++within.depth > BALE_ZARR_MAX_NESTING)
        return BALE_FAIL(error, BALE_ERROR_UNSUPPORTED,
                         "shards nest more than the limit of %d deep", BALE_ZARR_MAX_NESTING);
    BALE_TRY(BALE_NEW(step->sharding, reading->context, 1, error));
    bale_zarr_sharding *self = step->sharding;
    bale_extents inner;
    bool valid =
        bale_json_extents(&inner, bale_json_get(settings, "chunk_shape")) &&
        inner.ndim == shape->ndim &&
        bale_volume(shape->ndim, shape->length) * step->plain.type.dtype->size == step->plain.size;
    for (int axis = 0; valid && axis < shape->ndim; axis++) {
        valid = inner.length[axis] > 0 && shape->length[axis] % inner.length[axis] == 0;
        self->grid[axis] = valid ? shape->length[axis] / inner.length[axis] : 0;
    }
    if (!valid)
        return bale_zarr_bad_setting("chunk_shape", error);
    self->count = bale_volume(shape->ndim, self->grid);
    self->fill = reading->fill;
    if (self->count > BALE_ZARR_MAX_INNER_CHUNKS)
        return BALE_FAIL(error, BALE_ERROR_UNSUPPORTED,
                         "a shard has more than the limit of 2**22 chunks");
    BALE_TRY(bale_zarr_chain_start(&self->inner, reading->context, step->plain.type.dtype, &inner,
                                   error));
    BALE_TRY(
        bale_zarr_chain_add_list(&self->inner, bale_json_get(settings, "codecs"), &within, error));
    BALE_TRY(configure_index(self, shape->ndim, settings, &within, error));
    step->encoded.exact = false;
    step->encoded.size = bale_size_add(bale_size_mul(self->count, self->inner.encoded.size),
                                       self->index.encoded.size);
    return BALE_OK;
}

bale_status bale_zarr_shard_find(int64_t *offset, int64_t *size, const uint8_t *index,
                                 int64_t number, int64_t shard_size, bale_error *error) {
    *offset = (int64_t)bale_load_le(index + 16 * number, 8);
    *size = (int64_t)bale_load_le(index + 16 * number + 8, 8);
    if ((*offset == -1 && *size == -1) ||
        (*offset >= 0 && *size >= 0 && *size <= shard_size - *offset))
        return BALE_OK;
    return BALE_FAIL(error, BALE_ERROR_CORRUPT, "the shard's index points outside the shard");
}

bale_status bale_zarr_shard_start(bale_zarr_shard *shard, const bale_zarr_sharding *sharding,
                                  bale_context *context, bale_error *error) {
    shard->size = sharding->index_first ? sharding->index.encoded.size : 0;
    shard->empty = true;
    const int64_t most = bale_size_add(bale_size_mul(sharding->count, sharding->inner.encoded.size),
                                       sharding->index.encoded.size);
    BALE_TRY(bale_renew(&shard->data, context, most, 0, error));
    BALE_TRY(bale_grow(&shard->index, context, 16 * sharding->count, error));
    memset(shard->index, 0xFF, 16 * (size_t)sharding->count);
    return BALE_OK;
}

bale_status bale_zarr_shard_add(bale_zarr_shard *shard, int64_t number, bale_zarr_bytes chunk,
                                bale_error *error) {
    BALE_TRY(bale_grow(&shard->data, bale_owner_of(shard->index), shard->size + chunk.size, error));
    memcpy(shard->data + shard->size, chunk.data, (size_t)chunk.size);
    memcpy(shard->index + 16 * number, (int64_t[]){shard->size, chunk.size}, 16);
    shard->size += chunk.size;
    shard->empty = false;
    return BALE_OK;
}

bale_status bale_zarr_shard_finish(bale_zarr_shard *shard, const bale_zarr_sharding *sharding,
                                   bale_zarr_tools *tools, bale_error *error) {
    bale_zarr_bytes index = {shard->index, 16 * sharding->count};
    BALE_TRY(bale_zarr_encode(&index, &sharding->index, tools, error));
    const int64_t at = sharding->index_first ? 0 : shard->size;
    shard->size = bale_max(shard->size, at + index.size);
    BALE_TRY(bale_grow(&shard->data, tools->context, shard->size, error));
    memcpy(shard->data + at, index.data, (size_t)index.size);
    return BALE_OK;
}

void bale_zarr_shard_free(bale_zarr_shard *shard) {
    bale_free(shard->data);
    bale_free(shard->index);
}

bool bale_zarr_is_all(bale_zarr_bytes elements, const void *value, int item_size) {
    return memcmp(elements.data, value, (size_t)item_size) == 0 &&
           memcmp(elements.data, elements.data + item_size, (size_t)(elements.size - item_size)) ==
               0;
}

/* Where an inner chunk lies among the shard's elements, and its own strides. */
static void locate(bale_span *in_shard, bale_span *own, const bale_zarr_step *step,
                   int64_t number) {
    const bale_extents *inner = &step->sharding->inner.plain.shape;
    const int size = step->plain.type.dtype->size;
    int64_t cell[BALE_MAX_DIMS];
    bale_unravel(cell, inner->ndim, number, step->sharding->grid);
    bale_c_strides(in_shard->strides, inner->ndim, step->plain.shape.length, size);
    bale_c_strides(own->strides, inner->ndim, inner->length, size);
    for (int axis = 0; axis < inner->ndim; axis++)
        in_shard->data += cell[axis] * inner->length[axis] * in_shard->strides[axis];
}

static bale_status decode_inner(uint8_t *target, bale_zarr_bytes shard, uint8_t **index,
                                const bale_zarr_step *step, bale_zarr_tools *tools,
                                bale_error *error) {
    const bale_zarr_sharding *self = step->sharding;
    const bale_extents *inner = &self->inner.plain.shape;
    bale_zarr_bytes part = {shard.data, self->index.encoded.size};
    if (shard.size < part.size)
        return BALE_FAIL(error, BALE_ERROR_CORRUPT, "the shard is too short for its index");
    part.data += self->index_first ? 0 : shard.size - part.size;
    BALE_TRY(bale_zarr_decode(&part, &self->index, tools, error));
    BALE_TRY(BALE_NEW_BYTES(*index, tools->context, part.size, error));
    memcpy(*index, part.data, (size_t)part.size);
    for (int64_t number = 0, offset; number < self->count; number++) {
        bale_span to = {.data = target}, from;
        locate(&to, &from, step, number);
        BALE_TRY(bale_zarr_shard_find(&offset, &part.size, *index, number, shard.size, error));
        if (part.size < 0) {
            from = (bale_span){.data = (uint8_t *)self->fill};
        } else {
            part.data = shard.data + offset;
            BALE_TRY(bale_zarr_decode(&part, &self->inner, tools, error));
            from.data = (uint8_t *)part.data;
        }
        bale_copy_span(&to, &from, inner->ndim, inner->length, step->plain.type.dtype->size, false);
    }
    return BALE_OK;
}

static bale_status decode(bale_zarr_bytes *bytes, uint8_t *target, const bale_zarr_step *step,
                          bale_zarr_tools *tools, bale_error *error) {
    uint8_t *index = NULL;
    tools->depth++;
    const bale_status status = decode_inner(target, *bytes, &index, step, tools, error);
    tools->depth--;
    bale_free(index);
    *bytes = (bale_zarr_bytes){target, step->plain.size};
    return status;
}

static bale_status encode_inner(bale_zarr_shard *shard, uint8_t *plain, const uint8_t *elements,
                                const bale_zarr_step *step, bale_zarr_tools *tools,
                                bale_error *error) {
    const bale_zarr_sharding *self = step->sharding;
    const bale_extents *inner = &self->inner.plain.shape;
    const int size = step->plain.type.dtype->size;
    BALE_TRY(bale_zarr_shard_start(shard, self, tools->context, error));
    for (int64_t number = 0; number < self->count; number++) {
        bale_span from = {.data = (uint8_t *)elements}, to = {.data = plain};
        locate(&from, &to, step, number);
        bale_copy_span(&to, &from, inner->ndim, inner->length, size, false);
        bale_zarr_bytes part = {plain, self->inner.plain.size};
        if (bale_zarr_is_all(part, self->fill, size))
            continue;
        BALE_TRY(bale_zarr_encode(&part, &self->inner, tools, error));
        BALE_TRY(bale_zarr_shard_add(shard, number, part, error));
    }
    return bale_zarr_shard_finish(shard, self, tools, error);
}

static bale_status encode(bale_zarr_bytes *bytes, uint8_t *target, const bale_zarr_step *step,
                          bale_zarr_tools *tools, bale_error *error) {
    bale_zarr_shard shard = {0};
    uint8_t *plain;
    BALE_TRY(BALE_NEW_BYTES(plain, tools->context, step->sharding->inner.plain.size, error));
    tools->depth++;
    const bale_status status = encode_inner(&shard, plain, bytes->data, step, tools, error);
    tools->depth--;
    if (status == BALE_OK)
        *bytes = (bale_zarr_bytes){memcpy(target, shard.data, (size_t)shard.size), shard.size};
    bale_zarr_shard_free(&shard);
    bale_free(plain);
    return status;
}

const bale_zarr_codec bale_zarr_sharders[] = {
    {"sharding_indexed", BALE_ZARR_CORE, BALE_ZARR_SERIALIZER, configure, decode, encode}, {NULL}};
