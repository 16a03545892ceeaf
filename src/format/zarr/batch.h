/* A commit of several keys in a store that has no renames: what redo.h is to a folder. */
#ifndef BALE_FORMAT_ZARR_BATCH_H
#define BALE_FORMAT_ZARR_BATCH_H

#include "format/zarr/journal.h"
#include "format/zarr/turn.h"

typedef struct bale_zarr_change {
    const char *key; /* below the turn's prefix; borrowed, as is the file */
    bale_file *file; /* null to delete the key */
    int64_t offset, size;
    bool unseen;        /* no reader looks for it before the metadata has changed */
    bool probed;        /* `before` is known */
    bool done;          /* or not to be done, since another program has written it since */
    bale_object before; /* without data */
} bale_zarr_change;

/* One that has only its turn is empty. Free `changes`. */
typedef struct bale_zarr_batch {
    bale_zarr_turn *turn;
    bool replaces; /* the whole array or group, so no reader may see a part of it */
    bool is_new;   /* nothing was there */
    bale_zarr_change *changes;
    int64_t count;
} bale_zarr_batch;

bale_status bale_zarr_batch_append(bale_zarr_batch *batch, bale_zarr_change change,
                                   bale_error *error);

/* Adds the latest of the first `count` entries for each key. */
bale_status bale_zarr_batch_add(bale_zarr_batch *batch, bale_zarr_journal *journal, int64_t count,
                                bale_error *error);

/* Finds out what the keys have now. The commit fails where that has changed again. */
bale_status bale_zarr_batch_probe(bale_zarr_batch *batch, bale_error *error);

/* If this fails and leaves the turn unsettled, the commit may still come about. */
bale_status bale_zarr_batch_commit(bale_zarr_batch *batch, bale_error *error);

/* Finishes the commit of the turn's last holder, if there is one. */
bale_status bale_zarr_batch_recover(bale_zarr_turn *turn, bale_error *error);

#endif
