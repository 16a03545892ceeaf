/* How pack's encoder chooses a run's holes, keys and prediction.
 *
 * Trying every way on every run would be slow, and neighbouring runs are much alike. So it follows
 * a habit, and reviews that with exponential backoff: on noise, at runs 0, 4, 20, 84, 148 and so
 * on. A review comes early when the habit fails. Say each map of a field has a lattice of its own,
 * and takes ten runs. The run across two maps fits none, and is stored as bits. The next one finds
 * the new lattice, or finds it among the last few that were used.
 *
 * Habits end with a chunk, and depend on nothing but its values. */
#ifndef BALE_KERNEL_TYPED_PACK_HABIT_H
#define BALE_KERNEL_TYPED_PACK_HABIT_H

#include "kernel/typed/pack_predict.h"

#include <limits.h>

enum { MAX_PATIENCE = 63, FEWEST_HOLES = 4 };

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

/* A way that is slower to decode must save one part in `parts`. */
BALE_INLINE bool repays(int slower, int faster, int parts) {
    return slower < faster - faster / parts;
}

BALE_INLINE int extra_bytes(const draft *self) {
    return (int)self->keys.patch_count * PATCH + bytes_of(&self->corrections);
}

static void use_bits(draft *self) {
    map_bits(&self->keys, &self->run.coded);
    measure_corrections(&self->corrections, &self->keys);
}

/* What mappings and holes are compared by. */
static int plain_size(draft *self) {
    predict(&self->guess, &self->keys, LEFT, 0);
    return bytes_of(&self->guess.codes) + extra_bytes(self) + bytes_of_holes(&self->run);
}

#if IS_HALF
static bool use_known(draft *self, bale_pack_habit *habit) {
    (void)self, (void)habit;
    return false;
}
#else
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

/* Twice the step saves a bit for each value. This is the logarithm, roughly, for 128 of them. */
BALE_INLINE int bits_saved(const bale_lattice *lattice) {
    const double step = bale_lattice_step(lattice);
    return (int)(bale_load_le(&step, sizeof step) >> 45);
}

static bool use_known(draft *self, bale_pack_habit *habit) {
    const elements *run = &self->run.coded;
    int best = 0, least = INT_MAX;
    for (int i = 0; habit->lattice_count > 1 && i < habit->lattice_count; i++) {
        const bale_lattice *each = &habit->lattices[i];
        if (-bits_saved(each) >= least)
            continue;
        const int cost = cost_of(each, run->values, run->groups * GROUP, 2) - bits_saved(each);
        if (cost < least)
            least = cost - 32, best = i; /* a change must be worth its record */
    }
    if (!habit->lattice_count || !use_lattice(self, &habit->lattices[best]))
        return false;
    if (best)
        promote(habit, best, habit->lattices[best]);
    return true;
}

/* A lattice takes the place of one with the same step, or else of the one that was used longest
 * ago. */
static void learn(bale_pack_habit *habit, const bale_lattice *lattice) {
    int index = 0;
    while (index < habit->lattice_count &&
           fabs(bale_lattice_step(&habit->lattices[index]) / bale_lattice_step(lattice) - 1) > 1e-4)
        index++;
    if (index == habit->lattice_count && index < BALE_PACK_KNOWN_LATTICES)
        habit->lattice_count++;
    promote(habit, (int)bale_min(index, BALE_PACK_KNOWN_LATTICES - 1), *lattice);
}

/* The size of a run on its lattice, with a surcharge for the time that it takes to decode. */
static int lattice_size(draft *self) {
    const int size = plain_size(self);
    return size + size / (has_corrections(&self->keys) || !IS_FLOAT ? 6 : 24);
}

/* Compares the lattice that the run is `on`, if any, with one that a search finds, and with bits.
 * Leaves the run with the best. */
static void review_mapping(draft *self, bale_pack_habit *habit, bool on, bool searches) {
    const elements *run = &self->run.coded;
    bale_lattice found;
    const bool is_new = searches && find_lattice(&found, run->values, run->groups * GROUP) &&
                        !(on && bale_same_lattice(&found, habit->lattices));
    if (!on && !is_new)
        return;
    const int known = on ? lattice_size(self) : INT_MAX,
              fresh = is_new && use_lattice(self, &found) ? lattice_size(self) + 16 : INT_MAX;
    use_bits(self);
    if (plain_size(self) <= bale_min(known, fresh)) {
        if (on)
            memmove(habit->lattices, habit->lattices + 1, --habit->lattice_count * sizeof found);
        return;
    }
    if (fresh < known) {
        learn(habit, &found);
        habit->search = (bale_backoff){0};
    }
    if (!use_lattice(self, habit->lattices))
        use_bits(self);
}

/* Whether a lattice has failed a run, or costs it more than before, so that a search is due. */
static bool is_surprised(const draft *self, bale_pack_habit *habit, bool on) {
    habit->streak = on ? (uint8_t)bale_min(habit->streak + 1, 3) : 0;
    if (habit->streak == 3)
        habit->retry = (bale_backoff){0};
    if (on)
        return extra_bytes(self) > habit->usual + habit->usual / 2 + 32 * (int)sizeof(Lane);
    if (!habit->lattice_count || !is_due(&habit->retry))
        return false;
    const bool is_first = habit->retry.patience == 0;
    back_off(&habit->retry, 2, MAX_PATIENCE);
    if (is_first)
        habit->retry.wait = 0;
    if (habit->retry.patience == MAX_PATIENCE)
        habit->lattice_count = 0;
    return true;
}
#endif

/* Gives the run the keys that the habit suggests. Returns whether they are those of a lattice. */
static bool follow(draft *self, bale_pack_habit *habit) {
    if (use_known(self, habit))
        return true;
    use_bits(self);
    return false;
}

/* Cuts out the common value, if that pays. Only runs that may have one count as chances. */
static void choose_holes(draft *self, bale_pack_habit *habit) {
    source *run = &self->run;
#if IS_ANY_FLOAT
    Lane nan;
    if (find_nan(&nan, &run->all)) {
        cut_holes(run, nan, 1);
        return;
    }
#endif
    if (has_repeats(&run->all) && is_due(&habit->hole_review)) {
        const Lane common = commonest(&run->all);
        const bool had = habit->has_hole && habit->hole == common;
        follow(self, habit);
        const bool is_stray = run->hole_count && run->hole == common;
        const int whole = plain_size(self);
        cut_holes(run, common, 1);
        follow(self, habit);
        const int size = plain_size(self);
        const bool has = is_stray || (had ? !repays(whole, size, 16) : repays(size, whole, 10));
        if (has != had) {
            habit->has_hole = has;
            habit->hole = common;
            habit->hole_review.patience = 0;
        }
        back_off(&habit->hole_review, 3, MAX_PATIENCE);
        keep_all(run);
    }
    if (habit->has_hole)
        cut_holes(run, (Lane)habit->hole, FEWEST_HOLES);
}

/* The predictions from the fastest to decode, each with its surcharge in parts of 128. */
static const uint8_t surcharges[PREDICTIONS] = {
    [LEVEL] = 0, [ABOVE] = 4, [LEFT] = 6, [PLANE] = 9, [SLOPE] = 11};

static void review_prediction(draft *self, bale_pack_habit *habit, size_t lag) {
    int least[2] = {INT_MAX, INT_MAX};
    for (prediction by = LEVEL; by < (lag ? PREDICTIONS : ABOVE); by++) {
        predict(&self->guess, &self->keys, by, lag);
        /* A run that takes next to nothing is no evidence, and LEFT is the safest for others. */
        const int cost =
            (bytes_of(&self->guess.codes) + (by == LEFT ? 0 : 8)) * (128 + surcharges[by]);
        /* Without their holes, rows do not line up. A run with holes says little about others. */
        if (cost < least[0] && (!self->run.hole_count || habit->along[0] < ABOVE))
            least[0] = cost, habit->along[0] = (uint8_t)by;
        if (cost < least[1] && by < ABOVE)
            least[1] = cost, habit->along[1] = (uint8_t)by;
    }
}

/* Completes the draft of a run that is not constant. */
static void choose(draft *self, const bale_pack_writer *writer) {
    bale_pack_habit *habit = writer->habit;
#if !IS_HALF
    const bool is_named = writer->named.form && is_valid(&writer->named);
    if (is_named)
        habit->lattices[0] = writer->named, habit->lattice_count = 1;
#endif
    const bool had_holes_before = habit->has_hole;
    choose_holes(self, habit);
    const mapping before = follow(self, habit) ? MAP_LATTICE : MAP_PLAIN;
    const bool is_regular = is_due(&habit->review);
    bool reviews = is_regular || had_holes_before != habit->has_hole;
#if !IS_HALF
    const bool on = before == MAP_LATTICE, surprised = !is_named && is_surprised(self, habit, on),
               searches = surprised || (is_regular && !is_named && is_due(&habit->search));
    if (searches && !surprised)
        back_off(&habit->search, 2, habit->review.patience < MAX_PATIENCE ? 0 : 3);
    if (surprised || is_regular) {
        review_mapping(self, habit, on, searches);
        habit->usual = (uint16_t)extra_bytes(self);
        reviews |= !on && self->keys.map == MAP_LATTICE;
    }
#endif
    (void)before;
    const size_t lag = self->run.hole_count ? 0 : lag_for(writer->row, self->keys.groups);
    if (reviews)
        review_prediction(self, habit, lag);
    if (is_regular)
        back_off(&habit->review, 4, MAX_PATIENCE);
    predict(&self->guess, &self->keys, habit->along[!lag], lag);
    /* No run may take more of the payload than its elements would. */
    if (self->guess.codes.total + self->corrections.total > (int)self->keys.groups * BITS) {
        use_bits(self);
        predict(&self->guess, &self->keys, LEVEL, 0);
    }
}

#endif
