/* Keeps a cache within its limit, by removing the files that were used longest ago. */
#ifndef BALE_STORE_REMOTE_EVICTION_H
#define BALE_STORE_REMOTE_EVICTION_H

#include "store/remote/cache.h"

/* After a file of `size` bytes was added. Files that are not the cache's own stay. */
void bale_cache_note_growth(const bale_remote_cache *cache, bale_context *context, int64_t size);

#endif
