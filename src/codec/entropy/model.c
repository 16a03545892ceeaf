/* Context quantization by greedy merging. Symbols are first counted in fine buckets of activity.
 * Then the two neighbours that gain the most from sharing a table are merged, until no pair gains:
 * a small block ends with one or two contexts, and a large one with a dozen. */
#include "codec/entropy/model.h"

#include <math.h>

enum {
    FINE = 16, /* activities below this have a bucket each; the rest share them by */
    COARSE = 8,
    FIRST_HOLED = FINE + (BALE_LEVEL_HOLE - FINE) / COARSE, /* and then by their holes */
    ENTRY_BITS = 11,                                        /* about what a frequency takes */
    CONTEXT_BITS = 48
};

static int bucket_of(int activity) {
    const int plain = activity < FINE ? activity : FINE + (activity - FINE) / COARSE,
              holes = activity / BALE_LEVEL_HOLE;
    return holes ? FIRST_HOLED - 1 + holes : plain;
}

static int least_in(int bucket) {
    return bucket < FINE          ? bucket
           : bucket < FIRST_HOLED ? FINE + (bucket - FINE) * COARSE
                                  : (bucket - FIRST_HOLED + 1) * BALE_LEVEL_HOLE;
}

double bale_histogram_bits(const bale_symbol_counts counts) {
    double total = 0, bits = 0;
    for (int symbol = 0; symbol < BALE_SYMBOLS; symbol++) {
        total += counts[symbol];
        if (counts[symbol] > 1)
            bits -= counts[symbol] * log2(counts[symbol]);
    }
    return total > 0 ? bits + total * log2(total) : 0;
}

static double cost_of(const bale_symbol_counts counts) {
    int entries = 0;
    for (int symbol = 0; symbol < BALE_SYMBOLS; symbol++)
        entries += counts[symbol] != 0;
    return entries ? bale_histogram_bits(counts) + ENTRY_BITS * entries + CONTEXT_BITS : 0;
}

static void add(bale_symbol_counts sum, const bale_symbol_counts a, const bale_symbol_counts b) {
    for (int symbol = 0; symbol < BALE_SYMBOLS; symbol++)
        sum[symbol] = a[symbol] + b[symbol];
}

/* Buckets from `first` on, whose counts have been added to that one's. */
typedef struct cluster {
    int first;
    double cost, joined; /* alone, and together with the next */
} cluster;

static void price_joining(cluster *self, bale_symbol_counts *buckets) {
    bale_symbol_counts both;
    add(both, buckets[self[0].first], buckets[self[1].first]);
    self->joined = cost_of(both);
}

static double gain_of(const cluster *self) { return self[0].cost + self[1].cost - self->joined; }

static int merge(cluster *clusters, bale_symbol_counts *buckets, int64_t most) {
    int count = 0;
    for (int bucket = 0; bucket < BALE_ACTIVITY_BUCKETS; bucket++) {
        clusters[count] = (cluster){bucket, cost_of(buckets[bucket])};
        count += clusters[count].cost > 0;
    }
    for (int i = 0; i + 1 < count; i++)
        price_joining(&clusters[i], buckets);
    while (count > 1) {
        cluster *best = clusters;
        for (cluster *each = clusters; each + 1 < clusters + count; each++)
            best = gain_of(each) > gain_of(best) ? each : best;
        if (gain_of(best) < 0 && count <= most)
            break;
        add(buckets[best->first], buckets[best->first], buckets[best[1].first]);
        best->cost = best->joined;
        const ptrdiff_t later = clusters + --count - (best + 1);
        memmove(best + 1, best + 2, (size_t)later * sizeof *best);
        if (later)
            price_joining(best, buckets);
        if (best > clusters)
            price_joining(best - 1, buckets);
    }
    return count;
}

/* Scales counts to a sum of 2^bits, in which none that occurs is zero. Returns what they then take.
 */
static double normalize(uint16_t *frequencies, const bale_symbol_counts counts, int bits) {
    int64_t total = 0, excess = -(INT64_C(1) << bits);
    for (int symbol = 0; symbol < BALE_SYMBOLS; symbol++)
        total += counts[symbol];
    for (int symbol = 0; symbol < BALE_SYMBOLS; symbol++) {
        const int64_t count = counts[symbol];
        frequencies[symbol] =
            (uint16_t)(count ? bale_max(((count << bits) + total / 2) / bale_max(total, 1), 1) : 0);
        excess += frequencies[symbol];
    }
    while (excess) {
        uint16_t *highest = frequencies;
        for (int symbol = 0; symbol < BALE_SYMBOLS; symbol++)
            highest = frequencies[symbol] > *highest ? frequencies + symbol : highest;
        const int64_t part = bale_min(excess, *highest / 16 + 1);
        *highest = (uint16_t)(*highest - part);
        excess -= part;
    }
    double cost = 0;
    for (int symbol = 0; symbol < BALE_SYMBOLS; symbol++)
        if (counts[symbol])
            cost += counts[symbol] * (bits - log2(frequencies[symbol])) +
                    (frequencies[symbol] > 0x7F ? 8 : 0);
    return cost;
}

static double normalize_all(bale_model *model, const cluster *clusters,
                            bale_symbol_counts *buckets) {
    double cost = 0;
    for (int i = 0; i < model->contexts.count; i++)
        cost += normalize(model->frequencies[i], buckets[clusters[i].first], model->bits);
    return cost;
}

/* Smaller tables decode faster, so each further bit must gain a little. */
static void choose_precision(bale_model *model, const cluster *clusters,
                             bale_symbol_counts *buckets, int64_t slots) {
    model->bits = BALE_LEAST_PRECISION;
    double cost = normalize_all(model, clusters, buckets);
    while (model->bits < BALE_MOST_PRECISION &&
           model->contexts.count << (model->bits + 1) <= slots) {
        bale_model finer = {model->contexts, model->bits + 1};
        const double finer_cost = normalize_all(&finer, clusters, buckets);
        if (finer_cost >= 0.997 * cost)
            break;
        *model = finer;
        cost = finer_cost;
    }
}

void bale_model_fit(bale_model *model, uint16_t *activities, const uint8_t *symbols, int64_t count,
                    bale_symbol_counts *buckets) {
    memset(buckets, 0, BALE_ACTIVITY_BUCKETS * sizeof *buckets);
    for (int64_t at = 0; at < count; at++)
        activities[at] = (uint16_t)bucket_of(activities[at]);
    for (int64_t at = 0; at < count; at++)
        buckets[activities[at]][symbols[at]]++;
    cluster clusters[BALE_ACTIVITY_BUCKETS];
    const int64_t slots = bale_most_slots(count);
    const int contexts = model->contexts.count =
        merge(clusters, buckets, bale_min(slots >> (BALE_LEAST_PRECISION + 2), BALE_MAX_CONTEXTS));
    uint8_t context_of[BALE_ACTIVITY_BUCKETS] = {0};
    for (int i = 1; i < contexts; i++) {
        const int first = clusters[i].first;
        model->contexts.thresholds[i - 1] = (uint16_t)least_in(first);
        memset(context_of + first, i, (size_t)(BALE_ACTIVITY_BUCKETS - first));
    }
    for (int64_t at = 0; at < count; at++)
        activities[at] = context_of[activities[at]];
    choose_precision(model, clusters, buckets, slots);
}

void bale_model_write(bale_outlet *out, const bale_model *model) {
    const bale_contexts *contexts = &model->contexts;
    bale_emit_count(out, contexts->above);
    bale_emit_count(out, contexts->behind);
    bale_emit_count(out, model->bits);
    bale_emit_count(out, contexts->count);
    for (int i = 0; i < contexts->count - 1; i++)
        bale_emit_count(out, contexts->thresholds[i]);
    for (int i = 0; i < contexts->count; i++) {
        const uint16_t *at = model->frequencies[i];
        for (int left = 1 << model->bits; left > 0; left -= *at++) {
            int zeros = 0;
            for (; !*at; at++)
                zeros++;
            if (zeros) {
                bale_emit_count(out, 0);
                bale_emit_count(out, zeros);
            }
            bale_emit_count(out, *at);
        }
    }
}

void bale_model_read(bale_model *model, bale_inlet *in, int64_t count) {
    bale_contexts *contexts = &model->contexts;
    memset(model, 0, sizeof *model);
    contexts->above = bale_next_count(in, BALE_LEAST_ABOVE, INT32_MAX);
    contexts->behind = bale_next_count(in, BALE_RANS_LANES, INT32_MAX);
    model->bits = (int)bale_next_count(in, BALE_LEAST_PRECISION, BALE_MOST_PRECISION);
    contexts->count = (int)bale_next_count(
        in, 1, bale_min(bale_most_slots(count) >> model->bits, BALE_MAX_CONTEXTS));
    for (int i = 0; i < contexts->count - 1; i++)
        contexts->thresholds[i] = (uint16_t)bale_next_count(in, 0, INT16_MAX);
    for (int i = 0; i < contexts->count; i++) {
        int64_t left = INT64_C(1) << model->bits;
        for (int64_t symbol = 0; left > 0 && symbol < BALE_SYMBOLS && !in->bad;) {
            const int64_t frequency = bale_next_count(in, 0, left);
            model->frequencies[i][symbol] = (uint16_t)frequency;
            symbol += frequency ? 1 : bale_next_count(in, 1, BALE_SYMBOLS);
            left -= frequency;
        }
        in->bad |= left > 0;
    }
}
