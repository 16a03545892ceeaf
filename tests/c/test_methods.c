/* xarray's methods, statements and datasets, through the public calls. */
#include "support.h"

#define TEXT(name, value)                                                                          \
    { BALE_ARGUMENT_TEXT, name, .text = (value) }

static bale_array *sample(void) {
    return evaluated(
        "xr.DataArray([[1, nan, 3], [5, 6, 7]], {'time': [0, 1], 'lat': [10, 0, -10]}, name='t')",
        counting(BALE_INT8, SHAPE(1), NULL), NULL);
}

static bale_array *member(bale_group *group, const char *name) {
    bale_array *array;
    OK(bale_group_get(&array, NULL, group, name, &error));
    return kept(array);
}

static bale_status bind(bale_array **array, bale_group **group, const char *text,
                        const bale_operands *operands) {
    bale_expression *expression;
    bale_status status = bale_prepare(&expression, context, text, &error);
    if (status == BALE_OK)
        status = bale_bind_any(array, group, expression, operands, &error);
    bale_expression_release(expression);
    return status;
}

/* `t` lies along time and lat, and `h` along lat. */
static bale_group *dataset(void) {
    bale_group *group;
    bale_array *t = sample();
    OK(bale_group_new(&group, context, &error));
    OK(bale_group_add(group, "t", t, &error));
    OK(bale_group_add(group, "h", evaluated("a.lat * 2", t, NULL), &error));
    return group;
}

TEST(a_method_takes_dimensions_by_name) {
    bale_array *result, *t = sample();
    OK(bale_call_method(&result, t, "mean", (bale_argument[]){TEXT("dim", "time")}, 1, &error));
    HOLDS(kept(result), 3, 6, 5);
    FAILS(bale_call_method(&result, t, "mean", (bale_argument[]){TEXT(NULL, "lon")}, 1, &error),
          BALE_ERROR_VALUE, "'lon'");
    FAILS(bale_call_method(&result, t, "meen", NULL, 0, &error), BALE_ERROR_VALUE, "try 'mean'");
}

TEST(a_call_on_a_file_is_serialized_with_its_dict_and_ellipsis) {
    bale_array *opened, *renamed, *moved, *back, *lat;
    bale_bytes bytes;
    OK(bale_save(sample(), "t.bale", NULL, &error));
    OK(bale_open(&opened, context, "t.bale", NULL, &error));
    const bale_argument names = {BALE_ARGUMENT_DICT, .items = (bale_argument[]){TEXT("lat", "y")},
                                 .count = 1};
    OK(bale_call_method(&renamed, kept(opened), "rename", &names, 1, &error));
    OK(bale_call_method(&moved, kept(renamed), "transpose",
                        (bale_argument[]){TEXT(NULL, "y"), {BALE_ARGUMENT_ELLIPSIS}}, 2, &error));
    OK(bale_serialize(&bytes, kept(moved), NULL, &error));
    OK(bale_deserialize(&back, context, bytes.data, bytes.size, NULL, &error));
    bale_bytes_release(&bytes);
    HOLDS(evaluated("a.fillna(0)", kept(back), NULL), 1, 5, 0, 6, 3, 7);
    OK(bale_coordinate_get(&lat, back, "y", BALE_COORDINATE_VALUES, &error));
    HOLDS(kept(lat), 10, 0, -10);
}

TEST(statements_give_a_group) {
    const bale_operands operands = {&(bale_operand){"t", sample()}, 1};
    const char *text = "_x = t * 2; low = _x.min('lat')\nhigh = _x.max('lat')";
    bale_array *array;
    bale_group *group;
    bool has;
    OK(bind(&array, &group, text, &operands));
    assert_null(array);
    HOLDS(member(group, "low"), 2, 10);
    HOLDS(member(group, "high"), 6, 14);
    OK(bale_group_contains(&has, group, "_x", &error));
    assert_false(has);
    bale_group_release(group);
    FAILS(bind(&array, NULL, text, &operands), BALE_ERROR_VALUE, "several results");
    FAILS(bind(&array, &group, "_x = t", &operands), BALE_ERROR_VALUE, "no result");
}

TEST(a_method_of_a_dataset_takes_each_variable) {
    const bale_dataset_operand ds = {"ds", dataset()};
    const bale_operands operands = {.datasets = &ds, .dataset_count = 1};
    bale_array *array;
    bale_group *group;
    OK(bind(&array, &group, "ds.mean('time') + 1", &operands));
    HOLDS(member(group, "t"), 4, 7, 6);
    HOLDS(member(group, "h"), 21, 1, -19);
    bale_group_release(group);
    OK(bind(&array, &group, "(ds.t * ds['h']).sum('lat')", &operands));
    HOLDS(kept(array), -40, -40);
    FAILS(bind(&array, &group, "ds.u", &operands), BALE_ERROR_KEY, "its variables are");
    bale_group_release(ds.group);
}

TEST(any_allocation_may_fail) {
    const bale_dataset_operand ds = {"ds", dataset()};
    const char *text =
        "a = ds.where(ds.lat > -5, drop=True).quantile([0, 1], 'lat').assign_attrs(n=[1, 2])\n"
        "_t = ds.t.rename({'lat': 'y'}).expand_dims(z=[1]).squeeze().fillna(0)\n"
        "b = xr.concat([_t, _t.T], 'run').idxmax('y'); c = _t.dot(_t.y).assign_coords(k=1)";
    bale_status status = BALE_ERROR_MEMORY;
    for (long allowed = 0; status == BALE_ERROR_MEMORY; allowed++) {
        bale_array *array;
        bale_group *group = NULL;
        meter.allocations_left = allowed;
        status = bind(&array, &group, text, &(bale_operands){.datasets = &ds, .dataset_count = 1});
        meter.allocations_left = -1;
        if (status == BALE_OK)
            HOLDS(member(group, "c"), -20, -20);
        bale_group_release(group);
    }
    OK(status);
    bale_group_release(ds.group);
}

RUN_TESTS(CASE(a_method_takes_dimensions_by_name),
          CASE(a_call_on_a_file_is_serialized_with_its_dict_and_ellipsis),
          CASE(statements_give_a_group), CASE(a_method_of_a_dataset_takes_each_variable),
          CASE(any_allocation_may_fail))
