/* The default blocks of a .bale file serve every axis. */
#include "support.h"

static const bale_storage in_file = {.path = "a.bale", .overwrite = true, .no_sync = true};

static bale_array *saved(bale_array *values, const bale_storage *storage) {
    bale_array *array;
    OK(bale_compute(&array, values, storage, &error));
    return kept(array);
}

static bale_extents blocks_of(bale_array *array) {
    bale_info info;
    bale_describe(&info, array);
    return info.storage.blocks;
}

/* The share of the file that reading one line along `axis` takes, or with `across` one slice. */
static double share_read(int ndim, const int64_t *shape, int axis, bool across) {
    static int32_t values[1 << 21];
    int64_t start[BALE_MAX_DIMS], count[BALE_MAX_DIMS];
    for (int i = 0; i < ndim; i++) {
        const bool whole = (i == axis) != across;
        start[i] = whole ? 0 : shape[i] / 3;
        count[i] = whole ? shape[i] : 1;
    }
    double bytes[2];
    for (int all = 0; all < 2; all++) {
        bale_array *array;
        OK(bale_open(&array, context, in_file.path, NULL, &error));
        const long before = meter.bytes_read;
        OK(bale_read(values, sizeof values, array, all ? NULL : start, all ? NULL : count, &error));
        bytes[all] = (double)(meter.bytes_read - before);
        bale_release(array);
    }
    return bytes[0] / bytes[1];
}

TEST(no_line_or_slice_reads_much_of_a_file) {
    const bale_extents shapes[] = {
        {3, {190, 73, 144}}, {3, {40, 200, 250}}, {2, {900, 2200}}, {4, {15, 10, 60, 200}}};
    for (size_t i = 0; i < COUNT(shapes); i++) {
        const int ndim = shapes[i].ndim;
        const int64_t *shape = shapes[i].length;
        saved(evaluated("a * a", counting(BALE_INT32, ndim, shape, NULL), NULL), &in_file);
        for (int axis = 0; axis < ndim; axis++) {
            assert_true(share_read(ndim, shape, axis, false) < 0.1);
            assert_true(share_read(ndim, shape, axis, true) < 0.4);
        }
    }
}

TEST(blocks_that_were_asked_for_stay) {
    const bale_storage maps = {.blocks = {3, {1, 73, 144}}};
    bale_array *array = saved(counting(BALE_INT32, SHAPE(100, 73, 144), &maps), &in_file);
    const bale_storage other = {.path = "b.bale", .no_sync = true};
    const bale_extents blocks = blocks_of(saved(evaluated("a + 1", array, NULL), &other));
    assert_memory_equal(blocks.length, maps.blocks.length, 3 * sizeof(int64_t));
}

TEST(a_block_at_the_edge_takes_no_room_for_padding) {
    const bale_storage exact = {.blocks = {2, {64, 33}}},
                       padded = {.chunks = {2, {64, 64}}, .blocks = {2, {64, 64}}};
    bale_info first, second;
    bale_describe(&first, counting(BALE_INT32, SHAPE(64, 33), &exact));
    bale_array *array = counting(BALE_INT32, SHAPE(64, 33), &padded);
    bale_describe(&second, array);
    assert_int_equal(first.stored_bytes, second.stored_bytes);
    OK(bale_resize(array, SHAPE(64, 50), NULL, &error));
    assert_true(value_of("sum(a[:, 33:] != 0)", array, NULL) == 0);
    assert_true(value_of("sum(a)", array, NULL) == 64.0 * 33 * (64 * 33 - 1) / 2);
}

RUN_TESTS(CASE(no_line_or_slice_reads_much_of_a_file), CASE(blocks_that_were_asked_for_stay),
          CASE(a_block_at_the_edge_takes_no_room_for_padding))
