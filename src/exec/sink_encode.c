/* The sink that writes a region of a chunked array: it makes each chunk that the region touches. */
#include "base/memory.h"
#include "exec/block_maker.h"
#include "exec/pass.h"

typedef struct tools {
    _Alignas(64) bale_block_maker maker;
    uint8_t *plain, *encoded; /* a whole chunk, if the encoding ties its blocks */
} tools;

typedef struct sink {
    bale_pass pass;
    bale_chunk_writer *writer;
    const bale_region *region;
    const void *constant;
    int64_t task_chunks;
    int64_t tied_bytes; /* of a chunk, if the encoding ties its blocks; otherwise 0 */
    tools *tools;
    int workers;
} sink;

static bale_status prepare(bale_pass *pass, int workers, int slots) {
    sink *self = (sink *)pass;
    const bale_job *job = pass->job;
    BALE_TRY(BALE_NEW(self->tools, job->context, workers, job->error));
    while (self->workers < workers) {
        tools *own = &self->tools[self->workers++];
        BALE_TRY(bale_block_maker_init(&own->maker, job, self->writer, self->region));
        if (!self->tied_bytes)
            continue;
        BALE_TRY(BALE_NEW_BYTES(own->plain, job->context, self->tied_bytes, job->error));
        BALE_TRY(BALE_NEW_BYTES(own->encoded, job->context, self->tied_bytes + BALE_BLOSC_HEADER,
                                job->error));
    }
    int64_t chunks = 1;
    for (const struct bale_tiling_axis *grid = pass->tiling.of;
         grid < pass->tiling.of + pass->tiling.ndim; grid++)
        chunks *= bale_ceil_div(grid->tiles, grid->per_chunk);
    return self->writer->type->prepare(self->writer, slots, self->task_chunks, chunks, job->error);
}

static void clean_up(bale_pass *pass) {
    sink *self = (sink *)pass;
    for (int i = 0; i < self->workers; i++) {
        bale_block_maker_free(&self->tools[i].maker);
        bale_free(self->tools[i].plain);
        bale_free(self->tools[i].encoded);
    }
    bale_free(self->tools);
}

/* A chunk that does not shrink is stored plain, block by block. */
static bale_status put_tied(const sink *self, tools *own, bale_worker *worker, int slot) {
    bale_chunk_writer *writer = self->writer;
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

static bale_status put_blocks(const sink *self, bale_worker *worker, const int64_t *chunk,
                              const bale_tiles *tiles, int slot) {
    bale_chunk_writer *writer = self->writer;
    const bale_layout *layout = &writer->next->layout;
    tools *own = &self->tools[worker->number];
    bale_encoder_reset(&own->maker.encoder);
    bale_block_task task = {.chunk = bale_ravel(layout->ndim, chunk, layout->chunk_grid)};
    int64_t block[BALE_MAX_DIMS] = {0}, at[BALE_MAX_DIMS];
    do {
        for (int axis = 0; axis < layout->ndim; axis++)
            at[axis] = tiles->first[axis] + block[axis];
        bale_tiles_box(&task.tile, &self->pass.tiling, at, NULL);
        task.valid_items =
            bale_layout_box(&task.valid, layout, &writer->next->array.shape, chunk, block);
        bale_block made;
        if (self->tied_bytes) {
            BALE_TRY(bale_make_plain_block(
                own->plain + task.block * (self->tied_bytes / layout->block_count), &own->maker,
                worker, &task));
        } else {
            BALE_TRY(bale_make_block(&made, &own->maker, worker, &task, slot));
            BALE_TRY(writer->type->put_block(writer, slot, &made, &worker->error));
        }
        task.block++;
    } while (bale_next_index(layout->ndim, block, bale_origin, layout->block_grid));
    return self->tied_bytes ? put_tied(self, own, worker, slot) : BALE_OK;
}

static bale_status make_chunk(const sink *self, bale_worker *worker, const int64_t *chunk,
                              int slot) {
    bale_chunk_writer *writer = self->writer;
    const bale_layout *layout = &writer->next->layout;
    bale_tiles tiles;
    for (int axis = 0; axis < layout->ndim; axis++) {
        tiles.first[axis] = chunk[axis] * layout->block_grid[axis];
        tiles.end[axis] = tiles.first[axis] + layout->block_grid[axis];
    }
    bale_box part;
    bale_region valid;
    bale_tiles_box(&part, &self->pass.tiling, tiles.first, tiles.end);
    const int64_t items = bale_volume(layout->ndim, part.count);
    if (items == 0)
        return BALE_OK;
    BALE_TRY(bale_worker_check(worker));
    BALE_TRY(writer->type->begin_chunk(
        writer, slot, bale_ravel(layout->ndim, chunk, layout->chunk_grid), &worker->error));
    if (!self->constant ||
        items < bale_layout_box(&valid, layout, &writer->next->array.shape, chunk, NULL))
        return put_blocks(self, worker, chunk, &tiles, slot);
    const bale_block value = bale_constant_block(self->constant, writer->next->array.dtype);
    return writer->type->put_chunk(writer, slot, &value, &worker->error);
}

static bale_status run(bale_pass *pass, bale_worker *worker, const bale_tiles *task, int slot) {
    const sink *self = (sink *)pass;
    const bale_layout *layout = &self->writer->next->layout;
    bale_tiles chunks;
    int64_t at[BALE_MAX_DIMS];
    for (int axis = 0; axis < layout->ndim; axis++) {
        at[axis] = chunks.first[axis] = task->first[axis] / layout->block_grid[axis];
        chunks.end[axis] = bale_ceil_div(task->end[axis], layout->block_grid[axis]);
    }
    do {
        BALE_TRY(make_chunk(self, worker, at, slot));
    } while (bale_next_index(layout->ndim, at, chunks.first, chunks.end));
    return BALE_OK;
}

static bale_status retire(bale_pass *pass, bale_worker *worker, int64_t task, int slot) {
    (void)task;
    bale_chunk_writer *writer = ((sink *)pass)->writer;
    return writer->type->retire(writer, slot, &worker->error);
}

bale_status bale_pass_encode(bale_job *job, bale_program *program, bale_chunk_writer *writer,
                             const bale_region *region, const void *constant) {
    const bale_layout *layout = &writer->next->layout;
    const int64_t chunk_items = layout->block_count * layout->block_items;
    sink self = {{job, program, .prepare = prepare, .run = run, .clean_up = clean_up,
                  .retire = writer->type->retire ? retire : NULL},
                 writer,
                 region,
                 constant,
                 .task_chunks = 1};
    /* A constant that fills whole chunks needs no room for their blocks, however large they are. */
    const bool only_values =
        constant && bale_shape_equal(&program->shape, &writer->next->array.shape);
    if (only_values)
        writer->chunk_scratch = bale_min(writer->chunk_scratch, BALE_BLOSC_HEADER + BALE_MAX_ITEM);
    else if (bale_encoding_ties_blocks(&writer->next->encoding))
        self.tied_bytes = chunk_items * program->dtype->size;

    bale_tiling *tiling = &self.pass.tiling;
    bale_tiling_of_layout(tiling, region, layout);
    bale_pass_size_tasks(&self.pass, ~0U, only_values ? 512 * chunk_items : 256 * BALE_KIB,
                         2 * writer->chunk_scratch / bale_task_extents(NULL, tiling, ~0U));
    for (int axis = 0; axis < layout->ndim; axis++)
        self.task_chunks *= tiling->of[axis].task / layout->block_grid[axis];
    self.pass.shared_bytes = writer->shared_scratch;
    self.pass.slot_bytes = self.task_chunks * writer->chunk_scratch;
    self.pass.worker_bytes = bale_block_maker_scratch(writer) + 3 * self.tied_bytes;
    return bale_pass_run(&self.pass);
}
