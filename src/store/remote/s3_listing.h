/* A page of S3's answer to ListObjectsV2. */
#ifndef BALE_STORE_REMOTE_S3_LISTING_H
#define BALE_STORE_REMOTE_S3_LISTING_H

#include "store/store.h"

enum { BALE_S3_TEXT = 2048 };

/* Adds what follows `prefix` in each key and common prefix, less a slash. `token` becomes the next
 * page's, or empty after the last. */
bale_status bale_s3_parse_listing(bale_names *names, char token[BALE_S3_TEXT],
                                  bale_context *context, const bale_object *page,
                                  const char *prefix, bale_error *error);

#endif
