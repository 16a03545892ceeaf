/* Functions from a caller's LLVM code. */
#include "base/compiler.h"
#include "base/error.h"
#include "function/signature.h"
#include "function/udf.h"

bale_status bale_load_module(bale_code **code, const bale_module_request *request, bool one,
                             bale_error *error) {
    const bale_plugin *plugin;
    BALE_TRY(bale_compiler_load(&plugin, error));
    BALE_TRY(plugin->load(code, request, error));
    if (!one || (*code)->count == 1)
        return BALE_OK;
    char names[600] = "";
    for (int i = 0; i < (*code)->count; i++)
        bale_text_append(names, sizeof names, "%s%s", i ? ", " : "", (*code)->exports[i].name);
    bale_code_release(*code);
    *code = NULL;
    return BALE_FAIL(error, BALE_ERROR_VALUE, "the code has several functions; name one of %s",
                     names);
}

static bool agrees(const bale_export *found, int index, const bale_dtype *expected) {
    const bale_dtype *own = bale_dtype_of_type(found->types[index]);
    return expected == own ||
           (found->signless >> index & 1 && expected->kind == 'u' && expected->size == own->size);
}

bale_status bale_udf_of_export(bale_udf **udf, bale_context *context, bale_code *code, int index,
                               const bale_signature *expected, bale_error *error) {
    const bale_export *found = &code->exports[index];
    bale_signature own = {bale_dtype_of_type(found->types[0]), found->count};
    bool same = !expected || (expected->count == own.count && agrees(found, 0, expected->result));
    for (int i = 0; i < own.count; i++) {
        own.arguments[i] = bale_dtype_of_type(found->types[i + 1]);
        same = same && (!expected || agrees(found, i + 1, expected->arguments[i]));
    }
    if (!same)
        return BALE_FAIL(error, BALE_ERROR_TYPE, "%s is %s in the code, and not %s", found->name,
                         bale_format_signature(&own).text, bale_format_signature(expected).text);
    BALE_TRY(bale_udf_new(udf, sizeof **udf, context, expected ? expected : &own,
                          &(bale_udf_options){found->name}, error));
    (*udf)->loop = (bale_udf_loop *)found->address;
    (*udf)->plain = found->plain;
    (*udf)->code = bale_code_retain(code);
    return BALE_OK;
}
