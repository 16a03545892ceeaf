/* S3's answers in XML, above all the pages of ListObjectsV2. */
#ifndef BALE_STORE_REMOTE_S3_LISTING_H
#define BALE_STORE_REMOTE_S3_LISTING_H

#include "store/store.h"

enum { BALE_S3_TEXT = 2048 };

/* Adds what follows `prefix` in each key and common prefix, less a slash unless it is `deep`.
 * `token` becomes the next page's, or empty after the last. */
bale_status bale_s3_parse_listing(bale_names *names, char token[BALE_S3_TEXT],
                                  bale_context *context, const bale_object *page,
                                  const char *prefix, bool deep, bale_error *error);

/* Adds the text of each element of that name, in any of S3's answers. */
bale_status bale_s3_parse_texts(bale_names *texts, bale_context *context, const bale_object *answer,
                                const char *element, bale_error *error);

#endif
