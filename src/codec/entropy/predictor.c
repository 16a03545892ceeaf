/* For each order of differences along the rows, a few sets of taps are tried on a sample, and the
 * one whose residuals have the least entropy wins. With first differences:
 *
 *     no taps                               predicts from the left
 *     + above                               is the Lorenzo predictor in two dimensions
 *     + above + behind - above behind       is that in three
 *
 * Those pass all the noise of their neighbours on. So weights are also fitted, by iteratively
 * reweighted least squares, which lets quiet regions count as much as rough ones. */
#include "codec/entropy/predictor.h"

#include <math.h>

enum {
    STRETCH = BALE_SAMPLE_STRETCH,
    MOST_POINTS = 4096,
    FITTED_POINTS = 1536,
    ONE = 1 << BALE_WEIGHT_BITS
};

/* Where a tap lies, in sheets, rows and strides before an element. */
static const struct neighbour {
    int sheets, rows, strides;
} neighbours[] = {{0, 1, 0}, {1, 0, 0},  {1, 1, 0}, {0, 1, 1},  {0, 1, -1},
                  {0, 2, 0}, {1, -1, 0}, {1, 0, 1}, {1, 0, -1}, {2, 0, 0}};
enum { TAPS = BALE_COUNT(neighbours) };

static const int fixed_weights[][TAPS] = {{0}, {ONE}, {0, ONE}, {ONE, ONE, -ONE}};

/* A difference less the bias, and then those at the taps. */
typedef int64_t point[1 + TAPS];

typedef struct sample {
    const bale_series *series;
    int64_t lags[TAPS]; /* 0 for a tap that the block has no room for */
    point *points;
    int count, marked; /* the marked elements are not among the points */
} sample;

int64_t bale_sample_size(int64_t count) {
    return bale_round_up(bale_clamp(count / 8, bale_min(count, 512), MOST_POINTS), STRETCH);
}

int64_t bale_predictor_scratch(int64_t count) {
    return bale_sample_size(count) * (int64_t)sizeof(point);
}

void *bale_next_differences(const bale_series_encoder *encoder, const bale_series *series,
                            const bale_predictor *predictor, int order) {
    void *next = encoder->spares[(order - 1) % 2];
    bale_predictor_kernels_for(encoder->kernels, series->width)
        ->subtract(next, order == 1 ? series->keys : encoder->spares[order % 2], series->marks,
                   series->grid.count, predictor, order == 1 ? predictor->first : 0);
    return next;
}

static bool is_marked(const bale_series *series, int64_t at) {
    return series->marks && series->marks[at];
}

static int64_t wrapped(uint64_t number, int width) {
    return width == 4 ? (int32_t)number : (int64_t)number;
}

/* Steps of the golden ratio do not fall in with the rows. */
int64_t bale_sample_place(int64_t index, int64_t count) {
    const int64_t stretches = bale_sample_size(count) / STRETCH, stretch = index / STRETCH,
                  gap = bale_max(count / stretches, STRETCH);
    return stretch * gap +
           (int64_t)((uint32_t)stretch * 0x9E3779B9U * (uint64_t)(gap - STRETCH) >> 32) +
           index % STRETCH;
}

/* The median of a few. */
static int64_t bias_of(const bale_series *series, const void *differences) {
    enum { FEW = 63 };
    const int64_t count = series->grid.count, points = bale_sample_size(count);
    int64_t sorted[FEW] = {0};
    int taken = 0;
    for (int64_t index = 0; index < points && taken < FEW; index++) {
        const int64_t at = bale_sample_place(index * 2731 % points, count);
        if (at >= count || is_marked(series, at))
            continue;
        const int64_t value = bale_key_at(differences, series->width, at);
        int slot = taken++;
        for (; slot > 0 && sorted[slot - 1] > value; slot--)
            sorted[slot] = sorted[slot - 1];
        sorted[slot] = value;
    }
    /* One that lies within the noise would only add to that. */
    const int64_t low = sorted[taken / 4], median = sorted[taken / 2], high = sorted[3 * taken / 4];
    return 3 * fabs((double)median) > (double)high - (double)low ? median : 0;
}

static void take_sample(sample *self, const void *differences, const bale_predictor *predictor) {
    const bale_series *series = self->series;
    const bale_grid *grid = &series->grid;
    for (int i = 0; i < TAPS; i++) {
        const struct neighbour *to = &neighbours[i];
        const int64_t lag =
            to->sheets * grid->sheet + to->rows * grid->row + to->strides * predictor->stride;
        const bool exists =
            (to->sheets ? to->sheets * grid->sheet : to->rows * grid->row) < grid->count;
        self->lags[i] = exists && lag >= BALE_LEAST_LAG && lag < grid->count ? lag : 0;
    }
    self->count = self->marked = 0;
    for (int64_t index = 0, points = bale_sample_size(grid->count), start = 0; index < points;
         index++) {
        start = index % STRETCH ? start : bale_sample_place(index, grid->count);
        const int64_t at = start + index % STRETCH;
        if (at >= grid->count)
            break;
        if (is_marked(series, at)) {
            self->marked++;
            continue;
        }
        int64_t *own = self->points[self->count++];
        for (int i = 0; i <= TAPS; i++) {
            const int64_t from = at - (i ? self->lags[i - 1] : 0);
            own[i] = (i && from == at) || from < 0 || is_marked(series, from)
                         ? 0
                         : wrapped((uint64_t)bale_key_at(differences, series->width, from) -
                                       (uint64_t)predictor->bias,
                                   series->width);
        }
    }
}

/* The bits of the whole series, by the entropy of the sample's symbols. Those after a zero count
 * apart, as contexts will make them. */
static double cost_of(const sample *self, const int *weights) {
    const int width = self->series->width;
    bale_symbol_counts counts[2] = {{0}};
    int64_t raw_bits = 0, taps = 0;
    int used[TAPS];
    for (int i = 0; i < TAPS; i++)
        if (weights[i])
            used[taps++] = i;
    bool quiet = false;
    for (point *each = self->points; each < self->points + self->count; each++) {
        uint64_t sum = ONE / 2;
        for (int i = 0; i < taps; i++)
            sum += (uint64_t)weights[used[i]] * (uint64_t)(*each)[1 + used[i]];
        const int64_t residual = wrapped(
            (uint64_t)(*each)[0] - (uint64_t)(wrapped(sum, width) >> BALE_WEIGHT_BITS), width);
        const uint64_t size = (uint64_t)(residual ^ residual >> 63);
        const int raw = 62 - __builtin_clzll(size | 2);
        counts[quiet][(4 * raw + 2 * (int)(size >> raw) + (residual < 0)) % BALE_SYMBOLS]++;
        raw_bits += raw;
        quiet = !residual;
    }
    const double bits =
        bale_histogram_bits(counts[0]) + bale_histogram_bits(counts[1]) + (double)raw_bits;
    /* A tap takes some bytes, and time in every decoding. */
    return bits * (double)self->series->grid.count / (self->count + self->marked) *
               (1 + 0.0005 * (double)taps) +
           24 * (double)taps;
}

/* Gaussian elimination of normal equations, of which only the upper triangle is given. */
static void solve(double *solution, double (*rows)[TAPS + 1], int size) {
    for (int i = 0; i < size; i++) {
        rows[i][i] += 1e-3; /* a tap that says nothing gets no weight */
        for (int j = i + 1; j < size; j++) {
            const double factor = rows[i][j] / rows[i][i];
            for (int k = j; k <= size; k++)
                rows[j][k] -= factor * rows[i][k];
        }
    }
    for (int i = size - 1; i >= 0; i--) {
        double rest = rows[i][size];
        for (int k = i + 1; k < size; k++)
            rest -= rows[i][k] * solution[k];
        solution[i] = rest / rows[i][i];
    }
}

/* False if there are no taps. */
static bool fit(int *weights, const sample *self) {
    int used[TAPS + 1], size = 0;
    for (int i = 0; i < TAPS; i++)
        if (self->lags[i])
            used[size++] = 1 + i;
    used[size] = 0;
    double solution[TAPS] = {0};
    for (int round = 0; size && round < 2; round++) {
        double rows[TAPS][TAPS + 1] = {{0}};
        for (int at = 0; at < self->count; at += self->count / FITTED_POINTS + 1) {
            double values[TAPS + 1] = {0}, energy = 0, miss = (double)self->points[at][0];
            for (int i = 0; i <= size; i++) {
                values[i] = (double)self->points[at][used[i]];
                energy += values[i] * values[i];
                miss -= i < size ? solution[i] * values[i] : 0;
            }
            const double weight = 1 / (1 + (round ? miss * miss + energy / 64 : energy / 8));
            for (int i = 0; energy > 0 && i < size; i++)
                for (int k = 0; k <= TAPS; k++)
                    rows[i][k] += weight * values[i] * values[k];
        }
        solve(solution, rows, size);
    }
    memset(weights, 0, TAPS * sizeof *weights);
    for (int i = 0; i < size; i++)
        weights[used[i] - 1] = fabs(solution[i]) < 8 ? (int)lrint(solution[i] * ONE) : 0;
    return size;
}

typedef struct choice {
    bale_predictor predictor;
    double cost;
} choice;

static void consider(choice *best, const sample *self, bale_predictor trial, const int *weights) {
    for (int i = 0; i < TAPS; i++) {
        if (weights[i] && !self->lags[i])
            return;
        trial.lags[trial.taps] = self->lags[i];
        trial.weights[trial.taps] = weights[i];
        trial.taps += weights[i] != 0;
    }
    const double cost = cost_of(self, weights);
    if (cost < best->cost)
        *best = (choice){trial, cost};
}

static void try_taps(choice *best, sample *self, const void *differences, bale_predictor trial,
                     bool thorough) {
    trial.bias = bias_of(self->series, differences);
    take_sample(self, differences, &trial);
    for (int i = 0; i < (thorough ? BALE_COUNT(fixed_weights) : 2); i++)
        consider(best, self, trial, fixed_weights[i]);
    int weights[TAPS];
    if (thorough && fit(weights, self))
        consider(best, self, trial, weights);
}

double bale_choose_predictor(bale_predictor *predictor, const bale_series_encoder *encoder,
                             const bale_series *series, bool thorough) {
    const bale_grid *grid = &series->grid;
    sample self = {series, .points = encoder->sample};
    bale_predictor trial = {.stride = grid->channels, .row = grid->row};
    choice best = {trial, INFINITY};
    try_taps(&best, &self, series->keys, trial, thorough);
    int64_t first = 0;
    while (first + 1 < grid->count && is_marked(series, first))
        first++;
    trial.first = bale_key_at(series->keys, series->width, first);
    for (int64_t stride = grid->channels; stride > 0; stride = stride > 1) {
        trial.stride = stride;
        for (trial.order = 1; trial.order <= (thorough ? BALE_MAX_ORDER : 1); trial.order++) {
            const double before = best.cost;
            try_taps(&best, &self, bale_next_differences(encoder, series, &trial, trial.order),
                     trial, thorough);
            if (best.cost == before)
                break;
        }
    }
    *predictor = best.predictor;
    return best.cost;
}
