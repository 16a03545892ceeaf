#include "support.h"

#include <math.h>

TEST(calls_build_what_text_does) {
    bale_array *a = counting(BALE_INT8, SHAPE(2, 3), NULL), *half, *scaled, *rounded, *narrow,
               *sums;
    OK(bale_scalar(&half, context, NULL, bale_float(0.5), &error));
    OK(bale_apply(&scaled, "multiply", (bale_array *[]){a, kept(half)}, 2, &error));
    OK(bale_round(&rounded, kept(scaled), 0, &error));
    OK(bale_astype(&narrow, kept(rounded), BALE_UINT8, &error));
    OK(bale_reduce(&sums, "sum", kept(narrow), &(bale_reduce_options){(int[]){-1}, 1, true},
                   &error));
    assert_true(bale_dtype_of(kept(sums)) == BALE_UINT64 && bale_ndim(sums) == 2);
    HOLDS(sums, 1, 6);
    HOLDS(evaluated("uint8(round(a * 0.5)).sum(-1, keepdims=True)", a, NULL), 1, 6);
}

TEST(numbers_are_weak_unless_they_have_a_dtype) {
    bale_array *a = counting(BALE_INT8, SHAPE(2), NULL), *weak, *strong, *result;
    OK(bale_scalar(&weak, context, NULL, bale_int(128), &error));
    OK(bale_scalar(&strong, context, BALE_UINT8, bale_int(128), &error));
    FAILS(bale_apply(&result, "multiply", (bale_array *[]){a, kept(weak)}, 2, &error),
          BALE_ERROR_OVERFLOW, "multiply: the number 128 is out of bounds for int8");
    assert_ptr_equal(bale_dtype_of(evaluated("a * b", a, kept(strong))), BALE_INT16);
    HOLDS(evaluated("a < b", a, weak), 1, 1);
}

TEST(mistakes_are_found_where_they_are_written) {
    bale_array *a = counting(BALE_FLOAT32, SHAPE(2, 3), NULL),
               *b = counting(BALE_INT8, SHAPE(2), NULL), *result;
    FAILS(bale_apply(&result, "add", (bale_array *[]){a, b}, 2, &error), BALE_ERROR_VALUE,
          "shapes (2, 3) (2,)");
    FAILS(bale_apply(&result, "invert", &a, 1, &error), BALE_ERROR_TYPE, "float32");
    FAILS(bale_apply(&result, "add", &a, 1, &error), BALE_ERROR_TYPE, "takes 2 operands");
    FAILS(bale_apply(&result, "plus", &a, 1, &error), BALE_ERROR_VALUE, "'plus'");
    FAILS(bale_reduce(&result, "sum", a, &(bale_reduce_options){(int[]){2}, 1}, &error),
          BALE_ERROR_AXIS, "axis 2");
    FAILS(bale_reduce(&result, "max", evaluated("a[:0]", a, NULL), NULL, &error), BALE_ERROR_VALUE,
          "no identity");
    FAILS(bale_evaluate(&result, context, "a + (", NULL, 0, &error), BALE_ERROR_VALUE, "column 6");
    FAILS(bale_compute(&result, evaluated("a ** -a", b, NULL), NULL, &error), BALE_ERROR_VALUE,
          "negative integer powers");
}

TEST(every_listed_function_applies) {
    bale_array *ones = evaluated("a + 1", counting(BALE_INT32, SHAPE(1), NULL), NULL), *result;
    bale_function function;
    int count = 0;
    for (; bale_function_at(&function, count); count++) {
        bale_array *first = strcmp(function.name, "isnat") == 0
                                ? evaluated("timedelta64(a, 's')", ones, NULL)
                                : ones;
        OK(bale_apply(&result, function.name, (bale_array *[]){first, ones, ones}, function.arity,
                      &error));
        assert_true(value_of("a[0] == a[0]", kept(result), NULL) == 1);
    }
    assert_true(count > 80);
}

TEST(each_reduction) {
    bale_array *a = counting(BALE_INT16, SHAPE(2, 3), &(bale_storage){.chunks = {2, {1, 2}}});
    HOLDS(evaluated("sum(a, axis=0)", a, NULL), 3, 5, 7);
    HOLDS(evaluated("prod(a, axis=1)", a, NULL), 0, 60);
    HOLDS(evaluated("min(a, axis=1) + max(a)", a, NULL), 5, 8);
    HOLDS(evaluated("mean(a, axis=(1, 0))", a, NULL), 2.5);
    HOLDS(evaluated("var(a, axis=0)", a, NULL), 2.25, 2.25, 2.25);
    HOLDS(evaluated("std(a, axis=1, correction=1)", a, NULL), 1, 1);
    HOLDS(evaluated("all(a, axis=1)", a, NULL), 0, 1);
    HOLDS(evaluated("any(a > 4, axis=0)", a, NULL), 0, 0, 1);
    HOLDS(evaluated("mean(a[:0], axis=0)", a, NULL), NAN, NAN, NAN);
}

TEST(variance_survives_a_large_mean) {
    bale_array *a = counting(BALE_FLOAT64, SHAPE(500000, 2), NULL);
    assert_true(fabs(value_of("var(a % 2 + 1e15)", a, NULL) - 0.25) < 1e-12);
    assert_true(fabs(value_of("var(a % 4 + 1e15, axis=0)[1]", a, NULL) - 1) < 1e-12);
}

TEST(operands_of_any_storage_meet_in_one_expression) {
    enum { ROWS = 700, COLUMNS = 900 };
    bale_array *maps = counting(BALE_INT32, SHAPE(ROWS, COLUMNS), &(bale_storage){.path = "a.npy"});
    bale_array *series = counting(BALE_FLOAT64, SHAPE(ROWS, COLUMNS),
                                  &(bale_storage){BALE_CODEC_ZSTD, .blocks = {2, {ROWS, 3}}}),
               *stored;
    OK(bale_compute(&stored, evaluated("a[::-1] + b - b[0] - a[0]", maps, series),
                    &(bale_storage){.blocks = {2, {16, 64}}}, &error));
    assert_true(value_of("all(a == 699 * 900)", kept(stored), NULL) == 1);
    assert_true(value_of("sum(a[:, 5::7] == b[:, 5::7])", stored,
                         evaluated("b - a + 699 * 900", maps, series)) == ROWS * 128);
}

TEST(a_prepared_expression_binds_again) {
    bale_expression *scale;
    OK(bale_prepare(&scale, context, "x * k", &error));
    for (int k = 2; k < 4; k++) {
        bale_array *factor, *result;
        OK(bale_scalar(&factor, context, NULL, bale_int(k), &error));
        OK(bale_bind(
            &result, scale,
            (bale_operand[]){{"x", counting(BALE_INT8, SHAPE(3), NULL)}, {"k", kept(factor)}}, 2,
            &error));
        HOLDS(kept(result), 0, k, 2 * k);
    }
    bale_expression_release(scale);
}

TEST(a_slice_is_a_view) {
    const bale_index key[] = {
        {BALE_INDEX_AT, -1}, {BALE_INDEX_NEW_AXIS}, {BALE_INDEX_RANGE, BALE_OMITTED, 0, -2}};
    bale_array *view;
    OK(bale_slice(&view, counting(BALE_INT8, SHAPE(2, 5), NULL), key, 3, &error));
    assert_int_equal(bale_ndim(kept(view)), 2);
    HOLDS(view, 9, 7);
}

TEST(a_long_chain_needs_no_stack) {
    bale_array *step = counting(BALE_INT32, SHAPE(3), NULL), *total = bale_retain(step), *next;
    for (int i = 1; i < 100000; i++, total = next) {
        OK(bale_apply(&next, "add", (bale_array *[]){step, total}, 2, &error));
        bale_release(total);
    }
    assert_true(value_of("a.sum()", kept(total), NULL) == 300000);
}

RUN_TESTS(CASE(calls_build_what_text_does), CASE(numbers_are_weak_unless_they_have_a_dtype),
          CASE(mistakes_are_found_where_they_are_written), CASE(every_listed_function_applies),
          CASE(each_reduction), CASE(variance_survives_a_large_mean),
          CASE(operands_of_any_storage_meet_in_one_expression),
          CASE(a_prepared_expression_binds_again), CASE(a_slice_is_a_view),
          CASE(a_long_chain_needs_no_stack))
