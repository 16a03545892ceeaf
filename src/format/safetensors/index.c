/* A model in several files. Its index, model.safetensors.index.json, has a "weight_map" from the
 * name of each tensor to the shard beside it that holds that tensor. */
#include "array/json.h"
#include "base/memory.h"
#include "format/beside.h"
#include "format/safetensors/safetensors.h"

#include <errno.h>

#define WEIGHT_MAP "weight_map"

enum { MAX_SHARDS = 1 << 16 };

/* The JSON is only read once it is open, and so shared by threads. */
typedef struct model {
    bale_dataset dataset;
    json_object *index, *map;
    json_object *numbers;  /* of the shards, by their names */
    json_object *metadata; /* of the index and all shards */
    bale_dataset **shards;
    int count;
} model;

bool bale_is_safetensors_index(const uint8_t *start, bale_file *file) {
    static const char key[] = "\"" WEIGHT_MAP "\"";
    char text[8192];
    const int64_t size = bale_min(file->state.size, sizeof text);
    return *start == '{' && bale_file_read(file, text, size, 0, NULL) == BALE_OK &&
           memmem(text, (size_t)size, key, strlen(key));
}

/* Null if it is not open. */
static bale_dataset *shard_named(const model *self, const char *name) {
    json_object *number = name ? bale_json_get(self->numbers, name) : NULL;
    return number ? self->shards[json_object_get_int(number)] : NULL;
}

static bale_status list(bale_names *names, bale_dataset *dataset, bale_error *error) {
    json_object_iter entry;
    json_object_object_foreachC(((model *)dataset)->map, entry) {
        BALE_TRY(bale_names_add(names, dataset->context, error, "%s", entry.key));
    }
    return BALE_OK;
}

static bale_status open_tensor(bale_array **array, bale_dataset *dataset, const char *name,
                               bale_error *error) {
    const model *self = (model *)dataset;
    bale_dataset *shard = shard_named(self, bale_json_text(self->map, name));
    return shard ? shard->type->open(array, shard, name, error) : bale_no_such_member(error);
}

static bale_status attributes_of(bale_attributes **attributes, bale_dataset *dataset,
                                 const char *name, bale_error *error) {
    return *name ? bale_no_such_member(error)
                 : bale_attributes_of_object(attributes, dataset->context,
                                             ((model *)dataset)->metadata, error);
}

static void destroy(bale_dataset *dataset) {
    model *self = (model *)dataset;
    json_object_put(self->metadata);
    json_object_put(self->numbers);
    json_object_put(self->index);
    for (int i = 0; i < self->count; i++)
        bale_dataset_release(self->shards[i]);
    bale_free(self->shards);
}

/* The size of the files says nothing of the model, and would be wrong in a copy. */
static bale_status add_metadata(model *self, json_object *given, bale_error *error) {
    if (!json_object_is_type(given, json_type_object))
        return BALE_OK;
    bool valid = true;
    json_object_iter entry;
    json_object_object_foreachC(given, entry) {
        if (entry.val && strcmp(entry.key, "total_size") != 0)
            bale_json_set(self->metadata, entry.key, json_object_get(entry.val), &valid);
    }
    return bale_allocated(valid, error);
}

static bale_status open_shard(model *self, const bale_opening *opening, const char *name,
                              bale_error *error) {
    const char *slash = strrchr(opening->given, '/');
    bale_file *file;
    if (self->count == MAX_SHARDS)
        return BALE_FAIL(error, BALE_ERROR_UNSUPPORTED, "the limit is %d shards", MAX_SHARDS);
    BALE_TRY(bale_key_check(name, error));
    BALE_TRY(bale_open_beside(&file, opening, slash ? (size_t)(slash + 1 - opening->given) : 0,
                              name, error));
    if (!file)
        return bale_io_checked(ENOENT, "open", name, error);
    bool valid = true;
    bale_json_set(self->numbers, name, json_object_new_int(self->count), &valid);
    bale_dataset **shard = &self->shards[self->count++];
    *shard = NULL;
    const bale_status status = bale_safetensors_open(shard, file, error);
    bale_file_release(file);
    BALE_TRY(status);
    BALE_TRY(bale_allocated(valid, error));
    return add_metadata(
        self, bale_json_get(bale_safetensors_header(*shard), BALE_SAFETENSORS_METADATA), error);
}

static bale_status find_tensor(model *self, const bale_opening *opening, const char *tensor,
                               const char *shard, bale_error *error) {
    if (!shard || !*shard || bale_is_url(shard))
        return BALE_FAIL(error, BALE_ERROR_CORRUPT, "it names no file beside it for '%.200s'",
                         tensor);
    if (!shard_named(self, shard)) {
        const bale_status status = open_shard(self, opening, shard, error);
        BALE_TRY(BALE_EXPLAIN(status, error, "its shard %.200s", shard));
    }
    return bale_json_get(bale_safetensors_header(shard_named(self, shard)), tensor)
               ? BALE_OK
               : BALE_FAIL(error, BALE_ERROR_CORRUPT, "its shard %.200s lacks '%.200s'", shard,
                           tensor);
}

bale_status bale_safetensors_open_index(bale_dataset **dataset, const bale_opening *opening,
                                        bale_error *error) {
    static const bale_dataset_type type = {"safetensors", list, open_tensor, attributes_of,
                                           destroy};
    bale_file *file = opening->file;
    BALE_TRY(bale_dataset_new(dataset, file->context, &type, sizeof(model), error));
    model *self = (model *)*dataset;
    BALE_TRY(bale_safetensors_read_json(&self->index, file, 0, file->state.size, error));
    self->map = bale_json_get(self->index, WEIGHT_MAP);
    if (!json_object_is_type(self->map, json_type_object))
        return BALE_FAIL(error, BALE_ERROR_CORRUPT, "its " WEIGHT_MAP " is not an object");
    self->numbers = json_object_new_object();
    self->metadata = json_object_new_object();
    BALE_TRY(bale_allocated(self->numbers && self->metadata, error));
    BALE_TRY(BALE_NEW(self->shards, file->context,
                      bale_min(json_object_object_length(self->map), MAX_SHARDS), error));
    json_object_iter entry;
    json_object_object_foreachC(self->map, entry) {
        BALE_TRY(
            find_tensor(self, opening, entry.key, bale_json_text(self->map, entry.key), error));
    }
    return add_metadata(self, bale_json_get(self->index, "metadata"), error);
}
