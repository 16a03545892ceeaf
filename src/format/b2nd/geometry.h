/* The metalayer that makes a frame an array: its shape, chunks, blocks and dtype. */
#ifndef BALE_FORMAT_B2ND_GEOMETRY_H
#define BALE_FORMAT_B2ND_GEOMETRY_H

#include "format/b2nd/fields.h"
#include "format/b2nd/frame.h"

/* Where the shape starts in the metalayer, and the bytes per axis there. */
enum { GEOMETRY_SHAPE_AT = 4, GEOMETRY_AXIS_SIZE = 9, GEOMETRY_MAX_SIZE = 320 };

/* Returns the size. */
int32_t bale_geometry_write(uint8_t out[GEOMETRY_MAX_SIZE], const bale_frame *frame);

/* Sets the frame's dtype, byte order, shape and layout. */
bale_status bale_geometry_read(bale_frame *frame, bale_fields in, int64_t item_size,
                               bale_error *error);

#endif
