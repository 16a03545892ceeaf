#include "graph/builder.h"

#include "array/constant.h"
#include "base/memory.h"
#include "base/number.h"
#include "graph/arrange.h"
#include "graph/convert.h"

#include <limits.h>

enum { MEMORY_HEADER = 64 };

static bale_array **slot(bale_builder *in, int index) {
    return index < BALE_COUNT(in->made) ? &in->made[index]
                                        : &in->more[index - BALE_COUNT(in->made)];
}

bale_array *bale_build_adopt(bale_builder *in, bool made) {
    if (made && in->tally.call && in->next->references == 1)
        in->next->tally = in->tally;
    if (made && in->count >= BALE_COUNT(in->made) &&
        !BALE_STEP(in, BALE_RESERVE(in->more, in->context, in->count, in->error)))
        bale_release(in->next);
    else if (made)
        return *slot(in, in->count++) = in->next;
    in->nothing =
        (bale_array){.context = in->context, .kind = &bale_elementwise_kind, .dtype = BALE_INT64};
    return &in->nothing;
}

bale_status bale_build_finish(bale_array **result, bale_builder *in, bale_array *array) {
    if (result && bale_build_ok(in))
        *result = bale_retain(array);
    for (void **memory; (memory = in->memory); bale_free(memory))
        in->memory = *memory;
    bale_moment_end(&in->moment);
    /* The list goes before the last array, which may be what keeps the context alive. */
    for (; in->count > BALE_COUNT(in->made); in->count--)
        bale_release(*slot(in, in->count - 1));
    bale_free(in->more);
    in->more = NULL;
    while (in->count > 0)
        bale_release(in->made[--in->count]);
    return in->status;
}

void *bale_build_memory(bale_builder *in, int64_t count, size_t size) {
    uint8_t *bytes = NULL;
    if (!BALE_STEP(in, BALE_NEW(bytes, in->context,
                                bale_size_add(bale_size_mul(count, (int64_t)size), MEMORY_HEADER),
                                in->error)))
        return NULL;
    *(void **)bytes = in->memory;
    in->memory = (void **)bytes;
    return bytes + MEMORY_HEADER;
}

void *bale_build_node(bale_builder *in, const bale_kind *kind, size_t size, const bale_dtype *dtype,
                      const bale_extents *shape, bale_array *const *inputs, int64_t count) {
    bale_extents checked;
    for (int64_t i = 0; i < count; i++)
        if (inputs[i]->context != in->context)
            BALE_REFUSE(in, BALE_ERROR_VALUE, "the operands belong to different contexts");
    if (count > INT_MAX)
        BALE_REFUSE(in, BALE_ERROR_VALUE, "the limit is 2**31 operands");
    if (!BALE_STEP(in,
                   bale_shape_make(&checked, shape->ndim, shape->length, dtype->size, in->error)))
        return NULL;
    const size_t list = (size_t)count * sizeof *inputs;
    bale_array *node = in->next =
        bale_array_new(in->context, kind, size + list, dtype, &checked, in->error);
    if (node && count)
        bale_array_set_inputs(node, memcpy((char *)node + size, inputs, list), (int)count);
    BALE_MAKE(in, node ? BALE_OK : BALE_ERROR_MEMORY);
    return bale_build_ok(in) ? node : NULL;
}

bale_array *bale_build(bale_builder *in, bale_op op, bale_array *a, bale_array *b, bale_array *c) {
    return BALE_MAKE(in, bale_graph_apply(&in->next, op, (bale_array *[]){a, b, c}, in->error));
}

bale_array *bale_build_cast(bale_builder *in, bale_array *array, const bale_dtype *dtype) {
    return BALE_MAKE(in, bale_graph_cast(&in->next, array, dtype, in->error));
}

bale_array *bale_build_snapshot(bale_builder *in, bale_array *array) {
    return BALE_MAKE(in, bale_array_snapshot_at(&in->next, array, &in->moment, in->error));
}

bale_array *bale_build_number(bale_builder *in, bale_number number) {
    return BALE_MAKE(in, bale_weak_new(&in->next, in->context, number, in->error));
}

bale_array *bale_build_full(bale_builder *in, const bale_dtype *dtype, const bale_extents *shape,
                            bale_number value) {
    bale_extents checked;
    if (!BALE_STEP(in,
                   bale_shape_make(&checked, shape->ndim, shape->length, dtype->size, in->error)))
        return bale_build_nothing(in);
    return BALE_MAKE(in,
                     bale_constant_of(&in->next, in->context, dtype, &checked, value, in->error));
}

bale_array *bale_build_own(bale_builder *in, bale_op op, bale_array *array,
                           const bale_dtype *dtype) {
    return BALE_MAKE(in, bale_graph_node(&in->next, op, dtype, &array, 1, in->error));
}

bale_array *bale_build_keys(bale_builder *in, bale_op op, bale_array *array) {
    array = bale_is_small_float(array->dtype) ? bale_build_working(in, array) : array;
    if (!bale_kernels_for(BALE_ISA_SCALAR)->key[array->dtype->type])
        return bale_build_unsupported(in, array->dtype);
    const bale_dtype *dtype = array->dtype->size == 8 ? BALE_UINT64 : BALE_UINT32;
    return array->dtype == dtype ? array : bale_build_own(in, op, array, dtype);
}

bale_array *bale_build_require(bale_builder *in, bale_array *values, bale_array *condition,
                               const bale_refusal *refusal) {
    bale_array *guard = bale_build_own(in, BALE_OP_REQUIRE, condition, BALE_BOOL);
    if (bale_build_ok(in))
        ((bale_elementwise *)guard)->refusal = refusal;
    return BALE_WHERE(in, guard, values, values);
}

bale_array *bale_build_counter(bale_builder *in, int64_t count, int axis, int ndim) {
    bale_array *counter = BALE_MAKE(in, bale_counter_new(&in->next, in->context, count, in->error));
    return bale_build_align(in, counter, axis, ndim);
}

bale_array *bale_build_fold(bale_builder *in, bale_statistic statistic, bale_array *array,
                            bale_axes axes, const bale_dtype *dtype, double correction) {
    const bale_kernels *kernels = bale_kernels_for(BALE_ISA_SCALAR);
    const bale_reducer *reducer =
        &kernels->reducer[statistic][bale_working_dtype(array->dtype)->type];
    if (!reducer->rows)
        return bale_build_unsupported(in, array->dtype);
    if (!kernels->cast[reducer->state][dtype->type])
        return bale_build_cast(in,
                               bale_build_fold(in, statistic, array, axes,
                                               bale_dtype_of_type(reducer->state), correction),
                               dtype);
    array = bale_build_working(in, array);
    const bale_extents shape = bale_shape_reduced(&array->shape, axes);
    bale_reduction *node =
        bale_build_node(in, &bale_reduction_kind, sizeof *node, dtype, &shape, &array, 1);
    if (!node)
        return bale_build_nothing(in);
    node->statistic = statistic;
    node->axes = axes;
    node->correction = correction;
    node->array.uniform = array->uniform;
    return &node->array;
}
