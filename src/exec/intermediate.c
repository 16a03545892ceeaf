#include "exec/intermediate.h"

#include "array/flat.h"
#include "array/strided.h"
#include "base/budget.h"
#include "base/memory.h"

/* No smaller than the graph's own record of the result, so never worth a file. */
enum { ALWAYS_IN_MEMORY = 256 };

typedef struct holding {
    bale_context *context;
    int64_t held; /* of the budget */
    int references;
    _Alignas(64) uint8_t elements[];
} holding;

static void let_go(void *argument) {
    holding *self = argument;
    if (--self->references > 0)
        return;
    bale_context *context = self->context;
    const int64_t held = self->held;
    bale_free(self);
    bale_budget_drop(context, held);
}

static bale_status in_memory(bale_array **arrays, const bale_job *job, const bale_dtype *dtype,
                             const bale_extents *shapes, int count, int64_t bytes, int64_t held) {
    holding *self = bale_allocate(job->context, (int64_t)sizeof *self + bytes, job->error);
    if (!self) {
        bale_budget_drop(job->context, held);
        return BALE_ERROR_MEMORY;
    }
    *self = (holding){job->context, held, 1};
    const bale_wrap_options options = {.release = let_go, .user = self};
    bale_status status = BALE_OK;
    for (int i = 0; status == BALE_OK && i < count; i++) {
        status = bale_strided_wrap(&arrays[i], job->context, self->elements, dtype, &shapes[i],
                                   &options, job->error);
        self->references += status == BALE_OK;
    }
    let_go(self);
    return status;
}

bale_status bale_intermediate_new(bale_array **arrays, const bale_job *job, const bale_dtype *dtype,
                                  const bale_extents *shapes, int count) {
    const int64_t bytes = bale_volume(shapes->ndim, shapes->length) * dtype->size;
    const int64_t held = bytes > ALWAYS_IN_MEMORY ? bytes : 0;
    if (!held || bale_budget_hold(job->context, held))
        return in_memory(arrays, job, dtype, shapes, count, bytes, held);

    bale_file *file;
    BALE_TRY(bale_file_create_scratch(&file, job->context, job->near, job->error));
    bale_status status = BALE_OK;
    for (int i = 0; status == BALE_OK && i < count; i++)
        status = bale_flat_new(&arrays[i], file, dtype, &shapes[i],
                               &(bale_flat_options){.scratch = true}, job->error);
    bale_file_release(file);
    return status;
}
