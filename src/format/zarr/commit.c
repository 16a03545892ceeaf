/* Committing a transaction: the old chunks go to the versions that need them, and then the new ones
 * through a redo log to the store. */
#include "format/zarr/home.h"

#include "format/zarr/attributes.h"
#include "format/zarr/live.h"
#include "format/zarr/redo.h"

typedef struct placing {
    const bale_zarr *pending;
    const bale_zarr_redo *redo;
    atomic_llong next;
    atomic_int status;
    bale_error *error;
} placing;

/* False if a later entry has replaced it. */
static bool take_entry(bale_zarr_entry *entry, const bale_zarr *pending, int64_t number) {
    const char *key = bale_zarr_journal_at(pending->journal, number).key;
    return bale_zarr_journal_find(entry, pending->journal, pending->journal_count, key) == number;
}

static void place_some(void *job, int worker) {
    (void)worker;
    placing *self = job;
    for (int64_t number; !self->status && (number = self->next++) < self->pending->journal_count;) {
        bale_zarr_entry entry;
        bale_error cause;
        if (take_entry(&entry, self->pending, number) &&
            bale_zarr_redo_add_chunk(self->redo, &entry, &cause) != BALE_OK &&
            !atomic_exchange(&self->status, (int)cause.code) && self->error)
            *self->error = cause;
    }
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

static bale_status change_store(const bale_zarr *pending, const bale_zarr_node *node,
                                bale_error *error) {
    bale_context *context = pending->chunked.array.context;
    bale_settings settings;
    bale_context_settings(&settings, context);
    bale_zarr_redo redo;
    BALE_TRY(bale_zarr_redo_begin(&redo, pending->site.store, pending->metadata->format,
                                  !pending->site.no_sync, error));
    placing job = {pending, &redo, 0, BALE_OK, error};
    const int workers = (int)bale_clamp(pending->journal_count, 1, settings.threads);
    bale_pool_run(context, &(bale_posting){place_some, &job, workers - 1});
    bale_status status = (bale_status)job.status;
    if (status == BALE_OK && node->format)
        status = bale_zarr_redo_add_node(&redo, node, error);
    return bale_zarr_redo_end(&redo, status, error);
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
    return attributes ? bale_zarr_node_set_attributes(node, state.version->context,
                                                      state.version->dtype, state.attributes,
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
    bale_zarr_node_free(&node);
    return status;
}
