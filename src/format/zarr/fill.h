/* The fill value of a new array.
 *
 * To Zarr it is only what a missing chunk holds. But xarray takes it, in version 2, as the mark of
 * missing values; and in version 3 it has that mark in the attribute _FillValue, a float as the
 * base64 of a double. So an array with dimension names has the mark of its source, in the right
 * place, or none. */
#ifndef BALE_FORMAT_ZARR_FILL_H
#define BALE_FORMAT_ZARR_FILL_H

#include "format/zarr/metadata.h"

/* The node has its attributes. `source` and `constant` may be null. */
bale_status bale_zarr_choose_fill(bale_zarr_node *node, bale_context *context,
                                  const bale_dtype *dtype, const bale_zarr_metadata *source,
                                  const bale_value *constant, bale_error *error);

#endif
