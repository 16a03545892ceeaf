/* Arithmetic among plain numbers is Python's, so `a * (1 / 3)` and `a + -1` keep the type of `a`,
 * as they do in NumPy. Integers are exact up to 127 bits. */
#ifndef BALE_API_EXPRESSION_LITERAL_H
#define BALE_API_EXPRESSION_LITERAL_H

#include "base/number.h"
#include "kernel/ops.h"

typedef struct bale_literal {
    bale_number_type type; /* anything but UINT and HUGE */
    bale_int128 integer;
    double real, imaginary;
} bale_literal;

/* Not for a HUGE number, whose exact value is lost. */
bale_literal bale_literal_from_number(bale_number number);
bale_number bale_literal_to_number(bale_literal literal);

/* `op` is one that has an operator in Python. A unary one ignores `b`. */
bale_status bale_literal_apply(bale_literal *result, bale_op op, bale_literal a, bale_literal b,
                               bale_error *error);

bale_status bale_literal_too_large(bale_error *error);

#endif
