/* Turns LLVM modules into code in this process. One thread at a time may use what is here. */
#ifndef BALE_JIT_MACHINE_H
#define BALE_JIT_MACHINE_H

#include "base/error.h"
#include "function/plugin.h"

#include <llvm-c/Core.h>
#include <llvm-c/LLJIT.h>

/* A module on its way to being code. */
typedef struct bale_unit {
    LLVMContextRef context;
    LLVMModuleRef module; /* its maker sets it */
    LLVMBuilderRef builder;
    LLVMTargetMachineRef machine;
    LLVMTypeRef bytes, status, size; /* a pointer to bytes, bale_status and size_t */
    uint64_t number;
    char complaint[600]; /* the first that LLVM had */
} bale_unit;

/* BALE_ISA_DEFAULT is all that this CPU has. Close the unit even if this fails. */
bale_status bale_unit_open(bale_unit *unit, bale_isa isa, bale_error *error);
void bale_unit_close(bale_unit *unit);

/* Makes `function` the unit's entry point of that number. */
void bale_unit_export(const bale_unit *unit, LLVMValueRef function, int entry);

bale_status bale_unit_verify(const bale_unit *unit, bale_error *error);
bale_status bale_unit_optimize(const bale_unit *unit, bale_error *error);

/* Loads the machine code, which lasts until the tracker is
 * given to `bale_unload`. That is due even if this fails. */
bale_status bale_unit_load(LLVMOrcResourceTrackerRef *tracker, bale_unit *unit, bale_error *error);
bale_status bale_unit_entry(void (**address)(void), const bale_unit *unit, int entry,
                            bale_error *error);
void bale_unload(LLVMOrcResourceTrackerRef tracker);

#endif
