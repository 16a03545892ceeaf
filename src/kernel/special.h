/* Scalar loops over float64, for functions that are rarely used. */
#ifndef BALE_KERNEL_SPECIAL_H
#define BALE_KERNEL_SPECIAL_H

#include "kernel/items.h"

/* The two results of `frexp`; the exponents are int32. */
bale_item_loop bale_mantissas, bale_exponents;

bale_item_loop bale_bessel_i0;

#endif
