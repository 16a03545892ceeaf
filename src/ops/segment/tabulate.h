/* Statistics of groups from one pass, where each element has the number of its group as a code. */
#ifndef BALE_OPS_SEGMENT_TABULATE_H
#define BALE_OPS_SEGMENT_TABULATE_H

#include "ops/reduce/statistics.h"

/* What a table has after column 0, which counts the group's elements. */
typedef enum bale_tabulation {
    BALE_TABULATE_COUNT,    /* nothing; it takes no values */
    BALE_TABULATE_BOUNDS,   /* for each axis a start and a stop; likewise */
    BALE_TABULATE_SUM,      /* these three in the type of the values */
    BALE_TABULATE_LEAST,    /* with `skips_nans`, a NaN only if all are */
    BALE_TABULATE_GREATEST, /* likewise */
    BALE_TABULATE_MOMENTS,  /* of float64: the mean, and the sum of the squared deviations */
    BALE_TABULATE_CENTRE    /* of float64: the sum, and for each axis that of value times index */
} bale_tabulation;

/* An int64 table with a row for each code from 0 to just below `count`. Other codes are ignored,
 * and the row of an empty group is zeros. The values are int64 or float64, and have the shape of
 * the codes. */
bale_array *bale_build_tabulated(bale_builder *in, bale_tabulation what, bale_array *codes,
                                 int64_t count, bale_array *values, bool skips_nans);

/* One of its columns, whose bits are of `dtype`. */
bale_array *bale_build_column(bale_builder *in, bale_array *table, int column,
                              const bale_dtype *dtype);

/* Whether the next function takes this reduction. */
bool bale_can_tabulate(const bale_reduction_row *row, const bale_dtype *dtype);

/* The reduction of each group, in 64 bits or the dtype of the values. An empty one has 0 for its
 * sum and extremes, and NaN for its mean and variance. */
bale_array *bale_build_reduce_by_codes(bale_builder *in, const bale_reduction_row *row,
                                       bale_array *values, bale_array *codes, int64_t count,
                                       double correction);

/* `bale_build_groupby` for labels of several dimensions. */
bale_array *bale_build_zonal(bale_builder *in, const char *name, bale_array *array,
                             bale_array *labels, int axis, bale_reduce_request request);

#endif
