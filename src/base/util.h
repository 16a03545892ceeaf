/* Small arithmetic, and loads and stores of either byte order at any alignment. */
#ifndef BALE_BASE_UTIL_H
#define BALE_BASE_UTIL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ && sizeof(size_t) == 8,
               "bale needs a 64-bit little-endian CPU");

#define BALE_COUNT(array) ((int)(sizeof(array) / sizeof((array)[0])))
#define BALE_INLINE static inline __attribute__((always_inline))

#define BALE_KIB INT64_C(1024)
#define BALE_MIB (1024 * BALE_KIB)

__extension__ typedef __int128 bale_int128;

static inline int64_t bale_min(int64_t a, int64_t b) { return a < b ? a : b; }
static inline int64_t bale_max(int64_t a, int64_t b) { return a > b ? a : b; }
static inline int64_t bale_abs(int64_t a) { return a < 0 ? -a : a; }

static inline int64_t bale_clamp(int64_t value, int64_t low, int64_t high) {
    return bale_min(bale_max(value, low), high);
}

/* For a >= 0 and b > 0. */
static inline int64_t bale_ceil_div(int64_t a, int64_t b) { return a / b + (a % b != 0); }
static inline int64_t bale_round_up(int64_t a, int64_t b) { return bale_ceil_div(a, b) * b; }

/* For sizes: these stop at INT64_MAX, which no limit admits and no allocator grants. */
static inline int64_t bale_size_add(int64_t a, int64_t b) {
    int64_t sum;
    return __builtin_add_overflow(a, b, &sum) ? INT64_MAX : sum;
}

static inline int64_t bale_size_mul(int64_t a, int64_t b) {
    int64_t product;
    return __builtin_mul_overflow(a, b, &product) ? INT64_MAX : product;
}

static inline uint64_t bale_load_le(const void *bytes, size_t size) {
    uint64_t value = 0;
    memcpy(&value, bytes, size);
    return value;
}

static inline void bale_store_le(void *bytes, size_t size, uint64_t value) {
    memcpy(bytes, &value, size);
}

static inline uint64_t bale_load_be(const void *bytes, size_t size) {
    return __builtin_bswap64(bale_load_le(bytes, size)) >> (64 - 8 * size);
}

static inline void bale_store_be(void *bytes, size_t size, uint64_t value) {
    bale_store_le(bytes, size, __builtin_bswap64(value << (64 - 8 * size)));
}

static inline int32_t bale_load_i32(const void *bytes) { return (int32_t)bale_load_le(bytes, 4); }

#endif
