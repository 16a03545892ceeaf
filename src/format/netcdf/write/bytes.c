/* A virtual file driver, through which HDF5 writes to a `bale_file`. So the file has no name until
 * it is whole, and goes through the context's I/O table.
 *
 * HDF5 cannot close a file that it fails to write, and then crashes when the process exits. So it
 * is never told. The first failure is noted for bale, which only closes the file from then on; and
 * what HDF5 still writes, at most its caches, stays in memory for it to read back. */
#include "format/netcdf/write/output.h"

#include "base/memory.h"

#include <unistd.h>

#if H5_VERSION_GE(1, 14, 0)
#include <H5FDdevelop.h>
#endif

typedef struct unwritten unwritten;
struct unwritten {
    unwritten *later;
    int64_t offset, size;
    uint8_t data[];
};

typedef struct bale_hdf5_bytes {
    H5FD_t base;
    bale_file *file;
    pid_t process; /* a child closes the file when it exits, and must not write to it */
    int64_t allocated, size;
    bool abandoned;
    bale_error failure;
    unwritten *first, *last;
} bytes;

static bool is_live(const bytes *self) {
    return !self->abandoned && !self->failure.code && self->process == getpid();
}

static H5FD_t *open_bytes(const char *name, unsigned flags, hid_t access, haddr_t limit) {
    (void)name, (void)flags, (void)limit;
    bytes *self = *(bytes *const *)bale_h5w.H5Pget_driver_info(access);
    self->base = (H5FD_t){0};
    return &self->base;
}

static herr_t close_bytes(H5FD_t *base) {
    bytes *self = (bytes *)base;
    for (unwritten *later; self->first; self->first = later) {
        later = self->first->later;
        bale_free(self->first);
    }
    return 0;
}

static herr_t query(const H5FD_t *base, unsigned long *features) {
    (void)base;
    *features = H5FD_FEAT_AGGREGATE_METADATA | H5FD_FEAT_ACCUMULATE_METADATA |
                H5FD_FEAT_AGGREGATE_SMALLDATA;
    return 0;
}

static haddr_t get_allocated(const H5FD_t *base, H5FD_mem_t sort) {
    (void)sort;
    return (haddr_t)((const bytes *)base)->allocated;
}

static herr_t set_allocated(H5FD_t *base, H5FD_mem_t sort, haddr_t end) {
    (void)sort;
    ((bytes *)base)->allocated = (int64_t)end;
    return 0;
}

static haddr_t get_size(const H5FD_t *base, H5FD_mem_t sort) {
    (void)sort;
    return (haddr_t)((const bytes *)base)->size;
}

static herr_t read_bytes(H5FD_t *base, H5FD_mem_t sort, hid_t transfer, haddr_t address,
                         size_t size, void *buffer) {
    (void)sort, (void)transfer;
    bytes *self = (bytes *)base;
    const int64_t offset = (int64_t)address, end = offset + (int64_t)size,
                  present = bale_min(end, self->size) - offset;
    memset(buffer, 0, size);
    if (present > 0 && bale_file_read(self->file, buffer, present, offset,
                                      self->failure.code ? NULL : &self->failure) != BALE_OK)
        return -1;
    for (const unwritten *part = self->first; part; part = part->later) {
        const int64_t from = bale_max(offset, part->offset),
                      to = bale_min(end, part->offset + part->size);
        if (from < to)
            memcpy((uint8_t *)buffer + (from - offset), part->data + (from - part->offset),
                   (size_t)(to - from));
    }
    return 0;
}

static herr_t write_bytes(H5FD_t *base, H5FD_mem_t sort, hid_t transfer, haddr_t address,
                          size_t size, const void *buffer) {
    (void)sort, (void)transfer;
    bytes *self = (bytes *)base;
    const unwritten place = {NULL, (int64_t)address, (int64_t)size};
    if (is_live(self) &&
        bale_file_write(self->file, buffer, place.size, place.offset, &self->failure) == BALE_OK) {
        self->size = bale_max(self->size, place.offset + place.size);
        return 0;
    }
    unwritten *part = bale_allocate(self->file->context, (int64_t)sizeof *part + place.size, NULL);
    if (part) {
        *part = place;
        memcpy(part->data, buffer, size);
        *(self->first ? &self->last->later : &self->first) = part;
        self->last = part;
    }
    return 0;
}

static herr_t truncate_bytes(H5FD_t *base, hid_t transfer, hbool_t closing) {
    (void)transfer, (void)closing;
    bytes *self = (bytes *)base;
    if (is_live(self) && self->size != self->allocated &&
        bale_io_checked(bale_file_truncate(self->file, self->allocated), "write", self->file->path,
                        &self->failure) == BALE_OK)
        self->size = self->allocated;
    return 0;
}

void bale_hdf5_bytes_attach(bale_hdf5_output *output, hid_t access, bale_file *file) {
    static const H5FD_class_t driver = {
#if H5_VERSION_GE(1, 14, 0)
        .version = H5FD_CLASS_VERSION,
        .value = H5_VFD_RESERVED + 7, /* one of those for private use */
#endif
        .name = "bale",
        .maxaddr = INT64_MAX,
        .fc_degree = H5F_CLOSE_STRONG,
        .fapl_size = sizeof(bytes *),
        .open = open_bytes,
        .close = close_bytes,
        .query = query,
        .get_eoa = get_allocated,
        .set_eoa = set_allocated,
        .get_eof = get_size,
        .read = read_bytes,
        .write = write_bytes,
        .truncate = truncate_bytes,
        .fl_map = H5FD_FLMAP_DICHOTOMY
    };
    static hid_t registered; /* guarded by the lock */
    if (!(output->bytes = bale_build_memory(output->in, 1, sizeof(bytes))))
        return;
    *output->bytes = (bytes){.file = file, .process = getpid()};
    if (registered <= 0)
        registered = BALE_H5_CALL(output, H5FDregister, &driver);
    BALE_H5_CALL(output, H5Pset_driver, access, registered, (const void *)&output->bytes);
}

const bale_error *bale_hdf5_bytes_failure(const bytes *self) {
    return self && self->failure.code ? &self->failure : NULL;
}

void bale_hdf5_bytes_abandon(bytes *self) { self->abandoned = true; }
