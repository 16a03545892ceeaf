/* Turns an expression over `a` and `b` into an elementwise loop that compilers vectorize. */
#ifndef BALE_KERNEL_TYPED_LOOP_H
#define BALE_KERNEL_TYPED_LOOP_H

#include "kernel/typed/typed.h"

#ifdef __clang__
#define INDEPENDENT
#else
#define INDEPENDENT _Pragma("GCC ivdep") _Pragma("GCC unroll 4")
#endif

/* A unary loop reads its one input as both `a` and `b`. */
#define LOOP(name, Result, arity, expression)                                                      \
    static bool name##_loop(void *out, const bale_input *in, size_t count) {                       \
        const T *x = in[0].data, *y = in[(arity)-1].data;                                          \
        const size_t x_step = in[0].step, y_step = in[(arity)-1].step;                             \
        for (size_t done = 0; done < count; done += BALE_STRIP, x += x_step, y += y_step) {        \
            INDEPENDENT                                                                            \
            for (size_t i = 0; i < BALE_STRIP; i++) {                                              \
                __attribute__((unused)) const T a = clean(x[i]), b = clean(y[i]);                  \
                ((Result *)out)[done + i] = (Result)(expression);                                  \
            }                                                                                      \
        }                                                                                          \
        return true;                                                                               \
    }

#define UNARY(name, expression) LOOP(name, T, 1, expression)
#define BINARY(name, expression) LOOP(name, T, 2, expression)
#define TEST(name, arity, expression) LOOP(name, uint8_t, arity, expression)

/* Inside an INSTALLER. */
#define USE(name) USE_AS(name, name)
#define USE_AS(name, loop) (kernels->op[BALE_OP_##name][THIS_TYPE] = loop##_loop)
/* Takes the loop of a type that cmake/Kernels.cmake lists earlier. */
#define BORROW(name, type)                                                                         \
    (kernels->op[BALE_OP_##name][THIS_TYPE] = kernels->op[BALE_OP_##name][BALE_TYPE_##type])

#endif
