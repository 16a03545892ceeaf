#include "mutate/materialize.h"

#include "array/balanced.h"
#include "array/compressed.h"
#include "array/overlay.h"
#include "base/error.h"
#include "graph/arrange.h"
#include "mutate/change.h"
#include "plan/rewrite/transpose.h"

/* Whether the values are a concatenation of arrays whose blocks line up with the variable's, and
 * that fill its chunks well enough to be written one by one, or of such concatenations. Their
 * blocks are then copied. */
static bool is_made_of_blocks(const bale_layout *layout, const bale_array *values, int depth) {
    const bale_chunked *stored = bale_as_chunked(values);
    const int axis = depth < BALE_MAX_DIMS ? bale_joined_axis(values) : -1;
    if (stored)
        return memcmp(stored->layout.block, layout->block, sizeof layout->block) == 0;
    for (int i = 0; axis >= 0 && i < values->input_count; i++) {
        const int64_t length = values->inputs[i]->shape.length[axis];
        const bool whole = length % layout->chunk[axis] == 0 ||
                           (length % layout->block[axis] == 0 && 2 * length >= layout->chunk[axis]);
        if (!is_made_of_blocks(layout, values->inputs[i], depth + 1) ||
            (i < values->input_count - 1 && !whole))
            return false;
    }
    return axis >= 0;
}

/* Whether the values join files of other formats whose chunks are long on the joined axis, such as
 * years of NetCDF. No one grid of tasks fits those once a leap year has shifted them. One by one,
 * each chunk is decoded once, and at most one file is rearranged at a time. The blocks at the seams
 * are then written twice, so they must be few, and exact. */
static bool has_long_chunks(const bale_chunked *target, const bale_array *values) {
    enum { LEAST_LAYERS = 8, LONG = 8 };
    const int axis = bale_joined_axis(values);
    const bale_layout *model = values->layout;
    return model && model->foreign && model->block[axis] >= LONG &&
           target->encoding.codec != BALE_CODEC_ZFP && target->encoding.tolerance == 0 &&
           values->shape.length[axis] / values->input_count >=
               LEAST_LAYERS * target->layout.block[axis];
}

/* One job of a fill. */
typedef bale_status piece_visitor(void *user, bale_array *variable, const int64_t *start,
                                  bale_array *values, bale_error *error);

static bale_status visit_parts(piece_visitor *visit, void *user, bale_array *variable,
                               const int64_t *origin, bale_array *values, bale_error *error) {
    const int axis = bale_joined_axis(values);
    if (axis < 0)
        return visit(user, variable, origin, values, error);
    int64_t start[BALE_MAX_DIMS];
    memcpy(start, origin, sizeof start);
    for (int i = 0; i < values->input_count; start[axis] += values->inputs[i++]->shape.length[axis])
        BALE_TRY(visit_parts(visit, user, variable, start, values->inputs[i], error));
    return BALE_OK;
}

static bale_status visit_pieces(piece_visitor *visit, void *user, bale_array *variable,
                                bale_array *values, bale_error *error) {
    const bale_chunked *target = (bale_chunked *)bale_variable_pending(variable)->version;
    bale_builder in = {values->context, .error = error};
    values = bale_push_down_transpose(&in, values);
    if (bale_build_ok(&in))
        bale_build_note(&in, bale_joined_axis(values) >= 0 &&
                                     (is_made_of_blocks(&target->layout, values, 0) ||
                                      has_long_chunks(target, values))
                                 ? visit_parts(visit, user, variable, bale_origin, values, error)
                                 : visit(user, variable, NULL, values, error));
    return bale_build_finish(NULL, &in, NULL);
}

static bale_status write_piece(void *user, bale_array *variable, const int64_t *start,
                               bale_array *values, bale_error *error) {
    (void)user;
    return bale_write_box(variable, start, values, error);
}

static bale_status explain_piece(void *explanation, bale_array *variable, const int64_t *start,
                                 bale_array *values, bale_error *error) {
    return bale_explain_each(explanation, &(bale_fill){variable, values}, 1, start, error);
}

bale_status bale_materialize_fill(bale_array *variable, bale_array *values, bale_error *error) {
    return visit_pieces(write_piece, NULL, variable, values, error);
}

bale_status bale_materialize_explain(struct bale_explanation *explanation, bale_array *variable,
                                     bale_array *values, bale_error *error) {
    return visit_pieces(explain_piece, explanation, variable, values, error);
}

bale_status bale_materialize_choose(bale_chunked *plan, const bale_array *model,
                                    const bale_storage *storage, bale_destination destination,
                                    bale_error *error) {
    const bale_dtype *dtype = plan->array.dtype;
    const bale_extents *shape = &plan->array.shape;
    bale_settings settings;
    bale_context_settings(&settings, model->context);
    BALE_TRY(bale_encoding_resolve(&plan->encoding, storage, bale_shown_encoding(model), dtype,
                                   shape->ndim, destination == BALE_TO_FRAME, error));
    if (destination == BALE_TO_BALE)
        BALE_TRY(bale_layout_balanced(&plan->layout, &settings, shape, dtype->size, storage,
                                      model->layout, error));
    else
        BALE_TRY(bale_layout_choose(&plan->layout, &settings, shape, dtype->size, storage,
                                    model->layout, NULL, error));
    if (destination == BALE_TO_MEMORY && !storage->chunks.ndim && !storage->blocks.ndim &&
        !storage->favor && storage->codec != BALE_CODEC_ZFP &&
        bale_shape_equal(shape, &model->shape))
        BALE_TRY(bale_transpose_layout(&plan->layout, model, &settings, dtype->size, error));
    bale_encoding_fit(&plan->encoding, storage, dtype, plan->layout.block_items);
    return BALE_OK;
}

bale_status bale_materialize_zeros(bale_array **variable, const bale_chunked *plan,
                                   bale_error *error) {
    const bale_array *like = &plan->array;
    bale_state zeros = {0};
    BALE_TRY(bale_compressed_new(&zeros.version, like->context, like->dtype, &like->shape,
                                 &plan->layout, &plan->encoding, error));
    return bale_variable_new(variable, zeros, NULL, false, error);
}

bale_status bale_materialize_end(bale_array **variable, bale_status status, bale_error *error) {
    status = bale_variable_end(*variable, status, error);
    if (status != BALE_OK) {
        bale_release(*variable);
        *variable = NULL;
    }
    return status;
}

bale_status bale_materialize(bale_array **variable, bale_array *source, const bale_storage *storage,
                             bale_error *error) {
    bale_chunked plan = {
        {.context = source->context, .dtype = source->dtype, .shape = source->shape}};
    BALE_TRY(bale_materialize_choose(&plan, source, storage, BALE_TO_MEMORY, error));
    BALE_TRY(bale_materialize_zeros(variable, &plan, error));
    const bale_status status = bale_variable_begin(*variable, error);
    if (status == BALE_OK)
        return bale_materialize_end(variable, bale_materialize_fill(*variable, source, error),
                                    error);
    bale_release(*variable);
    *variable = NULL;
    return status;
}
