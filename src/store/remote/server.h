/* What the stores of HTTP and S3 have in common: the way from a key to a request. */
#ifndef BALE_STORE_REMOTE_SERVER_H
#define BALE_STORE_REMOTE_SERVER_H

#include "store/remote/cache.h"
#include "store/remote/history.h"

typedef struct bale_server {
    bale_store store;
    bale_http client;
    bale_history history;
    bale_names texts; /* owns all of the strings */
    bale_remote_cache cache;
    const char *base, *query; /* with S3, `base` is the first part of every key */
    const char *bucket, *endpoint;
    const char *credential_process; /* in place of the client's credentials */
    const char *hint;               /* why requests are not signed, for when one is refused */
    int64_t opened;                 /* when */
    bool bucket_in_host, sole_writer;
    atomic_bool heeds_conditions; /* as far as that has been found out */
    pthread_mutex_t lock;         /* for the region */
    char region[64];
} bale_server;

/* A key that starts so lies beside what the store's URL names, which may be an object. */
#define BALE_PROBE ".bale-probe-"

typedef struct bale_url {
    char text[32768];
} bale_url;

#define BALE_URL_PLAIN "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-._"

/* Keeps the first `length` bytes of `text`; with `trim`, less any slashes at the end. */
bale_status bale_server_keep(const char **kept, bale_server *server, const char *text,
                             size_t length, bool trim, bale_error *error);

/* Percent-encodes all but the unreserved characters, and those in `also`. */
void bale_url_append(bale_url *url, const char *text, const char *also);

/* `bale_http_send` to the request's key, or to the bucket if that is null. `query` starts with a
 * question mark, or is null. A signature needs its parameters in the order of their names, each
 * with an equals sign. */
bale_status bale_server_send(bale_object *object, bale_server *server, bale_exchange *exchange,
                             const bale_request *request, const char *query, bale_error *error);

#endif
