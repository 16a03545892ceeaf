/* The process's list of the live versions of arrays, through which a commit keeps the old
 * chunks for them. */
#ifndef BALE_FORMAT_ZARR_LIVE_H
#define BALE_FORMAT_ZARR_LIVE_H

#include "format/zarr/version.h"

/* For the list of home.c, which a fork has to find whole as well. */
void bale_zarr_lock_lists(void);
void bale_zarr_unlock_lists(void);

/* Waits until its context is not committing to the array. Metadata that is read afterwards goes
 * with the chunks if `bale_zarr_join` then takes the ticket. */
int64_t bale_zarr_await(const bale_context *context, const char *path);

/* False if a commit has begun since the ticket was given. */
bool bale_zarr_join(bale_zarr *version, int64_t ticket);

/* For the next version of a transaction, which needs all that `old` does. */
void bale_zarr_join_after(bale_zarr *version, const bale_zarr *old);

void bale_zarr_leave(bale_zarr *version);

typedef struct bale_zarr_commit {
    const bale_zarr *pending;
    struct bale_zarr_commit *next;
    bale_zarr_journal **needy; /* of the other versions; they share one spool */
    int64_t needy_count;
} bale_zarr_commit;

/* The writers' lock is held from before the first until after the last. End it even if it fails. */
bale_status bale_zarr_commit_begin(bale_zarr_commit *commit, const bale_zarr *pending,
                                   bale_error *error);
bale_status bale_zarr_commit_keep(const bale_zarr_commit *commit, const bale_zarr *present,
                                  const char *key, bale_error *error);
void bale_zarr_commit_end(bale_zarr_commit *commit);

#endif
