/* Assignment through any chain of views. A variable beneath must have this thread's transaction. */
#ifndef BALE_OPS_INDEX_ASSIGN_H
#define BALE_OPS_INDEX_ASSIGN_H

#include "ops/index/select.h"

/* `target[key] = source`. Both may be live. */
void bale_build_assign(bale_builder *in, const bale_parsed_key *key, bale_array *source);

/* Writes single elements of a variable or a strided array. Of equal points the last holds. The
 * indices broadcast to the shape of `values`, which have the array's dtype. */
void bale_build_scatter(bale_builder *in, bale_array *root, bale_array *const *indices,
                        bale_array *values);

#endif
