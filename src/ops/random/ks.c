/* The Kolmogorov-Smirnov test. Its p-value is exact up to the size where SciPy's is, and beyond
 * that comes from the one-sample distribution, by the methods that Simard and L'Ecuyer assign to
 * each range. */
#include "graph/convert.h"
#include "ops/barrier.h"
#include "ops/random/random.h"
#include "ops/reduce/statistics.h"
#include "ops/reshape/shapes.h"
#include "ops/sort/order.h"

#include <math.h>

enum { MOST_EXACT = 10000, FEW = 140, MOST_STATES = 128, MOST_TERMS = 1000000 };

/* The share of lattice paths from (0, 0) to (m, n) on which |i n - j m| reaches `gap`. Following
 * those, and not the others, keeps small shares exact. `row` has n + 1 elements. */
static double paths_outside(double *row, int64_t m, int64_t n, int64_t gap) {
    for (int64_t j = 0; j <= n; j++)
        row[j] = j * m >= gap;
    for (int64_t i = 1, first = 0; i <= m; i++) {
        for (; first <= n && i * n - first * m >= gap; first++)
            row[first] = 1;
        for (int64_t j = bale_max(first, 1); j <= n && j * m - i * n < gap; j++)
            row[j] = ((double)i * row[j] + (double)j * row[j - 1]) / (double)(i + j);
    }
    return row[n];
}

static double log_factorial(double x) { return lgamma_r(x + 1, &(int){0}); }

/* The one-sided tail for one sample, by Birnbaum and Tingey's sum. */
static double one_sided_tail(int64_t size, double d) {
    const double n = (double)size;
    if (size > MOST_TERMS)
        return exp(-(6 * n * d + 1) * (6 * n * d + 1) / (18 * n));
    double sum = 0;
    for (int64_t term = 0; (double)term < n * (1 - d); term++) {
        const double j = (double)term, reach = d + j / n;
        if (reach < 1)
            sum += exp(log_factorial(n) - log_factorial(j) - log_factorial(n - j) +
                       (n - j) * log1p(-reach) + (j - 1) * log(reach));
    }
    return d * sum;
}

/* The distribution function for one sample, from a power of Durbin's matrix. */
static double durbin(int64_t n, double d) {
    const int k = (int)ceil((double)n * d), m = 2 * k - 1;
    const double h = k - (double)n * d;
    double inner[MOST_STATES + 1] = {1}, edge[MOST_STATES + 1] = {0}, state[MOST_STATES] = {0};
    for (int i = 1; i <= m; i++) {
        inner[i] = inner[i - 1] / i;
        edge[i] = (1 - pow(h, i)) * inner[i];
    }
    const double corner = (1 - 2 * pow(h, m) + pow(fmax(2 * h - 1, 0), m)) * inner[m];
    int exponent = 0;
    state[k - 1] = 1;
    for (int64_t step = 1; step <= n; step++) {
        double next[MOST_STATES] = {0};
        for (int i = 0; i < m; i++) {
            next[i] = (i == m - 1 ? corner : edge[i + 1]) * state[0];
            for (int j = 1; j <= i + 1 && j < m; j++)
                next[i] += (i == m - 1 ? edge : inner)[i - j + 1] * state[j];
        }
        int shift;
        frexp(next[k - 1] * (double)step / (double)n, &shift);
        exponent += shift;
        for (int i = 0; i < m; i++)
            state[i] = ldexp(next[i] * (double)step / (double)n, -shift);
    }
    return ldexp(state[k - 1], exponent);
}

/* The same from Pelz and Good's series, for z = d sqrt(n). */
static double pelz_good(double n, double z) {
    const double z2 = z * z, z4 = z2 * z2, z6 = z4 * z2, z8 = z4 * z4;
    double terms[4] = {0};
    for (int k = 1; k <= 20; k++) {
        const double u = pow(M_PI * (k - 0.5), 2), odd = exp(-u / (2 * z2));
        const double w = pow(M_PI * k, 2), even = w * exp(-w / (2 * z2));
        terms[0] += odd / z;
        terms[1] += odd * (u - z2) / (6 * z4);
        terms[2] +=
            odd * (6 * z6 + 2 * z4 + u * (2 * z4 - 5 * z2 + u * (1 - 2 * z2))) / (72 * z6 * z) -
            even / (36 * z2 * z);
        const double cubic =
            u * (135 * z4 - 96 * z6 + u * (212 * z4 - 60 * z2 + u * (5 - 30 * z2)));
        terms[3] +=
            odd * (cubic - 30 * z6 - 90 * z8) / (6480 * z8 * z2) + even * (3 * z2 - w) / (216 * z6);
    }
    const double root = sqrt(n);
    return sqrt(2 * M_PI) * (terms[0] + (terms[1] + (terms[2] + terms[3] / root) / root) / root);
}

static double two_sided_tail(int64_t size, double d) {
    const double n = (double)size;
    if (n * d <= 0.5)
        return 1;
    if (d >= 0.5 || n * d * d > (size <= FEW ? 4 : 2.2))
        return 2 * one_sided_tail(size, d);
    const bool small = size <= FEW || (size <= MOST_EXACT && n * d * sqrt(d) <= 1.4);
    return 1 - (small ? durbin(size, d) : pelz_good(n, d * sqrt(n)));
}

/* The share of a sorted sample that is no greater than each of some sorted points. */
static bale_array *share_up_to(bale_builder *in, bale_array *sample, bale_array *points) {
    return BALE_WITH(in, divide, bale_build_search(in, sample, points, true, true),
                     bale_array_size(sample));
}

/* One distribution function is furthest above the other at one of its own steps. */
static double greatest_gap(bale_builder *in, bale_array *const *sorted) {
    double gap = 0;
    for (int i = 0; i < 2; i++) {
        bale_array *own = sorted[i];
        bale_array *lead = BALE_BINARY(in, subtract, share_up_to(in, own, own),
                                       share_up_to(in, sorted[1 - i], own));
        double greatest = 0;
        bale_build_read(in, &greatest, bale_build_reduced(in, "max", lead, 1));
        gap = fmax(gap, greatest);
    }
    return gap;
}

bale_ks_result bale_build_ks_test(bale_builder *in, bale_array *x, bale_array *y) {
    const int64_t m = bale_array_size(x), n = bale_array_size(y);
    const bale_dtype *dtype = bale_build_promote(in, x->dtype, y->dtype);
    if (m == 0 || n == 0)
        BALE_REFUSE(in, BALE_ERROR_VALUE, "a sample is empty");
    if (!bale_is_real(dtype) && !bale_is_time(dtype))
        BALE_REFUSE(in, BALE_ERROR_TYPE, "the samples must be real numbers or times");
    bale_array *sorted[] = {x, y};
    for (int i = 0; i < 2; i++) {
        bale_array *flat = bale_build_ravel(in, bale_build_cast(in, sorted[i], dtype));
        sorted[i] = bale_build_stage(in, bale_build_sort(in, flat, 0, false));
        bale_array *last = bale_build_range(in, sorted[i], 0, -1, INT64_MAX);
        if (!bale_build_holds(in, BALE_BINARY(in, equal, last, last)) || !bale_build_ok(in))
            return (bale_ks_result){NAN, NAN};
    }
    const double gap = greatest_gap(in, sorted), pairs = (double)m * (double)n;
    if (bale_max(m, n) > MOST_EXACT)
        return (bale_ks_result){gap, fmin(two_sided_tail(llrint(pairs / (double)(m + n)), gap), 1)};
    double *row = bale_build_memory(in, n + 1, sizeof *row);
    return (bale_ks_result){rint(gap * pairs) / pairs,
                            row ? paths_outside(row, m, n, llrint(gap * pairs)) : NAN};
}
