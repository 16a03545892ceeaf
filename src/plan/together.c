/* A member that has the leader's tiles gets each as soon as it is computed. An output with other
 * tiles is buffered: it gets a whole task at once, which must then hold whole chunks of its own.
 * With chunks of 100 rows in the leader and of 150 in the other, a task has 300. */
#include "plan/together.h"

#include "base/memory.h"
#include "plan/compile.h"
#include "plan/planner.h"
#include "plan/rewrite/pruning.h"
#include "plan/sinks.h"

/* The elements in a row below which a write to a flat file costs more than its bytes do. */
enum { LEAST_STRETCH = 4 * BALE_RUN };

static bool encodes(const bale_pass *pass) { return pass->type == &bale_encode_sink_type; }
static bool is_flat(const bale_pass *pass) { return pass->type == &bale_write_sink_type; }
static bool stores(const bale_pass *pass) { return encodes(pass) || is_flat(pass); }

/* Whether the tiles cover all of a flat target, in long stretches. */
static bool suits_flat(const bale_tiling *tiling, const bale_extents *shape) {
    int64_t tile[BALE_MAX_DIMS], size = 1, stretch = 1;
    bale_tile_extents(tile, tiling, 0);
    for (int axis = shape->ndim - 1; axis >= 0; size *= shape->length[axis--])
        stretch *= stretch == size ? tile[axis] : 1;
    return bale_tiling_volume(tiling) == size && stretch >= bale_min(size, LEAST_STRETCH);
}

static bool takes_tiles(const bale_pass *member, const bale_pass *leader) {
    if (is_flat(member))
        return is_flat(leader) || suits_flat(&leader->tiling, &member->program.shape);
    bale_tiling led = leader->tiling;
    const bale_tiling *own = &member->tiling;
    bool same = encodes(member) ? bale_tiling_whole_chunks(&led, ~0U) : own->minor == led.minor;
    for (int axis = 0; axis < led.ndim; axis++) {
        const struct bale_tiling_axis *a = &led.of[axis], *b = &own->of[axis];
        same &= a->length == b->length && a->low == b->low && a->origin == b->origin &&
                a->chunk == b->chunk && a->block == b->block;
        /* Segments must stay as they are. */
        const int64_t task = stores(member) ? leader->tiling.of[axis].task : b->task;
        same &= !bale_has_axis(led.minor, axis) || task == a->task ||
                task >= leader->tiling.of[axis].tiles;
        same &= stores(member) || !bale_has_axis(led.minor, axis) ||
                (a->task >= a->tiles) == (b->task >= b->tiles);
    }
    return same;
}

static int64_t common_multiple(int64_t a, int64_t b) {
    int64_t divisor = a;
    for (int64_t rest = b, next; rest; divisor = rest, rest = next)
        next = divisor % rest;
    return bale_size_mul(a / divisor, b);
}

/* Grows the leader's tasks to suit the buffered members. Gives those, a bit for each. */
static unsigned fit_tasks(bale_tiling *tiling, bale_pass *const *members, int count) {
    unsigned buffered = 0;
    bool any_flat = false;
    *tiling = members[0]->tiling;
    for (int i = 1; i < count; i++) {
        buffered |= (unsigned)!takes_tiles(members[i], members[0]) << i;
        any_flat |= buffered >> i && is_flat(members[i]);
    }
    int64_t size = 1, stretch = 1;
    for (int axis = tiling->ndim - 1; buffered && axis >= 0; axis--) {
        struct bale_tiling_axis *grid = &tiling->of[axis];
        int64_t unit = grid->chunk, extent = grid->task / grid->per_chunk * grid->chunk;
        for (int i = 1; i < count; i++)
            if (buffered >> i & 1 && encodes(members[i]))
                unit = bale_min(common_multiple(unit, members[i]->tiling.of[axis].chunk),
                                grid->length);
        if (any_flat && stretch == size)
            extent = bale_max(extent, bale_ceil_div(LEAST_STRETCH, stretch));
        extent = bale_min(bale_round_up(extent, unit), grid->length);
        grid->task = grid->granule = bale_ceil_div(extent, grid->chunk) * grid->per_chunk;
        stretch *= stretch == size ? extent : 1;
        size *= grid->length;
    }
    return buffered;
}

/* Buffers must leave room for all workers, and tasks enough to keep them busy. */
bool bale_can_join(bale_pass *const *members, int count) {
    const bale_pass *leader = members[0], *last = members[count - 1];
    if (!encodes(leader))
        return takes_tiles(last, leader);
    bale_tiling tiling;
    const unsigned buffered = fit_tasks(&tiling, members, count);
    int64_t bytes = 0, busy = leader->job->settings.threads;
    for (int i = 0; i < count; i++) {
        bytes += buffered >> i & 1 ? 2L * members[i]->program.dtype->size : 0;
        busy = bale_min(busy, bale_task_count(&members[i]->tiling, ~0U));
    }
    return !buffered || (bale_size_mul(bale_task_extents(NULL, &tiling, ~0U), bytes) <=
                             bale_job_room(leader->job) &&
                         bale_task_count(&tiling, ~0U) >= busy);
}

/* Gives a buffered member the leader's tasks, in tiles of its own. */
static void follow_tasks(bale_pass *member, const bale_tiling *leader) {
    int64_t extents[BALE_MAX_DIMS];
    bale_task_extents(extents, leader, 0);
    if (is_flat(member))
        bale_tiling_of_grid(&member->tiling, &member->program.shape, extents, extents);
    for (int axis = 0; axis < leader->ndim; axis++) {
        struct bale_tiling_axis *grid = &member->tiling.of[axis];
        grid->task = bale_ceil_div(extents[axis], grid->chunk) * grid->per_chunk;
    }
}

static bale_status share(bale_shared_sink *self, bale_pass *const *members, int count) {
    bale_pass *pass = &self->pass;
    bale_array *roots[BALE_MAX_ROOTS];
    bool any_stores = false, any_encodes = false;
    for (int i = 0; i < count; i++) {
        self->members[i] = members[i];
        roots[i] = members[i]->program.root;
        any_stores |= stores(members[i]);
        any_encodes |= encodes(members[i]);
        for (int j = 0; j < members[i]->result_count; j++)
            pass->results[pass->result_count++] = members[i]->results[j];
    }
    pass->type = &bale_shared_sink_type;
    pass->job = members[0]->job;
    pass->name = !any_stores        ? "reduce several"
                 : stores(*members) ? "store several"
                                    : "store and reduce";
    pass->weight = self->count = count;
    pass->tiling = members[0]->tiling;
    if (encodes(*members))
        self->buffered = fit_tasks(&pass->tiling, members, count);
    else if (any_encodes)
        bale_tiling_whole_chunks(&pass->tiling, ~0U);
    for (int i = 1; i < count; i++)
        if (self->buffered >> i & 1)
            follow_tasks(members[i], &pass->tiling);
    return bale_program_compile_all(&pass->program, pass->job, roots, count);
}

/* Outputs with large chunks take more than a task's usual room even alone. They may share a pass
 * that has as many workers as they would have apart. Gives the bytes for one of those. */
static int64_t room_to_share(bale_pass *const *members, int count) {
    bale_job *job = members[0]->job;
    if (!stores(members[0]))
        return bale_job_room(job);
    const int64_t room = bale_plan_room(job);
    int64_t workers = bale_min(job->settings.threads, bale_task_count(&members[0]->tiling, ~0U));
    for (int i = 0; i < count; i++)
        workers = bale_clamp(room / bale_max(bale_pass_least(members[i]), 1), 1, workers);
    return bale_max(bale_job_room(job), room / workers);
}

/* Leaves `*shared` null, and the members as they were, if that would not fit. */
static bale_status try_sharing(bale_pass **shared, bale_pass *const *members, int count) {
    bale_job *job = members[0]->job;
    bale_tiling own[BALE_MAX_ROOTS];
    for (int i = 0; i < count; i++)
        own[i] = members[i]->tiling;
    const int64_t room = room_to_share(members, count);
    bale_shared_sink *self;
    BALE_TRY(BALE_NEW(self, job->context, 1, job->error));
    const bale_status status = share(self, members, count);
    if (status == BALE_OK && bale_pass_least(&self->pass) <= room) {
        for (int i = 0; i < count; i++)
            bale_program_free(&members[i]->program);
        *shared = &self->pass;
        return BALE_OK;
    }
    for (int i = 0; i < count; i++)
        members[i]->tiling = own[i];
    self->count = 0;
    bale_pass_free(&self->pass);
    return status;
}

bale_status bale_plan_together(bale_pass *const *members, int count, bale_status status) {
    bale_pass *shared = NULL;
    bool reads = false;
    for (int i = 0; status == BALE_OK && count > 1 && i < count; i++)
        reads |= !bale_reads_only_summaries(members[i]);
    if (reads)
        status = try_sharing(&shared, members, count);
    if (shared)
        return bale_plan_pass(shared, status);
    for (int i = 0; i < count; i++)
        status = bale_plan_pass(members[i], status);
    return status;
}
