#include "array/moment.h"

#include "base/context.h"
#include "base/memory.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

/* Handles to one file are alike only if they agree on what it holds. */
static XXH128_hash_t key_of(const bale_array *variable, const char *path) {
    if (!path)
        return (XXH128_hash_t){(uintptr_t)variable, 0};
    const uintptr_t form[] = {
        (uintptr_t)variable->context, (uintptr_t)bale_variable_stored_dtype(variable),
        (uintptr_t)variable->shape.ndim, (uintptr_t)bale_variable_composite(variable)};
    return XXH3_128bits_withSeed(path, strlen(path), XXH3_64bits(form, sizeof form));
}

const bale_state *bale_moment_find(const bale_moment *moment, const bale_array *variable,
                                   const char *path) {
    const XXH128_hash_t key = key_of(variable, path);
    const int64_t place = bale_table_get(&moment->places, key.low64, key.high64);
    return place < 0 ? NULL : &moment->seen[place].state;
}

bale_status bale_moment_note(bale_moment *moment, bale_array *variable, const char *path,
                             bale_state state, bale_error *error) {
    const XXH128_hash_t key = key_of(variable, path);
    BALE_TRY(BALE_RESERVE(moment->seen, variable->context, moment->count + 1, error));
    BALE_TRY(bale_table_put(&moment->places, variable->context, key.low64, key.high64,
                            moment->count, error));
    moment->seen[moment->count++] =
        (struct bale_sighting){bale_retain(variable), bale_state_retain(state)};
    return BALE_OK;
}

void bale_moment_end(bale_moment *moment) {
    if (!moment->seen)
        return;
    /* The last of the variables may be what keeps the context alive. */
    bale_context *context = bale_context_retain(bale_owner_of(moment->seen));
    bale_table_free(&moment->places);
    for (int64_t i = 0; i < moment->count; i++) {
        bale_state_release(moment->seen[i].state);
        bale_release(moment->seen[i].variable);
    }
    bale_free(moment->seen);
    bale_context_release(context);
    *moment = (bale_moment){0};
}
