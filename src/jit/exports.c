#include "jit/exports.h"

#include "base/util.h"
#include "jit/emit.h"
#include "jit/foreign.h"

#include <stdlib.h>

static bool has_attribute(LLVMValueRef function, int index, const char *name) {
    return LLVMGetEnumAttributeAtIndex(function, (unsigned)index,
                                       LLVMGetEnumAttributeKindForName(name, strlen(name))) != NULL;
}

/* `index` is 0 for the result, and counts the parameters from 1. False if it is no plain number. */
static bool read_type(bale_export *found, const bale_unit *unit, LLVMValueRef function, int index,
                      LLVMTypeRef type) {
    const bool is_unsigned = has_attribute(function, index, "zeroext");
    found->types[index] = BALE_TYPE_boolean;
    if (type == LLVMInt1TypeInContext(unit->context))
        return true;
    for (bale_type plain = BALE_TYPE_int8; bale_is_plain(plain); plain++) {
        if (bale_emit_type(unit, plain) != type)
            continue;
        const bool whole = plain < BALE_TYPE_float32;
        found->types[index] = plain + (whole && is_unsigned);
        if (whole && !is_unsigned && !has_attribute(function, index, "signext"))
            found->signless |= 1U << index;
        return true;
    }
    return false;
}

static bool read_signature(bale_export *found, const bale_unit *unit, LLVMValueRef function,
                           bool blocks) {
    LLVMTypeRef type = LLVMGlobalGetValueType(function), parameters[BALE_MAX_ARGUMENTS];
    const unsigned count = LLVMCountParamTypes(type);
    if (LLVMIsFunctionVarArg(type) || !count || count > BALE_MAX_ARGUMENTS)
        return false;
    LLVMGetParamTypes(type, parameters);
    if (blocks)
        return LLVMGetReturnType(type) == unit->status && count == 2 &&
               LLVMGetFunctionCallConv(function) == LLVMCCallConv &&
               LLVMGetTypeKind(parameters[0]) == LLVMPointerTypeKind &&
               LLVMGetTypeKind(parameters[1]) == LLVMPointerTypeKind;
    bool plain = read_type(found, unit, function, 0, LLVMGetReturnType(type));
    for (found->count = 0; plain && found->count < (int)count; found->count++)
        plain = read_type(found, unit, function, found->count + 1, parameters[found->count]);
    return plain;
}

/* A bale_udf_loop, into which the optimizer will inline `function`. */
static LLVMValueRef emit_loop(const bale_unit *unit, LLVMValueRef function,
                              const bale_export *found) {
    enum { USER, OUT, ARGUMENTS, COUNT, ERROR, PARAMETERS };
    LLVMBuilderRef builder = unit->builder;
    LLVMTypeRef types[PARAMETERS] = {unit->bytes, unit->bytes, unit->bytes, unit->size,
                                     unit->bytes};
    LLVMValueRef loop = bale_emit_function(unit, types, PARAMETERS);
    bale_emit_attribute(unit, loop, OUT + 1, "noalias");
    bale_emit_attribute(unit, function, (unsigned)LLVMAttributeFunctionIndex, "alwaysinline");
    LLVMValueRef starts[BALE_MAX_ARGUMENTS + 1] = {LLVMGetParam(loop, OUT)};
    for (int i = 0; i < found->count; i++)
        starts[i + 1] = bale_emit_load(unit, unit->bytes,
                                       bale_emit_offset(unit, LLVMGetParam(loop, ARGUMENTS),
                                                        bale_emit_size(unit, i), sizeof(void *)));
    LLVMValueRef index = bale_emit_loop(unit), places[BALE_MAX_ARGUMENTS + 1];
    LLVMValueRef arguments[BALE_MAX_ARGUMENTS];
    for (int i = 0; i <= found->count; i++)
        places[i] = bale_emit_offset(unit, starts[i], index, bale_type_bits(found->types[i]) / 8);
    for (int i = 0; i < found->count; i++) {
        arguments[i] =
            bale_emit_load(unit, bale_emit_type(unit, found->types[i + 1]), places[i + 1]);
        if (found->types[i + 1] == BALE_TYPE_boolean)
            arguments[i] = LLVMBuildIsNotNull(builder, arguments[i], "");
    }
    LLVMValueRef result = LLVMBuildCall2(builder, LLVMGlobalGetValueType(function), function,
                                         arguments, (unsigned)found->count, "");
    LLVMSetInstructionCallConv(result, LLVMGetFunctionCallConv(function));
    bale_emit_store(
        unit, LLVMBuildZExtOrBitCast(builder, result, bale_emit_type(unit, found->types[0]), ""),
        places[0]);
    bale_emit_loop_end(unit, index, 1, LLVMGetParam(loop, COUNT));
    LLVMBuildRet(builder, LLVMConstNull(unit->status));
    return loop;
}

static bool is_offered(LLVMValueRef function, const char *wanted) {
    const char *name = LLVMGetValueName2(function, &(size_t){0});
    return !LLVMIsDeclaration(function) &&
           (wanted ? strcmp(name, wanted) == 0 : LLVMGetLinkage(function) == LLVMExternalLinkage);
}

static bale_status none_found(const bale_unit *unit, const bale_module_request *request,
                              bale_error *error) {
    const char *what = request->blocks
                           ? "a block function: bale_status(const bale_block_call *, bale_error *)"
                           : "a scalar function, which takes 1 to 12 bools, integers or floats and "
                             "returns one";
    char names[400] = "";
    for (LLVMValueRef at = LLVMGetFirstFunction(unit->module); at; at = LLVMGetNextFunction(at)) {
        if (request->name && is_offered(at, request->name))
            return BALE_FAIL(error, BALE_ERROR_TYPE, "%.100s is not %s", request->name, what);
        if (is_offered(at, NULL))
            bale_text_append(names, sizeof names, "%s%s", *names ? ", " : "",
                             LLVMGetValueName2(at, &(size_t){0}));
    }
    if (request->name)
        return BALE_FAIL(error, BALE_ERROR_VALUE, "the code has no function '%.100s'; it has %s",
                         request->name, *names ? names : "none");
    return BALE_FAIL(error, BALE_ERROR_VALUE, "the code exports nothing that is %s", what);
}

/* `functions` has room for all of the module's, and so has the code. */
static void find_exports(bale_code *code, LLVMValueRef *functions, const bale_unit *unit,
                         const bale_module_request *request) {
    for (LLVMValueRef at = LLVMGetFirstFunction(unit->module); at; at = LLVMGetNextFunction(at)) {
        bale_export found = {""};
        bale_text_append(found.name, sizeof found.name, "%s", LLVMGetValueName2(at, &(size_t){0}));
        if (is_offered(at, request->name) && read_signature(&found, unit, at, request->blocks)) {
            functions[code->count] = at;
            code->exports[code->count++] = found;
        }
    }
}

bale_status bale_emit_exports(bale_code *code, bale_unit *unit, const bale_module_request *request,
                              bale_error *error) {
    BALE_TRY(bale_foreign_read(unit, request->text, request->size, error));
    size_t most = 1;
    for (LLVMValueRef at = LLVMGetFirstFunction(unit->module); at; at = LLVMGetNextFunction(at))
        most++;
    code->exports = calloc(most, sizeof *code->exports);
    LLVMValueRef *functions = code->exports ? calloc(most, sizeof *functions) : NULL;
    if (!functions)
        return BALE_FAIL(error, BALE_ERROR_MEMORY, "out of memory");
    find_exports(code, functions, unit, request);
    if (code->count)
        bale_foreign_adopt(unit);
    for (int i = 0; i < code->count; i++) {
        bale_export *found = &code->exports[i];
        bale_unit_export(unit,
                         request->blocks ? functions[i] : emit_loop(unit, functions[i], found), i);
        found->callable =
            !request->blocks && LLVMGetFunctionCallConv(functions[i]) == LLVMCCallConv;
        if (found->callable && found->types[0] == BALE_TYPE_boolean) /* as C returns a bool */
            bale_emit_attribute(unit, functions[i], LLVMAttributeReturnIndex, "zeroext");
        if (found->callable)
            bale_unit_export(unit, functions[i], code->count + i);
    }
    free(functions);
    return code->count ? BALE_OK : none_found(unit, request, error);
}
