/* How pack's encoder chooses a run's holes, keys and prediction.
 *
 * Trying every way on every run would be slow, and neighbouring runs are much alike. So it follows
 * a habit, and reviews that with exponential backoff. On noise it compares the predictions at runs
 * 0, 4, 20, 84, 148 and so on, and seeks other keys at the first three of those and then at every
 * fourth; for a result in memory, half as often. A review comes early when a run is far larger than
 * those before it. Runs that take next to nothing teach nothing, and do not count.
 *
 * Habits end with a chunk, and depend on nothing but its values. */
#ifndef BALE_KERNEL_TYPED_PACK_CHOOSE_H
#define BALE_KERNEL_TYPED_PACK_CHOOSE_H

#include "kernel/typed/pack_mapping.h"

enum { NEGLIGIBLE = 64 /* bytes */, FEWEST_HOLES = 4 };

/* The time that each prediction takes to decode, as a surcharge on its size in parts of 128 for a
 * file. There, running sums take as long as reading a sixth more bytes would. */
static const int surcharges[PREDICTIONS] = {
    [LEVEL] = 0, [ABOVE] = 12, [LEFT] = 20, [PLANE] = 26, [SLOPE] = 34};

_Static_assert(sizeof surcharges == sizeof((bale_pack_habit){0}).excess, "one for each");

/* Without their holes, rows do not line up. */
BALE_INLINE size_t lag_of(const draft *self, const bale_pack_writer *writer) {
    return self->run.hole_count ? 0 : lag_for(writer->row, self->keys.groups);
}

/* Returns the size of the run. The habit counts from LEFT, so that a zeroed one has that. */
static int predict_by_habit(draft *self, const bale_pack_writer *writer) {
    const size_t lag = lag_of(self, writer);
    predict(&self->guess, &self->keys, writer->habit->best[!lag] ^ LEFT, lag);
    return size_of(self);
}

/* One run can mislead, so earlier reviews count too, half as much each time. */
static void review_prediction(draft *self, const bale_pack_writer *writer) {
    bale_pack_habit *habit = writer->habit;
    const size_t lag = lag_of(self, writer);
    const prediction end = lag ? PREDICTIONS : ABOVE, own = self->guess.by;
    const int parts = thrift_of(writer)->prediction_parts;
    int costs[PREDICTIONS];
    costs[own] = bytes_of(&self->guess.codes) * (parts + surcharges[own]);
    for (prediction by = LEVEL; by < end; by++) {
        if (by != own) {
            predict(&self->guess, &self->keys, by, lag);
            costs[by] = bytes_of(&self->guess.codes) * (parts + surcharges[by]);
        }
    }
    for (prediction by = LEVEL; by < end; by++)
        habit->excess[by] = habit->excess[by] / 2 + costs[by] - costs[LEFT];
    prediction best = LEFT;
    for (prediction by = LEVEL; by < PREDICTIONS; by++) {
        best = habit->excess[by] < habit->excess[best] ? by : best;
        habit->best[by < ABOVE] = (uint8_t)(best ^ LEFT);
    }
}

/* NaNs are holes wherever they are. Returns whether the run has any. */
static bool cut_nans(source *run) {
#if IS_ANY_FLOAT
    Lane nan;
    return find_nan(&nan, &run->all) && cut_holes(run, nan, 1);
#else
    (void)run;
    return false;
#endif
}

static void cut_common(source *run, const bale_pack_habit *habit) {
    keep_all(run);
    if (habit->has_hole)
        cut_holes(run, (Lane)habit->hole, FEWEST_HOLES);
}

/* Tries the run with and without its commonest value as the hole. Holes are slower to decode. */
static void review_holes(draft *self, bale_pack_writer *writer) {
    bale_pack_habit *habit = writer->habit;
    const Lane common = commonest(&self->run.all);
    const bool had = habit->has_hole && habit->hole == common;
    keep_all(&self->run);
    follow(self, writer);
    const bool is_stray = self->run.hole_count && self->run.hole == common; /* off the lattice */
    const int whole = predict_by_habit(self, writer);
    cut_holes(&self->run, common, 1);
    follow(self, writer);
    const int size = predict_by_habit(self, writer);
    if (had != (is_stray || size < (had ? whole + whole / 16
                                        : whole - whole / thrift_of(writer)->hole_parts))) {
        habit->has_hole = !had;
        habit->hole = common;
        habit->hole_review.patience /= 8;
    }
    back_off(&habit->hole_review, 3, 2 * MAX_PATIENCE);
    cut_common(&self->run, habit);
    follow(self, writer);
}

/* Returns whether the draft has to be predicted again. */
static bool review(draft *self, bale_pack_writer *writer, bool has_nans, int size) {
    bale_pack_habit *habit = writer->habit;
    const bool is_large = size > 2 * habit->size + NEGLIGIBLE;
    habit->size = (int)bale_max(habit->size, size);
    if (is_large)
        habit->review.wait = habit->search.wait = habit->hole_review.wait = 0;

    bool is_stale = !has_nans && has_repeats(&self->run.all) && is_due(&habit->hole_review);
    if (is_stale)
        review_holes(self, writer);

    const mapping before = self->keys.map;
    const bool is_regular = is_due(&habit->review), is_named = writer->named.form,
               searches = is_regular && writer->purpose != BALE_PACK_FOR_SMALL_RESULT &&
                          is_due(&habit->search);
    if (searches)
        back_off(&habit->search, 2,
                 writer->purpose == BALE_PACK_FOR_RESULT ? 7
                 : habit->review.patience < 15           ? 0
                                                         : 3);
    if (!is_named && (is_surprised(self, writer) || searches)) {
        review_mapping(self, writer);
        habit->extra = extra_bytes(self);
        is_stale = true;
    }

    if (!is_regular && (before >= MAP_LATTICE || self->keys.map < MAP_LATTICE))
        return is_stale;
    habit->size = is_stale ? predict_by_habit(self, writer) : size;
    review_prediction(self, writer);
    if (is_regular)
        back_off(&habit->review, 4, MAX_PATIENCE);
    return true;
}

/* Completes the draft of a run that is not constant. */
static void choose(draft *self, bale_pack_writer *writer) {
    bale_pack_habit *habit = writer->habit;
#if !IS_HALF
    if (writer->named.form && is_valid(&writer->named))
        habit->lattices[0] = writer->named, habit->lattice_count = 1;
#endif
    const bool has_nans = cut_nans(&self->run);
    if (!has_nans)
        cut_common(&self->run, habit);
    follow(self, writer);
    const int size = predict_by_habit(self, writer);
    if (size > NEGLIGIBLE && review(self, writer, has_nans, size))
        predict_by_habit(self, writer);
    /* No run may take more of the payload than its elements would. */
    if (self->guess.codes.total + self->corrections.total > (int)self->keys.groups * BITS) {
        use_bits(self);
        predict(&self->guess, &self->keys, LEVEL, 0);
    }
}

#endif
