/* Many requests in flight at once. They wait on threads of their own, so the workers go on
 * computing. A store that is not remote gets its requests one by one, on the caller's thread. */
#ifndef BALE_STORE_QUEUE_H
#define BALE_STORE_QUEUE_H

#include "store/store.h"

/* How many requests to have in flight if each holds up to `bytes`. */
int bale_store_width(const bale_store *store, int64_t bytes);

/* Write-behind: puts that return at once, as long as the budget has room for their bytes. */
typedef struct bale_queue bale_queue;

bale_status bale_queue_new(bale_queue **queue, bale_store *store, bale_error *error);

/* Copies the put's key and `data`. It may report the failure of an earlier one. Any number of
 * threads may call it. */
bale_status bale_queue_put(bale_queue *queue, const bale_put *put, bale_error *error);

/* Waits for all puts and frees the queue. Unless `status` is BALE_OK, it drops those that have not
 * begun, and returns that. Null is allowed. */
bale_status bale_queue_finish(bale_queue *queue, bale_status status, bale_error *error);

#endif
