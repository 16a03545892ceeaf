/* Binary search in a coordinate's keys. They are searched by rank, in ascending order: as they lie
 * if they rise, from the end if they fall, and else in a sorted copy. With the latitudes 60, 50, 40
 * and 30, slice(55, 35) has the ranks 1 and 2, which are the positions 2 and 1. */
#include "label/lookup.h"

#include "base/number.h"
#include "label/keys.h"
#include "ops/barrier.h"
#include "ops/sort/order.h"

#include <math.h>
#include <stdlib.h>

typedef enum ordering { RISING, FALLING, UNSORTED } ordering;

struct bale_search_index {
    bale_builder *in;
    const bale_named *coordinate;
    const char *name;
    ordering ordering;
    bale_key_reader keys;
    bale_key_reader order;  /* if they were unsorted: the position of each rank */
    int64_t count, present; /* the missing keys come after the others */
    /* The coarsest of a day, an hour and so on that all times are multiples of. */
    bale_time_unit resolution;
};

/* From the first to just before the second. */
typedef struct ranks {
    int64_t from, to;
} ranks;

static void survey(bale_search_index *self) {
    /* Two readers, since text lasts only as long as its page. */
    bale_key_reader second = self->keys.kind == BALE_KEY_TEXT
                                 ? bale_keys_like(&self->keys, self->keys.values)
                                 : self->keys,
                    *readers[] = {&self->keys,
                                  self->keys.kind == BALE_KEY_TEXT ? &second : &self->keys};
    bale_label_key last = {0};
    bale_exact_time step = bale_unit_length(self->resolution);
    bool rises = false, falls = false;
    for (int64_t i = 0; i < self->count && bale_build_ok(self->in); i++) {
        const bale_label_key key = bale_key_at(readers[i % 2], i);
        const int order = i ? bale_compare_keys(&last, &key) : 0;
        rises |= order < 0;
        falls |= order > 0;
        self->present += !key.missing;
        while (!key.missing && key.time % step)
            step = bale_unit_length(++self->resolution);
        last = key;
    }
    self->ordering = (rises && falls) || self->present < self->count ? UNSORTED
                     : falls                                         ? FALLING
                                                                     : RISING;
}

bale_search_index *bale_build_search_index(bale_builder *in, const bale_named *coordinate) {
    bale_search_index *self = bale_build_memory(in, 1, sizeof *self);
    if (!self)
        return NULL;
    *self = (bale_search_index){in, coordinate, coordinate->name, .resolution = BALE_UNIT_DAY,
                                .keys = bale_coordinate_keys(in, coordinate)};
    self->count = self->keys.count;
    survey(self);
    if (self->ordering == UNSORTED) {
        bale_array *values = self->keys.values;
        self->order =
            bale_position_keys(in, bale_build_stage(in, bale_build_argsort(in, values, 0, false)));
        self->keys = bale_keys_like(&self->keys,
                                    bale_build_stage(in, bale_build_sort(in, values, 0, false)));
    }
    return bale_build_ok(in) ? self : NULL;
}

static bale_label_key key_of(bale_search_index *self, int64_t rank) {
    return bale_key_at(&self->keys, self->ordering == FALLING ? self->count - 1 - rank : rank);
}

static int64_t position_of(bale_search_index *self, int64_t rank) {
    return self->ordering == UNSORTED  ? (int64_t)bale_key_at(&self->order, rank).number
           : self->ordering == FALLING ? self->count - 1 - rank
                                       : rank;
}

/* How many keys are less than `label` or, with `equal_too`, not greater. */
static int64_t count_below(bale_search_index *self, const bale_label_key *label, bool equal_too) {
    int64_t low = 0, high = self->count;
    while (low < high) {
        const int64_t middle = low + (high - low) / 2;
        const bale_label_key key = key_of(self, middle);
        if (bale_compare_keys(&key, label) < equal_too)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Those that equal a label, or lie within its period. */
static ranks ranks_of(bale_search_index *self, const bale_label_key *label) {
    bale_label_key last = *label;
    last.time += label->length ? label->length - 1 : 0;
    return (ranks){count_below(self, label, false), count_below(self, &last, true)};
}

static int by_value(const void *a, const void *b) {
    const int64_t first = *(const int64_t *)a, second = *(const int64_t *)b;
    return (first > second) - (first < second);
}

/* In the coordinate's order. */
static bale_positions positions_of(bale_search_index *self, ranks found) {
    const int64_t count = found.to - found.from;
    if (self->ordering != UNSORTED)
        return (bale_positions){self->ordering == RISING ? found.from : self->count - found.to,
                                count, 1};
    int64_t *list = bale_build_memory(self->in, count, sizeof *list);
    if (!list || !count)
        return (bale_positions){0, 0, 1};
    for (int64_t i = 0; i < count; i++)
        list[i] = position_of(self, found.from + i);
    qsort(list, (size_t)count, sizeof *list, by_value);
    return (bale_positions){list[0], count, 1,
                            list[count - 1] - list[0] == count - 1 ? NULL : list};
}

static const char *text_of(bale_search_index *self, int64_t rank) {
    const bale_label_key key = key_of(self, rank);
    return bale_key_text(&self->keys, &key);
}

/* As "lat, which runs from 90 to -90". */
static const char *described(bale_search_index *self) {
    if (!self->present)
        return bale_build_format(self->in, "%.100s, which has no values", self->name);
    const char *ends[] = {text_of(self, 0), text_of(self, self->present - 1)};
    const bool falls = self->ordering == FALLING;
    return bale_build_format(self->in, "%.100s, which runs from %s to %s", self->name, ends[falls],
                             ends[!falls]);
}

static bale_positions refuse_absent(bale_search_index *self, const bale_label_key *label,
                                    const char *way_out) {
    const char *text = bale_key_text(&self->keys, label), *where = described(self);
    BALE_REFUSE(self->in, BALE_ERROR_KEY, "%s is not in %s%s", text, where, way_out);
    return (bale_positions){0};
}

static const char *try_nearest(const bale_search_index *self) {
    return self->keys.kind == BALE_KEY_TEXT ? "" : "; sel takes the closest with method='nearest'";
}

static bale_key_reader keys_for(bale_search_index *self, const bale_named *labels) {
    /* If its units are those of times, this fails with what is wrong with them. */
    if (self->keys.kind == BALE_KEY_NUMBER && !bale_is_number(labels->values->dtype) &&
        bale_holds_times(self->in, self->coordinate))
        bale_encoded_times_of(self->in, self->coordinate);
    return bale_label_keys(&self->keys, labels, self->name);
}

static bale_label_key only_key(bale_search_index *self, const bale_named *label) {
    if (label->values->shape.ndim)
        BALE_REFUSE(self->in, BALE_ERROR_VALUE,
                    "the ends of a slice of %.100s must be single labels", self->name);
    bale_key_reader reader = keys_for(self, label);
    return bale_key_at(&reader, 0);
}

/* Whether xarray gives the times to pandas, and not to cftime. */
static bool has_pandas_dates(bale_search_index *self) {
    const bale_time_encoding *encoding = &self->keys.encoding;
    return self->keys.kind == BALE_KEY_TIME &&
           (bale_is_time(encoding->dtype) || !self->present ||
            bale_fit_nanoseconds(encoding->calendar, bale_instant_at(key_of(self, 0).time),
                                 bale_instant_at(key_of(self, self->present - 1).time)));
}

bale_positions bale_locate(bale_search_index *self, const bale_named *named) {
    if (!self)
        return (bale_positions){0};
    bale_label_key label = only_key(self, named);
    /* To pandas, a date that is as fine as the coordinate's times is one of them. */
    if (label.length && label.length <= bale_unit_length(self->resolution) &&
        has_pandas_dates(self))
        label.length = 0;
    const ranks found = ranks_of(self, &label);
    if (found.from == found.to)
        return refuse_absent(self, &label, label.length ? "" : try_nearest(self));
    bale_positions positions = positions_of(self, found);
    positions.single = positions.count == 1 && !label.length;
    return positions;
}

static bool has_longitudes(bale_search_index *self) {
    return self->keys.kind == BALE_KEY_NUMBER && self->present &&
           bale_role_of(self->in, self->coordinate) == BALE_ROLE_LONGITUDE;
}

/* Whether a longitude lies between two others only after a turn that takes it off the grid. */
static bool wraps_around(bale_search_index *self, long double low, long double high) {
    const long double least = key_of(self, 0).number, most = key_of(self, self->present - 1).number;
    for (int turn = -360; turn <= 360; turn += 720) {
        const ranks found = {count_below(self, &(bale_label_key){low + turn}, false),
                             count_below(self, &(bale_label_key){high + turn}, true)};
        if (found.from < found.to &&
            (key_of(self, found.from).number - turn < least - 1e-4L ||
             key_of(self, found.to - 1).number - turn > most + 1e-4L) &&
            (low > least || high < most))
            return true;
    }
    return false;
}

/* The position at which a slice starts, or just after which it ends. */
static int64_t slice_end(bale_search_index *self, const bale_label_key *label, bool last) {
    const bale_positions equal = positions_of(self, ranks_of(self, label));
    if (self->ordering == UNSORTED && (!equal.count || equal.list)) {
        const char *text = bale_key_text(&self->keys, label);
        BALE_REFUSE(self->in, BALE_ERROR_KEY,
                    "%.100s is not in order, so no slice of it can end at %s; use sortby('%.100s')",
                    self->name, text, self->name);
    }
    return equal.start + (last ? equal.count : 0);
}

static void refuse_slice(bale_search_index *self, const bale_label_key ends[2], bool closed,
                         bool empty) {
    const char *first = bale_key_text(&self->keys, &ends[0]),
               *last = bale_key_text(&self->keys, &ends[1]), *where = described(self);
    const int order = closed ? bale_compare_keys(&ends[0], &ends[1]) : 0;
    const bool reversed = self->ordering == FALLING ? order < 0 : order > 0;
    const char *way_out =
        closed && has_longitudes(self) && self->ordering == RISING
            ? bale_build_format(self->in, "; box(lon=(%s, %s)) goes east around the globe", first,
                                last)
        : reversed ? bale_build_format(self->in, "; a slice has that order too: from %s to %s",
                                       last, first)
                   : "";
    BALE_REFUSE(self->in, BALE_ERROR_KEY, "the slice %s of %s%s",
                empty ? "has nothing" : "is cut short at the edge", where, way_out);
}

bale_positions bale_locate_slice(bale_search_index *self, const bale_named *start,
                                 const bale_named *stop, int64_t step) {
    if (!self)
        return (bale_positions){0};
    const bale_named *given[] = {step < 0 ? stop : start, step < 0 ? start : stop};
    bale_label_key ends[2] = {0};
    int64_t at[] = {0, self->count};
    for (int i = 0; i < 2; i++) {
        if (!given[i])
            continue;
        ends[i] = only_key(self, given[i]);
        /* pandas has rules of its own for these. */
        if (self->keys.kind == BALE_KEY_TIME && bale_is_text(given[i]->values->dtype) &&
            (self->keys.encoding.is_span || self->ordering != RISING))
            BALE_REFUSE(self->in, BALE_ERROR_VALUE,
                        self->keys.encoding.is_span
                            ? "the ends of a slice of %.100s must be timedelta64"
                            : "the times of %.100s do not rise; put them in order with sortby",
                        self->name);
        at[i] = slice_end(self, &ends[i], i);
    }
    const bool closed = start && stop, empty = at[0] >= at[1];
    if ((empty && self->count) || (closed && self->ordering == RISING && has_longitudes(self) &&
                                   wraps_around(self, ends[0].number, ends[1].number)))
        refuse_slice(self, ends, closed, empty);
    step = bale_max(step, -INT64_MAX);
    return (bale_positions){step < 0 ? at[1] - 1 : at[0],
                            empty ? 0 : bale_ceil_div(at[1] - at[0], bale_abs(step)), step};
}

/* As a key. That of floats is rounded as their dtype would round it. */
static bale_label_key distance(bale_search_index *self, int64_t rank, const bale_label_key *label) {
    const bale_label_key key = key_of(self, rank);
    const bale_dtype *dtype = self->keys.encoding.dtype;
    const long double number = fabsl(key.number - label->number);
    return (bale_label_key){dtype->kind == 'f' ? bale_round_as(dtype, (double)number) : number,
                            key.time < label->time ? label->time - key.time
                                                   : key.time - label->time};
}

/* The rank that stands in for a label that would have the rank `above`; or -1. */
static int64_t neighbour(bale_search_index *self, const bale_label_key *label, int64_t above,
                         bale_match_method method) {
    if (method == BALE_MATCH_EXACT || label->missing)
        return -1;
    if (method != BALE_MATCH_NEAREST) {
        const int64_t rank =
            above - ((method == BALE_MATCH_PREVIOUS) == (self->ordering == RISING));
        return rank < self->present ? rank : -1;
    }
    if (above == 0 || above >= self->present)
        return bale_min(above, self->present - 1);
    const bale_label_key down = distance(self, above - 1, label), up = distance(self, above, label);
    return above - (bale_compare_keys(&down, &up) < 0);
}

static bale_label_key tolerance_of(bale_search_index *self, bale_array *given) {
    bale_key_reader model = self->keys;
    model.encoding = (bale_time_encoding){.dtype = BALE_FLOAT64, .is_span = true};
    const bool fits = model.kind == BALE_KEY_TIME
                          ? given->dtype->kind == 'm' || bale_is_text(given->dtype)
                          : bale_is_real(given->dtype);
    if (given->shape.ndim || !fits)
        BALE_REFUSE(self->in, BALE_ERROR_TYPE, "the tolerance for %.100s must be one %s",
                    self->name,
                    model.kind == BALE_KEY_TIME ? "span of time, such as '6h'" : "number");
    bale_key_reader reader = bale_label_keys(&model, &(bale_named){.values = given}, self->name);
    return bale_key_at(&reader, 0);
}

static void check_match(bale_search_index *self, const bale_match *match) {
    const bool measures = match->method == BALE_MATCH_NEAREST || match->tolerance;
    if (match->tolerance && match->method == BALE_MATCH_EXACT)
        BALE_REFUSE(self->in, BALE_ERROR_VALUE, "a tolerance needs a method, such as 'nearest'");
    if (measures && self->keys.kind == BALE_KEY_TEXT)
        BALE_REFUSE(self->in, BALE_ERROR_TYPE, "%.100s has text, which has no distances",
                    self->name);
    if (match->method > BALE_MATCH_NEAREST && self->ordering == UNSORTED)
        BALE_REFUSE(self->in, BALE_ERROR_VALUE, "%.100s is not in order; use sortby('%.100s')",
                    self->name, self->name);
}

/* The edge of a grid is no stand-in for a longitude that lies on it under another number. */
static void check_longitude(bale_search_index *self, const bale_label_key *label) {
    const long double least = key_of(self, 0).number, most = key_of(self, self->present - 1).number;
    const bale_label_key turned = {label->number + (label->number < least ? 360 : -360)};
    if ((label->number < least || label->number > most) && turned.number >= least &&
        turned.number <= most)
        refuse_absent(self, label,
                      bale_build_format(self->in, "; there that longitude is %s",
                                        bale_key_text(&self->keys, &turned)));
}

bale_positions bale_locate_each(bale_search_index *self, const bale_named *named,
                                const bale_match *match) {
    if (!self)
        return (bale_positions){0};
    bale_builder *in = self->in;
    check_match(self, match);
    bale_key_reader labels = keys_for(self, named);
    const bale_label_key tolerance =
        match->tolerance ? tolerance_of(self, match->tolerance) : (bale_label_key){0};
    const bool longitudes = has_longitudes(self);
    int64_t *list = bale_build_memory(in, labels.count, sizeof *list);
    for (int64_t i = 0; i < labels.count && bale_build_ok(in); i++) {
        bale_label_key label = bale_key_at(&labels, i);
        label.length = 0;
        const ranks equal = ranks_of(self, &label);
        const int64_t rank =
            equal.from < equal.to ? equal.from : neighbour(self, &label, equal.from, match->method);
        if (longitudes && equal.from == equal.to)
            check_longitude(self, &label);
        if (rank < 0)
            return refuse_absent(self, &label, match->method ? "" : try_nearest(self));
        if (equal.to - equal.from > 1)
            BALE_REFUSE(in, BALE_ERROR_VALUE, "%.100s has %s more than once", self->name,
                        bale_key_text(&self->keys, &label));
        if (match->tolerance && !label.missing) {
            const bale_label_key off = distance(self, rank, &label);
            if (bale_compare_keys(&off, &tolerance) > 0)
                return refuse_absent(self, &label, ", and nothing lies within the tolerance");
        }
        list[i] = position_of(self, rank);
    }
    return bale_build_ok(in) ? (bale_positions){0, labels.count, 1, list} : (bale_positions){0};
}

bale_positions bale_locate_others(bale_search_index *self, const bale_named *named, bool strict) {
    if (!self)
        return (bale_positions){0};
    bale_key_reader labels = keys_for(self, named);
    int64_t *list = bale_build_memory(self->in, self->count, sizeof *list), kept = 0;
    for (int64_t i = 0; i < labels.count && bale_build_ok(self->in); i++) {
        bale_label_key label = bale_key_at(&labels, i);
        label.length = 0;
        const ranks equal = ranks_of(self, &label);
        if (strict && equal.from == equal.to)
            return refuse_absent(self, &label, "; errors='ignore' allows that");
        for (int64_t rank = equal.from; rank < equal.to; rank++)
            list[position_of(self, rank)] = -1;
    }
    for (int64_t i = 0; list && i < self->count; i++)
        if (list[i] >= 0)
            list[kept++] = i;
    return (bale_positions){0, kept, 1, list};
}
