/* Blocks are encoded straight into pages, which are huge ones wherever the work will fill them. */
#include "array/compressed.h"
#include "base/memory.h"

#include <pthread.h>

enum { CACHE_LINE = 64, SMALL_BLOCK = 512 };

typedef struct slot {
    _Alignas(CACHE_LINE) bale_page *page;
    bale_stored_chunk *chunk;
    int64_t number;
    int64_t blocks, bytes; /* that it has stored */
} slot;

typedef struct builder {
    bale_chunk_writer writer;
    bale_context *context;
    bale_compressed *next;
    pthread_mutex_t table_lock;
    slot *slots;
    int slot_count;
    atomic_llong chunks_left;
} builder;

static bale_status prepare(bale_chunk_writer *writer, int slots, int64_t chunks, int64_t total,
                           bale_error *error) {
    (void)chunks;
    builder *self = (builder *)writer;
    BALE_TRY(BALE_NEW(self->slots, self->context, slots, error));
    self->slot_count = slots;
    self->chunks_left = total;
    self->next->chunked.array.uniform = false;
    return BALE_OK;
}

static bale_status new_chunk(bale_stored_chunk **chunk, bale_context *context, int64_t entries,
                             bale_error *error) {
    const int64_t size =
        (int64_t)sizeof **chunk + entries * (int64_t)sizeof(struct bale_chunk_entry);
    BALE_TRY(BALE_NEW_BYTES(*chunk, context, size, error));
    **chunk = (bale_stored_chunk){1, 0, size};
    return BALE_OK;
}

static bale_status begin_chunk(bale_chunk_writer *writer, int index, int64_t number,
                               bale_error *error) {
    (void)error;
    builder *self = (builder *)writer;
    self->slots[index].number = number;
    atomic_fetch_sub(&self->chunks_left, 1);
    return BALE_OK;
}

static uint8_t *room(bale_chunk_writer *writer, int index, int64_t size) {
    bale_page *page = ((builder *)writer)->slots[index].page;
    return page && size <= page->size - page->used ? (uint8_t *)page + page->used : NULL;
}

/* Sizes the page by what this slot can expect to store yet, so that little of it stays unused. A
 * slot that has only replaced a few blocks so far cannot expect many more. */
static bale_status turn_page(builder *self, slot *mine, int64_t need, int64_t entries,
                             bale_error *error) {
    int64_t left = atomic_load(&self->chunks_left) * entries / self->slot_count + entries -
                   mine->chunk->count - 1;
    if (!self->writer.old->array.uniform)
        left = bale_min(left, 2 * mine->blocks);
    const int64_t expected = bale_size_mul(left, (mine->bytes + need) / (mine->blocks + 1));
    const int64_t size = bale_max(
        CACHE_LINE + need, bale_min(bale_size_add(CACHE_LINE + need, expected), BALE_PAGE_BYTES));
    bale_page *fresh;
    BALE_TRY(BALE_NEW_BYTES(fresh, self->context, size, error));
    *fresh = (bale_page){.references = 1, .used = CACHE_LINE, .size = size};
    bale_page_release(mine->page);
    mine->page = fresh;
    return BALE_OK;
}

/* Large blocks start on a cache line, as pack's rows should. */
static bale_status place(struct bale_chunk_entry *entry, builder *self, int index, int64_t entries,
                         bale_error *error) {
    slot *mine = &self->slots[index];
    const bale_block *block = &entry->block;
    const int64_t alignment = block->size > SMALL_BLOCK ? CACHE_LINE : BALE_MAX_ITEM;
    const int64_t need = bale_round_up(block->size, alignment);
    const int64_t skip = mine->page ? -mine->page->used & (alignment - 1) : 0;
    if (mine->page && room(&self->writer, index, skip + need))
        mine->page->used += skip;
    else
        BALE_TRY(turn_page(self, mine, need, entries, error));
    uint8_t *data = (uint8_t *)mine->page + mine->page->used;
    if (data != block->data)
        memmove(data, block->data, (size_t)block->size);
    entry->block.data = data;
    entry->page = mine->page;
    mine->page->used += need;
    mine->blocks++;
    mine->bytes += need;
    return BALE_OK;
}

/* Adds an entry to the slot's chunk, which is complete at `entries`. One without a page is copied.
 */
static bale_status add_entry(builder *self, int index, struct bale_chunk_entry entry,
                             int64_t entries, bale_error *error) {
    slot *mine = &self->slots[index];
    if (!mine->chunk)
        BALE_TRY(new_chunk(&mine->chunk, self->context, entries, error));
    if (!entry.page && entry.block.form != BALE_BLOCK_ZERO)
        BALE_TRY(place(&entry, self, index, entries, error));
    if (entry.page)
        atomic_fetch_add_explicit(&entry.page->references, 1, memory_order_relaxed);
    mine->chunk->entries[mine->chunk->count++] = entry;
    mine->chunk->bytes += entry.block.size;
    if (mine->chunk->count < entries)
        return BALE_OK;
    pthread_mutex_lock(&self->table_lock);
    const bale_status status =
        bale_chunk_table_set(&self->next->table, self->context, mine->number, mine->chunk, error);
    pthread_mutex_unlock(&self->table_lock);
    bale_chunk_release(mine->chunk);
    mine->chunk = NULL;
    return status;
}

/* The one block of a chunk that the slot is at, if the old version has it on its own. */
static const struct bale_chunk_entry *old_entry(const builder *self, const slot *mine) {
    const bale_stored_chunk *old =
        bale_chunk_table_get(&((const bale_compressed *)self->writer.old)->table, mine->number);
    const bool by_block = old && old->count == self->next->chunked.layout.block_count;
    return by_block ? &old->entries[mine->chunk ? mine->chunk->count : 0] : NULL;
}

/* A block that the old version has at this place is shared, not copied. */
static bale_status put_block(bale_chunk_writer *writer, int index, const bale_block *block,
                             bale_error *error) {
    builder *self = (builder *)writer;
    const struct bale_chunk_entry *old = old_entry(self, &self->slots[index]);
    const struct bale_chunk_entry entry = {*block, old && old->block.data == block->data ? old->page
                                                                                         : NULL};
    return add_entry(self, index, entry, writer->next->layout.block_count, error);
}

static bale_status put_chunk(bale_chunk_writer *writer, int index, const bale_block *chunk,
                             bale_error *error) {
    return add_entry((builder *)writer, index, (struct bale_chunk_entry){*chunk, NULL}, 1, error);
}

static bool fill(bale_chunk_writer *writer, const void *value) {
    builder *self = (builder *)writer;
    const bale_dtype *dtype = writer->next->array.dtype;
    if (dtype->size > BALE_MAX_ITEM && !bale_is_zero_item(value, dtype))
        return false;
    bale_chunk_table_free(&self->next->table);
    memcpy(&writer->next->fill, value, (size_t)bale_min(dtype->size, BALE_MAX_ITEM));
    return writer->next->array.uniform = true;
}

static bale_status finish(bale_array **version, bale_chunk_writer *writer, bale_error *error) {
    (void)error;
    builder *self = (builder *)writer;
    const bale_compressed *old = (const bale_compressed *)writer->old;
    int64_t held = old->dead_bytes + old->table.bytes;
    for (int i = 0; i < self->slot_count; i++)
        held += self->slots[i].bytes;
    self->next->dead_bytes =
        writer->next->array.uniform ? 0 : bale_max(held - self->next->table.bytes, 0);
    *version = bale_retain(&writer->next->array);
    return BALE_OK;
}

static void destroy(bale_chunk_writer *writer) {
    builder *self = (builder *)writer;
    for (int i = 0; i < self->slot_count; i++) {
        bale_page_release(self->slots[i].page);
        bale_chunk_release(self->slots[i].chunk);
    }
    bale_release((bale_array *)self->next);
    bale_free(self->slots);
    bale_free(self);
}

static const bale_chunk_writer_type builder_type = {.prepare = prepare,
                                                    .begin_chunk = begin_chunk,
                                                    .room = room,
                                                    .put_block = put_block,
                                                    .put_chunk = put_chunk,
                                                    .fill = fill,
                                                    .finish = finish,
                                                    .destroy = destroy,
                                                    .takes_constants = true};

static bale_status keep_chunks(builder *self, const bale_remap *remap, bale_error *error) {
    const bale_compressed *old = (const bale_compressed *)self->writer.old;
    bale_chunk_table *table = &self->next->table;
    const bool all_stay = bale_remap_unmoved(remap) == remap->from->chunk_count;
    BALE_TRY(bale_chunk_table_init(table, self->context, remap->to->chunk_count,
                                   all_stay ? &old->table : &(bale_chunk_table){0}, error));
    const bool null_is_zero =
        bale_is_zero_item(bale_fill_of(&old->chunked), old->chunked.array.dtype);
    if (null_is_zero && (all_stay || old->chunked.array.uniform))
        return BALE_OK;
    bale_stored_chunk *zeros = NULL;
    bale_status status = null_is_zero ? BALE_OK : new_chunk(&zeros, self->context, 1, error);
    if (zeros)
        zeros->entries[zeros->count++] = (struct bale_chunk_entry){{0}};
    for (int64_t to = all_stay ? remap->from->chunk_count : 0;
         status == BALE_OK && to < remap->to->chunk_count; to++) {
        const int64_t from = bale_remap_chunk(remap, to);
        status =
            bale_chunk_table_set(table, self->context, to,
                                 from < 0 ? zeros : bale_chunk_table_get(&old->table, from), error);
        self->next->chunked.array.uniform &= from >= 0;
    }
    bale_chunk_release(zeros);
    return status;
}

bale_status bale_compressed_edit(bale_chunk_writer **writer, const bale_array *array,
                                 const bale_extents *shape, const bale_remap *remap,
                                 bale_error *error) {
    const bale_chunked *old = (const bale_chunked *)array;
    builder *self;
    BALE_TRY(BALE_NEW(self, array->context, 1, error));
    *self =
        (builder){{&builder_type, old}, array->context, .table_lock = PTHREAD_MUTEX_INITIALIZER};
    *writer = &self->writer;
    bale_array *next;
    BALE_TRY(bale_compressed_new(&next, array->context, array->dtype, shape, remap->to,
                                 &old->encoding, error));
    self->next = (bale_compressed *)next;
    self->writer.next = &self->next->chunked;
    self->writer.next->fill = old->fill;
    next->uniform = array->uniform;
    return keep_chunks(self, remap, error);
}

static bale_status copy_chunks(bale_chunk_writer *writer, const bale_compressed *old,
                               bale_error *error) {
    const int64_t count = old->chunked.layout.chunk_count;
    BALE_TRY(prepare(writer, 1, 1, count, error));
    for (int64_t number = 0; number < count; number++) {
        const bale_stored_chunk *chunk = bale_chunk_table_get(&old->table, number);
        BALE_TRY(begin_chunk(writer, 0, number, error));
        for (int64_t i = 0; chunk && i < chunk->count; i++)
            BALE_TRY(add_entry((builder *)writer, 0,
                               (struct bale_chunk_entry){chunk->entries[i].block, NULL},
                               chunk->count, error));
    }
    return BALE_OK;
}

bale_status bale_compressed_tidy(bale_array **tidied, const bale_array *array, bool force,
                                 bale_error *error) {
    const bale_compressed *old = (const bale_compressed *)array;
    const bale_layout *layout = &old->chunked.layout;
    if (old->dead_bytes <= (force ? 0 : bale_max(2 * old->table.bytes, 4 * BALE_MIB)))
        return BALE_OK;
    bale_chunk_writer *writer = NULL;
    bale_status status =
        bale_compressed_edit(&writer, array, &array->shape, &(bale_remap){layout, layout}, error);
    if (status == BALE_OK)
        status = copy_chunks(writer, old, error);
    if (status == BALE_OK) {
        ((builder *)writer)->next->dead_bytes = 0;
        *tidied = bale_retain(&writer->next->array);
    }
    if (writer)
        destroy(writer);
    return status;
}
