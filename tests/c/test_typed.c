/* The typed functions. tests/python/test_typed_calls.py calls every one, with every option. */
#include "support.h"

static bale_array *made;

/* The call writes to `made`. */
#define RESULT(call) (OK(call), kept(made))

TEST(required_parameters_come_by_position) {
    bale_array *a = counting(BALE_FLOAT64, SHAPE(2, 2), NULL);
    HOLDS(RESULT(bale_matmul(&made, a, a, &error)), 2, 3, 6, 11);
    bale_array *negated = RESULT(bale_negative(&made, a, &error));
    HOLDS(RESULT(bale_sort(&made, negated, -1, &error)), -1, 0, -3, -2);
    HOLDS(RESULT(bale_quantile(&made, a, BALE_DOUBLES(0.5, 1), &error)), 1.5, 3);
    HOLDS(RESULT(bale_hstack(&made, BALE_ARRAYS(a, negated), &error)), 0, 1, 0, -1, 2, 3, -2, -3);
    HOLDS(RESULT(bale_einsum(&made, "ij,ij->i", BALE_ARRAYS(a, a), &error)), 1, 13);
    HOLDS(RESULT(bale_identity(&made, context, 2, &error)), 1, 0, 0, 1);
}

TEST(a_zeroed_option_has_its_default) {
    bale_array *a = counting(BALE_INT32, SHAPE(2, 3), NULL);
    HOLDS(RESULT(bale_sum_with(&made, a, &(bale_sum_options){0}, &error)), 15);
    HOLDS(RESULT(bale_sum_with(&made, a, &(bale_sum_options){BALE_INTEGERS(0)}, &error)), 3, 5, 7);
    HOLDS(RESULT(bale_diff_with(&made, a, 0, &(bale_diff_options){0}, &error)), 3, 3, 3);
    HOLDS(RESULT(bale_diff_with(&made, a, 0, &(bale_diff_options){.n = BALE_GIVEN(0)}, &error)), 0,
          1, 2, 3, 4, 5);
}

TEST(outputs_that_are_not_wanted_may_be_null) {
    bale_array *a = counting(BALE_FLOAT64, SHAPE(2, 1), NULL), *q = a;
    HOLDS(RESULT(bale_linalg_svd(NULL, &made, NULL, a, &error)), 1);
    HOLDS(RESULT(bale_linalg_qr_with(&q, &made, a, &(bale_linalg_qr_options){"r"}, &error)), -1);
    assert_null(q);
    bale_results results;
    OK(bale_nonzero(&results, a, &error));
    assert_int_equal(results.count, 2);
    HOLDS(results.arrays[0], 1);
    bale_results_release(&results);
}

TEST(other_kinds_are_made_and_taken_apart) {
    bale_array *a = counting(BALE_INT64, SHAPE(3), NULL);
    bale_array *rows = RESULT(
        bale_ragged_array_with(&made, a, &(bale_ragged_array_options){.lengths = a}, &error));
    HOLDS(RESULT(bale_row_lengths(&made, rows, &error)), 0, 1, 2);
    HOLDS(RESULT(bale_to_dense_with(&made, rows, &(bale_to_dense_options){.width = BALE_GIVEN(2)},
                                    &error)),
          0, 0, 0, 0, 1, 2);
    HOLDS(RESULT(bale_composite_part(&made, rows, "offsets", &error)), 0, 0, 1, 3);
    bale_results coords;
    OK(bale_sparse_coords(&coords, RESULT(bale_sparse_array(&made, a, &error)), &error));
    HOLDS(coords.arrays[0], 1, 2);
    bale_results_release(&coords);
}

TEST(pad_takes_the_options_of_its_mode) {
    bale_array *a = counting(BALE_INT64, SHAPE(3), NULL), *one = evaluated("a[1]", a, NULL);
    const bale_pad_options modes[] = {{"linear_ramp", .end_values = one},
                                      {"maximum", .stat_length = one},
                                      {"reflect", .reflect_type = "odd"}};
    HOLDS(RESULT(bale_pad_with(&made, a, one, &modes[0], &error)), 1, 0, 1, 2, 1);
    HOLDS(RESULT(bale_pad_with(&made, a, one, &modes[1], &error)), 0, 0, 1, 2, 2);
    HOLDS(RESULT(bale_pad_with(&made, a, one, &modes[2], &error)), -1, 0, 1, 2, 3);
}

TEST(wrong_calls_are_refused_by_name) {
    bale_array *a = counting(BALE_FLOAT64, SHAPE(2, 3), NULL);
    made = a;
    FAILS(bale_matmul(&made, a, a, &error), BALE_ERROR_VALUE, "matmul");
    assert_null(made);
    FAILS(bale_matmul(&made, a, NULL, &error), BALE_ERROR_TYPE, "'x2' must be an array");
    FAILS(bale_sqrt(&made, NULL, &error), BALE_ERROR_VALUE, "sqrt: it got no array");
    FAILS(bale_sqrt(NULL, a, &error), BALE_ERROR_VALUE, "its output is null");
    FAILS(bale_tile(&made, a, (bale_integers){NULL, 2}, &error), BALE_ERROR_VALUE, "its items");
    FAILS(bale_sum_with(&made, a, &(bale_sum_options){.reserved[3] = 1}, &error),
          BALE_ERROR_UNSUPPORTED, "`reserved`");
    const bale_linalg_norm_options both = {.ord = BALE_GIVEN(1), .ord_name = "fro"};
    FAILS(bale_linalg_norm_with(&made, a, &both, &error), BALE_ERROR_TYPE, "'ord' twice");
}

TEST(each_failed_allocation_is_an_error_and_no_leak) {
    bale_array *a = counting(BALE_FLOAT64, SHAPE(2, 3), NULL);
    for (long call = 0, failed = true; failed; call++) {
        meter.allocations_left = call;
        const bale_status status = bale_einsum(&made, "ij,ij->i", BALE_ARRAYS(a, a), &error);
        failed = atomic_exchange(&meter.allocations_left, -1) < 0;
        assert_true(status == BALE_OK || (failed && status == BALE_ERROR_MEMORY));
        bale_release(made);
    }
}

TEST(room_that_is_in_use_is_found_in_any_item_of_any_list) {
    bale_array *a = counting(BALE_INT32, SHAPE(2, 2), NULL), *view;
    bale_results results;
    bale_argument axes[] = {{BALE_ARGUMENT_NUMBER, .number = bale_int(0)},
                            {BALE_ARGUMENT_NUMBER, .number = bale_int(1), .reserved = {1}}};
    const bale_argument arguments[] = {{BALE_ARGUMENT_ARRAY, .array = a},
                                       {BALE_ARGUMENT_LIST, .items = axes, .count = 2}};
    FAILS(bale_call(&results, context, "sum", arguments, 2, &error), BALE_ERROR_UNSUPPORTED,
          "`reserved` of bale_argument");
    axes[1] = arguments[1];
    FAILS(bale_call(&results, context, "sum", arguments, 2, &error), BALE_ERROR_VALUE, "nest");
    FAILS(bale_slice(&view, a, (bale_index[]){{0}, {.reserved = {1}}}, 2, &error),
          BALE_ERROR_UNSUPPORTED, "`reserved` of bale_index");
    FAILS(bale_advise(&(bale_storage){.reserved = {1}}, context, BALE_INT8, SHAPE(4), NULL, &error),
          BALE_ERROR_UNSUPPORTED, "`reserved` of bale_storage");
}

RUN_TESTS(CASE(room_that_is_in_use_is_found_in_any_item_of_any_list),
          CASE(required_parameters_come_by_position), CASE(a_zeroed_option_has_its_default),
          CASE(outputs_that_are_not_wanted_may_be_null), CASE(other_kinds_are_made_and_taken_apart),
          CASE(pad_takes_the_options_of_its_mode), CASE(wrong_calls_are_refused_by_name),
          CASE(each_failed_allocation_is_an_error_and_no_leak))
