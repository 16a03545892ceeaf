/* A context lists its mounts, the newest first. A URL opens as a store that holds its mount and the
 * rest of the URL: with "store://a" mounted, the key "0" of "store://a/t.zarr/c" is "t.zarr/c/0"
 * to the callbacks. Nothing that those reply is trusted to have the size that was asked for. */
#include "store/callbacks.h"

#include "base/context.h"
#include "base/memory.h"
#include "base/reserved.h"

#include <bale/store.h>
#include <stdio.h>

#define SCHEME "store://"

struct bale_mount {
    bale_context *context;
    bale_store_callbacks callbacks;
    bale_store_type type;
    /* The context's lock guards these. */
    int64_t references;
    bale_mount *next, **link;
    char url[];
};

typedef struct mounted {
    bale_store store;
    bale_mount *mount;
} mounted;

struct bale_reply {
    bale_context *context;
    bale_names *names; /* these two are for `list` and `walk`, and the rest for `get` */
    bool deep;
    bale_object *object;
    const bale_request *request;
    int64_t given;
};

typedef struct upload {
    bale_upload shown;
    const bale_put *put;
} upload;

static const bale_store_callbacks *callbacks_of(const bale_store *store) {
    return &((const mounted *)store)->mount->callbacks;
}

static bale_path whole_key(const bale_store *store, const char *key) {
    const char *rest = store->name + strlen(((const mounted *)store)->mount->url);
    bale_path whole = {""};
    bale_text_append(whole.text, sizeof whole.text, "%s%s%s", rest + (*rest == '/'),
                     *rest && *key ? "/" : "", key);
    return whole;
}

/* `cause` was zeroed before the callback got it. */
static bale_status outcome(bale_status status, bale_error *cause, const char *action,
                           const bale_store *store, const char *key, bale_error *error) {
    if (status == BALE_OK || !error)
        return status;
    cause->message[sizeof cause->message - 1] = '\0';
    bale_error_set(error, status, "%s %.500s: %s", action, bale_store_path(store, key).text,
                   *cause->message ? cause->message : "the store's callback failed");
    error->os_error = cause->os_error;
    return status;
}

bale_status bale_reply_found(bale_reply *reply, int64_t size, uint64_t version, bale_error *error) {
    if (!reply || !reply->object || reply->object->found || size < 0)
        return BALE_FAIL(error, BALE_ERROR_VALUE,
                         "bale_reply_found is for one call in `get`, with the object's size");
    bale_object *object = reply->object;
    const bale_request *request = reply->request;
    object->total = size;
    object->tag = version;
    BALE_TRY(bale_object_locate(&(int64_t){0}, object, request, error));
    return request->into || request->file
               ? BALE_OK
               : bale_renew(&object->data, reply->context, bale_size_add(object->size, 1),
                            request->size, error);
}

bale_status bale_reply_bytes(bale_reply *reply, const void *data, size_t size, bale_error *error) {
    if (!reply || !reply->object || !reply->object->found || (size && !data))
        return BALE_FAIL(error, BALE_ERROR_VALUE,
                         "bale_reply_bytes takes bytes after bale_reply_found");
    const bale_request *request = reply->request;
    if (size > (uint64_t)(reply->object->size - reply->given))
        return BALE_FAIL(error, BALE_ERROR_IO, "the store gave more than the %lld bytes of a range",
                         (long long)reply->object->size);
    if (request->file)
        BALE_TRY(bale_file_write(request->file, data, (int64_t)size,
                                 request->file_offset + reply->given, error));
    else if (size)
        memcpy((uint8_t *)(request->into ? request->into : reply->object->data) + reply->given,
               data, size);
    reply->given += (int64_t)size;
    return BALE_OK;
}

static bale_status get(bale_object *object, bale_store *store, const bale_request *request,
                       bale_error *error) {
    const bale_store_callbacks *call = callbacks_of(store);
    const bale_path key = whole_key(store, request->key);
    const bale_byte_range range =
        request->offset == BALE_WHOLE ? (bale_byte_range){BALE_RANGE_ALL}
        : request->offset == BALE_TAIL && request->size
            ? (bale_byte_range){BALE_RANGE_LAST, 0, request->size}
            : (bale_byte_range){BALE_RANGE_FROM, bale_max(request->offset, 0), request->size};
    bale_reply reply = {store->context, .object = object, request};
    bale_error cause = {0};
    bale_status status =
        *key.text ? call->get(call->user, &reply, key.text, &range, &cause) : BALE_OK;
    if (status == BALE_OK && reply.given != object->size)
        status =
            BALE_FAIL(&cause, BALE_ERROR_IO, "the store gave %lld of the %lld bytes of a range",
                      (long long)reply.given, (long long)object->size);
    return outcome(status, &cause, "read", store, request->key, error);
}

bale_status bale_reply_name(bale_reply *reply, const char *name, bale_error *error) {
    if (!reply || !reply->names || !name || !*name || (!reply->deep && strchr(name, '/')))
        return BALE_FAIL(error, BALE_ERROR_VALUE,
                         "bale_reply_name is for `list`, with a name that has no slash");
    return bale_names_add(reply->names, reply->context, error, "%s", name);
}

static bale_status ask_names(bale_names *names, bale_store *store, const char *prefix, bool deep,
                             bale_error *error) {
    const bale_store_callbacks *call = callbacks_of(store);
    bale_path whole = whole_key(store, prefix);
    if (*whole.text && !*prefix)
        bale_text_append(whole.text, sizeof whole.text, "/");
    bale_error cause = {0};
    return outcome((deep ? call->walk : call->list)(
                       call->user, &(bale_reply){store->context, names, deep}, whole.text, &cause),
                   &cause, "list", store, prefix, error);
}

static bale_status list(bale_names *names, bale_store *store, const char *prefix,
                        bale_error *error) {
    return ask_names(names, store, prefix, false, error);
}

static bale_status walk(bale_names *keys, bale_store *store, const char *prefix,
                        bale_error *error) {
    return ask_names(keys, store, prefix, true, error);
}

bale_status bale_upload_read(void *data, const bale_upload *shown, int64_t offset, size_t size,
                             bale_error *error) {
    if (!shown || (size && !data) || offset < 0 || offset > shown->size ||
        size > (uint64_t)(shown->size - offset))
        return BALE_FAIL(error, BALE_ERROR_VALUE, "bale_upload_read takes a part of the object");
    const bale_put *put = ((const upload *)shown)->put;
    if (put->file)
        return bale_file_read(put->file, data, (int64_t)size, put->file_offset + offset, error);
    if (size)
        memcpy(data, (const uint8_t *)put->data + offset, size);
    return BALE_OK;
}

static bale_status put_object(bool *done, bale_store *store, const bale_put *put,
                              bale_error *error) {
    const bale_store_callbacks *call = callbacks_of(store);
    const bale_path key = whole_key(store, put->key);
    const bool matches = put->condition == BALE_PUT_IF_MATCH;
    const upload sent = {{key.text, put->size, matches ? put->expected->tag : 0}, put};
    bale_error cause = {0};
    bale_status status = BALE_OK;
    if (!*key.text)
        status = BALE_FAIL(&cause, BALE_ERROR_VALUE, "a file needs a name within the store");
    else if (matches && !put->expected->found)
        *done = false;
    else if (matches && !sent.shown.version)
        status = BALE_FAIL(&cause, BALE_ERROR_VALUE, "the store has `put_if`, but gave no version");
    else
        status = put->condition == BALE_PUT_ALWAYS
                     ? call->put(call->user, &sent.shown, &cause)
                     : call->put_if(call->user, done, &sent.shown, &cause);
    return outcome(status, &cause, "write", store, put->key, error);
}

static bale_status delete_object(bale_store *store, const char *key, bale_error *error) {
    const bale_store_callbacks *call = callbacks_of(store);
    const bale_path whole = whole_key(store, key);
    bale_error cause = {0};
    return outcome(*whole.text ? call->remove(call->user, whole.text, &cause) : BALE_OK, &cause,
                   "remove", store, key, error);
}

static bale_mount *retain_mount_of(bale_context *context, const char *url) {
    bale_mount *found = NULL;
    pthread_mutex_lock(&context->lock);
    for (bale_mount *mount = context->mounts; mount; mount = mount->next) {
        const size_t length = strlen(mount->url);
        if (strncmp(url, mount->url, length) == 0 && (!url[length] || url[length] == '/') &&
            (!found || length > strlen(found->url)))
            found = mount;
    }
    if (found)
        found->references++;
    pthread_mutex_unlock(&context->lock);
    return found;
}

static bale_status open_mounted(bale_store **store, bale_context *context, const char *location,
                                const bale_remote_options *options, bale_error *error) {
    (void)options;
    const bale_path url = bale_path_shown(location);
    bale_mount *mount = retain_mount_of(context, url.text);
    if (!mount)
        return BALE_FAIL(error, BALE_ERROR_IO, "no store is mounted there");
    const char *rest = url.text + strlen(mount->url);
    bale_status status = bale_key_check(rest + (*rest == '/'), error);
    mounted *self = NULL;
    if (status == BALE_OK &&
        !(self = bale_store_new(context, &mount->type, sizeof *self, url.text, error)))
        status = BALE_ERROR_MEMORY;
    if (!self) {
        bale_mount_release(mount);
        return status;
    }
    self->mount = mount;
    self->store.remote = mount->callbacks.flags & BALE_MOUNT_REMOTE;
    *store = &self->store;
    return BALE_OK;
}

static size_t top_of(bale_context *context, const char *url) {
    bale_mount *mount = retain_mount_of(context, url);
    const size_t length = strlen(mount ? mount->url : url);
    bale_mount_release(mount);
    return length;
}

static void destroy(bale_store *store) { bale_mount_release(((mounted *)store)->mount); }

const bale_store_type bale_callback_store = {.name = "the mounted store",
                                             .schemes = {"store"},
                                             .can = BALE_STORE_LISTS | BALE_STORE_WRITES |
                                                    BALE_STORE_CONDITIONS,
                                             .open = open_mounted,
                                             .get = get,
                                             .list = list,
                                             .put = put_object,
                                             .delete = delete_object,
                                             .destroy = destroy,
                                             .top = top_of};

static bale_status check_mount(const char *url, const bale_store_callbacks *call,
                               bale_error *error) {
    static const bale_store_callbacks zero;
    const size_t scheme = strlen(SCHEME);
    if (strncmp(url, SCHEME, scheme) != 0 || !url[scheme] || url[strlen(url) - 1] == '/' ||
        strpbrk(url + scheme, ":@?#*[") || bale_key_check(url + scheme, NULL) != BALE_OK)
        return BALE_FAIL(error, BALE_ERROR_VALUE,
                         "the URL must be " SCHEME " and a path without any of :@?#*[");
    if (!call->get || !call->put != !call->remove || (call->put && !call->list) ||
        (call->put_if && !call->put))
        return BALE_FAIL(error, BALE_ERROR_VALUE,
                         "a store needs `get`, and to be written also `list`, `put` and `remove`");
    if (call->flags & ~(unsigned)(BALE_MOUNT_REMOTE | BALE_MOUNT_SESSION) ||
        memcmp(call->reserved, zero.reserved, sizeof zero.reserved) != 0)
        return BALE_FAIL(error, BALE_ERROR_UNSUPPORTED,
                         "it has flags or callbacks that this release of bale lacks");
    return BALE_OK;
}

bale_status bale_mount_store(bale_mount **mount, bale_context *context, const char *url,
                             const bale_store_callbacks *callbacks, bale_error *error) {
    if (mount)
        *mount = NULL;
    BALE_TRY(BALE_CHECK_RESERVED(bale_store_callbacks, callbacks, 1, error));
    if (!mount || !context || !url || !callbacks)
        return BALE_FAIL(error, BALE_ERROR_VALUE, "bale_mount_store: an argument is null");
    const bale_status status = check_mount(url, callbacks, error);
    BALE_TRY(BALE_EXPLAIN(status, error, "mount %.200s", url));
    const size_t size = strlen(url) + 1;
    bale_mount *self;
    BALE_TRY(BALE_NEW_BYTES(self, context, (int64_t)(sizeof *self + size), error));
    *self = (bale_mount){bale_context_retain(context), *callbacks, bale_callback_store, 1};
    memcpy(self->url, url, size);
    self->type.walk = callbacks->walk ? walk : NULL;
    self->type.can = (callbacks->list ? BALE_STORE_LISTS : 0) |
                     (callbacks->put ? BALE_STORE_WRITES : 0) |
                     (callbacks->put_if ? BALE_STORE_CONDITIONS : 0) |
                     (callbacks->flags & BALE_MOUNT_SESSION ? BALE_STORE_SESSION : 0);
    pthread_mutex_lock(&context->lock);
    self->link = &context->mounts;
    if ((self->next = context->mounts))
        self->next->link = &self->next;
    context->mounts = self;
    pthread_mutex_unlock(&context->lock);
    *mount = self;
    return BALE_OK;
}

void bale_mount_release(bale_mount *self) {
    if (!self)
        return;
    bale_context *context = self->context;
    pthread_mutex_lock(&context->lock);
    const bool last = --self->references == 0;
    if (last && (*self->link = self->next))
        self->next->link = self->link;
    pthread_mutex_unlock(&context->lock);
    if (!last)
        return;
    if (self->callbacks.release)
        self->callbacks.release(self->callbacks.user);
    bale_free(self);
    bale_context_release(context);
}
