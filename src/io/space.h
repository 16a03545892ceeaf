/* A free-space map for the end of a file, so that bytes which nothing refers to any longer are used
 * again. A transaction that writes one chunk a thousand times then takes the room of two.
 *
 * Room is handed out as extents with reference counts. One thread at a time takes them, and any
 * thread may release one. The map lives only in memory, so it must cover only bytes that no other
 * process reads. A fork makes it start afresh, since the child may read any extent that there is.
 */
#ifndef BALE_IO_SPACE_H
#define BALE_IO_SPACE_H

#include <bale/context.h>
#include <stdatomic.h>

typedef struct bale_extent bale_extent;

/* A zeroed one starts at offset 0. It must outlive its extents. */
typedef struct bale_space {
    int64_t start, end; /* of all that it has handed out */
    int64_t epoch;      /* extents of an earlier one are never used again */
    int64_t forks;
    bale_extent *_Atomic released;
    struct bale_hole {
        int64_t offset, size;
    } * holes; /* in order, and never adjacent */
    int64_t hole_count, cursor;
    int64_t too_large; /* no hole has this size */
} bale_space;

struct bale_extent {
    atomic_long references;
    bale_space *space;
    int64_t offset, size, epoch;
    bale_extent *next; /* among the released */
};

/* Leaves all that lies before `start` alone for good. */
void bale_space_restart(bale_space *space, int64_t start);

bale_status bale_space_take(bale_extent **extent, bale_space *space, bale_context *context,
                            int64_t size, bale_error *error);

/* Both allow null. */
bale_extent *bale_extent_retain(bale_extent *extent);
void bale_extent_release(bale_extent *extent);

void bale_space_free(bale_space *space);

#endif
