#include "ops/barrier.h"

#include "array/strided.h"
#include "base/util.h"
#include "mutate/materialize.h"
#include "ops/reduce/statistics.h"
#include "ops/reshape/shapes.h"
#include "plan/execute.h"

bool bale_build_read(bale_builder *in, void *buffer, bale_array *array) {
    bale_array *target = NULL;
    if (BALE_STEP(in, bale_strided_wrap(&target, in->context, buffer, array->dtype, &array->shape,
                                        &(bale_wrap_options){0}, in->error)))
        bale_build_note(in, bale_exec_write(target, array, NULL, in->error));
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
    return bale_array_size(array)
               ? BALE_MAKE(in, bale_exec_stage(&in->next, array, false, in->error))
               : array;
}

int64_t bale_build_budget(const bale_builder *in) {
    bale_settings settings;
    bale_context_settings(&settings, in->context);
    return settings.memory;
}

bale_array *bale_build_keep(bale_builder *in, bale_array *array) {
    if (bale_array_size(array) * array->dtype->size > bale_build_budget(in) / 32)
        return BALE_MAKE(in, bale_exec_stage(&in->next, array, true, in->error));
    return bale_build_snapshot(
        in, BALE_MAKE(in, bale_materialize(&in->next, array, &(bale_storage){0}, in->error)));
}
