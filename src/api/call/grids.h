/* The grids of functions that pair arrays element by element, or that resample one. */
#ifndef BALE_API_CALL_GRIDS_H
#define BALE_API_CALL_GRIDS_H

#include "api/call/call.h"

/* Refuses the parameter `name` if it lies on another grid than the first parameter, as operators
 * do. Its axes are those from `axis` on; or with -1, the two are broadcast. */
void bale_require_same_grid(bale_invocation *call, const char *name, int axis);

/* `result` has the labels of `array`, less the coordinates of axes whose length has changed. This
 * gives it those that a parameter "zoom" or "angle" leads to. */
void bale_resample_coordinates(bale_invocation *call, bale_labelled *result,
                               const bale_labelled *array);

#endif
