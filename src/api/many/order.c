/* Which coordinate is the files' time, and the order that it gives them. */
#include "api/many/many.h"

#include "label/dataset.h"
#include "label/times.h"
#include "ops/barrier.h"

#include <math.h>
#include <stdlib.h>

/* Files that have the same numbers share one array. */
static bool is_same(bale_builder *in, const bale_named *a, const bale_named *b) {
    return (a->values == b->values && a->values->shape.ndim &&
            bale_same_attribute(in, a->attributes, b->attributes, "units") &&
            bale_same_attribute(in, a->attributes, b->attributes, "calendar")) ||
           bale_same_coordinate(in, a, b);
}

int64_t bale_many_differing(bale_many *self, const bale_series *series) {
    for (int64_t file = series->first + 1; bale_build_ok(&self->in) && file < self->paths.count;
         file++) {
        const bale_named *named = &series->pieces[file].named;
        if (!named->values)
            continue;
        bale_builder in = {self->in.context, .error = self->in.error};
        const bool same = is_same(&in, bale_first_of(series), named);
        if (bale_build_note(&self->in, bale_build_finish(NULL, &in, NULL)) && !same)
            return file;
    }
    return -1;
}

/* Some cannot be read, such as months in a calendar where those differ in length. */
static bool has_instants(bale_many *self, const bale_named *named) {
    bale_builder in = {self->in.context, .error = self->in.error};
    const bool holds = bale_holds_times(&in, named);
    if (holds)
        bale_read_times(&in, named);
    const bale_status status = bale_build_finish(NULL, &in, NULL);
    if (status == BALE_ERROR_MEMORY || status == BALE_ERROR_CANCELLED || status == BALE_ERROR_IO)
        bale_build_note(&self->in, status);
    return status == BALE_OK && holds;
}

/* A file without any time has an end before its start. */
typedef struct span {
    bale_instant start, end;
    int64_t file;
    bale_times times;
} span;

static int compare_spans(const void *left, const void *right) {
    const span *a = left, *b = right;
    return a->start != b->start ? (a->start > b->start) - (a->start < b->start)
                                : (a->file > b->file) - (a->file < b->file);
}

/* Between the bits of a double and an integer that sorts as that does, in either direction. */
static int64_t sortable(int64_t bits) { return bits < 0 ? bits ^ INT64_MAX : bits; }

static bale_times read_counter(bale_builder *in, const bale_named *named) {
    bale_instant *keys = bale_build_values(in, named->values, BALE_FLOAT64);
    const int64_t count = keys ? bale_array_size(named->values) : 0;
    for (int64_t i = 0; i < count; i++)
        keys[i] = isnan((bale_number){.i = keys[i]}.f) ? BALE_NAT : sortable(keys[i]);
    return (bale_times){.instants = keys, .count = count};
}

static const char *time_text(bale_many *self, const span *of, bale_instant time) {
    return self->time->is_counter
               ? bale_build_format(&self->in, "%.15g", (bale_number){.i = sortable(time)}.f)
               : bale_instant_text(&self->in, of->times.calendar, time);
}

static span span_of(bale_builder *in, const bale_series *time, int64_t file) {
    const bale_named *named = &time->pieces[file].named;
    span found = {INT64_MAX, INT64_MIN, file,
                  time->is_counter ? read_counter(in, named) : bale_read_times(in, named)};
    for (int64_t i = 0; i < found.times.count; i++) {
        const bale_instant instant = found.times.instants[i];
        found.start = instant == BALE_NAT ? found.start : bale_min(found.start, instant);
        found.end = bale_max(found.end, instant);
    }
    return found;
}

/* Times that are no dates, such as a model's years, need the same units in all files. Unless they
 * count from a date, each file may start anew, so they are then no help. */
static bool orders_by_number(bale_many *self, const bale_series *time) {
    bale_builder *in = &self->in;
    const bale_named *first = bale_first_of(time);
    if (!first->values->shape.ndim || bale_role_of(in, first) != BALE_ROLE_TIME)
        return false;
    span *spans = bale_build_memory(in, self->paths.count, sizeof *spans);
    for (int64_t file = 0; file < self->paths.count; file++) {
        const bale_named *named = &time->pieces[file].named;
        if (!bale_build_ok(in) || !named->values || !bale_is_real(named->values->dtype) ||
            !bale_same_attribute(in, first->attributes, named->attributes, "units"))
            return false;
        spans[file] = span_of(in, time, file);
    }
    qsort(spans, (size_t)self->paths.count, sizeof *spans, compare_spans);
    for (int64_t i = 1; i < self->paths.count; i++)
        if (spans[i].start <= spans[i - 1].end)
            return bale_holds_times(in, first);
    return true;
}

/* One that tells the files apart comes first; and then dates, an index, and then the usual name. */
bale_series *bale_many_find_time(bale_many *self) {
    bale_series *best = NULL;
    int highest = -1;
    for (bale_series *one = self->series; one && bale_build_ok(&self->in); one = one->next) {
        const bale_named *named = bale_first_of(one);
        if (!one->is_coordinate || one->is_bounds || one->failure || !named->values)
            continue;
        const int ndim = named->values->shape.ndim;
        if (ndim > 1 || (ndim && !named->dims[0]))
            continue;
        one->is_counter = !has_instants(self, named);
        if (one->is_counter && !orders_by_number(self, one))
            continue;
        const char *name = bale_member_name(one->key);
        const int rank = 16 * (bale_many_differing(self, one) >= 0) + 8 * !one->is_counter +
                         4 * (ndim && strcmp(named->dims[0], name) == 0) + 2 * ndim +
                         (strcmp(name, "time") == 0);
        best = rank > highest ? one : best;
        highest = (int)bale_max(highest, rank);
    }
    return best;
}

/* Gives how many files have times. Of a dataset, the others can still have what does not change. */
static int64_t read_spans(span *spans, bale_many *self) {
    bale_builder *in = &self->in;
    int64_t count = 0;
    for (int64_t file = 0; bale_build_ok(in) && file < self->paths.count; file++) {
        const bale_named *named = &self->time->pieces[file].named;
        if (!named->values && !self->data)
            continue;
        if (!named->values || !(self->time->is_counter || bale_holds_times(in, named)))
            BALE_REFUSE(in, BALE_ERROR_VALUE, "join %s: it lacks the times '%s' that %s has",
                        bale_many_path(self, file), self->time->key,
                        bale_many_path(self, self->time->first));
        else
            spans[count++] = span_of(in, self->time, file);
        if (bale_build_ok(in) &&
            !bale_calendars_agree(spans->times.calendar, spans[count - 1].times.calendar))
            BALE_REFUSE(
                in, BALE_ERROR_VALUE,
                "join %s: its '%s' is in the calendar %s, and that of %s in %s; open them apart",
                bale_many_path(self, file), self->time->key,
                bale_calendar_name(spans[count - 1].times.calendar),
                bale_many_path(self, spans->file), bale_calendar_name(spans->times.calendar));
    }
    return count;
}

static bool have_same_times(const span *a, const span *b) {
    return a->times.count == b->times.count && a->times.count &&
           memcmp(a->times.instants, b->times.instants,
                  (size_t)a->times.count * sizeof(bale_instant)) == 0;
}

/* Whether the last of these files has an array that none of the others has. */
static bool adds_data(const bale_many *self, const span *first, const span *last) {
    for (const bale_series *one = self->series; one; one = one->next) {
        const span *at = first;
        while (at < last && !one->pieces[at->file].named.values)
            at++;
        if (at == last && !one->is_coordinate && one->pieces[last->file].named.values)
            return true;
    }
    return false;
}

static void check_overlaps(bale_many *self, const span *spans) {
    bale_builder *in = &self->in;
    for (int64_t i = 1, first = 0; bale_build_ok(in) && i < self->count; i++) {
        const span *before = &spans[i - 1], *this = &spans[i];
        self->beside[i] = have_same_times(before, this) && adds_data(self, &spans[first], this);
        first = self->beside[i] ? first : i;
        if (self->patterned && !self->beside[i] && this->start <= before->end)
            BALE_REFUSE(in, BALE_ERROR_VALUE,
                        "join %s: its '%s', from %s to %s, overlaps that of %s, from %s to %s; "
                        "leave one out of the pattern%s",
                        bale_many_path(self, this->file), self->time->key,
                        time_text(self, this, this->start), time_text(self, this, this->end),
                        bale_many_path(self, before->file), time_text(self, before, before->start),
                        time_text(self, before, before->end),
                        have_same_times(before, this)
                            ? ", or stack an array (stack=True, or --stack)"
                            : "");
    }
}

void bale_many_order(bale_many *self) {
    bale_builder *in = &self->in;
    self->count = self->paths.count;
    self->order = bale_build_memory(in, self->count, sizeof *self->order);
    self->beside = bale_build_memory(in, self->count, sizeof *self->beside);
    span *spans = self->time ? bale_build_memory(in, self->count, sizeof *spans) : NULL;
    if (spans)
        self->count = read_spans(spans, self);
    if (spans && self->patterned && bale_build_ok(in))
        qsort(spans, (size_t)self->count, sizeof *spans, compare_spans);
    if (spans)
        check_overlaps(self, spans);
    for (int64_t i = 0; bale_build_ok(in) && i < self->count; i++)
        self->order[i] = spans ? spans[i].file : i;
}
