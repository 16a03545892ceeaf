/* A change of several keys of a local array, which happens whole or not at all: a redo log.
 *
 * The new files are first written to a workspace in the array's folder. A mark beside it then
 * commits them, and they are renamed into place, the metadata last. Whoever finds the mark waits
 * for that, or finishes it if the writer has died. */
#ifndef BALE_FORMAT_ZARR_REDO_H
#define BALE_FORMAT_ZARR_REDO_H

#include "format/zarr/journal.h"
#include "format/zarr/node.h"
#include "io/workspace.h"

typedef struct bale_zarr_redo {
    bale_workspace workspace;
    bale_store *store;    /* the array's own folder */
    const char *document; /* the key of its metadata */
    bool durable, committed;
} bale_zarr_redo;

/* The writers' lock is held. If it succeeds, end it. */
bale_status bale_zarr_redo_begin(bale_zarr_redo *redo, bale_store *store, int format, bool durable,
                                 bale_error *error);

/* Threads may add different chunks at once. */
bale_status bale_zarr_redo_add_chunk(const bale_zarr_redo *redo, const bale_zarr_entry *entry,
                                     bale_error *error);
bale_status bale_zarr_redo_add_node(const bale_zarr_redo *redo, const bale_zarr_node *node,
                                    bale_error *error);

/* Commits if `status` is BALE_OK, and otherwise discards all and returns that. */
bale_status bale_zarr_redo_end(bale_zarr_redo *redo, bale_status status, bale_error *error);

/* Returns once no commit is half done. `*met` tells whether one was. */
bale_status bale_zarr_redo_settle(bool *met, bale_store *store, bale_error *error);

#endif
