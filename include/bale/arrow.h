/* Ragged arrays to and from list arrays of the Arrow C data interface. */
#ifndef BALE_ARROW_H
#define BALE_ARROW_H

#include "storage.h"

BALE_BEGIN_DECLS

/* The interface fixes these two, and the name of their guard. */
#ifndef ARROW_C_DATA_INTERFACE
#define ARROW_C_DATA_INTERFACE

#define ARROW_FLAG_DICTIONARY_ORDERED 1
#define ARROW_FLAG_NULLABLE 2
#define ARROW_FLAG_MAP_KEYS_SORTED 4

struct ArrowSchema {
    const char *format, *name, *metadata;
    int64_t flags, n_children;
    struct ArrowSchema **children, *dictionary;
    void (*release)(struct ArrowSchema *);
    void *private_data;
};

struct ArrowArray {
    int64_t length, null_count, offset, n_buffers, n_children;
    const void **buffers;
    struct ArrowArray **children, *dictionary;
    void (*release)(struct ArrowArray *);
    void *private_data;
};

#endif

/* Fills both with a large list array, which holds all values uncompressed until it is released. */
BALE_API BALE_MUST_CHECK bale_status bale_to_arrow(struct ArrowSchema *schema,
                                                   struct ArrowArray *list, bale_array *ragged,
                                                   bale_error *error);

/* Compresses a list, a large list or a fixed-size list of numbers or bools, without nulls. Both
 * structs stay the caller's to release. */
BALE_API BALE_MUST_CHECK bale_status bale_from_arrow(bale_array **ragged, bale_context *context,
                                                     const struct ArrowSchema *schema,
                                                     const struct ArrowArray *list,
                                                     const bale_storage *storage,
                                                     bale_error *error);

BALE_END_DECLS

#endif
