/* Commits by copy on write, as in LMDB: all that the new version needs is first put on the disk
 * beside the old one, and then one atomic step switches over. In a file that step is writing the
 * header's sector, and in a folder, or for a new file, a rename.
 *
 * A file has the chunks 0 and 1, and a transaction changes 1:
 *
 *     before     header | 0 | 1 | index, trailer
 *     appended   header | 0 | 1 | index, trailer | 1' | index', trailer'     and synced
 *     committed  header'| 0 | 1 | index, trailer | 1' | index', trailer'     and synced
 *
 * A crash before the last line leaves the old header, which knows nothing of the rest. Readers of
 * the old version go on, since none of its bytes changed. Chunk 1 and the old index are now dead
 * space, and once that exceeds the live data, the file is rewritten under a new inode.
 *
 * The new version's object is made before the atomic step, so that nothing can fail after it but
 * the last sync. */
#include "base/memory.h"
#include "format/b2nd/folder.h"
#include "format/b2nd/home.h"

#include <errno.h>

#define COPY_PIECE BALE_MIB

static bool syncs(const bale_frame_home *self) { return !self->options.no_sync; }

/* A copy of the version, in `file` and `folder`, whose frame the commit then completes. */
static bale_status successor(bale_b2nd **next, const bale_b2nd *version, bale_file *file,
                             const char *folder, bale_error *error) {
    bale_frame frame;
    bale_status status = bale_frame_copy(&frame, &version->frame, true, file->context, error);
    frame.encoding = bale_b2nd_writable_encoding(&frame);
    if (status == BALE_OK)
        status = bale_b2nd_new((bale_array **)next, file, folder, &frame, error);
    bale_frame_free(&frame);
    return status;
}

static bale_status commit_in_place(bale_b2nd **next, const bale_frame_home *self,
                                   bale_state pending, bale_error *error) {
    const bale_b2nd *version = (const bale_b2nd *)pending.version;
    bale_file *file = version->file;
    bale_file_state before;
    BALE_TRY(bale_file_inspect(&before, file, error));
    BALE_TRY(successor(next, version, file, NULL, error));
    bale_frame *frame = &(*next)->frame;
    frame->data_size = before.size - frame->header_size;
    bale_status status = bale_frame_write_end(frame, pending.attributes, file, error);
    if (status == BALE_OK && syncs(self))
        status = bale_file_sync(file, error);
    if (status != BALE_OK) {
        bale_file_truncate(file, before.size);
        return status;
    }
    status = bale_file_switch(file, frame->header, version->frame.header,
                              bale_min(frame->header_size, BALE_SECTOR), syncs(self), error);
    if (bale_file_inspect(&frame->seen, file, NULL) != BALE_OK) /* the next look reads it afresh */
        frame->seen = (bale_file_state){0};
    return status;
}

/* Chunks move as they are, damaged or not. */
static bale_status copy_chunks(bale_frame *frame, bale_file *file, const bale_b2nd *version,
                               uint8_t *buffer, bale_error *error) {
    int64_t held = 0;
    const int64_t start = frame->data_size;
    for (int64_t chunk = 0; chunk < (frame->offsets ? frame->layout.chunk_count
                                                    : bale_min(frame->layout.chunk_count, 1));
         chunk++) {
        int64_t *offset = frame->offsets ? &frame->offsets[chunk] : &frame->every_offset, size;
        int64_t from = frame->header_size + *offset;
        BALE_TRY(bale_b2nd_chunk_size(&size, version, *offset, error));
        if (*offset >= 0)
            *offset = size ? frame->data_size + held : INT64_MAX; /* one that was lost stays so */
        for (int64_t piece; size > 0; size -= piece, from += piece) {
            piece = bale_min(size, COPY_PIECE - held);
            BALE_TRY(bale_file_read(version->file, buffer + held, piece, from, error));
            if ((held += piece) < COPY_PIECE)
                continue;
            BALE_TRY(bale_context_check_cancel(file->context, error));
            BALE_TRY(
                bale_file_write(file, buffer, held, frame->header_size + frame->data_size, error));
            frame->data_size += held;
            held = 0;
        }
    }
    frame->data_size += held;
    frame->live_size = frame->data_size - start;
    return bale_file_write(file, buffer, held, frame->header_size + frame->data_size - held, error);
}

bale_status bale_b2nd_copy_chunks(bale_frame *frame, bale_file *file, const bale_b2nd *version,
                                  bale_error *error) {
    uint8_t *buffer;
    BALE_TRY(BALE_NEW_BYTES(buffer, file->context, COPY_PIECE, error));
    const bale_status status = copy_chunks(frame, file, version, buffer, error);
    bale_free(buffer);
    return status;
}

/* Writes the live chunks to a new file, and puts that in the old one's place. */
static bale_status rewrite(bale_b2nd **next, const bale_frame_home *self, bale_state state,
                           bale_error *error) {
    const bale_b2nd *version = (const bale_b2nd *)state.version;
    bale_file *file;
    BALE_TRY(bale_file_create(&file, self->context, self->path, error));
    file->eager = syncs(self);
    bale_status status = successor(next, version, file, NULL, error);
    if (status == BALE_OK) {
        (*next)->frame.origin = 0;
        (*next)->frame.data_size = 0;
        status = bale_b2nd_copy_chunks(&(*next)->frame, file, version, error);
    }
    if (status == BALE_OK)
        status = bale_frame_write(&(*next)->frame, state.attributes, file, error);
    if (status == BALE_OK)
        status = bale_file_publish(file, true, syncs(self), error);
    if (status == BALE_OK) /* not as it is now: the next writer may already have added to it */
        (*next)->frame.seen = file->state;
    bale_file_release(file);
    return status;
}

static bale_status rename_checked(const bale_frame_home *self, const char *from, const char *to,
                                  bale_rename_mode mode, bale_error *error) {
    return bale_io_checked(BALE_IO(self->context, rename, from, to, mode), "create", self->path,
                           error);
}

/* Makes the pinned, hidden index `fresh` the folder's present one. */
static bale_status switch_index(const bale_frame_home *self, const char *folder, const char *fresh,
                                bale_error *error) {
    const bale_path present = bale_path_join(folder, BALE_FOLDER_INDEX);
    const bale_path retired = bale_path_hidden(folder, BALE_HIDDEN_INDEX);
    const int failure = BALE_IO(self->context, link, present.text, retired.text);
    BALE_TRY(bale_io_checked(failure == ENOENT || bale_lacks_links(failure) ? 0 : failure, "write",
                             folder, error));
    if (syncs(self))
        BALE_TRY(bale_path_sync(self->context, fresh, error));
    /* Without links, only an exchange leaves the old index a name. Its readers fail without one. */
    if (!bale_lacks_links(failure) ||
        BALE_IO(self->context, rename, fresh, present.text, BALE_RENAME_EXCHANGE))
        BALE_TRY(rename_checked(self, fresh, present.text, BALE_RENAME_REPLACE, error));
    const bale_status status = syncs(self) ? bale_path_sync(self->context, fresh, error) : BALE_OK;
    if (status != BALE_OK && !failure)
        rename_checked(self, retired.text, present.text, BALE_RENAME_REPLACE, NULL);
    return status;
}

static bale_status commit_to_folder(bale_b2nd **next, const bale_frame_home *self,
                                    bale_state pending, bale_error *error) {
    const bale_b2nd *version = (const bale_b2nd *)pending.version;
    BALE_TRY(successor(next, version, version->file, self->path, error));
    bale_file *index;
    BALE_TRY(bale_folder_add_index(&index, self->context, version->folder, &(*next)->frame,
                                   pending.attributes, error));
    bale_file_release((*next)->file);
    (*next)->file = index;
    if (syncs(self)) {
        BALE_TRY(bale_folder_sync_chunks(self->context, version->folder, &version->frame, error));
        BALE_TRY(bale_file_sync(index, error));
    }
    return switch_index(self, version->folder, index->path, error);
}

/* A folder may have got other files while the new array was being written. */
static bale_status move_in(const bale_frame_home *self, bool over_folder, bale_error *error) {
    if (over_folder && self->first_lock)
        BALE_TRY(bale_folder_check_ours(self->context, self->path, error));
    return bale_staging_publish(self->staging, self->first_lock != NULL, error);
}

static bale_status publish_file(bale_b2nd **next, const bale_frame_home *self, bale_state pending,
                                bale_error *error) {
    const bale_b2nd *version = (const bale_b2nd *)pending.version;
    bale_file *file = version->file;
    BALE_TRY(successor(next, version, file, NULL, error));
    BALE_TRY(bale_frame_write(&(*next)->frame, pending.attributes, file, error));
    if (!*self->path)
        return BALE_OK;
    BALE_TRY(bale_file_publish(file, self->overwrite, syncs(self), error));
    (*next)->frame.seen = file->state;
    return self->staging ? move_in(self, true, error) : BALE_OK;
}

/* What it replaces is locked, so that none of its writers puts it back. */
static bale_status first_commit(bale_b2nd **next, bale_frame_home *self, bale_state pending,
                                bale_error *error) {
    const bale_b2nd *version = (const bale_b2nd *)pending.version;
    if (self->overwrite && *self->path && !self->first_lock)
        BALE_TRY(bale_frame_lock(&self->first_lock, self->context, self->path, error));
    if (!version->folder)
        return publish_file(next, self, pending, error);
    BALE_TRY(commit_to_folder(next, self, pending, error));
    if (!self->staging)
        return BALE_OK;
    /* Its lock comes with it: another writer must not start before this one has tidied. */
    void *lock = NULL;
    BALE_TRY(bale_frame_lock(&lock, self->context, self->staging->fresh.text, error));
    bale_file_state old = {0};
    BALE_IO(self->context, inspect, self->path, &old);
    const bale_status status = move_in(self, old.is_folder, error);
    bale_path_unlock(self->first_lock, self->context);
    self->first_lock = lock;
    return status;
}

/* Whether all that changes is in one sector, and other readers will find the trailer: for an array
 * without elements, C-Blosc2 looks right after the header. */
static bool can_commit_in_place(const bale_frame *frame) {
    const int64_t geometry_end = frame->geometry_at + 6 + 19L * frame->shape.ndim;
    return geometry_end <= BALE_SECTOR && frame->layout.chunk_count > 0;
}

bale_status bale_frame_commit(bale_array **committed, bale_home *home, bale_state pending,
                              bale_error *error) {
    bale_frame_home *self = (bale_frame_home *)home;
    const bale_b2nd *version = (const bale_b2nd *)pending.version;
    bale_b2nd *next = NULL;
    const bale_status status = self->unborn      ? first_commit(&next, self, pending, error)
                               : version->folder ? commit_to_folder(&next, self, pending, error)
                               : can_commit_in_place(&version->frame)
                                   ? commit_in_place(&next, self, pending, error)
                                   : rewrite(&next, self, pending, error);
    if (status == BALE_OK)
        *committed = &next->chunked.array;
    else
        bale_release((bale_array *)next);
    return status;
}

/* The first commit's lock is let go here. A single file is no longer under it by then. */
static void finish_birth(bale_frame_home *self, const bale_b2nd *version) {
    if (version->folder)
        bale_folder_reclaim(self->context, self->path, NULL);
    bale_frame_end_birth(self);
}

bale_status bale_frame_tidy(bale_array **tidied, bale_home *home, bale_state state, bool force,
                            bale_error *error) {
    bale_frame_home *self = (bale_frame_home *)home;
    const bale_b2nd *version = (const bale_b2nd *)state.version;
    const bale_frame *frame = &version->frame;
    if (self->unborn) {
        finish_birth(self, version);
        return BALE_OK;
    }
    if (version->folder)
        return bale_folder_reclaim(self->context, self->path, error);
    /* After a commit by rewriting, the lock is on a file that is gone; nothing is dead then. */
    const int64_t dead = frame->data_size - frame->live_size, needed = frame->size - dead;
    const bool wasteful = bale_is_wasteful(dead, needed, &frame->seen);
    if (!(force ? dead > 0 || frame->seen.size > frame->size || frame->origin : wasteful))
        return BALE_OK;
    bale_b2nd *next = NULL;
    const bale_status status = rewrite(&next, self, state, error);
    if (status == BALE_OK)
        *tidied = &next->chunked.array;
    else
        bale_release((bale_array *)next);
    return status;
}
