/* Writers' locks and readers' pins. Both are flock(2), but for two kinds of file system.
 *
 * On SMB that is mandatory: it fails all I/O through other descriptors, bale's own among them. So a
 * byte far beyond the end is locked instead. Lustre without its `flock` option has no locks at all.
 * So a byte of /dev/null stands in for the file, which serves the processes of one machine.
 *
 * A lock belongs to an open file, which a forked child would share and could keep locked after its
 * parent died. So the process lists its writers' locks, and a child closes its copies. */
#include "io/posix.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

static pthread_mutex_t list_lock = PTHREAD_MUTEX_INITIALIZER;
static bale_posix_file *locks;

static void hold_list(void) { pthread_mutex_lock(&list_lock); }
static void let_list_go(void) { pthread_mutex_unlock(&list_lock); }

static void close_locked(bale_posix_file *file) {
    close(file->fd);
    if (file->stand_in >= 0)
        close(file->stand_in);
    file->fd = file->stand_in = -1;
    file->locker_known = false;
}

static void drop_inherited(void) {
    for (; locks; locks = locks->next_lock)
        close_locked(locks);
    let_list_go();
}

static void watch_forks(void) { pthread_atfork(hold_list, let_list_go, drop_inherited); }

/* Other file systems that a Windows host serves show it only in this way. */
static bool blocks_others(const bale_posix_file *file) {
    char byte;
    const int fd = open(file->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return false;
    const bool blocked = pread(fd, &byte, 1, 0) < 0 && errno == EACCES;
    close(fd);
    return blocked;
}

static int take(bale_posix_file *file, bool alone, bool wait) {
    static _Atomic dev_t mandatory; /* the last device that was found to be so */
    const int type = alone ? F_WRLCK : F_RDLCK;
    struct stat status;
    if (fstat(file->fd, &status) < 0)
        return errno;
    int failure = 0;
    bool by_byte = status.st_dev == mandatory || bale_os_is_on_smb(file->fd);
    if (!by_byte) {
        failure = bale_outcome(flock(file->fd, (alone ? LOCK_EX : LOCK_SH) | (wait ? 0 : LOCK_NB)));
        if (!failure && (by_byte = blocks_others(file))) {
            mandatory = status.st_dev;
            flock(file->fd, LOCK_UN);
        }
    }
    if (by_byte)
        failure = bale_os_lock_byte(file->fd, BALE_FAR_BYTE - 1, type, wait);
    if (!bale_is_unsupported(failure))
        return failure == EACCES ? EWOULDBLOCK : failure;
    if (file->stand_in < 0 && (file->stand_in = open("/dev/null", O_RDWR | O_CLOEXEC)) < 0)
        return errno;
    return bale_os_lock_byte(file->stand_in, (int64_t)(status.st_ino % BALE_FAR_BYTE), type, wait);
}

/* Where no one gets a lock, no writer does, and so readers need none. */
int bale_posix_pin(void *user, void *handle, bool alone) {
    (void)user;
    const int failure = take(handle, alone, false);
    return !alone && (failure == ENOLCK || bale_is_unsupported(failure)) ? 0 : failure;
}

/* Fails with EDEADLK if this thread would wait for itself. */
static int open_listed(bale_posix_file *file, int flags) {
    struct stat status;
    bale_file_state state = {0};
    hold_list();
    file->fd = open(file->path, flags | O_CLOEXEC | O_NONBLOCK, 0666);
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
    close_locked(file);
    let_list_go();
}

int bale_posix_lock(bale_posix_file *file, int flags) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_forks);
    /* While this waits, the holder may put another file in the place of the one it locked. */
    for (;; bale_posix_unlock(file)) {
        bale_file_state state = {0};
        int failure = open_listed(file, flags);
        if (!failure)
            failure = take(file, true, true);
        if (failure)
            return failure;
        if (bale_posix_inspect(NULL, file->path, &state) == 0 && state.identity == file->identity)
            return 0;
    }
}
