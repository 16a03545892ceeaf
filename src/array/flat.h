/* Arrays whose elements lie in a file one after another, as in .npy and in spilled intermediates.
 */
#ifndef BALE_ARRAY_FLAT_H
#define BALE_ARRAY_FLAT_H

#include "array/array.h"
#include "io/file.h"

typedef struct bale_flat_options {
    int64_t offset; /* of the first element */
    bool fortran, swapped;
    bool scratch;       /* nothing else can change the file */
    const char *format; /* for `bale_describe`; null for "npy" */
    int64_t row_stride; /* unless 0: the bytes along axis 0, where other data lies in between */
} bale_flat_options;

/* Only an array in C order, without gaps and of native bytes can be written. The caller checks that
 * the file is long enough; otherwise only reading fails. */
bale_status bale_flat_new(bale_array **array, bale_file *file, const bale_dtype *dtype,
                          const bale_extents *shape, const bale_flat_options *options,
                          bale_error *error);

bale_file *bale_flat_file(const bale_array *array); /* borrowed; null for any other kind */

#endif
