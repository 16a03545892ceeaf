/* Missing values, as xarray has them. */
#ifndef BALE_LABEL_MISSING_H
#define BALE_LABEL_MISSING_H

#include "graph/builder.h"

/* Where the values are NaN or NaT. */
bale_array *bale_build_isnull(bale_builder *in, bale_array *values);

/* NaN or NaT, in the dtype that xarray promotes `dtype` to. It fails for text and records. */
bale_array *bale_build_missing(bale_builder *in, const bale_dtype *dtype);

/* `values` where `keep` is true, and else that. */
bale_array *bale_build_masked(bale_builder *in, bale_array *values, bale_array *keep);

#endif
