/* `make calls` writes this file from the table of functions. */
#include "api/typed/typed.h"

#include <bale/functions/ndimage.h>

bale_status bale_ndimage_generate_binary_structure(bale_array **result, bale_context *context,
                                                   int64_t rank, int64_t connectivity,
                                                   bale_error *error) {
    const bale_typed_call call = {
        "ndimage.generate_binary_structure",
        1,
        {result},
        .context = context,
        .parameters = {{"rank", BALE_TYPED_INTEGER, &rank},
                       {"connectivity", BALE_TYPED_INTEGER, &connectivity}}};
    return bale_call_typed(&call, error);
}
