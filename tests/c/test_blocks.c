/* Block functions. */
#include "support.h"

static int released;

static void count_release(void *user) { released += user == &released; }

/* weights[0] * left + weights[1] * right, plus an int8 */
static bale_status neighbours(const bale_block_call *block, bale_error *failure) {
    (void)failure;
    const int32_t *x = block->inputs[0].data;
    const double *weights = block->parameters[0].data;
    for (int64_t i = 0; i < block->items; i++)
        ((double *)block->output)[i] = weights[0] * x[i - 1] + weights[1] * x[i + 1] +
                                       *(const int8_t *)block->parameters[1].data;
    return BALE_OK;
}

static bale_status positions(const bale_block_call *block, bale_error *failure) {
    int64_t *out = block->output;
    for (int64_t i = 0; i < block->count[0]; i++)
        for (int64_t j = 0; j < block->count[1]; j++)
            *out++ = (block->start[0] + i) * block->shape[1] + block->start[1] + j;
    if (block->start[0] < 900)
        return BALE_OK;
    snprintf(failure->message, sizeof failure->message, "row %d is too far", (int)block->start[0]);
    return BALE_ERROR_INDEX;
}

static bale_status sum_parameters(const bale_block_call *block, bale_error *failure) {
    (void)failure;
    double sum = 0;
    for (int i = 0; i < block->parameter_count; i++)
        sum += bale_number_value(
            bale_number_load(block->parameters[i].dtype, block->parameters[i].data));
    *(double *)block->output = sum;
    return BALE_OK;
}

static bale_status make_stencil(bale_array **result, bale_array *x, bale_boundary boundary) {
    double weights[] = {100, 10};
    const bale_typed_data parameters[] = {{BALE_FLOAT64, weights, 2},
                                          {BALE_INT8, &(int8_t){-1}, 1}};
    const bale_block_options options = {.dtype = BALE_FLOAT64,
                                        .halo = {{1, 1, boundary}},
                                        .fill = bale_int(7),
                                        .blocks = {1, {3}},
                                        .parameters = parameters,
                                        .parameter_count = 2,
                                        .release = count_release,
                                        .user = &released};
    return bale_map_blocks(result, context, neighbours, &x, 1, &options, &error);
}

TEST(a_halo_follows_its_boundary_rule) {
    static const double ends[][2] = {{9, 229}, {109, 219}, {9, 229}, {309, 199}, {709, 269}};
    bale_array *x = counting(BALE_INT32, SHAPE(4), NULL), *y;
    released = 0;
    for (int rule = BALE_BOUNDARY_REFLECT; rule <= BALE_BOUNDARY_CONSTANT; rule++) {
        OK(make_stencil(&y, x, (bale_boundary)rule));
        assert_int_equal(released, rule);
        HOLDS(y, ends[rule][0], 19, 129, ends[rule][1]);
        bale_release(y);
    }
    OK(make_stencil(&y, counting(BALE_INT32, SHAPE(0), NULL), BALE_BOUNDARY_WRAP));
    bale_release(y);
    assert_int_equal(released, 6);
}

TEST(a_function_without_inputs_generates_and_can_fail) {
    const bale_block_options options = {BALE_INT64, &(bale_extents){2, {1000, 500}},
                                        .blocks = {2, {100, 128}}};
    bale_array *table;
    OK(bale_map_blocks(&table, context, positions, NULL, 0, &options, &error));
    assert_true(value_of("sum(a[:900])", kept(table), NULL) == 450000.0 * 449999 / 2);
    FAILS(bale_item(&(bale_number){0}, evaluated("max(a)", table, NULL), NULL, &error),
          BALE_ERROR_INDEX, "row 900 is too far");
    FAILS(bale_map_blocks(&table, context, positions, NULL, 0, NULL, &error), BALE_ERROR_TYPE,
          "a shape and a dtype");
}

TEST(there_can_be_128_parameters) {
    bale_typed_data parameters[BALE_MAX_BLOCK_PARAMETERS + 1];
    const float half = 0.5F;
    const int16_t three = 3;
    for (size_t i = 0; i < COUNT(parameters); i++)
        parameters[i] = i % 2 ? (bale_typed_data){BALE_FLOAT32, &half, 1}
                              : (bale_typed_data){BALE_INT16, &three, 1};
    bale_block_options options = {BALE_FLOAT64, &(bale_extents){0}, .parameters = parameters,
                                  .parameter_count = 128};
    bale_array *sum;
    OK(bale_map_blocks(&sum, context, sum_parameters, NULL, 0, &options, &error));
    HOLDS(kept(sum), 64 * 3.5);
    options.parameter_count++;
    FAILS(bale_map_blocks(&sum, context, sum_parameters, NULL, 0, &options, &error),
          BALE_ERROR_VALUE, "128 parameters");
}

/* For each two rows, their sum with the rows around them, and how many those are. */
static bale_status sum_rows(const bale_block_call *block, bale_error *failure) {
    (void)failure;
    const int32_t *x = block->inputs[0].data;
    int32_t *out = block->output;
    const int64_t first = -block->halo[0].before, end = block->count[0] + block->halo[0].after;
    out[0] = 0;
    for (int64_t i = first * block->strides[0]; i < end * block->strides[0]; i++)
        out[0] += x[i];
    out[1] = (int32_t)(end - first);
    return block->items == 2 && block->result_start[0] == block->start[0] / 2 ? BALE_OK
                                                                              : BALE_ERROR_VALUE;
}

TEST(a_function_can_change_the_shape_and_have_no_halo_beyond_the_array) {
    bale_block_options options = {.halo = {{1, 1, BALE_BOUNDARY_NONE}},
                                  .blocks = {2, {2, 1}},
                                  .drop_axes = 1 << 1,
                                  .new_axes = 1 << 1,
                                  .result_blocks = &(bale_extents){2, {1, 2}}};
    bale_array *x = counting(BALE_INT32, SHAPE(5, 2), NULL), *y;
    OK(bale_map_blocks(&y, context, sum_rows, &x, 1, &options, &error));
    HOLDS(kept(y), 15, 3, 44, 4, 30, 2);
    options.new_axes = 1 << 2;
    FAILS(bale_map_blocks(&y, context, sum_rows, &x, 1, &options, &error), BALE_ERROR_AXIS,
          "no new axis 2");
}

TEST(any_allocation_may_fail) {
    bale_array *x = counting(BALE_INT32, SHAPE(10), NULL), *y;
    for (long allowed = 0;; allowed++) {
        double values[10];
        released = 0;
        meter.allocations_left = allowed;
        bale_status status = make_stencil(&y, x, BALE_BOUNDARY_WRAP);
        const bool made = status == BALE_OK;
        if (made)
            status = bale_read(values, sizeof values, y, NULL, NULL, &error);
        bale_release(y);
        meter.allocations_left = -1;
        assert_int_equal(released, made);
        if (status == BALE_OK) {
            assert_true(values[0] == 909 && values[9] == 799);
            break;
        }
        assert_int_equal(status, BALE_ERROR_MEMORY);
    }
}

RUN_TESTS(CASE(a_halo_follows_its_boundary_rule),
          CASE(a_function_without_inputs_generates_and_can_fail), CASE(there_can_be_128_parameters),
          CASE(a_function_can_change_the_shape_and_have_no_halo_beyond_the_array),
          CASE(any_allocation_may_fail))
