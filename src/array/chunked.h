/* What all arrays of chunks and blocks share, wherever the blocks are kept. */
#ifndef BALE_ARRAY_CHUNKED_H
#define BALE_ARRAY_CHUNKED_H

#include "array/array.h"
#include "array/summary.h"
#include "base/cache.h"
#include "base/util.h"
#include "codec/blosc.h"

/* The first member of such a kind's struct. */
typedef struct bale_chunked {
    bale_array array;
    bale_layout layout;
    bale_encoding encoding;
    bool swapped;          /* decoded elements are big-endian */
    bool filtered;         /* by a codec of another format, which may change the values */
    bool summarized;       /* its readers have `summaries` */
    bale_value fill;       /* see `bale_fill_of` */
    const void *gap;       /* the value of the elements that growth adds */
    atomic_bool cached;    /* the context's cache may have blocks of it */
    atomic_int cache_hits; /* of the last reader that went by the cache */
} bale_chunked;

/* The first member of such a kind's reader. The kind only has to find encoded blocks. */
typedef struct bale_block_reader bale_block_reader;
struct bale_block_reader {
    bale_reader reader;
    /* The block's data lasts until the next call. */
    bale_status (*fetch)(bale_block_reader *reader, int64_t chunk, int64_t block, bale_block *found,
                         bale_error *error);
    /* Optional: the summaries of `count` blocks of a chunk from `first` on, without reading those
     * blocks. Any may be unknown. It must leave the data of the last `fetch` as it is. */
    bale_status (*summaries)(bale_block_reader *reader, int64_t chunk, int64_t first, int64_t count,
                             bale_summary *found, bale_error *error);
    /* Optional: keeps the summary of a block that had none. */
    bale_status (*remember)(bale_block_reader *reader, int64_t chunk, int64_t block,
                            const bale_summary *summary, bale_error *error);
    const bale_chunked *array;
    const bale_kernels *kernels;
    const char *path; /* for messages; null in memory */
    bale_blosc_decoder blosc;
    bale_pack_reader pack;
    void *entropy;                    /* the scratch for that form of pack */
    uint8_t *buffer;                  /* one decoded block */
    int64_t chunk_index, block_index; /* of `block`; -1 if there is none */
    bale_block block;
    bale_cache_entry *cached; /* that `block` lies in */
    int cache_puts, cache_hits;
    uint8_t *whole; /* a chunk that decodes only whole */
    int64_t whole_index;
    bool met_unchecked; /* a chunk of a file that had no checksums */
};

static inline bale_block bale_constant_block(const void *value, const bale_dtype *dtype) {
    if (bale_is_zero_item(value, dtype))
        return (bale_block){0};
    return (bale_block){value, dtype->size, BALE_BLOCK_CONSTANT};
}

/* The value of every element, if the array is uniform. One that is wider than a number is zero. */
static inline const void *bale_fill_of(const bale_chunked *array) {
    return array->array.dtype->size > BALE_MAX_ITEM ? bale_zero_item() : &array->fill;
}

/* Null if the array has no chunks of its own. */
static inline const bale_chunked *bale_as_chunked(const bale_array *array) {
    return array->kind->edit ? (const bale_chunked *)array : NULL;
}

void *bale_chunked_new(bale_context *context, const bale_kind *kind, size_t size,
                       const bale_dtype *dtype, const bale_extents *shape,
                       const bale_layout *layout, const bale_encoding *encoding, bale_error *error);

/* For a kind's `destroy`. */
void bale_chunked_forget(bale_chunked *array);
void bale_chunked_describe(bale_info *info, const bale_chunked *array);
void bale_chunked_traits(bale_traits *traits, const bale_array *array);

/* Sets all but the kind's hooks. Its `reader.close` must call `bale_block_reader_free`. */
void bale_block_reader_init(bale_block_reader *reader, const bale_chunked *array,
                            const bale_kernels *kernels);
void bale_block_reader_free(bale_block_reader *reader);

/* For a kind whose blocks another program has sized: fails if what one reader or writer takes is
 * more than the whole budget. A pass finds that out by itself, but one element is read without. */
bale_status bale_require_budget(bale_context *context, int64_t bytes, const char *path,
                                bale_error *error);

/* Whether a small read may put one more block in the cache. It counts that block. */
bool bale_may_cache_block(bale_block_reader *reader, bool has_cached);

/* If `status` is a failure, says in its message which block it was. Returns `status`. */
bale_status bale_blame_block(bale_status status, const bale_block_reader *reader, int64_t chunk,
                             int64_t block, bale_error *error);

/* Whether a box starts at the corner of a block and stays within it; and which block that is. */
bool bale_locate_block(int64_t *chunk, int64_t *block, const bale_layout *layout,
                       const int64_t *start, const int64_t *count);

/* Whether the box `count` at the corner of `shape` is the start of that in C order. */
bool bale_is_prefix(int ndim, const int64_t *count, const int64_t *shape);

/* Gives the shape in which a block has its elements. False if it is malformed. */
bool bale_block_shape(int64_t *shape, bale_block_reader *reader, const bale_block *block);

/* A block as it is stored, after its checksum was verified. It lasts until the next call. */
bale_status bale_fetch_encoded(bale_block *found, bale_block_reader *reader, int64_t chunk,
                               int64_t block, bale_error *error);

#endif
