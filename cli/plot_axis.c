/* The axes of a figure: what they are called, which way they run, and where their ticks are.
 *
 * Elements are drawn evenly spaced. An axis knows its coordinate at about one element for each
 * pixel, and puts a round value between the two samples that lie around it. */
#include "plot.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

ticks round_ticks(double low, double high, int64_t most, double least_step) {
    const double rough =
        fmax((high / 2 - low / 2) / fmin(fmax((double)most, 2), 8) * 2, least_step);
    const double power = pow(10, floor(log10(rough)));
    const double step = power * (rough > 5 * power   ? 10
                                 : rough > 2 * power ? 5
                                 : rough > power     ? 2
                                                     : 1);
    const int digits = (int)fmin(fmax(log10(fmax(fabs(low), fabs(high)) / power) + 1, 7), 17);
    ticks found = {0};
    for (; found.count < MAX_TICKS; found.count++) {
        const double value = (ceil(low / step) + found.count) * step;
        if (!(value <= high))
            break;
        found.at[found.count] = value;
        snprintf(found.labels[found.count], sizeof *found.labels, "%.*g", digits, value + 0.0);
    }
    return found;
}

static bale_status sliced(bale_array **result, bale_array *array, int64_t start, int64_t step,
                          bale_error *error) {
    return bale_slice(result, array, &(bale_index){BALE_INDEX_RANGE, start, BALE_OMITTED, step}, 1,
                      error);
}

/* Sets `numbers` only if they rise or fall all the way. */
static bale_status read_numbers(figure_axis *self, bale_array *samples, bale_error *error) {
    const char kind = bale_dtype_kind(bale_dtype_of(samples));
    if (!strchr("iufM", kind) || self->count < 2)
        return BALE_OK;
    bale_array *counts = NULL, *floats = NULL;
    const size_t size = (size_t)self->count * sizeof(double);
    double *numbers = malloc(size);
    if (!numbers)
        return fail(error, BALE_ERROR_MEMORY, "out of memory");
    bale_status status = kind == 'M' ? bale_astype(&counts, samples, BALE_INT64, error) : BALE_OK;
    if (status == BALE_OK)
        status = bale_astype(&floats, counts ? counts : samples, BALE_FLOAT64, error);
    if (status == BALE_OK)
        status = bale_read(numbers, size, floats, NULL, NULL, error);
    bool ordered = status == BALE_OK;
    for (int64_t i = 1; ordered && i < self->count; i++)
        ordered =
            isfinite(numbers[i] - numbers[0]) &&
            (numbers[1] > numbers[0] ? numbers[i] > numbers[i - 1] : numbers[i] < numbers[i - 1]);
    self->numbers = ordered ? numbers : NULL;
    free(ordered ? NULL : numbers);
    bale_release(counts);
    bale_release(floats);
    return status;
}

bale_status sample_axis(figure_axis *self, bale_array *values, bale_error *error) {
    release_axis(self);
    bale_array *samples = NULL, *last = NULL;
    self->step = (self->length + MAX_SIDE - 1) / MAX_SIDE;
    bale_status status = sliced(&samples, values, 0, self->step, error);
    if (status == BALE_OK)
        status = bale_label_texts(&self->texts, samples, error);
    if (status == BALE_OK)
        status = sliced(&last, values, -1, 1, error);
    if (status == BALE_OK)
        status = bale_label_texts(&self->last, last, error);
    self->count = status == BALE_OK ? bale_size(samples) : 0;
    if (status == BALE_OK)
        status = read_numbers(self, samples, error);
    bale_release(samples);
    bale_release(last);
    return status;
}

void release_axis(figure_axis *self) {
    bale_bytes_release(&self->texts);
    bale_bytes_release(&self->last);
    free(self->numbers);
    self->numbers = NULL;
    self->count = 0;
}

static ticks number_ticks(const figure_axis *self, int64_t most) {
    const double *numbers = self->numbers, first = numbers[0], last = numbers[self->count - 1];
    bool whole = true;
    for (int64_t i = 0; i < self->count; i++)
        whole &= numbers[i] == floor(numbers[i]);
    ticks found = round_ticks(fmin(first, last), fmax(first, last), most, whole);
    for (int i = 0; i < found.count; i++) {
        int64_t after = 1;
        while (after < self->count - 1 && (numbers[after] < found.at[i]) == (first < last))
            after++;
        const double share =
            (found.at[i] - numbers[after - 1]) / (numbers[after] - numbers[after - 1]);
        found.at[i] = ((double)(after - 1) + share) * (double)self->step;
    }
    return found;
}

/* The length of a date up to its year, month or day; or, for more parts, all of it. */
static int date_prefix(const char *date, int parts) {
    const char *end = date;
    for (int i = 0; i < parts && *end; i++)
        end += 1 + strcspn(end + 1, "-T");
    return (int)(parts > 3 ? strlen(date) : (size_t)(end - date));
}

/* A tick at every `stride`th of the samples that start another year, month or day. Returns how
 * many of those there are. Years are multiples of the stride. */
static int64_t mark_changes(ticks *found, const figure_axis *self, int parts, int64_t stride) {
    const bool falls = self->numbers && self->numbers[1] < self->numbers[0];
    const char *before = NULL, *text = self->texts.data;
    int64_t changes = 0;
    *found = (ticks){0};
    for (int64_t i = 0; i < self->count; i++, before = text, text = next_text(text)) {
        const int length = date_prefix(text, parts);
        if (before ? length == date_prefix(before, parts) && !strncmp(before, text, (size_t)length)
                   : parts <= 3)
            continue;
        const bool back = falls && parts <= 3 && before;
        const char *label = back ? before : text;
        const int64_t number = parts == 1 ? strtoll(label, NULL, 10) : changes;
        changes++;
        if (number % stride || found->count == MAX_TICKS)
            continue;
        found->at[found->count] = (double)((i - back) * self->step);
        snprintf(found->labels[found->count++], sizeof *found->labels, "%.*s",
                 date_prefix(label, parts), label);
    }
    return changes;
}

/* The coarsest part of the date that gives some ticks; for other labels, evenly spaced samples. */
static ticks text_ticks(const figure_axis *self, int64_t most) {
    ticks found;
    for (int parts = self->dates && self->numbers ? 1 : 4;; parts++) {
        const int64_t changes = mark_changes(&found, self, parts, 1);
        int64_t stride = (changes + most - 1) / most;
        if (parts == 1 && changes > most) {
            const ticks years = round_ticks(
                0, fabs(strtod(self->last.data, NULL) - strtod(self->texts.data, NULL)), most, 1);
            stride = years.count > 1 ? (int64_t)years.at[1] : stride;
        }
        mark_changes(&found, self, parts, stride > 1 ? stride : 1);
        if (parts > 3 || (changes > 2 && found.count > 1))
            return found;
    }
}

ticks ticks_of(const figure_axis *self, int64_t most) {
    most = most < 2 ? 2 : most > 8 ? 8 : most;
    if (self->count)
        return self->numbers && !self->dates ? number_ticks(self, most) : text_ticks(self, most);
    ticks indices = round_ticks(0, (double)(self->length - 1), most, 1);
    for (int i = 0; self->backwards && i < indices.count; i++)
        indices.at[i] = (double)(self->length - 1) - indices.at[i];
    return indices;
}

const char *end_of(char room[MAX_LABEL], const figure_axis *self, bool last) {
    if (self->count)
        return last ? self->last.data : self->texts.data;
    snprintf(room, MAX_LABEL, "%lld", last != self->backwards ? (long long)self->length - 1 : 0);
    return room;
}
