/* Shapes, boxes within them, and strided memory. */
#ifndef BALE_BASE_SHAPE_H
#define BALE_BASE_SHAPE_H

#include <bale/storage.h>

/* A set of axes: bit `i` stands for axis `i`. */
typedef uint32_t bale_axes;

static inline bool bale_has_axis(bale_axes axes, int axis) { return (axes >> axis) & 1; }
/* The last axis of an array that has none, such as a failed builder's stand-in, gives no axis. */
static inline bale_axes bale_axis_set(int axis) { return axis < 0 ? 0 : (bale_axes)1 << axis; }
static inline bale_axes bale_all_axes(int ndim) { return ((bale_axes)1 << ndim) - 1; }

/* `count` elements per axis, from `start` on. The array or the plan knows how many axes. */
typedef struct bale_box {
    int64_t start[BALE_MAX_DIMS];
    int64_t count[BALE_MAX_DIMS];
} bale_box;

/* A box whose elements are `step` apart. Steps are positive. */
typedef struct bale_region {
    int64_t start[BALE_MAX_DIMS];
    int64_t count[BALE_MAX_DIMS];
    int64_t step[BALE_MAX_DIMS];
} bale_region;

/* Strided memory: the first element, and the bytes to the next along each axis. */
typedef struct bale_span {
    uint8_t *data;
    int64_t strides[BALE_MAX_DIMS];
} bale_span;

/* The product of the lengths, or INT64_MAX if it overflows. */
int64_t bale_volume(int ndim, const int64_t *lengths);

/* The same for some of the axes. */
int64_t bale_volume_on(int ndim, const int64_t *lengths, bale_axes axes);

bale_box bale_whole_box(const bale_extents *shape);
bale_region bale_box_region(int ndim, const bale_box *box);

/* The smallest box that holds the region. */
bale_box bale_region_bounds(int ndim, const bale_region *region);

/* Widens `box`, which may be empty, to hold `other` too. */
void bale_box_include(bale_box *box, int ndim, const bale_box *other);

/* Memory that holds `lengths` elements in C order. */
bale_span bale_dense_span(void *data, int ndim, const int64_t *lengths, int64_t item_size);

/* Takes a caller's shape, if it is valid and its size in bytes can be counted. */
bale_status bale_shape_make(bale_extents *shape, int ndim, const int64_t *lengths, int item_size,
                            bale_error *error);

/* With the length 1 on `axes`. */
bale_extents bale_shape_reduced(const bale_extents *shape, bale_axes axes);

bool bale_shape_equal(const bale_extents *a, const bale_extents *b);

/* Widens `shape` to its broadcast with `other`. False if there is none. */
bool bale_shape_broadcast(bale_extents *shape, const bale_extents *other);

typedef struct bale_shape_text {
    char text[BALE_MAX_DIMS * 22 + 4];
} bale_shape_text;

/* As Python prints a tuple. Use `.text` within the same statement. */
bale_shape_text bale_format_shape(const bale_extents *shape);

void bale_c_strides(int64_t *strides, int ndim, const int64_t *lengths, int64_t item_size);
void bale_f_strides(int64_t *strides, int ndim, const int64_t *lengths, int64_t item_size);

/* NumPy's meaning: the strides of axes of length 1, and of an empty array, do not matter. */
bool bale_is_c_contiguous(int ndim, const int64_t *lengths, const int64_t *strides, int item_size);
bool bale_is_f_contiguous(int ndim, const int64_t *lengths, const int64_t *strides, int item_size);

/* Steps `index` through the box from `first` to just before `end` in C order. At the end it is
 * back at `first`, and the result is false. */
static inline bool bale_next_index(int ndim, int64_t *index, const int64_t *first,
                                   const int64_t *end) {
    for (int axis = ndim - 1; axis >= 0; axis--) {
        if (++index[axis] < end[axis])
            return true;
        index[axis] = first[axis];
    }
    return false;
}

/* Zeros, for `first`. */
extern const int64_t bale_origin[BALE_MAX_DIMS];

/* Between an index per axis and a position in C order. */
int64_t bale_flat_index(int ndim, const int64_t *index, const int64_t *lengths);
void bale_unravel(int64_t *index, int ndim, int64_t position, const int64_t *lengths);

static inline int64_t bale_offset(int ndim, const int64_t *index, const int64_t *strides) {
    int64_t offset = 0;
    for (int axis = 0; axis < ndim; axis++)
        offset += index[axis] * strides[axis];
    return offset;
}

/* Checks an axis, and turns a negative one into what it stands for. */
bale_status bale_axis_resolve(int *axis, int ndim, bale_error *error);

/* The same for an axis that joins a set, which must not have it yet. */
bale_status bale_axes_add(bale_axes *axes, int *axis, int ndim, bale_error *error);

#endif
