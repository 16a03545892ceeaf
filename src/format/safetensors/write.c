/* The widest dtypes come first, so that every tensor is aligned. */
#include "format/safetensors/safetensors.h"

#include "array/flat.h"
#include "array/json.h"
#include "base/json.h"
#include "base/memory.h"

static const char *name_of(const bale_content *item) { return item->name ? item->name : "arr_0"; }

static bale_status add_tensor(json_object *header, const bale_content *item, const int64_t range[2],
                              bale_error *error) {
    const bale_array *array = item->source.version;
    const char *type = bale_safetensors_type(item->storage.dtype);
    bool valid = true;
    json_object *tensor = bale_json_set(header, name_of(item), json_object_new_object(), &valid);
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

static bale_status lay_out(int64_t *starts, json_object *header, const bale_saving *saving,
                           bale_error *error) {
    int64_t range[2] = {0};
    for (int size = 8; size > 0; size /= 2) {
        for (int64_t i = 0; i < saving->count; i++) {
            const bale_content *item = &saving->items[i];
            if (!item->source.version || item->storage.dtype->size != size)
                continue;
            if (strcmp(name_of(item), BALE_SAFETENSORS_METADATA) == 0)
                return BALE_FAIL(error, BALE_ERROR_VALUE, "safetensors reserves the name '%s'",
                                 BALE_SAFETENSORS_METADATA);
            starts[i] = range[0] = range[1];
            range[1] = bale_size_add(range[0], bale_array_size(item->source.version) * size);
            BALE_TRY(add_tensor(header, item, range, error));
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

/* The file's metadata are the attributes of the group, or of its only array. */
void bale_safetensors_begin(bale_saving *saving) {
    bale_builder *in = &saving->in;
    int64_t *starts = bale_build_memory(in, saving->count, sizeof *starts), data_at = 0;
    json_object *header = json_object_new_object();
    if (BALE_STEP(in, bale_allocated(header, in->error)) && bale_saving_create_file(saving) &&
        BALE_STEP(in,
                  add_metadata(header, in->context, saving->items->source.attributes, in->error)) &&
        BALE_STEP(in, lay_out(starts, header, saving, in->error)))
        bale_build_note(in, write_header(&data_at, saving->file, header, in->error));
    json_object_put(header);
    for (int64_t i = 0; bale_build_ok(in) && i < saving->count; i++) {
        const bale_content *item = &saving->items[i];
        if (!item->source.version)
            continue;
        const bale_flat_options place = {data_at + starts[i], .format = "safetensors"};
        bale_array *values = bale_saving_values(saving, item);
        bale_array *tensor = BALE_MAKE(in, bale_flat_new(&in->next, saving->file, values->dtype,
                                                         &values->shape, &place, in->error));
        bale_saving_fill(saving, tensor, values, item->name);
    }
}
