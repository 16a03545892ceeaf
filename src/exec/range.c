#include "exec/range.h"

#include "base/util.h"

#include <math.h>

double bale_real_of(uint64_t bits, const bale_dtype *dtype) {
    float narrow;
    double wide;
    memcpy(&narrow, &bits, sizeof narrow);
    memcpy(&wide, &bits, sizeof wide);
    return dtype->size == 4 ? narrow : wide;
}

bale_int128 bale_whole_of(uint64_t bits, const bale_dtype *dtype) {
    return dtype->type == BALE_TYPE_uint64 ? (bale_int128)bits : bale_key_of(bits, dtype);
}

static bool has_nans(const bale_dtype *dtype) { return dtype->kind == 'f' || bale_is_time(dtype); }

void bale_range_unknown(bale_range *range, const bale_dtype *dtype) {
    *range =
        (bale_range){dtype, .nans = has_nans(dtype), .witnessed = BALE_UNKNOWN,
                     .nan_count = has_nans(dtype) ? BALE_UNKNOWN : 0, .nonzeros = BALE_UNKNOWN};
    if (!bale_has_summaries(dtype))
        return;
    const uint64_t all = bale_bits_mask(dtype);
    const bool is_signed = dtype->kind != 'u' && dtype->kind != 'b';
    range->high = dtype->kind == 'f' ? bale_infinite_key(dtype)
                                     : bale_key_of(is_signed ? all >> 1 : all, dtype);
    range->low = is_signed ? ~range->high + bale_is_time(dtype) : bale_key_of(0, dtype);
}

/* Copies of a float add up exactly, and so in any order, if both it and their number have few
 * digits. */
static bool adds_exactly(double value, int64_t items) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return value == 0 || (items <= 1 << 29 && bits % (1 << 29) == 0 && fabs(value) < 0x1p900);
}

void bale_range_constant(bale_range *range, const bale_dtype *dtype, uint64_t bits, int64_t items) {
    const int64_t key = bale_key_of(bits, dtype);
    const bool nan = bale_is_nan_key(key, dtype);
    bits = bale_bits_of(key, dtype);
    *range = (bale_range){dtype,
                          nan ? INT64_MAX : key,
                          nan ? INT64_MIN : key,
                          nan,
                          .constant = true,
                          .witnessed = BALE_UNKNOWN,
                          {bits, bits, bits},
                          nan ? items : 0};
    if (dtype->kind == 'f') {
        const double value = nan ? 0 : bale_real_of(bits, dtype);
        range->nonzeros = nan || value != 0 ? items : 0;
        range->summed = adds_exactly(value, items);
        range->sum.real = value * (double)items + 0.0;
    } else {
        range->nonzeros = bits ? items : 0;
        range->summed = !bale_is_time(dtype);
        range->sum.whole = (uint64_t)bale_whole_of(bits, dtype) * (uint64_t)items;
    }
}

bool bale_range_real_sum(double *sum, const bale_range *range, int64_t items) {
    const bale_dtype *dtype = range->dtype;
    *sum = dtype->kind == 'f' ? range->sum.real : (double)(int64_t)range->sum.whole;
    const int64_t limit = (INT64_C(1) << 53) / items;
    return range->summed &&
           (dtype->kind == 'f' || (bale_whole_of(bale_bits_of(range->low, dtype), dtype) > -limit &&
                                   bale_whole_of(bale_bits_of(range->high, dtype), dtype) < limit));
}

void bale_range_begin(bale_range_builder *self, const bale_dtype *dtype) {
    *self = (bale_range_builder){{dtype, INT64_MAX, INT64_MIN, .summed = !bale_is_time(dtype)},
                                 .least = INT64_MAX,
                                 .greatest = INT64_MIN};
}

/* Any part of a block that has one value, or only NaNs, is known as well as all of it. */
static bool is_uniform(const bale_summary *summary) {
    return summary->count == BALE_SUMMARY_CONSTANT || summary->nans == summary->count ||
           (summary->nans == 0 && summary->least == summary->greatest);
}

bool bale_range_add(bale_range_builder *self, const bale_summary *summary, int64_t size,
                    int64_t shared) {
    bale_range *all = &self->range, own;
    const bale_dtype *dtype = all->dtype;
    if (summary->count < size)
        return false;
    const bool whole = summary->count == shared, only_nans = summary->nans == summary->count,
               uniform = is_uniform(summary);
    if (uniform) {
        bale_range_constant(&own, dtype, only_nans ? bale_nan_bits(dtype) : summary->least, shared);
    } else {
        own.low = bale_key_of(summary->least, dtype);
        own.high = bale_key_of(summary->greatest, dtype);
        own.nan_count = whole || !summary->nans ? (int64_t)summary->nans : BALE_UNKNOWN;
        own.nonzeros = whole ? (int64_t)summary->nonzeros : BALE_UNKNOWN;
        own.witnesses[0] = 0;
        own.summed = false;
    }
    if (whole || !uniform)
        own.sum.whole = summary->sum.whole;

    const bool first = self->items == 0;
    all->constant = uniform && !only_nans &&
                    (first || (all->constant && all->witnesses[0] == own.witnesses[0]));
    all->witnesses[0] = own.witnesses[0];
    all->low = bale_min(all->low, own.low);
    all->high = bale_max(all->high, own.high);
    all->nans |= own.nan_count != 0;
    all->nan_count =
        (all->nan_count | own.nan_count) < 0 ? BALE_UNKNOWN : all->nan_count + own.nan_count;
    all->nonzeros =
        (all->nonzeros | own.nonzeros) < 0 ? BALE_UNKNOWN : all->nonzeros + own.nonzeros;
    all->summed &= (whole || own.summed) && (first || dtype->kind != 'f');
    all->sum.whole += own.sum.whole;
    if (whole || uniform) {
        self->least = bale_min(self->least, own.low);
        self->greatest = bale_max(self->greatest, own.high);
        self->has_nan |= own.nan_count > 0;
    }
    self->items += shared;
    return true;
}

void bale_range_end(bale_range *range, const bale_range_builder *self, int32_t source,
                    bool in_order, int64_t items) {
    const bale_range *all = &self->range;
    const bale_dtype *dtype = all->dtype;
    if (all->constant) {
        bale_range_constant(range, dtype, all->witnesses[0], items);
        if (in_order && all->summed)
            range->summed = true, range->sum = all->sum;
        return;
    }
    *range = *all;
    if (!in_order) {
        range->summed = false;
        range->nonzeros = BALE_UNKNOWN;
        range->nan_count = all->nans ? BALE_UNKNOWN : 0;
    }
    const bool has_number = self->least <= self->greatest;
    const uint64_t nan = bale_nan_bits(dtype);
    range->witnessed = has_number || self->has_nan ? source : BALE_UNKNOWN;
    range->witnesses[0] = has_number ? bale_bits_of(self->least, dtype) : nan;
    range->witnesses[1] = has_number ? bale_bits_of(self->greatest, dtype) : nan;
    range->witnesses[2] = self->has_nan ? nan : range->witnesses[0];
}
