/* A Zarr array as a variable. */
#ifndef BALE_FORMAT_ZARR_HOME_H
#define BALE_FORMAT_ZARR_HOME_H

#include "array/variable.h"
#include "format/zarr/turn.h"
#include "format/zarr/version.h"

/* An array in a folder, or one that is writable, follows its changes. Any other stays as it is now.
 */
bale_status bale_zarr_open_array(bale_array **array, const bale_zarr_site *site,
                                 const bale_zarr_node *node, bool writable, bale_error *error);

/* Shows the metadata that a commit has put to the writable handles of its context. If that fails,
 * reading through them does. */
void bale_zarr_announce(const bale_zarr *pending);

/* commit.c: puts what a transaction has written into the store. `turn` is null in a folder. */
bale_status bale_zarr_commit_state(bale_state pending, bale_zarr_turn *turn, bale_error *error);

#endif
