/* A zip file as a store to read. Its entries are only ever read where they lie, never unpacked to
 * their names. */
#ifndef BALE_IO_ZIP_H
#define BALE_IO_ZIP_H

#include "io/keystore.h"

/* Also adds the names of all entries to `keys`. */
bale_status bale_keystore_of_zip(bale_keystore **store, bale_names *keys, bale_file *file,
                                 bale_error *error);

#endif
