/* Philox, and variates from its bits. Compiled for float64, in which float32's are computed too. */
#include "kernel/steady.h"
#include "kernel/typed/typed.h"

#ifdef __AVX2__
#include <immintrin.h>
#endif

#define MULTIPLIER_0 UINT64_C(0xD2511F53)
#define MULTIPLIER_1 UINT64_C(0xCD9E8D57)
#define KEY_STEP_0 0x9E3779B9U
#define KEY_STEP_1 0xBB67AE85U

enum { ROUNDS = 10 };

static void philox_one(uint64_t *block, uint64_t key, uint64_t low, uint64_t high) {
    uint32_t a = (uint32_t)low, b = (uint32_t)(low >> 32), c = (uint32_t)high,
             d = (uint32_t)(high >> 32);
    UNROLLED
    for (uint32_t round = 0; round < ROUNDS; round++) {
        const uint64_t left = a * MULTIPLIER_0, right = c * MULTIPLIER_1;
        a = (uint32_t)(right >> 32) ^ b ^ ((uint32_t)key + round * KEY_STEP_0);
        c = (uint32_t)(left >> 32) ^ d ^ ((uint32_t)(key >> 32) + round * KEY_STEP_1);
        b = (uint32_t)right;
        d = (uint32_t)left;
    }
    block[0] = a | (uint64_t)b << 32;
    block[1] = c | (uint64_t)d << 32;
}

#ifdef __AVX2__
enum { SETS = 2, AT_ONCE = 4 * SETS };

BALE_INLINE __m256i every(uint64_t value) { return _mm256_set1_epi64x((int64_t)value); }
BALE_INLINE __m256i upper(__m256i x) { return _mm256_srli_epi64(x, 32); }

BALE_INLINE __m256i joined(__m256i low, __m256i high) {
    return _mm256_blend_epi32(low, _mm256_slli_epi64(high, 32), 0xAA);
}

/* Each word has a lane of 64 bits, whose upper half the multiplication ignores. */
BALE_INLINE void philox_several(uint64_t (*blocks)[2], const __m256i *keys, uint64_t low,
                                uint64_t high) {
    __m256i a[SETS], b[SETS], c[SETS], d[SETS];
    UNROLLED
    for (size_t i = 0; i < SETS; i++) {
        a[i] = _mm256_add_epi64(every(low + 4 * i), _mm256_setr_epi64x(0, 2, 1, 3));
        b[i] = upper(a[i]);
        c[i] = every(high);
        d[i] = every(high >> 32);
    }
    UNROLLED
    for (size_t round = 0; round < ROUNDS; round++) {
        UNROLLED
        for (size_t i = 0; i < SETS; i++) {
            const __m256i left = _mm256_mul_epu32(a[i], every(MULTIPLIER_0)),
                          right = _mm256_mul_epu32(c[i], every(MULTIPLIER_1));
            a[i] = upper(right) ^ (b[i] ^ keys[2 * round]);
            c[i] = upper(left) ^ (d[i] ^ keys[2 * round + 1]);
            b[i] = right;
            d[i] = left;
        }
    }
    UNROLLED
    for (size_t i = 0; i < SETS; i++) {
        const __m256i first = joined(a[i], b[i]), second = joined(c[i], d[i]);
        _mm256_storeu_si256((void *)blocks[4 * i], _mm256_unpacklo_epi64(first, second));
        _mm256_storeu_si256((void *)blocks[4 * i + 2], _mm256_unpackhi_epi64(first, second));
    }
}
#endif

static void philox(uint64_t (*blocks)[2], uint64_t key, uint64_t low, uint64_t high, size_t count) {
    size_t done = 0;
#ifdef __AVX2__
    __m256i keys[2 * ROUNDS];
    for (uint64_t round = 0; count >= AT_ONCE && round < ROUNDS; round++) {
        keys[2 * round] = every(key + round * KEY_STEP_0);
        keys[2 * round + 1] = every((key >> 32) + round * KEY_STEP_1);
    }
    for (; done + AT_ONCE <= count; done += AT_ONCE)
        philox_several(blocks + done, keys, low + done, high);
#endif
    for (; done < count; done++)
        philox_one(blocks[done], key, low + done, high);
}

typedef uint32_t __attribute__((may_alias)) Word;

/* A word as the top of 64 bits, in the middle of the values that it stands for. */
BALE_INLINE uint64_t widened(uint64_t word) { return word << 32 | 0x80000000; }

static void uniform_single(void *restrict out, const void *restrict bits, size_t count) {
    for (size_t i = 0; i < count; i++)
        ((float *)out)[i] = (float)(int32_t)(((const Word *)bits)[i] >> 8) * 0x1p-24F;
}

static void uniform_twofold(void *restrict out, const void *restrict bits, size_t count) {
    for (size_t i = 0; i < count; i++)
        ((double *)out)[i] = bale_fraction(((const uint64_t *)bits)[i]);
}

static void normal_single(void *restrict out, const void *restrict bits, size_t count) {
    for (size_t i = 0; i < count / 2; i++) {
        const uint64_t both = ((const uint64_t *)bits)[i];
        double first, second;
        bale_normal_pair(&first, &second, widened(both), widened(both >> 32), both >> 32);
        ((float *)out)[2 * i] = (float)first;
        ((float *)out)[2 * i + 1] = (float)second;
    }
}

static void normal_twofold(void *restrict out, const void *restrict bits, size_t count) {
    for (size_t i = 0; i < count / 2; i++) {
        const uint64_t *pair = (const uint64_t *)bits + 2 * i;
        bale_normal_pair((double *)out + 2 * i, (double *)out + 2 * i + 1, pair[0], pair[1],
                         pair[1]);
    }
}

BALE_INLINE double exponential(uint64_t bits) { return -bale_steady_log(bale_open_fraction(bits)); }

static void exponential_single(void *restrict out, const void *restrict bits, size_t count) {
    for (size_t i = 0; i < count; i++)
        ((float *)out)[i] = (float)exponential(widened(((const Word *)bits)[i]));
}

static void exponential_twofold(void *restrict out, const void *restrict bits, size_t count) {
    for (size_t i = 0; i < count; i++)
        ((double *)out)[i] = exponential(((const uint64_t *)bits)[i]);
}

INSTALLER(random) {
    kernels->random = (bale_random_kernels){philox,
                                            {uniform_single, normal_single, exponential_single},
                                            {uniform_twofold, normal_twofold, exponential_twofold}};
}
