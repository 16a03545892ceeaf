#include "array/layout.h"

#include "base/error.h"
#include "codec/blosc_header.h"
#include "kernel/pack.h"

#include "base/util.h"

/* A block's start and checksum, at most. Each of its streams adds a size. */
enum { BLOCK_OVERHEAD = 16, CHUNK_OVERHEAD = 64 };

/* Elements: in a block where size is all that counts, and along each axis of one of ZFP's cells. */
enum { LARGE_BLOCK = 256 * 1024, ZFP_CELL = 4 };

static bale_status check_extents(const bale_extents *extents, const char *name,
                                 const bale_extents *shape, bale_error *error) {
    if (extents->ndim != shape->ndim)
        return BALE_FAIL(error, BALE_ERROR_VALUE,
                         "%s has %d dimensions, but the array of shape %s has %d", name,
                         extents->ndim, bale_format_shape(shape).text, shape->ndim);
    for (int axis = 0; axis < shape->ndim; axis++)
        if (extents->length[axis] < 1)
            return BALE_FAIL(error, BALE_ERROR_VALUE, "%s must be positive, not %s", name,
                             bale_format_shape(extents).text);
    return BALE_OK;
}

void bale_layout_foreign(bale_layout *layout, const bale_extents *shape, const int64_t *chunk,
                         const int64_t *block) {
    const int ndim = shape->ndim;
    *layout = (bale_layout){.ndim = ndim, .foreign = true};
    for (int axis = 0; axis < ndim; axis++) {
        layout->chunk[axis] = chunk[axis];
        layout->block[axis] = block[axis];
        layout->chunk_grid[axis] = bale_ceil_div(shape->length[axis], chunk[axis]);
        layout->block_grid[axis] = bale_ceil_div(chunk[axis], block[axis]);
    }
    layout->chunk_count = bale_volume(ndim, layout->chunk_grid);
    layout->block_count = bale_volume(ndim, layout->block_grid);
    layout->block_items = bale_volume(ndim, layout->block);
}

bale_status bale_layout_make(bale_layout *layout, const bale_extents *shape, int item_size,
                             const bale_extents *chunks, const bale_extents *blocks,
                             bale_error *error) {
    BALE_TRY(check_extents(chunks, "chunks", shape, error));
    BALE_TRY(check_extents(blocks, "blocks", shape, error));
    for (int axis = 0; axis < shape->ndim; axis++)
        if (blocks->length[axis] > chunks->length[axis])
            return BALE_FAIL(error, BALE_ERROR_VALUE, "blocks %s do not fit in chunks %s",
                             bale_format_shape(blocks).text, bale_format_shape(chunks).text);
    bale_layout_foreign(layout, shape, chunks->length, blocks->length);
    layout->foreign = false;

    const int64_t block_bytes = bale_size_mul(layout->block_items, item_size);
    if (bale_size_mul(layout->block_count,
                      bale_size_add(block_bytes, BLOCK_OVERHEAD + 4L * item_size)) >
        BALE_BLOSC_MAX_CHUNK - CHUNK_OVERHEAD)
        return BALE_FAIL(error, BALE_ERROR_VALUE,
                         "chunks %s of blocks %s exceed the limit of 2 GiB for a chunk",
                         bale_format_shape(chunks).text, bale_format_shape(blocks).text);
    if (block_bytes > BALE_BLOSC_MAX_BLOCK)
        return BALE_FAIL(error, BALE_ERROR_VALUE,
                         "blocks %s exceed the limit of 511 MiB for a block",
                         bale_format_shape(blocks).text);
    if (layout->chunk_count > BALE_MAX_CHUNKS)
        return BALE_FAIL(error, BALE_ERROR_VALUE,
                         "chunks %s cut the shape %s into more than the limit of 2**27 chunks",
                         bale_format_shape(chunks).text, bale_format_shape(shape).text);
    return BALE_OK;
}

void bale_layout_export(bale_storage *storage, const bale_layout *layout) {
    storage->chunks.ndim = storage->blocks.ndim = layout->ndim;
    memcpy(storage->chunks.length, layout->chunk, sizeof layout->chunk);
    memcpy(storage->blocks.length, layout->block, sizeof layout->block);
}

bale_status bale_layout_like(bale_layout *layout, const bale_layout *model,
                             const bale_extents *shape, int item_size, bale_error *error) {
    bale_storage same = {0};
    const bool deliberate = model->deliberate;
    bale_layout_export(&same, model);
    if (model->foreign)
        bale_layout_foreign(layout, shape, same.chunks.length, same.blocks.length);
    else
        BALE_TRY(bale_layout_make(layout, shape, item_size, &same.chunks, &same.blocks, error));
    layout->deliberate = deliberate;
    return BALE_OK;
}

int64_t bale_layout_box(bale_region *box, const bale_layout *layout, const bale_extents *shape,
                        const int64_t *chunk, const int64_t *block) {
    for (int axis = 0; axis < layout->ndim; axis++) {
        const int64_t start = chunk[axis] * layout->chunk[axis];
        const int64_t end = bale_min(start + layout->chunk[axis], shape->length[axis]);
        box->start[axis] = start + (block ? block[axis] * layout->block[axis] : 0);
        box->count[axis] =
            bale_clamp(end - box->start[axis], 0, block ? layout->block[axis] : INT64_MAX);
        box->step[axis] = 1;
    }
    return bale_volume(layout->ndim, box->count);
}

int64_t bale_block_target(const bale_settings *settings) {
    return bale_clamp(settings->l2_cache / 32, 1024, 64 * BALE_KIB);
}

int64_t bale_affordable_block(const bale_settings *settings, bool for_size) {
    return bale_min(for_size ? LARGE_BLOCK : bale_block_target(settings),
                    bale_max(settings->memory / 512, 4 * BALE_KIB));
}

int64_t bale_fewer_if_wide(int64_t items, int item_size) {
    return item_size > 8 ? bale_max(items / item_size * 8, 1) : items;
}

/* The least length that cuts `limit` into no more parts than `most` does. */
static int64_t evened(int64_t limit, int64_t most) {
    return bale_ceil_div(limit, bale_ceil_div(limit, most));
}

/* `bale_slab`, except that evening out stops at `least` elements. */
static void slab_between(int64_t *slab, int ndim, const int64_t *limit, int64_t least,
                         int64_t target) {
    int64_t volume = 1;
    for (int axis = ndim - 1; axis >= 0; axis--) {
        if (limit[axis] > 0 &&
            bale_size_mul(volume, limit[axis]) <= target) { /* spares divisions */
            volume *= slab[axis] = limit[axis];
            continue;
        }
        int64_t most = bale_clamp(target / volume, 1, limit[axis]);
        slab[axis] = bale_clamp(bale_ceil_div(least, volume), evened(limit[axis], most), most);
        if (volume == 1 && slab[axis] < limit[axis]) /* whole runs, where that costs nothing */
            slab[axis] = bale_min(bale_round_up(slab[axis], BALE_RUN), most);
        volume *= slab[axis];
        if (slab[axis] < limit[axis])
            target = least = 1;
    }
}

void bale_slab(int64_t *slab, int ndim, const int64_t *limit, int64_t target) {
    slab_between(slab, ndim, limit, 1, target);
}

int64_t bale_fit_box(int64_t *box, int ndim, const int64_t *limit, const int64_t *unit,
                     int64_t target, int64_t most) {
    int64_t side[BALE_MAX_DIMS] = {0}, grid[BALE_MAX_DIMS] = {0};
    for (int axis = 0; axis < ndim; axis++) {
        side[axis] = bale_min(unit[axis], limit[axis]);
        grid[axis] = bale_ceil_div(limit[axis], side[axis]);
    }
    const int64_t items = bale_volume(ndim, side);
    bale_slab(box, ndim, items > most ? side : grid,
              items > most ? most : bale_min(target, most) / items);
    for (int axis = 0; items <= most && axis < ndim; axis++)
        box[axis] = bale_min(box[axis] * side[axis], limit[axis]);
    return bale_volume(ndim, box);
}

static int64_t bounded(int64_t target, int64_t min_bytes, int64_t max_bytes, int item_size) {
    target = bale_fewer_if_wide(target, item_size);
    if (min_bytes > target * item_size) /* with room for a shape that does not divide evenly */
        target = bale_size_mul(bale_ceil_div(min_bytes, item_size), 2);
    return max_bytes ? bale_min(target, max_bytes / item_size) : target;
}

/* Small arrays get several chunks, so that all cores can write them. Huge ones get large chunks,
 * so that the table of them stays small. */
static int64_t chunk_target(const bale_settings *settings, int64_t size) {
    int64_t usual = bale_clamp(bale_min(settings->l3_cache / 32, settings->memory / 128),
                               64 * BALE_KIB, BALE_MIB);
    if (size == 0) /* it will grow, and each append to a file writes its last chunk again */
        return bale_min(usual, 64 * BALE_KIB);
    int64_t target = bale_clamp(size / 16, bale_min(128 * BALE_KIB, usual), usual);
    return bale_clamp(size >> 20, target, 128 * BALE_MIB);
}

/* Groups blocks into a chunk of about `target` elements. */
static void group_blocks(bale_extents *chunks, const bale_extents *blocks, const int64_t *limit,
                         int64_t least, int64_t target) {
    const int ndim = blocks->ndim;
    const int64_t items = bale_volume(ndim, blocks->length);
    int64_t grid[BALE_MAX_DIMS] = {0}, group[BALE_MAX_DIMS];
    for (int axis = 0; axis < ndim; axis++)
        grid[axis] = bale_ceil_div(limit[axis], blocks->length[axis]);
    slab_between(group, ndim, grid, bale_ceil_div(least, items), target / items);
    chunks->ndim = ndim;
    for (int axis = 0; axis < ndim; axis++)
        chunks->length[axis] = bale_max(bale_min(group[axis] * blocks->length[axis], limit[axis]),
                                        blocks->length[axis]);
}

/* ZFP works on cells of 4 along every axis, so its blocks are whole cells. They may reach past
 * `limit` unless it is `strict`. */
static void cube_of_cells(bale_extents *blocks, const int64_t *limit, bool strict, int64_t items) {
    int64_t cells[BALE_MAX_DIMS] = {0};
    for (int axis = 0; axis < blocks->ndim; axis++, items /= ZFP_CELL)
        cells[axis] = bale_max((limit[axis] + (strict ? 0 : ZFP_CELL - 1)) / ZFP_CELL, 1);
    bale_slab(blocks->length, blocks->ndim, cells, items);
    for (int axis = 0; axis < blocks->ndim; axis++)
        blocks->length[axis] *= ZFP_CELL;
}

/* Chunks being written wait in memory, so very large ones are cut, along their blocks. A block of
 * another format makes a chunk, if it has about the size of one. */
static void follow(bale_storage *chosen, const bale_layout *model, const int64_t *limit,
                   int64_t chunk_items, int item_size) {
    const int64_t most = 4 * bale_max(chunk_items, bale_fewer_if_wide(BALE_MIB / 2, item_size));
    if (!model->foreign) {
        bale_layout_export(chosen, model);
        if (model->block_count * model->block_items > most)
            group_blocks(&chosen->chunks, &chosen->blocks, model->chunk, 1, chunk_items);
    } else if (model->block_items >= chunk_items / 8 && model->block_items <= most) {
        chosen->chunks.ndim = model->ndim;
        for (int axis = 0; axis < model->ndim; axis++)
            chosen->chunks.length[axis] = bale_min(model->block[axis], limit[axis]);
    }
}

static bale_status check_bounds(const bale_advice_bounds *bounds, int item_size,
                                bale_error *error) {
    if (bounds->min_chunk < 0 || bounds->min_block < 0 ||
        (bounds->max_block && bounds->max_block < bale_max(bounds->min_block, item_size)) ||
        (bounds->max_chunk &&
         bounds->max_chunk < bale_max(bale_max(bounds->min_chunk, bounds->min_block), item_size)))
        return BALE_FAIL(error, BALE_ERROR_VALUE,
                         "no size lies within the bounds: chunks of %lld to %lld bytes, blocks of "
                         "%lld to %lld, and elements of %d",
                         (long long)bounds->min_chunk, (long long)bounds->max_chunk,
                         (long long)bounds->min_block, (long long)bounds->max_block, item_size);
    return BALE_OK;
}

bale_status bale_layout_choose(bale_layout *layout, const bale_settings *settings,
                               const bale_extents *shape, int item_size,
                               const bale_storage *storage, const bale_layout *model,
                               const bale_advice_bounds *bounds, bale_error *error) {
    const bale_advice_bounds given = bounds ? *bounds : (bale_advice_bounds){0};
    BALE_TRY(check_bounds(&given, item_size, error));
    const int ndim = shape->ndim;
    bale_storage chosen = *storage;
    if (chosen.chunks.ndim)
        BALE_TRY(check_extents(&chosen.chunks, "chunks", shape, error));
    if (chosen.blocks.ndim)
        BALE_TRY(check_extents(&chosen.blocks, "blocks", shape, error));

    /* An empty axis is one that will grow. */
    int64_t limit[BALE_MAX_DIMS] = {0};
    for (int axis = 0; axis < ndim; axis++)
        limit[axis] = shape->length[axis] ? shape->length[axis] : BALE_MIB;
    const int64_t chunk_items = bounded(chunk_target(settings, bale_volume(ndim, shape->length)),
                                        given.min_chunk, given.max_chunk, item_size);

    const bool small = storage->favor == BALE_FAVOR_SIZE, cubic = storage->codec == BALE_CODEC_ZFP;
    if (model && !chosen.chunks.ndim && !chosen.blocks.ndim && !small && !cubic)
        follow(&chosen, model, limit, chunk_items, item_size);
    const bool deliberate =
        storage->blocks.ndim || storage->chunks.ndim || (chosen.blocks.ndim && model->deliberate);
    if (!chosen.blocks.ndim) {
        int64_t items = bounded(bale_affordable_block(settings, small), given.min_block,
                                given.max_block, item_size);
        chosen.blocks.ndim = ndim;
        const int64_t *room = chosen.chunks.ndim ? chosen.chunks.length : limit;
        slab_between(chosen.blocks.length, ndim, room, bale_ceil_div(given.min_block, item_size),
                     given.max_chunk ? bale_min(items, given.max_chunk / item_size) : items);
        if (cubic)
            cube_of_cells(&chosen.blocks, room, chosen.chunks.ndim, items);
    }
    /* A chunk of a frame has one codec, and a block that ZFP cannot take needs another. */
    if (!chosen.chunks.ndim && cubic && !storage->blocks.ndim && !given.min_chunk)
        chosen.chunks = chosen.blocks;
    if (!chosen.chunks.ndim)
        group_blocks(&chosen.chunks, &chosen.blocks, limit,
                     bale_ceil_div(given.min_chunk, item_size), chunk_items);
    for (int axis = 0; cubic && axis < ndim; axis++)
        if (chosen.blocks.length[axis] < ZFP_CELL)
            return BALE_FAIL(error, BALE_ERROR_VALUE,
                             "zfp needs blocks of at least %d along every axis, not %s", ZFP_CELL,
                             bale_format_shape(&chosen.blocks).text);
    BALE_TRY(bale_layout_make(layout, shape, item_size, &chosen.chunks, &chosen.blocks, error));
    layout->deliberate = deliberate;
    return BALE_OK;
}
