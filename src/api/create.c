/* Every creator describes its values as a lazy array, and stores that. */
#include "api/api.h"

#include "array/constant.h"
#include "base/number.h"
#include "graph/convert.h"

#include <math.h>

/* Releases `values`, which is null after a failure. */
static bale_status store_made(bale_array **array, bale_status status, bale_array *values,
                              const bale_storage *storage, bale_error *error) {
    if (status == BALE_OK)
        status = bale_save_state(array, (bale_state){values, NULL}, storage, error);
    bale_release(values);
    return status;
}

bale_status bale_compute(bale_array **result, bale_array *array, const bale_storage *storage,
                         bale_error *error) {
    BALE_OUTPUT(result, error);
    BALE_REQUIRE(array, error);
    return bale_compute_all(result, &array, storage, 1, error);
}

bale_status bale_full(bale_array **array, bale_context *context, const bale_dtype *dtype, int ndim,
                      const int64_t *shape, bale_number value, const bale_storage *storage,
                      bale_error *error) {
    BALE_OUTPUT(array, error);
    BALE_REQUIRE(context, error);
    BALE_TRY(bale_check_storages(storage, 1, error));
    dtype = dtype ? dtype : bale_number_dtype(value);
    bale_extents checked;
    BALE_TRY(bale_shape_make(&checked, ndim, shape, dtype->size, error));
    bale_array *values = NULL;
    bale_status status = bale_constant_of(&values, context, dtype, &checked, value, error);
    return store_made(array, status, values, storage, error);
}

bale_status bale_full_of(bale_array **array, bale_context *context, const bale_dtype *dtype,
                         int ndim, const int64_t *shape, const void *item,
                         const bale_storage *storage, bale_error *error) {
    BALE_OUTPUT(array, error);
    BALE_REQUIRE(context, error);
    BALE_REQUIRE(dtype, error);
    BALE_REQUIRE(item, error);
    BALE_TRY(bale_check_storages(storage, 1, error));
    bale_extents checked;
    BALE_TRY(bale_shape_make(&checked, ndim, shape, dtype->size, error));
    bale_array *values = NULL;
    const bale_status status = bale_constant_new(&values, context, dtype, &checked, item, error);
    return store_made(array, status, values, storage, error);
}

bale_status bale_zeros(bale_array **array, bale_context *context, const bale_dtype *dtype, int ndim,
                       const int64_t *shape, const bale_storage *storage, bale_error *error) {
    return bale_full(array, context, dtype, ndim, shape, bale_float(0), storage, error);
}

bale_status bale_empty(bale_array **array, bale_context *context, const bale_dtype *dtype, int ndim,
                       const int64_t *shape, const bale_storage *storage, bale_error *error) {
    return bale_zeros(array, context, dtype, ndim, shape, storage, error);
}

bale_status bale_ones(bale_array **array, bale_context *context, const bale_dtype *dtype, int ndim,
                      const int64_t *shape, const bale_storage *storage, bale_error *error) {
    return bale_full(array, context, dtype, ndim, shape, bale_float(1), storage, error);
}

bale_status bale_from_buffer(bale_array **array, bale_context *context, const void *buffer,
                             size_t size, const bale_dtype *dtype, int ndim, const int64_t *shape,
                             const bale_storage *storage, bale_error *error) {
    BALE_OUTPUT(array, error);
    BALE_TRY(bale_check_storages(storage, 1, error));
    bale_array *values;
    bale_status status =
        bale_wrap(&values, context, (void *)buffer, dtype, ndim, shape, NULL, error);
    if (status == BALE_OK && (size_t)bale_nbytes(values) != size)
        status = BALE_FAIL(error, BALE_ERROR_VALUE,
                           "shape %s of %s takes %lld bytes, but the buffer has %zu",
                           bale_format_shape(&values->shape).text, dtype->name,
                           (long long)bale_nbytes(values), size);
    return store_made(array, status, values, storage, error);
}

/* `values`, with the element at `position` replaced. */
static bale_array *replace_one(bale_builder *in, bale_array *values, bale_array *counter,
                               int64_t position, bale_array *value) {
    bale_array *there = bale_build_number(in, bale_int(position));
    there = bale_build(in, BALE_OP_equal, counter, there, NULL);
    return bale_build(in, BALE_OP_where, there, value, values);
}

static bale_status arange_length(int64_t *count, bale_number start, bale_number stop,
                                 bale_number step, bale_error *error) {
    const double stride = bale_number_value(step);
    if (start.type == BALE_NUMBER_COMPLEX || stop.type == BALE_NUMBER_COMPLEX ||
        step.type == BALE_NUMBER_COMPLEX)
        return BALE_FAIL(error, BALE_ERROR_TYPE, "the ends and the step must be real");
    if (stride == 0)
        return BALE_FAIL(error, BALE_ERROR_VALUE, "the step cannot be zero");
    const bool whole = bale_number_is_exact(start) && bale_number_is_exact(stop);
    const bale_int128 gap = bale_number_integer(stop) - bale_number_integer(start);
    const double span = whole ? (double)gap : bale_number_value(stop) - bale_number_value(start);
    double length = ceil(span / stride);
    if (span / stride == 0 && span != 0) /* the quotient underflowed */
        length = !signbit(span / stride);
    if (!(length < 0x1p59))
        return BALE_FAIL(error, BALE_ERROR_VALUE, "the range has no finite length below 2**59");
    *count = (int64_t)fmax(length, 0);
    if (*count && whole && bale_number_is_exact(step))
        *count = (int64_t)((gap - (stride > 0 ? 1 : -1)) / bale_number_integer(step)) + 1;
    return BALE_OK;
}

/* As in NumPy, the first two elements are converted to the dtype, and their difference is the step
 * of the rest. */
static bale_status arange_values(bale_array **values, bale_array *counter, const bale_dtype *dtype,
                                 bale_number start, bale_number step, bale_error *error) {
    const int64_t count = bale_array_size(counter);
    if (dtype->kind == 'b' && count > 2)
        return BALE_FAIL(error, BALE_ERROR_TYPE, "a range of bool has at most 2 elements");
    const bale_number next =
        bale_number_is_exact(start) && bale_number_is_exact(step)
            ? bale_number_from_integer(bale_number_integer(start) + bale_number_integer(step))
            : bale_float(bale_number_value(start) + bale_number_value(step));
    bale_builder in = {counter->context, error, BALE_OK, 0, {NULL}};
    const bale_dtype *wanted = dtype;
    dtype = bale_is_time(dtype) ? BALE_INT64 : bale_part_dtype(dtype);
    bale_array *first =
        bale_build_cast(&in, bale_build_number(&in, count ? start : bale_int(0)), dtype);
    bale_array *second =
        count < 2 ? first : bale_build_cast(&in, bale_build_number(&in, next), dtype);
    first = bale_build_working(&in, first);
    second = bale_build_working(&in, second);
    dtype = bale_working_dtype(dtype);
    bale_array *all = second;
    if (count > 2) {
        bale_array *delta = bale_build(&in, BALE_OP_subtract, second, first, NULL);
        all = bale_build(&in, BALE_OP_multiply, bale_build_cast(&in, counter, dtype), delta, NULL);
        all = bale_build(&in, BALE_OP_add, first, all, NULL);
    }
    if (count > 2 && dtype->kind == 'f')
        all = replace_one(&in, all, counter, 1, second);
    if (count <= 2 || dtype->kind == 'f')
        all = replace_one(&in, all, counter, 0, first);
    return bale_build_finish(values, &in, bale_build_cast(&in, all, wanted));
}

bale_status bale_arange(bale_array **array, bale_context *context, const bale_dtype *dtype,
                        bale_number start, bale_number stop, bale_number step,
                        const bale_storage *storage, bale_error *error) {
    BALE_OUTPUT(array, error);
    BALE_REQUIRE(context, error);
    BALE_TRY(bale_check_storages(storage, 1, error));
    if (!dtype)
        dtype = bale_promote(bale_promote(BALE_INT64, bale_number_dtype(start)),
                             bale_promote(bale_number_dtype(stop), bale_number_dtype(step)));
    int64_t count = 0;
    bale_array *counter = NULL, *values = NULL;
    bale_status status = arange_length(&count, start, stop, step, error);
    if (status == BALE_OK)
        status = bale_counter_new(&counter, context, count, error);
    if (status == BALE_OK)
        status = arange_values(&values, counter, dtype, start, step, error);
    bale_release(counter);
    return store_made(array, BALE_EXPLAIN(status, error, "arange"), values, storage, error);
}

/* NumPy's arithmetic, so that the bits are the same. */
static bale_array *evenly_spaced(bale_builder *in, bale_array *counter, double start, double stop,
                                 bool endpoint) {
    const int64_t count = bale_array_size(counter), steps = count - endpoint;
    double step = steps > 0 ? (stop - start) / (double)steps : stop - start;
    bale_array *all = bale_build_cast(in, counter, BALE_FLOAT64);
    if (step == 0 && steps > 0) { /* it may have underflowed */
        all = BALE_WITH(in, divide, all, steps);
        step = stop - start;
    }
    all = BALE_BINARY(in, multiply, all, bale_build_number(in, bale_float(step)));
    all = BALE_BINARY(in, add, all, bale_build_number(in, bale_float(start)));
    return endpoint && count > 1
               ? replace_one(in, all, counter, steps, bale_build_number(in, bale_float(stop)))
               : all;
}

bale_status bale_linspace_between(bale_array **array, bale_context *context,
                                  const bale_dtype *dtype, bale_number start, bale_number stop,
                                  int64_t count, bool endpoint, const bale_storage *storage,
                                  bale_error *error) {
    BALE_OUTPUT(array, error);
    BALE_REQUIRE(context, error);
    BALE_TRY(bale_check_storages(storage, 1, error));
    const bool is_complex = start.type == BALE_NUMBER_COMPLEX || stop.type == BALE_NUMBER_COMPLEX;
    bale_builder in = {context, .error = error};
    bale_array *counter = BALE_MAKE(&in, bale_counter_new(&in.next, context, count, error)),
               *values = NULL;
    bale_array *all =
        evenly_spaced(&in, counter, bale_number_value(start), bale_number_value(stop), endpoint);
    if (is_complex)
        all = bale_build_complex(
            &in, all, evenly_spaced(&in, counter, start.imaginary, stop.imaginary, endpoint));
    if (dtype && bale_is_integer(dtype))
        all = BALE_UNARY(&in, floor, all);
    const bale_status status =
        bale_build_finish(&values, &in, dtype ? bale_build_cast(&in, all, dtype) : all);
    return store_made(array, BALE_EXPLAIN(status, error, "linspace"), values, storage, error);
}

bale_status bale_linspace(bale_array **array, bale_context *context, const bale_dtype *dtype,
                          double start, double stop, int64_t count, bool endpoint,
                          const bale_storage *storage, bale_error *error) {
    return bale_linspace_between(array, context, dtype, bale_float(start), bale_float(stop), count,
                                 endpoint, storage, error);
}

bale_status bale_advise(bale_storage *storage, bale_context *context, const bale_dtype *dtype,
                        int ndim, const int64_t *shape, const bale_advice_bounds *bounds,
                        bale_error *error) {
    BALE_REQUIRE(storage, error);
    BALE_REQUIRE(context, error);
    BALE_REQUIRE(dtype, error);
    BALE_TRY(bale_check_storages(storage, 1, error));
    BALE_TRY(BALE_CHECK_RESERVED(bale_advice_bounds, bounds, 1, error));
    bale_extents checked;
    bale_settings settings;
    bale_layout layout;
    bale_context_settings(&settings, context);
    BALE_TRY(bale_shape_make(&checked, ndim, shape, dtype->size, error));
    BALE_TRY(bale_layout_choose(&layout, &settings, &checked, dtype->size, storage, NULL, bounds,
                                error));
    bale_layout_export(storage, &layout);
    return BALE_OK;
}
