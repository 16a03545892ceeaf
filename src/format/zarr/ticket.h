/* What another process needs to put the chunks of a draft: its URL, its lease and its metadata. */
#ifndef BALE_FORMAT_ZARR_TICKET_H
#define BALE_FORMAT_ZARR_TICKET_H

#include "format/zarr/zarr.h"

/* Makes the draft an array that takes after `model`. Free the ticket. */
bale_status bale_zarr_issue_ticket(char **ticket, bale_zarr_staging *staging, bale_state model,
                                   bale_error *error);

/* `values` is a snapshot. */
bale_status bale_zarr_use_ticket(const char *ticket, bale_array *values, const int64_t *start,
                                 const bale_remote_options *remote, bale_error *error);

#endif
