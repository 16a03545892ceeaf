/* Bringing a range of a file into the page cache before it is read.
 *
 * Advice does not wait, but fills the cache with single pages, which cost twice as much to fetch
 * and to read ever after. So a long range is first populated with huge pages. */
#include "io/posix.h"

#include "base/util.h"

#define LEAD (8 * BALE_MIB)

enum { CALLS_PER_MISS = 64 };

/* Asking may fetch a single page, so a miss stands for a while.
 * What lies before the frontier says nothing of the rest. */
static bool is_cached(bale_posix_file *self, int64_t offset) {
    if (self->misses_left > 0) {
        self->misses_left--;
        return false;
    }
    if (self->frontier > offset && self->frontier <= offset + 2 * LEAD)
        offset = self->frontier + 2 * BALE_HUGE_PAGE;
    if (bale_os_is_cached(self->fd, offset)) /* or cannot tell, and is left to its read-ahead */
        return true;
    self->misses_left = CALLS_PER_MISS;
    return false;
}

static void populate(int fd, int64_t offset, int64_t end) {
    offset -= offset % BALE_HUGE_PAGE;
    bale_os_populate(fd, offset, (size_t)(end - offset));
}

static void fetch_to_frontier(bale_posix_file *self) {
    populate(self->fd, self->frontier - LEAD, self->frontier);
}

/* Where long ranges follow each other, the file's fetcher brings what lies beyond them. Nobody
 * waits for the lock, so it does no harm if a fork leaves that held. */
static void run_ahead(bale_posix_file *self, int64_t offset, int64_t end) {
    if (pthread_mutex_trylock(&self->fetcher.lock) != 0)
        return;
    const int64_t frontier = self->frontier,
                  from = frontier > end && frontier <= end + 2 * LEAD ? frontier : end;
    if (bale_abs(offset - self->last_end) <= BALE_HUGE_PAGE && from < end + LEAD &&
        bale_posix_helper_end(&self->fetcher, false)) {
        self->frontier = from + LEAD;
        if (!bale_posix_helper_start(&self->fetcher, fetch_to_frontier, self))
            self->frontier = frontier;
    }
    self->last_end = end;
    pthread_mutex_unlock(&self->fetcher.lock);
}

int bale_posix_prefetch(void *user, void *handle, size_t size, int64_t offset) {
    (void)user;
    bale_posix_file *self = handle;
    const int64_t end = offset + (int64_t)size;
    if (is_cached(self, end - 1))
        return EALREADY;
    if (size >= BALE_HUGE_PAGE / 2) {
        run_ahead(self, offset, end);
        populate(self->fd, offset, end);
    }
    return bale_os_advise_reading(self->fd, offset, (int64_t)size);
}
