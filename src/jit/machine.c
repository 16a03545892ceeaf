#include "jit/machine.h"

#include <llvm-c/Analysis.h>
#include <llvm-c/Target.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <stdio.h>

static LLVMOrcLLJITRef jit;
static LLVMTargetMachineRef machines[BALE_ISA_NEON + 1];

/* What the linker had to say. Without a reporter, LLVM prints it. */
static char link_complaint[600];

static void note_link_error(void *user, LLVMErrorRef failure) {
    (void)user;
    char *message = LLVMGetErrorMessage(failure);
    snprintf(link_complaint, sizeof link_complaint, "%s", message);
    LLVMDisposeErrorMessage(message);
}

static bale_status check(LLVMErrorRef failure, bale_error *error) {
    if (!failure)
        return BALE_OK;
    char *message = LLVMGetErrorMessage(failure);
    bale_error_set(error, BALE_ERROR_VALUE, "LLVM: %.600s",
                   *link_complaint ? link_complaint : message);
    LLVMDisposeErrorMessage(message);
    *link_complaint = '\0';
    return BALE_ERROR_VALUE;
}

/* Without a handler, LLVM prints, and exits at an error. */
static void note_diagnostic(LLVMDiagnosticInfoRef info, void *user) {
    bale_unit *unit = user;
    if (LLVMGetDiagInfoSeverity(info) != LLVMDSError || *unit->complaint)
        return;
    char *message = LLVMGetDiagInfoDescription(info);
    snprintf(unit->complaint, sizeof unit->complaint, "%s", message);
    LLVMDisposeMessage(message);
}

static bale_status start(bale_error *error) {
    if (LLVMInitializeNativeTarget() || LLVMInitializeNativeAsmPrinter() ||
        LLVMInitializeNativeAsmParser())
        return BALE_FAIL(error, BALE_ERROR_UNSUPPORTED, "LLVM was built without this CPU");
    LLVMOrcDefinitionGeneratorRef process;
    BALE_TRY(check(LLVMOrcCreateDynamicLibrarySearchGeneratorForProcess(&process, 0, NULL, NULL),
                   error));
    LLVMErrorRef failure = LLVMOrcCreateLLJIT(&jit, NULL);
    if (failure) {
        LLVMOrcDisposeDefinitionGenerator(process);
        return check(failure, error);
    }
    LLVMOrcJITDylibAddGenerator(LLVMOrcLLJITGetMainJITDylib(jit), process);
    LLVMOrcExecutionSessionSetErrorReporter(LLVMOrcLLJITGetExecutionSession(jit), note_link_error,
                                            NULL);
    return BALE_OK;
}

static bale_status make_machine(bale_isa isa, bale_error *error) {
    static const char *const features[] = {[BALE_ISA_SCALAR] = "",
                                           [BALE_ISA_AVX2] = "+avx2",
                                           [BALE_ISA_AVX512] =
                                               "+avx512f,+avx512bw,+avx512dq,+avx512vl",
                                           [BALE_ISA_NEON] = "+neon"};
    const char *triple = LLVMOrcLLJITGetTripleString(jit);
    LLVMTargetRef target;
    if (LLVMGetTargetFromTriple(triple, &target, NULL))
        return BALE_FAIL(error, BALE_ERROR_UNSUPPORTED, "LLVM has no target %s", triple);
    char *cpu = LLVMGetHostCPUName(), *all = LLVMGetHostCPUFeatures();
    machines[isa] =
        LLVMCreateTargetMachine(target, triple, isa ? "generic" : cpu, isa ? features[isa] : all,
                                LLVMCodeGenLevelDefault, LLVMRelocDefault, LLVMCodeModelJITDefault);
    LLVMDisposeMessage(cpu);
    LLVMDisposeMessage(all);
    return BALE_OK;
}

bale_status bale_unit_open(bale_unit *unit, bale_isa isa, bale_error *error) {
    static uint64_t opened;
    *unit = (bale_unit){LLVMContextCreate(), .number = opened++};
    LLVMContextSetDiagnosticHandler(unit->context, note_diagnostic, unit);
    unit->builder = LLVMCreateBuilderInContext(unit->context);
    unit->bytes = LLVMPointerType(LLVMInt8TypeInContext(unit->context), 0);
    unit->status = LLVMInt32TypeInContext(unit->context);
    unit->size = LLVMInt64TypeInContext(unit->context);
    if (!jit)
        BALE_TRY(start(error));
    if (!machines[isa])
        BALE_TRY(make_machine(isa, error));
    unit->machine = machines[isa];
    return BALE_OK;
}

void bale_unit_close(bale_unit *unit) {
    LLVMDisposeBuilder(unit->builder);
    if (unit->module)
        LLVMDisposeModule(unit->module);
    LLVMContextDispose(unit->context);
}

typedef struct symbol {
    char text[48];
} symbol;

static symbol entry_name(const bale_unit *unit, int entry) {
    symbol name;
    snprintf(name.text, sizeof name.text, "bale.%llu.%d", (unsigned long long)unit->number, entry);
    return name;
}

void bale_unit_export(const bale_unit *unit, LLVMValueRef function, int entry) {
    const symbol name = entry_name(unit, entry);
    LLVMSetValueName2(function, name.text, strlen(name.text));
    LLVMSetLinkage(function, LLVMExternalLinkage);
}

bale_status bale_unit_verify(const bale_unit *unit, bale_error *error) {
    char *message = NULL;
    const bool broken = LLVMVerifyModule(unit->module, LLVMReturnStatusAction, &message);
    if (broken)
        bale_error_set(error, BALE_ERROR_VALUE, "the code fails LLVM's verifier: %.*s",
                       (int)strcspn(message, "\n"), message);
    LLVMDisposeMessage(message);
    return broken ? BALE_ERROR_VALUE : BALE_OK;
}

static void aim(const bale_unit *unit) {
    LLVMSetTarget(unit->module, LLVMOrcLLJITGetTripleString(jit));
    LLVMSetDataLayout(unit->module, LLVMOrcLLJITGetDataLayoutStr(jit));
}

bale_status bale_unit_optimize(const bale_unit *unit, bale_error *error) {
    aim(unit);
    LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
    LLVMPassBuilderOptionsSetLoopVectorization(options, true);
    LLVMPassBuilderOptionsSetLoopInterleaving(options, true);
    LLVMPassBuilderOptionsSetSLPVectorization(options, true);
    LLVMErrorRef failure = LLVMRunPasses(unit->module, "default<O3>", unit->machine, options);
    LLVMDisposePassBuilderOptions(options);
    return check(failure, error);
}

bale_status bale_unit_load(LLVMOrcResourceTrackerRef *tracker, bale_unit *unit, bale_error *error) {
    aim(unit);
    BALE_TRY(bale_unit_verify(unit, error));

    char *message = NULL;
    LLVMMemoryBufferRef object = NULL;
    if (LLVMTargetMachineEmitToMemoryBuffer(unit->machine, unit->module, LLVMObjectFile, &message,
                                            &object) ||
        *unit->complaint) {
        bale_error_set(error, BALE_ERROR_VALUE, "LLVM: %.600s",
                       message ? message : unit->complaint);
        LLVMDisposeMessage(message);
        LLVMDisposeMemoryBuffer(object);
        return BALE_ERROR_VALUE;
    }
    *tracker = LLVMOrcJITDylibCreateResourceTracker(LLVMOrcLLJITGetMainJITDylib(jit));
    return check(LLVMOrcLLJITAddObjectFileWithRT(jit, *tracker, object), error);
}

bale_status bale_unit_entry(void (**address)(void), const bale_unit *unit, int entry,
                            bale_error *error) {
    LLVMOrcExecutorAddress found = 0;
    BALE_TRY(check(LLVMOrcLLJITLookup(jit, &found, entry_name(unit, entry).text), error));
    *address = (void (*)(void))found;
    return BALE_OK;
}

void bale_unload(LLVMOrcResourceTrackerRef tracker) {
    if (!tracker)
        return;
    check(LLVMOrcResourceTrackerRemove(tracker), NULL);
    LLVMOrcReleaseResourceTracker(tracker);
    LLVMOrcSymbolStringPoolClearDeadEntries(
        LLVMOrcExecutionSessionGetSymbolStringPool(LLVMOrcLLJITGetExecutionSession(jit)));
}
