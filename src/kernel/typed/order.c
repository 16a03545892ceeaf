/* Comparing and choosing, for every type. */
#include "kernel/typed/loop.h"

TEST(equal, 2, a == b)
TEST(not_equal, 2, a != b)
TEST(less, 2, a < b)
TEST(less_equal, 2, a <= b)
TEST(greater, 2, a > b)
TEST(greater_equal, 2, a >= b)

#if IS_FLOAT
BINARY(maximum, a > b || a != a ? a : b)
BINARY(minimum, a < b || a != a ? a : b)
BINARY(fmax, a > b || b != b ? a : b)
BINARY(fmin, a < b || b != b ? a : b)
#else
BINARY(maximum, a > b ? a : b)
BINARY(minimum, a < b ? a : b)
#endif

static bool where_loop(void *out, const bale_input *in, size_t count) {
    const uint8_t *condition = in[0].data;
    const T *x = in[1].data, *y = in[2].data;
    for (size_t done = 0; done < count; done += BALE_STRIP) {
        INDEPENDENT
        for (size_t i = 0; i < BALE_STRIP; i++) {
            const T a = x[i], b = y[i];
            ((T *)out)[done + i] = condition[i] ? a : b;
        }
        condition += in[0].step;
        x += in[1].step;
        y += in[2].step;
    }
    return true;
}

INSTALLER(order) {
    USE(equal), USE(not_equal), USE(less), USE(less_equal), USE(greater), USE(greater_equal);
    USE(maximum), USE(minimum), USE(where);
#if IS_FLOAT
    USE(fmax), USE(fmin);
#else
    USE_AS(fmax, maximum), USE_AS(fmin, minimum);
#endif
}
