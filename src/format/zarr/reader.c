/* Fetches and decodes one block at a time: a chunk, or an inner chunk of a shard. */
#include "format/zarr/read_ahead.h"

/* The most indices that a version keeps, and the most bytes of them beyond one. */
#define MAX_INDICES 256
#define INDEX_BYTES (2 * BALE_MIB)

typedef struct reader {
    bale_block_reader blocks;
    bale_status (*read)(bale_reader *, const bale_region *, const bale_span *, bale_error *);
    bale_status (*stream)(bale_reader *, const bale_region *, bale_stream *, bale_error *);
    bool small;
    bale_cache_entry *cached;
    bale_object object;
    bale_zarr_tools tools;
    bale_zarr_ahead ahead;
} reader;

static bale_zarr *version_of(const reader *self) { return (bale_zarr *)self->blocks.array; }

/* Other writers may pad, or compress worse than bale would. */
int64_t bale_zarr_most_stored(const bale_zarr_metadata *metadata) {
    const bale_zarr_form *form = &metadata->chain.encoded;
    return form->exact ? form->size : bale_size_add(form->size, form->size / 8 + 64 * BALE_KIB);
}

int64_t bale_zarr_reader_scratch(const bale_zarr_metadata *metadata) {
    const int64_t index = metadata->sharding ? 2 * metadata->sharding->index.encoded.size : 0;
    return bale_size_add(bale_size_add(bale_zarr_chain_scratch(&metadata->chain, false),
                                       bale_zarr_most_stored(metadata)),
                         index + (int64_t)sizeof(reader));
}

static bale_status index_of(bale_zarr_index **index, bale_zarr *version, int64_t chunk,
                            bale_error *error) {
    bale_status status = BALE_OK;
    pthread_mutex_lock(&version->lock);
    if (!version->indices) {
        const int64_t count =
            bale_clamp(bale_min(INDEX_BYTES / (16 * version->metadata->sharding->count),
                                version->chunked.layout.chunk_count),
                       1, MAX_INDICES);
        status = BALE_NEW(version->indices, version->chunked.array.context, count, error);
        while (status == BALE_OK && version->index_count < count)
            pthread_mutex_init(&version->indices[version->index_count++].lock, NULL);
    }
    if (status == BALE_OK)
        *index = &version->indices[chunk % version->index_count];
    pthread_mutex_unlock(&version->lock);
    return status;
}

static bale_status load_index(bale_zarr_index *index, const bale_zarr *version,
                              bale_zarr_tools *tools, const char *key, bale_error *error) {
    const bale_zarr_sharding *sharding = version->metadata->sharding;
    const bale_request request = {key, sharding->index_first ? 0 : BALE_TAIL,
                                  sharding->index.encoded.size};
    index->chunk = 0;
    BALE_TRY(bale_zarr_get(&index->shard, version, &request, error));
    if (!index->shard.found)
        return BALE_OK;
    bale_zarr_bytes bytes = {index->shard.data, index->shard.size};
    const bale_status status = bale_zarr_decode(&bytes, &sharding->index, tools, error);
    BALE_TRY(BALE_EXPLAIN(status, error, "the shard's index"));
    if (bytes.size > index->shard.size)
        BALE_TRY(bale_grow(&index->shard.data, tools->context, bytes.size, error));
    memmove(index->shard.data, bytes.data, (size_t)bytes.size);
    return BALE_OK;
}

bale_status bale_zarr_locate(bale_request *range, bale_object *shard, bale_zarr *version,
                             bale_zarr_tools *tools, int64_t chunk, int64_t block,
                             bale_error *error) {
    const int64_t place = bale_zarr_index_place(version->metadata, &version->chunked.layout, block);
    bale_zarr_index *index = NULL;
    *shard = (bale_object){0};
    range->offset = range->size = -1;
    BALE_TRY(index_of(&index, version, chunk, error));
    pthread_mutex_lock(&index->lock);
    bale_status status =
        index->chunk == chunk + 1 ? BALE_OK : load_index(index, version, tools, range->key, error);
    *shard = index->shard;
    if (status == BALE_OK)
        index->chunk = chunk + 1;
    if (status == BALE_OK && shard->found)
        status = bale_zarr_shard_find(&range->offset, &range->size, shard->data, place,
                                      shard->total, error);
    pthread_mutex_unlock(&index->lock);
    if (status == BALE_OK && range->size > bale_zarr_most_stored(version->metadata))
        return BALE_FAIL(error, BALE_ERROR_CORRUPT, "the shard's index gives it too many bytes");
    return status;
}

static bale_status get_block(reader *self, int64_t chunk, int64_t block, const char *key,
                             bale_error *error) {
    bale_zarr *version = version_of(self);
    bale_request request = {key, BALE_WHOLE, bale_zarr_most_stored(version->metadata)};
    bale_object shard;
    if (!version->metadata->sharding)
        return bale_zarr_get(&self->object, version, &request, error);
    self->object.found = false;
    BALE_TRY(bale_zarr_locate(&request, &shard, version, &self->tools, chunk, block, error));
    if (request.size < 0)
        return BALE_OK;
    BALE_TRY(bale_zarr_get(&self->object, version, &request, error));
    const bool same =
        self->object.found && self->object.tag == shard.tag && self->object.total == shard.total;
    return same ? BALE_OK : bale_file_was_changed(version->path, error);
}

/* Bytes that were read ahead are decoded where they lie. Where that leaves them there, as without a
 * compressor, they are copied to be aligned. */
static bale_status decode(bale_zarr_bytes *bytes, reader *self, const uint8_t *ahead,
                          bale_error *error) {
    *bytes = (bale_zarr_bytes){ahead ? ahead : self->object.data, self->object.size};
    BALE_TRY(bale_zarr_decode(bytes, &version_of(self)->metadata->chain, &self->tools, error));
    if (!ahead || (uintptr_t)bytes->data - (uintptr_t)ahead >= (uintptr_t)self->object.size)
        return BALE_OK;
    BALE_TRY(bale_renew(&self->object.data, self->tools.context, bytes->size, 0, error));
    bytes->data = memcpy(self->object.data, bytes->data, (size_t)bytes->size);
    return BALE_OK;
}

/* A cached block is good if its chunk still has the same tag. Two writes within one tick of the
 * file system's clock can have the same, so a chunk that young is not cached. */
static bool may_cache(const bale_object *object) {
    const int64_t second = 1000000000, tick = object->written % second ? second / 20 : 2 * second;
    return object->tag && bale_now() - object->written > tick;
}

static int form_of(const bale_object *object) {
    return (int)((object->tag ^ object->tag >> 32) & INT32_MAX);
}

static bale_status fetch_plain(reader *self, int64_t chunk, int64_t block, const char *key,
                               bale_block *found, bale_error *error) {
    bale_zarr *version = version_of(self);
    bale_zarr_metadata *metadata = version->metadata;
    bale_context *context = self->tools.context;
    const bale_cache_key place = {metadata, (int64_t)bale_zarr_hash_of(key).low, block};
    bale_cache_let_go(context, self->cached);
    self->cached = self->small && metadata->cached ? bale_cache_find(context, place) : NULL;
    if (self->cached) {
        self->blocks.cache_hits++;
        BALE_TRY(bale_zarr_get(&self->object, version, &(bale_request){key}, error));
        *found = (bale_block){self->cached->bytes, (int32_t)self->cached->size, BALE_BLOCK_RAW};
        if (self->object.found && form_of(&self->object) == self->cached->form)
            return BALE_OK;
        bale_cache_evict(context, metadata);
    }
    const uint8_t *ahead;
    BALE_TRY(
        bale_zarr_ahead_get(&ahead, &self->object, &self->ahead, version, chunk, block, error));
    if (!ahead)
        BALE_TRY(get_block(self, chunk, block, key, error));
    *found = bale_constant_block(metadata->fill, metadata->dtype);
    if (!self->object.found)
        return BALE_OK;
    bale_zarr_bytes bytes;
    BALE_TRY(decode(&bytes, self, ahead, error));
    *found = (bale_block){bytes.data, (int32_t)bytes.size, BALE_BLOCK_RAW};
    if (self->small && may_cache(&self->object) && bale_may_cache_block(&self->blocks, true)) {
        metadata->cached = true;
        bale_cache_put(context, place, form_of(&self->object), bytes.data, bytes.size);
    }
    return BALE_OK;
}

static bale_status fetch(bale_block_reader *blocks, int64_t chunk, int64_t block, bale_block *found,
                         bale_error *error) {
    reader *self = (reader *)blocks;
    const bale_zarr *version = version_of(self);
    int64_t index[BALE_MAX_DIMS];
    bale_unravel(index, blocks->array->layout.ndim, chunk, blocks->array->layout.chunk_grid);
    const bale_zarr_chunk_key key = bale_zarr_key_of(version->metadata, index);
    const bale_status status = fetch_plain(self, chunk, block, key.text, found, error);
    return BALE_EXPLAIN(status, error, "read %s: chunk %s", version->path, key.text);
}

/* Each operation has a version of its own, so the blocks that are cached by version would never be
 * used again, and they are cached by key. Only a transaction that has written keeps its version. */
static void choose_cache(reader *self) {
    if (version_of(self)->journal)
        return;
    self->small |= self->blocks.reader.small;
    self->blocks.reader.small = false;
}

static bale_status read_region(bale_reader *base, const bale_region *region,
                               const bale_span *target, bale_error *error) {
    reader *self = (reader *)base;
    choose_cache(self);
    return self->read(base, region, target, error);
}

static bale_status stream_region(bale_reader *base, const bale_region *region, bale_stream *stream,
                                 bale_error *error) {
    reader *self = (reader *)base;
    choose_cache(self);
    return self->stream(base, region, stream, error);
}

static void expect(bale_reader *base, const bale_region *region) {
    reader *self = (reader *)base;
    bale_zarr_ahead_expect(&self->ahead, version_of(self), region);
}

static void close_reader(bale_reader *base) {
    reader *self = (reader *)base;
    bale_zarr_ahead_free(&self->ahead);
    bale_cache_let_go(self->tools.context, self->cached);
    bale_zarr_tools_free(&self->tools);
    bale_free(self->object.data);
    bale_block_reader_free(&self->blocks);
}

bale_status bale_zarr_open_reader(bale_reader **out, const bale_array *array,
                                  const bale_kernels *kernels, bale_error *error) {
    const bale_zarr *version = (const bale_zarr *)array;
    reader *self;
    BALE_TRY(bale_require_budget(array->context, bale_zarr_reader_scratch(version->metadata),
                                 version->path, error));
    BALE_TRY(BALE_NEW(self, array->context, 1, error));
    bale_block_reader_init(&self->blocks, &version->chunked, kernels);
    *out = &self->blocks.reader;
    self->read = (*out)->read;
    self->stream = (*out)->stream;
    **out = (bale_reader){.read = read_region, .stream = stream_region, .close = close_reader};
    (*out)->expect = version->site.store->remote ? expect : NULL;
    self->blocks.fetch = fetch;
    self->blocks.path = version->path;
    self->tools.context = array->context;
    return BALE_OK;
}
