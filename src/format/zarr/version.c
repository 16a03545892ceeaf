/* How a version of a local array knows of changes from outside.
 *
 * One that is kept for later surveys its chunks, and from then on compares each with its tag. That
 * is exact, and needs no clock. But a survey takes time for each chunk, so a large array, or a loop
 * that makes many lazy results, does not get a whole one. A chunk that is first met when it is read
 * has only the time of its file, or of its folder if it is absent, to go by:
 *
 * - Every commit of bale moves the stamp of the array's folder. If that has moved, a chunk that is
 *   absent, or newer than the old stamp, may be that commit's. Both times are the file system's.
 * - Other programs leave no such sign. Their change is one whose time lies between the taking of
 *   the version and now. */
#include "format/zarr/version.h"

#include "array/lineage.h"
#include "format/zarr/contents.h"
#include "format/zarr/live.h"
#include "format/zarr/read_ahead.h"
#include "format/zarr/witness.h"

#include <errno.h>
#include <time.h>

/* How many chunks a version remembers the tags of, and how many `describe` adds the sizes of. */
enum { MAX_SEEN = 8192, MAX_MEASURED = 4096 };

/* In nanoseconds, a handle's surveys may take SURVEY_BURST at once, and in the long run one part in
 * SURVEY_SHARE of the time. One of up to FEW_CHUNKS may always take SURVEY_LEAST. */
enum { SURVEY_BURST = 100 * 1000 * 1000, SURVEY_LEAST = 100 * 1000, SURVEY_SHARE = 16 };
enum { FEW_CHUNKS = 32 };

static bale_status changed(const bale_zarr *self, bale_error *error) {
    return BALE_FAIL(error, BALE_ERROR_IO, "%s changed while it was in use; %s", self->path,
                     bale_store_can(self->site.store, BALE_STORE_PATHS) ? "read it again"
                                                                        : "open it again");
}

static bool is_since(const bale_zarr *self, int64_t time, int64_t excused) {
    return time > bale_max(bale_max(self->taken, self->first_stamp), excused) && time <= bale_now();
}

/* The array's own folder is left to `verify`. */
static bool may_be_removed(const bale_zarr *self, const char *key) {
    bale_path path = bale_path_join(self->path, key);
    for (char *slash; (slash = strrchr(path.text + strlen(self->path) + 1, '/'));) {
        bale_file_state folder;
        *slash = '\0';
        const int failure = BALE_IO(self->chunked.array.context, inspect, path.text, &folder);
        if (failure != ENOENT)
            return !failure && is_since(self, (int64_t)(folder.stamp & INT64_MAX),
                                        bale_max(self->excused, self->folder_stamp));
    }
    return false;
}

static bool seems_new(bale_zarr *self, const bale_object *object, const char *key) {
    if (!object->found)
        self->met_missing = true;
    atomic_store(object->settled ? &self->met_settled : &self->met_unsettled, true);
    if (!bale_store_can(self->site.store, BALE_STORE_PATHS))
        return object->written > self->taken;
    if (object->written > self->first_stamp)
        self->met_newer = true;
    return object->found ? is_since(self, object->written, 0) : may_be_removed(self, key);
}

static int64_t tag_of(const bale_object *object) {
    return object->found ? (int64_t)((object->tag + (uint64_t)object->total) >> 2) + 1 : 0;
}

static bale_status check_unchanged(bale_zarr *self, const bale_object *object, const char *key,
                                   bale_error *error) {
    const bale_zarr_hash hash = bale_zarr_hash_of(key);
    const int64_t tag = tag_of(object);
    pthread_mutex_lock(&self->lock);
    int64_t seen = bale_table_get(&self->seen, hash.low, hash.high);
    pthread_mutex_unlock(&self->lock);
    if (seen >= 0 && bale_store_can(self->site.store, BALE_STORE_PATHS))
        return seen == tag ? BALE_OK : changed(self, error);
    if (seems_new(self, object, key))
        return changed(self, error);
    bale_status status = BALE_OK;
    pthread_mutex_lock(&self->lock);
    seen = bale_table_get(&self->seen, hash.low, hash.high);
    if (seen < 0 && self->seen.count < MAX_SEEN)
        status = bale_table_put(&self->seen, self->chunked.array.context, hash.low, hash.high, tag,
                                error);
    pthread_mutex_unlock(&self->lock);
    self->strangers += seen < 0 || object->weak;
    return seen >= 0 && seen != tag ? changed(self, error) : status;
}

bale_status bale_zarr_check_seen(const bale_zarr *version, const bale_object *object,
                                 const char *key, bale_error *error) {
    return check_unchanged((bale_zarr *)version, object, key, error);
}

bale_status bale_zarr_inherit_seen(bale_zarr *next, bale_zarr *old, bale_error *error) {
    if (!next->site.followed || next->site.newborn)
        return BALE_OK;
    pthread_mutex_lock(&old->lock);
    const bale_status status =
        bale_table_merge(&next->seen, next->chunked.array.context, &old->seen, error);
    pthread_mutex_unlock(&old->lock);
    return status;
}

/* A commit keeps a chunk before it replaces it, so what is still not kept after the read was not
 * replaced before it. */
bale_status bale_zarr_get(bale_object *object, const bale_zarr *version,
                          const bale_request *request, bale_error *error) {
    bale_zarr *self = (bale_zarr *)version;
    bale_zarr_entry entry;
    if (bale_zarr_journal_find(&entry, self->journal, self->journal_count, request->key) >= 0)
        return bale_zarr_entry_read(object, &entry, request, error);
    if (bale_zarr_journal_find(&entry, self->kept, INT64_MAX, request->key) < 0) {
        const bale_path key = bale_zarr_key(self->site.prefix, request->key);
        bale_request whole = *request;
        whole.key = key.text;
        BALE_TRY(bale_store_get(object, self->site.store, &whole, error));
        if (bale_zarr_journal_find(&entry, self->kept, INT64_MAX, request->key) < 0)
            return self->site.newborn ? BALE_OK
                                      : check_unchanged(self, object, request->key, error);
    }
    BALE_TRY(bale_zarr_entry_read(object, &entry, request, error));
    object->tag = entry.tag;
    object->written = entry.written;
    return check_unchanged(self, object, request->key, error);
}

bale_status bale_zarr_set_aside(bale_zarr_entry *entry, bale_spool *spool, const bale_zarr *version,
                                const char *key, bale_error *error) {
    bale_object object = {0};
    bale_status status = bale_zarr_get(&object, version, &(bale_request){key}, error);
    *entry =
        (bale_zarr_entry){key, .size = object.total, .tag = object.tag, .written = object.written};
    if (status == BALE_OK && object.found)
        status = bale_spool_lease(&entry->file, &entry->extent, spool, entry->size, error);
    if (status == BALE_OK && object.found)
        status = bale_zarr_get(
            &object, version,
            &(bale_request){key, 0, entry->size, NULL, entry->file, entry->extent->offset}, error);
    bale_free(object.data);
    return status == BALE_OK && object.total != entry->size ? changed(version, error) : status;
}

/* Whether the folder is another one; or, `by_stamp`, has been changed by anyone else. */
static bool has_moved(const bale_zarr *self, bool by_stamp) {
    bale_file_state folder;
    if (BALE_IO(self->chunked.array.context, inspect, self->path, &folder) ||
        folder.identity != self->identity)
        return true;
    return by_stamp && self->excused != INT64_MAX &&
           (int64_t)(folder.stamp & INT64_MAX) > self->folder_stamp;
}

static int64_t steady_time(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}

/* A chunk that fails here is met anew when it is read. */
static void survey(bale_array *array) {
    bale_zarr *self = (bale_zarr *)array;
    const bale_layout *layout = &self->chunked.layout;
    bale_store *store = self->site.store;
    if (!bale_store_can(store, BALE_STORE_PATHS) || self->site.newborn ||
        layout->chunk_count > MAX_SEEN)
        return;
    const int64_t start = steady_time(),
                  least = layout->chunk_count <= FEW_CHUNKS ? SURVEY_LEAST : 0;
    const int64_t owed =
        bale_clamp((store->survey_debt - start) / SURVEY_SHARE, 0, SURVEY_BURST - least);
    bale_object object = {0};
    for (int64_t number = 0, chunk[BALE_MAX_DIMS];
         number < layout->chunk_count && steady_time() < start + SURVEY_BURST - owed; number++) {
        bale_unravel(chunk, layout->ndim, number, layout->chunk_grid);
        bale_zarr_get(&object, self, &(bale_request){bale_zarr_key_of(self->metadata, chunk).text},
                      NULL);
    }
    bale_free(object.data);
    if (!has_moved(self, true))
        self->met_missing = self->met_newer = false;
    store->survey_debt = start + (owed + steady_time() - start) * SURVEY_SHARE;
}

/* A commit of this context may have changed the metadata, but never the keys of the chunks. */
static bale_status verify_metadata(const bale_zarr *self, bale_error *error) {
    const bale_zarr_metadata *known = self->metadata;
    bale_zarr_node node;
    const bale_status status = bale_zarr_node_read(&node, self->site.store, self->site.prefix,
                                                   known->format, known->print, error);
    const bool same =
        node.print == known->print || (self->excused && node.format && !node.is_group &&
                                       bale_zarr_key_form_of(&node).separator == known->separator);
    bale_zarr_node_free(&node);
    BALE_TRY(status);
    return same ? BALE_OK : changed(self, error);
}

/* A store that was removed, or cut, would otherwise read as its fill value. */
static bale_status verify(const bale_array *array, bale_error *error) {
    bale_zarr *self = (bale_zarr *)array;
    if (self->site.newborn)
        return BALE_OK;
    if (self->site.followed)
        return verify_metadata(self, error);
    if (self->met_settled && !self->met_unsettled) /* all that it read is as it was opened */
        return BALE_OK;
    if (bale_store_can(self->site.store, BALE_STORE_RECHECKS)) {
        bool same;
        BALE_TRY(bale_zarr_ask_witnesses(&same, self, error));
        return same ? BALE_OK : changed(self, error);
    }
    if (bale_store_can(self->site.store, BALE_STORE_PATHS))
        return has_moved(self, self->met_missing || self->met_newer) ? changed(self, error)
                                                                     : BALE_OK;
    if (!self->met_missing)
        return BALE_OK;
    if (bale_store_can(self->site.store, BALE_STORE_WRITES))
        return verify_metadata(self, error);
    const bale_path key =
        bale_zarr_key(self->site.prefix, bale_zarr_node_key(self->metadata->format, false));
    bale_object found = {0};
    const bale_status status =
        bale_store_get(&found, self->site.store, &(bale_request){key.text}, error);
    bale_free(found.data);
    BALE_TRY(status);
    return !found.found || found.written > self->taken ? changed(self, error) : BALE_OK;
}

static int64_t stored_bytes(const bale_zarr *self) {
    const bale_layout *layout = &self->chunked.layout;
    int64_t bytes = 0, chunk[BALE_MAX_DIMS];
    if (!bale_store_can(self->site.store, BALE_STORE_PATHS) || layout->chunk_count > MAX_MEASURED)
        return 0;
    for (int64_t number = -1; number < layout->chunk_count; number++) {
        bale_file_state state;
        if (number >= 0)
            bale_unravel(chunk, layout->ndim, number, layout->chunk_grid);
        const bale_path path = bale_path_join(
            self->path, number < 0 ? bale_zarr_node_key(self->metadata->format, false)
                                   : bale_zarr_key_of(self->metadata, chunk).text);
        bytes += BALE_IO(self->chunked.array.context, inspect, path.text, &state) ? 0 : state.size;
    }
    return bytes;
}

static void describe(bale_info *info, bale_array *array) {
    const bale_zarr *self = (bale_zarr *)array;
    info->flags |= BALE_COMPRESSED;
    bale_zarr_export(&info->storage, self->metadata);
    info->stored_bytes = stored_bytes(self);
    info->storage.path = self->path;
    info->storage.folder = true;
    info->has_fill =
        self->metadata->has_fill && (bale_is_number(array->dtype) || bale_is_time(array->dtype));
    if (info->has_fill)
        memcpy(info->fill, self->metadata->fill, (size_t)array->dtype->size);
}

static void traits(bale_traits *out, const bale_array *array) {
    const bale_zarr *self = (const bale_zarr *)array;
    out->chunked = true;
    out->remote = self->site.store->remote;
    memcpy(out->unit, self->chunked.layout.block, sizeof out->unit);
    out->looks_ahead = out->remote;
    out->scratch =
        bale_size_add(bale_zarr_reader_scratch(self->metadata), bale_zarr_ahead_room(self));
}

static void destroy(bale_array *array) {
    bale_zarr *self = (bale_zarr *)array;
    bale_chunked_forget(&self->chunked);
    bale_zarr_leave(self);
    for (int i = 0; i < self->index_count; i++)
        bale_free(self->indices[i].shard.data);
    bale_free(self->indices);
    bale_table_free(&self->seen);
    bale_zarr_journal_release(self->kept);
    bale_zarr_journal_release(self->journal);
    bale_zarr_metadata_release(self->metadata);
    bale_store_release(self->site.store);
}

/* What others have written in between fails the earlier one when it is read. */
static bool repeats(const bale_array *later, const bale_array *earlier) {
    const bale_zarr *a = (const bale_zarr *)earlier, *b = (const bale_zarr *)later;
    return a->metadata == b->metadata && a->identity == b->identity && a->taken <= b->taken &&
           !a->journal && !b->journal && !a->kept && !b->kept;
}

static uint64_t name_commit(const bale_array *array, uint64_t name) {
    const bale_zarr *self = (const bale_zarr *)array;
    const uint64_t facts[] = {self->metadata->print, (uint64_t)self->first_stamp,
                              (uint32_t)self->identity};
    return bale_name_mix(name, facts, sizeof facts);
}

const bale_kind bale_zarr_kind = {.name = "zarr",
                                  .destroy = destroy,
                                  .describe = describe,
                                  .traits = traits,
                                  .open = bale_zarr_open_reader,
                                  .repeats = repeats,
                                  .keep = survey,
                                  .verify = verify,
                                  .commit = name_commit,
                                  .edit = bale_zarr_edit};

static bool has_filter(const bale_zarr_chain *chain) {
    bool found = false;
    for (int i = 0; i < chain->count; i++) {
        const bale_zarr_step *step = &chain->steps[i];
        found |=
            step->sharding || step->conversion ||
            (step->codec->role == BALE_ZARR_ON_ARRAYS && step->codec->names & BALE_ZARR_NUMCODECS);
    }
    return found;
}

bale_status bale_zarr_new(bale_zarr **version, const bale_zarr_site *site,
                          bale_zarr_metadata *metadata, const bale_extents *shape,
                          bale_error *error) {
    const bale_path path = bale_store_path(site->store, site->prefix);
    const size_t sizes[] = {strlen(path.text) + 1, strlen(site->prefix) + 1};
    bale_layout layout;
    bale_zarr_layout(&layout, metadata, shape);
    bale_zarr *self = *version =
        bale_chunked_new(site->store->context, &bale_zarr_kind, sizeof *self + sizes[0] + sizes[1],
                         metadata->dtype, shape, &layout,
                         &(bale_encoding){BALE_CODEC_OTHER, .keep_bits = site->keep_bits,
                                          .tolerance = site->tolerance},
                         error);
    if (!self)
        return BALE_ERROR_MEMORY;
    for (int i = 0; i < metadata->chain.count; i++)
        self->chunked.encoding.repacked |= metadata->chain.steps[i].codec == bale_zarr_packers;
    self->chunked.gap = metadata->fill;
    self->chunked.filtered = metadata->variable || has_filter(&metadata->chain);
    self->site = *site;
    self->path = memcpy(self->names, path.text, sizes[0]);
    self->site.prefix = memcpy(self->names + sizes[0], site->prefix, sizes[1]);
    bale_store_retain(site->store);
    self->metadata = bale_zarr_metadata_retain(metadata);
    self->taken = bale_now();
    pthread_mutex_init(&self->lock, NULL);
    return BALE_OK;
}
