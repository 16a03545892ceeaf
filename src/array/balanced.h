/* Default blocks for a file that will be read along any axis. */
#ifndef BALE_ARRAY_BALANCED_H
#define BALE_ARRAY_BALANCED_H

#include "array/layout.h"

/* As `bale_layout_choose`, except that blocks which no one has asked for cut every axis. */
bale_status bale_layout_balanced(bale_layout *layout, const bale_settings *settings,
                                 const bale_extents *shape, int item_size,
                                 const bale_storage *storage, const bale_layout *model,
                                 bale_error *error);

#endif
