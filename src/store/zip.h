/* Zip files. As a store to read, their entries are only ever read where they lie, never unpacked to
 * their names. */
#ifndef BALE_STORE_ZIP_H
#define BALE_STORE_ZIP_H

#include "store/store.h"

#include <string.h>

extern const bale_store_type bale_zip_store;

/* By the first 4 bytes. */
static inline bool bale_is_zip(const uint8_t *start) {
    return memcmp(start, "PK\3\4", 4) == 0 || memcmp(start, "PK\5\6", 4) == 0;
}

/* Also adds the names of all entries to `keys`. */
bale_status bale_store_of_zip(bale_store **store, bale_names *keys, bale_file *file,
                              bale_error *error);

/* Gives a file with the bytes of entry `index`, and their number. The caller releases a file that
 * is set. */
typedef bale_status bale_zip_maker(bale_file **file, int64_t *size, void *user, int64_t index,
                                   bale_error *error);

/* Writes one or more entries to a new file. Each is made when its turn comes. */
bale_status bale_zip_write(bale_file *file, const bale_names *names, bool deflate,
                           bale_zip_maker *make, void *user, bale_error *error);

#endif
