/* The table through which a context reaches files. Replace it to count, fail or redirect I/O. */
#ifndef BALE_IO_H
#define BALE_IO_H

#include "common.h"

BALE_BEGIN_DECLS

typedef struct bale_file_state {
    int64_t size;
    uint64_t stamp; /* changes when the content does: a modification time, say */
} bale_file_state;

/* Each function returns 0 or an errno value, and may be called from several threads at once.
 * `file` is whatever `open` or `create` gave. */
typedef struct bale_io {
    void *user;
    /* Opens an existing file for reading. */
    int (*open)(void *user, const char *path, void **file);
    /* Creates an empty file that `publish` can later name `path`. Until then no one else sees it,
     * and closing it discards it. */
    int (*create)(void *user, const char *path, void **file);
    /* Gives a created file its name, atomically and durably. Fails with EEXIST if the name is
     * taken, unless `replace` is set. */
    int (*publish)(void *user, void *file, bool replace);
    /* Transfer all `size` bytes or fail. Reading past the end fails with ENODATA. */
    int (*read)(void *user, void *file, void *data, size_t size, int64_t offset);
    int (*write)(void *user, void *file, const void *data, size_t size, int64_t offset);
    /* Makes earlier writes durable. Without `wait` it is only a hint to start on that. */
    int (*sync)(void *user, void *file, bool wait);
    int (*state)(void *user, void *file, bale_file_state *state);
    void (*close)(void *user, void *file);
    void *reserved[16]; /* null */
} bale_io;

/* The operating system's files. A replacement can forward to it. */
BALE_API const bale_io *bale_default_io(void);

BALE_END_DECLS

#endif
