/* Writers' locks. A lock belongs to an open file, which a forked child would share and could keep
 * locked after its parent died. So the process lists its locks, and a child closes its copies. */
#include "io/posix.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

static pthread_mutex_t list_lock = PTHREAD_MUTEX_INITIALIZER;
static bale_posix_file *locks;

static void hold_list(void) { pthread_mutex_lock(&list_lock); }
static void let_list_go(void) { pthread_mutex_unlock(&list_lock); }

static void drop_inherited(void) {
    for (; locks; locks = locks->next_lock) {
        close(locks->fd);
        locks->fd = -1;
        locks->locker_known = false;
    }
    let_list_go();
}

static void watch_forks(void) { pthread_atfork(hold_list, let_list_go, drop_inherited); }

/* Fails with EDEADLK if this thread would wait for itself. */
static int open_listed(bale_posix_file *file, const char *path, int flags) {
    struct stat status;
    bale_file_state state = {0};
    hold_list();
    file->fd = open(path, flags | O_CLOEXEC | O_NONBLOCK, 0666);
    int failure =
        bale_posix_describe(&state, file->fd < 0 ? -1 : fstat(file->fd, &status), &status);
    for (const bale_posix_file *other = locks; other && !failure; other = other->next_lock)
        if (other->identity == state.identity && pthread_equal(other->locker, pthread_self()))
            failure = EDEADLK;
    if (!failure) {
        file->locker_known = true;
        file->locker = pthread_self();
        file->identity = state.identity;
        file->next_lock = locks;
        locks = file;
    }
    let_list_go();
    return failure;
}

void bale_posix_unlock(bale_posix_file *file) {
    hold_list();
    bale_posix_file **link = &locks;
    while (*link != file)
        link = &(*link)->next_lock;
    *link = file->next_lock;
    flock(file->fd, LOCK_UN);
    close(file->fd);
    file->fd = -1;
    file->locker_known = false;
    let_list_go();
}

int bale_posix_lock(bale_posix_file *file, const char *path, int flags) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_forks);
    /* While this waits, the holder may put another file in the place of the one it locked. */
    for (;; bale_posix_unlock(file)) {
        bale_file_state state = {0};
        int failure = open_listed(file, path, flags);
        if (!failure)
            failure = bale_outcome(flock(file->fd, LOCK_EX));
        if (failure)
            return failure;
        if (bale_posix_inspect(NULL, path, &state) == 0 && state.identity == file->identity)
            return 0;
    }
}
