/* The types and links of HDF5, and NetCDF's dimensions and records. */
#include "support.h"

#include <stdio.h>

#define TYPES FIXTURES "/hdf5/types.h5"
#define SHORT FIXTURES "/hdf5/short.nc"

static bale_array *opened(const char *path) {
    bale_array *array;
    OK(bale_open(&array, context, path, &(bale_open_options){.as_stored = true}, &error));
    return kept(array);
}

TEST(strings_of_any_length_are_text) {
    bale_bytes text;
    int64_t offsets[4];
    OK(bale_read_strings(&text, offsets, COUNT(offsets), opened(TYPES "::words"), &error));
    assert_memory_equal(offsets, ((int64_t[]){0, 3, 3, 5}), sizeof offsets);
    assert_memory_equal(text.data, "one\xc3\xa9", 5);
    bale_bytes_release(&text);
}

TEST(records_rows_and_array_types_have_their_values) {
    bale_array *records = opened(TYPES "::records");
    HOLDS(evaluated("a['n']", records, NULL), 7);
    HOLDS(evaluated("a['name'] == 'a longer name'", records, NULL), 1);
    HOLDS(evaluated("sum(a, axis=1)", opened(TYPES "::rows"), NULL), 3, 3);
    HOLDS(evaluated("a[:, 1]", opened(TYPES "::pairs"), NULL), 2, 4);
}

TEST(links_and_virtual_datasets_lead_to_their_values) {
    bale_array *halves = opened(TYPES "::alias/lzf");
    assert_true(bale_dtype_of(halves) == BALE_FLOAT16 && value_of("sum(a)", halves, NULL) == 600);
    HOLDS(opened(TYPES "::linked"), 1, 2, 3);
    HOLDS(opened(TYPES "::virtual"), 1, 2, 3);
}

TEST(a_variable_is_filled_to_the_length_of_its_dimensions) {
    bale_array *sky = opened(SHORT "::v");
    HOLDS(sky, 0, 1, 9, 1, 0, 9);
    check_attribute(sky, BALE_DIMENSION_NAMES, "[ \"x\", \"t\" ]");
    check_attribute(sky, "flag_meanings", "\"clear cloudy\"");
}

/* By the specification of CDF-1: two records, each with one short of `a` and one int of `b`. */
static const char *classic_file(void) {
#define NAME(letter) 1, (uint32_t)(letter) << 24
    /* clang-format off */
    static const uint32_t words[] = {
        0x43444601, 2,
        10, 1, NAME('t'), 0,
        12, 1, NAME('n'), 4, 1, 7,
        11, 2, NAME('a'), 1, 0, 0, 0, 3, 4, 136,
               NAME('b'), 1, 0, 0, 0, 4, 4, 140,
        1 << 16, 10, 2 << 16, 20};
    /* clang-format on */
    FILE *file = fopen(own_file, "wb");
    assert_non_null(file);
    for (size_t i = 0; i < 4 * COUNT(words); i++)
        fputc((uint8_t)(words[i / 4] >> (24 - i % 4 * 8)), file);
    assert_int_equal(fclose(file), 0);
    return own_file;
}

TEST(the_variables_of_a_classic_file_take_turns_in_its_records) {
    bale_array *a, *b;
    OK(bale_open(&a, context, classic_file(), &(bale_open_options){.name = "a"}, &error));
    OK(bale_open(&b, context, own_file, &(bale_open_options){.name = "b"}, &error));
    HOLDS(kept(a), 1, 2);
    HOLDS(kept(b), 10, 20);
}

static bale_status read_member(bale_group *group, const char *name) {
    bale_array *array;
    bale_group *subgroup;
    uint8_t values[800];
    bale_status status = bale_group_get(&array, &subgroup, group, name, &error);
    if (array && strcmp(name, "words") != 0 && strcmp(name, "rows") != 0)
        status = bale_read(values, sizeof values, array, NULL, NULL, &error);
    bale_release(array);
    bale_group_release(subgroup);
    return status;
}

static bale_status read_all(const char *path) {
    bale_group *group;
    bale_bytes names = {0}, json = {0};
    int64_t count = 0;
    bale_status status = bale_open_any(NULL, &group, context, path, NULL, &error);
    if (status == BALE_OK)
        status = bale_group_attributes_json(&json, group, &error);
    if (status == BALE_OK)
        status = bale_group_list(&count, &names, group, &error);
    for (const char *name = names.data; status == BALE_OK && count--; name += strlen(name) + 1)
        status = read_member(group, name);
    bale_bytes_release(&json);
    bale_bytes_release(&names);
    bale_group_release(group);
    return status;
}

TEST(each_failed_allocation_is_an_error_and_no_leak) {
    const char *const paths[] = {TYPES, SHORT, classic_file()};
    for (size_t i = 0; i < COUNT(paths); i++) {
        for (long call = 0, failed = true; failed; call++) {
            meter.allocations_left = call;
            const bale_status status = read_all(paths[i]);
            failed = atomic_exchange(&meter.allocations_left, -1) < 0;
            if (status != BALE_OK && !(failed && status == BALE_ERROR_MEMORY))
                fail_msg("%s", error.message);
        }
    }
}

RUN_TESTS(CASE(strings_of_any_length_are_text),
          CASE(records_rows_and_array_types_have_their_values),
          CASE(links_and_virtual_datasets_lead_to_their_values),
          CASE(a_variable_is_filled_to_the_length_of_its_dimensions),
          CASE(the_variables_of_a_classic_file_take_turns_in_its_records),
          CASE(each_failed_allocation_is_an_error_and_no_leak))
