/* Boxes and slices between arrays and the caller's memory. */
#include "support.h"

#include <unistd.h>

static bale_array *sliced(bale_array *array, bale_index rows, bale_index columns) {
    bale_array *view;
    OK(bale_slice(&view, array, (bale_index[]){rows, columns}, 2, &error));
    return kept(view);
}

static bale_array *plain_counting(void) {
    bale_array *array;
    OK(bale_strided_new(&array, context, BALE_INT32, SHAPE(3, 4), NULL, &error));
    OK(bale_copy(kept(array), counting(BALE_INT32, SHAPE(3, 4), NULL), &error));
    return array;
}

TEST(a_box_is_written_as_it_is_read) {
    bale_array *stored = counting(BALE_INT32, SHAPE(3, 4), &(bale_storage){.path = own_file});
    bale_array *const arrays[] = {stored, plain_counting(), evaluated("a + 0", stored, NULL)};
    const int64_t start[] = {-2, 1}, count[] = {2, 2};
    for (size_t i = 0; i < COUNT(arrays); i++) {
        int32_t values[] = {-1, -2, -3, -4};
        OK(bale_write(arrays[i], values, sizeof values, start, count, &error));
        OK(bale_read(values, sizeof values, arrays[i], (int64_t[]){-1, -4}, NULL, &error));
        assert_memory_equal(values, ((int32_t[]){8, -3, -4, 11}), sizeof values);
        FAILS(bale_write(arrays[i], values, 12, start, count, &error), BALE_ERROR_VALUE,
              "16 bytes");
        FAILS(bale_write(arrays[i], values, 16, (int64_t[]){-4, 0}, count, &error),
              BALE_ERROR_INDEX, "from -4 on");
        HOLDS(arrays[i], 0, 1, 2, 3, 4, -1, -2, 7, 8, -3, -4, 11);
    }
}

TEST(a_slice_of_a_strided_array_is_strided) {
    bale_array *array = plain_counting(), *flat;
    bale_array *view = sliced(array, (bale_index){BALE_INDEX_RANGE, 1, 3},
                              (bale_index){BALE_INDEX_RANGE, 3, 0, -2});
    int64_t strides[2];
    const int32_t *data = bale_data(NULL, array);
    assert_ptr_equal(bale_data(strides, view), data + 7);
    assert_true(strides[0] == 16 && strides[1] == -8);
    OK(bale_copy(view, counting(BALE_INT8, SHAPE(2), NULL), &error));
    HOLDS(array, 0, 1, 2, 3, 4, 1, 6, 0, 8, 1, 10, 0);
    OK(bale_copy_flat(view, counting(BALE_INT8, SHAPE(4), NULL), &error));
    HOLDS(view, 0, 1, 2, 3);
    OK(bale_reshape(&flat, sliced(array, (bale_index){BALE_INDEX_RANGE, 1, 3}, (bale_index){0}),
                    SHAPE(8), &error));
    assert_true(bale_data(strides, kept(flat)) == data + 4 && strides[0] == 4);
    assert_null(bale_data(NULL, sliced(counting(BALE_INT32, SHAPE(3, 4), NULL),
                                       (bale_index){BALE_INDEX_AT}, (bale_index){0})));
}

TEST(a_shape_that_cannot_be_read_is_an_error) {
    bale_array *array;
    int64_t shape[2];
    OK(bale_save(counting(BALE_INT32, SHAPE(3, 4), NULL), own_file, NULL, &error));
    OK(bale_open(&array, context, own_file, NULL, &error));
    OK(bale_shape(shape, kept(array)));
    assert_true(shape[0] == 3 && shape[1] == 4);
    assert_int_equal(truncate(own_file, 9), 0);
    assert_int_not_equal(bale_shape(shape, array), BALE_OK);
    assert_true(shape[0] == -1 && bale_size(array) == -1 && bale_nbytes(array) == -1 &&
                bale_length(array) == -1);
}

RUN_TESTS(IN_BOTH_FORMATS(a_box_is_written_as_it_is_read),
          CASE(a_slice_of_a_strided_array_is_strided),
          IN_BOTH_FORMATS(a_shape_that_cannot_be_read_is_an_error))
