#include "mutate/change.h"

#include "array/compressed.h"
#include "array/constant.h"
#include "array/kept.h"
#include "array/overlay.h"
#include "array/strided.h"
#include "base/memory.h"
#include "convention/convention.h"
#include "graph/arrange.h"
#include "kernel/copy.h"
#include "mutate/lossy.h"
#include "mutate/materialize.h"

bale_status bale_values_of(bale_array **values, bale_array *array, const bale_dtype *dtype,
                           bale_error *error) {
    bale_array *snapshot;
    BALE_TRY(bale_array_snapshot(&snapshot, array, error));
    const bale_status status = bale_graph_cast(values, snapshot, dtype, error);
    bale_release(snapshot);
    return status;
}

/* Takes over `version`, which may be null for no change. */
static void replace_version(bale_array *variable, bale_array *version) {
    bale_state *pending = bale_variable_pending(variable);
    if (version) {
        bale_release(pending->version);
        pending->version = version;
    }
}

bale_status bale_editable(const bale_chunked **version, bale_array *variable, bale_error *error) {
    BALE_TRY(bale_overlay_settle(&bale_variable_pending(variable)->version, error));
    bale_array *present = bale_variable_pending(variable)->version;
    if (present->kind->composite)
        return BALE_FAIL(error, BALE_ERROR_TYPE, "a %s array cannot be changed in this way",
                         present->kind->name);
    if (!bale_variable_home(variable) && present->kind != &bale_compressed_kind) {
        bale_array *stored;
        BALE_TRY(bale_materialize(&stored, present, &(bale_storage){BALE_CODEC_SAME}, error));
        const bale_status status = bale_array_snapshot(&present, stored, error);
        bale_release(stored);
        BALE_TRY(status);
        replace_version(variable, present);
    }
    *version = bale_as_chunked(present);
    return BALE_OK;
}

/* Readies an output that has its region, and its source or patches or neither. End it even if this
 * fails. */
static bale_status begin_edit(bale_output *output, bale_array *variable, const bale_extents *shape,
                              const bale_remap *remap, bale_error *error) {
    const bale_array *old = bale_variable_pending(variable)->version;
    bale_array *values = output->source;
    output->source = NULL;
    BALE_TRY(old->kind->edit(&output->writer, old, shape, remap, error));
    if (!values)
        return BALE_OK;
    bale_builder in = {variable->context, .error = error};
    return bale_build_finish(&output->source, &in,
                             bale_build_lossy(&in, bale_variable_pending(variable), values));
}

static void drop_edit(const bale_output *output) {
    if (output->writer)
        output->writer->type->destroy(output->writer);
    bale_release(output->source);
}

static bale_status finish_edit(bale_array **next, const bale_output *output, bale_status status,
                               bale_error *error) {
    bale_chunk_writer *writer = output->writer;
    bale_array *tidied = NULL;
    *next = NULL;
    if (status == BALE_OK) {
        writer->next->cache_hits = writer->old->cache_hits;
        status = writer->type->finish(next, writer, error);
    }
    drop_edit(output);
    if (*next && (*next)->kind == &bale_compressed_kind) /* the change stands even if this fails */
        bale_compressed_tidy(&tidied, *next, false, NULL);
    if (tidied) {
        bale_release(*next);
        *next = tidied;
    }
    return status;
}

static bale_status end_edit(const bale_output *output, bale_array *variable, bale_status status,
                            bale_error *error) {
    bale_array *next;
    status = finish_edit(&next, output, status, error);
    replace_version(variable, next);
    return status;
}

/* Without a region it only moves chunks. */
static bale_status edit(bale_array *variable, const bale_extents *shape, const bale_remap *remap,
                        bale_output output, bale_error *error) {
    bale_status status = begin_edit(&output, variable, shape, remap, error);
    if (status == BALE_OK && output.region)
        status = bale_exec_outputs(&output, 1, error);
    return end_edit(&output, variable, status, error);
}

bale_status bale_write_patches(bale_array *variable, const bale_patches *patches,
                               bale_error *error) {
    const bale_chunked *old = bale_as_chunked(bale_variable_pending(variable)->version);
    const bale_layout *layout = &old->layout;
    const bale_box whole = bale_whole_box(&old->array.shape);
    bale_region region = bale_box_region(layout->ndim, &whole);
    if (layout->ndim) { /* only the layers of chunks from the first patch to the last */
        const int64_t layer =
            layout->chunk_count / layout->chunk_grid[0] * layout->block_count * layout->block_items;
        region.start[0] = patches->places[0] / layer * layout->chunk[0];
        region.count[0] =
            bale_min((patches->places[patches->count - 1] / layer + 1) * layout->chunk[0],
                     whole.count[0]) -
            region.start[0];
    }
    return edit(variable, &old->array.shape, &(bale_remap){layout, layout},
                (bale_output){.region = &region, .patches = patches}, error);
}

static bale_region region_at(const int64_t *start, const bale_extents *shape) {
    bale_box box = bale_whole_box(shape);
    if (start)
        memcpy(box.start, start, (size_t)shape->ndim * sizeof *start);
    return bale_box_region(shape->ndim, &box);
}

bale_status bale_version_with(bale_array **next, const bale_array *old, const int64_t *start,
                              bale_array *values, bale_error *error) {
    const bale_region region = region_at(start, &values->shape);
    bale_output output = {.region = &region, .source = bale_retain(values)};
    bale_status status = old->kind->edit(&output.writer, old, &old->shape,
                                         &(bale_remap){old->layout, old->layout}, error);
    if (status == BALE_OK)
        status = bale_exec_outputs(&output, 1, error);
    return finish_edit(next, &output, status, error);
}

/* For a target that is no variable. End it even if this fails. */
static bale_status begin_once(bale_output *output, const bale_region *whole, const bale_fill *fill,
                              bale_error *error) {
    bale_array *target = fill->target;
    if (!target->kind->edit) {
        *output = (bale_output){.source = fill->values, .target = target, fill->near};
        return BALE_OK;
    }
    *output =
        (bale_output){.region = whole, .source = bale_retain(fill->values), .near = fill->near};
    return target->kind->edit(&output->writer, target, &target->shape,
                              &(bale_remap){target->layout, target->layout}, error);
}

/* With an explanation, the writers are dropped unused. */
static bale_status write_each(const bale_fill *fills, int count, const int64_t *start,
                              struct bale_explanation *explanation, bale_error *error) {
    bale_output *outputs = NULL;
    bale_region *regions = NULL;
    bale_status status = BALE_NEW(outputs, fills->target->context, count, error);
    if (status == BALE_OK)
        status = BALE_NEW(regions, fills->target->context, count, error);
    int begun = 0;
    for (; status == BALE_OK && begun < count; begun++) {
        const bale_fill *fill = &fills[begun];
        regions[begun] = region_at(start, &fill->values->shape);
        if (!bale_is_variable(fill->target)) {
            status = begin_once(&outputs[begun], &regions[begun], fill, error);
            continue;
        }
        bale_state *pending = bale_variable_pending(fill->target);
        if ((status = bale_overlay_settle(&pending->version, error)) != BALE_OK)
            break;
        const bale_array *old = pending->version;
        outputs[begun] =
            (bale_output){.region = &regions[begun], .source = fill->values, .near = fill->near};
        status = begin_edit(&outputs[begun], fill->target, &old->shape,
                            &(bale_remap){old->layout, old->layout}, error);
    }
    if (status == BALE_OK)
        status = explanation ? bale_exec_explain(explanation, outputs, count, error)
                             : bale_exec_outputs(outputs, count, error);
    for (int i = 0; i < begun; i++) {
        if (!outputs[i].target && (explanation || !bale_is_variable(fills[i].target)))
            drop_edit(&outputs[i]);
        else if (!outputs[i].target)
            status = end_edit(&outputs[i], fills[i].target, status, error);
    }
    bale_free(outputs);
    bale_free(regions);
    return status;
}

bale_status bale_write_each(const bale_fill *fills, int count, bale_error *error) {
    return write_each(fills, count, NULL, NULL, error);
}

bale_status bale_explain_each(struct bale_explanation *explanation, const bale_fill *fills,
                              int count, const int64_t *start, bale_error *error) {
    return write_each(fills, count, start, explanation, error);
}

/* The executor computes in C order, so a plain copy between other orders is faster without it. */
bale_status bale_write_strided(bale_array *target, bale_array *values, bale_error *error) {
    if (!bale_is_strided(values) || bale_strided_overlap(target, values))
        return bale_exec_write(target, values, NULL, error);
    bale_traits to, from;
    bale_array_traits(&to, target);
    bale_array_traits(&from, values);
    bale_copy_elements(&to.memory, &from.memory, target->shape.ndim, target->shape.length,
                       target->dtype, to.swapped != from.swapped);
    return BALE_OK;
}

static bale_status write_stored(bale_array *variable, bale_output output, bale_error *error) {
    const bale_chunked *old;
    BALE_TRY(bale_editable(&old, variable, error));
    return edit(variable, &old->array.shape, &(bale_remap){&old->layout, &old->layout}, output,
                error);
}

bale_status bale_write_region(bale_array *variable, const bale_region *region, bale_array *values,
                              bale_error *error) {
    bale_builder in = {variable->context, .error = error};
    values = bale_build_encoded_for(&in, variable, values);
    if (bale_build_ok(&in))
        bale_build_note(
            &in, write_stored(variable, (bale_output){.region = region, .source = values}, error));
    return bale_build_finish(NULL, &in, NULL);
}

bool bale_takes_formula(bale_array *array) {
    if (!bale_is_variable(array) || bale_variable_is_open(array) || bale_decoder_of(array) ||
        bale_variable_composite(array))
        return false;
    const bale_array *version = bale_variable_pending(array)->version;
    return !bale_is_stored(version) || bale_as_kept(version);
}

bale_status bale_write_formula(bale_array *variable, bale_array *values, bale_error *error) {
    bale_array *version;
    BALE_TRY(bale_values_of(&version, values, variable->dtype, error));
    replace_version(variable, version);
    return BALE_OK;
}

bale_status bale_write_box(bale_array *variable, const int64_t *start, bale_array *values,
                           bale_error *error) {
    const bale_region region = region_at(start, &values->shape);
    return bale_write_region(variable, &region, values, error);
}

/* Changes the length of an axis by `delta`. If `boundary` lies within, the chunks from there on
 * move by that much, which must then be whole chunks. */
static bale_status change_length(bale_array *variable, const bale_chunked *old, int axis,
                                 int64_t delta, int64_t boundary, bale_error *error) {
    bale_extents shape = old->array.shape;
    const int64_t side = old->layout.chunk[axis], size = old->array.dtype->size;
    const bool moves = boundary + bale_max(-delta, 0) < shape.length[axis];
    shape.length[axis] = bale_size_add(shape.length[axis], delta);
    bale_layout layout;
    BALE_TRY(bale_shape_make(&shape, shape.ndim, shape.length, (int)size, error));
    BALE_TRY(bale_layout_like(&layout, &old->layout, &shape, (int)size, error));
    const bale_remap remap = {&old->layout, &layout, axis, boundary / side,
                              moves ? delta / side : 0};
    return edit(variable, &shape, &remap, (bale_output){0}, error);
}

/* Writes `count` stored elements along `axis` to `to`: those of `source` at `from`, or zeros
 * without one. With `moves`, the source is an earlier version. */
static bale_status write_slab(bale_array *variable, int axis, int64_t to, int64_t count,
                              bale_array *source, int64_t from, bool moves, bale_error *error) {
    bale_array *old = bale_variable_pending(variable)->version;
    bale_extents shape = old->shape;
    shape.length[axis] = bale_max(count, 0);
    if (bale_volume(shape.ndim, shape.length) == 0)
        return BALE_OK;
    int64_t start[BALE_MAX_DIMS] = {0};
    bale_array *values;
    start[axis] = from;
    BALE_TRY(source ? bale_graph_box(&values, source, start, shape.length, error)
                    : bale_constant_new(&values, old->context, old->dtype, &shape,
                                        bale_as_chunked(old)->gap, error));
    start[axis] = to;
    const bale_region region = region_at(start, &shape);
    const bale_status status = write_stored(
        variable, (bale_output){.region = &region, .source = values, .moves = moves}, error);
    bale_release(values);
    return status;
}

/* Where the elements that have to be written again end. Those after it move as whole chunks. */
static int64_t end_of_moved(const bale_chunked *old, int axis, int64_t position, int64_t count) {
    const int64_t side = old->layout.chunk[axis], length = old->array.shape.length[axis];
    return count % side ? length : bale_min(bale_round_up(position, side), length);
}

/* `rows` are stored elements. */
static bale_status open_gap(bale_array *variable, int axis, int64_t position, int64_t count,
                            bale_array *rows, bale_error *error) {
    const bale_chunked *old;
    BALE_TRY(bale_editable(&old, variable, error));
    bale_array *before = bale_retain((bale_array *)old);
    const int64_t end = end_of_moved(old, axis, position, count);
    /* New chunks are zeros already. The padding of the old ones may hold anything. */
    const int64_t stale = bale_min(count, bale_round_up(end, old->layout.chunk[axis]) - position);
    bale_status status = change_length(variable, old, axis, count, end, error);
    if (status == BALE_OK)
        status = write_slab(variable, axis, position + count, end - position, before, position,
                            true, error);
    if (status == BALE_OK)
        status = write_slab(variable, axis, position, rows ? count : stale, rows, 0, false, error);
    bale_release(before);
    return status;
}

bale_status bale_open_gap(bale_array *variable, int axis, int64_t position, int64_t count,
                          bale_array *rows, bale_error *error) {
    bale_builder in = {variable->context, .error = error};
    bale_extents shape = bale_variable_pending(variable)->version->shape;
    shape.length[axis] = count;
    if (!rows && (rows = bale_build_new_element(&in, variable)))
        rows = bale_build_broadcast(&in, rows, &shape);
    if (rows)
        rows = bale_build_encoded_for(&in, variable, rows);
    if (bale_build_ok(&in))
        bale_build_note(&in, open_gap(variable, axis, position, count, rows, error));
    return bale_build_finish(NULL, &in, NULL);
}

bale_status bale_close_gap(bale_array *variable, int axis, int64_t position, int64_t count,
                           bale_error *error) {
    const bale_chunked *old;
    BALE_TRY(bale_editable(&old, variable, error));
    bale_array *before = bale_retain((bale_array *)old);
    const int64_t end =
        bale_min(end_of_moved(old, axis, position, count), before->shape.length[axis] - count);
    bale_status status = change_length(variable, old, axis, -count, end, error);
    if (status == BALE_OK)
        status = write_slab(variable, axis, position, end - position, before, position + count,
                            true, error);
    bale_release(before);
    return status;
}

bale_status bale_reclaim(bale_array *variable, bale_error *error) {
    BALE_TRY(bale_overlay_settle(&bale_variable_pending(variable)->version, error));
    const bale_array *version = bale_variable_pending(variable)->version;
    bale_array *tidied = NULL;
    bale_variable_force_tidy(variable);
    if (version->kind == &bale_compressed_kind)
        BALE_TRY(bale_compressed_tidy(&tidied, version, true, error));
    replace_version(variable, tidied);
    return BALE_OK;
}
