/* Matrix Market: a matrix as text, either as a list of entries or with all its elements. */
#ifndef BALE_FORMAT_MTX_MTX_H
#define BALE_FORMAT_MTX_MTX_H

#include "array/array.h"
#include "io/file.h"

#define BALE_MTX_BANNER "%%MatrixMarket"

/* By the first 16 bytes, which it unpacks if the file is gzip or bzip2. */
bool bale_is_mtx(const uint8_t *start, bale_file *file);

typedef struct bale_mtx {
    bale_extents shape;
    bool sparse;
    /* The entries, with those that symmetry implies, and their positions in C order. A matrix that
     * is written out in full has no keys, and its values have its shape. */
    bale_array *values, *keys;
} bale_mtx;

/* Converts all of it, into temporary files. The caller releases the arrays even after a failure. */
bale_status bale_mtx_read(bale_mtx *matrix, bale_file *file, bale_error *error);

/* What the file holds for this dtype of numbers: int64, uint64, float64 or complex128. */
const bale_dtype *bale_mtx_dtype(const bale_dtype *dtype);

typedef struct bale_mtx_writer {
    bale_file *file;
    bale_extents shape;
    const bale_dtype *dtype;
    int64_t offset;
} bale_mtx_writer;

/* `entries` is -1 for a dense matrix. */
bale_status bale_mtx_write_header(bale_mtx_writer *writer, int64_t entries, bale_error *error);

/* A dense matrix has no keys, and its values come column by column. */
bale_status bale_mtx_write(bale_mtx_writer *writer, const int64_t *keys, const uint8_t *values,
                           int64_t count, bale_error *error);

#endif
