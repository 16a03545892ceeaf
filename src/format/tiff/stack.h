/* Pages that are alike, as one array: (pages..., height, width), with the samples of a pixel last,
 * or before the height if each has a plane of its own. A volume has its depth before the height. */
#ifndef BALE_FORMAT_TIFF_STACK_H
#define BALE_FORMAT_TIFF_STACK_H

#include "array/array.h"
#include "base/json.h"
#include "format/tiff/client.h"

/* What the pages of a stack make of their array. */
typedef struct bale_tiff_axes {
    bale_extents lengths;          /* of the axes before those of a page */
    char names[BALE_MAX_DIMS + 1]; /* a letter for each axis of the array, or none at all */
    bool described;                /* the file says that the pages belong together */
} bale_tiff_axes;

typedef struct bale_tiff_stack {
    bale_tiff_page page;
    uint64_t *offsets; /* of each page's directory */
    int64_t count;
    bale_tiff_axes axes; /* these can have more planes than there are pages; see `run` */
    /* Unless 0: all planes lie one after another from here on, and are not compressed. */
    int64_t run;
} bale_tiff_stack;

/* The stored numbers. `empty` is the element of a piece that was left out. `meaning` may be null;
 * the array keeps references of its own to its members. */
bale_status bale_tiff_stack_new(bale_array **array, bale_tiff_client *client,
                                const bale_tiff_stack *stack, const bale_value *empty,
                                const bale_meaning *meaning, bale_error *error);

/* Whether libjpeg turns the colours of the client's page back into red, green and blue. */
bool bale_tiff_decodes_to_rgb(const bale_tiff_client *client, const bale_tiff_page *page);

void bale_tiff_meaning_release(bale_meaning *meaning);

#endif
