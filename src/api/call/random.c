/* The functions of `random`. They have no state: a generator is a seed and a count of its draws. */
#include "ops/random/random.h"

#include "api/call/call.h"
#include "base/number.h"
#include "base/os/os.h"
#include "ops/barrier.h"

#include <errno.h>
#include <float.h>

/* NumPy's limit, which keeps a count within int64. */
#define MOST_LAM 9.223372006484771e18

uint64_t bale_get_seed(bale_invocation *call) {
    uint64_t seed = 0;
    if (!bale_is_given(call, "seed")) {
        if (bale_os_random(&seed, sizeof seed) != 0)
            BALE_REFUSE(call->in, BALE_ERROR_IO, "the system gives no entropy (errno %d)", errno);
        return seed;
    }
    const bale_number number = bale_get_number(call, "seed");
    if (number.type == BALE_NUMBER_FLOAT || number.type == BALE_NUMBER_COMPLEX)
        BALE_REFUSE(call->in, BALE_ERROR_TYPE, "'seed' must be an integer");
    if (bale_number_outside(number, BALE_UINT64))
        BALE_REFUSE(call->in, BALE_ERROR_VALUE, "'seed' must be from 0 to 2**64 - 1");
    return bale_build_ok(call->in) ? (uint64_t)bale_number_integer(number) : 0;
}

static bale_random_stream get_stream(bale_invocation *call) {
    static const char *const engines[] = {"philox", "mrg32k3a"};
    bale_builder *in = call->in;
    const bale_random_engine engine =
        (bale_random_engine)bale_get_choice(call, "engine", engines, 2);
    const int64_t draw = bale_get_integer(call, "draw");
    bale_random_stream stream = {0};
    if (draw < 0 || draw > BALE_MAX_DRAW) {
        BALE_REFUSE(in, BALE_ERROR_VALUE, "'draw' must be from 0 to 2**48 - 1");
    } else if (bale_parameter(call, "seed")->type != BALE_ARGUMENT_LIST) {
        bale_stream_from_seed(&stream, engine, bale_get_seed(call), (uint64_t)draw);
    } else {
        int64_t count;
        const int64_t *state = bale_get_integers(&count, call, "seed");
        if (engine != BALE_ENGINE_MRG32K3A || count != BALE_MRG_WORDS)
            BALE_REFUSE(in, BALE_ERROR_VALUE, "'seed' must be one integer, or six for mrg32k3a");
        (void)BALE_STEP(in, bale_stream_from_state(&stream, state, (uint64_t)draw, in->error));
    }
    return stream;
}

/* `size`, which the parameters must broadcast to; or else their own shape. */
static bale_extents get_shape(bale_invocation *call, bale_array *first, bale_array *second) {
    const bool given = bale_is_given(call, "size");
    const bale_extents size = given ? bale_get_extents(call, "size") : (bale_extents){0};
    bale_extents shape = {0};
    (void)BALE_STEP(call->in, bale_shape_make(&shape, size.ndim, size.length, 8, call->in->error));
    if (first && (!bale_shape_broadcast(&shape, &first->shape) ||
                  !bale_shape_broadcast(&shape, &second->shape) ||
                  (given && !bale_shape_equal(&shape, &size))))
        BALE_REFUSE(call->in, BALE_ERROR_VALUE,
                    "parameters of the shapes %s and %s do not broadcast to %s",
                    bale_format_shape(&first->shape).text, bale_format_shape(&second->shape).text,
                    given ? bale_format_shape(&size).text : "one shape");
    return shape;
}

static const bale_dtype *get_float_dtype(bale_invocation *call) {
    const bale_dtype *dtype = bale_get_dtype(call, "dtype");
    if (dtype && dtype != BALE_FLOAT32 && dtype != BALE_FLOAT64)
        BALE_REFUSE(call->in, BALE_ERROR_TYPE, "the dtype must be float32 or float64, not %s",
                    dtype->name);
    return dtype ? dtype : BALE_FLOAT64;
}

static bool is_within(bale_builder *in, bale_array *array, bale_number least, bale_number most) {
    return bale_build_holds(
        in, BALE_BINARY(in, logical_and,
                        BALE_BINARY(in, greater_equal, array, bale_build_number(in, least)),
                        BALE_BINARY(in, less_equal, array, bale_build_number(in, most))));
}

typedef struct domain {
    double least, most;
    const char *words;
} domain;

static const domain finite_numbers = {-DBL_MAX, DBL_MAX, "finite"},
                    sizes = {0, DBL_MAX, "finite and not negative"},
                    positives = {DBL_TRUE_MIN, DBL_MAX, "finite and positive"},
                    chances = {0, 1, "from 0 to 1"}, means = {0, MOST_LAM, "from 0 to 9.2e18"};

/* The parameter at `place`, as float64. */
static bale_array *get_real(bale_invocation *call, int place, const domain *allowed) {
    bale_builder *in = call->in;
    const bale_argument *argument = &call->parameters[place];
    bale_array *array = bale_as_operand(in, argument);
    if (!bale_is_real(array->dtype))
        return BALE_REFUSE(in, BALE_ERROR_TYPE, "'%s' must be real", argument->name);
    array = bale_build_cast(in, array, BALE_FLOAT64);
    if (!is_within(in, array, bale_float(allowed->least), bale_float(allowed->most)))
        return BALE_REFUSE(in, BALE_ERROR_VALUE, "'%s' must be %s", argument->name, allowed->words);
    return array;
}

static bale_array *get_whole(bale_invocation *call, const char *name) {
    bale_array *array = bale_get_array(call, name);
    if (!bale_is_integer(array->dtype) && array->dtype != BALE_BOOL)
        return BALE_REFUSE(call->in, BALE_ERROR_TYPE, "'%s' must be an integer", name);
    return array->dtype == BALE_UINT64 ? array : bale_build_cast(call->in, array, BALE_INT64);
}

static bale_array *variates(bale_invocation *call, bale_variate variate, const bale_dtype *dtype,
                            bale_array *first, bale_array *second) {
    const bale_random_stream stream = get_stream(call);
    const bale_extents shape = get_shape(call, first, second);
    return bale_build_variates(call->in, &stream, variate, dtype, &shape);
}

static bale_array *samples(bale_invocation *call, const bale_sampler *sampler,
                           const bale_dtype *dtype, bale_array *first, bale_array *second) {
    const bale_random_stream stream = get_stream(call);
    const bale_extents shape = get_shape(call, first, second);
    return bale_build_samples(call->in, &stream, sampler, (bale_array *[]){first, second}, dtype,
                              &shape);
}

static bale_array *real_samples(bale_invocation *call, const bale_sampler *sampler,
                                const domain *first, const domain *second) {
    bale_array *parameter = get_real(call, 0, first);
    bale_array *values = samples(call, sampler, BALE_FLOAT64, parameter, get_real(call, 1, second));
    return bale_build_cast(call->in, values, get_float_dtype(call));
}

static bale_array *raw(bale_invocation *call) {
    return variates(call, BALE_VARIATE_UNIFORM, BALE_UINT32, NULL, NULL);
}

static bale_array *standard(bale_invocation *call) {
    return variates(call, (bale_variate)call->entry->variant, get_float_dtype(call), NULL, NULL);
}

/* `offset`, which may be null, plus `scale` times the entry's variate. */
static bale_array *stretched(bale_invocation *call, bale_array *offset, bale_array *scale) {
    bale_builder *in = call->in;
    const bale_dtype *dtype = get_float_dtype(call);
    bale_array *values =
        variates(call, (bale_variate)call->entry->variant, dtype, offset ? offset : scale, scale);
    scale = bale_build_cast(in, scale, dtype);
    offset = offset ? bale_build_cast(in, offset, dtype) : NULL;
    if (dtype == BALE_FLOAT32 &&
        !bale_build_holds(in, BALE_BINARY(in, logical_and, BALE_UNARY(in, isfinite, scale),
                                          BALE_UNARY(in, isfinite, offset ? offset : scale))))
        return BALE_REFUSE(in, BALE_ERROR_OVERFLOW, "a parameter is too large for float32");
    values = BALE_BINARY(in, multiply, values, scale);
    return offset ? BALE_BINARY(in, add, values, offset) : values;
}

static bale_array *uniform(bale_invocation *call) {
    bale_builder *in = call->in;
    bale_array *low = get_real(call, 0, &finite_numbers);
    bale_array *range = BALE_BINARY(in, subtract, get_real(call, 1, &finite_numbers), low);
    if (!bale_build_holds(in, BALE_WITH(in, greater_equal, range, 0)))
        return BALE_REFUSE(in, BALE_ERROR_VALUE, "'high' must not be less than 'low'");
    if (!bale_build_holds(in, BALE_UNARY(in, isfinite, range)))
        return BALE_REFUSE(in, BALE_ERROR_OVERFLOW, "high - low is too large for float64");
    return stretched(call, low, range);
}

static bale_array *normal(bale_invocation *call) {
    bale_array *loc = get_real(call, 0, &finite_numbers);
    return stretched(call, loc, get_real(call, 1, &sizes));
}

static bale_array *exponential(bale_invocation *call) {
    return stretched(call, NULL, get_real(call, 0, &sizes));
}

static bale_array *lognormal(bale_invocation *call) {
    return real_samples(call, &bale_lognormal_sampler, &finite_numbers, &sizes);
}

static bale_array *scaled_gamma(bale_invocation *call) {
    return real_samples(call, &bale_gamma_sampler, &sizes, &sizes);
}

static bale_array *beta(bale_invocation *call) {
    return real_samples(call, &bale_beta_sampler, &positives, &positives);
}

static bale_array *bernoulli(bale_invocation *call) {
    bale_array *p = get_real(call, 0, &chances);
    return BALE_BINARY(call->in, less, variates(call, BALE_VARIATE_UNIFORM, BALE_FLOAT64, p, p), p);
}

static bale_array *binomial(bale_invocation *call) {
    bale_builder *in = call->in;
    bale_array *n = get_whole(call, "n");
    if (!is_within(in, n, bale_int(0), bale_int(INT64_MAX)))
        return BALE_REFUSE(in, BALE_ERROR_VALUE, "'n' must be from 0 to 2**63 - 1");
    return samples(call, &bale_binomial_sampler, BALE_INT64, n, get_real(call, 1, &chances));
}

static bale_array *poisson(bale_invocation *call) {
    bale_array *lam = get_real(call, 0, &means);
    return samples(call, &bale_poisson_sampler, BALE_INT64, lam, lam);
}

/* The greatest integer that may come. A plain bound can be 2**64, which no array holds. */
static bale_array *get_greatest(bale_invocation *call, const char *name) {
    bale_builder *in = call->in;
    const bale_argument *bound = bale_parameter(call, name);
    const bool open = !bale_get_flag(call, "endpoint");
    if (open && bound->type == BALE_ARGUMENT_NUMBER && bound->number.type == BALE_NUMBER_HUGE &&
        bale_number_value(bound->number) == 0x1p64)
        return bale_build_full(in, BALE_UINT64, &(bale_extents){0},
                               bale_number_from_integer(UINT64_MAX));
    bale_array *high = get_whole(call, name), *greatest = BALE_WITH(in, subtract, high, open);
    if (!bale_build_holds(in, BALE_BINARY(in, less_equal, greatest, high)))
        return BALE_REFUSE(in, BALE_ERROR_VALUE, "there is no integer from 'low' to 'high'");
    return greatest;
}

static bale_array *integers(bale_invocation *call) {
    bale_builder *in = call->in;
    const bale_dtype *dtype = bale_get_dtype(call, "dtype");
    dtype = dtype ? dtype : BALE_INT64;
    if (!bale_is_integer(dtype) && dtype != BALE_BOOL)
        return BALE_REFUSE(in, BALE_ERROR_TYPE, "the dtype must be an integer, not %s",
                           dtype->name);
    const bool from_zero = !bale_is_given(call, "high"), is_signed = dtype->kind == 'i';
    bale_array *least = from_zero ? bale_build_full(in, BALE_INT64, &(bale_extents){0}, bale_int(0))
                                  : get_whole(call, "low"),
               *greatest = get_greatest(call, from_zero ? "low" : "high");
    if (!bale_build_holds(in, BALE_BINARY(in, less_equal, least, greatest)))
        return BALE_REFUSE(in, BALE_ERROR_VALUE, "there is no integer from 'low' to 'high'");
    const bale_int128 end = (bale_int128)1
                            << (dtype == BALE_BOOL ? 1 : 8 * dtype->size - is_signed);
    const bale_number bottom = bale_number_from_integer(is_signed ? -end : 0),
                      top = bale_number_from_integer(end - 1);
    if (!is_within(in, least, bottom, top) || !is_within(in, greatest, bottom, top))
        return BALE_REFUSE(in, BALE_ERROR_VALUE, "'low' or 'high' is out of bounds for %s",
                           dtype->name);
    return bale_build_cast(in, samples(call, &bale_integer_sampler, BALE_INT64, least, greatest),
                           dtype);
}

static bale_array *ks_test(bale_invocation *call) {
    bale_builder *in = call->in;
    bale_array *x = bale_get_array(call, NULL);
    const bale_ks_result result = bale_build_ks_test(in, x, bale_get_array(call, "y"));
    const bale_extents single = {0};
    bale_expect(call, 2);
    bale_give(call, bale_build_full(in, BALE_FLOAT64, &single, bale_float(result.statistic)));
    bale_give(call, bale_build_full(in, BALE_FLOAT64, &single, bale_float(result.pvalue)));
    return NULL;
}

#define STREAM ", *, seed=None, draw=0, engine='philox'"
#define FLOATS "size=None, dtype='float64'" STREAM

const bale_entry bale_random_entries[] = {
    {{"random.random_raw", "size=None" STREAM, "The engine's own 32-bit words."},
     BALE_ALL_KINDS(DENSIFY),
     raw},
    {{"random.random", FLOATS, "Uniform numbers from 0 to just below 1."},
     BALE_ALL_KINDS(DENSIFY),
     standard,
     BALE_VARIATE_UNIFORM},
    {{"random.standard_normal", FLOATS, "Normal numbers of mean 0 and variance 1."},
     BALE_ALL_KINDS(DENSIFY),
     standard,
     BALE_VARIATE_NORMAL},
    {{"random.uniform", "low=0.0, high=1.0, " FLOATS, "Uniform numbers from `low` to `high`."},
     BALE_ALL_KINDS(DENSIFY),
     uniform,
     BALE_VARIATE_UNIFORM},
    {{"random.normal", "loc=0.0, scale=1.0, " FLOATS, "Normal numbers."},
     BALE_ALL_KINDS(DENSIFY),
     normal,
     BALE_VARIATE_NORMAL},
    {{"random.exponential", "scale=1.0, " FLOATS, "Exponential numbers of mean `scale`."},
     BALE_ALL_KINDS(DENSIFY),
     exponential,
     BALE_VARIATE_EXPONENTIAL},
    {{"random.lognormal", "mean=0.0, sigma=1.0, " FLOATS, "Numbers whose logarithms are normal."},
     BALE_ALL_KINDS(DENSIFY),
     lognormal},
    {{"random.gamma", "shape, scale=1.0, " FLOATS, "Numbers of the gamma distribution."},
     BALE_ALL_KINDS(DENSIFY),
     scaled_gamma},
    {{"random.beta", "a, b, " FLOATS, "Numbers of the beta distribution."},
     BALE_ALL_KINDS(DENSIFY),
     beta},
    {{"random.bernoulli", "p=0.5, size=None" STREAM, "Bools that are true with probability `p`."},
     BALE_ALL_KINDS(DENSIFY),
     bernoulli},
    {{"random.binomial", "n, p, size=None" STREAM, "The successes in `n` trials."},
     BALE_ALL_KINDS(DENSIFY),
     binomial},
    {{"random.poisson", "lam=1.0, size=None" STREAM, "Poisson counts of mean `lam`."},
     BALE_ALL_KINDS(DENSIFY),
     poisson},
    {{"random.integers", "low, high=None, size=None, dtype='int64', endpoint=False" STREAM,
      "Uniform integers from `low` to just below `high`, or from 0 to just below `low`."},
     BALE_ALL_KINDS(DENSIFY),
     integers},
    {{"random.ks_test", "x, y, /",
      "The statistic and the p-value of the two-sided Kolmogorov-Smirnov test of two samples."},
     BALE_ALL_KINDS(DENSIFY),
     ks_test},
    {{NULL}}};
