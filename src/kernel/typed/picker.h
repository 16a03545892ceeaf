/* Takes the two taps of each of a group of columns out of a row. With AVX-512, taps that lie within
 * four vectors are picked by permuting those, which is several times as fast as a gather. */
#ifndef BALE_KERNEL_TYPED_PICKER_H
#define BALE_KERNEL_TYPED_PICKER_H

#include "kernel/typed/typed.h"

enum { GROUP = 64 / sizeof(T) };

typedef struct picker {
    const int32_t *low, *high;
    int32_t first, span;
    S near_low[GROUP], near_high[GROUP]; /* from `first` on */
} picker;

BALE_INLINE picker picker_of(const int32_t *low, const int32_t *high) {
    picker self = {low, high, INT32_MAX};
    int32_t last = 0;
    for (size_t i = 0; i < GROUP; i++) {
        const int32_t least = low[i] < high[i] ? low[i] : high[i],
                      most = low[i] < high[i] ? high[i] : low[i];
        self.first = least < self.first ? least : self.first;
        last = most > last ? most : last;
    }
    self.span = last - self.first + 1;
    for (size_t i = 0; i < GROUP; i++) {
        self.near_low[i] = low[i] - self.first;
        self.near_high[i] = high[i] - self.first;
    }
    return self;
}

#ifdef __AVX512F__
#include <immintrin.h>

BALE_INLINE __m512i permuted(const T *x, __m512i index) {
    return ON_LANES(permutex2var)(_mm512_loadu_si512(x), index, _mm512_loadu_si512(x + GROUP));
}

BALE_INLINE void pick_near(T *out, const T *x, const S *places, bool far) {
    const __m512i index = _mm512_loadu_si512(places);
    __m512i picked = permuted(x, index);
    if (far)
        picked = ON_LANES(mask_blend)(
            JOIN(ON_LANES(test),
                 _mask)(index, (__m512i)((S __attribute__((vector_size(64)))){0} + 2 * GROUP)),
            picked, permuted(x + 2L * GROUP, index));
    _mm512_storeu_si512(out, picked);
}
#endif

BALE_INLINE void pick(T *a, T *b, const T *row, const picker *taps) {
#ifdef __AVX512F__
    if (taps->span <= 4 * GROUP) {
        pick_near(a, row + taps->first, taps->near_low, taps->span > 2 * GROUP);
        pick_near(b, row + taps->first, taps->near_high, taps->span > 2 * GROUP);
        return;
    }
#endif
    for (size_t i = 0; i < GROUP; i++) {
        a[i] = row[taps->low[i]];
        b[i] = row[taps->high[i]];
    }
}

#endif
