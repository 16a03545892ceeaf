#include "format/netcdf/handle.h"

#include "base/library.h"
#include "io/folder.h"
#include "store/object_file.h"

#include <errno.h>
#include <hdf5.h>
#include <sys/file.h>
#include <unistd.h>

enum { MAX_OPEN = 16 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static bale_handle *newest; /* of those that are open and can be opened again */
static bool forked;

#define FUNCTIONS(X) X(H5Eget_auto2) X(H5Eset_auto2) X(H5Fopen) X(H5Fget_vfd_handle) X(H5Fclose)

static struct { FUNCTIONS(BALE_SYMBOL_POINTER) } lib;

/* What this thread had HDF5 do with its errors, which is to print them. */
static H5E_auto2_t printer;
static void *printer_user;

static void hold(void) { pthread_mutex_lock(&lock); }
static void let_go(void) { pthread_mutex_unlock(&lock); }

static void start_child(void) {
    forked = true;
    let_go();
}

static void watch_forks(void) { pthread_atfork(hold, let_go, start_child); }

static const bale_handle_type *type_of(const bale_handle *self) {
    return (const bale_handle_type *)self->dataset.type;
}

static void unlink_handle(bale_handle *self) {
    *(self->newer ? &self->newer->older : &newest) = self->older;
    if (self->older)
        self->older->newer = self->newer;
}

static void close_handle(bale_handle *self) {
    if (!self->process)
        return;
    type_of(self)->close(self->id);
    self->process = 0;
    if (!self->nameless)
        unlink_handle(self);
}

/* A child shares the position in each file with its parent, so it opens its own. */
void bale_handle_lock(void) {
    hold();
    lib.H5Eget_auto2(H5E_DEFAULT, &printer, &printer_user);
    lib.H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
    while (forked && newest)
        close_handle(newest);
    forked = false;
}

void bale_handle_leave(void) {
    lib.H5Eset_auto2(H5E_DEFAULT, printer, printer_user);
    let_go();
}

static void put_first(bale_handle *self) {
    self->newer = NULL;
    self->older = newest;
    if (newest)
        newest->newer = self;
    bale_handle *last = newest = self;
    for (int i = 0; last && i < MAX_OPEN; i++)
        last = last->older;
    if (last)
        close_handle(last);
}

static bool is_same_file(const struct stat *a, const struct stat *b) {
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

static bool is_same_time(struct timespec a, struct timespec b) {
    return a.tv_sec == b.tv_sec && a.tv_nsec == b.tv_nsec;
}

/* `cp -p` can put the old modification time back, but not the time of the inode's last change. That
 * also moves with a new link, mode or owner, which leave the content alone. */
static bool has_same_content(const struct stat *then, const struct stat *now) {
    return now->st_size == then->st_size && is_same_time(now->st_mtim, then->st_mtim) &&
           (is_same_time(now->st_ctim, then->st_ctim) || now->st_nlink != then->st_nlink ||
            now->st_mode != then->st_mode || now->st_uid != then->st_uid ||
            now->st_gid != then->st_gid);
}

/* What is open can still be read once it has lost its name, unless it has to be opened again. */
static bale_status check_unchanged(bale_handle *self, bool reopening, bale_error *error) {
    struct stat now;
    if (self->nameless)
        return BALE_OK;
    const int failure = stat(self->path, &now) < 0 ? errno : 0;
    if (reopening)
        BALE_TRY(bale_io_checked(failure, "open", self->path, error));
    if (failure || !is_same_file(&self->state, &now))
        self->changed |= reopening;
    else if (has_same_content(&self->state, &now))
        self->state = now;
    else
        self->changed = true;
    return self->changed ? bale_file_was_changed(self->path, error) : BALE_OK;
}

/* HDF5 locks a file for as long as it is open, but a writer truncates it before it asks for the
 * lock, and would then fail with nothing left. So the lock only serves to refuse a file that is
 * being written; later changes are noticed. Opening the file once more leads to its descriptor. */
static void unlock_file(const bale_handle *self) {
    enum { READ_ONLY = 0 }; /* HDF5's own name for that calls the library */
    const hid_t file = lib.H5Fopen(self->path, READ_ONLY, H5P_DEFAULT);
    void *descriptor = NULL;
    struct stat found;
    if (file < 0)
        return;
    if (lib.H5Fget_vfd_handle(file, H5P_DEFAULT, &descriptor) >= 0 && descriptor &&
        fstat(*(int *)descriptor, &found) == 0 && is_same_file(&found, &self->state))
        flock(*(int *)descriptor, LOCK_UN);
    lib.H5Fclose(file);
}

static bale_status open_handle(bale_handle *self, const char *path, bale_error *error) {
    BALE_TRY(type_of(self)->open(&self->id, path, error));
    self->process = getpid();
    if (!self->nameless) {
        unlock_file(self);
        put_first(self);
    }
    return BALE_OK;
}

bale_status bale_handle_enter(bale_handle *self, bale_error *error) {
    bale_handle_lock();
    if (self->nameless)
        return self->process == getpid()
                   ? BALE_OK
                   : BALE_FAIL(error, BALE_ERROR_IO,
                               "%.800s was opened before a fork; open it again", self->path);
    BALE_TRY(check_unchanged(self, !self->process, error));
    if (!self->process)
        return open_handle(self, self->path, error);
    unlink_handle(self);
    put_first(self);
    return BALE_OK;
}

bale_status bale_handle_verify(bale_handle *self, bale_error *error) {
    bale_handle_lock();
    const bale_status status = check_unchanged(self, false, error);
    if (self->suspended)
        close_handle(self);
    bale_handle_leave();
    return status;
}

/* From now on it is open only until the end of each pass that reads it. */
static void suspend(void *handle) {
    bale_handle *self = handle;
    bale_handle_lock();
    self->suspended = true;
    close_handle(self);
    bale_handle_leave();
}

static void release(void *handle) { bale_dataset_release(handle); }

void bale_handle_destroy(bale_dataset *dataset) {
    bale_handle_lock();
    close_handle((bale_handle *)dataset);
    bale_handle_leave();
}

/* HDF5 gives all who open an inode what it has cached of it, which may be of an earlier content. */
static void close_others(const bale_handle *self) {
    for (bale_handle *other = newest, *next; other; other = next) {
        next = other->older;
        if (is_same_file(&other->state, &self->state))
            close_handle(other);
    }
}

static bale_status open_first(bale_handle *self, const char *path, bale_error *error) {
    BALE_TRY(bale_io_checked(stat(path, &self->state) < 0 ? errno : 0, "open", path, error));
    bale_handle_lock();
    close_others(self);
    const bale_status status = open_handle(self, path, error);
    bale_handle_leave();
    return status;
}

/* The libraries need a name to open, so the copy has one for that moment, in a private folder. */
static bale_status open_copy(bale_handle *self, bale_file *remote, bale_error *error) {
    bale_context *context = self->dataset.context;
    bale_path folder;
    BALE_TRY(bale_path_resolve(&folder, context, context->spill ? context->spill : "/var/tmp",
                               "open", error));
    const bale_path private = bale_path_hidden(folder.text, ".tmp"),
                    path = bale_path_join(private.text, "copy");
    bale_file *copy = NULL;
    BALE_TRY(
        bale_io_checked(mkdir(private.text, 0700) < 0 ? errno : 0, "create", private.text, error));
    bale_status status = bale_file_create(&copy, context, path.text, error);
    if (status == BALE_OK)
        status = bale_object_file_copy(copy, remote, error);
    if (status == BALE_OK)
        status = bale_file_publish(copy, false, false, error);
    if (status == BALE_OK)
        status = open_first(self, path.text, error);
    bale_file_release(copy);
    bale_tree_remove(context, private.text, NULL);
    return status;
}

bale_status bale_handle_load(bale_error *error) {
    static bale_library library = {BALE_HDF5_LIBRARY, FUNCTIONS(BALE_SYMBOL_NAME), &lib,
                                   watch_forks};
    return bale_library_load(&library, error);
}

bale_status bale_handle_new(bale_dataset **dataset, const bale_handle_type *type,
                            const bale_opening *opening, bale_error *error) {
    BALE_TRY(bale_handle_load(error));
    const char *path = opening->local_path ? opening->local_path : opening->file->path;
    BALE_TRY(bale_dataset_new(dataset, opening->file->context, &type->dataset,
                              sizeof(bale_handle) + strlen(path) + 1, error));
    bale_handle *self = (bale_handle *)*dataset;
    memcpy(self->path, path, strlen(path) + 1);
    self->size = opening->file->state.size;
    self->nameless = !opening->local_path;
    if (self->nameless)
        return open_copy(self, opening->file, error);
    BALE_TRY(open_first(self, path, error));
    return bale_holdings_add(opening->holdings, self->dataset.context,
                             (bale_holding){bale_dataset_retain(*dataset), suspend, release},
                             error);
}
