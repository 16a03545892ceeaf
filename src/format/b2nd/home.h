/* The place of a frame on disk, which a variable's commits go to. */
#ifndef BALE_FORMAT_B2ND_HOME_H
#define BALE_FORMAT_B2ND_HOME_H

#include "format/b2nd/b2nd.h"
#include "format/b2nd/version.h"

typedef struct bale_frame_home {
    bale_home home;
    bale_context *context;
    bale_open_options options;
    /* Until its first commit. A new folder is built under a hidden name. */
    bool unborn, overwrite;
    char *nursery;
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

/* Whether a file is to be rewritten unasked. */
bool bale_is_wasteful(int64_t dead, int64_t needed, const bale_file_state *file);

/* Removes a file, or an array's folder. */
bale_status bale_frame_discard(bale_context *context, const char *path, bale_error *error);

#endif
