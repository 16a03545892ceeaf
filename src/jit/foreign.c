#include "jit/foreign.h"

#include "base/util.h"
#include "jit/emit.h"

#include <llvm-c/Comdat.h>
#include <llvm-c/DebugInfo.h>
#include <llvm-c/IRReader.h>
#include <llvm/Config/llvm-config.h>
#include <stdio.h>

#define OF_FUNCTION ((unsigned)LLVMAttributeFunctionIndex)

static bale_status check_target(const bale_unit *unit, bale_error *error) {
    const char *given = LLVMGetTarget(unit->module);
    char *own = LLVMGetTargetMachineTriple(unit->machine);
    const bool suits = !*given || strncmp(given, own, strcspn(own, "-") + 1) == 0;
    if (!suits)
        bale_error_set(error, BALE_ERROR_VALUE, "the code is for %.100s, and this machine is %s",
                       given, own);
    LLVMDisposeMessage(own);
    return suits ? BALE_OK : BALE_ERROR_VALUE;
}

/* What LLVM's JIT would leave out, or end the process over. */
static bale_status check_globals(const bale_unit *unit, bale_error *error) {
    for (LLVMValueRef at = LLVMGetFirstGlobal(unit->module); at; at = LLVMGetNextGlobal(at)) {
        const char *name = LLVMGetValueName2(at, &(size_t){0});
        if (LLVMIsThreadLocal(at))
            return BALE_FAIL(error, BALE_ERROR_VALUE,
                             "the code has a thread-local variable, %.100s, which cannot be loaded",
                             name);
        if (strcmp(name, "llvm.global_ctors") == 0 && !LLVMIsDeclaration(at) &&
            LLVMGetNumOperands(LLVMGetInitializer(at)))
            return BALE_FAIL(error, BALE_ERROR_VALUE,
                             "the code has a static constructor, which would not be run");
    }
    return BALE_OK;
}

bale_status bale_foreign_read(bale_unit *unit, const void *text, size_t size, bale_error *error) {
    static const char mark[] = "\xEF\xBB\xBF";
    const size_t skipped = size >= 3 && memcmp(text, mark, 3) == 0 ? 3 : 0;
    if (size >= 4 && memcmp(text, "\177ELF", 4) == 0)
        return BALE_FAIL(error, BALE_ERROR_VALUE,
                         "this is machine code; make LLVM code with clang -O2 -c -emit-llvm");
    LLVMMemoryBufferRef buffer = LLVMCreateMemoryBufferWithMemoryRangeCopy(
        (const char *)text + skipped, size - skipped, "code");
    char *message = NULL;
    if (LLVMParseIRInContext(unit->context, buffer, &unit->module, &message)) {
        bale_error_set(error, BALE_ERROR_VALUE,
                       "this is no bitcode or IR that LLVM %d reads (%.*s); make it with clang-%d "
                       "-O2 -c -emit-llvm",
                       LLVM_VERSION_MAJOR, (int)bale_min((int64_t)strcspn(message, "\n"), 400),
                       message, LLVM_VERSION_MAJOR);
        LLVMDisposeMessage(message);
        return BALE_ERROR_VALUE;
    }
    LLVMStripModuleDebugInfo(unit->module);
    BALE_TRY(check_target(unit, error));
    BALE_TRY(bale_unit_verify(unit, error));
    return check_globals(unit, error);
}

static void hide(LLVMValueRef global) {
    if (LLVMIsDeclaration(global) || LLVMGetLinkage(global) == LLVMAppendingLinkage)
        return;
    LLVMSetLinkage(global, LLVMInternalLinkage);
    if (!LLVMIsAGlobalAlias(global))
        LLVMSetComdat(global, NULL);
}

/* Takes back what clang said for its own target and level of optimization. */
static void free_to_optimize(LLVMValueRef function) {
    static const char *const texts[] = {"target-cpu", "target-features", "tune-cpu",
                                        "frame-pointer"};
    static const char *const words[] = {"optnone", "noinline", "optsize", "minsize"};
    for (int i = 0; i < BALE_COUNT(texts); i++)
        LLVMRemoveStringAttributeAtIndex(function, OF_FUNCTION, texts[i],
                                         (unsigned)strlen(texts[i]));
    for (int i = 0; i < BALE_COUNT(words); i++)
        LLVMRemoveEnumAttributeAtIndex(function, OF_FUNCTION,
                                       LLVMGetEnumAttributeKindForName(words[i], strlen(words[i])));
}

/* Clang calls the C library's sqrt for the sake of errno, which keeps a loop from vectorizing. */
static void use_square_root(const bale_unit *unit, const char *name, LLVMTypeRef type) {
    LLVMValueRef function = LLVMGetNamedFunction(unit->module, name);
    if (function && LLVMIsDeclaration(function) &&
        LLVMGlobalGetValueType(function) == LLVMFunctionType(type, &type, 1, false)) {
        for (LLVMUseRef use = LLVMGetFirstUse(function); use; use = LLVMGetNextUse(use))
            if (!LLVMIsACallInst(LLVMGetUser(use)) ||
                LLVMGetCalledValue(LLVMGetUser(use)) != function)
                return;
        const unsigned id = LLVMLookupIntrinsicID("llvm.sqrt", strlen("llvm.sqrt"));
        LLVMReplaceAllUsesWith(function, LLVMGetIntrinsicDeclaration(unit->module, id, &type, 1));
    }
}

void bale_foreign_adopt(const bale_unit *unit) {
    for (LLVMValueRef at = LLVMGetFirstFunction(unit->module); at; at = LLVMGetNextFunction(at)) {
        hide(at);
        free_to_optimize(at);
    }
    for (LLVMValueRef at = LLVMGetFirstGlobal(unit->module); at; at = LLVMGetNextGlobal(at))
        hide(at);
    for (LLVMValueRef at = LLVMGetFirstGlobalAlias(unit->module); at;
         at = LLVMGetNextGlobalAlias(at))
        hide(at);
    use_square_root(unit, "sqrtf", bale_emit_type(unit, BALE_TYPE_float32));
    use_square_root(unit, "sqrt", bale_emit_type(unit, BALE_TYPE_float64));
}
