/* What is known of a value of a program over a box, without computing it: from the summaries of
 * blocks for a source (range.c), and by interval arithmetic for an instruction (range_apply.c). */
#ifndef BALE_EXEC_RANGE_H
#define BALE_EXEC_RANGE_H

#include "array/summary.h"
#include "exec/program.h"

enum { BALE_WITNESSES = 3, BALE_UNKNOWN = -1 };

/* Elements are given by their bits, and bounds by keys: integers in the order of the values, with
 * -0.0 before 0.0. NaT counts as a NaN. */
typedef struct bale_range {
    const bale_dtype *dtype;
    int64_t low, high; /* around the numbers; if there are none, `low` is the greater */
    bool nans;         /* there may be some */
    bool constant;     /* every element has the bits of the witnesses */
    bool summed;
    /* Witnesses are elements that do occur: the values where the source of this number has its
     * least, its greatest and a NaN. Unless the range is constant, they may be unknown. */
    int32_t witnessed;
    uint64_t witnesses[BALE_WITNESSES];
    int64_t nan_count, nonzeros; /* each may be unknown */
    union {
        double real;
        uint64_t whole;
    } sum; /* of the numbers, with the bits that folding the box as one tile gives */
    const struct bale_range *nans_of; /* unless null: it is true just where that one is NaN */
} bale_range;

static inline uint64_t bale_bits_mask(const bale_dtype *dtype) {
    return UINT64_MAX >> (64 - 8 * dtype->size);
}

/* Bits above the element's are ignored. */
static inline int64_t bale_key_of(uint64_t bits, const bale_dtype *dtype) {
    const int shift = 64 - 8 * dtype->size;
    const int64_t wide = (int64_t)(bits << shift) >> shift;
    if (dtype->kind == 'f')
        return wide ^ (wide >> 63 & INT64_MAX >> shift);
    if (dtype->kind == 'u')
        return shift ? (int64_t)(bits << shift >> shift) : wide ^ INT64_MIN;
    return dtype->kind == 'b' ? wide != 0 : wide;
}

static inline uint64_t bale_bits_of(int64_t key, const bale_dtype *dtype) {
    return (uint64_t)bale_key_of((uint64_t)key, dtype) & bale_bits_mask(dtype);
}

/* Of a float: the key of infinity. That of -infinity is its complement. */
static inline int64_t bale_infinite_key(const bale_dtype *dtype) {
    return dtype->size == 4 ? 0x7F800000 : INT64_C(0x7FF) << 52;
}

static inline bool bale_is_nan_key(int64_t key, const bale_dtype *dtype) {
    return dtype->kind == 'f' ? (key < 0 ? ~key : key) > bale_infinite_key(dtype)
                              : key == INT64_MIN && bale_is_time(dtype);
}

/* NumPy's NaN, or NaT. */
static inline uint64_t bale_nan_bits(const bale_dtype *dtype) {
    return dtype->kind != 'f' ? (uint64_t)BALE_NAT
           : dtype->size == 4 ? 0x7FC00000
                              : UINT64_C(0x7FF8) << 48;
}

/* The values of a float and of any other element. */
double bale_real_of(uint64_t bits, const bale_dtype *dtype);
bale_int128 bale_whole_of(uint64_t bits, const bale_dtype *dtype);

/* Any value. Only here may the dtype be one without summaries. */
void bale_range_unknown(bale_range *range, const bale_dtype *dtype);
void bale_range_constant(bale_range *range, const bale_dtype *dtype, uint64_t bits, int64_t items);

/* The sum of `items` in float64, if it is known. That of integers is known only if it is exact. */
bool bale_range_real_sum(double *sum, const bale_range *range, int64_t items);

/* Gathers the blocks that a box meets into a range. */
typedef struct bale_range_builder {
    bale_range range;
    int64_t items;           /* of the box, so far */
    int64_t least, greatest; /* the keys of the witnesses */
    bool has_nan;            /* for sure */
} bale_range_builder;

void bale_range_begin(bale_range_builder *builder, const bale_dtype *dtype);

/* Adds a block of `size` elements, of which the box has `shared`. False if nothing is known of it.
 */
bool bale_range_add(bale_range_builder *builder, const bale_summary *summary, int64_t size,
                    int64_t shared);

/* `source` is the number of the source if each element of the box occurs, and otherwise unknown.
 * With `in_order` each occurs once, and in C order. The range then stands for `items`. */
void bale_range_end(bale_range *range, const bale_range_builder *builder, int32_t source,
                    bool in_order, int64_t items);

/* Room for one strip of each operand and of the result. It must start as zeros. */
typedef struct bale_range_lanes {
    bale_strip in[BALE_MAX_ARITY], out;
} bale_range_lanes;

/* Whether bounds on an instruction's operands give bounds on its result: not at all, exactly, or
 * but for the rounding errors of a transcendental function. */
typedef enum bale_range_rule {
    BALE_RULE_NONE,
    BALE_RULE_EXACT,
    BALE_RULE_APPROXIMATE
} bale_range_rule;

bale_range_rule bale_range_rule_of(const bale_instruction *step);

/* The range of an instruction that has a `loop`. An operand that is there twice has one address.
 * False if the instruction might fail. */
bool bale_range_apply(bale_range *result, const bale_instruction *step,
                      const bale_range *const *operands, int64_t items, bale_range_lanes *lanes);

#endif
