/* NumPy's thirteen definitions of a quantile, and the median. */
#include "base/text.h"
#include "base/util.h"
#include "ops/sort/quantile.h"

#include <math.h>

/* Those up to NEAREST pick one element. */
enum {
    INVERTED_CDF,
    CLOSEST_OBSERVATION,
    LOWER,
    HIGHER,
    NEAREST,
    LINEAR,
    MIDPOINT,
    AVERAGED_INVERTED_CDF,
    INTERPOLATED_INVERTED_CDF,
    HAZEN,
    WEIBULL,
    MEDIAN_UNBIASED,
    NORMAL_UNBIASED,
    MEDIAN
};

const int bale_median_method = MEDIAN;

#define NAT_KEY UINT64_MAX

bale_status bale_parse_quantile_method(int *method, bool *picks, const char *name,
                                       bale_error *error) {
    static const char *const names[] = {"inverted_cdf",
                                        "closest_observation",
                                        "lower",
                                        "higher",
                                        "nearest",
                                        "linear",
                                        "midpoint",
                                        "averaged_inverted_cdf",
                                        "interpolated_inverted_cdf",
                                        "hazen",
                                        "weibull",
                                        "median_unbiased",
                                        "normal_unbiased"};
    BALE_TRY(bale_parse_choice(method, name, names, BALE_COUNT(names), "method", error));
    *picks = *method <= NEAREST;
    return BALE_OK;
}

/* Hyndman and Fan's continuous definitions. */
static double plotting_place(double n, double q, double alpha, double beta) {
    return n * q + (alpha + q * (1 - alpha - beta)) - 1;
}

static double place_of(int method, double n, double q) {
    switch (method) {
    case INVERTED_CDF:
        return ceil(n * q - 1);
    case CLOSEST_OBSERVATION: {
        const double place = n * q - 1 - 0.5;
        return place == floor(place) && fmod(place, 2) != 0 ? place : floor(place) + 1;
    }
    case LOWER:
        return floor((n - 1) * q);
    case HIGHER:
        return ceil((n - 1) * q);
    case NEAREST:
        return rint((n - 1) * q);
    case MIDPOINT:
        return 0.5 * (floor((n - 1) * q) + ceil((n - 1) * q));
    case AVERAGED_INVERTED_CDF:
        return n * q - 1;
    case INTERPOLATED_INVERTED_CDF:
        return plotting_place(n, q, 0, 1);
    case HAZEN:
        return plotting_place(n, q, 0.5, 0.5);
    case WEIBULL:
        return plotting_place(n, q, 0, 0);
    case MEDIAN_UNBIASED:
        return plotting_place(n, q, 1 / 3.0, 1 / 3.0);
    case NORMAL_UNBIASED:
        return plotting_place(n, q, 3 / 8.0, 3 / 8.0);
    default:
        return (n - 1) * q;
    }
}

bale_between bale_quantile_places(const bale_quantile_node *node, int64_t index, int64_t valid) {
    if (node->method == MEDIAN)
        return (bale_between){(valid - 1) / 2, valid / 2, valid % 2 ? 0 : 0.5};
    const double place = place_of(node->method, (double)valid, node->q[index]),
                 below = floor(place);
    const int64_t lower = bale_clamp((int64_t)below, 0, valid - 1);
    bale_between places = {
        lower, node->method <= NEAREST ? lower : bale_clamp((int64_t)below + 1, 0, valid - 1),
        place - below};
    if (node->method == AVERAGED_INVERTED_CDF)
        places.share = places.share == 0 ? 0.5 : 1;
    return places;
}

int64_t bale_count_valid(const bale_quantile_node *node, const bale_key_kernels *kernels,
                         const void *keys, int64_t count) {
    if (bale_is_time(node->source))
        return (int64_t)kernels->count_up_to(keys, (size_t)count, NAT_KEY - 1);
    return node->source->kind == 'f'
               ? (int64_t)kernels->count_up_to(keys, (size_t)count,
                                               BALE_KEY_INFINITY(node->source->size))
               : count;
}

static double value_of(uint64_t key, const bale_dtype *dtype) {
    const uint64_t top = UINT64_C(1) << (dtype->size == 8 ? 63 : 31);
    if (dtype->kind != 'f')
        return dtype->kind == 'i' ? (double)(int64_t)(key - top) : (double)key;
    key += BALE_KEY_NANS(dtype->size);
    key = key & top ? key ^ top : ~key;
    return bale_number_load(dtype, &key).f;
}

/* Rounds as an operation in `dtype` would. */
static double rounded(double x, const bale_dtype *dtype) {
    return dtype->kind == 'f' && dtype->size == 4 ? (double)(float)x : x;
}

static double interpolate(const bale_quantile_node *node, const uint64_t keys[2], double share) {
    const bale_dtype *dtype = node->array.dtype;
    const double a = value_of(keys[0], node->source), b = value_of(keys[1], node->source);
    if (node->method == MEDIAN)
        return share == 0 ? a : rounded(a + b, dtype) / 2;
    const double gap =
        node->source->kind == 'f' ? rounded(b - a, node->source) : (double)(keys[1] - keys[0]);
    return share >= 0.5 ? b - rounded(gap * rounded(1 - share, dtype), dtype)
                        : a + rounded(gap * rounded(share, dtype), dtype);
}

/* NumPy cuts each fraction of a step toward zero. */
static int64_t interpolate_times(const bale_quantile_node *node, const uint64_t keys[2],
                                 double share) {
    const bale_int128 a = (bale_int128)keys[0] - INT64_MAX, b = (bale_int128)keys[1] - INT64_MAX;
    if (node->method == MEDIAN)
        return (int64_t)((a + b) / 2);
    const double gap = (double)(keys[1] - keys[0]);
    return (int64_t)(share >= 0.5 ? b - (bale_int128)(gap * (1 - share))
                                  : a + (bale_int128)(gap * share));
}

void bale_store_quantile(void *result, const bale_quantile_node *node, const uint64_t keys[2],
                         double share) {
    const int size = node->array.dtype->size;
    if (node->method <= NEAREST) {
        const uint64_t quiet_nan = BALE_KEY_INFINITY(size) + BALE_KEY_NANS(size) / 2 + 1;
        bale_store_le(result, (size_t)size,
                      keys                         ? keys[0]
                      : bale_is_time(node->source) ? NAT_KEY
                                                   : quiet_nan);
        return;
    }
    if (bale_is_time(node->source)) {
        *(int64_t *)result = keys ? interpolate_times(node, keys, share) : BALE_NAT;
        return;
    }
    const double value = keys ? interpolate(node, keys, share) : NAN;
    if (size == 4)
        *(float *)result = (float)value;
    else
        *(double *)result = value;
}
