/* Snapshot isolation for one call. A moment remembers the first commit that the call saw of each
 * variable, and of each file, so that all views of it and all handles to it show that same one. */
#ifndef BALE_ARRAY_MOMENT_H
#define BALE_ARRAY_MOMENT_H

#include "array/catalog.h"
#include "base/table.h"

/* A zeroed one has seen nothing. It serves one thread. */
struct bale_moment {
    bale_table places; /* in `seen` */
    struct bale_sighting {
        bale_array *variable;
        bale_state state;
        bale_catalog *catalog; /* in place of those two, for a file of many arrays */
    } * seen;
    int64_t count;
};

/* The state that was noted for `variable`, or for another handle to `path` if that is not null.
 * It is borrowed; null if there is none. */
const bale_state *bale_moment_find(const bale_moment *moment, const bale_array *variable,
                                   const char *path);

/* Retains the variable and the state. */
bale_status bale_moment_note(bale_moment *moment, bale_array *variable, const char *path,
                             bale_state state, bale_error *error);

/* The same two for the commit of a whole file. */
bale_catalog *bale_moment_find_catalog(const bale_moment *moment, const bale_context *context,
                                       const char *path);
bale_status bale_moment_note_catalog(bale_moment *moment, const char *path, bale_catalog *catalog,
                                     bale_error *error);

void bale_moment_end(bale_moment *moment);

#endif
