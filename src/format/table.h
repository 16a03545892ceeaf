/* What a table has around its numbers: columns of labels at the left, and a header. */
#ifndef BALE_FORMAT_TABLE_H
#define BALE_FORMAT_TABLE_H

#include "array/array.h"
#include "base/instant.h"

/* One axis of real numbers, of strings of the kind 'U', or of datetime64 in seconds or less. */
typedef struct bale_margin {
    const char *name;
    bale_array *values;
    bool has_calendar; /* the times are instants of `calendar` */
    bale_calendar calendar;
} bale_margin;

typedef struct bale_margins {
    const bale_margin *left;
    int count;
    bale_margin top; /* without values, its name is that of the only column, or null */
} bale_margins;

#endif
