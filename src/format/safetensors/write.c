/* The widest dtypes come first, so that every tensor is aligned. */
#include "format/safetensors/safetensors.h"

#include "array/flat.h"
#include "array/json.h"
#include "base/json.h"
#include "base/memory.h"

#include <ctype.h>

static bale_status add_tensor(json_object *header, const char *name, const bale_array *array,
                              const int64_t range[2], bale_error *error) {
    const bale_dtype *dtype = array->dtype;
    char type[8] = "";
    if (dtype->kind == 'b' || dtype == BALE_BFLOAT16)
        bale_text_append(type, sizeof type, dtype->kind == 'b' ? "BOOL" : "BF16");
    else
        bale_text_append(type, sizeof type, "%c%d", toupper(dtype->kind), 8 * dtype->size);
    bool valid = true;
    json_object *tensor = bale_json_set(header, name, json_object_new_object(), &valid);
    bale_json_set(tensor, "dtype", json_object_new_string(type), &valid);
    bale_json_set(tensor, "shape", bale_json_lengths(array->shape.ndim, array->shape.length),
                  &valid);
    bale_json_set(tensor, "data_offsets", bale_json_lengths(2, range), &valid);
    return bale_allocated(valid, error);
}

/* The format has only strings there, so any other value goes as its JSON. */
static bale_status add_metadata(json_object *header, bale_context *context,
                                const bale_attributes *attributes, bale_error *error) {
    if (!attributes || !attributes->count)
        return BALE_OK;
    json_object *given;
    BALE_TRY(bale_attributes_to_object(&given, context, attributes, error));
    bool valid = true;
    json_object *metadata =
        bale_json_set(header, BALE_SAFETENSORS_METADATA, json_object_new_object(), &valid);
    json_object_iter entry;
    json_object_object_foreachC(given, entry) {
        const char *text = entry.val ? json_object_get_string(entry.val) : "null";
        bale_json_set(metadata, entry.key, text ? json_object_new_string(text) : NULL, &valid);
    }
    json_object_put(given);
    return bale_allocated(valid, error);
}

static bale_status lay_out(int64_t *starts, json_object *header, const bale_names *names,
                           bale_array *const *arrays, bale_error *error) {
    for (int64_t i = 0; i < names->count; i++) {
        if (!bale_safetensors_has(arrays[i]->dtype))
            return BALE_FAIL(error, BALE_ERROR_TYPE, "'%.200s' is %.200s, which safetensors lacks",
                             names->items[i], arrays[i]->dtype->name);
        if (strcmp(names->items[i], BALE_SAFETENSORS_METADATA) == 0)
            return BALE_FAIL(error, BALE_ERROR_VALUE, "safetensors reserves the name '%s'",
                             BALE_SAFETENSORS_METADATA);
    }
    int64_t range[2] = {0};
    for (int size = 8; size > 0; size /= 2) {
        for (int64_t i = 0; i < names->count; i++) {
            if (arrays[i]->dtype->size != size)
                continue;
            starts[i] = range[0] = range[1];
            range[1] = bale_size_add(range[0], bale_array_size(arrays[i]) * size);
            BALE_TRY(add_tensor(header, names->items[i], arrays[i], range, error));
        }
    }
    return range[1] < INT64_MAX / 2 ? BALE_OK
                                    : BALE_FAIL(error, BALE_ERROR_VALUE, "no file is that large");
}

static bale_status write_header(int64_t *data_at, bale_file *file, json_object *header,
                                bale_error *error) {
    size_t length;
    const char *text = json_object_to_json_string_length(
        header, JSON_C_TO_STRING_PLAIN | JSON_C_TO_STRING_NOSLASHESCAPE, &length);
    BALE_TRY(bale_allocated(text, error));
    const int64_t size = bale_round_up((int64_t)length, 8);
    *data_at = 8 + size;
    BALE_TRY(bale_file_write(file, &size, 8, 0, error));
    BALE_TRY(bale_file_write(file, "        ", 8, size, error));
    return bale_file_write(file, text, (int64_t)length, 8, error);
}

bale_status bale_safetensors_create(bale_array **targets, bale_file *file, const bale_names *names,
                                    bale_array *const *arrays, const bale_attributes *attributes,
                                    bale_error *error) {
    int64_t *starts, data_at = 0;
    BALE_TRY(BALE_NEW(starts, file->context, names->count, error));
    json_object *header = json_object_new_object();
    bale_status status = bale_allocated(header, error);
    if (status == BALE_OK)
        status = add_metadata(header, file->context, attributes, error);
    if (status == BALE_OK)
        status = lay_out(starts, header, names, arrays, error);
    if (status == BALE_OK)
        status = write_header(&data_at, file, header, error);
    for (int64_t i = 0; status == BALE_OK && i < names->count; i++)
        status = bale_flat_new(&targets[i], file, arrays[i]->dtype, &arrays[i]->shape,
                               &(bale_flat_options){data_at + starts[i], .format = "safetensors"},
                               error);
    json_object_put(header);
    bale_free(starts);
    return status;
}
