/* An operand that a formula reads many times over is decoded once, into an intermediate. */
#include "ops/reshape/shapes.h"
#include "plan/relayout.h"

static void needs(bale_box *part, const bale_array *node, int index, const bale_box *box) {
    (void)node, (void)index;
    *part = *box;
}

static bale_status plan(bale_array **result, bale_job *job, bale_array *node,
                        const bale_box *needed) {
    return bale_relayout(result, job, node->inputs[0], needed, NULL, (bale_reason){0});
}

static const bale_kind reuse_kind = {"lazy", .operation = &(const bale_operation){needs, plan}};

/* Raw memory and pack are read about as fast as a copy would be. */
static bool is_cheap(bale_array *array) {
    bale_traits traits = {0};
    array = bale_root_of(array);
    if (bale_is_stored(array))
        bale_array_traits(&traits, array);
    return array->uniform || traits.memory.data || traits.grain;
}

bale_array *bale_build_reused(bale_builder *in, bale_array *array, int64_t times) {
    if (!bale_build_ok(in) || (double)times < BALE_WORTH_A_COPY || bale_array_size(array) == 0 ||
        is_cheap(array))
        return array;
    bale_array *node =
        bale_build_node(in, &reuse_kind, sizeof *node, array->dtype, &array->shape, &array, 1);
    if (!node)
        return bale_build_nothing(in);
    node->layout = array->layout;
    return node;
}
