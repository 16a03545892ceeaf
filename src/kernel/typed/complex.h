/* The arithmetic and the order of complex numbers, as NumPy has them. C's own operators would
 * recover infinities from NaNs, through a call that does not vectorize. */
#ifndef BALE_KERNEL_TYPED_COMPLEX_H
#define BALE_KERNEL_TYPED_COMPLEX_H

#include "kernel/typed/typed.h"

#include <math.h>

#define RE(z) (__real__(z))
#define IM(z) (__imag__(z))

BALE_INLINE T make(Part real, Part imaginary) { return __builtin_complex(real, imaginary); }
BALE_INLINE bool has_nan(T z) { return (RE(z) != RE(z)) | (IM(z) != IM(z)); }
BALE_INLINE bool is_zero(T z) { return (RE(z) == 0) & (IM(z) == 0); }
BALE_INLINE T plus(T a, T b) { return make(RE(a) + RE(b), IM(a) + IM(b)); }

/* GCC fuses a product that is subtracted beside one that is added, even with contraction off, and
 * the bits would then depend on the instruction set. It does not see through this. */
BALE_INLINE Part negated(Part x) {
    U bits;
    memcpy(&bits, &x, sizeof bits);
    bits ^= (U)1 << (BITS - 1);
    memcpy(&x, &bits, sizeof bits);
    return x;
}

BALE_INLINE T times(T a, T b) {
    return make(RE(a) * RE(b) + negated(IM(a)) * IM(b), RE(a) * IM(b) + IM(a) * RE(b));
}

/* Smith's way, which overflows only where the result nearly does. */
BALE_INLINE T over(T a, T b) {
    const bool flat = LIBM(fabs)(RE(b)) >= LIBM(fabs)(IM(b));
    const Part large = flat ? RE(b) : IM(b), small = flat ? IM(b) : RE(b);
    const Part ratio = large == 0 && small == 0 ? 0 : small / large;
    const Part scale = large == 0 && small == 0 ? INFINITY : 1 / (large + small * ratio);
    if (large == 0 && small == 0)
        return make(RE(a) * scale, IM(a) * scale);
    return make((flat ? RE(a) + IM(a) * ratio : RE(a) * ratio + IM(a)) * scale,
                (flat ? IM(a) + negated(RE(a)) * ratio : IM(a) * ratio + negated(RE(a))) * scale);
}

/* By the real parts, and then by the imaginary ones. Any NaN makes it false. */
BALE_INLINE bool precedes(T a, T b, bool or_equals) {
    return ((RE(a) < RE(b)) & (IM(a) == IM(a)) & (IM(b) == IM(b))) |
           ((RE(a) == RE(b)) & (or_equals ? IM(a) <= IM(b) : IM(a) < IM(b)));
}

BALE_INLINE T larger(T a, T b) { return has_nan(a) || precedes(b, a, true) ? a : b; }
BALE_INLINE T smaller(T a, T b) { return has_nan(a) || precedes(a, b, true) ? a : b; }
BALE_INLINE T larger_number(T a, T b) { return has_nan(b) || precedes(b, a, true) ? a : b; }
BALE_INLINE T smaller_number(T a, T b) { return has_nan(b) || precedes(a, b, true) ? a : b; }

#endif
