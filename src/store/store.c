#include "store/store.h"

#include "base/memory.h"

#include <stdio.h>
#include <time.h>

void *bale_store_new(bale_context *context, const bale_store_type *type, size_t size,
                     const char *name, bale_error *error) {
    const size_t length = strlen(name) + 1;
    bale_store *store = bale_allocate_zeroed(context, (int64_t)(size + length), error);
    if (store)
        *store = (bale_store){1, bale_context_retain(context), type,
                              memcpy((char *)store + size, name, length)};
    return store;
}

bale_store *bale_store_retain(bale_store *store) {
    atomic_fetch_add_explicit(&store->references, 1, memory_order_relaxed);
    return store;
}

void bale_store_release(bale_store *store) {
    if (!store || atomic_fetch_sub(&store->references, 1) != 1)
        return;
    if (store->type->destroy)
        store->type->destroy(store);
    bale_context *context = store->context;
    bale_free(store);
    bale_context_release(context);
}

bale_status bale_key_check(const char *key, bale_error *error) {
    if (strlen(key) >= BALE_MAX_PATH / 2)
        return BALE_FAIL(error, BALE_ERROR_VALUE, "the name '%.100s...' is too long", key);
    for (const char *part = key; *part;) {
        const size_t length = strcspn(part, "/\\");
        if (length <= 2 && strspn(part, ".") == length)
            return BALE_FAIL(error, BALE_ERROR_VALUE,
                             "the name '%.200s' could lead out of its store: no part of it may be "
                             "empty, '.' or '..'",
                             key);
        part += length + (part[length] != '\0');
    }
    return BALE_OK;
}

bale_path bale_store_path(const bale_store *store, const char *key) {
    bale_path path;
    size_t length = strlen(key);
    length -= length && key[length - 1] == '/';
    snprintf(path.text, sizeof path.text, "%s%s%.*s", store->name, length ? "/" : "", (int)length,
             key);
    return path;
}

bale_status bale_store_get(bale_object *object, bale_store *store, const bale_request *request,
                           bale_error *error) {
    *object = (bale_object){.data = object->data};
    BALE_TRY(bale_key_check(request->key, error));
    return store->type->get(object, store, request, error);
}

static bale_status require(const bale_store *store, unsigned flag, const char *action,
                           const char *key, bale_error *error) {
    BALE_TRY(bale_key_check(key, error));
    if (bale_store_can(store, flag))
        return BALE_OK;
    return BALE_FAIL(
        error, BALE_ERROR_UNSUPPORTED, "%s %.800s: %s %s", action, bale_store_path(store, key).text,
        store->type->name,
        flag == BALE_STORE_LISTS
            ? "has no listings, so name an array, or give a group consolidated metadata"
        : flag == BALE_STORE_WRITES ? "can only be read"
                                    : "has no conditional writes");
}

bale_status bale_store_put(bool *done, bale_store *store, const bale_put *put, bale_error *error) {
    bool held = true;
    BALE_TRY(require(store, BALE_STORE_WRITES, "write", put->key, error));
    if (put->condition != BALE_PUT_ALWAYS)
        BALE_TRY(require(store, BALE_STORE_CONDITIONS, "write", put->key, error));
    BALE_TRY(store->type->put(&held, store, put, error));
    if (done)
        *done = held;
    return held || done ? BALE_OK
                        : BALE_FAIL(error, BALE_ERROR_IO, "write %.800s: another writer came first",
                                    bale_store_path(store, put->key).text);
}

bale_status bale_store_delete(bale_store *store, const char *key, bale_error *error) {
    BALE_TRY(require(store, BALE_STORE_WRITES, "remove", key, error));
    return store->type->delete (store, key, error);
}

typedef struct steps {
    bale_context *context;
    bale_store_step *step;
    void *user;
    int64_t count;
    atomic_llong next;
    atomic_bool failed;
    bale_status status; /* these two are the first failure's */
    bale_error *error;
} steps;

static void take_steps(void *job, int worker) {
    steps *self = job;
    for (int64_t index; !self->failed && (index = self->next++) < self->count;) {
        bale_error cause;
        bale_status status = worker || bale_pool_is_helper(self->context)
                                 ? BALE_OK
                                 : bale_context_check_cancel(self->context, &cause);
        if (status == BALE_OK)
            status = self->step(self->user, index, &cause);
        if (status == BALE_OK || atomic_exchange(&self->failed, true))
            continue;
        self->status = status;
        if (self->error)
            *self->error = cause;
    }
}

bale_status bale_store_each(bale_store *store, int64_t count, int threads, bale_store_step *step,
                            void *user, bale_error *error) {
    steps job = {store->context, step, user, count, .error = error};
    const int helpers = (int)bale_max(bale_min(count, threads) - 1, 0);
    if (helpers)
        bale_pool_add_waiters(store->context, helpers);
    bale_pool_run(store->context, &(bale_posting){take_steps, &job, helpers});
    return job.status;
}

typedef struct removal {
    bale_store *store;
    const char *prefix;
    const bale_names *names;
} removal;

static bale_status delete_one(void *user, int64_t index, bale_error *error) {
    const removal *self = user;
    bale_path key;
    snprintf(key.text, sizeof key.text, "%s%s", self->prefix, self->names->items[index]);
    return bale_store_delete(self->store, key.text, error);
}

bale_status bale_store_delete_all(bale_store *store, const char *prefix, const bale_names *names,
                                  bale_error *error) {
    return bale_store_each(store, names->count, store->remote ? BALE_STORE_REQUESTS : 1, delete_one,
                           &(removal){store, prefix, names}, error);
}

bale_status bale_store_list(bale_names *names, bale_store *store, const char *prefix,
                            bale_error *error) {
    const int64_t first = names->count;
    BALE_TRY(require(store, BALE_STORE_LISTS, "list", prefix, error));
    BALE_TRY(store->type->list(names, store, prefix, error));
    bale_names_sort(names, first);
    return BALE_OK;
}

int64_t bale_now(void) {
    struct timespec now;
    timespec_get(&now, TIME_UTC);
    return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}

bale_status bale_object_locate(int64_t *offset, bale_object *object, const bale_request *request,
                               bale_error *error) {
    *offset = request->offset == BALE_TAIL ? bale_max(object->total - request->size, 0)
                                           : bale_clamp(request->offset, 0, object->total);
    object->size = bale_min(request->size, object->total - *offset);
    object->found = true;
    if (request->offset == BALE_WHOLE && object->total > request->size)
        return BALE_FAIL(error, BALE_ERROR_CORRUPT,
                         "'%.200s' has more than the %lld bytes that it can have", request->key,
                         (long long)request->size);
    return BALE_OK;
}

bale_status bale_object_fill(bale_object *object, const bale_request *request,
                             bale_context *context, bale_next_bytes *read, void *source,
                             bale_error *error) {
    const int64_t most = request->file ? 256 * BALE_KIB : object->size;
    if (!request->into)
        BALE_TRY(bale_renew(&object->data, context, bale_min(most, object->size) + 1, request->size,
                            error));
    for (int64_t done = 0; done < object->size; done += most) {
        const int64_t size = bale_min(most, object->size - done);
        BALE_TRY(read(source, request->into ? request->into : object->data, size, error));
        if (request->file)
            BALE_TRY(bale_file_write(request->file, object->data, size, request->file_offset + done,
                                     error));
    }
    return BALE_OK;
}

typedef struct cursor {
    bale_file *file;
    int64_t at;
} cursor;

static bale_status read_on(void *source, void *data, int64_t size, bale_error *error) {
    cursor *self = source;
    self->at += size;
    return bale_file_read(self->file, data, size, self->at - size, error);
}

bale_status bale_object_read(bale_object *object, const bale_request *request, bale_file *file,
                             int64_t start, int64_t total, bale_error *error) {
    int64_t offset;
    object->total = total;
    BALE_TRY(bale_object_locate(&offset, object, request, error));
    return bale_object_fill(object, request, file->context, read_on,
                            &(cursor){file, start + offset}, error);
}
