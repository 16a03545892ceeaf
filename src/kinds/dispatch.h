/* Where the public functions turn to the hooks of composites. Each of these takes any arrays, and
 * does for dense ones what the function of src/ops does. */
#ifndef BALE_KINDS_DISPATCH_H
#define BALE_KINDS_DISPATCH_H

#include "kinds/composite.h"

/* Null if there is no type of that name. */
const bale_composite_type *bale_find_composite_type(const char *name);

/* The one that decides where both meet. Either may be null. */
const bale_composite_type *bale_leading_type(const bale_composite_type *a,
                                             const bale_composite_type *b);

/* Fails for an array that has no dense form. Returns whether all is well. */
bool bale_require_dense(bale_builder *in, const bale_array *array);

bale_array *bale_kinds_map(bale_builder *in, const bale_formula *formula);
bale_array *bale_kinds_apply(bale_builder *in, bale_op op, bale_array *const *operands);
bale_array *bale_kinds_cast(bale_builder *in, bale_array *array, const bale_dtype *dtype);
bale_array *bale_kinds_reduce(bale_builder *in, const char *name, bale_array *array,
                              const bale_reduce_request *request);
bale_array *bale_kinds_join(bale_builder *in, bale_array *const *arrays, int64_t count, int axis);

/* `view` is one of `array`. This gives it as a composite, where the array's type has a way. */
bale_array *bale_kinds_view(bale_builder *in, bale_array *array, bale_array *view);
bale_array *bale_kinds_squeeze(bale_builder *in, bale_array *array, bale_axes axes);

/* The rest take live arrays. This gives null where the array is indexed as a dense one. */
bale_array *bale_kinds_select(bale_builder *in, bale_array *array, const bale_key *key);

/* What lies beneath the target has this thread's transaction, if it is a variable. */
void bale_kinds_assign(bale_builder *in, bale_array *target, const bale_key *key,
                       bale_array *source);

/* For a variable that holds a composite. */
bale_status bale_kinds_splice(bale_array *variable, bale_splice splice, bale_error *error);

#endif
