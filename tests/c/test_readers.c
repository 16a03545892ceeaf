/* What the readers of TIFF files and tables make of stored numbers. */
#include "support.h"

static void write_file(const char *path, const void *data, size_t size) {
    FILE *file = fopen(path, "wb");
    assert_true(file && fwrite(data, 1, size, file) == size && fclose(file) == 0);
}

static void write_text(const char *path, const char *text) { write_file(path, text, strlen(text)); }

/* Pages of 2 by 2 bytes. A tag with text goes to the first. */
static void write_tiff(const char *path, const char *pixels, uint32_t pages, uint32_t tag,
                       const char *text) {
    enum { DIRECTORIES = 64, STEP = 128, TEXT = 512 };
    uint8_t bytes[1024] = {'I', 'I', 42, 0, DIRECTORIES};
    memcpy(bytes + 8, pixels, 4UL * pages);
    snprintf((char *)bytes + TEXT, sizeof bytes - TEXT, "%s", text);
    for (uint32_t page = 0; page < pages; page++) {
        const uint32_t ascii = 2 << 16, number = 4 << 16, start = DIRECTORIES + page * STEP;
        const uint32_t entries[][3] = {{256 | number, 1, 2},
                                       {257 | number, 1, 2},
                                       {258 | number, 1, 8},
                                       {262 | number, 1, 1},
                                       {273 | number, 1, 8 + 4 * page},
                                       {279 | number, 1, 4},
                                       {tag | ascii, (uint32_t)strlen(text) + 1, TEXT}};
        const size_t count = COUNT(entries) - (page > 0);
        const uint32_t next = page + 1 < pages ? start + STEP : 0;
        bytes[start] = (uint8_t)count;
        memcpy(bytes + start + 2, entries, 12 * count);
        memcpy(bytes + start + 2 + 12 * count, &next, 4);
    }
    write_file(path, bytes, sizeof bytes);
}

static void write_examples(void) {
    write_tiff("nodata.tif", "\1\2\3\4\1\2\3\4", 2, 42113, "2.000");
    write_tiff("mask.tif", "\1\2\3\4", 1, 42113, "2.000");
    write_tiff("mask.tif.msk", "\1\1\0\1", 1, 42112,
               "<GDALMetadata><Item name='INTERNAL_MASK_FLAGS_1'>2</Item></GDALMetadata>");
    write_text("mask.tif.aux.xml", "<PAMDataset><PAMRasterBand band='1'><Scale>0.5</Scale>"
                                   "<UnitType>K</UnitType></PAMRasterBand></PAMDataset>");
    write_text("mask.tfw", "2\n0\n0\n-2\n11\n19\n");
    write_tiff("ome.tif", "\1\2\3\4\5\6\7\10", 2, 270,
               "<OME><Image><Pixels DimensionOrder='XYZCT' SizeZ='2' SizeC='1' SizeT='1'>"
               "<TiffData IFD='1'/><TiffData IFD='0' FirstZ='1'/></Pixels></Image></OME>");
}

static bale_array *opened(const char *path, const bale_open_options *options) {
    bale_array *array;
    OK(bale_open(&array, context, path, options, &error));
    return kept(array);
}

#define WITH_NAN_AS_MINUS_ONE(array) evaluated("where(isnan(a), -1, a)", array, NULL)

TEST(nodata_marks_only_the_page_that_has_it) {
    write_examples();
    HOLDS(WITH_NAN_AS_MINUS_ONE(opened("nodata.tif", NULL)), 1, -1, 3, 4, 1, 2, 3, 4);
    HOLDS(opened("nodata.tif", &(bale_open_options){.as_stored = true}), 1, 2, 3, 4, 1, 2, 3, 4);
}

TEST(sidecars_give_a_mask_a_scale_and_a_place) {
    write_examples();
    bale_array *array = opened("mask.tif", NULL);
    HOLDS(WITH_NAN_AS_MINUS_ONE(array), 0.5, 1, -1, 2);
    check_attribute(array, "units", "\"K\"");
    check_attribute(array, "GeoTransform", "[ 10.0, 2.0, 0.0, 20.0, 0.0, -2.0 ]");
}

TEST(ome_planes_come_in_their_order) {
    write_examples();
    bale_array *array = opened("ome.tif", NULL);
    HOLDS(array, 5, 6, 7, 8, 1, 2, 3, 4);
    check_attribute(array, BALE_DIMENSION_NAMES, "[ \"Z\", \"Y\", \"X\" ]");
}

static bale_status read_all(const char *path) {
    bale_array *array;
    double values[8];
    bale_status status = bale_open(&array, context, path, NULL, &error);
    if (status == BALE_OK)
        status = bale_read(values, sizeof values, array, NULL, NULL, &error);
    bale_release(array);
    return status;
}

TEST(each_failed_call_is_an_error_and_no_leak) {
    static const char *const paths[] = {"nodata.tif", "mask.tif", "ome.tif"};
    atomic_long *const counters[] = {&meter.allocations_left, &meter.io_calls_left};
    write_examples();
    for (size_t i = 0; i < 2 * COUNT(paths); i++) {
        for (long call = 0, failed = true; failed; call++) {
            *counters[i % 2] = call;
            const bale_status status = read_all(paths[i / 2]);
            failed = atomic_exchange(counters[i % 2], -1) < 0;
            assert_true(status == BALE_OK ||
                        (failed && status == (i % 2 ? BALE_ERROR_IO : BALE_ERROR_MEMORY)));
            assert_int_equal(meter.open_files, 0);
        }
    }
}

TEST(a_table_rounds_an_integer_only_if_it_is_asked_to) {
    write_text("a.csv", "9007199254740993,0.5\n");
    FAILS(bale_open(&(bale_array *){NULL}, context, "a.csv", NULL, &error), BALE_ERROR_VALUE,
          "would lose digits");
    HOLDS(opened("a.csv", &(bale_open_options){.dtype = BALE_FLOAT64}), 0x1p53, 0.5);
}

RUN_TESTS(CASE(nodata_marks_only_the_page_that_has_it),
          CASE(sidecars_give_a_mask_a_scale_and_a_place), CASE(ome_planes_come_in_their_order),
          CASE(each_failed_call_is_an_error_and_no_leak),
          CASE(a_table_rounds_an_integer_only_if_it_is_asked_to))
