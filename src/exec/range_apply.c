/* Interval arithmetic with the kernels themselves, so that it rounds as a scan does.
 *
 * A function that has a rule is monotone in each operand on either side of zero. So its extremes
 * are among its values at a few candidates for each operand: the two bounds, the zeros between
 * them, and a NaN. All combinations go through the kernel in one strip:
 *
 *     x in [-3, 2]      abs(x) at -3, 0, 2      is in [0, 3]
 *     that > 5          at 0, 3                 is the constant false
 *
 * If an integer wraps around there, or numbers give a NaN, the result can be anything. */
#include "exec/range.h"

#include "base/util.h"

#include <math.h>

/* Keys: more than the error of a transcendental function, which can disturb its order. */
enum { MARGIN = 32 };

enum { MOST_CANDIDATES = 6 };

static bool has_known_types(const bale_instruction *step) {
    bool known = bale_has_summaries(step->form.out);
    for (int i = 0; i < step->arity; i++)
        known &= bale_has_summaries(step->form.in[i]);
    return known;
}

static bool is_equality(const bale_instruction *step) {
    return step->op == BALE_OP_equal || step->op == BALE_OP_not_equal;
}

/* Two ranges that overlap can be equal at the greater of their lower bounds, hence `other`. */
static int list_candidates(uint64_t *bits, const bale_range *range, const bale_range *other) {
    const bale_dtype *dtype = range->dtype;
    const int64_t zero = bale_key_of(0, dtype);
    int count = 0;
    if (range->constant) {
        bits[count++] = range->witnesses[0];
        return count;
    }
    if (range->low <= range->high) {
        const int64_t inner[] = {zero, dtype->kind == 'f' ? ~zero : range->low,
                                 other ? other->low : range->low};
        bits[count++] = bale_bits_of(range->low, dtype);
        bits[count++] = bale_bits_of(range->high, dtype);
        for (int i = 0; i < BALE_COUNT(inner); i++)
            if (range->low < inner[i] && inner[i] < range->high)
                bits[count++] = bale_bits_of(inner[i], dtype);
    }
    if (range->nans || count == 0)
        bits[count++] = bale_nan_bits(dtype);
    return count;
}

/* One call of the kernel. The witnesses take the first lanes, and the candidates follow. */
typedef struct trial {
    const bale_instruction *step;
    const bale_range *const *operands;
    bale_range_lanes *lanes;
    int count;
    uint64_t nans; /* a bit for each lane in which an operand is NaN */
} trial;

/* Each lane is written as 8 bytes, of which the next lane takes what is its own. */
static void put_lane(trial *self, int operand, uint64_t bits) {
    const bale_dtype *dtype = self->operands[operand]->dtype;
    memcpy(self->lanes->in[operand].bytes + (ptrdiff_t)self->count * dtype->size, &bits, 8);
    self->nans |= (uint64_t)bale_is_nan_key(bale_key_of(bits, dtype), dtype) << self->count;
}

static uint64_t lane_of(const bale_strip *strip, int lane, const bale_dtype *dtype) {
    return bale_load_le(strip->bytes + (ptrdiff_t)lane * dtype->size, 8) & bale_bits_mask(dtype);
}

static uint64_t operand_in(const trial *self, int operand, int lane) {
    return lane_of(&self->lanes->in[operand], lane, self->operands[operand]->dtype);
}

static void put_witnesses(trial *self) {
    for (; self->count < BALE_WITNESSES; self->count++)
        for (int i = 0; i < self->step->arity; i++) {
            const bale_range *own = self->operands[i];
            const bool known = own->constant || own->witnessed != BALE_UNKNOWN;
            put_lane(self, i,
                     known ? own->witnesses[self->count] : bale_bits_of(own->low, own->dtype));
        }
}

/* False if they are too many. An operand that is there twice takes the same candidate. */
static bool put_candidates(trial *self) {
    const bale_range *const *operands = self->operands;
    const int arity = self->step->arity;
    uint64_t bits[BALE_MAX_ARITY][MOST_CANDIDATES];
    int64_t counts[BALE_MAX_ARITY], at[BALE_MAX_ARITY] = {0}, total = 1;
    int same[BALE_MAX_ARITY];
    for (int i = 0; i < arity; i++) {
        for (same[i] = 0; operands[same[i]] != operands[i];)
            same[i]++;
        const bale_range *other = is_equality(self->step) ? operands[!i] : NULL;
        total *= counts[i] = same[i] < i ? 1 : list_candidates(bits[i], operands[i], other);
    }
    if (self->count + total > BALE_STRIP - 1)
        return false;
    do {
        for (int i = 0; i < arity; i++)
            put_lane(self, i, bits[same[i]][at[same[i]]]);
        self->count++;
    } while (bale_next_index(arity, at, bale_origin, counts));
    return true;
}

static bool run_kernel(const trial *self) {
    bale_input in[BALE_MAX_ARITY];
    for (int i = 0; i < BALE_MAX_ARITY; i++)
        in[i] = (bale_input){&self->lanes->in[i], BALE_STRIP};
    return self->step->loop(&self->lanes->out, in, (size_t)self->count);
}

/* Whether an integer result is not the true one. */
static bool wraps(const trial *self, int lane, uint64_t result) {
    const bale_dtype *from = self->operands[0]->dtype, *to = self->step->form.out;
    const int last = self->step->arity - 1;
    if (to->kind == 'f' || to->kind == 'b')
        return false;
    if (from->kind == 'f')
        return self->step->op == BALE_OP_CAST &&
               trunc(bale_real_of(operand_in(self, 0, lane), from)) !=
                   (double)bale_whole_of(result, to);
    const bale_int128 a = bale_whole_of(operand_in(self, 0, lane), from),
                      b = bale_whole_of(operand_in(self, last, lane), self->operands[last]->dtype),
                      found = bale_whole_of(result, to);
    bale_int128 product;
    switch ((int)self->step->op) {
    case BALE_OP_add:
        return found != a + b;
    case BALE_OP_subtract:
        return found != a - b;
    case BALE_OP_multiply:
    case BALE_OP_square:
        return __builtin_mul_overflow(a, b, &product) || found != product;
    case BALE_OP_negative:
        return found != -a;
    case BALE_OP_absolute:
        return found < 0;
    case BALE_OP_CAST:
        return found != a;
    default:
        return false;
    }
}

/* The bounds of the results, apart for the lanes of numbers and those with a NaN. */
typedef struct outcome {
    int64_t low[2], high[2];
    bool nans;
} outcome;

static bool read_outcome(outcome *found, const trial *self) {
    const bale_dtype *dtype = self->step->form.out;
    *found = (outcome){{INT64_MAX, INT64_MAX}, {INT64_MIN, INT64_MIN}};
    for (int lane = BALE_WITNESSES; lane < self->count; lane++) {
        const uint64_t bits = lane_of(&self->lanes->out, lane, dtype);
        const int64_t key = bale_key_of(bits, dtype);
        const bool of_nan = self->nans >> lane & 1, nan = bale_is_nan_key(key, dtype);
        if (nan ? !of_nan : wraps(self, lane, bits))
            return false;
        found->nans |= nan;
        found->low[of_nan] = nan ? found->low[of_nan] : bale_min(found->low[of_nan], key);
        found->high[of_nan] = nan ? found->high[of_nan] : bale_max(found->high[of_nan], key);
    }
    return true;
}

/* The one operand that is not constant, if there is just one. */
static const bale_range *only_variable(const trial *self) {
    const bale_range *only = NULL;
    for (int i = 0; i < self->step->arity; i++) {
        if (self->operands[i]->constant || self->operands[i] == only)
            continue;
        if (only)
            return NULL;
        only = self->operands[i];
    }
    return only;
}

static void find_witnesses(bale_range *result, const trial *self) {
    bool first = true;
    for (int i = 0; i < self->step->arity; i++) {
        const bale_range *own = self->operands[i];
        if (!own->constant)
            result->witnessed =
                first || own->witnessed == result->witnessed ? own->witnessed : BALE_UNKNOWN;
        first &= own->constant;
    }
    for (int lane = 0; lane < BALE_WITNESSES; lane++)
        result->witnesses[lane] = lane_of(&self->lanes->out, lane, result->dtype);
}

static bool is_zero(const bale_range *range) { return range->constant && range->nonzeros == 0; }

/* How many are true, if that depends only on which elements are NaN, or on which are zero. */
static int64_t count_true(const trial *self, const outcome *found, int64_t items) {
    const bale_instruction *step = self->step;
    const bale_range *x = only_variable(self);
    if (!x)
        return BALE_UNKNOWN;
    if (x->nan_count > 0 && found->low[0] == found->high[0])
        return found->low[0] * (items - x->nan_count) + (found->low[1] == 1) * x->nan_count;
    if (x->nonzeros == BALE_UNKNOWN)
        return BALE_UNKNOWN;
    const bool with_zero =
        is_equality(step) && (is_zero(self->operands[0]) || is_zero(self->operands[1]));
    if (step->op == BALE_OP_CAST || (with_zero && step->op == BALE_OP_not_equal))
        return x->nonzeros;
    if (with_zero)
        return items - x->nonzeros;
    if (x->dtype->kind != 'b')
        return BALE_UNKNOWN;
    /* The first candidate is false. */
    return lane_of(&self->lanes->out, BALE_WITNESSES, x->dtype) ? items - x->nonzeros : x->nonzeros;
}

/* A cast that changes no value keeps the totals. */
static void cast_totals(bale_range *result, const bale_range *x, int64_t items) {
    const bale_dtype *from = x->dtype, *to = result->dtype;
    if (bale_is_whole(from) && bale_is_whole(to)) {
        result->summed = x->summed;
        result->sum = x->sum;
    } else if (to->kind == 'f' && bale_is_real(from) && bale_promote(from, to) == to) {
        result->summed = bale_range_real_sum(&result->sum.real, x, items);
    } else {
        return;
    }
    result->nan_count = x->nan_count;
    result->nonzeros = x->nonzeros;
}

/* Whether it is `where(isnan(x), 0, x)`, which is how xarray skips NaNs in a sum. */
static bool zeroes_nans(const trial *self) {
    const bale_range *const *in = self->operands;
    return self->step->op == BALE_OP_where && in[0]->nans_of == in[2] && is_zero(in[1]);
}

static void find_totals(bale_range *result, const trial *self, const outcome *found,
                        int64_t items) {
    const bale_instruction *step = self->step;
    const bale_range *const *in = self->operands;
    result->nan_count = result->nans ? BALE_UNKNOWN : 0;
    if (result->dtype->kind == 'b') {
        result->nonzeros = count_true(self, found, items);
        result->summed = result->nonzeros != BALE_UNKNOWN;
        result->sum.whole = (uint64_t)result->nonzeros;
        if (found->high[0] <= 0 && found->low[1] == 1)
            result->nans_of = only_variable(self);
    } else if (step->op == BALE_OP_CAST) {
        cast_totals(result, in[0], items);
    } else if (zeroes_nans(self)) {
        result->nans = false;
        result->nan_count = 0;
        result->summed = in[2]->summed;
        result->sum = in[2]->sum;
    }
}

static void find_range(bale_range *result, const trial *self, bale_range_rule how, int64_t items) {
    outcome found;
    if (!read_outcome(&found, self))
        return;
    const int64_t low = bale_min(found.low[0], found.low[1]),
                  high = bale_max(found.high[0], found.high[1]);
    if (how == BALE_RULE_EXACT && low == high && !found.nans) {
        bale_range_constant(result, result->dtype, bale_bits_of(low, result->dtype), items);
        return;
    }
    const int64_t margin = how == BALE_RULE_APPROXIMATE && low <= high ? MARGIN : 0;
    result->low = low > high ? low : bale_max(low - margin, result->low);
    result->high = low > high ? high : bale_min(high + margin, result->high);
    result->nans = found.nans;
    find_witnesses(result, self);
    find_totals(result, self, &found, items);
}

bool bale_range_apply(bale_range *result, const bale_instruction *step,
                      const bale_range *const *operands, int64_t items, bale_range_lanes *lanes) {
    const bool may_fail = bale_may_refuse(step);
    bale_range_unknown(result, step->form.out);
    if (!has_known_types(step))
        return !may_fail;
    if (step->op == BALE_OP_where && operands[0]->constant) {
        *result = *operands[operands[0]->nonzeros ? 1 : 2];
        return true;
    }
    bool constant = true;
    for (int i = 0; i < step->arity; i++)
        constant &= operands[i]->constant;
    const bale_range_rule how = bale_range_rule_of(step);
    if (how == BALE_RULE_NONE && !constant && !may_fail)
        return true;
    trial self = {step, operands, lanes};
    put_witnesses(&self);
    if (!put_candidates(&self))
        return !may_fail;
    if (!run_kernel(&self))
        return false;
    if (constant)
        bale_range_constant(result, result->dtype, lane_of(&lanes->out, 0, result->dtype), items);
    else if (how != BALE_RULE_NONE)
        find_range(result, &self, how, items);
    return true;
}
