/* How an array on a server finds out that its store was replaced: after reading, it asks again for
 * the metadata that it was opened by. A new store can have the same metadata, which only a date
 * would show. So where the server gives none to trust, the first chunk is a witness too. */
#ifndef BALE_FORMAT_ZARR_WITNESS_H
#define BALE_FORMAT_ZARR_WITNESS_H

#include "format/zarr/version.h"

/* When the array is opened. It does nothing for other stores. */
bale_status bale_zarr_summon_witness(const bale_zarr *version, bale_error *error);

/* For a store that has `recheck`. */
bale_status bale_zarr_ask_witnesses(bool *same, const bale_zarr *version, bale_error *error);

#endif
