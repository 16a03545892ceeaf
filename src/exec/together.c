#include "exec/together.h"

#include "base/budget.h"
#include "base/memory.h"

typedef struct sink {
    bale_pass pass;
    bale_member *members;
    int count, prepared;
    int64_t tile_bytes; /* with room for the largest type */
    uint8_t *tiles;     /* for each worker, one for each member */
} sink;

bool bale_can_follow(const bale_member *member, const bale_member *leader) {
    bale_tiling led = leader->pass->tiling;
    const bale_tiling *own = &member->pass->tiling;
    bool same = member->stores ? bale_tiling_whole_chunks(&led, ~0U) : own->minor == led.minor;
    for (int axis = 0; axis < led.ndim; axis++) {
        const struct bale_tiling_axis *a = &led.of[axis], *b = &own->of[axis];
        same &= a->length == b->length && a->low == b->low && a->origin == b->origin &&
                a->chunk == b->chunk && a->block == b->block;
        /* Segments must stay as they are. */
        const int64_t task = member->stores ? leader->pass->tiling.of[axis].task : b->task;
        same &= !bale_has_axis(led.minor, axis) || task == a->task ||
                task >= leader->pass->tiling.of[axis].tiles;
        same &= member->stores || !bale_has_axis(led.minor, axis) ||
                (a->task >= a->tiles) == (b->task >= b->tiles);
    }
    return same;
}

static void measure(bale_pass *pass) {
    sink *self = (sink *)pass;
    self->tile_bytes = bale_round_up(bale_tile_extents(NULL, &pass->tiling, ~0U), BALE_STRIP) *
                       pass->program->widest;
    pass->shared_bytes = pass->slot_bytes = 0;
    pass->worker_bytes = self->count * self->tile_bytes;
    for (int i = 0; i < self->count; i++) {
        bale_pass *own = self->members[i].pass;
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
        bale_pass *own = self->members[self->prepared++].pass;
        BALE_TRY(own->type->prepare(own, workers, slots));
    }
    return BALE_NEW(self->tiles, pass->job->context, workers * self->count * self->tile_bytes,
                    pass->job->error);
}

/* No member declines a chunk, since none stores a constant or only part of an array. */
static bale_status begin_chunk(bool *wanted, bale_pass *pass, const bale_place *place,
                               const bale_tiles *tiles) {
    const sink *self = (sink *)pass;
    for (const bale_member *member = self->members; member < self->members + self->count; member++)
        if (member->pass->type->chunk)
            BALE_TRY(member->pass->type->chunk(wanted, member->pass, place, tiles));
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
        bale_pass *own = self->members[i].pass;
        worker->replay = tiles + i * self->tile_bytes;
        worker->item_size = own->program->dtype->size;
        BALE_TRY(own->type->tile(own, place));
    }
    return BALE_OK;
}

static bale_status conclude(bale_pass *pass, const bale_place *place) {
    const sink *self = (sink *)pass;
    for (const bale_member *member = self->members; member < self->members + self->count; member++)
        if (member->pass->type->conclude)
            BALE_TRY(member->pass->type->conclude(member->pass, place));
    return BALE_OK;
}

static bale_status retire(bale_pass *pass, bale_worker *worker, int64_t task, int slot) {
    const sink *self = (sink *)pass;
    for (const bale_member *member = self->members; member < self->members + self->count; member++)
        if (member->pass->ordered)
            BALE_TRY(member->pass->type->retire(member->pass, worker, task, slot));
    return BALE_OK;
}

static bale_status end(bale_pass *pass, bale_status status) {
    const sink *self = (sink *)pass;
    for (const bale_member *member = self->members; member < self->members + self->prepared;
         member++)
        status = member->pass->type->end(member->pass, status);
    bale_free(self->tiles);
    return status;
}

static bale_status run_if_it_fits(bool *ran, sink *self, const bale_tiling *own_tilings) {
    bale_pass *pass = &self->pass;
    bale_array *roots[BALE_MAX_ROOTS];
    bool stores = false;
    for (int i = 0; i < self->count; i++) {
        roots[i] = self->members[i].root;
        stores |= self->members[i].stores;
    }
    pass->name = !stores                 ? "reduce several"
                 : self->members->stores ? "store several"
                                         : "store and reduce";
    pass->tiling = *own_tilings;
    if (stores)
        bale_tiling_whole_chunks(&pass->tiling, ~0U);
    BALE_TRY(bale_program_compile_all(pass->program, pass->job, roots, self->count));
    *ran = bale_pass_least(pass) <= bale_job_room(pass->job);
    return *ran ? bale_pass_run(pass) : BALE_OK;
}

bale_status bale_run_together(bale_member *members, int count) {
    static const bale_sink_type type = {measure,  prepare, begin_chunk, share_tile,
                                        conclude, retire,  end};
    if (count == 1)
        return bale_pass_run(members->pass);
    bale_tiling own_tilings[BALE_MAX_ROOTS];
    for (int i = 0; i < count; i++)
        own_tilings[i] = members[i].pass->tiling;
    bale_program program = {0};
    sink self = {{&type, members->pass->job, &program, .weight = count}, members, .count = count};
    bool ran = false;
    bale_status status = run_if_it_fits(&ran, &self, own_tilings);
    bale_program_free(&program);
    for (int i = 0; status == BALE_OK && !ran && i < count; i++) {
        members[i].pass->tiling = own_tilings[i];
        status = bale_pass_run(members[i].pass);
    }
    return status;
}
