#include "support.h"

static unsigned flags_of(bale_array *array) {
    bale_info info;
    bale_describe(&info, array);
    return info.flags;
}

static bale_array *wrapped(void *data, const bale_dtype *dtype, int ndim, const int64_t *shape,
                           const int64_t *strides) {
    bale_array *array;
    OK(bale_wrap(&array, context, data, dtype, ndim, shape, &(bale_wrap_options){strides}, &error));
    return kept(array);
}

TEST(new_array_is_aligned_zeroed_and_described) {
    bale_array *array;
    int64_t strides[2];
    OK(bale_strided_new(&array, context, BALE_INT16, SHAPE(2, 3), NULL, &error));
    assert_int_equal((uintptr_t)bale_data(strides, kept(array)) % BALE_ALIGNMENT, 0);
    assert_memory_equal(strides, ((int64_t[]){6, 2}), sizeof strides);
    assert_true(bale_ndim(array) == 2 && bale_size(array) == 6 && bale_nbytes(array) == 12 &&
                bale_length(array) == 2);
    assert_int_equal(flags_of(array), BALE_C_CONTIGUOUS | BALE_WRITABLE);
    HOLDS(array, 0, 0, 0, 0, 0, 0);
    assert_null(bale_data(NULL, counting(BALE_INT8, SHAPE(2), NULL)));
}

TEST(rows_can_be_padded_in_either_order) {
    bale_array *array;
    int64_t strides[2];
    OK(bale_strided_new(&array, context, BALE_FLOAT32, SHAPE(3, 17),
                        &(bale_strided_options){.pad_rows = true}, &error));
    bale_data(strides, kept(array));
    assert_memory_equal(strides, ((int64_t[]){128, 4}), sizeof strides);
    assert_int_equal(flags_of(array), BALE_WRITABLE | BALE_PADDED);
    OK(bale_strided_new(&array, context, BALE_FLOAT32, SHAPE(3, 17),
                        &(bale_strided_options){BALE_ORDER_F, true, true}, &error));
    bale_data(strides, kept(array));
    assert_memory_equal(strides, ((int64_t[]){4, 64}), sizeof strides);
    OK(bale_strides_for(strides, BALE_INT64, SHAPE(INT64_C(1) << 33, 5), BALE_ORDER_F, &error));
    assert_int_equal(strides[1], INT64_C(1) << 36);
}

TEST(no_dimensions_and_empty_axes_are_arrays_too) {
    bale_array *array;
    OK(bale_strided_new(&array, context, BALE_BOOL, 0, NULL, NULL, &error));
    assert_true(bale_size(kept(array)) == 1 && bale_length(array) == -1);
    OK(bale_strided_new(&array, context, BALE_BOOL, SHAPE(4, 0, 2), NULL, &error));
    assert_int_equal(flags_of(kept(array)),
                     BALE_C_CONTIGUOUS | BALE_F_CONTIGUOUS | BALE_WRITABLE | BALE_EMPTY);
    OK(bale_copy(array, counting(BALE_INT8, SHAPE(2), NULL), &error));
}

TEST(bad_shapes_are_named) {
    bale_array *array;
    FAILS(bale_strided_new(&array, context, BALE_INT8, SHAPE(2, -3), NULL, &error),
          BALE_ERROR_VALUE, "negative dimensions are not allowed, but the shape is (2, -3)");
    assert_null(array);
    FAILS(bale_strided_new(&array, context, BALE_INT8, 17, (int64_t[17]){0}, NULL, &error),
          BALE_ERROR_VALUE, "0 to 16");
    FAILS(bale_strided_new(&array, context, BALE_INT64, SHAPE(INT64_MAX / 2, 0), NULL, &error),
          BALE_ERROR_VALUE, "too big");
    FAILS(bale_strided_new(&array, context, NULL, SHAPE(1), NULL, &error), BALE_ERROR_VALUE,
          "`dtype` is null");
    assert_int_equal(bale_strided_new(&array, context, BALE_INT8, SHAPE(-1), NULL, NULL),
                     BALE_ERROR_VALUE);
}

static void count_release(void *user) { ++*(int *)user; }

TEST(wrapped_memory_is_released_after_its_last_user) {
    int released = 0;
    uint8_t bytes[] = {0xEE, 0, 1, 0, 2, 0, 3};
    const bale_wrap_options options = {(int64_t[]){0, -2}, true, true, count_release, &released};
    bale_array *array, *negated;
    OK(bale_wrap(&array, context, bytes + 5, BALE_INT16, SHAPE(2, 3), &options, &error));
    OK(bale_apply(&negated, "negative", &array, 1, &error));
    FAILS(bale_copy(array, negated, &error), BALE_ERROR_VALUE, "read-only");
    bale_release(array);
    bytes[2] = 9;
    HOLDS(negated, -3, -2, -9, -3, -2, -9);
    assert_int_equal(released, 0);
    bale_release(negated);
    assert_int_equal(released, 1);
}

TEST(an_element_by_indices_or_position) {
    bale_array *array = counting(BALE_UINT8, SHAPE(2, 3), NULL);
    bale_number number;
    OK(bale_item(&number, array, (int64_t[]){-1, 1}, &error));
    assert_true(number.type == BALE_NUMBER_UINT && number.u == 4);
    OK(bale_item_at(&number, array, -1, &error));
    assert_int_equal(number.u, 5);
    FAILS(bale_item(&number, array, (int64_t[]){0, 3}, &error), BALE_ERROR_INDEX,
          "index 3 is out of bounds for axis 1 with size 3");
    FAILS(bale_item_at(&number, array, 6, &error), BALE_ERROR_INDEX, "size 6");
}

TEST(copy_broadcasts_converts_and_names_a_mismatch) {
    float values[6];
    bale_array *target = wrapped(values, BALE_FLOAT32, SHAPE(2, 3), NULL);
    OK(bale_copy(target, counting(BALE_INT64, SHAPE(1, 1, 3), NULL), &error));
    assert_memory_equal(values, ((float[]){0, 1, 2, 0, 1, 2}), sizeof values);
    FAILS(bale_copy(target, counting(BALE_INT64, SHAPE(2), NULL), &error), BALE_ERROR_VALUE,
          "could not broadcast an array of shape (2,) into shape (2, 3)");
    FAILS(bale_copy_flat(target, counting(BALE_INT64, SHAPE(5), NULL), &error), BALE_ERROR_VALUE,
          "5 elements of shape (5,)");
}

enum { POOL = 20000 };

typedef struct layout {
    int64_t first, shape[3], strides[3];
} layout;

/* Any order of axes, with gaps, backward steps and any alignment; somewhere in the pool. */
static layout random_layout(const int64_t *shape) {
    layout out = {random_below(40)};
    const int64_t turn = random_below(3), direction = 1 + random_below(2);
    for (int64_t i = 0, stride = 2; i < 3; i++) {
        const int64_t axis = (turn + direction * i) % 3, backward = random_below(4) == 0;
        stride += random_below(4) == 0;
        out.shape[axis] = shape[axis];
        out.strides[axis] = backward ? -stride : stride;
        out.first += backward * stride * (shape[axis] - 1);
        stride *= shape[axis];
    }
    return out;
}

static int64_t offset_in(const layout *in, int64_t position) {
    int64_t offset = in->first;
    for (int axis = 2; axis >= 0; position /= in->shape[axis--])
        offset += position % in->shape[axis] * in->strides[axis];
    return offset;
}

TEST(copies_between_any_layouts_that_may_overlap) {
    static uint8_t pool[2 * POOL], before[sizeof pool], expected[sizeof pool];
    for (int trial = 0; trial < 600; trial++) {
        const int64_t shape[] = {1 + random_below(4), 1 + random_below(36), 1 + random_below(36)};
        const bool flat = trial % 2;
        layout from = random_layout(shape),
               to = random_layout(flat ? (int64_t[]){shape[2], shape[0], shape[1]} : shape);
        to.first += POOL * random_below(2);
        for (size_t i = 0; i < sizeof pool; i++)
            pool[i] = before[i] = expected[i] = (uint8_t)(i * 7 + i / 251);
        for (int64_t i = 0; i < shape[0] * shape[1] * shape[2]; i++)
            memcpy(expected + offset_in(&to, i), before + offset_in(&from, i), 2);
        OK((flat ? bale_copy_flat : bale_copy)(
            wrapped(pool + to.first, BALE_INT16, 3, to.shape, to.strides),
            wrapped(pool + from.first, BALE_INT16, 3, from.shape, from.strides), &error));
        assert_int_equal(memcmp(pool, expected, sizeof pool), 0);
    }
}

TEST(lazy_results_keep_the_values_before_a_copy) {
    bale_array *array;
    OK(bale_strided_new(&array, context, BALE_INT32, SHAPE(3), NULL, &error));
    const int32_t *data = bale_data(NULL, kept(array));
    OK(bale_copy(array, counting(BALE_INT8, SHAPE(3), NULL), &error));
    bale_array *before = evaluated("a + 10", array, NULL);
    OK(bale_copy(array, evaluated("a[::-1] + a.max()", array, NULL), &error));
    assert_memory_equal(data, ((int32_t[]){4, 3, 2}), 12);
    HOLDS(before, 10, 11, 12);
}

RUN_TESTS(CASE(new_array_is_aligned_zeroed_and_described), CASE(rows_can_be_padded_in_either_order),
          CASE(no_dimensions_and_empty_axes_are_arrays_too), CASE(bad_shapes_are_named),
          CASE(wrapped_memory_is_released_after_its_last_user),
          CASE(an_element_by_indices_or_position),
          CASE(copy_broadcasts_converts_and_names_a_mismatch),
          CASE(copies_between_any_layouts_that_may_overlap),
          CASE(lazy_results_keep_the_values_before_a_copy))
