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

/* Encodes `source` through a writer of its shape and dtype, and finishes that. */
bale_status bale_exec_encode(bale_array **result, bale_chunk_writer *writer, bale_array *source,
                             const char *near, bale_error *error);

#endif
