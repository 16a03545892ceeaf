#include "graph/builder.h"

#include "array/constant.h"

static bale_array **next_slot(bale_builder *builder) {
    builder->made[builder->count] = NULL;
    return &builder->made[builder->count++];
}

bale_array *bale_build(bale_builder *builder, bale_op op, bale_array *a, bale_array *b,
                       bale_array *c) {
    bale_array **slot = next_slot(builder);
    if (builder->status == BALE_OK)
        builder->status = bale_graph_apply(slot, op, (bale_array *[]){a, b, c}, builder->error);
    return *slot;
}

bale_array *bale_build_cast(bale_builder *builder, bale_array *array, const bale_dtype *dtype) {
    bale_array **slot = next_slot(builder);
    if (builder->status == BALE_OK)
        builder->status = bale_graph_cast(slot, array, dtype, builder->error);
    return *slot;
}

bale_array *bale_build_number(bale_builder *builder, bale_number number) {
    bale_array **slot = next_slot(builder);
    if (builder->status == BALE_OK)
        builder->status = bale_weak_new(slot, builder->context, number, builder->error);
    return *slot;
}

bale_status bale_build_finish(bale_array **result, bale_builder *builder, bale_array *array) {
    if (builder->status == BALE_OK)
        *result = bale_retain(array);
    while (builder->count > 0)
        bale_release(builder->made[--builder->count]);
    return builder->status;
}
