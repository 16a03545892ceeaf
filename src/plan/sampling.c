#include "plan/sampling.h"

#include "codec/tuner.h"
#include "plan/blocking.h"

#include <math.h>

enum { WORTH_TUNING = 2048 }; /* elements */

/* Its boxes are the numbers of the samples, which lie one after another in `shared`. */
typedef struct sampler {
    bale_blocking blocking;
    bale_chunk_writer *writer;
    bale_extents box;
    bale_samples samples;
} sampler;

static bale_status take_sample(bale_blocking *blocking, bale_worker_state *local,
                               const bale_box *number) {
    const sampler *self = (sampler *)blocking;
    const bale_extents *shape = &blocking->inputs->program.shape;
    const double index = (double)number->start[0];
    /* Steps of the golden ratio do not fall in with any period that the data may have. */
    const double place = (index + fmod(0.5 + 0.618034 * index, 1)) / self->samples.count;
    bale_box box = bale_whole_box(&self->box);
    bale_unravel(box.start, shape->ndim,
                 (int64_t)(place * (double)bale_volume(shape->ndim, shape->length)), shape->length);
    for (int axis = 0; axis < shape->ndim; axis++)
        box.start[axis] = bale_min(box.start[axis], shape->length[axis] - box.count[axis]);
    const int64_t bytes = self->samples.items * self->samples.dtype->size;
    return bale_cursor_fill(local->cursors, blocking->inputs, &box,
                            blocking->shared + number->start[0] * bytes, local->error);
}

static bale_status tune(bale_blocking *blocking) {
    sampler *self = (sampler *)blocking;
    const bale_job *job = blocking->pass.job;
    self->samples.data = blocking->shared;
    return bale_tune(&self->writer->next->encoding, job->context, job->kernels, &self->samples,
                     job->error);
}

/* Where the node's own blocks lie across the writer's, a sample decodes far more than it keeps.
 * Then it is made smaller. Gives the elements that it decodes. */
static int64_t limit_cost(bale_extents *box, const bale_program *program) {
    enum { LEAST_ITEMS = 1024, SHARE = 16 };
    int64_t unit[BALE_MAX_DIMS];
    bale_program_unit(unit, program, true);
    for (const bale_extents given = *box;;) {
        const int64_t items = bale_volume(box->ndim, box->length);
        int64_t cost = 1;
        for (int axis = 0; axis < box->ndim; axis++)
            cost *= bale_round_up(box->length[axis], unit[axis]);
        if (cost <= bale_max(program->elements / SHARE, 8 * items) || items < 2 * LEAST_ITEMS)
            return cost;
        bale_slab(box->length, box->ndim, given.length, items / 2);
    }
}

static bale_status plan(sampler *self, bale_array *node) {
    enum { MOST_ITEMS = 32768, LEAST_SAMPLES = 6, MOST_SAMPLES = 12 };
    bale_blocking *blocking = &self->blocking;
    bale_job *job = blocking->pass.job;
    const bale_chunked *next = self->writer->next;
    const bale_box whole = bale_whole_box(&node->shape);
    BALE_TRY(bale_op_input_make(blocking->inputs, job, node, &whole));
    bale_extents block = node->shape;
    for (int axis = 0; axis < block.ndim; axis++)
        block.length[axis] = bale_min(block.length[axis], next->layout.block[axis]);
    /* In a small sample, the tables of an entropy coder would weigh more than in a block. */
    const bool for_size = next->encoding.favor == BALE_FAVOR_SIZE;
    const int64_t total = bale_array_size(node), share = for_size ? 4 : 32;
    bale_slab(self->box.length, block.ndim, block.length,
              bale_clamp(total / share / LEAST_SAMPLES, for_size ? MOST_ITEMS / 2 : WORTH_TUNING,
                         MOST_ITEMS));
    const int64_t cost = limit_cost(&self->box, &blocking->inputs->program);
    const int64_t items = bale_volume(block.ndim, self->box.length),
                  count = bale_clamp(bale_min(total / items / share, total / cost / 4), 1,
                                     MOST_SAMPLES);
    self->samples = (bale_samples){
        .count = (int)count, .items = items, .shape = self->box, .dtype = node->dtype};
    blocking->inputs->program.elements = count * items;
    blocking->shared_bytes = count * items * node->dtype->size;
    blocking->foreign_bytes = bale_tuner_scratch(&next->encoding, &self->samples);
    bale_pass *pass;
    BALE_TRY(bale_blocking_make(&pass, blocking, sizeof *self, 1, &(bale_box){{0}, {count}},
                                &(int64_t){1}));
    if (bale_pass_least(pass) <= bale_plan_room(job))
        return bale_plan_pass(pass, BALE_OK);
    bale_pass_free(pass);
    return BALE_OK;
}

bale_status bale_plan_tuning(bale_job *job, bale_chunk_writer *writer, bale_array *node) {
    if (bale_array_size(node) < WORTH_TUNING)
        return BALE_OK;
    sampler self = {{{.job = job, .name = "sample", .most_workers = 1, .minor = true},
                     .visit = take_sample,
                     .finish = tune},
                    writer,
                    .box = node->shape};
    return bale_blocking_end(&self.blocking, plan(&self, node));
}
