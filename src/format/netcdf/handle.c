#include "format/netcdf/handle.h"

#include "format/netcdf/hdf5/library.h"

#include <pthread.h>

enum { MAX_OPEN = 16 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static bale_handle *newest;

/* What this thread had HDF5 do with its errors, which is to print them. */
static H5E_auto2_t printer;
static void *printer_user;

static _Thread_local int fork_handlers; /* that have run before this fork, and not yet after it */

static void before_fork(void) {
    if (fork_handlers++ == 0)
        pthread_mutex_lock(&lock);
}

static void after_fork(void) {
    if (--fork_handlers == 0)
        pthread_mutex_unlock(&lock);
}

static void watch_forks(void) { pthread_atfork(before_fork, after_fork, after_fork); }

/* Requests to a server are made under this lock, so a fork must take it before their client's. It
 * takes the last that was registered first, hence the second time. */
static void hold(bool remote) {
    static pthread_once_t once[2] = {PTHREAD_ONCE_INIT, PTHREAD_ONCE_INIT};
    pthread_once(&once[remote], watch_forks);
    pthread_mutex_lock(&lock);
}

void bale_handle_lock(void) {
    hold(false);
    bale_h5.H5Eget_auto2(H5E_DEFAULT, &printer, &printer_user);
    bale_h5.H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
}

void bale_handle_leave(void) {
    bale_h5.H5Eset_auto2(H5E_DEFAULT, printer, printer_user);
    pthread_mutex_unlock(&lock);
}

static void unlist(bale_handle *self) {
    if (!self->listed)
        return;
    *(self->newer ? &self->newer->older : &newest) = self->older;
    if (self->older)
        self->older->newer = self->newer;
    self->listed = false;
}

static void close_handle(bale_handle *self) {
    unlist(self);
    if (self->close)
        self->close(self);
}

void bale_handle_use(bale_handle *self) {
    unlist(self);
    self->listed = true;
    self->newer = NULL;
    self->older = newest;
    if (newest)
        newest->newer = self;
    bale_handle *last = newest = self;
    for (int i = 0; last && i < MAX_OPEN; i++)
        last = last->older;
    if (last) {
        close_handle(last);
        bale_file_suspend(last->file);
    }
}

void bale_handle_start(bale_handle *self, bale_file *file, void (*close)(bale_handle *handle)) {
    *self = (bale_handle){bale_file_retain(file), close};
    hold(file->remote);
    bale_handle_use(self);
    pthread_mutex_unlock(&lock);
}

void bale_handle_end(bale_handle *self) {
    hold(false);
    close_handle(self);
    pthread_mutex_unlock(&lock);
    bale_file_release(self->file);
}
