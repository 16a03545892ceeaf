/* Arrays in files: .b2nd (Blosc2) and .npy (NumPy). */
#ifndef BALE_FILE_H
#define BALE_FILE_H

#include "storage.h"

BALE_BEGIN_DECLS

typedef struct bale_open_options {
    uint64_t reserved[8]; /* zero */
} bale_open_options;

/* Opens a file, whose format is known by its content. Data is read when it is needed. */
BALE_API BALE_MUST_CHECK bale_status bale_open(bale_array **array, bale_context *context,
                                               const char *path, const bale_open_options *options,
                                               bale_error *error);

/* Reads a whole file into memory, compressed. */
BALE_API BALE_MUST_CHECK bale_status bale_load(bale_array **array, bale_context *context,
                                               const char *path, const bale_storage *storage,
                                               bale_error *error);

/* Streams any array into a new file, in the format that the extension names; `storage->path` is
 * not used. The file appears whole and durable, or not at all. It may replace a file that `array`
 * reads. */
BALE_API BALE_MUST_CHECK bale_status bale_save(bale_array *array, const char *path,
                                               const bale_storage *storage, bale_error *error);

BALE_END_DECLS

#endif
