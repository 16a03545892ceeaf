#include "support.h"

#define RANGE(start, stop) ((bale_index){BALE_INDEX_RANGE, start, stop, 1})
#define AT(position) ((bale_index){BALE_INDEX_AT, position})

static const bale_storage places[] = {
    {.chunks = {2, {2, 2}}, .blocks = {2, {1, 2}}},
    {.chunks = {2, {2, 2}}, .blocks = {2, {1, 2}}, "a.b2nd", true},
    {.chunks = {2, {2, 2}}, .blocks = {2, {1, 2}}, "b.b2nd", true, .folder = true},
    {.chunks = {2, {2, 2}}, .blocks = {2, {1, 2}}, "a.bale", true}};

#define FOR_EACH_PLACE()                                                                           \
    for (const bale_storage *place = places; place < places + COUNT(places); place++)

TEST(assignment_broadcasts_converts_and_may_overlap) {
    FOR_EACH_PLACE() {
        bale_array *a = counting(BALE_FLOAT32, SHAPE(3, 3), place),
                   *before = evaluated("a + 0", a, NULL), *view;
        OK(bale_slice(&view, a, &AT(2), 1, &error));
        OK(bale_assign(a, &RANGE(1, 3), 1, evaluated("a[:2]", a, NULL), &error));
        HOLDS(a, 0, 1, 2, 0, 1, 2, 3, 4, 5);
        OK(bale_assign(a, (bale_index[]){{BALE_INDEX_ALL}, RANGE(1, 3)}, 2,
                       counting(BALE_INT64, SHAPE(2), NULL), &error));
        OK(bale_update(kept(view), "add", view, &error));
        HOLDS(a, 0, 0, 1, 0, 0, 1, 6, 0, 2);
        HOLDS(view, 6, 0, 2);
        HOLDS(before, 0, 1, 2, 3, 4, 5, 6, 7, 8);
        FAILS(bale_assign(a, &AT(0), 1, counting(BALE_INT8, SHAPE(2), NULL), &error),
              BALE_ERROR_VALUE, "broadcast");
    }
}

/* Each row crosses 100 blocks, which is more than one read puts in the cache at first. */
TEST(a_loop_over_rows_reads_and_writes_each_block_a_few_times) {
    enum { ROWS = 128, COLUMNS = 1600 };
    bale_array *a = counting(BALE_INT32, SHAPE(ROWS, COLUMNS),
                             &(bale_storage){.chunks = {2, {64, COLUMNS}},
                                             .blocks = {2, {64, 16}},
                                             .path = own_file}),
               *one = evaluated("a[0, 1]", a, NULL);
    const long size = meter.bytes_written, read = meter.bytes_read;
    OK(bale_begin(a, &error));
    for (int i = 0; i < ROWS; i++) {
        bale_array *row;
        OK(bale_slice(&row, a, &AT(i), 1, &error));
        OK(bale_update(row, "add", one, &error));
        bale_release(row);
    }
    OK(bale_commit(a, &error));
    assert_in_range(meter.bytes_written - size, 1, 3 * size);
    /* Each read of a .b2nd also looks whether the file has changed. */
    assert_in_range(meter.bytes_read - read, 1, 10 * size + ROWS * 9000L);
    assert_true(value_of("sum(a - b == 1)", a, counting(BALE_INT32, SHAPE(ROWS, COLUMNS), NULL)) ==
                ROWS * COLUMNS);
}

TEST(a_row_that_fails_to_be_written_leaves_the_earlier_ones) {
    bale_array *a = counting(BALE_INT32, SHAPE(12, 2),
                             &(bale_storage){.chunks = {2, {8, 2}}, .blocks = {2, {4, 2}}}),
               *zero = evaluated("a[0, 0]", a, NULL);
    int64_t sum = 276;
    for (int i = 1; i < 11; i++) {
        bale_status status = BALE_ERROR_MEMORY;
        for (long allowed = 0; status == BALE_ERROR_MEMORY; allowed++) {
            assert_true(value_of("sum(a)", a, NULL) == (double)sum);
            meter.allocations_left = allowed;
            status = bale_assign(a, &AT(i), 1, zero, &error);
            meter.allocations_left = -1;
        }
        OK(status);
        sum -= 4 * i + 1;
    }
    HOLDS(evaluated("a[:, 1]", a, NULL), 1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 23);
}

TEST(a_large_lazy_array_stays_lazy) {
    use_settings((bale_settings){.memory = 16 << 20});
    bale_array *a = evaluated("a * 2", counting(BALE_INT64, SHAPE(400, 400), NULL), NULL);
    const bale_index rows = {BALE_INDEX_ARRAY, .array = evaluated("[5, 3]", a, NULL)};
    OK(bale_assign(a, &RANGE(1, 3), 1, evaluated("-1", a, NULL), &error));
    OK(bale_assign(a, &rows, 1, evaluated("[[7], [8]]", a, NULL), &error));
    bale_info info;
    bale_describe(&info, a);
    assert_true(info.flags & BALE_LAZY);
    HOLDS(evaluated("a[:7, 1]", a, NULL), 2, -1, -1, 8, 3202, 7, 4802);
}

TEST(shapes_change_anywhere_and_new_cells_are_zero) {
    FOR_EACH_PLACE() {
        bale_array *a = counting(BALE_INT16, SHAPE(2, 3), place),
                   *row = counting(BALE_INT8, SHAPE(3), NULL);
        OK(bale_resize(a, SHAPE(1, 1), NULL, &error));
        OK(bale_resize(a, SHAPE(2, 3), NULL, &error));
        HOLDS(a, 0, 0, 0, 0, 0, 0);
        OK(bale_delete(a, 0, 2, 0, &error));
        OK(bale_append(a, row, 0, &error));
        OK(bale_insert(a, 0, evaluated("a + 10", row, NULL), 0, &error));
        OK(bale_resize(a, SHAPE(2, 4), (int64_t[]){0, 1}, &error));
        HOLDS(a, 10, 0, 11, 12, 0, 0, 1, 2);
        OK(bale_delete(a, -2, 1, -1, &error));
        HOLDS(a, 10, 0, 12, 0, 0, 2);
        FAILS(bale_delete(a, 1, 2, 0, &error), BALE_ERROR_INDEX, "");
        FAILS(bale_append(a, row, 1, &error), BALE_ERROR_VALUE, "shape");
    }
}

TEST(a_transaction_is_one_commit_or_none) {
    bale_array *a = counting(BALE_INT8, SHAPE(1, 2), &(bale_storage){.path = own_file}), *other,
               *old, *one = evaluated("a[0, 1]", a, NULL);
    OK(bale_open(&other, context, own_file, NULL, &error));
    OK(bale_snapshot(&old, kept(other), &error));
    OK(bale_begin(a, &error));
    OK(bale_update(a, "add", one, &error));
    OK(bale_begin(a, &error));
    OK(bale_resize(a, SHAPE(5, 5), NULL, &error));
    bale_rollback(a);
    HOLDS(a, 1, 2);
    HOLDS(other, 0, 1);
    OK(bale_commit(a, &error));
    HOLDS(other, 1, 2);
    HOLDS(kept(old), 0, 1);
    FAILS(bale_update(other, "add", one, &error), BALE_ERROR_VALUE, "read-only");
}

static int64_t stored_bytes(bale_array *array) {
    bale_info info;
    bale_describe(&info, array);
    return info.stored_bytes;
}

TEST(a_change_writes_one_chunk_and_dead_space_comes_back) {
    const bale_storage storage = {BALE_CODEC_NONE, .chunks = {1, {10000}}, .path = "a.b2nd"};
    bale_array *a = counting(BALE_INT32, SHAPE(200000), &storage),
               *one = evaluated("a[1]", a, NULL);
    const int64_t tight = stored_bytes(a);
    meter.bytes_written = 0;
    OK(bale_assign(a, &AT(50000), 1, one, &error));
    assert_in_range(meter.bytes_written, 40000, 41000);
    for (int i = 0; i < 70; i++) {
        OK(bale_assign(a, &AT(50000), 1, one, &error));
        assert_true(stored_bytes(a) <= 2 * tight + 50000);
    }
    OK(bale_compact(a, &error));
    assert_int_equal(stored_bytes(a), tight);
    assert_true(value_of("a.sum()", a, NULL) == 199999.0 * 100000 - 49999);
}

TEST(attributes_are_set_listed_converted_and_deleted) {
    FOR_EACH_PLACE() {
        bale_array *a = counting(BALE_INT8, SHAPE(1, 1), place);
        bale_bytes found;
        int64_t count;
        bool exists;
        OK(bale_attribute_set(a, "raw", BALE_AS_BYTES, "\0\xff", 2, &error));
        OK(bale_attribute_set(a, "range", BALE_AS_JSON, "[1, true]", 9, &error));
        OK(bale_attribute_get(&found, a, "range", BALE_AS_MSGPACK, &error));
        assert_string_equal(found.data, "\x92\x01\xc3");
        bale_bytes_release(&found);
        OK(bale_attribute_list(&count, &found, a, &error));
        assert_true(count == 2 && found.size == 10);
        bale_bytes_release(&found);
        OK(bale_attribute_delete(a, "range", &error));
        OK(bale_attribute_exists(&exists, a, "range", &error));
        assert_false(exists);
        OK(bale_attribute_get(&found, a, "raw", BALE_AS_JSON, &error));
        assert_string_equal(found.data, "\"00ff\"");
        bale_bytes_release(&found);
        FAILS(bale_attribute_delete(a, "range", &error), BALE_ERROR_KEY, "range");
        FAILS(bale_attribute_set(a, "huge", BALE_AS_MSGPACK, "\xdd\xff\xff\xff\xff", 5, &error),
              BALE_ERROR_VALUE, "MessagePack");
        FAILS(bale_attribute_set(a, "bad", BALE_AS_JSON, "[1", 2, &error), BALE_ERROR_VALUE,
              "JSON");
    }
}

RUN_TESTS(CASE(assignment_broadcasts_converts_and_may_overlap),
          IN_BOTH_FORMATS(a_loop_over_rows_reads_and_writes_each_block_a_few_times),
          CASE(a_row_that_fails_to_be_written_leaves_the_earlier_ones),
          CASE(a_large_lazy_array_stays_lazy), CASE(shapes_change_anywhere_and_new_cells_are_zero),
          IN_BOTH_FORMATS(a_transaction_is_one_commit_or_none),
          CASE(a_change_writes_one_chunk_and_dead_space_comes_back),
          CASE(attributes_are_set_listed_converted_and_deleted))
