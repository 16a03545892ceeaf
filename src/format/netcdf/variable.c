#include "format/netcdf/variable.h"

#include "array/attribute_types.h"
#include "array/chunked.h"
#include "base/memory.h"
#include "base/number.h"

typedef struct variable {
    bale_boxes boxes;
    bale_handle *handle;
    bale_variable_facts facts; /* without its attributes */
    char name[];
} variable;

bale_status bale_facts_add_numbers(bale_variable_facts *facts, const char *name,
                                   const bale_dtype *dtype, const void *numbers, int64_t count,
                                   bool single, bale_error *error) {
    return bale_attribute_put(facts->attributes, name, dtype, &(bale_extents){!single, {count}},
                              numbers, error);
}

bale_status bale_missing_filter(unsigned id, const char *name, bale_error *error) {
    static const struct {
        unsigned id;
        const char *name;
    } known[] = {{307, "bzip2"}, {32000, "lzf"}, {32001, "blosc"}, {32004, "lz4"}, {32015, "zstd"}};
    for (int i = 0; i < BALE_COUNT(known); i++)
        name = known[i].id == id ? known[i].name : name;
    return BALE_FAIL(
        error, BALE_ERROR_UNSUPPORTED,
        "it needs HDF5's filter %u (%.60s), for which there is no plugin in HDF5_PLUGIN_PATH", id,
        name);
}

static bale_status read_box(const bale_boxes *boxes, void *buffer, const bale_box *box,
                            bale_error *error) {
    const variable *self = (const variable *)boxes;
    const int ndim = boxes->array.shape.ndim;
    BALE_TRY(
        bale_require_budget(boxes->array.context, boxes->allowance, self->handle->path, error));
    bale_status status = bale_handle_enter(self->handle, error);
    if (status == BALE_OK)
        status = self->facts.read(self->handle, self->name, ndim, buffer, box, error);
    bale_handle_leave();
    return BALE_EXPLAIN(status, error, "read %s::%s", self->handle->path, self->name);
}

static bale_status verify(const bale_array *array, bale_error *error) {
    return bale_handle_verify(((const variable *)array)->handle, error);
}

static void describe(bale_info *info, bale_array *array) {
    const variable *self = (variable *)array;
    info->kind = self->handle->dataset.type->format;
    info->flags = self->facts.chunks.ndim ? BALE_COMPRESSED : BALE_C_CONTIGUOUS;
    info->stored_bytes = self->facts.stored_bytes;
    info->storage = self->facts.storage;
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
    bale_dataset_release(&((variable *)array)->handle->dataset);
}

static const bale_kind variable_kind = {.name = "netcdf",
                                        .destroy = destroy,
                                        .describe = describe,
                                        .traits = bale_boxes_traits,
                                        .open = bale_boxes_open,
                                        .verify = verify,
                                        .meaning = meaning};

bale_status bale_library_variable_new(bale_array **array, bale_handle *handle, const char *name,
                                      bale_variable_facts *facts, bale_error *error) {
    bale_extents shape;
    BALE_TRY(
        bale_shape_make(&shape, facts->shape.ndim, facts->shape.length, sizeof(double), error));
    variable *self = bale_array_new(handle->dataset.context, &variable_kind,
                                    sizeof *self + strlen(name) + 1, facts->dtype, &shape, error);
    if (!self)
        return BALE_ERROR_MEMORY;
    bale_dataset_retain(&handle->dataset);
    self->handle = handle;
    self->facts = *facts;
    self->facts.attributes = NULL;
    memcpy(self->name, name, strlen(name) + 1);
    bale_boxes_lay_out(&self->boxes, facts->chunks.ndim ? facts->chunks.length : NULL);
    self->boxes.read = read_box;
    /* A chunk as it is stored, as it is decoded, and as it is before its shuffle is undone. */
    self->boxes.allowance =
        bale_size_add(BALE_MIB, bale_size_mul(bale_volume(facts->chunks.ndim, facts->chunks.length),
                                              3L * facts->dtype->size));
    return bale_dress(array, &self->boxes.array, facts->attributes, handle->path, error);
}
