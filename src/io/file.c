#include "io/file.h"

#include "base/memory.h"

#include <errno.h>

/* The disk starts on an eager file after this many bytes, so that the last sync has little to do.
 */
#define WRITE_BEHIND (16 * BALE_MIB)

/* Dead space is given back once it exceeds the live data and this much. */
#define TOLERATED_DEAD (256 * BALE_KIB)

#define CALL(file, function, ...)                                                                  \
    ((file)->io->function((file)->io->user, (file)->handle, __VA_ARGS__))

static void leave(bale_file *file) {
    if (bale_gate_leave(&file->gate))
        file->io->close(file->io->user, file->handle);
}

static int leave_with(bale_file *file, int failure) {
    leave(file);
    return failure;
}

/* Gives `otherwise` for a file that is suspended. */
#define USE(file, otherwise, function, ...)                                                        \
    (bale_gate_enter(&(file)->gate) ? leave_with(file, CALL(file, function, __VA_ARGS__))          \
                                    : (otherwise))

bale_file *bale_file_new(bale_context *context, const bale_io *io, const char *path,
                         bale_error *error) {
    bale_file *file =
        bale_allocate_zeroed(context, (int64_t)(sizeof *file + strlen(path) + 1), error);
    if (file) {
        file->references = 1;
        file->context = context;
        file->io = io;
        memcpy(file->path, path, strlen(path) + 1);
    }
    return file;
}

static bale_status make(bale_file **out, bale_context *context, const char *path, bool create,
                        bool writable, bale_error *error) {
    bale_file *file = bale_file_new(context, &context->io, path, error);
    if (!file)
        return BALE_ERROR_MEMORY;
    int failure = create ? BALE_IO(context, create, path, &file->handle)
                         : BALE_IO(context, open, path, writable, &file->handle);
    if (failure)
        bale_free(file);
    else if (!create && (failure = CALL(file, state, &file->state)))
        bale_file_release(file);
    else
        *out = file;
    return failure
               ? (bale_io_checked(failure, create ? "create" : "open", path, error), BALE_ERROR_IO)
               : BALE_OK;
}

bale_status bale_file_open(bale_file **file, bale_context *context, const char *path, bool writable,
                           bale_error *error) {
    return make(file, context, path, false, writable, error);
}

bale_status bale_file_create(bale_file **file, bale_context *context, const char *path,
                             bale_error *error) {
    return make(file, context, path, true, true, error);
}

bale_path bale_scratch_folder(const bale_context *context, const char *near) {
    return bale_path_folder(context->spill               ? bale_path_join(context->spill, "").text
                            : near && !bale_is_url(near) ? near
                                                         : "/var/tmp/");
}

bale_status bale_file_create_scratch(bale_file **file, bale_context *context, const char *near,
                                     bale_error *error) {
    const bale_path path = bale_path_join(bale_scratch_folder(context, near).text, BALE_SPILL_NAME);
    bale_status status = bale_file_create(file, context, path.text, error);
    return BALE_EXPLAIN(status, error, "an intermediate exceeds the memory budget and must spill");
}

/* The path is inspected first, so that a write in between counts as one that came later. */
void bale_file_suspend(bale_file *file) {
    if (file->io != &file->context->io || atomic_exchange(&file->suspending, true) ||
        !bale_gate_enter(&file->gate))
        return;
    if (BALE_IO(file->context, inspect, file->path, &file->last_named) ||
        CALL(file, state, &file->last) || file->last.identity != file->last_named.identity)
        file->last_named.size = -1;
    bale_gate_shut(&file->gate);
    leave(file);
}

static int inspect_suspended(bale_file_state *state, const bale_file *file) {
    const bale_file_state *then = &file->last_named;
    bale_file_state now;
    const int failure = BALE_IO(file->context, inspect, file->path, &now);
    *state = file->last;
    if (failure)
        return failure;
    const bool same =
        file->may_grow ? then->size >= 0 : now.stamp == then->stamp && now.size == then->size;
    return now.identity == then->identity && same ? 0 : ESTALE;
}

static int read_suspended(const bale_file *file, void *data, size_t size, int64_t offset) {
    const bale_io *io = file->io;
    void *handle;
    int failure = io->open(io->user, file->path, false, &handle);
    if (!failure) {
        failure = io->read(io->user, handle, data, size, offset);
        io->close(io->user, handle);
    }
    const int change = inspect_suspended(&(bale_file_state){0}, file);
    return change ? change : failure;
}

static bale_status checked_read(int failure, const bale_file *file, bale_error *error) {
    return failure == ESTALE ? bale_file_was_changed(file->path, error)
                             : bale_io_checked(failure, "read", file->path, error);
}

bale_status bale_file_sync(bale_file *file, bale_error *error) {
    return bale_io_checked(USE(file, EBADF, sync, true), "write", file->path, error);
}

bale_status bale_file_inspect(bale_file_state *state, bale_file *file, bale_error *error) {
    return checked_read(USE(file, inspect_suspended(state, file), state, state), file, error);
}

int bale_file_truncate(bale_file *file, int64_t size) { return USE(file, EBADF, truncate, size); }
int bale_file_pin(bale_file *file, bool alone) { return USE(file, EBADF, pin, alone); }

bale_status bale_file_publish(bale_file *file, bool replace, bool durable, bale_error *error) {
    if (durable)
        BALE_TRY(bale_file_sync(file, error));
    BALE_TRY(bale_file_inspect(&file->state, file, error));
    BALE_TRY(bale_io_checked(USE(file, EBADF, publish, replace), "create", file->path, error));
    bale_status status = durable ? bale_path_sync(file->context, file->path, error) : BALE_OK;
    return BALE_EXPLAIN(status, error, "%s is in place, but may not survive a power failure",
                        file->path);
}

bale_file *bale_file_retain(bale_file *file) {
    atomic_fetch_add_explicit(&file->references, 1, memory_order_relaxed);
    return file;
}

void bale_file_release(bale_file *file) {
    if (!file || atomic_fetch_sub(&file->references, 1) != 1)
        return;
    if (!bale_gate_is_shut(&file->gate))
        file->io->close(file->io->user, file->handle);
    bale_space_free(&file->space);
    bale_free(file->kept);
    bale_free(file);
}

bale_status bale_file_read(bale_file *file, void *data, int64_t size, int64_t offset,
                           bale_error *error) {
    if (file->kept && offset >= file->kept_offset &&
        size <= file->kept_size - (offset - file->kept_offset)) {
        memcpy(data, file->kept + (offset - file->kept_offset), (size_t)size);
        return BALE_OK;
    }
    if (file->read && offset >= 0 && size <= file->state.size - offset)
        return size ? file->read(file, data, size, offset, error) : BALE_OK;
    int failure = file->read ? ENODATA
                             : USE(file, read_suspended(file, data, (size_t)size, offset), read,
                                   data, (size_t)size, offset);
    if (failure == ENODATA)
        return BALE_FAIL(error, BALE_ERROR_CORRUPT,
                         "read %s: the file is cut short; it ends before byte %lld", file->path,
                         (long long)(offset + size));
    return checked_read(failure, file, error);
}

bool bale_file_prefetch(bale_file *file, int64_t offset, int64_t size) {
    return USE(file, EBADF, prefetch, (size_t)size, offset) == 0;
}

bale_status bale_file_keep(bale_file *file, int64_t offset, int64_t size, bale_error *error) {
    uint8_t *copy;
    BALE_TRY(BALE_NEW_BYTES(copy, file->context, size, error));
    const bale_status status = bale_file_read(file, copy, size, offset, error);
    bale_free(file->kept);
    file->kept = copy;
    file->kept_offset = offset;
    file->kept_size = status == BALE_OK ? size : 0;
    return status;
}

bale_status bale_file_write(bale_file *file, const void *data, int64_t size, int64_t offset,
                            bale_error *error) {
    int failure = USE(file, EBADF, write, data, (size_t)size, offset);
    int64_t before = atomic_fetch_add(&file->written, size);
    if (!failure && file->eager && (before + size) / WRITE_BEHIND > before / WRITE_BEHIND)
        failure = USE(file, EBADF, sync, false);
    if (failure == ENOMEM)
        return bale_out_of_memory(error, offset + size);
    return bale_io_checked(failure, "write", file->path, error);
}

bale_status bale_file_switch(bale_file *file, const void *header, const void *old, int64_t size,
                             bool syncs, bale_error *error) {
    bale_status status = bale_file_write(file, header, size, 0, error);
    if (status == BALE_OK && syncs)
        status = bale_file_sync(file, error);
    if (status != BALE_OK)
        bale_file_write(file, old, size, 0, NULL);
    return status;
}

/* A file with several names is left alone, since the others would keep the old one. */
bool bale_is_wasteful(int64_t dead, int64_t needed, const bale_file_state *file) {
    return dead > bale_max(needed, TOLERATED_DEAD) && file->names == 1;
}

bale_status bale_file_copy(bale_file *target, bale_file *source, int64_t offset, int64_t size,
                           bale_error *error) {
    const int64_t most = bale_min(size, 256 * BALE_KIB);
    uint8_t *piece;
    BALE_TRY(BALE_NEW_BYTES(piece, source->context, most + 1, error));
    bale_status status = BALE_OK;
    for (int64_t done = 0; status == BALE_OK && done < size; done += most) {
        const int64_t length = bale_min(most, size - done);
        status = bale_file_read(source, piece, length, offset + done, error);
        if (status == BALE_OK)
            status = bale_file_write(target, piece, length, done, error);
    }
    bale_free(piece);
    return status;
}

bale_status bale_file_was_changed(const char *path, bale_error *error) {
    return BALE_FAIL(error, BALE_ERROR_IO,
                     "read %s: another program changed the file while it was in use; open it again",
                     path);
}

bale_status bale_file_check_unchanged(bale_file *file, bale_error *error) {
    bale_file_state now;
    BALE_TRY(bale_file_inspect(&now, file, error));
    const bool same = now.size == file->state.size && now.stamp == file->state.stamp;
    return same ? BALE_OK : bale_file_was_changed(file->path, error);
}
