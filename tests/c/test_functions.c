/* Selections, joins, the functions by name and the planner. */
#include "support.h"

#define ARRAY(value)                                                                               \
    { BALE_ARGUMENT_ARRAY, .array = (value) }
#define KEYWORD(name, value)                                                                       \
    { BALE_ARGUMENT_NUMBER, name, .number = bale_int(value) }

static bale_array *literal(const char *text) {
    bale_array *array;
    OK(bale_evaluate(&array, context, text, NULL, 0, &error));
    return kept(array);
}

TEST(index_arrays_and_masks_select) {
    bale_array *a = counting(BALE_INT32, SHAPE(3, 4), NULL), *result;
    const bale_index points[] = {{BALE_INDEX_ARRAY, .array = literal("array([2, -3, 2])")},
                                 {BALE_INDEX_ARRAY, .array = literal("array([1, 0, 3])")}};
    OK(bale_slice(&result, a, points, 2, &error));
    HOLDS(kept(result), 9, 0, 11);
    OK(bale_slice_orthogonal(&result, a, points, 2, &error));
    HOLDS(kept(result), 9, 8, 11, 1, 0, 3, 9, 8, 11);
    const bale_index mask = {BALE_INDEX_ARRAY, .array = evaluated("a % 5 == 0", a, NULL)};
    OK(bale_slice(&result, a, &mask, 1, &error));
    HOLDS(kept(result), 0, 5, 10);
    FAILS(bale_slice(&result, a, points + 1, 1, &error), BALE_ERROR_INDEX, "index 3");
}

TEST(index_arrays_and_masks_assign) {
    bale_array *a = counting(BALE_INT32, SHAPE(2, 3), NULL);
    const bale_index mask = {BALE_INDEX_ARRAY, .array = evaluated("a > 3", a, NULL)};
    OK(bale_assign(a, &mask, 1, literal("array([-1, -2])"), &error));
    HOLDS(a, 0, 1, 2, 3, -1, -2);
    const bale_index key[] = {{BALE_INDEX_ARRAY, .array = literal("array([1, 0])")},
                              {BALE_INDEX_ARRAY, .array = literal("array([2, 2])")}};
    OK(bale_assign_orthogonal(a, key, 2, literal("array([[6, 7], [8, 9]])"), &error));
    HOLDS(a, 0, 1, 9, 3, -1, 7);
}

TEST(sums_of_products_and_windows) {
    bale_array *a = counting(BALE_INT32, SHAPE(2, 3), NULL);
    HOLDS(evaluated("einsum('ij,kj->ik', a, a)", a, NULL), 5, 14, 14, 50);
    HOLDS(evaluated("sliding_window_view(a, 2, axis=1)", a, NULL), 0, 1, 1, 2, 3, 4, 4, 5);
}

TEST(views_compose_and_write_through) {
    bale_array *a = counting(BALE_INT32, SHAPE(6), NULL), *matrix, *turned, *flat;
    OK(bale_reshape(&matrix, a, SHAPE(-1, 3), &error));
    OK(bale_transpose(&turned, kept(matrix), NULL, &error));
    OK(bale_reshape(&flat, kept(turned), SHAPE(6), &error));
    OK(bale_assign(turned, &(bale_index){BALE_INDEX_AT, 1}, 1, literal("array(9)"), &error));
    HOLDS(a, 0, 9, 2, 3, 9, 5);
    HOLDS(kept(flat), 0, 3, 1, 4, 2, 5);
    FAILS(bale_reshape(&flat, a, SHAPE(4, -1), &error), BALE_ERROR_VALUE, "6");
}

TEST(arrays_join) {
    bale_array *a = counting(BALE_INT8, SHAPE(2, 2), NULL), *result;
    bale_array *const parts[] = {a, evaluated("a / 2", a, NULL), literal("array([1, 2, 3])")};
    OK(bale_concatenate(&result, parts, 2, -1, &error));
    HOLDS(kept(result), 0, 1, 0, 0.5, 2, 3, 1, 1.5);
    OK(bale_stack(&result, parts, 2, 2, &error));
    HOLDS(kept(result), 0, 0, 1, 0.5, 2, 1, 3, 1.5);
    FAILS(bale_concatenate(&result, parts, 3, 0, &error), BALE_ERROR_VALUE, "(3,)");
}

TEST(functions_are_called_by_name) {
    bale_array *a = literal("array([[5, 1, 5], [2, 9, 4]])");
    bale_results results;
    const bale_argument along[] = {ARRAY(a), KEYWORD("axis", 1)};
    OK(bale_call(&results, context, "median", along, 2, &error));
    assert_true(results.count == 1 && !results.several);
    HOLDS(results.arrays[0], 5, 4);
    bale_results_release(&results);
    const bale_argument counts[] = {ARRAY(a), KEYWORD("return_counts", 1)};
    OK(bale_call(&results, context, "unique", counts, 2, &error));
    assert_true(results.count == 2 && results.several);
    HOLDS(results.arrays[0], 1, 2, 4, 5, 9);
    HOLDS(results.arrays[1], 1, 1, 1, 2, 1);
    bale_results_release(&results);
    FAILS(bale_call(&results, context, "sort", counts, 2, &error), BALE_ERROR_TYPE,
          "no parameter 'return_counts'");
    FAILS(bale_call(&results, context, "sorted", along, 2, &error), BALE_ERROR_VALUE, "sorted");
}

TEST(groups_are_reduced_in_the_order_of_their_labels) {
    bale_array *a = counting(BALE_FLOAT64, SHAPE(4, 2), NULL), *result;
    OK(bale_groupby(&result, "mean", a, literal("array([7, 3, 7, 7])"), 0, &error));
    HOLDS(kept(result), 2, 3, 10.0 / 3, 13.0 / 3);
}

TEST(a_search_stops_reading_at_its_first_hit) {
    const bale_storage raw = {BALE_CODEC_NONE, .path = "a.b2nd"};
    bale_array *a = counting(BALE_INT32, SHAPE(2000, 1000), &raw);
    use_settings((bale_settings){.threads = 1});
    meter.bytes_read = 0;
    assert_true(value_of("argmax(a > 1234)", a, NULL) == 1235);
    assert_true(meter.bytes_read < bale_nbytes(a) / 4);
}

TEST(a_formula_reads_each_chunk_about_once) {
    const bale_storage cubes = {BALE_CODEC_NONE, .path = "a.zarr", .chunks = {3, {40, 15, 50}}};
    bale_array *a = counting(BALE_INT32, SHAPE(400, 45, 50), &cubes);
    const char *const texts[] = {
        "all(a * a - a == a * (a - 1))",
        "all(a[:, 2:, 1:-1] + a[:, :-2, 1:-1] == a[:, 1:-1, 2:] + a[:, 1:-1, :-2])",
        "all(diff(sliding_window_view(a, 9, axis=0).sum(-1), axis=2) == 9)",
        "all(a.reshape(-1, 3)[:, 1] % 3 == 1)",
    };
    use_settings((bale_settings){.threads = 1});
    for (size_t i = 0; i < COUNT(texts); i++) {
        meter.bytes_read = 0;
        if (value_of(texts[i], a, NULL) != 1 || meter.bytes_read > 2 * bale_nbytes(a))
            fail_msg("%s, after %ld bytes", texts[i], (long)meter.bytes_read);
    }
}

TEST(a_result_of_transposed_views_follows_their_blocks) {
    const bale_storage storage = {.blocks = {2, {4, 300}}};
    bale_array *a = counting(BALE_INT32, SHAPE(200, 300), &storage), *result;
    bale_info info;
    OK(bale_compute(&result, evaluated("a.T * 2 - a.T", a, NULL), NULL, &error));
    bale_describe(&info, kept(result));
    assert_true(info.storage.blocks.length[0] == 300 && info.storage.blocks.length[1] == 4);
    HOLDS(evaluated("a[7, 197:]", result, NULL), 59107, 59407, 59707);
}

/* If statistics answered both, there would be no reading to share. */
TEST(results_share_a_pass_that_is_explained_first) {
    bale_array *a = counting(BALE_FLOAT64, SHAPE(500, 400), NULL), *results[2];
    bale_array *const lazy[] = {evaluated("a.max()", a, NULL), evaluated("mean(a % 2)", a, NULL)};
    bale_plan plan;
    OK(bale_explain(&plan, lazy, NULL, 2, &error));
    assert_true(plan.passes == 1 && plan.peak_bytes > 0 && plan.spilled_bytes == 0);
    assert_non_null(strstr(plan.text, "(500, 400)"));
    OK(bale_compute_all(results, lazy, NULL, 2, &error));
    HOLDS(kept(results[0]), 199999);
    HOLDS(kept(results[1]), 0.5);
}

/* `a` counts from 0, and `b` holds the same numbers shuffled. Each text is true. */
static const char *const identities[] = {
    "all(sort(b, None) == a.ravel())",
    "all(b.ravel()[argsort(b, None)] == a.ravel())",
    "all(diff(sort(b, 0), axis=0) > 0)",
    "median(b) == a.max() / 2",
    "all(nanmedian(a, 0) == a.mean(0))",
    "all(quantile(b, [0, 1], 1)[1] == b.max(1))",
    "all(unique(b // 2) == a.ravel()[::2] // 2)",
    "all(searchsorted(a.ravel(), b) == b)",
    "all(cumsum(b, 0)[-1] == b.sum(0))",
    "all(flatnonzero(a % 2) == a.ravel()[1::2])",
    "b[b < 100].sum() == 4950",
    "all(histogram(b, 4)[0] == count_nonzero(a + 1) // 4)",
    "sum(pad(b, 2, 'linear_ramp')[0]) == 0",
    "pad(b, 1, 'reflect', reflect_type='odd')[1, 1] == b[0, 0]",
    "all(bincount(b.ravel() % 4) == count_nonzero(a + 1) // 4)",
    "b.ravel()[argmax(b)] == a.max()",
    "all(groupby(a, a[:, 0] * 0, 'max') == a[-1])",
    "all(sliding_window_view(a * 2, 5, axis=0).max(-1) == a[4:] * 2)",
    "all(a.T.reshape(-1, 2)[:, 1] == a[1::2].T.ravel())",
    "all(isin(b, [3, 5]) == (abs(b - 4) == 1))",
    "all((-b // 7) * 7 + -b % 7 == -b) & all((b + 0.5) % 7 == b % 7 + 0.5)",
    "all(roll(roll(b, 7), -7) == b.T.T)",
    "vstack([pad(b, ((1, 1), (0, 0))), repeat(a, 2, 0), tile(b, (2, 1))]).sum() == 5 * a.sum()",
};

static void make_operands(bale_array **a, bale_array **b, int64_t rows, int64_t columns) {
    const bale_storage storage = {BALE_CODEC_PACK, .blocks = {2, {8, 64}}};
    *a = counting(BALE_INT64, SHAPE(rows, columns), &storage);
    OK(bale_compute(b, evaluated("a * 7919 % (a.max() + 1)", *a, NULL), &storage, &error));
    kept(*b);
}

TEST(functions_stay_within_a_budget_that_is_less_than_their_input) {
    enum { BUDGET = 3000000 };
    bale_array *a, *b;
    make_operands(&a, &b, 800, 600);
    use_settings((bale_settings){.memory = BUDGET, .threads = 2});
    const long before = meter.bytes;
    meter.peak_bytes = before;
    for (size_t i = 0; i < COUNT(identities); i++)
        if (value_of(identities[i], a, b) != 1 || meter.peak_bytes - before > BUDGET)
            fail_msg("%s, with a peak of %ld", identities[i], meter.peak_bytes - before);
}

static bale_status attempt(bale_number *value, const char *text, bale_array *a, bale_array *b) {
    bale_array *result = NULL;
    const bale_operand operands[] = {{"a", a}, {"b", b}};
    bale_status status = bale_evaluate(&result, context, text, operands, 2, &error);
    if (status == BALE_OK)
        status = bale_item(value, result, NULL, &error);
    bale_release(result);
    return status;
}

static void fail_calls(atomic_long *left, bale_status code, bale_array *a, bale_array *b,
                       long growth) {
    for (size_t i = 0; i < COUNT(identities); i++) {
        bool failed = true;
        for (long call = 0; failed; call += 1 + call * growth) {
            bale_number value;
            *left = call;
            const bale_status status = attempt(&value, identities[i], a, b);
            failed = atomic_exchange(left, -1) < 0;
            if (status == BALE_OK ? bale_number_value(value) != 1 : !failed || status != code)
                fail_msg("%s, at call %ld: %s", identities[i], call, error.message);
            assert_int_equal(meter.open_files, 0);
        }
    }
}

/* Of the matrix [[0, 1, 2], [3, 4, 5]], with NumPy's results. */
static const char *const composed[] = {
    "allclose(gradient(a * a, [0, 1, 2.5], axis=1, edge_order=2)[0, 0], 0.6)",
    "allclose(trapezoid(a, [0, 1, 3]), [3.5, 12.5])",
    "allclose(interp(a[0], [0, 4], [1, 3], period=8), [1.0, 1.5, 2.0])",
    "allclose(cov(a, aweights=[1, 0, 1]), [[2.0, 2.0], [2.0, 2.0]])",
    "allclose(corrcoef(a)[0], [1.0, 1.0])",
    "allclose(block([[a, a]])[1], [3, 4, 5, 3, 4, 5])",
    "allclose(delete(a, [0, 2], 1), [[1], [4]])",
    "allclose(insert(a[0], [2, 0], 7), [7, 0, 1, 7, 2])",
    "allclose(diag(a[0], 1)[1], [0, 0, 1, 0])",
    "allclose(resize(a, 7)[5:], [5, 0])",
    "allclose(choose(a[0], [7, a[1], 9]), [7, 4, 9])",
    "allclose(select([a[0] > 1], [a[1]], -1), [-1, -1, 5])",
    "allclose(unravel_index(a[1], (2, 3))[1], [0, 1, 2])",
    "allclose(ravel_multi_index(a, (3, 6)), [3, 10, 17])",
    "allclose(triu_indices(3, 1)[1], [1, 2, 2])",
    "allclose(histogram2d(a[0], a[1], 2)[0], [[1.0, 0.0], [0.0, 2.0]])",
    "allclose(union1d(a[0], [9]), [0, 1, 2, 9])",
    "allclose(rot90(a)[0], [2, 5])",
    "allclose(frexp(a[1])[0], [0.75, 0.5, 0.625])",
    "allclose(ufunc.reduce(a, 'bitwise_or', None), 7)",
    "allclose(ufunc.accumulate(a[1], 'subtract'), [3, -1, -6])",
    "allclose(ufunc.reduceat(a[1], 'add', [1, 0]), [4, 12])",
    "allclose(ufunc.at(a, 'multiply', [5, 2, 5], 2)[1], [4, 20])",
    "may_share_memory(a, a.T)",
    "allclose(sliding_window_view(a, 2, 1)[1], [[3, 4], [4, 5]])",
    "allclose(diagonal(a, 1), [1, 5])",
    "allclose(polyval([2, 0, 1], a[0]), [1, 3, 9])",
    "allclose(polyfit(a[0], a[1], 1), [1.0, 3.0])",
    "allclose(vander(trim_zeros(a[0]), 3)[1], [4, 2, 1])",
    "allclose(convolve(a[0], a[1]), [0, 3, 10, 13, 10])",
    "allclose(correlate(a[1], [1, 2]), [11, 14])",
    "allclose(unwrap(a[0] * 3, period=4), [0, -1, -2])",
    "allclose(kron(a[0], [1, 2]), [0, 0, 1, 2, 2, 4])",
    "allclose(lexsort([a[0], [1, 0, 1]]), [1, 0, 2])",
    "allclose(ix_(a[0], a[1] > 3)[1], [[1, 2]])",
    "allclose(histogram_bin_edges(a, 'auto'), [0.0, 1.25, 2.5, 3.75, 5.0])",
    "allclose(ravel(a.T, 'K'), [0, 1, 2, 3, 4, 5])",
};

TEST(composed_functions_have_numpys_results_or_report_a_failed_allocation) {
    bale_array *a = counting(BALE_INT32, SHAPE(2, 3), NULL);
    for (size_t i = 0; i < COUNT(composed); i++) {
        bool failed = true;
        for (long call = 0; failed; call += 1 + call / 16) {
            bale_number value;
            meter.allocations_left = call;
            const bale_status status = attempt(&value, composed[i], a, a);
            failed = atomic_exchange(&meter.allocations_left, -1) < 0;
            if (status == BALE_OK ? !value.i : !failed || status != BALE_ERROR_MEMORY)
                fail_msg("%s, at call %ld: %s", composed[i], call, error.message);
        }
    }
    int64_t elements;
    OK(bale_count_work(
        &elements, evaluated("a.sum()", counting(BALE_INT32, SHAPE(500, 3), NULL), NULL), &error));
    assert_true(elements >= 1500 && elements < 1600);
}

TEST(each_failed_allocation_is_reported_and_leaks_nothing) {
    bale_array *a, *b;
    make_operands(&a, &b, 20, 70);
    fail_calls(&meter.allocations_left, BALE_ERROR_MEMORY, a, b, 0);
}

TEST(so_is_a_failure_of_the_temporary_files) {
    bale_array *a, *b;
    make_operands(&a, &b, 400, 400);
    use_settings((bale_settings){.memory = 2500000, .threads = 2});
    fail_calls(&meter.io_calls_left, BALE_ERROR_IO, a, b, 3);
}

RUN_TESTS(CASE(index_arrays_and_masks_select), CASE(index_arrays_and_masks_assign),
          CASE(views_compose_and_write_through), CASE(arrays_join),
          CASE(composed_functions_have_numpys_results_or_report_a_failed_allocation),
          CASE(sums_of_products_and_windows), CASE(functions_are_called_by_name),
          CASE(groups_are_reduced_in_the_order_of_their_labels),
          CASE(a_search_stops_reading_at_its_first_hit),
          CASE(a_formula_reads_each_chunk_about_once),
          CASE(a_result_of_transposed_views_follows_their_blocks),
          CASE(results_share_a_pass_that_is_explained_first),
          CASE(functions_stay_within_a_budget_that_is_less_than_their_input),
          CASE(each_failed_allocation_is_reported_and_leaks_nothing),
          CASE(so_is_a_failure_of_the_temporary_files))
