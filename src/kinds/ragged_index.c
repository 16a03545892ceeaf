/* Indexing and changing ragged arrays. A key's first item picks rows, and its second picks from
 * each of them as it would from that row alone. */
#include "kinds/dispatch.h"
#include "kinds/parts.h"
#include "kinds/ragged.h"
#include "ops/barrier.h"
#include "ops/index/assign.h"
#include "ops/reshape/shapes.h"
#include "ops/segment/rows.h"

static bale_array *indexed(bale_builder *in, bale_array *array, bale_index item) {
    return bale_dense_select(in, array, &(bale_key){&item, 1});
}

/* Gives the item for the rows and that for the columns. */
static bool split_key(bale_builder *in, bale_index items[2], const bale_key *key) {
    items[0] = items[1] = (bale_index){BALE_INDEX_ALL};
    for (int i = 0, axis = 0; i < key->count; i++) {
        const bale_index *item = &key->items[i];
        if (item->type == BALE_INDEX_ELLIPSIS)
            axis = (int)bale_max(axis, 2 - (key->count - 1 - i));
        else if (axis == 2 || item->type == BALE_INDEX_NEW_AXIS)
            BALE_REFUSE(in, BALE_ERROR_INDEX,
                        "a ragged array takes an index of rows, and one within each row");
        else
            items[axis++] = *item;
    }
    for (bale_index *item = items; item < items + 2; item++)
        if (item->type == BALE_INDEX_RANGE && item->start == BALE_OMITTED &&
            item->stop == BALE_OMITTED && bale_slice_step(item) == 1)
            item->type = BALE_INDEX_ALL;
    return bale_build_ok(in);
}

/* Python's rule for a bound of a slice, for rows of these lengths. */
static bale_array *bound(bale_builder *in, int64_t given, bale_array *lengths, bool backward) {
    bale_array *at =
        given < 0 ? BALE_WITH(in, add, lengths, given) : bale_build_number(in, bale_int(given));
    return bale_build(in, BALE_OP_clip, at, bale_build_number(in, bale_int(-backward)),
                      BALE_WITH(in, subtract, lengths, backward));
}

static bale_array *slice_each(bale_builder *in, bale_array *values, bale_array *starts,
                              bale_array *lengths, bale_index range, bool local) {
    const int64_t step = bale_slice_step(&range);
    const int64_t near = step < 0 ? INT64_MAX : 0, far = step < 0 ? -INT64_MAX : INT64_MAX;
    if (range.type == BALE_INDEX_RANGE) {
        bale_array *first =
            bound(in, range.start == BALE_OMITTED ? near : range.start, lengths, step < 0);
        bale_array *end =
            bound(in, range.stop == BALE_OMITTED ? far : range.stop, lengths, step < 0);
        starts = BALE_BINARY(in, add, starts, first);
        lengths = BALE_WITH(in, floor_divide, BALE_BINARY(in, subtract, first, end), step);
        lengths = BALE_WITH(in, maximum, BALE_UNARY(in, negative, lengths), 0);
    }
    bale_array *offsets = bale_build_row_offsets(in, lengths);
    return bale_build_ragged(
        in,
        bale_build_take(in, values, bale_build_row_positions(in, starts, offsets, step), 0, local),
        offsets, -1);
}

static bale_array *pick_from_each(bale_builder *in, bale_array *values, bale_array *starts,
                                  bale_array *lengths, bale_index item, bool local) {
    bale_array *at = item.type == BALE_INDEX_AT
                         ? bale_build_full(in, BALE_INT64, &(bale_extents){0}, bale_int(item.start))
                         : bale_build_snapshot(in, item.array);
    if (!bale_is_integer(at->dtype))
        return BALE_REFUSE(in, BALE_ERROR_INDEX, "the index within rows must have integers");
    at = bale_build_cast(in, at, BALE_INT64);
    at = BALE_WHERE(in, BALE_WITH(in, less, at, 0), BALE_BINARY(in, add, at, lengths), at);
    if (!bale_build_holds(in, BALE_BINARY(in, logical_and, BALE_WITH(in, greater_equal, at, 0),
                                          BALE_BINARY(in, less, at, lengths))))
        return BALE_REFUSE(in, BALE_ERROR_INDEX, "an index is out of bounds for its row");
    return bale_build_take(in, values, BALE_BINARY(in, add, starts, at), 0, local);
}

static bale_array *keep_chosen(bale_builder *in, bale_composite *self, bale_array *mask) {
    if (mask->dtype != BALE_BOOL)
        return BALE_REFUSE(in, BALE_ERROR_INDEX, "a ragged index must be a mask of bools");
    mask = bale_ragged_align(in, self, bale_build_snapshot(in, mask));
    bale_array *lengths =
        bale_build_row_fold(in, BALE_STATISTIC_SUM, mask, bale_ragged_offsets(self));
    return bale_build_ragged(in, bale_build_choose(in, bale_ragged_values(self), mask),
                             bale_build_row_offsets(in, lengths), -1);
}

/* Consecutive rows, which `starts` is a view of, are a range of each part. */
static bale_array *row_range(bale_builder *in, bale_composite *self, const bale_array *starts,
                             int64_t first) {
    bale_array *offsets = bale_build_range(in, bale_ragged_offsets(self), 0, first,
                                           first + bale_array_size(starts) + 1);
    const int64_t start = bale_build_item(in, offsets, 0), end = bale_build_item(in, offsets, -1);
    return bale_build_ragged(in, bale_build_range(in, bale_ragged_values(self), 0, start, end),
                             BALE_WITH(in, subtract, offsets, start), -1);
}

bale_array *bale_ragged_select(bale_builder *in, bale_composite *self, const bale_key *key) {
    bale_array *values = bale_ragged_values(self), *offsets = bale_ragged_offsets(self);
    bale_index items[2];
    if (!split_key(in, items, key))
        return bale_build_nothing(in);
    const bale_index rows = items[0], columns = items[1];
    const bool listed = rows.type == BALE_INDEX_ARRAY, whole = columns.type == BALE_INDEX_ALL;
    if ((listed && !rows.array) || (columns.type == BALE_INDEX_ARRAY && !columns.array))
        return BALE_REFUSE(in, BALE_ERROR_VALUE, "the array of an index is null");
    if (rows.type == BALE_INDEX_ALL && whole)
        return &self->array;
    if (listed && whole && bale_composite_type_of(rows.array) == &bale_ragged_type)
        return keep_chosen(in, self, rows.array);
    bale_array *starts = indexed(in, bale_build_starts(in, offsets), rows),
               *lengths = indexed(in, bale_build_lengths(in, offsets), rows);
    if (!bale_build_ok(in))
        return starts;
    if (starts->shape.ndim == 0) {
        const int64_t start = bale_build_item(in, bale_build_expand(in, starts, 1), 0),
                      length = bale_build_item(in, bale_build_expand(in, lengths, 1), 0);
        return indexed(in, bale_build_range(in, values, 0, start, start + length), columns);
    }
    if (columns.type == BALE_INDEX_ARRAY && (key->orthogonal || !listed))
        starts = bale_build_expand(in, starts, 2), lengths = bale_build_expand(in, lengths, 2);
    if (columns.type == BALE_INDEX_AT || columns.type == BALE_INDEX_ARRAY)
        return pick_from_each(in, values, starts, lengths, columns, !listed);
    if (starts->shape.ndim > 1)
        return BALE_REFUSE(in, BALE_ERROR_INDEX, "the index of a ragged array's rows must be 1-D");
    if (whole && !listed && bale_slice_step(&rows) == 1) {
        bale_array *numbers =
            indexed(in, bale_build_counter(in, bale_row_count(offsets), 0, 1), rows);
        return row_range(in, self, starts,
                         bale_array_size(numbers) ? bale_build_item(in, numbers, 0) : 0);
    }
    return slice_each(in, values, starts, lengths, columns, !listed);
}

void bale_ragged_splice(bale_builder *in, bale_array *variable, const bale_splice *splice) {
    const bale_extents *old = &bale_build_pending(in, variable)->array.shape;
    if (splice->axis != 0)
        BALE_REFUSE(in, BALE_ERROR_VALUE,
                    "a ragged array gains and loses whole rows, along axis 0");
    bale_composite *rows = bale_build_rows_of(
        in, splice->rows ? bale_kinds_cast(in, splice->rows, variable->dtype)
                         : bale_build_full(in, variable->dtype,
                                           &(bale_extents){2, {splice->added, 0}}, bale_int(0)));
    if (!rows)
        return;
    bale_array *parts[2];
    bale_splice_rows(in, parts, variable, splice->position, splice->removed, &rows->array);
    const int64_t longest =
        splice->removed ? -1 : bale_max(old->length[1], rows->array.shape.length[1]);
    if (bale_build_ok(in))
        bale_replace_composite(in, variable, bale_build_ragged(in, parts[0], parts[1], longest));
}

/* One row takes a row of any length, and consecutive rows take any ragged array. */
static bool replace_rows(bale_builder *in, bale_array *variable, const bale_index items[2],
                         bale_array *source) {
    const bale_index rows = *items;
    const bool one = rows.type == BALE_INDEX_AT && source->shape.ndim == 1;
    const bool several = source->kind == &bale_ragged_type.kind &&
                         (rows.type == BALE_INDEX_ALL ||
                          (rows.type == BALE_INDEX_RANGE && bale_slice_step(&rows) == 1));
    if (items[1].type != BALE_INDEX_ALL || (!one && !several))
        return false;
    bale_array *numbers =
        indexed(in, bale_build_counter(in, bale_array_shape(variable).length[0], 0, 1), rows);
    const int64_t count = bale_array_size(numbers);
    if (several && count != source->shape.length[0])
        BALE_REFUSE(in, BALE_ERROR_VALUE, "%lld rows cannot take the place of %lld",
                    (long long)source->shape.length[0], (long long)count);
    const int64_t first = count ? bale_build_item(in, bale_build_ravel(in, numbers), 0) : 0;
    if (bale_build_ok(in))
        bale_ragged_splice(in, variable, &(bale_splice){0, first, count, .rows = source});
    return true;
}

/* The key picks from an array of positions, and the values there are written. */
void bale_ragged_assign(bale_builder *in, bale_array *variable, bale_array *target,
                        const bale_key *key, bale_array *source) {
    (void)target;
    bale_composite *old = bale_build_pending(in, variable);
    bale_index items[2];
    if (!split_key(in, items, key) || replace_rows(in, variable, items, source))
        return;
    bale_array *all = bale_build_with_values(
        in, old, bale_build_counter(in, bale_array_size(bale_ragged_values(old)), 0, 1));
    if (!bale_build_ok(in))
        return;
    bale_array *positions = bale_ragged_select(in, (bale_composite *)all, key);
    const bale_composite *rows = bale_as_composite(positions, &bale_ragged_type);
    if (rows) {
        source = bale_ragged_align(in, rows, source);
        positions = bale_ragged_values(rows);
    }
    bale_require_dense(in, source);
    source =
        bale_build_broadcast(in, bale_build_cast(in, source, variable->dtype), &positions->shape);
    if (rows != (bale_composite *)all) {
        bale_array *editor = bale_build_part_editor(in, variable, 0);
        if (bale_build_ok(in) && bale_array_size(source))
            bale_build_scatter(in, editor, &positions, source);
        source = bale_build_snapshot(in, editor);
    }
    bale_replace_composite(in, variable, bale_build_with_values(in, old, source));
}
