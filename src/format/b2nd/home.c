/* Opening, creating and removing frames, and finding their latest commit. */
#include "format/b2nd/home.h"

#include "base/memory.h"
#include "format/b2nd/folder.h"

#include <errno.h>

/* Takes over `file`. `path` is the folder that it must be the index of, or null. */
static bale_status read_state(bale_state *state, bale_file *file, const char *folder,
                              const bale_open_options *options, bale_error *error) {
    bale_frame frame;
    bale_status status = bale_frame_read(&frame, &state->attributes, file, options->dtype, error);
    if (status == BALE_OK && frame.in_folder != (folder != NULL))
        status = BALE_FAIL(error, BALE_ERROR_UNSUPPORTED,
                           folder ? "its index is a whole frame"
                                  : "it is the index of a folder; open that");
    if (status == BALE_OK && options->writable && frame.why_read_only)
        status = BALE_FAIL(error, BALE_ERROR_UNSUPPORTED,
                           "it can only be read, since %s; save a copy to change that",
                           frame.why_read_only);
    if (status == BALE_OK)
        status = bale_b2nd_new(&state->version, file, folder, &frame, error);
    if (status != BALE_OK) {
        bale_attributes_release(state->attributes);
        state->attributes = NULL;
    }
    bale_frame_free(&frame);
    bale_file_release(file);
    return status;
}

bale_status bale_b2nd_read(bale_state *state, bale_file *buffer, bale_error *error) {
    return read_state(state, bale_file_retain(buffer), NULL, &(bale_open_options){0}, error);
}

/* `file` is the single file at the path if that is open already, and otherwise null. */
static bale_status load(bale_state *state, const bale_frame_home *self, bale_file *file,
                        bale_error *error) {
    bale_file_state found = {0};
    if (!file)
        BALE_TRY(bale_io_checked(BALE_IO(self->context, inspect, self->path, &found), "open",
                                 self->path, error));
    if (file) {
        bale_file_retain(file);
    } else if (found.is_folder) {
        BALE_TRY(bale_folder_open_index(&file, self->context, self->path, error));
    } else {
        BALE_TRY(bale_file_open(&file, self->context, self->path, self->options.writable, error));
        file->eager = !self->options.no_sync;
    }
    const bale_status status =
        read_state(state, file, found.is_folder ? self->path : NULL, &self->options, error);
    return BALE_EXPLAIN(status, error, "open %s", self->path);
}

/* A commit shows in the header, even within one tick of the file system's clock. The stamp tells of
 * chunks changed in place, which are another program's. */
static bale_status is_latest(bool *latest, const bale_b2nd *known, const bale_file_state *now,
                             bale_error *error) {
    const bale_frame *frame = &known->frame;
    bale_file_state own = *now; /* the open file's stamp stays where only its names change */
    if (now->identity == frame->seen.identity && now->stamp != frame->seen.stamp)
        BALE_TRY(bale_file_inspect(&own, known->file, error));
    *latest = now->identity == frame->seen.identity && own.stamp == frame->seen.stamp &&
              now->size == frame->seen.size;
    if (!*latest)
        return BALE_OK;
    uint8_t header[BALE_SECTOR];
    const int64_t size = bale_min(frame->header_size, sizeof header);
    BALE_TRY(bale_file_read(known->file, header, size, 0, error));
    *latest = memcmp(header, frame->header, (size_t)size) == 0;
    return BALE_OK;
}

static bale_status refresh(bale_state *newer, bale_home *home, const bale_array *version,
                           bale_error *error) {
    const bale_frame_home *self = (bale_frame_home *)home;
    const bale_b2nd *known = (const bale_b2nd *)version;
    if (self->unborn)
        return BALE_OK;
    bale_file_state now;
    const int failure = BALE_IO(
        self->context, inspect,
        known->folder ? bale_path_join(self->path, BALE_FOLDER_INDEX).text : self->path, &now);
    if (failure == ENOENT) /* as with any removed file, what is open can still be read */
        return BALE_OK;
    bool latest = false;
    if (failure != ENOTDIR) {
        BALE_TRY(bale_io_checked(failure, "open", self->path, error));
        BALE_TRY(is_latest(&latest, known, &now, error));
    }
    const bool same_file = !failure && !known->folder && now.identity == known->frame.seen.identity;
    return latest ? BALE_OK : load(newer, self, same_file ? known->file : NULL, error);
}

bale_status bale_frame_lock(void **lock, bale_context *context, const char *path,
                            bale_error *error) {
    bale_file_state found;
    const int failure = BALE_IO(context, inspect, path, &found);
    if (failure)
        return bale_io_checked(failure == ENOENT ? 0 : failure, "lock", path, error);
    if (found.is_folder)
        return bale_folder_lock(lock, context, path, error);
    return bale_path_lock(lock, context, path, false, error);
}

static bale_status lock_home(void **lock, bale_home *home, bale_error *error) {
    const bale_frame_home *self = (bale_frame_home *)home;
    if (self->unborn)
        return BALE_OK;
    BALE_TRY(bale_frame_lock(lock, self->context, self->path, error));
    return bale_io_checked(*lock ? 0 : ENOENT, "change", self->path, error);
}

void bale_frame_end_birth(bale_frame_home *self) {
    bale_path_unlock(self->first_lock, self->context);
    if (self->staging)
        bale_staging_end(self->staging);
    bale_free(self->staging);
    self->first_lock = NULL;
    self->staging = NULL;
    self->unborn = false;
}

static void destroy(bale_home *home) {
    bale_frame_end_birth((bale_frame_home *)home);
    bale_free(home);
}

static bale_status new_home(bale_frame_home **out, bale_context *context, const char *path,
                            const bale_open_options *options, bale_error *error) {
    bale_frame_home *self = *out =
        bale_allocate_zeroed(context, (int64_t)(sizeof *self + strlen(path) + 1), error);
    if (!self)
        return BALE_ERROR_MEMORY;
    *self = (bale_frame_home){
        {self->path, refresh, lock_home, bale_frame_commit, bale_frame_tidy, destroy},
        context,
        *options};
    memcpy(self->path, path, strlen(path) + 1);
    return BALE_OK;
}

bale_status bale_b2nd_open(bale_array **array, bale_context *context, const char *path,
                           bale_file *file, const bale_open_options *options, bale_error *error) {
    bale_frame_home *self;
    bale_state state = {0};
    BALE_TRY(new_home(&self, context, path, options, error));
    const bale_status status = load(&state, self, file, error);
    if (status == BALE_OK)
        return bale_variable_new(array, state, &self->home, !options->writable, error);
    destroy(&self->home);
    return status;
}

static bale_status begin_staging(bale_frame_home *self, bale_error *error) {
    bale_staging *staging;
    BALE_TRY(BALE_NEW(staging, self->context, 1, error));
    const bale_status status =
        bale_staging_begin(staging, self->context, self->path, !self->options.no_sync, error);
    if (status == BALE_OK)
        self->staging = staging;
    else
        bale_free(staging);
    return status;
}

/* Where a new folder's files go. One that replaces another is just a commit to that, which keeps
 * the old chunks for those who read them. */
static bale_status choose_folder(const char **folder, bale_frame_home *self, bool replaces_folder,
                                 bale_error *error) {
    *folder = self->path;
    if (replaces_folder)
        return bale_frame_lock(&self->first_lock, self->context, self->path, error);
    BALE_TRY(begin_staging(self, error));
    *folder = self->staging->fresh.text;
    return bale_io_checked(BALE_IO(self->context, make_folder, *folder), "create", self->path,
                           error);
}

static bale_status first_version(bale_array **version, bale_frame_home *self, bale_frame *frame,
                                 bale_file *buffer, bale_error *error) {
    bale_file_state existing = {0};
    if (!buffer)
        bale_staging_reclaim(self->context, self->path);
    const bool exists = !buffer && BALE_IO(self->context, inspect, self->path, &existing) == 0;
    if (exists && !self->overwrite) /* publishing decides; this only spares the work */
        return bale_io_checked(EEXIST, "create", self->path, error);
    if (existing.is_folder)
        BALE_TRY(bale_folder_check_ours(self->context, self->path, error));
    BALE_TRY(bale_frame_start(frame, self->context, error));

    bale_file *file = buffer ? bale_file_retain(buffer) : NULL;
    const char *folder = NULL;
    if (frame->in_folder) {
        BALE_TRY(choose_folder(&folder, self, existing.is_folder, error));
        BALE_TRY(bale_folder_add_index(&file, self->context, folder, frame, NULL, error));
    } else if (!buffer) {
        BALE_TRY(existing.is_folder ? begin_staging(self, error) : BALE_OK);
        BALE_TRY(bale_file_create(&file, self->context,
                                  self->staging ? self->staging->fresh.text : self->path, error));
        file->eager = !self->options.no_sync;
    }
    const bale_status status = bale_b2nd_new(version, file, folder, frame, error);
    bale_file_release(file);
    return status;
}

bale_status bale_b2nd_create(bale_array **array, const bale_chunked *model,
                             const bale_storage *storage, bale_file *buffer, bale_error *error) {
    bale_frame_home *self;
    BALE_TRY(new_home(&self, model->array.context, buffer ? "" : storage->path,
                      &(bale_open_options){true, storage->no_sync}, error));
    self->unborn = true;
    self->overwrite = storage->overwrite;
    bale_frame frame = {.dtype = model->array.dtype,
                        .shape = model->array.shape,
                        .layout = model->layout,
                        .encoding = model->encoding,
                        .in_folder = storage->folder && !buffer};
    bale_state state = {0};
    const bale_status status = first_version(&state.version, self, &frame, buffer, error);
    bale_frame_free(&frame);
    if (status == BALE_OK)
        return bale_variable_new(array, state, &self->home, false, error);
    destroy(&self->home);
    return status;
}

static bale_status remove_locked(bale_context *context, const char *path, bale_staging *folder,
                                 bale_error *error) {
    if (folder)
        return bale_staging_remove(folder, error);
    BALE_TRY(bale_io_checked(BALE_IO(context, remove, path), "remove", path, error));
    return bale_path_sync(context, path, error);
}

bale_status bale_b2nd_remove(bale_context *context, const char *path, bale_error *error) {
    bale_file_state found;
    bale_staging staging;
    BALE_TRY(bale_io_checked(BALE_IO(context, inspect, path, &found), "remove", path, error));
    if (found.is_folder) {
        BALE_TRY(bale_folder_check_ours(context, path, error));
        BALE_TRY(bale_staging_begin(&staging, context, path, true, error));
    }
    void *lock = NULL;
    bale_status status = bale_frame_lock(&lock, context, path, error);
    if (status == BALE_OK)
        status = remove_locked(context, path, found.is_folder ? &staging : NULL, error);
    bale_path_unlock(lock, context);
    if (found.is_folder)
        bale_staging_end(&staging);
    return status;
}
