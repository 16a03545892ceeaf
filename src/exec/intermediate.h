/* Room for a staged result: in memory while the budget has some, and otherwise in a spill file.
 * It has the whole shape of its node, but holds only the part that is needed, and nothing may read
 * or write outside that. */
#ifndef BALE_EXEC_INTERMEDIATE_H
#define BALE_EXEC_INTERMEDIATE_H

#include "exec/job.h"

/* A file is a grid of cells, each in C order, so that it can be written in boxes of one shape and
 * read in boxes of another. `part` is null for all, and `cell` for one. */
bale_status bale_intermediate_new(bale_array **array, bale_job *job, const bale_dtype *dtype,
                                  const bale_extents *shape, const bale_box *part,
                                  const int64_t *cell);

/* Whether one of this size would now be in memory. */
bool bale_intermediate_fits(const bale_job *job, int64_t bytes);

/* Threads may write different boxes at once. */
bale_status bale_intermediate_put(bale_array *array, const bale_box *box, const bale_span *from,
                                  bale_error *error);

bool bale_is_intermediate(const bale_array *array);

/* Whether it is an intermediate that lacks some of its elements. */
bool bale_is_partial(const bale_array *array);

#endif
