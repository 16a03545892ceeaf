#include "store/queue.h"

#include "base/memory.h"
#include "store/tree.h"

/* The part of the budget that requests in flight may hold. */
static int64_t most_bytes(bale_context *context) {
    bale_settings settings;
    bale_context_settings(&settings, context);
    return settings.memory / 4;
}

int bale_store_width(const bale_store *store, int64_t bytes) {
    const int64_t fitting = most_bytes(store->context) / bale_max(bytes, 1);
    return store->remote ? (int)bale_clamp(fitting, 1, BALE_STORE_REQUESTS) : 1;
}

/* Its bytes and its key follow it. */
typedef struct parcel {
    struct parcel *next;
    bale_put put;
} parcel;

enum { SENDERS = 2 * BALE_STORE_REQUESTS };

struct bale_queue {
    bale_store *store;
    int64_t most_bytes;
    pthread_mutex_t lock;
    pthread_cond_t added, sent;
    parcel *first, **end;
    int64_t count, bytes; /* of those that wait or are in flight */
    bool closing;
    bale_error failure;
    int thread_count;
    pthread_t threads[SENDERS];
};

bale_status bale_queue_new(bale_queue **queue, bale_store *store, bale_error *error) {
    bale_queue *self;
    BALE_TRY(BALE_NEW(self, store->context, 1, error));
    *self = (bale_queue){store,
                         most_bytes(store->context),
                         PTHREAD_MUTEX_INITIALIZER,
                         PTHREAD_COND_INITIALIZER,
                         PTHREAD_COND_INITIALIZER,
                         .end = &self->first};
    *queue = self;
    return BALE_OK;
}

/* The lock is held. */
static void give_room_back(bale_queue *self, int64_t size) {
    bale_budget_end_pass(self->store->context, size);
    self->count--;
    self->bytes -= size;
    pthread_cond_broadcast(&self->sent);
}

static void *send_parcels(void *queue) {
    bale_queue *self = queue;
    bale_without_callbacks++;
    pthread_mutex_lock(&self->lock);
    while (self->first || !self->closing) {
        parcel *taken = self->first;
        if (!taken) {
            pthread_cond_wait(&self->added, &self->lock);
            continue;
        }
        if (!(self->first = taken->next))
            self->end = &self->first;
        const bool dropped = self->failure.code != BALE_OK;
        const int64_t size = taken->put.size;
        pthread_mutex_unlock(&self->lock);
        bale_error cause = {0};
        cause.code =
            dropped ? BALE_OK : bale_store_put_over_folder(self->store, &taken->put, &cause);
        bale_free(taken);
        pthread_mutex_lock(&self->lock);
        if (cause.code && !self->failure.code)
            self->failure = cause;
        give_room_back(self, size);
    }
    pthread_mutex_unlock(&self->lock);
    return NULL;
}

/* The lock is held. False if the put has no room or no thread even when no other is in flight. */
static bool find_room(bale_queue *self, int64_t size) {
    if (!self->store->remote || size > self->most_bytes)
        return false;
    if (self->thread_count <= bale_min(self->count, SENDERS - 1) &&
        bale_thread_start(&self->threads[self->thread_count], send_parcels, self))
        self->thread_count++;
    while (self->count >= 2L * self->thread_count || self->bytes + size > self->most_bytes ||
           !bale_budget_extend_pass(self->store->context, size)) {
        if (!self->count)
            return false;
        pthread_cond_wait(&self->sent, &self->lock);
    }
    self->count++;
    self->bytes += size;
    return true;
}

static parcel *wrap(bale_context *context, const bale_put *put, bale_error *error) {
    const size_t length = strlen(put->key) + 1;
    parcel *copy = bale_allocate(context, (int64_t)(sizeof *copy + length) + put->size, error);
    if (!copy)
        return NULL;
    *copy = (parcel){NULL, *put};
    copy->put.data = memcpy(copy + 1, put->data, (size_t)put->size);
    copy->put.key = memcpy((char *)(copy + 1) + put->size, put->key, length);
    return copy;
}

bale_status bale_queue_put(bale_queue *self, const bale_put *put, bale_error *error) {
    pthread_mutex_lock(&self->lock);
    const bale_status status = self->failure.code;
    if (status != BALE_OK && error)
        *error = self->failure;
    const bool has_room = status == BALE_OK && find_room(self, put->size);
    pthread_mutex_unlock(&self->lock);
    BALE_TRY(status);
    if (!has_room)
        return bale_store_put_over_folder(self->store, put, error);
    parcel *copy = wrap(self->store->context, put, error);
    pthread_mutex_lock(&self->lock);
    if (copy) {
        *self->end = copy;
        self->end = &copy->next;
        pthread_cond_signal(&self->added);
    } else {
        give_room_back(self, put->size);
    }
    pthread_mutex_unlock(&self->lock);
    return copy ? BALE_OK : BALE_ERROR_MEMORY;
}

bale_status bale_queue_finish(bale_queue *self, bale_status status, bale_error *error) {
    if (!self)
        return status;
    pthread_mutex_lock(&self->lock);
    self->closing = true;
    if (status != BALE_OK)
        self->failure.code = status;
    pthread_cond_broadcast(&self->added);
    pthread_mutex_unlock(&self->lock);
    for (int i = 0; i < self->thread_count; i++)
        pthread_join(self->threads[i], NULL);
    if (status == BALE_OK && (status = self->failure.code) != BALE_OK && error)
        *error = self->failure;
    bale_free(self);
    return status;
}
