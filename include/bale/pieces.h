/* Taking an array piece by piece: by its chunks, or in blocks of any shape. */
#ifndef BALE_PIECES_H
#define BALE_PIECES_H

#include "storage.h"

BALE_BEGIN_DECLS

/* The calls that make an array follow the chunks, blocks and codec of their source unless
 * `storage` says otherwise. Whole blocks that line up are then copied without being decoded. */

/* Chunks are numbered in C order. An array that is not dense and compressed has 0. */
BALE_API int64_t bale_chunk_count(bale_array *array);

/* One chunk as an array of its own. */
BALE_API BALE_MUST_CHECK bale_status bale_chunk(bale_array **chunk, bale_array *array,
                                                int64_t number, const bale_storage *storage,
                                                bale_error *error);

/* An array of the given shape whose chunks are, in order, the listed ones of `source`. Where an
 * edge chunk lands inside, the rest is zero. */
BALE_API BALE_MUST_CHECK bale_status bale_from_chunks(bale_array **array, bale_array *source,
                                                      const int64_t *numbers, int64_t count,
                                                      int ndim, const int64_t *shape,
                                                      const bale_storage *storage,
                                                      bale_error *error);

/* Visits an array block by block, in C order. It serves one thread. */
typedef struct bale_iterator bale_iterator;

typedef struct bale_iterator_options {
    bale_extents shape; /* of a block; by default the array's own */
    /* What the caller leaves in each block is written back, all in one transaction. */
    bool write;
    uint64_t reserved[4]; /* zero */
} bale_iterator_options;

typedef struct bale_piece {
    void *data; /* its elements in C order; null after the last block */
    int64_t index;
    int64_t origin[BALE_MAX_DIMS], shape[BALE_MAX_DIMS];
    uint64_t reserved[4];
} bale_piece;

/* Starts to go through the array block by block, in C order. */
BALE_API BALE_MUST_CHECK bale_status bale_iterator_new(bale_iterator **iterator, bale_array *array,
                                                       const bale_iterator_options *options,
                                                       bale_error *error);

/* The bytes of the largest block. */
BALE_API int64_t bale_iterator_block_bytes(const bale_iterator *iterator);

/* Gives the next block in `buffer`, or in one of bale's if that is null. Either is in use until the
 * next call. */
BALE_API BALE_MUST_CHECK bale_status bale_iterator_next(bale_piece *piece, bale_iterator *iterator,
                                                        void *buffer, size_t capacity,
                                                        bale_error *error);

/* Writes the block at `origin` from `data`, for one that was changed after the next was taken. */
BALE_API BALE_MUST_CHECK bale_status bale_iterator_put(bale_iterator *iterator,
                                                       const int64_t *origin, const void *data,
                                                       bale_error *error);

/* Commits the blocks given so far, and ends the iteration. */
BALE_API BALE_MUST_CHECK bale_status bale_iterator_commit(bale_iterator *iterator,
                                                          bale_error *error);

/* Discards what was not committed. Null is allowed. */
BALE_API void bale_iterator_release(bale_iterator *iterator);

BALE_END_DECLS

#endif
