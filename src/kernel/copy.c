#include "kernel/copy.h"

#include "base/util.h"
#include "kernel/transpose.h"

typedef struct axis {
    int64_t count, to, from;
} axis;

/* Drops axes of length 1, makes the rest run forward in the target, sorts them by falling stride
 * there, and joins those that continue each other. At least two remain, so that there is always a
 * plane to copy. `first` gets the offsets at which the copy then starts. */
static int simplify(axis *axes, axis *first, const bale_span *to, const bale_span *from, int ndim,
                    const int64_t *count) {
    axis sorted[BALE_MAX_DIMS];
    int length = 0;
    for (int i = 0; i < ndim; i++) {
        if (count[i] == 1)
            continue;
        axis own = {count[i], to->strides[i], from->strides[i]};
        if (own.to < 0) {
            first->to += (own.count - 1) * own.to;
            first->from += (own.count - 1) * own.from;
            own = (axis){own.count, -own.to, -own.from};
        }
        int at = length++;
        for (; at > 0 && sorted[at - 1].to < own.to; at--)
            sorted[at] = sorted[at - 1];
        sorted[at] = own;
    }
    int kept = 2;
    axes[0] = axes[1] = (axis){1, 0, 0};
    for (int i = 0; i < length; i++) {
        axis *outer = &axes[kept - 1], inner = sorted[i];
        if (i && outer->to == inner.to * inner.count && outer->from == inner.from * inner.count)
            *outer = (axis){outer->count * inner.count, inner.to, inner.from};
        else
            axes[kept++] = inner;
    }
    return kept;
}

BALE_INLINE void copy_line(uint8_t *restrict to, const uint8_t *restrict from, axis line,
                           size_t size, bool swap) {
    for (int64_t i = 0; i < line.count; i++) {
        const uint8_t *item = from + i * line.from;
        if (swap)
            bale_store_le(to + i * line.to, size, bale_load_be(item, size));
        else
            memcpy(to + i * line.to, item, size);
    }
}

/* The common strides are spelled out as constants, which lets the compiler vectorize them. */
BALE_INLINE void copy_lines(uint8_t *to, const uint8_t *from, axis outer, axis inner, size_t size,
                            bool swap) {
    const int64_t next = (int64_t)size;
    for (int64_t i = 0; i < outer.count; i++) {
        uint8_t *target = to + i * outer.to;
        const uint8_t *source = from + i * outer.from;
        if (swap)
            copy_line(target, source, inner, size, true);
        else if (inner.to == next && inner.from == next)
            memcpy(target, source, (size_t)inner.count * size);
        else if (inner.to == next && inner.from == 0)
            copy_line(target, source, (axis){inner.count, next, 0}, size, false);
        else if (inner.to == next && inner.from == -next)
            copy_line(target, source, (axis){inner.count, next, -next}, size, false);
        else if (inner.to == next && inner.from == 2 * next) /* a part of complex numbers */
            copy_line(target, source, (axis){inner.count, next, 2 * next}, size, false);
        else if (inner.to == 2 * next && inner.from == next)
            copy_line(target, source, (axis){inner.count, 2 * next, next}, size, false);
        else
            copy_line(target, source, inner, size, false);
    }
}

static void copy_patch(uint8_t *to, const uint8_t *from, axis outer, axis inner, int size,
                       bool swap) {
    if (size == 1)
        copy_lines(to, from, outer, inner, 1, false);
    else if (size == 2)
        copy_lines(to, from, outer, inner, 2, swap);
    else if (size == 4)
        copy_lines(to, from, outer, inner, 4, swap);
    else if (size == 8)
        copy_lines(to, from, outer, inner, 8, swap);
    else if (size == 16)
        copy_lines(to, from, outer, inner, 16, false);
    else
        copy_lines(to, from, outer, inner, (size_t)size, false);
}

void bale_copy_line(void *to, int64_t to_stride, const void *from, int64_t from_stride,
                    int64_t count, int item_size) {
    copy_patch(to, from, (axis){1, 0, 0}, (axis){count, to_stride, from_stride}, item_size, false);
}

static void copy_plane(uint8_t *to, const uint8_t *from, axis outer, axis inner, int size,
                       bool swap) {
    enum { SHORT_LINE = 8, SIDE = 32, LONG_SIDE = 256 };
    bool short_lines = inner.count < SHORT_LINE && outer.count > inner.count;
    bool transposed = outer.from && bale_abs(outer.from) < bale_abs(inner.from);
    if (!short_lines && !transposed) {
        copy_patch(to, from, outer, inner, size, swap);
        return;
    }
    /* In patches, so that each cache line is used up before it is evicted. */
    const int64_t height = short_lines ? LONG_SIDE : SIDE;
    for (int64_t i = 0; i < outer.count; i += height) {
        for (int64_t j = 0; j < inner.count; j += SIDE) {
            axis down = {bale_min(height, outer.count - i), outer.to, outer.from};
            axis across = {bale_min(SIDE, inner.count - j), inner.to, inner.from};
            uint8_t *target = to + i * outer.to + j * inner.to;
            const uint8_t *source = from + i * outer.from + j * inner.from;
            if (short_lines)
                copy_patch(target, source, across, down, size, swap);
            else
                copy_patch(target, source, down, across, size, swap);
        }
    }
}

enum { CACHE_LINE = 64, SHORT_ROW = 1024, ROWS_AHEAD = 8 };

/* Contiguous rows of one to a few cache lines, as between a block and a whole array. The hardware
 * does not foresee their jumps, so what lies `ahead` of each is fetched meanwhile. */
static void copy_short_rows(uint8_t *to, const uint8_t *from, axis rows, int64_t bytes,
                            axis ahead) {
    for (int64_t i = 0; i < rows.count; i++, to += rows.to, from += rows.from) {
        for (int64_t next = 0; next < bytes; next += CACHE_LINE) {
            const int64_t at = bale_min(next, bytes - CACHE_LINE);
            __builtin_prefetch((const void *)((uintptr_t)from + (uintptr_t)(at + ahead.from)));
            __builtin_prefetch((const void *)((uintptr_t)to + (uintptr_t)(at + ahead.to)), 1);
            memcpy(to + at, from + at, CACHE_LINE);
        }
    }
}

static void exchange(axis *a, axis *b) {
    const axis first = *a;
    *a = *b;
    *b = first;
}

/* Steps through the first `outer` axes in C order, and moves `at` to the offsets there. */
static bool next_place(axis *at, int64_t *index, const axis *axes, int outer) {
    for (int i = outer - 1; i >= 0; i--) {
        const int64_t steps = index[i] + 1 < axes[i].count ? 1 : -index[i];
        index[i] += steps;
        at->to += steps * axes[i].to;
        at->from += steps * axes[i].from;
        if (steps == 1)
            return true;
    }
    return false;
}

/* Takes out the axis that has this stride, in the target or else in the source. Without one, it
 * gives an axis of length 1. */
static axis take_axis(axis *axes, int count, int64_t stride, bool in_target) {
    for (axis *each = axes; each < axes + count; each++) {
        const axis found = *each;
        if (found.count > 1 && (in_target ? found.to : found.from) == stride) {
            each->count = 1;
            return found;
        }
    }
    return (axis){1, 0, 0};
}

/* False if the two sides are contiguous along the same axis, or not for a square's length. */
static bool copy_transposed(uint8_t *to, const uint8_t *from, axis at, const axis *all, int count,
                            int size) {
    enum { SHORT_AXIS = 64 };
    if (size == 0 || 8 % size || all[count - 1].from == size)
        return false;
    if (all[count - 1].from == 0 && all[count - 1].count >= SHORT_AXIS / 4) /* rows of one value */
        return false;
    const int64_t side = BALE_SQUARE_BYTES / size;
    axis axes[BALE_MAX_DIMS + 2];
    memcpy(axes, all, (size_t)count * sizeof *axes);
    axis inner[2], outer[2]; /* of the source's line, and of the target's */
    for (int i = 0; i < 2; i++)
        inner[i] = take_axis(axes, count, size, i);
    for (int turn = 0, i = inner[1].count < inner[0].count; turn < 2; turn++, i = !i)
        outer[i] =
            take_axis(axes, inner[i].count < SHORT_AXIS ? count : 0, inner[i].count * size, i);
    if (inner[0].count * outer[0].count < side || inner[1].count * outer[1].count < side)
        return false;
    const bale_line down = {outer[0].count, outer[0].to, inner[0].count, inner[0].to},
                    across = {outer[1].count, outer[1].from, inner[1].count, inner[1].from};
    int64_t index[BALE_MAX_DIMS + 2] = {0};
    do {
        bale_transpose_lines(to + at.to, from + at.from, &down, &across, size);
    } while (next_place(&at, index, axes, count));
    return true;
}

void bale_copy_span(const bale_span *to, const bale_span *from, int ndim, const int64_t *count,
                    int item_size, bool swap) {
    enum { TINY_PLANE = 32 };
    if (bale_volume(ndim, count) == 0)
        return;
    axis axes[BALE_MAX_DIMS + 2], at = {0};
    const int outer = simplify(axes, &at, to, from, ndim, count) - 2;
    if (!swap && outer > 1 && copy_transposed(to->data, from->data, at, axes, outer + 2, item_size))
        return;
    /* The plane has the target's fastest axis, and the source's if that is another. */
    const axis inner = axes[outer + 1];
    for (int i = 0; i < outer; i++) {
        int64_t stride = bale_abs(axes[i].from);
        if (stride && stride < bale_abs(inner.from) && stride < bale_abs(axes[outer].from))
            exchange(&axes[i], &axes[outer]);
    }
    /* A tiny plane would not repay its call. */
    for (int i = 0; i < outer; i++)
        if (axes[outer].count * inner.count < TINY_PLANE && axes[i].count > axes[outer].count)
            exchange(&axes[i], &axes[outer]);
    const axis rows = axes[outer];
    const int64_t bytes = inner.count * item_size;
    const bool short_rows = !swap && inner.to == item_size && inner.from == item_size &&
                            bytes >= CACHE_LINE && bytes <= SHORT_ROW;
    const axis ahead = outer > 2 && rows.count <= 4L * ROWS_AHEAD
                           ? axes[outer - 1]
                           : (axis){0, ROWS_AHEAD * rows.to, ROWS_AHEAD * rows.from};
    int64_t index[BALE_MAX_DIMS] = {0};
    do {
        if (short_rows)
            copy_short_rows(to->data + at.to, from->data + at.from, rows, bytes, ahead);
        else
            copy_plane(to->data + at.to, from->data + at.from, rows, inner, item_size, swap);
    } while (next_place(&at, index, axes, outer));
}

typedef struct swapping {
    bale_span to, from;
    int ndim;
    const int64_t *count;
} swapping;

static void swap_word(void *user, const bale_dtype *word, int offset) {
    swapping each = *(const swapping *)user;
    each.to.data += offset;
    each.from.data += offset;
    bale_copy_span(&each.to, &each.from, each.ndim, each.count, word->size, true);
}

void bale_copy_elements(const bale_span *to, const bale_span *from, int ndim, const int64_t *count,
                        const bale_dtype *dtype, bool swap) {
    if (swap)
        bale_visit_words(dtype, swap_word, &(swapping){*to, *from, ndim, count});
    else
        bale_copy_span(to, from, ndim, count, dtype->size, false);
}

/* Runs a statement with `size` as a constant, so that its copies become single moves. */
#define FOR_SIZE(item_size, ...)                                                                   \
    do {                                                                                           \
        if ((item_size) == 1) {                                                                    \
            const int64_t size = 1;                                                                \
            __VA_ARGS__;                                                                           \
        } else if ((item_size) == 2) {                                                             \
            const int64_t size = 2;                                                                \
            __VA_ARGS__;                                                                           \
        } else if ((item_size) == 4) {                                                             \
            const int64_t size = 4;                                                                \
            __VA_ARGS__;                                                                           \
        } else if ((item_size) == 8) {                                                             \
            const int64_t size = 8;                                                                \
            __VA_ARGS__;                                                                           \
        } else {                                                                                   \
            const int64_t size = (item_size);                                                      \
            __VA_ARGS__;                                                                           \
        }                                                                                          \
    } while (0)

BALE_INLINE void move_item(void *to, int64_t to_offset, const void *from, int64_t from_offset,
                           int64_t size) {
    memmove((uint8_t *)to + to_offset, (const uint8_t *)from + from_offset, (size_t)size);
}

void bale_copy_points(uint8_t *to, const int64_t *to_offsets, const uint8_t *from,
                      const int64_t *from_offsets, int64_t count, int item_size) {
    FOR_SIZE(item_size, for (int64_t i = 0; i < count; i++)
                            move_item(to, to_offsets[i], from, from_offsets[i], size));
}

void bale_copy_ordered(void *to, const void *from, const uint32_t *order, int64_t count,
                       int item_size) {
    FOR_SIZE(item_size, for (int64_t i = 0; i < count; i++)
                            move_item(to, i * size, from, order[i] * size, size));
}

/* Real masks have long stretches of one value. */
BALE_INLINE int64_t keep_chosen(uint8_t *items, const uint8_t *mask, int64_t count, int64_t size) {
    int64_t kept = 0, at = 0;
    for (; at + 8 <= count; at += 8) {
        const uint64_t eight = bale_load_le(mask + at, 8);
        if (eight == UINT64_MAX / 255) {
            memmove(items + kept * size, items + at * size, (size_t)(8 * size));
            kept += 8;
        } else if (eight) {
            for (int64_t i = at; i < at + 8; kept += mask[i++] != 0)
                move_item(items, kept * size, items, i * size, size);
        }
    }
    for (; at < count; kept += mask[at++] != 0)
        move_item(items, kept * size, items, at * size, size);
    return kept;
}

int64_t bale_keep_chosen(void *items, const uint8_t *mask, int64_t count, int item_size) {
    int64_t kept = 0;
    FOR_SIZE(item_size, kept = keep_chosen(items, mask, count, size));
    return kept;
}
