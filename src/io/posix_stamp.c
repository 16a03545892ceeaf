/* The default I/O table's stamps.
 *
 * A stamp is the inode's change time, which unlike the modification time no program can set back.
 * It also moves when a file is renamed, linked, removed or given another mode or owner. An open
 * file keeps its stamp through those, since it remembers enough to tell them from a write.
 *
 * Where times are coarse, as on Lustre and FAT, two writes can have the same. There the digits that
 * the time lacks are a hash of the content: of all of a small file, and of samples of a large one.
 */
#include "io/posix.h"

#include "base/util.h"

#define XXH_INLINE_ALL
#include <sched.h>
#include <unistd.h>
#include <xxhash.h>

enum { COARSE = 10 * 1000 * 1000, SAMPLE = 4096, SMALL = 16 * SAMPLE };

int bale_posix_describe(bale_file_state *state, int result, const struct stat *status) {
    if (result < 0)
        return errno;
    *state = (bale_file_state){
        .size = status->st_size,
        .stamp = bale_os_changed(status),
        .identity =
            status->st_ino ^ ((uint64_t)status->st_dev * UINT64_C(0x9E3779B97F4A7C15) >> 32 << 32),
        .names = (int)status->st_nlink,
        .is_folder = S_ISDIR(status->st_mode),
    };
    return 0;
}

static uint64_t sample_of(int fd, const struct stat *status) {
    if (bale_os_changed(status) % COARSE || bale_os_modified(status) % COARSE)
        return 0;
    const int64_t size = status->st_size, step = size <= SMALL ? SAMPLE : (size - SAMPLE) / 2;
    uint64_t hash = 0;
    char piece[SAMPLE];
    for (int64_t at = 0; at < size; at += step)
        hash = XXH3_64bits_withSeed(piece, (size_t)bale_max(pread(fd, piece, SAMPLE, at), 0), hash);
    return hash % COARSE;
}

static bool has_moved(const bale_posix_file *self, const struct stat *now) {
    struct stat named;
    return stat(self->path, &named) < 0 || named.st_ino != now->st_ino;
}

static bool looks_unwritten(const struct stat *then, const struct stat *now) {
    return now->st_size == then->st_size && bale_os_modified(now) == bale_os_modified(then);
}

static bool is_explained(const bale_posix_file *self, const struct stat *now) {
    const struct stat *then = &self->last;
    return bale_os_changed(now) == bale_os_changed(then) || now->st_nlink != then->st_nlink ||
           now->st_mode != then->st_mode || now->st_uid != then->st_uid ||
           now->st_gid != then->st_gid || has_moved(self, now);
}

static int look(bale_file_state *state, bale_posix_file *self, bool excused) {
    struct stat now;
    int result = fstat(self->fd, &now);
    const bool known = self->stamp && result == 0;
    if (known && !excused && looks_unwritten(&self->last, &now) && !is_explained(self, &now)) {
        usleep(1000); /* a rename or a link that is under way sets the time first */
        result = fstat(self->fd, &now);
    }
    const int failure = bale_posix_describe(state, result, &now);
    if (failure)
        return failure;
    const uint64_t sample = sample_of(self->fd, &now);
    if (!known || !looks_unwritten(&self->last, &now) || sample != self->sample ||
        !(excused || is_explained(self, &now))) {
        const uint64_t stamp = state->stamp + sample;
        self->stamp = stamp + (stamp == self->stamp);
    }
    self->last = now;
    self->sample = sample;
    state->stamp = self->stamp;
    return 0;
}

/* The lock holds its holder's process, so a forked child can break one that it inherits. */
static int look_in_turn(bale_file_state *state, bale_posix_file *self, bool excused) {
    const pid_t process = getpid();
    while (atomic_exchange(&self->looker, process) == process)
        sched_yield();
    const int failure = look(state, self, excused);
    self->looker = 0;
    return failure;
}

int bale_posix_state(void *user, void *handle, bale_file_state *state) {
    (void)user;
    return look_in_turn(state, handle, false);
}

void bale_posix_excuse(bale_posix_file *file) { look_in_turn(&(bale_file_state){0}, file, true); }
