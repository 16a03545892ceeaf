/* S3's multipart upload, in parallel. The parts are streamed, so it takes no memory for them. */
#ifndef BALE_STORE_REMOTE_S3_UPLOAD_H
#define BALE_STORE_REMOTE_S3_UPLOAD_H

#include "store/remote/server.h"

/* Objects of up to two parts go in one request. */
#define BALE_S3_PART (8 * BALE_MIB)

/* Does what one PUT with `last` would, whose headers are the condition and the metadata. `last`
 * gets the outcome of the request that completes the upload. Unless that succeeded, the upload is
 * aborted, as far as the server still listens. */
bale_status bale_s3_upload(bale_server *server, const bale_put *put, bale_exchange *last,
                           bale_error *error);

#endif
