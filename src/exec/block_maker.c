#include "exec/block_maker.h"

#include "array/pieces.h"
#include "base/memory.h"
#include "codec/tuner.h"
#include "exec/pruning.h"
#include "kernel/copy.h"

static int64_t block_bytes(const bale_chunked *array) {
    return array->layout.block_items * array->array.dtype->size;
}

/* Then the old version is never read. */
static bool covers_its_chunks(const bale_output *output) {
    const bale_chunked *next = output->writer->next;
    const bale_region *region = output->region;
    bool covers = !output->patches;
    for (int axis = 0; axis < next->layout.ndim; axis++) {
        const int64_t chunk = next->layout.chunk[axis],
                      end = region->start[axis] + region->count[axis];
        covers &= (region->step[axis] == 1 || region->count[axis] == 1) &&
                  region->start[axis] % chunk == 0 &&
                  (end % chunk == 0 || end == next->array.shape.length[axis]);
    }
    return covers;
}

/* Whether a block can have gaps between its valid elements. */
static bool has_padding(const bale_chunked *next) {
    bool padded = false;
    for (int axis = 1; axis < next->layout.ndim; axis++) {
        const int64_t block = next->layout.block[axis];
        padded |= next->array.shape.length[axis] % block || next->layout.chunk[axis] % block;
    }
    return padded;
}

int64_t bale_block_maker_scratch(const bale_output *output, int64_t slab_items) {
    const bale_chunk_writer *writer = output->writer;
    const bale_chunked *next = writer->next;
    const bale_dtype *dtype = next->array.dtype;
    const bool covers = covers_its_chunks(output);
    bale_traits old;
    bale_array_traits(&old, &writer->old->array);
    const bale_encoding *encoding = &next->encoding;
    const int64_t items = next->layout.block_items;
    return (encoding->untuned  ? bale_tuner_costliest
            : writer->has_room ? bale_encoder_scratch
                               : bale_encoder_memory)(encoding, dtype, items) +
           (covers && !has_padding(next) ? 0 : slab_items * dtype->size) +
           (covers || old.constant ? 0 : old.scratch);
}

bale_status bale_block_maker_init(bale_block_maker *self, const bale_job *job,
                                  bale_chunk_writer *writer, const bale_region *region,
                                  const int64_t *slab) {
    const bale_chunked *next = writer->next;
    *self = (bale_block_maker){
        writer, region, slab,
        .bound = bale_encoder_bound(&next->encoding, next->array.dtype, next->layout.block_items)};
    self->summarizes = writer->type->put_summary && bale_has_summaries(next->array.dtype) &&
                       next->encoding.codec != BALE_CODEC_ZFP;
    return bale_encoder_init(
        &self->encoder, job->context, job->kernels, &next->encoding, next->array.dtype,
        (bale_blosc_geometry){next->layout.ndim, next->layout.block}, job->error);
}

void bale_block_maker_free(bale_block_maker *self) {
    if (self->old)
        self->old->close(self->old);
    bale_encoder_free(&self->encoder);
    bale_free(self->encoded);
    bale_free(self->tile);
}

static bale_status need_reader(bale_reader **reader, const bale_array *array, bale_worker *worker) {
    return *reader ? BALE_OK
                   : array->kind->open(reader, array, worker->job->kernels, &worker->error);
}

/* Computes a part of the tile to its place in a block. */
static bale_status fill_slab(bale_block_maker *self, bale_worker *worker, const bale_box *slab,
                             const bale_span *to) {
    const int ndim = self->writer->next->layout.ndim, size = self->writer->next->array.dtype->size;
    if (bale_is_c_contiguous(ndim, slab->count, to->strides, size))
        return bale_worker_fill(worker, slab, to->data);
    BALE_TRY(bale_renew(&self->tile, worker->job->context, bale_volume(ndim, slab->count) * size, 0,
                        &worker->error));
    BALE_TRY(bale_worker_fill(worker, slab, self->tile));
    const bale_span from = bale_dense_span(self->tile, ndim, slab->count, size);
    bale_copy_span(to, &from, ndim, slab->count, size, false);
    return BALE_OK;
}

static bale_status fill_tile(bale_block_maker *self, bale_worker *worker, const bale_box *tile,
                             const bale_span *target) {
    if (!self->slab)
        return fill_slab(self, worker, tile, target);
    const int ndim = self->writer->next->layout.ndim;
    bale_region indices = bale_box_region(ndim, tile);
    memset(indices.start, 0, sizeof indices.start);
    bale_pieces slabs;
    bale_pieces_first(&slabs, ndim, &indices, self->slab);
    do {
        bale_box slab = bale_region_bounds(ndim, &slabs.part);
        for (int axis = 0; axis < ndim; axis++)
            slab.start[axis] = tile->start[axis] + slabs.done[axis];
        const bale_span to = bale_pieces_span(&slabs, target);
        BALE_TRY(fill_slab(self, worker, &slab, &to));
    } while (bale_pieces_next(&slabs));
    return BALE_OK;
}

bale_status bale_make_plain_block(uint8_t *plain, bale_block_maker *self, bale_worker *worker,
                                  const bale_block_task *task) {
    const bale_chunked *next = self->writer->next;
    const int ndim = next->layout.ndim, size = next->array.dtype->size;
    const int64_t items = task->tile_items;
    if (items < next->layout.block_items)
        memset(plain, 0, (size_t)block_bytes(next));
    bale_span block = {.data = plain};
    bale_c_strides(block.strides, ndim, next->layout.block, size);
    if (items < task->valid_items) {
        BALE_TRY(need_reader(&self->old, &self->writer->old->array, worker));
        BALE_TRY(self->old->read(self->old, &task->valid, &block, &worker->error));
    }
    const int64_t first =
        (task->chunk * next->layout.block_count + task->block) * next->layout.block_items;
    for (int64_t i = 0; i < task->patches.count; i++)
        memcpy(plain + (task->patches.places[i] - first) * size, task->patches.values + i * size,
               (size_t)size);
    if (items == 0)
        return BALE_OK;
    for (int axis = 0; axis < ndim; axis++) {
        const int64_t step = self->region->step[axis];
        block.data +=
            block.strides[axis] *
            (self->region->start[axis] + task->tile.start[axis] * step - task->valid.start[axis]);
        block.strides[axis] *= task->tile.count[axis] > 1 ? step : 1;
    }
    return fill_tile(self, worker, &task->tile, &block);
}

static void summarize(bale_block_maker *self, const void *values, int64_t count) {
    if (self->summarizes)
        bale_summary_add(&self->summary, self->encoder.kernels, self->encoder.dtype, values, count);
}

/* Computes a tile that is the whole block. The encoder may be null. */
static bale_status take_runs(bale_block_maker *self, bale_encoder *encoder, bale_worker *worker,
                             const bale_block_task *task) {
    BALE_TRY(bale_worker_seek(worker, &task->tile));
    for (int64_t items = task->valid_items; items > 0; items -= BALE_RUN) {
        const void *run = NULL;
        const int64_t count = bale_min(items, BALE_RUN);
        BALE_TRY(
            bale_worker_next(&run, worker, count, encoder ? bale_encoder_place(encoder) : NULL));
        summarize(self, run, count);
        if (encoder && worker->uniform)
            bale_encoder_append_constant(encoder, run, count);
        else if (encoder)
            bale_encoder_append(encoder, run, count);
    }
    return BALE_OK;
}

/* Gathers the valid elements of a plain block into the runs that a scan would have. */
static void summarize_plain(bale_block_maker *self, const uint8_t *plain, const int64_t *valid) {
    const bale_layout *layout = &self->writer->next->layout;
    const int outer = layout->ndim - 1, size = self->encoder.dtype->size;
    int64_t strides[BALE_MAX_DIMS], index[BALE_MAX_DIMS] = {0}, held = 0;
    uint64_t run[BALE_RUN];
    bale_c_strides(strides, layout->ndim, layout->block, size);
    do {
        const uint8_t *row = plain + bale_offset(outer, index, strides);
        for (int64_t done = 0, count; done < valid[outer]; done += count) {
            count = bale_min(valid[outer] - done, BALE_RUN - held);
            memcpy((uint8_t *)run + held * size, row + done * size, (size_t)(count * size));
            if ((held = (held + count) % BALE_RUN) == 0)
                summarize(self, run, BALE_RUN);
        }
    } while (bale_next_index(outer, index, bale_origin, valid));
    summarize(self, run, held);
}

/* Closes the gaps that the padding leaves between the valid elements of a plain block. */
static void drop_padding(uint8_t *plain, const bale_layout *layout, const int64_t *valid,
                         int item_size) {
    const int outer = layout->ndim - 1;
    const size_t row = (size_t)(valid[outer] * item_size);
    int64_t strides[BALE_MAX_DIMS], index[BALE_MAX_DIMS] = {0};
    bale_c_strides(strides, layout->ndim, layout->block, item_size);
    for (uint8_t *to = plain; bale_next_index(outer, index, bale_origin, valid);)
        memmove(to += row, plain + bale_offset(outer, index, strides), row);
}

static bool is_copy(const bale_program *program) {
    return program->instruction_count == 1 && program->source_count == 1 &&
           !program->sources->borrowed;
}

static bale_status encode_zfp(bale_block *block, bale_block_maker *self, bale_worker *worker,
                              const bale_block_task *task) {
    const bale_chunk_writer *writer = self->writer;
    uint8_t *plain = bale_encoder_plain(&self->encoder);
    BALE_TRY(bale_make_plain_block(plain, self, worker, task));
    const bale_zfp_block given = {plain, task->valid.count, task->tile_items < task->valid_items,
                                  !writer->shares_headers || writer->next->layout.block_count == 1};
    return bale_zfp_encode(block, &self->encoder.zfp, &given, &worker->error);
}

/* A result in memory is often read once or twice. What is only copied there is meant to stay,
 * and whoever gives a tolerance wants a small array. */
static bale_pack_purpose purpose_of(const bale_block_maker *self, const bale_program *program) {
    const bale_layout *layout = &self->writer->next->layout;
    if (self->writer->path || self->encoder.entropy || self->encoder.pack.named.form)
        return BALE_PACK_FOR_FILE;
    if (is_copy(program))
        return BALE_PACK_FOR_MEMORY;
    return layout->block_count * layout->block_items < 16L * BALE_RUN ? BALE_PACK_FOR_SMALL_RESULT
                                                                      : BALE_PACK_FOR_RESULT;
}

static bale_status encode(bale_block *block, bale_block_maker *self, bale_worker *worker,
                          const bale_block_task *task, int slot) {
    bale_chunk_writer *writer = self->writer;
    const bale_layout *layout = &writer->next->layout;
    if (writer->next->encoding.codec == BALE_CODEC_ZFP)
        return encode_zfp(block, self, worker, task);
    uint8_t *room = writer->type->room ? writer->type->room(writer, slot, self->bound) : NULL;
    if (!room && bale_encoder_needs_target(&writer->next->encoding)) {
        BALE_TRY(bale_renew(&self->encoded, worker->job->context, self->bound, 0, &worker->error));
        room = self->encoded;
    }
    self->summary = (bale_summary){0};
    const bool is_prefix = bale_is_prefix(layout->ndim, task->valid.count, layout->block),
               padded = !is_prefix && !bale_encoder_clips(&self->encoder);
    self->encoder.pack.purpose = purpose_of(self, worker->program);
    bale_encoder_begin(&self->encoder, room, padded ? layout->block : task->valid.count);
    if (!padded && !self->slab && task->tile_items == task->valid_items) {
        BALE_TRY(take_runs(self, &self->encoder, worker, task));
    } else {
        uint8_t *plain = bale_encoder_plain(&self->encoder);
        BALE_TRY(bale_make_plain_block(plain, self, worker, task));
        if (is_prefix)
            summarize(self, plain, task->valid_items);
        else if (self->summarizes)
            summarize_plain(self, plain, task->valid.count);
        if (!padded && !is_prefix)
            drop_padding(plain, layout, task->valid.count, writer->next->array.dtype->size);
        bale_encoder_append(&self->encoder, plain,
                            padded ? layout->block_items : task->valid_items);
    }
    return bale_encoder_finish(block, &self->encoder, &worker->error);
}

/* The array whose block the tile is, if the program only loads one that is encoded alike. */
static const bale_chunked *same_block(int64_t *chunk, int64_t *block, const bale_block_maker *self,
                                      const bale_program *program, const bale_block_task *task) {
    const bale_box *tile = &task->tile;
    const bale_chunked *next = self->writer->next;
    const int ndim = next->layout.ndim;
    if (program->instruction_count != 1 || program->source_count != 1 ||
        !program->sources->forward || task->tile_items != task->valid_items ||
        (task->tile_items != next->layout.block_items && !bale_encoder_clips(&self->encoder)))
        return NULL;
    const bale_source *source = program->sources;
    const bale_chunked *array = bale_as_chunked(source->array);
    if (!array || array->swapped || array->layout.ndim != ndim ||
        array->encoding.codec != next->encoding.codec ||
        array->encoding.level != next->encoding.level ||
        array->encoding.quick != next->encoding.quick ||
        bale_encoding_has_entropy(&array->encoding) != bale_encoding_has_entropy(&next->encoding) ||
        bale_encoding_ties_blocks(&array->encoding))
        return NULL;
    int64_t start[BALE_MAX_DIMS];
    for (int axis = 0; axis < ndim; axis++) {
        const struct bale_map_axis of = source->map.of[axis];
        if (array->layout.block[axis] != next->layout.block[axis] ||
            (of.axis != axis && (of.axis != BALE_FIXED || tile->count[axis] != 1)))
            return NULL;
        start[axis] = of.start + of.step * tile->start[axis];
    }
    return bale_locate_block(chunk, block, &array->layout, start, tile->count) ? array : NULL;
}

/* A block with padding is not copied: that may hold what the copy is not meant to have. */
static bool has_only(const bale_block *block, bale_block_reader *reader, const bale_box *tile) {
    int64_t shape[BALE_MAX_DIMS];
    return bale_block_shape(shape, reader, block) &&
           memcmp(shape, tile->count, (size_t)reader->array->layout.ndim * sizeof *shape) == 0;
}

/* For a block that is copied as it is. One of a source that has no summary is decoded for that. */
static bale_status copy_summary(bale_block_maker *self, bale_worker *worker,
                                const bale_block_task *task, bale_block_reader *reader,
                                int64_t chunk, int64_t block) {
    if (reader->array->summarized)
        BALE_TRY(reader->summaries(reader, chunk, block, 1, &self->summary, &worker->error));
    if (task->tile_items == 0 || self->summary.count == task->valid_items)
        return BALE_OK;
    self->summary = (bale_summary){0};
    return take_runs(self, NULL, worker, task);
}

static bale_status copy_block(bool *made, bale_block *block, bale_block_maker *self,
                              bale_worker *worker, const bale_block_task *task) {
    const bale_chunked *next = self->writer->next;
    int64_t chunk = task->chunk, number = task->block;
    const bool untouched = task->tile_items == 0;
    const bale_chunked *stored =
        untouched ? self->writer->old : same_block(&chunk, &number, self, worker->program, task);
    if (!stored)
        return BALE_OK;
    bale_reader **opened = untouched ? &self->old : &worker->scans->reader;
    BALE_TRY(need_reader(opened, &stored->array, worker));
    bale_block_reader *reader = (bale_block_reader *)*opened;
    if (self->summarizes)
        BALE_TRY(copy_summary(self, worker, task, reader, chunk, number));
    BALE_TRY(bale_fetch_encoded(block, reader, chunk, number, &worker->error));
    *made = bale_block_suits(block, &next->encoding, next->array.dtype->size) &&
            (untouched || has_only(block, reader, &task->tile));
    return BALE_OK;
}

/* If the summaries of the sources show that the block has one value, it is not computed. */
static bale_status foresee_block(bool *made, bale_block *block, bale_block_maker *self,
                                 bale_worker *worker, const bale_block_task *task) {
    const bale_chunk_writer *writer = self->writer;
    const bale_range *range = NULL;
    if (worker->program->prunes && !self->slab && task->tile_items == task->valid_items)
        BALE_TRY(bale_worker_tile_range(&range, worker, &task->tile));
    if (!range || !range->constant)
        return BALE_OK;
    const void *value = bale_worker_constants(worker, 0, 1);
    *block = bale_constant_block(value, range->dtype);
    self->summary = bale_constant_summary(value, range->dtype);
    *made = block->form == BALE_BLOCK_ZERO || writer->type->takes_constants;
    return BALE_OK;
}

bale_status bale_make_block(bale_block *block, bale_block_maker *self, bale_worker *worker,
                            const bale_block_task *task, int slot) {
    *block = (bale_block){0};
    if (task->valid_items == 0)
        return BALE_OK;
    bool made = false;
    self->summary = (bale_summary){0};
    if (!task->patches.count)
        BALE_TRY(copy_block(&made, block, self, worker, task));
    if (!made)
        BALE_TRY(foresee_block(&made, block, self, worker, task));
    if (!made)
        BALE_TRY(encode(block, self, worker, task, slot));
    if (self->summarizes)
        self->writer->type->put_summary(self->writer, slot, &self->summary);
    return BALE_OK;
}
