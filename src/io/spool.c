#include "io/spool.h"

#include "base/memory.h"

#include <unistd.h>

struct bale_spool {
    atomic_long references;
    pthread_mutex_t lock;
    /* A forked child would write over what its parent adds, so it starts a file of its own. */
    bale_file **files;
    int count;
    pid_t process;
    bale_space space; /* of the last file */
    char near[];
};

bale_status bale_spool_new(bale_spool **spool, bale_context *context, const char *near,
                           bale_error *error) {
    const size_t length = near ? strlen(near) : 0;
    if (!(*spool = bale_allocate_zeroed(context, (int64_t)(sizeof **spool + length + 1), error)))
        return BALE_ERROR_MEMORY;
    **spool = (bale_spool){1, PTHREAD_MUTEX_INITIALIZER};
    memcpy((*spool)->near, near ? near : "", length + 1);
    return BALE_OK;
}

bale_spool *bale_spool_retain(bale_spool *spool) {
    atomic_fetch_add_explicit(&spool->references, 1, memory_order_relaxed);
    return spool;
}

void bale_spool_release(bale_spool *spool) {
    if (!spool || atomic_fetch_sub(&spool->references, 1) != 1)
        return;
    while (spool->count > 0)
        bale_file_release(spool->files[--spool->count]);
    bale_free(spool->files);
    bale_space_free(&spool->space);
    bale_free(spool);
}

static bale_status add_file(bale_spool *self, bale_error *error) {
    bale_context *context = bale_owner_of(self);
    BALE_TRY(BALE_RESERVE(self->files, context, self->count + 1, error));
    BALE_TRY(bale_file_create_scratch(&self->files[self->count], context,
                                      *self->near ? self->near : NULL, error));
    self->count++;
    self->process = getpid();
    bale_space_restart(&self->space, 0);
    return BALE_OK;
}

bale_status bale_spool_reserve(bale_file **file, int64_t *offset, bale_spool *spool, int64_t size,
                               bale_error *error) {
    pthread_mutex_lock(&spool->lock);
    const bale_status status = spool->process == getpid() ? BALE_OK : add_file(spool, error);
    if (status == BALE_OK) {
        *file = spool->files[spool->count - 1];
        *offset = spool->space.end;
        bale_space_restart(&spool->space, bale_size_add(*offset, size));
    }
    pthread_mutex_unlock(&spool->lock);
    return status;
}

bale_status bale_spool_lease(bale_file **file, bale_extent **extent, bale_spool *spool,
                             int64_t size, bale_error *error) {
    pthread_mutex_lock(&spool->lock);
    bale_status status = spool->process == getpid() ? BALE_OK : add_file(spool, error);
    if (status == BALE_OK) {
        *file = spool->files[spool->count - 1];
        status = bale_space_take(extent, &spool->space, bale_owner_of(spool), size, error);
    }
    pthread_mutex_unlock(&spool->lock);
    return status;
}
