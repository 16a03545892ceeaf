/* The chunk grid "rectilinear", whose chunks differ in length along an axis. It is only read. */
#ifndef BALE_FORMAT_ZARR_RECTILINEAR_H
#define BALE_FORMAT_ZARR_RECTILINEAR_H

#include "format/zarr/version.h"

/* Gives the metadata, which has its shape, the `rectilinear` grid of these settings and `codecs`.
 * Its `chunk` becomes the greatest length along each axis. */
bale_status bale_zarr_take_rectilinear(bale_zarr_metadata *metadata, json_object *settings,
                                       json_object *codecs, bale_error *error);
void bale_zarr_rectilinear_free(struct bale_zarr_rectilinear *grid);

/* The elements of a version with that grid, whose own readers know only regular ones. */
bale_status bale_zarr_rectilinear_array(bale_array **array, bale_zarr *version, bale_error *error);

#endif
