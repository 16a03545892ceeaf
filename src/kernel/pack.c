#include "kernel/pack.h"

#define BIT(mask, i) (((mask) >> (i)) & UINT64_C(1))
#define RANK(mask, i) ((uint64_t)__builtin_popcount((mask) & ((1U << (i)) - 1)))
#define PLACE_BYTE(mask, i) (BIT(mask, i) * (i) << 8 * RANK(mask, i))
#define RANK_BYTE(mask, i) ((BIT(mask, i) ? RANK(mask, i) : 0x80) << 8 * (i))

#define ENTRY(byte, m)                                                                             \
    (byte(m, 0) | byte(m, 1) | byte(m, 2) | byte(m, 3) | byte(m, 4) | byte(m, 5) | byte(m, 6) |    \
     byte(m, 7))
#define FOUR(of, byte, m, step)                                                                    \
    of(byte, m), of(byte, (m) + (step)), of(byte, (m) + 2 * (step)), of(byte, (m) + 3 * (step))
#define ENTRIES_4(byte, m)                                                                         \
    ENTRY(byte, m), ENTRY(byte, (m) + 1), ENTRY(byte, (m) + 2), ENTRY(byte, (m) + 3)
#define ENTRIES_16(byte, m)                                                                        \
    ENTRIES_4(byte, m), ENTRIES_4(byte, (m) + 4), ENTRIES_4(byte, (m) + 8),                        \
        ENTRIES_4(byte, (m) + 12)
#define ENTRIES_64(byte, m)                                                                        \
    ENTRIES_16(byte, m), ENTRIES_16(byte, (m) + 16), ENTRIES_16(byte, (m) + 32),                   \
        ENTRIES_16(byte, (m) + 48)

const uint64_t bale_places_of_bits[256] = {FOUR(ENTRIES_64, PLACE_BYTE, 0U, 64)};
const uint64_t bale_ranks_of_bits[256] = {FOUR(ENTRIES_64, RANK_BYTE, 0U, 64)};
