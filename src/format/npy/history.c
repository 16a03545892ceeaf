/* Snapshots of a file that is overwritten, by an undo log. A commit first saves each chunk that a
 * living version still reads from the file. Such a version then takes the chunk's oldest entry that
 * is not older than itself:
 *
 *     v0 is taken; commit 1 changes chunk 7     log of 7: (0)        v0 reads (0)
 *     commit 2 changes it                       nothing is saved, since no version has commit 1
 *     v2 is taken; commit 3 changes it          log of 7: (0) (2)    v0 reads (0), and v2 (2)
 */
#include "base/memory.h"
#include "format/dataset.h"
#include "format/npy/in_place.h"

void bale_npy_file_start(bale_npy_file *shared) {
    shared->references = 1;
    shared->lock = (pthread_rwlock_t)PTHREAD_RWLOCK_INITIALIZER;
    shared->state = bale_file_retain(shared->file)->state;
}

static void forget_undo(bale_npy_file *shared) {
    bale_file_release(shared->undo_file);
    bale_free(shared->undo);
    bale_table_free(&shared->last_undo);
    shared->undo_file = NULL;
    shared->undo = NULL;
    shared->undo_count = 0;
    shared->last_undo = (bale_table){0};
}

void bale_npy_file_release(bale_npy_file *shared) {
    if (!shared || atomic_fetch_sub(&shared->references, 1) > 1)
        return;
    bale_file *file = shared->file;
    bale_file_release(shared->drafts);
    forget_undo(shared);
    bale_free(shared);
    bale_file_release(file);
}

static bale_status need_scratch(bale_file **scratch, const bale_npy_file *shared,
                                bale_error *error) {
    return *scratch ? BALE_OK
                    : bale_file_create_scratch(scratch, shared->file->context, shared->file->path,
                                               error);
}

bale_status bale_npy_enlist(bale_npy_version *version, bale_error *error) {
    bale_npy_file *shared = version->shared;
    pthread_rwlock_wrlock(&shared->lock);
    version->commit = shared->commits;
    version->stamp = bale_stamp_of(&shared->state, &shared->state);
    if ((version->older = shared->newest))
        version->older->newer = version;
    shared->newest = version;
    shared->drafting += version->drafting;
    const bale_status status =
        version->drafting ? need_scratch(&shared->drafts, shared, error) : BALE_OK;
    pthread_rwlock_unlock(&shared->lock);
    return status;
}

/* A few drafts leave their file for the next change. */
void bale_npy_delist(bale_npy_version *version) {
    enum { FEW = 16 };
    bale_npy_file *shared = version->shared;
    pthread_rwlock_wrlock(&shared->lock);
    if (version->older)
        version->older->newer = version->newer;
    *(version->newer ? &version->newer->older : &shared->newest) = version->older;
    bale_npy_patch_release(version->patch, shared);
    if (!version->older && (!version->newer || version->newer->commit == shared->commits))
        forget_undo(shared);
    shared->drafting -= version->drafting;
    if (!shared->drafting && shared->draft_count > FEW) {
        bale_file_release(shared->drafts);
        shared->drafts = NULL;
    }
    shared->draft_count = shared->drafting ? shared->draft_count : 0;
    pthread_rwlock_unlock(&shared->lock);
}

static bool is_same_state(const bale_file_state *a, const bale_file_state *b) {
    return a->size == b->size && a->stamp == b->stamp;
}

/* NumPy's `save` rewrites the very file, with any header. */
static bale_status check_header(const bale_npy_file *shared, int64_t size, bale_error *error) {
    const bale_npy_header *known = &shared->header;
    bale_npy_header now;
    if (bale_npy_read_header(&now, shared->file, size, NULL) == BALE_OK &&
        now.dtype == known->dtype && bale_shape_equal(&now.shape, &known->shape) &&
        now.options.offset == known->options.offset &&
        now.options.fortran == known->options.fortran &&
        now.options.swapped == known->options.swapped)
        return BALE_OK;
    return bale_file_was_changed(shared->file->path, error);
}

void bale_npy_count_commit(bale_npy_file *shared) {
    shared->commits++;
    shared->last_patch = NULL;
}

bale_status bale_npy_catch_up(bale_npy_file *shared, bale_error *error) {
    bale_file_state now;
    pthread_rwlock_wrlock(&shared->lock);
    bale_status status = bale_file_inspect(&now, shared->file, error);
    if (status == BALE_OK && !is_same_state(&now, &shared->state)) {
        bale_npy_count_commit(shared);
        shared->oldest = shared->commits;
        if ((status = check_header(shared, now.size, error)) == BALE_OK)
            shared->state = now;
    }
    pthread_rwlock_unlock(&shared->lock);
    return status;
}

static bale_status check_readable(const bale_npy_version *version, bale_error *error) {
    const bale_npy_file *shared = version->shared;
    bale_file_state now;
    BALE_TRY(bale_file_inspect(&now, shared->file, error));
    return version->commit >= shared->oldest && is_same_state(&now, &shared->state)
               ? BALE_OK
               : bale_file_was_changed(shared->file->path, error);
}

bale_status bale_npy_verify(const bale_array *version, bale_error *error) {
    const bale_npy_version *self = (const bale_npy_version *)version;
    pthread_rwlock_rdlock(&self->shared->lock);
    const bale_status status = check_readable(self, error);
    pthread_rwlock_unlock(&self->shared->lock);
    return status;
}

static bale_status read_image(uint8_t *image, int64_t size, const bale_npy_part *part,
                              bale_file *file, int64_t offset, bale_error *error) {
    return part ? bale_npy_transfer(image, part, file, offset, false, error)
                : bale_file_read(file, image, size, offset, error);
}

bale_status bale_npy_read_chunk(uint8_t *image, const bale_npy_version *version, int64_t chunk,
                                const bale_npy_part *part, bale_error *error) {
    bale_npy_file *shared = version->shared;
    const bale_stored_chunk *draft = bale_chunk_table_get(&version->drafts, chunk);
    int64_t offset = part ? part->offset : 0;
    const int64_t size = part ? 0 : bale_npy_locate(&(bale_region){0}, &offset, shared, chunk);
    if (draft)
        return read_image(image, size, part, shared->drafts, draft->bytes * shared->chunk_bytes,
                          error);
    pthread_rwlock_rdlock(&shared->lock);
    bale_file *file = shared->file;
    for (int64_t at = bale_table_get(&shared->last_undo, (uint64_t)chunk, 0);
         at >= 0 && shared->undo[at].commit >= version->commit; at = shared->undo[at].earlier) {
        file = shared->undo_file;
        offset = at * shared->chunk_bytes;
    }
    const bale_status status = read_image(image, size, part, file, offset, error);
    bale_npy_undo_patches(image, version, chunk);
    pthread_rwlock_unlock(&shared->lock);
    return status;
}

bale_status bale_npy_put_draft(bale_npy_version *version, int64_t chunk, const void *data,
                               bale_error *error) {
    bale_npy_file *shared = version->shared;
    bale_context *context = shared->file->context;
    bale_stored_chunk *draft;
    BALE_TRY(BALE_NEW(draft, context, 1, error));
    pthread_rwlock_wrlock(&shared->lock);
    const int64_t offset = shared->draft_count * shared->chunk_bytes;
    *draft = (bale_stored_chunk){1, .bytes = shared->draft_count++};
    version->first_draft = bale_min(version->first_draft, chunk);
    version->end_of_drafts = bale_max(version->end_of_drafts, chunk + 1);
    const bale_status status = bale_chunk_table_set(&version->drafts, context, chunk, draft, error);
    pthread_rwlock_unlock(&shared->lock);
    bale_chunk_release(draft);
    BALE_TRY(status);
    return bale_file_write(shared->drafts, data,
                           bale_npy_locate(&(bale_region){0}, &(int64_t){0}, shared, chunk), offset,
                           error);
}

/* The commit of the newest version but `except` that has none later than `limit`; or -1. */
static int64_t newest_up_to(const bale_npy_file *shared, const bale_npy_version *except,
                            int64_t limit) {
    const bale_npy_version *each = shared->newest;
    while (each && (each == except || each->commit > limit))
        each = each->older;
    return each ? each->commit : -1;
}

int64_t bale_npy_newest_before(const bale_npy_file *shared) {
    return newest_up_to(shared, NULL, shared->commits - 1);
}

static int64_t commit_of(const bale_npy_file *shared, int64_t entry) {
    return entry < 0 ? -1 : shared->undo[entry].commit;
}

/* Logs the chunk for the versions up to `commit`, unless it has been. The entry takes the place of
 * the last one, if no version but `except` reads that any more. */
static bale_status log_chunk(bale_npy_file *shared, const bale_npy_version *except, int64_t commit,
                             int64_t chunk, uint8_t *buffer, bale_error *error) {
    bale_context *context = shared->file->context;
    const int64_t last = bale_table_get(&shared->last_undo, (uint64_t)chunk, 0);
    if (commit <= commit_of(shared, last))
        return BALE_OK;
    const bool reuses = last >= 0 && newest_up_to(shared, except, commit_of(shared, last)) <=
                                         commit_of(shared, shared->undo[last].earlier);
    const int64_t entry = reuses ? last : shared->undo_count;
    int64_t offset;
    const int64_t size = bale_npy_locate(&(bale_region){0}, &offset, shared, chunk);
    BALE_TRY(need_scratch(&shared->undo_file, shared, error));
    BALE_TRY(BALE_RESERVE(shared->undo, context, entry + 1, error));
    BALE_TRY(bale_file_read(shared->file, buffer, size, offset, error));
    BALE_TRY(bale_file_write(shared->undo_file, buffer, size, entry * shared->chunk_bytes, error));
    BALE_TRY(bale_table_put(&shared->last_undo, context, (uint64_t)chunk, 0, entry, error));
    shared->undo[entry] =
        (struct bale_npy_undo){commit, reuses ? shared->undo[last].earlier : last};
    shared->undo_count += !reuses;
    return BALE_OK;
}

static bale_status save_chunk(const bale_npy_version *next, int64_t chunk, uint8_t *buffer,
                              bale_error *error) {
    bale_npy_file *shared = next->shared;
    return log_chunk(shared, next, newest_up_to(shared, next, shared->commits), chunk, buffer,
                     error);
}

bale_status bale_npy_save_for_earlier(bale_npy_file *shared, int64_t earlier, int64_t chunk,
                                      uint8_t *image, bale_error *error) {
    return log_chunk(shared, NULL, earlier, chunk, image, error);
}

static bale_status overwrite_chunk(const bale_npy_version *next, int64_t chunk, uint8_t *buffer,
                                   bale_error *error) {
    int64_t offset;
    const int64_t size = bale_npy_locate(&(bale_region){0}, &offset, next->shared, chunk);
    BALE_TRY(bale_npy_read_chunk(buffer, next, chunk, NULL, error));
    return bale_file_write(next->shared->file, buffer, size, offset, error);
}

static bale_status for_each_draft(const bale_npy_version *next,
                                  bale_status (*visit)(const bale_npy_version *, int64_t, uint8_t *,
                                                       bale_error *),
                                  uint8_t *buffer, bale_error *error) {
    for (int64_t chunk = next->first_draft; chunk < next->end_of_drafts; chunk++)
        if (bale_chunk_table_get(&next->drafts, chunk))
            BALE_TRY(visit(next, chunk, buffer, error));
    return BALE_OK;
}

bale_status bale_npy_note_written(bale_npy_file *shared, bale_status status, bale_error *error) {
    (void)bale_file_inspect(&shared->state, shared->file, NULL);
    return BALE_EXPLAIN(status, error, "the change may be half done");
}

static bale_status write_drafts(const bale_npy_version *version, uint8_t *buffer,
                                bale_error *error) {
    const bale_status status = for_each_draft(version, save_chunk, buffer, error);
    bale_npy_count_commit(
        version->shared); /* even after a failure, since the log may have entries of the last */
    BALE_TRY(status);
    return bale_npy_note_written(version->shared,
                                 for_each_draft(version, overwrite_chunk, buffer, error), error);
}

/* All that can run out of space comes before the first write to the file. */
bale_status bale_npy_commit(bale_array *pending, bool syncs, bale_error *error) {
    const bale_overlay *overlay = bale_as_overlay(pending);
    const bale_npy_version *version = (bale_npy_version *)bale_beneath_overlay(pending);
    bale_npy_file *shared = version->shared;
    uint8_t *buffer;
    BALE_TRY(BALE_NEW_BYTES(buffer, shared->file->context, shared->chunk_bytes, error));
    pthread_rwlock_wrlock(&shared->lock);
    bale_status status = check_readable(version, error);
    if (status == BALE_OK)
        status = overlay ? bale_npy_write_patch(version, &overlay->bounds,
                                                bale_overlay_newest(overlay), buffer, error)
                         : write_drafts(version, buffer, error);
    pthread_rwlock_unlock(&shared->lock);
    bale_free(buffer);
    return status == BALE_OK && syncs ? bale_file_sync(shared->file, error) : status;
}
