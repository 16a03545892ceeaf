/* A store of callbacks that keeps its objects in memory, written against the public headers. */
#ifndef BALE_TESTS_MEMORY_STORE_H
#define BALE_TESTS_MEMORY_STORE_H

#include "support.h"

#include <pthread.h>

typedef struct memory_object {
    struct memory_object *next;
    char *key;
    uint64_t version;
    int64_t size;
    char data[];
} memory_object;

typedef struct memory_store {
    pthread_mutex_t lock;
    memory_object *objects;
    uint64_t versions;
    int releases;
} memory_store;

/* With the lock held. The link is null at its end if the key is absent. */
static inline memory_object **memory_find(memory_store *self, const char *key) {
    memory_object **link = &self->objects;
    while (*link && strcmp((*link)->key, key) != 0)
        link = &(*link)->next;
    return link;
}

static inline void memory_unlink(memory_object **link) {
    memory_object *gone = *link;
    if (gone) {
        *link = gone->next;
        free(gone->key);
        free(gone);
    }
}

/* It replies in two pieces, as a download would. */
static inline bale_status memory_get(void *user, bale_reply *reply, const char *key,
                                     const bale_byte_range *range, bale_error *cause) {
    memory_store *self = user;
    bale_status status = BALE_OK;
    pthread_mutex_lock(&self->lock);
    const memory_object *object = *memory_find(self, key);
    if (object) {
        int64_t start = range->kind == BALE_RANGE_LAST ? object->size - range->size : range->offset;
        start = start < 0 ? 0 : start > object->size ? object->size : start;
        size_t size = (size_t)(object->size - start);
        if (range->kind == BALE_RANGE_FROM && (size_t)range->size < size)
            size = (size_t)range->size;
        status = bale_reply_found(reply, object->size, object->version, cause);
        if (status == BALE_OK)
            status = bale_reply_bytes(reply, object->data + start, size / 2, cause);
        if (status == BALE_OK)
            status =
                bale_reply_bytes(reply, object->data + start + size / 2, size - size / 2, cause);
    }
    pthread_mutex_unlock(&self->lock);
    return status;
}

static inline bale_status memory_list(void *user, bale_reply *reply, const char *prefix,
                                      bale_error *cause) {
    memory_store *self = user;
    bale_status status = BALE_OK;
    pthread_mutex_lock(&self->lock);
    for (const memory_object *at = self->objects; at && status == BALE_OK; at = at->next) {
        if (strncmp(at->key, prefix, strlen(prefix)) != 0)
            continue;
        const char *rest = at->key + strlen(prefix);
        char name[200];
        snprintf(name, sizeof name, "%.*s", (int)strcspn(rest, "/"), rest);
        status = bale_reply_name(reply, name, cause);
    }
    pthread_mutex_unlock(&self->lock);
    return status;
}

/* Without `done` there is no condition. */
static inline bale_status memory_put_if(void *user, bool *done, const bale_upload *upload,
                                        bale_error *cause) {
    memory_store *self = user;
    memory_object *object = malloc(sizeof *object + (size_t)upload->size);
    const bale_status status =
        bale_upload_read(object->data, upload, 0, (size_t)upload->size, cause);
    pthread_mutex_lock(&self->lock);
    memory_object **link = memory_find(self, upload->key);
    if (done)
        *done = upload->version == (*link ? (*link)->version : 0);
    if (status == BALE_OK && (!done || *done)) {
        memory_unlink(link);
        object->next = *link;
        object->key = strdup(upload->key);
        object->version = ++self->versions;
        object->size = upload->size;
        *link = object;
    } else {
        free(object);
    }
    pthread_mutex_unlock(&self->lock);
    return status;
}

static inline bale_status memory_put(void *user, const bale_upload *upload, bale_error *cause) {
    return memory_put_if(user, NULL, upload, cause);
}

static inline bale_status memory_remove(void *user, const char *key, bale_error *cause) {
    (void)cause;
    memory_store *self = user;
    pthread_mutex_lock(&self->lock);
    memory_unlink(memory_find(self, key));
    pthread_mutex_unlock(&self->lock);
    return BALE_OK;
}

static inline void memory_release(void *user) {
    memory_store *self = user;
    while (self->objects)
        memory_unlink(&self->objects);
    self->releases++;
}

/* Starts `self` empty, and gives all its callbacks. */
static inline bale_store_callbacks memory_callbacks(memory_store *self) {
    *self = (memory_store){PTHREAD_MUTEX_INITIALIZER};
    return (bale_store_callbacks){
        self, 0, memory_get, memory_list, memory_put, memory_remove, memory_put_if, memory_release};
}

#endif
