#include "store/zip.h"

#include "base/context.h"
#include "base/library.h"
#include "base/memory.h"

#include <zip.h>

#define FUNCTIONS(X)                                                                               \
    X(zip_source_function_create)                                                                  \
    X(zip_source_free)                                                                             \
    X(zip_source_seek_compute_offset)                                                              \
    X(zip_open_from_source)                                                                        \
    X(zip_file_add) X(zip_set_file_compression) X(zip_close) X(zip_discard) X(zip_strerror)

static struct { FUNCTIONS(BALE_SYMBOL_POINTER) } lib;

typedef struct writer {
    bale_file *file, *content; /* the second is that of the entry being written */
    int64_t at, size, content_at, content_size;
    bale_zip_maker *make;
    void *user;
    bale_status status;
    bale_error *error;
} writer;

typedef struct entry {
    writer *writer;
    int64_t index;
} entry;

static zip_int64_t answer(writer *self, bale_status status, zip_int64_t value) {
    self->status = self->status == BALE_OK ? status : self->status;
    return status == BALE_OK ? value : -1;
}

static zip_int64_t serve_any(void *data, zip_source_cmd_t command) {
    if (command == ZIP_SOURCE_ERROR)
        memcpy(data, (int[]){ZIP_ER_INTERNAL, 0}, 2 * sizeof(int));
    return command == ZIP_SOURCE_ERROR  ? 2 * sizeof(int)
           : command == ZIP_SOURCE_STAT ? sizeof(zip_stat_t)
                                        : 0;
}

static zip_int64_t serve_entry(void *user, void *data, zip_uint64_t length,
                               zip_source_cmd_t command) {
    const entry *own = user;
    writer *self = own->writer;
    if (command == ZIP_SOURCE_OPEN) {
        bale_file_release(self->content);
        self->content = NULL;
        self->content_at = 0;
        return answer(
            self,
            self->make(&self->content, &self->content_size, self->user, own->index, self->error),
            0);
    }
    if (command != ZIP_SOURCE_READ)
        return command == ZIP_SOURCE_SUPPORTS ? ZIP_SOURCE_SUPPORTS_READABLE
                                              : serve_any(data, command);
    const int64_t size = bale_min((int64_t)length, self->content_size - self->content_at);
    bale_status status = bale_context_check_cancel(self->file->context, self->error);
    if (status == BALE_OK && size)
        status = bale_file_read(self->content, data, size, self->content_at, self->error);
    self->content_at += size;
    return answer(self, status, size);
}

static zip_int64_t serve_archive(void *user, void *data, zip_uint64_t length,
                                 zip_source_cmd_t command) {
    writer *self = user;
    const int64_t at = self->at;
    switch (command) {
    case ZIP_SOURCE_WRITE:
        self->size = bale_max(self->size, self->at += (int64_t)length);
        return answer(self, bale_file_write(self->file, data, (int64_t)length, at, self->error),
                      (zip_int64_t)length);
    case ZIP_SOURCE_SEEK_WRITE:
        self->at = lib.zip_source_seek_compute_offset((uint64_t)at, (uint64_t)self->size, data,
                                                      length, &(zip_error_t){0});
        return self->at < 0 ? -1 : 0;
    case ZIP_SOURCE_TELL_WRITE:
        return at;
    case ZIP_SOURCE_SUPPORTS:
        return ZIP_SOURCE_SUPPORTS_WRITABLE;
    default:
        return serve_any(data, command);
    }
}

/* The fastest level of deflate gains about as much on numbers as the others do. */
static bool add_entry(zip_t *zip, entry *own, const char *name, bool deflate) {
    zip_source_t *source = lib.zip_source_function_create(serve_entry, own, NULL);
    if (source && lib.zip_file_add(zip, name, source, ZIP_FL_ENC_GUESS) >= 0)
        return lib.zip_set_file_compression(zip, (uint64_t)own->index,
                                            deflate ? ZIP_CM_DEFLATE : ZIP_CM_STORE, deflate) == 0;
    lib.zip_source_free(source);
    return false;
}

bale_status bale_zip_write(bale_file *file, const bale_names *names, bool deflate,
                           bale_zip_maker *make, void *user, bale_error *error) {
    static bale_library library = {BALE_ZIP_LIBRARY, FUNCTIONS(BALE_SYMBOL_NAME), &lib};
    BALE_TRY(bale_library_load(&library, error));
    writer self = {file, .make = make, user, .error = error};
    entry *entries;
    BALE_TRY(BALE_NEW(entries, file->context, names->count, error));
    zip_source_t *source = lib.zip_source_function_create(serve_archive, &self, NULL);
    zip_t *zip = source ? lib.zip_open_from_source(source, ZIP_CREATE | ZIP_TRUNCATE, NULL) : NULL;
    bool done = zip;
    for (int64_t i = 0; done && i < names->count; i++) {
        entries[i] = (entry){&self, i};
        done = add_entry(zip, &entries[i], names->items[i], deflate);
    }
    if (!zip) {
        lib.zip_source_free(source);
        self.status = bale_allocated(false, error);
    } else if (!done || lib.zip_close(zip) < 0) {
        if (self.status == BALE_OK)
            self.status =
                BALE_FAIL(error, BALE_ERROR_IO, "write %s: %s", file->path, lib.zip_strerror(zip));
        lib.zip_discard(zip);
    }
    bale_file_release(self.content);
    bale_free(entries);
    return self.status;
}
