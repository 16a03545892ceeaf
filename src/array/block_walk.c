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

static int32_t first_block(const walk_axis *of) {
    return of->at.chunk == of->first.chunk ? of->first.block : 0;
}

static bool next_block(bale_block_walk *self) {
    for (int axis = self->layout->ndim - 1; axis >= 0; axis--) {
        walk_axis *of = &self->of[axis];
        if (of->at.block < (of->at.chunk == of->last.chunk ? of->last.block
                                                           : self->layout->block_grid[axis] - 1)) {
            of->at.block++;
            return true;
        }
        of->at.block = first_block(of);
    }
    return false;
}

static bool next_chunk(bale_block_walk *self) {
    for (int axis = self->layout->ndim - 1; axis >= 0; axis--) {
        walk_axis *of = &self->of[axis];
        const bool more = of->at.chunk < of->last.chunk;
        of->at.chunk = more ? of->at.chunk + 1 : of->first.chunk;
        of->at.block = first_block(of);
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
