#include "jit/foreign.h"

#include "base/util.h"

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

/* The first of a function's features, such as "+avx2", that `own` has as "-avx2"; or null. */
static const char *missing_feature(LLVMValueRef function, const char *own) {
    static const char key[] = "target-features";
    LLVMAttributeRef given =
        LLVMGetStringAttributeAtIndex(function, OF_FUNCTION, key, sizeof key - 1);
    unsigned size = 0;
    const char *text = given ? LLVMGetStringAttributeValue(given, &size) : "", *end = text + size;
    for (size_t length; text < end; text += length + 1) {
        const char *comma = memchr(text, ',', (size_t)(end - text));
        length = (size_t)((comma ? comma : end) - text);
        for (const char *at = own; *text == '+' && (at = strchr(at, '-')); at++)
            if (strncmp(at + 1, text + 1, length - 1) == 0 && strchr(",", at[length]) &&
                (at == own || at[-1] == ','))
                return at + 1;
    }
    return NULL;
}

/* Plain code is compiled anew for any CPU, but LLVM ends the process over an intrinsic that it
 * lacks. */
static bale_status check_features(const bale_unit *unit, bale_error *error) {
    char *own = LLVMGetHostCPUFeatures();
    const char *missing = NULL;
    bool specific = false;
    for (LLVMValueRef at = LLVMGetFirstFunction(unit->module); at; at = LLVMGetNextFunction(at)) {
        specific |=
            strncmp(LLVMGetValueName2(at, &(size_t){0}), "llvm.x86.", strlen("llvm.x86.")) == 0;
        missing = missing ? missing : missing_feature(at, own);
    }
    if (specific && missing)
        bale_error_set(error, BALE_ERROR_VALUE,
                       "the code has intrinsics, and is for a CPU with %.*s, which this one lacks",
                       (int)strcspn(missing, ","), missing);
    LLVMDisposeMessage(own);
    return specific && missing ? BALE_ERROR_VALUE : BALE_OK;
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
    BALE_TRY(check_features(unit, error));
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
                                        "frame-pointer", "min-legal-vector-width"};
    static const char *const words[] = {"optnone", "noinline", "optsize", "minsize"};
    for (int i = 0; i < BALE_COUNT(texts); i++)
        LLVMRemoveStringAttributeAtIndex(function, OF_FUNCTION, texts[i],
                                         (unsigned)strlen(texts[i]));
    for (int i = 0; i < BALE_COUNT(words); i++)
        LLVMRemoveEnumAttributeAtIndex(function, OF_FUNCTION,
                                       LLVMGetEnumAttributeKindForName(words[i], strlen(words[i])));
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
}
