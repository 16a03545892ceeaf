/* A Zarr array as it was at one moment, or as a transaction has it so far.
 *
 * A store changes in place, so a version has to defend its values. A commit of this context first
 * gives every other live version of the array the chunks that it replaces. A chunk that anyone else
 * has written or removed since the version was taken is an error; version.c says how that shows. */
#ifndef BALE_FORMAT_ZARR_VERSION_H
#define BALE_FORMAT_ZARR_VERSION_H

#include "array/writer.h"
#include "format/zarr/journal.h"
#include "format/zarr/metadata.h"

/* A shard's index, which all readers of a version share. */
typedef struct bale_zarr_index {
    pthread_mutex_t lock;
    int64_t chunk; /* plus one; 0 for none */
    bale_object shard;
} bale_zarr_index;

/* Where an array lies, and how it is written. */
typedef struct bale_zarr_site {
    bale_store *store;
    const char *prefix;
    bool no_sync;
    bool newborn; /* no one else can see it yet, so chunks go straight to their files */
    int keep_bits;
    double tolerance;
    bool followed; /* in a store without paths: each operation takes a new version */
} bale_zarr_site;

typedef struct bale_zarr bale_zarr;
struct bale_zarr {
    bale_chunked chunked;
    bale_zarr_site site;
    bale_zarr_metadata *metadata;
    int64_t taken;              /* when */
    uint64_t identity;          /* of its folder */
    int64_t first_stamp;        /* of its folder, then */
    bale_zarr_journal *journal; /* its transaction's, or null */
    int64_t journal_count;

    /* These belong to live.c. */
    bale_zarr *newer, *older;
    bool live;
    bale_zarr_journal *_Atomic kept;
    atomic_llong excused;      /* until when changes of the metadata may be this context's */
    atomic_llong folder_stamp; /* after this context's last commit */

    /* Of the chunks that it first met after its survey. */
    atomic_bool met_missing, met_newer;
    atomic_bool met_settled, met_unsettled; /* on a server; see `bale_object` */
    pthread_mutex_t lock;                   /* for `seen` and `indices` */
    bale_table seen;                        /* the tags of the chunks that it has read */
    /* How often it has met a chunk that it could not know again by its tag; and that count when its
     * witnesses were last asked early, and when they then vouched for it. */
    atomic_llong strangers, asked, vouched;
    bale_zarr_index *indices;
    int index_count;
    char *path;
    char names[];
};

extern const bale_kind bale_zarr_kind;

bale_status bale_zarr_new(bale_zarr **version, const bale_zarr_site *site,
                          bale_zarr_metadata *metadata, const bale_extents *shape,
                          bale_error *error);

/* As a store's `get`, for the key of a chunk. */
bale_status bale_zarr_get(bale_object *object, const bale_zarr *version,
                          const bale_request *request, bale_error *error);

/* Copies a chunk into a spool, and says where it is then. Release the entry's extent even if this
 * fails. */
bale_status bale_zarr_set_aside(bale_zarr_entry *entry, bale_spool *spool, const bale_zarr *version,
                                const char *key, bale_error *error);

/* A transaction's next version has to know the chunks that the old one has read. */
bale_status bale_zarr_inherit_seen(bale_zarr *next, bale_zarr *old, bale_error *error);

/* Fails if the version has read a chunk, and found something else. */
bale_status bale_zarr_check_seen(const bale_zarr *version, const bale_object *object,
                                 const char *key, bale_error *error);

/* reader.c */
bale_status bale_zarr_open_reader(bale_reader **reader, const bale_array *array,
                                  const bale_kernels *kernels, bale_error *error);
int64_t bale_zarr_most_stored(const bale_zarr_metadata *metadata); /* of one block */
int64_t bale_zarr_reader_scratch(const bale_zarr_metadata *metadata);

/* Sets the range that an inner chunk has in the shard of `range->key`, with the size -1 if it is
 * left out. `shard` tells which content that was, and has no data to use or free. */
bale_status bale_zarr_locate(bale_request *range, bale_object *shard, bale_zarr *version,
                             bale_zarr_tools *tools, int64_t chunk, int64_t block,
                             bale_error *error);

/* writer.c */
bale_status bale_zarr_check_writable(const bale_zarr_metadata *metadata, bale_error *error);
bale_status bale_zarr_edit(bale_chunk_writer **writer, const bale_array *array,
                           const bale_extents *shape, const bale_remap *remap, bale_error *error);

#endif
