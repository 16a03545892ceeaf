#include "kernel/transpose.h"

#include "base/util.h"

typedef uint8_t Row __attribute__((vector_size(BALE_SQUARE_BYTES)));

enum { PATCH = 32 }; /* elements each way, so that a cache line is used up before it is evicted */

/* The elements of the lower or the higher halves of two rows, in turns. */
BALE_INLINE Row zip(Row a, Row b, int64_t size, bool high) {
#define BYTE(i, size, half)                                                                        \
    ((i) / (size) % 2 * 16 + (half) + (i) / (2 * (size)) * (size) + (i) % (size))
#define FOUR(i, ...)                                                                               \
    BYTE(i, __VA_ARGS__), BYTE((i) + 1, __VA_ARGS__), BYTE((i) + 2, __VA_ARGS__),                  \
        BYTE((i) + 3, __VA_ARGS__)
#define HALVES(...)                                                                                \
    __builtin_shufflevector(a, b, FOUR(0, __VA_ARGS__), FOUR(4, __VA_ARGS__),                      \
                            FOUR(8, __VA_ARGS__), FOUR(12, __VA_ARGS__))
#define ZIP(size) (high ? HALVES(size, 8) : HALVES(size, 0))
    return size == 1 ? ZIP(1) : size == 2 ? ZIP(2) : size == 4 ? ZIP(4) : ZIP(8);
}

/* A perfect shuffle for each bit of the square's side. */
BALE_INLINE void turn_square(uint8_t *to, const int64_t *to_rows, const uint8_t *from,
                             const int64_t *from_rows, int64_t size) {
    const int64_t side = BALE_SQUARE_BYTES / size;
    Row rows[BALE_SQUARE_BYTES], former[BALE_SQUARE_BYTES];
    for (int64_t k = 0; k < side; k++)
        memcpy(&rows[k], from + from_rows[k], sizeof(Row));
    for (int64_t round = 1; round < side; round *= 2) {
        for (int64_t k = 0; k < side; k++)
            former[k] = rows[k];
        for (int64_t k = 0; k < side; k++)
            rows[k] = zip(former[k / 2], former[(k + side) / 2], size, k % 2);
    }
    for (int64_t k = 0; k < side; k++)
        memcpy(to + to_rows[k], &rows[k], sizeof(Row));
}

/* Some elements of a line, and where they lie on the other side. */
typedef struct stretch {
    int64_t first, count, offsets[2 * PATCH];
} stretch;

/* Turns to the stretch after this one. The last takes what is too little for another. */
static bool advance(stretch *part, const bale_line *line) {
    part->first += part->count;
    const int64_t left = line->outer * line->inner - part->first;
    part->count = left < 2L * PATCH ? left : PATCH;
    int64_t row = part->first / line->inner, column = part->first % line->inner;
    for (int64_t i = 0; i < part->count; i++) {
        part->offsets[i] = row * line->outer_stride + column * line->inner_stride;
        if (++column == line->inner)
            row++, column = 0;
    }
    return left > 0;
}

/* The last square of a row or a column overlaps the one before it. */
BALE_INLINE void turn_patch(uint8_t *to, const uint8_t *from, const stretch *restrict down,
                            const stretch *restrict across, int64_t size) {
    const int64_t side = BALE_SQUARE_BYTES / size, height = down->count, width = across->count;
    to += across->first * size;
    from += down->first * size;
    for (int64_t top = 0; top < height; top += side) {
        const int64_t i = bale_min(top, height - side);
        for (int64_t left = 0; left < width; left += side) {
            const int64_t j = bale_min(left, width - side);
            turn_square(to + j * size, down->offsets + i, from + i * size, across->offsets + j,
                        size);
        }
    }
}

void bale_transpose_lines(uint8_t *to, const uint8_t *from, const bale_line *down,
                          const bale_line *across, int item_size) {
    stretch rows, columns;
    for (rows.first = rows.count = 0; advance(&rows, down);)
        for (columns.first = columns.count = 0; advance(&columns, across);)
            item_size == 1   ? turn_patch(to, from, &rows, &columns, 1)
            : item_size == 2 ? turn_patch(to, from, &rows, &columns, 2)
            : item_size == 4 ? turn_patch(to, from, &rows, &columns, 4)
                             : turn_patch(to, from, &rows, &columns, 8);
}
