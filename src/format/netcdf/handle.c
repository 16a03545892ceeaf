#include "format/netcdf/handle.h"

#include "base/library.h"
#include "io/folder.h"
#include "io/object_file.h"

#include <errno.h>
#include <hdf5.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_OPEN = 16 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static bale_handle *newest; /* of those that are open and can be opened again */

#define FUNCTIONS(X) X(H5Eget_auto2) X(H5Eset_auto2)

static struct { FUNCTIONS(BALE_SYMBOL_POINTER) } lib;

/* What this thread had HDF5 do with its errors, which is to print them. */
static H5E_auto2_t printer;
static void *printer_user;

static void hold(void) { pthread_mutex_lock(&lock); }
static void let_go(void) { pthread_mutex_unlock(&lock); }

/* A child shares the position in each file with its parent, so it opens its own. */
static void start_child(void) {
    newest = NULL;
    let_go();
}

static void watch_forks(void) { pthread_atfork(hold, let_go, start_child); }

static void enter(void) {
    hold();
    lib.H5Eget_auto2(H5E_DEFAULT, &printer, &printer_user);
    lib.H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
}

void bale_handle_leave(void) {
    lib.H5Eset_auto2(H5E_DEFAULT, printer, printer_user);
    let_go();
}

static const bale_handle_type *type_of(const bale_handle *self) {
    return (const bale_handle_type *)self->dataset.type;
}

static void unlink_handle(bale_handle *self) {
    *(self->newer ? &self->newer->older : &newest) = self->older;
    if (self->older)
        self->older->newer = self->newer;
}

static void close_handle(bale_handle *self) {
    if (self->process != getpid())
        return;
    type_of(self)->close(self->id);
    self->process = 0;
    if (!self->nameless)
        unlink_handle(self);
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

static bool differs(const bale_handle *self, const bale_file_state *now) {
    return now->size != self->state.size || now->stamp != self->state.stamp;
}

bale_status bale_handle_enter(bale_handle *self, bale_error *error) {
    enter();
    if (self->process == getpid()) {
        if (!self->nameless && self != newest) {
            unlink_handle(self);
            put_first(self);
        }
        return BALE_OK;
    }
    if (self->nameless)
        return BALE_FAIL(error, BALE_ERROR_IO, "%.800s was opened before a fork; open it again",
                         self->path);
    bale_file_state now;
    BALE_TRY(bale_io_checked(BALE_IO(self->dataset.context, inspect, self->path, &now), "open",
                             self->path, error));
    if (now.identity != self->state.identity || differs(self, &now))
        return bale_file_was_changed(self->path, error);
    BALE_TRY(type_of(self)->open(&self->id, self->path, error));
    self->process = getpid();
    put_first(self);
    return BALE_OK;
}

bale_status bale_handle_verify(const bale_handle *self, bale_error *error) {
    bale_file_state now;
    const bool changed = !self->nameless &&
                         BALE_IO(self->dataset.context, inspect, self->path, &now) == 0 &&
                         now.identity == self->state.identity && differs(self, &now);
    return changed ? bale_file_was_changed(self->path, error) : BALE_OK;
}

void bale_handle_destroy(bale_dataset *dataset) {
    enter();
    close_handle((bale_handle *)dataset);
    bale_handle_leave();
}

static bale_status open_first(bale_handle *self, const bale_handle_type *other, const char *path,
                              bale_error *error) {
    BALE_TRY(bale_io_checked(BALE_IO(self->dataset.context, inspect, path, &self->state), "open",
                             path, error));
    enter();
    bale_status status = type_of(self)->open(&self->id, path, error);
    if (status == BALE_ERROR_TYPE && other) {
        self->dataset.type = &other->dataset;
        status = other->open(&self->id, path, error);
    }
    self->process = status == BALE_OK ? getpid() : 0;
    if (status == BALE_OK && !self->nameless)
        put_first(self);
    bale_handle_leave();
    return status;
}

/* The libraries need a name to open, so the copy has one for that moment, in a private folder. */
static bale_status open_copy(bale_handle *self, const bale_handle_type *other, bale_file *remote,
                             bale_error *error) {
    bale_context *context = self->dataset.context;
    bale_path folder;
    BALE_TRY(bale_path_resolve(&folder, context, context->spill ? context->spill : "/var/tmp",
                               "open", error));
    const char *extension = strrchr(remote->path, '.');
    const char *name = extension && strcmp(extension, ".nc") == 0 ? "copy.nc" : "copy";
    const bale_path private = bale_path_hidden(folder.text, ".tmp"),
                    path = bale_path_join(private.text, name);
    bale_file *copy = NULL;
    BALE_TRY(
        bale_io_checked(mkdir(private.text, 0700) < 0 ? errno : 0, "create", private.text, error));
    bale_status status = bale_file_create(&copy, context, path.text, error);
    if (status == BALE_OK)
        status = bale_file_copy(copy, remote, error);
    if (status == BALE_OK)
        status = bale_file_publish(copy, false, false, error);
    if (status == BALE_OK)
        status = open_first(self, other, path.text, error);
    bale_file_release(copy);
    bale_tree_remove(context, private.text, NULL);
    return status;
}

bale_status bale_handle_new(bale_dataset **dataset, const bale_handle_type *type,
                            const bale_handle_type *other, const bale_opening *opening,
                            bale_error *error) {
    static bale_library library = {BALE_HDF5_LIBRARY, FUNCTIONS(BALE_SYMBOL_NAME), &lib,
                                   watch_forks};
    BALE_TRY(bale_library_load(&library, error));
    const char *path = opening->local_path ? opening->local_path : opening->file->path;
    BALE_TRY(bale_dataset_new(dataset, opening->file->context, &type->dataset,
                              sizeof(bale_handle) + strlen(path) + 1, error));
    bale_handle *self = (bale_handle *)*dataset;
    memcpy(self->path, path, strlen(path) + 1);
    self->size = opening->file->state.size;
    self->nameless = !opening->local_path;
    return self->nameless ? open_copy(self, other, opening->file, error)
                          : open_first(self, other, path, error);
}
