#include "support.h"

#include <fenv.h>
#include <pthread.h>
#include <sched.h>

static bale_settings fresh_settings(void) {
    bale_context *fresh;
    bale_settings settings;
    OK(bale_context_new(&fresh, NULL, &error));
    bale_context_settings(&settings, fresh);
    bale_context_release(fresh);
    return settings;
}

TEST(threads_follow_the_affinity) {
    cpu_set_t all, one;
    sched_getaffinity(0, sizeof all, &all);
    CPU_ZERO(&one);
    CPU_SET((size_t)sched_getcpu(), &one);
    sched_setaffinity(0, sizeof one, &one);
    unsetenv("BALE_THREADS");
    const int threads = fresh_settings().threads;
    sched_setaffinity(0, sizeof all, &all);
    assert_int_equal(threads, 1);
}

TEST(the_environment_sets_defaults) {
    setenv("BALE_THREADS", "5", 1);
    setenv("BALE_MEMORY", "1.5 GiB", 1);
    setenv("BALE_ISA", "Scalar", 1);
    const bale_settings settings = fresh_settings();
    unsetenv("BALE_THREADS");
    unsetenv("BALE_MEMORY");
    unsetenv("BALE_ISA");
    assert_true(settings.threads == 5 && settings.memory == 3 << 29 &&
                settings.isa == BALE_ISA_SCALAR);
    FAILS(bale_context_configure(context, &(bale_settings){.threads = -1}, &error),
          BALE_ERROR_VALUE, "threads");
}

TEST(sizes_as_people_write_them) {
    const char *same[] = {"2000000", "2MB", "2 mb", "2M", "2e6", "2000kB", "0.002GB"};
    const char *wrong[] = {"", "MB", "-1", "2 MBs", "1,5GB", "nan", "1e30"};
    int64_t bytes;
    for (size_t i = 0; i < COUNT(same); i++) {
        OK(bale_parse_size(&bytes, same[i], &error));
        assert_int_equal(bytes, 2000000);
        FAILS(bale_parse_size(&bytes, wrong[i], &error), BALE_ERROR_VALUE, "not a size");
    }
}

TEST(numbers_are_read_exactly_and_tell_where_they_end) {
    bale_number number;
    assert_string_equal(bale_read_number(&number, " -9223372036854775808,", false), ",");
    assert_true(number.type == BALE_NUMBER_INT && number.i == INT64_MIN);
    assert_string_equal(bale_read_number(&number, "018446744073709551615", false), "");
    assert_true(number.type == BALE_NUMBER_UINT && number.u == UINT64_MAX);
    assert_string_equal(bale_read_number(&number, "18446744073709551616", false), "");
    assert_true(number.type == BALE_NUMBER_HUGE && number.f == 0x1p64);
    assert_string_equal(bale_read_number(&number, "2.5e1x", false), "x");
    assert_true(number.type == BALE_NUMBER_FLOAT && number.f == 25);
    assert_string_equal(bale_read_number(&number, "0x1F", true), "");
    assert_true(number.type == BALE_NUMBER_INT && number.i == 31);
    assert_string_equal(bale_read_number(&number, "0x1F", false), "x1F");
    assert_string_equal(bale_read_number(&number, "0x", true), "x");
    assert_string_equal(bale_read_number(&number, " none", true), " none");
}

typedef struct watcher {
    pthread_t caller;
    double done;
    int reports, checks_left;
    bool orderly;
} watcher;

static void on_progress(void *user, double done) {
    watcher *self = user;
    self->orderly &= pthread_equal(self->caller, pthread_self()) && done >= self->done;
    self->done = done;
    self->reports++;
}

static bool on_cancel(void *user) { return ((watcher *)user)->checks_left-- == 0; }

TEST(progress_rises_to_one_and_cancel_stops) {
    bale_array *a = counting(BALE_FLOAT32, SHAPE(2000, 1000), NULL),
               *anomaly = evaluated("a - a.mean()", a, NULL);
    watcher seen = {pthread_self(), 0, 0, -1, true};
    use_settings((bale_settings){1, .progress = on_progress, .cancel = on_cancel, .user = &seen});
    OK(bale_save(anomaly, "whole.b2nd", NULL, &error));
    assert_true(seen.orderly && seen.done == 1 && seen.reports > 4);
    seen.checks_left = (-1 - seen.checks_left) * 3 / 4;
    FAILS(bale_save(anomaly, "cancelled.b2nd", NULL, &error), BALE_ERROR_CANCELLED, "cancelled");
    assert_int_equal(files_in_folder(), 1);
}

TEST(work_stays_within_the_budget) {
    enum { BUDGET = 8000000 };
    use_settings((bale_settings){4, .memory = BUDGET});
    bale_array *a = counting(BALE_FLOAT64, SHAPE(4, 1000, 1000), &(bale_storage){.path = "a.b2nd"});
    bale_array *b = counting(BALE_FLOAT64, SHAPE(4, 1000, 1000),
                             &(bale_storage){.path = "b.b2nd", .blocks = {3, {4, 100, 20}}});
    meter.peak_bytes = meter.bytes;
    OK(bale_save(evaluated("a - b.mean(axis=0) + b.std(axis=0) * 0", a, b), "c.b2nd", NULL,
                 &error));
    assert_true(value_of("abs(a + b[::-1] - 3e6 - 2 * b[0]).max()", a, b) == 0);
    assert_in_range(meter.peak_bytes, 0, BUDGET - 1);
    assert_int_equal(files_in_folder(), 3);
}

static void *sum_many_times(void *argument) {
    bale_array *total = argument;
    bale_number first, again;
    bool same = bale_item(&first, total, NULL, NULL) == BALE_OK;
    for (int i = 0; same && i < 10; i++)
        same = bale_item(&again, total, NULL, NULL) == BALE_OK && again.u == first.u;
    return same ? argument : NULL;
}

TEST(callers_on_many_threads_share_one_context) {
    bale_array *total = evaluated("sqrt(a - a.min(axis=0)).std()",
                                  counting(BALE_FLOAT64, SHAPE(300, 1000), NULL), NULL);
    use_settings((bale_settings){3, .memory = 2000000});
    pthread_t threads[4];
    for (size_t i = 0; i < COUNT(threads); i++)
        pthread_create(&threads[i], NULL, sum_many_times, total);
    for (size_t i = 0; i < COUNT(threads); i++) {
        void *result;
        pthread_join(threads[i], &result);
        assert_non_null(result);
    }
}

TEST(the_callers_rounding_mode_changes_nothing) {
    bale_array *tenths = evaluated("a / 10", counting(BALE_FLOAT64, SHAPE(1000), NULL), NULL),
               *packed;
    OK(bale_compute(&packed, tenths, NULL, &error));
    fesetround(FE_DOWNWARD);
    const double tenth = value_of("a[1]", kept(packed), NULL);
    const int mode = fegetround();
    fesetround(FE_TONEAREST);
    assert_true(tenth == 0.1 && mode == FE_DOWNWARD);
}

TEST(arrays_of_two_contexts_do_not_mix) {
    bale_context *other;
    bale_array *theirs, *sum;
    OK(bale_context_new(&other, NULL, &error));
    OK(bale_ones(&theirs, other, NULL, SHAPE(2), NULL, &error));
    bale_context_release(other);
    FAILS(bale_apply(&sum, "add",
                     (bale_array *[]){kept(theirs), counting(BALE_INT8, SHAPE(2), NULL)}, 2,
                     &error),
          BALE_ERROR_VALUE, "different contexts");
}

RUN_TESTS(CASE(threads_follow_the_affinity), CASE(the_environment_sets_defaults),
          CASE(sizes_as_people_write_them), CASE(numbers_are_read_exactly_and_tell_where_they_end),
          CASE(progress_rises_to_one_and_cancel_stops), CASE(work_stays_within_the_budget),
          CASE(callers_on_many_threads_share_one_context),
          CASE(the_callers_rounding_mode_changes_nothing), CASE(arrays_of_two_contexts_do_not_mix))
