#include "array/digests.h"

#include "array/variable_private.h"
#include "base/context.h"
#include "base/memory.h"

#include <math.h>

/* Versions in files take no memory, so the list is also gone through when it is this much longer.
 */
enum { LEAST_GROWTH = 16 };

/* Each visit to a node is paid for by this many bytes of growth, or by a part of a new digest. */
enum { BYTES_PER_VISIT = 256, VISITS_PER_DIGEST = 32 };

void bale_digests_add(bale_array *array) {
    variable *self = (variable *)array;
    const bale_array *version = self->committed.version;
    const double chain =
        version->depth < BALE_LEAST_DEPTH ? 0 : (double)version->depth * BALE_NODE_BYTES;
    if (bale_is_stored(version) || version->live || version->uniform || self->composite ||
        bale_array_bytes(version) * BALE_DIGEST_RATIO > fmax(version->widest, chain))
        return;
    bale_context *context = array->context;
    bale_digest_list *list = &context->digests;
    pthread_mutex_lock(&context->lock);
    self->is_digest = true;
    self->older_digest = list->newest;
    if (list->newest)
        list->newest->newer_digest = self;
    list->newest = self;
    list->least_count = bale_min(list->least_count, list->count++);
    list->least_bytes = bale_min(list->least_bytes, context->allocated);
    if (list->count - list->least_count >= LEAST_GROWTH + list->visits / VISITS_PER_DIGEST ||
        context->allocated - list->least_bytes >
            bale_formula_allowance(context->settings.memory) + list->visits * BYTES_PER_VISIT)
        list->due = true;
    pthread_mutex_unlock(&context->lock);
}

void bale_digests_remove(variable *self) {
    bale_digest_list *list = &self->array.context->digests;
    if (!self->is_digest)
        return;
    if (self->older_digest)
        self->older_digest->newer_digest = self->newer_digest;
    if (self->newer_digest)
        self->newer_digest->older_digest = self->older_digest;
    else
        list->newest = self->older_digest;
    list->visits -= list->visits / list->count--;
    self->is_digest = false;
}

int64_t bale_digests_take(bale_digest **digests, bale_context *context) {
    bale_digest_list *list = &context->digests;
    if (!list->due || !atomic_exchange(&list->due, false))
        return 0;
    const int64_t most = list->count;
    if (!most || BALE_NEW(*digests, context, most, NULL) != BALE_OK)
        return 0;
    int64_t first = most;
    pthread_mutex_lock(&context->lock);
    for (variable *each = list->newest; each && first > 0; each = each->older_digest)
        if (bale_retain_if_alive(&each->array))
            (*digests)[--first] = (bale_digest){&each->array, bale_retain(each->committed.version)};
    pthread_mutex_unlock(&context->lock);
    memmove(*digests, *digests + first, (size_t)(most - first) * sizeof **digests);
    if (first == most)
        bale_free(*digests);
    return most - first;
}

void bale_digests_return(bale_digest *digests, int64_t count, int64_t visits) {
    bale_context *context = bale_owner_of(digests);
    for (int64_t i = 0; i < count; i++) {
        bale_release(digests[i].version);
        bale_release(digests[i].variable);
    }
    bale_free(digests);
    pthread_mutex_lock(&context->lock);
    context->digests.visits = visits;
    context->digests.least_count = context->digests.count;
    context->digests.least_bytes = context->allocated;
    pthread_mutex_unlock(&context->lock);
}
