/* Finds the step of a lattice as the approximate greatest common divisor of gaps between values.
 *
 * Each gap is a multiple of the step, give or take the rounding of its two ends. So the smallest
 * gap is cut into 1, 2, 3... steps, and each guess is tried on ever larger gaps. A gap that agrees
 * makes the guess more precise, and so able to judge a larger one.
 *
 * Take the gaps 0.0601, 0.0899, 0.2101 and 4.3200, each within 0.0002. One step of 0.0601 fails at
 * 0.0899, which would be 1.5 steps. Two of 0.03005 give 2.99, so the step is 0.0899 / 3; then
 * 0.2101 / 7; and then 4.3200 / 144, which is 0.03 within 0.0000014.
 *
 * On noise each guess fails at its first gaps, and the guesses end where steps near the rounding.
 */
#include "kernel/spacing.h"

#include "base/util.h"

enum {
    PROBES = 32, /* values from all over the sample */
    MAX_GAPS = BALE_LATTICE_PAIRS + PROBES,
    MAX_GUESSES = 200,
    IN_ORDER = 5,
    FEW_GAPS = 4
};

/* A gap says nothing once its count of steps is this unsure. */
#define VAGUE 0.25

typedef struct gap {
    double size, error;
} gap;

/* Most guesses fail early, so gaps are sorted only as far as they are needed. */
typedef struct gap_list {
    gap gaps[MAX_GAPS];
    int count, sorted;
} gap_list;

static void add_gap(gap_list *list, double a, double b, bool single, double grain) {
    const gap found = {fabs(a - b),
                       bale_rounding_of(a, single, grain) + bale_rounding_of(b, single, grain)};
    list->gaps[list->count] = found;
    list->count += found.size > 4 * found.error && found.size < 0x1p900;
}

/* The gap of that rank among those that differ, or null. */
static const gap *ranked(gap_list *list, int rank) {
    while (list->sorted <= rank && list->sorted < list->count) {
        uint64_t key = UINT64_MAX; /* the bits of a size, and in the lowest of them its index */
        for (int i = list->sorted; i < list->count; i++) {
            const uint64_t own =
                bale_load_le(&list->gaps[i].size, 8) / MAX_GAPS * MAX_GAPS + (uint64_t)i;
            key = own < key ? own : key;
        }
        gap *next = &list->gaps[list->sorted], *least = &list->gaps[key % MAX_GAPS];
        const gap taken = *least;
        *least = *next;
        *next = taken;
        int kept = ++list->sorted;
        for (int i = kept; i < list->count; i++) { /* without those that are the same again */
            const gap other = list->gaps[i];
            list->gaps[kept] = other;
            kept += other.size - taken.size > other.error + taken.error;
        }
        list->count = kept;
    }
    return rank < list->sorted ? &list->gaps[rank] : NULL;
}

typedef enum verdict { AGREES, DIFFERS, IS_VAGUE } verdict;

static verdict judge(bale_found_spacing *guess, gap seen) {
    const double steps = seen.size * guess->density,
                 slack = seen.error * guess->density + steps * guess->tolerance;
    if (!(slack < VAGUE))
        return IS_VAGUE;
    const double whole = bale_nearest(steps);
    if (fabs(steps - whole) > slack + steps * 0x1p-52)
        return DIFFERS;
    if (whole > 0 && seen.error < seen.size * guess->tolerance) {
        guess->density = whole / seen.size;
        guess->tolerance = seen.error / seen.size;
    }
    return AGREES;
}

/* The smallest gaps are judged in their order. The others go in any, and so once beforehand to
 * sharpen the guess. A few may differ: they end at values that are not on the lattice. */
static bool confirm(bale_found_spacing *guess, gap_list *list) {
    int votes[3] = {0}, rank = 0;
    for (const gap *next; rank < IN_ORDER && (next = ranked(list, rank)); rank++) {
        votes[judge(guess, *next)]++;
        if (votes[DIFFERS] > 1 || votes[IS_VAGUE] > 1 + votes[AGREES])
            return false;
    }
    for (int pass = 0; pass < 2; pass++) {
        int differing = 0;
        for (int i = rank; i < list->count; i++) {
            const verdict vote = judge(guess, list->gaps[i]);
            votes[vote] += pass;
            if (vote == DIFFERS && ++differing > 2 + i / 8)
                return false;
        }
    }
    return votes[AGREES] > 12 * votes[DIFFERS] && votes[AGREES] > votes[IS_VAGUE];
}

/* Euclid's algorithm: a number that divides the steps in `a`, or 1 if the errors hide it. */
static double sure_factor(gap a, gap b) {
    const double first = a.size;
    double in_a = 0, in_b = 1; /* how many times each holds the `b` that was given */
    for (;;) {
        const double times = bale_nearest(b.size / a.size), in_rest = in_b - times * in_a;
        const gap rest = {b.size - times * a.size,
                          b.error + fabs(times) * a.error + fabs(b.size) * 0x1p-52};
        if (!(64 * rest.error * fabs(in_rest) < first))
            return 1;
        if (fabs(rest.size) <= rest.error)
            return fabs(in_rest);
        b = a, in_b = in_a;
        a = rest, in_a = in_rest;
    }
}

static bool divide_gaps(bale_found_spacing *spacing, gap_list *list) {
    const gap *least = ranked(list, 0), *second = ranked(list, 1);
    if (!least)
        return false;
    second = second ? second : least;
    const double tolerance = least->error / least->size,
                 unit = sure_factor(*least, *second) / least->size,
                 most = VAGUE / (second->error + second->size * tolerance);
    const gap *third = ranked(list, 2);
    const gap tests[2] = {*second, third ? *third : *second};
    for (int guess = 1; guess <= MAX_GUESSES && guess * unit < most; guess++) {
        spacing->density = guess * unit;
        spacing->tolerance = tolerance;
        bale_found_spacing trial = *spacing;
        if ((judge(&trial, tests[0]) == AGREES || judge(&trial, tests[1]) == AGREES) &&
            confirm(spacing, list))
            return true;
    }
    return false;
}

/* Decimals can be told with fewer values, and with less room between them, than other lattices. */
static bool count_decimals(bale_found_spacing *spacing, const double *probes, bool single) {
    gap_list list;
    list.count = 0;
    for (int i = 0; i < PROBES; i++)
        if (i == 0 || probes[i] != probes[i - 1])
            add_gap(&list, probes[i], 0, single, 0);
    list.sorted = list.count; /* any order will do, since the guesses are exact */
    double density = 1;
    for (int places = 0; list.count && places <= (single ? 10 : 15); places++, density *= 10) {
        *spacing = (bale_found_spacing){density};
        if (confirm(spacing, &list))
            return true;
    }
    return false;
}

/* The largest power of two that divides all gaps. */
static double grain_of(const gap_list *list) {
    int64_t least = 2047;
    for (int i = 0; i < list->count; i++) {
        const uint64_t bits = bale_load_le(&list->gaps[i].size, 8);
        least = bale_min(least, (int64_t)(bits >> 52) + __builtin_ctzll(bits | UINT64_C(1) << 52));
    }
    return list->count ? ldexp(1, (int)least - 1075) : 0;
}

static size_t probe_place(const bale_lattice_sample *sample, size_t probe) {
    const size_t stretch = sample->count / PROBES;
    return probe * stretch + probe * 7 % 32 * stretch / 32; /* not all in one column */
}

/* The closest pairs, and pairs at all distances. */
static void list_gaps(gap_list *list, const bale_lattice_sample *sample, double grain) {
    list->count = list->sorted = 0;
    for (int i = 0; i < BALE_LATTICE_PAIRS; i++)
        add_gap(list, bale_sample_at(sample, sample->closest[i]),
                bale_sample_at(sample, sample->closest[i] + 1U), sample->single, grain);
    for (size_t i = 0; i < PROBES; i++) {
        const size_t at = probe_place(sample, i), other = at ^ (size_t)1 << i % 10;
        add_gap(list, bale_sample_at(sample, at),
                bale_sample_at(sample, other < sample->count ? other : at ^ 1), sample->single,
                grain);
    }
}

static bool find_step(bale_found_spacing *spacing, const bale_lattice_sample *sample,
                      const double *probes) {
    gap_list list;
    list_gaps(&list, sample, 0);
    const double grain = grain_of(&list);
    int coarse = 0; /* values that could be finer than the grain */
    for (int i = 0; i < PROBES; i++)
        coarse += probes[i] != 0 && 4 * bale_rounding_of(probes[i], sample->single, 0) <= grain;

    const bool few = !ranked(&list, FEW_GAPS - 1);
    if (few && count_decimals(spacing, probes, sample->single))
        return true;
    *spacing = (bale_found_spacing){0};
    if (divide_gaps(spacing, &list) && spacing->density * grain < 0.75)
        return true;
    if (coarse > 1) {
        list_gaps(&list, sample, spacing->grain = grain);
        if (divide_gaps(spacing, &list) && ranked(&list, FEW_GAPS - 1))
            return true;
    }
    if (!few && coarse < PROBES / 2 && count_decimals(spacing, probes, sample->single))
        return true;
    *spacing = (bale_found_spacing){1 / grain}; /* fixed-point numbers */
    return coarse >= PROBES / 4;
}

/* The anchor is the smallest probe that agrees with the one after it. */
static void find_anchor(bale_found_spacing *spacing, const double *probes, bool single) {
    spacing->anchor = INFINITY;
    for (int i = 0; i < PROBES; i++) {
        const double x = probes[i], next = probes[(i + 1) % PROBES];
        const gap between = {fabs(x - next), bale_rounding_of(x, single, spacing->grain) +
                                                 bale_rounding_of(next, single, spacing->grain)};
        if (fabs(x) < fabs(spacing->anchor) && x != next && judge(spacing, between) == AGREES)
            spacing->anchor = x;
    }
    if (spacing->anchor == INFINITY)
        spacing->anchor = probes[0];
    bale_found_spacing from_zero = *spacing;
    int agreeing = 0;
    for (int i = 0; i < PROBES; i++)
        agreeing += judge(&from_zero, (gap){fabs(probes[i]),
                                            bale_rounding_of(probes[i], single, spacing->grain)}) !=
                    DIFFERS;
    const gap to_anchor = {fabs(spacing->anchor),
                           2 * bale_rounding_of(spacing->anchor, single, spacing->grain)};
    if (agreeing > PROBES * 3 / 4 && judge(&from_zero, to_anchor) == AGREES) {
        *spacing = from_zero;
        spacing->has_zero = true;
    }
}

bool bale_find_spacing(bale_found_spacing *spacing, const bale_lattice_sample *sample) {
    double probes[PROBES];
    for (size_t i = 0; i < PROBES; i++)
        probes[i] = bale_sample_at(sample, probe_place(sample, i));
    if (!find_step(spacing, sample, probes))
        return false;
    find_anchor(spacing, probes, sample->single);
    return true;
}
