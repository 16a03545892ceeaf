/* The two steps of a quicksort on AVX2 or AVX-512: a network for short ranges, and a partition,
 * which also serves a mask. */
#ifndef BALE_KERNEL_TYPED_SORT_VECTORS_H
#define BALE_KERNEL_TYPED_SORT_VECTORS_H

#include "kernel/typed/typed.h"

#include <immintrin.h>

#ifdef __AVX512F__
typedef T Keys __attribute__((vector_size(64)));
#define WIDENED JOIN(_mm512_cvtepu8_epi, BITS)
#else
typedef T Keys __attribute__((vector_size(32)));
#define WIDENED JOIN(_mm256_cvtepu8_epi, BITS)
#endif

enum { WIDTH = sizeof(Keys) / sizeof(T), MOST_VECTORS = 16, NETWORK = WIDTH * MOST_VECTORS };

#ifdef __AVX512F__
typedef __typeof__(JOIN(JOIN(_mm512_cmplt_epu, BITS), _mask)((__m512i){0}, (__m512i){0})) Mask;
#define ON_KEYS(name, a, b) (Keys) JOIN(_mm512_##name##_epu, BITS)((__m512i)(a), (__m512i)(b))
#elif BITS == 32
#define ON_KEYS(name, a, b) (Keys) _mm256_##name##_epu32((__m256i)(a), (__m256i)(b))
#endif

#ifdef ON_KEYS
BALE_INLINE Keys lesser(Keys a, Keys b) { return ON_KEYS(min, a, b); }
BALE_INLINE Keys greater(Keys a, Keys b) { return ON_KEYS(max, a, b); }
#else
BALE_INLINE Keys lesser(Keys a, Keys b) { return a ^ ((a ^ b) & (Keys)(b < a)); }
BALE_INLINE Keys greater(Keys a, Keys b) { return b ^ ((a ^ b) & (Keys)(b < a)); }
#endif

BALE_INLINE Keys lane_numbers(void) {
    static const T numbers[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    Keys lanes;
    memcpy(&lanes, numbers, sizeof lanes);
    return lanes;
}

/* Lanes of `a` and then `b`, by numbers that are known when this is compiled. */
BALE_INLINE Keys pick(Keys a, Keys b, Keys numbers) {
#ifdef __clang__
    Keys picked = a;
    UNROLLED
    for (size_t i = 0; i < WIDTH; i++)
        picked[i] = numbers[i] < WIDTH ? a[numbers[i] % WIDTH] : b[numbers[i] % WIDTH];
    return picked;
#else
    return __builtin_shuffle(a, b, numbers);
#endif
}

/* Orders each key and the one whose place differs by the bits of `flip`, the highest of which is
 * `top`. A place is `lane * count + vector`, so most steps move nothing between lanes. */
BALE_INLINE void exchange(Keys *v, unsigned count, unsigned flip, unsigned top) {
    const Keys lanes = lane_numbers(), upper = (Keys)((lanes & top / count) != 0) & WIDTH;
    UNROLLED
    for (unsigned i = 0; i < count; i++) {
        const unsigned j = i ^ flip % count;
        if (j < i)
            continue;
        const Keys other = pick(v[j], v[j], lanes ^ flip / count);
        const Keys low = lesser(v[i], other), high = greater(v[i], other);
        const Keys rest = pick(high, low, lanes + upper);
        v[j] = pick(rest, rest, lanes ^ flip / count);
        v[i] = pick(low, high, lanes + upper);
    }
}

/* A bitonic network, and then a transposition into the order of memory. */
BALE_INLINE void sort_vectors(Keys *v, unsigned count) {
    const int bits = __builtin_ctz(count * WIDTH);
    UNROLLED
    for (int phase = 0; phase < bits; phase++) {
        exchange(v, count, (2U << phase) - 1, 1U << phase);
        UNROLLED
        for (int step = 1; step < 8; step++)
            if (step <= phase)
                exchange(v, count, 1U << (phase - step), 1U << (phase - step));
    }
    const Keys lanes = lane_numbers(), zipped = lanes / 2 + lanes % 2 * WIDTH;
    UNROLLED
    for (int round = 0; round < __builtin_ctz(count); round++) {
        Keys former[MOST_VECTORS];
        UNROLLED
        for (unsigned i = 0; i < count; i++)
            former[i] = v[i];
        UNROLLED
        for (unsigned i = 0; i < count; i++)
            v[i] = pick(former[i / 2], former[(i + count) / 2], zipped + i % 2 * WIDTH / 2);
    }
}

/* Lanes past the `count` keys get the greatest one. */
BALE_INLINE Keys load_padded(const T *keys, size_t count) {
#ifdef __AVX512F__
    const Mask present = (Mask)_bzhi_u32(~0U, (unsigned)count < WIDTH ? (unsigned)count : WIDTH);
    return (Keys)ON_LANES(mask_loadu)((__m512i) ~(Keys){0}, present, keys);
#else
    const Keys present = (Keys)(lane_numbers() < (T)count);
    return (Keys)_mm256_maskload_epi32((const int *)keys, (__m256i)present) | ~present;
#endif
}

BALE_INLINE void sort_padded(T *to, const T *from, size_t count, unsigned vectors) {
    Keys v[MOST_VECTORS], room[MOST_VECTORS];
    UNROLLED
    for (size_t i = 0; i < vectors; i++) {
        const size_t first = i < vectors / 2 && vectors > 2
                                 ? i * WIDTH
                                 : (size_t)bale_min((int64_t)i * WIDTH, (int64_t)count);
        v[i] = load_padded(from + first, count - first);
    }
    sort_vectors(v, vectors);
    UNROLLED
    for (unsigned i = 0; i < vectors; i++)
        room[i] = v[i];
    memcpy(to, room, count * sizeof(T));
}

/* Up to NETWORK keys, which may be sorted in place. */
static void sort_by_network(T *to, const T *from, size_t count) {
    if (count > 8 * WIDTH)
        sort_padded(to, from, count, 16);
    else if (count > 4 * WIDTH)
        sort_padded(to, from, count, 8);
    else if (count > 2 * WIDTH)
        sort_padded(to, from, count, 4);
    else
        sort_padded(to, from, count, 2);
}

/* Puts the keys whose `rank` is below the pivot from `front` on, and the others just before `back`.
 * It may spoil the rest of a vector in each place, unless the two are the same. Returns how many
 * were below. */
#ifdef __AVX512F__
BALE_INLINE size_t split_vector(T *front, T *back, Keys keys, Keys rank, Keys pivot) {
    const Mask below = JOIN(JOIN(_mm512_cmplt_epu, BITS), _mask)((__m512i)rank, (__m512i)pivot);
    const size_t count = (size_t)__builtin_popcount(below);
    _mm512_storeu_si512(front, ON_LANES(mask_compress)((__m512i)keys, below, (__m512i)keys));
    ON_LANES(mask_storeu)
    (back - (WIDTH - count), (Mask)((1U << (WIDTH - count)) - 1),
     ON_LANES(mask_compress)((__m512i)keys, (Mask)~below, (__m512i)keys));
    return count;
}
#else
/* For each mask of eight words, the words that have a bit and then the others, in four bits each.
 */
#define BEFORE(mask, i) __builtin_popcount((mask) & ((1U << (i)) - 1))
#define WORD(mask, i)                                                                              \
    (i##U << 4 * ((mask) >> (i)&1 ? BEFORE(mask, i) : BEFORE(mask, 8) + BEFORE(~(mask), i)))
#define ORDER(m)                                                                                   \
    (WORD(m, 1) | WORD(m, 2) | WORD(m, 3) | WORD(m, 4) | WORD(m, 5) | WORD(m, 6) | WORD(m, 7))
#define FOUR(each, m) each(4 * (m)), each(4 * (m) + 1), each(4 * (m) + 2), each(4 * (m) + 3)
#define ORDERS_4(m) ORDER(4 * (m)), ORDER(4 * (m) + 1), ORDER(4 * (m) + 2), ORDER(4 * (m) + 3)
#define ORDERS_16(m) FOUR(ORDERS_4, m)
#define ORDERS_64(m)                                                                               \
    ORDERS_16(4 * (m)), ORDERS_16(4 * (m) + 1), ORDERS_16(4 * (m) + 2), ORDERS_16(4 * (m) + 3)
static const uint32_t orders[] = {ORDERS_64(0U), ORDERS_64(1U), ORDERS_64(2U), ORDERS_64(3U)};

BALE_INLINE size_t split_vector(T *front, T *back, Keys keys, Keys rank, Keys pivot) {
    const unsigned below = (unsigned)_mm256_movemask_ps((__m256)(rank < pivot));
    const __m256i order = _mm256_srlv_epi32(_mm256_set1_epi32((int)orders[below]),
                                            _mm256_setr_epi32(0, 4, 8, 12, 16, 20, 24, 28));
    const __m256i split = _mm256_permutevar8x32_epi32((__m256i)keys, order);
    memcpy(front, &split, sizeof split);
    memcpy(back - WIDTH, &split, sizeof split);
    return (size_t)__builtin_popcount(below) / (BITS / 32);
}
#endif

/* Copies the keys, those below the pivot first. Returns how many those are. */
static size_t partition(T *to, const T *from, size_t count, T pivot) {
    T *front = to, *back = to + count;
    const T *const end = from + count;
    for (const T *rest = from + count % WIDTH; from < rest; from++) {
        *front = back[-1] = *from;
        front += *from < pivot;
        back -= *from >= pivot;
    }
    for (Keys keys; from < end; from += WIDTH) {
        memcpy(&keys, from, sizeof keys);
        const size_t below = split_vector(front, back, keys, keys, (Keys){0} + pivot);
        front += below;
        back -= WIDTH - below;
    }
    return (size_t)(front - to);
}

static size_t keep(void *keys, const uint8_t *mask, size_t count) {
    T *const x = keys;
    T dropped[WIDTH];
    size_t kept = 0, at = 0;
    for (; at + WIDTH <= count; at += WIDTH) {
        Keys own;
        memcpy(&own, x + at, sizeof own);
        const __m128i bytes =
            _mm_set_epi64x(WIDTH > 8 ? (int64_t)bale_load_le(mask + at + 8, 8) : 0,
                           (int64_t)bale_load_le(mask + at, WIDTH < 8 ? WIDTH : 8));
        kept += split_vector(x + kept, dropped + WIDTH, own, (Keys){0}, (Keys)WIDENED(bytes));
    }
    for (; at < count; kept += mask[at++] != 0)
        x[kept] = x[at];
    return kept;
}

#endif
