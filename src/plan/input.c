#include "plan/input.h"

#include "plan/compile.h"
#include "plan/relayout.h"

bale_status bale_op_input_make(bale_op_input *input, bale_job *job, bale_array *node,
                               const bale_box *part) {
    input->job = job;
    BALE_TRY(bale_program_compile(&input->program, job, node, false));
    input->program.part = *part;
    input->program.elements = bale_volume(node->shape.ndim, part->count);
    for (int i = 0; i < input->program.source_count; i++)
        input->program.sources[i].small = input->program.elements <= BALE_SMALL_READ;
    return BALE_OK;
}

bool bale_op_input_is_wasteful(const bale_op_input *input, const bale_box *part,
                               const int64_t *box) {
    const bale_source *main = bale_main_source(&input->program);
    bale_tiling tiling;
    bale_tiling_regular(&tiling, &input->program.shape, box);
    bale_tiling_narrow(&tiling, ~0U, part, false);
    return main && bale_needs_relayout(&tiling, main, box);
}

bale_status bale_op_input_copy(bale_op_input *input, const bale_box *part, const int64_t *box) {
    bale_array *copy = NULL, *node = bale_retain(input->program.root);
    bale_program_free(&input->program);
    bale_status status = bale_relayout(&copy, input->job, node, part, box, (bale_reason){0});
    bale_release(node);
    if (status == BALE_OK)
        status = bale_op_input_make(input, input->job, copy, part);
    bale_release(copy);
    return status;
}

bale_status bale_op_input_step(int64_t *step, bale_op_input *input, const bale_box *part,
                               const int64_t *limit) {
    bale_traits traits;
    bale_op_input_traits(&traits, input, false);
    const int size = input->program.dtype->size;
    bale_fit_box(step, input->program.shape.ndim, limit, traits.unit,
                 bale_fewer_if_wide(bale_job_batch(input->job), size),
                 bale_fewer_if_wide(bale_job_room(input->job) / 64, size));
    return bale_op_input_arrange(input, part, step);
}

bale_status bale_op_input_arrange(bale_op_input *input, const bale_box *part, const int64_t *box) {
    if (box && bale_op_input_is_wasteful(input, part, box))
        return bale_op_input_copy(input, part, box);
    if (input->program.source_count < 2)
        return BALE_OK;
    bale_tiling tiling;
    bale_op_input_tiles(&tiling, input, input->program.shape.length);
    bale_tiling_narrow(&tiling, ~0U, part, false);
    return bale_relieve_sources(&(bool){false}, input->job, &input->program, &tiling);
}
