/* Vectors of pack's lanes, and what its encoder and decoder must agree on.
 *
 * A lane is as wide as the element. A row of 64 bytes takes one vector with AVX-512, two with AVX2,
 * and four with NEON and in portable C. */
#ifndef BALE_KERNEL_TYPED_LANES_H
#define BALE_KERNEL_TYPED_LANES_H

#include "kernel/typed/typed.h"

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

enum {
    GROUP = BITS == 8 ? 64 : 32, /* elements that share a bit width */
    GROUPS = BALE_RUN / GROUP,
    PER_VECTOR = VECTOR_BYTES / sizeof(Lane),
    PER_ROW = BALE_PACK_ROW / sizeof(Lane),
    ROW_VECTORS = BALE_PACK_ROW / VECTOR_BYTES,
    GROUP_ROWS = GROUP / PER_ROW
};

/* Floats of any size can have their sign rotated. Those of 16 bits have no lattices. */
#define IS_ANY_FLOAT (IS_FLOAT || IS_HALF)

#define TOP_BIT ((Lane)1 << (BITS - 1))

/* What a key is expected to be. With rows of 3 and the keys 10 12 15 / 11 14 18, the last key is
 * predicted as 10, 14, 17, 15 and 17. */
typedef enum prediction {
    LEVEL, /* the lowest of the run */
    LEFT,  /* the one before */
    SLOPE, /* the one before, plus the step that led to that */
    ABOVE, /* the one a row before */
    PLANE, /* the one before, plus the step a row before: Lorenzo's predictor */
    PREDICTIONS
} prediction;

typedef enum mapping { MAP_PLAIN, MAP_ROTATED, MAP_LATTICE, MAP_DICTIONARY } mapping;

/* A record's first byte has the prediction, the mapping and two flags. Its second has a parameter,
 * and a bit that records of version 1 lack. */
enum { PREDICTION_MASK = 7, MAPPING_SHIFT = 3, HAS_HOLES = 32, HAS_PATCHES = 64, MODE_LIMIT = 128 };
enum { VERSION_2 = 128 };

/* A list of widths starts with the width of all groups, or with one of these. */
enum { WIDTH_BYTES = 127, WIDTH_NIBBLES = 128 /* plus the least width */ };

/* How many of its three numbers the record of a lattice has. */
BALE_INLINE size_t numbers_of(bale_lattice_form form) {
    return form == BALE_LATTICE_QUOTIENT ? 1 : form == BALE_LATTICE_PRODUCT ? 2 : 3;
}

BALE_INLINE size_t groups_for(size_t count) { return (count + GROUP - 1) / GROUP; }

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

#ifdef __AVX2__
#include "kernel/typed/x86/lanes.h"
#elif defined(WITH_NEON)
#include "kernel/typed/arm/lanes.h"
#else
/* One bit for each lane in which two vectors are the same. */
BALE_INLINE uint64_t equal_lanes(Vector a, Vector b) {
    uint64_t mask = 0;
    for (int i = 0; i < PER_VECTOR; i++)
        mask |= (uint64_t)(a[i] == b[i]) << i;
    return mask;
}
#endif

/* Shifts by 0 to BITS; the last gives zero. With `rest`, they are by BITS minus that. */
#ifndef HAS_SHIFTS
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

/* Masks of elements are words of 32 bits. A group has one or two. */
enum { MASK = 32, MASKS = BALE_RUN / MASK };

/* Stores the mask of a group, and returns how many bits it has. */
BALE_INLINE size_t store_mask(uint32_t *masks, size_t group, uint64_t mask) {
    mask &= UINT64_MAX >> (64 - GROUP);
    bale_store_le(masks + group * (GROUP / MASK), GROUP / 8, mask);
    return (size_t)__builtin_popcountll(mask);
}

#if IS_FLOAT
typedef T RealVector __attribute__((vector_size(VECTOR_BYTES)));
#endif

#endif
