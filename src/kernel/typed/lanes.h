/* Vectors of pack's lanes, and what its encoder and decoder must agree on.
 *
 * A lane is as wide as the element, but at least 16 bits. A row of 64 bytes takes one vector with
 * AVX-512, two with AVX2, and four in portable C. */
#ifndef BALE_KERNEL_TYPED_LANES_H
#define BALE_KERNEL_TYPED_LANES_H

#include "kernel/typed/typed.h"

#ifdef __AVX2__
#include <immintrin.h>
#endif

#ifdef __AVX512F__
#define VECTOR_BYTES 64
#define ON_LANES(name) JOIN(_mm512_##name##_epi, LANE_BITS)
#elif defined(__AVX2__)
#define VECTOR_BYTES 32
#else
#define VECTOR_BYTES 16
#endif

#if BITS == 8
#define LANE_BITS 16
#else
#define LANE_BITS BITS
#endif

typedef JOIN(JOIN(uint, LANE_BITS), _t) __attribute__((may_alias)) Lane;
typedef JOIN(JOIN(int, LANE_BITS), _t) SignedLane;
typedef JOIN(JOIN(uint, LANE_BITS), _t) Vector __attribute__((vector_size(VECTOR_BYTES)));
typedef SignedLane SignedVector __attribute__((vector_size(VECTOR_BYTES)));
#ifdef __AVX512F__
#define LANE_MASK(x) JOIN(JOIN(_mm512_test_epi, LANE_BITS), _mask)((__m512i)(x), (__m512i)(x))
typedef __typeof__(LANE_MASK((Vector){0})) LaneMask;
#endif

enum {
    GROUP = BALE_PACK_GROUP,
    GROUPS = BALE_RUN / GROUP,
    PER_VECTOR = VECTOR_BYTES / sizeof(Lane),
    PER_ROW = BALE_PACK_ROW / sizeof(Lane),
    ROW_VECTORS = BALE_PACK_ROW / VECTOR_BYTES,
    GROUP_ROWS = GROUP / PER_ROW
};

/* Floats of any size can have their sign rotated, and holes. Only the wider ones have decimals. */
#define IS_ANY_FLOAT (IS_FLOAT || IS_HALF)

#define TOP_BIT ((Lane)1 << (LANE_BITS - 1))

/* The first byte of a record: how values became keys, and flags. */
enum { MAP_PLAIN, MAP_ROTATED, MAP_DIVIDED, MAP_MULTIPLIED, MAP_MASK = 3 };
enum { HAS_DELTA = 4, HAS_WIDTHS = 8, HAS_HOLES = 16, HAS_PATCHES = 32, MODE_LIMIT = 64 };

BALE_INLINE Vector load(const void *address) {
    Vector vector;
    memcpy(&vector, address, sizeof vector);
    return vector;
}

BALE_INLINE void store(void *address, Vector vector) { memcpy(address, &vector, sizeof vector); }
BALE_INLINE Vector splat(Lane value) { return (Vector){0} + value; }

/* A shift by 0 to LANE_BITS + 1; the last two give zero. */
#ifdef __AVX2__
#define EIGHT_FROM(n) (n), (n) + 1, (n) + 2, (n) + 3, (n) + 4, (n) + 5, (n) + 6, (n) + 7
/* Loading a count keeps the vector ports free, which moving it from a register would not. */
static const int64_t shift_counts[] = {EIGHT_FROM(0),  EIGHT_FROM(8),  EIGHT_FROM(16),
                                       EIGHT_FROM(24), EIGHT_FROM(32), EIGHT_FROM(40),
                                       EIGHT_FROM(48), EIGHT_FROM(56), EIGHT_FROM(64)};
#ifdef __AVX512F__
#define SHIFT(side, vector, bits)                                                                  \
    ON_LANES(s##side##lv)((__m512i)(vector), (__m512i)splat(*(const Lane *)&shift_counts[bits]))
#elif LANE_BITS == 16
#define SHIFT(side, vector, bits)                                                                  \
    _mm256_s##side##l_epi16((__m256i)(vector), _mm_loadl_epi64((const void *)&shift_counts[bits]))
#elif LANE_BITS == 32
#define SHIFT(side, vector, bits)                                                                  \
    _mm256_s##side##lv_epi32((__m256i)(vector), (__m256i)splat(*(const Lane *)&shift_counts[bits]))
#else
#define SHIFT(side, vector, bits)                                                                  \
    _mm256_s##side##lv_epi64((__m256i)(vector), _mm256_set1_epi64x(shift_counts[bits]))
#endif
BALE_INLINE Vector shift_up(Vector x, size_t bits) { return (Vector)SHIFT(l, x, bits); }
BALE_INLINE Vector shift_down(Vector x, size_t bits) { return (Vector)SHIFT(r, x, bits); }
#else
BALE_INLINE Vector shift_up(Vector x, size_t bits) {
    return x << (int)(bits % LANE_BITS) & splat(bits < LANE_BITS ? (Lane)-1 : 0);
}
BALE_INLINE Vector shift_down(Vector x, size_t bits) {
    return x >> (int)(bits % LANE_BITS) & splat(bits < LANE_BITS ? (Lane)-1 : 0);
}
#endif

BALE_INLINE Vector low_bits(size_t count) { return shift_down(~(Vector){0}, LANE_BITS - count); }

/* A difference of `width` bits is stored with this added, which makes it unsigned. */
BALE_INLINE Vector delta_bias(size_t width) {
    return shift_down(~(Vector){0}, LANE_BITS + 1 - width);
}

#if IS_FLOAT
typedef T RealVector __attribute__((vector_size(VECTOR_BYTES)));

/* Adding this rounds a small number to an integer, and leaves that in the low bits. */
#define ROUNDER ((T)(BITS == 32 ? 0x1.8p23 : 0x1.8p52))

enum { MAX_EXPONENT = BITS == 32 ? 10 : 15 };

static const T powers_of_ten[] = {(T)1e0,  (T)1e1,  (T)1e2,  (T)1e3, (T)1e4,  (T)1e5,
                                  (T)1e6,  (T)1e7,  (T)1e8,  (T)1e9, (T)1e10, (T)1e11,
                                  (T)1e12, (T)1e13, (T)1e14, (T)1e15};

BALE_INLINE T decimal_scale(unsigned map, unsigned exponent) {
    return map == MAP_DIVIDED ? powers_of_ten[exponent] : 1 / powers_of_ten[exponent];
}

BALE_INLINE Vector from_decimal(Vector key, unsigned map, T scale) {
    RealVector whole = (RealVector)key - ROUNDER;
    return (Vector)(map == MAP_DIVIDED ? whole / scale : whole * scale);
}
#endif

#endif
