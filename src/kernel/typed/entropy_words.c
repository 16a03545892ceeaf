/* Between the words of the entropy form and their keys, where a lattice does not do it. */
#include "kernel/entropy.h"
#include "kernel/typed/typed.h"

#if BITS == 64
typedef uint64_t Key;
#else
typedef uint32_t Key;
#endif

enum { KEY_BITS = 8 * sizeof(Key) };
#define SIGN ((Key)1 << (BITS - 1))

static uint64_t survey(const void *words, int64_t count, const uint64_t *ignored) {
    const U *x = words, a = (U)ignored[0], b = (U)ignored[1], c = (U)ignored[2];
    U ones = 0;
    for (int64_t at = 0; at < count; at++)
        ones |= ((x[at] != a) & (x[at] != b) & (x[at] != c)) ? x[at] : 0;
    return ones;
}

static void to_keys(void *restrict keys, const void *restrict words, int64_t count,
                    bale_mapping mapping, int shift, bool is_signed) {
    const Key extends = is_signed ? (Key)-1 : 0,
              flipped = mapping == BALE_MAPPING_PLAIN ? (U)-1 : SIGN;
    for (int64_t at = 0; at < count; at++) {
        const Key word = ((const U *)words)[at], sign = -(word >> (BITS - 1)) & extends,
                  rest = (word ^ (sign & flipped)) >> shift;
        ((Key *)keys)[at] = mapping == BALE_MAPPING_ROTATED ? 2 * rest - sign : rest ^ sign;
    }
}

static void from_keys(void *restrict words, const void *restrict keys, int64_t count,
                      bale_mapping mapping, int shift) {
    const Key *from = keys;
    U *to = words;
    for (int64_t at = 0; mapping == BALE_MAPPING_PLAIN && at < count; at++)
        to[at] = (U)(from[at] << shift);
    for (int64_t at = 0; mapping == BALE_MAPPING_ORDERED && at < count; at++) {
        const Key sign = -(from[at] >> (KEY_BITS - 1));
        to[at] = (U)((from[at] ^ sign) << shift | (sign & SIGN));
    }
    for (int64_t at = 0; mapping == BALE_MAPPING_ROTATED && at < count; at++)
        to[at] = (U)(from[at] >> 1 << shift | (from[at] & 1) << (BITS - 1));
}

static void look_up(void *restrict words, const void *restrict keys, int64_t count,
                    const void *restrict entries, int64_t entry_count) {
    const Key *from = keys;
    UNROLLED
    for (int64_t at = 0; at < count; at++)
        ((U *)words)[at] = ((const U *)entries)[from[at] < (Key)entry_count ? from[at] : 0];
}

static void mark(uint16_t *restrict marks, const void *restrict words, int64_t count, uint64_t word,
                 uint16_t level) {
    for (int64_t at = 0; at < count; at++)
        marks[at] |= ((const U *)words)[at] == (U)word ? level : 0;
}

static int64_t fill(void *restrict words, const uint16_t *restrict marks, int64_t count,
                    uint64_t word, uint16_t level) {
    U *x = words;
    uint16_t filled = 0;
    for (int64_t at = 0; at < count; at++) {
        const U own = x[at];
        x[at] = marks[at] == level ? (U)word : own;
        filled = (uint16_t)(filled + (marks[at] == level));
    }
    return filled;
}

INSTALLER(entropy_words) {
    static const bale_word_kernels own = {survey, to_keys, from_keys, look_up, mark, fill};
    kernels->words[THIS_TYPE] = &own;
}
