/* OME-Zarr and OME-TIFF, through the public calls. */
#include "support.h"

static void set(bale_array *array, const char *name, const char *json) {
    OK(bale_attribute_set(array, name, BALE_AS_JSON, json, strlen(json), &error));
}

static bale_array *opened(const char *path) {
    bale_array *array;
    OK(bale_open(&array, context, path, NULL, &error));
    return kept(array);
}

static bale_array *coordinate(bale_array *array, const char *name) {
    bale_array *result;
    OK(bale_coordinate_get(&result, array, name, BALE_COORDINATE_VALUES, &error));
    return kept(result);
}

/* Two channels of 3 by 3 pixels of half a micrometre. */
static bale_array *scan(void) {
    bale_array *array = counting(BALE_UINT16, SHAPE(2, 3, 3), NULL);
    set(array, "_ARRAY_DIMENSIONS", "[\"C\", \"Y\", \"X\"]");
    set(array, "PhysicalSizeX", "0.5");
    set(array, "PhysicalSizeY", "0.5");
    set(array, "ChannelNames", "[\"DAPI\", \"GFP\"]");
    OK(bale_save(array, "scan.ome.tif", NULL, &error));
    return opened("scan.ome.tif");
}

TEST(a_pyramid_has_rounded_means_at_their_places) {
    bale_array *source = scan();
    for (int format = 2; format <= 3; format++) {
        const bale_storage storage = {
            .overwrite = true, .no_sync = true, .zarr_format = format, .levels = 3};
        OK(bale_save(source, "a.ome.zarr", &storage, &error));
        bale_array *finest = opened("a.ome.zarr"), *half = opened("a.ome.zarr::1");
        assert_true(value_of("sum(a)", finest, NULL) == 153);
        HOLDS(coordinate(finest, "x"), 0, 0.5, 1);
        HOLDS(half, 2, 4, 6, 8, 11, 12, 16, 17);
        HOLDS(coordinate(half, "y"), 0.25, 1.25);
        check_attribute(coordinate(half, "y"), "units", "\"µm\"");
        HOLDS(evaluated("a == 'GFP'", coordinate(half, "c"), NULL), 0, 1);
        HOLDS(opened("a.ome.zarr/2"), 5, 14);
    }
}

TEST(a_label_image_takes_after_its_image) {
    OK(bale_save(scan(), "a.ome.zarr", &(bale_storage){.no_sync = true, .levels = 2}, &error));
    OK(bale_save(counting(BALE_UINT8, SHAPE(3, 3), NULL), "a.ome.zarr/labels/cells",
                 &(bale_storage){.no_sync = true}, &error));
    bale_array *half = opened("a.ome.zarr::labels/cells/1");
    HOLDS(half, 0, 2, 6, 8);
    HOLDS(coordinate(half, "x"), 0, 1);
    FAILS(bale_save(counting(BALE_FLOAT32, SHAPE(3, 3), NULL), "a.ome.zarr/labels/b", NULL, &error),
          BALE_ERROR_TYPE, "has integers");
}

static bale_status copy_block(const bale_block_call *block, bale_error *failure) {
    (void)failure;
    memcpy(block->output, block->inputs[0].data, (size_t)block->items * sizeof(uint16_t));
    return BALE_OK;
}

static bale_status measure_zoomed(bale_array **result, bale_array *source) {
    bale_array *copy;
    bale_status status = bale_map_blocks(&copy, context, copy_block, &source, 1, NULL, &error);
    if (status != BALE_OK)
        return status;
    status =
        bale_evaluate(result, context,
                      "groupby(ndimage.zoom(a, (1, 1, 1.7), order=0), a[:, :, 0] // 9 * 5, 'max')",
                      &(bale_operand){"a", copy}, 1, &error);
    bale_release(copy);
    return status;
}

TEST(coordinates_follow_blocks_zooms_and_groups_whatever_allocation_fails) {
    bale_array *source = scan(), *result = NULL;
    for (long allowed = 0;; allowed++) {
        meter.allocations_left = allowed;
        const bale_status status = measure_zoomed(&result, source);
        meter.allocations_left = -1;
        if (status == BALE_OK)
            break;
        assert_int_equal(status, BALE_ERROR_MEMORY);
    }
    HOLDS(coordinate(kept(result), "X"), 0, 0.25, 0.5, 0.75, 1);
    HOLDS(coordinate(result, "group"), 0, 5);
}

TEST(a_failed_allocation_leaves_nothing) {
    bale_array *source = scan();
    for (long allowed = 0;; allowed++) {
        meter.allocations_left = allowed;
        const bale_status status =
            bale_save(source, "a.ome.zarr", &(bale_storage){.no_sync = true, .levels = 2}, &error);
        meter.allocations_left = -1;
        if (status == BALE_OK)
            break;
        assert_int_equal(status, BALE_ERROR_MEMORY);
        assert_int_equal(files_in_folder(), 1);
    }
    HOLDS(opened("a.ome.zarr::1"), 2, 4, 6, 8, 11, 12, 16, 17);
}

/* A big-endian file of one row of two pixels, whose description may promise more. */
static bale_array *tiff_of(int bits, const char *pixels, const char *description) {
    const size_t size = strlen(description) + 1;
    const uint32_t tags[][4] = {{256, 4, 1, 2},
                                {257, 4, 1, 1},
                                {258, 4, 1, (uint32_t)bits},
                                {262, 4, 1, 1},
                                {270, 2, (uint32_t)size, 114},
                                {273, 4, 1, 98},
                                {279, 4, 1, 16}};
    uint8_t bytes[114] = {'M', 'M', 0, 42, 0, 0, 0, 8, 0, COUNT(tags)}, *next = bytes + 10;
    for (size_t i = 0; i < 4 * COUNT(tags); i++)
        for (int shift = i % 4 < 2 ? 8 : 24; shift >= 0; shift -= 8)
            *next++ = (uint8_t)(tags[i / 4][i % 4] >> shift);
    for (size_t i = 0; pixels[i]; i++)
        bytes[98 + i] = (uint8_t)pixels[i];
    char path[16];
    snprintf(path, sizeof path, "%d.tif", bits);
    FILE *file = fopen(path, "wb");
    assert_true(fwrite(bytes, sizeof bytes, 1, file) && fwrite(description, size, 1, file));
    fclose(file);
    return opened(path);
}

TEST(a_tiff_has_any_depth_and_may_be_cut_from_a_stack) {
    HOLDS(tiff_of(2, "\x70", "plain"), 1, 3);
    HOLDS(tiff_of(12, "\x12\x34\x56", "ImageJ=1\nimages=9\nslices=9\n"), 0x123, 0x456);
    bale_array *page = tiff_of(24, "\x01\x02\x03\x04\x05\x06",
                               "<OME><Image><Pixels DimensionOrder='XYZCT' SizeZ='9' SizeC='1' "
                               "SizeT='1' PhysicalSizeX='3'><TiffData/></Pixels></Image></OME>");
    HOLDS(page, 0x010203, 0x040506);
    HOLDS(coordinate(page, "X"), 0, 3);
}

RUN_TESTS(CASE(a_pyramid_has_rounded_means_at_their_places),
          CASE(a_label_image_takes_after_its_image), CASE(a_failed_allocation_leaves_nothing),
          CASE(coordinates_follow_blocks_zooms_and_groups_whatever_allocation_fails),
          CASE(a_tiff_has_any_depth_and_may_be_cut_from_a_stack))
