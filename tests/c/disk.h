/* A disk in memory that knows what is not yet durable, and so what a power loss can leave. */
#ifndef BALE_TESTS_DISK_H
#define BALE_TESTS_DISK_H

#include "support.h"

typedef struct disk disk;

typedef enum loss {
    LOSE_ALL,     /* that is not durable */
    LOSE_NOTHING, /* as when only the process dies */
    LOSE_SOME     /* a random choice of sectors, lengths and changes of names */
} loss;

disk *disk_new(void);
void disk_release(disk *self);

/* Paths start with a slash. It serves one thread. */
bale_io disk_io(disk *self);

/* `watch` is called after each call that changes the disk; null for none. */
void disk_watch(disk *self, void (*watch)(disk *self));

/* Takes what a power loss at this moment would leave of `other`. None of its files may be open. */
void disk_become(disk *self, const disk *other, loss how);

/* The same for two disks with the same names and contents. */
uint64_t disk_print(const disk *self);

int disk_names_in_root(const disk *self);

#endif
