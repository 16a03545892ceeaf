/* Where the values of an image are valid, as an array of bool that broadcasts to it. */
#ifndef BALE_FORMAT_TIFF_MASK_H
#define BALE_FORMAT_TIFF_MASK_H

#include "format/tiff/stack.h"

/* Which bands of the source decide on a band of the image. */
typedef enum bale_tiff_mask_rule {
    BALE_MASK_OWN_BAND,  /* the same; or the only one */
    BALE_MASK_LAST_BAND, /* alpha, which is itself always valid */
    BALE_MASK_ANY_BAND   /* a pixel is valid if any of its bands is */
} bale_tiff_mask_rule;

typedef struct bale_tiff_mark {
    bool set;
    bale_value value;
} bale_tiff_mark;

/* A value is valid where the source does not have its mark. */
typedef struct bale_tiff_mask_source {
    bale_array *array; /* of a stack with the image's axes, but perhaps other samples */
    const bale_tiff_page *page;
    bale_tiff_mask_rule rule;
    const bale_tiff_mark *marks; /* for each band, and perhaps each page; null for zeros */
    int64_t mark_count;
} bale_tiff_mask_source;

bale_status bale_tiff_mask_new(bale_array **valid, const bale_tiff_stack *image,
                               const bale_tiff_mask_source *source, bale_error *error);

#endif
