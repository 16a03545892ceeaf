/* One object of a store as a file to read, so that any format can lie on a server or in a zip file.
 * It holds no descriptor between reads, and a read fails once the object has changed. */
#ifndef BALE_STORE_OBJECT_FILE_H
#define BALE_STORE_OBJECT_FILE_H

#include "io/spool.h"
#include "store/store.h"

/* Sets `*file` to null if there is no such object. One without quick ranges is copied to `spool`
 * when more than its start is read. */
bale_status bale_object_file_open(bale_file **file, bale_store *store, const char *key,
                                  bale_spool *spool, bale_error *error);

#endif
