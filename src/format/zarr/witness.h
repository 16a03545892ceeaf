/* How an array on a server finds out that its store was replaced: after reading, it asks again for
 * the metadata that it was opened by. A new store can have the same metadata, which only a date
 * would show. So where the server gives none to trust, the first chunk is a witness too. */
#ifndef BALE_FORMAT_ZARR_WITNESS_H
#define BALE_FORMAT_ZARR_WITNESS_H

#include "format/zarr/version.h"

/* When the array is opened. It does nothing for other stores. */
bale_status bale_zarr_summon_witness(const bale_zarr *version, bale_error *error);

/* Asks them beside other requests. If all that the pass reads afterwards has tags that were seen
 * before, as the ranges of a shard have that of its index, its end needs no round trip. */
bool bale_zarr_should_ask_early(const bale_zarr *version);
void bale_zarr_ask_early(bale_zarr *version);

/* For a store that has `recheck`. An early answer serves once. */
bale_status bale_zarr_ask_witnesses(bool *same, bale_zarr *version, bale_error *error);

#endif
