#include "kinds/parts.h"

#include "array/compressed.h"
#include "kinds/dispatch.h"
#include "mutate/change.h"
#include "ops/barrier.h"
#include "ops/reshape/shapes.h"
#include "ops/segment/rows.h"

/* A 1-D part is laid out for at least this many elements, since it may grow. */
enum { LEAST_LENGTH = 1 << 16 };

static bale_status no_lock(void **lock, bale_home *home, bale_error *error) {
    (void)lock, (void)home, (void)error;
    return BALE_OK;
}

static void leave(bale_home *home) { (void)home; }

/* An editor never commits. With a home, its chunks stay in their file. */
static bale_array *editor_of(bale_builder *in, bale_array *part, bool in_file) {
    static const bale_home file = {"", .lock = no_lock, .destroy = leave};
    bale_array *editor =
        BALE_MAKE(in, bale_variable_new(&in->next, (bale_state){bale_retain(part), NULL},
                                        in_file ? (bale_home *)&file : NULL, false, in->error));
    if (bale_build_ok(in))
        bale_build_note(in, bale_variable_begin(editor, in->error));
    return editor;
}

/* Other programs read no file of parts, so it can keep any codec of the part that it follows. */
static bale_status plan_part(bale_chunked *plan, const bale_array *model,
                             const bale_storage *storage, bale_destination destination,
                             bale_error *error) {
    const bale_array *array = &plan->array;
    const bale_chunked *chunked = bale_as_chunked(model);
    const bool same = chunked && storage->codec == BALE_CODEC_SAME && !storage->favor;
    BALE_TRY(bale_encoding_resolve(&plan->encoding, storage, chunked ? &chunked->encoding : NULL,
                                   array->dtype, array->shape.ndim,
                                   destination == BALE_TO_FRAME && !same, error));
    bale_settings settings;
    bale_context_settings(&settings, array->context);
    bale_extents room = array->shape;
    if (room.ndim == 1)
        room.length[0] = bale_max(room.length[0], LEAST_LENGTH);
    bale_layout layout;
    BALE_TRY(bale_layout_choose(&layout, &settings, &room, array->dtype->size, storage, NULL, NULL,
                                error));
    bale_encoding_fit(&plan->encoding, storage, array->dtype, layout.block_items);
    return bale_layout_like(&plan->layout, &layout, &array->shape, array->dtype->size, error);
}

static bale_array *empty_part(bale_builder *in, bale_array *values, const bale_array *model,
                              const bale_storage *storage, bale_container where) {
    bale_file *file = where.file;
    bale_chunked plan = {{.context = in->context, .dtype = values->dtype, .shape = values->shape}};
    if (!BALE_STEP(in, plan_part(&plan, model, storage,
                                 file ? where.type->destination : BALE_TO_MEMORY, in->error)))
        return bale_build_nothing(in);
    bale_array *zeros = BALE_MAKE(
        in, file ? where.type->new_part(&in->next, file, &plan, in->error)
                 : bale_compressed_new(&in->next, in->context, values->dtype, &values->shape,
                                       &plan.layout, &plan.encoding, in->error));
    return editor_of(in, zeros, file);
}

static bale_array *store_part(bale_builder *in, bale_array *values, const bale_array *model,
                              const bale_storage *storage, bale_container where) {
    bale_array *editor = empty_part(in, values, model, storage, where);
    if (bale_build_ok(in))
        bale_build_note(in, bale_write_box(editor, NULL, values, in->error));
    return bale_build_snapshot(in, editor);
}

/* What is lossy is for the first part alone. So are the chunks and the blocks, unless all is 1-D.
 */
static bale_storage storage_of_part(const bale_composite *self, int index, bale_storage storage) {
    const bale_form *form = &bale_composite_type_of(&self->array)->forms[self->facts[0]];
    if (index == 0 && form->bit_packed && !bale_storage_has_encoding(&storage))
        storage.codec = BALE_CODEC_PACK;
    if (index == 0)
        return storage;
    storage.codec = storage.codec == BALE_CODEC_ZFP ? BALE_CODEC_AUTO : storage.codec;
    if (self->array.inputs[0]->shape.ndim != 1)
        storage.chunks.ndim = storage.blocks.ndim = 0;
    storage.keep_bits = storage.precision = 0;
    storage.tolerance = storage.rate = 0;
    return storage;
}

bale_array *bale_build_empty_part(bale_builder *in, bale_composite *self, int index,
                                  const bale_storage *given, bale_container where) {
    const bale_storage storage = storage_of_part(self, index, *given);
    return empty_part(in, self->array.inputs[index], self->array.inputs[index], &storage, where);
}

bale_array *bale_build_stored(bale_builder *in, bale_composite *self, const bale_storage *given,
                              bale_container where) {
    bale_array *parts[BALE_MAX_PARTS];
    if (self->array.inputs[0]->shape.ndim == 1 &&
        bale_max(given->chunks.ndim, given->blocks.ndim) > 1)
        return BALE_REFUSE(in, BALE_ERROR_VALUE,
                           "a %s array is stored as 1-D parts, so its chunks and blocks take one "
                           "length each, which counts the elements of a part",
                           self->array.kind->name);
    for (int i = 0; i < self->array.input_count; i++) {
        const bale_storage storage = storage_of_part(self, i, *given);
        parts[i] = store_part(in, self->array.inputs[i], self->array.inputs[i], &storage, where);
    }
    return bale_build_composite(in, bale_composite_type_of(&self->array), self, parts);
}

static bale_container container_of(bale_array *variable) {
    const bale_home *home = bale_variable_home(variable);
    const bale_array *first = bale_variable_pending(variable)->version->inputs[0];
    return home ? (bale_container){home->container, home->container->file_of(first)}
                : (bale_container){0};
}

bale_array *bale_build_part_editor(bale_builder *in, bale_array *variable, int index) {
    bale_array *part = bale_variable_pending(variable)->version->inputs[index];
    const bale_container where = container_of(variable);
    if (!where.file && part->kind != &bale_compressed_kind)
        part = store_part(in, part, part, &(bale_storage){BALE_CODEC_SAME}, where);
    return editor_of(in, part, where.file);
}

/* What both have in common is written in place, which moves nothing. */
bale_array *bale_build_spliced_part(bale_builder *in, bale_array *variable, int index,
                                    const bale_splice *splice) {
    bale_array *editor = bale_build_part_editor(in, variable, index);
    const int axis = splice->axis;
    const int64_t added = splice->rows->shape.length[axis],
                  common = bale_min(added, splice->removed);
    int64_t start[BALE_MAX_DIMS] = {0};
    start[axis] = splice->position;
    bale_array *first = bale_build_range(in, splice->rows, axis, 0, common),
               *rest = bale_build_range(in, splice->rows, axis, common, added);
    if (bale_build_ok(in) && bale_array_size(first))
        bale_build_note(in, bale_write_box(editor, start, first, in->error));
    if (bale_build_ok(in) && added > common)
        bale_build_note(in, bale_open_gap(editor, axis, splice->position + common, added - common,
                                          rest, in->error));
    if (bale_build_ok(in) && splice->removed > common)
        bale_build_note(in, bale_close_gap(editor, axis, splice->position + common,
                                           splice->removed - common, in->error));
    return bale_build_snapshot(in, editor);
}

void bale_splice_rows(bale_builder *in, bale_array **parts, bale_array *variable, int64_t position,
                      int64_t removed, bale_array *rows) {
    const bale_array *old = &bale_build_pending(in, variable)->array;
    const int last = old->input_count - 1;
    bale_array *offsets = old->inputs[last];
    const int64_t start = bale_build_item(in, offsets, position),
                  count = bale_build_item(in, offsets, position + removed) - start;
    if (!bale_build_ok(in))
        return;
    for (int i = 0; i < last; i++)
        parts[i] = bale_build_spliced_part(
            in, variable, i, &(bale_splice){0, start, count, .rows = rows->inputs[i]});
    const int64_t growth = bale_array_size(rows->inputs[0]) - count,
                  moved = growth ? bale_row_count(offsets) - position - removed : 0;
    bale_array *ends[] = {
        BALE_WITH(in, add, bale_build_range(in, rows->inputs[last], 0, 1, INT64_MAX), start),
        BALE_WITH(in, add,
                  bale_build_range(in, offsets, 0, position + removed + 1,
                                   position + removed + 1 + moved),
                  growth)};
    parts[last] =
        bale_build_spliced_part(in, variable, last,
                                &(bale_splice){0, position + 1, removed + moved,
                                               .rows = bale_build_concatenate(in, ends, 2, 0)});
}

bale_array *bale_splice_layers(bale_builder *in, bale_array *variable, const bale_splice *splice) {
    bale_extents shape = bale_build_pending(in, variable)->array.shape;
    const int axis = splice->axis;
    shape.length[axis] = splice->added;
    if (!splice->rows)
        return bale_build_full(in, variable->dtype, &shape, bale_int(0));
    bale_array *rows = bale_kinds_cast(in, splice->rows, variable->dtype);
    if (rows->shape.ndim == shape.ndim - 1)
        rows = bale_kinds_view(in, rows, bale_build_expand(in, rows, bale_axis_set(axis)));
    shape.length[axis] = rows->shape.length[axis];
    if (bale_shape_equal(&shape, &rows->shape))
        return rows;
    return BALE_REFUSE(in, BALE_ERROR_VALUE,
                       "values of shape %s do not go along axis %d of shape %s",
                       bale_format_shape(&splice->rows->shape).text, axis,
                       bale_format_shape(&bale_build_pending(in, variable)->array.shape).text);
}

void bale_replace_composite(bale_builder *in, bale_array *variable, bale_array *composite) {
    bale_state *pending = bale_variable_pending(variable);
    const bale_container where = container_of(variable);
    bale_array *parts[BALE_MAX_PARTS];
    if (!bale_build_ok(in))
        return;
    for (int i = 0; i < composite->input_count; i++) {
        bale_array *part = parts[i] = composite->inputs[i];
        if (where.file ? where.type->file_of(part) != where.file
                       : part->kind != &bale_compressed_kind)
            parts[i] = store_part(in, part, pending->version->inputs[i],
                                  &(bale_storage){BALE_CODEC_SAME}, where);
    }
    composite = bale_build_composite(in, bale_composite_type_of(variable),
                                     (bale_composite *)composite, parts);
    if (bale_build_ok(in)) {
        bale_release(pending->version);
        pending->version = bale_retain(composite);
    }
}
