/* The statistics of blocks answer reductions, and spare comparisons the blocks that they settle. */
#include "support.h"

enum { ROWS = 300, COLUMNS = 300, ITEMS = ROWS * COLUMNS };

/* Of the numbers from 0 on, with blocks that overhang both the chunks and the array. */
static bale_array *numbers_in(const char *path) {
    return counting(BALE_FLOAT64, SHAPE(ROWS, COLUMNS),
                    &(bale_storage){.codec = BALE_CODEC_NONE,
                                    .path = path,
                                    .no_sync = path != NULL,
                                    .chunks = {2, {90, 300}},
                                    .blocks = {2, {20, 128}}});
}

static const struct {
    const char *text;
    double value;
} queries[] = {
    {"sum(a)", (ITEMS - 1.0) * ITEMS / 2},
    {"nanmean(a)", (ITEMS - 1.0) / 2},
    {"ptp(a)", ITEMS - 1},
    {"count_nonzero(a)", ITEMS - 1},
    {"sum(isnan(a))", 0},
    {"max(-2 * a + 1)", 1},
    {"argmax(a)", ITEMS - 1},
    {"min(a[7:, 3:])", 7 * COLUMNS + 3},
    {"sum(a >= 89990)", 10},
    {"sum(where((a > 100) & (a < 103), a, 0))", 203},
    {"sum(flatnonzero(a > 89997))", 89998 + 89999},
    {"sum(a[a < 3])", 3},
};

static bale_status answer(double *value, const char *text, bale_array *a) {
    bale_array *lazy = NULL;
    bale_number number = {0};
    bale_status status = bale_evaluate(&lazy, context, text, &(bale_operand){"a", a}, 1, &error);
    if (status == BALE_OK)
        status = bale_item(&number, lazy, NULL, &error);
    bale_release(lazy);
    *value = bale_number_value(number);
    return status;
}

TEST(a_query_that_runs_out_of_memory_leaves_the_statistics_right) {
    use_settings((bale_settings){.threads = 1});
    for (size_t i = 0; i < COUNT(queries); i++) {
        bale_array *a = numbers_in(NULL);
        double value;
        bale_status status = BALE_ERROR_MEMORY;
        for (long successes = 0; status == BALE_ERROR_MEMORY; successes++) {
            meter.allocations_left = successes;
            status = answer(&value, queries[i].text, a);
            meter.allocations_left = -1;
        }
        OK(status);
        assert_true(value == queries[i].value);
        assert_true(value_of(queries[i].text, a, NULL) == queries[i].value);
    }
}

TEST(a_query_of_a_file_reads_little_of_it_and_reports_each_failed_read) {
    use_settings((bale_settings){.threads = 1});
    bale_array *a = numbers_in("numbers.bale");
    long before = meter.bytes_read;
    assert_true(value_of("sum(a % 2)", a, NULL) == ITEMS / 2.0);
    const long scan = meter.bytes_read - before;
    for (size_t i = 0; i < COUNT(queries); i++) {
        double value;
        bale_status status = BALE_ERROR_IO;
        for (long successes = 0; status == BALE_ERROR_IO; successes++) {
            before = meter.bytes_read;
            meter.io_calls_left = successes;
            status = answer(&value, queries[i].text, a);
            meter.io_calls_left = -1;
        }
        OK(status);
        assert_true(value == queries[i].value);
        assert_in_range(meter.bytes_read - before, 0, scan / 4);
    }
}

RUN_TESTS(CASE(a_query_that_runs_out_of_memory_leaves_the_statistics_right),
          CASE(a_query_of_a_file_reads_little_of_it_and_reports_each_failed_read))
