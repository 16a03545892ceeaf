/* What writing any loop in LLVM's instructions takes. */
#ifndef BALE_JIT_EMIT_H
#define BALE_JIT_EMIT_H

#include "jit/machine.h"

/* Of a plain type. */
unsigned bale_type_bits(bale_type type);

/* As it lies in memory, so a bool is a byte. */
LLVMTypeRef bale_emit_type(const bale_unit *unit, bale_type type);

LLVMValueRef bale_emit_size(const bale_unit *unit, int64_t value);

/* `base + index * scale`, in bytes. */
LLVMValueRef bale_emit_offset(const bale_unit *unit, LLVMValueRef base, LLVMValueRef index,
                              int64_t scale);

/* These assume no alignment. */
LLVMValueRef bale_emit_load(const bale_unit *unit, LLVMTypeRef type, LLVMValueRef address);
void bale_emit_store(const bale_unit *unit, LLVMValueRef value, LLVMValueRef address);

/* `function` is the module's; `index` is LLVM's for attributes. */
void bale_emit_attribute(const bale_unit *unit, LLVMValueRef function, unsigned index,
                         const char *name);

/* Adds a function that returns a status, and starts its body. */
LLVMValueRef bale_emit_function(const bale_unit *unit, LLVMTypeRef *parameters, unsigned count);

LLVMBasicBlockRef bale_emit_block(const bale_unit *unit);

/* A loop that runs at least once. The first gives its index, which starts at 0. */
LLVMValueRef bale_emit_loop(const bale_unit *unit);
void bale_emit_loop_end(const bale_unit *unit, LLVMValueRef index, int64_t step, LLVMValueRef end);

#endif
