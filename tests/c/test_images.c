/* Maps and stacks in TIFF, through the public calls. */
#include "support.h"

static void set(bale_array *array, const char *name, const char *json) {
    OK(bale_attribute_set(array, name, BALE_AS_JSON, json, strlen(json), &error));
}

static bale_array *opened(const char *path) {
    bale_array *array;
    OK(bale_open(&array, context, path, NULL, &error));
    return kept(array);
}

static bale_array *saved(bale_array *array, const char *path, const bale_storage *storage) {
    OK(bale_save(array, path, storage, &error));
    return opened(path);
}

static bale_array *coordinate(bale_array *array, const char *name) {
    bale_array *result;
    OK(bale_coordinate_get(&result, array, name, BALE_COORDINATE_VALUES, &error));
    return kept(result);
}

/* 40 by 50 pixels of 30 m. */
static bale_array *scene(const char *path, const char *system) {
    bale_array *array = counting(BALE_FLOAT32, SHAPE(40, 50), NULL);
    set(array, "_ARRAY_DIMENSIONS", "[\"y\", \"x\"]");
    set(array, "GeoTransform", "[600000, 30, 0, 7200000, 0, -30]");
    set(array, "crs_wkt", system);
    return saved(array, path, NULL);
}

static bale_array *utm(void) { return scene("a.tif", "\"EPSG:32621\""); }

TEST(a_map_has_the_centres_of_its_pixels) {
    bale_array *corner = evaluated("a[:2, 1:4]", utm(), NULL);
    HOLDS(coordinate(corner, "y"), 7199985, 7199955);
    HOLDS(coordinate(corner, "x"), 600045, 600075, 600105);
    check_attribute(coordinate(corner, "spatial_ref"), "grid_mapping_name",
                    "\"transverse_mercator\"");
}

TEST(a_result_keeps_its_place_through_other_formats) {
    bale_array *part = saved(evaluated("a[11:9:-1, 5:7] * 2", utm(), NULL), "b.bale", NULL);
    bale_array *map = saved(saved(part, "c.zarr", NULL), "d.tif", NULL);
    HOLDS(map, 1010, 1012, 1110, 1112);
    HOLDS(coordinate(map, "y"), 7199685, 7199655);
    HOLDS(coordinate(map, "x"), 600165, 600195);
    check_attribute(map, "epsg", "32621");
}

TEST(another_projection_is_refused) {
    bale_array *both[] = {utm(), scene("b.tif", "\"EPSG:32622\"")}, *result;
    FAILS(bale_apply(&result, "add", both, 2, &error), BALE_ERROR_VALUE, "UTM zone 22N");
}

TEST(a_stack_keeps_the_size_of_its_pixels) {
    bale_array *stack = counting(BALE_UINT16, SHAPE(3, 4, 5), NULL);
    set(stack, "_ARRAY_DIMENSIONS", "[\"Z\", \"Y\", \"X\"]");
    set(stack, "PhysicalSizeX", "0.25");
    set(stack, "PhysicalSizeZ", "2");
    stack = saved(evaluated("a[:, :, ::2]", saved(stack, "a.tif", NULL), NULL), "b.tif", NULL);
    HOLDS(coordinate(stack, "X"), 0, 0.5, 1);
    HOLDS(coordinate(stack, "Z"), 0, 2, 4);
}

/* It has two overviews. */
static void fail_each(atomic_long *calls_left) {
    bale_array *map = evaluated("a + 1", utm(), NULL);
    const bale_storage storage = {.chunks = {2, {16, 16}}, .no_sync = true};
    for (long calls = 0, failed = true; failed; calls += 1 + calls / 100) {
        *calls_left = calls;
        const bale_status status = bale_save(map, "b.tif", &storage, &error);
        failed = atomic_exchange(calls_left, -1) < 0;
        assert_true(failed || status == BALE_OK);
        assert_in_range(files_in_folder(), status == BALE_OK ? 2 : 1, 2);
        if (files_in_folder() == 1)
            continue;
        bale_array *whole = opened("b.tif");
        assert_true(value_of("all(a == b)", whole, map) == 1);
        check_attribute(whole, "epsg", "32621");
        OK(bale_remove(context, "b.tif", &error));
    }
}

TEST(a_failed_allocation_leaves_a_whole_map_or_none) { fail_each(&meter.allocations_left); }
TEST(a_failed_call_of_io_leaves_a_whole_map_or_none) { fail_each(&meter.io_calls_left); }

RUN_TESTS(CASE(a_map_has_the_centres_of_its_pixels),
          CASE(a_result_keeps_its_place_through_other_formats), CASE(another_projection_is_refused),
          CASE(a_stack_keeps_the_size_of_its_pixels),
          CASE(a_failed_allocation_leaves_a_whole_map_or_none),
          CASE(a_failed_call_of_io_leaves_a_whole_map_or_none))
