#include "store/remote/history.h"

#include "base/memory.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

/* Of each table. Metadata is read first, so it is always among them. */
enum { MAX_ENTRIES = 1 << 16 };

typedef struct bale_first_answer {
    int64_t offset, size;
    uint64_t identity;
    bool weak;
} first_answer;

static XXH128_hash_t hash_of(const char *key, uint64_t seed) {
    return XXH3_128bits_withSeed(key, strlen(key), seed);
}

static uint64_t identity_of(const bale_object *object) {
    const uint64_t facts[] = {object->tag, (uint64_t)object->total, (uint64_t)object->modified};
    return object->found ? XXH3_64bits(facts, sizeof facts) | 1 : 0;
}

static bale_status note_first(bale_history *self, bale_context *context,
                              const bale_request *request, const bale_object *object,
                              bale_error *error) {
    const XXH128_hash_t key = hash_of(request->key, 0);
    const int64_t count = self->places.count;
    if (count == MAX_ENTRIES || bale_table_get(&self->places, key.low64, key.high64) >= 0)
        return BALE_OK;
    BALE_TRY(BALE_RESERVE(self->firsts, context, count + 1, error));
    self->firsts[count] =
        (first_answer){request->offset, request->size, identity_of(object), object->weak};
    return bale_table_put(&self->places, context, key.low64, key.high64, count, error);
}

bale_status bale_history_note(bool *same, bale_history *self, bale_context *context,
                              const bale_request *request, const bale_object *object,
                              bale_error *error) {
    const bool hashed = object->found && object->weak && !request->file;
    const int64_t range[] = {request->offset, request->size};
    const XXH128_hash_t key = hash_of(request->key, XXH3_64bits(range, sizeof range));
    const void *data = request->into ? request->into : object->data;
    const int64_t digest = hashed ? (int64_t)(XXH3_64bits(data, (size_t)object->size) >> 2) : -1;
    pthread_mutex_lock(&self->lock);
    const int64_t former = hashed ? bale_table_get(&self->digests, key.low64, key.high64) : -1;
    bale_status status = note_first(self, context, request, object, error);
    if (status == BALE_OK && hashed && former < 0 && self->digests.count < MAX_ENTRIES)
        status = bale_table_put(&self->digests, context, key.low64, key.high64, digest, error);
    pthread_mutex_unlock(&self->lock);
    *same = former < 0 || former == digest;
    return status;
}

static bool find_first(first_answer *first, bale_history *self, const char *name) {
    const XXH128_hash_t key = hash_of(name, 0);
    pthread_mutex_lock(&self->lock);
    const int64_t place = bale_table_get(&self->places, key.low64, key.high64);
    *first = place >= 0 ? self->firsts[place] : (first_answer){0};
    pthread_mutex_unlock(&self->lock);
    return place >= 0;
}

bool bale_history_recall(bale_request *request, bool *weak, bale_history *self) {
    first_answer first;
    const bool known = find_first(&first, self, request->key);
    request->offset = first.offset;
    request->size = first.size;
    *weak = first.weak;
    return known;
}

bool bale_history_agrees(bale_history *self, const char *key, const bale_object *object) {
    first_answer first;
    return !find_first(&first, self, key) || first.identity == identity_of(object);
}

void bale_history_free(bale_history *self) {
    bale_table_free(&self->digests);
    bale_table_free(&self->places);
    bale_free(self->firsts);
}
