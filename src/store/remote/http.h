/* GET requests through libcurl, with time-outs and retries, from any number of threads. */
#ifndef BALE_STORE_REMOTE_HTTP_H
#define BALE_STORE_REMOTE_HTTP_H

#include "store/store.h"

typedef struct bale_http {
    bale_context *context;
    double timeout;
    int attempts;
    /* For S3's signatures: "key:secret", and the header of a session's token. Null for none. */
    const char *credentials, *token;
} bale_http;

enum { BALE_HTTP_TEXT = 160 };

typedef struct bale_exchange {
    const char *url;
    const char *region; /* to sign for */
    /* The header that asks whether a copy is still good: empty for none. It comes back as the one
     * for the new answer, if that has a strong ETag. */
    char condition[BALE_HTTP_TEXT];
    bool lasting;          /* a later answer with the same tag and size will have the same bytes */
    bool unchanged;        /* the copy is good, and there are no bytes */
    char other_region[64]; /* where S3 says that the bucket is, if it refused */
} bale_exchange;

/* No message has any part of the URL, or any of the server's own words but S3's error code. */
bale_status bale_http_get(bale_object *object, bale_http *client, bale_exchange *exchange,
                          const bale_request *request, bale_error *error);

#endif
