#include "ops/linalg/openblas.h"

#include "base/os/os.h"
#include "base/util.h"

enum { MOST_CALLERS = 64, PACKED_DEPTH = 512, PACKED_COLUMNS = 1024 };

#define BUFFER_BYTES (32 * BALE_MIB)

typedef struct loading {
    bale_library *library;
    bale_error *error;
    bale_status status;
} loading;

static void load(void *argument) {
    loading *self = argument;
    self->status = bale_library_load(self->library, self->error);
}

/* As it loads, OpenBLAS starts a thread for each core that it may use, and those spin for a while.
 * So it is shown one core. Setting its environment variable would reach NumPy's copy too. */
bale_status bale_openblas_load(bale_library *library, bale_error *error) {
    if (__atomic_load_n(&library->loaded, __ATOMIC_ACQUIRE))
        return BALE_OK;
    loading self = {library, error};
    bale_os_on_one_core(load, &self);
    return self.status;
}

bale_status bale_plan_openblas(bale_blocking *blocking, size_t size, int ndim, const bale_box *part,
                               const int64_t *extents) {
    if (!blocking->pass.most_workers)
        blocking->pass.most_workers = MOST_CALLERS;
    return bale_plan_blocking(blocking, size, ndim, part, extents);
}

int64_t bale_openblas_allowance(int64_t rows, int64_t columns, int64_t depth, int item_size) {
    const int64_t lines = bale_min(rows, BUFFER_BYTES) + bale_min(columns, PACKED_COLUMNS);
    return bale_min(lines * bale_min(depth, PACKED_DEPTH) * item_size, BUFFER_BYTES);
}
