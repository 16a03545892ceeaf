/* The fill value of an array, and the mark of its missing values.
 *
 * To Zarr the fill value is only what a missing chunk holds. But xarray takes it, in version 2, as
 * the mark. So there an array with dimension names has its mark as the fill value, or has none. */
#ifndef BALE_FORMAT_ZARR_FILL_H
#define BALE_FORMAT_ZARR_FILL_H

#include "format/zarr/metadata.h"

/* For a new array. `source` and `constant` may be null. */
bale_status bale_zarr_choose_fill(bale_zarr_node *node, bale_context *context,
                                  const bale_dtype *dtype, const bale_attributes *attributes,
                                  const bale_zarr_metadata *source, const bale_value *constant,
                                  bale_error *error);

/* Gives `attributes`, which are the node's, the mark as `_FillValue`, and as a plain value. */
bale_status bale_zarr_read_mark(json_object *attributes, const bale_zarr_node *node,
                                const bale_dtype *dtype, bale_error *error);

/* The reverse. It takes a mark that xarray would fail on out of `attributes`, and tells so. */
bale_status bale_zarr_write_mark(bool *dropped, json_object *attributes, bale_zarr_node *node,
                                 const bale_dtype *dtype, bale_error *error);

#endif
