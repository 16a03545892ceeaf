/* A pixel of an overview stands for two by two of the level before. For floats it is the mean of
 * those that are not missing. Integers may be classes or flags, so it is the first such one. */
#include "format/tiff/writer.h"

#include <math.h>

/* The samples of one or two rows of a tile. The pixels at its right edge may lack a neighbour. */
typedef struct rows {
    const void *upper, *lower;
    int64_t pixels, stride;
    const void *missing;
} rows;

#define EACH_SAMPLE(type, ...)                                                                     \
    const type *upper = from->upper, *lower = from->lower;                                         \
    const int64_t stride = from->stride;                                                           \
    type *to = target, missing;                                                                    \
    memcpy(&missing, from->missing, sizeof missing);                                               \
    for (int64_t pixel = 0; pixel < from->pixels; pixel += 2) {                                    \
        const int64_t right = pixel + 1 < from->pixels ? stride : 0;                               \
        for (int64_t at = pixel * stride; at < (pixel + 1) * stride; at++) {                       \
            const type four[] = {upper[at], upper[at + right], lower[at], lower[at + right]};      \
            *to++ = __VA_ARGS__;                                                                   \
        }                                                                                          \
    }

BALE_INLINE double mean_of(const double four[4], double missing) {
    double sum = 0, count = 0;
    for (int i = 0; i < 4; i++) {
        const bool there = !isnan(four[i]) && four[i] != missing;
        sum += there ? four[i] : 0;
        count += there;
    }
    return count > 0 ? sum / count : missing;
}

#define MEANS(type)                                                                                \
    static void means_##type(void *target, const rows *from) {                                     \
        EACH_SAMPLE(type, (type)mean_of((double[]){four[0], four[1], four[2], four[3]}, missing))  \
    }
MEANS(float)
MEANS(double)

#define FIRSTS(type)                                                                               \
    static void firsts_##type(void *target, const rows *from, bool marked) {                       \
        EACH_SAMPLE(type, !marked || four[0] != missing ? four[0]                                  \
                          : four[1] != missing          ? four[1]                                  \
                          : four[2] != missing          ? four[2]                                  \
                                                        : four[3])                                          \
    }
FIRSTS(uint8_t)
FIRSTS(uint16_t)
FIRSTS(uint32_t)
FIRSTS(uint64_t)

bale_status bale_tiff_halve(const bale_tiff_pieces *pieces, const int64_t *index,
                            const uint8_t *tile, uint8_t *room, bale_error *error) {
    const bale_tiff_writer *writer = pieces->writer;
    const bale_dtype *dtype = writer->values->dtype;
    const int64_t *sides = pieces->stream.storage.chunks.length;
    const int y = writer->row_axis, x = y + 1;
    int64_t valid[BALE_MAX_DIMS];
    bale_box box;
    for (int axis = 0; axis < pieces->shape.ndim; axis++) {
        const int64_t start = index[axis] * sides[axis], factor = axis == y || axis == x ? 2 : 1;
        valid[axis] = bale_min(sides[axis], pieces->shape.length[axis] - start);
        box.start[axis] = start / factor;
        box.count[axis] = bale_ceil_div(valid[axis], factor);
    }
    const int64_t pixel = writer->stride * dtype->size;
    for (int64_t row = 0; row < valid[y]; row += 2) {
        const rows from = {tile + row * sides[x] * pixel,
                           tile + bale_min(row + 1, valid[y] - 1) * sides[x] * pixel, valid[x],
                           writer->stride, &writer->padding};
        uint8_t *to = room + row / 2 * box.count[x] * pixel;
        if (dtype->kind == 'f')
            (dtype->size == 4 ? means_float : means_double)(to, &from);
        else
            (dtype->size == 1   ? firsts_uint8_t
             : dtype->size == 2 ? firsts_uint16_t
             : dtype->size == 4 ? firsts_uint32_t
                                : firsts_uint64_t)(to, &from, writer->has_nodata);
    }
    return pieces->half->kind->write(pieces->half, &box, room, error);
}
