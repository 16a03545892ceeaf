/* rANS is a stack, so the encoder goes from the last group to the first and writes backwards.
 * Within a group it mirrors the decoder's three rounds: the symbols, 16 raw bits, and the other raw
 * bits. */
#include "codec/entropy/rans.h"

enum { LANES = BALE_RANS_LANES };

typedef struct coder {
    uint32_t states[LANES];
    uint8_t *words;
} coder;

typedef struct interval {
    uint16_t start, frequency;
} interval;

/* Gives a state whose `bits` highest bits are below `limit`, by putting a word out if need be. */
BALE_INLINE uint32_t make_room(uint8_t **words, uint32_t state, int bits, uint32_t limit) {
    const size_t over = (uint64_t)state << bits >> 32 >= limit;
    bale_store_le(*words - 2, 2, state);
    *words -= 2 * over;
    return state >> 16 * over;
}

BALE_INLINE void put_raw(coder *self, const uint32_t *raw, const uint8_t *widths, int shift) {
    uint8_t *words = self->words;
    for (int lane = LANES - 1; lane >= 0; lane--)
        self->states[lane] = make_room(&words, self->states[lane], widths[lane], 1)
                                 << widths[lane] |
                             (uint16_t)(raw[lane] >> shift);
    self->words = words;
}

static void put_group(coder *self, const uint8_t *symbols, const uint16_t *contexts,
                      const uint32_t *raw, const interval *intervals, int bits) {
    uint8_t low[LANES], high[LANES], any_low = 0, any_high = 0;
    for (int lane = 0; lane < LANES; lane++) {
        const uint8_t width = (uint8_t)bale_raw_bits(symbols[lane]);
        any_low |= low[lane] = width < 16 ? width : 16;
        any_high |= high[lane] = (uint8_t)(width - low[lane]);
    }
    if (any_high)
        put_raw(self, raw, high, 16);
    if (any_low)
        put_raw(self, raw, low, 0);
    uint8_t *words = self->words;
    for (int lane = LANES - 1; lane >= 0; lane--) {
        const interval own = intervals[contexts[lane] * BALE_SYMBOLS + symbols[lane]];
        const uint32_t state = make_room(&words, self->states[lane], bits, own.frequency);
        self->states[lane] = (state / own.frequency << bits) + state % own.frequency + own.start;
    }
    self->words = words;
}

void bale_rans_write(bale_outlet *out, const bale_rans_encoder *encoder, uint32_t *residuals,
                     const uint16_t *marks, int64_t count, bale_contexts contexts) {
    const int64_t whole = bale_round_up(count, LANES);
    memset(residuals + count, 0, (size_t)(whole - count) * sizeof *residuals);
    encoder->kernels->classify(encoder->symbols, encoder->levels, residuals, marks, whole);
    encoder->kernels->measure(encoder->activities, encoder->levels, whole, &contexts);
    bale_model model = {contexts};
    bale_model_fit(&model, encoder->activities, encoder->symbols, whole, encoder->buckets);
    bale_model_write(out, &model);

    interval intervals[BALE_MAX_CONTEXTS * BALE_SYMBOLS];
    for (int i = 0; i < model.contexts.count; i++)
        for (int symbol = 0, start = 0; symbol < BALE_SYMBOLS;
             start += model.frequencies[i][symbol++])
            intervals[i * BALE_SYMBOLS + symbol] =
                (interval){(uint16_t)start, model.frequencies[i][symbol]};
    coder self = {.words = out->end};
    for (int lane = 0; lane < LANES; lane++)
        self.states[lane] = BALE_RANS_LOW;
    for (int64_t at = whole - LANES; at >= 0; at -= LANES) {
        if ((out->full |= self.words - out->at < BALE_RANS_GROUP_BYTES + 2))
            return;
        put_group(&self, encoder->symbols + at, encoder->activities + at, residuals + at, intervals,
                  model.bits);
    }
    bale_outlet head = {out->at, self.words};
    bale_emit_count(&head, (out->end - self.words) / 2);
    bale_emit_bytes(&head, self.states, sizeof self.states);
    *out = (bale_outlet){head.at, out->end, head.full};
    bale_emit_bytes(out, self.words, out->end - self.words);
}

unsigned bale_rans_read(uint32_t *residuals, const bale_rans_decoder *decoder, bale_inlet *in,
                        int64_t count) {
    const int64_t whole = bale_round_up(count, LANES);
    bale_model model;
    bale_model_read(&model, in, whole);
    const int64_t size = 4L * LANES + 2 * bale_next_count(in, 0, INT32_MAX);
    const uint8_t *data = bale_next_bytes(in, size);
    if (!data)
        return 0;
    unsigned marks = 0;
    uint32_t *slot = decoder->table;
    for (int i = 0; i < model.contexts.count; i++) {
        for (uint32_t symbol = 0; symbol < BALE_SYMBOLS; symbol++) {
            const uint32_t frequency = model.frequencies[i][symbol];
            for (uint32_t rank = 0; rank < frequency; rank++)
                *slot++ = bale_rans_entry(symbol, frequency, rank);
            marks |=
                frequency && symbol >= BALE_SYMBOL_HOLE ? 1U << (symbol - BALE_SYMBOL_HOLE) : 0;
        }
    }
    const bale_rans_stream stream = {model.contexts, model.bits, decoder->table, data, data + size};
    in->bad = !decoder->kernels->decode(residuals, decoder->levels, whole, &stream);
    return marks;
}
