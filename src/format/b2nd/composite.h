/* Composites in bundles. Paths must be resolved. */
#ifndef BALE_FORMAT_B2ND_COMPOSITE_H
#define BALE_FORMAT_B2ND_COMPOSITE_H

#include "format/b2nd/bundle.h"
#include "format/saving.h"

#include <bale/file.h>

bale_status bale_composite_open(bale_array **array, bale_file *file,
                                const bale_open_options *options, bale_error *error);

/* The latest commit of a file that is not followed further. */
bale_status bale_composite_read(bale_state *state, bale_file *file, bale_error *error);

/* Gives a variable with a copy of a composite: in `buffer` if that is not null, or else at the
 * storage's path, or else in memory. */
bale_status bale_composite_store(bale_array **variable, bale_state source,
                                 const bale_storage *storage, bale_file *buffer, bale_error *error);

/* The driver's `preview`, for the composite in `saving->own`. */
void bale_composite_preview(bale_saving *saving);

#endif
