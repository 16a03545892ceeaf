/* Every call that differs between operating systems.
 *
 * posix.c has what they share, and a build adds either linux/, for glibc and musl, or macos/. An
 * `int` is 0 or an error number, unless its comment says otherwise. */
#ifndef BALE_BASE_OS_OS_H
#define BALE_BASE_OS_OS_H

#include <errno.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/stat.h>

static inline int bale_outcome(long result) { return result < 0 ? errno : 0; }

/* process.c: the machine, as far as this process may use it. */

int64_t bale_os_cores(void);
int64_t bale_os_memory(void);
int64_t bale_os_cache(int level); /* 2 or 3; not positive if its size is unknown */

/* The same for all processes that see each other's ids. It stays empty if that cannot be told. */
void bale_os_name_machine(char *name, size_t capacity);

/* While `run` runs, the calling thread sees one core, if the system can arrange that. */
void bale_os_on_one_core(void (*run)(void *), void *argument);

/* Gives the system the free parts of malloc's heap. */
void bale_os_trim_heap(void);
void bale_os_prefer_huge_pages(void *mapping, size_t size);

/* Nanoseconds, of a clock that nobody sets and that goes on while the machine sleeps. */
int64_t bale_os_elapsed(void);

/* A condition whose waits do not depend on the time of day. One may fail with ETIMEDOUT. */
void bale_os_make_steady(pthread_cond_t *condition);
int bale_os_wait_steadily(pthread_cond_t *condition, pthread_mutex_t *lock, int seconds);

/* For starting programs. No program inherits the pipe's ends by itself. */
int bale_os_pipe(int ends[2]);
char **bale_os_environment(void);

/* posix.c */

/* With a stack of some megabytes, as the main thread has. */
int bale_os_start_thread(pthread_t *thread, void *(*run)(void *), void *argument);
int bale_os_random(void *bytes, size_t size); /* at most 256 */

/* files.c */

/* An inode's times, in nanoseconds. */
uint64_t bale_os_changed(const struct stat *status);
uint64_t bale_os_modified(const struct stat *status);

/* These return once the disk itself has the data, or the names. */
int bale_os_sync_data(int fd);
int bale_os_sync_folder(int fd);

/* These return a descriptor, or -1. The first is good only for closing. The second is of a new
 * file without a name, which not every system can make. */
int bale_os_open_nothing(void);
int bale_os_open_nameless(int folder, int flags, mode_t mode);

/* Gives such a file a name. Where links are lacking, the second copies it into the file `named`,
 * syncs that, and makes `fd` a descriptor of it. */
int bale_os_link_nameless(int fd, int folder, const char *name);
int bale_os_move_nameless(int fd, int named);

/* Trades two names, or without `exchange` renames only to one that is free. */
int bale_os_rename(int folder, const char *from, const char *to, bool exchange);

/* A lock of fcntl's, which belongs to the open file and not to the process. */
int bale_os_lock_byte(int fd, int64_t byte, int type, bool wait);
bool bale_os_is_on_smb(int fd);

/* The page cache. A file system that cannot tell says that it has the byte. Advice does not wait.
 * Populating does, brings huge pages from `offset`, which starts one, and may do nothing. */
#define BALE_HUGE_PAGE (INT64_C(2) << 20)
bool bale_os_is_cached(int fd, int64_t offset);
int bale_os_advise_reading(int fd, int64_t offset, int64_t size);
void bale_os_populate(int fd, int64_t offset, size_t size);

/* watch.c: the members of `bale_io` that have these names. They ignore `user`. */

int bale_os_watch(void *user, const char *path, void **watcher);
int bale_os_wait(void *user, void *watcher, int milliseconds);
void bale_os_unwatch(void *user, void *watcher);

/* access.c: what an open file takes over from the one at the path `model`. */

typedef struct bale_os_bequest {
    int fd;
    const char *model;
    /* The heir's three bits of a mode, for those of the model. */
    unsigned (*translate)(const struct bale_os_bequest *self, unsigned rights, bool of_group);
    char names[1 << 16];
    _Alignas(4) char value[1 << 16];
} bale_os_bequest;

/* The access list, and between `folders` the default one too. It also takes away a list that the
 * heir has from its folder. `masked` tells whether the group's bits of the mode are now a mask. */
int bale_os_pass_lists(bool *masked, bale_os_bequest *bequest, bool folders);

/* The extended attributes of the user if `of_user`, and otherwise those that control access. The
 * rest, such as capabilities, hashes and layouts, describe the old content. */
int bale_os_pass_attributes(bale_os_bequest *bequest, bool of_user);

/* binding.c: shared libraries. Only one thread at a time may bind them. */

/* The real path of the library or the program that this code is in, in PATH_MAX bytes. */
bool bale_os_own_path(char *path);

/* For a handle of `dlopen` with RTLD_NOW: makes it, and what was loaded along with it, call their
 * own dependencies and no other copies of those.
 *
 * With `apart`, it also makes second instances of HDF5, C-Blosc2, BLAS and LAPACK, if they are
 * among those. These keep state for the whole process. bale's instances share nothing with those
 * that h5py, NumPy or the program use. Where the system forbids code in a file without a name, the
 * first instance has to serve. */
void bale_os_bind_locally(void *handle, bool apart);

/* The same for the shared library that this code is in, if it is in one. */
void bale_os_bind_self(void);

/* `dlsym`, but from the second instance where there is one. */
void *bale_os_bound_symbol(void *handle, const char *name);

/* Makes the library that defines `member` call `replacement` in place of the function `name`. It is
 * for a library that only bale uses. Binding it again may undo this. */
void bale_os_redirect_calls(const void *member, const char *name, const void *replacement);

#endif
