/* Chooses the cells of a block function, and finds what each becomes in the result.
 *
 * Inputs of the shape (10, 6) in cells of (4, 6) make three calls, with 4, 4 and 2 rows. If the
 * function drops axis 1 and gives 2 elements for a whole cell, the result has 2 + 2 + 1. */
#include "ops/blocks/blocks.h"

#include "base/memory.h"

/* Elements: up to this size, blocks are joined even where their halos add little. */
#define JOINED_ITEMS (128 * BALE_KIB)

typedef struct choice {
    const bale_block_options *options;
    const bale_extents *shape; /* of the inputs */
    const bale_layout *model;
    int64_t most_items; /* of a cell with its halo, for the budget's sake */
    int64_t cell[BALE_MAX_DIMS];
} choice;

static bool is_reshaped(const bale_block_options *options) {
    return options->result_blocks || options->drop_axes || options->new_axes;
}

/* Cells start again in each chunk, unless they are larger or have another shape in the result. */
static int64_t chunk_along(const choice *self, int axis, int64_t side) {
    return self->options->blocks.ndim || is_reshaped(self->options)
               ? side
               : bale_max(side, self->model->chunk[axis]);
}

/* How many times the function gets the axis, in cells of that side and their halos. */
static double work_along(const choice *self, int axis, int64_t side) {
    const bale_halo *halo = &self->options->halo[axis];
    const int64_t length = self->shape->length[axis], chunk = chunk_along(self, axis, side);
    const int64_t halos = length / chunk * bale_ceil_div(chunk, side) +
                          bale_ceil_div(length % chunk, side) -
                          (halo->boundary == BALE_BOUNDARY_NONE);
    return 1 + (double)halos * (double)(halo->before + halo->after) / (double)length;
}

static double work_of(const choice *self) {
    double work = 1;
    for (int axis = 0; axis < self->shape->ndim; axis++)
        work *= work_along(self, axis, self->cell[axis]);
    return work;
}

static int64_t longer_side(const choice *self, int axis) {
    const int64_t side = self->cell[axis], chunk = self->model->chunk[axis];
    return bale_min(side < chunk ? bale_min(2 * side, chunk) : 2 * side, self->shape->length[axis]);
}

static bool has_room_to_join(const choice *self, int joined) {
    int64_t items = 1;
    for (int axis = 0; axis < self->shape->ndim; axis++) {
        const bale_halo *halo = &self->options->halo[axis];
        const int64_t side = (axis == joined ? longer_side(self, axis) : self->cell[axis]) +
                             halo->before + halo->after;
        items = bale_size_mul(items, halo->boundary == BALE_BOUNDARY_NONE
                                         ? bale_min(side, self->shape->length[axis])
                                         : side);
    }
    return items <= self->most_items;
}

/* While halos double the function's work: the axis along which they add the most that longer cells
 * could spare. Otherwise -1. */
static int axis_to_spare_work(const choice *self) {
    int best = -1;
    double most = 1.02;
    for (int axis = 0; axis < self->shape->ndim; axis++) {
        const double gain = work_along(self, axis, self->cell[axis]) /
                            work_along(self, axis, self->shape->length[axis]);
        if (gain > most && has_room_to_join(self, axis)) {
            best = axis;
            most = gain;
        }
    }
    return work_of(self) < 2 ? -1 : best;
}

/* The same for decoding, where a halo costs the whole blocks that it touches. */
static int axis_to_spare_reading(const choice *self) {
    const int64_t *block = self->model->block;
    if (2 * bale_volume(self->shape->ndim, self->cell) > JOINED_ITEMS)
        return -1;
    int best = -1;
    double most = 0.2;
    for (int axis = 0; axis < self->shape->ndim; axis++) {
        const bale_halo *halo = &self->options->halo[axis];
        const double waste = (double)(bale_round_up(halo->before, block[axis]) +
                                      bale_round_up(halo->after, block[axis])) /
                             (double)self->cell[axis];
        if (self->cell[axis] < self->shape->length[axis] && waste > most &&
            has_room_to_join(self, axis)) {
            best = axis;
            most = waste;
        }
    }
    return best;
}

static void spare_work(choice *self) {
    for (int axis; (axis = axis_to_spare_work(self)) >= 0;)
        self->cell[axis] = longer_side(self, axis);
}

/* Where joined blocks do not fit the budget, cells that cut across them may. */
static void join_blocks(choice *self) {
    choice anew = *self;
    spare_work(self);
    if (work_of(self) >= 2) {
        for (int axis = 0; axis < self->shape->ndim; axis++)
            if (work_along(self, axis, 1) > 1 && !bale_has_axis(self->options->drop_axes, axis))
                anew.cell[axis] = 1;
        spare_work(&anew);
        if (work_of(&anew) < 0.9 * work_of(self))
            *self = anew;
    }
    for (int axis; (axis = axis_to_spare_reading(self)) >= 0;)
        self->cell[axis] = longer_side(self, axis);
}

/* Dropped axes are whole, which the others make room for. */
static void thin_blocks(choice *self) {
    for (int axis = 0; axis < self->shape->ndim; axis++)
        while (!bale_has_axis(self->options->drop_axes, axis) && self->cell[axis] > 1 &&
               bale_volume(self->shape->ndim, self->cell) > self->most_items)
            self->cell[axis] = bale_ceil_div(self->cell[axis], 2);
}

static void choose(choice *self) {
    const bale_block_options *options = self->options;
    const bool by_chunk = options->by_chunk || options->result_blocks;
    const int64_t *sides = options->blocks.ndim ? options->blocks.length
                           : by_chunk           ? self->model->chunk
                                                : self->model->block;
    for (int axis = 0; axis < self->shape->ndim; axis++) {
        const int64_t length = bale_max(self->shape->length[axis], 1);
        const bool whole = sides[axis] < 0 || bale_has_axis(options->drop_axes, axis);
        self->cell[axis] = whole ? length : bale_clamp(sides[axis], 1, length);
    }
    if (options->blocks.ndim || by_chunk || !bale_volume(self->shape->ndim, self->shape->length))
        return;
    if (options->drop_axes)
        thin_blocks(self);
    join_blocks(self);
}

static bale_status map_axes(bale_block_grid *grid, const bale_block_options *options, int ndim,
                            bale_error *error) {
    if (options->drop_axes & ~bale_all_axes(ndim))
        return BALE_FAIL(error, BALE_ERROR_AXIS, "it cannot drop axis %d of %d axes",
                         31 - __builtin_clz(options->drop_axes), ndim);
    const int count =
        ndim - __builtin_popcount(options->drop_axes) + __builtin_popcount(options->new_axes);
    if (count > BALE_MAX_DIMS)
        return BALE_FAIL(error, BALE_ERROR_VALUE, "the limit is %d axes, not %d", BALE_MAX_DIMS,
                         count);
    if (options->new_axes & ~bale_all_axes(count))
        return BALE_FAIL(error, BALE_ERROR_AXIS, "a result of %d axes has no new axis %d", count,
                         31 - __builtin_clz(options->new_axes));
    if ((options->result_blocks && options->result_blocks->ndim != count) ||
        (options->result_shape && options->result_shape->ndim != count))
        return BALE_FAIL(error, BALE_ERROR_VALUE,
                         "the result has %d axes, and its blocks need a length for each", count);
    grid->result.ndim = count;
    for (int axis = 0, next = 0; axis < count; axis++) {
        while (bale_has_axis(options->drop_axes, next))
            next++;
        grid->origin[axis] = bale_has_axis(options->new_axes, axis) ? -1 : next++;
    }
    return BALE_OK;
}

/* Sets the result's length along an axis, and gives the side of its blocks. */
static bale_status measure_axis(int64_t *side, bale_block_grid *grid, const choice *self, int axis,
                                bale_error *error) {
    const bale_block_options *options = self->options;
    const int origin = grid->origin[axis];
    const int64_t cell = origin < 0 ? 1 : self->cell[origin],
                  length = origin < 0 ? 1 : self->shape->length[origin];
    const int64_t given = options->result_blocks ? options->result_blocks->length[axis] : -1;
    *side = given == -1 ? cell : given;
    if (*side < 1 || *side > INT32_MAX * cell)
        return BALE_FAIL(error, BALE_ERROR_VALUE,
                         "the result's blocks need a positive length, or -1, and not %lld",
                         (long long)given);
    const int64_t cells = bale_ceil_div(length, cell);
    const int64_t last = (int64_t)(((bale_int128)(length % cell) * *side + cell - 1) / cell);
    const int64_t wanted = options->result_shape ? options->result_shape->length[axis] : -1;
    grid->result.length[axis] =
        wanted == -1 ? bale_size_add(bale_size_mul(length / cell, *side), last) : wanted;
    if (wanted != -1 && (wanted < bale_size_mul(bale_max(cells - 1, 0), *side) ||
                         wanted > bale_size_mul(cells, *side)))
        return BALE_FAIL(error, BALE_ERROR_VALUE,
                         "%lld blocks of %lld do not make the length %lld along axis %d",
                         (long long)cells, (long long)*side, (long long)wanted, axis);
    return BALE_OK;
}

static bale_status lay_out(bale_block_grid *grid, const choice *self, int size, bale_error *error) {
    int64_t chunk[BALE_MAX_DIMS] = {0}, side[BALE_MAX_DIMS] = {0};
    bale_extents *result = &grid->result;
    bool as_model = !(grid->reshaped = is_reshaped(self->options));
    memcpy(grid->cell, self->cell, sizeof grid->cell);
    BALE_TRY(map_axes(grid, self->options, self->shape->ndim, error));
    for (int axis = 0; axis < result->ndim; axis++) {
        BALE_TRY(measure_axis(&side[axis], grid, self, axis, error));
        chunk[axis] = chunk_along(self, axis, side[axis]);
        as_model =
            as_model && side[axis] == bale_min(self->model->block[axis], result->length[axis]);
    }
    BALE_TRY(bale_shape_make(result, result->ndim, result->length, size, error));
    if (as_model)
        grid->layout = *self->model;
    else
        bale_layout_foreign(&grid->layout, result, chunk, side);
    return BALE_OK;
}

bale_status bale_choose_cells(bale_block_grid *grid, bale_context *context,
                              bale_array *const *inputs, int count, const bale_dtype *dtype,
                              const bale_block_options *options, bale_error *error) {
    choice self = {options, &inputs[0]->shape};
    int64_t bytes = dtype->size;
    for (int i = 0; i < count; i++) {
        self.model = self.model ? self.model : inputs[i]->layout;
        bytes += inputs[i]->dtype->size;
    }
    bale_settings settings;
    bale_layout usual;
    bale_context_settings(&settings, context);
    if (!self.model) {
        BALE_TRY(bale_layout_choose(&usual, &settings, self.shape, dtype->size, &(bale_storage){0},
                                    NULL, NULL, error));
        self.model = &usual;
    }
    /* The function may copy what it gets, and the rest of the pass needs room too. Beyond a few
     * threads, it is better to have fewer of them at work than to repeat the work. */
    self.most_items = settings.memory / 4 / bale_min(settings.threads, 4) / bale_max(bytes, 1);
    choose(&self);
    return lay_out(grid, &self, dtype->size, error);
}
