#include "support.h"

#include <math.h>

enum { SIZE = 100000 };

static bool is_kept(bale_array *array) {
    bale_plan plan;
    OK(bale_explain(&plan, &array, NULL, 1, &error));
    return strstr(plan.text, "a kept result");
}

/* Replaces `*x` by a formula of it, so that no handle has the former one. */
static void advance(bale_array **x, const char *name, bale_array *operand) {
    bale_array *next;
    OK(bale_apply(&next, name, (bale_array *[]){*x, operand}, 2, &error));
    bale_release(*x);
    *x = next;
}

static double sum_of(bale_array *array) {
    bale_array *sum;
    bale_number value;
    OK(bale_reduce(&sum, "sum", array, NULL, &error));
    OK(bale_item(&value, sum, NULL, &error));
    bale_release(sum);
    return value.f;
}

static const double counted = SIZE * (SIZE - 1.0) / 2;

TEST(a_loop_stops_reading_its_source) {
    bale_array *source = counting(BALE_FLOAT64, SHAPE(SIZE), &(bale_storage){.path = "a.npy"});
    bale_array *x = bale_retain(source), *one = evaluated("1.0", source, NULL);
    const long before = meter.bytes_read;
    for (int step = 1; step <= 40; step++) {
        advance(&x, "add", one);
        assert_true(sum_of(x) == counted + (double)step * SIZE);
    }
    assert_true(meter.bytes_read - before <= 4L * SIZE * 8);
    bale_release(x);
}

TEST(a_mean_is_computed_once_and_closes_its_file) {
    bale_array *file, *mean;
    bale_close(counting(BALE_FLOAT64, SHAPE(SIZE), &(bale_storage){.path = "a.npy"}));
    OK(bale_open(&file, context, "a.npy", NULL, &error));
    OK(bale_reduce(&mean, "mean", file, NULL, &error));
    bale_release(file);
    assert_true(meter.open_files == 1 && !is_kept(kept(mean)));
    HOLDS(mean, counted / SIZE);
    assert_int_equal(meter.open_files, 0);
    HOLDS(mean, counted / SIZE);
}

TEST(what_exceeds_the_budget_is_kept_in_a_file_unless_that_fails) {
    bale_array *source = counting(BALE_FLOAT64, SHAPE(SIZE), NULL);
    use_settings((bale_settings){.memory = 2 << 20});
    for (int fails = 0; fails < 2; fails++) {
        bale_array *sorted = evaluated("sort(-a)", source, NULL);
        bale_array *deep = bale_retain(fails ? source : sorted);
        for (int step = 0; step < 60; step++)
            advance(&deep, "maximum", deep);
        for (int time = 0; time < 20; time++) {
            meter.io_calls_left = fails ? 0 : -1;
            assert_true(sum_of(deep) == (fails ? counted : -counted));
        }
        meter.io_calls_left = -1;
        assert_true(is_kept(deep) == !fails);
        bale_release(deep);
    }
}

TEST(an_update_of_a_lazy_array_reads_nothing) {
    bale_array *source = counting(BALE_FLOAT64, SHAPE(SIZE), &(bale_storage){.path = "a.npy"});
    bale_array *x = evaluated("a * 2", source, NULL), *earlier = evaluated("a + 0", x, NULL);
    const long before = meter.bytes_read;
    OK(bale_update(x, "add", source, &error));
    assert_int_equal(meter.bytes_read, before);
    assert_true(sum_of(x) == 3 * counted && sum_of(earlier) == 2 * counted);
}

static int64_t memory_in_use(void) {
    bale_usage usage;
    bale_context_usage(&usage, context, false);
    return usage.now;
}

TEST(unread_maxima_let_go_of_their_sources) {
    enum { STEPS = 40 };
    use_settings((bale_settings){.memory = 8 << 20});
    bale_array *source = evaluated("sqrt(a)", counting(BALE_FLOAT64, SHAPE(SIZE), NULL), NULL);
    bale_array *maxima[STEPS];
    const int64_t before = memory_in_use();
    for (int step = 0; step < STEPS; step++) {
        bale_array *copy;
        OK(bale_compute(&copy, source, NULL, &error));
        OK(bale_reduce(&maxima[step], "max", copy, NULL, &error));
        bale_release(copy);
    }
    assert_true(memory_in_use() - before < 8L * SIZE * 8);
    for (int step = 0; step < STEPS; step++)
        HOLDS(kept(maxima[step]), sqrt(SIZE - 1));
}

TEST(a_tiny_state_holds_few_of_its_steps) {
    bale_array *x = bale_retain(counting(BALE_FLOAT64, SHAPE(3), NULL));
    bale_array *one = evaluated("1.0", x, NULL);
    const int64_t before = memory_in_use();
    for (int step = 0; step < 5000; step++)
        advance(&x, "add", one);
    assert_true(memory_in_use() - before < 500000);
    HOLDS(kept(x), 5000, 5001, 5002);
}

RUN_TESTS(CASE(unread_maxima_let_go_of_their_sources), CASE(a_tiny_state_holds_few_of_its_steps),
          CASE(a_loop_stops_reading_its_source), CASE(a_mean_is_computed_once_and_closes_its_file),
          CASE(what_exceeds_the_budget_is_kept_in_a_file_unless_that_fails),
          CASE(an_update_of_a_lazy_array_reads_nothing))
