#include "format/netcdf/hdf5/read.h"

#include "array/chunked.h"
#include "base/memory.h"
#include "format/netcdf/hdf5/links.h"

#define BATCH_ITEMS (64 * BALE_KIB)
#define BATCH_BYTES (2 * BALE_MIB)
#define MAX_SCANNED INT64_C(100000000)

/* Where HDF5 puts strings and rows, one after another. So they are bounded, and freed at once. */
typedef struct heap {
    uint8_t *data;
    int64_t room, used; /* after a read that did not fit, `used` exceeds `room` */
} heap;

static void *take_from_heap(size_t size, void *user) {
    heap *self = user;
    const int64_t start = bale_round_up(bale_min(self->used, self->room), 8);
    self->used = bale_max(self->used, bale_size_add(start, (int64_t)(size & INT64_MAX)));
    return self->used <= self->room ? self->data + start : NULL;
}

static void leave_in_heap(void *memory, void *user) { (void)memory, (void)user; }

static bool has_pointers(const bale_hdf5_type *type) {
    return type->has_strings || type->form == BALE_HDF5_RAGGED;
}

static bale_status was_changed(const bale_hdf5_source *source, bale_error *error) {
    return bale_file_was_changed(source->file->handle.file->path, error);
}

static bale_status reopen(hid_t *data, bale_hdf5_type *type, bale_ids *opened,
                          const bale_hdf5_source *source, bale_error *error) {
    BALE_TRY(bale_hdf5_find(data, &(bale_hdf5_search){source->file}, source->name, error));
    const hid_t stored = bale_ids_keep(opened, bale_h5.H5Dget_type(bale_ids_keep(opened, *data)));
    const bale_status status =
        bale_hdf5_translate(type, source->file->dataset.context, stored, source->width, error);
    bale_ids_keep(opened, type->memory);
    BALE_TRY(status);
    return type->form == source->type.form && type->dtype == source->type.dtype &&
                   bale_shape_equal(&type->items, &source->type.items)
               ? BALE_OK
               : was_changed(source, error);
}

/* One call's view of a dataset, and of the box in memory. */
typedef struct reading {
    hid_t data, type, space, memory, settings;
    int ndim;
    void *buffer;
    const int64_t *origin;
} reading;

static bale_status read_part(const reading *self, const bale_box *part, bale_error *error) {
    hsize_t start[BALE_MAX_DIMS], place[BALE_MAX_DIMS], count[BALE_MAX_DIMS];
    for (int axis = 0; axis < self->ndim; axis++) {
        start[axis] = (hsize_t)part->start[axis];
        place[axis] = (hsize_t)(part->start[axis] - self->origin[axis]);
        count[axis] = (hsize_t)part->count[axis];
    }
    if (self->ndim) {
        BALE_H5_TRY(
            bale_h5.H5Sselect_hyperslab(self->memory, H5S_SELECT_SET, place, NULL, count, NULL),
            error);
        BALE_H5_TRY(
            bale_h5.H5Sselect_hyperslab(self->space, H5S_SELECT_SET, start, NULL, count, NULL),
            error);
    }
    return bale_hdf5_checked(bale_h5.H5Dread(self->data, self->type, self->memory, self->space,
                                             self->settings, self->buffer),
                             error);
}

/* A damaged index counts as yes, so that reading tells of it. */
static bool is_written(hid_t data, const hsize_t *corner) {
    hsize_t size = 0;
    return bale_h5.H5Dget_chunk_storage_size(data, corner, &size) >= 0
               ? size > 0
               : !bale_hdf5_failed_with("storage is not allocated");
}

/* To give the fill value of strings, HDF5 would write it to the file, and fails. So only the
 * chunks that were written are read. */
static bale_status read_written(const reading *self, const bale_box *box, const int64_t *chunk,
                                bale_error *error) {
    int64_t first[BALE_MAX_DIMS], end[BALE_MAX_DIMS], cell[BALE_MAX_DIMS];
    for (int axis = 0; axis < self->ndim; axis++) {
        cell[axis] = first[axis] = box->start[axis] / chunk[axis];
        end[axis] = bale_ceil_div(box->start[axis] + box->count[axis], chunk[axis]);
    }
    do {
        hsize_t corner[BALE_MAX_DIMS];
        bale_box part;
        for (int axis = 0; axis < self->ndim; axis++) {
            const int64_t start = cell[axis] * chunk[axis];
            corner[axis] = (hsize_t)start;
            part.start[axis] = bale_max(start, box->start[axis]);
            part.count[axis] = bale_min(start + chunk[axis], box->start[axis] + box->count[axis]) -
                               part.start[axis];
        }
        if (is_written(self->data, corner))
            BALE_TRY(read_part(self, &part, error));
    } while (bale_next_index(self->ndim, cell, first, end));
    return BALE_OK;
}

/* Reads as much of the box as lies within the dataset. */
static bale_status transfer(void *buffer, heap *strings, bale_ids *opened, hid_t data, hid_t type,
                            const bale_hdf5_source *source, const bale_box *box,
                            bale_error *error) {
    const int ndim = source->shape.ndim;
    const hid_t space = bale_ids_keep(opened, bale_h5.H5Dget_space(data));
    reading self = {data, type, space, space, H5P_DEFAULT, ndim, buffer, box->start};
    hsize_t stored[H5S_MAX_RANK], whole[BALE_MAX_DIMS];
    bale_box within = *box;
    if (bale_h5.H5Sget_simple_extent_dims(space, stored, NULL) != ndim)
        return was_changed(source, error);
    for (int axis = 0; axis < ndim; axis++) {
        whole[axis] = (hsize_t)box->count[axis];
        within.count[axis] = bale_min(box->count[axis], (int64_t)stored[axis] - box->start[axis]);
        if (within.count[axis] <= 0)
            return BALE_OK;
    }
    if (ndim)
        self.memory = bale_ids_keep(opened, bale_h5.H5Screate_simple(ndim, whole, NULL));
    if (has_pointers(&source->type)) {
        self.settings =
            bale_ids_keep(opened, bale_h5.H5Pcreate(*bale_h5.H5P_CLS_DATASET_XFER_ID_g));
        BALE_H5_TRY(bale_h5.H5Pset_vlen_mem_manager(self.settings, take_from_heap, strings,
                                                    leave_in_heap, NULL),
                    error);
    }
    bale_hdf5_expect_chunks(source->file->dataset.context, source->chunk_sizes);
    return source->filled_chunks.ndim
               ? read_written(&self, &within, source->filled_chunks.length, error)
               : read_part(&self, &within, error);
}

static int64_t items_in(const bale_hdf5_source *source, const bale_box *box) {
    return bale_size_mul(bale_volume(source->shape.ndim, box->count),
                         bale_volume(source->type.items.ndim, source->type.items.length));
}

/* Each string has a NUL and is aligned, and HDF5 makes copies of a fill value. */
int64_t bale_hdf5_string_room(const bale_hdf5_source *source, int64_t bytes) {
    return source->type.has_strings ? bale_size_add(bale_size_mul(bytes, 4), BALE_MIB) : 0;
}

static bale_status read_fixed(void *buffer, heap *strings, bale_ids *opened,
                              const bale_hdf5_source *source, const bale_box *box,
                              bale_error *error) {
    hid_t data;
    bale_hdf5_type type;
    BALE_TRY(bale_hdf5_enter(source->file, error));
    BALE_TRY(reopen(&data, &type, opened, source, error));
    BALE_TRY(transfer(buffer, strings, opened, data, type.memory, source, box, error));
    return bale_hdf5_settle(&type, buffer, items_in(source, box)) <= source->width
               ? BALE_OK
               : was_changed(source, error);
}

bale_status bale_hdf5_read(void *buffer, const bale_hdf5_source *source, const bale_box *box,
                           bale_error *error) {
    bale_ids opened = {0};
    heap strings = {
        .room = bale_hdf5_string_room(source, items_in(source, box) * source->type.dtype->size)};
    if (strings.room)
        BALE_TRY(BALE_NEW_BYTES(strings.data, source->file->dataset.context, strings.room, error));
    const bale_status status =
        bale_ids_close(&opened, read_fixed(buffer, &strings, &opened, source, box, error));
    bale_free(strings.data);
    return bale_hdf5_leave(source->file, status, error);
}

/* The largest box of at most `most` elements that are those from `position` on in C order. */
static bale_box batch_at(const bale_extents *shape, int64_t position, int64_t most) {
    bale_box box = {{0}};
    bale_unravel(box.start, shape->ndim, position, shape->length);
    for (int axis = shape->ndim - 1; axis >= 0; axis--) {
        box.count[axis] = bale_clamp(most, 1, shape->length[axis] - box.start[axis]);
        most = box.count[axis] == shape->length[axis] ? most / box.count[axis] : 0;
    }
    return box;
}

typedef struct scan {
    const bale_hdf5_source *source;
    bale_hdf5_visitor *visit;
    void *user;
    heap strings;
    uint8_t *buffer;
    int64_t position, most; /* the next element, and how many to try at once */
} scan;

static bale_status scan_batch(scan *self, bale_ids *opened, bale_error *error) {
    const bale_hdf5_source *source = self->source;
    bale_context *context = source->file->dataset.context;
    hid_t data;
    bale_hdf5_type type;
    BALE_TRY(bale_hdf5_enter(source->file, error));
    BALE_TRY(reopen(&data, &type, opened, source, error));
    const int64_t size = bale_max((int64_t)bale_h5.H5Tget_size(type.memory), 1);
    const bale_box box =
        batch_at(&source->shape, self->position, bale_min(self->most, BATCH_BYTES / size));
    const int64_t count = bale_volume(source->shape.ndim, box.count);
    /* The visitor's copy may be twice as large, as UTF-8. */
    BALE_TRY(bale_require_budget(context, bale_size_mul(count > 1 ? 0 : size, 3),
                                 source->file->handle.file->path, error));
    BALE_TRY(bale_grow(&self->buffer, context, count * size, error));
    memset(self->buffer, 0, (size_t)(count * size));
    self->most = count;
    BALE_TRY(
        transfer(self->buffer, &self->strings, opened, data, type.memory, source, &box, error));
    self->position += count;
    return self->visit(self->user, data, &type, self->buffer, items_in(source, &box), error);
}

/* A batch that does not fit the heap is tried again with fewer elements, and only one element that
 * does not fit gets a larger heap. */
static bale_status scan_all(scan *self, int64_t total, bale_error *error) {
    bale_hdf5_file *file = self->source->file;
    bale_context *context = file->dataset.context;
    for (int64_t most = BATCH_ITEMS; self->position < total;) {
        bale_ids opened = {0};
        heap *strings = &self->strings;
        BALE_TRY(bale_context_check_cancel(context, error));
        BALE_TRY(bale_grow(&strings->data, context, strings->room, error));
        strings->used = 0;
        self->most = most;
        const bale_status status =
            bale_hdf5_leave(file, bale_ids_close(&opened, scan_batch(self, &opened, error)), error);
        if (strings->used <= strings->room) {
            BALE_TRY(status);
            most = strings->used < strings->room / 4 ? bale_min(2 * most, BATCH_ITEMS) : most;
        } else if (self->most > 1) {
            most = bale_ceil_div(self->most, 4);
        } else {
            strings->room = bale_size_add(strings->used, strings->used / 4);
            BALE_TRY(bale_require_budget(context, bale_size_mul(strings->room, 4),
                                         file->handle.file->path, error));
        }
    }
    return bale_file_check_unchanged(file->handle.file, error);
}

bale_status bale_hdf5_scan(const bale_hdf5_source *source, bale_hdf5_visitor *visit, void *user,
                           bale_error *error) {
    const bale_box whole = bale_whole_box(&source->shape);
    if (items_in(source, &whole) > MAX_SCANNED)
        return BALE_FAIL(error, BALE_ERROR_UNSUPPORTED,
                         "it has more than the limit of %lld strings or rows of any length",
                         (long long)MAX_SCANNED);
    scan self = {source, visit, user, {.room = BATCH_BYTES}};
    const bale_status status =
        scan_all(&self, bale_volume(source->shape.ndim, source->shape.length), error);
    bale_free(self.strings.data);
    bale_free(self.buffer);
    return status;
}
