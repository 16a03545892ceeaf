/* Files that are bytes in memory. They can be read and written, but have no name. */
#ifndef BALE_IO_BUFFER_H
#define BALE_IO_BUFFER_H

#include "io/file.h"

/* Reads the caller's bytes. Closing calls `release`, once `bale_buffer_adopt` has set that. */
bale_status bale_buffer_open(bale_file **file, bale_context *context, const void *data,
                             int64_t size, bale_error *error);
void bale_buffer_adopt(bale_file *file, void (*release)(void *user), void *user);

/* An empty one that grows as it is written. */
bale_status bale_buffer_create(bale_file **file, bale_context *context, bale_error *error);

/* Takes what was written, for the caller to free with `bale_free`. One byte more is allocated. */
void *bale_buffer_take(int64_t *size, bale_file *file);

#endif
