/* What the files of the default I/O table share. */
#ifndef BALE_IO_POSIX_H
#define BALE_IO_POSIX_H

#include "io/path.h"

#include <bale/io.h>
#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <sys/stat.h>

typedef struct bale_posix_file {
    int fd;
    int folder;                    /* where a created file will appear; otherwise -1 */
    char name[NAME_MAX + 1];       /* its name there */
    char hidden[BALE_HIDDEN_NAME]; /* the name that it has meanwhile, if any */

    /* A sync in the background. Asking for write-back alone would leave the disk's own cache for
     * the last sync to flush, which on virtual disks takes as long as all the rest. */
    pthread_mutex_t flush_lock;
    pthread_t flusher;
    pid_t flusher_process;
    bool flushing;
    int flush_failure; /* the system reports a failed write to one sync only */

    /* Set while it is in the list of this process's locks. */
    bool locker_known;
    pthread_t locker;
    uint64_t identity;
    struct bale_posix_file *next_lock;
} bale_posix_file;

static inline int bale_outcome(long result) { return result < 0 ? errno : 0; }

/* Translates the outcome of a stat call. */
int bale_posix_describe(bale_file_state *state, int result, const struct stat *status);

int bale_posix_lock(bale_posix_file *file, const char *path, int flags);
void bale_posix_unlock(bale_posix_file *file);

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
