#include "base/cache.h"

#include "base/context.h"
#include "base/memory.h"

#define MAX_BYTES (256 * BALE_MIB)

/* Small entries count as larger, which keeps the buckets short. */
static int64_t cost_of(int64_t size) { return bale_max(size, 8 * BALE_KIB) + 512; }

static int64_t capacity(const bale_context *context) {
    return bale_min(bale_budget_share(context->settings.memory, BALE_SHARE_CACHE), MAX_BYTES);
}

/* The link that points to the key's entry, or the null one at the end of its bucket. */
static bale_cache_entry **link_to(bale_cache *cache, bale_cache_key key) {
    const uint64_t golden = UINT64_C(0x9E3779B97F4A7C15);
    const uint64_t hash =
        (((uintptr_t)key.owner + (uint64_t)key.chunk) * golden + (uint64_t)key.block) * golden;
    bale_cache_entry **link = &cache->buckets[(hash >> 32) % BALE_CACHE_BUCKETS];
    while (*link && memcmp(&(*link)->key, &key, sizeof key) != 0)
        link = &(*link)->next_in_bucket;
    return link;
}

static void leave_order(bale_cache *cache, const bale_cache_entry *entry) {
    *(entry->older ? &entry->older->newer : &cache->oldest) = entry->newer;
    *(entry->newer ? &entry->newer->older : &cache->newest) = entry->older;
}

static void join_order(bale_cache *cache, bale_cache_entry *entry) {
    entry->older = cache->newest;
    entry->newer = NULL;
    *(cache->newest ? &cache->newest->newer : &cache->oldest) = entry;
    cache->newest = entry;
}

bale_cache_entry *bale_cache_find(bale_context *context, bale_cache_key key) {
    pthread_mutex_lock(&context->lock);
    bale_cache_entry *entry = *link_to(&context->cache, key);
    if (entry) {
        entry->references++;
        leave_order(&context->cache, entry);
        join_order(&context->cache, entry);
    }
    pthread_mutex_unlock(&context->lock);
    return entry;
}

void bale_cache_let_go(bale_context *context, bale_cache_entry *entry) {
    if (!entry)
        return;
    pthread_mutex_lock(&context->lock);
    const bool last = --entry->references == 0;
    pthread_mutex_unlock(&context->lock);
    if (last)
        bale_free(entry);
}

void bale_cache_evict(bale_context *context, const void *owner) {
    bale_cache *cache = &context->cache;
    bale_cache_entry *dead = NULL; /* freed afterwards, since freeing can take the lock */
    pthread_mutex_lock(&context->lock);
    for (bale_cache_entry *entry = cache->oldest, *next; entry; entry = next) {
        next = entry->newer;
        const bool full = cache->bytes > capacity(context);
        if (!full && !owner)
            break;
        if (!full && entry->key.owner != owner)
            continue;
        leave_order(cache, entry);
        *link_to(cache, entry->key) = entry->next_in_bucket;
        cache->bytes -= cost_of(entry->size);
        if (--entry->references == 0) {
            entry->newer = dead;
            dead = entry;
        }
    }
    pthread_mutex_unlock(&context->lock);
    for (bale_cache_entry *next; dead; dead = next) {
        next = dead->newer;
        bale_free(dead);
    }
}

void bale_cache_put(bale_context *context, bale_cache_key key, int form, const void *bytes,
                    int64_t size) {
    pthread_mutex_lock(&context->lock);
    const bool fits = cost_of(size) <= capacity(context) / 4;
    pthread_mutex_unlock(&context->lock);
    bale_cache_entry *entry =
        fits ? bale_allocate(context, (int64_t)sizeof *entry + size, NULL) : NULL;
    if (!entry)
        return;
    *entry = (bale_cache_entry){key, .references = 1, .form = form, .size = size};
    memcpy(entry->bytes, bytes, (size_t)size);

    pthread_mutex_lock(&context->lock);
    bale_cache_entry **link = link_to(&context->cache, key);
    const bool first = !*link;
    if (first) {
        *link = entry;
        join_order(&context->cache, entry);
        context->cache.bytes += cost_of(size);
    }
    pthread_mutex_unlock(&context->lock);
    if (!first)
        bale_free(entry);
    bale_cache_evict(context, NULL);
}
