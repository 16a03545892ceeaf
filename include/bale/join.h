/* Joining arrays, lazily, as NumPy does. A reader has only a few of the parts open at once. When a
 * concatenation is stored, whole blocks that line up are copied without being decoded. */
#ifndef BALE_JOIN_H
#define BALE_JOIN_H

#include "dtype.h"

BALE_BEGIN_DECLS

/* Along an axis that they have. */
BALE_API BALE_MUST_CHECK bale_status bale_concatenate(bale_array **result, bale_array *const *parts,
                                                      int64_t count, int axis, bale_error *error);

/* Along a new one. */
BALE_API BALE_MUST_CHECK bale_status bale_stack(bale_array **result, bale_array *const *parts,
                                                int64_t count, int axis, bale_error *error);

BALE_END_DECLS

#endif
