/* The lock around HDF5, which serves one thread at a time, and the limit on open files.
 *
 * An archive has more files than a process has descriptors, and HDF5 holds megabytes for each. So
 * only those that were used last stay open. The others are opened again for each read. */
#ifndef BALE_FORMAT_NETCDF_HANDLE_H
#define BALE_FORMAT_NETCDF_HANDLE_H

#include "io/file.h"

typedef struct bale_handle bale_handle;
struct bale_handle {
    bale_file *file;
    void (*close)(bale_handle *handle); /* optional: what HDF5 has of it. The lock is held. */
    bool listed;
    bale_handle *newer, *older;
};

/* These two take the lock. The first retains the file, and the second takes a zeroed handle too. */
void bale_handle_start(bale_handle *handle, bale_file *file, void (*close)(bale_handle *handle));
void bale_handle_end(bale_handle *handle);

/* Makes it the one that was used last. The lock is held. */
void bale_handle_use(bale_handle *handle);

/* For calls of HDF5, once that is loaded. Meanwhile it prints no errors. */
void bale_handle_lock(void);
void bale_handle_leave(void);

#endif
