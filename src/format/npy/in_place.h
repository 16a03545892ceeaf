/* A .npy file that is changed where it lies, as a memory map of it would be.
 *
 * It is seen as a chunked array whose chunks are stretches of the file. A change puts its chunks
 * into a temporary file, as drafts, and only the commit copies them over the old ones. So a change
 * that fails leaves the file as it was, but one that is killed in its commit is left half done. */
#ifndef BALE_FORMAT_NPY_IN_PLACE_H
#define BALE_FORMAT_NPY_IN_PLACE_H

#include "array/chunk_table.h"
#include "array/writer.h"
#include "base/table.h"
#include "format/npy/npy.h"

#include <pthread.h>

typedef struct bale_npy_version bale_npy_version;

/* What the versions of one open file share. */
typedef struct bale_npy_file {
    atomic_long references;
    bale_file *file;
    bale_npy_header header;
    bale_layout layout;
    int64_t chunk_bytes;

    pthread_rwlock_t lock;    /* for all that follows, and for the file's elements */
    bale_file_state state;    /* after the last commit that is known */
    int64_t commits;          /* how many those are */
    int64_t oldest;           /* versions from before this one cannot be read */
    bale_npy_version *newest; /* the end of the list of versions, in the order of their commits */
    bale_file *drafts;        /* null, or it has `draft_count` chunks */
    int64_t draft_count, drafting; /* the second counts the versions that may have some */

    /* The undo log, for versions that outlive a commit. Entry `i` has chunk `i` of its file. */
    bale_file *undo_file;
    struct bale_npy_undo {
        int64_t commit;  /* the last that had these elements */
        int64_t earlier; /* the chunk's entry before this one, or -1 */
    } * undo;
    int64_t undo_count;
    bale_table last_undo; /* of each chunk */
} bale_npy_file;

struct bale_npy_version {
    bale_chunked chunked;
    bale_npy_file *shared;
    int64_t commit;
    uint64_t stamp;
    bale_chunk_table drafts;            /* the `bytes` of a chunk are the number of its draft */
    int64_t first_draft, end_of_drafts; /* no other chunks have any */
    bool drafting;
    bale_npy_version *older, *newer;
};

/* ---- home.c */

bale_status bale_npy_open_in_place(bale_array **array, bale_file *file, bool syncs,
                                   bale_error *error);

/* ---- history.c: which elements each version has */

/* The caller has filled in a new one up to its lock. */
void bale_npy_file_start(bale_npy_file *shared);
void bale_npy_file_release(bale_npy_file *shared);

/* Gives a new version the latest commit, and `drafting` ones room for drafts. */
bale_status bale_npy_enlist(bale_npy_version *version, bale_error *error);
void bale_npy_delist(bale_npy_version *version);

/* Finds out whether another writer has changed the file, which ends all versions so far. */
bale_status bale_npy_catch_up(bale_npy_file *shared, bale_error *error);
bale_status bale_npy_verify(const bale_array *version, bale_error *error);

/* These have a chunk's bytes as the file does. */
bale_status bale_npy_read_chunk(void *data, const bale_npy_version *version, int64_t chunk,
                                bale_error *error);
bale_status bale_npy_put_draft(bale_npy_version *version, int64_t chunk, const void *data,
                               bale_error *error);

/* Copies the version's drafts into the file. */
bale_status bale_npy_commit(bale_npy_version *version, bool syncs, bale_error *error);

/* ---- version.c */

/* With a `model`, it has that one's drafts and is enlisted. Release it even if this fails. */
bale_status bale_npy_version_new(bale_array **version, bale_npy_file *shared,
                                 const bale_npy_version *model, bale_error *error);

/* The elements of a chunk, and where its bytes start in the file. Returns how many bytes it has. */
int64_t bale_npy_locate(bale_region *box, int64_t *offset, const bale_npy_file *shared,
                        int64_t chunk);

#endif
