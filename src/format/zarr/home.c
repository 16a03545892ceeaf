#include "format/zarr/home.h"

#include "base/context.h"
#include "format/staging.h"
#include "format/zarr/live.h"
#include "format/zarr/redo.h"
#include "format/zarr/witness.h"

#include <errno.h>

typedef struct home {
    bale_home base;
    bale_zarr_site site;
    pthread_mutex_t lock;
    bale_zarr_metadata *metadata; /* the latest that was read */
    bale_zarr_turn *turn;         /* of its transaction, in a store without paths */
    struct home *next;            /* in the list of those */
    char names[];
} home;

static bale_zarr_metadata *exchange(home *self, bale_zarr_metadata *newer) {
    pthread_mutex_lock(&self->lock);
    bale_zarr_metadata *former = self->metadata;
    self->metadata = bale_zarr_metadata_retain(newer ? newer : former);
    pthread_mutex_unlock(&self->lock);
    return former;
}

/* Release `*metadata` even if this fails. */
static bale_status latest_metadata(bale_zarr_metadata **metadata, home *self, bale_error *error) {
    bale_zarr_node node;
    *metadata = exchange(self, NULL);
    bale_status status = bale_zarr_node_read(&node, self->site.store, self->site.prefix, 0,
                                             (*metadata)->print, error);
    if (status == BALE_OK && (!node.format || node.is_group))
        status = bale_io_checked(ENOENT, "find an array in", self->base.path, error);
    bale_zarr_metadata *newer = NULL;
    node.text_width = (*metadata)->dtype->size;
    if (status == BALE_OK && node.document)
        status = bale_zarr_metadata_new(&newer, self->site.store->context, &node, error);
    bale_zarr_node_free(&node);
    if (newer) {
        bale_zarr_metadata_release(exchange(self, newer));
        bale_zarr_metadata_release(*metadata);
        *metadata = newer;
    }
    return status;
}

/* The time and the folder's state come first: whatever changes after them is found out. */
static bale_status take_version(bale_zarr **version, home *self, bale_error *error) {
    bale_context *context = self->site.store->context;
    const char *path = self->base.path;
    int64_t now = bale_now();
    bale_file_state folder = {0};
    bale_zarr_metadata *metadata = NULL;
    for (bool moved = !self->site.followed; moved;) {
        now = bale_now();
        const int failure = BALE_IO(context, inspect, path, &folder);
        if (failure == ENOENT && bale_staging_recover(context, path))
            continue;
        BALE_TRY(bale_io_checked(failure, "open", path, error));
        BALE_TRY(bale_zarr_redo_settle(&moved, self->site.store, error));
    }
    if (self->site.followed)
        metadata = exchange(self, NULL);
    bale_status status = metadata ? BALE_OK : latest_metadata(&metadata, self, error);
    if (status == BALE_OK)
        status = bale_zarr_new(version, &self->site, metadata, &metadata->shape, error);
    bale_zarr_metadata_release(metadata);
    BALE_TRY(status);
    (*version)->taken = now;
    (*version)->identity = folder.identity;
    (*version)->folder_stamp = (*version)->first_stamp = (int64_t)(folder.stamp & INT64_MAX);
    return BALE_OK;
}

static bale_status refresh(bale_state *newer, bale_home *base, const bale_array *known,
                           bale_error *error) {
    (void)known;
    for (;;) {
        const int64_t ticket = bale_zarr_await(((home *)base)->site.store->context, base->path);
        bale_zarr *version = NULL;
        BALE_TRY(take_version(&version, (home *)base, error));
        if (bale_zarr_join(version, ticket)) {
            *newer = (bale_state){&version->chunked.array,
                                  bale_attributes_retain(version->metadata->attributes)};
            return BALE_OK;
        }
        bale_release(&version->chunked.array);
    }
}

/* The lock is on the array's document, so it leaves no file in the store. */
static bale_status lock_home(void **lock, bale_home *base, bale_error *error) {
    home *self = (home *)base;
    bale_zarr_metadata *metadata;
    bale_status status = latest_metadata(&metadata, self, error);
    const bale_path path = bale_path_join(base->path, bale_zarr_node_key(metadata->format, false));
    if (status == BALE_OK)
        status = bale_zarr_check_writable(metadata, error);
    bale_zarr_metadata_release(metadata);
    return status == BALE_OK
               ? bale_path_lock(lock, self->site.store->context, path.text, false, error)
               : status;
}

/* A request for each look at the shape would be too slow. So the metadata of an array in a store
 * without paths is read when a transaction begins, and after a commit of the same context. */
static home *followers; /* under the lock of live.c */

void bale_zarr_announce(const bale_zarr *pending) {
    bale_zarr_node node;
    bale_zarr_metadata *newer = NULL;
    bale_context *context = pending->chunked.array.context;
    const bale_status status = bale_zarr_node_read(&node, pending->site.store, pending->site.prefix,
                                                   pending->metadata->format, 0, NULL);
    node.text_width = pending->metadata->dtype->size;
    if (status == BALE_OK && node.format && !node.is_group)
        bale_zarr_metadata_new(&newer, context, &node, NULL);
    bale_zarr_node_free(&node);
    bale_zarr_lock_lists();
    for (home *other = followers; newer && other; other = other->next)
        if (other->site.store->context == context && strcmp(other->base.path, pending->path) == 0)
            bale_zarr_metadata_release(exchange(other, newer));
    bale_zarr_unlock_lists();
    bale_zarr_metadata_release(newer);
}

static void enlist(home *self, bool joins) {
    if (!self->site.followed || self->site.newborn)
        return;
    bale_zarr_lock_lists();
    home **link = &followers;
    while (!joins && *link != self)
        link = &(*link)->next;
    if (joins)
        self->next = *link;
    *link = joins ? self : self->next;
    bale_zarr_unlock_lists();
}

static bale_status take_turn(void **lock, bale_home *base, bale_error *error) {
    home *self = (home *)base;
    if (self->site.newborn)
        return BALE_OK;
    BALE_TRY(bale_zarr_turn_take(&self->turn, self->site.store, self->site.prefix, error));
    *lock = self->turn;
    bale_zarr_metadata *metadata;
    const bale_status status = latest_metadata(&metadata, self, error);
    bale_zarr_metadata_release(metadata);
    return status;
}

static void end_turn(void *turn) { bale_zarr_turn_end(turn); }

static bale_status commit(bale_array **committed, bale_home *base, bale_state pending,
                          bale_error *error) {
    (void)committed;
    const home *self = (home *)base;
    return self->site.newborn ? BALE_OK : bale_zarr_commit_state(pending, self->turn, error);
}

static bale_status tidy(bale_array **tidied, bale_home *base, bale_state state, bool force,
                        bale_error *error) {
    (void)tidied, (void)base, (void)state, (void)force, (void)error; /* there is no dead space */
    return BALE_OK;
}

static void destroy(bale_home *base) {
    home *self = (home *)base;
    bale_store *store = self->site.store;
    enlist(self, false);
    bale_zarr_metadata_release(self->metadata);
    bale_free(self);
    bale_store_release(store);
}

/* Takes over `state`. Writers find each other by the array's own resolved path. */
static bale_status follow(bale_array **array, bale_state state, bool writable, bale_error *error) {
    const bale_zarr *first = (bale_zarr *)state.version;
    bale_context *context = state.version->context;
    bale_path path;
    bale_store *store = NULL;
    home *self = NULL;
    bale_status status = bale_path_resolve(&path, context, first->path, "open", error);
    if (status == BALE_OK)
        status = bale_store_of_folder(&store, context, path.text, error);
    if (status == BALE_OK)
        status = BALE_NEW(self, context, 1, error);
    if (status != BALE_OK) {
        bale_store_release(store);
        bale_state_release(state);
        return status;
    }
    *self = (home){{store->name, refresh, lock_home, commit, tidy, destroy, .in_place = true},
                   first->site,
                   PTHREAD_MUTEX_INITIALIZER,
                   bale_zarr_metadata_retain(first->metadata)};
    self->site.store = store;
    self->site.prefix = "";
    return bale_variable_new(array, state, &self->base, !writable, error);
}

/* The same in a store without paths. */
static bale_status follow_keys(bale_array **array, bale_state state, bale_error *error) {
    const bale_zarr *first = (bale_zarr *)state.version;
    const size_t sizes[] = {strlen(first->path) + 1, strlen(first->site.prefix) + 1};
    home *self =
        bale_allocate(state.version->context, (int64_t)(sizeof *self + sizes[0] + sizes[1]), error);
    if (!self) {
        bale_state_release(state);
        return BALE_ERROR_MEMORY;
    }
    *self = (home){
        {NULL, refresh, take_turn, commit, tidy, destroy, .in_place = true, .unlock = end_turn},
        first->site,
        PTHREAD_MUTEX_INITIALIZER,
        bale_zarr_metadata_retain(first->metadata)};
    self->base.path = memcpy(self->names, first->path, sizes[0]);
    self->site.prefix = memcpy(self->names + sizes[0], first->site.prefix, sizes[1]);
    bale_store_retain(self->site.store);
    enlist(self, true);
    return bale_variable_new(array, state, &self->base, false, error);
}

static bale_status first_version(bale_zarr **first, const bale_zarr_site *site,
                                 const bale_zarr_node *node, bool writable, bale_error *error) {
    bale_zarr_metadata *metadata;
    BALE_TRY(bale_zarr_metadata_new(&metadata, site->store->context, node, error));
    bale_status status = writable ? bale_zarr_check_writable(metadata, error) : BALE_OK;
    if (status == BALE_OK)
        status = bale_zarr_new(first, site, metadata, &metadata->shape, error);
    bale_zarr_metadata_release(metadata);
    return status;
}

static bale_status decode_all(const bale_chunked *array, bale_error *error) {
    bale_reader *reader = NULL;
    bale_status status =
        bale_zarr_open_reader(&reader, &array->array, bale_kernels_for(BALE_ISA_SCALAR), error);
    for (int64_t chunk = 0; status == BALE_OK && chunk < array->layout.chunk_count; chunk++) {
        status = bale_context_check_cancel(array->array.context, error);
        for (int64_t block = 0; status == BALE_OK && block < array->layout.block_count; block++)
            status = bale_fetch_encoded(&(bale_block){0}, (bale_block_reader *)reader, chunk, block,
                                        error);
    }
    if (reader)
        reader->close(reader);
    return status;
}

/* Text that is only read has a better way than chunks of more bytes than this: see text.c. */
static bool may_widen(const bale_zarr_metadata *metadata, bool writable) {
    return writable || metadata->dtype->kind != 'T' || metadata->chain.plain.size <= 16 * BALE_MIB;
}

/* Only the chunks tell how long their strings are, so they are decoded in ever wider elements until
 * all fit. To a compressor, a chunk that has too much looks damaged, and so an error that ends
 * the search also tells of that. */
static bale_status widen(bale_zarr **version, const bale_zarr_site *site, bale_zarr_node node,
                         bool writable, bale_error *error) {
    bale_error damage = {0}, latest;
    bale_status status = decode_all(&(*version)->chunked, &latest);
    for (node.text_width = 2 * (*version)->metadata->dtype->size;
         (status == BALE_ERROR_OVERFLOW || status == BALE_ERROR_CORRUPT) &&
         node.text_width <= BALE_MAX_ITEM_SIZE && *version &&
         may_widen((*version)->metadata, writable);
         node.text_width *= 2) {
        damage = status == BALE_ERROR_CORRUPT ? latest : (bale_error){0};
        bale_release(&(*version)->chunked.array);
        *version = NULL;
        if ((status = first_version(version, site, &node, writable, &latest)) == BALE_OK)
            status = decode_all(&(*version)->chunked, &latest);
    }
    if (status != BALE_OK && error)
        *error = latest;
    if (damage.code && (status == BALE_ERROR_MEMORY || status == BALE_ERROR_UNSUPPORTED))
        bale_error_prefix(error, "%.400s; unless its strings are long, and then", damage.message);
    return status;
}

bale_status bale_zarr_open_array(bale_array **array, const bale_zarr_site *given,
                                 const bale_zarr_node *node, bool writable, bale_error *error) {
    bale_zarr_site own = *given;
    own.followed = writable && !bale_store_can(given->store, BALE_STORE_PATHS);
    const bale_zarr_site *site = &own;
    bale_zarr *first = NULL;
    bale_status status = first_version(&first, site, node, writable, error);
    if (status == BALE_OK && first->metadata->variable && !site->newborn)
        status = widen(&first, site, *node, writable, error);
    if (status == BALE_OK)
        status = bale_zarr_summon_witness(first, error);
    if (status != BALE_OK) {
        bale_release((bale_array *)first);
        return status;
    }
    const bale_state state = {&first->chunked.array,
                              bale_attributes_retain(first->metadata->attributes)};
    if (site->followed)
        return follow_keys(array, state, error);
    return bale_store_can(site->store, BALE_STORE_PATHS)
               ? follow(array, state, writable, error)
               : bale_variable_fixed(array, state, first->path, error);
}
