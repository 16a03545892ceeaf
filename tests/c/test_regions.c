#include "support.h"

static bale_array *mask(void) {
    return evaluated("isin(a, [0, 2, 4, 5, 6, 7, 13])", counting(BALE_INT8, SHAPE(3, 5), NULL),
                     NULL);
}

TEST(label_gives_the_regions_and_their_count) {
    bale_results results;
    OK(bale_call(&results, context, "ndimage.label",
                 &(bale_argument){BALE_ARGUMENT_ARRAY, .array = mask()}, 1, &error));
    assert_int_equal(results.count, 2);
    HOLDS(results.arrays[0], 1, 0, 1, 0, 2, 1, 1, 1, 0, 0, 0, 0, 0, 3, 0);
    HOLDS(results.arrays[1], 3);
    HOLDS(evaluated("ndimage.find_objects(a)", results.arrays[0], NULL), 0, 2, 0, 3, 0, 1, 4, 5, 2,
          3, 3, 4);
    bale_array *values = counting(BALE_FLOAT32, SHAPE(3, 5), NULL), *peaks;
    OK(bale_groupby(&peaks, "max", values, results.arrays[0], 0, &error));
    HOLDS(kept(peaks), 14, 7, 4, 13);
    HOLDS(evaluated("ndimage.mean(a, b, [3, 1])", values, results.arrays[0]), 13, 4);
    bale_results_release(&results);
}

TEST(holes_distances_and_resampling) {
    bale_array *a = counting(BALE_INT16, SHAPE(3, 3), NULL);
    HOLDS(evaluated("ndimage.binary_fill_holes(a % 2)", a, NULL), 0, 1, 0, 1, 1, 1, 0, 1, 0);
    HOLDS(evaluated("ndimage.distance_transform_edt(a[:2, :2], (3, 4))", a, NULL), 0, 4, 3, 5);
    HOLDS(evaluated("ndimage.zoom(a[:, 0] * 1.0, 1.7, order=1)", a, NULL), 0, 1.5, 3, 4.5, 6);
    HOLDS(evaluated("ndimage.shift(a[0], 1, order=0, mode='grid-wrap')", a, NULL), 2, 0, 1);
    HOLDS(evaluated("ndimage.rotate(a, 90, order=1)", a, NULL), 2, 5, 8, 1, 4, 7, 0, 3, 6);
}

/* Each true element of a chessboard is a region, whose label is half its position. */
TEST(a_chessboard_is_labelled_and_measured_within_a_small_budget) {
    enum { BUDGET = 1000000 };
    use_settings((bale_settings){3, .memory = BUDGET});
    bale_array *a = evaluated("arange(501 * 401).reshape(501, 401)", mask(), NULL);
    const long before = meter.bytes;
    meter.peak_bytes = before;
    bale_array *labels = evaluated("ndimage.label(a % 2)[0]", a, NULL);
    assert_true(value_of("all(b == where(a % 2, a // 2 + 1, 0))", a, labels));
    assert_true(value_of("all(groupby(a, b, 'sum')[1:] == arange(1, a.size, 2))", a, labels));
    assert_in_range(meter.peak_bytes - before, 0, BUDGET);
}

TEST(each_failure_of_the_scratch_files_is_reported) {
    use_settings((bale_settings){1, .memory = 1000000});
    bale_array *a = evaluated("arange(151 * 101).reshape(151, 101) % 2", mask(), NULL);
    bale_status status = BALE_ERROR_IO;
    long allowed = 0;
    for (; status != BALE_OK; allowed += 1 + allowed / 8) {
        bale_array *count = NULL;
        meter.io_calls_left = allowed;
        status = bale_evaluate(&count, context, "ndimage.label(a)[0].max()",
                               &(bale_operand){"a", a}, 1, &error);
        meter.io_calls_left = -1;
        if (status == BALE_OK)
            HOLDS(kept(count), 7625);
        assert_true(status == BALE_OK || status == BALE_ERROR_IO);
    }
    assert_true(allowed > 10);
}

TEST(each_failed_allocation_is_reported_and_leaks_nothing) {
    use_settings((bale_settings){1});
    bale_array *a = mask();
    fail_each_allocation("groupby(a, 2 * ndimage.label(a, ones((3, 3)))[0], 'var')", a);
    fail_each_allocation("ndimage.center_of_mass(a, a * 9999999, [0, 9999999])", a);
    fail_each_allocation("ndimage.find_objects(ndimage.binary_fill_holes(a))", a);
    fail_each_allocation("ndimage.zoom(ndimage.distance_transform_edt(a), 2, order=1).all() + 0",
                         a);
}

RUN_TESTS(CASE(label_gives_the_regions_and_their_count), CASE(holes_distances_and_resampling),
          CASE(a_chessboard_is_labelled_and_measured_within_a_small_budget),
          CASE(each_failure_of_the_scratch_files_is_reported),
          CASE(each_failed_allocation_is_reported_and_leaks_nothing))
