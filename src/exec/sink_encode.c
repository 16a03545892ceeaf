/* The sink that encodes each tile as a block of a new chunked array. */
#include "base/memory.h"
#include "codec/encoder.h"
#include "exec/pass.h"
#include "kernel/copy.h"

typedef struct tools {
    bale_encoder encoder;
    uint8_t *encoded;       /* for when the writer has no room to encode in */
    uint8_t *tile, *padded; /* for a tile that is narrower than its block */
} tools;

typedef struct sink {
    bale_pass pass;
    bale_chunk_writer *writer;
    int64_t bound, block_bytes, task_chunks;
    tools **tools;
    int workers;
} sink;

static bale_status prepare(bale_pass *pass, int workers, int slots) {
    sink *self = (sink *)pass;
    const bale_job *job = pass->job;
    bale_chunk_writer *writer = self->writer;
    BALE_TRY(BALE_NEW(self->tools, job->context, workers, job->error));
    while (self->workers < workers) {
        BALE_TRY(BALE_NEW(self->tools[self->workers], job->context, 1, job->error));
        tools *own = self->tools[self->workers++];
        BALE_TRY(bale_encoder_init(&own->encoder, job->context, job->kernels, &writer->encoding,
                                   pass->program->dtype, writer->layout.block_items, job->error));
        BALE_TRY(BALE_NEW_BYTES(own->encoded, job->context, self->bound, job->error));
    }
    return writer->type->prepare(writer, slots, self->task_chunks, job->error);
}

static void clean_up(bale_pass *pass) {
    sink *self = (sink *)pass;
    for (int i = 0; i < self->workers; i++) {
        bale_encoder_free(&self->tools[i]->encoder);
        bale_free(self->tools[i]->encoded);
        bale_free(self->tools[i]->tile);
        bale_free(self->tools[i]->padded);
        bale_free(self->tools[i]);
    }
    bale_free(self->tools);
}

/* For a tile that is the start of its block: its runs go straight to the encoder. */
static bale_status append_runs(bale_encoder *encoder, bale_worker *worker, const bale_box *tile,
                               int64_t items) {
    BALE_TRY(bale_worker_seek(worker, tile));
    for (; items > 0; items -= BALE_RUN) {
        const void *run = NULL;
        const int64_t count = bale_min(items, BALE_RUN);
        BALE_TRY(bale_worker_next(&run, worker, count, bale_encoder_place(encoder)));
        bale_encoder_append(encoder, run, count);
    }
    return BALE_OK;
}

static bale_status append_padded(const sink *self, tools *own, bale_worker *worker,
                                 const bale_box *tile, bale_span block) {
    const bale_layout *layout = &self->writer->layout;
    const int size = worker->program->dtype->size;
    BALE_TRY(bale_grow(&own->tile, worker->job->context, self->block_bytes, &worker->error));
    BALE_TRY(bale_grow(&own->padded, worker->job->context, self->block_bytes, &worker->error));
    BALE_TRY(bale_worker_fill(worker, tile, own->tile));
    bale_span from = {.data = own->tile};
    bale_c_strides(from.strides, layout->ndim, tile->count, size);
    block.data = memset(own->padded, 0, (size_t)self->block_bytes);
    bale_copy_span(&block, &from, layout->ndim, tile->count, size, false);
    bale_encoder_append(&own->encoder, own->padded, layout->block_items);
    return BALE_OK;
}

static bale_status encode_tile(bale_block *block, const sink *self, bale_worker *worker,
                               const bale_box *tile, int slot) {
    bale_chunk_writer *writer = self->writer;
    const int ndim = writer->layout.ndim, size = worker->program->dtype->size;
    const int64_t items = bale_volume(ndim, tile->count);
    *block = (bale_block){0};
    if (items == 0)
        return BALE_OK;
    tools *own = self->tools[worker->number];
    uint8_t *room = writer->type->room ? writer->type->room(writer, slot, self->bound) : NULL;
    bale_encoder_begin(&own->encoder, room ? room : own->encoded);
    bale_span span = {0};
    bale_c_strides(span.strides, ndim, writer->layout.block, size);
    if (bale_is_c_contiguous(ndim, tile->count, span.strides, size))
        BALE_TRY(append_runs(&own->encoder, worker, tile, items));
    else
        BALE_TRY(append_padded(self, own, worker, tile, span));
    return bale_encoder_finish(block, &own->encoder, &worker->error);
}

static bale_status encode_chunk(const sink *self, bale_worker *worker, const int64_t *chunk,
                                int slot) {
    bale_chunk_writer *writer = self->writer;
    const bale_layout *layout = &writer->layout;
    bale_tiles tiles;
    int64_t at[BALE_MAX_DIMS];
    for (int axis = 0; axis < layout->ndim; axis++) {
        at[axis] = tiles.first[axis] = chunk[axis] * layout->block_grid[axis];
        tiles.end[axis] = at[axis] + layout->block_grid[axis];
    }
    bale_encoder_reset(&self->tools[worker->number]->encoder);
    BALE_TRY(writer->type->begin_chunk(
        writer, slot, bale_ravel(layout->ndim, chunk, layout->chunk_grid), &worker->error));
    do {
        bale_box tile;
        bale_block block;
        bale_tiles_box(&tile, &self->pass.tiling, at, NULL);
        BALE_TRY(encode_tile(&block, self, worker, &tile, slot));
        BALE_TRY(writer->type->put_block(writer, slot, &block, &worker->error));
    } while (bale_next_index(layout->ndim, at, tiles.first, tiles.end));
    return BALE_OK;
}

static bale_status run(bale_pass *pass, bale_worker *worker, const bale_tiles *task, int slot) {
    const sink *self = (sink *)pass;
    const bale_layout *layout = &self->writer->layout;
    bale_tiles chunks;
    int64_t at[BALE_MAX_DIMS];
    for (int axis = 0; axis < layout->ndim; axis++) {
        at[axis] = chunks.first[axis] = task->first[axis] / layout->block_grid[axis];
        chunks.end[axis] = bale_ceil_div(task->end[axis], layout->block_grid[axis]);
    }
    do {
        BALE_TRY(encode_chunk(self, worker, at, slot));
    } while (bale_next_index(layout->ndim, at, chunks.first, chunks.end));
    return BALE_OK;
}

static bale_status retire(bale_pass *pass, bale_worker *worker, int64_t task, int slot) {
    (void)task;
    bale_chunk_writer *writer = ((sink *)pass)->writer;
    return writer->type->retire(writer, slot, &worker->error);
}

bale_status bale_pass_encode(bale_job *job, bale_program *program, bale_chunk_writer *writer) {
    const bale_layout *layout = &writer->layout;
    const bale_dtype *dtype = program->dtype;
    sink self = {{job, program, .prepare = prepare, .run = run, .clean_up = clean_up,
                  .retire = writer->type->retire ? retire : NULL},
                 writer,
                 bale_encoder_bound(&writer->encoding, dtype, layout->block_items),
                 layout->block_items * dtype->size,
                 .task_chunks = 1};
    bale_tiling *tiling = &self.pass.tiling;
    bale_tiling_of_layout(tiling, &program->shape, layout);
    bale_pass_size_tasks(&self.pass, ~0U, 256 * BALE_KIB,
                         2 * writer->chunk_scratch / bale_task_extents(NULL, tiling, ~0U));
    for (int axis = 0; axis < layout->ndim; axis++)
        self.task_chunks *= tiling->of[axis].task / layout->block_grid[axis];
    self.pass.shared_bytes = writer->shared_scratch;
    self.pass.slot_bytes = self.task_chunks * writer->chunk_scratch;
    self.pass.worker_bytes = self.bound + 2 * self.block_bytes +
                             bale_encoder_scratch(&writer->encoding, dtype, layout->block_items);
    return bale_pass_run(&self.pass);
}
