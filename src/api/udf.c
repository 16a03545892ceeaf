/* Making scalar functions, applying them, and keeping them in libraries. */
#include "function/udf.h"

#include "api/call/call.h"
#include "function/registry.h"
#include "function/signature.h"
#include "graph/udf_rules.h"
#include "kinds/dispatch.h"
#include "label/labelled.h"

_Static_assert(BALE_MAX_ARGUMENTS <= BALE_MAX_OPERANDS, "a formula holds a function's operands");

bale_status bale_udf_from_pointer(bale_udf **udf, bale_context *context, const char *signature,
                                  void (*function)(void), const bale_udf_options *options,
                                  bale_error *error) {
    BALE_OUTPUT(udf, error);
    BALE_REQUIRE(context, error);
    BALE_REQUIRE(signature, error);
    BALE_REQUIRE(function, error);
    BALE_TRY(BALE_CHECK_RESERVED(bale_udf_options, options, 1, error));
    bale_signature types;
    BALE_TRY(bale_parse_signature(&types, signature, error));
    return bale_udf_of_pointer(udf, context, &types, function, options, error);
}

bale_status bale_udf_from_loop(bale_udf **udf, bale_context *context, const char *signature,
                               bale_udf_loop *loop, const bale_udf_options *options,
                               bale_error *error) {
    BALE_OUTPUT(udf, error);
    BALE_REQUIRE(context, error);
    BALE_REQUIRE(signature, error);
    BALE_REQUIRE(loop, error);
    BALE_TRY(BALE_CHECK_RESERVED(bale_udf_options, options, 1, error));
    bale_signature types;
    BALE_TRY(bale_parse_signature(&types, signature, error));
    BALE_TRY(bale_udf_new(udf, sizeof **udf, context, &types, options, error));
    (*udf)->loop = loop;
    return BALE_OK;
}

bale_status bale_udf_from_llvm(bale_udf **udf, bale_context *context, const void *code, size_t size,
                               const char *name, const char *signature, bale_error *error) {
    BALE_OUTPUT(udf, error);
    BALE_REQUIRE(context, error);
    BALE_REQUIRE(code, error);
    bale_signature types;
    if (signature)
        BALE_TRY(bale_parse_signature(&types, signature, error));
    bale_code *module = NULL;
    BALE_TRY(bale_load_module(&module, &(bale_module_request){code, size, name}, true, error));
    const bale_status status =
        bale_udf_of_export(udf, context, module, 0, signature ? &types : NULL, error);
    bale_code_release(module);
    return status;
}

bale_status bale_udf_generic(bale_udf **udf, bale_context *context, int count,
                             bale_udf_chooser *choose, const bale_udf_options *options,
                             bale_error *error) {
    BALE_OUTPUT(udf, error);
    BALE_REQUIRE(context, error);
    BALE_REQUIRE(choose, error);
    BALE_TRY(BALE_CHECK_RESERVED(bale_udf_options, options, 1, error));
    if (count < 1 || count > BALE_MAX_ARGUMENTS)
        return BALE_FAIL(error, BALE_ERROR_VALUE,
                         "a scalar function has from 1 to %d arguments, not %d", BALE_MAX_ARGUMENTS,
                         count);
    BALE_TRY(bale_udf_new(udf, sizeof **udf, context, &(bale_signature){.count = count}, options,
                          error));
    (*udf)->choose = choose;
    return BALE_OK;
}

typedef struct application {
    bale_formula formula;
    bale_udf *udf;
} application;

static bale_array *apply(bale_builder *in, const bale_formula *formula,
                         bale_array *const *operands) {
    return bale_build_udf(in, ((const application *)formula)->udf, operands);
}

static bale_array *call_on_values(bale_builder *in, bale_udf *udf, const bale_argument *arguments,
                                  int64_t count) {
    const int wanted = udf->signature.count;
    if (count != wanted)
        return BALE_REFUSE(in, BALE_ERROR_TYPE, "it takes %d argument%s, not %lld", wanted,
                           wanted == 1 ? "" : "s", (long long)count);
    bale_array *operands[BALE_MAX_ARGUMENTS];
    for (int i = 0; i < wanted; i++) {
        if (arguments[i].name)
            BALE_REFUSE(in, BALE_ERROR_TYPE, "it takes no keywords, such as '%.100s'",
                        arguments[i].name);
        if (arguments[i].type == BALE_ARGUMENT_NONE)
            BALE_REFUSE(in, BALE_ERROR_TYPE, "argument %d is missing", i + 1);
        operands[i] = bale_as_operand(in, &arguments[i]);
    }
    const application self = {{apply, operands, wanted}, udf};
    return bale_build_ok(in) ? bale_kinds_map(in, &self.formula) : bale_build_nothing(in);
}

bale_labelled bale_call_udf(bale_builder *in, bale_udf *udf, const bale_argument *arguments,
                            int64_t count) {
    bale_array *values = call_on_values(in, udf, arguments, count);
    return bale_build_ok(in) && bale_arguments_may_have_labels(arguments, count)
               ? bale_label_elementwise(in, arguments, (int)count, values, "")
               : bale_unlabelled(values);
}

bale_status bale_udf_apply(bale_array **result, bale_udf *udf, bale_array *const *operands,
                           int count, bale_error *error) {
    BALE_OUTPUT(result, error);
    BALE_REQUIRE(udf, error);
    bale_argument arguments[BALE_MAX_ARGUMENTS] = {{BALE_ARGUMENT_NONE}};
    for (int i = 0; operands && i < count && i < BALE_MAX_ARGUMENTS; i++)
        if (operands[i])
            arguments[i] = (bale_argument){BALE_ARGUMENT_ARRAY, .array = operands[i]};
    bale_builder in = {udf->context, .error = error};
    const bale_labelled made = bale_call_udf(&in, udf, arguments, count);
    return bale_hand_out_labelled(result, &in, &made, false, udf->name);
}

bale_status bale_register(bale_context *context, const char *name, bale_udf *udf,
                          bale_error *error) {
    BALE_REQUIRE(context, error);
    BALE_REQUIRE(name, error);
    BALE_REQUIRE(udf, error);
    bale_registration *list = NULL;
    const bale_status status = bale_registration_add(&list, context, name, udf, error);
    bale_registry_enter(context, list);
    return BALE_EXPLAIN(status, error, "register");
}

bale_status bale_register_llvm(bale_context *context, const char *library, const void *code,
                               size_t size, bale_error *error) {
    BALE_REQUIRE(context, error);
    BALE_REQUIRE(library, error);
    BALE_REQUIRE(code, error);
    bale_code *module = NULL;
    bale_registration *list = NULL;
    bale_status status =
        bale_load_module(&module, &(bale_module_request){code, size}, false, error);
    for (int i = 0; status == BALE_OK && i < module->count; i++) {
        char name[2 * BALE_NAME_SIZE] = "";
        bale_text_append(name, sizeof name, "%s.%s", library, module->exports[i].name);
        bale_udf *udf = NULL;
        status = bale_udf_of_export(&udf, context, module, i, NULL, error);
        if (status == BALE_OK)
            status = bale_registration_add(&list, context, name, udf, error);
        bale_udf_release(udf);
    }
    if (status == BALE_OK)
        bale_registry_enter(context, list);
    else
        bale_registration_free(list);
    bale_code_release(module);
    return BALE_EXPLAIN(status, error, "library %.100s", library);
}

bale_status bale_unregister(bale_context *context, const char *name, bale_error *error) {
    BALE_REQUIRE(context, error);
    BALE_REQUIRE(name, error);
    return bale_registry_remove(context, name)
               ? BALE_OK
               : BALE_FAIL(error, BALE_ERROR_KEY, "nothing is registered as '%.100s'", name);
}

bale_status bale_lookup(bale_udf **udf, bale_context *context, const char *name,
                        bale_error *error) {
    BALE_OUTPUT(udf, error);
    BALE_REQUIRE(context, error);
    BALE_REQUIRE(name, error);
    *udf = bale_registry_find(context, name);
    return *udf ? BALE_OK
                : BALE_FAIL(error, BALE_ERROR_KEY, "no function is registered as '%.100s'", name);
}
