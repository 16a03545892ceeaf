#include "kernel/special.h"

#include <float.h>
#include <math.h>

static double operand(const bale_input *in, size_t index) {
    return ((const double *)in->data)[in->step ? index : 0];
}

bale_status bale_mantissas(void *out, const bale_input *in, size_t count,
                           const bale_item_form *form, bale_error *error) {
    (void)form, (void)error;
    for (size_t i = 0; i < count; i++)
        ((double *)out)[i] = frexp(operand(in, i), &(int){0});
    return BALE_OK;
}

bale_status bale_exponents(void *out, const bale_input *in, size_t count,
                           const bale_item_form *form, bale_error *error) {
    (void)form, (void)error;
    for (size_t i = 0; i < count; i++) {
        int exponent;
        ((int32_t *)out)[i] = isfinite(frexp(operand(in, i), &exponent)) ? exponent : 0;
    }
    return BALE_OK;
}

/* The power series; or from 20 on the asymptotic one, whose terms then get small enough before they
 * grow again. All terms are positive, so nothing cancels. */
static double bessel_i0(double x) {
    const bool large = x >= 20;
    double sum = 1, term = 1;
    for (int k = 1; term > sum * DBL_EPSILON / 2; k++)
        sum += term *= large ? (2 * k - 1) * (2 * k - 1) / (8 * k * x) : x * x / (4 * k * k);
    return large ? exp(x) * (sum / sqrt(2 * M_PI * x)) : sum;
}

bale_status bale_bessel_i0(void *out, const bale_input *in, size_t count,
                           const bale_item_form *form, bale_error *error) {
    (void)form, (void)error;
    for (size_t i = 0; i < count; i++)
        ((double *)out)[i] = bessel_i0(fabs(operand(in, i)));
    return BALE_OK;
}
