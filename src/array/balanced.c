/* Balanced chunking: blocks that cut every axis, so that no slice or series reads a whole file.
 *
 * A slab of C order is the fastest block to scan, and in memory any run of it can be read alone. In
 * a file the whole block is read and verified, and in slabs of (3, 73, 144) one point's series
 * meets every block. So each axis gets a cap, a fraction of its length, and the block is the box
 * nearest to a slab within those caps. Cubes would read less for a series, but their short rows
 * slow every scan, and one map would cost hundreds.
 *
 * For the shape (6000, 73, 144) the caps are (1200, 15, 48), and 32768 elements make a block of
 * (45, 15, 48). A series then meets 1/15 of the blocks, and the costliest slice a third. */
#include "array/balanced.h"

#include "base/error.h"
#include "base/util.h"

enum {
    PARTS = 5,                /* of each axis, but for these two cases: */
    ROW_PARTS = 3,            /* the rows, since cutting those slows a scan the most */
    PLANE_PARTS = 16,         /* an axis of a plane, where a series is a whole slice */
    LONG_AXIS = 8,            /* a shorter one does not make a plane into a volume */
    SHORTEST_ROW = 32,        /* elements: a group of pack */
    PLANE_ROW = 128,          /* a plane's rows are not cut below this to reach PLANE_PARTS */
    USUAL_ROW = 256,          /* a run of pack then has rows to predict from */
    VECTOR = 16,              /* elements that kernels take at once */
    FEWEST_ITEMS = 4096,      /* an array that would get smaller blocks is quickly read whole */
    APPEND_ITEMS = 128 * 1024 /* in the last layer of blocks, which each append writes again */
};

static bool is_slab(const bale_layout *layout, const bale_extents *shape) {
    bool outermost = true;
    for (int axis = 0; axis < layout->ndim; outermost &= layout->block[axis++] == 1)
        if (!outermost && layout->block[axis] < shape->length[axis])
            return false;
    return true;
}

/* Returns the axis along which rows are cut, or -1. Those after it are too short to be cut. */
static int choose_caps(int64_t *caps, const bale_extents *shape, int64_t items) {
    int long_axes = 0, rows = -1;
    int64_t layer = 1, row = 1;
    for (int axis = 0; axis < shape->ndim; axis++) {
        long_axes += shape->length[axis] == 0 || shape->length[axis] >= LONG_AXIS;
        layer = bale_size_mul(layer, bale_max(shape->length[axis], 1));
    }
    for (int axis = shape->ndim - 1; axis >= 0; axis--) {
        const int64_t length = shape->length[axis];
        if (length == 0) { /* it will grow */
            caps[axis] = bale_max(APPEND_ITEMS / layer, 1);
        } else if (rows >= 0) {
            caps[axis] = bale_ceil_div(length, long_axes > 2 ? PARTS : PLANE_PARTS);
        } else if (length * row < 2L * SHORTEST_ROW) {
            row *= caps[axis] = length;
        } else {
            rows = axis;
            caps[axis] = bale_ceil_div(length, bale_min(ROW_PARTS, length * row / SHORTEST_ROW));
            if (long_axes <= 2)
                caps[axis] = bale_min(caps[axis], bale_max(bale_ceil_div(length, PLANE_PARTS),
                                                           bale_ceil_div(PLANE_ROW, row)));
        }
    }
    if (rows >= 0) /* longer rows only where the other axes cannot fill a block */
        caps[rows] = bale_min(
            caps[rows], bale_ceil_div(bale_max(USUAL_ROW, items / bale_volume(rows, caps)), row));
    return rows;
}

/* Fills a block from its last axis on, in even parts of `room`. Returns its volume. */
static int64_t choose_blocks(bale_extents *blocks, const bale_extents *shape,
                             const bale_extents *room, int64_t items) {
    int64_t caps[BALE_MAX_DIMS] = {0}, volume = 1;
    const int rows = choose_caps(caps, shape, items);
    blocks->ndim = shape->ndim;
    for (int axis = shape->ndim - 1; axis >= 0; volume *= blocks->length[axis--]) {
        const int64_t length = room->length[axis], most = bale_clamp(items / volume, 1, caps[axis]);
        const int64_t side = length ? bale_ceil_div(length, bale_ceil_div(length, most)) : most,
                      whole = bale_round_up(side, VECTOR);
        const bool rounds = axis == rows && whole <= bale_min(side + side / 8, length);
        blocks->length[axis] = rounds ? whole : side;
    }
    return volume;
}

/* Whether the layout's chunks are the model's slabs, and thick enough to cost no balance. */
static bool holds_blocks(const bale_layout *layout, const bale_layout *model,
                         const bale_extents *shape, int64_t items) {
    bale_extents blocks;
    choose_blocks(&blocks, shape, shape, items);
    for (int axis = 0; axis < shape->ndim; axis++)
        if (layout->chunk[axis] != bale_min(model->block[axis], shape->length[axis]) ||
            layout->chunk[axis] < blocks.length[axis])
            return false;
    return true;
}

bale_status bale_layout_balanced(bale_layout *layout, const bale_settings *settings,
                                 const bale_extents *shape, int item_size,
                                 const bale_storage *storage, const bale_layout *model,
                                 bale_error *error) {
    BALE_TRY(bale_layout_choose(layout, settings, shape, item_size, storage, model, NULL, error));
    const bool follows = model && !storage->chunks.ndim, tiled = follows && !is_slab(model, shape);
    if (storage->blocks.ndim || (follows && !model->foreign && (model->deliberate || tiled)) ||
        shape->ndim < 2 || storage->favor == BALE_FAVOR_SIZE || storage->codec == BALE_CODEC_ZFP)
        return BALE_OK;
    bale_storage chosen = *storage;
    const int64_t items = bale_fewer_if_wide(bale_affordable_block(settings, false), item_size);
    /* Chunks follow those of the other format, so that each is decoded once. */
    if (tiled || (follows && model->foreign && holds_blocks(layout, model, shape, items)))
        bale_layout_export(&chosen, layout);
    if (choose_blocks(&chosen.blocks, shape, chosen.chunks.ndim ? &chosen.chunks : shape, items) <
        bale_min(FEWEST_ITEMS, items / 2))
        return BALE_OK;
    return bale_layout_choose(layout, settings, shape, item_size, &chosen, NULL, NULL, error);
}
