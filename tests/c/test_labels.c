/* Dimension names and coordinates, through the public calls. */
#include "support.h"

#include <math.h>

#define ALL ((bale_index){BALE_INDEX_ALL})
#define AT(i) ((bale_index){BALE_INDEX_AT, i})
#define RANGE(start, stop, step) ((bale_index){BALE_INDEX_RANGE, start, stop, step})
#define SLICED(array, ...)                                                                         \
    sliced(array, (bale_index[]){__VA_ARGS__}, (int)COUNT(((bale_index[]){__VA_ARGS__})))
#define LIST(...) list((double[]){__VA_ARGS__}, (int64_t)COUNT(((double[]){__VA_ARGS__})))

static bale_array *list(const double *values, int64_t count) {
    bale_array *array;
    OK(bale_from_buffer(&array, context, values, (size_t)count * sizeof *values, BALE_FLOAT64, 1,
                        &count, NULL, &error));
    return kept(array);
}

static bale_array *with_text(bale_array *array, const char *name, const char *json) {
    OK(bale_attribute_set(array, name, BALE_AS_JSON, json, strlen(json), &error));
    return array;
}

static bale_array *with(bale_array *array, const char *name, bale_array *values) {
    bale_array *result;
    OK(bale_with_coordinate(&result, array, name, values, NULL, &error));
    return kept(result);
}

/* (time, lat, lon) of 4 x 3 x 2, in kelvin. */
static bale_array *field(void) {
    bale_array *array = counting(BALE_FLOAT64, SHAPE(4, 3, 2), NULL);
    with_text(array, "units", "\"K\"");
    with_text(array, "long_name", "\"warmth\"");
    with_text(array, "actual_range", "[0, 23]");
    OK(bale_with_dims(&array, array, (const char *[]){"time", "lat", "lon"}, &error));
    array = with(kept(array), "time",
                 with_text(LIST(0, 1, 2, 3), "units", "\"days since 2000-01-01\""));
    return with(with(array, "lat", LIST(10, 0, -10)), "lon", LIST(0.1, 0.2));
}

static bale_array *sliced(bale_array *array, const bale_index *key, int count) {
    bale_array *result;
    OK(bale_slice(&result, array, key, count, &error));
    return kept(result);
}

static bale_status try_apply(bale_array **result, const char *name, bale_array *a, bale_array *b) {
    return bale_apply(result, name, (bale_array *[]){a, b}, 2, &error);
}

static bale_array *applied(const char *name, bale_array *a, bale_array *b) {
    bale_array *result;
    OK(try_apply(&result, name, a, b));
    return kept(result);
}

static bale_array *coordinate(bale_array *array, const char *name) {
    bale_array *result;
    OK(bale_coordinate_get(&result, array, name, BALE_COORDINATE_NUMBERS, &error));
    return kept(result);
}

static void check_names(bale_bytes *names, const char *expected) {
    for (size_t i = 0; i < names->size; i++)
        if (!((char *)names->data)[i])
            ((char *)names->data)[i] = ',';
    assert_string_equal(names->data, expected);
    bale_bytes_release(names);
}

/* Each name is followed by a comma. */
static void check_labels(bale_array *array, const char *dims, const char *coordinates) {
    bale_bytes names;
    OK(bale_dims(&names, array, &error));
    check_names(&names, dims);
    OK(bale_coordinate_list(&(int64_t){0}, &names, array, &error));
    check_names(&names, coordinates);
}

static bool has(bale_array *array, const char *name) {
    bool exists;
    OK(bale_attribute_exists(&exists, array, name, &error));
    return exists;
}

TEST(views_take_their_part_of_each_coordinate) {
    bale_array *t = field(), *part = SLICED(t, AT(2), RANGE(BALE_OMITTED, BALE_OMITTED, -2)), *view;
    check_labels(part, "lat,lon,", "time,lat,lon,");
    HOLDS(coordinate(part, "time"), 2);
    HOLDS(coordinate(part, "lat"), -10, 10);
    assert_true(has(part, "long_name") && !has(part, "actual_range"));
    OK(bale_transpose(&view, t, NULL, &error));
    check_labels(kept(view), "lon,lat,time,", "time,lat,lon,");
    assert_true(has(view, "actual_range"));
    OK(bale_reshape(&view, t, SHAPE(12, 2), &error));
    check_labels(kept(view), ",,", "");
}

TEST(results_keep_only_true_attributes) {
    bale_array *t = field(), *mean, *number;
    OK(bale_reduce(&mean, "mean", t, &(bale_reduce_options){.axes = &(int){0}, .axis_count = 1},
                   &error));
    check_labels(kept(mean), "lat,lon,", "lat,lon,");
    check_attribute(mean, "cell_methods", "\"time: mean\"");
    bale_array *anomaly = applied("subtract", t, mean);
    check_labels(anomaly, "time,lat,lon,", "time,lat,lon,");
    assert_true(has(anomaly, "units") && !has(anomaly, "long_name"));
    OK(bale_scalar(&number, context, NULL, bale_float(273.15), &error));
    assert_false(has(applied("subtract", t, kept(number)), "units"));
    assert_false(has(applied("multiply", t, t), "units"));
    assert_true(has(applied("maximum", t, number), "long_name"));
}

TEST(other_grids_are_refused) {
    bale_array *t = field(), *result, *single;
    FAILS(try_apply(&result, "add", t, with(t, "lat", LIST(-10, 0, 10))), BALE_ERROR_VALUE,
          "sortby('lat')");
    FAILS(try_apply(&result, "add", t, with(t, "lon", LIST(0.1, 0.21))), BALE_ERROR_VALUE,
          "regrid");
    OK(bale_astype(&single, coordinate(t, "lon"), BALE_FLOAT32, &error));
    check_labels(applied("add", t, with(t, "lon", kept(single))), "time,lat,lon,", "time,lat,lon,");
    OK(bale_without_labels(&result, with(t, "lat", LIST(-10, 0, 10)), &error));
    HOLDS(coordinate(applied("add", t, kept(result)), "lat"), 10, 0, -10);
}

TEST(a_stencil_loses_its_coordinate_for_good) {
    bale_array *t = field();
    bale_array *two =
        applied("add", SLICED(t, ALL, RANGE(2, 3, 1)), SLICED(t, ALL, RANGE(1, 2, 1)));
    check_labels(applied("add", two, SLICED(t, ALL, RANGE(0, 1, 1))), "time,lat,lon,", "time,lon,");
}

TEST(a_change_of_shape_drops_that_coordinate_in_its_commit) {
    bale_array *t;
    OK(bale_compute(&t, field(), NULL, &error));
    bale_array *view = SLICED(kept(t), RANGE(0, 2, 1));
    OK(bale_begin(t, &error));
    OK(bale_delete(t, 0, 1, 0, &error));
    bale_rollback(t);
    check_labels(view, "time,lat,lon,", "time,lat,lon,");
    OK(bale_delete(t, 0, 1, 0, &error));
    OK(bale_append(t, counting(BALE_FLOAT64, SHAPE(3, 2), NULL), 0, &error));
    check_labels(t, "time,lat,lon,", "lat,lon,");
    check_labels(view, "time,lat,lon,", "lat,lon,");
    with_text(t, BALE_DIMENSION_NAMES, "[\"step\", \"y\", \"lon\"]");
    check_labels(view, "step,y,lon,", "lon,");
}

TEST(bad_labels_are_refused) {
    bale_array *t = field(), *result;
    FAILS(bale_with_dims(&result, t, (const char *[]){"a", "b", "a"}, &error), BALE_ERROR_VALUE,
          "two axes");
    FAILS(bale_with_coordinate(&result, t, "lat", LIST(1, 2), NULL, &error), BALE_ERROR_VALUE,
          "2 values along 'lat'");
    FAILS(bale_with_coordinate(&result, t, "level", LIST(1, 2), NULL, &error), BALE_ERROR_VALUE,
          "time, lat, lon");
    FAILS(bale_with_coordinate(&result, t, "lon", LIST(1, 2), LIST(1, 2), &error), BALE_ERROR_VALUE,
          "one more axis");
    FAILS(bale_coordinate_get(&result, t, "x", BALE_COORDINATE_VALUES, &error), BALE_ERROR_KEY,
          "time, lat, lon");
}

TEST(bounds_follow_their_coordinate_under_a_new_name) {
    bale_array *t = field(), *result;
    OK(bale_with_coordinate(&t, t, "lat", coordinate(t, "lat"),
                            counting(BALE_FLOAT64, SHAPE(3, 2), NULL), &error));
    OK(bale_with_dims(&t, kept(t), (const char *[]){NULL, "y", "lon"}, &error));
    check_labels(kept(t), ",y,lon,", "y,lon,");
    OK(bale_coordinate_get(&result, SLICED(t, ALL, RANGE(1, 3, 1)), "y", BALE_COORDINATE_BOUNDS,
                           &error));
    HOLDS(kept(result), 2, 3, 4, 5);
}

TEST(the_same_times_in_other_units_stay) {
    bale_array *t = field();
    bale_array *hours = with_text(LIST(24, 48, 72, 96), "units", "\"hours since 1999-12-31\"");
    check_labels(applied("add", t, with(t, "time", hours)), "time,lat,lon,", "time,lat,lon,");
    with_text(hours, "calendar", "\"noleap\"");
    check_labels(applied("add", t, with(t, "time", hours)), "time,lat,lon,", "lat,lon,");
}

TEST(coordinates_are_described_with_dates_as_dates) {
    bale_array *time = with_text(LIST(59.5, 0, 1), "units", "\"days since 2001-01-01\"");
    bale_quantity quantity;
    bale_bytes texts;
    OK(bale_quantity_of(&quantity, with_text(time, "calendar", "\"360_day\""), &error));
    assert_string_equal(quantity.role, "time");
    assert_string_equal(quantity.calendar, "360_day");
    OK(bale_label_texts(&texts, time, &error));
    check_names(&texts, "2001-02-30T12:00,2001-01-01,2001-01-02,");
    OK(bale_label_range(&texts, time, &error));
    check_names(&texts, "2001-02-30T12:00,2001-01-01,");
    OK(bale_quantity_of(&quantity, field(), &error));
    assert_string_equal(quantity.title, "warmth");
    assert_string_equal(quantity.units, "K");
    OK(bale_quantity_of(&quantity, with_text(LIST(850), "units", "\"hPa\""), &error));
    assert_true(quantity.downward && !quantity.calendar);
}

TEST(any_allocation_may_fail) {
    bale_array *t = field(), *other = with(t, "lon", LIST(0.1, 0.2)), *index;
    OK(bale_astype(&index, LIST(2, 0, 1), BALE_INT64, &error));
    const bale_index key[] = {AT(1), {BALE_INDEX_ARRAY, .array = kept(index)}};
    bale_status status = BALE_ERROR_MEMORY;
    for (long allowed = 0; status == BALE_ERROR_MEMORY; allowed++) {
        bale_array *made[5] = {NULL};
        meter.allocations_left = allowed;
        status = try_apply(&made[0], "add", t, other);
        status = status ? status : bale_slice(&made[1], made[0], key, 2, &error);
        status = status
                     ? status
                     : bale_concatenate(&made[2], (bale_array *[]){made[1], made[1]}, 2, 0, &error);
        status = status ? status
                        : bale_reduce(&made[3], "sum", made[2],
                                      &(bale_reduce_options){.axes = &(int){1}, .axis_count = 1},
                                      &error);
        status = status ? status : bale_compute(&made[4], made[3], NULL, &error);
        meter.allocations_left = -1;
        if (status == BALE_OK)
            HOLDS(coordinate(made[4], "lat"), -10, 10, 0, -10, 10, 0);
        for (size_t i = 0; i < COUNT(made); i++)
            bale_release(made[i]);
    }
    assert_int_equal(status, BALE_OK);
}

RUN_TESTS(CASE(views_take_their_part_of_each_coordinate), CASE(results_keep_only_true_attributes),
          CASE(other_grids_are_refused), CASE(a_stencil_loses_its_coordinate_for_good),
          CASE(a_change_of_shape_drops_that_coordinate_in_its_commit), CASE(bad_labels_are_refused),
          CASE(bounds_follow_their_coordinate_under_a_new_name),
          CASE(the_same_times_in_other_units_stay),
          CASE(coordinates_are_described_with_dates_as_dates), CASE(any_allocation_may_fail))
