/* NumPy's discrete Fourier transforms along one axis of any length. They are lazy. */
#ifndef BALE_OPS_FFT_FFT_H
#define BALE_OPS_FFT_FFT_H

#include "graph/arrange.h"
#include "ops/fft/transform.h"

/* It takes any numbers, which it cuts or pads with zeros to a positive `length`. The type says
 * what NumPy's function does: `fft`, `rfft`, or `irfft` if it is `inverse`. */
bale_array *bale_build_fft(bale_builder *in, bale_array *array, int axis, bale_fft_type type,
                           bool inverse, int64_t length, double scale);

#endif
