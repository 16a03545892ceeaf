/* Where readers can see only one of the changes, its put is the commit. Otherwise that is the put
 * of a redo log, one object with all their bytes. An append that fills "c/3" and adds "c/4" goes:
 *
 *     1. put "c/4", which lies beyond the shape
 *     2. put the log, with "c/3" and "zarr.json": this is the commit
 *     3. put "c/3", and then "zarr.json", each on the condition that it is still the old one
 *     4. amend the consolidated metadata of the groups above
 *     5. delete the log
 *
 * Whoever inherits the turn and finds a log goes on from step 3. A batch that replaces all deletes
 * the old documents before that step, so readers find nothing while there is a mix. */
#include "format/zarr/batch.h"

#include "base/memory.h"
#include "format/zarr/contents.h"
#include "format/zarr/hierarchy.h"
#include "store/queue.h"
#include "store/tree.h"

/* In the order in which they are put. Without the last, the array or group does not exist. */
typedef enum stage { UNSEEN, CHUNK, ATTRIBUTES, MEMBER, SUMMARY, ROOT, STAGES } stage;

static stage stage_of(const bale_zarr_change *change) {
    const char *name = bale_zarr_last_name(change->key);
    if (!bale_zarr_is_metadata_key(name))
        return change->unseen ? UNSEEN : CHUNK;
    if (strcmp(name, ".zattrs") == 0)
        return change->unseen ? UNSEEN : ATTRIBUTES;
    return name != change->key ? MEMBER : strcmp(name, ".zmetadata") == 0 ? SUMMARY : ROOT;
}

bale_status bale_zarr_batch_append(bale_zarr_batch *self, bale_zarr_change change,
                                   bale_error *error) {
    BALE_TRY(BALE_RESERVE(self->changes, self->turn->store->context, self->count + 1, error));
    self->changes[self->count++] = change;
    return BALE_OK;
}

bale_status bale_zarr_batch_add(bale_zarr_batch *self, bale_zarr_journal *journal, int64_t count,
                                bale_error *error) {
    for (int64_t number = 0; number < count; number++) {
        bale_zarr_entry entry = bale_zarr_journal_at(journal, number);
        if (bale_zarr_journal_find(&entry, journal, count, entry.key) == number)
            BALE_TRY(bale_zarr_batch_append(
                self,
                (bale_zarr_change){entry.key, entry.file, entry.file ? entry.extent->offset : 0,
                                   entry.size},
                error));
    }
    return BALE_OK;
}

/* One request for each change of a stage. */
typedef struct sweep {
    bale_zarr_batch *batch;
    bale_status (*request)(bale_zarr_batch *batch, bale_zarr_change *change, bale_error *error);
    bale_zarr_change **chosen;
} sweep;

static bale_status request_one(void *job, int64_t number, bale_error *error) {
    const sweep *self = job;
    return self->request(self->batch, self->chosen[number], error);
}

static bale_status each_of(sweep self, stage first, stage last, bale_error *error) {
    bale_zarr_batch *batch = self.batch;
    int64_t count = 0, largest = 0;
    BALE_TRY(BALE_NEW(self.chosen, batch->turn->store->context, batch->count + 1, error));
    for (int64_t i = 0; i < batch->count; i++) {
        bale_zarr_change *change = &batch->changes[i];
        if (change->done || stage_of(change) < first || stage_of(change) > last)
            continue;
        self.chosen[count++] = change;
        largest = bale_max(largest, change->size);
    }
    bale_store *store = batch->turn->store;
    const bale_status status =
        bale_store_each(store, count, bale_store_width(store, largest), request_one, &self, error);
    bale_free(self.chosen);
    return status;
}

static bale_status look_at(bale_object *found, const bale_zarr_batch *self, const char *key,
                           bale_error *error) {
    return bale_store_probe(found, self->turn->store,
                            bale_zarr_key(self->turn->prefix.text, key).text, error);
}

static bale_status probe(bale_zarr_batch *self, bale_zarr_change *change, bale_error *error) {
    if (change->probed)
        return BALE_OK;
    BALE_TRY(look_at(&change->before, self, change->key, error));
    change->probed = true;
    change->done = !change->file && !change->before.found;
    return BALE_OK;
}

bale_status bale_zarr_batch_probe(bale_zarr_batch *self, bale_error *error) {
    return each_of((sweep){self, probe}, self->replaces ? ROOT : CHUNK, ROOT, error);
}

static bale_status hide(bale_zarr_batch *self, bale_zarr_change *change, bale_error *error) {
    if (change->probed && !change->before.found)
        return BALE_OK;
    BALE_TRY(bale_zarr_turn_delete(self->turn, (char *const *)&change->key, 1, error));
    change->before = (bale_object){0};
    change->done = !change->file;
    return BALE_OK;
}

static bale_status make(bale_zarr_batch *self, bale_zarr_change *change, bale_error *error) {
    bale_put put = {change->key, change->size, .file = change->file, .file_offset = change->offset};
    if (change->probed)
        bale_put_expect(&put, self->turn->store, &change->before);
    BALE_TRY(change->file
                 ? bale_zarr_turn_put(self->turn, put, error)
                 : bale_zarr_turn_delete(self->turn, (char *const *)&change->key, 1, error));
    change->done = true;
    return BALE_OK;
}

static bale_status clear(bale_zarr_batch *self, bale_zarr_change *change, bale_error *error) {
    return change->file ? BALE_OK : make(self, change, error);
}

static int64_t count_of(const bale_zarr_batch *self, stage first, stage last) {
    int64_t count = 0;
    for (const bale_zarr_change *at = self->changes; at && at < self->changes + self->count; at++)
        count += !at->done && stage_of(at) >= first && stage_of(at) <= last;
    return count;
}

static bale_status tell_groups(const bale_zarr_batch *self, bale_error *error) {
    return bale_zarr_amend_parents(self->turn->store, self->turn->prefix.text, error);
}

static bale_status apply(bale_zarr_batch *self, bool hides, bale_error *error) {
    if (hides) {
        BALE_TRY(each_of((sweep){self, hide}, SUMMARY, SUMMARY, error));
        BALE_TRY(each_of((sweep){self, hide}, ROOT, ROOT, error));
        BALE_TRY(each_of((sweep){self, hide}, MEMBER, MEMBER, error));
    }
    if (hides && count_of(self, CHUNK, CHUNK)) {
        BALE_TRY(tell_groups(self, error));
        BALE_TRY(each_of((sweep){self, clear}, CHUNK, ATTRIBUTES, error));
        BALE_TRY(bale_zarr_turn_prune(self->turn, NULL, error));
    }
    BALE_TRY(each_of((sweep){self, make}, CHUNK, ATTRIBUTES, error));
    for (stage each = MEMBER; each < STAGES; each++)
        BALE_TRY(each_of((sweep){self, make}, each, each, error));
    return BALE_OK;
}

/* The log is a header, and for each change a record, its key and its bytes. */
#define MAGIC "bale-log"
typedef struct header {
    char magic[8];
    uint32_t version, replaces;
} header;

typedef struct record {
    int64_t size; /* -1 for a deletion */
    uint64_t tag;
    uint32_t key_size;
    uint16_t probed, found;
} record;

static bale_status log_change(int64_t *end, bale_file *log, const bale_zarr_change *change,
                              uint8_t *buffer, int64_t capacity, bale_error *error) {
    const record head = {change->file ? change->size : -1, change->before.tag,
                         (uint32_t)strlen(change->key), change->probed, change->before.found};
    memcpy(mempcpy(buffer, &head, sizeof head), change->key, head.key_size);
    BALE_TRY(bale_file_write(log, buffer, (int64_t)sizeof head + head.key_size, *end, error));
    *end += (int64_t)sizeof head + head.key_size;
    for (int64_t done = 0; done < head.size; done += capacity) {
        const int64_t size = bale_min(capacity, head.size - done);
        BALE_TRY(bale_file_read(change->file, buffer, size, change->offset + done, error));
        BALE_TRY(bale_file_write(log, buffer, size, *end, error));
        *end += size;
    }
    return BALE_OK;
}

static bale_status write_log(int64_t *size, bale_file *log, const bale_zarr_batch *self,
                             bale_error *error) {
    const int64_t capacity = 256 * BALE_KIB;
    header head = {.version = 1, .replaces = self->replaces};
    uint8_t *buffer;
    memcpy(head.magic, MAGIC, sizeof head.magic);
    BALE_TRY(bale_file_write(log, &head, *size = sizeof head, 0, error));
    BALE_TRY(BALE_NEW_BYTES(buffer, log->context, capacity, error));
    bale_status status = BALE_OK;
    for (int64_t i = 0; status == BALE_OK && i < self->count; i++)
        if (!self->changes[i].done)
            status = log_change(size, log, &self->changes[i], buffer, capacity, error);
    bale_free(buffer);
    return status;
}

static bale_status put_log(const bale_zarr_batch *self, bale_error *error) {
    bale_put put = {BALE_ZARR_LOG};
    BALE_TRY(bale_file_create_scratch(&put.file, self->turn->store->context, NULL, error));
    bale_status status = write_log(&put.size, put.file, self, error);
    if (status == BALE_OK) {
        self->turn->unsettled = true;
        status = bale_zarr_turn_put(self->turn, put, error);
    }
    bale_file_release(put.file);
    return status;
}

static bale_status delete_log(bale_zarr_turn *turn, bale_error *error) {
    return bale_zarr_turn_delete(turn, &(char *){BALE_ZARR_LOG}, 1, error);
}

/* Such a store shows nothing yet, and takes no chunk that the metadata does not allow. */
static bale_status hand_over(bale_zarr_batch *self, bale_error *error) {
    for (stage each = ROOT; each >= ATTRIBUTES; each--)
        BALE_TRY(each_of((sweep){self, make}, each, each, error));
    return each_of((sweep){self, make}, UNSEEN, CHUNK, error);
}

bale_status bale_zarr_batch_commit(bale_zarr_batch *self, bale_error *error) {
    bale_zarr_turn *turn = self->turn;
    if (bale_store_can(turn->store, BALE_STORE_SESSION))
        return hand_over(self, error);
    BALE_TRY(each_of((sweep){self, make}, UNSEEN, UNSEEN, error));
    BALE_TRY(bale_context_check_cancel(turn->store->context, error));
    /* Without a lease, the store may be one that is only added to, such as a zip file. */
    const bool logged = count_of(self, CHUNK, ROOT) > 1 && (turn->lease || !self->is_new);
    const bool has_documents = count_of(self, ATTRIBUTES, ROOT) > 0;
    bale_status status = logged ? put_log(self, error) : BALE_OK;
    if (status == BALE_OK) {
        turn->unsettled = logged || has_documents;
        status = apply(self, logged && self->replaces, error);
        if (status == BALE_OK && has_documents)
            status = tell_groups(self, error);
        if (status == BALE_OK && logged)
            status = delete_log(turn, error);
        if (logged)
            (void)BALE_EXPLAIN(status, error,
                               "the change of %s is recorded, and its next writer finishes it",
                               bale_store_path(turn->store, turn->prefix.text).text);
    }
    turn->unsettled &= status != BALE_OK;
    return status;
}

static bale_status damaged(const bale_zarr_batch *self, bale_error *error) {
    const bale_path key = bale_zarr_key(self->turn->prefix.text, BALE_ZARR_LOG);
    return BALE_FAIL(error, BALE_ERROR_CORRUPT,
                     "%.800s is damaged; deleting it leaves a change half done",
                     bale_store_path(self->turn->store, key.text).text);
}

static bale_status read_log(bale_zarr_batch *self, bale_names *keys, bale_file *log, int64_t size,
                            bale_error *error) {
    header start = {0};
    if (size >= (int64_t)sizeof start)
        BALE_TRY(bale_file_read(log, &start, sizeof start, 0, error));
    if (memcmp(start.magic, MAGIC, sizeof start.magic) != 0 || start.version != 1)
        return damaged(self, error);
    self->replaces = start.replaces;
    for (int64_t at = sizeof start; at < size;) {
        record head;
        bale_path key = {""};
        if (size - at < (int64_t)sizeof head)
            return damaged(self, error);
        BALE_TRY(bale_file_read(log, &head, sizeof head, at, error));
        at += (int64_t)sizeof head + head.key_size;
        if (head.key_size >= BALE_MAX_PATH || at > size || head.size > size - at)
            return damaged(self, error);
        BALE_TRY(bale_file_read(log, key.text, head.key_size, at - head.key_size, error));
        if (bale_key_check(key.text, NULL) != BALE_OK || !bale_zarr_is_own_key(key.text))
            return damaged(self, error);
        BALE_TRY(bale_names_add(keys, log->context, error, "%s", key.text));
        const bale_zarr_change change = {keys->items[keys->count - 1],
                                         head.size < 0 ? NULL : log,
                                         at,
                                         bale_max(head.size, 0),
                                         .probed = head.probed,
                                         .before = {.tag = head.tag, .found = head.found}};
        BALE_TRY(bale_zarr_batch_append(self, change, error));
        at += change.size;
    }
    return BALE_OK;
}

/* A key that is no longer the old one has been put already, or another program has written it. */
static bale_status probe_again(bale_zarr_batch *self, bale_zarr_change *change, bale_error *error) {
    bale_object now;
    BALE_TRY(look_at(&now, self, change->key, error));
    const bool same = now.found == change->before.found && now.tag == change->before.tag;
    change->done = change->probed && !same && (now.found || !self->replaces);
    change->probed = true;
    change->before = now;
    return BALE_OK;
}

static bale_status redo(bale_zarr_batch *self, bale_error *error) {
    const int64_t roots = count_of(self, ROOT, ROOT);
    for (int64_t i = 0; self->replaces && i < self->count; i++)
        self->changes[i].probed &= stage_of(&self->changes[i]) == ROOT;
    BALE_TRY(each_of((sweep){self, probe_again}, self->replaces ? ROOT : CHUNK, ROOT, error));
    const bool outdated = self->replaces && count_of(self, ROOT, ROOT) < roots;
    return outdated ? BALE_OK : apply(self, self->replaces, error);
}

static bale_status replay(bale_zarr_turn *turn, int64_t size, bale_error *error) {
    const bale_path key = bale_zarr_key(turn->prefix.text, BALE_ZARR_LOG);
    bale_request whole = {key.text, BALE_WHOLE, size};
    bale_zarr_batch self = {turn};
    bale_names keys = {0};
    bale_object log = {0};
    BALE_TRY(bale_file_create_scratch(&whole.file, turn->store->context, NULL, error));
    bale_status status = bale_store_get(&log, turn->store, &whole, error);
    bale_free(log.data);
    if (status == BALE_OK && log.found)
        status = read_log(&self, &keys, whole.file, log.total, error);
    if (status == BALE_OK)
        status = redo(&self, error);
    bale_free(self.changes);
    bale_names_free(&keys);
    bale_file_release(whole.file);
    return status;
}

/* A commit of one document has no log, but its groups may not know of it yet. */
bale_status bale_zarr_batch_recover(bale_zarr_turn *turn, bale_error *error) {
    const bale_zarr_batch none = {turn};
    bale_object log;
    turn->unsettled = true;
    bale_status status = look_at(&log, &none, BALE_ZARR_LOG, error);
    if (status == BALE_OK && log.found)
        status = replay(turn, log.total, error);
    if (status == BALE_OK && (log.found || turn->lease))
        status = tell_groups(&none, error);
    if (status == BALE_OK && log.found)
        status = delete_log(turn, error);
    turn->unsettled = status != BALE_OK;
    return BALE_EXPLAIN(status, error, "finish the last change of %s",
                        bale_store_path(turn->store, turn->prefix.text).text);
}
