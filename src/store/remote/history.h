/* What a server has answered so far, by which a later answer shows that an object was replaced.
 *
 * Only equality counts, so no clock has to be right. An object is known by its size, its ETag and
 * its date. Where no strong ETag vouches for the bytes, a hash of each range stands in for one. */
#ifndef BALE_STORE_REMOTE_HISTORY_H
#define BALE_STORE_REMOTE_HISTORY_H

#include "base/table.h"
#include "store/store.h"

#include <pthread.h>

/* A zeroed one is empty, once it has its lock. */
typedef struct bale_history {
    pthread_mutex_t lock;
    bale_table digests; /* by key and range */
    bale_table places;  /* in `firsts`, by key */
    struct bale_first_answer *firsts;
} bale_history;

/* Tells whether the bytes are those that the same request gave before. */
bale_status bale_history_note(bool *same, bale_history *history, bale_context *context,
                              const bale_request *request, const bale_object *object,
                              bale_error *error);

/* Sets the range of the first request for the key, and tells whether its answer was weak. False if
 * there was none. */
bool bale_history_recall(bale_request *request, bool *weak, bale_history *history);

/* Whether it is the object that the first request for the key found, or failed to. */
bool bale_history_agrees(bale_history *history, const char *key, const bale_object *object);

void bale_history_free(bale_history *history);

#endif
