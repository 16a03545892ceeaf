#include "ops/random/samplers.h"

#include "kernel/steady.h"

enum { MOST_ROUNDS = 4 };

/* Below this mean, counts are found by adding up probabilities. */
#define SMALL_MEAN 10

typedef uint64_t batch[BALE_SAMPLER_BATCH][2];

/* One element's endless stream of bits. Its first rounds are made for the whole batch at once. */
typedef struct bale_dice {
    const bale_random_stream *stream;
    const bale_kernels *kernels;
    batch *ready;
    uint32_t ready_rounds, taken;
    uint64_t position, index, block[2];
} bale_dice;

static uint64_t roll(bale_dice *dice) {
    const uint32_t round = dice->taken / 2, half = dice->taken++ % 2;
    if (round < dice->ready_rounds)
        return dice->ready[round][dice->index][half];
    if (half == 0)
        bale_stream_bits(&dice->block, dice->stream, dice->kernels, round,
                         dice->position + dice->index, 1);
    return dice->block[half];
}

static double uniform(bale_dice *dice) { return bale_open_fraction(roll(dice)); }

static double normal(bale_dice *dice) {
    const uint64_t radius = roll(dice), angle = roll(dice);
    double first, second;
    bale_normal_pair(&first, &second, radius, angle, angle);
    return first;
}

/* x log(x / mean) + mean - x, for x = mean + excess, without cancelling when the two are near. */
static double deviance(double x, double mean, double excess) {
    const double s = excess / (x + mean);
    if (fabs(s) < 0.17)
        return excess * s + 2 * x * s * bale_atanh_excess(s * s);
    return x == 0 ? mean : x * bale_steady_log(x / mean) - excess;
}

/* log(k!) - k log(k) + k */
static double stirling_rest(int64_t k) {
    const double x = (double)k, z = 1 / (x * x);
    if (k >= 16)
        return bale_steady_log(2 * M_PI * x) / 2 +
               (1. / 12 - z * (1. / 360 - z * (1. / 1260 - z * (1. / 1680)))) / x;
    double ratio = 1;
    for (int64_t i = 1; i <= k; i++)
        ratio *= (double)i / x;
    return bale_steady_log(ratio) + x;
}

static bale_sample lognormal(bale_dice *dice, bale_sample mean, bale_sample sigma) {
    return (bale_sample){bale_steady_exp(mean.real + sigma.real * normal(dice))};
}

/* Marsaglia and Tsang's method, for a shape of at least 1. */
static double large_gamma(bale_dice *dice, double shape) {
    const double d = shape - 1. / 3, c = 1 / (3 * sqrt(d));
    for (;;) {
        const double x = normal(dice), u = uniform(dice), t = c * x;
        const double cube = (1 + t) * (1 + t) * (1 + t), square = x * x;
        if (t > -1 &&
            (u < 1 - 0.0331 * square * square ||
             bale_steady_log(u) < square / 2 - d * deviance(1, cube, -t * (3 + t * (3 + t)))))
            return d * cube;
    }
}

/* A gamma variate is this times exp(`*shrink` / shape). */
static double gamma_parts(double *shrink, bale_dice *dice, double shape) {
    const double large = large_gamma(dice, shape < 1 ? shape + 1 : shape);
    *shrink = shape < 1 ? bale_steady_log(uniform(dice)) : 0;
    return large;
}

static bale_sample scaled_gamma(bale_dice *dice, bale_sample shape, bale_sample scale) {
    double shrink, value = gamma_parts(&shrink, dice, shape.real);
    if (shape.real < 1)
        value = shape.real == 0 ? 0 : value * bale_steady_exp(shrink / shape.real);
    return (bale_sample){value * scale.real};
}

/* Only the ratio of the two gammas is formed, since with small shapes both underflow. */
static bale_sample beta(bale_dice *dice, bale_sample a, bale_sample b) {
    double shrink_x, shrink_y;
    const double x = gamma_parts(&shrink_x, dice, a.real), y = gamma_parts(&shrink_y, dice, b.real);
    const double least = a.real < b.real ? a.real : b.real;
    if (least >= 1)
        return (bale_sample){1 / (1 + y / x)};
    const double log_ratio = bale_steady_log(y) - bale_steady_log(x) +
                             (shrink_y * (least / b.real) - shrink_x * (least / a.real)) / least;
    const double small = bale_steady_exp(-fabs(log_ratio)), share = small / (1 + small);
    return (bale_sample){log_ratio > 0 ? share : 1 - share};
}

/* Inversion, where each probability is the last times (`rate` - k `decay`) / (k + 1). */
static int64_t small_count(bale_dice *dice, double chance_of_zero, double rate, double decay) {
    for (;;) {
        double u = uniform(dice), chance = chance_of_zero;
        for (int64_t k = 0; chance > 0x1p-70; k++) {
            if ((u -= chance) <= 0)
                return k;
            chance *= (rate - (double)k * decay) / (double)(k + 1);
        }
    }
}

/* Hörmann's transformed rejection with squeeze. Counts are kept as their distance from the mean's
 * whole part, so that large ones lose no digit. */
typedef struct hat {
    double mean, a, b, shift, squeeze, height;
    int64_t most;
} hat;

/* Proposes a count, and gives what it exceeds the mean by. It is accepted if the logarithm of its
 * scaled probability reaches `*level`. */
static int64_t propose(double *excess, double *level, bale_dice *dice, const hat *self) {
    const int64_t base = (int64_t)self->mean;
    const double fraction = self->mean - (double)base;
    for (;;) {
        const double u = uniform(dice) - 0.5, v = uniform(dice), edge = 0.5 - fabs(u);
        const double offset = floor((2 * self->a / edge + self->b) * u + (fraction + self->shift));
        if (fabs(offset) > 0x1p62 || (int64_t)offset < -base || (int64_t)offset > self->most - base)
            continue;
        *excess = offset - fraction;
        *level = edge >= 0.07 && v <= self->squeeze
                     ? -INFINITY
                     : bale_steady_log(v * self->height / (self->a / (edge * edge) + self->b));
        return base + (int64_t)offset;
    }
}

static double poisson_log_chance(int64_t k, double mean, double excess) {
    return -deviance((double)k, mean, excess) - stirling_rest(k);
}

static bale_sample poisson(bale_dice *dice, bale_sample lam, bale_sample unused) {
    (void)unused;
    const double mean = lam.real;
    if (mean < SMALL_MEAN)
        return (bale_sample){.whole = small_count(dice, bale_steady_exp(-mean), mean, 0)};
    const double b = 0.931 + 2.53 * sqrt(mean);
    const hat cover = {mean,     -0.059 + 0.02483 * b,      b,
                       0.43,     0.9277 - 3.6224 / (b - 2), 1.1239 + 1.1328 / (b - 3.4),
                       INT64_MAX};
    for (;;) {
        double excess, level;
        const int64_t k = propose(&excess, &level, dice, &cover);
        if (isinf(level) || level <= poisson_log_chance(k, mean, excess))
            return (bale_sample){.whole = k};
    }
}

/* Up to a constant, successes and failures are two Poisson counts. */
static double binomial_log_chance(int64_t k, const hat *cover, double excess) {
    return poisson_log_chance(k, cover->mean, excess) +
           poisson_log_chance(cover->most - k, (double)cover->most - cover->mean, -excess);
}

/* For `p` up to a half. */
static int64_t successes(bale_dice *dice, int64_t n, double p) {
    const double mean = (double)n * p, q = 1 - p;
    if (mean < SMALL_MEAN)
        return small_count(dice, bale_steady_exp((double)n * bale_steady_log1p(-p)), mean / q,
                           p / q);
    const double spread = sqrt(mean * q), b = 1.15 + 2.53 * spread;
    const hat cover = {mean,           -0.0873 + 0.0248 * b + 0.01 * p, b, 0.5,
                       0.92 - 4.2 / b, (2.83 + 5.1 / b) * spread,       n};
    const double mode = floor(mean + p);
    for (;;) {
        double excess, level;
        const int64_t k = propose(&excess, &level, dice, &cover);
        if (isinf(level) || level <= binomial_log_chance(k, &cover, excess) -
                                         binomial_log_chance((int64_t)mode, &cover, mode - mean))
            return k;
    }
}

static bale_sample binomial(bale_dice *dice, bale_sample n, bale_sample p) {
    return (bale_sample){.whole = p.real > 0.5 ? n.whole - successes(dice, n.whole, 1 - p.real)
                                               : successes(dice, n.whole, p.real)};
}

/* A fraction of 128 bits times the range: no value is favoured by more than one part in 2**64. */
static bale_sample integer(bale_dice *dice, bale_sample least, bale_sample greatest) {
    __extension__ typedef unsigned __int128 wide;
    const wide range = (wide)(greatest.bits - least.bits) + 1;
    const wide low = range * roll(dice) >> 64;
    return (bale_sample){.bits = least.bits + (uint64_t)((range * roll(dice) + low) >> 64)};
}

const bale_sampler bale_lognormal_sampler = {lognormal, 1}, bale_gamma_sampler = {scaled_gamma, 2},
                   bale_beta_sampler = {beta, MOST_ROUNDS}, bale_poisson_sampler = {poisson, 2},
                   bale_binomial_sampler = {binomial, 2}, bale_integer_sampler = {integer, 1};

void bale_sample_batch(bale_sample *out, const bale_sampler *sampler,
                       const bale_random_stream *stream, const bale_kernels *kernels,
                       const bale_sample *const *parameters, size_t step, uint64_t position,
                       size_t count) {
    batch ready[MOST_ROUNDS];
    for (uint32_t round = 0; round < sampler->rounds; round++)
        bale_stream_bits(ready[round], stream, kernels, round, position, count);
    bale_dice dice = {stream, kernels, ready, sampler->rounds, .position = position};
    for (; dice.index < count; dice.index++, dice.taken = 0)
        out[dice.index] = sampler->sample(&dice, parameters[0][dice.index * step],
                                          parameters[1][dice.index * step]);
}
