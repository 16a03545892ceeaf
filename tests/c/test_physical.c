#include "support.h"

#include <math.h>
#include <unistd.h>

static const char *const paths[] = {"a.b2nd", "a.zarr"};

static bale_status set(bale_array *array, const char *name, const bale_dtype *dtype,
                       const char *json) {
    return bale_attribute_set_typed(array, name, dtype, BALE_AS_JSON, json, strlen(json), &error);
}

/* The numbers 0 to 3, of which 1 marks a missing value, and the rest mean 10, 11 and 11.5. */
static void save_packed(const char *path, const char *offset) {
    bale_array *array = counting(BALE_INT16, SHAPE(4), NULL);
    OK(set(array, "scale_factor", BALE_FLOAT32, "0.5"));
    OK(set(array, "add_offset", BALE_FLOAT32, offset));
    OK(set(array, "_FillValue", BALE_INT16, "1"));
    OK(set(array, "valid_range", BALE_INT16, "[0, 100]"));
    OK(bale_save(array, path, &(bale_storage){.chunks = {1, {3}}}, &error));
}

static bale_array *opened(const char *path, bool as_stored) {
    bale_array *array;
    OK(bale_open(&array, context, path, &(bale_open_options){true, .as_stored = as_stored},
                 &error));
    return kept(array);
}

/* With -1 for each missing value. */
static bale_array *filled(bale_array *array) {
    return evaluated("where(isnan(a), -1, a)", array, NULL);
}

static bale_array *number(double value) {
    bale_array *array;
    OK(bale_scalar(&array, context, NULL, bale_float(value), &error));
    return kept(array);
}

static void has_json(bale_status status, bale_bytes *json, const char *expected) {
    OK(status);
    assert_string_equal(json->data, expected);
    bale_bytes_release(json);
}

TEST(every_format_gives_physical_values_and_the_attributes_that_describe_them) {
    for (size_t i = 0; i < COUNT(paths); i++) {
        save_packed(paths[i], "10");
        bale_array *array = opened(paths[i], false), *stored;
        bale_bytes json;
        bale_info info;
        bale_describe(&info, array);
        assert_ptr_equal(bale_dtype_of(array), BALE_FLOAT32);
        assert_ptr_equal(info.stored_dtype, BALE_INT16);
        HOLDS(filled(array), 10, -1, 11, 11.5);
        has_json(bale_attributes_json(&json, array, &error), &json,
                 "{ \"valid_range\": [ 10.0, 60.0 ] }");
        HOLDS(opened(paths[i], true), 0, 1, 2, 3);
        OK(bale_stored_values(&stored, array, &error));
        HOLDS(kept(stored), 0, 1, 2, 3);
        has_json(bale_attribute_types_json(&json, stored, "valid_range", &error), &json,
                 "{ \"valid_range\": \"int16\" }");
        OK(bale_check(NULL, array, NULL, NULL, &error));
    }
}

TEST(a_write_encodes_or_changes_nothing) {
    for (size_t i = 0; i < COUNT(paths); i++) {
        save_packed(paths[i], "10");
        bale_array *array = opened(paths[i], false);
        const bale_index first = {BALE_INDEX_AT, 0};
        OK(bale_assign(array, &first, 1, number(NAN), &error));
        OK(bale_append(array, number(20.1), 0, &error));
        OK(bale_update(array, "add", number(1), &error));
        OK(bale_resize(array, SHAPE(6), NULL, &error));
        OK(bale_delete(array, 0, 1, 0, &error));
        FAILS(bale_assign(array, &first, 1, number(1e6), &error), BALE_ERROR_VALUE, "does not fit");
        FAILS(bale_append(array, number(10.5), 0, &error), BALE_ERROR_VALUE, "read as missing");
        FAILS(set(array, "scale_factor", NULL, "2"), BALE_ERROR_VALUE, "mask_and_scale");
        HOLDS(opened(paths[i], true), 1, 4, 5, 22, 1);
        OK(set(opened(paths[i], true), "scale_factor", NULL, "2"));
        FAILS(bale_append(array, number(12), 0, &error), BALE_ERROR_IO, "open it again");
    }
}

TEST(a_copy_in_a_file_stays_packed_and_one_in_memory_does_not) {
    save_packed("a.b2nd", "10");
    bale_array *array = opened("a.b2nd", false), *copy;
    OK(bale_compute(&copy, array, &(bale_storage){.path = "b.zarr"}, &error));
    HOLDS(filled(kept(copy)), 10, -1, 11, 11.5);
    HOLDS(opened("b.zarr", true), 0, 1, 2, 3);
    OK(bale_save(array, "c.b2nd", &(bale_storage){.dtype = BALE_FLOAT32}, &error));
    HOLDS(filled(opened("c.b2nd", true)), 10, -1, 11, 11.5);
    OK(bale_compute(&copy, array, NULL, &error));
    OK(bale_update(kept(copy), "multiply", number(1e6), &error));
    HOLDS(filled(copy), 1e7, -1, 1.1e7, 1.15e7);
}

TEST(values_are_encoded_by_their_attributes) {
    bale_array *values = evaluated("a / 4", counting(BALE_INT16, SHAPE(3), NULL), NULL), *stored;
    OK(set(values, "scale_factor", NULL, "0.002"));
    OK(bale_encode_values(&stored, values, BALE_UINT8, &error));
    HOLDS(kept(stored), 0, 125, 250);
    OK(bale_encode_values(&stored, values, BALE_INT8, &error));
    FAILS(bale_save(kept(stored), "a.b2nd", NULL, &error), BALE_ERROR_VALUE, "does not fit");
    FAILS(set(values, "flags", BALE_INT8, "[1, 200]"), BALE_ERROR_VALUE, "not an array of int8");
}

TEST(callers_can_ask_which_copies_stay_packed) {
    assert_true(bale_keeps_stored_values(&(bale_storage){.path = "a.zarr"}));
    assert_false(bale_keeps_stored_values(&(bale_storage){.path = "a.npy"}));
    assert_false(bale_keeps_stored_values(&(bale_storage){.path = "a.zarr", .dtype = BALE_INT8}));
    assert_false(bale_keeps_stored_values(&(bale_storage){.path = "a.b2nd", .keep_bits = 5}));
    assert_false(bale_keeps_stored_values(NULL));
    assert_string_equal(*bale_packing_attributes(), "_FillValue");
    assert_true(bale_format_flags("hdf5") & BALE_FORMAT_NETCDF);
    assert_false(bale_format_flags("zarr") & BALE_FORMAT_NETCDF);
    assert_int_equal(bale_format_flags("lazy"), 0);
}

TEST(each_of_many_files_is_decoded_by_its_own_attributes) {
    save_packed(paths[0], "10");
    save_packed(paths[1], "20");
    bale_array *array;
    OK(bale_open_many(&array, context, paths, 2, NULL, NULL, &error));
    HOLDS(filled(kept(array)), 10, -1, 11, 11.5, 20, -1, 21, 21.5);
    FAILS(bale_open_many(&array, context, paths, 2, NULL, &(bale_open_options){.as_stored = true},
                         &error),
          BALE_ERROR_VALUE, "add_offset");
}

static bale_status join_copy_and_change(bale_array **joined, bale_array **copy, bale_array *value) {
    bale_status status = bale_open_many(joined, context, paths, 2, NULL, NULL, &error);
    if (status == BALE_OK)
        status =
            bale_compute(copy, *joined, &(bale_storage){.path = "b.zarr", .no_sync = true}, &error);
    return status == BALE_OK ? bale_append(*copy, value, 0, &error) : status;
}

TEST(a_failed_allocation_leaks_nothing) {
    use_settings((bale_settings){.threads = 1});
    save_packed(paths[0], "10");
    save_packed(paths[1], "10");
    bale_array *value = number(12);
    for (long call = 0, failed = true; failed; call++) {
        bale_array *joined = NULL, *copy = NULL;
        meter.allocations_left = call;
        const bale_status status = join_copy_and_change(&joined, &copy, value);
        failed = atomic_exchange(&meter.allocations_left, -1) < 0;
        assert_true(status == BALE_OK || (failed && status == BALE_ERROR_MEMORY));
        bale_release(joined);
        bale_release(copy);
        if (!failed)
            HOLDS(opened("b.zarr", true), 0, 1, 2, 3, 0, 1, 2, 3, 4);
        else if (access("b.zarr", F_OK) == 0)
            OK(bale_remove(context, "b.zarr", &error));
    }
}

TEST(dates_are_written_in_the_units_of_the_array) {
    bale_array *days = counting(BALE_INT32, SHAPE(2), NULL);
    OK(set(days, "units", NULL, "\"days since 2000-01-01\""));
    OK(bale_append(days, evaluated("datetime64('2000-03-01')", days, NULL), 0, &error));
    assert_int_equal(
        bale_append(days, evaluated("datetime64('2000-03-01T12')", days, NULL), 0, &error),
        BALE_ERROR_VALUE);
    HOLDS(days, 0, 1, 60);
}

RUN_TESTS(CASE(every_format_gives_physical_values_and_the_attributes_that_describe_them),
          CASE(a_write_encodes_or_changes_nothing),
          CASE(dates_are_written_in_the_units_of_the_array),
          CASE(a_copy_in_a_file_stays_packed_and_one_in_memory_does_not),
          CASE(values_are_encoded_by_their_attributes),
          CASE(callers_can_ask_which_copies_stay_packed),
          CASE(each_of_many_files_is_decoded_by_its_own_attributes),
          CASE(a_failed_allocation_leaks_nothing))
