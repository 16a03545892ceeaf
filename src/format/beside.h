/* Files that belong to the one that is being opened, and lie beside it on a disk or a server. */
#ifndef BALE_FORMAT_BESIDE_H
#define BALE_FORMAT_BESIDE_H

#include "format/dataset.h"

/* The file whose name is the first `stem` bytes of the given one, and `ending`; null if there is
 * none. So it lies beside a symbolic link, and not beside its target. It holds no descriptor. */
bale_status bale_open_beside(bale_file **file, const bale_opening *opening, size_t stem,
                             const char *ending, bale_error *error);

#endif
