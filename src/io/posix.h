/* What the files of the default I/O table share. */
#ifndef BALE_IO_POSIX_H
#define BALE_IO_POSIX_H

#include "base/os/os.h"
#include "io/path.h"

#include <bale/io.h>
#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/stat.h>
#include <sys/types.h>

struct bale_posix_file;

/* A thread that waits for the disk on behalf of one file. Closing the file waits for it. */
typedef struct bale_posix_helper {
    pthread_mutex_t lock;
    pthread_t thread;
    pid_t process; /* that has the thread, which the child of a fork does not; or 0 */
    void (*run)(struct bale_posix_file *file);
    struct bale_posix_file *file;
    atomic_bool finished;
} bale_posix_helper;

typedef struct bale_posix_file {
    int fd;
    int stand_in; /* holds its lock where the file system has none; otherwise -1 */

    /* Of a created file, until it is published. */
    int folder;                    /* where it will appear; otherwise -1 */
    const char *name;              /* there; the end of `path` */
    char hidden[BALE_HIDDEN_NAME]; /* the name that it has meanwhile, if any */
    mode_t mode;
    struct stat replaced;

    /* What its stamp was made from. */
    _Atomic pid_t looker;
    struct stat last;
    uint64_t stamp, sample;

    /* A sync in the background. Asking for write-back alone would leave the disk's own cache for
     * the last sync to flush, which on virtual disks takes as long as all the rest. */
    bale_posix_helper flusher;
    int flush_failure; /* the system reports a failed write to one sync only */

    atomic_int misses_left; /* calls for which it is taken not to be in the page cache */
    bale_posix_helper fetcher;
    int64_t last_end;      /* of what was prefetched on request; under the fetcher's lock */
    atomic_llong frontier; /* the end of what the fetcher was last given */

    /* Set while it is in the list of this process's locks. */
    bool locker_known;
    pthread_t locker;
    uint64_t identity;
    struct bale_posix_file *next_lock;

    char path[];
} bale_posix_file;

static inline int bale_require_regular(const struct stat *status) {
    return S_ISREG(status->st_mode) ? 0 : S_ISDIR(status->st_mode) ? EISDIR : ESPIPE;
}

/* posix_stamp.c. The first translates the outcome of a stat call. The last lets the stamp stay
 * through what has just been done to the file's names. */
int bale_posix_describe(bale_file_state *state, int result, const struct stat *status);
int bale_posix_state(void *user, void *handle, bale_file_state *state);
void bale_posix_excuse(bale_posix_file *file);

/* posix_create.c */
int bale_posix_create(bale_posix_file *file, int flags);
int bale_posix_publish(void *user, void *handle, bool replace);
void bale_posix_drop_hidden(bale_posix_file *file);

/* posix_access.c */
int bale_posix_pass_on(int fd, const char *model, bool replaces);
int bale_posix_inherit(void *user, const char *path, const char *model, bool replaces);

/* posix_lock.c. No file reaches the far byte, so even a mandatory lock on it hinders no I/O. */
#define BALE_FAR_BYTE (INT64_MAX - 2)
int bale_posix_lock(bale_posix_file *file, int flags);
void bale_posix_unlock(bale_posix_file *file);
int bale_posix_pin(void *user, void *handle, bool alone);

/* posix.c. The helper's lock is held. Ending tells whether no thread is left. */
bool bale_posix_helper_start(bale_posix_helper *helper, void (*run)(bale_posix_file *),
                             bale_posix_file *file);
bool bale_posix_helper_end(bale_posix_helper *helper, bool wait);

/* posix_prefetch.c */
int bale_posix_prefetch(void *user, void *handle, size_t size, int64_t offset);

/* posix_names.c */
int bale_posix_rename_new(int folder, const char *from, const char *to);
int bale_posix_resolve(void *user, const char *path, char resolved[BALE_MAX_PATH]);
int bale_posix_inspect(void *user, const char *path, bale_file_state *state);
int bale_posix_link(void *user, const char *from, const char *to);
int bale_posix_rename(void *user, const char *from, const char *to, bale_rename_mode mode);
int bale_posix_remove(void *user, const char *path);
int bale_posix_make_folder(void *user, const char *path);
int bale_posix_sync_folder(void *user, const char *path);
int bale_posix_list(void *user, const char *path, bool (*visit)(void *, const char *),
                    void *visitor);

#endif
