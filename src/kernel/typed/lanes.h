/* Vectors of pack's lanes, and what its encoder and decoder must agree on.
 *
 * A lane is as wide as the element. A row of 64 bytes takes one vector with AVX-512, two with AVX2,
 * and four in portable C. */
#ifndef BALE_KERNEL_TYPED_LANES_H
#define BALE_KERNEL_TYPED_LANES_H

#include "kernel/typed/typed.h"

#ifdef __AVX2__
#include <immintrin.h>
#endif

#ifdef __AVX512F__
#define VECTOR_BYTES 64
#elif defined(__AVX2__)
#define VECTOR_BYTES 32
#else
#define VECTOR_BYTES 16
#endif

typedef U __attribute__((may_alias)) Lane;
typedef U Vector __attribute__((vector_size(VECTOR_BYTES)));
typedef S SignedVector __attribute__((vector_size(VECTOR_BYTES)));
typedef uint64_t Words __attribute__((vector_size(VECTOR_BYTES)));
#ifdef __AVX512F__
#define LANE_MASK(x) JOIN(JOIN(_mm512_test_epi, BITS), _mask)((__m512i)(x), (__m512i)(x))
typedef __typeof__(LANE_MASK((Vector){0})) LaneMask;
#endif

enum {
    GROUP = BITS == 8 ? 64 : 32, /* elements that share a bit width */
    GROUPS = BALE_RUN / GROUP,
    PER_VECTOR = VECTOR_BYTES / sizeof(Lane),
    PER_ROW = BALE_PACK_ROW / sizeof(Lane),
    ROW_VECTORS = BALE_PACK_ROW / VECTOR_BYTES,
    GROUP_ROWS = GROUP / PER_ROW
};

/* Floats of any size can have their sign rotated, and holes. Only the wider ones have decimals. */
#define IS_ANY_FLOAT (IS_FLOAT || IS_HALF)

#define TOP_BIT ((Lane)1 << (BITS - 1))

/* The first byte of a record: how values became keys, and flags. */
enum { MAP_PLAIN, MAP_ROTATED, MAP_DIVIDED, MAP_MULTIPLIED, MAP_MASK = 3 };
enum { HAS_DELTA = 4, HAS_WIDTHS = 8, HAS_HOLES = 16, HAS_PATCHES = 32, HAS_RANGE = 64 };
enum { MODE_LIMIT = 128 };

BALE_INLINE Vector load(const void *address) {
    Vector vector;
    memcpy(&vector, address, sizeof vector);
    return vector;
}

BALE_INLINE void store(void *address, Vector vector) { memcpy(address, &vector, sizeof vector); }
BALE_INLINE Vector splat(Lane value) { return (Vector){0} + value; }

/* Masks and shift counts come from tables. Loading a word into all of a vector keeps the vector
 * ports free, which computing it or moving it from a register would not. */
#define EIGHT(of, n)                                                                               \
    of(n), of((n) + 1), of((n) + 2), of((n) + 3), of((n) + 4), of((n) + 5), of((n) + 6), of((n) + 7)
#define UP_TO_64(of)                                                                               \
    EIGHT(of, 0), EIGHT(of, 8), EIGHT(of, 16), EIGHT(of, 24), EIGHT(of, 32), EIGHT(of, 40),        \
        EIGHT(of, 48), EIGHT(of, 56), of(64)
#define IN_EACH_LANE(value) ((value) * (UINT64_MAX / (U)-1))
#define LOW_BITS(n) ((n) >= BITS ? UINT64_MAX : IN_EACH_LANE((UINT64_C(1) << (n) % 64) - 1))
static const uint64_t low_masks[] = {0, UP_TO_64(LOW_BITS)};

BALE_INLINE Vector spread(uint64_t word) { return (Vector)((Words){0} + word); }
BALE_INLINE Vector low_bits(size_t count) { return spread(low_masks[count + 1]); }

/* A difference of `width` bits is stored with this added, which makes it unsigned. */
BALE_INLINE Vector delta_bias(size_t width) { return spread(low_masks[width]); }

/* Shifts by 0 to BITS; the last gives zero. With `rest`, they are by BITS minus that. */
#if defined(__AVX2__) && BITS > 8
#if BITS == 64 || (BITS == 16 && VECTOR_BYTES == 32)
typedef uint64_t Count;
#define SHIFT_COUNT(n) (n)
#else
typedef uint32_t Count;
#define SHIFT_COUNT(n) (Count) IN_EACH_LANE((uint64_t)(n))
#endif
#define REST_COUNT(n) SHIFT_COUNT((uint32_t)((n) < BITS ? BITS - (n) : 0))
typedef Count Counts __attribute__((vector_size(VECTOR_BYTES)));
static const Count shift_counts[2][65] = {{UP_TO_64(SHIFT_COUNT)}, {UP_TO_64(REST_COUNT)}};
#ifdef __AVX512F__
#define SHIFT(side, x, count) ON_LANES(s##side##lv)((__m512i)(x), (__m512i)((Counts){0} + (count)))
#elif BITS == 16
#define SHIFT(side, x, count)                                                                      \
    _mm256_s##side##l_epi16((__m256i)(x), _mm_loadl_epi64((const void *)&(count)))
#else
#define SHIFT(side, x, count)                                                                      \
    JOIN(_mm256_s##side##lv_epi, BITS)((__m256i)(x), (__m256i)((Counts){0} + (count)))
#endif
BALE_INLINE Vector shift_up(Vector x, size_t bits, bool rest) {
    return (Vector)SHIFT(l, x, shift_counts[rest][bits]);
}
BALE_INLINE Vector shift_down(Vector x, size_t bits, bool rest) {
    return (Vector)SHIFT(r, x, shift_counts[rest][bits]);
}
#else
BALE_INLINE Vector shift_up(Vector x, size_t bits, bool rest) {
    bits = rest ? BITS - bits : bits;
    return (Vector)((Words)x << bits % 64) & ~low_bits(bits);
}
BALE_INLINE Vector shift_down(Vector x, size_t bits, bool rest) {
    bits = rest ? BITS - bits : bits;
    return (Vector)((Words)x >> bits % 64) & low_bits(BITS - bits);
}
#endif

/* The row that holds a position, of which `used` bits lie before that. */
BALE_INLINE size_t row_offset(uint64_t position, size_t used) {
    return (position - used) * (BALE_PACK_ROW / BITS);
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
