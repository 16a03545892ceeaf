/* The complex operations that each precision does for itself. Those of complex_maths.c are in
 * double precision for both. */
#include "kernel/typed/complex.h"

#include "kernel/typed/loop.h"

/* The loops see a strip as twice as many floats, which is the form that compilers vectorize. */
#define STRIPS(name, Result, arity, statement)                                                     \
    static bool name##_loop(void *out, const bale_input *in, size_t count) {                       \
        const Part *x = in[0].data, *y = in[(arity)-1].data;                                       \
        for (size_t done = 0; done < count; done += BALE_STRIP) {                                  \
            __typeof__(Result) *restrict result = out;                                             \
            INDEPENDENT                                                                            \
            for (size_t i = 0; i < BALE_STRIP; i++) {                                              \
                __attribute__((unused)) const T a = make(x[2 * i], x[2 * i + 1]),                  \
                                                b = make(y[2 * i], y[2 * i + 1]);                  \
                statement;                                                                         \
            }                                                                                      \
            x += 2 * in[0].step;                                                                   \
            y += 2 * in[(arity)-1].step;                                                           \
        }                                                                                          \
        return true;                                                                               \
    }
#define TO_COMPLEX(name, Result, arity, expression)                                                \
    STRIPS(name, Result, arity, const T z = expression; result[2 * (done + i)] = (Result)RE(z);    \
           result[2 * (done + i) + 1] = (Result)IM(z))
#define TO_PLAIN(name, Result, arity, expression)                                                  \
    STRIPS(name, Result, arity, result[done + i] = (expression))

#if BITS == 32
typedef double OtherPart;
#define OTHER_TYPE BALE_TYPE_complex128
#else
typedef float OtherPart;
#define OTHER_TYPE BALE_TYPE_complex64
#endif

TO_COMPLEX(add, Part, 2, plus(a, b))
TO_COMPLEX(subtract, Part, 2, make(RE(a) - RE(b), IM(a) - IM(b)))
TO_COMPLEX(multiply, Part, 2, times(a, b))
TO_COMPLEX(divide, Part, 2, over(a, b))
TO_COMPLEX(square, Part, 1, times(a, a))
TO_COMPLEX(negative, Part, 1, make(-RE(a), -IM(a)))
TO_COMPLEX(conjugate, Part, 1, make(RE(a), -IM(a)))
TO_COMPLEX(positive, Part, 1, a)
TO_COMPLEX(other, OtherPart, 1, a)
TO_PLAIN(real, Part, 1, RE(a))
TO_PLAIN(nonzero, uint8_t, 1, !is_zero(a))
TO_PLAIN(equal, uint8_t, 2, (RE(a) == RE(b)) & (IM(a) == IM(b)))
TO_PLAIN(not_equal, uint8_t, 2, (RE(a) != RE(b)) | (IM(a) != IM(b)))
TO_PLAIN(isnan, uint8_t, 1, has_nan(a))

static bool from_real_loop(void *out, const bale_input *in, size_t count) {
    const Part *x = in->data;
    Part *restrict z = out;
    for (size_t done = 0; done < count; done += BALE_STRIP, x += in->step, z += 2L * BALE_STRIP)
        for (size_t i = 0; i < BALE_STRIP; i++)
            z[2 * i] = x[i], z[2 * i + 1] = 0;
    return true;
}

INSTALLER(complex) {
    const bale_type part = BITS == 32 ? BALE_TYPE_float32 : BALE_TYPE_float64;
    USE(add), USE(subtract), USE(multiply), USE(divide), USE(square), USE(negative);
    USE(conjugate), USE(positive), USE(equal), USE(not_equal), USE(isnan);
    kernels->cast[THIS_TYPE][THIS_TYPE] = positive_loop;
    kernels->cast[THIS_TYPE][OTHER_TYPE] = other_loop;
    kernels->cast[THIS_TYPE][part] = real_loop;
    kernels->cast[THIS_TYPE][BALE_TYPE_boolean] = nonzero_loop;
    kernels->cast[part][THIS_TYPE] = from_real_loop;
    if (BITS == 32)
        BORROW(where, uint64);
}
