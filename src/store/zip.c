#include "store/zip.h"

#include "base/library.h"
#include "base/memory.h"
#include "base/table.h"

#define XXH_INLINE_ALL
#include <stdio.h>
#include <xxhash.h>
#include <zip.h>

/* clang-format off */
#define FUNCTIONS(X)                                                                               \
    X(zip_source_function_create) X(zip_source_free) X(zip_source_seek_compute_offset)             \
    X(zip_open_from_source) X(zip_discard) X(zip_get_num_entries) X(zip_get_name)                  \
    X(zip_stat_index) X(zip_fopen_index) X(zip_fseek) X(zip_fread)              \
    X(zip_fclose) X(zip_get_error) X(zip_file_get_error) X(zip_error_strerror) X(zip_error_fini)
/* clang-format on */

static struct { FUNCTIONS(BALE_SYMBOL_POINTER) } lib;

enum { LEAST_AHEAD = 128, MOST_AHEAD = 256 * 1024, MAX_DIRECTORY = 512 << 20 };

/* The lock guards all that follows it: libzip serves one thread at a time. */
typedef struct archive {
    bale_store store;
    bale_file *file;
    pthread_mutex_t lock;
    zip_t *zip;
    bale_table last; /* by the hash of a name: the last entry that has it */
    int64_t at, directory_bytes;
    bale_error failure; /* of the file, if its code is set */
    /* libzip reads in small pieces, so this reads ahead, and the further the longer that pays. */
    uint8_t *ahead;
    int64_t ahead_at, ahead_size;
} archive;

static bale_status too_large(bale_error *error) {
    return BALE_FAIL(error, BALE_ERROR_UNSUPPORTED,
                     "the zip file's directory is over the limit of %d entries or %d MiB",
                     BALE_MAX_NAMES, MAX_DIRECTORY >> 20);
}

static bale_status read_file(archive *self, uint8_t *data, int64_t size) {
    if (!self->zip && (self->directory_bytes += size) > MAX_DIRECTORY)
        return too_large(&self->failure);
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

static XXH128_hash_t hash_of(const char *name) { return XXH3_128bits(name, strlen(name)); }

/* Room is made for an entry before it is unpacked. Deflate cannot shrink by more than 1032. */
static bool is_possible(const zip_stat_t *facts, const bale_file *file) {
    const uint64_t most = facts->comp_method == ZIP_CM_STORE     ? facts->comp_size
                          : facts->comp_method == ZIP_CM_DEFLATE ? 1032 * facts->comp_size
                                                                 : INT64_MAX;
    return facts->comp_size <= (uint64_t)file->state.size && facts->size <= most;
}

static bale_status get_locked(bale_object *object, archive *self, const bale_request *request,
                              bale_error *error) {
    const XXH128_hash_t name = hash_of(request->key);
    const int64_t index = bale_table_get(&self->last, name.low64, name.high64);
    if (index < 0)
        return BALE_OK;
    zip_stat_t facts;
    entry opened = {self, NULL};
    if (lib.zip_stat_index(self->zip, (uint64_t)index, 0, &facts) < 0 ||
        !is_possible(&facts, self->file) ||
        !(opened.file = lib.zip_fopen_index(self->zip, (uint64_t)index, 0)))
        return failed(self, lib.zip_get_error(self->zip), error);
    object->total = (int64_t)facts.size;
    object->tag = 1; /* an entry never changes */
    object->sequential = facts.comp_method != ZIP_CM_STORE;
    const bale_status status = read_range(object, &opened, request, error);
    lib.zip_fclose(opened.file);
    return status;
}

static bale_status get(bale_object *object, bale_store *store, const bale_request *request,
                       bale_error *error) {
    archive *self = (archive *)store;
    pthread_mutex_lock(&self->lock);
    const bale_status status = get_locked(object, self, request, error);
    pthread_mutex_unlock(&self->lock);
    /* The checksum vouches for a whole entry, which may spare a request. */
    if (status != BALE_OK || !store->remote || object->size < object->total)
        BALE_TRY(bale_file_check_unchanged(self->file, error));
    return BALE_EXPLAIN(status, error, "entry %.200s", request->key);
}

/* Neighbours mostly lie in one folder, which is added once for them. */
static bale_status list(bale_names *names, bale_store *store, const char *prefix,
                        bale_error *error) {
    archive *self = (archive *)store;
    const size_t skip = strlen(prefix);
    const char *former = "";
    bale_status status = BALE_OK;
    pthread_mutex_lock(&self->lock);
    const zip_int64_t count = lib.zip_get_num_entries(self->zip, 0);
    for (zip_int64_t i = 0; status == BALE_OK && i < count; i++) {
        const char *name = lib.zip_get_name(self->zip, (uint64_t)i, 0);
        if (!name || strncmp(name, prefix, skip) != 0 || !name[skip])
            continue;
        const size_t length = strcspn(name + skip, "/");
        if (strncmp(name + skip, former, length + 1) != 0)
            status = bale_names_add(names, store->context, error, "%.*s", (int)length, name + skip);
        former = name + skip;
    }
    pthread_mutex_unlock(&self->lock);
    return status;
}

static void destroy(bale_store *store) {
    archive *self = (archive *)store;
    if (self->zip)
        lib.zip_discard(self->zip);
    bale_table_free(&self->last);
    bale_free(self->ahead);
    bale_file_release(self->file);
}

/* A zip file is changed by adding entries, so the last of a name counts. libzip finds the first. */
static bale_status index_names(bale_names *keys, archive *self, bale_error *error) {
    bale_context *context = self->store.context;
    const zip_int64_t count = lib.zip_get_num_entries(self->zip, 0);
    for (zip_int64_t i = 0; i < count; i++) {
        const char *name = lib.zip_get_name(self->zip, (uint64_t)i, 0);
        if (!name)
            return failed(self, lib.zip_get_error(self->zip), error);
        const XXH128_hash_t hash = hash_of(name);
        if (*name && bale_table_get(&self->last, hash.low64, hash.high64) < 0)
            BALE_TRY(bale_names_add(keys, context, error, "%s", name));
        BALE_TRY(bale_table_put(&self->last, context, hash.low64, hash.high64, i, error));
    }
    return BALE_OK;
}

/* libzip holds all of the directory in memory. This refuses a large one unread, by Zip64's end
 * record. Where a comment follows that, the limit applies while it is read. */
static bale_status check_limits(bale_file *file, bale_error *error) {
    enum { RECORD = 56, LOCATOR = 20, LAST = 22, ENTRIES_AT = 32, SIZE_AT = 40 };
    uint8_t end[RECORD + LOCATOR + LAST];
    const int64_t start = file->state.size - (int64_t)sizeof end;
    if (start < 0)
        return BALE_OK;
    BALE_TRY(bale_file_read(file, end, sizeof end, start, error));
    if (memcmp(end, "PK\6\6", 4) == 0 && memcmp(end + RECORD, "PK\6\7", 4) == 0 &&
        (bale_load_le(end + ENTRIES_AT, 8) > BALE_MAX_NAMES ||
         bale_load_le(end + SIZE_AT, 8) > MAX_DIRECTORY))
        return too_large(error);
    return BALE_OK;
}

bale_status bale_store_of_zip(bale_store **store, bale_names *keys, bale_file *file,
                              bale_error *error) {
    static bale_library library = {BALE_ZIP_LIBRARY, FUNCTIONS(BALE_SYMBOL_NAME), &lib};
    BALE_TRY(bale_library_load(&library, error));
    BALE_TRY(check_limits(file, error));
    archive *self = bale_store_new(file->context, &bale_zip_store, sizeof *self, file->path, error);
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
        self->zip ? index_names(keys, self, error) : failed(self, &cause, error);
    lib.zip_error_fini(&cause);
    if (status == BALE_OK)
        *store = &self->store;
    else
        bale_store_release(&self->store);
    return status;
}

static bale_status open_zip(bale_store **store, bale_context *context, const char *path,
                            const bale_remote_options *options, bale_error *error) {
    (void)options;
    bale_file *file;
    bale_names keys = {0};
    BALE_TRY(bale_file_open(&file, context, path, false, error));
    const bale_status status = bale_store_of_zip(store, &keys, file, error);
    bale_names_free(&keys);
    bale_file_release(file);
    return status;
}

const bale_store_type bale_zip_store = {.name = "a zip file",
                                        .can = BALE_STORE_LISTS,
                                        .open = open_zip,
                                        .get = get,
                                        .list = list,
                                        .destroy = destroy};
