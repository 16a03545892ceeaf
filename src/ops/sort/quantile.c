/* Exact quantiles of slices that a worker can hold. */
#include "ops/sort/quantile.h"

#include "base/util.h"
#include "exec/intermediate.h"
#include "ops/barrier.h"
#include "ops/reduce/statistics.h"
#include "ops/reshape/shapes.h"
#include "ops/sort/compound.h"
#include "plan/planner.h"

/* Past this many quantiles, or below this length, sorting a slice is faster than selecting. */
enum { FEW_QUANTILES = 5, SHORT_SLICE = 32 };

typedef struct selector {
    bale_slices slices;
    const bale_quantile_node *node;
    bale_array *target;
} selector;

bale_box bale_quantile_box(const bale_quantile_node *node, const bale_box *slices) {
    bale_box box = *slices;
    bale_whole_axes(&box, &node->array.shape, node->axes);
    return box;
}

/* The results for one slice lie `apart` bytes from each other. */
static void select_in_slice(uint8_t *results, int64_t apart, const selector *self, uint8_t *keys,
                            void *scratch) {
    const bale_quantile_node *node = self->node;
    const bale_dtype *dtype = node->array.inputs[0]->dtype;
    const bale_key_kernels *kernels = &self->slices.blocking.pass.job->kernels->keys[dtype->type];
    const size_t length = (size_t)self->slices.length;
    const int64_t valid = bale_count_valid(node, kernels, keys, self->slices.length);
    const bool is_void = bale_slice_is_void(node, valid, self->slices.length),
               sorts = node->count > FEW_QUANTILES || length <= SHORT_SLICE;
    if (sorts && !is_void)
        kernels->sort(keys, NULL, length, scratch);
    for (int64_t i = 0; i < node->count; i++, results += apart) {
        if (is_void) {
            bale_store_quantile(results, node, NULL, 0);
            continue;
        }
        const bale_between at = bale_quantile_places(node, i, valid);
        uint64_t pair[2];
        if (sorts) {
            pair[0] =
                dtype->size == 4 ? ((uint32_t *)keys)[at.lower] : ((uint64_t *)keys)[at.lower];
            pair[1] =
                dtype->size == 4 ? ((uint32_t *)keys)[at.upper] : ((uint64_t *)keys)[at.upper];
        } else {
            pair[0] = pair[1] = kernels->select(keys, length, (size_t)at.lower, scratch);
            if (at.upper > at.lower &&
                kernels->count_up_to(keys, length, pair[0]) <= (size_t)at.upper)
                pair[1] = kernels->least_above(keys, length, pair[0]);
        }
        bale_store_quantile(results, node, pair, at.share);
    }
}

static bale_status select_in_task(bale_blocking *blocking, bale_worker_state *local,
                                  const bale_box *box) {
    const selector *self = (selector *)blocking;
    const bale_array *node = &self->node->array;
    const int size = node->dtype->size, key_size = node->inputs[0]->dtype->size;
    const int64_t slice_bytes = self->slices.length * key_size;
    uint8_t *scratch = local->scratch;
    uint8_t *keys = bale_carve(&scratch, self->slices.count * slice_bytes),
            *panel = bale_carve(&scratch, self->slices.panel * slice_bytes);
    uint8_t *results = bale_carve(&scratch, self->slices.count * self->node->count * size);
    bale_slice_buffer buffer;
    BALE_TRY(bale_slices_read(&buffer, &self->slices, local, box, keys));
    const int64_t slices = buffer.outer * buffer.inner;
    for (int64_t first = 0, count; first < slices; first += count) {
        count = buffer.inner == 1
                    ? slices
                    : bale_min(self->slices.panel, buffer.inner - first % buffer.inner);
        if (buffer.inner > 1)
            bale_move_panel(panel, keys, &buffer, first, count, key_size, false);
        for (int64_t i = 0; i < count; i++)
            select_in_slice(results + (first + i) * size, slices * size, self,
                            (buffer.inner > 1 ? panel : keys) + i * slice_bytes, scratch);
    }
    bale_box out = bale_quantile_box(self->node, box);
    const int axis = __builtin_ctz(self->node->axes);
    out.count[axis] = 1;
    bale_span span = bale_dense_span(results, node->shape.ndim, out.count, size);
    out.count[axis] = self->node->count;
    span.strides[axis] = slices * size;
    return bale_intermediate_put(self->target, &out, &span, local->error);
}

static void needs(bale_box *part, const bale_array *node, int index, const bale_box *box) {
    *part = *box;
    bale_whole_axes(part, &node->inputs[index]->shape, ((const bale_quantile_node *)node)->axes);
}

static bale_status select_in_slices(bale_array **result, selector *self) {
    bale_slices *slices = &self->slices;
    const bale_array *node = &self->node->array;
    const int key_size = node->inputs[0]->dtype->size;
    if (!bale_slices_plan(slices,
                          key_size +
                              bale_ceil_div(self->node->count * node->dtype->size, slices->length) -
                              (self->node->count * node->dtype->size <= slices->length / 8),
                          key_size))
        return bale_quantile_long_slices(result, slices, self->node);
    slices->blocking.scratch_bytes =
        slices->length * key_size * (slices->count + slices->panel + 1) +
        slices->count * self->node->count * node->dtype->size;
    bale_box cell = {{0}};
    memcpy(cell.count, slices->task, sizeof cell.count);
    const bale_box part = bale_quantile_box(self->node, &slices->part);
    BALE_TRY(bale_slices_arrange(slices));
    BALE_TRY(bale_plan_result(result, &slices->blocking.pass, node->dtype, &node->shape, &part,
                              bale_quantile_box(self->node, &cell).count));
    self->target = *result;
    return bale_slices_add(slices, sizeof *self);
}

static bale_status plan(bale_array **result, bale_job *job, bale_array *node,
                        const bale_box *needed) {
    selector self = {{{{.name = "select in", .weight = 8}, .visit = select_in_task}},
                     .node = (bale_quantile_node *)node};
    bale_status status = bale_slices_begin(&self.slices, job, node, needed, self.node->axes);
    if (status == BALE_OK)
        status = select_in_slices(result, &self);
    return bale_blocking_end(&self.slices.blocking, status);
}

static const bale_kind quantile_kind = {"lazy", .operation = &(const bale_operation){needs, plan}};

/* `model` has all of a node's own members but the quantiles. There is at least one axis to reduce,
 * and the results for each `q` lie along the first. */
static bale_array *new_quantile(bale_builder *in, bale_array *array,
                                const bale_quantile_node *model, const double *q, bool picks) {
    bale_array *keys = bale_build_keys(in, BALE_OP_KEY, array);
    bale_extents shape = bale_shape_reduced(&array->shape, model->axes);
    shape.length[__builtin_ctz(model->axes)] = model->count;
    if (bale_array_size(array) == 0 || model->count == 0) {
        const bool real = !bale_is_whole(model->array.dtype);
        return bale_build_full(
            in, real || bale_array_size(array) == 0 ? model->array.dtype : BALE_INT64, &shape,
            bale_float(real ? __builtin_nan("") : 0));
    }
    bale_quantile_node *self =
        bale_build_node(in, &quantile_kind, sizeof *self + (size_t)model->count * sizeof *q,
                        picks ? keys->dtype : model->array.dtype, &shape, &keys, 1);
    if (!self)
        return bale_build_nothing(in);
    memcpy(&self->axes, &model->axes, sizeof *self - offsetof(bale_quantile_node, axes));
    memcpy(self->q, q, (size_t)model->count * sizeof *q);
    return picks ? bale_build_own(in, BALE_OP_UNKEY, &self->array, array->dtype) : &self->array;
}

/* Reads the quantiles, and sets the model's method and dtype. */
static const double *read_quantiles(bale_builder *in, bale_quantile_node *model, bool *picks,
                                    const bale_reduce_request *request, bale_quantile_scale scale) {
    const char *method = request->method ? request->method : "linear";
    bale_array *given =
        scale == BALE_PERCENTILE ? BALE_WITH(in, divide, request->q, 100) : request->q;
    /* NumPy takes the extremes as they are if it is asked for them by the integers 0 and 1. */
    if (given->dtype->kind != 'f' && strcmp(method, "linear") == 0)
        method = "lower";
    const double *q = bale_build_values(in, given, BALE_FLOAT64);
    if (!BALE_STEP(in, bale_parse_quantile_method(&model->method, picks, method, in->error)))
        return NULL;
    model->count = bale_array_size(given);
    for (int64_t i = 0; i < model->count; i++)
        if (!(q[i] >= 0 && q[i] <= 1))
            BALE_REFUSE(in, BALE_ERROR_VALUE, "q must be from 0 to %d",
                        scale == BALE_PERCENTILE ? 100 : 1);
    if (*picks)
        model->array.dtype = model->source;
    else if (!request->weak && !bale_is_time(model->source))
        model->array.dtype =
            bale_promote(model->source, given->dtype->kind == 'f' ? given->dtype : BALE_FLOAT64);
    return q;
}

/* Of an array whose working dtype has keys. */
static bale_array *by_keys(bale_builder *in, bale_array *array, const bale_reduce_request *request,
                           bale_quantile_scale scale, bool skips_nans) {
    const bale_dtype *usual = bale_is_whole(array->dtype) ? BALE_FLOAT64 : array->dtype;
    bale_quantile_node model = {{.dtype = usual}, request->axes, bale_median_method,
                                skips_nans,       array->dtype,  .count = 1};
    bool picks = false;
    const double *q =
        request->q ? read_quantiles(in, &model, &picks, request, scale) : &(double){0.5};
    bale_extents shape = request->q ? request->q->shape : (bale_extents){0};
    const bale_extents kept = bale_shape_reduced(&array->shape, request->axes);
    if (request->q && bale_volume_on(kept.ndim, array->shape.length, request->axes) == 0) {
        if (!skips_nans)
            return BALE_REFUSE(in, BALE_ERROR_INDEX,
                               "an axis of the shape %s is empty, so it has no quantile",
                               bale_format_shape(&array->shape).text);
        model.array.dtype = usual;
    }
    if (!bale_build_allows(in, shape.ndim + kept.ndim))
        return bale_build_nothing(in);
    memcpy(shape.length + shape.ndim, kept.length, (size_t)kept.ndim * sizeof(int64_t));
    shape.ndim += kept.ndim;
    if (!model.axes)
        array = bale_build_expand(in, array, model.axes = 1);
    if (!bale_build_ok(in))
        return array;
    const bale_dtype *dtype = model.array.dtype;
    model.array.dtype = bale_working_dtype(dtype);
    model.source = bale_working_dtype(model.source);
    bale_array *results = new_quantile(in, bale_build_working(in, array), &model, q, picks);
    results = bale_is_small_float(dtype) ? bale_build_cast(in, results, dtype) : results;
    return bale_build_reshape(
        in, bale_build_move(in, results, bale_axis_set(__builtin_ctz(model.axes)), 0), &shape);
}

bale_array *bale_build_quantile(bale_builder *in, bale_array *array,
                                const bale_reduce_request *request, bale_quantile_scale scale,
                                bool skips_nans) {
    const bale_dtype *dtype = array->dtype;
    if (dtype->kind == 'c' && scale == BALE_MEDIAN && !skips_nans)
        return bale_array_size(array) ? bale_build_complex_median(in, array, request->axes)
                                      : bale_build_reduce(in, "mean", array, request);
    if (dtype->kind == 'c' || bale_is_opaque(dtype))
        return bale_build_unsupported(in, dtype);
    if (request->q && !bale_is_real(request->q->dtype))
        return BALE_REFUSE(in, BALE_ERROR_TYPE, "q must be real");
    return by_keys(in, array, request, scale, skips_nans);
}
