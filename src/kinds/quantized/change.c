/* Changing a quantized array. A scale is chosen anew where all that share it are written, and
 * otherwise stays. So no value is ever quantized twice. */
#include "mutate/change.h"
#include "kinds/parts.h"
#include "kinds/quantized/quantized.h"
#include "ops/index/assign.h"
#include "ops/reshape/shapes.h"

/* The box of a view that only cuts one out, if that has whole groups. */
static bool has_whole_groups(bale_box *box, const bale_view *view, const bale_composite *self) {
    const bale_quantizing how = bale_quantizing_of(self);
    for (int64_t axis = 0, before = -1; axis < view->map.ndim; axis++) {
        const struct bale_map_axis of = view->map.of[axis];
        const int64_t count = of.axis == BALE_FIXED ? 1 : view->array.shape.length[of.axis],
                      span = bale_scale_span(&how, (int)axis), end = of.start + count;
        if ((count > 1 && (of.step != 1 || of.axis <= before)) || of.start % span ||
            (end % span && end != self->array.shape.length[axis]))
            return false;
        before = count > 1 ? of.axis : before;
        box->start[axis] = of.start;
        box->count[axis] = count;
    }
    return true;
}

static void write_groups(bale_builder *in, bale_array *variable, const bale_box *box,
                         bale_array *values) {
    const bale_composite *old = bale_build_pending(in, variable);
    const bale_quantizing how = bale_quantizing_of(old);
    bale_extents shape = old->array.shape;
    memcpy(shape.length, box->count, (size_t)shape.ndim * sizeof *box->count);
    bale_array *fresh = bale_build_quantized(in, bale_build_reshape(in, values, &shape), &how),
               *parts[3];
    for (int i = 0; i < 3 && bale_build_ok(in); i++) {
        bale_array *editor = bale_build_part_editor(in, variable, i);
        bale_box part;
        bale_quantized_needs(&part, &old->array, i, box);
        if (bale_build_ok(in))
            bale_build_note(in, bale_write_box(editor, part.start, fresh->inputs[i], in->error));
        parts[i] = bale_build_snapshot(in, editor);
    }
    if (bale_build_ok(in))
        bale_replace_composite(in, variable, bale_quantized_of_parts(in, parts, &how));
}

/* An array of the variable's shape, seen as the target sees the variable. */
static bale_array *seen_as(bale_builder *in, bale_array *array, const bale_array *target) {
    return target->kind == &bale_view_kind
               ? bale_build_view(in, array, &target->shape, &((const bale_view *)target)->map)
               : array;
}

static bool parse(bale_builder *in, bale_parsed_key *parsed, bale_array *array,
                  const bale_key *key) {
    return bale_parse_key(in, parsed, array, key->items, key->count, key->orthogonal);
}

void bale_quantized_assign(bale_builder *in, bale_array *variable, bale_array *target,
                           const bale_key *key, bale_array *source) {
    bale_composite *old = bale_build_pending(in, variable);
    const bale_quantizing how = bale_quantizing_of(old);
    bale_array *parts[3], *shared[3];
    bale_parsed_key parsed;
    bale_box box;
    source = bale_build_cast(in, source, variable->dtype);
    if (!parse(in, &parsed, seen_as(in, &old->array, target), key))
        return;
    if (!parsed.count && bale_array_size(parsed.view) &&
        has_whole_groups(&box, (bale_view *)parsed.view, old)) {
        write_groups(in, variable, &box, bale_build_broadcast(in, source, &parsed.view->shape));
        return;
    }
    for (int i = BALE_SCALES; i <= BALE_ZERO_POINTS; i++) {
        parts[i] = old->array.inputs[i];
        bale_array *spread = bale_build_spread_groups(in, parts[i], &how, &old->array.shape);
        shared[i] = bale_dense_select(in, seen_as(in, spread, target), key);
    }
    if (!bale_build_ok(in))
        return;
    bale_array *codes =
        bale_build_codes(in, bale_build_broadcast(in, source, &shared[BALE_SCALES]->shape),
                         shared[BALE_SCALES], shared[BALE_ZERO_POINTS], &how, true);
    bale_array *editor = bale_build_part_editor(in, variable, BALE_CODES);
    if (parse(in, &parsed, seen_as(in, editor, target), key))
        bale_build_assign(in, &parsed, codes);
    parts[BALE_CODES] = bale_build_snapshot(in, editor);
    bale_replace_composite(in, variable, bale_quantized_of_parts(in, parts, &how));
}

/* Whether the splice leaves each group whole. Only the last may be short. */
static bool keeps_groups(const bale_splice *splice, int64_t added, int64_t length, int64_t span) {
    if (splice->position + splice->removed == length)
        return added == 0 || splice->position % span == 0;
    return splice->position % span == 0 && splice->removed % span == 0 && added % span == 0;
}

void bale_quantized_splice(bale_builder *in, bale_array *variable, const bale_splice *given) {
    const bale_composite *old = bale_build_pending(in, variable);
    const bale_quantizing how = bale_quantizing_of(old);
    const int axis = given->axis;
    const int64_t span = bale_scale_span(&how, axis), length = old->array.shape.length[axis];
    bale_array *rows = bale_splice_layers(in, variable, given), *parts[3];
    bale_splice splice = *given;
    memcpy(parts, old->array.inputs, sizeof parts);
    if (bale_build_ok(in) && span == INT64_MAX && length == 0) {
        bale_replace_composite(in, variable, bale_build_quantized(in, rows, &how));
        return;
    }
    if (span == INT64_MAX) {
        splice.rows = bale_build_codes(
            in, rows, bale_build_spread_groups(in, parts[BALE_SCALES], &how, &rows->shape),
            bale_build_spread_groups(in, parts[BALE_ZERO_POINTS], &how, &rows->shape), &how, true);
    } else if (keeps_groups(given, rows->shape.length[axis], length, span)) {
        rows = bale_build_quantized(in, rows, &how);
        const int64_t first = bale_ceil_div(splice.position, span),
                      end = bale_ceil_div(splice.position + splice.removed, span);
        for (int i = BALE_SCALES; i <= BALE_ZERO_POINTS && bale_build_ok(in); i++)
            parts[i] = bale_build_spliced_part(
                in, variable, i, &(bale_splice){axis, first, end - first, .rows = rows->inputs[i]});
        splice.rows = bale_build_ok(in) ? rows->inputs[BALE_CODES] : rows;
    } else {
        BALE_REFUSE(in, BALE_ERROR_VALUE,
                    "along axis %d the array gains and loses whole groups of %lld", axis,
                    (long long)span);
    }
    if (bale_build_ok(in))
        parts[BALE_CODES] = bale_build_spliced_part(in, variable, BALE_CODES, &splice);
    bale_replace_composite(in, variable, bale_quantized_of_parts(in, parts, &how));
}
