#include "format/netcdf/variable.h"

#include "base/memory.h"
#include "base/number.h"

typedef struct variable {
    bale_array array;
    bale_dataset *dataset;
    bale_file *file;
    bale_variable_facts facts; /* without its attributes */
    bale_layout slabs;         /* only for elements without chunks on a server */
} variable;

bale_status bale_linked_files_add(bale_linked_files *self, bale_file *file, bale_error *error) {
    if (self->count && self->items[self->count - 1] == file)
        return BALE_OK;
    BALE_TRY(bale_grow((void *)&self->items, file->context,
                       (self->count + 1) * (int64_t)sizeof(bale_file *), error));
    self->items[self->count++] = file;
    return BALE_OK;
}

void bale_variable_facts_free(bale_variable_facts *facts) {
    json_object_put(facts->attributes);
    bale_free((void *)facts->linked.items);
    bale_release(facts->elements);
}

bale_status bale_variable_facts_check(const bale_variable_facts *facts, bale_error *error) {
    return bale_shape_make(&(bale_extents){0}, facts->shape.ndim, facts->shape.length,
                           (int)bale_max(facts->dtype->size, sizeof(double)), error);
}

void bale_netcdf_note_unwritten(bale_variable_facts *facts) {
    const bale_number fills[BALE_TYPE_COUNT] = {
        [BALE_TYPE_int8] = bale_int(-INT8_MAX),
        [BALE_TYPE_uint8] = bale_int(UINT8_MAX),
        [BALE_TYPE_int16] = bale_int(-INT16_MAX),
        [BALE_TYPE_uint16] = bale_int(UINT16_MAX),
        [BALE_TYPE_int32] = bale_int(-INT32_MAX),
        [BALE_TYPE_uint32] = bale_int(UINT32_MAX),
        [BALE_TYPE_int64] = bale_int(-INT64_MAX + 1),
        [BALE_TYPE_uint64] = bale_uint(UINT64_MAX - 1),
        [BALE_TYPE_float32] = bale_float(BALE_NETCDF_FLOAT_FILL),
        [BALE_TYPE_float64] = bale_float(BALE_NETCDF_FLOAT_FILL)};
    const bale_dtype *dtype = facts->dtype;
    facts->has_unwritten =
        (bale_is_integer(dtype) || dtype == BALE_FLOAT32 || dtype == BALE_FLOAT64) &&
        bale_number_store(&facts->unwritten, fills[dtype->type], dtype, NULL) == BALE_OK &&
        dtype->size > 1;
}

static void traits(bale_traits *traits, const bale_array *array) {
    const variable *self = (const variable *)array;
    bale_array_traits(traits, self->facts.elements);
    if (array->layout == &self->slabs) {
        traits->chunked = true;
        memcpy(traits->unit, self->slabs.block, sizeof traits->unit);
    }
}

static bale_status open_reader(bale_reader **reader, const bale_array *array,
                               const bale_kernels *kernels, bale_error *error) {
    const bale_array *elements = ((const variable *)array)->facts.elements;
    return elements->kind->open(reader, elements, kernels, error);
}

static bale_status verify(const bale_array *array, bale_error *error) {
    const variable *self = (const variable *)array;
    for (int64_t i = 0; i < self->facts.linked.count; i++)
        BALE_TRY(bale_file_check_unchanged(self->facts.linked.items[i], error));
    return bale_file_check_unchanged(self->file, error);
}

static void describe(bale_info *info, bale_array *array) {
    const variable *self = (variable *)array;
    info->kind = self->dataset->type->format;
    info->flags = self->facts.is_chunked ? BALE_COMPRESSED : BALE_C_CONTIGUOUS;
    info->stored_bytes = self->facts.stored_bytes;
    info->storage = self->facts.storage;
    if (self->facts.is_chunked)
        info->storage.chunks = info->storage.blocks = self->facts.chunks;
    info->storage.path = self->file->path;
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
                                        .traits = traits,
                                        .open = open_reader,
                                        .verify = verify,
                                        .meaning = meaning};

/* Tiles follow these, each with about one request. Without them a series along the first axis would
 * be a single tile, whose requests wait for each other. */
static void lay_out_slabs(variable *self) {
    const bale_extents *shape = &self->array.shape;
    int64_t slab[BALE_MAX_DIMS] = {0};
    bale_slab(slab, shape->ndim, shape->length,
              bale_max(512 * BALE_KIB / self->array.dtype->size, 1));
    bale_layout_foreign(&self->slabs, shape, slab, slab);
    self->array.layout = &self->slabs;
}

bale_status bale_netcdf_variable_new(bale_array **array, bale_dataset *dataset, bale_file *file,
                                     bale_variable_facts *facts, bale_error *error) {
    variable *self = bale_array_new(dataset->context, &variable_kind, sizeof *self, facts->dtype,
                                    &facts->shape, error);
    if (!self)
        return BALE_ERROR_MEMORY;
    self->dataset = bale_dataset_retain(dataset);
    self->file = file;
    self->array.layout = facts->elements->layout;
    if (file->remote && !self->array.layout && bale_array_size(&self->array))
        lay_out_slabs(self);
    self->facts = *facts;
    self->facts.attributes = NULL;
    facts->linked = (bale_linked_files){0};
    facts->elements = NULL;
    return bale_dress(array, &self->array, facts->attributes, file->path, error);
}
