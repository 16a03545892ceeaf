/* Files of nothing but elements, which the caller describes. */
#ifndef BALE_FORMAT_RAW_RAW_H
#define BALE_FORMAT_RAW_RAW_H

#include "format/dataset.h"

bale_status bale_raw_open(bale_opened *opened, const bale_opening *opening, bale_error *error);

#endif
