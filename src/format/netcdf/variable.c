#include "format/netcdf/variable.h"

#include "array/chunked.h"
#include "base/memory.h"
#include "base/number.h"

#include <netcdf.h>

typedef struct variable {
    bale_boxes boxes;
    bale_dataset *dataset;
    bale_handle *handle;
    bale_variable_facts facts; /* without its attributes */
    char name[];
} variable;

bale_status bale_linked_files_add(bale_linked_files *self, bale_context *context, const char *path,
                                  const bale_file_state *state, bale_error *error) {
    const int64_t count = self->paths.count;
    if (count && strcmp(self->paths.items[count - 1], path) == 0)
        return BALE_OK;
    BALE_TRY(BALE_RESERVE(self->states, context, count + 1, error));
    self->states[count] = *state;
    return bale_names_add(&self->paths, context, error, "%s", path);
}

void bale_variable_facts_free(bale_variable_facts *facts) {
    json_object_put(facts->attributes);
    bale_names_free(&facts->linked.paths);
    bale_free(facts->linked.states);
    bale_free(facts->details);
}

void bale_netcdf_note_unwritten(bale_variable_facts *facts) {
    const bale_number fills[BALE_TYPE_COUNT] = {[BALE_TYPE_int8] = bale_int(NC_FILL_BYTE),
                                                [BALE_TYPE_uint8] = bale_int(NC_FILL_UBYTE),
                                                [BALE_TYPE_int16] = bale_int(NC_FILL_SHORT),
                                                [BALE_TYPE_uint16] = bale_int(NC_FILL_USHORT),
                                                [BALE_TYPE_int32] = bale_int(NC_FILL_INT),
                                                [BALE_TYPE_uint32] = bale_int(NC_FILL_UINT),
                                                [BALE_TYPE_int64] = bale_int(NC_FILL_INT64),
                                                [BALE_TYPE_uint64] = bale_uint(NC_FILL_UINT64),
                                                [BALE_TYPE_float32] = bale_float(NC_FILL_FLOAT),
                                                [BALE_TYPE_float64] = bale_float(NC_FILL_DOUBLE)};
    const bale_dtype *dtype = facts->dtype;
    facts->has_unwritten =
        (bale_is_integer(dtype) || dtype == BALE_FLOAT32 || dtype == BALE_FLOAT64) &&
        bale_number_store(&facts->unwritten, fills[dtype->type], dtype, NULL) == BALE_OK &&
        dtype->size > 1;
}

static bale_status read_box(const bale_boxes *boxes, void *buffer, const bale_box *box,
                            bale_error *error) {
    const variable *self = (const variable *)boxes;
    BALE_TRY(
        bale_require_budget(boxes->array.context, boxes->allowance, self->handle->path, error));
    bale_status status = bale_handle_enter(self->handle, error);
    if (status == BALE_OK)
        status = self->facts.read(&self->facts, self->handle, self->name, buffer, box, error);
    bale_handle_leave();
    return BALE_EXPLAIN(status, error, "read %s::%s", self->handle->path, self->name);
}

static bale_status verify(const bale_array *array, bale_error *error) {
    const variable *self = (const variable *)array;
    const bale_linked_files *linked = &self->facts.linked;
    for (int64_t i = 0; i < linked->paths.count; i++) {
        const bale_file_state *then = &linked->states[i];
        bale_file_state now;
        if (BALE_IO(array->context, inspect, linked->paths.items[i], &now) != 0 ||
            now.identity != then->identity || now.size != then->size || now.stamp != then->stamp)
            return bale_file_was_changed(linked->paths.items[i], error);
    }
    return bale_handle_verify(self->handle, error);
}

static void describe(bale_info *info, bale_array *array) {
    const variable *self = (variable *)array;
    info->kind = self->dataset->type->format;
    info->flags = self->facts.is_chunked ? BALE_COMPRESSED : BALE_C_CONTIGUOUS;
    info->stored_bytes = self->facts.stored_bytes;
    info->storage = self->facts.storage;
    if (self->facts.is_chunked)
        info->storage.chunks = info->storage.blocks = self->facts.chunks;
    info->storage.path = self->handle->path;
}

static bale_status meaning(bale_meaning *meaning, bale_array *array, bale_error *error) {
    (void)error;
    const variable *self = (variable *)array;
    meaning->unwritten = self->facts.has_unwritten ? &self->facts.unwritten : NULL;
    return BALE_OK;
}

static void destroy(bale_array *array) {
    variable *self = (variable *)array;
    bale_variable_facts_free(&self->facts);
    bale_dataset_release(self->dataset);
}

static const bale_kind variable_kind = {.name = "netcdf",
                                        .destroy = destroy,
                                        .describe = describe,
                                        .traits = bale_boxes_traits,
                                        .open = bale_boxes_open,
                                        .verify = verify,
                                        .meaning = meaning};

bale_status bale_library_variable_new(bale_array **array, bale_dataset *dataset,
                                      bale_handle *handle, const char *name,
                                      bale_variable_facts *facts, bale_error *error) {
    bale_extents shape;
    BALE_TRY(bale_shape_make(&shape, facts->shape.ndim, facts->shape.length,
                             (int)bale_max(facts->dtype->size, sizeof(double)), error));
    variable *self = bale_array_new(dataset->context, &variable_kind,
                                    sizeof *self + strlen(name) + 1, facts->dtype, &shape, error);
    if (!self)
        return BALE_ERROR_MEMORY;
    self->dataset = bale_dataset_retain(dataset);
    self->handle = handle;
    self->facts = *facts;
    self->facts.attributes = NULL;
    facts->linked = (bale_linked_files){0};
    facts->details = NULL;
    memcpy(self->name, name, strlen(name) + 1);
    bale_boxes_lay_out(&self->boxes, facts->chunks.ndim ? facts->chunks.length : NULL);
    self->boxes.read = read_box;
    self->boxes.allowance = facts->allowance;
    return bale_dress(array, &self->boxes.array, facts->attributes, handle->path, error);
}
