#include "support.h"

#include <math.h>

TEST(products_of_vectors_matrices_and_stacks) {
    bale_array *a = counting(BALE_FLOAT32, SHAPE(2, 3), NULL),
               *b = counting(BALE_INT8, SHAPE(2, 3, 2), NULL);
    HOLDS(evaluated("a @ b", a, b), 10, 13, 28, 40, 28, 31, 100, 112);
    HOLDS(evaluated("b[0].T @ b[0]", a, b), 20, 26, 26, 35);
    HOLDS(evaluated("b[1] @ a[:, 1]", a, b), 34, 44, 54);
    HOLDS(evaluated("a[1] @ b[1]", a, b), 100, 112);
    HOLDS(evaluated("matmul(a[:, 1:], a, left='symmetric_lower')", a, b), 12, 17, 22, 15, 24, 33);
    HOLDS(evaluated("trace(a, 1)", a, b), 6);
}

/* Row i and column j of `a.T @ a` follow from the sums of the first integers and of their squares.
 */
TEST(integer_products_are_exact_under_any_budget) {
    enum { ROWS = 3000, COLUMNS = 300 };
    bale_array *a = counting(BALE_INT64, SHAPE(ROWS, COLUMNS), NULL);
    const int64_t sum = ROWS * (ROWS - 1L) / 2, squares = sum * (2 * ROWS - 1) / 3;
    const char *const texts[] = {"a[:, :40].T @ a[:, :40]", "a[:, :40].T @ (a[:, :40] + 0)"};
    static int64_t found[40][40];
    use_settings((bale_settings){3, .memory = 2000000});
    for (size_t text = 0; text < COUNT(texts); text++) {
        OK(bale_read(found, sizeof found, evaluated(texts[text], a, NULL), NULL, NULL, &error));
        for (int64_t i = 0; i < 40; i++)
            for (int64_t j = 0; j < 40; j++)
                assert_int_equal(found[i][j], squares * COLUMNS * COLUMNS +
                                                  sum * COLUMNS * (i + j) + ROWS * i * j);
    }
}

TEST(tiles_on_several_threads_equal_the_fused_sums) {
    bale_array *a = evaluated("float32(a % 7)", counting(BALE_INT32, SHAPE(300, 400), NULL), NULL);
    use_settings((bale_settings){3, .memory = 30000000});
    assert_true(value_of("array_equal((a @ a[::-1].T)[7], (a[7] * a[::-1]).sum(1))", a, NULL));
    assert_true(value_of("(a @ a.T).sum() == (a @ a.sum(0)).sum()",
                         evaluated("float64(a)", a, NULL), NULL));
}

TEST(decompositions_of_a_known_matrix) {
    bale_array *a = evaluated("a + [[4, 2], [2, 10]]", counting(BALE_INT8, SHAPE(1), NULL), NULL);
    HOLDS(evaluated("linalg.cholesky(a)", a, NULL), 2, 0, 1, 3);
    HOLDS(evaluated("linalg.solve(a, [8, 22])", a, NULL), 1, 2);
    HOLDS(evaluated("linalg.det(a)", a, NULL), 36);
    assert_true(fabs(value_of("linalg.eigh(a)[0][1]", a, NULL) - (7 + sqrt(13))) < 1e-14);
    assert_true(fabs(value_of("linalg.svd(a)[1][1]", a, NULL) - (7 - sqrt(13))) < 1e-14);
    assert_true(fabs(value_of("real(linalg.eig(a)[0]).sum()", a, NULL) - 14) < 1e-14);
    bale_array *result;
    FAILS(bale_evaluate(&result, context, "linalg.inv(a * 0)", &(bale_operand){"a", a}, 1, &error),
          BALE_ERROR_LINALG, "singular");
}

TEST(a_line_is_fitted_to_more_points_than_fit_the_budget) {
    bale_array *x = counting(BALE_FLOAT64, SHAPE(400000), NULL);
    bale_array *a = evaluated("stack([a, a * 0 + 1], 1)", x, NULL);
    use_settings((bale_settings){2, .memory = 5000000});
    HOLDS(evaluated("round(linalg.lstsq(a, 3 * b - 8)[0], 6)", a, x), 3, -8);
    HOLDS(evaluated("round(square(linalg.qr(a)[0]).sum(0), 9)", a, x), 1, 1);
}

TEST(einsum_contracts_pairs_and_takes_diagonals) {
    bale_array *a = counting(BALE_INT32, SHAPE(4, 4), NULL);
    HOLDS(evaluated("einsum('ii->i', a)", a, NULL), 0, 5, 10, 15);
    HOLDS(evaluated("einsum('ij,jk,kl->il', a, a, a)[0]", a, NULL), 1680, 1940, 2200, 2460);
}

/* The outer product of two vectors has one singular value, the product of their norms. */
TEST(a_truncated_svd_finds_a_matrix_of_low_rank) {
    bale_array *a =
        evaluated("outer(a % 2, a[:900] * 0 + 3.0)", counting(BALE_INT32, SHAPE(1800), NULL), NULL);
    use_settings((bale_settings){2, .memory = 8000000});
    HOLDS(evaluated("round(linalg.svd_compressed(a, 2)[1], 6)", a, NULL), 2700, 0);
    HOLDS(evaluated("round(linalg.svd_compressed(a, 1)[2][0, :2] * 30, 6)", a, NULL), 1, 1);
}

static bool counts_down(void *left) { return --*(long *)left == 0; }

/* Decomposes a positive definite matrix, and cancels at check number `last` unless that is 0. Gives
 * how many checks there were. */
static long checks_of(const char *text, int64_t order, long last) {
    bale_array *k = counting(BALE_FLOAT64, SHAPE(order), NULL), *result = NULL;
    const bale_operand a = {"a", evaluated("1 / (1 + abs(a - a[:, None]))", k, NULL)};
    long left = last;
    use_settings((bale_settings){1, .cancel = counts_down, .user = &left});
    FAILS(bale_evaluate(&result, context, text, &a, 1, &error),
          last ? BALE_ERROR_CANCELLED : BALE_OK, last ? "cancelled" : "");
    use_settings((bale_settings){1});
    bale_release(result);
    return last - left;
}

/* The lesser order is done in one go, so the further checks are within the decomposition. */
TEST(a_decomposition_can_be_cancelled_midway) {
    const struct {
        const char *text;
        int64_t order;
    } cases[] = {{"linalg.svdvals(a)", 128}, {"linalg.eigh(a)[0]", 128},
                 {"linalg.eigvals(a)", 128}, {"linalg.qr(a, 'r')", 128},
                 {"linalg.det(a)", 1025},    {"linalg.cholesky(a)", 1025}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        const long outside = checks_of(cases[i].text, cases[i].order - 1, 0);
        const long all = checks_of(cases[i].text, cases[i].order, 0);
        assert_true(all >= outside + 4);
        assert_int_equal(checks_of(cases[i].text, cases[i].order, all / 2), all / 2);
    }
}

TEST(each_failed_allocation_is_reported_and_leaks_nothing) {
    const char *const texts[] = {"(a.T @ a).sum() + (a @ a[0]).sum()", "linalg.svd(a)[0][0, 0]"};
    bale_array *a = counting(BALE_FLOAT32, SHAPE(5, 4), NULL);
    use_settings((bale_settings){1});
    for (size_t text = 0; text < COUNT(texts); text++) {
        bale_status status = BALE_ERROR_MEMORY;
        for (long allowed = 0; status != BALE_OK; allowed++) {
            bale_array *result = NULL;
            meter.allocations_left = allowed;
            status =
                bale_evaluate(&result, context, texts[text], &(bale_operand){"a", a}, 1, &error);
            if (status == BALE_OK)
                status = bale_item(&(bale_number){0}, result, NULL, &error);
            meter.allocations_left = -1;
            bale_release(result);
            assert_true(status == BALE_OK || status == BALE_ERROR_MEMORY);
        }
    }
}

RUN_TESTS(CASE(products_of_vectors_matrices_and_stacks),
          CASE(integer_products_are_exact_under_any_budget),
          CASE(tiles_on_several_threads_equal_the_fused_sums),
          CASE(decompositions_of_a_known_matrix),
          CASE(a_line_is_fitted_to_more_points_than_fit_the_budget),
          CASE(einsum_contracts_pairs_and_takes_diagonals),
          CASE(a_truncated_svd_finds_a_matrix_of_low_rank),
          CASE(a_decomposition_can_be_cancelled_midway),
          CASE(each_failed_allocation_is_reported_and_leaks_nothing))
