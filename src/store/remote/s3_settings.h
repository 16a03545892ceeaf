/* Where a bucket is and who asks, from the options, AWS's variables and its shared files, in that
 * order. No instance or container is ever asked. */
#ifndef BALE_STORE_REMOTE_S3_SETTINGS_H
#define BALE_STORE_REMOTE_S3_SETTINGS_H

#include "store/remote/server.h"

/* `rest` is what follows "s3://". */
bale_status bale_s3_configure(bale_server *server, const char *rest,
                              const bale_remote_options *options, bale_error *error);

#endif
