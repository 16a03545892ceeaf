#include "array/compressed.h"

#include "base/memory.h"

static void destroy(bale_array *array) {
    bale_chunked_forget((bale_chunked *)array);
    bale_chunk_table_free(&((bale_compressed *)array)->table);
}

static void describe(bale_info *info, bale_array *array) {
    bale_chunked_describe(info, (bale_chunked *)array);
    info->own_blocks = true;
    info->stored_bytes = ((bale_compressed *)array)->table.bytes + array->dtype->size;
}

/* Pack decodes only the runs that a read touches, and they need no checksum here. */
static void traits(bale_traits *out, const bale_array *array) {
    bale_chunked_traits(out, array);
    if (!bale_codec_is_blosc(((const bale_chunked *)array)->encoding.codec))
        out->grain = BALE_RUN;
}

/* A pack block is decoded from both ends: fetch its records while its first rows arrive. */
static void prefetch_block(const bale_block *block) {
    for (int64_t at = 0; at < bale_min(block->size, 640); at += 64) {
        __builtin_prefetch(block->data + block->size - 1 - at);
        __builtin_prefetch(block->data + at);
    }
}

/* For chunks of one block. Where a block lies is known only once its chunk has arrived. */
static void prefetch_chunks(const bale_chunked *array, int64_t first) {
    const bale_chunk_table *table = &((const bale_compressed *)array)->table;
    if (first + 1 >= array->layout.chunk_count)
        return;
    const bale_stored_chunk *next = bale_chunk_table_get(table, first);
    if (next)
        prefetch_block(&next->entries->block);
    __builtin_prefetch(bale_chunk_table_get(table, first + 1));
}

static bale_status fetch(bale_block_reader *reader, int64_t number, int64_t block,
                         bale_block *found, bale_error *error) {
    (void)error;
    const bale_chunked *array = reader->array;
    const bale_stored_chunk *chunk =
        bale_chunk_table_get(&((const bale_compressed *)array)->table, number);
    if (!chunk) {
        *found = bale_constant_block(bale_fill_of(array), array->array.dtype);
        return BALE_OK;
    }
    *found = chunk->entries[chunk->count > 1 ? block : 0].block;
    if (reader->reader.small)
        return BALE_OK;
    const bool in_order = block == reader->block_index + 1 && block + 1 < chunk->count;
    prefetch_block(in_order ? &chunk->entries[block + 1].block : found);
    if (array->layout.block_count == 1)
        prefetch_chunks(array, number + 1);
    return BALE_OK;
}

static void close_reader(bale_reader *reader) {
    bale_block_reader_free((bale_block_reader *)reader);
}

static bale_status open_reader(bale_reader **out, const bale_array *array,
                               const bale_kernels *kernels, bale_error *error) {
    bale_block_reader *reader;
    BALE_TRY(BALE_NEW(reader, array->context, 1, error));
    bale_block_reader_init(reader, (const bale_chunked *)array, kernels);
    reader->fetch = fetch;
    reader->summaries = bale_compressed_summaries;
    reader->remember = bale_compressed_remember;
    reader->reader.close = close_reader;
    *out = &reader->reader;
    return BALE_OK;
}

const bale_kind bale_compressed_kind = {.name = "compressed",
                                        .destroy = destroy,
                                        .describe = describe,
                                        .traits = traits,
                                        .open = open_reader,
                                        .edit = bale_compressed_edit};

bale_status bale_compressed_new(bale_array **array, bale_context *context, const bale_dtype *dtype,
                                const bale_extents *shape, const bale_layout *layout,
                                const bale_encoding *encoding, bale_error *error) {
    *array = bale_chunked_new(context, &bale_compressed_kind, sizeof(bale_compressed), dtype, shape,
                              layout, encoding, error);
    if (!*array)
        return BALE_ERROR_MEMORY;
    (*array)->uniform = true;
    ((bale_chunked *)*array)->summarized =
        bale_has_summaries(dtype) && layout->block_items >= BALE_RUN;
    return BALE_OK;
}
