#include "support.h"

static bale_array *matrix(void) { /* 0 0 0; 0 4 5 */
    return evaluated("sparse_array(where(a > 3, a, 0))", counting(BALE_FLOAT64, SHAPE(2, 3), NULL),
                     NULL);
}

TEST(a_sparse_array_is_computed_on_changed_and_reopened) {
    bale_array *s, *again;
    bale_info info;
    OK(bale_compute(&s, matrix(), &(bale_storage){.path = "s.b2nd"}, &error));
    HOLDS(evaluated("(a * 2) @ [1, 10, 100]", kept(s), NULL), 0, 1080);
    OK(bale_assign(s, (bale_index[]){{BALE_INDEX_AT, 0}, {BALE_INDEX_AT, 1}}, 2,
                   evaluated("a.max()", s, NULL), &error));
    const char *const paths[] = {"s.b2nd", "s.mtx", "s.npz"};
    for (size_t i = 0; i < COUNT(paths); i++) {
        if (i)
            OK(bale_save(s, paths[i], NULL, &error));
        OK(bale_open(&again, context, paths[i], NULL, &error));
        HOLDS(kept(again), 0, 5, 0, 0, 4, 5);
        bale_describe(&info, again);
        assert_string_equal(info.kind, "sparse");
        assert_int_equal(info.entries, 3);
    }
    bale_describe(&info, evaluated("a.T", s, NULL));
    assert_string_equal(info.form, "csc");
}

TEST(a_quantized_array_reads_as_floats) {
    bale_array *q = evaluated("quantize(a * 16, 'int4', group=16)",
                              counting(BALE_FLOAT32, SHAPE(1, 16), NULL), NULL);
    bale_info info;
    bale_describe(&info, q);
    assert_true(info.scale_axis == 1 && info.group == 16 && bale_dtype_of(q) == BALE_FLOAT32);
    HOLDS(evaluated("part(a, 'codes')[0, ::5]", q, NULL), -8, -3, 2, 7);
    HOLDS(evaluated("rint(a[0, ::5] + 1)", q, NULL), 1, 81, 161, 241);
}

TEST(a_ragged_array_passes_through_arrow) {
    bale_array *r = evaluated("ragged_array(a, lengths=[2, 0, 3])",
                              counting(BALE_INT16, SHAPE(5), NULL), NULL),
               *back;
    struct ArrowSchema schema;
    struct ArrowArray list;
    OK(bale_append(r, counting(BALE_INT16, SHAPE(2), NULL), 0, &error));
    OK(bale_to_arrow(&schema, &list, r, &error));
    assert_string_equal(schema.format, "+L");
    assert_memory_equal(list.buffers[1], ((int64_t[]){0, 2, 2, 5, 7}), 40);
    OK(bale_from_arrow(&back, context, &schema, &list, NULL, &error));
    list.release(&list);
    schema.release(&schema);
    HOLDS(evaluated("sum(a, axis=1)", kept(back), NULL), 1, 0, 9, 1);
}

TEST(only_read_only_can_be_set) {
    bale_array *a = counting(BALE_INT8, SHAPE(3), NULL), *fixed;
    OK(bale_set_read_only(a, true, &error));
    FAILS(bale_update(a, "add", a, &error), BALE_ERROR_VALUE, "read-only");
    OK(bale_set_read_only(a, false, &error));
    OK(bale_update(a, "add", a, &error));
    HOLDS(a, 0, 2, 4);
    OK(bale_snapshot(&fixed, a, &error));
    FAILS(bale_set_read_only(kept(fixed), false, &error), BALE_ERROR_VALUE, "cannot");
    assert_string_equal(bale_flag_name(BALE_PADDED), "padded");
    assert_null(bale_flag_name(BALE_PADDED << 1));
    assert_int_equal(bale_dtype_properties(BALE_UINT8), BALE_IS_INTEGER | BALE_IS_NUMERIC);
    assert_string_equal(bale_property_name(BALE_IS_RECORD), "record");
}

/* Makes the array of an expression, saves it, and reads it back. */
static bale_status round_trip(bale_array *a, const char *text, const char *path) {
    bale_array *made, *opened = NULL;
    bale_status status = bale_evaluate(&made, context, text, &(bale_operand){"a", a}, 1, &error);
    if (status == BALE_OK)
        status = bale_save(made, path, &(bale_storage){.overwrite = true, .no_sync = true}, &error);
    if (status == BALE_OK)
        status = bale_load(&opened, context, path, NULL, &error);
    bale_release(made);
    bale_release(opened);
    return status;
}

TEST(failed_allocations_are_errors_and_leak_nothing) {
    static const char *const jobs[][2] = {{"a + a[::-1]", "a.b2nd"},
                                          {"a.T[[2, 0]]", "a.npz"},
                                          {"a @ a.T", "a.mtx"},
                                          {"a.argmax(axis=0) + a.std(axis=0) @ a.T @ a", "a.npy"},
                                          {"quantize(a, 'uint8', 2)", "a.safetensors"},
                                          {"ragged_array(a)[::-1, 1:] * [1, 2]", "a.b2nd"}};
    bale_array *a = matrix();
    use_settings((bale_settings){1});
    for (size_t job = 0; job < COUNT(jobs); job++) {
        for (long call = 0, failed = true; failed; call += 1 + call / 100) {
            meter.allocations_left = call;
            const bale_status status = round_trip(a, jobs[job][0], jobs[job][1]);
            failed = atomic_exchange(&meter.allocations_left, -1) < 0;
            if (status != BALE_OK)
                FAILS(status, failed ? BALE_ERROR_MEMORY : BALE_OK, "");
        }
    }
}

RUN_TESTS(CASE(a_sparse_array_is_computed_on_changed_and_reopened),
          CASE(a_quantized_array_reads_as_floats), CASE(a_ragged_array_passes_through_arrow),
          CASE(only_read_only_can_be_set), CASE(failed_allocations_are_errors_and_leak_nothing))
