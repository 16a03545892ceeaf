/* Coordinates as people read them: what they measure, and their values as text. */
#ifndef BALE_LABEL_SUMMARY_H
#define BALE_LABEL_SUMMARY_H

#include "label/times.h"

#include <bale/labels.h>

typedef struct bale_label_text_list {
    const char **items;
    int64_t count; /* 0 after a failure */
} bale_label_text_list;

/* These three are as `bale_quantity_of`, `bale_label_texts` and `bale_label_range` describe. */
bale_quantity bale_describe_quantity(bale_builder *in, const bale_named *named);
bale_label_text_list bale_texts_of(bale_builder *in, const bale_named *named);
bale_label_text_list bale_range_of(bale_builder *in, const bale_named *named);

/* `bale_read_times`, but false in place of a failure for what are no dates: other numbers, units
 * such as "months since" in the standard calendar, or values beyond any date. */
bool bale_read_dates(bale_times *times, bale_builder *in, const bale_named *named);

#endif
