/* Requests through libcurl, with time-outs and retries, from any number of threads. */
#ifndef BALE_STORE_REMOTE_HTTP_H
#define BALE_STORE_REMOTE_HTTP_H

#include "store/store.h"

typedef struct bale_http {
    bale_context *context;
    double timeout;
    int attempts;
    bool requester_pays;
    const char *ca_file, *ca_folder; /* null for the system's */
    /* For S3's signatures: "key:secret", and the header of a session's token. Null for none. */
    const char *credentials, *token;
} bale_http;

enum { BALE_HTTP_TEXT = 160 };

/* The header in which an object of S3 has its `puts`. */
#define BALE_PUTS_HEADER "x-amz-meta-bale-puts"

typedef struct bale_exchange {
    const char *url;
    const char *region;     /* to sign for */
    const char *method;     /* null for GET */
    const char *headers[3]; /* whole lines, or null */
    const bale_put *body;   /* of which only the bytes count */
    bool uncancellable;
    bool completes; /* an upload: it may take long, fail with status 200, and not be repeatable */
    /* The header that asks whether a copy is still good: empty for none. It comes back as the one
     * for the new answer, if that has a strong ETag. */
    char condition[BALE_HTTP_TEXT];

    long status;           /* of the last answer */
    char code[64];         /* S3's name for a refusal */
    bool in_doubt;         /* an attempt that failed may still have taken effect */
    bool lasting;          /* a later answer with the same tag and size will have the same bytes */
    bool unchanged;        /* the copy is good, and there are no bytes */
    char other_region[64]; /* where S3 says that the bucket is, if it refused */
} bale_exchange;

/* `request` says which bytes of the answer go where. "Not found" is no failure, and leaves `found`
 * false. No message has any part of the URL, or any of the server's own words but S3's code. */
bale_status bale_http_send(bale_object *object, bale_http *client, bale_exchange *exchange,
                           const bale_request *request, bale_error *error);

#endif
