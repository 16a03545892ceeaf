/* The executor: the one place where lazy arrays become values. Sources must be snapshots. */
#ifndef BALE_EXEC_EXEC_H
#define BALE_EXEC_EXEC_H

#include "array/writer.h"

/* Writes `source` into `target`, which has its shape and dtype and takes boxes. They may overlap.
 * Intermediates that spill go beside `near`, which may be null. */
bale_status bale_exec_write(bale_array *target, bale_array *source, const char *near,
                            bale_error *error);

/* The same into a target of another shape and the same size, in C order. */
bale_status bale_exec_write_flat(bale_array *target, bale_array *source, bale_error *error);

/* Writes `source` to a region of its shape, through a writer of its dtype. The rest of the chunks
 * that it touches comes from the writer's old version, which has the same shape as the next. */
bale_status bale_exec_encode(bale_chunk_writer *writer, const bale_region *region,
                             bale_array *source, bale_error *error);

#endif
