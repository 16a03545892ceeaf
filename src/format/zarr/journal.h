/* Contents of chunks that are not in the store: what a transaction has written, or what a commit
 * has replaced while a snapshot still needed it. It only grows, so the versions of a transaction
 * share one, and each sees its first so many entries. Once half of it has been replaced, the next
 * version starts another with the rest, and the room of the replaced chunks goes with the old one.
 * Any number of threads may use it. */
#ifndef BALE_FORMAT_ZARR_JOURNAL_H
#define BALE_FORMAT_ZARR_JOURNAL_H

#include "base/table.h"
#include "io/spool.h"
#include "store/store.h"

typedef struct bale_zarr_entry {
    const char *key;
    bale_file *file;     /* the spool's; null if the chunk is absent */
    bale_extent *extent; /* where it lies in that */
    int64_t size;
    uint64_t tag; /* these two as the store gave them, for a chunk that was there */
    int64_t written;
    int64_t former; /* the entry of the same key before it, or -1 */
} bale_zarr_entry;

typedef struct bale_zarr_journal {
    atomic_long references;
    bale_spool *spool;
    pthread_mutex_t lock;
    bale_zarr_entry *entries;
    atomic_llong count;
    bale_table latest;
    int64_t bytes, replaced_bytes;
} bale_zarr_journal;

/* Shares `spool`, or starts one beside `near` if that is null. */
bale_status bale_zarr_journal_new(bale_zarr_journal **journal, bale_context *context,
                                  bale_spool *spool, const char *near, bale_error *error);

/* One to add to that has the same chunks as the first `count` entries of `journal`. */
bale_status bale_zarr_journal_continue(bale_zarr_journal **next, bale_zarr_journal *journal,
                                       int64_t count, bale_error *error);

bale_zarr_journal *bale_zarr_journal_retain(bale_zarr_journal *journal);
void bale_zarr_journal_release(bale_zarr_journal *journal);

/* The key is copied, and the extent retained. */
bale_status bale_zarr_journal_add(bale_zarr_journal *journal, bale_zarr_entry entry,
                                  bale_error *error);

/* Adds a copy of the bytes; or, if `data` is null, the key's absence. */
bale_status bale_zarr_journal_put(bale_zarr_journal *journal, const char *key, const void *data,
                                  int64_t size, bale_error *error);

/* The number of the key's latest entry among the first `count`, or -1. `journal` may be null. */
int64_t bale_zarr_journal_find(bale_zarr_entry *entry, bale_zarr_journal *journal, int64_t count,
                               const char *key);
bale_zarr_entry bale_zarr_journal_at(bale_zarr_journal *journal, int64_t number);

/* Serves a request as a store would. */
bale_status bale_zarr_entry_read(bale_object *object, const bale_zarr_entry *entry,
                                 const bale_request *request, bale_error *error);

typedef struct bale_zarr_hash {
    uint64_t low, high;
} bale_zarr_hash;

bale_zarr_hash bale_zarr_hash_of(const char *key);

#endif
