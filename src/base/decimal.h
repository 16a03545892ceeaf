/* Exact conversions between floats and decimals, by Dragonbox and fast_float. Both libraries are
 * only headers, in C++. Others use base/text.h to read numbers, and base/number_text.h to write. */
#ifndef BALE_BASE_DECIMAL_H
#define BALE_BASE_DECIMAL_H

#include <bale/common.h>
#include <stdint.h>

BALE_BEGIN_DECLS

/* `digits` times ten to the `exponent`. */
typedef struct bale_decimal {
    uint64_t digits;
    int exponent;
} bale_decimal;

/* The nearest of the shortest decimals that read back as the value, which is finite and not zero.
 */
bale_decimal bale_shortest_double(double value);
bale_decimal bale_shortest_float(float value);

/* Reads the double that the text starts with, and gives where that ends; `text` if there is none.
 * It takes no plus sign before it. */
const char *bale_read_decimal(double *value, const char *text, const char *end, char mark);

BALE_END_DECLS

#endif
