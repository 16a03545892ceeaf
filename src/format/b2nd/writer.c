/* Assembles chunks with their checksums, and appends them to a new frame in the order of tasks. */
#include "base/memory.h"
#include "format/b2nd/b2nd.h"
#include "format/b2nd/checksums.h"

typedef struct slot {
    _Alignas(64) uint8_t *bytes;
    int64_t used;
    int64_t *chunks; /* their numbers; until retirement the index has their offsets in `bytes` */
    int64_t chunk_count;
    int64_t chunk_at, blocks; /* of the chunk being filled */
} slot;

typedef struct writer {
    bale_chunk_writer base;
    bale_file *file;
    bale_frame frame;
    const bale_kernels *kernels;
    slot *slots;
    int slot_count;
} writer;

static bale_status prepare(bale_chunk_writer *base, int slots, int64_t chunks, bale_error *error) {
    writer *self = (writer *)base;
    bale_context *context = self->file->context;
    BALE_TRY(BALE_NEW(self->frame.offsets, context, base->layout.chunk_count, error));
    BALE_TRY(BALE_NEW(self->slots, context, slots, error));
    self->slot_count = slots;
    for (slot *each = self->slots; each < self->slots + slots; each++) {
        BALE_TRY(BALE_NEW_BYTES(each->bytes, context, chunks * base->chunk_scratch, error));
        BALE_TRY(BALE_NEW(each->chunks, context, chunks, error));
    }
    return BALE_OK;
}

static bale_status begin_chunk(bale_chunk_writer *base, int index, int64_t chunk,
                               bale_error *error) {
    (void)error;
    writer *self = (writer *)base;
    slot *mine = &self->slots[index];
    mine->chunks[mine->chunk_count++] = chunk;
    self->frame.offsets[chunk] = mine->chunk_at = mine->used;
    mine->used += bale_chunk_head_size(base->layout.block_count);
    mine->blocks = 0;
    return BALE_OK;
}

static bale_blosc_header header_for(const bale_frame *frame, const bale_encoding *encoding,
                                    int64_t stored_size) {
    bale_blosc_header header = bale_blosc_header_for(encoding, frame->dtype->size);
    header.raw_size = (int32_t)bale_frame_chunk_size(frame);
    header.block_size = (int32_t)bale_frame_block_size(frame);
    header.stored_size = (int32_t)stored_size;
    return header;
}

static void seal_chunk(const writer *self, slot *mine) {
    const int64_t blocks = self->base.layout.block_count, head = bale_chunk_head_size(blocks);
    uint8_t *chunk = mine->bytes + mine->chunk_at;
    const bale_blosc_header header =
        header_for(&self->frame, &self->frame.encoding, mine->used - mine->chunk_at);
    memcpy(chunk, &header, sizeof header);
    memcpy(chunk + bale_chunk_magic_at(blocks), CHECKSUMS_MAGIC, sizeof CHECKSUMS_MAGIC - 1);
    bale_store_le(chunk + head - 4, 4, self->kernels->checksum(chunk, (size_t)head - 4));
}

/* Writes a block as Blosc streams, and returns their size. */
static int64_t put_streams(uint8_t *out, const bale_frame *frame, const bale_block *block) {
    if (block->form == BALE_BLOCK_ZERO) {
        int64_t size = 4L * (bale_codec_is_blosc(frame->encoding.codec) ? frame->dtype->size : 1);
        memset(out, 0, (size_t)size);
        return size;
    }
    if (block->form == BALE_BLOCK_BLOSC) {
        memcpy(out, block->data + BALE_BLOSC_LEAD, (size_t)(block->size - BALE_BLOSC_LEAD));
        return block->size - BALE_BLOSC_LEAD;
    }
    bale_store_le(out, 4, (uint64_t)block->size);
    memcpy(out + 4, block->data, (size_t)block->size);
    return 4 + block->size;
}

static bale_status put_block(bale_chunk_writer *base, int index, const bale_block *block,
                             bale_error *error) {
    (void)error;
    const writer *self = (writer *)base;
    slot *mine = &self->slots[index];
    uint8_t *chunk = mine->bytes + mine->chunk_at, *out = mine->bytes + mine->used;
    const int64_t size = put_streams(out, &self->frame, block);
    bale_store_le(chunk + BALE_BLOSC_HEADER + 4 * mine->blocks, 4, (uint64_t)(out - chunk));
    bale_store_le(chunk + bale_chunk_sums_at(base->layout.block_count) + 4 * mine->blocks, 4,
                  self->kernels->checksum(out, (size_t)size));
    mine->used += size;
    if (++mine->blocks == base->layout.block_count)
        seal_chunk(self, mine);
    return BALE_OK;
}

static bale_status append(writer *self, const void *bytes, int64_t size, bale_error *error) {
    const int64_t at = self->frame.header_size + self->frame.data_size;
    self->frame.data_size += size;
    return bale_file_write(self->file, bytes, size, at, error);
}

static bale_status retire(bale_chunk_writer *base, int index, bale_error *error) {
    writer *self = (writer *)base;
    slot *mine = &self->slots[index];
    for (int64_t i = 0; i < mine->chunk_count; i++)
        self->frame.offsets[mine->chunks[i]] += self->frame.data_size;
    const int64_t size = mine->used;
    mine->used = mine->chunk_count = 0;
    return append(self, mine->bytes, size, error);
}

/* Each chunk gets its own copy of the value: C-Blosc2 updates a chunk in place if it can. */
static bale_status write_constant(writer *self, const void *value, bale_error *error) {
    bale_frame *frame = &self->frame;
    const int item_size = frame->dtype->size;
    const int64_t size = BALE_BLOSC_HEADER + item_size, count = frame->layout.chunk_count;
    frame->every_offset = BALE_FRAME_SPECIAL(BALE_BLOSC_ZEROS);
    if (bale_load_le(value, (size_t)item_size) == 0)
        return BALE_OK;

    bale_blosc_header header = header_for(frame, &(bale_encoding){BALE_CODEC_NONE, 0}, size);
    header.more_flags = BALE_BLOSC_REPEATED << 4;
    const uint32_t sum = bale_constant_checksum(header, value, item_size);
    memcpy(header.filter_meta, CONSTANT_MARK, sizeof CONSTANT_MARK - 1);
    bale_store_le(header.filter_meta + 2, 4, sum);

    enum { BATCH = 512 };
    uint8_t batch[BATCH * (BALE_BLOSC_HEADER + BALE_MAX_ITEM)];
    for (uint8_t *out = batch; out < batch + BATCH * size;) {
        bale_put_bytes(&out, &header, sizeof header);
        bale_put_bytes(&out, value, (size_t)item_size);
    }
    BALE_TRY(BALE_NEW(frame->offsets, self->file->context, count, error));
    for (int64_t chunk = 0; chunk < count; chunk++) {
        frame->offsets[chunk] = chunk * size;
        if (chunk % BATCH == 0)
            BALE_TRY(append(self, batch, bale_min(count - chunk, BATCH) * size, error));
    }
    return BALE_OK;
}

static bale_status finish(bale_array **array, bale_chunk_writer *base, const void *constant,
                          bale_error *error) {
    writer *self = (writer *)base;
    if (constant)
        BALE_TRY(write_constant(self, constant, error));
    BALE_TRY(bale_frame_write(&self->frame, self->file, error));
    BALE_TRY(bale_b2nd_new(array, self->file, &self->frame, error));
    return bale_file_publish(self->file, error);
}

static void destroy(bale_chunk_writer *base) {
    writer *self = (writer *)base;
    for (int i = 0; i < self->slot_count; i++) {
        bale_free(self->slots[i].bytes);
        bale_free(self->slots[i].chunks);
    }
    bale_free(self->slots);
    bale_free(self->frame.offsets);
    bale_file_release(self->file);
    bale_free(self);
}

static const bale_chunk_writer_type writer_type = {.prepare = prepare,
                                                   .begin_chunk = begin_chunk,
                                                   .put_block = put_block,
                                                   .retire = retire,
                                                   .finish = finish,
                                                   .destroy = destroy};

bale_status bale_b2nd_writer_new(bale_chunk_writer **out, bale_file *file, const bale_dtype *dtype,
                                 const bale_extents *shape, const bale_layout *layout,
                                 const bale_encoding *encoding, bale_error *error) {
    writer *self;
    BALE_TRY(BALE_NEW(self, file->context, 1, error));
    self->file = bale_file_retain(file);
    self->frame =
        (bale_frame){.dtype = dtype, .shape = *shape, .layout = *layout, .encoding = *encoding};
    self->frame.header_size = bale_frame_header_size(&self->frame);
    bale_settings settings;
    bale_context_settings(&settings, file->context);
    self->kernels = bale_kernels_for(settings.isa);
    const int64_t chunk_bound = bale_chunk_head_size(layout->block_count) +
                                bale_frame_chunk_size(&self->frame) +
                                4 * layout->block_count * dtype->size;
    self->base = (bale_chunk_writer){&writer_type, *layout, *encoding, chunk_bound + 8,
                                     16 * layout->chunk_count};
    *out = &self->base;
    return BALE_OK;
}
