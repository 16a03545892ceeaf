/* Selecting by labels, and the times of coordinates. */
#include "support.h"

#define TEXT(key, value)                                                                           \
    { BALE_ARGUMENT_TEXT, key, .text = (value) }
#define NUMBER(key, value)                                                                         \
    { BALE_ARGUMENT_NUMBER, key, .number = bale_float(value) }

static void set_text(bale_array *array, const char *name, const char *json) {
    OK(bale_attribute_set(array, name, BALE_AS_JSON, json, strlen(json), &error));
}

static bale_array *coordinate(const char *formula, int64_t count, const char *units) {
    bale_array *values;
    OK(bale_compute(&values, evaluated(formula, counting(BALE_FLOAT64, SHAPE(count), NULL), NULL),
                    NULL, &error));
    set_text(kept(values), "units", units);
    return values;
}

/* Each 15th day of 2001 up to March 16, on the longitudes 0, 90, 180 and 270. */
static bale_array *field(const char *calendar) {
    bale_array *time = coordinate("15 * a", 6, "\"days since 2001-1-1\""),
               *lon = coordinate("90 * a", 4, "\"degrees_east\""), *t;
    set_text(time, "calendar", calendar);
    OK(bale_with_dims(&t, counting(BALE_INT32, SHAPE(6, 4), NULL), (const char *[]){"time", "lon"},
                      &error));
    OK(bale_with_coordinate(&t, kept(t), "time", time, NULL, &error));
    OK(bale_with_coordinate(&t, kept(t), "lon", lon, NULL, &error));
    return kept(t);
}

TEST(a_partial_date_follows_the_calendar) {
    const bale_argument keys[] = {TEXT("time", "2001-02"), NUMBER("lon", 90)};
    bale_array *part;
    OK(bale_call_method(&part, field("\"standard\""), "sel", keys, 2, &error));
    HOLDS(kept(part), 13);
    OK(bale_call_method(&part, field("\"360_day\""), "sel", keys, 2, &error));
    HOLDS(kept(part), 9, 13);
    HOLDS(evaluated("a.time.dt.day", field("\"noleap\""), NULL), 1, 16, 31, 15, 2, 17);
    HOLDS(evaluated("a.time.dt.day", field("\"all_leap\""), NULL), 1, 16, 31, 15, 1, 16);
}

TEST(a_slice_includes_both_ends) {
    const bale_argument ends[] = {TEXT(NULL, "2001-01-16"), TEXT(NULL, "2001-02"), {0}},
                        keys[] = {{BALE_ARGUMENT_SLICE, "time", .items = ends, .count = 3},
                                  NUMBER("lon", 0)};
    bale_array *part;
    OK(bale_call_method(&part, field("\"julian\""), "sel", keys, 2, &error));
    HOLDS(kept(part), 4, 8, 12);
}

TEST(a_label_that_is_absent_needs_a_method) {
    const bale_argument keys[] = {NUMBER("lon", 140), TEXT("method", "nearest")};
    bale_array *t = field("\"standard\""), *part;
    FAILS(bale_call_method(&part, t, "sel", keys, 1, &error), BALE_ERROR_KEY,
          "140 is not in lon, which runs from 0 to 270");
    OK(bale_call_method(&part, t, "sel", keys, 2, &error));
    HOLDS(kept(part), 2, 6, 10, 14, 18, 22);
}

TEST(a_box_crosses_the_seam) {
    bale_array *box = evaluated("a.isel(time=0).box(lon=(-100, 100))", field("\"noleap\""), NULL),
               *lon;
    HOLDS(box, 3, 0, 1);
    OK(bale_coordinate_get(&lon, box, "lon", BALE_COORDINATE_VALUES, &error));
    HOLDS(kept(lon), -90, 0, 90);
}

TEST(each_allocation_may_fail) {
    static const char *const texts[] = {
        "a.sel(time=slice('2001-01', '2001-02'), lon=[90, 0, 270]).sortby('lon', ascending=False)",
        "a.sortby(a.time.dt.day).sel(time='2001-01').box(lon=(-100, 100)).drop_sel(lon=0)",
        "a.isel(lon=a.time.dt.month).sel(time=a.time > '2001-02-01')",
        "(a.time + (a.time[1] - a.time[0])).dt.floor('7D').dt.strftime('%m')"};
    bale_array *a = field("\"360_day\"");
    for (size_t i = 0; i < COUNT(texts); i++)
        fail_each_allocation(texts[i], a);
}

RUN_TESTS(CASE(a_partial_date_follows_the_calendar), CASE(a_slice_includes_both_ends),
          CASE(a_label_that_is_absent_needs_a_method), CASE(a_box_crosses_the_seam),
          CASE(each_allocation_may_fail))
