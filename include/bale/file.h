/* Arrays in files: .b2nd (Blosc2), as one file or as a folder of chunks, and .npy (NumPy). */
#ifndef BALE_FILE_H
#define BALE_FILE_H

#include "attributes.h"
#include "storage.h"

BALE_BEGIN_DECLS

typedef struct bale_open_options {
    bool writable;
    bool no_sync;            /* as in bale_storage */
    const bale_dtype *dtype; /* for a file that records only the size of its elements */
    uint64_t reserved[8];    /* zero */
} bale_open_options;

/* Opens a file, whose format is known by its content. Data is read when it is needed, and each
 * operation on a .b2nd file sees its latest commit. */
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

/* Removes an array's file or folder. It refuses anything else, and a folder that holds more. */
BALE_API BALE_MUST_CHECK bale_status bale_remove(bale_context *context, const char *path,
                                                 bale_error *error);

/* The bytes that a .b2nd file of the array would hold. */
BALE_API BALE_MUST_CHECK bale_status bale_to_bytes(bale_bytes *frame, bale_array *array,
                                                   const bale_storage *storage, bale_error *error);

typedef struct bale_bytes_options {
    /* Use the caller's bytes in place of a copy. They must not change until `release` is called,
     * which does not happen if `bale_from_bytes` fails. */
    bool shared;
    void (*release)(void *user);
    void *user;
    uint64_t reserved[4]; /* zero */
} bale_bytes_options;

BALE_API BALE_MUST_CHECK bale_status bale_from_bytes(bale_array **array, bale_context *context,
                                                     const void *frame, size_t size,
                                                     const bale_bytes_options *options,
                                                     bale_error *error);

typedef struct bale_damage {
    int64_t chunk;
    int64_t start[BALE_MAX_DIMS], count[BALE_MAX_DIMS]; /* the elements that cannot be read */
    const char *cause;
} bale_damage;

/* Verifies and decodes every block, and tells `found`, which may be null, of each damaged chunk or
 * block. Fails with BALE_ERROR_CORRUPT if there was any. All other elements stay readable.
 * `*covered`, unless that is null, tells whether checksums vouch for all of the file. */
BALE_API BALE_MUST_CHECK bale_status bale_check(bool *covered, bale_array *array,
                                                void (*found)(void *user,
                                                              const bale_damage *damage),
                                                void *user, bale_error *error);

BALE_END_DECLS

#endif
