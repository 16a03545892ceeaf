/* Makes a result outlive its plan: see array/kept.h. */
#ifndef BALE_EXEC_KEEP_H
#define BALE_EXEC_KEEP_H

#include "exec/intermediate.h"

/* `values` has all of `node`. Nothing comes of it if the budget has no room by now, or memory runs
 * out. */
void bale_keep(bale_array *node, bale_intermediate *values);

/* Moves the variables that hold a node on to its kept result. */
void bale_relieve_holders(bale_array *node, bale_array *result);

#endif
