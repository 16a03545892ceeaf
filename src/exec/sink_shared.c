/* The sink that serves several others: it computes each tile of all their roots at once, and then
 * replays it to each. A buffered member has other tiles, so its values are gathered until the task
 * is complete, and then cut up anew. */
#include "exec/sinks.h"

#include "base/memory.h"
#include "kernel/copy.h"

typedef bale_shared_sink sink;

static bool is_buffered(const sink *self, int index) { return self->buffered >> index & 1; }

/* Within a worker's own bytes. With `count`, it is where the spare tile lies. */
static int64_t task_offset(const sink *self, int index) {
    int64_t offset = self->count * self->tile_bytes;
    for (int i = 0; i < index; i++)
        if (is_buffered(self, i))
            offset += bale_round_up(self->task_items * self->members[i]->program.dtype->size, 64);
    return offset;
}

static void measure(bale_pass *pass) {
    sink *self = (sink *)pass;
    self->tile_bytes = bale_round_up(bale_tile_extents(NULL, &pass->tiling, ~0U), BALE_STRIP) *
                       pass->program.widest;
    self->task_items = bale_task_extents(NULL, &pass->tiling, ~0U);
    pass->shared_bytes = pass->slot_bytes = pass->worker_bytes = 0;
    int64_t spare = 0;
    for (int i = 0; i < self->count; i++) {
        bale_pass *own = self->members[i];
        if (is_buffered(self, i))
            spare = bale_max(spare,
                             bale_tile_extents(NULL, &own->tiling, ~0U) * own->program.dtype->size);
        else
            own->tiling = pass->tiling;
        own->type->measure(own);
        pass->shared_bytes += own->shared_bytes;
        pass->worker_bytes += own->worker_bytes;
        pass->slot_bytes += own->slot_bytes;
        pass->ordered |= own->ordered;
    }
    self->own_bytes = task_offset(self, self->count) + bale_round_up(spare, 64);
    pass->worker_bytes += self->own_bytes;
}

static bale_status prepare(bale_pass *pass, int workers, int slots) {
    sink *self = (sink *)pass;
    while (self->prepared < self->count) {
        bale_pass *own = self->members[self->prepared++];
        BALE_TRY(own->type->prepare(own, workers, slots));
    }
    return BALE_NEW(self->tiles, pass->job->context, workers * self->own_bytes, pass->job->error);
}

/* No member declines a chunk, since none stores a constant or only part of an array. */
static bale_status begin_chunk(bool *wanted, bale_pass *pass, const bale_place *place,
                               const bale_tiles *tiles) {
    const sink *self = (sink *)pass;
    for (int i = 0; i < self->count; i++)
        if (self->members[i]->type->chunk && !is_buffered(self, i))
            BALE_TRY(self->members[i]->type->chunk(wanted, self->members[i], place, tiles));
    return BALE_OK;
}

static uint8_t *own_bytes(const sink *self, const bale_place *place) {
    return self->tiles + place->worker->number * self->own_bytes;
}

/* Copies a tile, whose elements are at `data`, into a member's buffer for the task, or out of it.
 */
static void copy_tile(const sink *self, int index, const bale_place *place, const bale_box *tile,
                      uint8_t *data, bool inward) {
    const int ndim = self->pass.tiling.ndim, size = self->members[index]->program.dtype->size;
    bale_box task;
    bale_span alone = {.data = data}, within;
    bale_tiles_box(&task, &self->pass.tiling, place->task.first, place->task.end);
    bale_c_strides(alone.strides, ndim, tile->count, size);
    bale_c_strides(within.strides, ndim, task.count, size);
    within.data = own_bytes(self, place) + task_offset(self, index) +
                  (bale_offset(ndim, tile->start, within.strides) -
                   bale_offset(ndim, task.start, within.strides));
    bale_copy_span(inward ? &within : &alone, inward ? &alone : &within, ndim, tile->count, size,
                   false);
}

static bale_status replay(bale_pass *member, const bale_place *place, const uint8_t *data) {
    place->worker->replay = data;
    place->worker->item_size = member->program.dtype->size;
    return member->type->tile(member, place);
}

static bale_status share_tile(bale_pass *pass, const bale_place *place) {
    const sink *self = (sink *)pass;
    uint8_t *tiles = own_bytes(self, place);
    const bool empty = !bale_volume(pass->tiling.ndim, place->tile.count);
    place->worker->replay = NULL;
    if (!empty)
        BALE_TRY(bale_worker_fill_each(place->worker, &place->tile, tiles, self->tile_bytes));
    for (int i = 0; i < self->count; i++) {
        if (!is_buffered(self, i))
            BALE_TRY(replay(self->members[i], place, tiles + i * self->tile_bytes));
        else if (!empty)
            copy_tile(self, i, place, &place->tile, tiles + i * self->tile_bytes, true);
    }
    return BALE_OK;
}

static bale_status replay_chunk(const sink *self, int index, const bale_place *task,
                                const int64_t *chunk) {
    bale_pass *member = self->members[index];
    const bale_tiling *tiling = &member->tiling;
    uint8_t *spare = own_bytes(self, task) + task_offset(self, self->count);
    bale_place place = *task;
    bale_tiles tiles;
    for (int axis = 0; axis < tiling->ndim; axis++) {
        place.at[axis] = tiles.first[axis] = chunk[axis] * tiling->of[axis].per_chunk;
        tiles.end[axis] = tiles.first[axis] + tiling->of[axis].per_chunk;
    }
    bool more = true;
    if (member->type->chunk)
        BALE_TRY(member->type->chunk(&more, member, &place, &tiles));
    for (; more; more = bale_next_index(tiling->ndim, place.at, tiles.first, tiles.end)) {
        bale_tiles_box(&place.tile, tiling, place.at, NULL);
        if (bale_volume(tiling->ndim, place.tile.count))
            copy_tile(self, index, task, &place.tile, spare, false);
        BALE_TRY(replay(member, &place, spare));
    }
    return BALE_OK;
}

static bale_status replay_task(const sink *self, int index, const bale_place *place) {
    const bale_tiling *tiling = &self->members[index]->tiling;
    bale_box task;
    bale_tiles chunks;
    int64_t chunk[BALE_MAX_DIMS];
    bale_tiles_box(&task, &self->pass.tiling, place->task.first, place->task.end);
    for (int axis = 0; axis < tiling->ndim; axis++) {
        chunk[axis] = chunks.first[axis] = task.start[axis] / tiling->of[axis].chunk;
        chunks.end[axis] =
            bale_ceil_div(task.start[axis] + task.count[axis], tiling->of[axis].chunk);
    }
    do {
        BALE_TRY(replay_chunk(self, index, place, chunk));
    } while (bale_next_index(tiling->ndim, chunk, chunks.first, chunks.end));
    return BALE_OK;
}

static bale_status conclude(bale_pass *pass, const bale_place *place) {
    const sink *self = (sink *)pass;
    for (int i = 0; i < self->count; i++) {
        if (is_buffered(self, i))
            BALE_TRY(replay_task(self, i, place));
        else if (self->members[i]->type->conclude)
            BALE_TRY(self->members[i]->type->conclude(self->members[i], place));
    }
    return BALE_OK;
}

static bale_status retire(bale_pass *pass, bale_worker *worker, int64_t task, int slot) {
    const sink *self = (sink *)pass;
    for (bale_pass *const *member = self->members; member < self->members + self->count; member++)
        if ((*member)->ordered)
            BALE_TRY((*member)->type->retire(*member, worker, task, slot));
    return BALE_OK;
}

static bale_status end(bale_pass *pass, bale_status status) {
    const sink *self = (sink *)pass;
    for (bale_pass *const *member = self->members; member < self->members + self->prepared;
         member++)
        status = (*member)->type->end(*member, status);
    bale_free(self->tiles);
    return status;
}

static void destroy(bale_pass *pass) {
    const sink *self = (sink *)pass;
    for (int i = 0; i < self->count; i++)
        bale_pass_free(self->members[i]);
}

const bale_sink_type bale_shared_sink_type = {measure, prepare, begin_chunk, share_tile, conclude,
                                              retire,  end,     NULL,        destroy};
