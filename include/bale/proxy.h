/* Arrays whose elements come from a function of the caller's, and handing elements to one. */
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

/* Takes a box of the array number `which`, in C order; the elements last until it returns. It fails
 * as a `bale_proxy_read` does, and runs on any of the context's threads, but on one at a time. */
typedef bale_status bale_box_write(void *user, int which, const void *elements,
                                   const int64_t *start, const int64_t *count, bale_error *error);

/* Computes dense arrays of one context, and hands all of each to `write` in boxes of its shape in
 * `boxes`, which are cut short at its ends. Nothing is stored on the way, and what the boxes or the
 * arrays have in common is computed once. A few boxes must fit the budget. */
BALE_API BALE_MUST_CHECK bale_status bale_write_boxes(bale_array *const *arrays,
                                                      const bale_extents *boxes, int count,
                                                      bale_box_write *write, void *user,
                                                      bale_error *error);

BALE_END_DECLS

#endif
