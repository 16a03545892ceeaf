/* Decides which writes wait in an overlay (array/overlay.h), and when that is settled. */
#ifndef BALE_MUTATE_WRITE_BACK_H
#define BALE_MUTATE_WRITE_BACK_H

#include "array/array.h"

/* As `bale_write_region`, for a write that may be one of many into the same blocks. */
bale_status bale_write_back(bale_array *variable, const bale_region *region, bale_array *values,
                            bale_error *error);

#endif
