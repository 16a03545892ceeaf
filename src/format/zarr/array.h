/* Opens any array. Most are a version with a home (home.h). One with a rectilinear grid, or with
 * strings too long for elements of one width, is only read, and stays as it was when it was opened.
 */
#ifndef BALE_FORMAT_ZARR_ARRAY_H
#define BALE_FORMAT_ZARR_ARRAY_H

#include "format/zarr/version.h"

bale_status bale_zarr_open_any_array(bale_array **array, const bale_zarr_site *site,
                                     const bale_zarr_node *node, bool writable, bale_error *error);

#endif
