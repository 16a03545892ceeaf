/* An answer counts only if it is whole and is the range that was asked for, or has that within. */
#include "store/remote/http.h"

#include "base/library.h"
#include "base/memory.h"
#include "store/remote/certificates.h"

#define CURL_DISABLE_TYPECHECK
#define XXH_INLINE_ALL
#include <curl/curl.h>
#include <errno.h>
#include <stdio.h>
#include <strings.h>
#include <unistd.h>
#include <xxhash.h>

/* clang-format off */
#define FUNCTIONS(X)                                                                               \
    X(curl_global_init) X(curl_easy_init) X(curl_easy_setopt) X(curl_easy_getinfo)                 \
    X(curl_easy_header) X(curl_easy_perform) X(curl_easy_reset) X(curl_easy_cleanup)               \
    X(curl_easy_strerror) X(curl_slist_append) X(curl_slist_free_all) X(curl_getdate)
/* clang-format on */

static struct { FUNCTIONS(BALE_SYMBOL_POINTER) } lib;

#define SECOND INT64_C(1000000000)
#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-"
#define EMPTY_SHA256 "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855"

/* A transfer has stalled when fewer bytes than this arrive within the time-out. */
enum { PROGRESS = 1024 };

/* The most bytes of headers, and of the body of a redirect. */
enum { MAX_PREAMBLE = 256 * 1024 };

/* The most bytes of an answer that does not state its size, and is read through for a range. */
#define MAX_STREAM (INT64_C(16) << 30)

/* The most seconds that a server can make a request wait with Retry-After. */
enum { MAX_WAIT = 120 };

/* What one attempt has found out for the next. */
typedef struct lesson {
    bool unranged; /* the server's ranges are those of compressed bytes */
    int64_t total; /* of a stream, whose tail can be told only by that; otherwise -1 */
} lesson;

typedef struct transfer {
    bale_http *client;
    CURL *handle;
    bale_exchange *exchange;
    lesson *known;
    const bale_request *request;
    bale_object *object;
    bale_error error;
    bale_status status; /* why a callback stopped it */
    bool asked, started, enough, may_retry, without_bundle;
    bool learnt; /* the next attempt will differ, and this one does not count */
    int64_t sent, wait;
    long code;
    int64_t header_bytes;
    int64_t began, progressed, progress;
    int64_t at, first, filled; /* the body's place in the object; the range's; what it has */
    char excuse[400];          /* the start of an error's body */
} transfer;

static const char *header(const transfer *self, const char *name) {
    struct curl_header *found;
    return lib.curl_easy_header(self->handle, name, 0, CURLH_HEADER, -1, &found) == CURLHE_OK
               ? found->value
               : "";
}

static bale_status misbehaved(transfer *self, const char *how) {
    return BALE_FAIL(&self->error, BALE_ERROR_IO, "the server %s", how);
}

/* Reads "bytes 0-9/100", or the same with a star for the range. Gives -1 for what is not there. */
static void parse_content_range(int64_t *first, int64_t *total, const char *text) {
    const char *slash = strchr(text, '/');
    const bool valid = strncasecmp(text, "bytes ", 6) == 0 && slash;
    *first = valid && text[6] != '*' ? strtoll(text + 6, NULL, 10) : -1;
    *total = valid && slash[1] >= '0' && slash[1] <= '9' ? strtoll(slash + 1, NULL, 10) : -1;
}

static bool is_method(const transfer *self, const char *method) {
    return self->exchange->method && strcmp(self->exchange->method, method) == 0;
}

/* Whether the end of a body without a length can be told from a broken connection. */
static bool is_framed(const transfer *self) {
    long version = 0;
    lib.curl_easy_getinfo(self->handle, CURLINFO_HTTP_VERSION, &version);
    return version >= CURL_HTTP_VERSION_2_0 ||
           strcasecmp(header(self, "Transfer-Encoding"), "chunked") == 0;
}

/* Once the headers are in: finds where the wanted bytes lie in the body. */
static bale_status start_body(transfer *self) {
    const bale_request *request = self->request;
    bale_object *object = self->object;
    curl_off_t length = -1;
    self->started = true;
    lib.curl_easy_getinfo(self->handle, CURLINFO_RESPONSE_CODE, &self->code);
    lib.curl_easy_getinfo(self->handle, CURLINFO_CONTENT_LENGTH_DOWNLOAD_T, &length);
    if (self->code != 200 && self->code != 206 && self->code != 416)
        return BALE_OK;
    const char *encoding = header(self, "Content-Encoding");
    const bool encoded = *encoding && strcasecmp(encoding, "identity") != 0;
    if (is_method(self, "HEAD")) {
        object->total = bale_max(length, 0);
        return BALE_OK;
    }
    if (encoded && self->code == 206) {
        self->learnt = !self->known->unranged;
        self->known->unranged = true;
        return misbehaved(self, "sends a part of a compressed answer");
    }
    const bool ends_clearly = length >= 0 || is_framed(self);
    object->total = length = encoded || length < 0 ? self->known->total : length;
    object->sequential =
        self->code == 200 && request->offset != BALE_WHOLE && length > request->size;
    if (self->code != 200)
        parse_content_range(&self->at, &object->total, header(self, "Content-Range"));
    if (self->code == 416 && object->total < 0 && request->offset <= 0)
        object->total = 0; /* only an empty object lacks its first or its last byte */
    if (object->total < 0 && self->code == 200 && (request->offset == BALE_WHOLE || ends_clearly)) {
        object->size = request->size;
        self->first = bale_max(request->offset, 0);
        return BALE_OK;
    }
    if (object->total < 0)
        return misbehaved(self, "does not say how large the object is");
    BALE_TRY(bale_object_locate(&self->first, object, request, &self->error));
    if (object->size && (self->code == 416 || self->at < 0 || self->at > self->first))
        return misbehaved(self, "answers with another range than the one asked for");
    return BALE_OK;
}

static bale_status keep(transfer *self, const char *data, int64_t size) {
    const bale_request *request = self->request;
    bale_object *object = self->object;
    const int64_t skip = bale_clamp(self->first - self->at, 0, size);
    const int64_t count = bale_min(size - skip, object->size - self->filled);
    self->at += size;
    if (object->total < 0 && request->offset != BALE_WHOLE && self->at > MAX_STREAM)
        return misbehaved(self, "ignores ranges, and streams more than the limit of 16 GiB");
    if (skip + count < size && object->total < 0 && request->offset == BALE_WHOLE)
        return BALE_FAIL(&self->error, BALE_ERROR_CORRUPT,
                         "it has more than the %lld bytes that it can have",
                         (long long)request->size);
    self->enough = skip + count < size && object->total >= 0;
    self->filled += count;
    if (request->file)
        return bale_file_write(request->file, data + skip, count,
                               request->file_offset + self->filled - count, &self->error);
    if (!request->into)
        BALE_TRY(bale_grow(&object->data, self->client->context,
                           (object->total < 0 ? self->filled : object->size) + 1, &self->error));
    uint8_t *target = request->into ? request->into : object->data;
    memcpy(target + self->filled - count, data + skip, (size_t)count);
    return BALE_OK;
}

static size_t receive(char *data, size_t one, size_t size, void *user) {
    (void)one;
    transfer *self = user;
    if (!self->started)
        self->status = start_body(self);
    if (self->status == BALE_OK && (self->code == 200 || self->code == 206)) {
        self->status = keep(self, data, (int64_t)size);
    } else if (self->status == BALE_OK) {
        bale_text_append(self->excuse, sizeof self->excuse, "%.*s", (int)size, data);
        self->enough = (self->filled += (int64_t)size) > 64 * BALE_KIB;
    }
    return self->status != BALE_OK || self->enough ? 0 : size;
}

static bale_status too_wordy(transfer *self) {
    return BALE_FAIL(&self->error, BALE_ERROR_IO,
                     "the server sends more than the limit of %d KiB of headers or redirects",
                     MAX_PREAMBLE / 1024);
}

static size_t count_header(const char *line, size_t one, size_t size, void *user) {
    (void)line, (void)one;
    transfer *self = user;
    if ((self->header_bytes += (int64_t)size) > MAX_PREAMBLE)
        self->status = too_wordy(self);
    return self->status == BALE_OK ? size : 0;
}

static size_t supply(char *data, size_t one, size_t room, void *user) {
    (void)one;
    transfer *self = user;
    const bale_put *body = self->exchange->body;
    const int64_t size = bale_min((int64_t)room, body->size - self->sent);
    if (size && body->file)
        self->status =
            bale_file_read(body->file, data, size, body->file_offset + self->sent, &self->error);
    else if (size)
        memcpy(data, (const char *)body->data + self->sent, (size_t)size);
    self->sent += size;
    return self->status == BALE_OK ? (size_t)size : CURL_READFUNC_ABORT;
}

static bale_status check_cancel(transfer *self) {
    bale_context *context = self->client->context;
    return self->exchange->uncancellable || bale_pool_is_helper(context)
               ? BALE_OK
               : bale_context_check_cancel(context, &self->error);
}

static int watch(void *user, curl_off_t expected, curl_off_t received, curl_off_t to_send,
                 curl_off_t sent) {
    (void)expected, (void)to_send;
    transfer *self = user;
    const int64_t now = bale_now();
    const double timeout = self->client->timeout * (self->exchange->completes ? 10 : 1);
    if (received + sent >= self->progress + PROGRESS) {
        self->progress = received + sent;
        self->progressed = now;
    }
    if (self->status != BALE_OK || self->enough)
        return 0;
    if (!self->started && received > MAX_PREAMBLE) {
        self->status = too_wordy(self);
    } else if ((double)(now - self->progressed) > timeout * SECOND) {
        self->may_retry = true;
        self->status =
            BALE_FAIL(&self->error, BALE_ERROR_IO, "the server stalled for %g s", timeout);
        self->error.os_error = ETIMEDOUT;
    } else {
        self->status = check_cancel(self);
    }
    return self->status != BALE_OK;
}

#define SET(option, value) (lib.curl_easy_setopt(self->handle, CURLOPT_##option, value) == CURLE_OK)

static bool add_header(struct curl_slist **headers, const char *line) {
    struct curl_slist *longer = line && *line ? lib.curl_slist_append(*headers, line) : *headers;
    const bool added = longer || !line || !*line;
    *headers = added ? longer : *headers;
    return added;
}

/* libcurl sends a request again by itself if a kept connection breaks without an answer. */
static int note_sending(void *user, char *server, char *client, int server_port, int client_port) {
    (void)server, (void)client, (void)server_port, (void)client_port;
    transfer *self = user;
    self->exchange->in_doubt |= self->asked;
    self->asked = true;
    return CURL_PREREQFUNC_OK;
}

static int seek(void *user, curl_off_t offset, int origin) {
    ((transfer *)user)->sent = offset;
    return origin == SEEK_SET ? CURL_SEEKFUNC_OK : CURL_SEEKFUNC_CANTSEEK;
}

/* The body follows at once, since waiting for "100 Continue" would cost a round trip. */
static bool configure_body(transfer *self, struct curl_slist **headers) {
    return SET(POST, 1L) && SET(POSTFIELDSIZE_LARGE, (curl_off_t)self->exchange->body->size) &&
           SET(READFUNCTION, supply) && SET(READDATA, self) && SET(SEEKFUNCTION, seek) &&
           SET(SEEKDATA, self) && SET(EXPECT_100_TIMEOUT_MS, 0L) &&
           SET(UPLOAD_BUFFERSIZE, 128 * 1024L) &&
           add_header(headers, "Content-Type: application/octet-stream");
}

/* The system's folder of certificates has failed where its bundle might not. */
static atomic_bool needs_bundle;

/* Each connection would parse the system's whole bundle, which takes longer than most requests. Its
 * folder of the same certificates is read only as needed. */
static bool configure_trust(transfer *self) {
    const bale_http *client = self->client;
    char *built_in = NULL, *folder = NULL;
    lib.curl_easy_getinfo(self->handle, CURLINFO_CAINFO, &built_in);
    /* Also beside a folder: for null, a recent libcurl takes its own, and fails without that. */
    const char *file = client->ca_file ? client->ca_file : bale_other_ca_bundle(built_in);
    if (file || client->ca_folder)
        return SET(CAINFO, file) && SET(CAPATH, client->ca_folder);
    lib.curl_easy_getinfo(self->handle, CURLINFO_CAPATH, &folder);
    self->without_bundle = folder && !needs_bundle;
    return !self->without_bundle || SET(CAINFO, NULL);
}

/* A signed request follows no redirect, which would carry its token to another host. */
static bool configure(transfer *self, struct curl_slist **headers, const bale_exchange *exchange) {
    const bale_http *client = self->client;
    const bale_request *request = self->request;
    const long long size = bale_max(request->size, 1), first = request->offset;
    char range[48] = "", signing[96] = "";
    if (first == BALE_TAIL)
        snprintf(range, sizeof range, "-%lld", size);
    else
        snprintf(range, sizeof range, "%lld-%lld", first, first + size - 1);
    bool valid =
        SET(URL, exchange->url) && SET(PROTOCOLS_STR, "http,https") && SET(NOSIGNAL, 1L) &&
        SET(REDIR_PROTOCOLS_STR,
            strncasecmp(exchange->url, "https", 5) == 0 ? "https" : "http,https") &&
        SET(FOLLOWLOCATION, (long)(!client->credentials && !exchange->method)) &&
        SET(MAXREDIRS, 10L) && SET(MAXCONNECTS, 2L) && SET(USERAGENT, "bale/" BALE_VERSION) &&
        SET(BUFFERSIZE, 128 * 1024L) && SET(ACCEPT_ENCODING, "identity") &&
        SET(RANGE, first == BALE_WHOLE || self->known->unranged ? NULL : range) &&
        SET(NOBODY, (long)is_method(self, "HEAD")) && SET(CUSTOMREQUEST, exchange->method) &&
        (!exchange->body || configure_body(self, headers)) && configure_trust(self) &&
        SET(PREREQFUNCTION, note_sending) && SET(PREREQDATA, self) && SET(WRITEFUNCTION, receive) &&
        SET(WRITEDATA, self) && SET(HEADERFUNCTION, count_header) && SET(HEADERDATA, self) &&
        SET(XFERINFOFUNCTION, watch) && SET(XFERINFODATA, self) && SET(NOPROGRESS, 0L) &&
        add_header(headers, exchange->condition);
    for (int i = 0; i < BALE_COUNT(exchange->headers); i++)
        valid = valid && add_header(headers, exchange->headers[i]);
    valid = valid &&
            add_header(headers, client->requester_pays ? "x-amz-request-payer: requester" : NULL);
    if (client->credentials) {
        snprintf(signing, sizeof signing, "aws:amz:%s:s3", exchange->region);
        valid = valid && SET(AWS_SIGV4, signing) && SET(USERPWD, client->credentials) &&
                add_header(headers, exchange->body ? "x-amz-content-sha256: UNSIGNED-PAYLOAD"
                                                   : "x-amz-content-sha256: " EMPTY_SHA256) &&
                add_header(headers, client->token);
    }
    return valid && SET(HTTPHEADER, *headers);
}

/* The seconds of Retry-After, which may also be a date on the server's clock. */
static int64_t asked_wait(const transfer *self) {
    const char *text = header(self, "Retry-After");
    if (!text[strspn(text, "0123456789")])
        return strtoll(text, NULL, 10);
    const int64_t now = lib.curl_getdate(header(self, "Date"), NULL);
    return bale_max(lib.curl_getdate(text, NULL) - (now < 0 ? bale_now() / SECOND : now), 0);
}

static bale_status refused(transfer *self, bale_exchange *exchange) {
    const long code = self->code;
    const char *region = header(self, "x-amz-bucket-region"),
               *name = strstr(self->excuse, "<Code>");
    if (!*region && strstr(self->excuse, "<Region>"))
        region = strstr(self->excuse, "<Region>") + strlen("<Region>");
    const size_t length = strspn(region, LETTERS);
    if (!region[length] || region[length] == '<')
        snprintf(exchange->other_region, sizeof exchange->other_region, "%.*s", (int)length,
                 region);
    name = name ? name + strlen("<Code>") : "";
    snprintf(exchange->code, sizeof exchange->code, "%.*s", (int)strspn(name, LETTERS), name);
    name = exchange->code;
    if (code == 404 && strcmp(name, "NoSuchBucket") != 0)
        return BALE_OK;
    /* 409 is for a conditional write that met another one. */
    self->may_retry = (code >= 500 && code != 501) || code == 429 || code == 408 || code == 200 ||
                      (code == 409 && exchange->method && !exchange->completes) ||
                      strcmp(name, "RequestTimeout") == 0;
    bale_error_set(&self->error, BALE_ERROR_IO, "the server answers with HTTP status %ld%s%s", code,
                   *name ? ", " : "", name);
    self->wait = self->may_retry ? asked_wait(self) : 0;
    if (self->wait > MAX_WAIT) {
        self->may_retry = false;
        bale_text_append(self->error.message, sizeof self->error.message,
                         ", and asks to wait for %lld s", (long long)self->wait);
    }
    self->error.os_error = code == 401 || code == 403 ? EACCES : code == 404 ? ENOENT : 0;
    return BALE_ERROR_IO;
}

/* The server's clock need not agree with ours, so only the object's age counts. */
static void note_version(const transfer *self, bale_exchange *exchange) {
    bale_object *object = self->object;
    const char *tag = header(self, "ETag");
    const int64_t then = bale_max(lib.curl_getdate(header(self, "Last-Modified"), NULL), 0);
    const int64_t age = then ? lib.curl_getdate(header(self, "Date"), NULL) - then : -1;
    object->weak = !*tag || strncmp(tag, "W/", 2) == 0;
    object->modified = then;
    if (!object->weak || then)
        object->tag = XXH3_64bits_withSeed(tag, strlen(tag), object->weak ? (uint64_t)then : 0);
    if (age >= 0 && age < INT32_MAX)
        object->written = bale_max(self->began - (age + 2) * SECOND, 1);
    /* A date within the last second would not tell this content from the next. */
    exchange->lasting = !object->weak || age > 1;
    if (!object->weak && strlen(tag) < sizeof object->etag)
        memcpy(object->etag, tag, strlen(tag) + 1);
    char *puts = (char *)header(self, BALE_PUTS_HEADER);
    for (int i = 0; i < BALE_COUNT(object->puts); i++)
        object->puts[i] = strtoull(puts, &puts, 16);
    exchange->condition[0] = '\0';
    if (!object->weak && strlen(tag) < BALE_HTTP_TEXT - 24)
        snprintf(exchange->condition, sizeof exchange->condition, "If-None-Match: %s", tag);
}

static bale_status conclude(transfer *self, CURLcode outcome, bale_exchange *exchange) {
    bale_object *object = self->object;
    BALE_TRY(self->status);
    if (outcome == CURLE_PEER_FAILED_VERIFICATION && self->without_bundle) {
        atomic_store(&needs_bundle, true);
        self->learnt = true;
    }
    if (outcome != CURLE_OK && !self->enough) {
        self->may_retry = outcome != CURLE_PEER_FAILED_VERIFICATION &&
                          outcome != CURLE_URL_MALFORMAT && outcome != CURLE_TOO_MANY_REDIRECTS &&
                          outcome != CURLE_UNSUPPORTED_PROTOCOL &&
                          outcome != CURLE_SSL_CACERT_BADFILE;
        return BALE_FAIL(&self->error, BALE_ERROR_IO, "%s", lib.curl_easy_strerror(outcome));
    }
    if (!self->started)
        BALE_TRY(start_body(self));
    exchange->unchanged = self->code == 304 && exchange->condition[0];
    if (exchange->unchanged)
        return BALE_OK;
    exchange->status = self->code;
    object->found = self->code == 204 && exchange->method;
    if (object->found)
        return BALE_OK;
    if (self->code != 200 && self->code != 206 && self->code != 416)
        return refused(self, exchange);
    const bale_request *request = self->request;
    const bool announced = object->total >= 0;
    if (!announced) {
        object->total = self->at;
        object->size = self->filled;
        object->sequential = self->at > self->filled;
    }
    if (object->sequential && !announced && request->offset == BALE_TAIL) {
        self->known->total = object->total;
        self->learnt = true;
        return misbehaved(self, "does not say how large the object is");
    }
    self->may_retry = true;
    if (self->filled < object->size)
        return misbehaved(self, "cuts its answer short");
    if (exchange->completes && object->size) {
        object->data[object->size] = '\0';
        const char *failure = strstr((char *)object->data, "<Error>");
        snprintf(self->excuse, sizeof self->excuse, "%s", failure ? failure : "");
        if (failure)
            return refused(self, exchange);
    }
    object->found = true;
    note_version(self, exchange);
    exchange->lasting &= announced; /* or it may have been cut short, and a copy would stay so */
    return request->into || request->file
               ? BALE_OK
               : bale_grow(&object->data, self->client->context, object->size + 1, &self->error);
}

static bale_status attempt(transfer *self, bale_exchange *exchange) {
    struct curl_slist *headers = NULL;
    *self->object = (bale_object){.data = self->object->data};
    exchange->status = 0;
    exchange->code[0] = '\0';
    self->began = self->progressed = bale_now();
    const bale_status status =
        configure(self, &headers, exchange)
            ? conclude(self, lib.curl_easy_perform(self->handle), exchange)
            : BALE_FAIL(&self->error, BALE_ERROR_IO, "libcurl does not take the request");
    exchange->in_doubt |= status != BALE_OK && self->asked &&
                          (exchange->status < 300 || exchange->status >= 500) &&
                          strcmp(exchange->code, "SlowDown") != 0;
    lib.curl_easy_reset(self->handle);
    lib.curl_slist_free_all(headers);
    return status;
}

/* Handles that are not in use, each with its connections. All stores share them, so thousands of
 * arrays on a server hold no more descriptors than one. */
static struct {
    pthread_mutex_t lock;
    CURL *handles[2 * BALE_STORE_REQUESTS];
    int count;
} idle = {PTHREAD_MUTEX_INITIALIZER};

static void hold_idle(void) { pthread_mutex_lock(&idle.lock); }
static void let_idle_go(void) { pthread_mutex_unlock(&idle.lock); }

/* A forked child leaves its parent's connections alone: even closing one would send on it. */
static void start_child(void) {
    idle.count = 0;
    let_idle_go();
}

static CURL *take_handle(void) {
    hold_idle();
    CURL *handle = idle.count ? idle.handles[--idle.count] : NULL;
    let_idle_go();
    return handle ? handle : lib.curl_easy_init();
}

static void keep_handle(CURL *handle) {
    hold_idle();
    const bool kept = idle.count < BALE_COUNT(idle.handles);
    if (kept)
        idle.handles[idle.count++] = handle;
    let_idle_go();
    if (!kept)
        lib.curl_easy_cleanup(handle);
}

static void start_library(void) {
    lib.curl_global_init(CURL_GLOBAL_DEFAULT);
    pthread_atfork(hold_idle, let_idle_go, start_child);
}

/* Up to twice as long, by the clock's last digits, so that threads do not return at once. */
static bale_status back_off(transfer *self, int tries) {
    const int64_t pause = SECOND / 20 << bale_min(tries - 1, 6), now = bale_now();
    const int64_t end = now + bale_max(pause, self->wait * SECOND) + now % 1024 * (pause / 1024);
    for (int64_t left; (left = end - bale_now()) > 0;) {
        usleep((useconds_t)(bale_min(left, SECOND / 10) / 1000));
        BALE_TRY(check_cancel(self));
    }
    return BALE_OK;
}

bale_status bale_http_send(bale_object *object, bale_http *client, bale_exchange *exchange,
                           const bale_request *request, bale_error *error) {
    static bale_library library = {BALE_CURL_LIBRARY, FUNCTIONS(BALE_SYMBOL_NAME), &lib,
                                   start_library};
    BALE_TRY(bale_library_load(&library, error));
    CURL *handle = take_handle();
    if (!handle)
        return BALE_FAIL(error, BALE_ERROR_MEMORY, "libcurl does not start");
    transfer self;
    bale_status status;
    int tries = 1;
    for (lesson known = {.total = -1};; tries += !self.learnt) {
        self = (transfer){client, handle, exchange, &known, request, object, .started = false};
        status = attempt(&self, exchange);
        if (self.learnt)
            continue;
        if (status != BALE_ERROR_IO || !self.may_retry || tries >= client->attempts ||
            (status = back_off(&self, tries)) != BALE_OK)
            break;
    }
    keep_handle(handle);
    if (status != BALE_OK && tries > 1)
        bale_text_append(self.error.message, sizeof self.error.message, " (tried %d times)", tries);
    if (status != BALE_OK && error)
        *error = self.error;
    return status;
}
