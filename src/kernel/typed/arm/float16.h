/* Casts between float16 and float32 with NEON. */
#ifndef BALE_KERNEL_TYPED_ARM_FLOAT16_H
#define BALE_KERNEL_TYPED_ARM_FLOAT16_H

#include "kernel/typed/typed.h"

#include <arm_neon.h>

static bool widen_loop(void *out, const bale_input *in, size_t count) {
    const T *x = in->data;
    for (size_t done = 0; done < count; done += BALE_STRIP, x += in->step)
        for (size_t i = 0; i < BALE_STRIP; i += 4)
            vst1q_f32((float *)out + done + i, vcvt_f32_f16(vreinterpret_f16_u16(vld1_u16(x + i))));
    return true;
}

BALE_INLINE void narrow_strip(T *restrict out, const float *restrict x) {
    for (size_t i = 0; i < BALE_STRIP; i += 4)
        vst1_u16(out + i, vreinterpret_u16_f16(vcvt_f16_f32(vld1q_f32(x + i))));
}

#endif
