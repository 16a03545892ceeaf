/* All of the library's memory comes from here, and so from the context's allocator. */
#ifndef BALE_BASE_MEMORY_H
#define BALE_BASE_MEMORY_H

#include "base/error.h"
#include "base/util.h"

#include <bale/context.h>

/* Every allocation is aligned to 64 bytes and may be read this far past its end, which lets
 * vector code finish with whole vectors. */
#define BALE_SLACK 128

static inline bale_status bale_out_of_memory(bale_error *error, int64_t size) {
    return BALE_FAIL(error, BALE_ERROR_MEMORY, "out of memory: cannot allocate %lld bytes",
                     (long long)size);
}

/* For what another library allocates. */
static inline bale_status bale_allocated(bool success, bale_error *error) {
    return success ? BALE_OK : BALE_FAIL(error, BALE_ERROR_MEMORY, "out of memory");
}

/* Null on failure, with `error` filled. The context must outlive the memory. */
void *bale_allocate(bale_context *context, int64_t size, bale_error *error);
void *bale_allocate_zeroed(bale_context *context, int64_t size, bale_error *error);
void bale_free(void *memory);
bale_context *bale_owner_of(void *memory);

/* Sets `pointer` to `count` zeroed objects of its type, and gives a status. */
#define BALE_NEW(pointer, context, count, error)                                                   \
    (((pointer) = bale_allocate_zeroed(context, bale_size_mul(count, sizeof *(pointer)), error))   \
         ? BALE_OK                                                                                 \
         : BALE_ERROR_MEMORY)

/* The same for `size` bytes that are not initialized. */
#define BALE_NEW_BYTES(pointer, context, size, error)                                              \
    (((pointer) = bale_allocate(context, size, error)) ? BALE_OK : BALE_ERROR_MEMORY)

bale_status bale_copy_text(char **copy, bale_context *context, const char *text, bale_error *error);

/* Makes the allocation at `*address`, which may be null, at least `size` bytes long and keeps its
 * content. It grows geometrically. On failure it stays as it was. */
bale_status bale_grow(void *address, bale_context *context, int64_t size, bale_error *error);

/* The same for a buffer whose content is not needed, so the old one goes first. It grows beyond
 * `most` only as far as `size`. On failure it is null. */
bale_status bale_renew(void *address, bale_context *context, int64_t size, int64_t most,
                       bale_error *error);

/* Makes room in `items` for `count` objects of its type. */
#define BALE_RESERVE(items, context, count, error)                                                 \
    bale_grow(&(items), context, bale_size_mul(count, sizeof *(items)), error)

/* Allocations of exactly this size fill one huge page. Fresh pages cost as much as the work that
 * fills them, so the context keeps some of the freed ones for the next result. */
#define BALE_PAGE_BYTES (2 * BALE_MIB - 64 - BALE_SLACK)

int64_t bale_idle_page_limit(int64_t budget);
void bale_pages_trim(bale_context *context, int64_t keep);

#endif
