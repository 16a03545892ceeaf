/* Comparing, choosing and keys, for every type. */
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

#if BITS == 64
typedef uint64_t Key;
#else
typedef uint32_t Key;
#endif
#define TOP_BIT (~((Key)-1 >> 1))

#if IS_FLOAT
/* The NaNs with a sign bit, which would come first, wrap around to the end. */
#define NANS BALE_KEY_NANS(BITS / 8)

BALE_INLINE Key key_of(T x) {
    S bits;
    memcpy(&bits, &x, sizeof bits);
    return ((Key)bits ^ ((Key)(bits >> (BITS - 1)) | TOP_BIT)) - (Key)NANS;
}

BALE_INLINE T value_of(Key key) {
    key += (Key)NANS;
    key ^= (Key)((S)~key >> (BITS - 1)) | TOP_BIT;
    T x;
    memcpy(&x, &key, sizeof x);
    return x;
}

LOOP(rank, Key, 1, a == a ? key_of(a + 0) : (Key)-1)
#else
BALE_INLINE Key key_of(T x) { return (Key)x ^ (IS_SIGNED ? TOP_BIT : 0); }
BALE_INLINE T value_of(Key key) { return (T)(key ^ (IS_SIGNED ? TOP_BIT : 0)); }
#define rank_loop key_loop
#endif

LOOP(key, Key, 1, key_of(a))

static bool unkey_loop(void *out, const bale_input *in, size_t count) {
    const Key *keys = in->data;
    for (size_t done = 0; done < count; done += BALE_STRIP, keys += in->step) {
        INDEPENDENT
        for (size_t i = 0; i < BALE_STRIP; i++)
            ((T *)out)[done + i] = value_of(keys[i]);
    }
    return true;
}

INSTALLER(order) {
    kernels->key[THIS_TYPE] = key_loop;
    kernels->rank[THIS_TYPE] = rank_loop;
    kernels->unkey[THIS_TYPE] = unkey_loop;
    USE(equal), USE(not_equal), USE(less), USE(less_equal), USE(greater), USE(greater_equal);
    USE(maximum), USE(minimum), USE(where);
#if IS_FLOAT
    USE(fmax), USE(fmin);
#else
    USE_AS(fmax, maximum), USE_AS(fmin, minimum);
#endif
}
