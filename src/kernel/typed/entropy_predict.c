/* The linear predictor of the entropy form. Differences along a row are undone by running sums, and
 * the taps reach only into earlier rows, so both directions work on whole vectors. */
#include "kernel/entropy.h"
#include "kernel/typed/running_sums.h"

/* All ones in the lanes that have a key. */
BALE_INLINE Vector present(const uint16_t *marks) {
    Vector levels = {0};
#if defined(__AVX512F__) && BITS == 32
    levels = (Vector)_mm512_cvtepu16_epi32(_mm256_loadu_si256((const void *)marks));
#elif defined(__AVX512F__)
    levels = (Vector)_mm512_cvtepu16_epi64(_mm_loadu_si128((const void *)marks));
#elif defined(__AVX2__)
    levels = (Vector)JOIN(_mm256_cvtepu16_epi, BITS)(_mm_loadu_si128((const void *)marks));
#else
    for (int i = 0; i < PER_VECTOR; i++)
        levels[i] = marks[i];
#endif
    return levels / BALE_LEVEL_HOLE - 1;
}

/* Marks come in long stretches, so four are looked at together. */
static void fill_row(Lane *keys, const uint16_t *marks, int64_t length, int64_t stride) {
    const uint64_t all = BALE_LEVEL_HOLE * UINT64_C(0x0001000100010001);
    for (int64_t at = stride; at < length;) {
        const int64_t end = bale_min(at + 4, length);
        const uint64_t four = bale_load_le(marks + at, 8) & all;
        if (four == all && stride == 1 && end == at + 4)
            keys[at] = keys[at + 1] = keys[at + 2] = keys[at + 3] = keys[at - 1];
        else
            for (; four && at < end; at++)
                keys[at] = keys[marks[at] >= BALE_LEVEL_HOLE ? at - stride : at];
        at = end;
    }
}

static void subtract(void *restrict differences, void *restrict keys, const uint16_t *marks,
                     int64_t count, const bale_predictor *predictor, int64_t first) {
    const int64_t stride = predictor->stride, row = predictor->row;
    for (int64_t start = 0; start < count; start += row) {
        Lane *x = (Lane *)keys + start, *out = (Lane *)differences + start;
        for (int64_t at = 0; at < stride; at++) {
            const Lane before = start ? x[at - row] : (Lane)first;
            x[at] = marks && marks[start + at] >= BALE_LEVEL_HOLE ? before : x[at];
            out[at] = x[at] - before;
        }
        if (marks)
            fill_row(x, marks + start, row, stride);
        for (int64_t at = stride; at < row; at++)
            out[at] = x[at] - x[at - stride];
    }
}

/* The taps that are in reach of a stretch of the elements. */
typedef struct taps {
    int count;
    int64_t end; /* of the stretch */
    int64_t lags[BALE_MAX_TAPS];
    Vector weights[BALE_MAX_TAPS];
} taps;

static void taps_from(taps *active, const bale_predictor *predictor, int64_t at, int64_t count) {
    active->count = 0;
    active->end = count;
    for (int i = 0; i < predictor->taps; i++) {
        const int64_t lag = predictor->lags[i];
        if (lag > at) {
            active->end = bale_min(active->end, bale_round_up(lag, BALE_LEAST_LAG));
            continue;
        }
        active->lags[active->count] = lag;
        active->weights[active->count++] = splat((Lane)predictor->weights[i]);
    }
}

enum { PARTS = BALE_LEAST_LAG / PER_VECTOR };

BALE_INLINE void predict(Vector *sums, const Lane *here, const taps *active) {
    UNROLLED
    for (int64_t part = 0; part < PARTS; part++)
        sums[part] = splat(1 << (BALE_WEIGHT_BITS - 1));
    for (int i = 0; i < active->count; i++) {
        UNROLLED
        for (int64_t part = 0; part < PARTS; part++)
            sums[part] += active->weights[i] * load(here - active->lags[i] + part * PER_VECTOR);
    }
    UNROLLED
    for (int64_t part = 0; part < PARTS; part++)
        sums[part] = (Vector)((SignedVector)sums[part] >> BALE_WEIGHT_BITS);
}

BALE_INLINE Vector masked(Vector x, const uint16_t *marks, int64_t at) {
    return marks ? x & present(marks + at) : x;
}

static void filter(void *residuals, void *differences, const uint16_t *marks, int64_t count,
                   const bale_predictor *predictor) {
    Lane *x = differences;
    for (int64_t at = 0; at < count; at += PER_VECTOR)
        store(x + at, masked(load(x + at) - (Lane)predictor->bias, marks, at));
    taps active;
    for (int64_t at = 0; at < count;) {
        for (taps_from(&active, predictor, at, count); at < active.end;) {
            Vector sums[PARTS];
            predict(sums, x + at, &active);
            UNROLLED
            for (int part = 0; part < PARTS; part++, at += PER_VECTOR)
                store((Lane *)residuals + at, masked(load(x + at) - sums[part], marks, at));
        }
    }
}

static void add_taps(Lane *x, const uint16_t *marks, int64_t count,
                     const bale_predictor *predictor) {
    taps active;
    for (int64_t at = 0; at < count;) {
        for (taps_from(&active, predictor, at, count); at < active.end;) {
            Vector sums[PARTS];
            predict(sums, x + at, &active);
            UNROLLED
            for (int part = 0; part < PARTS; part++, at += PER_VECTOR)
                store(x + at, masked(load(x + at) + sums[part], marks, at));
        }
    }
}

/* The last vector of a row puts back what it has loaded of the next. */
static void sum_rows(Lane *x, const uint16_t *marks, int64_t count, int64_t row, Lane first,
                     Lane bias) {
    Vector tail = {0};
    for (int i = 0; i < row % PER_VECTOR; i++)
        tail[i] = (Lane)-1;
    for (int64_t start = 0; start < count; start += row) {
        running sums = {splat(start ? x[start - row] : first)};
        int64_t at = start;
        for (; at + PER_VECTOR <= start + row; at += PER_VECTOR)
            store(x + at, accumulate(&sums, masked(load(x + at) + bias, marks, at)));
        const Vector steps = load(x + at);
        store(x + at,
              (accumulate(&sums, masked(steps + bias, marks, at)) & tail) | (steps & ~tail));
    }
}

static void sum_strided(Lane *x, const uint16_t *marks, int64_t count,
                        const bale_predictor *predictor, Lane first, Lane bias) {
    const int64_t stride = predictor->stride, row = predictor->row;
    for (int64_t start = 0; start < count; start += row) {
        for (int64_t head = start; head < start + stride; head++) {
            Lane sum = start ? x[head - row] : first;
            for (int64_t at = head; at < start + row; at += stride)
                x[at] = sum += marks && marks[at] >= BALE_LEVEL_HOLE ? 0 : x[at] + bias;
        }
    }
}

static void restore(void *keys, const uint16_t *marks, int64_t count,
                    const bale_predictor *predictor) {
    Lane *x = keys, bias = (Lane)predictor->bias;
    if (predictor->taps)
        add_taps(x, marks, count, predictor);
    for (int64_t at = 0; !predictor->order && bias && at < count; at += PER_VECTOR)
        store(x + at, load(x + at) + bias);
    for (int order = predictor->order; order > 0; order--, bias = 0) {
        const Lane first = order == 1 ? (Lane)predictor->first : 0;
        if (predictor->stride == 1)
            sum_rows(x, marks, count, predictor->row, first, bias);
        else
            sum_strided(x, marks, count, predictor, first, bias);
    }
}

INSTALLER(entropy_predict) {
    static const bale_predictor_kernels own = {subtract, filter, restore};
    kernels->predictor[THIS_TYPE] = &own;
}
