/* The sink that serves several others: it computes each tile of all their roots at once, and then
 * replays it to each. */
#include "exec/sinks.h"

#include "base/memory.h"

typedef bale_shared_sink sink;

static void measure(bale_pass *pass) {
    sink *self = (sink *)pass;
    self->tile_bytes = bale_round_up(bale_tile_extents(NULL, &pass->tiling, ~0U), BALE_STRIP) *
                       pass->program.widest;
    pass->shared_bytes = pass->slot_bytes = 0;
    pass->worker_bytes = self->count * self->tile_bytes;
    for (int i = 0; i < self->count; i++) {
        bale_pass *own = self->members[i];
        own->tiling = pass->tiling;
        own->type->measure(own);
        pass->shared_bytes += own->shared_bytes;
        pass->worker_bytes += own->worker_bytes;
        pass->slot_bytes += own->slot_bytes;
        pass->ordered |= own->ordered;
    }
}

static bale_status prepare(bale_pass *pass, int workers, int slots) {
    sink *self = (sink *)pass;
    while (self->prepared < self->count) {
        bale_pass *own = self->members[self->prepared++];
        BALE_TRY(own->type->prepare(own, workers, slots));
    }
    return BALE_NEW(self->tiles, pass->job->context, workers * self->count * self->tile_bytes,
                    pass->job->error);
}

/* No member declines a chunk, since none stores a constant or only part of an array. */
static bale_status begin_chunk(bool *wanted, bale_pass *pass, const bale_place *place,
                               const bale_tiles *tiles) {
    const sink *self = (sink *)pass;
    for (bale_pass *const *member = self->members; member < self->members + self->count; member++)
        if ((*member)->type->chunk)
            BALE_TRY((*member)->type->chunk(wanted, *member, place, tiles));
    return BALE_OK;
}

static bale_status share_tile(bale_pass *pass, const bale_place *place) {
    const sink *self = (sink *)pass;
    bale_worker *worker = place->worker;
    uint8_t *tiles = self->tiles + worker->number * self->count * self->tile_bytes;
    worker->replay = NULL;
    if (bale_volume(pass->tiling.ndim, place->tile.count))
        BALE_TRY(bale_worker_fill_each(worker, &place->tile, tiles, self->tile_bytes));
    for (int i = 0; i < self->count; i++) {
        bale_pass *own = self->members[i];
        worker->replay = tiles + i * self->tile_bytes;
        worker->item_size = own->program.dtype->size;
        BALE_TRY(own->type->tile(own, place));
    }
    return BALE_OK;
}

static bale_status conclude(bale_pass *pass, const bale_place *place) {
    const sink *self = (sink *)pass;
    for (bale_pass *const *member = self->members; member < self->members + self->count; member++)
        if ((*member)->type->conclude)
            BALE_TRY((*member)->type->conclude(*member, place));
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
