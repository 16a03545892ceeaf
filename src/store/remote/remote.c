/* Turns keys into URLs. A user, a password or a query in the URL goes to its server, and into no
 * message. */
#include "store/remote/remote.h"

#include "base/memory.h"
#include "store/remote/aws_profile.h"
#include "store/remote/credentials.h"
#include "store/remote/s3_listing.h"
#include "store/remote/s3_put.h"
#include "store/remote/s3_settings.h"

#include <errno.h>
#include <stdio.h>

enum { MAX_URL = sizeof(bale_url), MAX_PAGE = 16 << 20, MAX_PAGES = 1 << 14 };

void bale_url_append(bale_url *out, const char *text, const char *also) {
    size_t length = strlen(out->text);
    for (; *text && length + 4 < sizeof out->text; text++) {
        const bool plain = strchr(BALE_URL_PLAIN "~", *text) || strchr(also, *text);
        length +=
            (size_t)sprintf(out->text + length, plain ? "%c" : "%%%02X", (unsigned char)*text);
    }
}

static void start_bucket_url(bale_url *out, const bale_server *self, const char *region) {
    const char *domain = strncmp(region, "cn-", 3) == 0 ? "amazonaws.com.cn" : "amazonaws.com";
    const int scheme = self->endpoint ? (int)strcspn(self->endpoint, ":") + 3 : 0;
    snprintf(out->text, MAX_URL, "%.*s%s%s%s", scheme, scheme ? self->endpoint : "",
             scheme ? "" : "https://", self->bucket_in_host ? self->bucket : "",
             self->bucket_in_host ? "." : "");
    if (self->endpoint)
        bale_text_append(out->text, MAX_URL, "%s", self->endpoint + scheme);
    else
        bale_text_append(out->text, MAX_URL, "s3.%s.%s", region, domain);
    bale_text_append(out->text, MAX_URL, "/%s", self->bucket_in_host ? "" : self->bucket);
}

/* Without a key, the URL is that of the bucket. */
static void make_url(bale_url *out, const bale_server *self, const char *region, const char *key,
                     const char *query) {
    if (self->bucket)
        start_bucket_url(out, self, region);
    else
        snprintf(out->text, MAX_URL, "%s", self->base);
    if (self->bucket && key) {
        bale_url_append(out, out->text[strlen(out->text) - 1] == '/' ? "" : "/", "/");
        bale_url_append(out, self->base, "/");
    }
    bale_url_append(
        out,
        key && *key && *self->base && strncmp(key, BALE_PROBE, strlen(BALE_PROBE)) != 0 ? "/" : "",
        "/");
    bale_url_append(out, key ? key : "", "/");
    bale_text_append(out->text, MAX_URL, "%s", query ? query : self->query);
}

/* S3 may answer that the bucket is in another region, which all later requests then go to. */
bale_status bale_server_send(bale_object *object, bale_server *self, bale_exchange *exchange,
                             const bale_request *request, const char *query, bale_error *error) {
    const bale_request named = {request->key ? request->key : "",
                                request->offset,
                                request->size,
                                request->into,
                                request->file,
                                request->file_offset};
    char region[sizeof self->region];
    bale_url target;
    bale_http client = self->client;
    bale_credentials fresh;
    if (self->credential_process) {
        BALE_TRY(
            bale_credentials_of_process(&fresh, client.context, self->credential_process, error));
        client.credentials = fresh.pair;
        client.token = fresh.token;
    }
    for (bool moved = false;; moved = true) {
        pthread_mutex_lock(&self->lock);
        memcpy(region, self->region, sizeof region);
        pthread_mutex_unlock(&self->lock);
        make_url(&target, self, region, request->key, query);
        exchange->url = target.text;
        exchange->region = region;
        const bale_status status = self->cache.folder && !query && !exchange->method
                                       ? bale_cached_get(object, &self->cache, target.text, &client,
                                                         exchange, &named, error)
                                       : bale_http_send(object, &client, exchange, &named, error);
        exchange->url = exchange->region = NULL;
        if (status != BALE_OK && error && error->os_error == EACCES && self->hint &&
            !client.credentials)
            bale_text_append(error->message, sizeof error->message, "; %s", self->hint);
        if (status == BALE_OK || moved || !self->bucket || !exchange->other_region[0] ||
            strcmp(exchange->other_region, region) == 0)
            return status;
        pthread_mutex_lock(&self->lock);
        memcpy(self->region, exchange->other_region, sizeof region);
        pthread_mutex_unlock(&self->lock);
    }
}

/* One object without an age shows that the server's dates prove nothing. */
static bale_status fetch_object(bale_object *object, bool *same, bale_server *self,
                                const bale_request *request, bale_error *error) {
    bale_store *store = &self->store;
    const int64_t began = bale_now();
    const bale_status status =
        bale_server_send(object, self, &(bale_exchange){0}, request, NULL, error);
    BALE_TRY(BALE_EXPLAIN(status, error, "fetch %s", bale_store_path(store, request->key).text));
    if (object->found && !object->written)
        store->undated = true;
    object->written = store->undated ? 0 : object->written;
    /* S3's dates cannot be set, but that of an upload in parts is its start. `written` is early by
     * at most three seconds and the time until the server answered. */
    object->settled = self->bucket && object->written && !strchr(object->etag, '-') &&
                      object->written + INT64_C(3000000000) + (bale_now() - began) < self->opened;
    return bale_history_note(same, &self->history, store->context, request, object, error);
}

static bale_status get(bale_object *object, bale_store *store, const bale_request *request,
                       bale_error *error) {
    bale_server *self = (bale_server *)store;
    bool same;
    if (self->bucket && !*self->base && !*request->key) /* that would list the bucket */
        return BALE_OK;
    BALE_TRY(fetch_object(object, &same, self, request, error));
    return same ? BALE_OK : bale_file_was_changed(bale_store_path(store, request->key).text, error);
}

/* One byte brings a strong ETag along. The cache does better still with the same request. */
static bale_status recheck(bale_verdict *verdict, bale_store *store, const char *key,
                           bale_error *error) {
    bale_server *self = (bale_server *)store;
    bale_request request = {key};
    bale_object object = {0};
    bool weak, same;
    *verdict = BALE_NEVER_READ;
    if (!bale_history_recall(&request, &weak, &self->history))
        return BALE_OK;
    if (!weak && !self->cache.folder)
        request = (bale_request){key, 0, 1};
    const bale_status status = fetch_object(&object, &same, self, &request, error);
    bale_free(object.data);
    BALE_TRY(status);
    same = same && bale_history_agrees(&self->history, key, &object);
    *verdict = same ? BALE_UNCHANGED : BALE_CHANGED;
    return BALE_OK;
}

/* Pages that go round in a
 * circle come back to the token that was noted at a power of two (Brent's method). */
static bale_status list_pages(bale_names *names, bale_object *page, bale_server *self,
                              const char *prefix, bool deep, bale_error *error) {
    char token[BALE_S3_TEXT] = "", former[BALE_S3_TEXT] = "";
    for (int pages = 0; pages < MAX_PAGES; pages++) {
        bale_url query = {"?"};
        bale_url_append(&query, *token ? "continuation-token=" : "", "=");
        bale_url_append(&query, token, "");
        bale_text_append(query.text, MAX_URL, "%s%slist-type=2&prefix=", *token ? "&" : "",
                         deep ? "" : "delimiter=%2F&");
        bale_url_append(&query, prefix, "");
        if ((pages & (pages - 1)) == 0)
            memcpy(former, token, sizeof former);
        BALE_TRY(bale_server_send(page, self, &(bale_exchange){0},
                                  &(bale_request){NULL, BALE_WHOLE, MAX_PAGE}, query.text, error));
        BALE_TRY(
            bale_s3_parse_listing(names, token, self->store.context, page, prefix, deep, error));
        if (!*token)
            return BALE_OK;
        if (strcmp(token, former) == 0)
            break;
    }
    return BALE_FAIL(error, BALE_ERROR_IO,
                     "the server's listing does not end within the limit of %d pages", MAX_PAGES);
}

static bale_status list_keys(bale_names *names, bale_store *store, const char *prefix, bool deep,
                             bale_error *error) {
    bale_server *self = (bale_server *)store;
    bale_object page = {0};
    bale_path whole = {""};
    bale_text_append(whole.text, sizeof whole.text, "%s%s%s", self->base, *self->base ? "/" : "",
                     prefix);
    const bale_status status = list_pages(names, &page, self, whole.text, deep, error);
    bale_free(page.data);
    return BALE_EXPLAIN(status, error, "list %s", bale_store_path(store, prefix).text);
}

static bale_status list(bale_names *names, bale_store *store, const char *prefix,
                        bale_error *error) {
    return list_keys(names, store, prefix, false, error);
}

static bale_status walk(bale_names *keys, bale_store *store, const char *prefix,
                        bale_error *error) {
    return list_keys(keys, store, prefix, true, error);
}

static void destroy(bale_store *store) {
    bale_history_free(&((bale_server *)store)->history);
    bale_names_free(&((bale_server *)store)->texts);
}

bale_status bale_server_keep(const char **kept, bale_server *self, const char *text, size_t length,
                             bool trim, bale_error *error) {
    while (trim && length > 0 && text[length - 1] == '/')
        length--;
    BALE_TRY(bale_names_add(&self->texts, self->store.context, error, "%.*s", (int)length, text));
    *kept = self->texts.items[self->texts.count - 1];
    return BALE_OK;
}

/* A URL as people type it can have spaces and letters beyond ASCII. */
static bale_status start_http(bale_server *self, const char *text, bale_error *error) {
    bale_url escaped = {""};
    bale_url_append(&escaped, text, "%:/?#[]@!$&'()*+,;=");
    const size_t length = strcspn(escaped.text, "?#");
    const char *query = escaped.text + length;
    BALE_TRY(bale_server_keep(&self->base, self, escaped.text, length, true, error));
    return bale_server_keep(&self->query, self, query, strcspn(query, "#"), false, error);
}

static bale_status start_cache(bale_server *self, const bale_remote_options *options,
                               bale_error *error) {
    const char *folder = options->cache ? options->cache : bale_variable("BALE_CACHE"),
               *limit = bale_variable("BALE_CACHE_LIMIT");
    if (options->cache_limit < 0)
        return BALE_FAIL(error, BALE_ERROR_VALUE, "the cache's limit must be positive");
    if (!folder)
        return BALE_OK;
    self->cache.limit = options->cache_limit ? options->cache_limit : INT64_C(10) << 30;
    if (limit && !options->cache_limit) {
        const bale_status status = bale_parse_size(&self->cache.limit, limit, error);
        BALE_TRY(BALE_EXPLAIN(status, error, "BALE_CACHE_LIMIT"));
    }
    bale_path path;
    const int failure = BALE_IO(self->store.context, make_folder, folder);
    BALE_TRY(bale_io_checked(failure == EEXIST ? 0 : failure, "create", folder, error));
    BALE_TRY(bale_path_resolve(&path, self->store.context, folder, "open", error));
    return bale_server_keep(&self->cache.folder, self, path.text, strlen(path.text), false, error);
}

static bale_status start_trust(bale_server *self, const char *file, bale_error *error) {
    static const char *const names[] = {"CURL_CA_BUNDLE", "REQUESTS_CA_BUNDLE", "SSL_CERT_FILE"};
    const char *folder = file ? NULL : bale_variable("SSL_CERT_DIR");
    for (int i = 0; !file && i < BALE_COUNT(names); i++)
        file = bale_variable(names[i]);
    if (file)
        BALE_TRY(bale_server_keep(&self->client.ca_file, self, file, strlen(file), false, error));
    return folder ? bale_server_keep(&self->client.ca_folder, self, folder, strlen(folder), false,
                                     error)
                  : BALE_OK;
}

static bale_status start(bale_server *self, const char *text, const bale_remote_options *options,
                         bale_error *error) {
    if (!(options->timeout >= 0) || options->attempts < 0 || options->attempts > 100)
        return BALE_FAIL(error, BALE_ERROR_VALUE,
                         "the time-out must be positive, and the attempts from 1 to 100");
    if (strlen(text) >= 2L * BALE_MAX_PATH)
        return BALE_FAIL(error, BALE_ERROR_VALUE, "the URL is too long");
    self->client.timeout = options->timeout > 0 ? options->timeout : 30;
    self->client.attempts = options->attempts ? options->attempts : 5;
    BALE_TRY(start_cache(self, options, error));
    BALE_TRY(start_trust(self, options->ca_bundle, error));
    return self->store.type == &bale_s3_store ? bale_s3_configure(self, text + 5, options, error)
                                              : start_http(self, text, error);
}

static bale_status open_url(bale_store **store, const bale_store_type *type, bale_context *context,
                            const char *text, const bale_remote_options *options,
                            bale_error *error) {
    const bale_path name = bale_path_shown(text);
    bale_server *self = bale_store_new(context, type, sizeof *self, name.text, error);
    if (!self)
        return BALE_ERROR_MEMORY;
    self->store.remote = true;
    self->opened = bale_now();
    self->client.context = context;
    pthread_mutex_init(&self->lock, NULL);
    pthread_mutex_init(&self->history.lock, NULL);
    self->query = "";
    const bale_status status =
        start(self, text, options ? options : &(bale_remote_options){0}, error);
    if (status == BALE_OK)
        *store = &self->store;
    else
        bale_store_release(&self->store);
    return status;
}

static bale_status open_http(bale_store **store, bale_context *context, const char *text,
                             const bale_remote_options *options, bale_error *error) {
    return open_url(store, &bale_http_store, context, text, options, error);
}

static bale_status open_s3(bale_store **store, bale_context *context, const char *text,
                           const bale_remote_options *options, bale_error *error) {
    return open_url(store, &bale_s3_store, context, text, options, error);
}

const bale_store_type bale_http_store = {.name = "HTTP",
                                         .schemes = {"http", "https"},
                                         .can = BALE_STORE_RECHECKS,
                                         .open = open_http,
                                         .get = get,
                                         .recheck = recheck,
                                         .destroy = destroy};

const bale_store_type bale_s3_store = {.name = "S3",
                                       .schemes = {"s3"},
                                       .can = BALE_STORE_LISTS | BALE_STORE_WRITES |
                                              BALE_STORE_CONDITIONS | BALE_STORE_RECHECKS,
                                       .open = open_s3,
                                       .get = get,
                                       .list = list,
                                       .walk = walk,
                                       .put = bale_s3_put,
                                       .delete = bale_s3_delete,
                                       .recheck = recheck,
                                       .destroy = destroy};
