/* A .npy file that is changed where it lies, as a memory map of it would be.
 *
 * It is seen as a chunked array whose chunks are stretches of the file. A change puts its chunks
 * into a temporary file, as drafts, and only the commit copies them over the old ones. So a change
 * that fails leaves the file as it was, but one that is killed in its commit is left half done.
 * A change to one small box needs no drafts: the commit writes just its elements, as a patch. */
#ifndef BALE_FORMAT_NPY_IN_PLACE_H
#define BALE_FORMAT_NPY_IN_PLACE_H

#include "array/chunk_table.h"
#include "array/overlay.h"
#include "array/pieces.h"
#include "array/writer.h"
#include "base/table.h"
#include "format/npy/npy.h"

#include <pthread.h>

typedef struct bale_npy_version bale_npy_version;
typedef struct bale_npy_patch bale_npy_patch;

/* What the versions of one open file share. */
typedef struct bale_npy_file {
    atomic_long references;
    bale_file *file;
    bale_npy_header header;
    bale_layout layout;
    int64_t chunk_bytes;

    pthread_rwlock_t lock;      /* for all that follows, and for the file's elements */
    bale_file_state state;      /* after the last commit that is known */
    int64_t commits;            /* how many those are, without most patches */
    bale_npy_patch *last_patch; /* of this commit, if a version needs it */
    int64_t oldest;             /* versions from before this one cannot be read */
    bale_npy_version *newest;   /* the end of the list of versions, in the order of their commits */
    bale_file *drafts;          /* null, or it has `draft_count` chunks */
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
    bale_npy_patch *patch; /* the first after it was made, or null */
    uint64_t stamp;
    bale_chunk_table drafts;            /* the `bytes` of a chunk are the number of its draft */
    int64_t first_draft, end_of_drafts; /* no other chunks have any */
    bool drafting;
    bale_npy_version *older, *newer;
};

/* What a region has of one chunk. An image is a buffer with that chunk's bytes as the file has
 * them. The elements lie in stretches of bytes, which a gap too small to skip does not end. */
typedef struct bale_npy_part {
    int ndim;
    bale_region region;
    int64_t chunk, offset;                     /* the second is the chunk's, in the file */
    int64_t first, strides[BALE_MAX_DIMS];     /* of its elements, in an image */
    int64_t stretch, stretches[BALE_MAX_DIMS]; /* the bytes of one, and how many an axis has */
    bool has_gaps;
} bale_npy_part;

/* ---- parts.c */

void bale_npy_part_of(bale_npy_part *part, const bale_npy_file *shared, const bale_pieces *piece);

/* Reads or writes its stretches, in a file that has the chunk at `offset`. */
bale_status bale_npy_transfer(uint8_t *image, const bale_npy_part *part, bale_file *file,
                              int64_t offset, bool writes, bale_error *error);
void bale_npy_copy_part(uint8_t *image, const bale_npy_part *part, const bale_span *plain,
                        bool to_image, const bale_npy_file *shared);

/* ---- patches.c. The caller holds the lock. */

/* `values` are in C order, and `image` is scratch. */
bale_status bale_npy_write_patch(const bale_npy_version *base, const bale_box *box,
                                 const void *values, uint8_t *image, bale_error *error);
void bale_npy_undo_patches(uint8_t *image, const bale_npy_version *version, int64_t chunk);
void bale_npy_patch_release(bale_npy_patch *patch, bale_npy_file *shared);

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

/* These take images. With a `part`, only that is read. */
bale_status bale_npy_read_chunk(uint8_t *image, const bale_npy_version *version, int64_t chunk,
                                const bale_npy_part *part, bale_error *error);
bale_status bale_npy_put_draft(bale_npy_version *version, int64_t chunk, const void *data,
                               bale_error *error);

/* Copies a version's drafts into the file; or the one box of an overlay on a version without any.
 */
bale_status bale_npy_commit(bale_array *pending, bool syncs, bale_error *error);

/* The rest are for a caller that holds the lock. */
void bale_npy_count_commit(bale_npy_file *shared);

/* The latest commit before the present one that a version has; or -1. */
int64_t bale_npy_newest_before(const bale_npy_file *shared);

/* Logs the chunk, if the versions up to that commit read it from the file. */
bale_status bale_npy_save_for_earlier(bale_npy_file *shared, int64_t earlier, int64_t chunk,
                                      uint8_t *image, bale_error *error);

/* Passes on the status of writing to the file. */
bale_status bale_npy_note_written(bale_npy_file *shared, bale_status status, bale_error *error);

/* ---- version.c */

/* With a `model`, it has that one's drafts and is enlisted. Release it even if this fails. */
bale_status bale_npy_version_new(bale_array **version, bale_npy_file *shared,
                                 const bale_npy_version *model, bale_error *error);

/* The elements of a chunk, and where its bytes start in the file. Returns how many bytes it has. */
int64_t bale_npy_locate(bale_region *box, int64_t *offset, const bale_npy_file *shared,
                        int64_t chunk);

#endif
