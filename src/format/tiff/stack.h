/* Pages that are alike, as one array: (pages..., height, width), with the samples of a pixel last,
 * or before the height if each has a plane of its own. */
#ifndef BALE_FORMAT_TIFF_STACK_H
#define BALE_FORMAT_TIFF_STACK_H

#include "base/json.h"
#include "format/tiff/client.h"

/* Without padding, so that two can be compared as bytes. */
typedef struct bale_tiff_page {
    uint32_t width, height;
    uint32_t piece_width, piece_height; /* of a tile or a strip */
    uint16_t samples, bits, format, planar, photometric, tiled;
} bale_tiff_page;

typedef struct bale_tiff_stack {
    bale_tiff_page page;
    uint64_t *offsets; /* of each page's directory */
    int64_t count;
} bale_tiff_stack;

/* Of the client's present page. */
bale_tiff_page bale_tiff_page_of(TIFF *tiff);

bale_status bale_tiff_stack_open(bale_array **array, bale_file *file, const bale_tiff_stack *stack,
                                 bale_error *error);

/* tags.c: what the present page says of its place on Earth, of missing values, and of itself. */
bale_status bale_tiff_tags(json_object **attributes, TIFF *tiff, bale_error *error);

/* tags.c: the axes that the pages make, as the description of tifffile or ImageJ has them. It may
 * count more pages than there are. `page` is the shape of one. */
bale_extents bale_tiff_page_axes(const char *description, int64_t pages, const bale_extents *page);

#endif
