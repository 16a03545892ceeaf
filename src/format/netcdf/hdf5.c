/* HDF5 files that NetCDF did not write: its library would pass over what it has no type for.
 * Nothing here follows a file's reference to another file. */
#include "format/netcdf/netcdf.h"

#include "array/json.h"
#include "base/library.h"
#include "base/memory.h"
#include "format/netcdf/variable.h"

#include <hdf5.h>
#include <strings.h>

/* clang-format off */
#define FUNCTIONS(X)                                                                               \
    X(H5Fopen) X(H5Idec_ref) X(H5Iget_type) X(H5Oopen) X(H5Lvisit) X(H5Literate) X(H5Aexists)      \
    X(H5Aexists_by_name) X(H5Aiterate2) X(H5Aopen) X(H5Aget_type) X(H5Aget_space) X(H5Aread)       \
    X(H5Dget_type) X(H5Dget_space) X(H5Dget_create_plist) X(H5Dget_storage_size) X(H5Dread)        \
    X(H5Sget_simple_extent_type) X(H5Sget_simple_extent_ndims) X(H5Sget_simple_extent_dims)        \
    X(H5Sget_simple_extent_npoints) X(H5Sselect_hyperslab) X(H5Screate_simple) X(H5Tget_class)     \
    X(H5Tget_size) X(H5Tget_sign) X(H5Tget_native_type) X(H5Tget_nmembers) X(H5Tget_member_index)  \
    X(H5Tis_variable_str) X(H5Pcreate) X(H5Pset_elink_cb) X(H5Pget_layout) X(H5Pget_chunk)         \
    X(H5Pget_external_count) X(H5Pget_nfilters) X(H5Pget_filter2) X(H5Zfilter_avail)               \
    X(H5free_memory) X(H5Ewalk2) X(H5P_CLS_LINK_ACCESS_ID_g)
/* clang-format on */

static struct { FUNCTIONS(BALE_SYMBOL_POINTER) } lib;

/* What a function has opened, to close at once. */
typedef struct ids {
    int count;
    hid_t items[8];
} ids;

static hid_t keep(ids *opened, hid_t id) {
    if (id >= 0)
        opened->items[opened->count++] = id;
    return id;
}

static bale_status close_all(ids *opened, bale_status status) {
    while (opened->count > 0)
        lib.H5Idec_ref(opened->items[--opened->count]);
    return status;
}

static herr_t note_cause(unsigned depth, const H5E_error2_t *cause, void *error) {
    if (depth == 0)
        bale_error_set(error, BALE_ERROR_CORRUPT, "HDF5 cannot read it: %.300s", cause->desc);
    return 0;
}

static bale_status checked(int64_t outcome, bale_error *error) {
    if (outcome >= 0)
        return BALE_OK;
    bale_error_set(error, BALE_ERROR_CORRUPT, "HDF5 cannot read it");
    lib.H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, note_cause, error);
    return BALE_ERROR_CORRUPT;
}

static herr_t refuse_link(const char *file, const char *group, const char *other, const char *name,
                          unsigned *flags, hid_t access, void *refused) {
    (void)file, (void)group, (void)other, (void)name, (void)flags, (void)access;
    *(bool *)refused = true;
    return -1;
}

static bale_status leads_out(const char *what, bale_error *error) {
    return BALE_FAIL(error, BALE_ERROR_UNSUPPORTED, "it is %s, and bale reads no other file for it",
                     what);
}

static bale_status open_object(hid_t *object, ids *opened, hid_t file, const char *name,
                               bale_error *error) {
    bool refused = false;
    const hid_t access = keep(opened, lib.H5Pcreate(*lib.H5P_CLS_LINK_ACCESS_ID_g));
    BALE_TRY(checked(lib.H5Pset_elink_cb(access, refuse_link, &refused), error));
    *object = keep(opened, lib.H5Oopen(file, *name ? name : "/", access));
    return *object >= 0 ? BALE_OK
           : refused    ? leads_out("an external link", error)
                        : bale_no_such_member(error);
}

typedef struct visit {
    bale_context *context;
    bale_names *names;
    bale_variable_facts *facts;
    bale_error *error;
    bale_status status;
} visit;

/* What cannot be opened is listed as an array, so that no copy leaves it out unnoticed. A soft link
 * to a group or to nothing adds nothing. */
static herr_t note_link(hid_t group, const char *name, const H5L_info_t *link, void *user) {
    visit *self = user;
    ids opened = {0};
    hid_t object = -1;
    const bale_status status = open_object(&object, &opened, group, name, NULL);
    const H5I_type_t type = status == BALE_OK ? lib.H5Iget_type(object) : H5I_BADID;
    if (type == H5I_DATASET || (type != H5I_DATATYPE && link->type != H5L_TYPE_SOFT))
        self->status = bale_names_add(self->names, self->context, self->error, "%s%s", name,
                                      type == H5I_GROUP ? "/" : "");
    return close_all(&opened, self->status) == BALE_OK ? 0 : -1;
}

static bale_status list(bale_names *names, bale_dataset *dataset, bale_error *error) {
    visit self = {dataset->context, names, NULL, error,
                  bale_handle_enter((bale_handle *)dataset, error)};
    if (self.status == BALE_OK) {
        const herr_t outcome = lib.H5Lvisit(((bale_handle *)dataset)->id, H5_INDEX_NAME,
                                            H5_ITER_NATIVE, note_link, &self);
        self.status = self.status == BALE_OK ? checked(outcome, error) : self.status;
    }
    bale_handle_leave();
    return self.status;
}

/* Null unless `native` is the same sort of number as `stored`. h5py's bool is an enumeration. */
static const bale_dtype *dtype_of(hid_t stored, hid_t native) {
    const H5T_class_t sort = lib.H5Tget_class(stored);
    const size_t size = lib.H5Tget_size(stored);
    if (size != lib.H5Tget_size(native))
        return NULL;
    if (sort == H5T_ENUM && size == 1 && lib.H5Tget_nmembers(stored) == 2 &&
        lib.H5Tget_member_index(stored, "FALSE") == 0 &&
        lib.H5Tget_member_index(stored, "TRUE") == 1)
        return BALE_BOOL;
    if (sort == H5T_ENUM || sort == H5T_INTEGER)
        return bale_dtype_find(lib.H5Tget_sign(stored) == H5T_SGN_NONE ? 'u' : 'i', size);
    return sort == H5T_FLOAT ? bale_dtype_find('f', size) : NULL;
}

static bale_status add_strings(json_object *attributes, const char *name, hid_t type, char *data,
                               int64_t count, bool single, bale_error *error) {
    const bool variable = lib.H5Tis_variable_str(type) > 0;
    const size_t size = lib.H5Tget_size(type);
    bool valid = true;
    json_object *list =
        single ? NULL : bale_json_set(attributes, name, json_object_new_array(), &valid);
    for (int64_t i = 0; i < count; i++) {
        char *text = variable ? ((char **)data)[i] : data + (size_t)i * size;
        json_object *string = bale_json_string(text ? text : "", variable ? SIZE_MAX : size);
        if (single)
            bale_json_set(attributes, name, string, &valid);
        else
            bale_json_append(list, string, &valid);
        if (variable)
            lib.H5free_memory(text);
    }
    return bale_allocated(valid, error);
}

/* One that is neither numbers nor text is left out. */
static bale_status add_attribute(visit *self, ids *opened, hid_t object, const char *name) {
    const hid_t attribute = keep(opened, lib.H5Aopen(object, name, H5P_DEFAULT));
    BALE_TRY(checked(attribute, self->error));
    const hid_t stored = keep(opened, lib.H5Aget_type(attribute)),
                space = keep(opened, lib.H5Aget_space(attribute));
    const hid_t native = keep(opened, lib.H5Tget_native_type(stored, H5T_DIR_ASCEND));
    const bale_dtype *dtype = dtype_of(stored, native);
    if (!dtype && lib.H5Tget_class(stored) != H5T_STRING)
        return BALE_OK;
    const int64_t count = lib.H5Sget_simple_extent_npoints(space);
    const bool single = lib.H5Sget_simple_extent_type(space) == H5S_SCALAR;
    char *data;
    BALE_TRY(checked(count, self->error));
    BALE_TRY(BALE_NEW(data, self->context, bale_size_mul(count, (int64_t)lib.H5Tget_size(native)),
                      self->error));
    bale_status status = checked(lib.H5Aread(attribute, native, data), self->error);
    if (status == BALE_OK)
        status = dtype ? bale_facts_add_numbers(self->facts, name, dtype, data, count, single,
                                                self->error)
                       : add_strings(self->facts->attributes, name, native, data, count, single,
                                     self->error);
    bale_free(data);
    return status;
}

static herr_t note_attribute(hid_t object, const char *name, const H5A_info_t *facts, void *user) {
    (void)facts;
    visit *self = user;
    ids opened = {0};
    self->status = close_all(&opened, add_attribute(self, &opened, object, name));
    return self->status == BALE_OK ? 0 : -1;
}

/* Opens a member that must be of this type, and reads its attributes. */
static bale_status open_member(hid_t *object, ids *opened, bale_variable_facts *facts,
                               bale_handle *handle, const char *name, H5I_type_t type,
                               bale_error *error) {
    BALE_TRY(bale_handle_enter(handle, error));
    BALE_TRY(open_object(object, opened, handle->id, name, error));
    if (lib.H5Iget_type(*object) != type)
        return bale_no_such_member(error);
    BALE_TRY(bale_allocated((facts->attributes = json_object_new_object()), error));
    visit self = {handle->dataset.context, NULL, facts, error, BALE_OK};
    const herr_t outcome =
        lib.H5Aiterate2(*object, H5_INDEX_NAME, H5_ITER_INC, NULL, note_attribute, &self);
    return self.status == BALE_OK ? checked(outcome, error) : self.status;
}

static bale_status attributes_of(bale_attributes **attributes, bale_dataset *dataset,
                                 const char *name, bale_error *error) {
    bale_variable_facts facts = {0};
    ids opened = {0};
    hid_t group;
    bale_status status =
        close_all(&opened, open_member(&group, &opened, &facts, (bale_handle *)dataset, name,
                                       H5I_GROUP, error));
    bale_handle_leave();
    if (status == BALE_OK)
        status = bale_attributes_of_object(attributes, dataset->context, facts.attributes, error);
    json_object_put(facts.attributes);
    return status;
}

static bale_status read_box(ids *opened, hid_t file, const char *name, int ndim, void *buffer,
                            const bale_box *box, bale_error *error) {
    hsize_t start[BALE_MAX_DIMS], count[BALE_MAX_DIMS];
    memcpy(start, box->start, sizeof start);
    memcpy(count, box->count, sizeof count);
    hid_t data;
    BALE_TRY(open_object(&data, opened, file, name, error));
    const hid_t native =
        keep(opened, lib.H5Tget_native_type(keep(opened, lib.H5Dget_type(data)), H5T_DIR_ASCEND));
    const hid_t space = keep(opened, lib.H5Dget_space(data));
    const hid_t memory = ndim ? keep(opened, lib.H5Screate_simple(ndim, count, NULL)) : space;
    if (ndim)
        BALE_TRY(checked(lib.H5Sselect_hyperslab(space, H5S_SELECT_SET, start, NULL, count, NULL),
                         error));
    /* HDF5 leaves the buffer alone where nothing was written, if the file asks for no fill. */
    memset(buffer, 0, (size_t)bale_volume(ndim, box->count) * lib.H5Tget_size(native));
    return checked(lib.H5Dread(data, native, memory, space, H5P_DEFAULT, buffer), error);
}

static bale_status read_stored(const bale_handle *handle, const char *name, int ndim, void *buffer,
                               const bale_box *box, bale_error *error) {
    ids opened = {0};
    return close_all(&opened, read_box(&opened, handle->id, name, ndim, buffer, box, error));
}

static bale_status read_storage(bale_variable_facts *facts, hid_t settings, bale_error *error) {
    const H5D_layout_t layout = lib.H5Pget_layout(settings);
    if (layout == H5D_VIRTUAL || lib.H5Pget_external_count(settings) != 0)
        return leads_out(layout == H5D_VIRTUAL ? "a virtual dataset" : "in external storage",
                         error);
    hsize_t chunks[BALE_MAX_DIMS] = {0};
    if (layout == H5D_CHUNKED)
        BALE_TRY(checked(lib.H5Pget_chunk(settings, facts->chunks.ndim = facts->shape.ndim, chunks),
                         error));
    memcpy(facts->chunks.length, chunks, sizeof chunks);
    facts->storage = (bale_storage){BALE_CODEC_NONE, .filters = {BALE_FILTER_NONE}};
    for (int i = 0; i < lib.H5Pget_nfilters(settings); i++) {
        char name[64] = "";
        unsigned flags, level = 0;
        const H5Z_filter_t id = lib.H5Pget_filter2(settings, (unsigned)i, &flags, &(size_t){1},
                                                   &level, sizeof name, name, NULL);
        if (lib.H5Zfilter_avail(id) <= 0)
            return bale_missing_filter((unsigned)id, name, error);
        if (id == H5Z_FILTER_SHUFFLE)
            facts->storage.filters[0] = BALE_FILTER_SHUFFLE;
        else if (id != H5Z_FILTER_FLETCHER32)
            facts->storage.codec = id == H5Z_FILTER_DEFLATE ? BALE_CODEC_ZLIB : BALE_CODEC_OTHER;
        facts->storage.level = id == H5Z_FILTER_DEFLATE ? (int)level : facts->storage.level;
    }
    return BALE_OK;
}

static bale_status read_facts(bale_variable_facts *facts, ids *opened, bale_handle *handle,
                              const char *name, bale_error *error) {
    hid_t data;
    BALE_TRY(open_member(&data, opened, facts, handle, name, H5I_DATASET, error));
    const hid_t stored = keep(opened, lib.H5Dget_type(data)),
                space = keep(opened, lib.H5Dget_space(data));
    facts->dtype = dtype_of(stored, keep(opened, lib.H5Tget_native_type(stored, H5T_DIR_ASCEND)));
    const H5T_class_t sort = lib.H5Tget_class(stored);
    if (!facts->dtype)
        return BALE_FAIL(error, BALE_ERROR_TYPE,
                         "it holds %s, and bale reads only real numbers from HDF5",
                         sort == H5T_STRING     ? "text"
                         : sort == H5T_COMPOUND ? "records or complex numbers"
                                                : "an unusual type");
    hsize_t shape[BALE_MAX_DIMS] = {0};
    BALE_TRY(checked(facts->shape.ndim = lib.H5Sget_simple_extent_ndims(space), error));
    if (facts->shape.ndim > BALE_MAX_DIMS || lib.H5Sget_simple_extent_type(space) == H5S_NULL)
        return BALE_FAIL(error, BALE_ERROR_UNSUPPORTED,
                         "it has no shape, or more than the limit of %d dimensions", BALE_MAX_DIMS);
    BALE_TRY(checked(lib.H5Sget_simple_extent_dims(space, shape, NULL), error));
    memcpy(facts->shape.length, shape, sizeof shape);
    facts->stored_bytes = (int64_t)lib.H5Dget_storage_size(data);
    return read_storage(facts, keep(opened, lib.H5Dget_create_plist(data)), error);
}

static bale_status open_dataset(bale_array **array, bale_dataset *dataset, const char *name,
                                bale_error *error) {
    bale_variable_facts facts = {.read = read_stored};
    ids opened = {0};
    bale_status status =
        close_all(&opened, read_facts(&facts, &opened, (bale_handle *)dataset, name, error));
    bale_handle_leave();
    if (status == BALE_OK)
        status = bale_library_variable_new(array, (bale_handle *)dataset, name, &facts, error);
    json_object_put(facts.attributes);
    return status;
}

static herr_t is_dimension(hid_t group, const char *name, const H5L_info_t *link, void *left) {
    if (--*(int *)left < 0)
        return -1;
    return link->type == H5L_TYPE_HARD &&
           lib.H5Aexists_by_name(group, name, "_Netcdf4Dimid", H5P_DEFAULT) > 0;
}

/* Older versions of NetCDF mark only their dimensions, and the oldest nothing at all. */
static bool is_netcdf(hid_t file, const char *path) {
    const char *extension = strrchr(path, '.');
    return lib.H5Aexists(file, "_NCProperties") > 0 || lib.H5Aexists(file, "_nc3_strict") > 0 ||
           (extension && strncasecmp(extension, ".nc", 3) == 0) ||
           lib.H5Literate(file, H5_INDEX_NAME, H5_ITER_NATIVE, NULL, is_dimension, &(int){256}) > 0;
}

static void close_file(int64_t id) { lib.H5Idec_ref(id); }

static bale_status open_file(int64_t *id, const char *path, bale_error *error) {
    enum { READ_ONLY = 0 }; /* HDF5's own name for that calls the library */
    BALE_TRY(checked(*id = lib.H5Fopen(path, READ_ONLY, H5P_DEFAULT), error));
    if (!is_netcdf(*id, path))
        return BALE_OK;
    close_file(*id);
    return BALE_ERROR_TYPE;
}

bale_status bale_hdf5_open(bale_opened *opened, const bale_opening *opening, bale_error *error) {
    static bale_library library = {BALE_HDF5_LIBRARY, FUNCTIONS(BALE_SYMBOL_NAME), &lib};
    static const bale_handle_type type = {
        {"hdf5", list, open_dataset, attributes_of, bale_handle_destroy}, open_file, close_file};
    BALE_TRY(bale_library_load(&library, error));
    return bale_handle_new(&opened->dataset, &type, &bale_netcdf_type, opening, error);
}
