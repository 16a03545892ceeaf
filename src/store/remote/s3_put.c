/* A conditional put whose answer was lost is tried again, and may then be refused because of its
 * own first attempt. So each has a random id, which the object keeps in its metadata, before the
 * ids of the puts that it follows. If put C replaced A and is in doubt, then an object that has
 *
 *   C A, or D C A   shows that C succeeded;
 *   B A, or D B A   shows that B came first;
 *   anything else   was written by another program or too often since, and the put fails saying so.
 */
#include "store/remote/s3_put.h"

#include "base/memory.h"
#include "base/os/os.h"
#include "store/remote/s3_upload.h"

#define XXH_INLINE_ALL
#include <stdio.h>
#include <xxhash.h>

/* The id that the first put of a key follows. */
enum { ABSENCE = 1 };

static bale_status exchange_with(bale_object *answer, bale_server *self, const char *key,
                                 bale_exchange *exchange, bale_error *error) {
    *answer = (bale_object){0};
    const bale_status status = bale_server_send(
        answer, self, exchange, &(bale_request){key, BALE_WHOLE, 64 * BALE_KIB}, NULL, error);
    bale_free(answer->data);
    answer->data = NULL;
    return status;
}

static bale_status look_at(bale_object *object, bale_server *self, const char *key,
                           bale_error *error) {
    return exchange_with(object, self, key,
                         &(bale_exchange){.method = "HEAD", .uncancellable = true}, error);
}

static bale_status remove_key(bale_server *self, const char *key, bale_error *error) {
    return exchange_with(&(bale_object){0}, self, key,
                         &(bale_exchange){.method = "DELETE", .uncancellable = true}, error);
}

static bool is_rejected(const bale_exchange *exchange) {
    return exchange->status == 412 || exchange->status == 404 ||
           strcmp(exchange->code, "PreconditionFailed") == 0;
}

static bale_status random_id(uint64_t *id, bale_error *error) {
    if (bale_os_random(id, sizeof *id) != 0)
        return BALE_FAIL(error, BALE_ERROR_IO, "the system gives no random numbers");
    *id |= 2;
    return BALE_OK;
}

/* The bucket that was last found to heed conditions. Each save opens a store of its own, and would
 * otherwise spend a round trip on asking again. */
static _Atomic uint64_t last_heeding;

static uint64_t name_of(const bale_server *self) {
    return XXH3_64bits_withSeed(self->bucket, strlen(self->bucket),
                                XXH3_64bits(self->endpoint, strlen(self->endpoint)));
}

static bale_status no_conditions(bale_error *error) {
    return BALE_FAIL(error, BALE_ERROR_UNSUPPORTED,
                     "the server has no conditional writes, so two writers could undo each "
                     "other's work unnoticed; if there is only one, set sole_writer");
}

/* Some servers ignore conditions, and would let one writer undo another's work. So an empty object
 * is put beside the key, on a condition that cannot hold. One refusal settles it. If the object is
 * made, as by servers that compare only with objects that exist, both conditions are tried on it.
 */
static bale_status check_conditions(bale_server *self, const char *key, bale_error *error) {
    static const char never[] = "If-Match: \"00000000000000000000000000000000\"";
    const char *const conditions[] = {never, never, "If-None-Match: *"};
    if (!self->endpoint || self->heeds_conditions)
        return BALE_OK;
    if (last_heeding == name_of(self)) {
        self->heeds_conditions = true;
        return BALE_OK;
    }
    uint64_t id;
    bale_path probe;
    BALE_TRY(random_id(&id, error));
    snprintf(probe.text, sizeof probe.text, "%s" BALE_PROBE "%016llx", key, (unsigned long long)id);
    bale_status status = BALE_OK;
    bool made = false, heeds = true;
    for (int i = 0; i < (made ? BALE_COUNT(conditions) : 1) && heeds && status == BALE_OK; i++) {
        bale_exchange exchange = {
            .method = "PUT", .headers = {conditions[i]}, .body = &(bale_put){0}};
        status = exchange_with(&(bale_object){0}, self, probe.text, &exchange, error);
        const bool rejected = is_rejected(&exchange) && strcmp(exchange.code, "NoSuchBucket") != 0;
        made |= (status == BALE_OK && !rejected) || (exchange.in_doubt && !rejected);
        heeds = exchange.status != 501 && (rejected || i == 0 || status != BALE_OK);
        status = rejected ? BALE_OK : status;
    }
    if (made)
        remove_key(self, probe.text, NULL);
    if (!heeds)
        return no_conditions(error);
    BALE_TRY(status);
    self->heeds_conditions = true;
    last_heeding = name_of(self);
    return BALE_OK;
}

/* `ids` are those that the put would have left. */
static bale_status resolve_doubt(bool *done, bale_server *self, const bale_put *put,
                                 const uint64_t *ids, int64_t began, bale_error *error) {
    bale_object now;
    const bale_status status = look_at(&now, self, put->key, error);
    BALE_TRY(BALE_EXPLAIN(status, error, "it is unknown whether the write took effect"));
    /* `written` is at most three seconds early. */
    bool lost = now.written && now.written + INT64_C(4000000000) < began;
    *done = false;
    for (int i = 0; i < BALE_COUNT(now.puts); i++) {
        *done |= now.puts[i] == ids[0];
        lost |= i && ids[1] && now.puts[i] == ids[1];
    }
    if (*done || (lost && put->condition != BALE_PUT_ALWAYS))
        return BALE_OK;
    return BALE_FAIL(error, BALE_ERROR_IO,
                     "the server's answer was lost and the object has changed since, so it is "
                     "unknown whether the write took effect");
}

/* `expected` has an ETag if the condition needs one. */
static bale_status write_object(bool *done, bale_server *self, const bale_put *put,
                                const bale_object *expected, bale_error *error) {
    const bool in_parts = put->size > 2 * BALE_S3_PART;
    uint64_t ids[BALE_COUNT(expected->puts)] = {0};
    char condition[BALE_HTTP_TEXT] = "", metadata[BALE_HTTP_TEXT] = BALE_PUTS_HEADER ":";
    BALE_TRY(random_id(ids, error));
    if (put->condition == BALE_PUT_IF_MATCH) {
        snprintf(condition, sizeof condition, "If-Match: %s", expected->etag);
        memcpy(ids + 1, expected->puts, sizeof ids - sizeof *ids);
        ids[1] = ids[1] ? ids[1] : expected->tag;
    } else if (put->condition == BALE_PUT_IF_ABSENT) {
        snprintf(condition, sizeof condition, "If-None-Match: *");
        ids[1] = ABSENCE;
    }
    for (int i = 0; i < BALE_COUNT(ids) && ids[i]; i++)
        bale_text_append(metadata, sizeof metadata, " %llx", (unsigned long long)ids[i]);
    const int64_t began = bale_now();
    bale_exchange exchange;
    bale_status status;
    bool in_doubt = false;
    /* An upload that has met a rival's write must start again. */
    for (int tries = 1;; tries++) {
        exchange = (bale_exchange){.method = "PUT",
                                   .headers = {condition, in_parts || *condition ? metadata : NULL},
                                   .body = put};
        status = in_parts ? bale_s3_upload(self, put, &exchange, error)
                          : exchange_with(&(bale_object){0}, self, put->key, &exchange, error);
        in_doubt |= exchange.in_doubt;
        if (!in_parts || exchange.status != 409 || tries >= self->client.attempts)
            break;
    }
    *done = status == BALE_OK && exchange.status != 404;
    if (*condition && exchange.status == 501)
        return no_conditions(error);
    if (*done || !is_rejected(&exchange) || strcmp(exchange.code, "NoSuchBucket") == 0)
        return status;
    if (in_doubt)
        return resolve_doubt(done, self, put, ids, began, error);
    if (exchange.status != 404 ||
        (put->condition == BALE_PUT_IF_MATCH && strcmp(exchange.code, "NoSuchUpload") != 0))
        return BALE_OK;
    return BALE_FAIL(error, BALE_ERROR_IO, "the server answers with HTTP status 404 %s",
                     exchange.code);
}

static bale_status put_object(bool *done, bale_server *self, const bale_put *put,
                              bale_error *error) {
    const bale_object *expected = put->expected;
    bale_object now;
    if (!*self->base && !*put->key)
        return BALE_FAIL(error, BALE_ERROR_VALUE, "the URL names a bucket, and no key in it");
    if (put->condition != BALE_PUT_ALWAYS && self->sole_writer) {
        bale_put plain = *put;
        plain.condition = BALE_PUT_ALWAYS;
        BALE_TRY(look_at(&now, self, put->key, error));
        *done = put->condition == BALE_PUT_IF_ABSENT ? !now.found
                                                     : now.found && now.tag == expected->tag;
        return *done ? write_object(done, self, &plain, NULL, error) : BALE_OK;
    }
    if (put->condition != BALE_PUT_ALWAYS)
        BALE_TRY(check_conditions(self, put->key, error));
    if (put->condition == BALE_PUT_IF_MATCH && !*expected->etag) {
        BALE_TRY(look_at(&now, self, put->key, error));
        *done = now.found && expected->found && now.tag == expected->tag;
        if (!*done)
            return BALE_OK;
        if (!*now.etag)
            return BALE_FAIL(error, BALE_ERROR_UNSUPPORTED, "the server gives it no strong ETag");
        expected = &now;
    }
    return write_object(done, self, put, expected, error);
}

bale_status bale_s3_put(bool *done, bale_store *store, const bale_put *put, bale_error *error) {
    const bale_status status = put_object(done, (bale_server *)store, put, error);
    return BALE_EXPLAIN(status, error, "write %s", bale_store_path(store, put->key).text);
}

bale_status bale_s3_delete(bale_store *store, const char *key, bale_error *error) {
    bale_server *self = (bale_server *)store;
    /* Without a key, the request would remove the bucket. */
    const bale_status status = *self->base || *key ? remove_key(self, key, error) : BALE_OK;
    return BALE_EXPLAIN(status, error, "remove %s", bale_store_path(store, key).text);
}
