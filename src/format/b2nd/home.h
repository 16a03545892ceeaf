/* The place of a frame on disk, which a variable's commits go to. */
#ifndef BALE_FORMAT_B2ND_HOME_H
#define BALE_FORMAT_B2ND_HOME_H

#include "format/b2nd/b2nd.h"
#include "format/b2nd/version.h"
#include "format/staging.h"

typedef struct bale_frame_home {
    bale_home home;
    bale_context *context;
    bale_open_options options;
    /* Until its first commit. A new folder, or a file for a folder's place, is staged. */
    bool unborn, overwrite;
    bale_staging *staging;
    void *first_lock; /* of the array that it replaces */
    char path[];      /* empty for a buffer */
} bale_frame_home;

/* Waits for the lock of whatever array is at `path`. If there is none, `*lock` stays null. */
bale_status bale_frame_lock(void **lock, bale_context *context, const char *path,
                            bale_error *error);

bale_status bale_frame_commit(bale_array **committed, bale_home *home, bale_state pending,
                              bale_error *error);
bale_status bale_frame_tidy(bale_array **tidied, bale_home *home, bale_state state, bool force,
                            bale_error *error);

/* Lets go of all that the first commit held. */
void bale_frame_end_birth(bale_frame_home *self);

#endif
