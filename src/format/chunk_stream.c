/* The target is a chunked array that cannot be read. Its writer takes plain blocks, one for each
 * chunk. A worker pads, filters and compresses each into its slot, and the slots go to the driver
 * in the order of their tasks. */
#include "format/chunk_stream.h"

#include "array/writer.h"
#include "base/memory.h"
#include "codec/encoder.h"
#include "kernel/pad.h"
#include "mutate/lossy.h"

#include <libdeflate.h>
#include <zstd.h>

#define LARGEST_CHUNK (2000 * BALE_MIB)

typedef struct target {
    bale_chunked chunked;
    bale_chunk_stream *stream;
} target;

/* Comes before each chunk's bytes in a slot. */
typedef struct entry {
    int64_t chunk, size;
} entry;

typedef struct slot {
    _Alignas(64) int64_t chunk;
    uint8_t *plain, *filtered, *entries;
    int64_t used; /* bytes of the entries */
    struct libdeflate_compressor *deflater;
    ZSTD_CCtx *zstd;
} slot;

typedef struct writer {
    bale_chunk_writer base;
    bale_chunk_stream *stream;
    int64_t size; /* of a plain chunk */
    int64_t slot_chunks;
    slot *slots;
    int slot_count;
} writer;

static int64_t entry_bound(const writer *self) {
    return (int64_t)sizeof(entry) + self->size + self->size / 64 + 1024;
}

static bale_status prepare(bale_chunk_writer *base, int slots, int64_t chunks, int64_t total,
                           bale_error *error) {
    writer *self = (writer *)base;
    BALE_TRY(BALE_NEW(self->slots, base->next->array.context, slots, error));
    self->slot_count = slots;
    self->slot_chunks = bale_min(chunks, total);
    return BALE_OK;
}

static bale_status begin_chunk(bale_chunk_writer *base, int number, int64_t chunk,
                               bale_error *error) {
    writer *self = (writer *)base;
    slot *own = &self->slots[number];
    bale_context *context = base->next->array.context;
    const bale_array *array = &base->next->array;
    own->chunk = chunk;
    BALE_TRY(bale_renew(
        &own->plain, context,
        bale_encoder_bound(&base->next->encoding, array->dtype, base->next->layout.block_items), 0,
        error));
    if (self->stream->filter)
        BALE_TRY(bale_renew(&own->filtered, context, self->size, 0, error));
    return bale_renew(&own->entries, context, self->slot_chunks * entry_bound(self), 0, error);
}

static uint8_t *room(bale_chunk_writer *base, int number, int64_t size) {
    (void)size;
    return ((writer *)base)->slots[number].plain;
}

/* Gives `own->plain` the block's elements, and the padding beyond the array. */
static void lay_out(const writer *self, const slot *own, const int64_t *index,
                    const bale_block *block) {
    const bale_array *array = &self->base.next->array;
    const bale_layout *layout = &self->base.next->layout;
    const int size = array->dtype->size;
    bale_region valid;
    bale_layout_box(&valid, layout, &array->shape, index, NULL);
    const bale_span to = bale_dense_span(own->plain, layout->ndim, layout->block, size);
    bale_span from = {(uint8_t *)(block->form == BALE_BLOCK_ZERO ? bale_zero_item() : block->data)};
    if (block->form == BALE_BLOCK_RAW)
        memcpy(from.strides, to.strides, sizeof from.strides);
    if (from.data != to.data)
        bale_copy_span(&to, &from, layout->ndim, valid.count, size, false);
    bale_pad_span(&to, layout->ndim, layout->block, valid.count,
                  self->stream->padding ? self->stream->padding : bale_zero_item(), size);
}

/* Gives the size; 0 if memory lacks. */
static size_t compress(uint8_t *to, size_t capacity, const uint8_t *plain, size_t size,
                       const bale_storage *storage, slot *own) {
    if (storage->codec == BALE_CODEC_ZLIB) {
        if (!own->deflater && !(own->deflater = libdeflate_alloc_compressor(storage->level)))
            return 0;
        return libdeflate_zlib_compress(own->deflater, plain, size, to, capacity);
    }
    if (storage->codec == BALE_CODEC_ZSTD) {
        if (!own->zstd && !(own->zstd = ZSTD_createCCtx()))
            return 0;
        size = ZSTD_compressCCtx(own->zstd, to, capacity, plain, size, storage->level);
        return ZSTD_isError(size) ? 0 : size;
    }
    memcpy(to, plain, size);
    return size;
}

static bale_status put_block(bale_chunk_writer *base, int number, const bale_block *block,
                             bale_error *error) {
    writer *self = (writer *)base;
    bale_chunk_stream *stream = self->stream;
    slot *own = &self->slots[number];
    const uint8_t *bytes = own->plain;
    int64_t index[BALE_MAX_DIMS];
    bale_unravel(index, base->next->layout.ndim, own->chunk, base->next->layout.chunk_grid);
    lay_out(self, own, index, block);
    if (stream->filter)
        BALE_TRY(
            stream->filter(&bytes, stream, index, own->plain, own->filtered, self->size, error));
    uint8_t *place = own->entries + own->used;
    const entry made = {
        own->chunk, (int64_t)compress(place + sizeof made, (size_t)entry_bound(self) - sizeof made,
                                      bytes, (size_t)self->size, &stream->storage, own)};
    memcpy(place, &made, sizeof made);
    own->used += (int64_t)sizeof made + made.size;
    return bale_allocated(made.size, error);
}

/* The driver gets every chunk. */
static bool fill_at_once(bale_chunk_writer *base, const void *value) {
    (void)base, (void)value;
    return false;
}

static bale_status retire(bale_chunk_writer *base, int number, bale_error *error) {
    writer *self = (writer *)base;
    slot *own = &self->slots[number];
    const bale_layout *layout = &base->next->layout;
    entry next;
    for (int64_t at = 0; at < own->used; at += (int64_t)sizeof next + next.size) {
        int64_t index[BALE_MAX_DIMS];
        memcpy(&next, own->entries + at, sizeof next);
        bale_unravel(index, layout->ndim, next.chunk, layout->chunk_grid);
        BALE_TRY(self->stream->put(self->stream, index, own->entries + at + sizeof next, next.size,
                                   error));
    }
    own->used = 0;
    return BALE_OK;
}

static void free_slots(bale_chunk_writer *base) {
    writer *self = (writer *)base;
    for (int i = 0; i < self->slot_count; i++) {
        const slot *own = &self->slots[i];
        bale_free(own->plain);
        bale_free(own->filtered);
        bale_free(own->entries);
        libdeflate_free_compressor(own->deflater);
        ZSTD_freeCCtx(own->zstd);
    }
    bale_free(self->slots);
    self->slots = NULL;
    self->slot_count = 0;
}

static void destroy(bale_chunk_writer *base) {
    free_slots(base);
    bale_free(base);
}

static int64_t codec_scratch(const bale_storage *storage, int64_t size) {
    return storage->codec == BALE_CODEC_ZLIB   ? 768 * BALE_KIB
           : storage->codec == BALE_CODEC_ZSTD ? bale_zstd_encoder_scratch(storage->level, size)
                                               : 0;
}

static bale_status edit(bale_chunk_writer **out, const bale_array *array, const bale_extents *shape,
                        const bale_remap *remap, bale_error *error) {
    (void)shape, (void)remap;
    static const bale_chunk_writer_type type = {.prepare = prepare,
                                                .begin_chunk = begin_chunk,
                                                .room = room,
                                                .put_block = put_block,
                                                .put_chunk = put_block,
                                                .retire = retire,
                                                .free_slots = free_slots,
                                                .fill = fill_at_once,
                                                .destroy = destroy};
    target *to = (target *)array;
    writer *self;
    BALE_TRY(BALE_NEW(self, array->context, 1, error));
    *self = (writer){{&type, &to->chunked, &to->chunked, .has_room = true},
                     to->stream,
                     to->chunked.layout.block_items * array->dtype->size};
    self->base.chunk_scratch = (to->stream->filter ? 2 : 1) * self->size + entry_bound(self) +
                               codec_scratch(&to->stream->storage, self->size);
    *out = &self->base;
    return BALE_OK;
}

static const bale_kind target_kind = {"chunk stream", .traits = bale_chunked_traits, .edit = edit};

void bale_saving_fill_chunks(bale_saving *saving, bale_chunk_stream *stream, bale_array *values,
                             const char *name) {
    bale_builder *in = &saving->in;
    bale_storage *storage = &stream->storage;
    if (!bale_build_ok(in) || !bale_array_size(values))
        return;
    if (bale_volume(storage->chunks.ndim, storage->chunks.length) >
        LARGEST_CHUNK / values->dtype->size)
        BALE_REFUSE(in, BALE_ERROR_VALUE, "chunks %s exceed the limit of 2000 MiB",
                    bale_format_shape(&storage->chunks).text);
    storage->level = storage->level ? storage->level : bale_chunk_stream_level(storage);
    target *self =
        bale_build_node(in, &target_kind, sizeof *self, values->dtype, &values->shape, NULL, 0);
    if (!self)
        return;
    self->stream = stream;
    self->chunked.encoding = (bale_encoding){BALE_CODEC_NONE, .keep_bits = storage->keep_bits,
                                             .tolerance = storage->tolerance};
    bale_layout_foreign(&self->chunked.layout, &values->shape, storage->chunks.length,
                        storage->chunks.length);
    bale_array *array = &self->chunked.array;
    array->layout = &self->chunked.layout;
    bale_saving_fill(saving, array,
                     bale_build_lossy(in, &(bale_state){array, stream->attributes}, values), name);
}

int bale_chunk_stream_level(const bale_storage *storage) {
    return storage->favor == BALE_FAVOR_SPEED  ? 1
           : storage->favor == BALE_FAVOR_SIZE ? 9
           : storage->codec == BALE_CODEC_ZSTD ? 3
                                               : 4;
}
