/* Blocks are read and written back a batch at a time, so that small ones do not decode or encode
 * the same chunk over and over. */
#include "api/api.h"
#include "base/budget.h"
#include "base/memory.h"
#include "graph/lens.h"
#include "kernel/copy.h"

#define MAX_BATCH_BYTES (16 * BALE_MIB)

struct bale_iterator {
    bale_array *source;  /* a snapshot, which the batch was read from */
    bale_array *version; /* of the transaction, when that was taken */
    bale_array *target;  /* null unless it writes */
    bool in_transaction, batch_loaded, batch_changed, finished, failed;
    bale_extents shape; /* as it was at the start */
    bale_layout grid;   /* of batches, and of the blocks in each */
    int64_t held;       /* of the budget */
    int64_t count;      /* of the blocks given so far */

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
    self->shape = source->shape;
    self->finished = self->grid.chunk_count == 0;
    return BALE_NEW_BYTES(self->batch_data, source->context,
                          self->grid.block_count * bale_iterator_block_bytes(self), error);
}

bale_status bale_iterator_new(bale_iterator **iterator, bale_array *array,
                              const bale_iterator_options *given, bale_error *error) {
    BALE_OUTPUT(iterator, error);
    BALE_REQUIRE(array, error);
    BALE_TRY(BALE_CHECK_RESERVED(bale_iterator_options, given, 1, error));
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

/* Between the batch and a buffer with one of its blocks. */
static void move_block(const bale_iterator *self, const bale_region *region, void *data,
                       bool back) {
    const int ndim = self->grid.ndim, size = self->source->dtype->size;
    bale_span block = {.data = data}, batch = {.data = self->batch_data};
    bale_c_strides(block.strides, ndim, region->count, size);
    bale_c_strides(batch.strides, ndim, self->batch.count, size);
    for (int axis = 0; axis < ndim; axis++)
        batch.data += (region->start[axis] - self->batch.start[axis]) * batch.strides[axis];
    bale_copy_span(back ? &batch : &block, back ? &block : &batch, ndim, region->count, size,
                   false);
}

static int64_t batch_bytes(const bale_iterator *self) {
    return bale_volume(self->grid.ndim, self->batch.count) * self->source->dtype->size;
}

static bale_status read_batch(void *data, const bale_iterator *self, bale_array *array,
                              bale_error *error) {
    return bale_read(data, (size_t)batch_bytes(self), array, self->batch.start, self->batch.count,
                     error);
}

/* Null unless the calling thread has the transaction. */
static bale_array *pending_version(const bale_iterator *self) {
    const bale_state *pending =
        self->in_transaction ? bale_variable_pending(bale_root_of(self->target)) : NULL;
    return pending ? pending->version : NULL;
}

/* Whether the caller has also changed the array directly, since the batch was read. */
static bool is_stale(const bale_iterator *self) { return pending_version(self) != self->version; }

/* A three-way merge: the elements that the caller left alone in the blocks get the array's. */
static bale_status merge(const bale_iterator *self, bale_error *error) {
    const int64_t bytes = batch_bytes(self);
    const size_t size = (size_t)self->source->dtype->size;
    uint8_t *before;
    BALE_TRY(BALE_NEW_BYTES(before, self->source->context, 2 * bytes, error));
    uint8_t *now = before + bytes;
    bale_status status = read_batch(before, self, self->source, error);
    if (status == BALE_OK)
        status = read_batch(now, self, self->target, error);
    for (size_t at = 0; status == BALE_OK && at < (size_t)bytes; at += size)
        if (memcmp(self->batch_data + at, before + at, size) == 0)
            memcpy(self->batch_data + at, now + at, size);
    bale_free(before);
    return status;
}

static bale_status write_batch(bale_iterator *self, bale_error *error) {
    if (!self->batch_changed)
        return BALE_OK;
    self->batch_changed = self->batch_loaded = false;
    if (is_stale(self))
        BALE_TRY(merge(self, error));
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

/* Makes the source show all that the transaction has so far. */
static bale_status catch_up(bale_iterator *self, bale_error *error) {
    bale_array *source;
    BALE_TRY(bale_array_snapshot(&source, self->target, error));
    bale_release(self->source);
    bale_release(self->version);
    self->source = source;
    self->version = bale_retain(pending_version(self));
    return BALE_OK;
}

/* Loads the batch that has the block. With `fresh`, also if that is at hand but stale. */
static bale_status load_batch(bale_iterator *self, const bale_region *block, bool fresh,
                              bale_error *error) {
    int64_t index[BALE_MAX_DIMS];
    bool at_hand = self->batch_loaded && !(fresh && is_stale(self));
    for (int axis = 0; axis < self->grid.ndim; axis++) {
        index[axis] = block->start[axis] / self->grid.chunk[axis];
        at_hand &= index[axis] * self->grid.chunk[axis] == self->batch.start[axis];
    }
    if (at_hand)
        return BALE_OK;
    BALE_TRY(write_batch(self, error));
    if (is_stale(self))
        BALE_TRY(catch_up(self, error));
    bale_layout_box(&self->batch, &self->grid, &self->shape, index, NULL);
    self->batch_loaded = true;
    return read_batch(self->batch_data, self, self->source, error);
}

static bale_status take_back(bale_iterator *self, const bale_region *block, void *data,
                             bale_error *error) {
    if (!self->target)
        return BALE_OK;
    BALE_TRY(load_batch(self, block, false, error));
    move_block(self, block, data, true);
    self->batch_changed = true;
    return BALE_OK;
}

/* Takes back the block at hand, and steps to the next that has elements. */
static bale_status step(bale_iterator *self, bale_error *error) {
    const bale_layout *grid = &self->grid;
    BALE_TRY(take_back(self, &self->block, self->lent, error));
    self->lent = NULL;
    while (bale_next_index(grid->ndim, self->block_index, bale_origin, grid->block_grid))
        if (bale_layout_box(&self->block, grid, &self->shape, self->batch_index, self->block_index))
            return BALE_OK;
    self->finished = !bale_next_index(grid->ndim, self->batch_index, bale_origin, grid->chunk_grid);
    return write_batch(self, error);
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
    if (self->lent)
        BALE_TRY(step(self, error));
    if (self->finished)
        return BALE_OK;
    bale_layout_box(&self->block, &self->grid, &self->shape, self->batch_index, self->block_index);
    BALE_TRY(load_batch(self, &self->block, true, error));
    if (!buffer)
        BALE_TRY(
            bale_grow(&self->own, self->source->context, bale_iterator_block_bytes(self), error));
    piece->data = self->lent = buffer ? buffer : self->own;
    piece->index = self->count++;
    memcpy(piece->origin, self->block.start, sizeof piece->origin);
    memcpy(piece->shape, self->block.count, sizeof piece->shape);
    move_block(self, &self->block, self->lent, false);
    return BALE_OK;
}

static bale_status require_sound(const bale_iterator *self, bale_error *error) {
    BALE_REQUIRE(self, error);
    if (self->in_transaction && !pending_version(self))
        return BALE_FAIL(error, BALE_ERROR_VALUE,
                         "only the thread that began to write blocks can go on with it");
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

bale_status bale_iterator_put(bale_iterator *iterator, const int64_t *origin, const void *data,
                              bale_error *error) {
    BALE_TRY(require_sound(iterator, error));
    BALE_REQUIRE(origin, error);
    BALE_REQUIRE(data, error);
    if (!iterator->target)
        return BALE_FAIL(error, BALE_ERROR_VALUE, "the iterator does not write, or has committed");
    bale_region block = {0};
    for (int axis = 0; axis < iterator->grid.ndim; axis++) {
        const int64_t side = iterator->grid.block[axis], length = iterator->shape.length[axis];
        if (origin[axis] < 0 || origin[axis] >= length || origin[axis] % side)
            return BALE_FAIL(error, BALE_ERROR_INDEX, "no block starts at %lld along axis %d",
                             (long long)origin[axis], axis);
        block.start[axis] = origin[axis];
        block.count[axis] = bale_min(side, length - origin[axis]);
    }
    return settle(iterator, take_back(iterator, &block, (void *)data, error));
}

bale_status bale_iterator_commit(bale_iterator *iterator, bale_error *error) {
    BALE_TRY(require_sound(iterator, error));
    if (iterator->lent)
        BALE_TRY(settle(iterator, step(iterator, error)));
    BALE_TRY(settle(iterator, write_batch(iterator, error)));
    const bale_status status =
        iterator->in_transaction ? bale_commit(iterator->target, error) : BALE_OK;
    bale_release(iterator->target);
    iterator->target = NULL;
    iterator->finished = true;
    iterator->in_transaction = false;
    return status;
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
    bale_release(self->version);
    bale_free(self);
    bale_release(source);
    bale_release(target);
}
