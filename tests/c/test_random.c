#include "support.h"

#include <math.h>

static bale_array *drawn(const char *text) {
    bale_array *result;
    OK(bale_evaluate(&result, context, text, NULL, 0, &error));
    return kept(result);
}

TEST(the_engines_give_their_published_words) {
    const bale_argument arguments[] = {{BALE_ARGUMENT_NUMBER, .number = bale_int(4)},
                                       {BALE_ARGUMENT_NUMBER, "seed", .number = bale_int(0)}};
    bale_results results;
    OK(bale_call(&results, context, "random.random_raw", arguments, 2, &error));
    HOLDS(results.arrays[0], 0x6627E8D5, 0xE169C58D, 0xBC57AC4C, 0x9B00DBD8);
    bale_results_release(&results);
    bale_array *words = drawn(
        "random.random_raw(1, seed=[12345, 12345, 12345, 12345, 12345, 12345], engine='mrg32k3a')");
    assert_true(fabs(value_of("a[0] / 4294967088", words, NULL) - 0.1270111220465771) < 1e-15);
}

TEST(each_distribution_has_its_mean_and_variance_in_any_order_of_reading) {
    const struct {
        const char *text;
        double mean, variance;
    } cases[] = {
        {"random.uniform(1, 4, (300, 101), 'float32', seed=1)", 2.5, 0.75},
        {"random.normal(-1, 3, (300, 101), seed=2, engine='mrg32k3a')", -1, 9},
        {"random.exponential(2, (300, 101), seed=3)", 2, 4},
        {"random.gamma(0.5 + 0 * arange(101), 2, (300, 101), seed=4)", 1, 2},
        {"random.beta(2, 2, (300, 101), seed=5)", 0.5, 0.05},
        {"random.poisson(40, (300, 101), seed=6)", 40, 40},
        {"random.binomial(100, 0.8, (300, 101), seed=7)", 80, 16},
        {"random.integers(-2, 3, (300, 101), 'int8', seed=8)", 0, 2},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        bale_array *x = drawn(cases[i].text), *stored;
        use_settings((bale_settings){3});
        assert_true(fabs(value_of("a.mean()", x, NULL) - cases[i].mean) <
                    4 * sqrt(cases[i].variance / 30300));
        assert_true(fabs(value_of("a.var()", x, NULL) / cases[i].variance - 1) < 0.1);
        OK(bale_compute(&stored, x, NULL, &error));
        use_settings((bale_settings){1, BALE_ISA_SCALAR});
        assert_true(value_of("array_equal(a.T[::-3, 5:], b.T[::-3, 5:])", x, kept(stored)));
    }
}

/* Of the 20 orders of two samples of three, two keep them wholly apart. */
TEST(the_ks_test_of_separate_samples) {
    HOLDS(drawn("random.ks_test([1, 2, 3], [4, 5, 6])[0]"), 1);
    assert_true(fabs(value_of("a", drawn("random.ks_test([1, 2, 3], [4, 5, 6])[1]"), NULL) - 0.1) <
                1e-15);
}

TEST(a_bad_parameter_is_named) {
    bale_array *result;
    FAILS(bale_evaluate(&result, context, "random.normal(0, -1)", NULL, 0, &error),
          BALE_ERROR_VALUE, "'scale' must be");
}

RUN_TESTS(CASE(the_engines_give_their_published_words),
          CASE(each_distribution_has_its_mean_and_variance_in_any_order_of_reading),
          CASE(the_ks_test_of_separate_samples), CASE(a_bad_parameter_is_named))
