/* Numbers without a dtype, and how they take one. */
#ifndef BALE_BASE_NUMBER_H
#define BALE_BASE_NUMBER_H

#include "base/dtype.h"
#include "base/util.h"

/* Whether `bale_number_integer` is exact: a bool, or an integer within 64 bits. */
static inline bool bale_number_is_exact(bale_number number) {
    return number.type == BALE_NUMBER_INT || number.type == BALE_NUMBER_UINT ||
           number.type == BALE_NUMBER_BOOL;
}

bale_int128 bale_number_integer(bale_number number);
bale_number bale_number_from_integer(bale_int128 value);

/* The dtype that NumPy gives the number when it stands alone. */
const bale_dtype *bale_number_dtype(bale_number number);

/* -1 or 1 if the number lies below or above the range of an integer dtype, otherwise 0. */
int bale_number_outside(bale_number number, const bale_dtype *dtype);

/* For floats of any size: stores the nearest, rounds to it, and gives the largest that is finite.
 */
void bale_store_real(void *item, const bale_dtype *dtype, double value);
double bale_round_as(const bale_dtype *dtype, double value);
double bale_largest_real(const bale_dtype *dtype);

/* Converts as assignment does in NumPy: fractions are cut, and out of range is an error. */
bale_status bale_number_store(bale_value *value, bale_number number, const bale_dtype *dtype,
                              bale_error *error);

#endif
