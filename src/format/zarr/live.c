/* Snapshot isolation for a store that changes in place, by undo logs as in InnoDB: before a commit
 * replaces a chunk, it copies the old bytes for each live version that has no copy yet.
 *
 *     a = open("a.zarr", "r+")
 *     b = a + 1      takes the version V, which joins the list here
 *     a[0] = 7       the commit finds V, copies "c/0" into `V->kept`, and then replaces "c/0"
 *     a[1] = 8       V has its "c/0" already, so nothing is copied
 *     read b         "c/0" comes from `V->kept`, and "c/1" from the store
 *
 * A version that joined during a commit would miss the copies that were made before. So joining is
 * optimistic: a ticket counts the commits that have begun, and whoever finds that the count has
 * moved while it read the metadata starts again.
 *
 * This serves the commits of one context. version.c detects those of others. */
#include "format/zarr/live.h"

#include <errno.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t ended = PTHREAD_COND_INITIALIZER;
static bale_zarr *newest;
static bale_zarr_commit *commits;
static int64_t begun;

static void let_go(void) { pthread_mutex_unlock(&lock); }
static void hold_for_fork(void) { pthread_mutex_lock(&lock); }

static void start_child(void) {
    commits = NULL;
    pthread_cond_init(&ended, NULL);
    let_go();
}

static void watch_forks(void) { pthread_atfork(hold_for_fork, let_go, start_child); }

static void hold(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_forks);
    pthread_mutex_lock(&lock);
}

void bale_zarr_lock_lists(void) { hold(); }
void bale_zarr_unlock_lists(void) { let_go(); }

int64_t bale_zarr_await(const bale_context *context, const char *path) {
    hold();
    for (const bale_zarr_commit *commit = commits; commit;) {
        const bool same = commit->pending->site.store->context == context &&
                          strcmp(commit->pending->path, path) == 0;
        if (same)
            pthread_cond_wait(&ended, &lock);
        commit = same ? commits : commit->next;
    }
    const int64_t ticket = begun;
    let_go();
    return ticket;
}

static void link_in(bale_zarr *version) {
    version->live = true;
    version->older = newest;
    if (newest)
        newest->newer = version;
    newest = version;
}

bool bale_zarr_join(bale_zarr *version, int64_t ticket) {
    hold();
    const bool valid = ticket == begun;
    if (valid)
        link_in(version);
    let_go();
    return valid;
}

/* No commit can have come since `old` was taken, because the transaction has the writers' lock. */
void bale_zarr_join_after(bale_zarr *version, const bale_zarr *old) {
    version->taken = old->taken;
    version->identity = old->identity;
    version->first_stamp = old->first_stamp;
    version->folder_stamp = old->folder_stamp;
    hold();
    link_in(version);
    let_go();
}

void bale_zarr_leave(bale_zarr *version) {
    if (!version->live)
        return;
    hold();
    *(version->newer ? &version->newer->older : &newest) = version->older;
    if (version->older)
        version->older->newer = version->newer;
    let_go();
}

static bool is_of(const bale_zarr *version, const bale_zarr *pending) {
    return version->chunked.array.context == pending->chunked.array.context &&
           version->identity == pending->identity && strcmp(version->path, pending->path) == 0;
}

static bale_status gather(bale_zarr_commit *commit, bale_error *error) {
    const bale_zarr *pending = commit->pending;
    bale_context *context = pending->chunked.array.context;
    bale_spool *spool = NULL;
    for (const bale_zarr *other = newest; other; other = other->older)
        if (other->kept && is_of(other, pending))
            spool = other->kept->spool;
    for (bale_zarr *other = newest; other; other = other->older) {
        if (!is_of(other, pending))
            continue;
        other->excused = INT64_MAX;
        if (other == pending)
            continue;
        bale_zarr_journal *kept = other->kept;
        if (!kept)
            BALE_TRY(bale_zarr_journal_new(&kept, context, spool, pending->path, error));
        other->kept = kept;
        spool = kept->spool;
        BALE_TRY(BALE_RESERVE(commit->needy, context, commit->needy_count + 1, error));
        commit->needy[commit->needy_count++] = bale_zarr_journal_retain(kept);
    }
    return BALE_OK;
}

bale_status bale_zarr_commit_begin(bale_zarr_commit *commit, const bale_zarr *pending,
                                   bale_error *error) {
    hold();
    *commit = (bale_zarr_commit){pending, commits};
    commits = commit;
    begun++;
    const bale_status status = gather(commit, error);
    let_go();
    return status;
}

bale_status bale_zarr_commit_keep(const bale_zarr_commit *commit, const bale_zarr *present,
                                  const char *key, bale_error *error) {
    bale_zarr_entry entry = {0}, known;
    bale_status status = BALE_OK;
    for (int64_t i = 0; status == BALE_OK && i < commit->needy_count; i++) {
        bale_zarr_journal *kept = commit->needy[i];
        if (bale_zarr_journal_find(&known, kept, INT64_MAX, key) >= 0)
            continue;
        if (!entry.key)
            status = bale_zarr_set_aside(&entry, kept->spool, present, key, error);
        if (status == BALE_OK)
            status = bale_zarr_journal_add(kept, entry, error);
    }
    bale_extent_release(entry.extent);
    return status;
}

void bale_zarr_commit_end(bale_zarr_commit *commit) {
    const bale_zarr *pending = commit->pending;
    const int64_t before = pending->folder_stamp;
    bale_file_state folder;
    const int failure = pending->site.followed ? ENOENT
                                               : BALE_IO(pending->chunked.array.context, inspect,
                                                         pending->path, &folder);
    hold();
    bale_zarr_commit **link = &commits;
    while (*link != commit)
        link = &(*link)->next;
    *link = commit->next;
    for (bale_zarr *other = newest; other; other = other->older) {
        if (!is_of(other, pending))
            continue;
        if (other->folder_stamp == before) /* no one else has committed since it was taken */
            other->folder_stamp = failure ? INT64_MAX : (int64_t)(folder.stamp & INT64_MAX);
        other->excused = bale_now();
    }
    pthread_cond_broadcast(&ended);
    let_go();
    for (int64_t i = 0; i < commit->needy_count; i++)
        bale_zarr_journal_release(commit->needy[i]);
    bale_free(commit->needy);
}
