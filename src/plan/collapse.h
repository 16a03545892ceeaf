/* Bounds the memory of formulas that nobody looks at, by computing and keeping them (keep.h).
 *
 * A loop makes those grow in two ways. In `y = y + h * f(y)` one formula gets ever deeper. In
 * `u[...] = g(u); maxima.append(u.max())` ever more digests (array/digests.h) hold a version each.
 * An error in their values waits for the call that asks for them. */
#ifndef BALE_PLAN_COLLAPSE_H
#define BALE_PLAN_COLLAPSE_H

#include "array/array.h"

/* For the operand of a new formula: keeps it, if its own formula takes much more memory than its
 * values would. It looks each time that the depth has doubled. */
bale_status bale_collapse_formula(bale_array *node, bale_error *error);

/* Keeps the context's digests, if they hold much that nothing else needs. */
bale_status bale_collapse_digests(bale_context *context, bale_error *error);

#endif
