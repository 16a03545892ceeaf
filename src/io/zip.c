#include "io/zip.h"

#include "base/library.h"
#include "base/memory.h"

#include <stdio.h>
#include <zip.h>

/* clang-format off */
#define FUNCTIONS(X)                                                                               \
    X(zip_source_function_create) X(zip_source_free) X(zip_source_seek_compute_offset)             \
    X(zip_open_from_source) X(zip_discard) X(zip_get_num_entries) X(zip_get_name)                  \
    X(zip_name_locate) X(zip_stat_index) X(zip_fopen_index) X(zip_fseek) X(zip_fread)              \
    X(zip_fclose) X(zip_get_error) X(zip_file_get_error) X(zip_error_strerror) X(zip_error_fini)
/* clang-format on */

static struct { FUNCTIONS(BALE_SYMBOL_POINTER) } lib;

enum { LEAST_AHEAD = 128, MOST_AHEAD = 256 * 1024 };

/* The lock guards all that follows it: libzip serves one thread at a time. */
typedef struct archive {
    bale_keystore store;
    bale_file *file;
    pthread_mutex_t lock;
    zip_t *zip;
    int64_t at;
    bale_error failure; /* of the file, if its code is set */
    /* libzip reads in small pieces, so this reads ahead, and the further the longer that pays. */
    uint8_t *ahead;
    int64_t ahead_at, ahead_size;
} archive;

static bale_status read_file(archive *self, uint8_t *data, int64_t size) {
    const int64_t skip = self->at - self->ahead_at;
    const bool follows = skip >= 0 && skip <= self->ahead_size;
    if (!follows || skip + size > self->ahead_size) {
        const int64_t wanted = bale_min(
            follows ? bale_clamp(2 * self->ahead_size, LEAST_AHEAD, MOST_AHEAD) : LEAST_AHEAD,
            self->file->state.size - self->at);
        if (size >= 16 * BALE_KIB)
            return bale_file_read(self->file, data, size, self->at, &self->failure);
        const int64_t length = bale_max(wanted, size);
        self->ahead_size = 0;
        BALE_TRY(bale_grow(&self->ahead, self->store.context, length, &self->failure));
        BALE_TRY(bale_file_read(self->file, self->ahead, length, self->at, &self->failure));
        self->ahead_at = self->at;
        self->ahead_size = length;
    }
    memcpy(data, self->ahead + (self->at - self->ahead_at), (size_t)size);
    return BALE_OK;
}

static zip_int64_t serve(void *user, void *data, zip_uint64_t length, zip_source_cmd_t command) {
    archive *self = user;
    const int64_t total = self->file->state.size;
    zip_error_t ignored = {0};
    int64_t number;
    switch (command) {
    case ZIP_SOURCE_READ:
        number = bale_min((int64_t)length, total - self->at);
        if (number && read_file(self, data, number) != BALE_OK)
            return -1;
        self->at += number;
        return number;
    case ZIP_SOURCE_SEEK:
        number = lib.zip_source_seek_compute_offset((uint64_t)self->at, (uint64_t)total, data,
                                                    length, &ignored);
        self->at = number < 0 ? self->at : number;
        return number < 0 ? -1 : 0;
    case ZIP_SOURCE_TELL:
        return self->at;
    case ZIP_SOURCE_STAT:
        ((zip_stat_t *)data)->size = (uint64_t)total;
        ((zip_stat_t *)data)->valid |= ZIP_STAT_SIZE;
        return sizeof(zip_stat_t);
    case ZIP_SOURCE_ERROR:
        memcpy(data, (int[]){ZIP_ER_INCONS, 0}, 2 * sizeof(int));
        return 2 * sizeof(int);
    case ZIP_SOURCE_SUPPORTS:
        return ZIP_SOURCE_SUPPORTS_SEEKABLE;
    default:
        return 0;
    }
}

static bale_status failed(archive *self, zip_error_t *cause, bale_error *error) {
    const bale_status status = self->failure.code;
    if (status != BALE_OK && error)
        *error = self->failure;
    self->failure.code = BALE_OK;
    BALE_TRY(status);
    const int code = cause->zip_err;
    const bool lacking = code == ZIP_ER_COMPNOTSUPP || code == ZIP_ER_ENCRNOTSUPP ||
                         code == ZIP_ER_NOPASSWD || code == ZIP_ER_MULTIDISK;
    return BALE_FAIL(error, lacking ? BALE_ERROR_UNSUPPORTED : BALE_ERROR_CORRUPT,
                     "the zip file is %s: %s", lacking ? "not supported" : "damaged or cut short",
                     code ? lib.zip_error_strerror(cause) : "an entry has the wrong size");
}

typedef struct entry {
    archive *archive;
    zip_file_t *file;
} entry;

static bale_status read_entry(void *source, void *data, int64_t size, bale_error *error) {
    const entry *self = source;
    return lib.zip_fread(self->file, data, (uint64_t)size) == size
               ? BALE_OK
               : failed(self->archive, lib.zip_file_get_error(self->file), error);
}

static bale_status read_range(bale_object *object, entry *self, const bale_request *request,
                              bale_error *error) {
    int64_t offset;
    uint8_t skipped[16384];
    BALE_TRY(bale_object_locate(&offset, object, request, error));
    if (offset && !object->sequential && lib.zip_fseek(self->file, offset, SEEK_SET) < 0)
        return failed(self->archive, lib.zip_file_get_error(self->file), error);
    for (int64_t left = object->sequential ? offset : 0; left > 0; left -= (int64_t)sizeof skipped)
        BALE_TRY(read_entry(self, skipped, bale_min(left, sizeof skipped), error));
    BALE_TRY(
        bale_object_fill(object, request, self->archive->store.context, read_entry, self, error));
    /* Reaching the end is what makes libzip compare the checksum. */
    if (object->size == object->total && lib.zip_fread(self->file, skipped, 1) != 0)
        return failed(self->archive, lib.zip_file_get_error(self->file), error);
    return BALE_OK;
}

static bale_status get_locked(bale_object *object, archive *self, const bale_request *request,
                              bale_error *error) {
    const zip_int64_t index = lib.zip_name_locate(self->zip, request->key, 0);
    if (index < 0)
        return BALE_OK;
    zip_stat_t facts;
    entry opened = {self, NULL};
    if (lib.zip_stat_index(self->zip, (uint64_t)index, 0, &facts) < 0 || facts.size > INT64_MAX ||
        !(opened.file = lib.zip_fopen_index(self->zip, (uint64_t)index, 0)))
        return failed(self, lib.zip_get_error(self->zip), error);
    object->total = (int64_t)facts.size;
    object->tag = 1; /* an entry never changes */
    object->sequential = facts.comp_method != ZIP_CM_STORE;
    const bale_status status = read_range(object, &opened, request, error);
    lib.zip_fclose(opened.file);
    return status;
}

static bale_status get(bale_object *object, bale_keystore *store, const bale_request *request,
                       bale_error *error) {
    archive *self = (archive *)store;
    pthread_mutex_lock(&self->lock);
    const bale_status status = get_locked(object, self, request, error);
    pthread_mutex_unlock(&self->lock);
    BALE_TRY(bale_file_check_unchanged(self->file, error));
    return BALE_EXPLAIN(status, error, "entry %.200s", request->key);
}

/* Adds what follows `prefix` in each name, up to one of `stops`. */
static bale_status add_names(bale_names *names, archive *self, const char *prefix,
                             const char *stops, bale_error *error) {
    const size_t skip = strlen(prefix);
    bale_status status = BALE_OK;
    pthread_mutex_lock(&self->lock);
    const zip_int64_t count = lib.zip_get_num_entries(self->zip, 0);
    for (zip_int64_t i = 0; status == BALE_OK && i < count; i++) {
        const char *name = lib.zip_get_name(self->zip, (uint64_t)i, 0);
        if (name && strncmp(name, prefix, skip) == 0 && name[skip])
            status = bale_names_add(names, self->store.context, error, "%.*s",
                                    (int)strcspn(name + skip, stops), name + skip);
    }
    pthread_mutex_unlock(&self->lock);
    return status;
}

static bale_status list(bale_names *names, bale_keystore *store, const char *prefix,
                        bale_error *error) {
    return add_names(names, (archive *)store, prefix, "/", error);
}

static void destroy(bale_keystore *store) {
    archive *self = (archive *)store;
    if (self->zip)
        lib.zip_discard(self->zip);
    bale_free(self->ahead);
    bale_file_release(self->file);
}

bale_status bale_keystore_of_zip(bale_keystore **store, bale_names *keys, bale_file *file,
                                 bale_error *error) {
    static bale_library library = {BALE_ZIP_LIBRARY, FUNCTIONS(BALE_SYMBOL_NAME), &lib};
    static const bale_keystore_type type = {get, list, destroy};
    BALE_TRY(bale_library_load(&library, error));
    archive *self = bale_keystore_new(file->context, &type, sizeof *self, file->path, error);
    if (!self)
        return BALE_ERROR_MEMORY;
    self->file = bale_file_retain(file);
    self->store.remote = file->remote;
    pthread_mutex_init(&self->lock, NULL);
    zip_error_t cause = {0};
    zip_source_t *source = lib.zip_source_function_create(serve, self, &cause);
    if (source && !(self->zip = lib.zip_open_from_source(source, ZIP_RDONLY, &cause)))
        lib.zip_source_free(source);
    const bale_status status =
        self->zip ? add_names(keys, self, "", "", error) : failed(self, &cause, error);
    lib.zip_error_fini(&cause);
    if (status == BALE_OK)
        *store = &self->store;
    else
        bale_keystore_release(&self->store);
    return status;
}
