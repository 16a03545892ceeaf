/* Transcendental functions: SLEEF with vectors, and the C library in portable C. */
#include "kernel/typed/loop.h"

#include <float.h>
#include <math.h>

#ifdef __AVX2__
#include "kernel/typed/x86/maths.h"
#elif defined(WITH_NEON)
#include "kernel/typed/arm/maths.h"
#endif

/* SLEEF's "finz" functions give each lane a result that depends neither on the other lanes nor on
 * the instruction set. */
#ifdef SLEEF
enum { LANES = sizeof(Vector) / sizeof(T) };

BALE_INLINE const T *element(const bale_input *in, size_t at) {
    return (const T *)in->data + (in->step ? at : 0);
}

BALE_INLINE void store(T *out, Vector vector) { memcpy(out, &vector, sizeof vector); }

BALE_INLINE Vector load(const bale_input *in, size_t at) {
    Vector vector;
    memcpy(&vector, element(in, at), sizeof vector);
    return vector;
}

/* Some of SLEEF's functions overflow too early. The C library answers instead wherever the input
 * is beyond a limit, or else, with the limit OVERFLOWS, wherever the result is infinite. */
#define EVERYWHERE INFINITY
#define OVERFLOWS (BITS == 32 ? FLT_MAX : DBL_MAX)

BALE_INLINE bool mend(T *out, const bale_input *in, size_t count, T limit, T (*exact1)(T),
                      T (*exact2)(T, T)) {
    /* Above this, each of the exponentials does overflow. */
    const T bits = BITS == 32 ? FLT_MAX_EXP : DBL_MAX_EXP;
    const T certain = limit != OVERFLOWS || !exact1 ? INFINITY
                      : exact1 == LIBM(exp2)        ? bits
                                                    : bits * (T)0.694;
    for (size_t at = 0; limit != EVERYWHERE && at < count; at += BALE_STRIP) {
        const T *x = element(&in[0], at), *watched = limit == OVERFLOWS ? out + at : x;
        U beyond = 0;
        for (size_t i = 0; i < BALE_STRIP; i++)
            beyond |= (LIBM(fabs)(watched[i]) > limit) & !(x[i] > certain);
        for (size_t i = 0; beyond && i < BALE_STRIP; i++)
            if ((LIBM(fabs)(watched[i]) > limit) & !(x[i] > certain))
                out[at + i] = exact1 ? exact1(x[i]) : exact2(x[i], element(&in[1], at)[i]);
    }
    return true;
}

#define FUNCTION(op, call, limit, exact1, exact2)                                                  \
    static bool op##_loop(void *out, const bale_input *in, size_t count) {                         \
        for (size_t at = 0; at < count; at += LANES)                                               \
            store((T *)out + at, call);                                                            \
        return mend(out, in, count, (T)(limit), exact1, exact2);                                   \
    }
#define VECTOR(op, name, accuracy, limit)                                                          \
    static const bale_vector_maths op##_vector = {(void (*)(void))SLEEF(name, accuracy),           \
                                                  (T)(limit), (T)(limit) == OVERFLOWS};
#define FUNCTION1(op, name, accuracy, limit)                                                       \
    VECTOR(op, name, accuracy, limit)                                                              \
    FUNCTION(op, SLEEF(name, accuracy)(load(&in[0], at)), limit, LIBM(name), NULL)
#define FUNCTION2(op, name, accuracy, limit)                                                       \
    VECTOR(op, name, accuracy, limit)                                                              \
    FUNCTION(op, SLEEF(name, accuracy)(load(&in[0], at), load(&in[1], at)), limit, NULL, LIBM(name))
#define OFFER_AS(op, name)                                                                         \
    (USE_AS(op, name), kernels->maths[BALE_OP_##op][THIS_TYPE] = &name##_vector)
#else
#define OFFER_AS(op, name) USE_AS(op, name)
#define FUNCTION1(op, name, accuracy, limit) UNARY(op, LIBM(name)(a))
#define FUNCTION2(op, name, accuracy, limit) BINARY(op, LIBM(name)(a, b))
#endif

/* The accuracy is SLEEF's bound in tenths of an ULP. */
#if BITS == 32
FUNCTION1(sin, sin, u35, EVERYWHERE)
FUNCTION1(cos, cos, u35, EVERYWHERE)
#else
FUNCTION1(sin, sin, u10, EVERYWHERE)
FUNCTION1(cos, cos, u10, EVERYWHERE)
#endif
FUNCTION1(tan, tan, u10, EVERYWHERE)
FUNCTION1(arcsin, asin, u10, EVERYWHERE)
FUNCTION1(arccos, acos, u10, EVERYWHERE)
FUNCTION1(arctan, atan, u10, 1e18)
FUNCTION1(sinh, sinh, u10, BITS == 32 ? 88 : 709)
FUNCTION1(cosh, cosh, u10, BITS == 32 ? 88 : 709)
FUNCTION1(tanh, tanh, u10, EVERYWHERE)
FUNCTION1(arcsinh, asinh, u10, 1e18)
FUNCTION1(arccosh, acosh, u10, 1e18)
FUNCTION1(arctanh, atanh, u10, EVERYWHERE)
FUNCTION1(exp, exp, u10, OVERFLOWS)
FUNCTION1(exp2, exp2, u10, OVERFLOWS)
FUNCTION1(expm1, expm1, u10, OVERFLOWS)
FUNCTION1(log, log, u10, EVERYWHERE)
FUNCTION1(log2, log2, u10, EVERYWHERE)
FUNCTION1(log10, log10, u10, EVERYWHERE)
FUNCTION1(log1p, log1p, u10, 1e37)
FUNCTION1(cbrt, cbrt, u10, EVERYWHERE)
FUNCTION2(arctan2, atan2, u10, EVERYWHERE)
#if BITS == 32 /* a double holds each square exactly */
BINARY(hypot, ((fabsf(a) == INFINITY) | (fabsf(b) == INFINITY))
                  ? INFINITY
                  : (T)sqrt((double)a *a + (double)b * b))
#else
FUNCTION2(hypot, hypot, u05, OVERFLOWS)
#endif
FUNCTION2(power, pow, u10, OVERFLOWS)

#define OFFER(op) OFFER_AS(op, op)

INSTALLER(maths) {
    OFFER(sin), OFFER(cos), OFFER(tan), OFFER(arcsin), OFFER(arccos), OFFER(arctan), OFFER(arctan2);
    OFFER(sinh), OFFER(cosh), OFFER(tanh), OFFER(arcsinh), OFFER(arccosh), OFFER(arctanh);
    OFFER(exp), OFFER(exp2), OFFER(expm1), OFFER(log), OFFER(log2), OFFER(log10), OFFER(log1p);
    OFFER(cbrt), OFFER(power), OFFER_AS(float_power, power);
#if BITS == 32
    USE(hypot);
#else
    OFFER(hypot);
#endif
}
