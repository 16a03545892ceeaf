/* Bytes by key and range: in a folder, in a zip file, or on a server. A format that goes through
 * this does not know which. Any number of threads may use one at once.
 *
 * A key is a path with slashes, such as "wind/c/0/1". A put is atomic: a reader gets all of the old
 * object or all of the new one. Nothing here makes several puts atomic; that is up to the format.
 */
#ifndef BALE_STORE_STORE_H
#define BALE_STORE_STORE_H

#include "base/names.h"
#include "io/file.h"

#include <bale/file.h>

/* In place of an offset: the last `size` bytes; or all of them, of which there may be `size`. */
enum { BALE_TAIL = -1, BALE_WHOLE = -2 };

typedef struct bale_request {
    const char *key;
    /* A range is cut where the object ends. A server may refuse one that starts beyond that. */
    int64_t offset, size;
    /* The bytes go to one of these if it is set, and otherwise to the object's `data`. */
    void *into;
    bale_file *file;
    int64_t file_offset;
} bale_request;

/* What a request found. A zeroed one is ready, and can serve many requests; free its `data`. */
typedef struct bale_object {
    uint8_t *data;
    int64_t size, total; /* of the range, and of the object */
    uint64_t tag;        /* differs between two contents of a key; 0 if that cannot be told */
    int64_t written;     /* no later than it was, on the clock of `bale_now`; 0 if unknown */
    bool found;
    bool sequential; /* a range costs as much as everything up to its end */
    /* Only from a server. */
    bool weak;        /* two contents may have the same tag */
    int64_t modified; /* the date that it gives, in seconds; 0 for none */
    char etag[72];    /* for a conditional put; empty if it is weak or too long */
    /* The ids of the last puts of the key, newest first, as far as they were conditional. */
    uint64_t puts[4];
    bool settled; /* it has surely not been written since the store was opened */
} bale_object;

typedef enum bale_verdict { BALE_NEVER_READ, BALE_UNCHANGED, BALE_CHANGED } bale_verdict;

typedef enum bale_condition {
    BALE_PUT_ALWAYS,
    BALE_PUT_IF_ABSENT, /* HTTP's "If-None-Match: *" */
    BALE_PUT_IF_MATCH   /* its "If-Match": the key still has what a get found */
} bale_condition;

/* What survives a power failure once a put has returned. */
typedef enum bale_durability {
    BALE_SYNC_NOTHING,
    BALE_SYNC_BYTES, /* if the key survives, so do they: for many puts and then one sync */
    BALE_SYNC_ALL
} bale_durability;

typedef struct bale_put {
    const char *key;
    int64_t size;
    /* The bytes come from `file` if that is set, and otherwise from `data`. */
    const void *data;
    bale_file *file;
    int64_t file_offset;
    bale_durability durability;
    bale_condition condition;
    const bale_object *expected; /* for BALE_PUT_IF_MATCH */
} bale_put;

/* How many requests to keep under way at a server. */
enum { BALE_STORE_REQUESTS = 64 };

/* What a type of store can do besides `get`. */
enum {
    BALE_STORE_LISTS = 1 << 0,
    BALE_STORE_WRITES = 1 << 1,     /* put and delete */
    BALE_STORE_CONDITIONS = 1 << 2, /* of several conditional puts of one key, one wins */
    BALE_STORE_RECHECKS = 1 << 3,
    /* It takes only the keys of Zarr 3, and an array's zarr.json before its chunks. No one else
     * sees a put until the store's owner commits, so a writer needs neither locks nor a log. */
    BALE_STORE_SESSION = 1 << 8,
    /* Its keys are paths of the I/O table, so it also has locks, renames and times of folders. */
    BALE_STORE_PATHS = 1 << 4
};

typedef struct bale_store bale_store;

/* The functions are called only with valid keys, and only if `can` has their flag. */
typedef struct bale_store_type {
    const char *name;       /* for messages */
    const char *schemes[3]; /* of its URLs, and then null */
    unsigned can;
    /* What `location`, a path or a URL, names itself has the empty key. `options` may be null. */
    bale_status (*open)(bale_store **store, bale_context *context, const char *location,
                        const bale_remote_options *options, bale_error *error);
    bale_status (*get)(bale_object *object, bale_store *store, const bale_request *request,
                       bale_error *error);
    /* Adds the names that lie right under `prefix`, which is empty or ends in a slash. */
    bale_status (*list)(bale_names *names, bale_store *store, const char *prefix,
                        bale_error *error);
    /* Optional: adds all keys below `prefix`, at any depth and less the prefix. */
    bale_status (*walk)(bale_names *keys, bale_store *store, const char *prefix, bale_error *error);
    /* Clears `*done` if the condition does not hold. */
    bale_status (*put)(bool *done, bale_store *store, const bale_put *put, bale_error *error);
    bale_status (*delete)(bale_store *store, const char *key, bale_error *error);
    /* For servers: asks again whether a key is what it was when this store first read it. */
    bale_status (*recheck)(bale_verdict *verdict, bale_store *store, const char *key,
                           bale_error *error);
    void (*destroy)(bale_store *store); /* optional */
    /* Optional: how much of a URL names the top of its store, if that is more than the host. */
    size_t (*top)(bale_context *context, const char *url);
} bale_store_type;

/* All types that this build has, and then null. */
extern const bale_store_type *const bale_store_types[];

/* The first member of each type's own struct. */
struct bale_store {
    atomic_long references;
    bale_context *context;
    const bale_store_type *type;
    char *name;               /* for messages, so without credentials; a folder's is its path */
    bool remote;              /* each request waits for a server */
    atomic_bool undated;      /* its server has shown that it cannot tell an object's age */
    atomic_llong survey_debt; /* until when its arrays pay for having looked at all their chunks */
};

/* `size` zeroed bytes that start with a store, which keeps the context alive. Null on failure. */
void *bale_store_new(bale_context *context, const bale_store_type *type, size_t size,
                     const char *name, bale_error *error);
bale_store *bale_store_retain(bale_store *store);
void bale_store_release(bale_store *store);

static inline bool bale_store_can(const bale_store *store, unsigned flags) {
    return (store->type->can & flags) == flags;
}

/* `path` may also be a file, whose key is then the empty one. */
bale_status bale_store_of_folder(bale_store **store, bale_context *context, const char *path,
                                 bale_error *error);

/* Null if no type has the URL's scheme. */
const bale_store_type *bale_store_type_of(const char *url);

/* The store of a URL, by its scheme, or of a local folder. `options` may be null. */
bale_status bale_store_open(bale_store **store, bale_context *context, const char *location,
                            const bale_remote_options *options, bale_error *error);

/* A key that is absent is no failure, and nothing else counts as absent. A key that could lead out
 * of the store is refused. */
bale_status bale_store_get(bale_object *object, bale_store *store, const bale_request *request,
                           bale_error *error);
bale_status bale_store_list(bale_names *names, bale_store *store, const char *prefix,
                            bale_error *error);

/* If the condition does not hold, nothing changes and `*done` is false; or, if `done` is null, the
 * call fails. After a failure on a server, the key may have either content. */
bale_status bale_store_put(bool *done, bale_store *store, const bale_put *put, bale_error *error);

/* A key that is absent is no failure. */
bale_status bale_store_delete(bale_store *store, const char *key, bale_error *error);

/* The same for `prefix` joined with each name, many at once. */
bale_status bale_store_delete_all(bale_store *store, const char *prefix, const bale_names *names,
                                  bale_error *error);

/* Calls `step` for each index below `count`, on up to `threads` threads, until one fails. */
typedef bale_status bale_store_step(void *user, int64_t index, bale_error *error);
bale_status bale_store_each(bale_store *store, int64_t count, int threads, bale_store_step *step,
                            void *user, bale_error *error);

/* Where a key lies: for messages, and in a folder its path. */
bale_path bale_store_path(const bale_store *store, const char *key);

bale_status bale_key_check(const char *key, bale_error *error);

/* Nanoseconds since 1970. */
int64_t bale_now(void);

/* For the types. Sets the object's `size` from its `total`, and gives where the range starts. */
bale_status bale_object_locate(int64_t *offset, bale_object *object, const bale_request *request,
                               bale_error *error);

/* Also for the types: fills the located range by calls of `read`, each for the bytes that follow.
 */
typedef bale_status bale_next_bytes(void *source, void *data, int64_t size, bale_error *error);
bale_status bale_object_fill(bale_object *object, const bale_request *request,
                             bale_context *context, bale_next_bytes *read, void *source,
                             bale_error *error);

/* A whole request, served from `total` bytes of a file. It leaves `tag` and `written` alone. */
bale_status bale_object_read(bale_object *object, const bale_request *request, bale_file *file,
                             int64_t start, int64_t total, bale_error *error);

#endif
