#include "store/remote/cache.h"

#include "base/memory.h"
#include "io/folder.h"
#include "store/remote/eviction.h"

#define XXH_INLINE_ALL
#include <stdio.h>
#include <xxhash.h>

/* The bytes follow it. */
typedef struct record {
    uint64_t checksum; /* of the rest of this, and of the bytes */
    int64_t size, total, written, modified, sequential, weak;
    uint64_t tag;
    char condition[BALE_HTTP_TEXT];
} record;

static uint64_t checksum_of(const record *kept, const void *data) {
    return XXH3_64bits_withSeed(data, (size_t)kept->size,
                                XXH3_64bits(&kept->size, sizeof *kept - sizeof kept->checksum));
}

/* Leaves the bytes where the request wants them. */
static bool load(record *kept, bale_object *object, bale_context *context, const char *path,
                 const bale_request *request) {
    bale_file *file;
    if (bale_file_open(&file, context, path, false, NULL) != BALE_OK)
        return false;
    bool valid =
        bale_file_read(file, kept, sizeof *kept, 0, NULL) == BALE_OK &&
        kept->size == file->state.size - (int64_t)sizeof *kept && kept->size <= request->size &&
        (request->into || bale_grow(&object->data, context, kept->size + 1, NULL) == BALE_OK);
    void *data = request->into ? request->into : object->data;
    valid = valid && bale_file_read(file, data, kept->size, sizeof *kept, NULL) == BALE_OK &&
            checksum_of(kept, data) == kept->checksum &&
            memchr(kept->condition, '\0', sizeof kept->condition);
    bale_file_release(file);
    return valid;
}

/* A file's time says when it was last used. */
static void touch(const record *kept, bale_context *context, const char *path) {
    bale_file *file;
    record now;
    if (bale_file_open(&file, context, path, true, NULL) != BALE_OK)
        return;
    if (bale_file_read(file, &now, sizeof now, 0, NULL) == BALE_OK &&
        now.checksum == kept->checksum)
        bale_file_write(file, &now.checksum, sizeof now.checksum, 0, NULL);
    bale_file_release(file);
}

static void save(const bale_remote_cache *cache, const char *key, bale_context *context,
                 const bale_object *object, const void *data, const char *condition) {
    record kept = {.size = object->size,
                   object->total,
                   object->written,
                   object->modified,
                   object->sequential,
                   object->weak,
                   object->tag};
    memcpy(kept.condition, condition, strlen(condition) + 1);
    kept.checksum = checksum_of(&kept, data);
    bale_file *file;
    const int64_t size = kept.size + (int64_t)sizeof kept;
    if (size > cache->limit / 2 ||
        bale_tree_create(&file, context, cache->folder, key, NULL) != BALE_OK)
        return;
    if (bale_file_write(file, &kept, sizeof kept, 0, NULL) == BALE_OK &&
        bale_file_write(file, data, kept.size, sizeof kept, NULL) == BALE_OK)
        bale_file_publish(file, true, false, NULL);
    bale_file_release(file);
    bale_cache_note_growth(cache, context, size);
}

/* For a server without strong ETags. "If-Modified-Since" would also pass an older file that was put
 * back, so this asks for one byte, and compares what comes with it. */
static bale_status probe(bale_exchange *exchange, const record *kept, bale_http *client,
                         const char *key, bale_error *error) {
    bale_object now = {0};
    char byte;
    BALE_TRY(bale_http_send(&now, client, exchange, &(bale_request){key, 0, 1, &byte}, error));
    exchange->unchanged = now.found && now.tag == kept->tag && now.total == kept->total;
    exchange->condition[0] = '\0';
    return BALE_OK;
}

bale_status bale_cached_get(bale_object *object, const bale_remote_cache *cache, const char *name,
                            bale_http *client, bale_exchange *exchange, const bale_request *request,
                            bale_error *error) {
    if (request->file)
        return bale_http_send(object, client, exchange, request, error);
    const int64_t range[] = {request->offset, request->offset == BALE_WHOLE ? 0 : request->size};
    const XXH128_hash_t hash =
        XXH3_128bits_withSeed(name, strlen(name), XXH3_64bits(range, sizeof range));
    char key[40];
    snprintf(key, sizeof key, "%02x/%016llx%016llx", (unsigned)(hash.high64 >> 56),
             (unsigned long long)hash.high64, (unsigned long long)hash.low64);
    record kept = {0};
    const bale_path path = bale_path_join(cache->folder, key);
    const bool known = load(&kept, object, client->context, path.text, request);
    if (known)
        memcpy(exchange->condition, kept.condition, sizeof kept.condition);
    if (known && !kept.condition[0])
        BALE_TRY(probe(exchange, &kept, client, request->key, error));
    if (!exchange->unchanged)
        BALE_TRY(bale_http_send(object, client, exchange, request, error));
    const void *data = request->into ? request->into : object->data;
    if (exchange->unchanged && checksum_of(&kept, data) != kept.checksum) {
        /* An attempt that failed half-way has written over them. */
        exchange->condition[0] = '\0';
        return bale_http_send(object, client, exchange, request, error);
    }
    if (exchange->unchanged) {
        *object =
            (bale_object){object->data, kept.size,       kept.total, kept.tag,     kept.written,
                          true,         kept.sequential, kept.weak,  kept.modified};
        touch(&kept, client->context, path.text);
        sscanf(kept.condition, "If-None-Match: %71[^\n]", object->etag);
    } else if (object->found && exchange->lasting) {
        save(cache, key, client->context, object, data, exchange->condition);
    }
    return BALE_OK;
}
