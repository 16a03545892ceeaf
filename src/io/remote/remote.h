/* Stores on servers: HTTP, HTTPS and S3. */
#ifndef BALE_IO_REMOTE_REMOTE_H
#define BALE_IO_REMOTE_REMOTE_H

#include "io/keystore.h"

#include <bale/file.h>

/* What the URL itself names has the empty key. `options` may be null. */
bale_status bale_keystore_of_url(bale_keystore **store, bale_context *context, const char *url,
                                 const bale_remote_options *options, bale_error *error);

#endif
