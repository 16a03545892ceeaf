/* `make calls` writes this file from the table of functions. */
#include "api/typed/typed.h"

#include <bale/functions/random.h>

_Static_assert(sizeof(bale_random_random_raw_options) == BALE_TYPED_OPTIONS_SIZE, "its size");
static const bale_typed_option random_random_raw_fields[] = {
    {"size", BALE_TYPED_INTEGERS, offsetof(bale_random_random_raw_options, size)},
    {"seed", BALE_TYPED_OPTIONAL_INTEGER, offsetof(bale_random_random_raw_options, seed)},
    {"draw", BALE_TYPED_INTEGER, offsetof(bale_random_random_raw_options, draw)},
    {"engine", BALE_TYPED_TEXT, offsetof(bale_random_random_raw_options, engine)},
    {.offset = offsetof(bale_random_random_raw_options, reserved)}};

bale_status bale_random_random_raw(bale_array **result, bale_context *context, bale_error *error) {
    return bale_random_random_raw_with(result, context, NULL, error);
}

bale_status bale_random_random_raw_with(bale_array **result, bale_context *context,
                                        const bale_random_random_raw_options *options,
                                        bale_error *error) {
    const bale_typed_call call = {
        "random.random_raw", 1, {result}, .context = context, .fields = random_random_raw_fields,
        .options = options};
    return bale_call_typed(&call, error);
}

_Static_assert(sizeof(bale_random_random_options) == BALE_TYPED_OPTIONS_SIZE, "its size");
static const bale_typed_option random_random_fields[] = {
    {"size", BALE_TYPED_INTEGERS, offsetof(bale_random_random_options, size)},
    {"dtype", BALE_TYPED_DTYPE, offsetof(bale_random_random_options, dtype)},
    {"seed", BALE_TYPED_OPTIONAL_INTEGER, offsetof(bale_random_random_options, seed)},
    {"draw", BALE_TYPED_INTEGER, offsetof(bale_random_random_options, draw)},
    {"engine", BALE_TYPED_TEXT, offsetof(bale_random_random_options, engine)},
    {.offset = offsetof(bale_random_random_options, reserved)}};

bale_status bale_random_random(bale_array **result, bale_context *context, bale_error *error) {
    return bale_random_random_with(result, context, NULL, error);
}

bale_status bale_random_random_with(bale_array **result, bale_context *context,
                                    const bale_random_random_options *options, bale_error *error) {
    const bale_typed_call call = {
        "random.random",   1, {result}, .context = context, .fields = random_random_fields,
        .options = options};
    return bale_call_typed(&call, error);
}

bale_status bale_random_standard_normal(bale_array **result, bale_context *context,
                                        bale_error *error) {
    return bale_random_standard_normal_with(result, context, NULL, error);
}

bale_status bale_random_standard_normal_with(bale_array **result, bale_context *context,
                                             const bale_random_standard_normal_options *options,
                                             bale_error *error) {
    const bale_typed_call call = {
        "random.standard_normal", 1, {result}, .context = context, .fields = random_random_fields,
        .options = options};
    return bale_call_typed(&call, error);
}

_Static_assert(sizeof(bale_random_uniform_options) == BALE_TYPED_OPTIONS_SIZE, "its size");
static const bale_typed_option random_uniform_fields[] = {
    {"low", BALE_TYPED_DOUBLE, offsetof(bale_random_uniform_options, low)},
    {"high", BALE_TYPED_OPTIONAL_DOUBLE, offsetof(bale_random_uniform_options, high)},
    {"size", BALE_TYPED_INTEGERS, offsetof(bale_random_uniform_options, size)},
    {"dtype", BALE_TYPED_DTYPE, offsetof(bale_random_uniform_options, dtype)},
    {"seed", BALE_TYPED_OPTIONAL_INTEGER, offsetof(bale_random_uniform_options, seed)},
    {"draw", BALE_TYPED_INTEGER, offsetof(bale_random_uniform_options, draw)},
    {"engine", BALE_TYPED_TEXT, offsetof(bale_random_uniform_options, engine)},
    {.offset = offsetof(bale_random_uniform_options, reserved)}};

bale_status bale_random_uniform(bale_array **result, bale_context *context, bale_error *error) {
    return bale_random_uniform_with(result, context, NULL, error);
}

bale_status bale_random_uniform_with(bale_array **result, bale_context *context,
                                     const bale_random_uniform_options *options,
                                     bale_error *error) {
    const bale_typed_call call = {
        "random.uniform",  1, {result}, .context = context, .fields = random_uniform_fields,
        .options = options};
    return bale_call_typed(&call, error);
}

_Static_assert(sizeof(bale_random_normal_options) == BALE_TYPED_OPTIONS_SIZE, "its size");
static const bale_typed_option random_normal_fields[] = {
    {"loc", BALE_TYPED_DOUBLE, offsetof(bale_random_normal_options, loc)},
    {"scale", BALE_TYPED_OPTIONAL_DOUBLE, offsetof(bale_random_normal_options, scale)},
    {"size", BALE_TYPED_INTEGERS, offsetof(bale_random_normal_options, size)},
    {"dtype", BALE_TYPED_DTYPE, offsetof(bale_random_normal_options, dtype)},
    {"seed", BALE_TYPED_OPTIONAL_INTEGER, offsetof(bale_random_normal_options, seed)},
    {"draw", BALE_TYPED_INTEGER, offsetof(bale_random_normal_options, draw)},
    {"engine", BALE_TYPED_TEXT, offsetof(bale_random_normal_options, engine)},
    {.offset = offsetof(bale_random_normal_options, reserved)}};

bale_status bale_random_normal(bale_array **result, bale_context *context, bale_error *error) {
    return bale_random_normal_with(result, context, NULL, error);
}

bale_status bale_random_normal_with(bale_array **result, bale_context *context,
                                    const bale_random_normal_options *options, bale_error *error) {
    const bale_typed_call call = {
        "random.normal",   1, {result}, .context = context, .fields = random_normal_fields,
        .options = options};
    return bale_call_typed(&call, error);
}

_Static_assert(sizeof(bale_random_exponential_options) == BALE_TYPED_OPTIONS_SIZE, "its size");
static const bale_typed_option random_exponential_fields[] = {
    {"scale", BALE_TYPED_OPTIONAL_DOUBLE, offsetof(bale_random_exponential_options, scale)},
    {"size", BALE_TYPED_INTEGERS, offsetof(bale_random_exponential_options, size)},
    {"dtype", BALE_TYPED_DTYPE, offsetof(bale_random_exponential_options, dtype)},
    {"seed", BALE_TYPED_OPTIONAL_INTEGER, offsetof(bale_random_exponential_options, seed)},
    {"draw", BALE_TYPED_INTEGER, offsetof(bale_random_exponential_options, draw)},
    {"engine", BALE_TYPED_TEXT, offsetof(bale_random_exponential_options, engine)},
    {.offset = offsetof(bale_random_exponential_options, reserved)}};

bale_status bale_random_exponential(bale_array **result, bale_context *context, bale_error *error) {
    return bale_random_exponential_with(result, context, NULL, error);
}

bale_status bale_random_exponential_with(bale_array **result, bale_context *context,
                                         const bale_random_exponential_options *options,
                                         bale_error *error) {
    const bale_typed_call call = {
        "random.exponential", 1, {result}, .context = context, .fields = random_exponential_fields,
        .options = options};
    return bale_call_typed(&call, error);
}

_Static_assert(sizeof(bale_random_lognormal_options) == BALE_TYPED_OPTIONS_SIZE, "its size");
static const bale_typed_option random_lognormal_fields[] = {
    {"mean", BALE_TYPED_DOUBLE, offsetof(bale_random_lognormal_options, mean)},
    {"sigma", BALE_TYPED_OPTIONAL_DOUBLE, offsetof(bale_random_lognormal_options, sigma)},
    {"size", BALE_TYPED_INTEGERS, offsetof(bale_random_lognormal_options, size)},
    {"dtype", BALE_TYPED_DTYPE, offsetof(bale_random_lognormal_options, dtype)},
    {"seed", BALE_TYPED_OPTIONAL_INTEGER, offsetof(bale_random_lognormal_options, seed)},
    {"draw", BALE_TYPED_INTEGER, offsetof(bale_random_lognormal_options, draw)},
    {"engine", BALE_TYPED_TEXT, offsetof(bale_random_lognormal_options, engine)},
    {.offset = offsetof(bale_random_lognormal_options, reserved)}};

bale_status bale_random_lognormal(bale_array **result, bale_context *context, bale_error *error) {
    return bale_random_lognormal_with(result, context, NULL, error);
}

bale_status bale_random_lognormal_with(bale_array **result, bale_context *context,
                                       const bale_random_lognormal_options *options,
                                       bale_error *error) {
    const bale_typed_call call = {
        "random.lognormal", 1, {result}, .context = context, .fields = random_lognormal_fields,
        .options = options};
    return bale_call_typed(&call, error);
}

bale_status bale_random_gamma(bale_array **result, bale_context *context, double shape,
                              bale_error *error) {
    return bale_random_gamma_with(result, context, shape, NULL, error);
}

bale_status bale_random_gamma_with(bale_array **result, bale_context *context, double shape,
                                   const bale_random_gamma_options *options, bale_error *error) {
    const bale_typed_call call = {"random.gamma",
                                  1,
                                  {result},
                                  .context = context,
                                  .parameters = {{"shape", BALE_TYPED_DOUBLE, &shape}},
                                  .fields = random_exponential_fields,
                                  .options = options};
    return bale_call_typed(&call, error);
}

bale_status bale_random_beta(bale_array **result, bale_context *context, double a, double b,
                             bale_error *error) {
    return bale_random_beta_with(result, context, a, b, NULL, error);
}

bale_status bale_random_beta_with(bale_array **result, bale_context *context, double a, double b,
                                  const bale_random_beta_options *options, bale_error *error) {
    const bale_typed_call call = {
        "random.beta",
        1,
        {result},
        .context = context,
        .parameters = {{"a", BALE_TYPED_DOUBLE, &a}, {"b", BALE_TYPED_DOUBLE, &b}},
        .fields = random_random_fields,
        .options = options};
    return bale_call_typed(&call, error);
}

_Static_assert(sizeof(bale_random_bernoulli_options) == BALE_TYPED_OPTIONS_SIZE, "its size");
static const bale_typed_option random_bernoulli_fields[] = {
    {"p", BALE_TYPED_OPTIONAL_DOUBLE, offsetof(bale_random_bernoulli_options, p)},
    {"size", BALE_TYPED_INTEGERS, offsetof(bale_random_bernoulli_options, size)},
    {"seed", BALE_TYPED_OPTIONAL_INTEGER, offsetof(bale_random_bernoulli_options, seed)},
    {"draw", BALE_TYPED_INTEGER, offsetof(bale_random_bernoulli_options, draw)},
    {"engine", BALE_TYPED_TEXT, offsetof(bale_random_bernoulli_options, engine)},
    {.offset = offsetof(bale_random_bernoulli_options, reserved)}};

bale_status bale_random_bernoulli(bale_array **result, bale_context *context, bale_error *error) {
    return bale_random_bernoulli_with(result, context, NULL, error);
}

bale_status bale_random_bernoulli_with(bale_array **result, bale_context *context,
                                       const bale_random_bernoulli_options *options,
                                       bale_error *error) {
    const bale_typed_call call = {
        "random.bernoulli", 1, {result}, .context = context, .fields = random_bernoulli_fields,
        .options = options};
    return bale_call_typed(&call, error);
}

bale_status bale_random_binomial(bale_array **result, bale_context *context, int64_t n, double p,
                                 bale_error *error) {
    return bale_random_binomial_with(result, context, n, p, NULL, error);
}

bale_status bale_random_binomial_with(bale_array **result, bale_context *context, int64_t n,
                                      double p, const bale_random_binomial_options *options,
                                      bale_error *error) {
    const bale_typed_call call = {
        "random.binomial",
        1,
        {result},
        .context = context,
        .parameters = {{"n", BALE_TYPED_INTEGER, &n}, {"p", BALE_TYPED_DOUBLE, &p}},
        .fields = random_random_raw_fields,
        .options = options};
    return bale_call_typed(&call, error);
}

_Static_assert(sizeof(bale_random_poisson_options) == BALE_TYPED_OPTIONS_SIZE, "its size");
static const bale_typed_option random_poisson_fields[] = {
    {"lam", BALE_TYPED_OPTIONAL_DOUBLE, offsetof(bale_random_poisson_options, lam)},
    {"size", BALE_TYPED_INTEGERS, offsetof(bale_random_poisson_options, size)},
    {"seed", BALE_TYPED_OPTIONAL_INTEGER, offsetof(bale_random_poisson_options, seed)},
    {"draw", BALE_TYPED_INTEGER, offsetof(bale_random_poisson_options, draw)},
    {"engine", BALE_TYPED_TEXT, offsetof(bale_random_poisson_options, engine)},
    {.offset = offsetof(bale_random_poisson_options, reserved)}};

bale_status bale_random_poisson(bale_array **result, bale_context *context, bale_error *error) {
    return bale_random_poisson_with(result, context, NULL, error);
}

bale_status bale_random_poisson_with(bale_array **result, bale_context *context,
                                     const bale_random_poisson_options *options,
                                     bale_error *error) {
    const bale_typed_call call = {
        "random.poisson",  1, {result}, .context = context, .fields = random_poisson_fields,
        .options = options};
    return bale_call_typed(&call, error);
}

_Static_assert(sizeof(bale_random_integers_options) == BALE_TYPED_OPTIONS_SIZE, "its size");
static const bale_typed_option random_integers_fields[] = {
    {"high", BALE_TYPED_OPTIONAL_INTEGER, offsetof(bale_random_integers_options, high)},
    {"size", BALE_TYPED_INTEGERS, offsetof(bale_random_integers_options, size)},
    {"dtype", BALE_TYPED_DTYPE, offsetof(bale_random_integers_options, dtype)},
    {"endpoint", BALE_TYPED_BOOL, offsetof(bale_random_integers_options, endpoint)},
    {"seed", BALE_TYPED_OPTIONAL_INTEGER, offsetof(bale_random_integers_options, seed)},
    {"draw", BALE_TYPED_INTEGER, offsetof(bale_random_integers_options, draw)},
    {"engine", BALE_TYPED_TEXT, offsetof(bale_random_integers_options, engine)},
    {.offset = offsetof(bale_random_integers_options, reserved)}};

bale_status bale_random_integers(bale_array **result, bale_context *context, int64_t low,
                                 bale_error *error) {
    return bale_random_integers_with(result, context, low, NULL, error);
}

bale_status bale_random_integers_with(bale_array **result, bale_context *context, int64_t low,
                                      const bale_random_integers_options *options,
                                      bale_error *error) {
    const bale_typed_call call = {"random.integers",
                                  1,
                                  {result},
                                  .context = context,
                                  .parameters = {{"low", BALE_TYPED_INTEGER, &low}},
                                  .fields = random_integers_fields,
                                  .options = options};
    return bale_call_typed(&call, error);
}

bale_status bale_random_ks_test(bale_array **statistic, bale_array **p_value, bale_array *x,
                                bale_array *y, bale_error *error) {
    const bale_typed_call call = {
        "random.ks_test",
        2,
        {statistic, p_value},
        .parameters = {{"x", BALE_TYPED_ARRAY, &x}, {"y", BALE_TYPED_ARRAY, &y}}};
    return bale_call_typed(&call, error);
}
