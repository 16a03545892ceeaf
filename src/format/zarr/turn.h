/* A writer's turn on an array or a group, with all below it, in a store that has no paths. */
#ifndef BALE_FORMAT_ZARR_TURN_H
#define BALE_FORMAT_ZARR_TURN_H

#include "store/lease.h"

/* These lie beside the metadata while someone writes. */
#define BALE_ZARR_LEASE ".bale-lease"
#define BALE_ZARR_LOG ".bale-log"

typedef struct bale_zarr_turn {
    bale_store *store;
    bale_lease *lease; /* null if the store has no conditions, or commits of its own */
    bool unsettled;    /* a commit is under way, which the next writer has to finish */
    bale_path prefix;
} bale_zarr_turn;

/* Waits for the writers of it and of the groups above it, and finishes what dead ones left. */
bale_status bale_zarr_turn_take(bale_zarr_turn **turn, bale_store *store, const char *prefix,
                                bale_error *error);

/* Null is allowed. */
void bale_zarr_turn_end(bale_zarr_turn *turn);

/* As `bale_store_list_tree`, once the writers of the members have ended, and without its lease. */
bale_status bale_zarr_turn_list(bale_names *keys, bale_zarr_turn *turn, bale_error *error);

/* These take keys below its prefix, and fail if the turn has been lost. */
bale_status bale_zarr_turn_put(bale_zarr_turn *turn, bale_put put, bale_error *error);
bale_status bale_zarr_turn_delete(bale_zarr_turn *turn, char *const *keys, int64_t count,
                                  bale_error *error);

/* Whether a commit on it, or on a group above it, is half done. A failure counts as no. */
bool bale_zarr_is_unsettled(bale_store *store, const char *prefix);

/* Some servers keep a folder that has lost its keys. It reads as an empty object and refuses puts,
 * so "c/0/0" would stay in the way of a later "c". This deletes such folders, the deepest first.
 * `keys` are those of `bale_zarr_turn_list`, or null. */
bale_status bale_zarr_turn_prune(bale_zarr_turn *turn, const bale_names *keys, bale_error *error);

#endif
