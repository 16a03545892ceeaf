/* Typed loops over plain pointers, in one table per instruction set. */
#ifndef BALE_KERNEL_KERNELS_H
#define BALE_KERNEL_KERNELS_H

#include "base/dtype.h"
#include "kernel/keys.h"
#include "kernel/ops.h"
#include "kernel/pack.h"
#include "kernel/products.h"
#include "kernel/random.h"
#include "kernel/summary.h"

#include <bale/context.h>

/* Elementwise loops work in whole strips, so they have no tails: every buffer that they touch must
 * reach to the end of its last strip. */
#define BALE_STRIP 64

typedef struct bale_input {
    const void *data;
    size_t step; /* BALE_STRIP; or 0 for a scalar, which is one strip of copies */
} bale_input;

/* `out` overlaps no input. False means that an input is outside the operation's domain. */
typedef bool bale_loop(void *out, const bale_input *in, size_t count);

typedef enum bale_statistic {
    BALE_STATISTIC_SUM,
    BALE_STATISTIC_PROD,
    BALE_STATISTIC_MIN,
    BALE_STATISTIC_MAX,
    BALE_STATISTIC_MEAN,
    BALE_STATISTIC_VAR,
    BALE_STATISTIC_STD,
    BALE_STATISTIC_ARGMAX, /* of keys: the first position of the largest */
    BALE_STATISTIC_NANSUM, /* these are for floats only */
    BALE_STATISTIC_NANPROD,
    BALE_STATISTIC_NANMIN,
    BALE_STATISTIC_NANMAX,
    BALE_STATISTIC_NANMEAN,
    BALE_STATISTIC_COUNT
} bale_statistic;

/* The running states of some outputs: each has one element in each of the reducer's planes. */
typedef struct bale_states {
    void *data;
    size_t plane; /* elements from one plane to the next */
    /* For a fold: where its first element lies in its lane, and how far on each next one. */
    int64_t position, step;
} bale_states;

/* A small matrix to fold in. With `first`, the states hold nothing yet. */
typedef void bale_fold(bale_states states, const void *data, size_t rows, size_t width, bool first);

/* No reducer's result depends on the instruction set. */
typedef struct bale_reducer {
    bale_type state;
    int planes;
    bale_fold *rows;    /* row r goes to state r */
    bale_fold *columns; /* column c goes to state c */
    /* Adds the states of `later` values to those of `earlier` ones. */
    void (*merge)(bale_states into, bale_states from, size_t count, double earlier, double later);
    /* Leaves the results in the first plane. Null if they are there already. */
    void (*finish)(bale_states states, size_t count, double values, double correction);
} bale_reducer;

/* Replaces each column of a matrix by its running total, which goes on from one `carry` per column
 * unless it is the `first`. A carry takes 8 bytes, or an element's if that is more. */
typedef void bale_scan(void *data, void *carry, size_t rows, size_t width, bool first);

/* The function of one of the CPU's vectors that a loop calls, for the compiler to call too. It
 * gives the loop's result unless the size of its first operand, or else of its result, exceeds
 * `limit`. */
typedef struct bale_vector_maths {
    void (*function)(void);
    double limit;
    bool of_result;
} bale_vector_maths;

typedef struct bale_kernels {
    bale_loop *op[BALE_OP_COUNT][BALE_TYPE_COUNT];     /* by the type of the operands */
    bale_loop *cast[BALE_TYPE_COUNT][BALE_TYPE_COUNT]; /* from, to */
    bale_loop *truncate[BALE_TYPE_COUNT]; /* keeps the bits of a float that a second one has set */
    bale_loop *snap[BALE_TYPE_COUNT];     /* rounds to multiples of a step, within a tolerance */
    bale_loop *key[BALE_TYPE_COUNT], *rank[BALE_TYPE_COUNT], *unkey[BALE_TYPE_COUNT];
    bale_loop *require; /* passes bools on, and fails at a false one */
    const bale_vector_maths *maths[BALE_OP_COUNT][BALE_TYPE_COUNT]; /* null where there is none */
    bale_key_kernels keys[BALE_TYPE_COUNT];
    bale_scan *scan[4][BALE_TYPE_COUNT]; /* for SUM and PROD; of reals also for MIN and MAX */
    bale_reducer reducer[BALE_STATISTIC_COUNT][BALE_TYPE_COUNT];
    bale_summarizer *summarize[BALE_TYPE_COUNT];
    bale_pack_kernels pack[BALE_TYPE_COUNT];
    const struct bale_word_kernels *words[BALE_TYPE_COUNT]; /* these three: kernel/entropy.h */
    const struct bale_predictor_kernels *predictor[BALE_TYPE_COUNT];
    const struct bale_symbol_kernels *symbols;
    const struct bale_window_kernels *windows[BALE_TYPE_COUNT]; /* kernel/windows.h */
    const struct bale_filter_kernels *filters[BALE_TYPE_COUNT]; /* kernel/filters.h */
    bale_product_kernels products[BALE_TYPE_COUNT];
    bale_random_kernels random;
    uint32_t (*checksum)(const void *data, size_t size);
} bale_kernels;

/* The CPU must have `isa`. */
const bale_kernels *bale_kernels_for(bale_isa isa);

#endif
