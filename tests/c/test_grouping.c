/* `groupby` and `resample` in expressions. */
#include "support.h"

static void set_text(bale_array *array, const char *name, const char *json) {
    OK(bale_attribute_set(array, name, BALE_AS_JSON, json, strlen(json), &error));
}

/* 0 to 5 on January 1 and 21, February 10, March 2 and 22, and April 11. */
static bale_array *series(void) {
    bale_array *time, *t;
    OK(bale_compute(&time, evaluated("20 * a", counting(BALE_FLOAT64, SHAPE(6), NULL), NULL), NULL,
                    &error));
    set_text(kept(time), "units", "\"days since 2001-1-1\"");
    OK(bale_with_dims(&t, counting(BALE_FLOAT64, SHAPE(6), NULL), (const char *[]){"time"},
                      &error));
    OK(bale_with_coordinate(&t, kept(t), "time", time, NULL, &error));
    return kept(t);
}

TEST(groups_follow_the_dates) {
    HOLDS(evaluated("a.resample(time='MS').mean()", series(), NULL), 0.5, 2, 3.5, 5);
    HOLDS(evaluated("a.resample(time='ME').sum().time.dt.day", series(), NULL), 31, 28, 31, 30);
    HOLDS(evaluated("a.groupby('time.season').sum()", series(), NULL), 3, 12);
    HOLDS(evaluated("a.groupby('time.month') - a.groupby('time.month').mean()", series(), NULL),
          -0.5, 0.5, 0, -0.5, 0.5, 0);
}

TEST(each_allocation_may_fail) {
    static const char *const texts[] = {
        "a.resample(time='10D').first()", "a.groupby(['time.year', 'time.month']).quantile([0, 1])",
        "a.groupby('time.day') - a.isel(time=[0, 1]).groupby('time.day').mean()"};
    bale_array *a = series();
    for (size_t i = 0; i < COUNT(texts); i++)
        fail_each_allocation(texts[i], a);
}

RUN_TESTS(CASE(groups_follow_the_dates), CASE(each_allocation_may_fail))
