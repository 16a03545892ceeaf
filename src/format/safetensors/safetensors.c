#include "format/safetensors/safetensors.h"

#include "array/flat.h"
#include "array/json.h"
#include "base/memory.h"

enum { MAX_HEADER = 100000000, MAX_TENSORS = 1 << 18 }; /* the first is the format's own */

typedef struct tensors {
    bale_dataset dataset;
    bale_file *file;
    json_object *header; /* only read, and so shared by threads */
    int64_t data_at;
} tensors;

static bool is_one_file(const uint8_t *start, const bale_file *file) {
    return bale_load_le(start, 8) <= (uint64_t)bale_max(MAX_HEADER, file->state.size) &&
           start[8] == '{';
}

static bool matches(const uint8_t *start, bale_file *file) {
    return is_one_file(start, file) || bale_is_safetensors_index(start, file);
}

static bale_status list(bale_names *names, bale_dataset *dataset, bale_error *error) {
    json_object_iter entry;
    json_object_object_foreachC(((tensors *)dataset)->header, entry) {
        if (strcmp(entry.key, BALE_SAFETENSORS_METADATA) != 0)
            BALE_TRY(bale_names_add(names, dataset->context, error, "%s", entry.key));
    }
    return BALE_OK;
}

static const char *const type_names[BALE_TYPE_COUNT] = {[BALE_TYPE_boolean] = "BOOL",
                                                        [BALE_TYPE_int8] = "I8",
                                                        [BALE_TYPE_uint8] = "U8",
                                                        [BALE_TYPE_int16] = "I16",
                                                        [BALE_TYPE_uint16] = "U16",
                                                        [BALE_TYPE_int32] = "I32",
                                                        [BALE_TYPE_uint32] = "U32",
                                                        [BALE_TYPE_int64] = "I64",
                                                        [BALE_TYPE_uint64] = "U64",
                                                        [BALE_TYPE_float32] = "F32",
                                                        [BALE_TYPE_float64] = "F64",
                                                        [BALE_TYPE_float16] = "F16",
                                                        [BALE_TYPE_bfloat16] = "BF16",
                                                        [BALE_TYPE_float8_e4m3fn] = "F8_E4M3",
                                                        [BALE_TYPE_float8_e5m2] = "F8_E5M2",
                                                        [BALE_TYPE_float8_e4m3fnuz] = "F8_E4M3FNUZ",
                                                        [BALE_TYPE_float8_e5m2fnuz] = "F8_E5M2FNUZ",
                                                        [BALE_TYPE_float8_e8m0fnu] = "F8_E8M0",
                                                        [BALE_TYPE_complex64] = "C64"};

const char *bale_safetensors_type(const bale_dtype *dtype) { return type_names[dtype->type]; }

static const bale_dtype *dtype_of(const char *name) {
    for (bale_type type = 0; type < BALE_TYPE_COUNT; type++)
        if (type_names[type] && strcmp(name, type_names[type]) == 0)
            return bale_dtype_of_type(type);
    return NULL;
}

static bale_status open_tensor(bale_array **array, bale_dataset *dataset, const char *name,
                               bale_error *error) {
    const tensors *self = (tensors *)dataset;
    json_object *tensor =
        strcmp(name, BALE_SAFETENSORS_METADATA) == 0 ? NULL : bale_json_get(self->header, name);
    if (!tensor)
        return bale_no_such_member(error);
    const char *type = bale_json_text(tensor, "dtype");
    bale_extents given, shape, range;
    if (!type || !bale_json_extents(&given, bale_json_get(tensor, "shape")) ||
        !bale_json_extents(&range, bale_json_get(tensor, "data_offsets")) || range.ndim != 2)
        return BALE_FAIL(error, BALE_ERROR_CORRUPT, "its dtype, shape or offsets are not valid");
    const bale_dtype *dtype = dtype_of(type);
    if (!dtype)
        return BALE_FAIL(error, BALE_ERROR_TYPE, "it has the dtype '%.40s', which bale lacks",
                         type);
    BALE_TRY(bale_shape_make(&shape, given.ndim, given.length, dtype->size, error));
    if (range.length[1] - range.length[0] != bale_volume(shape.ndim, shape.length) * dtype->size)
        return BALE_FAIL(error, BALE_ERROR_CORRUPT, "its offsets do not fit its shape");
    if (range.length[1] > self->file->state.size - self->data_at)
        return BALE_FAIL(error, BALE_ERROR_CORRUPT, "the file is cut short");
    return bale_flat_new(
        array, self->file, dtype, &shape,
        &(bale_flat_options){self->data_at + range.length[0], .format = "safetensors"}, error);
}

static bale_status attributes_of(bale_attributes **attributes, bale_dataset *dataset,
                                 const char *name, bale_error *error) {
    return *name
               ? bale_no_such_member(error)
               : bale_attributes_of_object(
                     attributes, dataset->context,
                     bale_json_get(((tensors *)dataset)->header, BALE_SAFETENSORS_METADATA), error);
}

static void destroy(bale_dataset *dataset) {
    json_object_put(((tensors *)dataset)->header);
    bale_file_release(((tensors *)dataset)->file);
}

bale_status bale_safetensors_read_json(json_object **object, bale_file *file, int64_t offset,
                                       int64_t size, bale_error *error) {
    if (size > MAX_HEADER)
        return BALE_FAIL(error, BALE_ERROR_UNSUPPORTED, "it has more than the limit of %d bytes",
                         MAX_HEADER);
    char *text;
    BALE_TRY(BALE_NEW_BYTES(text, file->context, size, error));
    bale_status status = bale_file_read(file, text, size, offset, error);
    if (status == BALE_OK)
        status = bale_json_parse(object, text, (size_t)size, 8, BALE_ERROR_CORRUPT, error);
    bale_free(text);
    BALE_TRY(status);
    if (!json_object_is_type(*object, json_type_object))
        return BALE_FAIL(error, BALE_ERROR_CORRUPT, "it is not an object");
    if (json_object_object_length(*object) > MAX_TENSORS)
        return BALE_FAIL(error, BALE_ERROR_UNSUPPORTED, "it has more than the limit of %d entries",
                         MAX_TENSORS);
    return BALE_OK;
}

bale_status bale_safetensors_open(bale_dataset **dataset, bale_file *file, bale_error *error) {
    static const bale_dataset_type type = {"safetensors", list, open_tensor, attributes_of,
                                           destroy};
    int64_t size;
    BALE_TRY(bale_file_read(file, &size, sizeof size, 0, error));
    if (size < 0 || size > file->state.size - (int64_t)sizeof size)
        return BALE_FAIL(error, BALE_ERROR_CORRUPT, "it is cut short within its header");
    BALE_TRY(bale_dataset_new(dataset, file->context, &type, sizeof(tensors), error));
    tensors *self = (tensors *)*dataset;
    self->file = bale_file_retain(file);
    self->data_at = size + (int64_t)sizeof size;
    const bale_status status =
        bale_safetensors_read_json(&self->header, file, sizeof size, size, error);
    return BALE_EXPLAIN(status, error, "its header");
}

json_object *bale_safetensors_header(const bale_dataset *dataset) {
    return ((const tensors *)dataset)->header;
}

static bale_status open_file(bale_opened *opened, const bale_opening *opening, bale_error *error) {
    uint8_t start[9];
    BALE_TRY(bale_file_read(opening->file, start, sizeof start, 0, error));
    return is_one_file(start, opening->file)
               ? bale_safetensors_open(&opened->dataset, opening->file, error)
               : bale_safetensors_open_index(&opened->dataset, opening, error);
}

const bale_driver bale_safetensors_driver = {.name = "safetensors",
                                             .extension = ".safetensors",
                                             .can = BALE_FORMAT_GROUPS,
                                             .dtypes =
                                                 BALE_DTYPES_NUMBERS & ~BALE_DTYPES_COMPLEX128,
                                             .matches = matches,
                                             .open = open_file,
                                             .begin = bale_safetensors_begin};
