/* A format of one file on its way to a store. Its driver writes a hidden local file, and one put
 * makes that the object, provided no other writer has replaced that meanwhile. */
#ifndef BALE_FORMAT_UPLOAD_H
#define BALE_FORMAT_UPLOAD_H

#include "store/store.h"

typedef struct bale_file_upload {
    bale_store *store;
    const char *key;
    bale_object former;
    bale_path local;
} bale_file_upload;

/* An object that exists is refused, unless it is to be replaced or amended. For the latter, the
 * local file starts as its copy. End it even if this fails. */
bale_status bale_file_upload_begin(bale_file_upload *upload, bale_store *store, const char *key,
                                   bool replace, bool amend, bale_error *error);

/* Sends the file if `status` is BALE_OK, and otherwise returns that. */
bale_status bale_file_upload_end(bale_file_upload *upload, bale_status status, bale_error *error);

#endif
