/* The sink that writes a region of a chunked array: it makes each chunk that the region touches, or
 * each that has a patch. */
#include "exec/sinks.h"

#include "base/memory.h"
#include "exec/block_maker.h"

typedef struct bale_encode_tools {
    _Alignas(64) bale_block_maker maker;
    uint8_t *plain, *encoded; /* a whole chunk, if the encoding ties its blocks */
    int64_t chunk[BALE_MAX_DIMS];
    bale_block_task task;
} tools;

typedef bale_encode_sink sink;

static void measure(bale_pass *pass) {
    sink *self = (sink *)pass;
    const bale_chunk_writer *writer = self->output.writer;
    self->task_chunks = 1;
    for (int axis = 0; axis < pass->tiling.ndim; axis++)
        self->task_chunks *= pass->tiling.of[axis].task / pass->tiling.of[axis].per_chunk;
    pass->shared_bytes = writer->shared_scratch;
    pass->slot_bytes = self->task_chunks * writer->chunk_scratch;
    const int64_t items = self->in_slabs ? bale_volume(pass->tiling.ndim, self->slab)
                                         : bale_tile_extents(NULL, &pass->tiling, ~0U);
    /* The chunk, plain and encoded; and the training of a dictionary. */
    pass->worker_bytes = bale_block_maker_scratch(&self->output, items) +
                         (2 + writer->next->encoding.dictionary) * self->tied_bytes;
}

static bale_status prepare(bale_pass *pass, int workers, int slots) {
    sink *self = (sink *)pass;
    const bale_job *job = pass->job;
    bale_chunk_writer *writer = self->output.writer;
    BALE_TRY(BALE_NEW(self->tools, job->context, workers, job->error));
    while (self->workers < workers) {
        tools *own = &self->tools[self->workers++];
        BALE_TRY(bale_block_maker_init(&own->maker, job, writer, self->output.region,
                                       self->in_slabs ? self->slab : NULL));
        own->maker.encoder.zfp.exact = self->output.moves;
        if (!self->tied_bytes)
            continue;
        BALE_TRY(BALE_NEW_BYTES(own->plain, job->context, self->tied_bytes, job->error));
        BALE_TRY(BALE_NEW_BYTES(own->encoded, job->context, self->tied_bytes + BALE_BLOSC_HEADER,
                                job->error));
    }
    int64_t chunks = 1;
    for (int axis = 0; axis < pass->tiling.ndim; axis++)
        chunks *= pass->tiling.of[axis].tiles / pass->tiling.of[axis].per_chunk;
    return writer->type->prepare(writer, slots, self->task_chunks, chunks, job->error);
}

static bale_status end(bale_pass *pass, bale_status status) {
    sink *self = (sink *)pass;
    for (int i = 0; i < self->workers; i++) {
        bale_block_maker_free(&self->tools[i].maker);
        bale_free(self->tools[i].plain);
        bale_free(self->tools[i].encoded);
    }
    bale_free(self->tools);
    if (self->output.writer->type->free_slots)
        self->output.writer->type->free_slots(self->output.writer);
    return status;
}

/* A chunk that does not shrink is stored plain, block by block. */
static bale_status put_tied(const sink *self, tools *own, bale_worker *worker, int slot) {
    bale_chunk_writer *writer = self->output.writer;
    bale_block block;
    BALE_TRY(bale_blosc_encode_chunk(&block, &own->maker.encoder.blosc, own->encoded, own->plain,
                                     self->tied_bytes, &worker->error));
    if (block.size)
        return writer->type->put_chunk(writer, slot,
                                       block.form == BALE_BLOCK_ZERO ? &(bale_block){0} : &block,
                                       &worker->error);
    const int64_t size = self->tied_bytes / writer->next->layout.block_count;
    for (int64_t at = 0; at < self->tied_bytes; at += size)
        BALE_TRY(writer->type->put_block(
            writer, slot, &(bale_block){own->plain + at, (int32_t)size, BALE_BLOCK_RAW},
            &worker->error));
    return BALE_OK;
}

/* The patches in `count` blocks of a chunk, from the task's own on. */
static bale_patches patches_in(const sink *self, const bale_block_task *task, int64_t count) {
    const bale_chunked *next = self->output.writer->next;
    const bale_patches *all = self->output.patches;
    const int64_t first = task->chunk * next->layout.block_count + task->block;
    const int64_t bounds[] = {first * next->layout.block_items,
                              (first + count) * next->layout.block_items};
    int64_t found[2];
    self->pass.job->kernels->keys[BALE_TYPE_uint64].search(found, bounds, 2, all->places,
                                                           (size_t)all->count, false);
    return (bale_patches){all->places + found[0], all->values + found[0] * next->array.dtype->size,
                          found[1] - found[0]};
}

static bale_status begin_chunk(bool *wanted, bale_pass *pass, const bale_place *place,
                               const bale_tiles *tiles) {
    const sink *self = (sink *)pass;
    bale_chunk_writer *writer = self->output.writer;
    const bale_layout *layout = &writer->next->layout;
    bale_error *error = &place->worker->error;
    tools *own = &self->tools[place->worker->number];
    for (int axis = 0; axis < layout->ndim; axis++)
        own->chunk[axis] = tiles->first[axis] / layout->block_grid[axis];
    own->task =
        (bale_block_task){.chunk = bale_flat_index(layout->ndim, own->chunk, layout->chunk_grid)};
    bale_box part;
    bale_region valid;
    bale_tiles_box(&part, &pass->tiling, tiles->first, tiles->end);
    const int64_t items = bale_volume(layout->ndim, part.count);
    *wanted =
        self->output.patches ? patches_in(self, &own->task, layout->block_count).count : items;
    if (!*wanted)
        return BALE_OK;
    BALE_TRY(bale_job_check(pass->job, error));
    BALE_TRY(writer->type->begin_chunk(writer, place->slot, own->task.chunk, error));
    bale_encoder_reset(&own->maker.encoder);
    *wanted = !self->constant ||
              items < bale_layout_box(&valid, layout, &writer->next->array.shape, own->chunk, NULL);
    if (*wanted)
        return BALE_OK;
    const bale_block value = bale_constant_block(self->constant, writer->next->array.dtype);
    return writer->type->put_chunk(writer, place->slot, &value, error);
}

static bale_status put_block(bale_pass *pass, const bale_place *place) {
    const sink *self = (sink *)pass;
    bale_worker *worker = place->worker;
    bale_chunk_writer *writer = self->output.writer;
    const bale_layout *layout = &writer->next->layout;
    tools *own = &self->tools[worker->number];
    bale_block_task *task = &own->task;
    int64_t block[BALE_MAX_DIMS];
    for (int axis = 0; axis < layout->ndim; axis++)
        block[axis] = place->at[axis] - own->chunk[axis] * layout->block_grid[axis];
    task->valid_items =
        bale_layout_box(&task->valid, layout, &writer->next->array.shape, own->chunk, block);
    task->tile = place->tile;
    if (self->output.patches)
        task->patches = patches_in(self, task, 1);
    else
        task->tile_items = bale_volume(layout->ndim, task->tile.count);
    if (self->tied_bytes) {
        BALE_TRY(bale_make_plain_block(own->plain +
                                           task->block * (self->tied_bytes / layout->block_count),
                                       &own->maker, worker, task));
        return ++task->block < layout->block_count ? BALE_OK
                                                   : put_tied(self, own, worker, place->slot);
    }
    bool kept = false;
    if (writer->type->keep_block && task->valid_items && !task->tile_items && !task->patches.count)
        BALE_TRY(writer->type->keep_block(&kept, writer, place->slot, &worker->error));
    if (kept) {
        task->block++;
        return BALE_OK;
    }
    bale_block made;
    BALE_TRY(bale_make_block(&made, &own->maker, worker, task, place->slot));
    task->block++;
    return writer->type->put_block(writer, place->slot, &made, &worker->error);
}

static bale_status retire(bale_pass *pass, bale_worker *worker, int64_t task, int slot) {
    (void)task;
    bale_chunk_writer *writer = ((sink *)pass)->output.writer;
    return writer->type->retire(writer, slot, &worker->error);
}

const bale_sink_type bale_encode_sink_type = {measure, prepare, begin_chunk, put_block,
                                              NULL,    retire,  end};
