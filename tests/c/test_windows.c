/* Weights, windows and interpolation, through expressions. */
#include "support.h"

#include <math.h>

/* Its element (i, j) is 4 * i + j. */
static bale_array *small_globe(void) {
    return evaluated("a.rename(dim_0='lat', dim_1='lon')"
                     ".assign_coords(lat=[60, 0, -60], lon=[0, 90, 180, 270])",
                     counting(BALE_FLOAT32, SHAPE(3, 4), NULL), NULL);
}

TEST(cells_weigh_by_their_area) {
    bale_array *globe = small_globe();
    const double sphere = 4 * M_PI * 6371e3 * 6371e3;
    assert_true(fabs(value_of("a.cell_area().sum()", globe, NULL) / sphere - 1) < 1e-12);
    /* The solid angles of the northern and the middle cells, as CDO has them. */
    const double north = M_PI / 2 - 2 * atan(0.5), middle = 4 * atan(0.5);
    const double mean =
        value_of("a.where(a < 8).weighted(a.cell_area()).mean(['lat', 'lon'])", globe, NULL);
    assert_true(fabs(mean - (1.5 * north + 5.5 * middle) / (north + middle)) < 1e-12);
}

TEST(windows_move_and_group) {
    bale_array *row = evaluated("a[1]", small_globe(), NULL);
    HOLDS(evaluated("a.rolling(lon=2).sum().fillna(-1)", row, NULL), -1, 9, 11, 13);
    HOLDS(evaluated("a.rolling(lon=3, center=True, min_periods=1).max()", row, NULL), 5, 6, 7, 7);
    HOLDS(evaluated("a.coarsen(lon=3, boundary='pad').mean()", row, NULL), 5, 7);
    HOLDS(evaluated("a.coarsen(lon=2).mean().lon", row, NULL), 45, 225);
    HOLDS(evaluated("a.shift(lon=-2).ffill('lon', 1).fillna(0)", row, NULL), 6, 7, 7, 0);
    HOLDS(evaluated("a.shift(lon=2).bfill('lon')", row, NULL), 4, 4, 4, 5);
    HOLDS(evaluated("(a * a * 90).differentiate('lon')", row, NULL), 9, 10, 12, 13);
}

TEST(only_regridding_crosses_the_seam) {
    bale_array *globe = small_globe();
    HOLDS(evaluated("a.interp(lat=30, lon=[45, 315]).fillna(-1)", globe, NULL), 2.5, -1);
    HOLDS(evaluated("a.regrid(lat=[30], lon=[45, 315, -90])", globe, NULL), 2.5, 3.5, 5);
}

TEST(long_windows_and_regridding_keep_to_the_budget) {
    enum { BUDGET = 4 << 20 };
    bale_array *series = evaluated("a.rename(dim_0='time', dim_1='x')",
                                   counting(BALE_FLOAT64, SHAPE(1000, 1500), NULL), NULL);
    use_settings((bale_settings){.memory = BUDGET});
    const long before = meter.bytes;
    meter.peak_bytes = before;
    assert_true(value_of("(a - a.rolling(time=365).mean()).min()", series, NULL) == 182 * 1500);
    assert_true(value_of("a.interp(time=arange(0.5, 999), x=arange(0.5, 1499)).max()", series,
                         NULL) == 998.5 * 1500 + 1498.5);
    assert_true(meter.peak_bytes - before <= BUDGET);
}

TEST(any_allocation_may_fail) {
    static const char *const texts[] = {
        "a.weighted(a.cell_area()).std('lat')",
        "a.rolling(lon=2, lat=2).median().coarsen(lat=2, boundary='pad').max()",
        "a.regrid(45).differentiate('lat', 2).integrate('lon')",
        "a.interp(lat=a.lon.rename(lon='z') / 9, lon=a.lon.rename(lon='z')).bfill('z')"};
    const bale_operand operand = {"a", small_globe()};
    for (size_t i = 0; i < COUNT(texts); i++) {
        bale_status status = BALE_ERROR_MEMORY;
        for (long allowed = 0; status == BALE_ERROR_MEMORY; allowed++) {
            bale_array *result = NULL;
            double values[8];
            meter.allocations_left = allowed;
            status = bale_evaluate(&result, context, texts[i], &operand, 1, &error);
            if (status == BALE_OK)
                status = bale_read(values, sizeof values, result, NULL, NULL, &error);
            meter.allocations_left = -1;
            bale_release(result);
        }
        OK(status);
    }
}

RUN_TESTS(CASE(cells_weigh_by_their_area), CASE(windows_move_and_group),
          CASE(only_regridding_crosses_the_seam),
          CASE(long_windows_and_regridding_keep_to_the_budget), CASE(any_allocation_may_fail))
