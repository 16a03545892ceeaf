/* Reads a caller's module, and readies it to run in this process. */
#ifndef BALE_JIT_FOREIGN_H
#define BALE_JIT_FOREIGN_H

#include "jit/machine.h"

/* Makes the unit's module, verified. */
bale_status bale_foreign_read(bale_unit *unit, const void *text, size_t size, bale_error *error);

/* Hides its names from other modules, and lets it be optimized for this CPU. */
void bale_foreign_adopt(const bale_unit *unit);

#endif
