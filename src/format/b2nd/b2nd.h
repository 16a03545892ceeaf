/* Arrays in Blosc2 frames: in a file, in a folder, or in a buffer. Paths must be resolved. */
#ifndef BALE_FORMAT_B2ND_B2ND_H
#define BALE_FORMAT_B2ND_B2ND_H

#include "array/chunked.h"
#include "array/variable.h"
#include "format/b2nd/frame.h"

#include <bale/file.h>

/* `file` is the one at `path`, opened as the options say; null for a folder. */
bale_status bale_b2nd_open(bale_array **array, bale_context *context, const char *path,
                           bale_file *file, const bale_open_options *options, bale_error *error);

/* Makes an array of zeros that is described by `model`. Its first commit puts the array
 * at `storage->path`; or, if `buffer` is not null, into that. */
bale_status bale_b2nd_create(bale_array **array, const bale_chunked *model,
                             const bale_storage *storage, bale_file *buffer, bale_error *error);

/* The frame in a buffer. */
bale_status bale_b2nd_read(bale_state *state, bale_file *buffer, bale_error *error);

/* Removes a file or a folder, in turn with its writers. */
bale_status bale_b2nd_remove(bale_context *context, const char *path, bale_error *error);

/* A file that is one bare Blosc chunk: whether it may be, by its first 16 bytes, and reading it. */
bool bale_is_bare_chunk(const uint8_t *start, int64_t file_size);
bale_status bale_bare_chunk_read(bale_array **array, bale_file *file, const bale_dtype *dtype,
                                 bale_error *error);

#endif
