#include "io/file.h"

#include "base/context.h"
#include "base/memory.h"

#include <errno.h>
#include <limits.h>

/* The disk starts on a new file after this many bytes, so that the last sync has little to do. */
#define WRITE_BEHIND (16 * BALE_MIB)

static bale_status checked(int failure, const char *action, const char *path, bale_error *error) {
    if (!failure)
        return BALE_OK;
    bale_error_set_os(error, failure, action, path);
    if (error && failure == EEXIST)
        bale_text_append(error->message, sizeof error->message,
                         "; ask to overwrite it (overwrite=True, or --force)");
    if (error && failure == ESPIPE)
        bale_text_append(error->message, sizeof error->message, " (it is not a regular file)");
    return BALE_ERROR_IO;
}

static bale_status make(bale_file **out, bale_context *context, const char *path, bool create,
                        bale_error *error) {
    const bale_io *io = &context->io;
    bale_file *file =
        bale_allocate_zeroed(context, (int64_t)(sizeof *file + strlen(path) + 1), error);
    if (!file)
        return BALE_ERROR_MEMORY;
    file->references = 1;
    file->context = context;
    memcpy(file->path, path, strlen(path) + 1);
    int failure = (create ? io->create : io->open)(io->user, path, &file->handle);
    if (failure) {
        bale_free(file);
    } else if (!create && (failure = io->state(io->user, file->handle, &file->state))) {
        bale_file_release(file);
    } else {
        *out = file;
    }
    return checked(failure, create ? "create" : "open", path, error);
}

bale_status bale_file_open(bale_file **file, bale_context *context, const char *path,
                           bale_error *error) {
    return make(file, context, path, false, error);
}

bale_status bale_file_create(bale_file **file, bale_context *context, const char *path,
                             bool replace, bale_error *error) {
    /* Publishing decides; this only spares the work. */
    const bale_io *io = &context->io;
    void *existing;
    if (!replace && io->open(io->user, path, &existing) == 0) {
        io->close(io->user, existing);
        return checked(EEXIST, "create", path, error);
    }
    BALE_TRY(make(file, context, path, true, error));
    (*file)->durable = true;
    (*file)->replace = replace;
    return BALE_OK;
}

bale_status bale_file_create_scratch(bale_file **file, bale_context *context, const char *near,
                                     bale_error *error) {
    char path[PATH_MAX] = "";
    if (context->spill || !near) {
        bale_text_append(path, sizeof path, "%s/", context->spill ? context->spill : "/var/tmp");
    } else {
        const char *slash = strrchr(near, '/');
        bale_text_append(path, sizeof path, "%.*s", slash ? (int)(slash - near) + 1 : 0, near);
    }
    bale_text_append(path, sizeof path, ".bale-spill");
    bale_status status = make(file, context, path, true, error);
    return BALE_EXPLAIN(status, error, "an intermediate exceeds the memory budget and must spill");
}

bale_status bale_file_publish(bale_file *file, bale_error *error) {
    const bale_io *io = &file->context->io;
    BALE_TRY(checked(io->sync(io->user, file->handle, true), "write", file->path, error));
    BALE_TRY(checked(io->state(io->user, file->handle, &file->state), "write", file->path, error));
    return checked(io->publish(io->user, file->handle, file->replace), "create", file->path, error);
}

bale_file *bale_file_retain(bale_file *file) {
    atomic_fetch_add_explicit(&file->references, 1, memory_order_relaxed);
    return file;
}

void bale_file_release(bale_file *file) {
    if (!file || atomic_fetch_sub(&file->references, 1) != 1)
        return;
    file->context->io.close(file->context->io.user, file->handle);
    bale_free(file);
}

bale_status bale_file_read(bale_file *file, void *data, int64_t size, int64_t offset,
                           bale_error *error) {
    const bale_io *io = &file->context->io;
    int failure = io->read(io->user, file->handle, data, (size_t)size, offset);
    if (failure == ENODATA)
        return BALE_FAIL(error, BALE_ERROR_CORRUPT,
                         "read %s: the file is cut short; it ends before byte %lld", file->path,
                         (long long)(offset + size));
    return checked(failure, "read", file->path, error);
}

bale_status bale_file_write(bale_file *file, const void *data, int64_t size, int64_t offset,
                            bale_error *error) {
    const bale_io *io = &file->context->io;
    int failure = io->write(io->user, file->handle, data, (size_t)size, offset);
    int64_t before = atomic_fetch_add(&file->written, size);
    if (!failure && file->durable && (before + size) / WRITE_BEHIND > before / WRITE_BEHIND)
        failure = io->sync(io->user, file->handle, false);
    return checked(failure, "write", file->path, error);
}

bale_status bale_file_check_unchanged(bale_file *file, bale_error *error) {
    const bale_io *io = &file->context->io;
    bale_file_state now;
    BALE_TRY(checked(io->state(io->user, file->handle, &now), "read", file->path, error));
    if (now.size == file->state.size && now.stamp == file->state.stamp)
        return BALE_OK;
    return BALE_FAIL(error, BALE_ERROR_IO,
                     "read %s: another program changed the file after it was opened; open it again",
                     file->path);
}
