#include "ops/barrier.h"

#include "array/strided.h"
#include "base/util.h"
#include "mutate/materialize.h"
#include "ops/reduce/statistics.h"
#include "ops/reshape/shapes.h"
#include "plan/execute.h"

/* Reading an argument, or a few elements, is not worth a mention. */
static void record(bale_builder *in, bale_tally work) {
    static atomic_uint calls;
    if (work.elements <= BALE_RUN)
        return;
    while (!in->tally.call)
        in->tally.call = ++calls;
    in->tally.passes += work.passes;
    in->tally.elements = bale_size_add(in->tally.elements, work.elements);
}

static bale_status barrier(bale_array **result, bale_builder *in, bale_array *array, bool lasting) {
    bale_tally work = {0};
    BALE_TRY(bale_exec_barrier(result, array, lasting, &work, in->error));
    record(in, work);
    return BALE_OK;
}

static bale_array *stage(bale_builder *in, bale_array *array, bool lasting) {
    in->next = NULL;
    return BALE_MAKE(in, barrier(&in->next, in, array, lasting));
}

bool bale_build_read(bale_builder *in, void *buffer, bale_array *array) {
    bale_array *target = NULL;
    if (BALE_STEP(in, bale_strided_wrap(&target, in->context, buffer, array->dtype, &array->shape,
                                        &(bale_wrap_options){0}, in->error)))
        bale_build_note(in, barrier(&target, in, array, false));
    bale_release(target);
    return bale_build_ok(in);
}

void *bale_build_values(bale_builder *in, bale_array *array, const bale_dtype *dtype) {
    void *values = bale_build_memory(in, bale_array_size(array), (size_t)dtype->size);
    return bale_build_read(in, values, bale_build_cast(in, array, dtype)) ? values : NULL;
}

int64_t bale_build_item(bale_builder *in, bale_array *array, int64_t index) {
    int64_t item = 0;
    array = BALE_MAKE(
        in, bale_graph_slice(&in->next, array, &(bale_index){BALE_INDEX_AT, index}, 1, in->error));
    return bale_build_read(in, &item, bale_build_cast(in, array, BALE_INT64)) ? item : 0;
}

bool bale_build_holds(bale_builder *in, bale_array *condition) {
    bool all = true;
    return !bale_build_read(in, &all, bale_build_reduced(in, "all", condition, ~0U)) || all;
}

bale_array *bale_build_extremes(bale_builder *in, bale_array *array) {
    bale_array *both[] = {bale_build_reduced(in, "min", array, ~0U),
                          bale_build_reduced(in, "max", array, ~0U)};
    return bale_build_stage(in, bale_build_stack(in, both, 2, 0));
}

bale_array *bale_build_list(bale_builder *in, const bale_dtype *dtype, const void *data,
                            int64_t count) {
    bale_array *list = BALE_MAKE(
        in, bale_strided_allocate(&in->next, in->context, dtype, &(bale_extents){1, {count}},
                                  &(bale_strided_options){.uninitialized = true}, in->error));
    if (bale_build_ok(in)) {
        bale_traits traits;
        bale_array_traits(&traits, list);
        memcpy(traits.memory.data, data, (size_t)(count * dtype->size));
    }
    return bale_build_snapshot(in, list);
}

bale_array *bale_build_stage(bale_builder *in, bale_array *array) {
    return bale_array_size(array) ? stage(in, array, false) : array;
}

int64_t bale_build_budget(const bale_builder *in) {
    bale_settings settings;
    bale_context_settings(&settings, in->context);
    return settings.memory;
}

bale_array *bale_build_keep(bale_builder *in, bale_array *array) {
    if (bale_array_size(array) * array->dtype->size > bale_build_budget(in) / 32)
        return stage(in, array, true);
    bale_array *kept = bale_build_snapshot(
        in, BALE_MAKE(in, bale_materialize(&in->next, array, &(bale_storage){0}, in->error)));
    if (!bale_is_stored(array))
        record(in, (bale_tally){.passes = 1, .elements = bale_array_size(array)});
    kept->tally = in->tally;
    return kept;
}
