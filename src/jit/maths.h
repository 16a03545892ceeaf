/* Lets loops in a caller's code be vectorized although they call the C library's maths. */
#ifndef BALE_JIT_MATHS_H
#define BALE_JIT_MATHS_H

#include "jit/machine.h"

/* One goes before the optimizer, and the other after it. */
void bale_offer_vector_maths(const bale_unit *unit);
void bale_settle_vector_maths(const bale_unit *unit);

#endif
