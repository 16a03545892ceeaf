/* A store of the caller's own: bytes by key and range, through callbacks.
 *
 *     bale_mount_store(&mount, context, "store://archive", &callbacks, &error);
 *     bale_save(wind, "store://archive/era.zarr::wind", NULL, &error);  // puts "era.zarr/wind/..."
 *     bale_open(&wind, context, "store://archive/era.zarr::wind", NULL, &error);
 *
 * Every call that takes a URL then takes those below the store's. What follows its slash is the
 * key: a path with slashes, of which no part is empty, "." or "..". */
#ifndef BALE_STORE_H
#define BALE_STORE_H

#include "context.h"

BALE_BEGIN_DECLS

typedef struct bale_mount bale_mount;
typedef struct bale_reply bale_reply; /* takes what a callback has found, until that returns */

typedef enum bale_range_kind {
    BALE_RANGE_ALL,
    BALE_RANGE_FROM, /* `size` bytes from `offset` on. With none, only the object's size is asked */
    BALE_RANGE_LAST  /* the last `size` bytes */
} bale_range_kind;

/* It is cut where the object ends. */
typedef struct bale_byte_range {
    bale_range_kind kind;
    int64_t offset, size;
    uint64_t reserved[2];
} bale_byte_range;

/* An object to put. `bale_upload_read` gives its bytes. */
typedef struct bale_upload {
    const char *key;
    int64_t size;
    /* Only for `put_if`: the version that the key must have, or 0 if it must be absent. */
    uint64_t version;
    uint64_t reserved[4];
} bale_upload;

enum {
    /* Each call waits for a server, so bale has many under way at once. */
    BALE_MOUNT_REMOTE = 1 << 0,
    /* It takes only the keys of Zarr 3, and an array's zarr.json before its chunks. What is put
     * stays hidden from others until its owner commits, as in a session of Icechunk. */
    BALE_MOUNT_SESSION = 1 << 1
};

/* Only `get` is required. They run on any of the context's threads, and on several at once. To
 * fail, one fills `error`, which is never null, and returns its code. bale does not try again. */
typedef struct bale_store_callbacks {
    void *user;
    unsigned flags; /* BALE_MOUNT_... */

    /* Calls `bale_reply_found` and then `bale_reply_bytes`; or neither, if the key is absent. */
    bale_status (*get)(void *user, bale_reply *reply, const char *key, const bale_byte_range *range,
                       bale_error *error);
    /* Calls `bale_reply_name` for each object and folder right under `prefix`, which is empty or
     * ends in a slash. */
    bale_status (*list)(void *user, bale_reply *reply, const char *prefix, bale_error *error);

    /* A store that can be written has both, and `list`. A reader gets all of the old object or all
     * of the new one. Removing a key that is absent is no failure. */
    bale_status (*put)(void *user, const bale_upload *upload, bale_error *error);
    bale_status (*remove)(void *user, const char *key, bale_error *error);
    /* Puts only if the key has the upload's version, in one step; otherwise it clears `*done`. With
     * this, writers cannot overwrite each other unnoticed. It needs versions from `get`. */
    bale_status (*put_if)(void *user, bool *done, const bale_upload *upload, bale_error *error);

    /* Called once nothing uses the store any longer; not if `bale_mount_store` fails. */
    void (*release)(void *user);

    /* As `list`, for the objects at any depth. It spares a call of that for each of them. */
    bale_status (*walk)(void *user, bale_reply *reply, const char *prefix, bale_error *error);
    void *reserved[7]; /* null */
} bale_store_callbacks;

/* `url` is "store://" and a name, which may have slashes. An extension at its end picks the format
 * for saving, as a folder's does. The callbacks are copied. Of several stores with one URL, later
 * calls reach the newest. */
BALE_API BALE_MUST_CHECK bale_status bale_mount_store(bale_mount **mount, bale_context *context,
                                                      const char *url,
                                                      const bale_store_callbacks *callbacks,
                                                      bale_error *error);

/* The store stays at its URL for as long as an array or a group uses it. Null is allowed. */
BALE_API void bale_mount_release(bale_mount *mount);

/* `size` is that of the whole object. `version` differs between two contents of the key, as a
 * generation or a hash does; it is 0 if the store cannot tell. */
BALE_API BALE_MUST_CHECK bale_status bale_reply_found(bale_reply *reply, int64_t size,
                                                      uint64_t version, bale_error *error);

/* Copies the next bytes of the range, which may come in any number of pieces. */
BALE_API BALE_MUST_CHECK bale_status bale_reply_bytes(bale_reply *reply, const void *data,
                                                      size_t size, bale_error *error);

/* The name lacks the prefix, and only for `walk` has slashes. It may repeat. */
BALE_API BALE_MUST_CHECK bale_status bale_reply_name(bale_reply *reply, const char *name,
                                                     bale_error *error);

/* Copies any part of the object, for the callback that was given `upload`. */
BALE_API BALE_MUST_CHECK bale_status bale_upload_read(void *data, const bale_upload *upload,
                                                      int64_t offset, size_t size,
                                                      bale_error *error);

BALE_END_DECLS

#endif
