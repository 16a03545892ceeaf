/* numpy.fft. arguments.h has the conventions. `make calls` writes this file from the table of
 * functions. */
#ifndef BALE_FUNCTIONS_FFT_H
#define BALE_FUNCTIONS_FFT_H

#include "../arguments.h"

BALE_BEGIN_DECLS

/* The discrete Fourier transform along an axis. In Python, `fft.fft(a, n=None, axis=-1,
 * norm=None, out=None)`. */
BALE_API BALE_MUST_CHECK bale_status bale_fft_fft(bale_array **result, bale_array *a, int axis,
                                                  bale_error *error);
typedef struct bale_fft_fft_options {
    bale_optional_integer n; /* None */
    const char *norm;        /* None */
    uint64_t reserved[21];   /* zero */
} bale_fft_fft_options;
BALE_API BALE_MUST_CHECK bale_status bale_fft_fft_with(bale_array **result, bale_array *a, int axis,
                                                       const bale_fft_fft_options *options,
                                                       bale_error *error);

/* The inverse of `fft`. In Python, `fft.ifft(a, n=None, axis=-1, norm=None, out=None)`. */
BALE_API BALE_MUST_CHECK bale_status bale_fft_ifft(bale_array **result, bale_array *a, int axis,
                                                   bale_error *error);
typedef bale_fft_fft_options bale_fft_ifft_options;
BALE_API BALE_MUST_CHECK bale_status bale_fft_ifft_with(bale_array **result, bale_array *a,
                                                        int axis,
                                                        const bale_fft_ifft_options *options,
                                                        bale_error *error);

/* The transform of real values, without the negative frequencies. In Python, `fft.rfft(a,
 * n=None, axis=-1, norm=None, out=None)`. */
BALE_API BALE_MUST_CHECK bale_status bale_fft_rfft(bale_array **result, bale_array *a, int axis,
                                                   bale_error *error);
typedef bale_fft_fft_options bale_fft_rfft_options;
BALE_API BALE_MUST_CHECK bale_status bale_fft_rfft_with(bale_array **result, bale_array *a,
                                                        int axis,
                                                        const bale_fft_rfft_options *options,
                                                        bale_error *error);

/* The inverse of `rfft`. In Python, `fft.irfft(a, n=None, axis=-1, norm=None, out=None)`. */
BALE_API BALE_MUST_CHECK bale_status bale_fft_irfft(bale_array **result, bale_array *a, int axis,
                                                    bale_error *error);
typedef bale_fft_fft_options bale_fft_irfft_options;
BALE_API BALE_MUST_CHECK bale_status bale_fft_irfft_with(bale_array **result, bale_array *a,
                                                         int axis,
                                                         const bale_fft_irfft_options *options,
                                                         bale_error *error);

/* The real spectrum of a Hermitian signal, from its first half. In Python, `fft.hfft(a, n=None,
 * axis=-1, norm=None, out=None)`. */
BALE_API BALE_MUST_CHECK bale_status bale_fft_hfft(bale_array **result, bale_array *a, int axis,
                                                   bale_error *error);
typedef bale_fft_fft_options bale_fft_hfft_options;
BALE_API BALE_MUST_CHECK bale_status bale_fft_hfft_with(bale_array **result, bale_array *a,
                                                        int axis,
                                                        const bale_fft_hfft_options *options,
                                                        bale_error *error);

/* The inverse of `hfft`. In Python, `fft.ihfft(a, n=None, axis=-1, norm=None, out=None)`. */
BALE_API BALE_MUST_CHECK bale_status bale_fft_ihfft(bale_array **result, bale_array *a, int axis,
                                                    bale_error *error);
typedef bale_fft_fft_options bale_fft_ihfft_options;
BALE_API BALE_MUST_CHECK bale_status bale_fft_ihfft_with(bale_array **result, bale_array *a,
                                                         int axis,
                                                         const bale_fft_ihfft_options *options,
                                                         bale_error *error);

/* `fft` along two axes. In Python, `fft.fft2(a, s=None, axes=(-2, -1), norm=None, out=None)`. */
BALE_API BALE_MUST_CHECK bale_status bale_fft_fft2(bale_array **result, bale_array *a,
                                                   bale_error *error);
typedef struct bale_fft_fft2_options {
    bale_integers s;       /* None */
    bale_integers axes;    /* (-2, -1) */
    const char *norm;      /* None */
    uint64_t reserved[19]; /* zero */
} bale_fft_fft2_options;
BALE_API BALE_MUST_CHECK bale_status bale_fft_fft2_with(bale_array **result, bale_array *a,
                                                        const bale_fft_fft2_options *options,
                                                        bale_error *error);

/* The inverse of `fft2`. In Python, `fft.ifft2(a, s=None, axes=(-2, -1), norm=None, out=None)`. */
BALE_API BALE_MUST_CHECK bale_status bale_fft_ifft2(bale_array **result, bale_array *a,
                                                    bale_error *error);
typedef bale_fft_fft2_options bale_fft_ifft2_options;
BALE_API BALE_MUST_CHECK bale_status bale_fft_ifft2_with(bale_array **result, bale_array *a,
                                                         const bale_fft_ifft2_options *options,
                                                         bale_error *error);

/* `rfftn` along two axes. In Python, `fft.rfft2(a, s=None, axes=(-2, -1), norm=None, out=None)`. */
BALE_API BALE_MUST_CHECK bale_status bale_fft_rfft2(bale_array **result, bale_array *a,
                                                    bale_error *error);
typedef bale_fft_fft2_options bale_fft_rfft2_options;
BALE_API BALE_MUST_CHECK bale_status bale_fft_rfft2_with(bale_array **result, bale_array *a,
                                                         const bale_fft_rfft2_options *options,
                                                         bale_error *error);

/* The inverse of `rfft2`. In Python, `fft.irfft2(a, s=None, axes=(-2, -1), norm=None,
 * out=None)`. */
BALE_API BALE_MUST_CHECK bale_status bale_fft_irfft2(bale_array **result, bale_array *a,
                                                     bale_error *error);
typedef bale_fft_fft2_options bale_fft_irfft2_options;
BALE_API BALE_MUST_CHECK bale_status bale_fft_irfft2_with(bale_array **result, bale_array *a,
                                                          const bale_fft_irfft2_options *options,
                                                          bale_error *error);

/* `fft` along several axes. In Python, `fft.fftn(a, s=None, axes=None, norm=None, out=None)`. */
BALE_API BALE_MUST_CHECK bale_status bale_fft_fftn(bale_array **result, bale_array *a,
                                                   bale_error *error);
typedef struct bale_fft_fftn_options {
    bale_integers s;       /* None */
    bale_integers axes;    /* None */
    const char *norm;      /* None */
    uint64_t reserved[19]; /* zero */
} bale_fft_fftn_options;
BALE_API BALE_MUST_CHECK bale_status bale_fft_fftn_with(bale_array **result, bale_array *a,
                                                        const bale_fft_fftn_options *options,
                                                        bale_error *error);

/* The inverse of `fftn`. In Python, `fft.ifftn(a, s=None, axes=None, norm=None, out=None)`. */
BALE_API BALE_MUST_CHECK bale_status bale_fft_ifftn(bale_array **result, bale_array *a,
                                                    bale_error *error);
typedef bale_fft_fftn_options bale_fft_ifftn_options;
BALE_API BALE_MUST_CHECK bale_status bale_fft_ifftn_with(bale_array **result, bale_array *a,
                                                         const bale_fft_ifftn_options *options,
                                                         bale_error *error);

/* `rfft` along the last of the axes, and `fft` along the others. In Python, `fft.rfftn(a,
 * s=None, axes=None, norm=None, out=None)`. */
BALE_API BALE_MUST_CHECK bale_status bale_fft_rfftn(bale_array **result, bale_array *a,
                                                    bale_error *error);
typedef bale_fft_fftn_options bale_fft_rfftn_options;
BALE_API BALE_MUST_CHECK bale_status bale_fft_rfftn_with(bale_array **result, bale_array *a,
                                                         const bale_fft_rfftn_options *options,
                                                         bale_error *error);

/* The inverse of `rfftn`. In Python, `fft.irfftn(a, s=None, axes=None, norm=None, out=None)`. */
BALE_API BALE_MUST_CHECK bale_status bale_fft_irfftn(bale_array **result, bale_array *a,
                                                     bale_error *error);
typedef bale_fft_fftn_options bale_fft_irfftn_options;
BALE_API BALE_MUST_CHECK bale_status bale_fft_irfftn_with(bale_array **result, bale_array *a,
                                                          const bale_fft_irfftn_options *options,
                                                          bale_error *error);

/* Moves the zero frequency to the middle. In Python, `fft.fftshift(x, axes=None)`. */
BALE_API BALE_MUST_CHECK bale_status bale_fft_fftshift(bale_array **result, bale_array *x,
                                                       bale_error *error);
typedef struct bale_fft_fftshift_options {
    bale_integers axes;    /* None */
    uint64_t reserved[22]; /* zero */
} bale_fft_fftshift_options;
BALE_API BALE_MUST_CHECK bale_status
bale_fft_fftshift_with(bale_array **result, bale_array *x, const bale_fft_fftshift_options *options,
                       bale_error *error);

/* The inverse of `fftshift`. In Python, `fft.ifftshift(x, axes=None)`. */
BALE_API BALE_MUST_CHECK bale_status bale_fft_ifftshift(bale_array **result, bale_array *x,
                                                        bale_error *error);
typedef bale_fft_fftshift_options bale_fft_ifftshift_options;
BALE_API BALE_MUST_CHECK bale_status
bale_fft_ifftshift_with(bale_array **result, bale_array *x,
                        const bale_fft_ifftshift_options *options, bale_error *error);

/* The frequencies of `fft`, for n samples that are d apart. In Python, `fft.fftfreq(n, d=1.0,
 * device=None, *, dtype=None)`. */
BALE_API BALE_MUST_CHECK bale_status bale_fft_fftfreq(bale_array **result, bale_context *context,
                                                      int64_t n, bale_error *error);
typedef struct bale_fft_fftfreq_options {
    bale_optional_double d;  /* 1.0 */
    const bale_dtype *dtype; /* None */
    uint64_t reserved[21];   /* zero */
} bale_fft_fftfreq_options;
BALE_API BALE_MUST_CHECK bale_status bale_fft_fftfreq_with(bale_array **result,
                                                           bale_context *context, int64_t n,
                                                           const bale_fft_fftfreq_options *options,
                                                           bale_error *error);

/* The frequencies of `rfft`, for n samples that are d apart. In Python, `fft.rfftfreq(n, d=1.0,
 * device=None, *, dtype=None)`. */
BALE_API BALE_MUST_CHECK bale_status bale_fft_rfftfreq(bale_array **result, bale_context *context,
                                                       int64_t n, bale_error *error);
typedef bale_fft_fftfreq_options bale_fft_rfftfreq_options;
BALE_API BALE_MUST_CHECK bale_status
bale_fft_rfftfreq_with(bale_array **result, bale_context *context, int64_t n,
                       const bale_fft_rfftfreq_options *options, bale_error *error);

BALE_END_DECLS

#endif
