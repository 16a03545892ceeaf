/* Next fit, with neighbouring holes merged. Releasing only pushes an extent onto a list, so it
 * needs no lock and no memory; the next taker sorts that list into the holes. */
#include "io/space.h"

#include "base/memory.h"

#include <pthread.h>
#include <stdlib.h>

static atomic_llong forks;

static void count_fork(void) { forks++; }
static void watch_forks(void) { pthread_atfork(count_fork, count_fork, count_fork); }

bale_extent *bale_extent_retain(bale_extent *extent) {
    if (extent)
        atomic_fetch_add_explicit(&extent->references, 1, memory_order_relaxed);
    return extent;
}

void bale_extent_release(bale_extent *extent) {
    if (!extent || atomic_fetch_sub(&extent->references, 1) != 1)
        return;
    bale_space *space = extent->space;
    extent->next = space->released;
    while (!atomic_compare_exchange_weak(&space->released, &extent->next, extent))
        ;
}

void bale_space_restart(bale_space *space, int64_t start) {
    space->start = space->end = start;
    space->epoch++;
    space->hole_count = space->cursor = 0;
}

static int compare_holes(const void *a, const void *b) {
    const struct bale_hole *x = a, *y = b;
    return (x->offset > y->offset) - (x->offset < y->offset);
}

static void merge_holes(bale_space *self) {
    qsort(self->holes, (size_t)self->hole_count, sizeof *self->holes, compare_holes);
    int64_t count = 0;
    for (const struct bale_hole *hole = self->holes; hole < self->holes + self->hole_count;
         hole++) {
        if (count && self->holes[count - 1].offset + self->holes[count - 1].size == hole->offset)
            self->holes[count - 1].size += hole->size;
        else if (hole->size)
            self->holes[count++] = *hole;
    }
    self->hole_count = count;
    self->cursor = 0;
    self->too_large = INT64_MAX;
}

/* The list is taken before the forks are counted: what is on it was released before that. */
static bale_status collect(bale_space *self, bale_context *context, bale_error *error) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_forks);
    bale_extent *list = atomic_exchange(&self->released, NULL);
    const int64_t now = forks;
    if (self->forks != now)
        bale_space_restart(self, self->end);
    self->forks = now;
    const int64_t before = self->hole_count;
    bale_status status = BALE_OK;
    for (bale_extent *extent; (extent = list); bale_free(extent)) {
        list = extent->next;
        if (status == BALE_OK && extent->epoch == self->epoch &&
            (status = BALE_RESERVE(self->holes, context, self->hole_count + 1, error)) == BALE_OK)
            self->holes[self->hole_count++] = (struct bale_hole){extent->offset, extent->size};
    }
    if (self->hole_count > before)
        merge_holes(self);
    return status;
}

static int64_t place(bale_space *self, int64_t size) {
    for (int64_t tried = 0; size < self->too_large && tried < self->hole_count; tried++) {
        struct bale_hole *hole = &self->holes[self->cursor];
        if (hole->size >= size) {
            *hole = (struct bale_hole){hole->offset + size, hole->size - size};
            return hole->offset - size;
        }
        self->cursor = (self->cursor + 1) % self->hole_count;
    }
    self->too_large = bale_min(self->too_large, size);
    int64_t offset = self->end;
    struct bale_hole *last = self->hole_count ? &self->holes[self->hole_count - 1] : NULL;
    if (last && last->offset + last->size == self->end) { /* it is too small, but can grow */
        offset = last->offset;
        last->size = 0;
    }
    self->end = bale_size_add(offset, size);
    return offset;
}

bale_status bale_space_take(bale_extent **extent, bale_space *space, bale_context *context,
                            int64_t size, bale_error *error) {
    BALE_TRY(collect(space, context, error));
    BALE_TRY(BALE_NEW(*extent, context, 1, error));
    **extent = (bale_extent){1, space, place(space, size), size, space->epoch};
    return BALE_OK;
}

void bale_space_free(bale_space *space) {
    for (bale_extent *list = space->released, *extent; (extent = list); bale_free(extent))
        list = extent->next;
    bale_free(space->holes);
}
