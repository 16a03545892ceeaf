/* The table through which a context reaches files. Replace it to count, fail or redirect I/O. */
#ifndef BALE_IO_H
#define BALE_IO_H

#include "common.h"

BALE_BEGIN_DECLS

#define BALE_MAX_PATH 4096

typedef struct bale_file_state {
    int64_t size;
    uint64_t stamp; /* changes when the content does: the time of that, say */
    /* Differs between files that exist at the same time: an inode, say. Its low 32 bits should be
     * the same on every machine that sees the file. */
    uint64_t identity;
    int names; /* how many paths lead to it */
    bool is_folder;
    uint64_t reserved[2];
} bale_file_state;

typedef enum bale_rename_mode {
    BALE_RENAME_NEW, /* fails with EEXIST if the new name is taken */
    BALE_RENAME_REPLACE,
    BALE_RENAME_EXCHANGE /* both exist, and trade names */
} bale_rename_mode;

/* Each function returns 0 or an errno value, and may be called from several threads at once.
 * `file` is whatever `open`, `create` or `lock` gave. A change of names is atomic, and durable
 * after `sync_folder`. A file or folder whose name starts with ".bale-" and has ".tmp" in it should
 * be made for its owner alone. Where `link`, an exchange or the renaming of a folder fails with
 * ENOTSUP, bale does without. */
typedef struct bale_io {
    void *user;

    int (*open)(void *user, const char *path, bool writable, void **file);
    /* Creates an empty file that `publish` can later name `path`. Until then no one else sees it,
     * and closing it discards it. It takes after a file that it will replace. */
    int (*create)(void *user, const char *path, void **file);
    /* Fails with EEXIST if the name is taken, unless `replace` is set. */
    int (*publish)(void *user, void *file, bool replace);
    /* Transfer all `size` bytes or fail. Reading past the end fails with ENODATA. */
    int (*read)(void *user, void *file, void *data, size_t size, int64_t offset);
    int (*write)(void *user, void *file, const void *data, size_t size, int64_t offset);
    int (*truncate)(void *user, void *file, int64_t size);
    /* Makes earlier writes durable. Without `wait` it is only a hint to start on that. */
    int (*sync)(void *user, void *file, bool wait);
    int (*state)(void *user, void *file, bale_file_state *state);
    void (*close)(void *user, void *file);

    /* Waits until no one else has the lock on the file that is at `path` by then, and holds it
     * until `close`. It may fail with EINTR to be called again. */
    int (*lock)(void *user, const char *path, bool create, void **file);
    /* Marks an open file as in use until `close`: by many, or `alone`. It never waits, but fails
     * with EWOULDBLOCK. */
    int (*pin)(void *user, void *file, bool alone);

    /* The path without symbolic links or a dependence on the working folder. It need not exist. */
    int (*resolve)(void *user, const char *path, char resolved[BALE_MAX_PATH]);
    int (*inspect)(void *user, const char *path, bale_file_state *state);
    int (*link)(void *user, const char *from, const char *to);
    int (*rename)(void *user, const char *from, const char *to, bale_rename_mode mode);
    int (*remove)(void *user, const char *path); /* a file, or an empty folder */
    int (*make_folder)(void *user, const char *path);
    int (*sync_folder)(void *user, const char *path);
    /* Calls `visit` for each name in a folder, until that returns false. */
    int (*list)(void *user, const char *path, bool (*visit)(void *visitor, const char *name),
                void *visitor);

    /* Optional. Gives the file or folder at `path` the owner, group and permissions of `model`, as
     * far as that is allowed; if it `replaces` that, also its extended attributes. */
    int (*inherit)(void *user, const char *path, const char *model, bool replaces);

    /* Optional. A hint that a range will soon be read. It may fail, as with EALREADY if the range
     * is at hand, and is then called less often. */
    int (*prefetch)(void *user, void *file, size_t size, int64_t offset);

    /* Optional, all three or none. From `watch` on, a watcher notes when the file at `path` is
     * written or replaced, or the names in the folder there change. `wait` takes what it has noted,
     * or sleeps until there is something. It fails with ETIMEDOUT, or with EINTR for a signal. */
    int (*watch)(void *user, const char *path, void **watcher);
    int (*wait)(void *user, void *watcher, int milliseconds);
    void (*unwatch)(void *user, void *watcher);

    void *reserved[11]; /* null */
} bale_io;

/* The operating system's files. A replacement can forward to it. */
BALE_API const bale_io *bale_default_io(void);

BALE_END_DECLS

#endif
