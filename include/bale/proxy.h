/* Arrays whose elements come from a function of the caller's. */
#ifndef BALE_PROXY_H
#define BALE_PROXY_H

#include "storage.h"

BALE_BEGIN_DECLS

/* Fills `buffer` with the box of `count` elements per axis from `start` on, in C order. The box is
 * never empty. To fail, it fills `error`, which is never null, and returns its code; the call that
 * wanted the elements then fails with that. It runs on any of the context's threads. */
typedef bale_status bale_proxy_read(void *user, void *buffer, const int64_t *start,
                                    const int64_t *count, bale_error *error);

typedef struct bale_proxy_options {
    bale_extents chunks; /* boxes that the source makes at once; a pass asks for whole ones */
    bool concurrent;     /* the function may run on several threads at once */
    void (*release)(void *user); /* called when the array goes; not if `bale_proxy` fails */
    void *user;
    uint64_t reserved[4]; /* zero */
} bale_proxy_options;

/* The array is read-only, and live: nothing is cached, and a lazy result reads what the function
 * gives at the time that it is computed. */
BALE_API BALE_MUST_CHECK bale_status bale_proxy(bale_array **array, bale_context *context,
                                                const bale_dtype *dtype, int ndim,
                                                const int64_t *shape, bale_proxy_read *read,
                                                const bale_proxy_options *options,
                                                bale_error *error);

BALE_END_DECLS

#endif
