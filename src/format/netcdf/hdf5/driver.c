/* HDF5 reads a file's structure in many small pieces, so that is read in pages. The nodes of a
 * chunk index lie alone among the chunks, and are read just as they are. From a server, both go to
 * the context's cache.
 *
 * HDF5 1.10 tells a chunk's address only by walking the whole index (H5Dget_chunk_info_by_coord),
 * which is quadratic over an array. H5Dread_chunk searches the index, and hands its caller's buffer
 * to the driver as it is. So it is given a marker for a buffer, and the driver notes the range that
 * it is asked for in place of reading it. */
#include "format/netcdf/hdf5/driver.h"

#include "base/cache.h"
#include "base/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#if H5_VERSION_GE(1, 14, 0)
#include <H5FDdevelop.h>
#endif

#define PAGE (32 * BALE_KIB)

typedef struct channel {
    H5FD_t base;
    bale_file *file;
    int64_t allocated;
    int64_t page_offset; /* or -1 */
    uint8_t page[];
} channel;

static struct {
    const bale_hdf5_inputs *inputs;
    bale_error failure;
    bool busy;               /* a file was found locked */
    bale_hdf5_range *marker; /* these two only while a chunk is looked for */
    bale_hdf5_range *lacking;
} now;

void bale_hdf5_driver_serve(const bale_hdf5_inputs *inputs) {
    now.inputs = inputs;
    now.failure.code = BALE_OK;
}

bale_status bale_hdf5_driver_failure(bale_error *error) {
    if (now.failure.code != BALE_OK && error)
        *error = now.failure;
    return now.failure.code;
}

static bale_error *first_failure(void) { return now.failure.code == BALE_OK ? &now.failure : NULL; }

static H5FD_t *open_channel(const char *path, unsigned flags, hid_t access, haddr_t limit) {
    (void)flags, (void)access, (void)limit;
    const int64_t number = now.inputs ? bale_hdf5_inputs_find(now.inputs, path) : -1;
    channel *self;
    if (number < 0 || BALE_NEW_BYTES(self, now.inputs->files[0]->context,
                                     (int64_t)sizeof *self + PAGE, first_failure()) != BALE_OK)
        return NULL;
    *self = (channel){.file = now.inputs->files[number], .page_offset = -1};
    return &self->base;
}

static herr_t close_channel(H5FD_t *base) {
    bale_free(base);
    return 0;
}

static bale_file *file_of(const H5FD_t *base) { return ((const channel *)base)->file; }

/* What compares equal shares HDF5's caches. Two openings of one path may see different contents. */
static int compare(const H5FD_t *a, const H5FD_t *b) {
    const uintptr_t first = (uintptr_t)file_of(a), second = (uintptr_t)file_of(b);
    return (first > second) - (first < second);
}

static herr_t query(const H5FD_t *base, unsigned long *features) {
    (void)base;
    *features = H5FD_FEAT_DATA_SIEVE;
    return 0;
}

static haddr_t get_allocated(const H5FD_t *base, H5FD_mem_t sort) {
    (void)sort;
    return (haddr_t)((const channel *)base)->allocated;
}

static herr_t set_allocated(H5FD_t *base, H5FD_mem_t sort, haddr_t end) {
    (void)sort;
    ((channel *)base)->allocated = (int64_t)end;
    return 0;
}

static haddr_t get_size(const H5FD_t *base, H5FD_mem_t sort) {
    (void)sort;
    return (haddr_t)file_of(base)->state.size;
}

static bale_cache_key key_of(const bale_hdf5_range *range) {
    return (bale_cache_key){&range->file->handle, range->offset, range->size};
}

static bool recall(uint8_t *data, const bale_hdf5_range *range) {
    bale_context *context = range->file->context;
    bale_cache_entry *entry = range->file->remote ? bale_cache_find(context, key_of(range)) : NULL;
    if (entry)
        memcpy(data, entry->bytes, (size_t)range->size);
    bale_cache_let_go(context, entry);
    return entry != NULL;
}

static bale_status load(uint8_t *data, const bale_hdf5_range *range, bale_error *error) {
    if (recall(data, range))
        return BALE_OK;
    BALE_TRY(bale_file_read(range->file, data, range->size, range->offset, error));
    if (range->file->remote)
        bale_cache_put(range->file->context, key_of(range), 0, data, range->size);
    return BALE_OK;
}

bale_status bale_hdf5_driver_fetch(const bale_hdf5_range *lacking, bale_error *error) {
    uint8_t *bytes;
    BALE_TRY(BALE_NEW_BYTES(bytes, lacking->file->context, lacking->size, error));
    const bale_status status = load(bytes, lacking, error);
    bale_free(bytes);
    return status;
}

static bale_status read_pages(channel *self, uint8_t *data, const bale_hdf5_range *range,
                              bale_error *error) {
    for (int64_t done = 0, size; done < range->size; done += size) {
        const int64_t skip = (range->offset + done) % PAGE, start = range->offset + done - skip;
        const bale_hdf5_range page = {self->file, start,
                                      bale_min(PAGE, self->file->state.size - start)};
        if (self->page_offset != start) {
            self->page_offset = -1;
            BALE_TRY(load(self->page, &page, error));
            self->page_offset = start;
        }
        size = bale_min(range->size - done, PAGE - skip);
        memcpy(data + done, self->page + skip, (size_t)size);
    }
    return BALE_OK;
}

static bool read_range(channel *self, uint8_t *data, const bale_hdf5_range *range) {
    if (now.failure.code != BALE_OK)
        return false;
    if (now.marker && recall(data, range))
        return true;
    if (now.lacking && self->file->remote) {
        *now.lacking = *range;
        return false;
    }
    return (now.marker || range->size > PAGE
                ? bale_file_read(self->file, data, range->size, range->offset, &now.failure)
                : read_pages(self, data, range, &now.failure)) == BALE_OK;
}

/* HDF5 reads ahead on a guess, and expects zeros beyond the end. */
static herr_t read_channel(H5FD_t *base, H5FD_mem_t sort, hid_t transfer, haddr_t address,
                           size_t size, void *buffer) {
    (void)sort, (void)transfer;
    if (address > INT64_MAX || size > INT64_MAX - address)
        return -1;
    bale_hdf5_range range = {file_of(base), (int64_t)address, (int64_t)size};
    if (buffer == now.marker) {
        *now.marker = range;
        return 0;
    }
    range.size = bale_clamp(range.file->state.size - range.offset, 0, range.size);
    memset((uint8_t *)buffer + range.size, 0, size - (size_t)range.size);
    return !range.size || read_range((channel *)base, buffer, &range) ? 0 : -1;
}

static herr_t write_channel(H5FD_t *base, H5FD_mem_t sort, hid_t transfer, haddr_t address,
                            size_t size, const void *buffer) {
    (void)base, (void)sort, (void)transfer, (void)address, (void)size, (void)buffer;
    return -1;
}

/* HDF5's own driver keeps a file locked while it is open. But a writer truncates it before it asks
 * for the lock, and would then fail with nothing left. So this only refuses a file that is being
 * written; later changes are noticed. */
static herr_t try_lock(H5FD_t *base, hbool_t writing) {
    (void)writing;
    const bale_file *file = file_of(base);
    const int descriptor = file->remote ? -1 : open(file->path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return 0;
    const bool busy = flock(descriptor, LOCK_SH | LOCK_NB) < 0 && errno == EWOULDBLOCK;
    flock(descriptor, LOCK_UN);
    close(descriptor);
    now.busy |= busy;
    return busy ? -1 : 0;
}

static bale_status register_driver(hid_t *access, bale_error *error) {
    static const H5FD_class_t driver = {
#if H5_VERSION_GE(1, 14, 0)
        .version = H5FD_CLASS_VERSION,
        .value = H5_VFD_RESERVED + 8, /* one of those for private use */
#endif
        .name = "bale input",
        .maxaddr = INT64_MAX,
        .fc_degree = H5F_CLOSE_WEAK,
        .open = open_channel,
        .close = close_channel,
        .cmp = compare,
        .query = query,
        .get_eoa = get_allocated,
        .set_eoa = set_allocated,
        .get_eof = get_size,
        .read = read_channel,
        .write = write_channel,
        .lock = try_lock,
        .fl_map = H5FD_FLMAP_DICHOTOMY
    };
    const hid_t id = bale_h5.H5FDregister(&driver);
    BALE_H5_TRY(id, error);
    const hid_t settings = bale_h5.H5Pcreate(*bale_h5.H5P_CLS_FILE_ACCESS_ID_g);
    BALE_H5_TRY(bale_h5.H5Pset_driver(settings, id, NULL), error);
    *access = settings;
    return BALE_OK;
}

bale_status bale_hdf5_driver_open(hid_t *id, const char *path, bale_error *error) {
    static hid_t access;
    if (!access)
        BALE_TRY(register_driver(&access, error));
    now.busy = false;
    *id = bale_h5.H5Fopen(path, BALE_H5_READ_ONLY, access);
    return now.busy
               ? BALE_FAIL(error, BALE_ERROR_IO, "it is open for writing elsewhere; close it there")
               : bale_hdf5_checked(*id, error);
}

bale_status bale_hdf5_driver_locate(bale_hdf5_chunk *chunk, bale_hdf5_range *lacking, hid_t data,
                                    const hsize_t *corner, bale_error *error) {
    *chunk = (bale_hdf5_chunk){0};
    now.marker = &chunk->range;
    now.lacking = lacking;
    const herr_t outcome =
        bale_h5.H5Dread_chunk(data, H5P_DEFAULT, corner, &chunk->skipped, now.marker);
    now.marker = now.lacking = NULL;
    if (outcome >= 0)
        return chunk->range.size
                   ? BALE_OK
                   : BALE_FAIL(error, BALE_ERROR_CORRUPT, "its index has a chunk of no bytes");
    return (lacking && lacking->size) || bale_hdf5_failed_with("chunk address isn't defined") ||
                   bale_hdf5_failed_with("storage is not initialized")
               ? BALE_OK
               : bale_hdf5_checked(outcome, error);
}
