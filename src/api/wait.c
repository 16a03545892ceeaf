/* Waiting for a commit. The watching starts before the look that finds nothing new, so no commit
 * can fall between the two. A sleep is cut into slices only to ask whether it is to end. */
#include "api/lineage/lineage.h"
#include "array/repository.h"
#include "base/context.h"
#include "base/os/os.h"
#include "graph/lens.h"
#include "io/file.h"

#include <errno.h>
#include <math.h>
#include <time.h>

enum { SLICE_MILLISECONDS = 100, TICK_NANOSECONDS = 10 * 1000 * 1000 };

typedef struct waiter {
    bale_array *variable;
    const bale_home *home; /* null in memory */
    void *watcher;
    double deadline;
} waiter;

static double now(void) { return (double)bale_os_elapsed() * 1e-9; }

/* It can be changed, but other processes cannot tell when a change is whole. */
static bool is_npy(bale_array *array) {
    bale_info info;
    bale_describe(&info, array);
    return strcmp(info.kind, "npy") == 0;
}

static bale_status check_waitable(bale_array *array, bale_error *error) {
    const bale_home *home = bale_is_variable(array) ? bale_variable_home(array) : NULL;
    if (home && bale_is_url(home->path))
        return BALE_FAIL(error, BALE_ERROR_UNSUPPORTED,
                         "%.800s is on a server, which tells of no commits", home->path);
    const bool changes = home ? (home->repository ? bale_repository_follows(home->repository)
                                                  : home->refresh && *home->path && !is_npy(array))
                              : bale_is_variable(array) && !bale_variable_is_read_only(array);
    if (!changes)
        return BALE_FAIL(error, BALE_ERROR_TYPE,
                         "%.700s gets no commits, as arrays do that are compressed in memory, or "
                         "in a local .bale, .b2nd or Zarr",
                         home ? home->path : "the array");
    if (bale_variable_pending(array) ||
        (home && home->repository && bale_repository_in_transaction(home->repository)))
        return BALE_FAIL(error, BALE_ERROR_VALUE,
                         "no one can commit while this thread has a transaction on the array");
    const bale_io *io = &array->context->io;
    if (home && !(io->watch && io->wait && io->unwatch))
        return BALE_FAIL(error, BALE_ERROR_UNSUPPORTED, "the I/O table cannot watch %.800s",
                         home->path);
    return BALE_OK;
}

static bale_status look(uint64_t *latest, const waiter *self, bale_error *error) {
    bale_state state;
    *latest = bale_variable_commit_count(self->variable) + 1;
    BALE_TRY(bale_stored_state(&state, self->variable, NULL, error));
    if (self->home)
        *latest = bale_commit_name(0, state.version) | 1;
    bale_state_release(state);
    return BALE_OK;
}

static bale_status sleep_a_slice(bool *woken, const waiter *self, uint64_t seen,
                                 bale_error *error) {
    bale_context *context = self->variable->context;
    const int milliseconds =
        (int)ceil(fmax(0, fmin((self->deadline - now()) * 1000, SLICE_MILLISECONDS)));
    if (!self->home) {
        *woken = !bale_variable_sleep(self->variable, seen - 1, milliseconds);
        return BALE_OK;
    }
    const int failure = BALE_IO(context, wait, self->watcher, milliseconds);
    *woken = !failure;
    return bale_io_checked(failure == ETIMEDOUT || failure == EINTR ? 0 : failure, "watch",
                           self->home->path, error);
}

/* Returns once another look is due. */
static bale_status await_change(waiter *self, uint64_t seen, bale_error *error) {
    bale_context *context = self->variable->context;
    if (self->home && !self->watcher)
        return bale_io_checked(BALE_IO(context, watch, self->home->path, &self->watcher), "watch",
                               self->home->path, error);
    for (bool woken = false; !woken && now() < self->deadline && !bale_is_closed(self->variable);) {
        BALE_TRY(sleep_a_slice(&woken, self, seen, error));
        BALE_TRY(bale_context_check_cancel(context, error));
    }
    return BALE_OK;
}

static bale_status await_commit(uint64_t *latest, waiter *self, uint64_t seen, double seconds,
                                bale_error *error) {
    for (;;) {
        const bool late = now() >= self->deadline;
        BALE_TRY(look(latest, self, error));
        if (*latest != seen)
            return BALE_OK;
        if (late)
            return BALE_FAIL(error, BALE_ERROR_TIMEOUT, "no commit came in %g seconds", seconds);
        BALE_TRY(await_change(self, seen, error));
    }
}

bale_status bale_wait(uint64_t *seen, bale_array *array, double seconds, bale_error *error) {
    BALE_REQUIRE(seen, error);
    BALE_REQUIRE(array, error);
    if (!(seconds >= 0))
        return BALE_FAIL(error, BALE_ERROR_VALUE, "wait: the timeout must be 0 or more, not %g",
                         seconds);
    waiter self = {bale_root_of(array), .deadline = now() + seconds};
    uint64_t latest = 0;
    bale_status status = check_waitable(self.variable, error);
    if (status == BALE_OK) {
        self.home = bale_variable_home(self.variable);
        status = await_commit(&latest, &self, *seen, seconds, error);
    }
    if (self.watcher)
        BALE_IO(array->context, unwatch, self.watcher);
    /* A commit in place is named by its time, which a later one shares within a tick of the file
     * system's clock. After that tick, all that has this name is there for the caller to read. */
    if (status == BALE_OK && self.home && self.home->in_place)
        for (struct timespec left = {0, TICK_NANOSECONDS}; nanosleep(&left, &left) < 0;) {
        }
    if (status == BALE_OK)
        *seen = latest;
    return BALE_EXPLAIN(status, error, "wait");
}
