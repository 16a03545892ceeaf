#include "array/lineage.h"

#include "array/repository.h"
#include "array/variable_private.h"
#include "base/memory.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

bale_lineage *bale_lineage_retain(bale_lineage *self) {
    if (self)
        atomic_fetch_add_explicit(&self->references, 1, memory_order_relaxed);
    return self;
}

void bale_lineage_release(bale_lineage *self) {
    if (!self || atomic_fetch_sub(&self->references, 1) != 1)
        return;
    for (int64_t i = 0; i < self->input_count; i++)
        bale_lineage_release(self->inputs[i]);
    bale_array *held = self->held;
    bale_free(self);
    bale_release(held);
}

uint64_t bale_array_serial(bale_array *array) {
    static _Atomic uint64_t last;
    uint64_t none = 0;
    if (!array->serial)
        atomic_compare_exchange_strong(&array->serial, &none, ++last);
    return array->serial;
}

uint64_t bale_name_mix(uint64_t name, const void *bytes, size_t size) {
    return XXH3_64bits_withSeed(bytes, size, name);
}

const char *bale_variable_followed_path(const bale_array *array) {
    const bale_home *home = ((const variable *)array)->home;
    if (home && home->repository)
        return bale_repository_follows(home->repository) ? home->path : NULL;
    return home && home->refresh && *home->path ? home->path : NULL;
}

bool bale_variable_is_traced(const bale_array *array) {
    return ((const variable *)array)->lineage || bale_variable_followed_path(array);
}

void bale_variable_set_lineage(bale_array *array, bale_lineage *lineage) {
    bale_lineage *none = NULL;
    if (!atomic_compare_exchange_strong(&((variable *)array)->lineage, &none,
                                        bale_lineage_retain(lineage)))
        bale_lineage_release(lineage);
}

bale_lineage *bale_variable_lineage(bale_array *array) {
    pthread_mutex_lock(&array->context->lock);
    bale_lineage *lineage = bale_lineage_retain(((variable *)array)->lineage);
    pthread_mutex_unlock(&array->context->lock);
    return lineage;
}
