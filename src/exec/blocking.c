#include "exec/blocking.h"

#include "base/memory.h"

static void measure(bale_pass *pass) {
    const bale_sweep *self = (bale_sweep *)pass;
    pass->shared_bytes = self->shared_bytes;
    pass->slot_bytes = self->slot_bytes;
    pass->worker_bytes =
        self->scratch_bytes + self->foreign_bytes + BALE_CARVING + (int64_t)sizeof(bale_hand);
    for (int i = 0; i < BALE_SWEEP_SUPPLIES && self->supplies[i].job; i++) {
        bale_traits traits;
        bale_supply_traits(&traits, &self->supplies[i], false);
        pass->worker_bytes += traits.scratch;
    }
}

static bale_status prepare(bale_pass *pass, int workers, int slots) {
    bale_sweep *self = (bale_sweep *)pass;
    const bale_job *job = pass->job;
    BALE_TRY(BALE_NEW(self->shared, job->context, self->shared_bytes + BALE_CARVING, job->error));
    BALE_TRY(BALE_NEW(self->slots, job->context, slots * self->slot_bytes, job->error));
    BALE_TRY(BALE_NEW(self->hands, job->context, workers, job->error));
    for (; self->hand_count < workers; self->hand_count++)
        BALE_TRY(BALE_NEW(self->hands[self->hand_count].scratch, job->context,
                          self->scratch_bytes + BALE_CARVING, job->error));
    return BALE_OK;
}

static bale_status visit(bale_pass *pass, const bale_place *place) {
    bale_sweep *self = (bale_sweep *)pass;
    bale_hand *hand = &self->hands[place->worker->number];
    hand->slot = self->slots + place->slot * self->slot_bytes;
    hand->error = &place->worker->error;
    BALE_TRY(bale_job_check(pass->job, hand->error));
    return self->visit(self, hand, &place->tile);
}

static bale_status retire(bale_pass *pass, bale_worker *worker, int64_t task, int slot) {
    (void)worker, (void)task;
    bale_sweep *self = (bale_sweep *)pass;
    self->retire(self, self->slots + slot * self->slot_bytes);
    return BALE_OK;
}

static bale_status end(bale_pass *pass, bale_status status) {
    bale_sweep *self = (bale_sweep *)pass;
    for (int i = 0; i < BALE_SWEEP_SUPPLIES; i++) {
        const bale_status verified =
            bale_program_verify(&self->supplies[i].program, pass->job->error);
        status = verified != BALE_OK ? verified : status;
    }
    if (status == BALE_OK && self->finish)
        status = self->finish(self);
    for (; self->hand_count > 0; self->hand_count--) {
        bale_hand *hand = &self->hands[self->hand_count - 1];
        for (int i = 0; i < BALE_SWEEP_SUPPLIES; i++)
            bale_tap_free(&hand->taps[i]);
        bale_free(hand->scratch);
    }
    bale_free(self->hands);
    bale_free(self->slots);
    bale_free(self->shared);
    self->hands = NULL;
    self->slots = self->shared = NULL;
    return status;
}

bale_status bale_sweep_run(bale_sweep *self, int ndim, const bale_box *part,
                           const int64_t *extents) {
    static const bale_sink_type type = {measure, prepare, NULL, visit, NULL, retire, end};
    bale_program nothing = {{ndim}, BALE_UINT8};
    for (int axis = 0; axis < ndim; axis++)
        nothing.shape.length[axis] = part->start[axis] + part->count[axis];
    self->pass.type = &type;
    self->pass.program = &nothing;
    self->pass.ordered = self->retire != NULL;
    bale_tiling_regular(&self->pass.tiling, &nothing.shape, extents);
    bale_tiling_narrow(&self->pass.tiling, ~0U, part, false);
    const bale_status status = bale_pass_run(&self->pass);
    self->pass.program = NULL;
    return status;
}

bale_status bale_sweep_end(bale_sweep *self, bale_status status) {
    for (int i = 0; i < BALE_SWEEP_SUPPLIES; i++)
        bale_supply_free(&self->supplies[i]);
    return status;
}
