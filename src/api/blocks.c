#include "ops/blocks/blocks.h"

#include "api/api.h"
#include "base/text.h"
#include "function/udf.h"
#include "kinds/dispatch.h"

bale_status bale_parse_boundary(bale_boundary *boundary, const char *name, bale_error *error) {
    static const char *const names[] = {"reflect", "mirror", "nearest", "wrap", "constant", "none"};
    BALE_REQUIRE(boundary, error);
    BALE_REQUIRE(name, error);
    int choice;
    BALE_TRY(bale_parse_choice(&choice, name, names, BALE_COUNT(names), "boundary rule", error));
    *boundary = (bale_boundary)choice;
    return BALE_OK;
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
    for (int i = 0; snapshots && i < count; i++)
        snapshots[i] = inputs && inputs[i]
                           ? bale_build_snapshot(&in, inputs[i])
                           : BALE_REFUSE(&in, BALE_ERROR_VALUE, "input %d is null", i);
    for (int i = 0; snapshots && i < count; i++)
        bale_require_dense(&in, snapshots[i]);
    bale_array *values = bale_build_blocks(&in, function, snapshots, count, &options);
    *node = bale_as_block_node(values);
    BALE_TRY(bale_hand_out_built(result, &in, values, "map_blocks"));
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
