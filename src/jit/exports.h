/* Finds the functions that a caller's module offers, and makes each an entry point. */
#ifndef BALE_JIT_EXPORTS_H
#define BALE_JIT_EXPORTS_H

#include "jit/machine.h"

/* Makes the unit's module, and fills in the code's exports but for their addresses. Export `i` is
 * entry `i`. They are from malloc, even if this fails. */
bale_status bale_emit_exports(bale_code *code, bale_unit *unit, const bale_module_request *request,
                              bale_error *error);

#endif
