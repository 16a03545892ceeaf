/* Writing and reading the fields of the entropy form, which are mostly LEB128 numbers. A failure
 * sticks, so callers check once. */
#ifndef BALE_CODEC_ENTROPY_BYTES_H
#define BALE_CODEC_ENTROPY_BYTES_H

#include "base/util.h"

typedef struct bale_outlet {
    uint8_t *at, *end;
    bool full;
} bale_outlet;

static inline void bale_emit_bytes(bale_outlet *out, const void *bytes, int64_t size) {
    out->full |= size > out->end - out->at;
    if (!out->full)
        out->at = (uint8_t *)memmove(out->at, bytes, (size_t)size) + size;
}

static inline void bale_emit_unsigned(bale_outlet *out, uint64_t number) {
    for (bool more = true; more; number >>= 7) {
        more = number > 0x7F;
        bale_emit_bytes(out, &(uint8_t){(uint8_t)((number & 0x7F) | (more ? 0x80 : 0))}, 1);
    }
}

static inline void bale_emit_count(bale_outlet *out, int64_t count) {
    bale_emit_unsigned(out, (uint64_t)count);
}

static inline void bale_emit_signed(bale_outlet *out, int64_t number) {
    bale_emit_unsigned(out, (uint64_t)number << 1 ^ -(uint64_t)(number < 0));
}

typedef struct bale_inlet {
    const uint8_t *at, *end;
    bool bad;
} bale_inlet;

/* Null after a failure. */
static inline const uint8_t *bale_next_bytes(bale_inlet *in, int64_t size) {
    in->bad |= size > in->end - in->at;
    return in->bad ? NULL : (in->at += size) - size;
}

static inline uint64_t bale_next_unsigned(bale_inlet *in) {
    uint64_t number = 0;
    for (int shift = 0; shift < 64 && bale_next_bytes(in, 1); shift += 7) {
        number |= (uint64_t)(in->at[-1] & 0x7F) << shift;
        if (in->at[-1] < 0x80)
            return number;
    }
    in->bad = true;
    return 0;
}

/* Fails unless it is from `least` to `most`, and then gives `least`. */
static inline int64_t bale_next_count(bale_inlet *in, int64_t least, int64_t most) {
    const int64_t count = (int64_t)bale_next_unsigned(in);
    in->bad |= count < least || count > most;
    return in->bad ? least : count;
}

static inline int64_t bale_next_signed(bale_inlet *in) {
    const uint64_t number = bale_next_unsigned(in);
    return (int64_t)(number >> 1 ^ -(number & 1));
}

#endif
