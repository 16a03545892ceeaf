/* Answers from servers, kept as files in a folder that any number of processes may share. A kept
 * answer is used only after the server has said that it is still good. A cache that cannot be read
 * or written costs time, and nothing else. */
#ifndef BALE_STORE_REMOTE_CACHE_H
#define BALE_STORE_REMOTE_CACHE_H

#include "store/remote/http.h"

typedef struct bale_remote_cache {
    const char *folder; /* null for none */
    int64_t limit;      /* of the bytes in it */
} bale_remote_cache;

/* `bale_http_send`, through the cache. `name` tells the object from all others. */
bale_status bale_cached_get(bale_object *object, const bale_remote_cache *cache, const char *name,
                            bale_http *client, bale_exchange *exchange, const bale_request *request,
                            bale_error *error);

#endif
