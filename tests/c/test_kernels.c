/* Checks the kernels of every instruction set that this CPU has against the portable ones. Those of
 * pack, products and random numbers are checked by the tests of their own. */
#include "base/machine.h"
#include "base/number.h"
#include "kernel/kernels.h"
#include "support.h"

#include <math.h>

enum { LENGTH = 1000, ROOM = 1024 * BALE_MAX_ITEM };

typedef struct buffer {
    _Alignas(64) uint8_t bytes[3 * ROOM];
} buffer;

static const bale_dtype *dtype_of(bale_type type) {
    const bale_dtype *time;
    OK(bale_parse_dtype(&time, "m8[s]", &error));
    return type == BALE_TYPE_time ? time : bale_dtype_of_type(type);
}

/* A third each of any bits, small whole numbers, and moderate ones. */
static void fill(buffer *out, const bale_dtype *dtype, bool tame) {
    dtype = bale_part_dtype(dtype);
    for (size_t at = 0; at < ROOM; at += (size_t)dtype->size) {
        const int64_t kind = tame ? 2 : random_below(3), whole = random_below(80) - 10;
        const double real = kind == 1 ? (double)whole : 1 + (double)random_below(1 << 30) * 0x1p-34;
        if (kind && dtype->kind == 'f')
            bale_store_real(out->bytes + at, dtype, real);
        else
            bale_store_le(out->bytes + at, (size_t)dtype->size,
                          kind ? (uint64_t)whole : random_bits());
    }
}

/* C leaves open what pow and its kin give for a signalling NaN. */
static void quieten_nans(buffer *values, const bale_dtype *dtype) {
    dtype = bale_part_dtype(dtype);
    for (size_t at = 0; dtype->kind == 'f' && at < ROOM; at += (size_t)dtype->size)
        if (isnan(bale_number_load(dtype, values->bytes + at).f))
            bale_store_real(values->bytes + at, dtype, NAN);
}

static void compare(const buffer *a, const buffer *b, const bale_dtype *dtype, size_t count,
                    double ulps, const char *name) {
    const size_t size = count * (size_t)dtype->size;
    dtype = bale_part_dtype(dtype);
    for (size_t at = 0; at < size; at += (size_t)dtype->size) {
        const bale_number x = bale_number_load(dtype, a->bytes + at),
                          y = bale_number_load(dtype, b->bytes + at);
        const double ulp = dtype->size == 4 ? fmax(fabs(x.f) * 0x1p-23, 0x1p-149)
                                            : fmax(fabs(x.f) * 0x1p-52, 0x1p-1074);
        const bool close = dtype->kind == 'f' && ((isnan(x.f) && isnan(y.f)) ||
                                                  (ulps > 0 && fabs(x.f - y.f) <= ulps * ulp));
        if (x.u != y.u && !close)
            fail_msg("%s to %s differs: %a and %a", name, dtype->name, bale_number_value(x),
                     bale_number_value(y));
    }
}

static void compare_loops(bale_loop *portable, bale_loop *tuned, const bale_dtype *from,
                          const bale_dtype *to, double ulps, const char *name) {
    static buffer inputs[3], expected, actual;
    assert_int_equal(!portable, !tuned);
    for (int scalar = -1; portable && tuned && scalar < 3; scalar++) {
        bale_input in[3];
        for (int i = 0; i < 3; i++) {
            fill(&inputs[i], from, false);
            if (ulps > 0)
                quieten_nans(&inputs[i], from);
            for (int at = 1; i == scalar && at < BALE_STRIP; at++)
                memcpy(inputs[i].bytes + at * from->size, inputs[i].bytes, (size_t)from->size);
            in[i] = (bale_input){&inputs[i], i == scalar ? 0 : BALE_STRIP};
        }
        const bool valid = portable(&expected, in, LENGTH);
        assert_int_equal(tuned(&actual, in, LENGTH), valid);
        compare(&expected, &actual, to, valid ? LENGTH : 0, ulps, name);
    }
}

static void compare_reducers(const bale_reducer *portable, const bale_reducer *tuned,
                             const bale_dtype *dtype) {
    static buffer input, results[2], later;
    const size_t widths[] = {1, 3, 16, 50, 333, 1000};
    assert_int_equal(!portable->rows, !tuned->rows);
    for (size_t trial = 0; portable->rows && tuned->rows && trial < 4 * COUNT(widths); trial++) {
        const size_t width = widths[trial / 4], rows = LENGTH / width;
        const bool by_row = trial % 2;
        const size_t count = by_row ? rows : width, values = by_row ? width : rows;
        fill(&input, dtype, trial % 4 < 2);
        for (int i = 0; i < 2; i++) {
            const bale_reducer *reducer = i ? tuned : portable;
            bale_fold *fold = by_row ? reducer->rows : reducer->columns;
            const bale_states states = {&results[i], 1024, 5, 3}, others = {&later, 1024};
            fold(states, &input, rows, width, true);
            fold(states, &input, rows, width, false);
            fold(others, input.bytes + BALE_MAX_ITEM, rows, width, true);
            reducer->merge(states, others, count, 2 * (double)values, (double)values);
            if (reducer->finish)
                reducer->finish(states, count, 3 * (double)values, 1);
        }
        compare(&results[0], &results[1], dtype_of(portable->state), count, 0, "a reducer");
    }
}

static void compare_scans(bale_scan *portable, bale_scan *tuned, const bale_dtype *dtype) {
    static buffer data[2], carry;
    const size_t widths[] = {1, 3, 50, 333};
    assert_int_equal(!portable, !tuned);
    for (size_t trial = 0; portable && tuned && trial < 2 * COUNT(widths); trial++) {
        const size_t width = widths[trial / 2], rows = LENGTH / width;
        fill(&data[0], dtype, trial % 2);
        data[1] = data[0];
        for (int i = 0; i < 2; i++) {
            (i ? tuned : portable)(&data[i], &carry, rows, width, true);
            (i ? tuned : portable)(&data[i], &carry, rows, width, false);
        }
        compare(&data[0], &data[1], dtype, rows * width, 0, "a scan");
    }
}

static int compare_keys(const void *a, const void *b) {
    return (*(const uint64_t *)a > *(const uint64_t *)b) -
           (*(const uint64_t *)a < *(const uint64_t *)b);
}

static uint64_t key_at(const void *keys, size_t at, size_t size) {
    return size == 4 ? ((const uint32_t *)keys)[at] : ((const uint64_t *)keys)[at];
}

/* The oracle is qsort. Keys vary in a random stretch of their bits, so many are equal. */
static void check_keys(const bale_key_kernels *kernels, size_t size, size_t count) {
    enum { MOST = 5000 };
    static uint64_t expected[MOST], keys[MOST], sorted[MOST], scratch[2 * MOST];
    static uint32_t order[MOST];
    const uint64_t all = UINT64_MAX >> (64 - 8 * size), base = random_bits();
    const uint64_t varying = all >> random_below(8 * (int64_t)size) << random_below(12);
    for (size_t i = 0; i < count; i++) {
        expected[i] = ((random_bits() & varying) ^ base) & all;
        memcpy((char *)keys + i * size, &expected[i], size);
    }
    qsort(expected, count, sizeof *expected, compare_keys);
    kernels->sort(memcpy(sorted, keys, count * size), order, count, scratch);
    for (size_t i = 0; i < count; i++) {
        assert_true(key_at(sorted, i, size) == expected[i] &&
                    key_at(keys, order[i], size) == expected[i]);
        assert_true(i == 0 || expected[i - 1] < expected[i] || order[i - 1] < order[i]);
    }
    kernels->sort(memcpy(sorted, keys, count * size), NULL, count, scratch);
    for (size_t i = 0; i < count; i++)
        assert_true(key_at(sorted, i, size) == expected[i]);
    const size_t place = (size_t)random_below((int64_t)count);
    size_t end = place;
    while (end < count && expected[end] == expected[place])
        end++;
    int64_t found;
    kernels->search(&found, (char *)sorted + place * size, 1, sorted, count, true);
    assert_int_equal(found, end);
    assert_true(kernels->select(keys, count, place, scratch) == expected[place]);
    assert_int_equal(kernels->count_up_to(keys, count, expected[place]), end);
    assert_true(end == count ||
                kernels->least_above(keys, count, expected[place]) == expected[end]);
}

TEST(keys_are_sorted_selected_and_searched) {
    for (bale_isa isa = BALE_ISA_SCALAR; isa <= bale_machine_isa(); isa++)
        for (size_t trial = 0; trial < 600; trial++)
            check_keys(
                &bale_kernels_for(isa)->keys[trial % 2 ? BALE_TYPE_uint32 : BALE_TYPE_uint64],
                trial % 2 ? 4 : 8, 1 + (size_t)random_below(trial % 3 ? 100 : 5000));
}

/* For floats. An operation that is not listed must give the same bits. */
static const double allowed_ulps[BALE_OP_COUNT] = {
    [BALE_OP_power] = 4,      [BALE_OP_float_power] = 4, [BALE_OP_cbrt] = 4,
    [BALE_OP_hypot] = 4,      [BALE_OP_exp] = 4,         [BALE_OP_exp2] = 4,
    [BALE_OP_expm1] = 4,      [BALE_OP_log] = 4,         [BALE_OP_log2] = 4,
    [BALE_OP_log10] = 4,      [BALE_OP_log1p] = 4,       [BALE_OP_logaddexp] = 4,
    [BALE_OP_logaddexp2] = 4, [BALE_OP_sin] = 4,         [BALE_OP_cos] = 4,
    [BALE_OP_tan] = 4,        [BALE_OP_arcsin] = 4,      [BALE_OP_arccos] = 4,
    [BALE_OP_arctan] = 4,     [BALE_OP_arctan2] = 4,     [BALE_OP_sinh] = 4,
    [BALE_OP_cosh] = 4,       [BALE_OP_tanh] = 4,        [BALE_OP_arcsinh] = 4,
    [BALE_OP_arccosh] = 4,    [BALE_OP_arctanh] = 4};

TEST(tuned_kernels_agree_with_portable_ones) {
    static const struct {
        const char *name, *rule;
    } ops[] = {
#define X(name, arity, rule) {#name, #rule},
        BALE_FOR_EACH_OP(X)
#undef X
    };
    const bale_kernels *portable = bale_kernels_for(BALE_ISA_SCALAR);
    if (bale_machine_isa() == BALE_ISA_SCALAR)
        skip();
    for (bale_isa isa = bale_machine_isa() == BALE_ISA_NEON ? BALE_ISA_NEON : BALE_ISA_AVX2;
         isa <= bale_machine_isa(); isa++) {
        const bale_kernels *tuned = bale_kernels_for(isa);
        assert_ptr_not_equal(portable->op[BALE_OP_exp][BALE_TYPE_float32],
                             tuned->op[BALE_OP_exp][BALE_TYPE_float32]);
        assert_int_equal(portable->checksum(ops, sizeof ops), tuned->checksum(ops, sizeof ops));
        for (bale_type type = 0; type < BALE_TYPE_opaque; type++) {
            const bale_dtype *dtype = dtype_of(type);
            for (int op = 0; op < BALE_OP_COUNT; op++) {
                const bool byte = strstr("COMPARE PREDICATE COUNT", ops[op].rule);
                compare_loops(portable->op[op][type], tuned->op[op][type], dtype,
                              byte ? BALE_UINT8 : dtype, allowed_ulps[op], ops[op].name);
            }
            for (bale_type to = 0; to < BALE_TYPE_opaque; to++)
                compare_loops(portable->cast[type][to], tuned->cast[type][to], dtype, dtype_of(to),
                              0, dtype->name);
            compare_loops(portable->truncate[type], tuned->truncate[type], dtype, dtype, 0,
                          "truncate");
            for (bale_statistic scan = BALE_STATISTIC_SUM; scan <= BALE_STATISTIC_PROD; scan++)
                compare_scans(portable->scan[scan][type], tuned->scan[scan][type], dtype);
            const bale_dtype *keys = dtype->size == 8 ? BALE_UINT64 : BALE_UINT32;
            compare_loops(portable->key[type], tuned->key[type], dtype, keys, 0, "key");
            compare_loops(portable->rank[type], tuned->rank[type], dtype, keys, 0, "rank");
            compare_loops(portable->unkey[type], tuned->unkey[type], keys, dtype, 0, "unkey");
            for (int statistic = 0; statistic < BALE_STATISTIC_COUNT; statistic++)
                compare_reducers(&portable->reducer[statistic][type],
                                 &tuned->reducer[statistic][type], dtype);
        }
    }
}

RUN_TESTS(CASE(keys_are_sorted_selected_and_searched), CASE(tuned_kernels_agree_with_portable_ones))
