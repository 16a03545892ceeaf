#include "plan/blocking.h"

#include "base/memory.h"

bale_status bale_blocking_make(bale_pass **pass, bale_blocking *blocking, size_t size, int ndim,
                               const bale_box *part, const int64_t *extents) {
    const bale_job *job = blocking->pass.job;
    bale_blocking *self;
    BALE_TRY(BALE_NEW_BYTES(self, job->context, (int64_t)size, job->error));
    memcpy(self, blocking, size);
    memset(blocking->inputs, 0, sizeof blocking->inputs);
    *pass = &self->pass;
    self->pass.type = &bale_blocking_sink;
    self->pass.program.dtype = BALE_UINT8;
    self->pass.ordered = self->retire != NULL;
    self->pass.inputs = self->inputs;
    while (self->pass.input_count < BALE_BLOCKING_INPUTS &&
           self->inputs[self->pass.input_count].job)
        self->pass.input_count++;
    bale_blocking_cover(self, ndim, part, extents);
    return BALE_OK;
}

bale_status bale_plan_blocking(bale_blocking *blocking, size_t size, int ndim, const bale_box *part,
                               const int64_t *extents) {
    bale_pass *pass = NULL;
    const bale_status status = bale_blocking_make(&pass, blocking, size, ndim, part, extents);
    return bale_plan_pass(pass, status);
}

bale_status bale_blocking_end(bale_blocking *blocking, bale_status status) {
    for (int i = 0; i < BALE_BLOCKING_INPUTS; i++)
        if (blocking->inputs[i].job)
            bale_program_free(&blocking->inputs[i].program);
    return status;
}
