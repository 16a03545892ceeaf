/* From the keys of a lattice to values: what pack's decoder computes, and its encoder checks.
 *
 * Every operation is one of IEEE 754, and the build contracts none, so all CPUs agree. */
#ifndef BALE_KERNEL_TYPED_PACK_LATTICE_H
#define BALE_KERNEL_TYPED_PACK_LATTICE_H

#include "kernel/typed/lanes.h"

#include <math.h>

#if IS_FLOAT
BALE_INLINE bool is_valid(const bale_lattice *lattice) {
    const bool single = BITS == 32 || lattice->form == BALE_LATTICE_NEAR_SINGLE;
    const double most = single ? 0x1p120 : 0x1p1010;
    return lattice->form != BALE_LATTICE_NONE && lattice->form < BALE_LATTICE_FORMS &&
           !(single && lattice->form == BALE_LATTICE_NEAR_DOUBLE) && lattice->scale <= most &&
           lattice->scale * most >= 1 && fabs(lattice->offset) <= most && lattice->guard >= 0 &&
           lattice->guard <= most;
}

/* AVX2 cannot convert integers of 64 bits. A key of 52 is put into the mantissa of this instead. */
#define ROUNDER 0x1.8p52
#define ROUNDER_BITS UINT64_C(0x4338000000000000)
#define KEY_MASK ((UINT64_C(1) << 52) - 1)

BALE_INLINE RealVector real_of(Vector key) {
#if BITS == 32
    return __builtin_convertvector((SignedVector)key, RealVector);
#else
    return (RealVector)((key & KEY_MASK) ^ ROUNDER_BITS) - ROUNDER;
#endif
}

/* The ways to compute the exact forms. */
typedef enum arithmetic { MULTIPLY, DIVIDE, DIVIDE_BY_SMALL } arithmetic;

typedef struct terms {
    arithmetic kind;
    T scale, offset;
    T inverse, rest; /* their sum is 1 / scale, to twice the precision */
} terms;

BALE_INLINE terms terms_of(const bale_lattice *lattice) {
    terms out = {MULTIPLY, (T)lattice->scale, (T)lattice->offset};
    if (lattice->form == BALE_LATTICE_PRODUCT)
        return out;
    out.kind = out.scale <= 1 << 20 && out.scale == (T)(int)out.scale ? DIVIDE_BY_SMALL : DIVIDE;
#ifdef __AVX2__
    out.inverse = 1 / out.scale;
    out.rest = LIBM(fma)(-out.inverse, out.scale, 1) * out.inverse;
#endif
    return out;
}

/* Division is slow, and by an integer up to 2^20 it can be spared. The quotient of a float and such
 * an integer is at least 2^-21 ULPs away from where rounding turns, and the product with the two
 * parts of the inverse is closer to it than that. So both round alike. */
BALE_INLINE Vector value_of(Vector key, const terms *by, arithmetic kind) {
    const RealVector k = real_of(key);
#ifdef __AVX2__
#ifdef __AVX512F__
#define FUSED JOIN(_mm512_fmadd_, JOIN(SUFFIX_, BITS))
#else
#define FUSED JOIN(_mm256_fmadd_, JOIN(SUFFIX_, BITS))
#endif
#define SUFFIX_32 ps
#define SUFFIX_64 pd
    if (kind == DIVIDE_BY_SMALL)
        return (Vector)FUSED(k, (RealVector){0} + by->inverse, k * by->rest);
#endif
    return (Vector)(kind == MULTIPLY ? k * by->scale + by->offset : k / by->scale);
}

/* The forms with corrections are plain loops, since they mix widths. Compilers vectorize them. */
BALE_INLINE double on_line(Lane key, const bale_lattice *lattice) {
#if BITS == 32
    const double k = (S)key;
#else
    double k;
    bale_store_le(&k, sizeof k, (key & KEY_MASK) ^ ROUNDER_BITS);
    k -= ROUNDER;
#endif
    return k * lattice->scale + lattice->offset;
}

/* Corrections 0, 1, 2, 3... stand for 0, +1, -1, +2... ULPs, or the opposite with `turn`. */
#define ULPS_OF(correction, turn)                                                                  \
    (((correction) ^ (turn)) & 1 ? ((correction) + 1) >> 1 : -(((correction) + 1) >> 1))

typedef union single {
    float real;
    uint32_t bits;
} single;

typedef union element {
    T real;
    Lane bits;
} element;

/* A line's value as a float. Adding `guard` to a small one makes its ULPs coarser. */
typedef struct near_single {
    single guarded;
    float guard;
    /* 1 if rounding went away from zero, which the first bit that it drops tells. A value that is
     * not this float is most likely the one on the line's other side. */
    uint32_t turn;
} near_single;

BALE_INLINE near_single near_single_of(Lane key, const bale_lattice *lattice) {
    const double line = on_line(key, lattice);
    const float near = (float)line, least = (float)lattice->guard,
                guard = fabsf(near) < least ? copysignf(least, near) : 0;
    return (near_single){
        {near + guard}, guard, (uint32_t)bale_load_le(&line, sizeof line) >> 28 & 1};
}

BALE_INLINE Lane corrected_single(near_single near, Lane correction) {
    near.guarded.bits += ULPS_OF((uint32_t)correction, near.turn);
    return (element){near.guarded.real - near.guard}.bits;
}

#if BITS == 64
typedef struct near_double {
    element guarded;
    double guard;
} near_double;

BALE_INLINE near_double near_double_of(Lane key, const bale_lattice *lattice) {
    const double line = on_line(key, lattice),
                 guard = fabs(line) < lattice->guard ? copysign(lattice->guard, line) : 0;
    return (near_double){{line + guard}, guard};
}

BALE_INLINE Lane corrected_double(near_double near, Lane correction) {
    near.guarded.bits += ULPS_OF(correction, 0);
    return (element){near.guarded.real - near.guard}.bits;
}
#endif

#elif !IS_HALF
/* The numbers of a lattice of integers are whole, and the offset is less than the scale. */
BALE_INLINE bool is_valid(const bale_lattice *lattice) {
    return lattice->form == BALE_LATTICE_PRODUCT && lattice->offset >= 0 &&
           lattice->offset < lattice->scale && lattice->scale >= 1 &&
           lattice->scale < (BITS == 64 ? 0x1p53 : (double)(Lane)-1 + 1);
}

typedef enum arithmetic { MULTIPLY } arithmetic;

typedef struct terms {
    arithmetic kind;
    Lane scale, offset;
} terms;

BALE_INLINE terms terms_of(const bale_lattice *lattice) {
    return (terms){MULTIPLY, (Lane)lattice->scale, (Lane)lattice->offset};
}

BALE_INLINE Vector value_of(Vector key, const terms *by, arithmetic kind) {
    (void)kind;
    return key * by->scale + by->offset;
}
#endif

#endif
