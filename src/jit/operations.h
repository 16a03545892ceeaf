/* Elementwise operations as vector instructions. */
#ifndef BALE_JIT_OPERATIONS_H
#define BALE_JIT_OPERATIONS_H

#include "jit/emit.h"

/* `in` has vectors of `lanes` elements with the bits of the operands, in any type of their size. A
 * bool may also be a vector of single bits, as a bool result is. */
LLVMValueRef bale_emit_operation(const bale_unit *unit, const bale_recipe_step *step,
                                 const LLVMValueRef *in, unsigned lanes);

#endif
