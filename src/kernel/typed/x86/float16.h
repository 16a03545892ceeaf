/* Casts between float16 and float32 with F16C. */
#ifndef BALE_KERNEL_TYPED_X86_FLOAT16_H
#define BALE_KERNEL_TYPED_X86_FLOAT16_H

#include "kernel/typed/typed.h"

#include <immintrin.h>

static bool widen_loop(void *out, const bale_input *in, size_t count) {
    const T *x = in->data;
    for (size_t done = 0; done < count; done += BALE_STRIP, x += in->step)
        for (size_t i = 0; i < BALE_STRIP; i += 8)
            _mm256_storeu_ps((float *)out + done + i,
                             _mm256_cvtph_ps(_mm_loadu_si128((const void *)(x + i))));
    return true;
}

BALE_INLINE void narrow_strip(T *restrict out, const float *restrict x) {
    for (size_t i = 0; i < BALE_STRIP; i += 8)
        _mm_storeu_si128((void *)(out + i),
                         _mm256_cvtps_ph(_mm256_loadu_ps(x + i), _MM_FROUND_TO_NEAREST_INT));
}

#endif
