#include "support.h"

#include <string.h>

static const bale_dtype *dtype(const char *text) {
    const bale_dtype *parsed;
    OK(bale_parse_dtype(&parsed, text, &error));
    return parsed;
}

static bale_array *from(const void *items, const char *type, int64_t count) {
    bale_array *array;
    OK(bale_from_buffer(&array, context, items, (size_t)count * bale_dtype_size(dtype(type)),
                        dtype(type), 1, &count, NULL, &error));
    return kept(array);
}

/* `expected` has a bar after each string. */
static void check_strings(bale_array *array, const char *expected) {
    bale_bytes text;
    int64_t offsets[9];
    OK(bale_read_strings(&text, offsets, COUNT(offsets), array, &error));
    for (int64_t i = 0; i < bale_size(array); i++, expected = strchr(expected, '|') + 1) {
        assert_int_equal(offsets[i + 1] - offsets[i], strcspn(expected, "|"));
        assert_memory_equal((const char *)text.data + offsets[i], expected, strcspn(expected, "|"));
    }
    assert_string_equal(expected, "");
    bale_bytes_release(&text);
}

TEST(dtypes_are_parsed_described_and_promoted) {
    int64_t multiple;
    int count;
    assert_ptr_equal(dtype("<M8[10ms]"), dtype("datetime64[10ms]"));
    assert_string_equal(bale_dtype_time_unit(&multiple, dtype("m8[10ms]")), "ms");
    assert_int_equal(multiple, 10);
    const bale_field *fields =
        bale_dtype_fields(&count, dtype("[('a', 'i1'), ('b', 'f4', (2, 3))]"));
    assert_true(count == 2 && fields[1].offset == 1 && fields[1].shape[1] == 3);
    assert_ptr_equal(bale_promote(BALE_FLOAT16, BALE_BFLOAT16), BALE_FLOAT32);
    assert_ptr_equal(bale_promote(dtype("S7"), dtype("U3")), dtype("U7"));
    assert_null(bale_promote(dtype("M8[s]"), BALE_FLOAT64));
    FAILS(bale_parse_dtype(&(const bale_dtype *){NULL}, "M8[day]", &error), BALE_ERROR_TYPE,
          "no unit of time");
}

TEST(floats_of_8_bits_compute) {
    bale_array *bytes = from((uint8_t[]){0x38, 0xC2, 0x7E, 0x01}, "float8_e4m3fn", 4);
    HOLDS(bytes, 1, -2.5, 448, 0x1p-9);
    HOLDS(evaluated("a / 3", bytes, NULL), 0.34375, -0.8125, 144, 0);
    HOLDS(evaluated("a < 1000", bytes, NULL), 1, 1, 1, 1);
    HOLDS(evaluated("float8_e5m2(a)", bytes, NULL), 1, -2.5, 448, 0x1p-9);
    HOLDS(from((uint8_t[]){127, 130, 0}, "float8_e8m0fnu", 3), 1, 8, 0x1p-127);
    assert_ptr_equal(bale_promote(dtype("float8_e5m2"), dtype("float8_e4m3fn")), BALE_FLOAT32);
    assert_null(bale_dtype_find('f', 1));
}

TEST(halves_and_complex_numbers_compute) {
    bale_array *halves = from((uint16_t[]){0x3C00, 0xC100, 0x7BFF}, "float16", 3);
    HOLDS(halves, 1, -2.5, 65504);
    HOLDS(evaluated("bfloat16(a)", halves, NULL), 1, -2.5, 65536);
    assert_true(value_of("sum(a)", counting(BALE_FLOAT16, SHAPE(100), NULL), NULL) == 4952);
    bale_array *z = from((float[]){3, 4, 0, -1}, "complex64", 2);
    HOLDS(evaluated("abs(a)", z, NULL), 5, 1);
    bale_number product;
    OK(bale_item_at(&product, evaluated("prod(a) + 1j", z, NULL), 0, &error));
    assert_true(product.type == BALE_NUMBER_COMPLEX && product.f == 4 && product.imaginary == -2);
}

TEST(times_keep_their_units_and_nat) {
    bale_array *days = from((int64_t[]){19782, BALE_NAT, -1}, "M8[D]", 3);
    check_strings(evaluated("string(a + timedelta64(36, 'h'))", days, NULL),
                  "2024-03-01T12|NaT|1970-01-01T12|");
    assert_true(value_of("int64(nanmax(a) - nanmin(a))", days, NULL) == 19783);
}

TEST(wide_records_are_stored_whole_and_a_field_is_a_view) {
    struct {
        int32_t id;
        char note[300];
    } items[] = {{7, "b"}, {5, "a"}}, found[2];
    bale_array *records = from(items, "[('id', 'i4'), ('note', 'S300')]", 2), *opened;
    bale_results field;
    OK(bale_call(&field, context, "field",
                 (bale_argument[]){{BALE_ARGUMENT_ARRAY, .array = records},
                                   {BALE_ARGUMENT_TEXT, .text = "id"}},
                 2, &error));
    OK(bale_update(field.arrays[0], "add", evaluated("int32(1)", records, NULL), &error));
    bale_results_release(&field);
    items[0].id++, items[1].id++;
    for (const char *const *path = (const char *[]){"a.b2nd", "a.zarr", "a.npy", NULL}; *path;
         path++) {
        OK(bale_save(evaluated("sort(a)[::-1]", records, NULL), *path, NULL, &error));
        OK(bale_open(&opened, context, *path, NULL, &error));
        OK(bale_read(found, sizeof found, kept(opened), NULL, NULL, &error));
        assert_memory_equal(found, items, sizeof items);
    }
    char text[40];
    bale_format_item(text, sizeof text, bale_dtype_of(records), items, false);
    assert_string_equal(text, "(8, b'b')");
}

static const char cities[] = "OsloSão Paulo北京";
static const int64_t bounds[] = {0, 4, 14, 14, 20};

TEST(strings_of_any_length_are_stored_changed_and_searched) {
    bale_array *names, *opened;
    OK(bale_from_strings(&names, context, cities, bounds, SHAPE(4),
                         &(bale_storage){.path = "a.b2nd"}, &error));
    OK(bale_append(kept(names), evaluated("a[:1] + ', Norway'", names, NULL), 0, &error));
    OK(bale_open(&opened, context, "a.b2nd", NULL, &error));
    check_strings(kept(opened), "Oslo|São Paulo||北京|Oslo, Norway|");
    check_strings(evaluated("unique(astype(a, 'utf16'))", opened, NULL),
                  "|Oslo|Oslo, Norway|São Paulo|北京|");
    HOLDS(evaluated("strings.rfind(a, 'o')", opened, NULL), 3, 8, -1, -1, 7);
    FAILS(bale_read((char[80]){0}, 80, opened, NULL, NULL, &error), BALE_ERROR_TYPE,
          "bale_read_strings");
    FAILS(bale_from_strings(&names, context, cities, (int64_t[]){0, 4, 6}, SHAPE(2), NULL, &error),
          BALE_ERROR_VALUE, "element 1 is not valid UTF-8 at position 1");
}

TEST(a_sort_of_text_goes_beyond_the_budget) {
    use_settings((bale_settings){.memory = 2500000, .l2_cache = 64 << 10});
    bale_array *numbers = counting(BALE_INT32, SHAPE(60000), NULL);
    assert_true(value_of("all(int32(sort(astype(a * 7919 % 60000 + 100000, 'U30'))) == a + 100000)",
                         numbers, NULL) == 1);
}

static bale_status work_on_strings(void) {
    bale_array *names = NULL, *sorted = NULL, *opened = NULL;
    const bale_storage replace = {.overwrite = true, .no_sync = true};
    bale_status status =
        bale_from_strings(&names, context, cities, bounds, SHAPE(2, 2), NULL, &error);
    if (status == BALE_OK)
        status = bale_evaluate(&sorted, context, "sort(a + '!')[:, :1]",
                               &(bale_operand){"a", names}, 1, &error);
    if (status == BALE_OK)
        status = bale_assign(names, (bale_index[]){{BALE_INDEX_ALL}, {BALE_INDEX_RANGE, 1, 2, 1}},
                             2, sorted, &error);
    if (status == BALE_OK)
        status = bale_save(names, "a.zarr", &replace, &error);
    if (status == BALE_OK)
        status = bale_open(&opened, context, "a.zarr", NULL, &error);
    if (status == BALE_OK && meter.allocations_left >= 0) {
        meter.allocations_left = 1 << 30;
        check_strings(opened, "Oslo|Oslo!||!|");
    }
    bale_release(names), bale_release(sorted), bale_release(opened);
    return status;
}

TEST(each_failed_allocation_of_text_is_an_error) {
    bool failed = true;
    for (long allowed = 0; failed; allowed += 3) {
        meter.allocations_left = allowed;
        const bale_status status = work_on_strings();
        failed = meter.allocations_left < 0;
        assert_true(status == BALE_OK || (failed && status == BALE_ERROR_MEMORY));
    }
    meter.allocations_left = -1;
}

RUN_TESTS(CASE(dtypes_are_parsed_described_and_promoted), CASE(floats_of_8_bits_compute),
          CASE(halves_and_complex_numbers_compute), CASE(times_keep_their_units_and_nat),
          CASE(wide_records_are_stored_whole_and_a_field_is_a_view),
          CASE(strings_of_any_length_are_stored_changed_and_searched),
          CASE(a_sort_of_text_goes_beyond_the_budget),
          CASE(each_failed_allocation_of_text_is_an_error))
