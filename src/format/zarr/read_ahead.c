/* A batch takes one round trip, and another before it for the indices of shards. While one worker
 * waits for its batch the others decode theirs. A batch that is left half unused halves the next,
 * so a reader that goes another way than was expected wastes little. */
#include "format/zarr/read_ahead.h"

#include "format/zarr/witness.h"

#include <stdlib.h>

/* A longer range would come more slowly than two at once. */
#define MAX_RANGE (2 * BALE_MIB)
#define MAX_GAP (64 * BALE_KIB)
#define MAX_ROOM (8 * BALE_MIB)

typedef struct bale_zarr_wanted {
    int64_t chunk, block;
    int64_t offset, size; /* in the chunk's object; the size is -1 if it is left out */
    int64_t at;           /* in the batch's bytes */
    int64_t run, span;    /* the blocks and bytes of the request that starts with it; or 0 */
    int64_t total, written;
    uint64_t tag;
    bool used;
} wanted;

typedef struct batch {
    bale_zarr_ahead *ahead;
    bale_zarr *version;
    int64_t *leaders; /* the first block of each step */
    bool asks;        /* one more step, before those, asks the version's witnesses */
} batch;

/* With the gap that may come before it. */
static int64_t block_bytes(const bale_zarr_metadata *metadata) {
    const int64_t stored = metadata->sharding ? bale_size_mul(metadata->chain.encoded.size, 3) / 2
                                              : bale_zarr_most_stored(metadata);
    return bale_size_add(stored, sizeof(wanted) + sizeof(int64_t));
}

int64_t bale_zarr_ahead_room(const bale_zarr *version) {
    if (!version->site.store->remote || version->metadata->variable)
        return 0;
    const bale_layout *layout = &version->chunked.layout;
    const int64_t each = block_bytes(version->metadata);
    bale_settings settings;
    bale_context_settings(&settings, version->chunked.array.context);
    const int64_t count = bale_min(bale_min(settings.memory / 64, MAX_ROOM) / each,
                                   bale_size_mul(layout->chunk_count, layout->block_count));
    return count > 1 ? count * each : 0;
}

void bale_zarr_ahead_expect(bale_zarr_ahead *self, const bale_zarr *version,
                            const bale_region *region) {
    bale_block_walk_start(&self->walk, &version->chunked.layout, region);
    self->begun = false;
}

static bale_zarr_chunk_key key_of(const bale_zarr *version, int64_t chunk) {
    const bale_layout *layout = &version->chunked.layout;
    int64_t index[BALE_MAX_DIMS];
    bale_unravel(index, layout->ndim, chunk, layout->chunk_grid);
    return bale_zarr_key_of(version->metadata, index);
}

/* Looks up the blocks of one shard. */
static bale_status locate(void *user, int64_t step, bale_error *error) {
    const batch *self = user;
    wanted *first = &self->ahead->blocks[self->leaders[step]];
    const bale_zarr_chunk_key key = key_of(self->version, first->chunk);
    bale_zarr_tools tools = {.context = self->version->chunked.array.context};
    bale_status status = BALE_OK;
    for (wanted *it = first; status == BALE_OK && it < first + first->run; it++) {
        bale_request range = {key.text};
        bale_object shard;
        status =
            bale_zarr_locate(&range, &shard, self->version, &tools, it->chunk, it->block, error);
        it->offset = range.offset;
        it->size = range.size;
        it->tag = shard.tag;
        it->total = shard.total;
    }
    bale_zarr_tools_free(&tools);
    return status;
}

static bale_status fetch(void *user, int64_t step, bale_error *error) {
    const batch *self = user;
    if (self->asks && step-- == 0) {
        bale_zarr_ask_early(self->version);
        return BALE_OK;
    }
    wanted *first = &self->ahead->blocks[self->leaders[step]];
    const bale_zarr_chunk_key key = key_of(self->version, first->chunk);
    const bale_request request = {key.text, first->offset, first->span,
                                  self->ahead->bytes + first->at};
    bale_object object = {0};
    const bale_status status = bale_zarr_get(&object, self->version, &request, error);
    bale_free(object.data);
    BALE_TRY(status);
    if (!self->version->metadata->sharding) {
        first->size = object.found ? object.size : -1;
        first->tag = object.tag;
    } else if (!object.found || object.tag != first->tag || object.total != first->total) {
        return bale_file_was_changed(self->version->path, error);
    }
    for (wanted *it = first; it < first + first->run; it++)
        it->written = object.written;
    return BALE_OK;
}

/* All batches share the pool's threads, so the last ones get those that the others have left. */
static bale_status run(batch *self, bale_store_step *step, bale_error *error) {
    int64_t steps = 0;
    for (int64_t i = 0; i < self->ahead->count; i++)
        if (self->ahead->blocks[i].run)
            self->leaders[steps++] = i;
    return bale_store_each(self->version->site.store, steps + self->asks, BALE_STORE_REQUESTS, step,
                           self, error);
}

static int by_place(const void *left, const void *right) {
    const wanted *a = left, *b = right;
    return a->chunk != b->chunk ? (a->chunk > b->chunk) - (a->chunk < b->chunk)
                                : (a->offset > b->offset) - (a->offset < b->offset);
}

static int by_number(const void *left, const void *right) {
    const wanted *a = left, *b = right;
    return a->chunk != b->chunk ? (a->chunk > b->chunk) - (a->chunk < b->chunk)
                                : (a->block > b->block) - (a->block < b->block);
}

/* Joins ranges across gaps of up to half their size, and gives the bytes of all. It stops short of
 * `room`, which only blocks that are stored larger than they are could fill. */
static int64_t coalesce(bale_zarr_ahead *self, int64_t room) {
    int64_t bytes = 0;
    wanted *leader = NULL;
    qsort(self->blocks, (size_t)self->count, sizeof *self->blocks, by_place);
    for (wanted *it = self->blocks; it < self->blocks + self->count; it++) {
        it->run = 0;
        if (it->size < 0)
            continue;
        const int64_t gap = leader ? it->offset - leader->offset - leader->span : -1;
        const bool joins = gap >= 0 && leader->chunk == it->chunk && leader->tag == it->tag &&
                           gap <= bale_min(it->size / 2, MAX_GAP) &&
                           leader->span + gap + it->size <= MAX_RANGE;
        const int64_t more = it->size + (joins ? gap : 0);
        if (bytes + more > room) {
            self->count = it - self->blocks;
            break;
        }
        leader = joins ? leader : it;
        leader->run++;
        leader->span += more;
        bytes += more;
        it->at = bytes - it->size;
    }
    return bytes;
}

static bale_status fetch_listed(batch *job, int64_t room, bale_error *error) {
    bale_zarr_ahead *self = job->ahead;
    const bale_zarr_metadata *metadata = job->version->metadata;
    int64_t bytes = 0;
    for (wanted *it = self->blocks, *leader = it; it < self->blocks + self->count; it++) {
        leader = it->chunk == leader->chunk ? leader : it;
        leader->run++;
        if (metadata->sharding)
            continue;
        it->offset = BALE_WHOLE;
        it->at = bytes;
        bytes += it->span = bale_zarr_most_stored(metadata);
    }
    if (metadata->sharding) {
        BALE_TRY(run(job, locate, error));
        bytes = coalesce(self, room - self->count * (int64_t)(sizeof(wanted) + sizeof(int64_t)));
        job->asks = bale_zarr_should_ask_early(job->version);
    }
    BALE_TRY(bale_renew(&self->bytes, job->version->chunked.array.context, bytes + 1, 0, error));
    BALE_TRY(run(job, fetch, error));
    qsort(self->blocks, (size_t)self->count, sizeof *self->blocks, by_number);
    return BALE_OK;
}

/* A reader may take neighbours in another order than the walk. So the first batch starts where the
 * walk does, if it then still has the block that is asked for. */
static bool is_near(bale_block_walk walk, int64_t most, int64_t chunk, int64_t block) {
    for (; walk.chunk >= 0 && most-- > 0; bale_block_walk_next(&walk))
        if (walk.chunk == chunk && walk.block == block)
            return true;
    return false;
}

static bale_status start_batch(bale_zarr_ahead *self, bale_zarr *version, int64_t chunk,
                               int64_t block, bale_error *error) {
    bale_context *context = version->chunked.array.context;
    const int64_t room = bale_zarr_ahead_room(version),
                  fitting = room / block_bytes(version->metadata);
    if (self->count)
        self->most = 2 * self->used > self->count ? 2 * self->most : bale_max(self->count / 2, 2);
    self->most = self->most ? bale_min(self->most, fitting) : fitting;
    self->count = self->used = 0;
    if (self->begun || !is_near(self->walk, self->most, chunk, block))
        bale_block_walk_seek(&self->walk, chunk, block);
    if (!bale_block_walk_is_within(&self->walk))
        return BALE_OK;
    int64_t count = 0;
    for (bale_block_walk walk = self->walk; walk.chunk >= 0 && count < self->most; count++)
        bale_block_walk_next(&walk);
    if (count < 2)
        return BALE_OK;
    batch job = {self, version};
    BALE_TRY(bale_renew(&self->blocks, context, count * (int64_t)sizeof(wanted), 0, error));
    BALE_TRY(BALE_NEW(job.leaders, context, count, error));
    for (; self->count < count; bale_block_walk_next(&self->walk))
        self->blocks[self->count++] = (wanted){self->walk.chunk, self->walk.block};
    const bale_status status = fetch_listed(&job, room, error);
    bale_free(job.leaders);
    self->count = status == BALE_OK ? self->count : 0;
    return status;
}

static wanted *find(const bale_zarr_ahead *self, int64_t chunk, int64_t block) {
    return self->count ? bsearch(&(wanted){chunk, block}, self->blocks, (size_t)self->count,
                                 sizeof *self->blocks, by_number)
                       : NULL;
}

bale_status bale_zarr_ahead_get(const uint8_t **stored, bale_object *object, bale_zarr_ahead *self,
                                bale_zarr *version, int64_t chunk, int64_t block,
                                bale_error *error) {
    if (self->walk.layout && !self->begun) /* the first block shows which way the reader goes */
        bale_block_walk_orient(&self->walk, chunk, block);
    if (self->walk.layout && !find(self, chunk, block))
        BALE_TRY(start_batch(self, version, chunk, block, error));
    self->begun = true;
    wanted *it = find(self, chunk, block);
    *stored = it ? self->bytes + it->at : NULL;
    if (!it)
        return BALE_OK;
    self->used += !it->used;
    it->used = true;
    *object = (bale_object){object->data, it->size, it->total, it->tag, it->written, it->size >= 0};
    return BALE_OK;
}

void bale_zarr_ahead_free(bale_zarr_ahead *self) {
    bale_free(self->blocks);
    bale_free(self->bytes);
}
