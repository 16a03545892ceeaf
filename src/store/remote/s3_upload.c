#include "store/remote/s3_upload.h"

#include "base/memory.h"
#include "store/remote/s3_listing.h"

#include <stdio.h>

enum { MAX_PARTS = 10000, PARTS_AT_ONCE = 16, MAX_ANSWER = 4 << 20 };

typedef struct upload {
    bale_server *server;
    const bale_put *put;
    const char *id;
    int64_t part_size, count;
    bale_object *parts; /* the answers, with their ETags */
} upload;

/* Asks about one upload. `lead` has the parameters that come before its id. */
static bale_status ask(bale_object *answer, const upload *self, const char *id, const char *lead,
                       bale_exchange *exchange, bale_error *error) {
    bale_url query;
    snprintf(query.text, sizeof query.text, "?%suploadId=", lead);
    bale_url_append(&query, id, "");
    return bale_server_send(answer, self->server, exchange,
                            &(bale_request){self->put->key, BALE_WHOLE, MAX_ANSWER}, query.text,
                            error);
}

static bale_status send_part(void *user, int64_t index, bale_error *error) {
    const upload *self = user;
    const int64_t start = index * self->part_size;
    bale_put part = *self->put;
    part.size = bale_min(self->part_size, part.size - start);
    part.file_offset += start;
    part.data = part.file ? NULL : (const char *)part.data + start;
    char lead[40];
    snprintf(lead, sizeof lead, "partNumber=%lld&", (long long)index + 1);
    bale_object *answer = &self->parts[index];
    const bale_status status =
        ask(answer, self, self->id, lead, &(bale_exchange){.method = "PUT", .body = &part}, error);
    bale_free(answer->data);
    BALE_TRY(status);
    if (!answer->found)
        return BALE_FAIL(error, BALE_ERROR_IO, "the server no longer has the upload");
    if (!*answer->etag || strpbrk(answer->etag, "<&"))
        return BALE_FAIL(error, BALE_ERROR_IO, "the server gives a part no valid ETag");
    return BALE_OK;
}

static bale_status complete(bale_object *answer, const upload *self, bale_exchange *last,
                            bale_error *error) {
    char *text;
    BALE_TRY(BALE_NEW_BYTES(text, self->server->store.context,
                            (self->count + 1) * (int64_t)(sizeof answer->etag + 80), error));
    int size = sprintf(text, "<CompleteMultipartUpload>");
    for (int i = 0; i < self->count; i++)
        size += sprintf(text + size, "<Part><PartNumber>%d</PartNumber><ETag>%s</ETag></Part>",
                        i + 1, self->parts[i].etag);
    size += sprintf(text + size, "</CompleteMultipartUpload>");
    *last = (bale_exchange){.method = "POST",
                            .headers = {last->headers[0]},
                            .body = &(bale_put){.size = size, .data = text},
                            .completes = true};
    const bale_status status = ask(answer, self, self->id, "", last, error);
    last->body = NULL;
    bale_free(text);
    return status;
}

static void abort_upload(bale_object *answer, const upload *self, const char *id) {
    ask(answer, self, id, "", &(bale_exchange){.method = "DELETE", .uncancellable = true}, NULL);
}

/* If the answer that starts an upload is lost, so is its id. It is among the key's uploads that
 * have no parts. Should one of those be a rival's, who is just starting, that gets an error. */
static void abort_orphans(bale_object *answer, const upload *self) {
    bale_server *server = self->server;
    bale_context *context = server->store.context;
    const char *key = self->put->key;
    bale_names keys = {0}, ids = {0};
    bale_url query = {"?prefix="};
    bale_path whole;
    snprintf(whole.text, sizeof whole.text, "%s%s%s", server->base,
             *server->base && *key ? "/" : "", key);
    bale_url_append(&query, whole.text, "");
    bale_url_append(&query, "&uploads=", "&=");
    const bool listed = bale_server_send(answer, server, &(bale_exchange){.uncancellable = true},
                                         &(bale_request){NULL, BALE_WHOLE, MAX_ANSWER}, query.text,
                                         NULL) == BALE_OK &&
                        bale_s3_parse_texts(&keys, context, answer, "Key", NULL) == BALE_OK &&
                        bale_s3_parse_texts(&ids, context, answer, "UploadId", NULL) == BALE_OK;
    for (int64_t i = 0; listed && i < bale_min(keys.count, ids.count); i++) {
        bale_names parts = {0};
        if (strcmp(keys.items[i], whole.text) == 0 &&
            ask(answer, self, ids.items[i], "max-parts=1&", &(bale_exchange){.uncancellable = true},
                NULL) == BALE_OK &&
            bale_s3_parse_texts(&parts, context, answer, "PartNumber", NULL) == BALE_OK &&
            !parts.count)
            abort_upload(answer, self, ids.items[i]);
        bale_names_free(&parts);
    }
    bale_names_free(&keys);
    bale_names_free(&ids);
}

bale_status bale_s3_upload(bale_server *server, const bale_put *put, bale_exchange *last,
                           bale_error *error) {
    bale_context *context = server->store.context;
    upload self = {server, put,
                   .part_size = bale_max(BALE_S3_PART, bale_ceil_div(put->size, MAX_PARTS))};
    self.count = bale_ceil_div(put->size, self.part_size);
    BALE_TRY(BALE_NEW(self.parts, context, self.count, error));
    bale_object answer = {0};
    bale_names ids = {0};
    bale_exchange first = {.method = "POST",
                           .headers = {last->headers[1]},
                           .body = &(bale_put){0},
                           .uncancellable = true};
    bale_status status =
        bale_server_send(&answer, server, &first, &(bale_request){put->key, BALE_WHOLE, MAX_ANSWER},
                         "?uploads=", error);
    if (status == BALE_OK)
        status = bale_s3_parse_texts(&ids, context, &answer, "UploadId", error);
    if (status == BALE_OK && !ids.count)
        status = BALE_FAIL(error, BALE_ERROR_IO, "the server gives the upload no id");
    self.id = ids.count ? ids.items[0] : NULL;
    if (status == BALE_OK)
        status =
            bale_store_each(&server->store, self.count, PARTS_AT_ONCE, send_part, &self, error);
    if (status == BALE_OK)
        status = complete(&answer, &self, last, error);
    if (self.id && (status != BALE_OK || !answer.found))
        abort_upload(&answer, &self, self.id);
    if (first.in_doubt || (first.status == 200 && !self.id))
        abort_orphans(&answer, &self);
    bale_names_free(&ids);
    bale_free(answer.data);
    bale_free(self.parts);
    return status;
}
