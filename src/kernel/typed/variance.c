/* Variance in one pass, as accurate as two.
 *
 * A state is a centre, and the sums of the deviations from it and of their squares. Cancellation
 * is small while the centre is near the mean, so it starts as the mean of the first values and
 * moves to the mean so far at every merge. */
#include "kernel/typed/typed.h"

#include <math.h>

enum { LANES = 16 };

typedef struct moments {
    double *restrict centre, *restrict sum, *restrict squares;
} moments;

BALE_INLINE moments planes_of(bale_states states) {
    double *data = states.data;
    return (moments){data, data + states.plane, data + 2 * states.plane};
}

BALE_INLINE double value_of(T x) { return (double)clean(x); }

BALE_INLINE void sum_row(double *sum, double *squares, const T *x, size_t width, double centre) {
    double total = 0, total_squares = 0;
    size_t at = 0;
    if (width >= LANES) {
        double lane[LANES] = {0}, lane_squares[LANES] = {0};
        for (; at + LANES <= width; at += LANES) {
            ROLLED
            for (size_t i = 0; i < LANES; i++) {
                double deviation = value_of(x[at + i]) - centre;
                lane[i] += deviation;
                lane_squares[i] += deviation * deviation;
            }
        }
        for (size_t i = 0; i < LANES; i++) {
            total += lane[i];
            total_squares += lane_squares[i];
        }
    }
    for (; at < width; at++) {
        double deviation = value_of(x[at]) - centre;
        total += deviation;
        total_squares += deviation * deviation;
    }
    *sum += total;
    *squares += total_squares;
}

static void fold_rows(bale_states states, const void *data, size_t rows, size_t width, bool first) {
    const moments state = planes_of(states);
    const T *x = data;
    for (size_t row = 0; row < rows; row++, x += width) {
        if (first) {
            double sum = 0, unused = 0;
            sum_row(&sum, &unused, x, width, value_of(x[0]));
            state.centre[row] = value_of(x[0]) + sum / (double)width;
            state.sum[row] = state.squares[row] = 0;
        }
        sum_row(&state.sum[row], &state.squares[row], x, width, state.centre[row]);
    }
}

BALE_INLINE void add_row(const double *restrict centre, double *restrict sum,
                         double *restrict squares, const T *restrict x, size_t width) {
    for (size_t i = 0; i < width; i++) {
        double deviation = value_of(x[i]) - centre[i];
        sum[i] += deviation;
        squares[i] += deviation * deviation;
    }
}

static void fold_columns(bale_states states, const void *data, size_t rows, size_t width,
                         bool first) {
    const moments state = planes_of(states);
    const T *x = data;
    if (first) {
        for (size_t i = 0; i < width; i++)
            state.centre[i] = state.sum[i] = state.squares[i] = 0;
        for (size_t row = 0; row < rows; row++)
            for (size_t i = 0; i < width; i++)
                state.centre[i] += value_of(x[row * width + i]) - value_of(x[i]);
        for (size_t i = 0; i < width; i++)
            state.centre[i] = value_of(x[i]) + state.centre[i] / (double)rows;
    }
    for (size_t row = 0; row < rows; row++)
        add_row(state.centre, state.sum, state.squares, x + row * width, width);
}

/* The sum of squares about a centre that lies `shift` further on. An overflow stays infinite. */
BALE_INLINE double shifted_squares(double squares, double sum, double count, double shift) {
    double moved = squares + shift * (count * shift - 2 * sum);
    return squares == INFINITY && sum - sum == 0 ? squares : moved;
}

static void merge(bale_states into, bale_states from, size_t count, double earlier, double later) {
    const moments a = planes_of(into), b = planes_of(from);
    const double share = 1 / (earlier + later);
    for (size_t i = 0; i < count; i++) {
        double apart = b.centre[i] - a.centre[i];
        double centre = a.centre[i] + (a.sum[i] + b.sum[i] + later * apart) * share;
        double shift_a = centre - a.centre[i], shift_b = centre - b.centre[i];
        a.squares[i] = shifted_squares(a.squares[i], a.sum[i], earlier, shift_a) +
                       shifted_squares(b.squares[i], b.sum[i], later, shift_b);
        a.sum[i] = (a.sum[i] - earlier * shift_a) + (b.sum[i] - later * shift_b);
        a.centre[i] = centre;
    }
}

static void finish_variance(bale_states states, size_t count, double values, double correction) {
    const moments state = planes_of(states);
    const double freedom = fmax(values - correction, 0);
    for (size_t i = 0; i < count; i++) {
        double sum = state.sum[i];
        double squares = shifted_squares(state.squares[i], sum, values, sum / values);
        state.centre[i] = (squares < 0 ? 0 : squares) / freedom;
    }
}

static void finish_deviation(bale_states states, size_t count, double values, double correction) {
    finish_variance(states, count, values, correction);
    double *result = states.data;
    for (size_t i = 0; i < count; i++)
        result[i] = sqrt(result[i]);
}

INSTALLER(variance) {
    bale_reducer reducer = {BALE_TYPE_float64, 3, fold_rows, fold_columns, merge, finish_variance};
    kernels->reducer[BALE_STATISTIC_VAR][THIS_TYPE] = reducer;
    reducer.finish = finish_deviation;
    kernels->reducer[BALE_STATISTIC_STD][THIS_TYPE] = reducer;
}
