/* What every array can do, whether it is strided, compressed, in a file or not yet computed. */
#ifndef BALE_ARRAY_H
#define BALE_ARRAY_H

#include "storage.h"

BALE_BEGIN_DECLS

/* Adds a reference and returns `array`. */
BALE_API bale_array *bale_retain(bale_array *array);
/* Drops a reference. Null is allowed. */
BALE_API void bale_release(bale_array *array);

/* Borrowed: it lives as long as the array. */
BALE_API bale_context *bale_context_of(const bale_array *array);

/* The type of its elements, and its number of axes. Neither ever changes. */
BALE_API const bale_dtype *bale_dtype_of(const bale_array *array);
BALE_API int bale_ndim(const bale_array *array);
/* Copies out `bale_ndim` lengths. Like all that follow, they are those of the latest commit. If
 * that cannot be read, these four give -1 for each number, and `bale_snapshot` tells why. */
BALE_API bale_status bale_shape(int64_t *shape, bale_array *array);
/* Elements in all, bytes when uncompressed, and the length of axis 0 (-1 if there is none). */
BALE_API int64_t bale_size(bale_array *array);
BALE_API int64_t bale_nbytes(bale_array *array);
BALE_API int64_t bale_length(bale_array *array);

enum {
    BALE_C_CONTIGUOUS = 1 << 0,
    BALE_F_CONTIGUOUS = 1 << 1,
    BALE_WRITABLE = 1 << 2,
    BALE_COMPRESSED = 1 << 3, /* made of chunks and blocks */
    BALE_LAZY = 1 << 4,       /* computed each time it is read */
    BALE_CHECKSUMS = 1 << 5,  /* a file that bale was the last to write */
    BALE_UNTYPED = 1 << 6,    /* a file that records only the size of its elements */
    BALE_VIEW = 1 << 7,       /* it shows another array's elements, and follows their changes */
    BALE_TRANSPOSED = 1 << 8, /* a view whose axes are in another order than its base's */
    BALE_EMPTY = 1 << 9,      /* it has no elements */
    BALE_PADDED = 1 << 10     /* its chunks, blocks or rows have room that no element takes */
};

typedef struct bale_info {
    /* "compressed", "strided", "constant", "view", "lazy", "proxy", or a file's format; or one of
     * the composite kinds, wherever it is: "ragged", "sparse" or "quantized". */
    const char *kind;
    unsigned flags;
    int64_t stored_bytes; /* what it takes in memory or on disk; 0 if it is lazy */
    bale_storage storage; /* `path` lives as long as the array */

    /* For a composite array, whose `storage` is that of its first part. */
    const char *form;         /* such as "csr" or "int4" */
    const char *const *parts; /* the names that the function "part" takes */
    int part_count;
    int scale_axis; /* these two are as "quantize" takes them; -1 and 0 stand for none */
    int64_t group;
    int64_t entries; /* the values that it stores */
    bool has_fill;
    uint8_t fill[16]; /* the fill value of a Zarr array of numbers or times */
    bool own_blocks;  /* they are bale's, in memory or in a frame, so all of `storage` applies */
    /* If it shows physical values, the dtype of the numbers beneath them; otherwise null. */
    const bale_dtype *stored_dtype;
    uint64_t reserved[3];
} bale_info;

/* Tells what the array is and how it is stored, without computing it. */
BALE_API void bale_describe(bale_info *info, bale_array *array);

/* The name of one flag, such as "c_contiguous". Null beyond the last. */
BALE_API const char *bale_flag_name(unsigned flag);

/* The one flag that can be set. It holds for this handle and for the views of it, and not for the
 * file. Clearing it fails if the array was never writable. */
BALE_API BALE_MUST_CHECK bale_status bale_set_read_only(bale_array *array, bool read_only,
                                                        bale_error *error);

/* Copies the box of `count` elements per axis from `start` on into `buffer`, in C order.
 * Null for both means the whole array, and a negative start counts from the end. Only the blocks
 * that the box touches are decoded. `capacity` is the buffer's size in bytes. */
BALE_API BALE_MUST_CHECK bale_status bale_read(void *buffer, size_t capacity, bale_array *array,
                                               const int64_t *start, const int64_t *count,
                                               bale_error *error);

/* One element, by an index per axis or by its position in C order. Negative ones count from the
 * end. */
BALE_API BALE_MUST_CHECK bale_status bale_item(bale_number *value, bale_array *array,
                                               const int64_t *indices, bale_error *error);
BALE_API BALE_MUST_CHECK bale_status bale_item_at(bale_number *value, bale_array *array,
                                                  int64_t position, bale_error *error);

typedef enum bale_index_type {
    BALE_INDEX_ALL = 0,  /* : */
    BALE_INDEX_AT,       /* start */
    BALE_INDEX_RANGE,    /* start:stop:step */
    BALE_INDEX_NEW_AXIS, /* None */
    BALE_INDEX_ELLIPSIS, /* ... */
    BALE_INDEX_ARRAY     /* integers, or a mask of bools */
} bale_index_type;

/* Stands for a part of start:stop:step that is left out. */
#define BALE_OMITTED INT64_MIN

typedef struct bale_index {
    bale_index_type type;
    int64_t start, stop, step; /* a step of 0 means 1 */
    bale_array *array;
    uint64_t reserved[2]; /* zero */
} bale_index;

/* NumPy's indexing. A view copies nothing, keeps `array` alive and follows its changes; reading it
 * fails once a resize has cut it. A single element, and what a key with an array selects, are lazy
 * snapshots. A mask is counted now, and an index array is checked now unless it is lazy and large.
 */
BALE_API BALE_MUST_CHECK bale_status bale_slice(bale_array **view, bale_array *array,
                                                const bale_index *key, int count,
                                                bale_error *error);

/* The same, but each array of the key is 1-D and selects along its own axis alone. */
BALE_API BALE_MUST_CHECK bale_status bale_slice_orthogonal(bale_array **result, bale_array *array,
                                                           const bale_index *key, int count,
                                                           bale_error *error);

/* A view whose axis `i` is `axes[i]` of the array. Null reverses them. */
BALE_API BALE_MUST_CHECK bale_status bale_transpose(bale_array **view, bale_array *array,
                                                    const int *axes, bale_error *error);

/* The elements in C order in another shape, of which one length may be -1. It is a view where NumPy
 * gives one, and otherwise a lazy snapshot. */
BALE_API BALE_MUST_CHECK bale_status bale_reshape(bale_array **result, bale_array *array, int ndim,
                                                  const int64_t *shape, bale_error *error);

BALE_END_DECLS

#endif
