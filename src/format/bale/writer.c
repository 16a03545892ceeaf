/* Adds chunks to a file, in the order of tasks. The new blocks of a chunk lie together. Tables are
 * held back and written many at a time, so that one read gives the statistics of many chunks:
 *
 *     blocks of chunk 0 | blocks of chunk 1 | blocks of chunk 2 | tables of 0, 1 and 2
 *
 * A block that a change does not touch stays where it is. Nothing in the file points to the new
 * pieces until a commit, so a chunk that the same transaction replaces again gives its room back,
 * once no version has it any longer. */
#include "array/lineage.h"
#include "codec/encoder.h"
#include "format/bale/version.h"

#define HELD_TABLES (128 * BALE_KIB)
enum { CACHE_LINE = 64 };

/* A chunk that is being made, or whose table is held back. */
typedef struct chunk {
    int64_t number, size; /* the latter of its new blocks */
    bale_index_entry entry;
} chunk;

/* In the tables of a slot, a new block has the offset 0 until it has its place. */
typedef struct slot {
    _Alignas(CACHE_LINE) uint8_t *blocks, *tables;
    chunk *chunks;
    int64_t used, chunk_count;
    int64_t block; /* the next of the last chunk */
    bale_reader *old;
} slot;

typedef struct writer {
    bale_chunk_writer base;
    bale_chunked next; /* only a description: `finish` makes the version */
    bale_stored_chunks chunks;
    const bale_kernels *kernels;
    int64_t table_size, chunk_room; /* the most that a chunk takes in a slot, of each */
    int64_t slot_room;              /* for the blocks of all its chunks */
    slot *slots;
    int slot_count;
    int64_t undo_size; /* the file's size before; -1 if there is nothing to undo */
    int64_t settled;   /* no room before this offset is ever used again */
    uint8_t *held_tables;
    chunk *held;
    int64_t held_size, held_count;
} writer;

/* Pieces go after the file's real end: a discarded transaction's may still be read there. Every
 * commit of an array moves that end, so while it stays, all that the space has is uncommitted. */
static bale_status prepare(bale_chunk_writer *base, int slots, int64_t chunks, int64_t total,
                           bale_error *error) {
    (void)total;
    writer *self = (writer *)base;
    bale_file *file = self->chunks.file;
    bale_context *context = file->context;
    if (base->chunk_scratch < self->chunk_room + self->table_size) { /* all chunks are constant */
        self->chunk_room = self->next.array.dtype->size;
        self->table_size = bale_table_size(&self->chunks, 1);
    }
    self->slot_room = chunks * self->chunk_room;
    BALE_TRY(BALE_NEW(self->slots, context, slots, error));
    self->slot_count = slots;
    for (slot *each = self->slots; each < self->slots + slots; each++) {
        BALE_TRY(BALE_NEW_BYTES(each->blocks, context, self->slot_room, error));
        BALE_TRY(BALE_NEW_BYTES(each->tables, context, chunks * self->table_size, error));
        BALE_TRY(BALE_NEW(each->chunks, context, chunks, error));
    }
    bale_file_state state;
    BALE_TRY(bale_file_inspect(&state, file, error));
    const int64_t end = bale_max(state.size, BALE_RECORD_SIZE);
    if (file->space.end != end || file->space.start <= self->chunks.origin.offset)
        bale_space_restart(&file->space, end);
    self->undo_size = state.size;
    self->settled = file->space.start;
    return BALE_OK;
}

static bale_file_page *table_of(const writer *self, const slot *mine, int64_t index) {
    return (bale_file_page *)(mine->tables + index * self->table_size);
}

static uint8_t *summary_in(const writer *self, const bale_file_page *table, int64_t block) {
    return (uint8_t *)table + bale_page_head(table->count) + block * self->chunks.summary_size;
}

static bale_status begin_chunk(bale_chunk_writer *base, int index, int64_t number,
                               bale_error *error) {
    (void)error;
    writer *self = (writer *)base;
    slot *mine = &self->slots[index];
    bale_file_page *table =
        memset(table_of(self, mine, mine->chunk_count), 0, (size_t)self->table_size);
    table->count = self->next.layout.block_count;
    mine->chunks[mine->chunk_count++] = (chunk){number};
    mine->block = 0;
    return BALE_OK;
}

/* An encoder wants it aligned, and blocks have no gaps between them, so `put_piece` closes up. */
static uint8_t *room(bale_chunk_writer *base, int index, int64_t size) {
    const writer *self = (writer *)base;
    const int64_t start = bale_round_up(self->slots[index].used, CACHE_LINE);
    return size <= self->slot_room - start ? self->slots[index].blocks + start : NULL;
}

static void put_summary(bale_chunk_writer *base, int index, const bale_summary *summary) {
    writer *self = (writer *)base;
    const slot *mine = &self->slots[index];
    if (self->chunks.summary_size)
        bale_summary_store(
            summary_in(self, table_of(self, mine, mine->chunk_count - 1), mine->block), summary,
            self->next.array.dtype);
}

static bale_status put_piece(writer *self, slot *mine, const bale_block *block, bool whole,
                             bale_error *error) {
    bale_pointer *pointer = &table_of(self, mine, mine->chunk_count - 1)->pointers[mine->block++];
    if (block->form == BALE_BLOCK_ZERO)
        return BALE_OK;
    if (!bale_block_fits(&self->next, (int)block->form, block->size, whole))
        return BALE_FAIL(error, BALE_ERROR_CORRUPT, "a block of the source has an impossible size");
    const uint32_t size = (uint32_t)block->size;
    uint8_t *bytes = mine->blocks + mine->used;
    if (bytes != block->data)
        memmove(bytes, block->data, size);
    *pointer =
        (bale_pointer){0, size, self->kernels->checksum(bytes, size), size, (uint8_t)block->form};
    mine->used += size;
    mine->chunks[mine->chunk_count - 1].size += size;
    return BALE_OK;
}

static bale_status put_block(bale_chunk_writer *base, int index, const bale_block *block,
                             bale_error *error) {
    writer *self = (writer *)base;
    return put_piece(self, &self->slots[index], block, false, error);
}

static bale_status put_chunk(bale_chunk_writer *base, int index, const bale_block *whole,
                             bale_error *error) {
    writer *self = (writer *)base;
    slot *mine = &self->slots[index];
    table_of(self, mine, mine->chunk_count - 1)->count = 1;
    bale_summary summary = {0};
    if (whole->form == BALE_BLOCK_CONSTANT && self->chunks.summary_size)
        summary = bale_constant_summary(whole->data, self->next.array.dtype);
    put_summary(base, index, &summary);
    return put_piece(self, mine, whole, true, error);
}

/* A block that is not settled is written again, so that a chunk holds one extent of blocks. */
static bale_status keep_block(bool *kept, bale_chunk_writer *base, int index, bale_error *error) {
    writer *self = (writer *)base;
    slot *mine = &self->slots[index];
    bale_file_page *table = table_of(self, mine, mine->chunk_count - 1);
    const bale_file_page *old;
    if (!mine->old)
        BALE_TRY(bale_indexed_open(&mine->old, &base->old->array, self->kernels, error));
    BALE_TRY(
        bale_indexed_table(&old, mine->old, mine->chunks[mine->chunk_count - 1].number, error));
    const bale_pointer *pointer =
        old && old->count == table->count ? &old->pointers[mine->block] : NULL;
    *kept = pointer && pointer->offset >= BALE_RECORD_SIZE && pointer->offset < self->settled;
    if (*kept) {
        table->pointers[mine->block] = *pointer;
        memcpy(summary_in(self, table, mine->block), summary_in(self, old, mine->block),
               (size_t)self->chunks.summary_size);
        mine->block++;
    }
    return BALE_OK;
}

/* Bytes that follow each other both in memory and in the file, and are yet to be written. */
typedef struct pending {
    const uint8_t *bytes;
    int64_t offset, size;
} pending;

static bale_status write_pending(bale_file *file, const pending *run, bale_error *error) {
    return run->size ? bale_file_write(file, run->bytes, run->size, run->offset, error) : BALE_OK;
}

/* Finds room for the `size` bytes that follow the run in memory. A file that has not been published
 * is written once, so its room is not kept track of. */
static bale_status place(int64_t *offset, bale_extent **extent, bale_file *file, pending *run,
                         int64_t size, bale_error *error) {
    *offset = file->space.end;
    if (file->state.size) {
        BALE_TRY(bale_space_take(extent, &file->space, file->context, size, error));
        *offset = (*extent)->offset;
    } else {
        bale_space_restart(&file->space, *offset + size);
    }
    if (*offset != run->offset + run->size) {
        BALE_TRY(write_pending(file, run, error));
        *run = (pending){run->bytes + run->size, *offset};
    }
    run->size += size;
    return BALE_OK;
}

static void drop_held(writer *self) {
    while (self->held_count > 0) {
        const bale_index_entry *entry = &self->held[--self->held_count].entry;
        bale_extent_release(entry->extents[0]);
        bale_extent_release(entry->extents[1]);
    }
    self->held_size = 0;
}

static bale_status write_tables(writer *self, bale_error *error) {
    bale_stored_chunks *chunks = &self->chunks;
    pending run = {self->held_tables};
    for (int64_t i = 0; i < self->held_count; i++) {
        bale_index_entry *entry = &self->held[i].entry;
        int64_t offset = 0;
        if (entry->table.size)
            BALE_TRY(
                place(&offset, &entry->extents[1], chunks->file, &run, entry->table.size, error));
        entry->table.offset = offset;
        const bale_status status = bale_index_set(
            &chunks->index, chunks->file,
            bale_slot_of(chunks, &self->next.layout, self->held[i].number), *entry, error);
        BALE_TRY(BALE_EXPLAIN(status, error, "write %s", chunks->file->path));
    }
    drop_held(self);
    return write_pending(chunks->file, &run, error);
}

static bale_status hold_table(writer *self, pending *run, chunk made, bale_file_page *table,
                              bale_error *error) {
    bale_stored_chunks *chunks = &self->chunks;
    bale_context *context = chunks->file->context;
    const int64_t size = bale_table_size(chunks, table->count);
    BALE_TRY(BALE_RESERVE(self->held, context, self->held_count + 1, error));
    BALE_TRY(bale_grow(&self->held_tables, context, self->held_size + size, error));
    bale_index_entry *entry = &self->held[self->held_count].entry;
    self->held[self->held_count++] = made;
    int64_t offset = 0;
    if (made.size)
        BALE_TRY(place(&offset, &entry->extents[0], chunks->file, run, made.size, error));
    bool zeros = true;
    for (bale_pointer *each = table->pointers; each < table->pointers + table->count; each++) {
        const int64_t facts[] = {made.number, each->size, each->checksum};
        chunks->digest = bale_name_mix(chunks->digest, facts, sizeof facts);
        zeros &= !each->size;
        if (each->size && !each->offset) {
            each->offset = offset;
            offset += each->size;
        }
    }
    if (!zeros) {
        entry->table = bale_pointer_to(context, BALE_PAGE_TABLE, table, size, 0);
        memcpy(self->held_tables + self->held_size, table, (size_t)size);
        self->held_size += size;
    }
    const int64_t held = self->held_size + self->held_count * (int64_t)sizeof(chunk);
    return held < HELD_TABLES ? BALE_OK : write_tables(self, error);
}

static bale_status retire(bale_chunk_writer *base, int index, bale_error *error) {
    writer *self = (writer *)base;
    slot *mine = &self->slots[index];
    pending run = {mine->blocks};
    for (int64_t i = 0; i < mine->chunk_count; i++)
        BALE_TRY(hold_table(self, &run, mine->chunks[i], table_of(self, mine, i), error));
    mine->used = mine->chunk_count = 0;
    return write_pending(self->chunks.file, &run, error);
}

static bool fill(bale_chunk_writer *base, const void *value) {
    bale_stored_chunks *chunks = &((writer *)base)->chunks;
    if (!bale_is_zero_item(value, base->next->array.dtype))
        return false;
    bale_index_release(&chunks->index);
    chunks->index = (bale_chunk_index){chunks->index.slots};
    chunks->digest = 0;
    return true;
}

static bale_status finish(bale_array **version, bale_chunk_writer *base, bale_error *error) {
    writer *self = (writer *)base;
    BALE_TRY(self->held_count ? write_tables(self, error) : BALE_OK);
    BALE_TRY(bale_indexed_new(version, &self->next, &self->chunks, error));
    self->undo_size = -1;
    return BALE_OK;
}

/* Undoing gives a full disk its space back. Another writer of the same pass may have done so. */
static void free_slots(bale_chunk_writer *base) {
    writer *self = (writer *)base;
    for (slot *each = self->slots; each && each < self->slots + self->slot_count; each++) {
        if (each->old)
            each->old->close(each->old);
        bale_free(each->blocks);
        bale_free(each->tables);
        bale_free(each->chunks);
    }
    bale_free(self->slots);
    self->slots = NULL;
    self->slot_count = 0;
}

static void destroy(bale_chunk_writer *base) {
    writer *self = (writer *)base;
    bale_file_state now;
    if (self->undo_size >= 0 && bale_file_inspect(&now, self->chunks.file, NULL) == BALE_OK &&
        now.size > self->undo_size)
        bale_file_truncate(self->chunks.file, self->undo_size);
    free_slots(base);
    drop_held(self);
    bale_free(self->held);
    bale_free(self->held_tables);
    bale_index_release(&self->chunks.index);
    bale_free(self);
}

static const bale_chunk_writer_type writer_type = {.prepare = prepare,
                                                   .begin_chunk = begin_chunk,
                                                   .room = room,
                                                   .put_summary = put_summary,
                                                   .put_block = put_block,
                                                   .keep_block = keep_block,
                                                   .put_chunk = put_chunk,
                                                   .retire = retire,
                                                   .free_slots = free_slots,
                                                   .fill = fill,
                                                   .finish = finish,
                                                   .destroy = destroy,
                                                   .takes_constants = true};

bale_status bale_indexed_edit(bale_chunk_writer **out, const bale_array *array,
                              const bale_extents *shape, const bale_remap *remap,
                              bale_error *error) {
    const bale_indexed *old = (const bale_indexed *)array;
    const int64_t blocks = remap->to->block_count;
    bale_settings settings;
    writer *self;
    bale_context_settings(&settings, array->context);
    BALE_TRY(BALE_NEW(self, array->context, 1, error));
    *self = (writer){.next = {{.context = array->context, .dtype = array->dtype, .shape = *shape},
                              *remap->to,
                              old->chunked.encoding},
                     .chunks = old->chunks,
                     .kernels = bale_kernels_for(settings.isa),
                     .table_size = bale_table_size(&old->chunks, blocks),
                     .undo_size = -1};
    const int64_t limit = bale_block_limit(&self->next);
    const int64_t bound =
        bale_encoder_bound(&self->next.encoding, array->dtype, remap->to->block_items);
    self->chunk_room = (blocks - 1) * limit + CACHE_LINE + bale_max(limit, bound);
    self->base = (bale_chunk_writer){&writer_type,
                                     &old->chunked,
                                     &self->next,
                                     self->chunk_room + self->table_size + (int64_t)sizeof(chunk),
                                     2 * (HELD_TABLES + self->table_size),
                                     old->chunks.file->path,
                                     .has_room = true};
    *out = &self->base;
    bale_index_retain(&self->chunks.index);
    const int64_t facts[] = {remap->axis, remap->position, remap->shift};
    self->chunks.digest = bale_name_mix(bale_name_mix(old->chunks.digest, facts, sizeof facts),
                                        shape->length, (size_t)shape->ndim * sizeof(int64_t));
    return bale_indexed_remap(&self->chunks, old, remap, error);
}
