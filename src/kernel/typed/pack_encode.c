/* Encodes one run of pack: chooses how to predict its keys, and writes what the prediction misses.
 * Trying every way on every run would be slow, so the encoder keeps a habit and reviews it less
 * and less often while it holds. */
#include "kernel/typed/pack_keys.h"

enum { MAX_PATIENCE = 63, PREFETCH_AHEAD = 1024 };

typedef struct prediction {
    bool delta;
    Lane base; /* the lowest key; with `delta`, the first */
    uint8_t widths[GROUPS];
    int total, widest;
} prediction;

/* With `delta` the residual is signed, and still lacks its bias. */
BALE_INLINE Vector residual(const Lane *keys, Vector base, bool delta) {
    return load(keys) - (delta ? load(keys - 1) : base);
}

/* ORs each even word of two vectors with the one after it. */
BALE_INLINE Words or_neighbours(Words a, Words b) {
#ifdef __AVX512F__
    return __builtin_shufflevector(a, b, 0, 2, 4, 6, 8, 10, 12, 14) |
           __builtin_shufflevector(a, b, 1, 3, 5, 7, 9, 11, 13, 15);
#elif defined(__AVX2__)
    const Words both =
        __builtin_shufflevector(a, b, 0, 4, 2, 6) | __builtin_shufflevector(a, b, 1, 5, 3, 7);
    return __builtin_shufflevector(both, both, 0, 2, 1, 3);
#else
    return __builtin_shufflevector(a, b, 0, 2) | __builtin_shufflevector(a, b, 1, 3);
#endif
}

/* The bits that are set in some residual of a group, or in none if the run lacks that group. */
BALE_INLINE Words bits_of(const Lane *keys, size_t group, size_t groups, Lane base, bool delta) {
    Vector bits = {0};
    UNROLLED
    for (int i = 0; i < GROUP; i += PER_VECTOR) {
        /* The highest bit of x ^ 2x is where the sign of a two's complement number starts. */
        const Vector x =
            residual(keys + (group < groups ? group : 0) * GROUP + i, splat(base), delta);
        bits |= delta ? -x ^ (-x + -x) : x;
    }
    return group < groups ? (Words)bits : (Words){0};
}

BALE_INLINE void measure(prediction *out, Lane *keys, size_t groups, bool delta) {
    enum { WORDS = VECTOR_BYTES / 8 };
    Lane base = keys[-1] = keys[0];
    if (!delta)
        for (size_t at = 0; at < groups * GROUP; at++)
            base = keys[at] < base ? keys[at] : base;
    /* Each vector of a group is folded into one word, beside those of other groups. */
    _Alignas(64) uint64_t any[GROUPS];
    for (size_t first = 0; first < GROUPS; first += WORDS) {
        Words bits[WORDS];
        UNROLLED
        for (size_t i = 0; i < WORDS; i++)
            bits[i] = bits_of(keys, first + i, groups, base, delta);
        UNROLLED
        for (size_t left = WORDS / 2; left > 0; left /= 2) {
            UNROLLED
            for (size_t i = 0; i < left; i++)
                bits[i] = or_neighbours(bits[2 * i], bits[2 * i + 1]);
        }
        for (int shift = 32; shift >= BITS; shift /= 2)
            *bits |= *bits >> shift;
        store(any + first, (Vector)(*bits & (U)-1));
    }
    int total = 0, widest = 0;
    for (size_t group = 0; group < GROUPS; group++) {
        const int width = any[group] ? 64 - __builtin_clzll(any[group]) : 0;
        out->widths[group] = (uint8_t)width;
        total += width;
        widest = width > widest ? width : widest;
    }
    out->delta = delta;
    out->base = base;
    out->total = total;
    out->widest = widest;
}

static void predict(prediction *out, keyed *run, size_t groups, bool delta) {
    if (delta)
        measure(out, keys_of(run), groups, true);
    else
        measure(out, keys_of(run), groups, false);
}

/* A way that is slower to decode must save a tenth. */
BALE_INLINE bool repays(int slower, int faster) { return slower < faster - faster / 10; }

/* The size of the best prediction, in bits per group, and whether it uses differences. */
static int best_prediction(bool *delta, keyed *run, size_t groups) {
    prediction level, steps;
    predict(&level, run, groups, false);
    predict(&steps, run, groups, true);
    *delta = repays(steps.total, level.total);
    return (*delta ? steps.total : level.total) + run->patch_count * (2 + (int)sizeof(Lane)) / 4;
}

static void review(bale_pack_habit *habit, keyed *scratch, const source *run) {
    bale_pack_habit best = {0};
    map_bits(scratch, run);
    int size = best_prediction(&best.delta, scratch, run->groups);
#if IS_FLOAT
    const int exponent = guess_exponent(run), bits_size = size;
    for (unsigned map = MAP_MULTIPLIED; exponent >= 0 && map >= MAP_DIVIDED; map--) {
        source trial = *run;
        if (!map_decimals(scratch, &trial, map, (unsigned)exponent))
            continue;
        bool delta;
        int trial_size = best_prediction(&delta, scratch, run->groups);
        if (repays(trial_size, bits_size) && trial_size <= size - (exponent == 0)) {
            best = (bale_pack_habit){(uint8_t)map, (uint8_t)exponent, delta, 0, 0};
            size = trial_size;
        }
    }
#endif
    (void)size;
    /* Predictions are often near ties, so only another mapping calls for a closer watch. */
    bool holds = best.scaling == habit->scaling && best.exponent == habit->exponent;
    best.patience = (uint8_t)(holds ? bale_min(4 * habit->patience + 3, MAX_PATIENCE) : 3);
    best.wait = best.patience;
    *habit = best;
}

static bool follow(const bale_pack_habit *habit, keyed *out, source *run) {
#if IS_FLOAT
    if (habit->scaling)
        return map_decimals(out, run, habit->scaling, habit->exponent);
#endif
    (void)habit;
    map_bits(out, run);
    return true;
}

BALE_INLINE void pack(bale_pack_writer *writer, const Lane *keys, const prediction *predicted,
                      size_t groups, bool delta) {
    uint8_t *const payload = writer->payload;
    uint64_t position = writer->position;
    const Vector base = splat(predicted->base);
    Vector pending[ROW_VECTORS]; /* the words that are partly filled */
    for (size_t part = 0; part < ROW_VECTORS; part++)
        pending[part] = load(payload + position / BITS * BALE_PACK_ROW + part * VECTOR_BYTES);
    for (size_t group = 0; group < groups; group++) {
        const size_t width = predicted->widths[group];
        const Vector bias = delta ? delta_bias(width) : (Vector){0};
        UNROLLED
        for (int row = 0; row < GROUP_ROWS; row++, position += width) {
            const size_t used = position % BITS;
            uint8_t *words = payload + row_offset(position, used);
            static const uint64_t unfinished[2] = {UINT64_MAX, 0};
            const Vector carried = spread(unfinished[(used + width) / BITS]);
            __builtin_prefetch((const void *)((uintptr_t)words + PREFETCH_AHEAD), 1);
            UNROLLED
            for (size_t part = 0; part < ROW_VECTORS; part++, keys += PER_VECTOR) {
                Vector x = residual(keys, base, delta) + bias;
                Vector word = pending[part] | shift_up(x, used, false);
                store(words + part * VECTOR_BYTES, word);
                pending[part] = (word & carried) | shift_down(x, used, true);
            }
        }
    }
    for (size_t part = 0; part < ROW_VECTORS; part++)
        store(payload + position / BITS * BALE_PACK_ROW + part * VECTOR_BYTES, pending[part]);
    writer->position = position;
}

BALE_INLINE void put(bale_pack_writer *writer, size_t size, uint64_t value) {
    bale_store_le(writer->record, size, value);
    writer->record += size;
}

static void put_gaps(bale_pack_writer *writer, const keyed *keys, const source *run) {
    if (run->has_holes) {
        uint8_t *summary = writer->record + sizeof(Lane);
        put(writer, sizeof(Lane), run->hole);
        uint8_t *masks = summary + 8;
        uint64_t full = 0, mixed = 0;
        for (size_t group = 0, groups = run->groups; group < groups; group++) {
            const uint32_t mask = run->holes.group[group];
            const bool is_mixed = mask != 0 && mask != UINT32_MAX;
            full |= (uint64_t)(mask == UINT32_MAX) << group;
            mixed |= (uint64_t)is_mixed << group;
            bale_store_le(masks, 4, mask);
            masks += is_mixed ? 4 : 0;
        }
        writer->record = masks;
        bale_store_le(summary, 8, full | mixed << 32);
    }
    if (keys->patch_count) {
        put(writer, 1, (uint64_t)keys->patch_count);
        for (size_t group = 0; group < run->groups; group++) {
            for (uint32_t mask = keys->patches.group[group]; mask; mask &= mask - 1) {
                size_t at = group * GROUP + (size_t)__builtin_ctz(mask);
                put(writer, 2, at);
                put(writer, sizeof(Lane), run->values[at]);
            }
        }
    }
}

/* Which of two zeros counts as the lower depends on the instruction set, so that is left out. */
BALE_INLINE bool has_range(const source *run) {
    const bool either_zero =
        IS_FLOAT && run->ones & run->zeros & TOP_BIT && (run->low == 0 || run->high == 0);
    return !IS_HALF && run->low <= run->high && !either_zero;
}

static void put_run(bale_pack_writer *writer, keyed *keys, const source *run) {
    prediction predicted;
    predict(&predicted, keys, run->groups, writer->habit.delta);
    /* One width for all groups, if that wastes less than listing them would. */
    const bool listed =
        (predicted.widest * (int)run->groups - predicted.total) * (GROUP / 8) >= GROUPS;
    put(writer, 1,
        keys->map | (predicted.delta ? HAS_DELTA : 0) | (listed ? HAS_WIDTHS : 0) |
            (run->has_holes ? HAS_HOLES : 0) | (keys->patch_count ? HAS_PATCHES : 0) |
            (has_range(run) ? HAS_RANGE : 0));
    put(writer, 1, keys->parameter);
    put(writer, sizeof(Lane), (Lane)(predicted.base - keys->offset));
    if (!listed)
        memset(predicted.widths, predicted.widest, GROUPS);
    memcpy(writer->record, predicted.widths, GROUPS);
    writer->record += listed ? GROUPS : 1;
    if (has_range(run)) {
        memcpy(writer->record, (const T[]){run->low, run->high}, 2 * sizeof(T));
        writer->record += 2 * sizeof(T);
    }
    put_gaps(writer, keys, run);
    if (predicted.delta)
        pack(writer, keys_of(keys), &predicted, run->groups, true);
    else
        pack(writer, keys_of(keys), &predicted, run->groups, false);
}

static void encode(bale_pack_writer *writer, const void *values, size_t count) {
    source run;
    run.values = values;
    run.groups = (count + GROUP - 1) / GROUP;
    run.has_holes = false;
    _Alignas(64) Lane whole[BALE_RUN];
    if (count % GROUP) {
        memcpy(whole, values, count * sizeof(Lane));
        for (size_t i = count; i % GROUP; i++)
            whole[i] = whole[count - 1];
        run.values = whole;
    }

    const bool has_nan = survey(&run);
    if (!(run.ones & run.zeros)) {
        put(writer, 2, MAP_PLAIN);
        put(writer, sizeof(Lane), run.ones);
        put(writer, 1, 0);
        return;
    }
#if IS_ANY_FLOAT
    if (has_nan)
        cut_holes(&run, first_nan(&run));
#endif
    (void)has_nan;

    keyed keys;
    bale_pack_habit *habit = &writer->habit;
    if (habit->wait-- == 0 || !follow(habit, &keys, &run)) {
        review(habit, &keys, &run);
        follow(habit, &keys, &run);
    }
    put_run(writer, &keys, &run);
}

INSTALLER(pack_encode) {
#if !IS_SIGNED && !IS_BOOL && !IS_ANY_FLOAT /* decoding knows no sign */
    kernels->pack[THIS_TYPE] = kernels->pack[JOIN(BALE_TYPE_int, BITS)];
#endif
    kernels->pack[THIS_TYPE].encode = encode;
}
