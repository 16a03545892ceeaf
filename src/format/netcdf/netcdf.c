#include "format/netcdf/netcdf.h"

#include "array/json.h"
#include "base/memory.h"
#include "base/number.h"
#include "format/netcdf/library.h"
#include "format/netcdf/variable.h"

#include <sys/stat.h>

struct bale_netcdf_functions bale_nc;

static bale_status checked(int code, bale_error *error) {
    if (code == NC_NOERR)
        return BALE_OK;
    if (code == NC_ENOGRP || code == NC_ENOTVAR || code == NC_EBADNAME || code == NC_EMAXNAME)
        return bale_no_such_member(error);
    const bale_status status = code == NC_ENOMEM ? BALE_ERROR_MEMORY
                               : code > 0        ? BALE_ERROR_IO
                                                 : BALE_ERROR_CORRUPT;
    return BALE_FAIL(error, status, "%s%s",
                     status == BALE_ERROR_CORRUPT ? "it is damaged or cut short: " : "",
                     bale_nc.nc_strerror(code));
}

#define CALL(function, ...) BALE_TRY(checked(bale_nc.function(__VA_ARGS__), error))

/* Each variable would keep 16 MiB of chunks, and a pass reads each chunk once. */
static bale_status open_file(int64_t *id, const char *path, bale_error *error) {
    static bale_library library = {BALE_NETCDF_LIBRARY, BALE_NETCDF_FUNCTIONS(BALE_SYMBOL_NAME),
                                   &bale_nc};
    BALE_TRY(bale_library_load(&library, error));
    size_t size, slots;
    float preemption;
    int file = 0;
    CALL(nc_get_chunk_cache, &size, &slots, &preemption);
    CALL(nc_set_chunk_cache, 1, 1, preemption);
    const int code = bale_nc.nc_open(path, NC_NOWRITE, &file);
    bale_nc.nc_set_chunk_cache(size, slots, preemption);
    BALE_TRY(checked(code, error));
    struct stat facts = {0};
    const int64_t least = bale_netcdf_least_size(file);
    *id = file;
    if (stat(path, &facts) == 0 && facts.st_size >= least)
        return BALE_OK;
    bale_nc.nc_close(file);
    return BALE_FAIL(error, BALE_ERROR_CORRUPT, "it is cut short: %lld bytes of %lld are left",
                     (long long)facts.st_size, (long long)least);
}

static void close_file(int64_t id) { bale_nc.nc_close((int)id); }

static bale_status find_group(int *group, const bale_handle *handle, const char *name,
                              size_t length, bale_error *error) {
    bale_path path = {""};
    *group = (int)handle->id;
    bale_text_append(path.text, sizeof path.text, "/%.*s", (int)length, name);
    const int code = length ? bale_nc.nc_inq_grp_full_ncid(*group, path.text, group) : NC_NOERR;
    return checked(code == NC_ENOTNC4 ? NC_ENOGRP : code, error);
}

static bale_status find_variable(int *group, int *variable, const bale_handle *handle,
                                 const char *name, bale_error *error) {
    const char *slash = strrchr(name, '/');
    BALE_TRY(find_group(group, handle, name, slash ? (size_t)(slash - name) : 0, error));
    CALL(nc_inq_varid, *group, slash ? slash + 1 : name, variable);
    return BALE_OK;
}

static bale_status list_group(bale_names *names, bale_context *context, int group,
                              const char *prefix, int depth, bale_error *error) {
    char name[NC_MAX_NAME + 1];
    int count, *children;
    if (depth > BALE_MAX_GROUP_DEPTH)
        return BALE_FAIL(error, BALE_ERROR_UNSUPPORTED,
                         "its groups nest more than the limit of %d deep", BALE_MAX_GROUP_DEPTH);
    CALL(nc_inq, group, NULL, &count, NULL, NULL);
    for (int variable = 0; variable < count; variable++) {
        CALL(nc_inq_var, group, variable, name, NULL, NULL, NULL, NULL);
        BALE_TRY(bale_names_add(names, context, error, "%s%s", prefix, name));
    }
    CALL(nc_inq_grps, group, &count, NULL);
    BALE_TRY(BALE_NEW(children, context, count, error));
    bale_status status = checked(bale_nc.nc_inq_grps(group, &count, children), error);
    for (int i = 0; status == BALE_OK && i < count; i++) {
        status = checked(bale_nc.nc_inq_grpname(children[i], name), error);
        if (status == BALE_OK)
            status = bale_names_add(names, context, error, "%s%s/", prefix, name);
        if (status == BALE_OK)
            status = list_group(names, context, children[i], names->items[names->count - 1],
                                depth + 1, error);
    }
    bale_free(children);
    return status;
}

static bale_status list(bale_names *names, bale_dataset *dataset, bale_error *error) {
    bale_handle *handle = (bale_handle *)dataset;
    bale_status status = bale_handle_enter(handle, error);
    if (status == BALE_OK)
        status = list_group(names, dataset->context, (int)handle->id, "", 0, error);
    bale_handle_leave();
    return status;
}

/* An enumeration is its integers. Null for what is no number. */
static const bale_dtype *dtype_of(int group, nc_type type) {
    static const char *const spellings[] = {
        [NC_BYTE] = "i1",   [NC_SHORT] = "i2", [NC_INT] = "i4",    [NC_FLOAT] = "f4",
        [NC_DOUBLE] = "f8", [NC_UBYTE] = "u1", [NC_USHORT] = "u2", [NC_UINT] = "u4",
        [NC_INT64] = "i8",  [NC_UINT64] = "u8"};
    int sort = NC_ENUM;
    if (type > NC_MAX_ATOMIC_TYPE &&
        bale_nc.nc_inq_user_type(group, type, NULL, NULL, &type, NULL, &sort))
        return NULL;
    const bool known =
        sort == NC_ENUM && type >= 0 && type < BALE_COUNT(spellings) && spellings[type];
    const bale_dtype *dtype;
    return known && bale_parse_dtype(&dtype, spellings[type], NULL) == BALE_OK ? dtype : NULL;
}

static json_object *strings_of(char **strings, size_t count, bool *valid) {
    json_object *value =
        count == 1 ? bale_json_string(*strings ? *strings : "", SIZE_MAX) : json_object_new_array();
    for (size_t i = 0; count != 1 && i < count; i++)
        bale_json_append(value, bale_json_string(strings[i] ? strings[i] : "", SIZE_MAX), valid);
    bale_nc.nc_free_string(count, strings);
    return value;
}

/* One of a compound, opaque or ragged type is left out. */
static bale_status add_attribute(bale_variable_facts *facts, bale_context *context, int group,
                                 int variable, const char *name, bale_error *error) {
    nc_type type;
    size_t count;
    CALL(nc_inq_att, group, variable, name, &type, &count);
    const bale_dtype *dtype = dtype_of(group, type);
    if (!dtype && type != NC_CHAR && type != NC_STRING)
        return BALE_OK;
    void *data;
    bool valid = true;
    BALE_TRY(BALE_NEW_BYTES(data, context, bale_size_mul((int64_t)count, type == NC_CHAR ? 1 : 8),
                            error));
    bale_status status = checked(bale_nc.nc_get_att(group, variable, name, data), error);
    if (status == BALE_OK && dtype)
        status =
            bale_facts_add_numbers(facts, name, dtype, data, (int64_t)count, count == 1, error);
    else if (status == BALE_OK)
        bale_json_set(facts->attributes, name,
                      type == NC_CHAR ? bale_json_string(data, count)
                                      : strings_of(data, count, &valid),
                      &valid);
    bale_free(data);
    return status == BALE_OK ? bale_allocated(valid, error) : status;
}

static bale_status read_attributes(bale_variable_facts *facts, bale_context *context, int group,
                                   int variable, bale_error *error) {
    int count;
    BALE_TRY(bale_allocated((facts->attributes = json_object_new_object()), error));
    CALL(nc_inq_varnatts, group, variable, &count);
    for (int i = 0; i < count; i++) {
        char name[NC_MAX_NAME + 1];
        CALL(nc_inq_attname, group, variable, i, name);
        BALE_TRY(add_attribute(facts, context, group, variable, name, error));
    }
    return BALE_OK;
}

static bale_status attributes_of(bale_attributes **attributes, bale_dataset *dataset,
                                 const char *name, bale_error *error) {
    bale_variable_facts facts = {0};
    int group;
    bale_status status = bale_handle_enter((bale_handle *)dataset, error);
    if (status == BALE_OK)
        status = find_group(&group, (bale_handle *)dataset, name, strlen(name), error);
    if (status == BALE_OK)
        status = read_attributes(&facts, dataset->context, group, NC_GLOBAL, error);
    bale_handle_leave();
    if (status == BALE_OK)
        status = bale_attributes_of_object(attributes, dataset->context, facts.attributes, error);
    json_object_put(facts.attributes);
    return status;
}

static bale_status read_stored(const bale_handle *handle, const char *name, int ndim, void *buffer,
                               const bale_box *box, bale_error *error) {
    size_t start[BALE_MAX_DIMS] = {0}, count[BALE_MAX_DIMS] = {0};
    int group, variable;
    memcpy(start, box->start, (size_t)ndim * sizeof *start);
    memcpy(count, box->count, (size_t)ndim * sizeof *count);
    BALE_TRY(find_variable(&group, &variable, handle, name, error));
    CALL(nc_get_vara, group, variable, start, count, buffer);
    return BALE_OK;
}

static bale_status read_storage(bale_variable_facts *facts, int group, int variable,
                                bale_error *error) {
    enum { MAX_FILTERS = 32 }; /* as in HDF5 */
    size_t chunks[BALE_MAX_DIMS], count = 0;
    unsigned ids[MAX_FILTERS];
    int storage, shuffle, deflate;
    facts->storage = (bale_storage){BALE_CODEC_NONE, .filters = {BALE_FILTER_NONE}};
    CALL(nc_inq_var_chunking, group, variable, &storage, chunks);
    if (storage != NC_CHUNKED) {
        facts->stored_bytes =
            bale_size_mul(bale_volume(facts->shape.ndim, facts->shape.length), facts->dtype->size);
        return BALE_OK;
    }
    facts->chunks.ndim = facts->shape.ndim;
    memcpy(facts->chunks.length, chunks, (size_t)facts->shape.ndim * sizeof *chunks);
    CALL(nc_inq_var_deflate, group, variable, &shuffle, &deflate, &facts->storage.level);
    facts->storage.filters[0] = shuffle ? BALE_FILTER_SHUFFLE : BALE_FILTER_NONE;
    facts->storage.codec = deflate ? BALE_CODEC_ZLIB : BALE_CODEC_NONE;
    CALL(nc_inq_var_filter_ids, group, variable, &count, ids);
    for (size_t i = 0; i < count; i++) {
        if (ids[i] > H5Z_FILTER_FLETCHER32)
            facts->storage.codec = BALE_CODEC_OTHER;
        if (ids[i] > H5Z_FILTER_FLETCHER32 && bale_nc.nc_inq_filter_avail(group, ids[i]))
            return bale_missing_filter(ids[i], "unknown", error);
    }
    return BALE_OK;
}

/* By NetCDF's conventions, bytes have no value to spare for that. */
static void note_unwritten(bale_variable_facts *facts, nc_type type) {
    const bale_number fills[] = {
        [NC_SHORT] = bale_int(NC_FILL_SHORT),   [NC_INT] = bale_int(NC_FILL_INT),
        [NC_FLOAT] = bale_float(NC_FILL_FLOAT), [NC_DOUBLE] = bale_float(NC_FILL_DOUBLE),
        [NC_USHORT] = bale_int(NC_FILL_USHORT), [NC_UINT] = bale_int(NC_FILL_UINT),
        [NC_INT64] = bale_int(NC_FILL_INT64),   [NC_UINT64] = bale_uint(NC_FILL_UINT64)};
    facts->has_unwritten =
        type < BALE_COUNT(fills) && facts->dtype->size > 1 &&
        bale_number_store(&facts->unwritten, fills[type], facts->dtype, NULL) == BALE_OK;
}

static bale_status read_facts(bale_variable_facts *facts, const bale_handle *handle,
                              const char *name, bale_error *error) {
    int group, variable, ids[BALE_MAX_DIMS];
    nc_type type;
    BALE_TRY(find_variable(&group, &variable, handle, name, error));
    CALL(nc_inq_varndims, group, variable, &facts->shape.ndim);
    if (facts->shape.ndim > BALE_MAX_DIMS)
        return BALE_FAIL(error, BALE_ERROR_UNSUPPORTED,
                         "it has more than the limit of %d dimensions", BALE_MAX_DIMS);
    CALL(nc_inq_var, group, variable, NULL, &type, NULL, ids, NULL);
    if (!(facts->dtype = dtype_of(group, type)))
        return BALE_FAIL(
            error, BALE_ERROR_TYPE, "it holds %s, and bale reads only numbers from NetCDF",
            type == NC_CHAR || type == NC_STRING ? "text" : "records, bytes or ragged rows");
    note_unwritten(facts, type);
    BALE_TRY(read_attributes(facts, handle->dataset.context, group, variable, error));
    bool valid = true;
    json_object *names =
        bale_json_set(facts->attributes, BALE_DIMENSION_NAMES, json_object_new_array(), &valid);
    for (int axis = 0; axis < facts->shape.ndim; axis++) {
        char dimension[NC_MAX_NAME + 1];
        size_t length;
        CALL(nc_inq_dim, group, ids[axis], dimension, &length);
        facts->shape.length[axis] = (int64_t)length;
        bale_json_append(names, bale_json_string(dimension, sizeof dimension), &valid);
    }
    BALE_TRY(bale_allocated(valid, error));
    return read_storage(facts, group, variable, error);
}

static bale_status open_variable(bale_array **array, bale_dataset *dataset, const char *name,
                                 bale_error *error) {
    bale_handle *handle = (bale_handle *)dataset;
    bale_variable_facts facts = {.read = read_stored};
    bale_status status = bale_handle_enter(handle, error);
    if (status == BALE_OK)
        status = read_facts(&facts, handle, name, error);
    bale_handle_leave();
    if (status == BALE_OK)
        status = bale_library_variable_new(array, handle, name, &facts, error);
    json_object_put(facts.attributes);
    return status;
}

const bale_handle_type bale_netcdf_type = {
    {"netcdf", list, open_variable, attributes_of, bale_handle_destroy}, open_file, close_file};

bale_status bale_netcdf_open(bale_opened *opened, const bale_opening *opening, bale_error *error) {
    return bale_handle_new(&opened->dataset, &bale_netcdf_type, NULL, opening, error);
}
