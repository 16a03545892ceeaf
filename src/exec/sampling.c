#include "exec/sampling.h"

#include "array/strided.h"
#include "base/budget.h"
#include "base/memory.h"
#include "codec/tuner.h"
#include "exec/pass.h"

#include <math.h>

/* Computes a few boxes from all over `node`, one after another. */
static bale_status take_samples(uint8_t *data, int count, const bale_extents *box, bale_job *job,
                                bale_array *node) {
    const int ndim = box->ndim;
    bale_status status = BALE_OK;
    for (int i = 0; status == BALE_OK && i < count; i++) {
        int64_t index[BALE_MAX_DIMS];
        /* Steps of the golden ratio do not fall in with any period that the data may have. */
        const double place = (i + fmod(0.5 + 0.618034 * i, 1)) / count;
        bale_unravel(index, ndim, (int64_t)(place * (double)bale_array_size(node)),
                     node->shape.length);
        for (int axis = 0; axis < ndim; axis++)
            index[axis] = bale_min(index[axis], node->shape.length[axis] - box->length[axis]);
        bale_array *view = NULL, *target = NULL;
        status = bale_graph_box(&view, node, index, box->length, job->error);
        if (status == BALE_OK)
            status = bale_strided_wrap(&target, job->context,
                                       data + i * bale_array_size(view) * node->dtype->size,
                                       node->dtype, box, &(bale_wrap_options){0}, job->error);
        bale_program program = {0};
        if (status == BALE_OK)
            status = bale_program_compile(&program, job, view, false);
        if (status == BALE_OK)
            status = bale_pass_write(job, &program, target);
        bale_program_free(&program);
        bale_release(view);
        bale_release(target);
    }
    return status;
}

bale_status bale_tune_writer(bale_job *job, bale_chunk_writer *writer, bale_array *node) {
    enum { LEAST_ITEMS = 2048, MOST_ITEMS = 32768, LEAST_SAMPLES = 6, MOST_SAMPLES = 12 };
    bale_encoding *encoding = &writer->next->encoding;
    bale_extents block = node->shape, box = node->shape;
    for (int axis = 0; axis < block.ndim; axis++)
        block.length[axis] = bale_min(block.length[axis], writer->next->layout.block[axis]);
    const int64_t total = bale_array_size(node),
                  share = encoding->favor == BALE_FAVOR_SIZE ? 4 : 32;
    bale_slab(box.length, box.ndim, block.length,
              bale_clamp(total / share / LEAST_SAMPLES, LEAST_ITEMS, MOST_ITEMS));
    bale_samples samples = {.items = bale_volume(box.ndim, box.length), .dtype = node->dtype};

    samples.count = (int)bale_clamp(total / samples.items / share, 1, MOST_SAMPLES);
    const int64_t size = samples.count * samples.items * node->dtype->size;
    const int64_t held = size + bale_tuner_scratch(encoding, &samples);
    if (total < LEAST_ITEMS || !bale_budget_hold(job->context, held))
        return BALE_OK;
    bale_job quiet = *job;
    quiet.settings.progress = NULL;
    uint8_t *data;
    bale_status status = BALE_NEW_BYTES(data, job->context, size, job->error);
    samples.data = data;
    if (status == BALE_OK)
        status = take_samples(data, samples.count, &box, &quiet, node);
    if (status == BALE_OK)
        status =
            bale_tune(encoding, job->context, job->kernels, &samples, writer->path, job->error);
    bale_free(data);
    bale_budget_drop(job->context, held);
    return status;
}
