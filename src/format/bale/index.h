/* From the slot of a chunk to its table of blocks: a persistent radix tree, whose last leaf is kept
 * apart as in Clojure's vectors. An append then writes that tail alone, and a path through the tree
 * only once in 64 chunks. With 200 slots:
 *
 *     tree  [ . . . ]                   tail  [192 ... 199]
 *            [0 ... 63] [64 ... 127] [128 ... 191]
 *
 * Nodes stay in the file, and are read when they are needed. Only those that have changed since the
 * last commit are in memory, where versions share them. */
#ifndef BALE_FORMAT_BALE_INDEX_H
#define BALE_FORMAT_BALE_INDEX_H

#include "format/bale/page.h"

enum { BALE_FANOUT_BITS = 6, BALE_FANOUT = 1 << BALE_FANOUT_BITS, BALE_MAX_HEIGHT = 5 };
#define BALE_MAX_SLOTS (INT64_C(1) << BALE_FANOUT_BITS * BALE_MAX_HEIGHT)

typedef struct bale_index_node bale_index_node;

/* A subtree is `node` if it has changed, and otherwise where `pointer` says. */
typedef struct bale_subtree {
    bale_pointer pointer;
    bale_index_node *node;
} bale_subtree;

/* With only `slots` set, all chunks are zeros. */
typedef struct bale_chunk_index {
    int64_t slots;
    bale_subtree tree, tail;
} bale_chunk_index;

/* Until it is committed, a chunk keeps the room of its table and of its new blocks. */
typedef struct bale_index_entry {
    bale_pointer table;
    bale_extent *extents[2];
} bale_index_entry;

/* The nodes that one thread last read. A zeroed one has none. */
typedef struct bale_index_path {
    bale_pointer sources[BALE_MAX_HEIGHT];
    bale_file_page *pages[BALE_MAX_HEIGHT];
} bale_index_path;

/* The entries from some slot to the end of its leaf. Those beyond `count` are null. */
typedef struct bale_index_run {
    const bale_pointer *tables;
    bale_extent *const (*extents)[2]; /* null if the leaf is in the file */
    int64_t count;
} bale_index_run;

static inline bool bale_index_is_empty(const bale_chunk_index *index) {
    return !index->tree.node && !index->tree.pointer.size && !index->tail.node &&
           !index->tail.pointer.size;
}

bale_chunk_index bale_index_retain(const bale_chunk_index *index);
void bale_index_release(const bale_chunk_index *index);

/* The run lasts until the path is used again. */
bale_status bale_index_find(bale_index_run *run, bale_index_path *path,
                            const bale_chunk_index *index, bale_file *file, int64_t slot,
                            bale_error *error);
void bale_index_path_free(const bale_index_path *path);

/* After a failure of these two, the index can only be released. The first retains the extents. For
 * the second, the slots that go must be null. */
bale_status bale_index_set(bale_chunk_index *index, bale_file *file, int64_t slot,
                           bale_index_entry entry, bale_error *error);
bale_status bale_index_resize(bale_chunk_index *index, bale_file *file, int64_t slots,
                              bale_error *error);

/* The bytes of all that it leads to, without its changed nodes. */
int64_t bale_subtree_total(bale_subtree subtree);

/* Appends the nodes that have changed. */
bale_pointer bale_subtree_write(bale_appender *out, bale_subtree subtree);

#endif
