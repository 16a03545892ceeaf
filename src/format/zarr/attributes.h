/* Between the attributes of a node and those that every format has.
 *
 * Dimension names are an attribute in version 2, and a field in version 3. The mark of missing
 * values is `_FillValue` to bale, wherever xarray has it: in version 2 it is the fill value of an
 * array with dimension names, and in version 3 an attribute, a float as the base64 of a double.
 *
 * JSON has no bytes, NaN or infinity. Other programs get text for those, and the exact value is in
 * the attribute `_nc_exact`, as the base64 of its MessagePack. A mark that xarray would fail on is
 * only there. xarray hides that note and the one of dtypes, except in an array of version 3, which
 * therefore has them in an extension field. */
#ifndef BALE_FORMAT_ZARR_ATTRIBUTES_H
#define BALE_FORMAT_ZARR_ATTRIBUTES_H

#include "format/zarr/node.h"

/* `dtype` is null for a group. */
bale_status bale_zarr_node_attributes(bale_attributes **attributes, bale_context *context,
                                      const bale_zarr_node *node, const bale_dtype *dtype,
                                      bale_error *error);

/* An array's node has its fill value. `former` are those that were read from the node, or null.
 * What is left of them keeps its text. */
bale_status bale_zarr_node_set_attributes(bale_zarr_node *node, bale_context *context,
                                          const bale_dtype *dtype,
                                          const bale_attributes *attributes,
                                          const bale_attributes *former, bale_error *error);

#endif
