/* Labels from a user's arguments. */
#ifndef BALE_API_METHOD_NAMING_H
#define BALE_API_METHOD_NAMING_H

#include "api/method/method.h"

/* `dims` is a name, or a list with one for each axis. */
void bale_set_dims(bale_builder *in, bale_named *named, const bale_argument *dims);

/* `item` has the coordinate's name, and its values or `(dims, values[, attrs])`. */
void bale_assign_coordinate(bale_builder *in, bale_labelled *array, const bale_argument *item);

/* Whether an attribute says what the values that are saved mean, or what they belong to. xarray
 * keeps those apart from `attrs`, and the second refuses them. */
bool bale_is_encoding(const char *name);
bale_attributes *bale_with_attributes(bale_builder *in, bale_attributes *attributes,
                                      const bale_argument *dict);

/* ---- axes.c */

/* A new axis, along which the values repeat. A coordinate of that name becomes its index. */
bale_labelled bale_with_dim(bale_builder *in, const bale_labelled *array, const char *dim, int axis,
                            int64_t length);

/* A coordinate without dimensions, and its bounds, repeated along `dim`. */
bale_coordinate bale_coordinate_along(bale_builder *in, const bale_coordinate *scalar,
                                      const char *dim, int64_t length);

/* ---- concat.c: the code of `xr.concat`. */

bale_term bale_xarray_concat(bale_invocation *call, const bale_term *self);

#endif
