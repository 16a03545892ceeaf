#include "support.h"

TEST(one_element_of_a_join_takes_no_memory_for_the_other_parts) {
    enum { PARTS = 2000 };
    bale_array *a = counting(BALE_INT32, SHAPE(3), NULL);
    bale_argument *parts = calloc(PARTS, sizeof *parts);
    bale_array *doubled = evaluated("a * 2", a, NULL);
    for (int i = 0; i < PARTS; i++)
        parts[i] = (bale_argument){BALE_ARGUMENT_ARRAY, .array = i % 2 ? doubled : a};
    const bale_argument list = {BALE_ARGUMENT_LIST, .items = parts, .count = PARTS};
    bale_results joined;
    OK(bale_call(&joined, context, "concatenate", &list, 1, &error));
    free(parts);
    const long before = meter.bytes;
    meter.peak_bytes = before;
    HOLDS(evaluated("a[3001:3007]", *joined.arrays, NULL), 1, 2, 0, 2, 4, 0);
    assert_in_range(meter.peak_bytes - before, 0, 100000);
    bale_results_release(&joined);
}

TEST(more_bins_than_the_budget_holds_are_counted) {
    use_settings((bale_settings){.memory = 3 << 20});
    bale_array *a = evaluated("a % 4 * 500000", counting(BALE_INT64, SHAPE(10), NULL), NULL);
    HOLDS(evaluated("bincount(a)[::250000]", a, NULL), 3, 0, 3, 0, 2, 0, 2);
    HOLDS(evaluated("bincount(a, a / 500000)[::500000]", a, NULL), 0, 3, 4, 6);
}

RUN_TESTS(CASE(one_element_of_a_join_takes_no_memory_for_the_other_parts),
          CASE(more_bins_than_the_budget_holds_are_counted))
