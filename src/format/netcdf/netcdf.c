/* The classic formats of NetCDF, which have one group, and no chunks. */
#include "format/netcdf/netcdf.h"

#include "array/attribute_types.h"
#include "array/json.h"
#include "base/memory.h"
#include "format/netcdf/attribute.h"
#include "format/netcdf/library.h"
#include "format/netcdf/variable.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

struct bale_netcdf_functions bale_nc;

static bale_status checked(int code, bale_error *error) {
    if (code == NC_NOERR)
        return BALE_OK;
    const bale_status status = code == NC_ENOMEM ? BALE_ERROR_MEMORY
                               : code > 0        ? BALE_ERROR_IO
                                                 : BALE_ERROR_CORRUPT;
    return BALE_FAIL(error, status, "%s%s",
                     status == BALE_ERROR_CORRUPT ? "it is damaged or cut short: " : "",
                     bale_nc.nc_strerror(code));
}

#define CALL(function, ...) BALE_TRY(checked(bale_nc.function(__VA_ARGS__), error))

static bale_status check_size(int file, const char *path, bale_error *error) {
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return bale_io_checked(errno, "open", path, error);
    const int64_t least = bale_netcdf_least_size(file, descriptor),
                  size = lseek(descriptor, 0, SEEK_END);
    close(descriptor);
    return size >= least ? BALE_OK
                         : BALE_FAIL(error, BALE_ERROR_CORRUPT,
                                     "it is cut short: %lld bytes of %lld are left",
                                     (long long)size, (long long)least);
}

static bale_status open_file(int64_t *id, const char *path, bale_error *error) {
    static bale_library library = {BALE_NETCDF_LIBRARY, BALE_NETCDF_FUNCTIONS(BALE_SYMBOL_NAME),
                                   &bale_nc};
    BALE_TRY(bale_library_load(&library, error));
    int file = 0;
    CALL(nc_open, path, NC_NOWRITE, &file);
    *id = file;
    const bale_status status = check_size(file, path, error);
    if (status != BALE_OK)
        bale_nc.nc_close(file);
    return status;
}

static void close_file(int64_t id) { bale_nc.nc_close((int)id); }

static bale_status list_variables(bale_names *names, bale_handle *handle, bale_error *error) {
    int count;
    BALE_TRY(bale_handle_enter(handle, error));
    CALL(nc_inq, (int)handle->id, NULL, &count, NULL, NULL);
    for (int variable = 0; variable < count; variable++) {
        char name[NC_MAX_NAME + 1];
        uint8_t shown[2 * NC_MAX_NAME];
        CALL(nc_inq_var, (int)handle->id, variable, name, NULL, NULL, NULL, NULL);
        const size_t size = bale_as_utf8(shown, (bale_string){(uint8_t *)name, strlen(name)});
        BALE_TRY(bale_names_add(names, handle->dataset.context, error, "%.*s", (int)size, shown));
    }
    return BALE_OK;
}

static bale_status list(bale_names *names, bale_dataset *dataset, bale_error *error) {
    const bale_status status = list_variables(names, (bale_handle *)dataset, error);
    bale_handle_leave();
    return status;
}

/* The library finds only names that are normalized UTF-8, and other programs write any. */
static bale_status find_variable(int *variable, int file, const char *name, bale_error *error) {
    int count;
    if (bale_nc.nc_inq_varid(file, name, variable) == NC_NOERR)
        return BALE_OK;
    CALL(nc_inq, file, NULL, &count, NULL, NULL);
    for (*variable = 0; *variable < count; ++*variable) {
        char own[NC_MAX_NAME + 1], shown[2 * NC_MAX_NAME + 1];
        CALL(nc_inq_var, file, *variable, own, NULL, NULL, NULL, NULL);
        shown[bale_as_utf8((uint8_t *)shown, (bale_string){(uint8_t *)own, strlen(own)})] = '\0';
        if (strcmp(shown, name) == 0)
            return BALE_OK;
    }
    return bale_no_such_member(error);
}

static bale_status dtype_of(const bale_dtype **dtype, nc_type type, bale_error *error) {
    static const char *const spellings[] = {
        [NC_BYTE] = "i1",  [NC_CHAR] = "S1",   [NC_SHORT] = "i2", [NC_INT] = "i4",
        [NC_FLOAT] = "f4", [NC_DOUBLE] = "f8", [NC_UBYTE] = "u1", [NC_USHORT] = "u2",
        [NC_UINT] = "u4",  [NC_INT64] = "i8",  [NC_UINT64] = "u8"};
    return type > 0 && type < BALE_COUNT(spellings)
               ? bale_parse_dtype(dtype, spellings[type], error)
               : BALE_FAIL(error, BALE_ERROR_CORRUPT, "it has the unknown type %d", type);
}

static bale_status add_attribute(json_object *attributes, bale_attribute_tally *tally,
                                 const bale_handle *handle, int variable, const char *name,
                                 bale_error *error) {
    bale_context *context = handle->dataset.context;
    const bale_dtype *dtype;
    nc_type type;
    size_t count;
    if (bale_nc.nc_inq_att((int)handle->id, variable, name, &type, &count) != NC_NOERR)
        return BALE_FAIL(error, BALE_ERROR_UNSUPPORTED,
                         "its name is not normalized UTF-8, so NetCDF's library cannot read it");
    BALE_TRY(dtype_of(&dtype, type, error));
    const bale_extents shape = {count != 1, {(int64_t)count}};
    BALE_TRY(bale_attribute_tally_count(tally, error));
    BALE_TRY(type == NC_CHAR ? bale_attribute_tally_add_bytes(tally, (int64_t)count, error)
                             : bale_attribute_tally_add(tally, &shape, dtype->size, error));
    uint8_t *data;
    bool valid = true;
    BALE_TRY(BALE_NEW_BYTES(data, context, (int64_t)count * dtype->size, error));
    bale_status status = checked(bale_nc.nc_get_att((int)handle->id, variable, name, data), error);
    if (status == BALE_OK && type == NC_CHAR)
        bale_json_set(attributes, name,
                      bale_attribute_text(context, (bale_string){data, count}, true), &valid);
    else if (status == BALE_OK)
        status = bale_attribute_put(attributes, name, dtype, &shape, data, error);
    bale_free(data);
    return status == BALE_OK ? bale_allocated(valid, error) : status;
}

/* Put them even if this fails. */
static bale_status read_attributes(json_object **attributes, const bale_handle *handle,
                                   int variable, bale_error *error) {
    bale_attribute_tally tally = {0};
    int count;
    BALE_TRY(bale_allocated((*attributes = json_object_new_object()), error));
    CALL(nc_inq_varnatts, (int)handle->id, variable, &count);
    for (int i = 0; i < count; i++) {
        char name[NC_MAX_NAME + 1];
        CALL(nc_inq_attname, (int)handle->id, variable, i, name);
        const bale_status status =
            add_attribute(*attributes, &tally, handle, variable, name, error);
        BALE_TRY(BALE_EXPLAIN(status, error, "the attribute '%.100s'", name));
    }
    return BALE_OK;
}

static bale_status attributes_of(bale_attributes **attributes, bale_dataset *dataset,
                                 const char *name, bale_error *error) {
    json_object *object = NULL;
    if (*name)
        return bale_no_such_member(error);
    bale_status status = bale_handle_enter((bale_handle *)dataset, error);
    if (status == BALE_OK)
        status = read_attributes(&object, (bale_handle *)dataset, NC_GLOBAL, error);
    bale_handle_leave();
    if (status == BALE_OK)
        status = bale_attributes_of_object(attributes, dataset->context, object, error);
    json_object_put(object);
    return status;
}

static bale_status read_box(const bale_variable_facts *facts, const bale_handle *handle,
                            const char *name, void *buffer, const bale_box *box,
                            bale_error *error) {
    size_t start[BALE_MAX_DIMS] = {0}, count[BALE_MAX_DIMS] = {0};
    int variable;
    memcpy(start, box->start, (size_t)facts->shape.ndim * sizeof *start);
    memcpy(count, box->count, (size_t)facts->shape.ndim * sizeof *count);
    BALE_TRY(find_variable(&variable, (int)handle->id, name, error));
    CALL(nc_get_vara, (int)handle->id, variable, start, count, buffer);
    return BALE_OK;
}

static bale_status read_facts(bale_variable_facts *facts, bale_handle *handle, const char *name,
                              bale_error *error) {
    BALE_TRY(bale_handle_enter(handle, error));
    const int file = (int)handle->id;
    int variable, ids[BALE_MAX_DIMS];
    nc_type type;
    BALE_TRY(find_variable(&variable, file, name, error));
    CALL(nc_inq_varndims, file, variable, &facts->shape.ndim);
    if (facts->shape.ndim > BALE_MAX_DIMS)
        return BALE_FAIL(error, BALE_ERROR_UNSUPPORTED,
                         "it has more than the limit of %d dimensions", BALE_MAX_DIMS);
    CALL(nc_inq_var, file, variable, NULL, &type, NULL, ids, NULL);
    BALE_TRY(dtype_of(&facts->dtype, type, error));
    bale_netcdf_note_unwritten(facts);
    BALE_TRY(read_attributes(&facts->attributes, handle, variable, error));
    bool valid = true;
    json_object *names =
        bale_json_set(facts->attributes, BALE_DIMENSION_NAMES, json_object_new_array(), &valid);
    for (int axis = 0; axis < facts->shape.ndim; axis++) {
        char dimension[NC_MAX_NAME + 1];
        size_t length;
        CALL(nc_inq_dim, file, ids[axis], dimension, &length);
        facts->shape.length[axis] = (int64_t)length;
        bale_json_append(names, bale_json_string(dimension, sizeof dimension), &valid);
    }
    facts->stored_bytes =
        bale_size_mul(bale_volume(facts->shape.ndim, facts->shape.length), facts->dtype->size);
    return bale_allocated(valid, error);
}

static bale_status open_variable(bale_array **array, bale_dataset *dataset, const char *name,
                                 bale_error *error) {
    bale_variable_facts facts = {.storage = {BALE_CODEC_NONE, .filters = {BALE_FILTER_NONE}},
                                 .allowance = BALE_MIB,
                                 .read = read_box};
    bale_status status = read_facts(&facts, (bale_handle *)dataset, name, error);
    bale_handle_leave();
    if (status == BALE_OK)
        status =
            bale_library_variable_new(array, dataset, (bale_handle *)dataset, name, &facts, error);
    bale_variable_facts_free(&facts);
    return status;
}

bale_status bale_netcdf_open(bale_opened *opened, const bale_opening *opening, bale_error *error) {
    static const bale_handle_type type = {
        {"netcdf", list, open_variable, attributes_of, bale_handle_destroy, .ordered = true},
        open_file,
        close_file};
    return bale_handle_new(&opened->dataset, &type, opening, error);
}
