#include "disk.h"

#include <unistd.h>

static const bale_storage layouts[] = {
    {.path = "a.zarr", .overwrite = true, .chunks = {2, {2, 4}}},
    {BALE_CODEC_ZLIB, .path = "a.zarr", .overwrite = true, .chunks = {2, {2, 4}}, .zarr_format = 2},
    {BALE_CODEC_ZSTD, .path = "a.zarr", .overwrite = true, .chunks = {2, {1, 4}}, .shards = {2, 8}},
};

static bale_array *opened(const char *path, bool writable) {
    bale_array *array;
    OK(bale_open(&array, context, path, &(bale_open_options){writable}, &error));
    return kept(array);
}

TEST(an_array_is_saved_changed_and_described) {
    for (size_t i = 0; i < COUNT(layouts); i++) {
        bale_array *array = counting(BALE_INT16, SHAPE(3, 5), &layouts[i]);
        bale_array *before = evaluated("a + 0", array, NULL);
        OK(bale_assign(array, &(bale_index){BALE_INDEX_AT, 1}, 1,
                       evaluated("a[2] * 2", array, NULL), &error));
        OK(bale_delete(array, 0, 3, 1, &error));
        OK(bale_append(array, evaluated("a[0]", array, NULL), 0, &error));
        HOLDS(opened("a.zarr", false), 3, 4, 26, 28, 13, 14, 3, 4);
        HOLDS(before, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14);
        bale_info info;
        bale_describe(&info, array);
        assert_string_equal(info.kind, "zarr");
        assert_int_equal(info.storage.zarr_format, i == 1 ? 2 : 3);
        assert_memory_equal(info.storage.shards, layouts[i].shards, sizeof info.storage.shards);
        assert_int_equal(info.storage.chunks.length[0], layouts[i].chunks.length[0]);
    }
    OK(bale_remove(context, "a.zarr", &error));
    assert_int_equal(files_in_folder(), 0);
}

TEST(a_slice_of_a_shard_reads_only_its_chunk_and_the_index) {
    const bale_storage storage = {BALE_CODEC_NONE, .path = "a.zarr", .chunks = {1, {1000}},
                                  .shards = {100000}};
    bale_array *array = counting(BALE_INT32, SHAPE(100000), &storage);
    meter.bytes_read = 0;
    assert_true(value_of("a[54321]", array, NULL) == 54321);
    assert_in_range(meter.bytes_read, 4000 + 1604, 4000 + 1604 + 2000); /* and the metadata */
}

TEST(all_threads_write_and_read_within_the_budget) {
    enum { BUDGET = 8 << 20 };
    use_settings((bale_settings){.threads = 3, .memory = BUDGET});
    bale_array *array =
        counting(BALE_INT32, SHAPE(1500, 2000), &(bale_storage){BALE_CODEC_LZ4, .path = "a.zarr"});
    const long held = meter.bytes;
    meter.peak_bytes = held;
    OK(bale_update(array, "add", evaluated("a[::-1, ::-1]", array, NULL), &error));
    assert_true(value_of("(a == 2999999).sum()", array, NULL) == 3e6);
    assert_in_range(meter.peak_bytes - held, 0, BUDGET);
}

/* Each element is what it was or what it becomes, and a failure before the commit changes none. */
static bale_status save_and_change(bale_array **array, bale_array **lazy, bale_array *source,
                                   const bale_storage *storage) {
    bale_status status = bale_compute(array, source, storage, &error);
    if (status == BALE_OK)
        status = bale_evaluate(lazy, context, "a + 0", &(bale_operand){"a", *array}, 1, &error);
    if (status == BALE_OK)
        status = bale_update(*array, "add", source, &error);
    if (status == BALE_OK)
        status = bale_attribute_set(*array, "units", BALE_AS_JSON, "\"K\"", 3, &error);
    return status == BALE_OK ? bale_delete(*array, 0, 2, 0, &error) : status;
}

static void fail_each_call(atomic_long *left, const bale_storage *storage) {
    bale_array *source = counting(BALE_INT16, SHAPE(3, 5), NULL);
    use_settings((bale_settings){.threads = 1});
    const long open_files = meter.open_files;
    for (long call = 0;; call++) {
        bale_array *array = NULL, *lazy = NULL;
        int16_t values[15];
        *left = call;
        const bale_status status = save_and_change(&array, &lazy, source, storage);
        const bool failed = atomic_exchange(left, -1) < 0;
        assert_true(status == BALE_OK ||
                    (failed && (status == BALE_ERROR_IO || status == BALE_ERROR_MEMORY)));
        if (lazy)
            HOLDS(lazy, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14);
        if (array)
            OK(bale_read(values, sizeof values, array, NULL, NULL, &error));
        if (status == BALE_OK)
            HOLDS(array, 20, 22, 24, 26, 28);
        bale_release(array);
        bale_release(lazy);
        assert_int_equal(meter.open_files, open_files);
        if (access("a.zarr", F_OK) == 0)
            OK(bale_remove(context, "a.zarr", &error));
        assert_int_equal(files_in_folder(), 0);
        if (!failed)
            break;
    }
}

TEST(each_failed_allocation_or_io_call_leaves_a_readable_store_and_no_leak) {
    fail_each_call(&meter.allocations_left, &layouts[2]);
    fail_each_call(&meter.io_calls_left, &layouts[1]);
}

static double allowed[2]; /* the sums that a row of the array may have */

/* A new store is all old or all new. An update is so chunk by chunk, and here a row is a chunk. */
static bool whole;

static void check_what_is_left(disk *self) {
    for (loss how = LOSE_ALL; how <= LOSE_SOME; how++) {
        disk *left = disk_new();
        disk_become(left, self, how);
        const bale_io io = disk_io(left);
        bale_context *after;
        bale_array *array;
        int64_t values[3][2];
        OK(bale_context_new(&after, &(bale_context_options){{.threads = 1}, .io = &io}, &error));
        OK(bale_open(&array, after, "/a.zarr", NULL, &error));
        OK(bale_read(values, sizeof values, array, NULL, NULL, &error));
        for (int row = 0; row < 3; row++) {
            const double sum = (double)(values[row][0] + values[row][1]);
            assert_true((sum == allowed[0] || sum == allowed[1]) &&
                        (!whole || values[row][0] == values[0][0]));
        }
        bale_release(array);
        bale_context_release(after);
        disk_release(left);
    }
}

TEST(a_power_loss_leaves_whole_stores_and_whole_chunks) {
    const bale_storage storage = {.path = "/a.zarr", .overwrite = true, .chunks = {2, {1, 2}}};
    disk *own = disk_new();
    const bale_io io = disk_io(own);
    bale_context *owner;
    bale_array *old, *array;
    OK(bale_context_new(&owner, &(bale_context_options){{.threads = 1}, .io = &io}, &error));
    OK(bale_from_buffer(&old, owner, (int64_t[]){1, 1, 1, 1, 1, 1}, 48, BALE_INT64, SHAPE(3, 2),
                        &storage, &error));
    disk_watch(own, check_what_is_left);
    memcpy(allowed, (double[]){2, 4}, sizeof allowed);
    whole = true;
    OK(bale_from_buffer(&array, owner, (int64_t[]){2, 2, 2, 2, 2, 2}, 48, BALE_INT64, SHAPE(3, 2),
                        &storage, &error));
    allowed[0] = 8;
    whole = false;
    OK(bale_update(array, "add", array, &error));
    allowed[1] = 8;
    check_what_is_left(own);
    bale_release(old);
    bale_release(array);
    bale_context_release(owner);
    disk_release(own);
}

TEST(a_group_is_built_saved_and_listed) {
    bale_group *built, *group, *inner;
    bale_array *array;
    bale_bytes names, json;
    int64_t count;
    OK(bale_group_new(&built, context, &error));
    OK(bale_group_add(built, "run10/u", counting(BALE_INT8, SHAPE(3), NULL), &error));
    OK(bale_group_set_attributes(built, "run9", "{\"k\": 1}", &error));
    FAILS(bale_group_add(built, "run10/u/v", counting(BALE_INT8, SHAPE(1), NULL), &error),
          BALE_ERROR_VALUE, "within an array");
    OK(bale_group_save(built, "g.zarr", NULL, NULL, &error));
    bale_group_release(built);
    OK(bale_open_any(NULL, &group, context, "g.zarr", NULL, &error));
    assert_string_equal(bale_group_format(group), "zarr");
    OK(bale_group_list(&count, &names, group, &error));
    assert_int_equal(count, 3);
    assert_memory_equal(names.data, "run9/\0run10/\0run10/u", names.size);
    OK(bale_group_get(&array, &inner, group, "run9", &error));
    OK(bale_group_attributes_json(&json, inner, &error));
    assert_string_equal(json.data, "{ \"k\": 1 }");
    FAILS(bale_group_get(&array, NULL, group, "run9", &error), BALE_ERROR_KEY, "are run10/u");
    FAILS(bale_group_get(&array, NULL, group, "../g.zarr", &error), BALE_ERROR_VALUE, "lead out");
    OK(bale_group_get(&array, NULL, group, "run10/u", &error));
    bale_bytes_release(&names);
    bale_bytes_release(&json);
    bale_group_release(inner);
    bale_group_release(group);
    HOLDS(kept(array), 0, 1, 2);
    HOLDS(opened("g.zarr::run10/u", true), 0, 1, 2);
}

TEST(an_integer_beyond_64_bits_becomes_the_nearest_double) {
    static const char *const cases[][2] = {
        {"18446744073709551616", "1.8446744073709552e+19"},
        {"[-100000000000000000000,0.1, \"\\\"100000000000000000000\"]",
         "[ -1e+20, 0.1, \"\\\"100000000000000000000\" ]"}};
    bale_array *array = counting(BALE_INT8, SHAPE(1), &(bale_storage){.path = "a.zarr"});
    for (size_t i = 0; i < COUNT(cases); i++) {
        bale_bytes json;
        OK(bale_attribute_set(array, "seed", BALE_AS_JSON, cases[i][0], strlen(cases[i][0]),
                              &error));
        OK(bale_attribute_get(&json, array, "seed", BALE_AS_JSON, &error));
        assert_string_equal(json.data, cases[i][1]);
        bale_bytes_release(&json);
    }
}

RUN_TESTS(CASE(an_integer_beyond_64_bits_becomes_the_nearest_double),
          CASE(an_array_is_saved_changed_and_described),
          CASE(a_slice_of_a_shard_reads_only_its_chunk_and_the_index),
          CASE(all_threads_write_and_read_within_the_budget),
          CASE(each_failed_allocation_or_io_call_leaves_a_readable_store_and_no_leak),
          CASE(a_power_loss_leaves_whole_stores_and_whole_chunks),
          CASE(a_group_is_built_saved_and_listed))
