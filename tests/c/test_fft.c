#include "support.h"

TEST(transforms_of_a_known_signal) {
    bale_array *a = counting(BALE_INT8, SHAPE(4), NULL);
    HOLDS(evaluated("real(fft.fft(a))", a, NULL), 6, -2, -2, -2);
    HOLDS(evaluated("imag(fft.rfft(a))", a, NULL), 0, 2, 0);
    HOLDS(evaluated("fft.irfft(fft.rfft(a), 4)", a, NULL), 0, 1, 2, 3);
    HOLDS(evaluated("real(fft.fft2(reshape(a, (2, 2)), norm='ortho')).round(9)", a, NULL), 3, -1,
          -2, 0);
    HOLDS(evaluated("fft.fftshift(fft.fftfreq(4, 0.5))", a, NULL), -1, -0.5, 0, 0.5);
}

/* Element k of the transform of 0, 1, ..., n - 1 is -n/2 + i n/2 cot(pi k / n). */
TEST(a_ramp_of_any_length_has_its_closed_form) {
    const int64_t lengths[] = {60, 211, 30000, 30011};
    use_settings((bale_settings){3, .memory = 4000000});
    for (size_t i = 0; i < COUNT(lengths); i++) {
        bale_array *a = counting(BALE_FLOAT64, SHAPE(lengths[i]), NULL);
        bale_array *exact = evaluated("(1j / tan(pi * a[1:] / a.size) - 1) * a.size / 2", a, NULL);
        assert_true(value_of("abs(fft.fft(a)[1:] - b).max() / abs(b).max()", a, exact) < 1e-11);
        assert_true(value_of("abs(fft.irfft(fft.rfft(a), a.size) - a).max()", a, NULL) < 1e-8);
    }
}

TEST(each_failed_allocation_is_reported_and_leaks_nothing) {
    bale_array *a = counting(BALE_FLOAT32, SHAPE(5, 4), NULL);
    use_settings((bale_settings){1});
    bale_status status = BALE_ERROR_MEMORY;
    for (long allowed = 0; status != BALE_OK; allowed++) {
        bale_array *result = NULL;
        meter.allocations_left = allowed;
        status = bale_evaluate(&result, context, "abs(fft.rfft2(a)).sum()", &(bale_operand){"a", a},
                               1, &error);
        if (status == BALE_OK)
            status = bale_item(&(bale_number){0}, result, NULL, &error);
        meter.allocations_left = -1;
        bale_release(result);
        assert_true(status == BALE_OK || status == BALE_ERROR_MEMORY);
    }
}

RUN_TESTS(CASE(transforms_of_a_known_signal), CASE(a_ramp_of_any_length_has_its_closed_form),
          CASE(each_failed_allocation_is_reported_and_leaks_nothing))
