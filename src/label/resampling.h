/* The bins into which `resample` puts times, by pandas' rules, in any calendar. */
#ifndef BALE_LABEL_RESAMPLING_H
#define BALE_LABEL_RESAMPLING_H

#include "label/times.h"

/* pandas' arguments. All but the frequency may be null. */
typedef struct bale_resampling {
    const char *frequency; /* such as "MS", "QS-DEC", "YE", "W" or "6h" */
    const char *closed, *label, *origin, *offset;
} bale_resampling;

typedef struct bale_bins {
    bale_times labels; /* of each bin, also of those that are empty */
    int64_t *codes;    /* the bin of each time */
} bale_bins;

/* Fails unless there are times, and they ascend. */
bale_bins bale_bins_of(bale_builder *in, const bale_times *times, const bale_resampling *rule);

#endif
