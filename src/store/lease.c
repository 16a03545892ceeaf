/* A lease is a small object, such as
 *
 *     {"token": "9f...", "machine": "<boot and pid namespace>", "pid": 412, "beat": 3, "seconds":
 * 16}
 *
 * Whoever creates it holds it, and a thread of that holder counts `beat` up every four seconds.
 * Once it has stayed the same for `seconds`, a conditional put takes it over. The holder stops
 * writing after half that time without a beat, so only the pace of the clocks matters, and not
 * their time. */
#include "store/lease.h"

#include "base/json.h"
#include "base/memory.h"
#include "base/os/os.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#define SECOND INT64_C(1000000000)

/* A holder that is known to be gone is waited for only until its last requests have arrived. A
 * server's dates are less exact than a clock. */
enum { SECONDS = 16, SECONDS_IF_GONE = 1, SECONDS_OF_DATES = 4, MAX_TEXT = 4096 };

struct bale_lease {
    bale_store *store;
    bale_lease *next; /* in the process's list */
    pthread_t owner, heart;
    bool beating, ending;
    pthread_mutex_t lock;
    pthread_cond_t ended;
    atomic_llong renewed; /* when the last put that succeeded was begun */
    int64_t beat;
    char token[BALE_HIDDEN_NAME], machine[64];
    char key[];
};

static pthread_mutex_t list_lock = PTHREAD_MUTEX_INITIALIZER;
static bale_lease *leases;

static void let_go(void) { pthread_mutex_unlock(&list_lock); }
static void hold_for_fork(void) { pthread_mutex_lock(&list_lock); }

static void start_child(void) {
    leases = NULL;
    let_go();
}

static void watch_forks(void) { pthread_atfork(hold_for_fork, let_go, start_child); }

static void hold(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_forks);
    pthread_mutex_lock(&list_lock);
}

/* What the key shows. Whatever else lies there counts as the lease of a stranger. */
typedef struct holder {
    bale_object object;
    char token[BALE_HIDDEN_NAME], machine[64];
    int64_t pid, beat, seconds;
} holder;

static bale_status look(holder *found, bale_store *store, const char *key, bale_error *error) {
    json_object *text = NULL;
    *found = (holder){.seconds = SECONDS};
    bale_object *object = &found->object;
    bale_status status =
        bale_store_get(object, store, &(bale_request){key, BALE_WHOLE, MAX_TEXT}, error);
    if (status == BALE_OK && object->found &&
        bale_json_parse(&text, object->data, (size_t)object->size, 2, BALE_ERROR_CORRUPT, NULL) ==
            BALE_ERROR_MEMORY)
        status = bale_allocated(false, error);
    bale_free(object->data);
    object->data = NULL;
    const char *token = bale_json_text(text, "token"), *machine = bale_json_text(text, "machine");
    if (token && machine) {
        bale_text_append(found->token, sizeof found->token, "%s", token);
        bale_text_append(found->machine, sizeof found->machine, "%s", machine);
        found->pid = json_object_get_int(bale_json_get(text, "pid"));
        found->beat = json_object_get_int64(bale_json_get(text, "beat"));
        found->seconds = bale_clamp(json_object_get_int(bale_json_get(text, "seconds")), 0, 3600);
    }
    json_object_put(text);
    return status;
}

static bale_status sign(bool *done, bale_lease *self, const bale_object *former, int seconds,
                        bale_error *error) {
    char text[256];
    const int64_t start = bale_os_elapsed();
    const int size = snprintf(
        text, sizeof text,
        "{\"token\": \"%s\", \"machine\": \"%s\", \"pid\": %d, \"beat\": %lld, \"seconds\": %d}\n",
        self->token, self->machine, (int)getpid(), (long long)self->beat++, seconds);
    const bale_put put = {self->key, size, text, .expected = former,
                          .condition = former->found ? BALE_PUT_IF_MATCH : BALE_PUT_IF_ABSENT};
    BALE_TRY(bale_store_put(done, self->store, &put, error));
    if (*done)
        self->renewed = start;
    return BALE_OK;
}

static bale_status lost(const bale_store *store, const char *key, bale_error *error) {
    return BALE_FAIL(error, BALE_ERROR_IO,
                     "another writer has taken over %.800s, since this one was silent for too long",
                     bale_store_path(store, key).text);
}

/* A put whose answer was lost may seem to have failed, so the next look decides. */
static bale_status renew(bale_lease *self, int seconds, bale_error *error) {
    bool done = false;
    for (int tries = 0; !done && tries < 3; tries++) {
        holder found;
        BALE_TRY(look(&found, self->store, self->key, error));
        if (strcmp(found.token, self->token) != 0)
            break;
        BALE_TRY(sign(&done, self, &found.object, seconds, error));
    }
    return done ? BALE_OK : lost(self->store, self->key, error);
}

static void *keep_beating(void *lease) {
    bale_lease *self = lease;
    bale_without_callbacks++;
    pthread_mutex_lock(&self->lock);
    while (!self->ending)
        if (bale_os_wait_steadily(&self->ended, &self->lock, SECONDS / 4) == ETIMEDOUT)
            renew(self, SECONDS, NULL);
    pthread_mutex_unlock(&self->lock);
    return NULL;
}

/* Shortens the lease of a process on this machine that has ended, or has given it up. */
static bale_status judge_neighbour(holder *found, const bale_lease *self, bale_error *error) {
    if (!*self->machine || strcmp(found->machine, self->machine) != 0 || found->pid <= 0)
        return BALE_OK;
    bool alive = found->pid != getpid() && (kill((pid_t)found->pid, 0) == 0 || errno != ESRCH);
    bool mine = false;
    hold();
    for (const bale_lease *other = leases; other; other = other->next) {
        const bool same = strcmp(other->token, found->token) == 0;
        alive |= same;
        mine |= same && pthread_equal(other->owner, self->owner);
    }
    let_go();
    if (!alive)
        found->seconds = bale_min(found->seconds, SECONDS_IF_GONE);
    return bale_io_checked(mine ? EDEADLK : 0, "lock", bale_store_path(self->store, self->key).text,
                           error);
}

static bool has_expired(const holder *found, int64_t since) {
    const int64_t written = found->object.written;
    return bale_os_elapsed() - since >= found->seconds * SECOND ||
           (written && bale_now() - written > (found->seconds + SECONDS_OF_DATES) * SECOND);
}

static bale_status wait_for(bool *inherited, bale_lease *self, bale_error *error) {
    holder found = {0}, before = {0};
    int64_t since = 0;
    for (useconds_t pause = 2000;; pause = (useconds_t)bale_min(pause + pause / 2, 250000)) {
        bool done = false;
        if (!found.object.found || has_expired(&found, since)) {
            *inherited = found.object.found;
            BALE_TRY(sign(&done, self, &found.object, SECONDS, error));
        } else {
            BALE_TRY(bale_context_check_cancel(self->store->context, error));
            usleep(pause / 2 + (useconds_t)(bale_os_elapsed() % pause));
        }
        if (done)
            return BALE_OK;
        BALE_TRY(look(&found, self->store, self->key, error));
        if (strcmp(found.token, self->token) == 0) /* the answer to the put was lost */
            return renew(self, SECONDS, error);
        BALE_TRY(judge_neighbour(&found, self, error));
        if (!since || found.beat != before.beat || strcmp(found.token, before.token) != 0)
            since = bale_os_elapsed();
        before = found;
    }
}

static void destroy(bale_lease *self) {
    hold();
    bale_lease **link = &leases;
    while (*link && *link != self)
        link = &(*link)->next;
    if (*link)
        *link = self->next;
    let_go();
    pthread_cond_destroy(&self->ended);
    bale_free(self);
}

bale_status bale_lease_take(bale_lease **lease, bool *inherited, bale_store *store, const char *key,
                            bale_error *error) {
    bale_lease *self =
        bale_allocate_zeroed(store->context, (int64_t)(sizeof *self + strlen(key) + 1), error);
    if (!self)
        return BALE_ERROR_MEMORY;
    self->store = store;
    self->owner = pthread_self();
    memcpy(self->key, key, strlen(key) + 1);
    bale_hidden_name(self->token, "");
    bale_os_name_machine(self->machine, sizeof self->machine);
    pthread_mutex_init(&self->lock, NULL);
    bale_os_make_steady(&self->ended);
    hold();
    self->next = leases;
    leases = self;
    let_go();
    const bale_status status = wait_for(inherited, self, error);
    if (status != BALE_OK) {
        destroy(self);
        return status;
    }
    self->beating = bale_thread_start(&self->heart, keep_beating, self);
    *lease = self;
    return BALE_OK;
}

static bool is_fresh(const bale_lease *self) {
    return bale_os_elapsed() - self->renewed < SECONDS / 2 * SECOND;
}

bale_status bale_lease_check(bale_lease *self, bale_error *error) {
    if (!self || is_fresh(self))
        return BALE_OK;
    pthread_mutex_lock(&self->lock);
    const bale_status status = is_fresh(self) ? BALE_OK : renew(self, SECONDS, error);
    pthread_mutex_unlock(&self->lock);
    return status;
}

/* If this fails, the lease expires. */
void bale_lease_release(bale_lease *self, bool settled) {
    if (!self)
        return;
    pthread_mutex_lock(&self->lock);
    self->ending = true;
    pthread_cond_signal(&self->ended);
    pthread_mutex_unlock(&self->lock);
    if (self->beating)
        pthread_join(self->heart, NULL);
    bale_without_callbacks++;
    if (!settled || bale_lease_check(self, NULL) != BALE_OK ||
        bale_store_delete(self->store, self->key, NULL) != BALE_OK)
        renew(self, 0, NULL);
    bale_without_callbacks--;
    destroy(self);
}

const char *bale_lease_token(const bale_lease *self) { return self->token; }

bale_status bale_lease_confirm(bale_store *store, const char *key, const char *token,
                               bale_error *error) {
    holder found;
    BALE_TRY(look(&found, store, key, error));
    return found.seconds && strcmp(found.token, token) == 0
               ? BALE_OK
               : BALE_FAIL(error, BALE_ERROR_IO, "the save that held %.800s has ended",
                           bale_store_path(store, key).text);
}
