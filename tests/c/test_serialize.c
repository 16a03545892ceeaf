/* Sending arrays and groups to another context, as formulas, paths or values. */
#include "support.h"

#include <unistd.h>

#define PEERS FIXTURES "/peers/"

static const bale_serialize_options following = {.follow = true};

static bale_array *opened(const char *path, bool writable) {
    bale_array *array;
    OK(bale_open(&array, context, path, &(bale_open_options){.writable = writable}, &error));
    return kept(array);
}

static bale_array *six_at(const char *path, bool folder) {
    return counting(BALE_INT32, SHAPE(2, 3),
                    &(bale_storage){.path = path, .folder = folder, .overwrite = true});
}

static bale_bytes serialized(bale_array *array, const bale_serialize_options *options) {
    bale_bytes bytes;
    OK(bale_serialize(&bytes, array, options, &error));
    return bytes;
}

/* Releases the bytes. */
static bale_status receive(bale_array **array, bale_bytes bytes) {
    const bale_status status =
        bale_deserialize(array, context, bytes.data, bytes.size, NULL, &error);
    bale_bytes_release(&bytes);
    return status;
}

static bale_array *received(bale_bytes bytes) {
    bale_array *array;
    OK(receive(&array, bytes));
    return kept(array);
}

static bool has_formula(bale_array *array) {
    bale_bytes bytes = serialized(array, &(bale_serialize_options){.no_values = true});
    const bool has = bytes.size > 0;
    bale_bytes_release(&bytes);
    return has;
}

static bale_array *by_formula(bale_array *array) {
    assert_true(has_formula(array));
    return received(serialized(array, NULL));
}

static void fill(bale_array *array, const char *value) {
    OK(bale_assign(array, NULL, 0, evaluated(value, array, NULL), &error));
}

TEST(each_call_on_a_file_travels_as_its_formula) {
    bale_array *a = six_at("a.b2nd", false), *b = counting(BALE_INT64, SHAPE(3), NULL), *x;
    OK(bale_apply(&x, "add", (bale_array *[]){a, b}, 2, &error));
    HOLDS(by_formula(kept(x)), 0, 2, 4, 3, 5, 7);
    OK(bale_reduce(&x, "var", x, &(bale_reduce_options){(int[]){-1}, 1, true, 1}, &error));
    HOLDS(by_formula(kept(x)), 4, 4);
    OK(bale_astype(&x, a, BALE_BOOL, &error));
    HOLDS(by_formula(kept(x)), 0, 1, 1, 1, 1, 1);
    OK(bale_transpose(&x, a, NULL, &error));
    HOLDS(by_formula(kept(x)), 0, 3, 1, 4, 2, 5);
    OK(bale_reshape(&x, x, SHAPE(6), &error));
    HOLDS(by_formula(kept(x)), 0, 3, 1, 4, 2, 5);
    OK(bale_slice(&x, x, &(bale_index){BALE_INDEX_ARRAY, .array = b}, 1, &error));
    HOLDS(by_formula(kept(x)), 0, 3, 1);
    OK(bale_stack(&x, (bale_array *[]){x, b}, 2, 1, &error));
    HOLDS(by_formula(kept(x)), 0, 0, 3, 1, 1, 2);
    OK(bale_pin(&x, &a, 1, &error));
    HOLDS(by_formula(kept(x)), 0, 1, 2, 3, 4, 5);
    HOLDS(by_formula(by_formula(evaluated("a[1, ::-1] * b + 0.5", a, b))), 0.5, 4.5, 6.5);
}

TEST(every_format_names_its_commit_alike_in_another_context) {
    const char *const paths[] = {PEERS "a.tif",        PEERS "a.npz::x", PEERS "a.nc::x",
                                 PEERS "a.h5::deep/x", PEERS "a.zip",    PEERS "a.safetensors"};
    bale_context *other;
    OK(bale_context_new(&other, NULL, &error));
    for (size_t i = 0; i < COUNT(paths); i++) {
        bale_array *array = opened(paths[i], false), *sum = evaluated("a.sum()", array, NULL);
        bale_close(array);
        bale_bytes bytes = serialized(sum, &(bale_serialize_options){.no_values = true});
        OK(bale_deserialize(&sum, other, bytes.data, bytes.size, NULL, &error));
        HOLDS(kept(sum), 66);
        bale_bytes_release(&bytes);
    }
    bale_context_release(other);
}

TEST(a_commit_that_is_gone_is_an_error_and_a_path_follows) {
    const char *const paths[] = {"a.b2nd", "folder.b2nd", "a.zarr", "a.npy"};
    for (size_t i = 0; i < COUNT(paths); i++) {
        bale_array *array = six_at(paths[i], i == 1), *row, *gone;
        OK(bale_slice(&row, array, &(bale_index){BALE_INDEX_AT, 1}, 1, &error));
        HOLDS(by_formula(kept(row)), 3, 4, 5);
        const bale_bytes commit = serialized(row, NULL), path = serialized(row, &following);
        const bale_bytes values = serialized(evaluated("a[0] + 1", array, NULL), &following);
        OK(bale_save(evaluated("a * 2", array, NULL), paths[i],
                     &(bale_storage){.overwrite = true, .folder = i == 1}, &error));
        FAILS(receive(&gone, commit), BALE_ERROR_IO, "has changed since");
        HOLDS(received(path), 6, 8, 10);
        HOLDS(received(values), 1, 2, 3);
    }
}

TEST(a_transaction_and_a_snapshot_send_their_own_values) {
    bale_array *a = six_at("a.b2nd", false), *b = six_at("b.b2nd", false), *snapshot;
    OK(bale_snapshot(&snapshot, a, &error));
    OK(bale_begin(a, &error));
    fill(a, "7");
    bale_array *alone = evaluated("a[0] + 1", a, NULL), *both = evaluated("a[0] + b[1]", a, b);
    const bale_bytes pending = serialized(a, &following);
    bale_rollback(a);
    assert_false(has_formula(alone) || has_formula(kept(snapshot)));
    HOLDS(received(serialized(alone, NULL)), 8, 8, 8);
    HOLDS(by_formula(both), 10, 11, 12);
    HOLDS(received(pending), 7, 7, 7, 7, 7, 7);
}

TEST(a_result_keeps_its_formula_until_its_values_change) {
    bale_array *lazy = evaluated("a + 1", six_at("a.b2nd", false), NULL);
    bale_bytes units;
    OK(bale_attribute_set(lazy, "units", BALE_AS_JSON, "\"K\"", 3, &error));
    OK(bale_attribute_get(&units, by_formula(lazy), "units", BALE_AS_JSON, &error));
    assert_string_equal(units.data, "\"K\"");
    bale_bytes_release(&units);
    fill(lazy, "a * 2");
    assert_false(has_formula(lazy));
    HOLDS(received(serialized(lazy, NULL)), 2, 4, 6, 8, 10, 12);
}

TEST(a_formula_holds_no_large_operand_and_no_file_that_its_graph_does_not) {
    bale_array *file, *large, *result, *small = counting(BALE_INT64, SHAPE(2), NULL);
    bale_array *model = counting(BALE_INT32, SHAPE(150000), NULL);
    bale_close(six_at("a.npy", false));
    OK(bale_open(&file, context, "a.npy", NULL, &error));
    OK(bale_compute(&large, model, &(bale_storage){BALE_CODEC_NONE, .dtype = BALE_INT64}, &error));
    const bale_operand operands[] = {{"small", small}, {"large", large}, {"file", file}};
    OK(bale_evaluate(&result, context, "small + large.ndim + file.size", operands, 3, &error));
    const long bytes = meter.bytes;
    bale_release(file);
    bale_release(large);
    assert_true(meter.bytes < bytes - (1 << 20) && meter.open_files == 0);
    assert_false(has_formula(kept(result)));
    HOLDS(received(serialized(result, NULL)), 7, 8);
}

TEST(a_group_and_its_members_travel_as_paths) {
    bale_group *memory, *root, *inner, *again;
    bale_array *member;
    bale_bytes bytes, paths;
    int64_t count;
    OK(bale_group_new(&memory, context, &error));
    OK(bale_group_add(memory, "in/ner/x", counting(BALE_INT32, SHAPE(3), NULL), &error));
    OK(bale_group_serialize(&bytes, memory, &error));
    assert_null(bytes.data);
    OK(bale_group_save(memory, "g.zarr", NULL, NULL, &error));
    OK(bale_open_any(NULL, &root, context, "g.zarr::in", NULL, &error));
    OK(bale_group_get(NULL, &inner, root, "ner", &error));
    OK(bale_group_serialize(&bytes, inner, &error));
    OK(bale_group_deserialize(&again, context, bytes.data, bytes.size, &error));
    FAILS(receive(&member, bytes), BALE_ERROR_TYPE, "of a group");
    OK(bale_group_get(&member, NULL, again, "x", &error));
    HOLDS(by_formula(kept(member)), 0, 1, 2);

    char expected[BALE_MAX_PATH + 16];
    assert_non_null(getcwd(expected, BALE_MAX_PATH));
    memcpy(expected + strlen(expected), "/g.zarr::in", sizeof "/g.zarr::in");
    OK(bale_sources(&count, &paths, evaluated("a * a", member, NULL), &error));
    assert_int_equal(count, 1);
    assert_string_equal(paths.data, expected);
    bale_bytes_release(&paths);
    bale_group *groups[] = {memory, root, inner, again};
    for (size_t i = 0; i < COUNT(groups); i++)
        bale_group_release(groups[i]);
}

static void count_release(void *user) { ++*(int *)user; }

TEST(shared_bytes_are_given_back_when_their_operands_go) {
    bale_array *sum = evaluated("a + b", six_at("a.b2nd", false),
                                counting(BALE_INT32, SHAPE(3), NULL)),
               *again;
    bale_bytes bytes = serialized(sum, NULL);
    int releases = 0;
    const bale_bytes_options options = {true, count_release, &releases};
    FAILS(bale_deserialize(&again, context, bytes.data, bytes.size - 1, &options, &error),
          BALE_ERROR_CORRUPT, "damaged");
    OK(bale_deserialize(&again, context, bytes.data, bytes.size, &options, &error));
    HOLDS(again, 0, 2, 4, 3, 5, 7);
    assert_int_equal(releases, 0);
    bale_release(again);
    assert_int_equal(releases, 1);
    for (size_t size = 0; size < bytes.size; size++)
        FAILS(bale_deserialize(&again, context, bytes.data, size, NULL, &error), BALE_ERROR_CORRUPT,
              "damaged");
    bale_bytes_release(&bytes);
}

static bale_status send_and_receive(bale_array *weights) {
    bale_array *arrays[5] = {NULL};
    bale_bytes bytes = {0};
    bale_status status = bale_open(&arrays[0], context, "a.b2nd", NULL, &error);
    if (status == BALE_OK)
        status = bale_reshape(&arrays[1], arrays[0], SHAPE(3, 2), &error);
    if (status == BALE_OK)
        status = bale_apply(&arrays[2], "add", (bale_array *[]){arrays[1], weights}, 2, &error);
    if (status == BALE_OK)
        status = bale_round(&arrays[3], arrays[2], 1, &error);
    if (status == BALE_OK)
        status = bale_attribute_set(arrays[3], "n", BALE_AS_JSON, "1", 1, &error);
    if (status == BALE_OK)
        status = bale_serialize(&bytes, arrays[3], NULL, &error);
    if (status == BALE_OK)
        status = receive(&arrays[4], bytes);
    for (size_t i = 0; i < COUNT(arrays); i++)
        bale_release(arrays[i]);
    return status;
}

TEST(each_failed_allocation_is_an_error_and_no_leak) {
    bale_array *weights = counting(BALE_FLOAT64, SHAPE(2), NULL);
    bale_close(six_at("a.b2nd", false));
    for (long call = 0, failed = true; failed; call++) {
        meter.allocations_left = call;
        const bale_status status = send_and_receive(weights);
        failed = atomic_exchange(&meter.allocations_left, -1) < 0;
        assert_true(status == BALE_OK || (failed && status == BALE_ERROR_MEMORY));
        assert_int_equal(meter.open_files, 0);
    }
}

RUN_TESTS(CASE(each_call_on_a_file_travels_as_its_formula),
          CASE(every_format_names_its_commit_alike_in_another_context),
          CASE(a_commit_that_is_gone_is_an_error_and_a_path_follows),
          CASE(a_transaction_and_a_snapshot_send_their_own_values),
          CASE(a_result_keeps_its_formula_until_its_values_change),
          CASE(a_formula_holds_no_large_operand_and_no_file_that_its_graph_does_not),
          CASE(a_group_and_its_members_travel_as_paths),
          CASE(shared_bytes_are_given_back_when_their_operands_go),
          CASE(each_failed_allocation_is_an_error_and_no_leak))
