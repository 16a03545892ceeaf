/* Bringing a range of a file into the page cache before it is read.
 *
 * Advice does not wait, but fills the cache with single pages, which cost twice as much to fetch
 * and to read ever after. A fault in a mapping that asks for huge pages brings those, and starts on
 * the next. So a long range is faulted in, by a call that fails where touching it would raise
 * SIGBUS. */
#include "io/posix.h"

#include "base/util.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/uio.h>

#ifndef MADV_POPULATE_READ
#define MADV_POPULATE_READ 22 /* since Linux 5.14 */
#endif

#define HUGE_PAGE (2 * BALE_MIB)
#define LEAD (8 * BALE_MIB)
#define MOST_ADVICE (256 * BALE_KIB) /* Linux ignores what exceeds the device's largest request */

enum { CALLS_PER_MISS = 64 };

/* A read that may not wait tells. It also fetches a single page, so a miss stands for a while.
 * What lies before the frontier says nothing of the rest. */
static bool is_cached(bale_posix_file *self, int64_t offset) {
    if (self->misses_left > 0) {
        self->misses_left--;
        return false;
    }
    if (self->frontier > offset && self->frontier <= offset + 2 * LEAD)
        offset = self->frontier + 2 * HUGE_PAGE;
    if (preadv2(self->fd, &(struct iovec){&(char){0}, 1}, 1, offset, RWF_NOWAIT) >= 0 ||
        errno != EAGAIN) /* a file system that cannot tell is left to its own read-ahead */
        return true;
    self->misses_left = CALLS_PER_MISS;
    return false;
}

/* The child of a fork must not inherit the mapping, which would keep the file for ever. */
static void fault_in(int fd, int64_t offset, int64_t end) {
    offset -= offset % HUGE_PAGE;
    const size_t size = (size_t)(end - offset);
    char *map = mmap(NULL, size, PROT_READ, MAP_SHARED, fd, offset);
    if (map == MAP_FAILED)
        return;
    bool works = madvise(map, size, MADV_DONTFORK) == 0 && madvise(map, size, MADV_HUGEPAGE) == 0;
    for (size_t at = 0; works && at < size; at += HUGE_PAGE)
        works = madvise(map + at, 1, MADV_POPULATE_READ) == 0;
    munmap(map, size);
}

static void *fetch_to_frontier(void *argument) {
    const bale_posix_file *self = argument;
    fault_in(self->fd, self->frontier - LEAD, self->frontier);
    return NULL;
}

/* Where long ranges follow each other, the file's fetcher brings what lies beyond them. Nobody
 * waits for the lock, so it does no harm if a fork leaves that held. */
static void run_ahead(bale_posix_file *self, int64_t offset, int64_t end) {
    if (pthread_mutex_trylock(&self->fetcher.lock) != 0)
        return;
    const int64_t frontier = self->frontier,
                  from = frontier > end && frontier <= end + 2 * LEAD ? frontier : end;
    if (bale_abs(offset - self->last_end) <= HUGE_PAGE && from < end + LEAD &&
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
    if (size >= HUGE_PAGE / 2) {
        run_ahead(self, offset, end);
        fault_in(self->fd, offset, end);
    }
    int failure = 0;
    for (; !failure && offset < end; offset += MOST_ADVICE)
        failure = posix_fadvise(self->fd, offset, bale_min(end - offset, MOST_ADVICE),
                                POSIX_FADV_WILLNEED);
    return failure;
}
