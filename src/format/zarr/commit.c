/* Zarr has nothing that changes several keys at once. So a commit does all that can fail without
 * harm first, then replaces the chunks one by one, each atomically, and last the metadata. */
#include "format/zarr/home.h"

#include "format/zarr/hierarchy.h"
#include "format/zarr/live.h"
#include "io/folder.h"

#include <errno.h>

typedef struct placing {
    const bale_zarr *pending;
    atomic_llong next;
    atomic_int status;
    bale_error *error;
} placing;

/* False if a later entry has replaced it. */
static bool take_entry(bale_zarr_entry *entry, const bale_zarr *pending, int64_t number) {
    const char *key = bale_zarr_journal_at(pending->journal, number).key;
    return bale_zarr_journal_find(entry, pending->journal, pending->journal_count, key) == number;
}

static bale_status place(const bale_zarr *pending, const bale_zarr_entry *entry,
                         bale_error *error) {
    bale_context *context = pending->chunked.array.context;
    if (!entry->file) {
        const bale_path path = bale_path_join(pending->path, entry->key);
        const int failure = BALE_IO(context, remove, path.text);
        return bale_io_checked(failure == ENOENT ? 0 : failure, "remove", path.text, error);
    }
    bale_request request = {entry->key, 0, entry->size};
    bale_object buffer = {0};
    BALE_TRY(bale_tree_create(&request.file, context, pending->path, entry->key, error));
    bale_status status = bale_zarr_entry_read(&buffer, entry, &request, error);
    if (status == BALE_OK && !pending->site.no_sync)
        status = bale_file_sync(request.file, error);
    if (status == BALE_OK)
        status = bale_file_publish(request.file, true, false, error);
    bale_file_release(request.file);
    bale_free(buffer.data);
    return status;
}

static void place_some(void *job, int worker) {
    (void)worker;
    placing *self = job;
    for (int64_t number; !self->status && (number = self->next++) < self->pending->journal_count;) {
        bale_zarr_entry entry;
        bale_error cause;
        if (take_entry(&entry, self->pending, number) &&
            place(self->pending, &entry, &cause) != BALE_OK &&
            !atomic_exchange(&self->status, (int)cause.code) && self->error)
            *self->error = cause;
    }
}

/* Syncs each folder on the way to a changed chunk once. */
static bale_status sync_folders(const bale_zarr *pending, bale_table *done, bale_error *error) {
    bale_context *context = pending->chunked.array.context;
    for (int64_t number = 0; number < pending->journal_count; number++) {
        bale_path path =
            bale_path_join(pending->path, bale_zarr_journal_at(pending->journal, number).key);
        for (char *slash; (slash = strrchr(path.text + strlen(pending->path), '/'));) {
            *slash = '\0';
            const bale_zarr_hash hash = bale_zarr_hash_of(path.text);
            if (bale_table_get(done, hash.low, hash.high) >= 0)
                break;
            BALE_TRY(bale_table_put(done, context, hash.low, hash.high, 0, error));
            const int failure = BALE_IO(context, sync_folder, path.text);
            BALE_TRY(bale_io_checked(failure == ENOENT ? 0 : failure, "sync", path.text, error));
        }
    }
    return BALE_OK;
}

static bale_status keep_old_chunks(const bale_zarr_commit *commit, bale_error *error) {
    const bale_zarr *pending = commit->pending;
    bale_zarr *present;
    bale_zarr_site site = pending->site;
    site.newborn =
        true; /* it takes the chunks as they are; each version judges them when it reads */
    if (!commit->needy_count)
        return BALE_OK;
    BALE_TRY(bale_zarr_new(&present, &site, pending->metadata, &pending->metadata->shape, error));
    bale_status status = BALE_OK;
    for (int64_t number = 0; status == BALE_OK && number < pending->journal_count; number++)
        status = bale_zarr_commit_keep(commit, present,
                                       bale_zarr_journal_at(pending->journal, number).key, error);
    bale_release(&present->chunked.array);
    return status;
}

/* So that the time of the array's folder tells of any commit, however deep its chunks lie. */
static void touch_folder(const bale_zarr *pending) {
    bale_context *context = pending->chunked.array.context;
    const bale_path mark = bale_path_join(pending->path, ".bale-commit.tmp");
    (void)BALE_IO(context, make_folder, mark.text);
    (void)BALE_IO(context, remove, mark.text);
}

static bale_status change_store(const bale_zarr *pending, const bale_zarr_node *node,
                                bale_error *error) {
    bale_context *context = pending->chunked.array.context;
    const bool durable = !pending->site.no_sync;
    bale_settings settings;
    bale_context_settings(&settings, context);
    touch_folder(pending);
    placing job = {pending, 0, BALE_OK, error};
    bale_pool_run(context, (int)bale_clamp(pending->journal_count, 1, settings.threads), place_some,
                  &job);
    bale_status status = (bale_status)job.status;
    bale_table synced = {0};
    if (status == BALE_OK && durable)
        status = sync_folders(pending, &synced, error);
    bale_table_free(&synced);
    if (status == BALE_OK && node->format)
        status = bale_zarr_node_write(node, context, pending->path, durable, error);
    if (status == BALE_OK && node->format && durable)
        status = bale_path_sync(context, bale_path_join(pending->path, "").text, error);
    return BALE_EXPLAIN(status, error, "%s may have only a part of the change", pending->path);
}

/* Leaves the node absent if the metadata stays. It keeps whatever else the documents have. */
static bale_status edit_node(bale_zarr_node *node, bale_state state, bale_error *error) {
    const bale_zarr *pending = (bale_zarr *)state.version;
    const bale_extents *shape = &state.version->shape;
    const bool attributes = state.attributes != pending->metadata->attributes;
    BALE_TRY(bale_zarr_kind.verify(state.version, error));
    if (!attributes && bale_shape_equal(shape, &pending->metadata->shape))
        return BALE_OK;
    BALE_TRY(bale_zarr_node_read(node, pending->site.store, "", 0, 0, error));
    if (node->print != pending->metadata->print)
        return bale_file_was_changed(pending->path, error);
    bool valid = true;
    bale_json_set(node->document, "shape", bale_json_lengths(shape->ndim, shape->length), &valid);
    BALE_TRY(bale_allocated(valid, error));
    return attributes
               ? bale_zarr_node_set_attributes(node, state.version->context, state.attributes,
                                               pending->metadata->attributes, error)
               : BALE_OK;
}

bale_status bale_zarr_commit_state(bale_state state, bale_error *error) {
    const bale_zarr *pending = (bale_zarr *)state.version;
    bale_zarr_node node = {0};
    bale_zarr_commit commit;
    bale_status status = edit_node(&node, state, error);
    if (status == BALE_OK) {
        status = bale_zarr_commit_begin(&commit, pending, error);
        if (status == BALE_OK)
            status = keep_old_chunks(&commit, error);
        if (status == BALE_OK)
            status = change_store(pending, &node, error);
        bale_zarr_commit_end(&commit);
    }
    if (status == BALE_OK && node.format)
        status = bale_zarr_update_parents(state.version->context, pending->path,
                                          !pending->site.no_sync, error);
    bale_zarr_node_free(&node);
    return status;
}
