/* Every elementwise operation, described once: NumPy's name, the number of operands, and the rule
 * that gives its types (see graph/rules.c). The C API, the parser and Python all read this list.
 * An operation takes exactly the types that it has a kernel for. */
#ifndef BALE_KERNEL_OPS_H
#define BALE_KERNEL_OPS_H

#define BALE_FOR_EACH_OP(X)                                                                        \
    X(add, 2, SAME)                                                                                \
    X(subtract, 2, SAME)                                                                           \
    X(multiply, 2, SAME)                                                                           \
    X(divide, 2, DIVIDE)                                                                           \
    X(floor_divide, 2, NUMBER)                                                                     \
    X(remainder, 2, NUMBER)                                                                        \
    X(fmod, 2, NUMBER)                                                                             \
    X(power, 2, NUMBER)                                                                            \
    X(float_power, 2, DOUBLE)                                                                      \
    X(negative, 1, SAME)                                                                           \
    X(positive, 1, SAME)                                                                           \
    X(absolute, 1, SAME)                                                                           \
    X(fabs, 1, FLOAT)                                                                              \
    X(sign, 1, SAME)                                                                               \
    X(square, 1, NUMBER)                                                                           \
    X(reciprocal, 1, NUMBER)                                                                       \
    X(conjugate, 1, NUMBER)                                                                        \
    X(gcd, 2, SAME)                                                                                \
    X(lcm, 2, SAME)                                                                                \
    X(maximum, 2, SAME)                                                                            \
    X(minimum, 2, SAME)                                                                            \
    X(fmax, 2, SAME)                                                                               \
    X(fmin, 2, SAME)                                                                               \
    X(clip, 3, CLIP)                                                                               \
    X(where, 3, WHERE)                                                                             \
    X(equal, 2, COMPARE)                                                                           \
    X(not_equal, 2, COMPARE)                                                                       \
    X(less, 2, COMPARE)                                                                            \
    X(less_equal, 2, COMPARE)                                                                      \
    X(greater, 2, COMPARE)                                                                         \
    X(greater_equal, 2, COMPARE)                                                                   \
    X(logical_and, 2, LOGICAL)                                                                     \
    X(logical_or, 2, LOGICAL)                                                                      \
    X(logical_xor, 2, LOGICAL)                                                                     \
    X(logical_not, 1, LOGICAL)                                                                     \
    X(bitwise_and, 2, SAME)                                                                        \
    X(bitwise_or, 2, SAME)                                                                         \
    X(bitwise_xor, 2, SAME)                                                                        \
    X(invert, 1, SAME)                                                                             \
    X(left_shift, 2, NUMBER)                                                                       \
    X(right_shift, 2, NUMBER)                                                                      \
    X(bitwise_count, 1, COUNT)                                                                     \
    X(isnan, 1, PREDICATE)                                                                         \
    X(isnat, 1, PREDICATE)                                                                         \
    X(isinf, 1, PREDICATE)                                                                         \
    X(isfinite, 1, PREDICATE)                                                                      \
    X(signbit, 1, PREDICATE)                                                                       \
    X(floor, 1, SAME)                                                                              \
    X(ceil, 1, SAME)                                                                               \
    X(trunc, 1, SAME)                                                                              \
    X(rint, 1, FLOAT)                                                                              \
    X(copysign, 2, FLOAT)                                                                          \
    X(nextafter, 2, FLOAT)                                                                         \
    X(spacing, 1, FLOAT)                                                                           \
    X(ldexp, 2, LDEXP)                                                                             \
    X(heaviside, 2, FLOAT)                                                                         \
    X(deg2rad, 1, FLOAT)                                                                           \
    X(rad2deg, 1, FLOAT)                                                                           \
    X(sqrt, 1, FLOAT)                                                                              \
    X(cbrt, 1, FLOAT)                                                                              \
    X(hypot, 2, FLOAT)                                                                             \
    X(exp, 1, FLOAT)                                                                               \
    X(exp2, 1, FLOAT)                                                                              \
    X(expm1, 1, FLOAT)                                                                             \
    X(log, 1, FLOAT)                                                                               \
    X(log2, 1, FLOAT)                                                                              \
    X(log10, 1, FLOAT)                                                                             \
    X(log1p, 1, FLOAT)                                                                             \
    X(logaddexp, 2, FLOAT)                                                                         \
    X(logaddexp2, 2, FLOAT)                                                                        \
    X(sin, 1, FLOAT)                                                                               \
    X(cos, 1, FLOAT)                                                                               \
    X(tan, 1, FLOAT)                                                                               \
    X(arcsin, 1, FLOAT)                                                                            \
    X(arccos, 1, FLOAT)                                                                            \
    X(arctan, 1, FLOAT)                                                                            \
    X(arctan2, 2, FLOAT)                                                                           \
    X(sinh, 1, FLOAT)                                                                              \
    X(cosh, 1, FLOAT)                                                                              \
    X(tanh, 1, FLOAT)                                                                              \
    X(arcsinh, 1, FLOAT)                                                                           \
    X(arccosh, 1, FLOAT)                                                                           \
    X(arctanh, 1, FLOAT)

/* Other spellings, from NumPy and the Array API. */
#define BALE_FOR_EACH_ALIAS(X)                                                                     \
    X(abs, absolute)                                                                               \
    X(acos, arccos)                                                                                \
    X(acosh, arccosh)                                                                              \
    X(asin, arcsin)                                                                                \
    X(asinh, arcsinh)                                                                              \
    X(atan, arctan)                                                                                \
    X(atan2, arctan2)                                                                              \
    X(atanh, arctanh)                                                                              \
    X(bitwise_invert, invert)                                                                      \
    X(bitwise_not, invert)                                                                         \
    X(bitwise_left_shift, left_shift)                                                              \
    X(bitwise_right_shift, right_shift)                                                            \
    X(conj, conjugate)                                                                             \
    X(degrees, rad2deg)                                                                            \
    X(radians, deg2rad)                                                                            \
    X(fix, trunc)                                                                                  \
    X(mod, remainder)                                                                              \
    X(pow, power)                                                                                  \
    X(true_divide, divide)

typedef enum bale_op {
#define X(name, arity, rule) BALE_OP_##name,
    BALE_FOR_EACH_OP(X)
#undef X
        BALE_OP_COUNT
} bale_op;

#define BALE_MAX_ARITY 3

#endif
