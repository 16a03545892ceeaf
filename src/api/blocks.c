#include "ops/blocks/blocks.h"

#include "api/api.h"
#include "base/text.h"
#include "function/udf.h"
#include "kinds/dispatch.h"
#include "label/handle.h"

bale_status bale_parse_boundary(bale_boundary *boundary, const char *name, bale_error *error) {
    static const char *const names[] = {"reflect", "mirror", "nearest", "wrap", "constant", "none"};
    BALE_REQUIRE(boundary, error);
    BALE_REQUIRE(name, error);
    int choice;
    BALE_TRY(bale_parse_choice(&choice, name, names, BALE_COUNT(names), "boundary rule", error));
    *boundary = (bale_boundary)choice;
    return BALE_OK;
}

/* Those that the inputs share, less the coordinates of axes that go or change their length. What
 * the function computes is unknown, so no attribute stays. */
static bale_labelled labels_of(bale_builder *in, const bale_labelled *inputs, int count,
                               bale_array *values, const bale_block_options *options) {
    if (!bale_build_ok(in))
        return bale_unlabelled(values);
    bale_extents shape = options->shape ? *options->shape : (bale_extents){0};
    for (int i = 0; inputs && i < count; i++)
        (void)bale_shape_broadcast(&shape, &inputs[i].data.values->shape);
    const bale_labelled shared = bale_shared_labels(in, inputs, count, &shape, -1);
    bale_labelled result = shared;
    result.data = (bale_named){shared.data.name, values};
    for (int axis = 0, from = 0; axis < values->shape.ndim; axis++) {
        if (bale_has_axis(options->new_axes, axis))
            continue;
        while (bale_has_axis(options->drop_axes, from))
            from++;
        result.data.dims[axis] = shared.data.dims[from++];
    }
    bale_drop_misfits(in, &result);
    if (options->new_axes || options->drop_axes)
        bale_spell_by_position(&result);
    return result;
}

/* Gives the node too, which lives as long as the result; null if that is empty. */
static bale_status map_blocks(bale_array **result, bale_block_node **node, bale_context *context,
                              bale_block_function *function, bale_array *const *inputs, int count,
                              const bale_block_options *given, bale_error *error) {
    const bale_block_options options = given ? *given : (bale_block_options){0};
    bale_builder in = {context, .error = error};
    if (count < 0)
        BALE_REFUSE(&in, BALE_ERROR_VALUE, "the count of inputs is negative");
    bale_array **snapshots = bale_build_memory(&in, count, sizeof *snapshots);
    bale_labelled *operands = bale_build_memory(&in, count, sizeof *operands);
    for (int i = 0; snapshots && operands && i < count; i++) {
        operands[i] =
            inputs && inputs[i]
                ? bale_labelled_operand(&in, inputs[i])
                : bale_unlabelled(BALE_REFUSE(&in, BALE_ERROR_VALUE, "input %d is null", i));
        bale_require_dense(&in, snapshots[i] = operands[i].data.values);
    }
    bale_array *values = bale_build_blocks(&in, function, snapshots, count, &options);
    *node = bale_as_block_node(values);
    const bale_labelled made = labels_of(&in, operands, count, values, &options);
    BALE_TRY(bale_hand_out_labelled(result, &in, &made, false, "map_blocks"));
    if (*node)
        (*node)->options.release = options.release;
    else if (options.release)
        options.release(options.user);
    return BALE_OK;
}

bale_status bale_map_blocks(bale_array **result, bale_context *context,
                            bale_block_function *function, bale_array *const *inputs, int count,
                            const bale_block_options *options, bale_error *error) {
    BALE_OUTPUT(result, error);
    BALE_REQUIRE(context, error);
    BALE_REQUIRE(function, error);
    BALE_TRY(BALE_CHECK_RESERVED(bale_block_options, options, 1, error));
    return map_blocks(result, &(bale_block_node *){NULL}, context, function, inputs, count, options,
                      error);
}

bale_status bale_map_blocks_llvm(bale_array **result, bale_context *context, const void *code,
                                 size_t size, const char *name, bale_array *const *inputs,
                                 int count, const bale_block_options *options, bale_error *error) {
    BALE_OUTPUT(result, error);
    BALE_REQUIRE(context, error);
    BALE_REQUIRE(code, error);
    BALE_TRY(BALE_CHECK_RESERVED(bale_block_options, options, 1, error));
    bale_code *module = NULL;
    bale_block_node *node;
    BALE_TRY(bale_load_module(&module, &(bale_module_request){code, size, name, .blocks = true},
                              true, error));
    const bale_status status =
        map_blocks(result, &node, context, (bale_block_function *)module->exports->address, inputs,
                   count, options, error);
    if (status == BALE_OK && node)
        node->code = module;
    else
        bale_code_release(module);
    return status;
}
