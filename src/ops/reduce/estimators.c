/* NumPy's rules for the width of a histogram's bins. They keep its order of operations, since a
 * last bit can decide the number of bins. */
#include "graph/convert.h"
#include "ops/barrier.h"
#include "ops/index/select.h"
#include "ops/reduce/statistics.h"

#include <math.h>

typedef struct sample {
    bale_builder *in;
    bale_array *values, *range; /* the second may be null */
    double size, spread;        /* from the least to the greatest */
} sample;

static double value_of(bale_builder *in, bale_array *single) {
    const double *value = bale_build_values(in, single, BALE_FLOAT64);
    return value ? *value : 0;
}

static double statistic(bale_builder *in, const char *name, bale_array *values) {
    return value_of(in, bale_build_reduced(in, name, values, ~0U));
}

static bale_array *real(bale_builder *in, double value) {
    return bale_build_number(in, bale_float(value));
}

/* As the values' own arithmetic gives it. */
static double rounded(const sample *self, double value) {
    return self->values->dtype == BALE_FLOAT32 ? (float)value : value;
}

static double square_root(const sample *self) { return self->spread / sqrt(self->size); }
static double sturges(const sample *self) { return self->spread / (log2(self->size) + 1); }

static double rice(const sample *self) {
    return rounded(self, self->spread / rounded(self, 2 * pow(self->size, 1.0 / 3)));
}

static double scott(const sample *self) {
    return pow(24 * sqrt(M_PI) / self->size, 1.0 / 3) * statistic(self->in, "std", self->values);
}

static double freedman_diaconis(const sample *self) {
    bale_builder *in = self->in;
    const bale_reduce_request request = {
        ~0U, .q = bale_build_list(in, BALE_FLOAT64, (const double[]){0.25, 0.75}, 2)};
    const double *quartiles = bale_build_values(
        in, bale_build_reduce(in, "quantile", self->values, &request), BALE_FLOAT64);
    return quartiles ? 2 * (quartiles[1] - quartiles[0]) * pow(self->size, -1.0 / 3) : 0;
}

static double automatic(const sample *self) {
    return fmin(fmax(freedman_diaconis(self), square_root(self) / 2), sturges(self));
}

static double doane(const sample *self) {
    bale_builder *in = self->in;
    const double n = self->size, sigma = statistic(in, "std", self->values);
    if (n <= 2 || sigma <= 0)
        return 0;
    bale_array *z = BALE_BINARY(
        in, divide,
        BALE_BINARY(in, subtract, self->values, real(in, statistic(in, "mean", self->values))),
        real(in, sigma));
    const double skew = statistic(in, "mean", BALE_WITH(in, power, z, 3));
    return self->spread /
           (1 + log2(n) + log2(1 + fabs(skew) / sqrt(6 * (n - 2) / ((n + 1) * (n + 3)))));
}

/* The cross-validated error of a histogram. Each has a builder of its own, to free its arrays. */
static double stone_error(const sample *self, int64_t bins) {
    bale_builder own = {self->in->context, .error = self->in->error}, *in = &own;
    bale_array *edges = bale_build_edges(in, self->values, bins, self->range);
    bale_array *shares =
        BALE_BINARY(in, divide, bale_build_histogram(in, self->values, edges, NULL, false),
                    real(in, self->size));
    const double squares = statistic(in, "sum", BALE_BINARY(in, multiply, shares, shares));
    bale_build_note(self->in, bale_build_finish(NULL, in, NULL));
    return (2 - (self->size + 1) * squares) / (self->spread / (double)bins);
}

static double stone(const sample *self) {
    const int64_t most = bale_max(100, (int64_t)sqrt(self->size));
    double least = INFINITY, width = 0;
    for (int64_t bins = 1; self->spread > 0 && bins <= most && bale_build_ok(self->in); bins++) {
        const double error = stone_error(self, bins);
        width = error < least ? rounded(self, self->spread / (double)bins) : width;
        least = fmin(error, least);
    }
    return width;
}

static const struct estimator {
    const char *name;
    double (*width)(const sample *self);
} estimators[] = {{"auto", automatic},  {"fd", freedman_diaconis}, {"doane", doane},
                  {"scott", scott},     {"stone", stone},          {"rice", rice},
                  {"sturges", sturges}, {"sqrt", square_root}};

int64_t bale_build_bin_count(bale_builder *in, bale_array *array, const char *estimator,
                             bale_array *range) {
    const struct estimator *rule = estimators, *end = estimators + BALE_COUNT(estimators);
    while (rule < end && strcmp(rule->name, estimator) != 0)
        rule++;
    if (rule == end)
        BALE_REFUSE(
            in, BALE_ERROR_VALUE,
            "'%.40s' is none of the estimators auto, fd, doane, scott, stone, rice, sturges "
            "and sqrt",
            estimator);
    const bool whole = bale_is_whole(array->dtype);
    array = whole ? bale_build_cast(in, array, BALE_FLOAT64) : array;
    bale_array *outer = bale_build_edges(in, array, 1, range);
    const double *ends = bale_build_values(in, range ? range : outer, BALE_FLOAT64);
    if (!ends || rule == end)
        return 1;
    if (range)
        array = bale_build_choose(
            in, array,
            BALE_BINARY(in, logical_and, BALE_BINARY(in, greater_equal, array, real(in, ends[0])),
                        BALE_BINARY(in, less_equal, array, real(in, ends[1]))));
    if (!bale_build_ok(in) || bale_array_size(array) == 0)
        return 1;
    const sample self = {in, array, range, (double)bale_array_size(array),
                         statistic(in, "ptp", array)};
    const double width = bale_build_ok(in) ? rule->width(&self) : 0;
    const double bins =
        ceil((range ? ends[1] - ends[0] : self.spread) / (whole ? fmax(width, 1) : width));
    return width > 0 ? (int64_t)fmin(fmax(bins, 1), 0x1p62) : 1;
}
