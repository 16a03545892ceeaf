/* A shared open file, whose failures become errors that name it. */
#ifndef BALE_IO_FILE_H
#define BALE_IO_FILE_H

#include "base/gate.h"
#include "io/path.h"
#include "io/space.h"

typedef struct bale_file {
    atomic_long references;
    bale_context *context;
    const bale_io *io; /* the context's, unless the file is a buffer */
    void *handle;
    bale_file_state state; /* when it was opened or published */
    bool eager;            /* it will be synced, so the disk may as well start early */
    bool remote;           /* each read waits for a server */
    atomic_bool may_grow;  /* while suspended: it is only added to, and its reads are verified */
    uint64_t tag;          /* what the server gave it */
    /* Optional: takes the place of the table's, whose failures cannot say more than an errno. */
    bale_status (*read)(struct bale_file *file, void *data, int64_t size, int64_t offset,
                        bale_error *error);
    uint8_t *kept; /* null, or a copy of `kept_size` bytes from `kept_offset` on */
    int64_t kept_offset, kept_size;
    atomic_llong written;
    bale_space space; /* for what its writers add before they commit */
    bale_gate gate;   /* around `handle`; shut once the file is suspended */
    atomic_bool suspending;
    bale_file_state last, last_named; /* by its handle and by its path, at that moment */
    char path[];
} bale_file;

/* For any table. The handle is still to be set. Null on failure. */
bale_file *bale_file_new(bale_context *context, const bale_io *io, const char *path,
                         bale_error *error);

bale_status bale_file_open(bale_file **file, bale_context *context, const char *path, bool writable,
                           bale_error *error);

/* A file that appears at `path` once it is published. */
bale_status bale_file_create(bale_file **file, bale_context *context, const char *path,
                             bale_error *error);

/* The context's spill folder; or else that of `near`, unless that is null or a URL. */
bale_path bale_scratch_folder(const bale_context *context, const char *near);

/* A file in that folder that is never published. */
bale_status bale_file_create_scratch(bale_file **file, bale_context *context, const char *near,
                                     bale_error *error);

/* With `durable`, the content reaches the disk first and the name after it. */
bale_status bale_file_publish(bale_file *file, bool replace, bool durable, bale_error *error);

bale_file *bale_file_retain(bale_file *file);
void bale_file_release(bale_file *file);

/* Closes the handle, as soon as no call uses it. From then on the file can only be read: each read
 * opens its path, and fails unless that still has the same content; or, with `may_grow`, is still
 * that file. */
void bale_file_suspend(bale_file *file);

/* Reading past the end counts as damage. */
bale_status bale_file_read(bale_file *file, void *data, int64_t size, int64_t offset,
                           bale_error *error);
bale_status bale_file_write(bale_file *file, const void *data, int64_t size, int64_t offset,
                            bale_error *error);
/* The second starts to fetch a range from the disk, and tells whether that was needed and done. */
static inline bool bale_file_prefetches(const bale_file *file) { return file->io->prefetch; }
bool bale_file_prefetch(bale_file *file, int64_t offset, int64_t size);
/* Before the file is shared: reads a range once, and serves later reads within it from memory. */
bale_status bale_file_keep(bale_file *file, int64_t offset, int64_t size, bale_error *error);
/* Copies a range of `source` to the start of `target`. */
bale_status bale_file_copy(bale_file *target, bale_file *source, int64_t offset, int64_t size,
                           bale_error *error);
bale_status bale_file_sync(bale_file *file, bale_error *error);
bale_status bale_file_inspect(bale_file_state *state, bale_file *file, bale_error *error);

/* Commits by writing the first bytes of a file. If that fails, it puts the `old` ones back, as far
 * as the disk still listens. */
bale_status bale_file_switch(bale_file *file, const void *header, const void *old, int64_t size,
                             bool syncs, bale_error *error);

/* Whether a file with that many dead bytes is to be rewritten unasked. */
bool bale_is_wasteful(int64_t dead, int64_t needed, const bale_file_state *file);

/* These return what the I/O table does. */
int bale_file_truncate(bale_file *file, int64_t size);
int bale_file_pin(bale_file *file, bool alone);

/* Fails if something changed the file in place since it was opened. */
bale_status bale_file_check_unchanged(bale_file *file, bale_error *error);
bale_status bale_file_was_changed(const char *path, bale_error *error);

#endif
