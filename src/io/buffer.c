#include "io/buffer.h"

#include "base/memory.h"

#include <errno.h>

typedef struct buffer {
    bale_context *context;
    pthread_mutex_t lock; /* growing moves the bytes, and a pass can read what it appends to */
    const uint8_t *data;
    int64_t size;
    uint8_t *own;
    void (*release)(void *user);
    void *user;
} buffer;

static int read_bytes(void *user, void *handle, void *data, size_t size, int64_t offset) {
    (void)user;
    buffer *self = handle;
    const bool grows = self->context != NULL;
    if (grows)
        pthread_mutex_lock(&self->lock);
    const bool inside = offset <= self->size && (int64_t)size <= self->size - offset;
    if (inside && size)
        memcpy(data, self->data + offset, size);
    if (grows)
        pthread_mutex_unlock(&self->lock);
    return inside ? 0 : ENODATA;
}

static int write_bytes(void *user, void *handle, const void *data, size_t size, int64_t offset) {
    (void)user;
    buffer *self = handle;
    const int64_t end = offset + (int64_t)size;
    pthread_mutex_lock(&self->lock);
    const bool grown = bale_grow(&self->own, self->context, end + 1, NULL) == BALE_OK;
    if (grown) {
        self->data = self->own;
        memcpy(self->own + offset, data, size);
        self->size = bale_max(self->size, end);
    }
    pthread_mutex_unlock(&self->lock);
    return grown ? 0 : ENOMEM;
}

static int truncate_bytes(void *user, void *handle, int64_t size) {
    (void)user;
    ((buffer *)handle)->size = bale_min(((buffer *)handle)->size, size);
    return 0;
}

static int describe(void *user, void *handle, bale_file_state *state) {
    (void)user;
    *state = (bale_file_state){.size = ((buffer *)handle)->size};
    return 0;
}

static void close_buffer(void *user, void *handle) {
    (void)user;
    buffer *self = handle;
    if (self->release)
        self->release(self->user);
    bale_free(self->own);
    bale_free(self);
}

bale_status bale_buffer_open(bale_file **file, bale_context *context, const void *data,
                             int64_t size, bale_error *error) {
    static const bale_io io = {.read = read_bytes,
                               .write = write_bytes,
                               .truncate = truncate_bytes,
                               .state = describe,
                               .close = close_buffer};
    buffer *self;
    BALE_TRY(BALE_NEW(self, context, 1, error));
    *self = (buffer){.lock = PTHREAD_MUTEX_INITIALIZER, .data = data, .size = size};
    *file = bale_file_new(context, &io, "the buffer", error);
    if (!*file) {
        bale_free(self);
        return BALE_ERROR_MEMORY;
    }
    (*file)->handle = self;
    (*file)->state.size = size;
    return BALE_OK;
}

void bale_buffer_adopt(bale_file *file, void (*release)(void *user), void *user) {
    buffer *self = file->handle;
    self->release = release;
    self->user = user;
}

bale_status bale_buffer_create(bale_file **file, bale_context *context, bale_error *error) {
    BALE_TRY(bale_buffer_open(file, context, NULL, 0, error));
    ((buffer *)(*file)->handle)->context = context;
    return BALE_OK;
}

void *bale_buffer_take(int64_t *size, bale_file *file) {
    buffer *self = file->handle;
    void *taken = self->own;
    *size = self->size;
    self->own = NULL;
    self->size = 0;
    return taken;
}
