/* Writes an IR as a bale_fused_loop. */
#ifndef BALE_JIT_FUSED_H
#define BALE_JIT_FUSED_H

#include "jit/machine.h"

/* Makes the unit's module, whose entry 0 is the loop. */
bale_status bale_emit_fused(bale_unit *unit, const bale_ir *ir, bale_error *error);

#endif
