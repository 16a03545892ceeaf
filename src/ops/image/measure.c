#include "ops/image/measure.h"

#include "base/util.h"
#include "graph/convert.h"
#include "ops/barrier.h"
#include "ops/index/select.h"
#include "ops/reshape/shapes.h"
#include "ops/segment/tabulate.h"
#include "ops/sort/order.h"

bale_array *bale_build_bounding_boxes(bale_builder *in, bale_array *labels, int64_t count) {
    if (!bale_is_whole(labels->dtype))
        return BALE_REFUSE(in, BALE_ERROR_TYPE, "the labels must be integers, not %s",
                           labels->dtype->name);
    labels = bale_build_cast(in, labels, BALE_INT64);
    if (count < 1 && bale_array_size(labels))
        bale_build_read(in, &count, bale_build_reduced(in, "max", labels, ~0U));
    count = bale_max(count, 0);
    bale_array *table = bale_build_tabulated(
        in, BALE_TABULATE_BOUNDS, BALE_WITH(in, subtract, labels, 1), count, NULL, false);
    return bale_build_reshape(in, bale_build_range(in, table, 1, 1, INT64_MAX),
                              &(bale_extents){3, {count, labels->shape.ndim, 2}});
}

typedef struct groups {
    bale_array *values, *codes;
    int64_t count;
    bale_array *wanted; /* the code of each label of the index; null for a single group */
} groups;

/* A label's code is its distance from the least in the index, if few between are unwanted.
 * Otherwise it is searched for. */
static void code_by_index(bale_builder *in, groups *self, bale_array *labels, bale_array *index) {
    const int64_t size = bale_array_size(index);
    const bool whole = bale_is_whole(labels->dtype) && bale_is_whole(index->dtype);
    const int64_t *range =
        whole && size ? bale_build_values(in, bale_build_extremes(in, index), BALE_INT64) : NULL;
    if (!size) {
        self->codes = bale_build_full(in, BALE_INT64, &labels->shape, bale_int(0));
        self->wanted = bale_build_full(in, BALE_INT64, &index->shape, bale_int(0));
    } else if (range && range[0] <= range[1] &&
               (bale_int128)range[1] - range[0] < 4 * (bale_int128)size + 4 * BALE_KIB) {
        self->count = range[1] - range[0] + 1;
        self->codes = BALE_WITH(in, subtract, bale_build_cast(in, labels, BALE_INT64), range[0]);
        self->wanted = BALE_WITH(in, subtract, bale_build_cast(in, index, BALE_INT64), range[0]);
    } else {
        bale_array *sorted =
            bale_build_keep(in, bale_build_sort(in, bale_build_ravel(in, index), 0, false));
        bale_array *first = bale_build_search(in, sorted, labels, false, false),
                   *after = bale_build_search(in, sorted, labels, true, false);
        self->count = size;
        self->codes = BALE_WHERE(in, BALE_BINARY(in, less, first, after), first,
                                 bale_build_number(in, bale_int(-1)));
        self->wanted = bale_build_search(in, sorted, index, false, false);
    }
}

static groups group(bale_builder *in, bale_measured what) {
    bale_array *labels = what.labels ? what.labels : bale_build_number(in, bale_int(1)),
               *index = what.labels ? what.index : NULL;
    bale_extents shape = what.values->shape;
    if (!bale_shape_broadcast(&shape, &labels->shape))
        BALE_REFUSE(in, BALE_ERROR_VALUE, "the labels have shape %s, but the input has shape %s",
                    bale_format_shape(&labels->shape).text,
                    bale_format_shape(&what.values->shape).text);
    if (!bale_is_real(what.values->dtype))
        bale_build_unsupported(in, what.values->dtype);
    groups self = {bale_build_broadcast(in, what.values, &shape), .count = 1};
    if (index && index->shape.ndim) {
        code_by_index(in, &self, labels, index);
    } else {
        bale_array *inside =
            index ? BALE_BINARY(in, equal, labels, index) : BALE_WITH(in, greater, labels, 0);
        self.codes = BALE_WITH(in, subtract, bale_build_cast(in, inside, BALE_INT64), 1);
    }
    self.codes = bale_build_broadcast(in, self.codes, &shape);
    return self;
}

static bale_array *pick(bale_builder *in, const groups *self, bale_array *results) {
    if (!bale_build_ok(in))
        return bale_build_nothing(in);
    return self->wanted ? bale_build_take(in, results, self->wanted, 0, false)
                        : bale_build_squeeze(in, results, 1);
}

/* As in SciPy, the sum of a single group has NumPy's dtype, and the least of each of several groups
 * is that of its numbers. */
bale_array *bale_build_measure(bale_builder *in, const char *name, bale_measured what) {
    groups self = group(in, what);
    const bale_reduction_row *row =
        bale_find_reduction(self.wanted && strcmp(name, "min") == 0 ? "nanmin" : name);
    const bool sums = row->family == BALE_FAMILY_TOTAL;
    if (sums && self.wanted)
        self.values = bale_build_cast(in, self.values, BALE_FLOAT64);
    bale_array *results = pick(
        in, &self, bale_build_reduce_by_codes(in, row, self.values, self.codes, self.count, 0));
    return sums
               ? bale_build_cast(in, results, bale_build_reduced(in, name, self.values, ~0U)->dtype)
               : results;
}

bale_array *bale_build_centres(bale_builder *in, bale_measured what) {
    const groups self = group(in, what);
    bale_array *table = bale_build_tabulated(in, BALE_TABULATE_CENTRE, self.codes, self.count,
                                             bale_build_cast(in, self.values, BALE_FLOAT64), false);
    table = bale_build_extract(in, table, 0, BALE_FLOAT64);
    return pick(in, &self,
                BALE_BINARY(in, divide, bale_build_range(in, table, 1, 2, INT64_MAX),
                            bale_build_range(in, table, 1, 1, 2)));
}
