/* Strings of any length as text (kinds/text.h), where elements of one width would be too wide. */
#ifndef BALE_FORMAT_ZARR_TEXT_H
#define BALE_FORMAT_ZARR_TEXT_H

#include "format/zarr/version.h"

/* Reads all of the array now, into temporary files. */
bale_status bale_zarr_read_text(bale_array **text, const bale_zarr_site *site, bale_zarr_node node,
                                bale_error *error);

#endif
