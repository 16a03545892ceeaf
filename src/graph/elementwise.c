/* Elementwise nodes, and the names of their operations. */
#include "array/constant.h"
#include "base/error.h"
#include "graph/graph.h"

static void destroy(bale_array *array) { bale_udf_release(((bale_elementwise *)array)->udf); }

const bale_kind bale_elementwise_kind = {.name = "lazy", .destroy = destroy};
const bale_kind bale_reduction_kind = {.name = "lazy"};

static const struct {
    const char *name;
    bale_op op;
    int arity;
} functions[] = {
#define X(name, arity, rule) {#name, BALE_OP_##name, arity},
    BALE_FOR_EACH_OP(X)
#undef X
#define X(alias, name) {#alias, BALE_OP_##name, 0},
        BALE_FOR_EACH_ALIAS(X)
#undef X
};

const char *bale_op_name(bale_op op) { return op >= BALE_OP_CAST ? "astype" : functions[op].name; }
int bale_op_arity(bale_op op) { return functions[op].arity; }

bool bale_op_find(bale_op *op, const char *name) {
    for (int i = 0; i < BALE_COUNT(functions); i++) {
        if (*name == *functions[i].name && strcmp(name, functions[i].name) == 0) {
            *op = functions[i].op;
            return true;
        }
    }
    return false;
}

bool bale_function_at(bale_function *function, int index) {
    if (index < 0 || index >= BALE_COUNT(functions))
        return false;
    const bale_op op = functions[index].op;
    *function = (bale_function){functions[index].name, bale_op_name(op), bale_op_arity(op)};
    return true;
}

bale_status bale_graph_node(bale_array **result, bale_op op, const bale_dtype *dtype,
                            bale_array *const *inputs, int count, bale_error *error) {
    bale_extents shape = inputs[0]->shape;
    for (int i = 1; i < count; i++)
        bale_shape_broadcast(&shape, &inputs[i]->shape);
    BALE_TRY(bale_shape_make(&shape, shape.ndim, shape.length, dtype->size, error));
    bale_elementwise *node =
        bale_array_new(inputs[0]->context, &bale_elementwise_kind,
                       sizeof *node + (size_t)count * sizeof *inputs, dtype, &shape, error);
    if (!node)
        return BALE_ERROR_MEMORY;
    node->op = op;
    node->items = op == BALE_OP_CAST && dtype == inputs[0]->dtype ? bale_extract_items : NULL;
    node->array.uniform = true;
    /* The layout to follow is that of the first operand that has to be decoded. */
    for (int i = count - 1; i >= 0; i--) {
        node->inputs[i] = inputs[i];
        if (inputs[i]->layout && bale_shape_equal(&inputs[i]->shape, &shape) &&
            (!inputs[i]->uniform || !node->array.layout))
            node->array.layout = inputs[i]->layout;
        node->array.uniform &= inputs[i]->uniform;
    }
    bale_array_set_inputs(&node->array, node->inputs, count);
    *result = &node->array;
    return BALE_OK;
}

bale_status bale_graph_node_like(bale_array **result, const bale_elementwise *model,
                                 bale_array *const *inputs, bale_error *error) {
    BALE_TRY(bale_graph_node(result, model->op, model->array.dtype, inputs,
                             model->array.input_count, error));
    bale_elementwise *node = (bale_elementwise *)*result;
    node->items = model->items;
    node->udf = model->udf ? bale_udf_retain(model->udf) : NULL;
    node->offset = model->offset;
    node->refusal = model->refusal;
    return BALE_OK;
}

bool bale_does_the_same(const bale_elementwise *a, const bale_elementwise *b) {
    return a->op == b->op && a->items == b->items && a->udf == b->udf && a->offset == b->offset &&
           a->refusal == b->refusal;
}

bale_status bale_graph_truncate(bale_array **result, bale_array *array, int bits,
                                bale_error *error) {
    const bale_dtype *dtype = array->dtype;
    if (!bits || dtype->kind != 'f')
        return bale_graph_cast(result, array, dtype, error);
    const uint64_t kept = UINT64_MAX << (bale_mantissa_bits(dtype) - bits);
    bale_array *mask;
    BALE_TRY(bale_constant_new(&mask, array->context, dtype, &(bale_extents){0}, &kept, error));
    const bale_status status =
        bale_graph_node(result, BALE_OP_TRUNCATE, dtype, (bale_array *[]){array, mask}, 2, error);
    bale_release(mask);
    return status;
}
