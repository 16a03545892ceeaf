/* A frequency names a series of anchors, such as the starts of all months, and every so many of
 * those is the edge of a bin. "2QS-DEC" has anchors on the first of December, March, June and
 * September, so times from 2001-01-15 on get the edges 2000-12-01, 2001-06-01 and so on.
 *
 * A frequency of a fixed length, such as "6h", has its anchors at that distance from an origin. */
#include "label/resampling.h"

#include "base/text.h"

#include <strings.h>

enum { MOST_BINS = 100 * 1000 * 1000, MOST_MULTIPLE = 10000 };

typedef struct series {
    bale_calendar calendar;
    int months;     /* from one anchor to the next; 0 if that is a fixed `length` */
    int64_t length; /* in microseconds */
    int64_t origin; /* the month or the instant of anchor 0 */
    int64_t multiple;
    bool by_days; /* it is a calendar's frequency, which looks only at a time's date */
    bool at_ends; /* an anchor is the last day of its period */
    bool right;   /* bins are closed on the right */
} series;

static int64_t floor_divide(int64_t a, int64_t b) { return bale_floor_instant(a, b) / b; }

static bale_instant anchor(const series *self, int64_t number) {
    if (!self->months)
        return self->origin + number * self->length;
    const bale_instant start =
        bale_month_start(self->calendar, self->origin + number * self->months + self->at_ends);
    return self->at_ends && start != BALE_NAT ? start - BALE_DAY : start;
}

/* The number of the last anchor that is not after `instant`. */
static int64_t roll_back(const series *self, bale_instant instant) {
    if (!self->months)
        return floor_divide(instant - self->origin, self->length);
    const int64_t number =
        floor_divide(bale_month_of(self->calendar, instant) - self->origin, self->months);
    return number - (anchor(self, number) > instant);
}

/* The place of a name of three letters among `names`; -1 if it is not there. */
static int place_of(const char *name, const char *names) {
    for (int i = 0; strlen(name) == 3 && names[3 * i]; i++)
        if (strncasecmp(name, names + 3 * i, 3) == 0)
            return i;
    return -1;
}

/* Such as "W-MON", "MS" or "YE-JUN", without a multiple. */
static bool parse_anchors(series *self, const char *text) {
    const size_t length = strcspn(text, "-");
    const char *suffix = text[length] ? text + length + 1 : NULL;
    if (length == 1 && *text == 'W') {
        const int weekday = place_of(suffix ? suffix : "SUN", "MONTUEWEDTHUFRISATSUN");
        self->length = 7 * BALE_DAY;
        self->origin = (weekday - bale_weekday(self->calendar, 0)) * BALE_DAY;
        self->at_ends = true;
        return weekday >= 0;
    }
    if (length != 2 || !strchr("MQY", *text) || !strchr("SE", text[1]) || (*text == 'M' && suffix))
        return false;
    self->months = *text == 'M' ? 1 : *text == 'Q' ? 3 : 12;
    self->at_ends = text[1] == 'E';
    self->origin = place_of(suffix          ? suffix
                            : self->at_ends ? "DEC"
                                            : "JAN",
                            "JANFEBMARAPRMAYJUNJULAUGSEPOCTNOVDEC");
    return self->origin >= 0;
}

static series parse_frequency(bale_builder *in, bale_calendar calendar, const char *text) {
    const char *unit = text + strspn(text, "0123456789");
    series self = {calendar, .multiple = 1, .by_days = true};
    if (parse_anchors(&self, unit)) {
        bale_number multiple = bale_int(1);
        if (unit > text)
            bale_parse_number(&multiple, text, unit, '.');
        self.multiple = multiple.i;
        if (multiple.type != BALE_NUMBER_HUGE && multiple.i > 0 && multiple.i <= MOST_MULTIPLE)
            return self;
    }
    self = (series){calendar, .multiple = 1};
    if (bale_parse_duration(&self.length, text, NULL) != BALE_OK || self.length <= 0 ||
        self.length > MOST_MULTIPLE * 366 * BALE_DAY)
        BALE_REFUSE(in, BALE_ERROR_VALUE,
                    "unknown frequency '%.100s'; write MS, QS or YS for months, quarters or years "
                    "with the date of their start, ME, QE or YE with that of their end, or the "
                    "likes of QS-DEC, W, 5D and 6h",
                    text);
    return self;
}

static bool is_right(bale_builder *in, const char *name, const char *side, bool otherwise) {
    if (side && strcmp(side, "left") != 0 && strcmp(side, "right") != 0)
        BALE_REFUSE(in, BALE_ERROR_VALUE, "%s must be 'left' or 'right', not '%.100s'", name, side);
    return side ? *side == 'r' : otherwise;
}

static void set_origin(bale_builder *in, series *self, const bale_resampling *rule,
                       bale_instant first) {
    const bool usual = !rule->origin || strcmp(rule->origin, "start_day") == 0;
    if (self->by_days) {
        if (!usual || rule->offset)
            BALE_REFUSE(in, BALE_ERROR_VALUE,
                        "origin and offset need a frequency of days or less, not '%.100s'",
                        rule->frequency);
        return;
    }
    bale_period origin = {usual ? bale_floor_instant(first, BALE_DAY) : first};
    int64_t offset = 0;
    if (!usual && strcmp(rule->origin, "epoch") == 0)
        origin.start = 0;
    else if (!usual && strcmp(rule->origin, "start") != 0 &&
             bale_parse_period(&origin, self->calendar, rule->origin, NULL) != BALE_OK)
        BALE_REFUSE(in, BALE_ERROR_VALUE,
                    "origin must be 'start_day', 'start', 'epoch' or a date, not '%.100s'",
                    rule->origin);
    if (rule->offset && bale_build_ok(in))
        bale_build_note(in, bale_parse_duration(&offset, rule->offset, in->error));
    self->origin = origin.start % self->length + offset % self->length;
}

/* The last instant before the bin that starts at an anchor. */
static bale_instant boundary(const series *self, int64_t number) {
    return anchor(self, number) + (!self->right ? -1 : self->at_ends ? BALE_DAY - 1 : 0);
}

/* Gives the anchor at which the first bin starts. */
static int64_t span(int64_t *count, const series *self, bale_instant first, bale_instant last) {
    const int64_t n = self->multiple, unit = self->by_days ? BALE_DAY : 1;
    first = bale_floor_instant(first, unit);
    const int64_t start =
        self->right ? roll_back(self, first - 1) - (n - 1) : roll_back(self, first);
    *count = (roll_back(self, last - (self->right && !self->by_days)) + n - start) / n;
    *count -= self->at_ends && boundary(self, start + (*count - 1) * n) >= last + self->right;
    return start;
}

static bool check_order(bale_builder *in, const bale_times *times) {
    if (!times->count)
        BALE_REFUSE(in, BALE_ERROR_VALUE, "there are no times");
    for (int64_t i = 0; bale_build_ok(in) && i < times->count; i++) {
        if (times->instants[i] == BALE_NAT)
            BALE_REFUSE(in, BALE_ERROR_VALUE, "time %lld is missing", (long long)i);
        else if (i && times->instants[i] < times->instants[i - 1])
            BALE_REFUSE(in, BALE_ERROR_VALUE,
                        "the times must ascend, but %s follows %s; use sortby",
                        bale_instant_text(in, times->calendar, times->instants[i]),
                        bale_instant_text(in, times->calendar, times->instants[i - 1]));
    }
    return bale_build_ok(in);
}

bale_bins bale_bins_of(bale_builder *in, const bale_times *times, const bale_resampling *rule) {
    series self = parse_frequency(in, times->calendar, rule->frequency);
    self.right = is_right(in, "closed", rule->closed, self.at_ends);
    const bool named_for_end = is_right(in, "label", rule->label, self.at_ends);
    if (!check_order(in, times))
        return (bale_bins){0};
    const bale_instant first = times->instants[0], last = times->instants[times->count - 1];
    if (first < -INT64_MAX / 3 || last > INT64_MAX / 3)
        BALE_REFUSE(in, BALE_ERROR_VALUE, "the times are more than 90,000 years from now");
    set_origin(in, &self, rule, first);
    int64_t count = 0;
    const int64_t start = bale_build_ok(in) ? span(&count, &self, first, last) : 0;
    if (count > MOST_BINS)
        BALE_REFUSE(in, BALE_ERROR_VALUE, "'%.100s' would give %lld times; the limit is %d",
                    rule->frequency, (long long)count, MOST_BINS);
    const bale_bins bins = {
        {times->calendar, bale_build_memory(in, count, sizeof(bale_instant)), count},
        bale_build_memory(in, times->count, sizeof(int64_t))};
    if (!bins.labels.instants || !bins.codes)
        return (bale_bins){0};
    for (int64_t bin = 0, i = 0; bin < count; bin++) {
        bins.labels.instants[bin] = anchor(&self, start + (bin + named_for_end) * self.multiple);
        const bale_instant end = boundary(&self, start + (bin + 1) * self.multiple);
        for (; i < times->count && times->instants[i] <= end; i++)
            bins.codes[i] = bin;
    }
    return bins;
}
