#include "exec/sampling.h"

#include "array/strided.h"
#include "base/budget.h"
#include "base/memory.h"
#include "codec/tuner.h"
#include "exec/sinks.h"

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

/* Where the node's own blocks lie across the writer's, a sample decodes far more than it keeps.
 * Then it is made smaller. Gives the elements that it decodes. */
static bale_status limit_cost(int64_t *cost, bale_extents *box, bale_job *job, bale_array *node) {
    enum { LEAST_ITEMS = 1024, SHARE = 16 };
    int64_t unit[BALE_MAX_DIMS];
    bale_program program;
    const bale_status status = bale_program_compile(&program, job, node, false);
    if (status == BALE_OK)
        bale_program_unit(unit, &program, true);
    bale_program_free(&program);
    BALE_TRY(status);
    for (const bale_extents given = *box;;) {
        const int64_t items = bale_volume(box->ndim, box->length);
        *cost = 1;
        for (int axis = 0; axis < box->ndim; axis++)
            *cost *= bale_round_up(box->length[axis], unit[axis]);
        if (*cost <= bale_max(bale_array_size(node) / SHARE, 8 * items) || items < 2 * LEAST_ITEMS)
            return BALE_OK;
        bale_slab(box->length, box->ndim, given.length, items / 2);
    }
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
    int64_t cost;
    BALE_TRY(limit_cost(&cost, &box, job, node));
    bale_samples samples = {.items = bale_volume(box.ndim, box.length), .dtype = node->dtype};
    samples.count =
        (int)bale_clamp(bale_min(total / samples.items / share, total / cost / 4), 1, MOST_SAMPLES);
    const int64_t size = samples.count * samples.items * node->dtype->size;
    const int64_t held = size + bale_tuner_scratch(encoding, &samples);
    if (total < LEAST_ITEMS || !bale_budget_hold(job->context, held))
        return BALE_OK;
    const int64_t effort = job->effort;
    job->effort = 0; /* sampling is no part of the progress */
    uint8_t *data;
    bale_status status = BALE_NEW_BYTES(data, job->context, size, job->error);
    samples.data = data;
    if (status == BALE_OK)
        status = take_samples(data, samples.count, &box, job, node);
    job->effort = effort;
    if (status == BALE_OK)
        status =
            bale_tune(encoding, job->context, job->kernels, &samples, writer->path, job->error);
    bale_free(data);
    bale_budget_drop(job->context, held);
    return status;
}
