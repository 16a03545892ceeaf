/* Committing a transaction: the old chunks go to the versions that need them, and then the new ones
 * through a redo log to the store. */
#include "format/zarr/home.h"

#include "format/zarr/attributes.h"
#include "format/zarr/batch.h"
#include "format/zarr/contents.h"
#include "format/zarr/live.h"
#include "format/zarr/redo.h"
#include "store/queue.h"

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

typedef struct keeping {
    const bale_zarr_commit *commit;
    bale_zarr *present;
} keeping;

static bale_status keep_one(void *job, int64_t number, bale_error *error) {
    const keeping *self = job;
    bale_zarr_entry entry;
    return take_entry(&entry, self->commit->pending, number)
               ? bale_zarr_commit_keep(self->commit, self->present, entry.key, error)
               : BALE_OK;
}

static bale_status keep_old_chunks(const bale_zarr_commit *commit, bale_error *error) {
    const bale_zarr *pending = commit->pending;
    keeping job = {commit};
    bale_zarr_site site = pending->site;
    site.newborn =
        true; /* it takes the chunks as they are; each version judges them when it reads */
    if (!commit->needy_count)
        return BALE_OK;
    BALE_TRY(
        bale_zarr_new(&job.present, &site, pending->metadata, &pending->metadata->shape, error));
    const bale_status status = bale_store_each(
        site.store, pending->journal_count,
        bale_store_width(site.store, pending->metadata->chain.plain.size), keep_one, &job, error);
    bale_release(&job.present->chunked.array);
    return status;
}

static bale_status change_folder(const bale_zarr *pending, const bale_zarr_node *node,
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

static bool lies_within(const bale_zarr_metadata *metadata, const bale_extents *shape,
                        const char *key) {
    int64_t chunk[BALE_MAX_DIMS];
    bool within = bale_zarr_parse_chunk_key(chunk, metadata, key);
    for (int axis = 0; within && axis < shape->ndim; axis++)
        within = chunk[axis] * metadata->chunk.length[axis] < shape->length[axis];
    return within;
}

/* Takes the chunks that the array no longer has out of the batch, and adds their keys to `cut`. */
static bale_status sort_chunks(bale_names *cut, bale_zarr_batch *batch, const bale_zarr *pending,
                               bale_error *error) {
    const bale_zarr_metadata *old = pending->metadata;
    for (int64_t i = 0; i < batch->count; i++) {
        bale_zarr_change *change = &batch->changes[i];
        change->unseen = !lies_within(old, &old->shape, change->key);
        change->done = !lies_within(old, &pending->chunked.array.shape, change->key);
        if (change->done && !change->unseen)
            BALE_TRY(bale_names_add(cut, pending->chunked.array.context, error, "%s", change->key));
    }
    return BALE_OK;
}

static bale_status add_document(bale_zarr_batch *batch, bale_zarr_journal *documents,
                                const char *key, json_object *document, bale_error *error) {
    const char *text;
    size_t size;
    BALE_TRY(bale_zarr_json_text(&text, &size, document, error));
    BALE_TRY(bale_zarr_journal_put(documents, key, text, (int64_t)size, error));
    const bale_zarr_entry entry = bale_zarr_journal_at(documents, documents->count - 1);
    return bale_zarr_batch_append(
        batch, (bale_zarr_change){key, entry.file, entry.extent->offset, entry.size}, error);
}

/* The turn holds off bale's writers. What another program has written since the transaction read it
 * fails the commit: here, or in the conditional put that follows. */
static bale_status check_others(bale_zarr_batch *batch, const bale_zarr *pending, bool has_node,
                                bale_error *error) {
    BALE_TRY(bale_zarr_batch_probe(batch, error));
    for (int64_t i = 0; i < batch->count; i++) {
        const bale_zarr_change *change = &batch->changes[i];
        if (change->probed && !bale_zarr_is_metadata_key(change->key))
            BALE_TRY(bale_zarr_check_seen(pending, &change->before, change->key, error));
    }
    if (!has_node)
        return BALE_OK;
    bale_zarr_node now;
    const bale_zarr_metadata *known = pending->metadata;
    const bale_status status = bale_zarr_node_read(&now, pending->site.store, pending->site.prefix,
                                                   known->format, known->print, error);
    const bool same = now.print == known->print;
    bale_zarr_node_free(&now);
    BALE_TRY(status);
    return same ? BALE_OK : bale_file_was_changed(pending->path, error);
}

static bale_status change_keys(const bale_zarr *pending, const bale_zarr_node *node,
                               bale_zarr_turn *turn, bale_error *error) {
    const bool in_session = bale_store_can(turn->store, BALE_STORE_SESSION);
    bale_zarr_batch batch = {turn};
    bale_zarr_journal *documents;
    bale_names cut = {0};
    BALE_TRY(bale_zarr_journal_new(&documents, turn->store->context,
                                   pending->journal ? pending->journal->spool : NULL, NULL, error));
    bale_status status =
        bale_zarr_batch_add(&batch, pending->journal, pending->journal_count, error);
    if (status == BALE_OK)
        status = sort_chunks(&cut, &batch, pending, error);
    if (status == BALE_OK && node->format)
        status = add_document(&batch, documents, bale_zarr_node_key(node->format, false),
                              node->document, error);
    if (status == BALE_OK && node->attributes)
        status = add_document(&batch, documents, ".zattrs", node->attributes, error);
    if (status == BALE_OK)
        status = in_session ? bale_zarr_turn_delete(turn, cut.items, cut.count, error)
                            : check_others(&batch, pending, node->format, error);
    if (status == BALE_OK)
        status = bale_zarr_batch_commit(&batch, error);
    if (status == BALE_OK && !in_session) /* growing again deletes any that are left */
        bale_zarr_turn_delete(turn, cut.items, cut.count, NULL);
    bale_names_free(&cut);
    bale_free(batch.changes);
    bale_zarr_journal_release(documents);
    return status;
}

/* Leaves the node absent if the metadata stays. It keeps whatever else the documents have. */
static bale_status edit_node(bale_zarr_node *node, bale_state state, bale_error *error) {
    const bale_zarr *pending = (bale_zarr *)state.version;
    const bale_extents *shape = &state.version->shape;
    const bool attributes = state.attributes != pending->metadata->attributes;
    if (!pending->site.followed) /* that has its turn, and its puts have conditions */
        BALE_TRY(bale_zarr_kind.verify(state.version, error));
    if (!attributes && bale_shape_equal(shape, &pending->metadata->shape))
        return BALE_OK;
    BALE_TRY(bale_zarr_node_read(node, pending->site.store, pending->site.prefix, 0, 0, error));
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

bale_status bale_zarr_commit_state(bale_state state, bale_zarr_turn *turn, bale_error *error) {
    const bale_zarr *pending = (bale_zarr *)state.version;
    bale_zarr_node node = {0};
    bale_zarr_commit commit;
    bale_status status = edit_node(&node, state, error);
    if (status == BALE_OK) {
        status = bale_zarr_commit_begin(&commit, pending, error);
        if (status == BALE_OK)
            status = keep_old_chunks(&commit, error);
        if (status == BALE_OK)
            status = turn ? change_keys(pending, &node, turn, error)
                          : change_folder(pending, &node, error);
        if (status == BALE_OK && turn && node.format)
            bale_zarr_announce(pending);
        bale_zarr_commit_end(&commit);
    }
    bale_zarr_node_free(&node);
    return status;
}
