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

/* Makes room for one more. */
static bale_status reserve(bale_moment *moment, bale_context *context, XXH128_hash_t key,
                           bale_error *error) {
    BALE_TRY(BALE_RESERVE(moment->seen, context, moment->count + 1, error));
    return bale_table_put(&moment->places, context, key.low64, key.high64, moment->count, error);
}

bale_status bale_moment_note(bale_moment *moment, bale_array *variable, const char *path,
                             bale_state state, bale_error *error) {
    BALE_TRY(reserve(moment, variable->context, key_of(variable, path), error));
    moment->seen[moment->count++] =
        (struct bale_sighting){bale_retain(variable), bale_state_retain(state)};
    return BALE_OK;
}

static XXH128_hash_t key_of_file(const bale_context *context, const char *path) {
    return XXH3_128bits_withSeed(path, strlen(path), (uintptr_t)context);
}

bale_catalog *bale_moment_find_catalog(const bale_moment *moment, const bale_context *context,
                                       const char *path) {
    const XXH128_hash_t key = key_of_file(context, path);
    const int64_t place = bale_table_get(&moment->places, key.low64, key.high64);
    return place < 0 ? NULL : moment->seen[place].catalog;
}

bale_status bale_moment_note_catalog(bale_moment *moment, const char *path, bale_catalog *catalog,
                                     bale_error *error) {
    bale_context *context = catalog->file->context;
    BALE_TRY(reserve(moment, context, key_of_file(context, path), error));
    moment->seen[moment->count++] = (struct bale_sighting){.catalog = bale_catalog_retain(catalog)};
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
        bale_catalog_release(moment->seen[i].catalog);
        bale_release(moment->seen[i].variable);
    }
    bale_free(moment->seen);
    bale_context_release(context);
    *moment = (bale_moment){0};
}
