#include "support.h"

TEST(filters_of_a_short_line) {
    bale_array *a = evaluated("a * a % 7", counting(BALE_INT16, SHAPE(6), NULL), NULL);
    HOLDS(a, 0, 1, 4, 2, 2, 4);
    HOLDS(evaluated("ndimage.correlate1d(a, [1, 10], mode='wrap')", a, NULL), 4, 10, 41, 24, 22,
          42);
    HOLDS(evaluated("ndimage.convolve(a, [1, 10], mode='constant', cval=5)", a, NULL), 1, 14, 42,
          22, 24, 45);
    HOLDS(evaluated("ndimage.uniform_filter(a, 2, 'float32', 'mirror')", a, NULL), 0.5, 0.5, 2.5, 3,
          2, 3);
    HOLDS(evaluated("ndimage.median_filter(a, 3)", a, NULL), 0, 1, 2, 2, 2, 4);
    HOLDS(evaluated("ndimage.maximum_filter(a, 3)", a, NULL), 1, 4, 4, 4, 4, 4);
    HOLDS(evaluated("ndimage.grey_erosion(a, structure=[0, 1, 0])", a, NULL), -1, 0, 1, 1, 1, 2);
    HOLDS(evaluated("ndimage.binary_erosion(a)", a, NULL), 0, 0, 1, 1, 1, 0);
    HOLDS(evaluated("ndimage.binary_propagation(a == 1, mask=a != 2)", a, NULL), 1, 1, 1, 0, 0, 0);
}

/* Away from the edges, the mean and the median of a ramp's window are its middle. */
TEST(a_ramp_passes_through_symmetric_windows_under_a_small_budget) {
    static const char *const texts[] = {
        "ndimage.gaussian_filter(a, 1)", "ndimage.uniform_filter(a, (3, 41, 5))",
        "ndimage.median_filter(a, 3)", "ndimage.median_filter(a, (1, 21, 9))",
        "ndimage.grey_opening(a, (3, 19, 5))"};
    use_settings((bale_settings){3, .memory = 2000000});
    bale_array *a = counting(BALE_FLOAT64, SHAPE(12, 60, 70), NULL);
    for (size_t i = 0; i < COUNT(texts); i++)
        assert_true(value_of("abs(a - b)[4:-4, 20:-20, 4:-4].max()", a,
                             evaluated(texts[i], a, NULL)) < 1e-9);
}

TEST(each_allocation_may_fail) {
    static const char *const texts[] = {
        "ndimage.gaussian_gradient_magnitude(a, [1, 2], mode=['wrap', 'constant'])",
        "zeros(ndimage.median_filter(ndimage.correlate(a, [[1, 2j]]).real, 3).argmax())",
        "ndimage.white_tophat(a, structure=[[1, 2]])",
        "ndimage.binary_dilation(a > 18, iterations=0, mask=a > 3)"};
    bale_array *a = counting(BALE_FLOAT32, SHAPE(5, 4), NULL);
    use_settings((bale_settings){1});
    for (size_t i = 0; i < COUNT(texts); i++)
        fail_each_allocation(texts[i], a);
}

RUN_TESTS(CASE(filters_of_a_short_line),
          CASE(a_ramp_passes_through_symmetric_windows_under_a_small_budget),
          CASE(each_allocation_may_fail))
