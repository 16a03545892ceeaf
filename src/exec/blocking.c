#include "exec/blocking.h"

#include "base/memory.h"

static void measure(bale_pass *pass) {
    const bale_blocking *self = (bale_blocking *)pass;
    pass->shared_bytes = self->shared_bytes;
    pass->slot_bytes = self->slot_bytes;
    pass->worker_bytes = self->scratch_bytes + self->foreign_bytes + BALE_CARVING +
                         (int64_t)sizeof(bale_worker_state);
    for (int i = 0; i < pass->input_count; i++) {
        bale_traits traits;
        bale_op_input_traits(&traits, &self->inputs[i], false);
        pass->worker_bytes += traits.scratch;
    }
}

static bale_status prepare(bale_pass *pass, int workers, int slots) {
    bale_blocking *self = (bale_blocking *)pass;
    const bale_job *job = pass->job;
    BALE_TRY(BALE_NEW(self->shared, job->context, self->shared_bytes + BALE_CARVING, job->error));
    BALE_TRY(BALE_NEW(self->slots, job->context, slots * self->slot_bytes, job->error));
    BALE_TRY(BALE_NEW(self->locals, job->context, workers, job->error));
    for (; self->local_count < workers; self->local_count++)
        BALE_TRY(BALE_NEW(self->locals[self->local_count].scratch, job->context,
                          self->scratch_bytes + BALE_CARVING, job->error));
    return BALE_OK;
}

static bale_status visit(bale_pass *pass, const bale_place *place) {
    bale_blocking *self = (bale_blocking *)pass;
    bale_worker_state *local = &self->locals[place->worker->number];
    local->slot = self->slots + place->slot * self->slot_bytes;
    local->error = &place->worker->error;
    BALE_TRY(bale_job_check(pass->job, local->error));
    return self->visit(self, local, &place->tile);
}

static bale_status retire(bale_pass *pass, bale_worker *worker, int64_t task, int slot) {
    (void)worker, (void)task;
    bale_blocking *self = (bale_blocking *)pass;
    self->retire(self, self->slots + slot * self->slot_bytes);
    return BALE_OK;
}

static bale_status end(bale_pass *pass, bale_status status) {
    bale_blocking *self = (bale_blocking *)pass;
    for (int i = 0; i < BALE_BLOCKING_INPUTS; i++) {
        const bale_status verified =
            bale_program_verify(&self->inputs[i].program, pass->job->error);
        status = verified != BALE_OK ? verified : status;
    }
    if (status == BALE_OK && self->finish)
        status = self->finish(self);
    for (; self->local_count > 0; self->local_count--) {
        bale_worker_state *local = &self->locals[self->local_count - 1];
        for (int i = 0; i < BALE_BLOCKING_INPUTS; i++)
            bale_cursor_free(&local->cursors[i]);
        bale_free(local->scratch);
    }
    bale_free(self->locals);
    bale_free(self->slots);
    bale_free(self->shared);
    self->locals = NULL;
    self->slots = self->shared = NULL;
    return status;
}

static bale_status run(bale_pass *pass) {
    bale_blocking *self = (bale_blocking *)pass;
    return self->run ? self->run(self) : bale_pass_run(pass);
}

static void destroy(bale_pass *pass) {
    for (int i = 0; i < pass->input_count; i++)
        bale_program_free(&pass->inputs[i].program);
}

const bale_sink_type bale_blocking_sink = {measure, prepare, NULL, visit,  NULL,
                                           retire,  end,     run,  destroy};

void bale_blocking_cover(bale_blocking *self, int ndim, const bale_box *part,
                         const int64_t *extents) {
    bale_extents *shape = &self->pass.program.shape;
    shape->ndim = ndim;
    for (int axis = 0; axis < ndim; axis++)
        shape->length[axis] = part->start[axis] + part->count[axis];
    bale_tiling_regular(&self->pass.tiling, shape, extents);
    bale_tiling_narrow(&self->pass.tiling, ~0U, part, false);
}
