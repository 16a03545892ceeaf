/* The sink that writes plain elements: into strided memory, or into a flat file. */
#include "exec/sinks.h"

#include "base/memory.h"

typedef bale_write_sink sink;

static void measure(bale_pass *pass) {
    pass->worker_bytes = bale_tile_extents(NULL, &pass->tiling, ~0U) * pass->program.dtype->size;
}

static bale_status prepare(bale_pass *pass, int workers, int slots) {
    (void)slots;
    sink *self = (sink *)pass;
    BALE_TRY(BALE_NEW(self->buffers, pass->job->context, workers, pass->job->error));
    self->workers = workers;
    return BALE_OK;
}

static bale_status end(bale_pass *pass, bale_status status) {
    sink *self = (sink *)pass;
    for (int i = 0; i < self->workers; i++)
        bale_free(self->buffers[i]);
    bale_free(self->buffers);
    return status;
}

static bale_status write_tile(bale_pass *pass, const bale_place *place) {
    const sink *self = (sink *)pass;
    bale_worker *worker = place->worker;
    const bale_box *tile = &place->tile;
    const int ndim = self->target->shape.ndim, size = self->target->dtype->size;
    const bale_span *memory = &self->traits.memory;
    if (worker->replay) /* the tiles are another's, and some may be empty */
        return bale_volume(ndim, tile->count)
                   ? self->target->kind->write(self->target, tile, worker->replay, &worker->error)
                   : BALE_OK;
    if (memory->data && !self->traits.swapped &&
        bale_is_c_contiguous(ndim, tile->count, memory->strides, size)) {
        uint8_t *first = memory->data + bale_offset(ndim, tile->start, memory->strides);
        if (bale_is_aligned(first, self->target->dtype))
            return bale_worker_fill(worker, tile, first);
    }
    uint8_t **buffer = &self->buffers[worker->number];
    if (!*buffer)
        BALE_TRY(BALE_NEW_BYTES(*buffer, worker->job->context, pass->worker_bytes, &worker->error));
    BALE_TRY(bale_worker_fill(worker, tile, *buffer));
    return self->target->kind->write(self->target, tile, *buffer, &worker->error);
}

const bale_sink_type bale_write_sink_type = {measure, prepare, .tile = write_tile, .end = end};
