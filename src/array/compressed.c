/* Blocks are encoded straight into pages, which are huge ones wherever the array will fill them.
 * A page lives as long as any block in it. Nothing here changes once the array is finished. */
#include "array/compressed.h"

#include "array/chunked.h"
#include "base/memory.h"

enum { CACHE_LINE = 64 };

typedef struct page {
    atomic_long references;
    int64_t used, size; /* in bytes, from the start of this struct */
} page;

typedef struct chunk {
    int64_t count;
    struct {
        bale_block block;
        page *page;
    } blocks[];
} chunk;

typedef struct compressed {
    bale_chunked chunked;
    chunk **chunks; /* null if the array is uniform */
    int64_t stored_bytes;
} compressed;

static void release_page(page *self) {
    if (self && atomic_fetch_sub(&self->references, 1) == 1)
        bale_free(self);
}

static void destroy(bale_array *array) {
    compressed *self = (compressed *)array;
    for (int64_t i = 0; self->chunks && i < self->chunked.layout.chunk_count; i++) {
        for (int64_t block = 0; self->chunks[i] && block < self->chunks[i]->count; block++)
            release_page(self->chunks[i]->blocks[block].page);
        bale_free(self->chunks[i]);
    }
    bale_free(self->chunks);
}

static void describe(bale_info *info, bale_array *array) {
    bale_chunked_describe(info, (bale_chunked *)array);
    info->stored_bytes = ((compressed *)array)->stored_bytes;
}

/* A pack block is decoded from both ends: fetch its records while its first rows arrive. */
static void prefetch_block(const bale_block *block) {
    for (int64_t at = 0; at < bale_min(block->size, 640); at += CACHE_LINE) {
        __builtin_prefetch(block->data + block->size - 1 - at);
        __builtin_prefetch(block->data + at);
    }
}

static bale_status fetch(bale_block_reader *reader, int64_t index, int64_t block, bale_block *found,
                         bale_error *error) {
    (void)error;
    const chunk *holder = ((const compressed *)reader->array)->chunks[index];
    *found = holder->blocks[block].block;
    bool in_order = block == reader->block_index + 1 && block + 1 < holder->count;
    prefetch_block(in_order ? &holder->blocks[block + 1].block : found);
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
    reader->reader.close = close_reader;
    *out = &reader->reader;
    return BALE_OK;
}

static const bale_kind compressed_kind = {.name = "compressed",
                                          .destroy = destroy,
                                          .describe = describe,
                                          .traits = bale_chunked_traits,
                                          .open = open_reader};

typedef struct slot {
    _Alignas(CACHE_LINE) page *page;
    chunk *chunk;
    int64_t blocks, bytes; /* that it has stored */
} slot;

typedef struct builder {
    bale_chunk_writer writer;
    compressed *array;
    slot *slots;
    int slot_count;
    atomic_llong chunks_begun;
} builder;

static bale_status prepare(bale_chunk_writer *writer, int slots, int64_t chunks,
                           bale_error *error) {
    (void)chunks;
    builder *self = (builder *)writer;
    bale_context *context = self->array->chunked.array.context;
    BALE_TRY(BALE_NEW(self->array->chunks, context, writer->layout.chunk_count, error));
    BALE_TRY(BALE_NEW(self->slots, context, slots, error));
    self->slot_count = slots;
    return BALE_OK;
}

static int64_t chunk_bytes(const bale_layout *layout) {
    return (int64_t)sizeof(chunk) + layout->block_count * (int64_t)sizeof(((chunk *)0)->blocks[0]);
}

static bale_status begin_chunk(bale_chunk_writer *writer, int index, int64_t number,
                               bale_error *error) {
    builder *self = (builder *)writer;
    slot *mine = &self->slots[index];
    BALE_TRY(BALE_NEW_BYTES(mine->chunk, self->array->chunked.array.context,
                            chunk_bytes(&writer->layout), error));
    mine->chunk->count = 0;
    self->array->chunks[number] = mine->chunk;
    atomic_fetch_add(&self->chunks_begun, 1);
    return BALE_OK;
}

static uint8_t *room(bale_chunk_writer *writer, int index, int64_t size) {
    page *current = ((builder *)writer)->slots[index].page;
    return current && size <= current->size - current->used ? (uint8_t *)current + current->used
                                                            : NULL;
}

/* Sizes the page by what this slot can expect to store yet, so that little of it stays unused. */
static bale_status turn_page(builder *self, slot *mine, int64_t need, bale_error *error) {
    const bale_layout *layout = &self->writer.layout;
    const int64_t chunks_left = layout->chunk_count - atomic_load(&self->chunks_begun);
    const int64_t blocks_left = chunks_left * layout->block_count / self->slot_count +
                                layout->block_count - mine->chunk->count - 1;
    const int64_t expected = bale_size_mul(blocks_left, (mine->bytes + need) / (mine->blocks + 1));
    const int64_t size = bale_max(
        CACHE_LINE + need, bale_min(bale_size_add(CACHE_LINE + need, expected), BALE_PAGE_BYTES));
    page *fresh;
    BALE_TRY(BALE_NEW_BYTES(fresh, self->array->chunked.array.context, size, error));
    *fresh = (page){.references = 1, .used = CACHE_LINE, .size = size};
    release_page(mine->page);
    mine->page = fresh;
    return BALE_OK;
}

static bale_status put_block(bale_chunk_writer *writer, int index, const bale_block *block,
                             bale_error *error) {
    slot *mine = &((builder *)writer)->slots[index];
    bale_block kept = *block;
    page *holder = NULL;
    if (block->size) {
        /* Large blocks start on a cache line, as pack's rows should. */
        const int64_t need = bale_round_up(block->size, block->size > 512 ? CACHE_LINE : 8);
        const int64_t skip = mine->page && need > 512 ? -mine->page->used & (CACHE_LINE - 1) : 0;
        if (!room(writer, index, skip + need))
            BALE_TRY(turn_page((builder *)writer, mine, need, error));
        else
            mine->page->used += skip;
        holder = mine->page;
        kept.data = (uint8_t *)holder + holder->used;
        if (kept.data != block->data)
            memmove((uint8_t *)kept.data, block->data, (size_t)block->size);
        holder->used += need;
        atomic_fetch_add_explicit(&holder->references, 1, memory_order_relaxed);
        mine->blocks++;
        mine->bytes += need;
    }
    mine->chunk->blocks[mine->chunk->count].block = kept;
    mine->chunk->blocks[mine->chunk->count++].page = holder;
    return BALE_OK;
}

static bale_status finish(bale_array **out, bale_chunk_writer *writer, const void *constant,
                          bale_error *error) {
    (void)error;
    builder *self = (builder *)writer;
    compressed *array = self->array;
    if (constant) {
        array->chunked.array.uniform = true;
        array->stored_bytes = array->chunked.array.dtype->size;
        memcpy(&array->chunked.fill, constant, (size_t)array->stored_bytes);
    } else {
        array->stored_bytes = writer->layout.chunk_count * chunk_bytes(&writer->layout);
        for (int i = 0; i < self->slot_count; i++)
            array->stored_bytes += self->slots[i].bytes;
    }
    *out = bale_retain(&array->chunked.array);
    return BALE_OK;
}

static void destroy_builder(bale_chunk_writer *writer) {
    builder *self = (builder *)writer;
    bale_array *array = (bale_array *)self->array;
    for (int i = 0; i < self->slot_count; i++)
        release_page(self->slots[i].page);
    bale_free(self->slots);
    bale_free(self);
    bale_release(array);
}

static const bale_chunk_writer_type builder_type = {.prepare = prepare,
                                                    .begin_chunk = begin_chunk,
                                                    .room = room,
                                                    .put_block = put_block,
                                                    .finish = finish,
                                                    .destroy = destroy_builder};

bale_status bale_compressed_writer_new(bale_chunk_writer **writer, bale_context *context,
                                       const bale_dtype *dtype, const bale_extents *shape,
                                       const bale_layout *layout, const bale_encoding *encoding,
                                       bale_error *error) {
    builder *self;
    BALE_TRY(BALE_NEW(self, context, 1, error));
    self->writer = (bale_chunk_writer){&builder_type, *layout, *encoding, 0, 0};
    self->array = bale_chunked_new(context, &compressed_kind, sizeof *self->array, dtype, shape,
                                   layout, encoding, error);
    if (!self->array) {
        bale_free(self);
        return BALE_ERROR_MEMORY;
    }
    *writer = &self->writer;
    return BALE_OK;
}
