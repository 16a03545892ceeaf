/* The context's cache of blocks, for small reads. The least recently used go first. */
#ifndef BALE_BASE_CACHE_H
#define BALE_BASE_CACHE_H

#include <bale/context.h>

typedef struct bale_cache_key {
    const void *owner;
    int64_t chunk, block;
} bale_cache_key;

typedef struct bale_cache_entry {
    bale_cache_key key;
    struct bale_cache_entry *older, *newer, *next_in_bucket;
    int references; /* the cache's own is one of them */
    int form;       /* what the bytes are; the cache does not look */
    int64_t size;
    _Alignas(64) uint8_t bytes[];
} bale_cache_entry;

enum { BALE_CACHE_BUCKETS = 4096 };

typedef struct bale_cache {
    bale_cache_entry *oldest, *newest;
    bale_cache_entry *buckets[BALE_CACHE_BUCKETS];
    int64_t bytes;
} bale_cache;

/* Null if it is absent. Otherwise it stays valid until `bale_cache_let_go`, which allows null. */
bale_cache_entry *bale_cache_find(bale_context *context, bale_cache_key key);
void bale_cache_let_go(bale_context *context, bale_cache_entry *entry);

/* Keeps a copy, if there is room and memory for it. */
void bale_cache_put(bale_context *context, bale_cache_key key, int form, const void *bytes,
                    int64_t size);

/* Drops all of an owner's entries, if that is not null, and what exceeds the budget's share. */
void bale_cache_evict(bale_context *context, const void *owner);

#endif
