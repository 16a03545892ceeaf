/* A Zarr array as a variable. */
#ifndef BALE_FORMAT_ZARR_HOME_H
#define BALE_FORMAT_ZARR_HOME_H

#include "array/variable.h"
#include "format/zarr/version.h"

/* An array in a folder follows its changes, and may be writable. Any other stays as it is now. */
bale_status bale_zarr_open_array(bale_array **array, const bale_zarr_site *site,
                                 const bale_zarr_node *node, bool writable, bale_error *error);

/* commit.c: puts what a transaction has written into the store. */
bale_status bale_zarr_commit_state(bale_state pending, bale_error *error);

#endif
