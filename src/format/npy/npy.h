/* NumPy's .npy files, in versions 1 to 3. */
#ifndef BALE_FORMAT_NPY_NPY_H
#define BALE_FORMAT_NPY_NPY_H

#include "array/flat.h"

#define BALE_NPY_MAGIC "\x93NUMPY"

bale_status bale_npy_open(bale_array **array, bale_file *file, bale_error *error);

/* Writes the header to a created file, and gives the array whose boxes are then to be written. */
bale_status bale_npy_create(bale_array **array, bale_file *file, const bale_dtype *dtype,
                            const bale_extents *shape, bale_error *error);

#endif
