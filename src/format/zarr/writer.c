/* Encodes the plain blocks that the executor makes. A transaction's chunks go to its journal, and
 * reach the store when it commits. */
#include "format/zarr/live.h"

#include "format/zarr/contents.h"
#include "kernel/pad.h"

/* The most new chunks that are each looked for, before the store is listed instead. */
enum { MAX_PROBED = 16384 };

typedef struct slot {
    _Alignas(64) bale_zarr_tools tools;
    int64_t chunk[BALE_MAX_DIMS], block;
    uint8_t *plain;
    bale_zarr_shard shard;
} slot;

typedef struct writer {
    bale_chunk_writer base;
    bale_zarr *next;
    int cut_axis; /* whose last chunks have lost elements; -1 for none */
    slot *slots;
    int slot_count;
} writer;

static bale_status prepare(bale_chunk_writer *base, int slots, int64_t chunks, int64_t total,
                           bale_error *error) {
    (void)chunks, (void)total;
    writer *self = (writer *)base;
    BALE_TRY(BALE_NEW(self->slots, base->next->array.context, slots, error));
    while (self->slot_count < slots)
        self->slots[self->slot_count++].tools.context = base->next->array.context;
    return BALE_OK;
}

/* Null bytes leave the chunk out. */
static bale_status store_chunk(writer *self, const int64_t *chunk, bale_zarr_bytes bytes,
                               bale_error *error) {
    bale_zarr *next = self->next;
    const bale_zarr_chunk_key key = bale_zarr_key_of(next->metadata, chunk);
    if (next->site.newborn) {
        const bale_path whole = bale_zarr_key(next->site.prefix, key.text);
        const bale_put put = {whole.text, bytes.size, bytes.data,
                              .durability = bale_zarr_durability(next->site.no_sync)};
        return bytes.data ? bale_store_put(NULL, next->site.store, &put, error) : BALE_OK;
    }
    return bale_zarr_journal_put(next->journal, key.text, bytes.data, bytes.size, error);
}

static bale_status begin_chunk(bale_chunk_writer *base, int number, int64_t chunk,
                               bale_error *error) {
    const bale_zarr_sharding *sharding = ((writer *)base)->next->metadata->sharding;
    slot *own = &((writer *)base)->slots[number];
    bale_unravel(own->chunk, base->next->layout.ndim, chunk, base->next->layout.chunk_grid);
    own->block = 0;
    return sharding ? bale_zarr_shard_start(&own->shard, sharding, own->tools.context, error)
                    : BALE_OK;
}

/* The executor makes the block here, so that its padding can be filled in place. */
static uint8_t *room(bale_chunk_writer *base, int number, int64_t size) {
    slot *own = &((writer *)base)->slots[number];
    return bale_renew(&own->plain, own->tools.context, size, 0, NULL) == BALE_OK ? own->plain
                                                                                 : NULL;
}

/* Gives the block's elements, with the fill value beyond the array: other programs show those when
 * they grow it. Null if there is nothing else. */
static bale_status elements_of(bale_zarr_bytes *bytes, const bale_zarr *next, slot *own,
                               const bale_block *block, bale_error *error) {
    const bale_zarr_metadata *metadata = next->metadata;
    const bale_layout *layout = &next->chunked.layout;
    const int size = metadata->dtype->size;
    int64_t cell[BALE_MAX_DIMS];
    bale_region valid;
    bale_unravel(cell, layout->ndim, own->block, layout->block_grid);
    const int64_t items =
        bale_layout_box(&valid, layout, &next->chunked.array.shape, own->chunk, cell);
    const bool is_raw = block->form == BALE_BLOCK_RAW;
    bale_span from = {
        .data = (uint8_t *)(block->form == BALE_BLOCK_ZERO ? bale_zero_item() : block->data)};
    *bytes = (bale_zarr_bytes){0};
    if (!items ||
        (!is_raw && metadata->has_fill && memcmp(from.data, metadata->fill, (size_t)size) == 0))
        return BALE_OK;
    bale_zarr_bytes plain = {block->data, layout->block_items * size};
    if (!is_raw || items < layout->block_items) {
        BALE_TRY(bale_renew(&own->plain, own->tools.context, plain.size, 0, error));
        bale_span to = {.data = own->plain};
        bale_c_strides(to.strides, layout->ndim, layout->block, size);
        if (is_raw)
            memcpy(from.strides, to.strides, sizeof from.strides);
        if (from.data != to.data)
            bale_copy_span(&to, &from, layout->ndim, valid.count, size, false);
        bale_pad_span(&to, layout->ndim, layout->block, valid.count, metadata->fill, size);
        plain.data = own->plain;
    }
    if (!metadata->has_fill || !bale_zarr_is_all(plain, metadata->fill, size))
        *bytes = plain;
    return BALE_OK;
}

static bale_status put_block(bale_chunk_writer *base, int number, const bale_block *block,
                             bale_error *error) {
    writer *self = (writer *)base;
    slot *own = &self->slots[number];
    const bale_zarr_metadata *metadata = self->next->metadata;
    const bale_layout *layout = &base->next->layout;
    bale_zarr_bytes bytes;
    BALE_TRY(elements_of(&bytes, self->next, own, block, error));
    if (bytes.data)
        BALE_TRY(bale_zarr_encode(&bytes, &metadata->chain, &own->tools, error));
    if (!metadata->sharding)
        return store_chunk(self, own->chunk, bytes, error);
    if (bytes.data)
        BALE_TRY(bale_zarr_shard_add(
            &own->shard, bale_zarr_index_place(metadata, layout, own->block), bytes, error));
    if (++own->block < layout->block_count)
        return BALE_OK;
    BALE_TRY(bale_zarr_shard_finish(&own->shard, metadata->sharding, &own->tools, error));
    return store_chunk(
        self, own->chunk,
        (bale_zarr_bytes){own->shard.empty ? NULL : own->shard.data, own->shard.size}, error);
}

static bale_status put_chunk(bale_chunk_writer *base, int number, const bale_block *chunk,
                             bale_error *error) {
    for (int64_t block = 0; block < base->next->layout.block_count; block++)
        BALE_TRY(put_block(base, number, chunk, error));
    return BALE_OK;
}

static bool fill(bale_chunk_writer *base, const void *value) {
    const bale_zarr *next = ((writer *)base)->next;
    return next->site.newborn && next->metadata->has_fill &&
           memcmp(value, next->metadata->fill, (size_t)next->metadata->dtype->size) == 0;
}

/* Writes the last chunks along an axis again, which clears what the array no longer has. */
static bale_status rewrite_edge(writer *self, bale_reader **reader, bale_error *error) {
    const bale_layout *layout = &self->base.next->layout;
    bale_context *context = self->base.next->array.context;
    bale_settings settings;
    bale_context_settings(&settings, context);
    BALE_TRY(bale_require_budget(context,
                                 self->base.chunk_scratch + self->next->metadata->chain.plain.size,
                                 self->next->path, error));
    BALE_TRY(prepare(&self->base, 1, 1, 1, error));
    BALE_TRY(bale_zarr_open_reader(reader, &self->base.next->array, bale_kernels_for(settings.isa),
                                   error));
    int64_t first[BALE_MAX_DIMS] = {0}, at[BALE_MAX_DIMS] = {0};
    at[self->cut_axis] = first[self->cut_axis] = layout->chunk_grid[self->cut_axis] - 1;
    do {
        const int64_t chunk = bale_flat_index(layout->ndim, at, layout->chunk_grid);
        BALE_TRY(bale_context_check_cancel(context, error));
        BALE_TRY(begin_chunk(&self->base, 0, chunk, error));
        for (int64_t number = 0; number < layout->block_count; number++) {
            bale_block block;
            BALE_TRY(
                bale_fetch_encoded(&block, (bale_block_reader *)*reader, chunk, number, error));
            BALE_TRY(put_block(&self->base, 0, &block, error));
        }
    } while (bale_next_index(layout->ndim, at, first, layout->chunk_grid));
    return BALE_OK;
}

static void forget_indices(bale_zarr *version) {
    for (int i = 0; i < version->index_count; i++)
        version->indices[i].chunk = 0;
}

static bale_status finish(bale_array **version, bale_chunk_writer *base, bale_error *error) {
    writer *self = (writer *)base;
    bale_reader *reader = NULL;
    const bale_status status = self->cut_axis < 0 ? BALE_OK : rewrite_edge(self, &reader, error);
    if (reader)
        reader->close(reader);
    BALE_TRY(status);
    BALE_TRY(bale_zarr_inherit_seen(self->next, (bale_zarr *)base->old, error));
    forget_indices(self->next);
    self->next->journal_count = self->next->journal->count;
    base->next->encoding.codec = BALE_CODEC_OTHER;
    *version = bale_retain(&base->next->array);
    return BALE_OK;
}

static void free_slots(bale_chunk_writer *base) {
    writer *self = (writer *)base;
    for (slot *own = self->slots; own && own < self->slots + self->slot_count; own++) {
        bale_zarr_tools_free(&own->tools);
        bale_zarr_shard_free(&own->shard);
        bale_free(own->plain);
    }
    bale_free(self->slots);
    self->slots = NULL;
    self->slot_count = 0;
}

static void destroy(bale_chunk_writer *base) {
    writer *self = (writer *)base;
    free_slots(base);
    bale_array *next = (bale_array *)self->next;
    bale_free(self);
    bale_release(next);
}

/* Gives the chunk at `at` what the old one at `source` along the axis has; -1 for nothing. */
static bale_status move_chunk(writer *self, int64_t *at, int axis, int64_t source,
                              bale_error *error) {
    const bale_zarr *old = (const bale_zarr *)self->base.old;
    const bale_zarr_chunk_key key = bale_zarr_key_of(old->metadata, at);
    const int64_t target = at[axis];
    bale_zarr_entry entry = {0};
    bale_status status = BALE_OK;
    if (source >= 0) {
        at[axis] = source;
        const bale_zarr_chunk_key from = bale_zarr_key_of(old->metadata, at);
        at[axis] = target;
        status = bale_zarr_set_aside(&entry, self->next->journal->spool, old, from.text, error);
    }
    /* Deleting many at once, in the commit, is faster than asking a server for each. */
    bale_object present = {.found = old->site.store->remote};
    if (status == BALE_OK && !entry.file && !present.found)
        status = bale_zarr_get(&present, old, &(bale_request){key.text}, error);
    bale_free(present.data);
    entry.key = key.text;
    if (status == BALE_OK && (entry.file || present.found))
        status = bale_zarr_journal_add(self->next->journal, entry, error);
    bale_extent_release(entry.extent);
    return status;
}

typedef struct growth {
    bale_zarr_journal *journal;
    const bale_remap *remap;
} growth;

static bale_status drop_leftover(void *visitor, const char *key, const int64_t *chunk,
                                 bale_error *error) {
    const growth *self = visitor;
    const int axis = self->remap->axis;
    return chunk[axis] < self->remap->from->chunk_grid[axis]
               ? BALE_OK
               : bale_zarr_journal_add(self->journal, (bale_zarr_entry){key}, error);
}

/* Where the array grows, the store may have chunks that a killed writer or a shrink has left. */
static bale_status move_chunks(writer *self, const bale_remap *remap, bale_error *error) {
    const int axis = remap->axis, ndim = remap->to->ndim;
    const int64_t had = remap->from->chunk_grid[axis], has = remap->to->chunk_grid[axis];
    const bale_layout *larger = has > had ? remap->to : remap->from;
    int64_t first[BALE_MAX_DIMS] = {0}, at[BALE_MAX_DIMS] = {0};
    const int64_t *end = larger->chunk_grid;
    at[axis] = first[axis] = remap->shift ? remap->position : bale_min(has, had);
    if (first[axis] >= end[axis] || larger->chunk_count == 0)
        return BALE_OK;
    if (!remap->shift && remap->to->chunk_count - remap->from->chunk_count > MAX_PROBED)
        return bale_zarr_list_chunks(self->next->site.store, self->next->site.prefix,
                                     self->next->metadata, drop_leftover,
                                     &(growth){self->next->journal, remap}, error);
    do {
        const int64_t source = at[axis] - remap->shift;
        BALE_TRY(bale_context_check_cancel(self->base.next->array.context, error));
        BALE_TRY(move_chunk(
            self, at, axis,
            remap->shift && at[axis] < has && source >= remap->position && source < had ? source
                                                                                        : -1,
            error));
    } while (bale_next_index(ndim, at, first, end));
    return BALE_OK;
}

static int64_t chunk_scratch(const bale_zarr_metadata *metadata) {
    const bale_zarr_chain *chain = &metadata->chain;
    const int64_t shard =
        metadata->sharding ? bale_size_mul(metadata->sharding->count, chain->encoded.size + 96) : 0;
    return bale_size_add(bale_zarr_chain_scratch(chain, true), shard);
}

bale_status bale_zarr_check_writable(const bale_zarr_metadata *metadata, bale_error *error) {
    if (metadata->rectilinear)
        return BALE_FAIL(error, BALE_ERROR_UNSUPPORTED,
                         "it can only be read, since its chunk grid is 'rectilinear'; save a copy "
                         "to change that");
    const char *codec = bale_zarr_chain_read_only(&metadata->chain);
    return codec ? BALE_FAIL(error, BALE_ERROR_UNSUPPORTED,
                             "it can only be read, since bale does not write its codec '%s' with "
                             "these settings; save a copy to change that",
                             codec)
                 : BALE_OK;
}

bale_status bale_zarr_edit(bale_chunk_writer **out, const bale_array *array,
                           const bale_extents *shape, const bale_remap *remap, bale_error *error) {
    static const bale_chunk_writer_type type = {.prepare = prepare,
                                                .begin_chunk = begin_chunk,
                                                .room = room,
                                                .put_block = put_block,
                                                .put_chunk = put_chunk,
                                                .free_slots = free_slots,
                                                .fill = fill,
                                                .finish = finish,
                                                .destroy = destroy};
    const bale_zarr *old = (const bale_zarr *)array;
    writer *self;
    BALE_TRY(bale_zarr_check_writable(old->metadata, error));
    BALE_TRY(BALE_NEW(self, array->context, 1, error));
    *self = (writer){{.type = &type,
                      .old = &old->chunked,
                      .chunk_scratch = chunk_scratch(old->metadata),
                      .path = old->path},
                     .cut_axis = -1};
    *out = &self->base;
    BALE_TRY(bale_zarr_new(&self->next, &old->site, old->metadata, shape, error));
    bale_zarr *next = self->next;
    self->base.next = &next->chunked;
    next->chunked.encoding.codec = BALE_CODEC_NONE; /* the executor leaves the blocks plain */
    bale_zarr_join_after(next, old);
    BALE_TRY(
        old->journal
            ? bale_zarr_journal_continue(&next->journal, old->journal, old->journal_count, error)
            : bale_zarr_journal_new(&next->journal, array->context, NULL, old->path, error));
    next->journal_count = INT64_MAX;
    if (bale_shape_equal(shape, &array->shape))
        return BALE_OK;
    const int axis = remap->axis;
    if (shape->length[axis] < array->shape.length[axis] && bale_array_size(&next->chunked.array) &&
        shape->length[axis] % remap->to->chunk[axis])
        self->cut_axis = axis;
    return move_chunks(self, remap, error);
}
