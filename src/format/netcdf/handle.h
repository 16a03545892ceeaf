/* A file that one of the two libraries has open, or opens again when it is needed: only so many are
 * open at a time. Neither library serves two threads at once, and one calls the other, so one lock
 * guards all calls of both. */
#ifndef BALE_FORMAT_NETCDF_HANDLE_H
#define BALE_FORMAT_NETCDF_HANDLE_H

#include "format/dataset.h"

#include <sys/stat.h>

typedef struct bale_handle_type {
    bale_dataset_type dataset; /* whose `destroy` is `bale_handle_destroy` */
    /* The lock is held for these. */
    bale_status (*open)(int64_t *id, const char *path, bale_error *error);
    void (*close)(int64_t id);
} bale_handle_type;

typedef struct bale_handle bale_handle;
struct bale_handle {
    bale_dataset dataset;
    int64_t id, size;
    /* The rest belongs to handle.c. */
    pid_t process; /* that has it open; 0 for none */
    bool nameless; /* a copy of a remote file, which cannot be opened again */
    bool changed;  /* by another program, so that it is of no more use */
    bool suspended;
    struct stat state;
    bale_handle *newer, *older;
    char path[];
};

/* A file on a server is fetched whole. */
bale_status bale_handle_new(bale_dataset **dataset, const bale_handle_type *type,
                            const bale_opening *opening, bale_error *error);
void bale_handle_destroy(bale_dataset *dataset);

/* Takes the lock and makes `id` valid, unless the file has changed. Leave even if it fails. */
bale_status bale_handle_enter(bale_handle *handle, bale_error *error);
void bale_handle_leave(void);

/* For calls that need no handle: the second takes the lock, once the first has succeeded. */
bale_status bale_handle_load(bale_error *error);
void bale_handle_lock(void);

/* Fails if the file was changed in place. */
bale_status bale_handle_verify(bale_handle *handle, bale_error *error);

#endif
