/* The files of a pattern as one dataset, and tables with dates. */
#include "support.h"

static void write_text(const char *path, const char *text) {
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    fputs(text, file);
    fclose(file);
}

static void write_years(void) {
    write_text("a.csv", "day,site,rain\n13.01.2002,Kiel,3\n");
    write_text("b.csv", "day,site,rain\n2001-01-01,Bonn,1.5\n2001-01-02,Ulm,2\n");
}

static bale_array *member(bale_group *group, const char *name) {
    bale_array *array;
    OK(bale_group_get(&array, NULL, group, name, &error));
    return kept(array);
}

TEST(pattern_is_ordered_by_time) {
    bale_group *group;
    bale_array *array;
    write_years();
    OK(bale_open_any(NULL, &group, context, "*.csv", NULL, &error));
    HOLDS(member(group, "table"), 1.5, 2, 3);
    HOLDS(evaluated("a.astype('int64') // 86400", member(group, "day"), NULL), 11323, 11324, 11700);
    bale_group_release(group);
    OK(bale_open_many(&array, context, (const char *[]){"a.csv", "b.csv"}, 2, NULL, NULL, &error));
    HOLDS(kept(array), 3, 1.5, 2);
    write_text("c.csv", "day,site,rain\n2001-01-02,Ulm,2\n");
    FAILS(bale_open_any(NULL, &group, context, "*.csv", NULL, &error), BALE_ERROR_VALUE,
          "overlaps");
}

TEST(options_settle_a_table) {
    bale_array *array;
    bale_table_options table = {0};
    const bale_open_options options = {.table = &table};
    write_text("a.csv", "day,id,x\n3/4/2001,7,1\n");
    FAILS(bale_open(&array, context, "a.csv", &options, &error), BALE_ERROR_VALUE, "ambiguous");
    table = (bale_table_options){.index_col = "day,id", .date_order = BALE_DATE_DMY};
    OK(bale_open(&array, context, "a.csv", &options, &error));
    OK(bale_save(kept(array), "b.csv", NULL, &error));
    char text[100] = "";
    FILE *file = fopen("b.csv", "r");
    assert_true(fread(text, 1, sizeof text - 1, file) > 0);
    fclose(file);
    assert_string_equal(text, "day,id,x\n2001-04-03,7,1\n");
}

TEST(any_allocation_may_fail) {
    write_years();
    for (long left = 0, failed = 1; failed; left++) {
        bale_array *array = NULL;
        bale_group *group = NULL;
        meter.allocations_left = left;
        bale_status status = bale_open_any(NULL, &group, context, "*.csv", NULL, &error);
        if (status == BALE_OK)
            status =
                bale_open_many(&array, context, (const char *[]){"*.csv"}, 1, NULL, NULL, &error);
        failed = meter.allocations_left < 0;
        meter.allocations_left = -1;
        if (status == BALE_OK)
            HOLDS(array, 1.5, 2, 3);
        else if (status != BALE_ERROR_MEMORY)
            fail_msg("%s", error.message);
        bale_release(array);
        bale_group_release(group);
    }
}

RUN_TESTS(CASE(pattern_is_ordered_by_time), CASE(options_settle_a_table),
          CASE(any_allocation_may_fail))
