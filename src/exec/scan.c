#include "exec/scan.h"

#include "base/memory.h"
#include "exec/tiling.h"
#include "kernel/copy.h"
#include "kernel/transpose.h"

/* The part of `count` that the source varies over. */
static void own_extents(int64_t *own, const bale_source *source, int ndim, const int64_t *count) {
    const bale_axes axes = bale_map_axes(&source->map);
    for (int axis = 0; axis < ndim; axis++)
        own[axis] = bale_has_axis(axes, axis) ? count[axis] : 1;
}

int64_t bale_scan_scratch(const bale_source *source, int ndim, const int64_t *tile,
                          const int64_t *window) {
    const int size = source->array->dtype->size;
    /* A window that is just the tile needs no copy. */
    const bool plain =
        !source->traits.memory.data && !source->windowed && !source->overlap.back &&
        !source->overlap.shared &&
        bale_volume_on(ndim, tile, bale_map_axes(&source->map)) == bale_volume(ndim, tile);
    const int64_t least =
        (int64_t)sizeof(bale_scanner) + (plain ? 0 : bale_volume(ndim, tile) * size);
    if (source->overlap.back)
        return least;
    bale_box held = {{0}};
    own_extents(held.count, source, ndim, source->windowed ? window : tile);
    bale_overlap_widen(&held, ndim, &source->overlap);
    const bool reads = source->windowed || !source->traits.memory.data;
    return least + source->traits.scratch + (reads ? bale_volume(ndim, held.count) * size : 0);
}

/* The source's elements for `box`. An axis that runs backward is read forward, into a target that
 * runs backward. `target`, which may be null, comes in the pass's axes and leaves in the source's.
 */
static void locate(bale_region *region, bale_span *target, const bale_source *source,
                   const bale_box *box) {
    int64_t strides[BALE_MAX_DIMS] = {0};
    for (int axis = 0; axis < source->map.ndim; axis++) {
        const struct bale_map_axis of = source->map.of[axis];
        const bool fixed = of.axis == BALE_FIXED;
        const int64_t count = fixed ? 1 : box->count[of.axis], skip = of.step < 0 ? count - 1 : 0;
        region->start[axis] = of.start + (fixed ? 0 : (box->start[of.axis] + skip) * of.step);
        region->count[axis] = count;
        region->step[axis] = fixed ? 1 : bale_abs(of.step);
        if (target && !fixed) {
            target->data += skip * target->strides[of.axis];
            strides[axis] = of.step < 0 ? -target->strides[of.axis] : target->strides[of.axis];
        }
    }
    if (target)
        memcpy(target->strides, strides, sizeof strides);
}

bale_span bale_source_span(const bale_source *source, const int64_t *start) {
    const bale_span *memory = &source->traits.memory;
    bale_span span = {.data = memory->data};
    int64_t offset = 0;
    for (int axis = 0; axis < source->map.ndim; axis++) {
        const struct bale_map_axis of = source->map.of[axis];
        offset += of.start * memory->strides[axis];
        if (of.axis != BALE_FIXED) {
            span.strides[of.axis] = of.step * memory->strides[axis];
            offset += start[of.axis] * span.strides[of.axis];
        }
    }
    span.data += offset;
    return span;
}

bale_status bale_scan_open(bale_scanner *scan, const bale_source *source, const bale_job *job,
                           bale_error *error) {
    if (scan->reader || source->traits.memory.data)
        return BALE_OK;
    BALE_TRY(source->array->kind->open(&scan->reader, source->array, job->kernels, error));
    if (source->traits.chunked)
        scan->reader->small = source->small;
    return BALE_OK;
}

bale_status bale_scan_expect(bale_scanner *scan, const bale_source *source, const bale_job *job,
                             const bale_box *box, bale_error *error) {
    if (!source->traits.looks_ahead || source->overlap.back)
        return BALE_OK;
    bale_region region;
    BALE_TRY(bale_scan_open(scan, source, job, error));
    locate(&region, NULL, source, box);
    scan->reader->thorough = source->thorough;
    if (bale_volume((int)source->map.ndim, region.count))
        scan->reader->expect(scan->reader, &region);
    return BALE_OK;
}

/* `box` has the length 1 on the axes that the source lacks. */
static bale_status read_box(bale_scanner *scan, const bale_source *source, int ndim,
                            const bale_box *box, bale_span target, bale_error *error) {
    if (source->traits.memory.data) {
        const bale_span from = bale_source_span(source, box->start);
        bale_copy_elements(&target, &from, ndim, box->count, source->array->dtype,
                           source->traits.swapped);
        return BALE_OK;
    }
    bale_region region;
    locate(&region, &target, source, box);
    return scan->reader->read(scan->reader, &region, &target, error);
}

/* Replaces a buffer that is too small, without keeping its content. */
static bale_status need_bytes(uint8_t **buffer, int64_t *capacity, int64_t size,
                              const bale_job *job, bale_error *error) {
    if (size <= *capacity)
        return BALE_OK;
    bale_free(*buffer);
    *capacity = 0;
    BALE_TRY(BALE_NEW_BYTES(*buffer, job->context, size, error));
    *capacity = size;
    return BALE_OK;
}

/* The axis along which a window is contiguous. That is the last, unless blocks are too thin there
 * to fill a vector, as those of a transposed source are. Then it is the one that is longest in both
 * a block and a tile, so that filling the window and copying a tile from it each move vectors. */
static int inner_axis(const bale_source *source, int ndim, const int64_t *tile) {
    int64_t unit[BALE_MAX_DIMS], shared[BALE_MAX_DIMS] = {0};
    bale_source_unit(unit, source, false);
    for (int axis = 0; axis < source->map.ndim; axis++) {
        const int64_t own = source->map.of[axis].axis;
        if (own != BALE_FIXED)
            shared[own] = bale_min(unit[axis], tile[own]);
    }
    const int last = ndim - 1;
    const bool thin = shared[last] && shared[last] < tile[last] &&
                      shared[last] * source->array->dtype->size < BALE_SQUARE_BYTES;
    int inner = last;
    for (int axis = 0; thin && axis < last; axis++)
        inner = shared[axis] > shared[inner] ? axis : inner;
    return inner;
}

static bale_status fill_window(bale_scanner *scan, const bale_source *source, const bale_job *job,
                               int ndim, const bale_box *tile, const bale_box *window,
                               bale_error *error) {
    const bale_axes axes = bale_map_axes(&source->map);
    bale_box *held = &scan->held, wide = source->windowed ? *window : *tile;
    bale_overlap_widen(&wide, ndim, &source->overlap);
    bool same = scan->holds;
    for (int axis = 0; axis < ndim; axis++) {
        const int64_t start = bale_has_axis(axes, axis) ? wide.start[axis] : 0;
        const int64_t count = bale_has_axis(axes, axis) ? wide.count[axis] : 1;
        same &= start == held->start[axis] && count == held->count[axis];
        held->start[axis] = start;
        held->count[axis] = count;
    }
    if (same)
        return BALE_OK;
    const int size = source->array->dtype->size;
    scan->holds = true;
    BALE_TRY(need_bytes(&scan->window.data, &scan->window_size,
                        bale_volume(ndim, held->count) * size, job, error));
    const int inner =
        source->windowed && ndim > 1 ? inner_axis(source, ndim, tile->count) : ndim - 1;
    int64_t stride = size;
    for (int i = ndim - 1; i >= 0; i--) {
        const int axis = i == ndim - 1 ? inner : i + (i >= inner);
        scan->window.strides[axis] = bale_has_axis(axes, axis) ? stride : 0;
        stride *= held->count[axis];
    }
    return read_box(scan, source, ndim, held, scan->window, error);
}

static bool holds_tile(const bale_scanner *scan, const bale_source *source, int ndim,
                       const bale_box *tile) {
    bool same = scan->holds;
    for (int axis = 0; same && axis < ndim; axis++)
        same = !bale_has_axis(bale_map_axes(&source->map), axis) ||
               (scan->held.start[axis] == tile->start[axis] &&
                scan->held.count[axis] == tile->count[axis]);
    return same;
}

static bale_status try_stream(bale_scanner *scan, const bale_source *source, int64_t items,
                              const bale_box *tile, bale_error *error) {
    if (!scan->reader || !scan->reader->stream || !source->forward || source->windowed ||
        source->overlap.shared)
        return BALE_OK;
    bale_region region;
    locate(&region, NULL, source, tile);
    if (bale_volume((int)source->map.ndim, region.count) != items)
        return BALE_OK;
    return scan->reader->stream(scan->reader, &region, &scan->stream, error);
}

bale_status bale_scan_seek(bale_scanner *scan, const bale_source *source, const bale_job *job,
                           int ndim, const bale_box *tile, const bale_box *window,
                           bale_error *error) {
    const int size = source->array->dtype->size;
    const int64_t items = bale_volume(ndim, tile->count);
    scan->stream = (bale_stream){0};
    if (!source->overlap.back)
        BALE_TRY(bale_scan_open(scan, source, job, error));
    if (!holds_tile(scan, source, ndim, tile))
        BALE_TRY(try_stream(scan, source, items, tile, error));
    if (scan->stream.data || scan->stream.packed)
        return BALE_OK;

    bale_span from;
    const bool in_place = source->traits.memory.data && !source->windowed;
    if (in_place) {
        from = bale_source_span(source, tile->start);
    } else {
        const bale_scanner *owner = scan - source->overlap.back;
        if (owner == scan)
            BALE_TRY(fill_window(scan, source, job, ndim, tile, window, error));
        from = owner->window;
        for (int axis = 0; axis < ndim; axis++)
            from.data +=
                (tile->start[axis] + source->overlap.shift[axis] - owner->held.start[axis]) *
                from.strides[axis];
    }
    const bool swap = in_place && source->traits.swapped;
    scan->stream.data = from.data;
    if (!swap && bale_is_aligned(from.data, source->array->dtype) &&
        bale_is_c_contiguous(ndim, tile->count, from.strides, size))
        return BALE_OK;

    BALE_TRY(need_bytes(&scan->tile, &scan->tile_size, items * size, job, error));
    bale_span to = {.data = scan->tile};
    bale_c_strides(to.strides, ndim, tile->count, size);
    bale_copy_elements(&to, &from, ndim, tile->count, source->array->dtype, swap);
    scan->stream.data = scan->tile;
    return BALE_OK;
}

bale_status bale_scan_hold(bale_scanner *scan, const bale_source *source, const bale_job *job,
                           int ndim, const bale_box *tile, const bale_box *window,
                           bale_error *error) {
    BALE_TRY(fill_window(scan, source, job, ndim, tile, window, error));
    return bale_scan_seek(scan, source, job, ndim, tile, window, error);
}

bale_status bale_scan_malformed(const bale_source *source, bale_error *error) {
    bale_info info = {0};
    source->array->kind->describe(&info, source->array);
    return BALE_FAIL(error, BALE_ERROR_CORRUPT, "read %s: a block is not valid pack data",
                     info.storage.path ? info.storage.path : "array");
}

bale_status bale_scan_read(bale_scanner *scan, const bale_source *source, const bale_job *job,
                           int ndim, const bale_region *region, const bale_span *target,
                           bale_error *error) {
    BALE_TRY(bale_scan_open(scan, source, job, error));
    const int size = source->array->dtype->size;
    const bale_axes axes = bale_map_axes(&source->map);
    bale_source stepped = *source;
    bale_map steps = {.ndim = ndim};
    bale_box box = {{0}};
    for (int axis = 0; axis < ndim; axis++)
        steps.of[axis] = (struct bale_map_axis){axis, region->start[axis],
                                                region->count[axis] > 1 ? region->step[axis] : 1};
    bale_map_compose(&stepped.map, &source->map, &steps);
    own_extents(box.count, source, ndim, region->count);
    BALE_TRY(read_box(scan, &stepped, ndim, &box, *target, error));
    /* Along the axes that the source lacks, the first layer is copied to the others. */
    for (int axis = ndim - 1; axis >= 0; axis--) {
        if (bale_has_axis(axes, axis) || region->count[axis] == 1)
            continue;
        bale_span to = *target, from = *target;
        to.data += to.strides[axis];
        from.strides[axis] = 0;
        box.count[axis] = region->count[axis] - 1;
        bale_copy_span(&to, &from, ndim, box.count, size, false);
        box.count[axis]++;
    }
    return BALE_OK;
}

void bale_scan_free(bale_scanner *scan) {
    if (scan->reader)
        scan->reader->close(scan->reader);
    bale_free(scan->tile);
    bale_free(scan->window.data);
}

bale_status bale_source_read_item(void *item, const bale_source *source, const bale_job *job) {
    static const bale_box nowhere;
    bale_scanner scan = {0};
    bale_status status = bale_scan_open(&scan, source, job, job->error);
    if (status == BALE_OK)
        status = read_box(&scan, source, 0, &nowhere, (bale_span){.data = item}, job->error);
    bale_scan_free(&scan);
    if (source->array->kind->verify)
        BALE_TRY(source->array->kind->verify(source->array, job->error));
    return status;
}
