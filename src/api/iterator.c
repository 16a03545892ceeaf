/* Blocks are read and written back a batch at a time, so that small ones do not decode or encode
 * the same chunk over and over. */
#include "api/api.h"
#include "base/budget.h"
#include "base/memory.h"
#include "kernel/copy.h"

#define MAX_BATCH_BYTES (16 * BALE_MIB)

struct bale_iterator {
    bale_array *source; /* a snapshot */
    bale_array *target; /* null unless it writes */
    bool in_transaction, batch_loaded, finished, failed;
    bale_layout grid; /* of batches, and of the blocks in each */
    int64_t held;     /* of the budget */
    int64_t count;    /* of the blocks given so far */

    int64_t batch_index[BALE_MAX_DIMS], block_index[BALE_MAX_DIMS];
    bale_region batch, block;
    uint8_t *batch_data, *own;
    void *lent; /* the buffer that has the block at hand; null if there is none */
};

int64_t bale_iterator_block_bytes(const bale_iterator *self) {
    return self->grid.block_items * self->source->dtype->size;
}

static bale_status plan(bale_iterator *self, const bale_extents *wanted, bale_error *error) {
    const bale_array *source = self->source;
    const int ndim = source->shape.ndim, size = source->dtype->size;
    bale_settings settings;
    bale_context_settings(&settings, source->context);
    bale_storage shapes = {.blocks = *wanted};
    BALE_TRY(bale_layout_choose(&self->grid, &settings, &source->shape, size, &shapes,
                                source->layout, NULL, error));
    int64_t counts[BALE_MAX_DIMS] = {0};
    bale_layout_export(&shapes, &self->grid);
    for (int axis = 0; axis < ndim; axis++)
        counts[axis] =
            bale_max(bale_ceil_div(source->shape.length[axis], self->grid.block[axis]), 1);
    const int64_t room =
        bale_min(MAX_BATCH_BYTES, bale_budget_share(settings.memory, BALE_SHARE_INTERMEDIATES) / 4);
    self->held = bale_budget_hold(source->context, room) ? room : 0;
    bale_slab(shapes.chunks.length, ndim, counts, self->held / bale_iterator_block_bytes(self));
    for (int axis = 0; axis < ndim; axis++)
        shapes.chunks.length[axis] *= self->grid.block[axis];
    BALE_TRY(
        bale_layout_make(&self->grid, &source->shape, size, &shapes.chunks, &shapes.blocks, error));
    self->finished = self->grid.chunk_count == 0;
    return BALE_NEW_BYTES(self->batch_data, source->context,
                          self->grid.block_count * bale_iterator_block_bytes(self), error);
}

bale_status bale_iterator_new(bale_iterator **iterator, bale_array *array,
                              const bale_iterator_options *given, bale_error *error) {
    BALE_OUTPUT(iterator, error);
    BALE_REQUIRE(array, error);
    const bale_iterator_options options = given ? *given : (bale_iterator_options){0};
    bale_iterator *self;
    BALE_TRY(BALE_NEW(self, array->context, 1, error));
    bale_status status = BALE_OK;
    self->target = options.write ? bale_retain(array) : NULL;
    if (options.write && bale_takes_transactions(array)) {
        status = bale_begin(array, error);
        self->in_transaction = status == BALE_OK;
    }
    if (status == BALE_OK)
        status = bale_array_snapshot(&self->source, array, error);
    if (status == BALE_OK)
        status = plan(self, &options.shape, error);
    if (status == BALE_OK)
        *iterator = self;
    else
        bale_iterator_release(self);
    return status;
}

/* Between the batch and the buffer with the block at hand. */
static void move_block(const bale_iterator *self, bool back) {
    const int ndim = self->grid.ndim, size = self->source->dtype->size;
    bale_span block = {.data = self->lent}, batch = {.data = self->batch_data};
    bale_c_strides(block.strides, ndim, self->block.count, size);
    bale_c_strides(batch.strides, ndim, self->batch.count, size);
    for (int axis = 0; axis < ndim; axis++)
        batch.data += (self->block.start[axis] - self->batch.start[axis]) * batch.strides[axis];
    bale_copy_span(back ? &batch : &block, back ? &block : &batch, ndim, self->block.count, size,
                   false);
}

static bale_status write_batch(const bale_iterator *self, bale_error *error) {
    const int ndim = self->grid.ndim;
    bale_index key[BALE_MAX_DIMS];
    for (int axis = 0; axis < ndim; axis++)
        key[axis] = (bale_index){BALE_INDEX_RANGE, self->batch.start[axis],
                                 self->batch.start[axis] + self->batch.count[axis], 1};
    bale_array *values;
    BALE_TRY(bale_wrap(&values, self->source->context, self->batch_data, self->source->dtype, ndim,
                       self->batch.count, NULL, error));
    const bale_status status = bale_assign(self->target, key, ndim, values, error);
    bale_release(values);
    return status;
}

/* Takes back the block at hand, and steps to the next that has elements. With `stop`, or after a
 * failure, there is no next. */
static bale_status step(bale_iterator *self, bool stop, bale_error *error) {
    const bale_layout *grid = &self->grid;
    if (self->target)
        move_block(self, true);
    self->lent = NULL;
    while (!stop && bale_next_index(grid->ndim, self->block_index, bale_origin, grid->block_grid))
        if (bale_layout_box(&self->block, grid, &self->source->shape, self->batch_index,
                            self->block_index))
            return BALE_OK;
    self->batch_loaded = false;
    self->finished =
        stop || !bale_next_index(grid->ndim, self->batch_index, bale_origin, grid->chunk_grid);
    return self->target ? write_batch(self, error) : BALE_OK;
}

/* A failure ends the iteration, and with it the transaction. */
static bale_status settle(bale_iterator *self, bale_status status) {
    if (status != BALE_OK) {
        if (self->in_transaction)
            bale_rollback(self->target);
        self->in_transaction = false;
        self->finished = self->failed = true;
        self->lent = NULL;
    }
    return status;
}

static bale_status advance(bale_piece *piece, bale_iterator *self, void *buffer,
                           bale_error *error) {
    const bale_layout *grid = &self->grid;
    if (self->lent)
        BALE_TRY(step(self, false, error));
    if (self->finished)
        return BALE_OK;
    if (!self->batch_loaded) {
        const int64_t items =
            bale_layout_box(&self->batch, grid, &self->source->shape, self->batch_index, NULL);
        BALE_TRY(bale_read(self->batch_data, (size_t)(items * self->source->dtype->size),
                           self->source, self->batch.start, self->batch.count, error));
        bale_layout_box(&self->block, grid, &self->source->shape, self->batch_index,
                        self->block_index);
        self->batch_loaded = true;
    }
    if (!buffer)
        BALE_TRY(
            bale_grow(&self->own, self->source->context, bale_iterator_block_bytes(self), error));
    piece->data = self->lent = buffer ? buffer : self->own;
    piece->index = self->count++;
    memcpy(piece->origin, self->block.start, sizeof piece->origin);
    memcpy(piece->shape, self->block.count, sizeof piece->shape);
    move_block(self, false);
    return BALE_OK;
}

static bale_status require_sound(const bale_iterator *self, bale_error *error) {
    BALE_REQUIRE(self, error);
    return self->failed ? BALE_FAIL(error, BALE_ERROR_VALUE, "the iteration has failed before")
                        : BALE_OK;
}

bale_status bale_iterator_next(bale_piece *piece, bale_iterator *iterator, void *buffer,
                               size_t capacity, bale_error *error) {
    BALE_REQUIRE(piece, error);
    *piece = (bale_piece){0};
    BALE_TRY(require_sound(iterator, error));
    if (buffer && capacity < (size_t)bale_iterator_block_bytes(iterator))
        return BALE_FAIL(error, BALE_ERROR_VALUE,
                         "a block takes %lld bytes, but the buffer has %zu",
                         (long long)bale_iterator_block_bytes(iterator), capacity);
    return settle(iterator, advance(piece, iterator, buffer, error));
}

bale_status bale_iterator_commit(bale_iterator *iterator, bale_error *error) {
    BALE_TRY(require_sound(iterator, error));
    if (iterator->lent)
        BALE_TRY(settle(iterator, step(iterator, true, error)));
    const bool commits = iterator->in_transaction;
    iterator->finished = true;
    iterator->in_transaction = false;
    return commits ? bale_commit(iterator->target, error) : BALE_OK;
}

void bale_iterator_release(bale_iterator *self) {
    if (!self)
        return;
    bale_array *source = self->source, *target = self->target;
    if (self->in_transaction)
        bale_rollback(target);
    if (self->held)
        bale_budget_drop(source->context, self->held);
    bale_free(self->batch_data);
    bale_free(self->own);
    bale_free(self);
    bale_release(source);
    bale_release(target);
}
