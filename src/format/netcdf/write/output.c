#include "format/netcdf/write/output.h"

#include "base/memory.h"

struct bale_hdf5_writers bale_h5w;

static herr_t note_cause(unsigned depth, const H5E_error2_t *cause, void *error) {
    if (depth == 0 && cause->desc)
        bale_error_set(error, BALE_ERROR_VALUE, "HDF5 cannot write it: %.300s", cause->desc);
    return 0;
}

bale_status bale_hdf5_output_checked(const bale_hdf5_output *self, int64_t outcome,
                                     bale_error *error) {
    const bale_error *failure = bale_hdf5_bytes_failure(self->bytes);
    if (failure && error)
        *error = *failure;
    if (failure || outcome >= 0)
        return failure ? failure->code : BALE_OK;
    bale_error_set(error, BALE_ERROR_VALUE, "HDF5 cannot write it");
    bale_h5.H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, note_cause, error);
    return BALE_ERROR_VALUE;
}

int64_t bale_hdf5_output_note(bale_hdf5_output *self, int64_t outcome) {
    if (bale_build_ok(self->in))
        bale_build_note(self->in, bale_hdf5_output_checked(self, outcome, self->in->error));
    return outcome;
}

hid_t bale_hdf5_output_keep(bale_hdf5_output *self, hid_t id) {
    bale_builder *in = self->in;
    if (BALE_STEP(in, BALE_RESERVE(self->scratch, in->context, self->scratch_count + 1, in->error)))
        return self->scratch[self->scratch_count++] = id;
    bale_hdf5_close(id);
    return -1;
}

void bale_hdf5_output_sweep(bale_hdf5_output *self) {
    while (self->scratch_count > 0)
        bale_hdf5_close(self->scratch[--self->scratch_count]);
}

hid_t bale_hdf5_object_settings(bale_hdf5_output *self, hid_t sort, bool has_links) {
    const unsigned ordered = H5P_CRT_ORDER_TRACKED | H5P_CRT_ORDER_INDEXED;
    const hid_t settings = BALE_H5_OPEN(self, H5Pcreate, sort);
    BALE_H5_CALL(self, H5Pset_obj_track_times, settings, false);
    BALE_H5_CALL(self, H5Pset_attr_creation_order, settings, ordered);
    if (has_links)
        BALE_H5_CALL(self, H5Pset_link_creation_order, settings, ordered);
    return settings;
}

hid_t bale_hdf5_space(bale_hdf5_output *self, const bale_extents *shape, bale_axes unlimited) {
    hsize_t limits[BALE_MAX_DIMS];
    for (int axis = 0; axis < shape->ndim; axis++)
        limits[axis] =
            bale_has_axis(unlimited, axis) ? H5S_UNLIMITED : (hsize_t)shape->length[axis];
    return BALE_H5_OPEN(self, H5Screate_simple, shape->ndim, (const hsize_t *)shape->length,
                        limits);
}

static bale_status write_box(const bale_hdf5_output *self, bale_ids *opened, hid_t data, hid_t type,
                             const bale_box *box, const bale_extents *held, const void *elements,
                             bale_error *error) {
    const hid_t from = bale_ids_keep(
        opened, bale_h5w.H5Screate_simple(held->ndim, (const hsize_t *)held->length, NULL));
    const hid_t to = bale_ids_keep(opened, bale_h5.H5Dget_space(data));
    const hid_t spaces[] = {from, to};
    for (int i = 0; held->ndim && i < 2; i++)
        BALE_TRY(bale_hdf5_output_checked(
            self,
            bale_h5w.H5Sselect_hyperslab(spaces[i], H5S_SELECT_SET,
                                         (const hsize_t *)(i ? box->start : bale_origin), NULL,
                                         (const hsize_t *)box->count, NULL),
            error));
    return bale_hdf5_output_checked(
        self, bale_h5w.H5Dwrite(data, type, from, to, H5P_DEFAULT, elements), error);
}

bale_status bale_hdf5_write_box(const bale_hdf5_output *self, hid_t data, hid_t type,
                                const bale_box *box, const bale_extents *held, const void *elements,
                                bale_error *error) {
    bale_ids opened = {0};
    return bale_ids_close(&opened,
                          write_box(self, &opened, data, type, box, held, elements, error));
}

/* The index of chunks is written from start to end, so a small cache serves. By default it grows to
 * 32 MiB of the file, which take several times that in memory. */
static void limit_cache(bale_hdf5_output *self, hid_t access) {
    H5AC_cache_config_t cache = {H5AC__CURR_CACHE_CONFIG_VERSION};
    BALE_H5_CALL(self, H5Pget_mdc_config, access, &cache);
    cache.set_initial_size = true;
    cache.initial_size = cache.min_size = cache.max_size = 256 * BALE_KIB;
    BALE_H5_CALL(self, H5Pset_mdc_config, access, &cache);
}

static hid_t utf8_settings(bale_hdf5_output *self, hid_t sort) {
    const hid_t settings = BALE_H5_CALL(self, H5Pcreate, sort);
    BALE_H5_CALL(self, H5Pset_char_encoding, settings, H5T_CSET_UTF8);
    return settings;
}

/* The format is that of HDF5 1.8, which NetCDF's library writes too. */
void bale_hdf5_output_open(bale_hdf5_output *self, bale_builder *in, bale_file *file,
                           bool is_netcdf) {
    enum { TRUNCATE = 2 }; /* HDF5's own name for that calls the library */
    static bale_library library = {BALE_HDF5_LIBRARY, BALE_HDF5_WRITERS(BALE_SYMBOL_NAME),
                                   &bale_h5w};
    if (!BALE_STEP(in, bale_hdf5_load(in->error)) ||
        !BALE_STEP(in, bale_library_load(&library, in->error)))
        return;
    *self = (bale_hdf5_output){in, is_netcdf};
    bale_handle_lock();
    self->link_settings = utf8_settings(self, *bale_h5w.H5P_CLS_LINK_CREATE_ID_g);
    self->attribute_settings = utf8_settings(self, *bale_h5w.H5P_CLS_ATTRIBUTE_CREATE_ID_g);
    const hid_t access = BALE_H5_OPEN(self, H5Pcreate, *bale_h5w.H5P_CLS_FILE_ACCESS_ID_g),
                settings =
                    bale_hdf5_object_settings(self, *bale_h5w.H5P_CLS_FILE_CREATE_ID_g, true);
    BALE_H5_CALL(self, H5Pset_libver_bounds, access, H5F_LIBVER_V18, H5F_LIBVER_V18);
    limit_cache(self, access);
    bale_hdf5_bytes_attach(self, access, file);
    self->id = BALE_H5_CALL(self, H5Fcreate, file->path, TRUNCATE, settings, access);
    bale_hdf5_output_sweep(self);
    bale_handle_leave();
}

void bale_hdf5_output_close(bale_hdf5_output *self) {
    if (!self->in)
        return;
    bale_handle_lock();
    bale_hdf5_output_sweep(self);
    bale_hdf5_close(self->link_settings);
    bale_hdf5_close(self->attribute_settings);
    if (self->id > 0 && !bale_build_ok(self->in))
        bale_hdf5_bytes_abandon(self->bytes);
    if (self->id > 0)
        bale_hdf5_output_note(self, bale_h5w.H5Fclose(self->id));
    bale_handle_leave();
    bale_free(self->scratch);
}
