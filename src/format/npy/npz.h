/* NumPy's .npz files: zip files of .npy files. */
#ifndef BALE_FORMAT_NPY_NPZ_H
#define BALE_FORMAT_NPY_NPZ_H

#include "format/dataset.h"

/* `keys` are those of the zip file. A compressed member is unpacked to `spool` when it is first
 * read. */
bale_status bale_npz_open(bale_dataset **dataset, bale_store *zip, const bale_names *keys,
                          bale_spool *spool, bale_error *error);

#endif
