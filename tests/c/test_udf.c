/* Scalar functions, their libraries, and the compiler. */
#include "support.h"

#include <stdlib.h>

static int released;

static void count_release(void *user) { released += user == &released; }

static double scale(double x, int32_t power) { return x * (1 << power); }
static float halve(float x) { return x / 2; }

static bale_status invert(void *user, void *out, const void *const *arguments, int64_t count,
                          bale_error *failure) {
    (void)user;
    for (int64_t i = 0; i < count; i++) {
        const int64_t x = ((const int64_t *)arguments[0])[i];
        if (x == 0) {
            snprintf(failure->message, sizeof failure->message, "zero has no inverse");
            return BALE_ERROR_ZERO_DIVISION;
        }
        ((double *)out)[i] = 1 / (double)x;
    }
    return BALE_OK;
}

static bale_status choose(bale_udf **chosen, void *user, const bale_dtype *const *types, int count,
                          bale_error *failure) {
    (void)user, (void)count;
    return types[0] == BALE_FLOAT32
               ? bale_udf_from_pointer(chosen, context, "f4(f4)", (void (*)(void))halve, NULL,
                                       failure)
               : bale_udf_from_loop(chosen, context, "f8(i8)", invert, NULL, failure);
}

static bale_status register_scale(const char *name) {
    const bale_udf_options options = {"scale", count_release, &released};
    bale_udf *udf;
    bale_status status = bale_udf_from_pointer(&udf, context, "float64(float64, int32)",
                                               (void (*)(void))scale, &options, &error);
    if (status == BALE_OK)
        status = bale_register(context, name, udf, &error);
    bale_udf_release(udf);
    return status;
}

/* Only a build that has no plugin may go without these tests, and not in CI. */
static void need_compiler(void) {
#ifndef BUILT_WITH_COMPILER
    if (!getenv("CI"))
        skip();
#endif
    OK(bale_context_configure(context, &(bale_settings){.engine = BALE_ENGINE_COMPILER}, &error));
}

TEST(a_library_belongs_to_its_context) {
    released = 0;
    OK(register_scale("my.scale"));
    OK(register_scale("my.again"));
    bale_array *x = counting(BALE_INT16, SHAPE(4), NULL), *y;
    HOLDS(evaluated("my.scale(a + 0.5, a) + my.again(1, 3)", x, NULL), 8.5, 11, 18, 36);
    FAILS(bale_evaluate(&y, context, "my.scale(1, 0.5)", NULL, 0, &error), BALE_ERROR_TYPE,
          "argument 2 of float64(float64, int32) cannot take float64");

    evaluated("my.scale(a, 1)", x, NULL);
    OK(register_scale("my.scale")); /* that result, which is not computed, keeps the former */
    bale_udf *udf;
    char name[BALE_NAME_SIZE];
    assert_true(bale_registered_at(name, context, 1) && !bale_registered_at(name, context, 2));
    OK(bale_lookup(&udf, context, name, &error));
    assert_string_equal(name, "my.scale");
    assert_ptr_equal(bale_udf_signature(udf)->arguments[1], BALE_INT32);

    bale_context *other;
    OK(bale_context_new(&other, NULL, &error));
    FAILS(bale_evaluate(&y, other, "my.scale(1, 1)", NULL, 0, &error), BALE_ERROR_VALUE, "unknown");
    FAILS(bale_register(other, "my.scale", udf, &error), BALE_ERROR_VALUE, "another context");
    bale_context_release(other);

    OK(bale_udf_apply(&y, udf, (bale_array *[]){x, x}, 2, &error));
    bale_udf_release(udf);
    OK(bale_unregister(context, "my.scale", &error));
    assert_int_equal(released, 0);
    HOLDS(y, 0, 2, 8, 24);
    bale_release(y);
    assert_int_equal(released, 1); /* the others go with the context */
}

TEST(a_generic_function_chooses_and_a_loop_can_fail) {
    bale_udf *udf;
    OK(bale_udf_generic(&udf, context, 1, choose, NULL, &error));
    OK(bale_register(context, "my.f", udf, &error));
    bale_udf_release(udf);
    bale_array *x = counting(BALE_INT32, SHAPE(3), NULL);
    HOLDS(evaluated("my.f(float32(a))", x, NULL), 0, 0.5, 1);
    HOLDS(evaluated("my.f(1 << a)", x, NULL), 1, 0.5, 0.25);
    FAILS(bale_item(&(bale_number){0}, evaluated("sum(my.f(a))", x, NULL), NULL, &error),
          BALE_ERROR_ZERO_DIVISION, "zero has no inverse");
}

static const char code[] = "define i64 @cube(i64 %x) {\n"
                           "  %square = mul i64 %x, %x\n"
                           "  %cube = mul i64 %square, %x\n"
                           "  ret i64 %cube\n"
                           "}\n";

TEST(the_compiler_runs_expressions_and_the_code_of_callers) {
    need_compiler();
    use_settings((bale_settings){.threads = 3, .engine = BALE_ENGINE_COMPILER});
    OK(bale_register_llvm(context, "my", code, strlen(code), &error));
    bale_array *x = counting(BALE_INT32, SHAPE(30001), NULL);
    assert_true(value_of("sum(my.cube(a % 100 + 1) * 2 - 1)", x, NULL) ==
                2 * (300 * 5050.0 * 5050 + 1) - 30001);
    bale_udf *udf;
    FAILS(bale_udf_from_llvm(&udf, context, code, strlen(code), NULL, "i8(i4)", &error),
          BALE_ERROR_TYPE, "cube is int64(int64) in the code");
}

TEST(a_registered_function_gives_its_pointer) {
    bale_udf *udf;
    OK(register_scale("my.scale"));
    OK(bale_lookup(&udf, context, "my.scale", &error));
    assert_true(bale_udf_pointer(udf) == (bale_plain_function *)scale);
    bale_udf_release(udf);
    OK(bale_udf_from_loop(&udf, context, "f8(i8)", invert, NULL, &error));
    assert_true(bale_udf_pointer(udf) == NULL);
    bale_udf_release(udf);

    need_compiler();
    OK(bale_register_llvm(context, "my", code, strlen(code), &error));
    OK(bale_lookup(&udf, context, "my.cube", &error));
    OK(bale_unregister(context, "my", &error));
    assert_int_equal(((int64_t(*)(int64_t))bale_udf_pointer(udf))(-7), -343);
    bale_udf_release(udf);
    const char fast[] = "define fastcc i64 @same(i64 %x) {\n ret i64 %x\n}\n";
    OK(bale_udf_from_llvm(&udf, context, fast, strlen(fast), NULL, NULL, &error));
    assert_true(bale_udf_pointer(udf) == NULL);
    bale_udf_release(udf);
}

/* It hands the call on to the C function that `user` is, wherever the struct has that. */
static const char block_code[] = "define i32 @forward(i8* %%block, i8* %%error) {\n"
                                 "  %%place = getelementptr i8, i8* %%block, i64 %zu\n"
                                 "  %%slot = bitcast i8* %%place to i32 (i8*, i8*)**\n"
                                 "  %%user = load i32 (i8*, i8*)*, i32 (i8*, i8*)** %%slot\n"
                                 "  %%status = call i32 %%user(i8* %%block, i8* %%error)\n"
                                 "  ret i32 %%status\n"
                                 "}\n";

static bale_status differences(const bale_block_call *block, bale_error *failure) {
    (void)failure;
    const int32_t *x = block->inputs[0].data;
    for (int64_t i = 0; i < block->items; i++)
        ((int32_t *)block->output)[i] = x[i + 1] - x[i];
    return BALE_OK;
}

TEST(a_block_function_can_be_llvm_code) {
    need_compiler();
    char text[sizeof block_code + 20];
    snprintf(text, sizeof text, block_code, offsetof(bale_block_call, user));
    const bale_block_options options = {.halo = {{0, 1, BALE_BOUNDARY_WRAP}},
                                        .user = (void *)differences};
    bale_array *x = counting(BALE_INT32, SHAPE(4), NULL), *y;
    OK(bale_map_blocks_llvm(&y, context, text, strlen(text), NULL, &x, 1, &options, &error));
    HOLDS(kept(y), 1, 1, 1, -3);
    FAILS(bale_map_blocks_llvm(&y, context, code, strlen(code), "cube", &x, 1, NULL, &error),
          BALE_ERROR_TYPE, "cube is not a block function");
}

TEST(any_allocation_may_fail) {
    need_compiler();
    const bale_operand operand = {"a", counting(BALE_INT32, SHAPE(3), NULL)};
    for (long allowed = 0;; allowed++) {
        bale_array *y = NULL;
        double values[3];
        meter.allocations_left = allowed;
        bale_status status = register_scale("my.scale");
        if (status == BALE_OK)
            status = bale_register_llvm(context, "my", code, strlen(code), &error);
        if (status == BALE_OK)
            status = bale_evaluate(&y, context, "my.scale(my.cube(a), 1) + 1", &operand, 1, &error);
        if (status == BALE_OK)
            status = bale_read(values, sizeof values, y, NULL, NULL, &error);
        bale_release(y);
        meter.allocations_left = -1;
        if (status == BALE_OK) {
            assert_true(values[0] == 1 && values[2] == 17);
            break;
        }
        assert_int_equal(status, BALE_ERROR_MEMORY);
    }
}

RUN_TESTS(CASE(a_library_belongs_to_its_context),
          CASE(a_generic_function_chooses_and_a_loop_can_fail),
          CASE(the_compiler_runs_expressions_and_the_code_of_callers),
          CASE(a_registered_function_gives_its_pointer), CASE(a_block_function_can_be_llvm_code),
          CASE(any_allocation_may_fail))
