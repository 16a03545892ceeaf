/* The weights of filters along one axis. A result that is cast to an integer shows the last bit of
 * a sum: a flat 100 may come out as 99.99999999999999. So all is rounded as in SciPy. */
#include "ops/image/filter.h"

#include <float.h>
#include <math.h>

static bool is_mirrored(const double *weights, int64_t count, double sign) {
    for (int64_t i = 0; i < count / 2; i++)
        if (fabs(weights[count - 1 - i] - sign * weights[i]) > DBL_EPSILON)
            return false;
    return count % 2;
}

void bale_filter_set_line(bale_builder *in, bale_window_filter *filter, const double *weights,
                          int64_t count) {
    const bool symmetric = is_mirrored(weights, count, 1);
    filter->antisymmetric = !symmetric && is_mirrored(weights, count, -1);
    filter->pairs = symmetric || filter->antisymmetric ? count / 2 : 0;
    filter->count = count - filter->pairs;
    int64_t *places = bale_build_memory(in, filter->count, sizeof *places);
    double *ordered = bale_build_memory(in, filter->count, sizeof *ordered);
    for (int64_t i = 0; ordered && i < filter->count; i++) {
        places[i] = (i ? i : filter->count) - 1;
        ordered[i] = weights[places[i]];
    }
    filter->places = places;
    filter->weights = ordered;
}

/* NumPy's pairwise sum. */
static double total(const double *terms, int64_t count) {
    enum { LANES = 8, LEAF = 128 };
    if (count > LEAF) {
        const int64_t half = count / 2 / LANES * LANES;
        return total(terms, half) + total(terms + half, count - half);
    }
    double lanes[LANES] = {0};
    const int64_t whole = count / LANES * LANES;
    for (int64_t i = 0; i < whole; i++)
        lanes[i % LANES] += terms[i];
    double sum = ((lanes[0] + lanes[1]) + (lanes[2] + lanes[3])) +
                 ((lanes[4] + lanes[5]) + (lanes[6] + lanes[7]));
    for (int64_t i = whole; i < count; i++)
        sum += terms[i];
    return sum;
}

/* The derivative of q(x) g(x) is (q'(x) - x q(x) / variance) g(x). Gives the coefficients of q. */
static double *polynomial(bale_builder *in, double variance, int64_t order) {
    double *q = bale_build_memory(in, order + 2, sizeof *q);
    if (q)
        q[0] = 1;
    for (int64_t done = 0; q && done < order; done++) {
        double lower = 0;
        for (int64_t power = 0; power <= order; power++) {
            const double next = (double)(power + 1) * q[power + 1] + lower * (1 / -variance);
            lower = q[power];
            q[power] = next;
        }
    }
    return q;
}

double *bale_gaussian_weights(bale_builder *in, double sigma, int64_t order, int64_t radius) {
    const int64_t count = 2 * radius + 1;
    const double variance = sigma * sigma, *q = polynomial(in, variance, order);
    double *weights = bale_build_memory(in, count, sizeof *weights);
    if (!weights)
        return NULL;
    for (int64_t i = 0; i < count; i++)
        weights[i] = exp(-0.5 / variance * ((double)(i - radius) * (double)(i - radius)));
    const double sum = total(weights, count);
    for (int64_t i = 0; i < count; i++) {
        double factor = 0, monomial = 1;
        for (int64_t power = 0; power <= order; power++) {
            factor += monomial * q[power];
            monomial *= (double)(radius - i);
        }
        weights[i] = factor * (weights[i] / sum);
    }
    return weights;
}
