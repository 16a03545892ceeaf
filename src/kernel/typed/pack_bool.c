/* Pack's bitmap form for bool: a bit for each element, without the bytes that are zero.
 *
 * The bits are stored as they are, inverted, or as the places where they change, whichever leaves
 * the fewest bytes. So a rare true takes about two bytes, and so do a rare false and the edge of a
 * mask. Each word of 64 bits that is not zero has a byte that tells which of its bytes follow: the
 * word 0x0000_0300_0000_0001 becomes the mask 0x21, and the bytes 0x01 and 0x03.
 *
 * A caller's bool can be any byte. A run that has others than 0 and 1 is coded as uint8. */
#include "kernel/pack_constant.h"
#include "kernel/typed/bits.h"

enum { WORDS = BALE_RUN / WORD };

/* The first byte of a record. Those of uint8 are below BITMAP. */
enum {
    BITMAP = 0x80,
    ALL_FALSE = BALE_PACK_ALL_FALSE,
    ALL_TRUE = BALE_PACK_ALL_TRUE,
    DENSE,
    TRUES,
    FALSES,
    CHANGES
};

_Static_assert(1 + 8 * WORDS + 8 <= BALE_PACK_MAX_RECORD(1), "a bitmap lies in its record");

static const bale_pack_kernels *bytewise; /* those of uint8, in the same table */

typedef struct bitmap {
    _Alignas(64) uint64_t word[WORDS];
} bitmap;

/* A short run is filled up with its last element. False if a byte is neither 0 nor 1. */
BALE_INLINE bool gather_bits(bitmap *bits, const uint8_t *values, size_t count) {
    typedef uint64_t Words __attribute__((vector_size(__BIGGEST_ALIGNMENT__)));
    _Alignas(64) uint8_t whole[BALE_RUN];
    if (count < BALE_RUN) {
        memset(whole + count, values[count - 1], BALE_RUN - count);
        values = memcpy(whole, values, count);
    }
    Words any = {0};
    UNROLLED
    for (size_t i = 0; i < WORDS; i++) {
        bits->word[i] = nonzero_bytes(values + i * WORD);
        for (size_t at = 0; at < WORD; at += sizeof any) {
            Words x;
            memcpy(&x, values + i * WORD + at, sizeof x);
            any |= x;
        }
    }
    uint64_t others = 0;
    for (size_t i = 0; i < sizeof any / 8; i++)
        others |= any[i];
    return !(others & ~EACH_BYTE);
}

/* One bit for each byte of a bitmap, set if it is not zero: a byte for each word. */
typedef struct masks {
    uint64_t half[2];
} masks;

BALE_INLINE masks masks_of(const bitmap *bits) {
    return (masks){{nonzero_bytes(bits->word), nonzero_bytes(bits->word + WORDS / 2)}};
}

BALE_INLINE unsigned mask_of_word(masks all, size_t i) {
    return all.half[i / 8] >> i % 8 * 8 & 0xFF;
}
BALE_INLINE size_t bytes_named(masks all) {
    return count_ones(all.half[0]) + count_ones(all.half[1]);
}

/* Writes up to 8 bytes past the end, which it returns. */
BALE_INLINE uint8_t *put_sparse(uint8_t *out, const bitmap *bits, masks all, unsigned present) {
    bale_store_le(out, 2, present);
    out += 2;
    for (size_t i = 0; i < 2; i++, present >>= 8) {
        bale_store_le(out, 8, move_bytes(all.half[i], present & 0xFF, false));
        out += count_ones(present & 0xFF);
    }
    UNROLLED
    for (size_t i = 0; i < WORDS; i++) {
        bale_store_le(out, 8, move_bytes(bits->word[i], mask_of_word(all, i), false));
        out += count_ones(mask_of_word(all, i));
    }
    return out;
}

static void encode(bale_pack_writer *writer, const void *values, size_t count) {
    bitmap forms[3]; /* for TRUES, FALSES and CHANGES */
    const uint64_t *bits = forms->word;
    if (!gather_bits(forms, values, count)) {
        bytewise->encode(writer, values, count);
        return;
    }
    UNROLLED
    for (size_t i = 0; i < WORDS; i++) {
        forms[1].word[i] = ~bits[i];
        forms[2].word[i] = bits[i] ^ (bits[i] << 1 | (i ? bits[i - 1] >> 63 : 0));
    }
    const masks named[] = {masks_of(&forms[0]), masks_of(&forms[1]), masks_of(&forms[2])};
    const size_t bytes[] = {bytes_named(named[0]), bytes_named(named[1]), bytes_named(named[2])};
    if (!bytes[0] || !bytes[1]) {
        *writer->record++ = bytes[0] ? ALL_TRUE : ALL_FALSE;
        return;
    }
    int best = bytes[1] < bytes[0];
    best = bytes[2] < bytes[best] ? 2 : best;
    const unsigned present = nonzero_of_8(named[best].half[0]) | nonzero_of_8(named[best].half[1])
                                                                     << 8;
    const size_t sparse = 2 + count_ones(present) + bytes[best],
                 dense = (count + WORD - 1) / WORD * 8;
    uint8_t *record = writer->record;
    /* The sparse forms are slower to decode, so they must save a quarter. */
    if (sparse <= dense - dense / 4) {
        *record = (uint8_t)(TRUES + best);
        writer->record = put_sparse(record + 1, &forms[best], named[best], present);
    } else {
        *record = DENSE;
        memcpy(record + 1, bits, sizeof(bitmap));
        writer->record += 1 + dense;
    }
}

/* Returns where the bytes that they name start. */
BALE_INLINE const uint8_t *get_masks(masks *all, const uint8_t *in) {
    const uint8_t *present = in;
    in += 2;
    for (size_t i = 0; i < 2; in += count_ones(present[i++]))
        all->half[i] = move_bytes(bale_load_le(in, 8), present[i], true);
    return in;
}

BALE_INLINE void spread_sparse(uint8_t *values, size_t words, unsigned mode, masks all,
                               const uint8_t *in) {
    bitmap bits;
    UNROLLED
    for (size_t i = 0; i < WORDS; i++) {
        bits.word[i] = move_bytes(bale_load_le(in, 8), mask_of_word(all, i), true);
        in += count_ones(mask_of_word(all, i));
    }
    /* An element is the parity of the changes up to it: in its word, and then in those before. */
    for (size_t i = 0; mode == CHANGES && i < WORDS; i++) {
        UNROLLED
        for (int shift = 0; shift < 6; shift++)
            bits.word[i] ^= bits.word[i] << (1 << shift);
    }
    uint64_t flip = mode == FALSES ? UINT64_MAX : 0;
    const uint64_t carries = mode == CHANGES ? UINT64_MAX : 0;
    UNROLLED
    for (size_t i = 0; i < words; i++) {
        spread_bits(values + i * WORD, bits.word[i] ^ flip);
        flip ^= -(bits.word[i] >> 63) & carries;
    }
}

BALE_INLINE bool decode_words(bale_pack_cursor *cursor, uint8_t *values, size_t words) {
    const unsigned mode = *cursor->record;
    masks all = {{0}};
    const uint8_t *in = mode >= TRUES ? get_masks(&all, cursor->record + 1) : cursor->record + 1;
    const ptrdiff_t size = (ptrdiff_t)(mode == DENSE ? 8 * words : bytes_named(all));
    if (mode > CHANGES || size > cursor->records_end - in)
        return false;
    cursor->record = in + size;
    if (values && mode >= TRUES) {
        spread_sparse(values, words, mode, all, in);
    } else if (values) {
        UNROLLED
        for (size_t i = 0; i < words; i++)
            spread_bits(values + i * WORD, mode == DENSE      ? bale_load_le(in + 8 * i, 8)
                                           : mode == ALL_TRUE ? UINT64_MAX
                                                              : 0);
    }
    return true;
}

BALE_INLINE bool is_bitmap(const bale_pack_cursor *cursor) {
    return cursor->record < cursor->records_end && *cursor->record >= BITMAP;
}

static bool decode(bale_pack_cursor *cursor, void *values, size_t count) {
    if (!is_bitmap(cursor))
        return bytewise->decode(cursor, values, count);
    return count == BALE_RUN ? decode_words(cursor, values, WORDS)
                             : decode_words(cursor, values, (count + WORD - 1) / WORD);
}

INSTALLER(pack_bool) {
    bytewise = &kernels->pack[BALE_TYPE_uint8];
    kernels->pack[THIS_TYPE] = (bale_pack_kernels){.encode = encode, .decode = decode};
}
