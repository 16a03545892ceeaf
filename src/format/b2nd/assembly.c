#include "format/b2nd/assembly.h"

#include "format/b2nd/checksums.h"

static int64_t raw_size(const bale_chunked *array) {
    return array->layout.block_count * array->layout.block_items * array->array.dtype->size;
}

int64_t bale_assembly_bound(const bale_chunked *array) {
    const int64_t blocks = array->layout.block_count;
    return bale_chunk_head_size(blocks) + raw_size(array) + 4 * blocks * array->array.dtype->size +
           SEAL_SIZE;
}

static bale_blosc_header header_for(const bale_chunked *array, const bale_encoding *encoding,
                                    int64_t stored_size) {
    bale_blosc_header header = bale_blosc_header_for(encoding, array->array.dtype->size);
    header.raw_size = (int32_t)raw_size(array);
    header.block_size = (int32_t)(header.raw_size / array->layout.block_count);
    header.stored_size = (int32_t)stored_size;
    return header;
}

static const bale_encoding plain = {BALE_CODEC_NONE};

/* An encoding that ties blocks gets single ones only for a chunk that it could not shrink. */
static const bale_encoding *encoding_of_blocks(const bale_chunked *array) {
    return bale_encoding_ties_blocks(&array->encoding) ? &plain : &array->encoding;
}

/* Writes a block as Blosc streams, and returns their size. */
static int64_t put_streams(uint8_t *out, const bale_chunked *array, const bale_block *block) {
    if (block->form == BALE_BLOCK_ZERO) {
        const bale_encoding *encoding = encoding_of_blocks(array);
        const int64_t size = 4L * (encoding->split ? header_for(array, encoding, 0).item_size : 1);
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

bool bale_assemble_block(bale_assembly *self, const bale_block *block) {
    const int64_t blocks = self->array->layout.block_count, head = bale_chunk_head_size(blocks);
    uint8_t *chunk = self->chunk;
    self->size = bale_max(self->size, head);
    const int64_t size = put_streams(chunk + self->size, self->array, block);
    bale_store_le(chunk + BALE_BLOSC_HEADER + 4 * self->blocks, 4, (uint64_t)self->size);
    bale_store_le(chunk + bale_chunk_sums_at(blocks) + 4 * self->blocks, 4,
                  self->kernels->checksum(chunk + self->size, (size_t)size));
    self->size += size;
    self->nonzero |= block->form != BALE_BLOCK_ZERO;
    if (++self->blocks < blocks)
        return false;
    bale_blosc_header header = header_for(self->array, encoding_of_blocks(self->array), self->size);
    if (blocks == 1 && block->form == BALE_BLOCK_BLOSC) { /* it can have a codec of its own */
        memcpy(&header, block->data, sizeof header);
        header.stored_size = (int32_t)self->size;
    }
    memcpy(chunk, &header, sizeof header);
    memcpy(chunk + bale_chunk_magic_at(blocks), CHECKSUMS_MAGIC, sizeof CHECKSUMS_MAGIC - 1);
    bale_store_le(chunk + head - 4, 4, self->kernels->checksum(chunk, (size_t)head - 4));
    self->size *= self->nonzero;
    return true;
}

static void put_constant(bale_assembly *self, const bale_block *value) {
    self->size = BALE_BLOSC_HEADER + value->size;
    bale_blosc_header header = header_for(self->array, &plain, self->size);
    header.more_flags = BALE_BLOSC_REPEATED << 4;
    const uint32_t sum = bale_constant_checksum(header, value->data, value->size);
    memcpy(header.filter_meta, CONSTANT_MARK, sizeof CONSTANT_MARK - 1);
    bale_store_le(header.filter_meta + 2, 4, sum);
    memcpy(self->chunk, &header, sizeof header);
    memcpy(self->chunk + sizeof header, value->data, (size_t)value->size);
}

static void put_sealed(bale_assembly *self, const bale_block *whole) {
    bale_blosc_header header;
    memcpy(&header, whole->data, sizeof header);
    const int64_t blocks = bale_ceil_div(header.raw_size, header.block_size);
    const int64_t at = bale_seal_at(whole->data, whole->size, blocks);
    uint8_t *chunk = self->chunk;
    self->size = whole->size + SEAL_SIZE;
    memcpy(chunk, whole->data, (size_t)at);
    memcpy(chunk + at, SEAL_MAGIC, sizeof SEAL_MAGIC - 1);
    memcpy(chunk + at + SEAL_SIZE, whole->data + at, (size_t)(whole->size - at));
    bale_store_le(chunk + offsetof(bale_blosc_header, stored_size), 4, (uint64_t)self->size);
    for (uint8_t *start = chunk + BALE_BLOSC_HEADER; start < chunk + bale_chunk_magic_at(blocks);
         start += 4)
        bale_store_le(start, 4, bale_load_le(start, 4) + SEAL_SIZE);
    bale_store_le(chunk + at + 8, 4, bale_sealed_checksum(self->kernels, chunk, self->size, at));
}

void bale_assemble_chunk(bale_assembly *self, const bale_block *chunk) {
    if (chunk->form == BALE_BLOCK_CONSTANT)
        put_constant(self, chunk);
    else if (chunk->form == BALE_BLOCK_CHUNK)
        put_sealed(self, chunk);
}
