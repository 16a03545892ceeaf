/* NumPy's .npy files, in versions 1 to 3. */
#ifndef BALE_FORMAT_NPY_NPY_H
#define BALE_FORMAT_NPY_NPY_H

#include "array/flat.h"

#define BALE_NPY_MAGIC "\x93NUMPY"

typedef struct bale_npy_header {
    const bale_dtype *dtype;
    bale_extents shape;
    bale_flat_options options;
} bale_npy_header;

/* Fails if a file of `size` bytes is too short for its elements. */
bale_status bale_npy_read_header(bale_npy_header *out, bale_file *file, int64_t size,
                                 bale_error *error);

bale_status bale_npy_open(bale_array **array, bale_file *file, bale_error *error);

/* Writes the header to a created file, and gives the array whose boxes are then to be written. */
bale_status bale_npy_create(bale_array **array, bale_file *file, const bale_dtype *dtype,
                            const bale_extents *shape, bale_error *error);

#endif
