/* Bringing a range of a file into the page cache before it is read.
 *
 * Advice does not wait, but fills the cache with single pages, which cost twice as much to fetch
 * and to read ever after. A fault in a mapping that asks for huge pages brings those, and starts on
 * the next. So a long range is faulted in, by a call that fails where touching it would raise
 * SIGBUS. */
#include "io/posix.h"

#include "base/pool.h"
#include "base/util.h"

#include <fcntl.h>
#include <stdlib.h>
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

/* It holds the file by itself, so it may outlast the descriptor. */
typedef struct mapping {
    char *start;
    size_t size;
} mapping;

static void *fault_in(void *argument) {
    mapping *self = argument;
    bool works = madvise(self->start, self->size, MADV_HUGEPAGE) == 0;
    for (size_t at = 0; works && at < self->size; at += HUGE_PAGE)
        works = madvise(self->start + at, 1, MADV_POPULATE_READ) == 0;
    munmap(self->start, self->size);
    free(self);
    return NULL;
}

static void fetch(int fd, int64_t offset, int64_t end, bool wait) {
    offset -= offset % HUGE_PAGE;
    mapping *map = malloc(sizeof *map);
    pthread_t thread;
    if (!map)
        return;
    map->size = (size_t)(end - offset);
    if ((map->start = mmap(NULL, map->size, PROT_READ, MAP_SHARED, fd, offset)) == MAP_FAILED)
        free(map);
    else if (!wait && bale_thread_start(&thread, fault_in, map))
        pthread_detach(thread);
    else
        fault_in(map);
}

/* Where long ranges follow each other, a thread fetches what lies beyond them. The frontier is how
 * far that has been asked for. */
static void run_ahead(bale_posix_file *self, int64_t offset, int64_t end) {
    const bool in_order = bale_abs(offset - atomic_exchange(&self->last_end, end)) <= HUGE_PAGE;
    long long frontier = self->frontier;
    const int64_t from = frontier > end && frontier <= end + 2 * LEAD ? frontier : end;
    if (in_order && from < end + LEAD &&
        atomic_compare_exchange_strong(&self->frontier, &frontier, from + LEAD))
        fetch(self->fd, from, from + LEAD, false);
}

int bale_posix_prefetch(void *user, void *handle, size_t size, int64_t offset) {
    (void)user;
    bale_posix_file *self = handle;
    const int64_t end = offset + (int64_t)size;
    if (is_cached(self, end - 1))
        return EALREADY;
    if (size >= HUGE_PAGE / 2) {
        run_ahead(self, offset, end);
        fetch(self->fd, offset, end, true);
    }
    int failure = 0;
    for (; !failure && offset < end; offset += MOST_ADVICE)
        failure = posix_fadvise(self->fd, offset, bale_min(end - offset, MOST_ADVICE),
                                POSIX_FADV_WILLNEED);
    return failure;
}
