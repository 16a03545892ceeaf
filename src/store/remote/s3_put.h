/* Writing and removing objects of S3. */
#ifndef BALE_STORE_REMOTE_S3_PUT_H
#define BALE_STORE_REMOTE_S3_PUT_H

#include "store/remote/server.h"

bale_status bale_s3_put(bool *done, bale_store *store, const bale_put *put, bale_error *error);
bale_status bale_s3_delete(bale_store *store, const char *key, bale_error *error);

#endif
