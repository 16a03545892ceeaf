/* Stores on servers: HTTP, HTTPS and S3. */
#ifndef BALE_STORE_REMOTE_REMOTE_H
#define BALE_STORE_REMOTE_REMOTE_H

#include "store/store.h"

extern const bale_store_type bale_http_store, bale_s3_store;

#endif
