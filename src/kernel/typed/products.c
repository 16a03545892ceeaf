/* Products of a matrix and a vector, and of two matrices. */
#include "kernel/typed/typed.h"

#if BITS == 8
typedef float Sum;
#else
typedef T Sum;
#endif

#ifdef __AVX2__
#include <immintrin.h>
#define VECTOR_BYTES 32
#else
#define VECTOR_BYTES 16
#endif

typedef Sum Vector __attribute__((vector_size(VECTOR_BYTES)));

/* A dot product has the same number of lanes with every instruction set. */
enum {
    PER_VECTOR = VECTOR_BYTES / sizeof(Sum),
    LANES = 128 / sizeof(Sum),
    PARTS = LANES / PER_VECTOR,
    PREFETCH_AHEAD = 2048
};

BALE_INLINE Vector load(const Sum *address) {
    Vector vector;
    memcpy(&vector, address, sizeof vector);
    return vector;
}

BALE_INLINE Vector widen(const T *x) {
#if BITS > 8
    return load(x);
#elif defined(__AVX2__) && IS_SIGNED
    return _mm256_cvtepi32_ps(_mm256_cvtepi8_epi32(_mm_loadl_epi64((const void *)x)));
#elif defined(__AVX2__)
    return _mm256_cvtepi32_ps(_mm256_cvtepu8_epi32(_mm_loadl_epi64((const void *)x)));
#else
    return (Vector){x[0], x[1], x[2], x[3]};
#endif
}

/* For a matrix that comes straight from memory. */
BALE_INLINE void prefetch_lanes(const T *x) {
    for (size_t at = 0; at < LANES * sizeof(T); at += 64)
        __builtin_prefetch((const void *)((uintptr_t)x + at + PREFETCH_AHEAD));
}

static void sum_columns(void *restrict out, const void *restrict matrix,
                        const void *restrict vector, size_t rows, size_t width) {
    Sum *sums = out;
    for (size_t row = 0; row < rows; row++) {
        const T *x = (const T *)matrix + row * width;
        const Sum weight = ((const Sum *)vector)[row];
        size_t at = 0;
        while (at + LANES <= width) {
            prefetch_lanes(x + at);
            UNROLLED
            for (size_t part = 0; part < PARTS; part++, at += PER_VECTOR) {
                const Vector total = load(sums + at) + weight * widen(x + at);
                memcpy(sums + at, &total, sizeof total);
            }
        }
        for (; at < width; at++)
            sums[at] += weight * (Sum)x[at];
    }
}

/* `count` is a multiple of LANES. */
BALE_INLINE Sum dot_of_lanes(const T *restrict x, const Sum *restrict y, size_t count) {
    Vector sums[PARTS] = {0};
    for (size_t at = 0; at < count;) {
        prefetch_lanes(x + at);
        UNROLLED
        for (size_t part = 0; part < PARTS; part++, at += PER_VECTOR)
            sums[part] += widen(x + at) * load(y + at);
    }
    UNROLLED
    for (size_t half = PARTS / 2; half > 0; half /= 2) {
        UNROLLED
        for (size_t part = 0; part < half; part++)
            sums[part] += sums[half + part];
    }
    Sum lanes[PER_VECTOR];
    memcpy(lanes, sums, sizeof lanes);
    UNROLLED
    for (size_t half = PER_VECTOR / 2; half > 0; half /= 2) {
        UNROLLED
        for (size_t i = 0; i < half; i++)
            lanes[i] += lanes[half + i];
    }
    return lanes[0];
}

static void sum_rows(void *restrict out, const void *restrict matrix, const void *restrict vector,
                     size_t rows, size_t width) {
    const size_t whole = width / LANES * LANES;
    const Sum *y = vector;
    for (size_t row = 0; row < rows; row++) {
        const T *x = (const T *)matrix + row * width;
        Sum sum = whole ? dot_of_lanes(x, y, whole) : 0;
        for (size_t i = whole; i < width; i++)
            sum += (Sum)x[i] * y[i];
        ((Sum *)out)[row] += sum;
    }
}

#if BITS > 8
/* A strip of b stays in the L1 cache while a band of a passes by, ROWS rows at a time. */
enum { ROWS = 4, WIDTH = 2 * PER_VECTOR, DEPTH = 256, BAND = 256 };

typedef struct strip {
    Vector rows[DEPTH][2];
    int64_t first_row, first_column, depth, width;
} strip;

BALE_INLINE const T *element(const bale_matrix *matrix, int64_t row, int64_t column) {
    return (const T *)matrix->data +
           (matrix->transposed ? column * matrix->lead + row : row * matrix->lead + column);
}

static void fill_strip(strip *self, const bale_matrix *b) {
    for (int64_t row = 0; row < self->depth; row++) {
        T values[WIDTH] = {0};
        for (int64_t i = 0; i < self->width; i++)
            values[i] = *element(b, self->first_row + row, self->first_column + i);
        memcpy(self->rows[row], values, sizeof values);
    }
}

static void multiply_rows(const bale_multiplication *work, const strip *b, int64_t first) {
    const int64_t count = bale_min(work->rows - first, ROWS);
    const int64_t step = work->a.transposed ? work->a.lead : 1;
    const T *a[ROWS];
    Vector sums[ROWS][2] = {0};
    for (int64_t row = 0; row < ROWS; row++)
        a[row] = element(&work->a, first + bale_min(row, count - 1), b->first_row);
    for (int64_t at = 0; at < b->depth; at++) {
        UNROLLED
        for (int row = 0; row < ROWS; row++) {
            sums[row][0] += a[row][at * step] * b->rows[at][0];
            sums[row][1] += a[row][at * step] * b->rows[at][1];
        }
    }
    T values[ROWS][WIDTH];
    memcpy(values, sums, sizeof values);
    const bool adds = work->adds || b->first_row > 0;
    for (int64_t row = 0; row < count; row++) {
        T *c = (T *)work->c.data + (first + row) * work->c.lead + b->first_column;
        for (int64_t i = 0; i < b->width; i++)
            c[i] = adds ? c[i] + values[row][i] : values[row][i];
    }
}

static void multiply(const bale_multiplication *work) {
    strip b;
    for (b.first_row = 0; b.first_row < work->depth; b.first_row += DEPTH) {
        b.depth = bale_min(work->depth - b.first_row, DEPTH);
        for (int64_t band = 0; band < work->rows; band += BAND) {
            for (b.first_column = work->half ? band : 0; b.first_column < work->columns;
                 b.first_column += WIDTH) {
                b.width = bale_min(work->columns - b.first_column, WIDTH);
                fill_strip(&b, &work->b);
                for (int64_t row = band; row < bale_min(band + BAND, work->rows); row += ROWS)
                    multiply_rows(work, &b, row);
            }
        }
    }
}
#endif

INSTALLER(products) {
    kernels->products[THIS_TYPE] = (bale_product_kernels){{sum_columns, sum_rows}, NULL};
#if BITS > 8
    kernels->products[THIS_TYPE].multiply = multiply;
#endif
#if BITS > 8 && !IS_FLOAT
    kernels->products[JOIN(BALE_TYPE_int, BITS)] = kernels->products[THIS_TYPE];
#endif
}
