/* Arithmetic and logic on bool. */
#include "kernel/typed/loop.h"

BINARY(both, a &b)
BINARY(either, a | b)
BINARY(differ, a ^ b)
UNARY(opposite, !a)
UNARY(same, a)

static bool require_loop(void *out, const bale_input *in, size_t count) {
    return !memchr(in->data, 0, in->step ? count : 1) && same_loop(out, in, count);
}

INSTALLER(logic) {
    kernels->require = require_loop;
    USE_AS(logical_and, both), USE_AS(bitwise_and, both), USE_AS(multiply, both);
    USE_AS(logical_or, either), USE_AS(bitwise_or, either), USE_AS(add, either);
    USE_AS(logical_xor, differ), USE_AS(bitwise_xor, differ);
    USE_AS(logical_not, opposite), USE_AS(invert, opposite);
    USE_AS(absolute, same), USE_AS(floor, same), USE_AS(ceil, same), USE_AS(trunc, same);
}
