/* A new array or group on its way to a store that has no renames. A draft is itself a store, which
 * is written as the hidden folder of a local one is. */
#ifndef BALE_FORMAT_ZARR_DRAFT_H
#define BALE_FORMAT_ZARR_DRAFT_H

#include "format/zarr/node.h"

/* Takes the turn on `key`, and refuses what exists there unless it is to be replaced. `*format` is
 * the version that is asked for or 0, and becomes that of the group above, or else 3. If it
 * succeeds, end it, and then release it. */
bale_status bale_zarr_draft_begin(bale_store **draft, int *format, bale_store *store,
                                  const char *key, bool replace, bale_error *error);

/* Comes before an array's node is written, and may change the separator of its keys. */
bale_status bale_zarr_draft_place(bale_store *draft, bale_zarr_node *node, const char *prefix,
                                  bale_error *error);

/* Puts it in place if `status` is BALE_OK, and otherwise discards it and returns that. */
bale_status bale_zarr_draft_end(bale_store *draft, bale_status status, bale_error *error);

/* Lets other processes put its chunks. The token lives until the draft ends. */
bale_status bale_zarr_draft_share(const char **token, bale_store *draft, bale_error *error);

/* For those: a draft that takes only chunks. Leaving it waits for them, and releases it. */
bale_status bale_zarr_draft_join(bale_store **draft, bale_context *context, const char *url,
                                 const char *token, const bale_remote_options *remote,
                                 bale_error *error);
bale_status bale_zarr_draft_leave(bale_store *draft, bale_status status, bale_error *error);

/* Removes the array or group at `key`, or what a killed writer left there. `*found` tells whether
 * there was any such thing. */
bale_status bale_zarr_remove_key(bool *found, bale_store *store, const char *key,
                                 bale_error *error);

#endif
