#include "format/netcdf/variable.h"

#include "array/chunked.h"
#include "base/memory.h"
#include "base/number.h"

#include <math.h>
#include <strings.h>

enum { MAX_MARKS = 16, STRETCH = 1024 };

typedef struct variable {
    bale_boxes boxes;
    bale_handle *handle;
    bale_variable_facts facts; /* without its attributes */
    const bale_dtype *stored;
    bool scaled, shifted;
    double scale, offset;
    int mark_count;
    uint64_t marks[MAX_MARKS];
    char name[];
} variable;

bale_status bale_facts_add_numbers(bale_variable_facts *facts, const char *name,
                                   const bale_dtype *dtype, const void *numbers, int64_t count,
                                   bool single, bale_error *error) {
    bool valid = true;
    json_object *value =
        single ? bale_json_number(bale_number_load(dtype, numbers)) : json_object_new_array();
    for (int64_t i = 0; valid && !single && i < count; i++)
        bale_json_append(
            value,
            bale_json_number(bale_number_load(dtype, (const char *)numbers + i * dtype->size)),
            &valid);
    bale_json_set(facts->attributes, name, value, &valid);
    if (strcmp(name, "scale_factor") == 0 || strcmp(name, "add_offset") == 0)
        facts->packing = facts->packing ? bale_promote(facts->packing, dtype) : dtype;
    return bale_allocated(valid, error);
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

/* In float32 each step is rounded, as NumPy's are. */
#define UNPACK(type)                                                                               \
    static void unpack_##type(const variable *self, type values[], const bool *missing,            \
                              int64_t count) {                                                     \
        const type scale = (type)self->scale,                                                      \
                   offset = self->shifted ? (type)self->offset : -(type)0;                         \
        for (int64_t i = 0; i < count; i++)                                                        \
            values[i] = missing[i] ? (type)NAN : values[i] * scale + offset;                       \
    }
UNPACK(float)
UNPACK(double)

static void find_missing(bool *missing, const variable *self, const uint8_t *stored,
                         int64_t count) {
    const int size = self->stored->size;
    memset(missing, 0, (size_t)count);
    for (int m = 0; m < self->mark_count; m++)
        for (int64_t i = 0; i < count; i++)
            missing[i] |= bale_load_le(stored + i * size, 8) << (64 - 8 * size) ==
                          self->marks[m] << (64 - 8 * size);
}

/* A physical value is never narrower than a stored one, so this works from the end, in place. */
static void make_physical(const variable *self, uint8_t *buffer, int64_t count) {
    const bale_dtype *dtype = self->boxes.array.dtype;
    bale_loop *cast = bale_kernels_for(BALE_ISA_SCALAR)->cast[self->stored->type][dtype->type];
    _Alignas(64) uint8_t stored[STRETCH * sizeof(double) + 8] = {0},
                                                           values[STRETCH * sizeof(double)];
    bool missing[STRETCH];
    for (int64_t at = (count - 1) / STRETCH * STRETCH; at >= 0; at -= STRETCH) {
        const int64_t length = bale_min(count - at, STRETCH);
        memcpy(stored, buffer + at * self->stored->size, (size_t)(length * self->stored->size));
        find_missing(missing, self, stored, length);
        cast(values, &(bale_input){stored, BALE_STRIP}, (size_t)length);
        if (dtype->size == 4)
            unpack_float(self, (float *)values, missing, length);
        else
            unpack_double(self, (double *)values, missing, length);
        memcpy(buffer + at * dtype->size, values, (size_t)(length * dtype->size));
    }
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
    if (status == BALE_OK && (self->scaled || self->shifted || self->mark_count))
        make_physical(self, buffer, bale_volume(ndim, box->count));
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

static void destroy(bale_array *array) {
    bale_dataset_release(&((variable *)array)->handle->dataset);
}

static const bale_kind variable_kind = {.name = "netcdf",
                                        .destroy = destroy,
                                        .describe = describe,
                                        .traits = bale_boxes_traits,
                                        .open = bale_boxes_open,
                                        .verify = verify};

/* A list gives its member at `index`, and anything else only itself. False if it is no number. */
static bool number_at(bale_number *number, json_object *value, size_t index) {
    if (json_object_is_type(value, json_type_array))
        value = json_object_array_get_idx(value, index);
    else if (index)
        return false;
    const int64_t whole = json_object_get_int64(value);
    *number = json_object_is_type(value, json_type_double)
                  ? bale_float(json_object_get_double(value))
              : whole < 0 ? bale_int(whole)
                          : bale_uint(json_object_get_uint64(value));
    return json_object_is_type(value, json_type_double) ||
           json_object_is_type(value, json_type_int);
}

/* A mark that no stored element can equal marks nothing, and NaN needs none. */
static bale_status add_mark(variable *self, bale_number mark, bale_error *error) {
    const double real = bale_number_value(mark);
    bale_value value;
    if (isnan(real) || (self->stored->kind != 'f' && real != trunc(real)) ||
        (bale_number_store(&value, mark, self->stored, NULL) != BALE_OK &&
         bale_number_store(&value, mark, self->facts.dtype, NULL) != BALE_OK))
        return BALE_OK;
    if (self->mark_count + 2 > MAX_MARKS)
        return BALE_FAIL(error, BALE_ERROR_UNSUPPORTED,
                         "it has more than the limit of %d missing values", MAX_MARKS - 1);
    self->marks[self->mark_count++] = bale_load_le(&value, 8);
    if (real == 0 && self->stored->kind == 'f')
        self->marks[self->mark_count++] =
            bale_load_le(&value, 8) ^ UINT64_C(1) << (8 * self->stored->size - 1);
    return BALE_OK;
}

static bale_status take_factor(double *factor, bool *given, json_object *attributes,
                               const char *name, bale_error *error) {
    json_object *value = bale_json_get(attributes, name);
    bale_number number;
    if (!(*given = value != NULL))
        return BALE_OK;
    if (!number_at(&number, value, 0) || number_at(&(bale_number){0}, value, 1))
        return BALE_FAIL(error, BALE_ERROR_UNSUPPORTED,
                         "its %s is not one number; ask for the stored values "
                         "(mask_and_scale=False, or --no-mask-and-scale)",
                         name);
    *factor = bale_number_value(number);
    json_object_object_del(attributes, name);
    return BALE_OK;
}

/* Takes the attributes that it applies away, so that no one applies them again. */
static bale_status take_conventions(variable *self, json_object *attributes, bale_error *error) {
    static const char *const marks[] = {"_FillValue", "missing_value"};
    const char *is_unsigned = bale_json_text(attributes, "_Unsigned");
    if (is_unsigned && strcasecmp(is_unsigned, "true") == 0 && self->stored->kind == 'i') {
        self->stored = bale_dtype_find('u', (size_t)self->stored->size);
        json_object_object_del(attributes, "_Unsigned");
    }
    BALE_TRY(take_factor(&self->scale, &self->scaled, attributes, "scale_factor", error));
    BALE_TRY(take_factor(&self->offset, &self->shifted, attributes, "add_offset", error));
    if (self->facts.unwritten != 0 && !bale_json_get(attributes, marks[0]))
        BALE_TRY(add_mark(self, bale_float(self->facts.unwritten), error));
    for (int i = 0; i < BALE_COUNT(marks); i++) {
        bale_number mark;
        size_t count = 0;
        for (; number_at(&mark, bale_json_get(attributes, marks[i]), count); count++)
            BALE_TRY(add_mark(self, mark, error));
        if (count)
            json_object_object_del(attributes, marks[i]);
    }
    const bale_dtype *dtype =
        self->facts.packing ? bale_promote(self->stored, self->facts.packing) : self->stored;
    const bool converts = self->scaled || self->shifted || self->mark_count;
    self->boxes.array.dtype = converts ? bale_promote(dtype, BALE_FLOAT32) : dtype;
    return BALE_OK;
}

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
    self->stored = facts->dtype;
    self->scale = 1;
    memcpy(self->name, name, strlen(name) + 1);
    bale_boxes_lay_out(&self->boxes, facts->chunks.ndim ? facts->chunks.length : NULL);
    self->boxes.read = read_box;
    /* A chunk as it is stored, as it is decoded, and as it is before its shuffle is undone. */
    self->boxes.allowance =
        bale_size_add(BALE_MIB, bale_size_mul(bale_volume(facts->chunks.ndim, facts->chunks.length),
                                              3L * facts->dtype->size));
    const bale_status status = handle->as_stored || facts->dtype->kind == 'b'
                                   ? BALE_OK
                                   : take_conventions(self, facts->attributes, error);
    if (status == BALE_OK)
        return bale_dress(array, &self->boxes.array, facts->attributes, handle->path, error);
    bale_release(&self->boxes.array);
    return status;
}
