/* Sending an array to another process, as its formula where it comes from files.
 *
 *     bale_serialize(&bytes, speed, NULL, &error);                   // a few hundred bytes
 *     bale_deserialize(&same, context, bytes.data, bytes.size, NULL, &error);  // on a worker
 *
 * The reader needs the same release of bale, and the files under the same paths. The bytes never
 * have credentials, so what comes from a URL with a password or a query travels as values. */
#ifndef BALE_SERIALIZE_H
#define BALE_SERIALIZE_H

#include "group.h"

BALE_BEGIN_DECLS

typedef struct bale_serialize_options {
    /* An open array, or a view of one, goes as its path and mode, and follows the file as it does
     * here. Any other array then goes as values, which outlast its files. */
    bool follow;
    bool no_values;       /* give no bytes where the whole array would go as values */
    uint64_t reserved[4]; /* zero */
} bale_serialize_options;

/* Bytes that stand for the values that `array` has now.
 *
 * An open array, and a lazy result of open arrays, go as their paths, the name of each file's
 * commit, the calls that were made on them, and their other operands compressed. Any other array is
 * computed, and goes compressed: also a snapshot, what a transaction has not committed, and a
 * result of a caller's function or of wrapped memory. */
BALE_API BALE_MUST_CHECK bale_status bale_serialize(bale_bytes *bytes, bale_array *array,
                                                    const bale_serialize_options *options,
                                                    bale_error *error);

/* Makes the array again. It fails with BALE_ERROR_IO if a file no longer has the commit that the
 * bytes name. Damaged bytes are an error, but any bytes can name any path or URL to open, so take
 * them only from whom you trust. `options->as_stored` has no effect. */
BALE_API BALE_MUST_CHECK bale_status bale_deserialize(bale_array **array, bale_context *context,
                                                      const void *bytes, size_t size,
                                                      const bale_bytes_options *options,
                                                      bale_error *error);

/* The same for an open group, which goes as its path and mode. A group in memory, or at a URL with
 * credentials, gives no bytes: send its members. */
BALE_API BALE_MUST_CHECK bale_status bale_group_serialize(bale_bytes *bytes, bale_group *group,
                                                          bale_error *error);
BALE_API BALE_MUST_CHECK bale_status bale_group_deserialize(bale_group **group,
                                                            bale_context *context,
                                                            const void *bytes, size_t size,
                                                            bale_error *error);

/* Gives how many paths, patterns and URLs the array's formula opens, and each with its NUL. They
 * are absolute, lack credentials, and may repeat or end in "::name". */
BALE_API BALE_MUST_CHECK bale_status bale_sources(int64_t *count, bale_bytes *paths,
                                                  bale_array *array, bale_error *error);

BALE_END_DECLS

#endif
