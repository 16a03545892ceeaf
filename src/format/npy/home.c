/* Opens a .npy file for writing, and gives its variable the hooks that commit to it. */
#include "array/variable.h"
#include "base/memory.h"
#include "format/npy/in_place.h"

#define CHUNK_BYTES (64 * BALE_KIB)

typedef struct home {
    bale_home base;
    bale_npy_file *shared;
    bool syncs;
} home;

static bale_status refresh(bale_state *newer, bale_home *base, const bale_array *known,
                           bale_error *error) {
    (void)known;
    bale_npy_file *shared = ((home *)base)->shared;
    BALE_TRY(bale_npy_catch_up(shared, error));
    BALE_TRY(bale_npy_version_new(&newer->version, shared, NULL, error));
    return bale_npy_enlist((bale_npy_version *)newer->version, error);
}

/* A write to a file that has lost its name would be lost with it. */
static bale_status check_named(const bale_file *file, bale_error *error) {
    bale_file_state named;
    BALE_TRY(bale_io_checked(BALE_IO(file->context, inspect, file->path, &named), "change",
                             file->path, error));
    return named.identity == file->state.identity ? BALE_OK
                                                  : bale_file_was_changed(file->path, error);
}

static bale_status lock(void **held, bale_home *base, bale_error *error) {
    const bale_file *file = ((home *)base)->shared->file;
    BALE_TRY(bale_path_lock(held, file->context, file->path, false, error));
    return check_named(file, error);
}

static bool takes_overlay(const bale_array *version) {
    const bale_overlay *overlay = bale_as_overlay(version);
    return overlay->box_count == 1 && !((const bale_npy_version *)overlay->base)->drafting;
}

static bale_status commit(bale_array **committed, bale_home *base, bale_state pending,
                          bale_error *error) {
    (void)committed;
    const home *self = (home *)base;
    if (pending.attributes && pending.attributes->count)
        return BALE_FAIL(error, BALE_ERROR_UNSUPPORTED,
                         "a .npy file has no attributes; convert it to .bale");
    BALE_TRY(check_named(self->shared->file, error));
    return bale_npy_commit(pending.version, self->syncs, error);
}

static bale_status tidy(bale_array **tidied, bale_home *base, bale_state state, bool force,
                        bale_error *error) {
    (void)tidied, (void)base, (void)state, (void)force, (void)error; /* there is no dead space */
    return BALE_OK;
}

static void destroy(bale_home *base) {
    bale_npy_file *shared = ((home *)base)->shared;
    bale_free(base);
    bale_npy_file_release(shared);
}

/* Each chunk is one block, and one stretch of the file. */
static void lay_out(bale_npy_file *shared) {
    const bale_npy_header *header = &shared->header;
    const int ndim = header->shape.ndim, size = header->dtype->size;
    int64_t lengths[BALE_MAX_DIMS], slab[BALE_MAX_DIMS], chunk[BALE_MAX_DIMS];
    for (int axis = 0; axis < ndim; axis++)
        lengths[axis] =
            bale_max(header->shape.length[header->options.fortran ? ndim - 1 - axis : axis], 1);
    bale_slab(slab, ndim, lengths, bale_max(CHUNK_BYTES / bale_max(size, 1), 1));
    for (int axis = 0; axis < ndim; axis++)
        chunk[axis] = slab[header->options.fortran ? ndim - 1 - axis : axis];
    bale_layout_foreign(&shared->layout, &header->shape, chunk, chunk);
    shared->chunk_bytes = shared->layout.block_items * size;
}

/* The variable's own version is never enlisted, so no commit saves chunks for it. */
bale_status bale_npy_open_in_place(bale_array **array, bale_file *file, bool syncs,
                                   bale_error *error) {
    bale_npy_header header;
    bale_npy_file *shared;
    BALE_TRY(bale_npy_read_header(&header, file, file->state.size, error));
    BALE_TRY(BALE_NEW(shared, file->context, 1, error));
    shared->file = file;
    shared->header = header;
    lay_out(shared);
    bale_npy_file_start(shared);
    bale_array *version = NULL;
    home *self = NULL;
    bale_status status = bale_npy_version_new(&version, shared, NULL, error);
    if (status == BALE_OK)
        status = BALE_NEW(self, file->context, 1, error);
    if (status != BALE_OK) {
        bale_release(version);
        bale_npy_file_release(shared);
        return status;
    }
    *self =
        (home){{file->path, refresh, lock, commit, tidy, destroy, .in_place = true, takes_overlay},
               shared,
               syncs};
    return bale_variable_new(array, (bale_state){version}, &self->base, false, error);
}
