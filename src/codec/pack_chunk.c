#include "codec/pack_chunk.h"

#include "base/memory.h"
#include "codec/entropy/entropy.h"
#include "codec/pack.h"

#include <isa-l/crc.h>
#include <math.h>

/* A block starts with the number of its elements and of its bytes. */
enum { FIELD = 4, HEADER = 2 * FIELD, CHECKSUM = 4 };

/* What a block may have. Without the entropy form, smaller ones stay in the CPU's cache. */
enum { MOST_ITEMS = 1 << 18, MOST_BYTES = 1 << 21, QUICK_SHARE = 4 };

static uint32_t crc32c(const uint8_t *data, int64_t size) {
    uint32_t state = ~0U;
    for (int64_t at = 0; at < size; at += BALE_MIB)
        state = crc32_iscsi((uint8_t *)data + at, (int)bale_min(size - at, BALE_MIB), state);
    return ~state;
}

static const bale_kernels *kernels_of(bale_context *context) {
    bale_settings settings;
    bale_context_settings(&settings, context);
    return bale_kernels_for(settings.isa);
}

static int64_t count_of(const bale_pack_chunk *chunk) {
    return bale_volume(chunk->shape.ndim, chunk->shape.length);
}

static bool has_entropy(const bale_pack_chunk *chunk) {
    return chunk->options.favor == BALE_FAVOR_SIZE;
}

static int64_t most_items(const bale_pack_chunk *chunk) {
    return bale_min(count_of(chunk), bale_min(MOST_ITEMS, MOST_BYTES / chunk->dtype->size));
}

/* Blocks are slabs, so that pack can predict from the rows above: one index of each axis before
 * `axis`, up to `length` of that, and all of the later ones, which have `inner` elements. */
typedef struct slabs {
    bale_extents shape; /* of a whole one, from `axis` on */
    int64_t extent;     /* of the chunk along `axis` */
    int64_t inner, count;
} slabs;

static slabs slabs_of(const bale_pack_chunk *chunk) {
    const bale_extents *shape = chunk->shape.ndim ? &chunk->shape : &(bale_extents){1, {1}};
    const int64_t most = bale_min(MOST_ITEMS, MOST_BYTES / chunk->dtype->size) /
                         (has_entropy(chunk) ? 1 : QUICK_SHARE);
    if (count_of(chunk) == 0)
        return (slabs){{1, {1}}, 1, 1, 0};
    slabs cut = {.inner = 1};
    int axis = shape->ndim - 1;
    for (; axis > 0 && shape->length[axis] <= most / cut.inner; axis--)
        cut.inner *= shape->length[axis];
    cut.extent = shape->length[axis];
    cut.shape.ndim = shape->ndim - axis;
    memcpy(cut.shape.length, shape->length + axis, (size_t)cut.shape.ndim * sizeof(int64_t));
    cut.shape.length[0] = bale_ceil_div(cut.extent, bale_ceil_div(cut.extent, most / cut.inner));
    cut.count = bale_volume(axis, shape->length) * bale_ceil_div(cut.extent, cut.shape.length[0]);
    return cut;
}

bale_status bale_pack_chunk_check(const bale_pack_chunk *chunk, bale_error *error) {
    const bale_pack_options *options = &chunk->options;
    if (chunk->dtype->kind == 'T')
        return BALE_FAIL(error, BALE_ERROR_TYPE, "pack takes no text of any length in Zarr");
    if ((unsigned)options->favor > BALE_FAVOR_SIZE || !isfinite(options->step) || options->step < 0)
        return BALE_FAIL(error, BALE_ERROR_VALUE, "pack needs a known favor and a positive step");
    return BALE_OK;
}

int64_t bale_pack_chunk_bound(const bale_pack_chunk *chunk) {
    return count_of(chunk) * chunk->dtype->size + slabs_of(chunk).count * HEADER + CHECKSUM;
}

/* The kernels go on to the end of a group, and want their words aligned. So a block's two forms lie
 * in the scratch, unless its neighbours in the chunk give it that room. */
typedef struct rooms {
    int64_t plain, packed, pack, entropy, size; /* where each starts, and where they end */
} rooms;

static int64_t padded(int64_t size) { return bale_round_up(size, 64) + BALE_SLACK; }

static rooms rooms_of(const bale_pack_chunk *chunk, bool encoding, bool entropy) {
    const bale_dtype *dtype = chunk->dtype;
    const slabs cut = slabs_of(chunk);
    const int64_t items = encoding ? cut.shape.length[0] * cut.inner : most_items(chunk);
    rooms at = {0, padded((bale_round_up(items, BALE_STRIP) + BALE_PACK_GROUP) * dtype->size)};
    at.pack = at.packed + padded(encoding ? bale_pack_bound(items, dtype) : items * dtype->size);
    at.entropy = at.pack + (encoding ? padded(bale_pack_scratch(items, dtype)) : 0);
    at.size = at.entropy + (!entropy   ? 0
                            : encoding ? bale_entropy_encoder_scratch(items, dtype)
                                       : bale_entropy_decoder_scratch(items, dtype));
    return at;
}

int64_t bale_pack_chunk_scratch(const bale_pack_chunk *chunk, bool encoding) {
    return rooms_of(chunk, encoding, has_entropy(chunk)).size;
}

/* Returns the end of what it wrote. A block that pack does not shrink stays as it is. */
static uint8_t *encode_block(uint8_t *target, const uint8_t *values, const bale_extents *shape,
                             bale_pack_encoder *encoder, uint8_t *scratch, const rooms *at) {
    const int64_t items = bale_volume(shape->ndim, shape->length), item = encoder->dtype->size;
    uint8_t *plain = scratch + at->plain, *packed = scratch + at->packed;
    memcpy(plain, values, (size_t)(items * item));
    memset(plain + items * item, 0, (size_t)(BALE_PACK_GROUP * item));
    bale_pack_begin(encoder, packed, shape->ndim, shape->length);
    for (int64_t done = 0; done < items; done += BALE_RUN)
        bale_pack_run(encoder, plain + done * item, bale_min(items - done, BALE_RUN));
    int64_t size = bale_pack_finish(encoder);
    if (at->size > at->entropy)
        size = bale_pack_to_entropy(encoder, size, plain, scratch + at->entropy);
    const bool shrunk = size < items * item;
    size = shrunk ? size : items * item;
    bale_store_le(target, FIELD, (uint64_t)items);
    bale_store_le(target + FIELD, FIELD, (uint64_t)size);
    return mempcpy(target + HEADER, shrunk ? packed : values, (size_t)size);
}

bale_status bale_pack_chunk_encode(int64_t *size, uint8_t *target, const void *values,
                                   const bale_pack_chunk *chunk, uint8_t **scratch,
                                   bale_context *context, bale_error *error) {
    const slabs cut = slabs_of(chunk);
    const rooms at = rooms_of(chunk, true, has_entropy(chunk));
    BALE_TRY(bale_renew(scratch, context, at.size, 0, error));
    bale_pack_encoder encoder =
        bale_pack_encoder_in(*scratch + at.pack, kernels_of(context), chunk->dtype);
    if (chunk->options.step > 0 && chunk->dtype->kind == 'f' && chunk->dtype->size >= 4)
        encoder.named = (bale_lattice){BALE_LATTICE_PRODUCT, chunk->options.step};
    uint8_t *end = target;
    bale_extents shape = cut.shape;
    for (int64_t row = 0; row * cut.inner < count_of(chunk); row += shape.length[0]) {
        shape.length[0] = bale_min(cut.shape.length[0], cut.extent - row % cut.extent);
        end = encode_block(end, (const uint8_t *)values + row * cut.inner * chunk->dtype->size,
                           &shape, &encoder, *scratch, &at);
    }
    bale_store_le(end, CHECKSUM, crc32c(target, end - target));
    *size = end + CHECKSUM - target;
    return BALE_OK;
}

typedef struct decoder {
    const bale_pack_chunk *chunk;
    const bale_kernels *kernels;
    const uint8_t *bytes_end, *values_end;
    uint8_t **scratch;
    bale_context *context;
} decoder;

static bale_status malformed(bale_error *error) {
    return BALE_FAIL(error, BALE_ERROR_CORRUPT, "a block of pack is malformed");
}

static bale_status decode_block(uint8_t *values, int64_t items, bale_block block,
                                const decoder *self, bale_error *error) {
    const bale_dtype *dtype = self->chunk->dtype;
    const bool entropy = bale_pack_is_entropy(&block);
    const rooms at = rooms_of(self->chunk, false, entropy);
    BALE_TRY(bale_renew(self->scratch, self->context, at.size, 0, error));
    uint8_t *scratch = *self->scratch;
    if (self->bytes_end - block.data < block.size + BALE_SLACK)
        block.data = memcpy(scratch + at.packed, block.data, (size_t)block.size);
    const bool in_place =
        (uintptr_t)values % 8 == 0 &&
        self->values_end - values >= (items + BALE_PACK_GROUP) * dtype->size + BALE_SLACK;
    uint8_t *plain = in_place ? values : scratch + at.plain;
    bale_pack_reader reader;
    bool valid =
        bale_pack_open(&reader, &block, dtype, items, self->kernels) && reader.stored == items;
    if (valid && entropy)
        valid = bale_entropy_decode(
            &(bale_entropy_block){self->kernels, dtype, plain, {1, {items}}, scratch + at.entropy},
            block.data, reader.sides - block.data);
    for (int64_t done = 0; valid && !entropy && done < items; done += BALE_RUN)
        valid =
            bale_pack_next(&reader, plain + done * dtype->size, bale_min(items - done, BALE_RUN));
    if (valid && !in_place)
        memcpy(values, plain, (size_t)(items * dtype->size));
    return valid ? BALE_OK : malformed(error);
}

bale_status bale_pack_chunk_decode(void *values, const uint8_t *bytes, int64_t size,
                                   const bale_pack_chunk *chunk, uint8_t **scratch,
                                   bale_context *context, bale_error *error) {
    const int64_t count = count_of(chunk), item = chunk->dtype->size, end = size - CHECKSUM;
    if (end < 0 || bale_load_le(bytes + end, CHECKSUM) != crc32c(bytes, end))
        return BALE_FAIL(error, BALE_ERROR_CORRUPT, "it fails the checksum of pack");
    const decoder self = {chunk,        kernels_of(context),
                          bytes + size, (uint8_t *)values + count * item,
                          scratch,      context};
    int64_t done = 0, at = 0;
    while (end - at >= HEADER) {
        const int64_t items = (int64_t)bale_load_le(bytes + at, FIELD),
                      stored = (int64_t)bale_load_le(bytes + at + FIELD, FIELD);
        if (items > count - done)
            break;
        at += HEADER;
        if (items == 0 || items > most_items(chunk) || stored > bale_min(items * item, end - at))
            return malformed(error);
        uint8_t *target = (uint8_t *)values + done * item;
        if (stored == items * item)
            memcpy(target, bytes + at, (size_t)stored);
        else
            BALE_TRY(decode_block(target, items,
                                  (bale_block){bytes + at, (int32_t)stored, BALE_BLOCK_PACK}, &self,
                                  error));
        done += items;
        at += stored;
    }
    return at == end && done == count
               ? BALE_OK
               : BALE_FAIL(error, BALE_ERROR_CORRUPT,
                           "its blocks of pack do not hold %lld elements", (long long)count);
}
