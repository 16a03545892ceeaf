/* An operand that a formula reads many times over is decoded once, into an intermediate. */
#include "ops/reshape/shapes.h"
#include "plan/relayout.h"

static void needs(bale_box *part, const bale_array *node, int index, const bale_box *box) {
    (void)node, (void)index;
    *part = *box;
}

static bale_status plan(bale_array **result, bale_job *job, bale_array *node,
                        const bale_box *needed) {
    return bale_relayout(result, job, node->inputs[0], needed, NULL,
                         (bale_reason){"a formula reads it many times over"});
}

static const bale_kind reuse_kind = {"lazy", .operation = &(const bale_operation){needs, plan}};

bale_array *bale_build_reused(bale_builder *in, bale_array *array, int64_t times) {
    if (!bale_build_ok(in) || array->uniform)
        return array;
    const bale_array *root = bale_root_of(array);
    const int size = array->dtype->size;
    /* A formula takes at least two operands. */
    const double cost = bale_is_stored(root) ? bale_reading_cost(root)
                                             : (2 * BALE_NS_READ + BALE_NS_OPERATION) * size;
    bale_access access = bale_access_of(bale_array_size(array), size, cost, (double)times);
    access.rough = true;
    if (!bale_copy_pays(&access, true))
        return array;
    bale_array *node =
        bale_build_node(in, &reuse_kind, sizeof *node, array->dtype, &array->shape, &array, 1);
    if (!node)
        return bale_build_nothing(in);
    node->layout = array->layout;
    return node;
}
