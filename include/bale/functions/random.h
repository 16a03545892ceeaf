/* Random numbers, as the methods of NumPy's Generator give them. arguments.h has the
 * conventions. `make calls` writes this file from the table of functions. */
#ifndef BALE_FUNCTIONS_RANDOM_H
#define BALE_FUNCTIONS_RANDOM_H

#include "../arguments.h"

BALE_BEGIN_DECLS

/* The engine's own 32-bit words. In Python, `random.random_raw(size=None, *, seed=None, draw=0,
 * engine='philox')`. */
BALE_API BALE_MUST_CHECK bale_status bale_random_random_raw(bale_array **result,
                                                            bale_context *context,
                                                            bale_error *error);
typedef struct bale_random_random_raw_options {
    bale_integers size;         /* None */
    bale_optional_integer seed; /* None */
    int64_t draw;               /* 0 */
    const char *engine;         /* 'philox' */
    uint64_t reserved[18];      /* zero */
} bale_random_random_raw_options;
BALE_API BALE_MUST_CHECK bale_status
bale_random_random_raw_with(bale_array **result, bale_context *context,
                            const bale_random_random_raw_options *options, bale_error *error);

/* Uniform numbers from 0 to just below 1. In Python, `random.random(size=None, dtype='float64',
 * *, seed=None, draw=0, engine='philox')`. */
BALE_API BALE_MUST_CHECK bale_status bale_random_random(bale_array **result, bale_context *context,
                                                        bale_error *error);
typedef struct bale_random_random_options {
    bale_integers size;         /* None */
    const bale_dtype *dtype;    /* 'float64' */
    bale_optional_integer seed; /* None */
    int64_t draw;               /* 0 */
    const char *engine;         /* 'philox' */
    uint64_t reserved[17];      /* zero */
} bale_random_random_options;
BALE_API BALE_MUST_CHECK bale_status
bale_random_random_with(bale_array **result, bale_context *context,
                        const bale_random_random_options *options, bale_error *error);

/* Normal numbers of mean 0 and variance 1. In Python, `random.standard_normal(size=None,
 * dtype='float64', *, seed=None, draw=0, engine='philox')`. */
BALE_API BALE_MUST_CHECK bale_status bale_random_standard_normal(bale_array **result,
                                                                 bale_context *context,
                                                                 bale_error *error);
typedef bale_random_random_options bale_random_standard_normal_options;
BALE_API BALE_MUST_CHECK bale_status bale_random_standard_normal_with(
    bale_array **result, bale_context *context, const bale_random_standard_normal_options *options,
    bale_error *error);

/* Uniform numbers from `low` to `high`. In Python, `random.uniform(low=0.0, high=1.0, size=None,
 * dtype='float64', *, seed=None, draw=0, engine='philox')`. */
BALE_API BALE_MUST_CHECK bale_status bale_random_uniform(bale_array **result, bale_context *context,
                                                         bale_error *error);
typedef struct bale_random_uniform_options {
    double low;                 /* 0.0 */
    bale_optional_double high;  /* 1.0 */
    bale_integers size;         /* None */
    const bale_dtype *dtype;    /* 'float64' */
    bale_optional_integer seed; /* None */
    int64_t draw;               /* 0 */
    const char *engine;         /* 'philox' */
    uint64_t reserved[14];      /* zero */
} bale_random_uniform_options;
BALE_API BALE_MUST_CHECK bale_status
bale_random_uniform_with(bale_array **result, bale_context *context,
                         const bale_random_uniform_options *options, bale_error *error);

/* Normal numbers. In Python, `random.normal(loc=0.0, scale=1.0, size=None, dtype='float64', *,
 * seed=None, draw=0, engine='philox')`. */
BALE_API BALE_MUST_CHECK bale_status bale_random_normal(bale_array **result, bale_context *context,
                                                        bale_error *error);
typedef struct bale_random_normal_options {
    double loc;                 /* 0.0 */
    bale_optional_double scale; /* 1.0 */
    bale_integers size;         /* None */
    const bale_dtype *dtype;    /* 'float64' */
    bale_optional_integer seed; /* None */
    int64_t draw;               /* 0 */
    const char *engine;         /* 'philox' */
    uint64_t reserved[14];      /* zero */
} bale_random_normal_options;
BALE_API BALE_MUST_CHECK bale_status
bale_random_normal_with(bale_array **result, bale_context *context,
                        const bale_random_normal_options *options, bale_error *error);

/* Exponential numbers of mean `scale`. In Python, `random.exponential(scale=1.0, size=None,
 * dtype='float64', *, seed=None, draw=0, engine='philox')`. */
BALE_API BALE_MUST_CHECK bale_status bale_random_exponential(bale_array **result,
                                                             bale_context *context,
                                                             bale_error *error);
typedef struct bale_random_exponential_options {
    bale_optional_double scale; /* 1.0 */
    bale_integers size;         /* None */
    const bale_dtype *dtype;    /* 'float64' */
    bale_optional_integer seed; /* None */
    int64_t draw;               /* 0 */
    const char *engine;         /* 'philox' */
    uint64_t reserved[15];      /* zero */
} bale_random_exponential_options;
BALE_API BALE_MUST_CHECK bale_status
bale_random_exponential_with(bale_array **result, bale_context *context,
                             const bale_random_exponential_options *options, bale_error *error);

/* Numbers whose logarithms are normal. In Python, `random.lognormal(mean=0.0, sigma=1.0,
 * size=None, dtype='float64', *, seed=None, draw=0, engine='philox')`. */
BALE_API BALE_MUST_CHECK bale_status bale_random_lognormal(bale_array **result,
                                                           bale_context *context,
                                                           bale_error *error);
typedef struct bale_random_lognormal_options {
    double mean;                /* 0.0 */
    bale_optional_double sigma; /* 1.0 */
    bale_integers size;         /* None */
    const bale_dtype *dtype;    /* 'float64' */
    bale_optional_integer seed; /* None */
    int64_t draw;               /* 0 */
    const char *engine;         /* 'philox' */
    uint64_t reserved[14];      /* zero */
} bale_random_lognormal_options;
BALE_API BALE_MUST_CHECK bale_status
bale_random_lognormal_with(bale_array **result, bale_context *context,
                           const bale_random_lognormal_options *options, bale_error *error);

/* Numbers of the gamma distribution. In Python, `random.gamma(shape, scale=1.0, size=None,
 * dtype='float64', *, seed=None, draw=0, engine='philox')`. */
BALE_API BALE_MUST_CHECK bale_status bale_random_gamma(bale_array **result, bale_context *context,
                                                       double shape, bale_error *error);
typedef bale_random_exponential_options bale_random_gamma_options;
BALE_API BALE_MUST_CHECK bale_status
bale_random_gamma_with(bale_array **result, bale_context *context, double shape,
                       const bale_random_gamma_options *options, bale_error *error);

/* Numbers of the beta distribution. In Python, `random.beta(a, b, size=None, dtype='float64', *,
 * seed=None, draw=0, engine='philox')`. */
BALE_API BALE_MUST_CHECK bale_status bale_random_beta(bale_array **result, bale_context *context,
                                                      double a, double b, bale_error *error);
typedef bale_random_random_options bale_random_beta_options;
BALE_API BALE_MUST_CHECK bale_status bale_random_beta_with(bale_array **result,
                                                           bale_context *context, double a,
                                                           double b,
                                                           const bale_random_beta_options *options,
                                                           bale_error *error);

/* Bools that are true with probability `p`. In Python, `random.bernoulli(p=0.5, size=None, *,
 * seed=None, draw=0, engine='philox')`. */
BALE_API BALE_MUST_CHECK bale_status bale_random_bernoulli(bale_array **result,
                                                           bale_context *context,
                                                           bale_error *error);
typedef struct bale_random_bernoulli_options {
    bale_optional_double p;     /* 0.5 */
    bale_integers size;         /* None */
    bale_optional_integer seed; /* None */
    int64_t draw;               /* 0 */
    const char *engine;         /* 'philox' */
    uint64_t reserved[16];      /* zero */
} bale_random_bernoulli_options;
BALE_API BALE_MUST_CHECK bale_status
bale_random_bernoulli_with(bale_array **result, bale_context *context,
                           const bale_random_bernoulli_options *options, bale_error *error);

/* The successes in `n` trials. In Python, `random.binomial(n, p, size=None, *, seed=None,
 * draw=0, engine='philox')`. */
BALE_API BALE_MUST_CHECK bale_status bale_random_binomial(bale_array **result,
                                                          bale_context *context, int64_t n,
                                                          double p, bale_error *error);
typedef bale_random_random_raw_options bale_random_binomial_options;
BALE_API BALE_MUST_CHECK bale_status
bale_random_binomial_with(bale_array **result, bale_context *context, int64_t n, double p,
                          const bale_random_binomial_options *options, bale_error *error);

/* Poisson counts of mean `lam`. In Python, `random.poisson(lam=1.0, size=None, *, seed=None,
 * draw=0, engine='philox')`. */
BALE_API BALE_MUST_CHECK bale_status bale_random_poisson(bale_array **result, bale_context *context,
                                                         bale_error *error);
typedef struct bale_random_poisson_options {
    bale_optional_double lam;   /* 1.0 */
    bale_integers size;         /* None */
    bale_optional_integer seed; /* None */
    int64_t draw;               /* 0 */
    const char *engine;         /* 'philox' */
    uint64_t reserved[16];      /* zero */
} bale_random_poisson_options;
BALE_API BALE_MUST_CHECK bale_status
bale_random_poisson_with(bale_array **result, bale_context *context,
                         const bale_random_poisson_options *options, bale_error *error);

/* Uniform integers from `low` to just below `high`, or from 0 to just below `low`. In Python,
 * `random.integers(low, high=None, size=None, dtype='int64', endpoint=False, *, seed=None,
 * draw=0, engine='philox')`. */
BALE_API BALE_MUST_CHECK bale_status bale_random_integers(bale_array **result,
                                                          bale_context *context, int64_t low,
                                                          bale_error *error);
typedef struct bale_random_integers_options {
    bale_optional_integer high; /* None */
    bale_integers size;         /* None */
    const bale_dtype *dtype;    /* 'int64' */
    bool endpoint;              /* False */
    bale_optional_integer seed; /* None */
    int64_t draw;               /* 0 */
    const char *engine;         /* 'philox' */
    uint64_t reserved[14];      /* zero */
} bale_random_integers_options;
BALE_API BALE_MUST_CHECK bale_status
bale_random_integers_with(bale_array **result, bale_context *context, int64_t low,
                          const bale_random_integers_options *options, bale_error *error);

/* The statistic and the p-value of the two-sided Kolmogorov-Smirnov test of two samples. In
 * Python, `random.ks_test(x, y, /)`. */
BALE_API BALE_MUST_CHECK bale_status bale_random_ks_test(bale_array **statistic,
                                                         bale_array **p_value, bale_array *x,
                                                         bale_array *y, bale_error *error);

BALE_END_DECLS

#endif
