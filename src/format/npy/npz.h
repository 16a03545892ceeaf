/* NumPy's .npz files: zip files of .npy files. */
#ifndef BALE_FORMAT_NPY_NPZ_H
#define BALE_FORMAT_NPY_NPZ_H

#include "format/saving.h"

/* The entries of a file to write. */
typedef struct bale_npz_members {
    bale_names keys;
    bale_array **arrays; /* with room for all */
} bale_npz_members;

/* npz_write.c */
void bale_npz_add(bale_builder *in, bale_npz_members *members, const char *name, bale_array *array);
void bale_npz_begin(bale_saving *saving);
void bale_npz_end(bale_saving *saving);
void bale_npz_preview(bale_saving *saving);

/* scipy.c: puts a sparse array in the place of the dataset, if that is one of SciPy's files. */
bale_status bale_open_scipy(bale_opened *opened, const char *path, bale_error *error);

/* Adds the members of such a file. */
enum { BALE_SCIPY_MEMBERS = 6 };
void bale_add_scipy_members(bale_builder *in, bale_npz_members *members, bale_array *sparse);

#endif
