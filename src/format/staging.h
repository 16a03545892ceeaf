/* Creating, replacing and removing what takes more than one rename of a file: a folder, or a file
 * in a folder's place. The new one grows in a private workspace beside its target. A kill at any
 * moment leaves the old one, or the new one complete for `bale_staging_recover` to put in place. */
#ifndef BALE_FORMAT_STAGING_H
#define BALE_FORMAT_STAGING_H

#include "io/workspace.h"

typedef struct bale_staging {
    bale_workspace workspace;
    bool durable;
    bool committed; /* the old one is partly gone, and the new one not yet in place */
    bale_path target;
    bale_path fresh; /* where the caller makes the new file or folder */
} bale_staging;

/* Waits for others who replace `target`, and settles what a killed one left. If it succeeds, end
 * it. */
bale_status bale_staging_begin(bale_staging *staging, bale_context *context, const char *target,
                               bool durable, bale_error *error);

/* `fresh` must be durable already. What it replaces passes on its permissions, and is deleted
 * whole, so the caller checks what that holds. */
bale_status bale_staging_publish(bale_staging *staging, bool replace, bale_error *error);

void bale_staging_end(bale_staging *staging);

/* Deletes a folder, which never shows as a store that has only some of its files. */
bale_status bale_staging_remove(bale_staging *staging, bale_error *error);

/* Waits for whoever replaces or removes `target`, and settles and deletes what a killed one left.
 */
bool bale_staging_reclaim(bale_context *context, const char *target);

/* Waits for or finishes a replacement that has begun. Returns whether there was one. */
bool bale_staging_recover(bale_context *context, const char *target);

/* The same for all that is in a folder. */
bool bale_staging_recover_in(bale_context *context, const char *folder);

#endif
