#include "codec/entropy/series.h"

#include "codec/entropy/predictor.h"

bale_grid bale_grid_of(const bale_extents *shape) {
    bale_grid grid = {1, 1, 1, 1};
    for (int axis = shape->ndim - 1; axis >= 0; axis--) {
        const int64_t length = shape->length[axis];
        grid.count *= length;
        if (length > 1 && grid.row <= BALE_LEAST_LAG) {
            grid.channels = grid.row;
            grid.sheet = grid.row = grid.count;
        } else if (grid.sheet == grid.row) {
            grid.sheet = grid.count;
        }
    }
    return grid;
}

/* Along a single row, the nearest elements that a decoder has without waiting. */
static bale_contexts lags_of(const bale_grid *grid) {
    const int64_t above = grid->row < grid->count
                              ? bale_round_up(BALE_LEAST_ABOVE, grid->row)
                              : bale_round_up(BALE_LEAST_ABOVE + BALE_RANS_LANES, grid->channels);
    return (bale_contexts){above,
                           grid->sheet < grid->count ? bale_max(grid->sheet, above) : above + 3};
}

static void write_predictor(bale_outlet *out, const bale_predictor *predictor) {
    bale_emit_count(out, predictor->order);
    bale_emit_count(out, predictor->row);
    bale_emit_count(out, predictor->stride);
    bale_emit_signed(out, predictor->first);
    bale_emit_signed(out, predictor->bias);
    bale_emit_count(out, predictor->taps);
    for (int i = 0; i < predictor->taps; i++) {
        bale_emit_count(out, predictor->lags[i]);
        bale_emit_signed(out, predictor->weights[i]);
    }
}

static void read_predictor(bale_predictor *predictor, bale_inlet *in, int64_t count) {
    predictor->order = (int)bale_next_count(in, 0, BALE_MAX_ORDER);
    predictor->row = bale_next_count(in, 1, count);
    predictor->stride = bale_next_count(in, 1, predictor->row);
    predictor->first = bale_next_signed(in);
    predictor->bias = bale_next_signed(in);
    predictor->taps = (int)bale_next_count(in, 0, BALE_MAX_TAPS);
    for (int i = 0; i < predictor->taps; i++) {
        predictor->lags[i] = bale_next_count(in, BALE_LEAST_LAG, count);
        predictor->weights[i] = bale_next_signed(in);
    }
    in->bad |= count % predictor->row || predictor->row % predictor->stride;
}

/* How residuals of 64 bits are stored. */
typedef enum halves { ONLY_LOW, BOTH, LOW_IS_NOISE } halves;

/* Both halves are signed, so a small residual has no high one. Returns how many have. */
static int64_t split(uint32_t *restrict low, uint32_t *restrict high, const uint64_t *residuals,
                     int64_t count) {
    uint32_t large = 0;
    for (int64_t at = 0; at < count; at++) {
        low[at] = (uint32_t)residuals[at];
        high[at] = (uint32_t)((residuals[at] + (UINT64_C(1) << 31)) >> 32);
        large += high[at] != 0;
    }
    return large;
}

void bale_series_write(bale_outlet *out, const bale_series_encoder *encoder,
                       const bale_series *series) {
    const bale_predictor_kernels *kernels =
        bale_predictor_kernels_for(encoder->kernels, series->width);
    const int64_t count = series->grid.count;
    bale_predictor predictor;
    bale_choose_predictor(&predictor, encoder, series, true);
    write_predictor(out, &predictor);
    void *differences = series->keys;
    for (int order = 1; order <= predictor.order; order++)
        differences = bale_next_differences(encoder, series, &predictor, order);
    void *residuals = encoder->spares[predictor.order % 2];
    kernels->filter(residuals, differences, series->marks, count, &predictor);
    if (series->width == 8) {
        uint32_t *low = differences, *high = low + bale_entropy_room(count);
        const int64_t large = split(low, high, residuals, count);
        const halves form = !large ? ONLY_LOW : large > count - count / 256 ? LOW_IS_NOISE : BOTH;
        bale_emit_count(out, form);
        if (form != ONLY_LOW)
            bale_rans_write(out, &encoder->rans, high, series->marks, count,
                            lags_of(&series->grid));
        if (form == LOW_IS_NOISE) {
            bale_emit_bytes(out, low, 4 * count);
            return;
        }
        residuals = low;
    }
    bale_rans_write(out, &encoder->rans, residuals, series->marks, count, lags_of(&series->grid));
}

static unsigned read_halves(uint64_t *restrict residuals, const bale_series_decoder *decoder,
                            bale_inlet *in, int64_t count) {
    uint32_t *low = decoder->halves[0], *high = decoder->halves[1];
    const halves form = (halves)bale_next_count(in, ONLY_LOW, LOW_IS_NOISE);
    unsigned marks = 0;
    if (form != ONLY_LOW)
        marks = bale_rans_read(high, &decoder->rans, in, count);
    if (form != LOW_IS_NOISE)
        marks = bale_rans_read(low, &decoder->rans, in, count);
    const uint8_t *bytes = form == LOW_IS_NOISE ? bale_next_bytes(in, 4 * count) : (uint8_t *)low;
    if (in->bad || !bytes)
        return 0;
    for (int64_t at = 0; at < count; at++) {
        int32_t half;
        memcpy(&half, bytes + 4 * at, sizeof half);
        residuals[at] = (uint64_t)half + (form == ONLY_LOW ? 0 : (uint64_t)high[at] << 32);
    }
    return marks;
}

unsigned bale_series_read(void *keys, const bale_series_decoder *decoder, bale_inlet *in, int width,
                          int64_t count) {
    bale_predictor predictor;
    read_predictor(&predictor, in, count);
    const unsigned marks = width == 4 ? bale_rans_read(keys, &decoder->rans, in, count)
                                      : read_halves(keys, decoder, in, count);
    if (!in->bad)
        bale_predictor_kernels_for(decoder->kernels, width)
            ->restore(keys, marks ? decoder->rans.levels : NULL, count, &predictor);
    return marks;
}
