/* A hidden folder in which one process at a time prepares a change. Its name is not random, so the
 * next one finds what a killed one left, and can finish or discard it. */
#ifndef BALE_IO_WORKSPACE_H
#define BALE_IO_WORKSPACE_H

#include "io/folder.h"

#define BALE_WORKSPACE_LOCK "lock"

typedef struct bale_workspace {
    bale_context *context;
    void *lock; /* may be null, if the name is random after all */
    bale_path folder;
} bale_workspace;

/* Makes the folder unless it is there, and waits until no one else has it. */
bale_status bale_workspace_enter(bale_workspace *workspace, bale_context *context,
                                 const char *folder, bale_error *error);

/* Removes all that is in it. */
bale_status bale_workspace_clear(const bale_workspace *workspace, bale_error *error);

/* Unless it is to `keep` what is in it, the folder goes too. */
void bale_workspace_leave(bale_workspace *workspace, bool keep);

#endif
