#include "array/block_walk.h"

#include "base/util.h"

typedef struct bale_walk_axis walk_axis;

static void number(bale_block_walk *self) {
    self->chunk = self->block = 0;
    for (int axis = 0; axis < self->layout->ndim; axis++) {
        self->chunk = self->chunk * self->layout->chunk_grid[axis] + self->of[axis].at.chunk;
        self->block = self->block * self->layout->block_grid[axis] + self->of[axis].at.block;
    }
}

void bale_block_walk_start(bale_block_walk *self, const bale_layout *layout,
                           const bale_region *region) {
    self->layout = layout;
    self->gapped = false;
    for (int axis = 0; axis < layout->ndim; axis++) {
        const int64_t chunk = layout->chunk[axis], block = layout->block[axis];
        const int64_t first = region->start[axis],
                      last = first + (region->count[axis] - 1) * region->step[axis];
        self->of[axis] = (walk_axis){{(int32_t)(first / chunk), (int32_t)(first % chunk / block)},
                                     {(int32_t)(last / chunk), (int32_t)(last % chunk / block)}};
        self->of[axis].at = self->of[axis].first;
        self->of[axis].step = 1;
        self->gapped |= last > first && region->step[axis] > block;
    }
    number(self);
}

void bale_block_walk_seek(bale_block_walk *self, int64_t chunk, int64_t block) {
    const bale_layout *layout = self->layout;
    self->chunk = chunk;
    self->block = block;
    for (int axis = layout->ndim - 1; axis >= 0; axis--) {
        self->of[axis].at.chunk = (int32_t)(chunk % layout->chunk_grid[axis]);
        self->of[axis].at.block = (int32_t)(block % layout->block_grid[axis]);
        chunk /= layout->chunk_grid[axis];
        block /= layout->block_grid[axis];
    }
}

/* How many blocks the walk has gone along an axis, and how many it has left. */
static void measure(int64_t *gone, int64_t *left, const bale_block_walk *self, int axis) {
    const walk_axis *of = &self->of[axis];
    const int64_t blocks = self->layout->block_grid[axis];
    *gone = of->step * ((of->at.chunk - of->first.chunk) * blocks + of->at.block - of->first.block);
    *left = of->step * ((of->last.chunk - of->at.chunk) * blocks + of->last.block - of->at.block);
}

void bale_block_walk_orient(bale_block_walk *self, int64_t chunk, int64_t block) {
    bale_block_walk_seek(self, chunk, block);
    for (int axis = 0; axis < self->layout->ndim; axis++) {
        walk_axis *of = &self->of[axis];
        int64_t gone, left;
        measure(&gone, &left, self, axis);
        if (left < gone)
            *of = (walk_axis){of->last, of->first, .step = -of->step};
        of->at = of->first;
    }
    number(self);
}

bool bale_block_walk_is_within(const bale_block_walk *self) {
    int64_t gone = 0, left = 0;
    for (int axis = 0; axis < self->layout->ndim && gone >= 0 && left >= 0; axis++)
        measure(&gone, &left, self, axis);
    return gone >= 0 && left >= 0;
}

/* The block at one end of any chunk, for a walk that goes toward it by `step`. */
static int32_t edge(const bale_block_walk *self, int axis, int32_t step) {
    return step > 0 ? (int32_t)self->layout->block_grid[axis] - 1 : 0;
}

static int32_t first_block(const bale_block_walk *self, int axis) {
    const walk_axis *of = &self->of[axis];
    return of->at.chunk == of->first.chunk ? of->first.block : edge(self, axis, -of->step);
}

static bool next_block(bale_block_walk *self) {
    for (int axis = self->layout->ndim - 1; axis >= 0; axis--) {
        walk_axis *of = &self->of[axis];
        const int32_t last =
            of->at.chunk == of->last.chunk ? of->last.block : edge(self, axis, of->step);
        if (of->step * (last - of->at.block) > 0) {
            of->at.block += of->step;
            return true;
        }
        of->at.block = first_block(self, axis);
    }
    return false;
}

static bool next_chunk(bale_block_walk *self) {
    for (int axis = self->layout->ndim - 1; axis >= 0; axis--) {
        walk_axis *of = &self->of[axis];
        const bool more = of->step * (of->last.chunk - of->at.chunk) > 0;
        of->at.chunk = more ? of->at.chunk + of->step : of->first.chunk;
        of->at.block = first_block(self, axis);
        if (more)
            return true;
    }
    return false;
}

void bale_block_walk_next(bale_block_walk *self) {
    if (!self->gapped && (next_block(self) || next_chunk(self)))
        number(self);
    else
        self->chunk = -1;
}
