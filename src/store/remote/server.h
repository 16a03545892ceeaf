/* What the stores of HTTP and S3 have in common: the way from a key to a request. */
#ifndef BALE_STORE_REMOTE_SERVER_H
#define BALE_STORE_REMOTE_SERVER_H

#include "store/remote/history.h"
#include "store/remote/http.h"

typedef struct bale_server {
    bale_store store;
    bale_http client;
    bale_history history;
    bale_names texts; /* owns all of the strings */
    const char *cache;
    const char *base, *query; /* with S3, `base` is the first part of every key */
    const char *bucket, *endpoint;
    atomic_bool heeds_conditions; /* as far as that has been found out */
    pthread_mutex_t lock;         /* for the region */
    char region[64];
} bale_server;

/* A key that starts so lies beside what the store's URL names, which may be an object. */
#define BALE_PROBE ".bale-probe-"

typedef struct bale_url {
    char text[32768];
} bale_url;

/* Percent-encodes all but the unreserved characters, and those in `also`. */
void bale_url_append(bale_url *url, const char *text, const char *also);

/* `bale_http_send` to the request's key, or to the bucket if that is null. `query` starts with a
 * question mark, or is null. A signature needs its parameters in the order of their names, each
 * with an equals sign. */
bale_status bale_server_send(bale_object *object, bale_server *server, bale_exchange *exchange,
                             const bale_request *request, const char *query, bale_error *error);

#endif
