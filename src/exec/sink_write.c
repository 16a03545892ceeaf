/* The sink that writes plain elements: into strided memory, or into a flat file. */
#include "array/strided.h"
#include "base/memory.h"
#include "exec/pass.h"

typedef struct sink {
    bale_pass pass;
    bale_array *target;
    bale_traits traits;
    uint8_t **buffers; /* one tile for each worker that needs it */
    int workers;
} sink;

static bale_status prepare(bale_pass *pass, int workers, int slots) {
    (void)slots;
    sink *self = (sink *)pass;
    BALE_TRY(BALE_NEW(self->buffers, pass->job->context, workers, pass->job->error));
    self->workers = workers;
    return BALE_OK;
}

static void clean_up(bale_pass *pass) {
    sink *self = (sink *)pass;
    for (int i = 0; i < self->workers; i++)
        bale_free(self->buffers[i]);
    bale_free(self->buffers);
}

static bale_status write_tile(const sink *self, bale_worker *worker, const bale_box *tile) {
    const int ndim = self->target->shape.ndim, size = self->target->dtype->size;
    const bale_span *memory = &self->traits.memory;
    if (memory->data && !self->traits.swapped &&
        bale_is_c_contiguous(ndim, tile->count, memory->strides, size)) {
        uint8_t *place = memory->data + bale_offset(ndim, tile->start, memory->strides);
        if ((uintptr_t)place % (size_t)size == 0)
            return bale_worker_fill(worker, tile, place);
    }
    uint8_t **buffer = &self->buffers[worker->number];
    if (!*buffer)
        BALE_TRY(
            BALE_NEW_BYTES(*buffer, worker->job->context, self->pass.worker_bytes, &worker->error));
    BALE_TRY(bale_worker_fill(worker, tile, *buffer));
    return self->target->kind->write(self->target, tile, *buffer, &worker->error);
}

static bale_status run(bale_pass *pass, bale_worker *worker, const bale_tiles *task, int slot) {
    (void)slot;
    int64_t at[BALE_MAX_DIMS];
    memcpy(at, task->first, sizeof at);
    do {
        bale_box tile;
        bale_tiles_box(&tile, &pass->tiling, at, NULL);
        BALE_TRY(write_tile((sink *)pass, worker, &tile));
    } while (bale_next_index(pass->tiling.ndim, at, task->first, task->end));
    return BALE_OK;
}

bale_status bale_pass_write(bale_job *job, bale_program *program, bale_array *target) {
    sink self = {{job, program, .prepare = prepare, .run = run, .clean_up = clean_up},
                 .target = target};
    bale_array_traits(&self.traits, target);
    self.pass.serial = bale_is_strided(target) && bale_strided_may_repeat(target);
    bale_tiling_of_program(&self.pass.tiling, program, &job->settings, !self.traits.memory.data);
    bale_pass_size_tasks(&self.pass, ~0U, BALE_MIB, 0);
    self.pass.worker_bytes = bale_tile_extents(NULL, &self.pass.tiling, ~0U) * target->dtype->size;
    return bale_pass_run(&self.pass);
}
