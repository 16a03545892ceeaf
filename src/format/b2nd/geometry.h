/* The metalayer that makes a frame an array: its shape, chunks, blocks and dtype. */
#ifndef BALE_FORMAT_B2ND_GEOMETRY_H
#define BALE_FORMAT_B2ND_GEOMETRY_H

#include "format/b2nd/fields.h"
#include "format/b2nd/frame.h"

/* Where the shape starts in the metalayer, and the bytes per axis there. */
enum { GEOMETRY_SHAPE_AT = 4, GEOMETRY_AXIS_SIZE = 9 };

/* Returns the size. */
int32_t bale_geometry_write(uint8_t *out, const bale_frame *frame);

/* The part of it with the shape, the chunks and the blocks. */
void bale_geometry_put_extents(uint8_t **out, const bale_frame *frame);

typedef struct bale_geometry_source {
    bale_fields metalayer; /* b2nd's; or Caterva's, which ends before the dtype */
    bale_fields iarray;    /* ironArray's, which has the dtype then; `data` may be null */
    int64_t item_size;
    const bale_dtype *dtype; /* the caller's, or null */
} bale_geometry_source;

/* Sets the frame's dtype, byte order, shape and layout. */
bale_status bale_geometry_read(bale_frame *frame, const bale_geometry_source *source,
                               bale_error *error);

/* For elements of which only the size is known: `dtype` if that is given, or else their raw bits.
 */
bale_status bale_dtype_for_size(const bale_dtype **chosen, const bale_dtype *dtype, int64_t size,
                                bale_error *error);

#endif
