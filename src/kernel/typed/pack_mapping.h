/* How pack's encoder chooses what a run's keys are: ranks in a dictionary, places on a lattice, or
 * bits.
 *
 * Say each map of a field has a lattice of its own, and takes ten runs. The run across two maps
 * fits none, and is stored as bits. The next one finds its lattice among the last few that were
 * used, or else by a search. Searches back off while they find nothing that lasts. */
#ifndef BALE_KERNEL_TYPED_PACK_MAPPING_H
#define BALE_KERNEL_TYPED_PACK_MAPPING_H

#include "kernel/typed/pack_dictionary.h"
#include "kernel/typed/pack_predict.h"

#include <limits.h>

enum { MAX_PATIENCE = 63 };

/* What a slower way must save. */
typedef struct thrift {
    int lattice, corrections, dictionary; /* surcharges on the size, in sixteenths */
    int prediction_parts;                 /* in which the surcharges of predictions count */
    int hole_parts;                       /* holes must save one of these */
} thrift;

BALE_INLINE const thrift *thrift_of(const bale_pack_writer *writer) {
    static const thrift table[BALE_PACK_PURPOSES] = {
        [BALE_PACK_FOR_FILE] = {IS_FLOAT ? 1 : 3, 4, 6, 128, 8},
        [BALE_PACK_FOR_MEMORY] = {IS_FLOAT ? 1 : 4, 12, 8, 112, 8},
        [BALE_PACK_FOR_RESULT] = {8, 16, 16, 48, 4},
        [BALE_PACK_FOR_SMALL_RESULT] = {8, 16, 16, 48, 4}};
    return &table[writer->purpose];
}

/* A run, and the way that it would be written. */
typedef struct draft {
    source run;
    keyed keys;
    predicted guess;
    residuals corrections;
} draft;

BALE_INLINE bool is_due(bale_backoff *timer) { return timer->wait == 0 || timer->wait-- == 0; }

BALE_INLINE void back_off(bale_backoff *timer, int growth, int most) {
    timer->wait = timer->patience = (uint8_t)bale_min(growth * (timer->patience + 1) - 1, most);
}

BALE_INLINE int extra_bytes(const draft *self) {
    return (int)self->keys.patch_count * PATCH + bytes_of(&self->corrections);
}

BALE_INLINE int size_of(const draft *self) {
    return bytes_of(&self->guess.codes) + extra_bytes(self) + bytes_of_holes(&self->run);
}

/* What mappings are compared by: the size, with a surcharge in sixteenths for the time that they
 * take. Corrections must not slow down a field that mostly needs none. */
static int cost_of_keys(draft *self, const bale_pack_writer *writer) {
    const thrift *of = thrift_of(writer);
    int surcharge = 0;
    if (self->keys.map == MAP_DICTIONARY)
        surcharge = BITS == 16 ? 16 : of->dictionary;
    else if (has_corrections(&self->keys))
        surcharge = (int)bale_max(of->corrections, writer->habit->is_exact ? 12 : 0);
    else if (self->keys.map == MAP_LATTICE)
        surcharge = of->lattice;
    predict(&self->guess, &self->keys, LEFT, 0);
    return size_of(self) * (16 + surcharge) / 16;
}

static void use_bits(draft *self) {
    map_bits(&self->keys, &self->run.coded);
    measure_corrections(&self->corrections, &self->keys);
}

BALE_INLINE size_t bytes_of_entries(const bale_dictionary *dictionary) {
    return 1 + dictionary->count * sizeof(Lane);
}

static bool use_dictionary(draft *self, bale_pack_writer *writer) {
    bale_dictionary *dictionary = writer->dictionary;
    if (BITS == 8 || !dictionary || !dictionary->count)
        return false;
    if (!map_dictionary(&self->keys, &self->run.coded, dictionary)) {
        writer->has_listed = false;
        if (!grow(dictionary, &self->run.coded))
            return false;
        map_dictionary(&self->keys, &self->run.coded, dictionary);
    }
    measure_corrections(&self->corrections, &self->keys);
    return writer->has_listed || bytes_of_entries(dictionary) <= writer->room;
}

#if !IS_HALF
static bool use_lattice(draft *self, const bale_lattice *lattice) {
    if (!map_lattice(&self->keys, &self->run, lattice))
        return false;
    measure_corrections(&self->corrections, &self->keys);
    return true;
}

/* Puts a lattice first, in the place of the one at `index`. */
static void promote(bale_pack_habit *habit, int index, bale_lattice lattice) {
    memmove(habit->lattices + 1, habit->lattices, (size_t)index * sizeof lattice);
    habit->lattices[0] = lattice;
}

/* Twice the step saves a bit for each value. This is its logarithm, roughly, for 128 of them. */
BALE_INLINE int bits_saved(const bale_lattice *lattice) {
    const int bits = (int)(bale_load_le(&lattice->scale, 8) >> 45) - 1023 * 128;
    return lattice->form == BALE_LATTICE_QUOTIENT ? -bits : bits;
}

/* Another lattice is tried on a group of the run if the last one fails, or if it is coarser. */
static bool use_known(draft *self, bale_pack_habit *habit) {
    if (!habit->lattice_count)
        return false;
    const bool fits = use_lattice(self, habit->lattices);
    habit->is_exact |= fits && self->run.coded.groups == GROUPS && !extra_bytes(self);
    const elements *run = &self->run.coded;
    const int spent = 8 * 128 / GROUP * extra_bytes(self) / (int)run->groups;
    int best = 0, least = fits ? spent - bits_saved(habit->lattices) - 32 : INT_MAX;
    for (int i = 1; i < habit->lattice_count; i++) {
        const bale_lattice *each = &habit->lattices[i];
        const int cost = -bits_saved(each) < least
                             ? cost_of(each, run->values + run->groups / 2 * GROUP, GROUP, INT_MAX)
                             : INT_MAX;
        if (cost < INT_MAX && cost - bits_saved(each) < least)
            least = cost - bits_saved(each), best = i;
    }
    if (!best)
        return fits;
    if (!use_lattice(self, &habit->lattices[best]))
        return fits && use_lattice(self, habit->lattices);
    promote(habit, best, habit->lattices[best]);
    return true;
}

static bool are_alike(const bale_lattice *a, const bale_lattice *b) {
    return fabs(bale_lattice_step(a) / bale_lattice_step(b) - 1) < 1e-4;
}

/* A lattice takes the place of one like it, or else of the one that was used longest ago. */
static void learn(bale_pack_habit *habit, const bale_lattice *lattice) {
    int index = 0;
    while (index < habit->lattice_count && !are_alike(&habit->lattices[index], lattice))
        index++;
    if (index == habit->lattice_count && index < BALE_PACK_KNOWN_LATTICES)
        habit->lattice_count++;
    promote(habit, (int)bale_min(index, BALE_PACK_KNOWN_LATTICES - 1), *lattice);
}

/* Compares the run's lattice, if it has one, with what a search finds and with bits. */
static void review_lattice(draft *self, const bale_pack_writer *writer) {
    bale_pack_habit *habit = writer->habit;
    enum { RECORD = 24 }; /* bytes: a change must gain more than this */
    const bool is_on = self->keys.map == MAP_LATTICE;
    const elements *run = &self->run.coded;
    bale_lattice found;
    const bool is_new = find_lattice(&found, run->values, run->groups * GROUP) &&
                        !(is_on && bale_same_lattice(&found, habit->lattices));
    if (!is_on && !is_new)
        return;
    const int known = is_on ? cost_of_keys(self, writer) : INT_MAX,
              fresh = is_new && use_lattice(self, &found) ? cost_of_keys(self, writer) + RECORD
                                                          : INT_MAX;
    use_bits(self);
    const int bits = cost_of_keys(self, writer) + (is_on ? RECORD : 0);
    if (bits <= bale_min(known, fresh)) {
        if (is_on)
            memmove(habit->lattices, habit->lattices + 1, --habit->lattice_count * sizeof found);
        return;
    }
    if (fresh < known)
        learn(habit, &found);
    if (!use_lattice(self, habit->lattices))
        use_bits(self);
}
#endif

/* Gives the run the keys that the habit suggests. */
static void follow(draft *self, bale_pack_writer *writer) {
    if (use_dictionary(self, writer))
        return;
    self->keys.patch_count = 0;
    self->corrections = (residuals){0};
#if !IS_HALF
    if (use_known(self, writer->habit))
        return;
#endif
    use_bits(self);
}

/* Looks for better keys than the run has, and leaves it with the best. */
static void review_mapping(draft *self, bale_pack_writer *writer) {
    bale_dictionary *dictionary = writer->dictionary;
    size_t entries = 0;
    int with_entries = INT_MAX;
    if (self->keys.map == MAP_DICTIONARY) {
        with_entries = cost_of_keys(self, writer) * 7 / 8; /* its entries took time to collect */
        entries = dictionary->count;
        dictionary->count = 0;
        follow(self, writer);
    }
#if !IS_HALF
    review_lattice(self, writer);
#endif
    if (BITS == 8 || !dictionary)
        return;
    if (!entries && (dictionary->count || !may_have_few_values(&self->keys)))
        return;
    const int without = cost_of_keys(self, writer);
    if (!entries && grow(dictionary, &self->run.coded)) {
        writer->has_listed = false;
        entries = dictionary->count;
        if (use_dictionary(self, writer))
            with_entries = cost_of_keys(self, writer) + (int)bytes_of_entries(dictionary);
    }
    dictionary->count = with_entries < without ? entries : 0;
    follow(self, writer);
}

/* Whether a lattice has failed the run, or costs it more than before, and a search is due. Or
 * whether a dictionary is about to be listed. */
static bool is_surprised(const draft *self, const bale_pack_writer *writer) {
    bale_pack_habit *habit = writer->habit;
    if (self->keys.map == MAP_DICTIONARY)
        return !writer->has_listed;
    const bool is_off = self->keys.map < MAP_LATTICE && habit->lattice_count,
               is_worse = self->keys.map == MAP_LATTICE &&
                          extra_bytes(self) > habit->extra * 3 / 2 +
                                                  (has_corrections(&self->keys) ? 64 : 32 * PATCH);
    if (!is_off && !is_worse) {
        if (habit->streak < 3 && ++habit->streak == 3)
            habit->retry = (bale_backoff){.wait = 1}; /* one run may lie across two lattices */
        return false;
    }
    habit->streak = 0;
    if (!is_due(&habit->retry))
        return false;
    back_off(&habit->retry, 2, MAX_PATIENCE);
    if (is_off && habit->retry.patience == MAX_PATIENCE)
        habit->lattice_count = habit->is_exact = 0;
    return true;
}

#endif
