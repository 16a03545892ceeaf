/* Discrete Fourier transforms of slices in memory, by pocketfft. As many slices as a vector has
 * lanes are transformed together, and each gets the same bits as it would alone. */
#ifndef BALE_OPS_FFT_TRANSFORM_H
#define BALE_OPS_FFT_TRANSFORM_H

#include <bale/common.h>
#include <stdbool.h>
#include <stdint.h>

BALE_BEGIN_DECLS

enum { BALE_FFT_MOST_LANES = 8 };

typedef enum bale_fft_type {
    BALE_FFT_COMPLEX,
    BALE_FFT_FROM_REAL, /* gives the first half of the spectrum, or all of it */
    BALE_FFT_TO_REAL    /* takes the first half of a Hermitian slice */
} bale_fft_type;

typedef struct bale_transform {
    bale_fft_type type;
    bool inverse; /* the exponents are positive */
    int64_t length;
    double scale;
    /* Unless 0: element k of a complex result is also multiplied by the twiddle factor
     * exp(-2 pi i k j / period), or by its inverse, where j is the slice's `turn`. */
    int64_t period;
    bool single;           /* precision */
    int64_t given, wanted; /* the elements of a slice, after which come zeros; and of its result */
} bale_transform;

/* Nothing need be aligned. A result may take the place of its own slice. */
typedef struct bale_fft_batch {
    int count;
    const uint8_t *from[BALE_FFT_MOST_LANES];
    uint8_t *to[BALE_FFT_MOST_LANES];
    int64_t turn[BALE_FFT_MOST_LANES];
    int64_t from_stride, to_stride;
} bale_fft_batch;

typedef struct bale_fft_plan bale_fft_plan;

/* Those of one instruction set. A plan is for one thread. */
typedef struct bale_fft_kernels {
    int vector_bytes;
    /* The bytes that a plan needs for batches of one, or of a vector's `lanes`. */
    int64_t (*room)(const bale_transform *transform, int lanes);
    /* These two give null and false for want of memory. */
    bale_fft_plan *(*open)(const bale_transform *transform, void *room, int64_t size);
    bool (*run)(bale_fft_plan *plan, const bale_fft_batch *batch);
    void (*close)(bale_fft_plan *plan);
} bale_fft_kernels;

extern const bale_fft_kernels bale_fft_scalar, bale_fft_avx2;

BALE_END_DECLS

#endif
