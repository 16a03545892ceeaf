#include "array/constant.h"

#include "base/memory.h"
#include "base/number.h"

typedef struct constant {
    bale_array array;
    bool weak;
    bale_number number;
    _Alignas(8) uint8_t value[];
} constant;

static void constant_traits(bale_traits *traits, const bale_array *array) {
    traits->constant = ((const constant *)array)->value;
}

static const bale_kind constant_kind = {.name = "constant", .traits = constant_traits};

bale_status bale_constant_new(bale_array **array, bale_context *context, const bale_dtype *dtype,
                              const bale_extents *shape, const void *value, bale_error *error) {
    constant *self = bale_array_new(context, &constant_kind, sizeof *self + (size_t)dtype->size,
                                    dtype, shape, error);
    if (!self)
        return BALE_ERROR_MEMORY;
    self->array.uniform = true;
    memcpy(self->value, value, (size_t)dtype->size);
    *array = &self->array;
    return BALE_OK;
}

bale_status bale_constant_of(bale_array **array, bale_context *context, const bale_dtype *dtype,
                             const bale_extents *shape, bale_number number, bale_error *error) {
    if (bale_is_opaque(dtype) && !number.u && number.type != BALE_NUMBER_COMPLEX)
        return bale_constant_new(array, context, dtype, shape, bale_zero_item(), error);
    bale_value value;
    BALE_TRY(bale_number_store(&value, number, dtype, error));
    return bale_constant_new(array, context, dtype, shape, &value, error);
}

bale_status bale_weak_new(bale_array **array, bale_context *context, bale_number number,
                          bale_error *error) {
    const bale_dtype *dtype =
        number.type == BALE_NUMBER_HUGE ? BALE_FLOAT64 : bale_number_dtype(number);
    BALE_TRY(bale_constant_of(array, context, dtype, &(bale_extents){0}, number, error));
    ((constant *)*array)->weak = true;
    ((constant *)*array)->number = number;
    return BALE_OK;
}

const bale_number *bale_weak_number(const bale_array *array) {
    const constant *self = (const constant *)array;
    return array->kind == &constant_kind && self->weak ? &self->number : NULL;
}

static bale_status count_up(bale_reader *reader, const bale_region *region, const bale_span *target,
                            bale_error *error) {
    (void)reader, (void)error;
    const int64_t start = region->start[0], step = region->step[0], count = region->count[0];
    const int64_t stride = target->strides[0];
    uint8_t *data = target->data;
    int64_t i = 0;
    for (; stride == sizeof i && i < count; i++) /* a constant stride vectorizes */
        bale_store_le(data + i * (int64_t)sizeof i, sizeof i, (uint64_t)(start + i * step));
    for (; i < count; i++)
        bale_store_le(data + i * stride, sizeof i, (uint64_t)(start + i * step));
    return BALE_OK;
}

static void close_counter(bale_reader *reader) { (void)reader; }

static bale_status open_counter(bale_reader **reader, const bale_array *array,
                                const bale_kernels *kernels, bale_error *error) {
    (void)array, (void)kernels, (void)error;
    static bale_reader stateless = {.read = count_up, .close = close_counter};
    *reader = &stateless;
    return BALE_OK;
}

static void counter_traits(bale_traits *traits, const bale_array *array) {
    (void)traits, (void)array;
}

static const bale_kind counter_kind = {
    .name = "counter", .traits = counter_traits, .open = open_counter};

bale_status bale_counter_new(bale_array **array, bale_context *context, int64_t count,
                             bale_error *error) {
    bale_extents shape;
    BALE_TRY(bale_shape_make(&shape, 1, &count, sizeof(int64_t), error));
    *array = bale_array_new(context, &counter_kind, sizeof **array, BALE_INT64, &shape, error);
    return *array ? BALE_OK : BALE_ERROR_MEMORY;
}

bool bale_is_described(const bale_array *array) {
    return array->kind == &constant_kind || array->kind == &counter_kind;
}
