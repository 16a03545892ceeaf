/* The keys that sign requests to S3. No message has any part of them. */
#ifndef BALE_STORE_REMOTE_CREDENTIALS_H
#define BALE_STORE_REMOTE_CREDENTIALS_H

#include "base/context.h"

typedef struct bale_credentials {
    char pair[512];   /* "key:secret" */
    char token[8192]; /* the header of a session's token, or empty */
} bale_credentials;

/* `token` may be null. */
bale_status bale_credentials_set(bale_credentials *credentials, const char *key, const char *secret,
                                 const char *token, bale_error *error);

/* What a profile's `credential_process` prints. All threads and stores share that, until shortly
 * before it expires. The command is split into words, and no shell sees it. */
bale_status bale_credentials_of_process(bale_credentials *credentials, bale_context *context,
                                        const char *command, bale_error *error);

#endif
