/* Closing arrays and groups, also beside their use. */
#include "support.h"

#include <pthread.h>

#define PEERS FIXTURES "/peers/"

static bale_array *opened(const char *path, bool writable) {
    bale_array *array;
    OK(bale_open(&array, context, path, &(bale_open_options){.writable = writable}, &error));
    return kept(array);
}

static void save_twelve(const char *path, bool folder) {
    OK(bale_save(counting(BALE_INT32, SHAPE(12), NULL), path,
                 &(bale_storage){.overwrite = true, .folder = folder}, &error));
}

TEST(a_closed_array_holds_no_file_while_earlier_results_still_work) {
    const char *const paths[] = {
        "a.b2nd",      "folder.b2nd",    "a.npy",         "a.bale",      "a.zarr",
        PEERS "a.tif", PEERS "a.npz::x", PEERS "a.nc::x", PEERS "a.zip", PEERS "a.safetensors"};
    for (int i = 0; i < 5; i++)
        save_twelve(paths[i], i == 1);
    for (size_t i = 0; i < COUNT(paths); i++) {
        bale_array *array = opened(paths[i], false), *result;
        bale_array *twice = evaluated("a * 2", array, NULL), *view;
        OK(bale_slice(&view, array, &(bale_index){BALE_INDEX_RANGE, 0, 1, 1}, 1, &error));
        bale_close(array);
        bale_close(array);
        assert_true(bale_is_closed(array) && !bale_is_closed(twice));
        assert_true(value_of("a.sum()", twice, NULL) == 132);
        assert_int_equal(meter.open_files, 0);
        FAILS(bale_compute(&result, array, NULL, &error), BALE_ERROR_VALUE, "is closed");
        FAILS(bale_compute(&result, kept(view), NULL, &error), BALE_ERROR_VALUE, "is closed");
    }
}

TEST(an_earlier_result_fails_once_the_closed_file_is_replaced) {
    save_twelve("a.npy", false);
    bale_array *array = opened("a.npy", false), *twice = evaluated("a * 2", array, NULL), *result;
    bale_suspend(array);
    assert_true(meter.open_files == 0 && value_of("a.sum()", array, NULL) == 66);
    save_twelve("a.npy", false);
    FAILS(bale_compute(&result, twice, NULL, &error), BALE_ERROR_IO, "changed the file");
}

TEST(a_transaction_outlasts_closing) {
    save_twelve(own_file, false);
    bale_array *array = opened(own_file, true), *rows = counting(BALE_INT32, SHAPE(4), NULL);
    OK(bale_begin(array, &error));
    bale_close(array);
    OK(bale_append(array, rows, 0, &error));
    OK(bale_commit(array, &error));
    assert_int_equal(meter.open_files, 0);
    FAILS(bale_append(array, rows, 0, &error), BALE_ERROR_VALUE, "is closed");
    assert_true(value_of("a.sum()", opened(own_file, false), NULL) == 72);
}

TEST(members_outlast_their_closed_group) {
    bale_group *group;
    bale_array *member, *other;
    OK(bale_open_any(NULL, &group, context, PEERS "a.safetensors", NULL, &error));
    OK(bale_group_get(&member, NULL, group, "x", &error));
    bale_group_close(group);
    bale_group_close(group);
    assert_int_equal(meter.open_files, 0);
    FAILS(bale_group_get(&other, NULL, group, "x", &error), BALE_ERROR_VALUE, "is closed");
    FAILS(bale_group_save(group, "b.zarr", NULL, NULL, &error), BALE_ERROR_VALUE, "is closed");
    assert_true(value_of("a.sum()", kept(member), NULL) == 66);
    bale_group_release(group);
}

static void *read_until_closed(void *array) {
    int32_t values[12];
    bale_error cause;
    while (bale_read(values, sizeof values, array, NULL, NULL, &cause) == BALE_OK)
        if (values[11] != 11)
            return NULL;
    return strstr(cause.message, "is closed") ? array : NULL;
}

TEST(closing_beside_readers_gives_values_or_says_so) {
    save_twelve(own_file, false);
    for (int round = 0; round < 20; round++) {
        bale_array *array = opened(own_file, false);
        pthread_t readers[2];
        for (size_t i = 0; i < COUNT(readers); i++)
            assert_int_equal(pthread_create(&readers[i], NULL, read_until_closed, array), 0);
        assert_true(value_of("a.sum()", array, NULL) == 66);
        bale_close(array);
        for (size_t i = 0; i < COUNT(readers); i++) {
            void *outcome = NULL;
            pthread_join(readers[i], &outcome);
            assert_ptr_equal(outcome, array);
        }
        assert_int_equal(meter.open_files, 0);
    }
}

RUN_TESTS(CASE(a_closed_array_holds_no_file_while_earlier_results_still_work),
          CASE(an_earlier_result_fails_once_the_closed_file_is_replaced),
          IN_BOTH_FORMATS(a_transaction_outlasts_closing), CASE(members_outlast_their_closed_group),
          IN_BOTH_FORMATS(closing_beside_readers_gives_values_or_says_so))
