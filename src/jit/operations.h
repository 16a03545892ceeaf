/* Elementwise operations as vector instructions. */
#ifndef BALE_JIT_OPERATIONS_H
#define BALE_JIT_OPERATIONS_H

#include "jit/emit.h"

/* `in` has vectors of `lanes` elements with the bits of the operands, in any type of their size. A
 * bool may also be a vector of single bits, as a bool result is. */
LLVMValueRef bale_emit_operation(const bale_unit *unit, const bale_ir_step *step,
                                 const LLVMValueRef *in, unsigned lanes);

/* The same for a step that has vector maths, of the CPU's `bytes` at a time. Unless `*beyond` is
 * null, it tells whether the result is wrong for some element. */
LLVMValueRef bale_emit_maths(LLVMValueRef *beyond, const bale_unit *unit, const bale_ir_step *step,
                             const LLVMValueRef *in, unsigned lanes, int bytes);

#endif
