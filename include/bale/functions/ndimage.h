/* scipy.ndimage. arguments.h has the conventions. `make calls` writes this file from the table
 * of functions. */
#ifndef BALE_FUNCTIONS_NDIMAGE_H
#define BALE_FUNCTIONS_NDIMAGE_H

#include "../arguments.h"

BALE_BEGIN_DECLS

/* The 3 x 3 x ... neighbours that differ along at most `connectivity` axes. In Python,
 * `ndimage.generate_binary_structure(rank, connectivity)`. */
BALE_API BALE_MUST_CHECK bale_status bale_ndimage_generate_binary_structure(bale_array **result,
                                                                            bale_context *context,
                                                                            int64_t rank,
                                                                            int64_t connectivity,
                                                                            bale_error *error);

BALE_END_DECLS

#endif
