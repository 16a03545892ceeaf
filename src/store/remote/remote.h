/* Stores on servers: HTTP, HTTPS and S3. */
#ifndef BALE_STORE_REMOTE_REMOTE_H
#define BALE_STORE_REMOTE_REMOTE_H

#include "store/store.h"

#include <bale/file.h>

/* What the URL itself names has the empty key. `options` may be null. */
bale_status bale_store_of_url(bale_store **store, bale_context *context, const char *url,
                              const bale_remote_options *options, bale_error *error);

#endif
