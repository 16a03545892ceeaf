#include "plan/together.h"

#include "base/memory.h"
#include "plan/compile.h"
#include "plan/sinks.h"

static bool stores(const bale_pass *pass) { return pass->type == &bale_encode_sink_type; }

bool bale_can_follow(const bale_pass *member, const bale_pass *leader) {
    bale_tiling led = leader->tiling;
    const bale_tiling *own = &member->tiling;
    bool same = stores(member) ? bale_tiling_whole_chunks(&led, ~0U) : own->minor == led.minor;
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

static bale_status share(bale_shared_sink *self, bale_pass *const *members, int count) {
    bale_pass *pass = &self->pass;
    bale_array *roots[BALE_MAX_ROOTS];
    bool any_stores = false;
    for (int i = 0; i < count; i++) {
        self->members[i] = members[i];
        roots[i] = members[i]->program.root;
        any_stores |= stores(members[i]);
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
    if (any_stores)
        bale_tiling_whole_chunks(&pass->tiling, ~0U);
    return bale_program_compile_all(&pass->program, pass->job, roots, count);
}

/* Leaves `*shared` null, and the members as they were, if that would not fit. */
static bale_status try_sharing(bale_pass **shared, bale_pass *const *members, int count) {
    bale_job *job = members[0]->job;
    bale_tiling own[BALE_MAX_ROOTS];
    for (int i = 0; i < count; i++)
        own[i] = members[i]->tiling;
    bale_shared_sink *self;
    BALE_TRY(BALE_NEW(self, job->context, 1, job->error));
    const bale_status status = share(self, members, count);
    if (status == BALE_OK && bale_pass_least(&self->pass) <= bale_job_room(job)) {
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
    if (status == BALE_OK && count > 1)
        status = try_sharing(&shared, members, count);
    if (shared)
        return bale_plan_pass(shared, status);
    for (int i = 0; i < count; i++)
        status = bale_plan_pass(members[i], status);
    return status;
}
