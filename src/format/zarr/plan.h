/* The documents of a new array. They use only what zarr-python, TensorStore and zarrs all read. */
#ifndef BALE_FORMAT_ZARR_PLAN_H
#define BALE_FORMAT_ZARR_PLAN_H

#include "array/variable.h"
#include "format/zarr/node.h"

/* `storage` has its dtype and its version set. Free the node even if this fails. */
bale_status bale_zarr_plan(bale_zarr_node *node, bale_state model, const bale_storage *storage,
                           const bale_value *constant, bale_error *error);

#endif
