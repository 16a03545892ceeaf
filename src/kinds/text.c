#include "kinds/text.h"

#include "graph/text.h"
#include "kinds/dispatch.h"
#include "kinds/parts.h"
#include "kinds/ragged.h"
#include "ops/barrier.h"
#include "ops/index/assign.h"
#include "ops/reshape/shapes.h"
#include "ops/segment/rows.h"
#include "plan/pipelined.h"

/* The fact that has the bytes of the longest string. */
enum { LONGEST = 1 };

/* With a longer string, a selection takes each byte by itself, and then has a width of its own. */
enum { WIDE = 1024 };

static int64_t longest_of(const bale_array *text) {
    return ((const bale_composite *)text)->facts[LONGEST];
}

bale_array *bale_build_text(bale_builder *in, bale_array *rows, const bale_extents *shape) {
    const bale_composite model = {
        {.dtype = bale_build_string_dtype(in, 'T', BALE_MAX_ITEM), .shape = *shape},
        {[LONGEST] = rows->shape.length[1]}};
    return bale_build_ok(in) ? bale_build_composite(in, &bale_text_type, &model, rows->inputs)
                             : bale_build_nothing(in);
}

static bale_array *rows_of(bale_builder *in, bale_array *text) {
    return bale_build_ok(in)
               ? bale_build_ragged(in, text->inputs[0], text->inputs[1], longest_of(text))
               : text;
}

bale_array *bale_build_packed_text(bale_builder *in, bale_array *array) {
    if (array->kind == &bale_text_type.kind)
        return array;
    bale_array *padded =
        bale_build_keep(in, bale_build_ravel(in, bale_build_as_text(in, array, 'T')));
    bale_array *offsets =
        bale_build_row_offsets(in, bale_build_string_sizes(in, padded, BALE_PADDED_UTF8));
    bale_array *bytes = bale_build_ok(in) ? bale_build_reinterpret(in, padded, BALE_UINT8) : padded;
    bytes = bale_build_choose(in, bytes, bale_build_cast(in, bytes, BALE_BOOL));
    bytes = BALE_WHERE(in, BALE_WITH(in, equal, bytes, BALE_PADDED_NUL),
                       bale_build_number(in, bale_int(0)), bytes);
    return bale_build_text(in, bale_build_ragged(in, bytes, offsets, -1), &array->shape);
}

static bale_status read_padded(bale_pipelined_reader *reader, const bale_region *region,
                               const bale_span *target, bale_error *error) {
    bale_buffered *values = bale_pipelined_buffers(reader), *offsets = values + 1;
    const int64_t size = reader->pipelined->array.dtype->size,
                  end = region->start[0] + (region->count[0] - 1) * region->step[0] + 1;
    for (int64_t i = 0, bounds[2]; i < region->count[0]; i++) {
        uint8_t *item = memset(target->data + i * target->strides[0], 0, (size_t)size);
        BALE_TRY(bale_buffered_bounds(bounds, offsets, region->start[0] + i * region->step[0], end,
                                      values->length, error));
        if (bounds[1] - bounds[0] > size)
            return BALE_FAIL(error, BALE_ERROR_CORRUPT, "a string is longer than the longest");
        for (int64_t at = bounds[0]; at < bounds[1]; at += BALE_RUN) {
            const int64_t count = bale_min(bounds[1] - at, BALE_RUN);
            BALE_TRY(bale_buffered_cover(values, at, count,
                                         region->count[0] > 1 ? INT64_MAX : bounds[1], error));
            for (const uint8_t *byte = bale_buffered_at(values, at), *last = byte + count;
                 byte < last; byte++)
                *item++ = *byte ? *byte : BALE_PADDED_NUL;
        }
    }
    return BALE_OK;
}

static bale_status plan_padded(bale_array **result, bale_job *job, bale_array *node,
                               const bale_box *needed) {
    return bale_plan_buffered(result, job, node, needed, read_padded);
}

static const bale_kind padded_kind = {"lazy",
                                      .operation = &(const bale_operation){NULL, plan_padded}};

static bale_array *padded(bale_builder *in, bale_array *text) {
    if (longest_of(text) > BALE_MAX_ITEM_SIZE)
        return BALE_REFUSE(in, BALE_ERROR_VALUE,
                           "a string of %lld bytes can be stored, selected and read, but the limit "
                           "for all else is %d",
                           (long long)longest_of(text), BALE_MAX_ITEM_SIZE);
    const bale_dtype *dtype = bale_build_string_dtype(in, 'T', bale_round_up(longest_of(text), 8));
    if (!bale_array_size(text) || !bale_array_size(text->inputs[0]))
        return bale_build_full(in, dtype, &text->shape, bale_int(0));
    bale_array *flat =
        bale_build_node(in, &padded_kind, sizeof *flat, dtype,
                        &(bale_extents){1, {bale_array_size(text)}}, text->inputs, 2);
    return flat ? bale_build_reshape(in, flat, &text->shape) : bale_build_nothing(in);
}

static bale_status unpack(bale_array **result, bale_array *text, bale_error *error) {
    bale_builder in = {text->context, .error = error};
    return bale_build_finish(result, &in, padded(&in, text));
}

/* Each element's position in C order, plus `first`. */
static bale_array *numbered(bale_builder *in, const bale_extents *shape, int64_t first) {
    bale_array *counters[BALE_MAX_DIMS];
    int64_t strides[BALE_MAX_DIMS];
    bale_c_strides(strides, shape->ndim, shape->length, 1);
    for (int axis = 0; axis < shape->ndim; axis++)
        counters[axis] = bale_build_counter(in, shape->length[axis], axis, shape->ndim);
    return BALE_BINARY(in, add, bale_build_offsets(in, counters, strides, shape->ndim),
                       bale_build_full(in, BALE_INT64, shape, bale_int(first)));
}

/* The text of the ragged array's rows at `positions`. */
static bale_array *taken(bale_builder *in, bale_array *rows, bale_array *positions) {
    const bale_index item = {BALE_INDEX_ARRAY, .array = bale_build_ravel(in, positions)};
    if (bale_build_ok(in))
        rows = bale_ragged_select(in, (bale_composite *)rows, &(bale_key){&item, 1});
    return bale_build_text(in, rows, &positions->shape);
}

static bale_array *select_strings(bale_builder *in, bale_composite *self, const bale_key *key) {
    bale_array *text = &self->array;
    return longest_of(text) > WIDE
               ? taken(in, rows_of(in, text),
                       bale_dense_select(in, numbered(in, &text->shape, 0), key))
               : bale_dense_select(in, padded(in, text), key);
}

/* The strings at `positions`, where those of each array follow those of the one before. */
static bale_array *taken_from(bale_builder *in, bale_array **texts, int64_t count,
                              bale_array *positions) {
    for (int64_t i = 0; i < count; i++)
        texts[i] = rows_of(in, texts[i]);
    return bale_build_ok(in) ? taken(in, bale_kinds_join(in, texts, count, 0), positions)
                             : positions;
}

/* `text` takes the place of `removed` strings from `position` on, in C order. */
static void replace_range(bale_builder *in, bale_array *variable, int64_t position, int64_t removed,
                          bale_array *text, const bale_extents *shape) {
    const int64_t former = longest_of(&bale_build_pending(in, variable)->array);
    bale_array *parts[2] = {NULL};
    if (bale_build_ok(in))
        bale_splice_rows(in, parts, variable, position, removed, text);
    if (bale_build_ok(in))
        bale_replace_composite(
            in, variable,
            bale_build_text(in,
                            bale_build_ragged(in, parts[0], parts[1],
                                              removed ? -1 : bale_max(former, longest_of(text))),
                            shape));
}

/* Strings that lie together are replaced where they are. Otherwise all are written anew. */
static void assign(bale_builder *in, bale_array *variable, bale_array *target, const bale_key *key,
                   bale_array *source) {
    (void)target;
    bale_array *old = &bale_build_pending(in, variable)->array, *all = numbered(in, &old->shape, 0),
               *places = bale_dense_select(in, all, key);
    bale_array *picks = bale_build_broadcast(in, numbered(in, &source->shape, 0), &places->shape);
    const int64_t count = bale_array_size(places);
    if (!bale_build_ok(in) || count == 0)
        return;
    source = bale_build_packed_text(in, source);
    const int64_t first = bale_build_item(in, bale_build_ravel(in, places), 0);
    if (bale_build_holds(in, BALE_BINARY(in, equal, places, numbered(in, &places->shape, first)))) {
        replace_range(in, variable, first, count,
                      count == bale_array_size(source) ? source
                                                       : taken(in, rows_of(in, source), picks),
                      &old->shape);
        return;
    }
    bale_array *choice =
        BALE_MAKE(in, bale_variable_new(&in->next, (bale_state){bale_retain(all), NULL}, NULL,
                                        false, in->error));
    bale_parsed_key parsed;
    if (BALE_STEP(in, bale_variable_begin(choice, in->error)) &&
        bale_parse_key(in, &parsed, choice, key->items, key->count, key->orthogonal))
        bale_build_assign(in, &parsed, BALE_WITH(in, add, picks, bale_array_size(old)));
    bale_replace_composite(
        in, variable,
        taken_from(in, (bale_array *[]){old, source}, 2, bale_build_snapshot(in, choice)));
}

static void splice(bale_builder *in, bale_array *variable, const bale_splice *change) {
    const int axis = change->axis;
    bale_array *old = &bale_build_pending(in, variable)->array, *all = numbered(in, &old->shape, 0);
    bale_extents shape = old->shape;
    shape.length[axis] = change->added;
    bale_array *added = bale_build_packed_text(
        in, change->rows ? change->rows : bale_build_full(in, old->dtype, &shape, bale_int(0)));
    bale_array *fresh = numbered(in, &added->shape, bale_array_size(old));
    bale_array *pieces[] = {
        bale_build_range(in, all, axis, 0, change->position),
        fresh->shape.ndim == shape.ndim - 1 ? bale_build_expand(in, fresh, bale_axis_set(axis))
                                            : fresh,
        bale_build_range(in, all, axis, change->position + change->removed, INT64_MAX)};
    all = bale_build_concatenate(in, pieces, 3, axis);
    const int64_t layer = bale_volume(shape.ndim - 1, shape.length + 1);
    if (axis == 0)
        replace_range(in, variable, change->position * layer, change->removed * layer, added,
                      &all->shape);
    else
        bale_replace_composite(in, variable, taken_from(in, (bale_array *[]){old, added}, 2, all));
}

static bool fits(const bale_composite *self) {
    const bale_array *values = self->array.inputs[0], *offsets = self->array.inputs[1];
    return self->array.dtype->kind == 'T' && values->dtype == BALE_UINT8 &&
           values->shape.ndim == 1 && offsets->dtype == BALE_INT64 && offsets->shape.ndim == 1 &&
           bale_row_count(offsets) == bale_array_size(&self->array) &&
           (uint64_t)self->facts[LONGEST] <= (uint64_t)bale_array_size(values);
}

static bale_status plan(bale_array **result, bale_job *job, bale_array *node,
                        const bale_box *needed) {
    (void)result, (void)node, (void)needed;
    return BALE_FAIL(
        job->error, BALE_ERROR_TYPE,
        "the strings have no fixed width; convert them to one, or use bale_read_strings");
}

const bale_composite_type bale_text_type = {
    {"text", .describe = bale_composite_describe, .unpack = unpack,
     .operation = &(const bale_operation){NULL, plan}, .composite = true},
    {{"utf8", {"values", "offsets"}}},
    .fits = fits,
    .select = select_strings,
    .assign = assign,
    .splice = splice};
