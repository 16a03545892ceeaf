#include "plan/input.h"

#include "plan/compile.h"
#include "plan/relayout.h"

bale_status bale_op_input_make(bale_op_input *input, bale_job *job, bale_array *node,
                               const bale_box *part) {
    input->job = job;
    return bale_program_compile_part(&input->program, job, node, part);
}

bale_access bale_op_input_access(const bale_op_input *input, double times) {
    const bale_program *program = &input->program;
    return bale_access_of(program->elements, program->dtype->size, bale_program_cost(program),
                          times);
}

/* Only the main source counts: the others are read along its blocks. */
bale_access bale_op_input_in_boxes(const bale_op_input *input, const int64_t *box) {
    const bale_program *program = &input->program;
    const bale_source *main = bale_main_source(program);
    bale_tiling tiling;
    bale_tiling_regular(&tiling, &program->shape, box);
    bale_tiling_narrow(&tiling, ~0U, &program->part, false);
    bale_access access =
        main ? bale_source_access(&tiling, main, box) : bale_op_input_access(input, 1);
    access.items = access.wanted = (double)program->elements;
    access.item_size = program->dtype->size;
    return access;
}

bale_status bale_store_program(bale_job *job, bale_program *program, const int64_t *box,
                               bale_reason reason) {
    const bale_box part = program->part;
    bale_array *copy = NULL, *root = bale_retain(program->root);
    bale_program_free(program);
    bale_status status = bale_relayout(&copy, job, root, &part, box, reason);
    bale_release(root);
    if (status == BALE_OK)
        status = bale_program_compile_part(program, job, copy, &part);
    bale_release(copy);
    return status;
}

bale_status bale_op_input_declare(bale_op_input *input, const bale_access *access, const char *why,
                                  const int64_t *box) {
    return bale_should_store(input->job, access)
               ? bale_store_program(input->job, &input->program, box,
                                    (bale_reason){why, access->made / access->least})
               : bale_op_input_arrange(input, box);
}

bale_status bale_op_input_step(int64_t *step, bale_op_input *input, const int64_t *limit) {
    bale_traits traits;
    bale_op_input_traits(&traits, input, false);
    const int size = input->program.dtype->size;
    bale_fit_box(step, input->program.shape.ndim, limit, traits.unit,
                 bale_fewer_if_wide(bale_job_batch(input->job), size),
                 bale_fewer_if_wide(bale_job_room(input->job) / 64, size));
    return bale_op_input_arrange(input, step);
}

bale_status bale_op_input_arrange(bale_op_input *input, const int64_t *box) {
    bale_program *program = &input->program;
    const bale_access access =
        box ? bale_op_input_in_boxes(input, box) : (bale_access){.least = 1, .made = 1};
    const double waste = access.made / access.least;
    if (bale_should_store(input->job, &access))
        return bale_store_program(input->job, program, box,
                                  (bale_reason){BALE_CROSSES_BLOCKS, waste});
    bale_tiling tiling;
    if (program->source_count > 1) {
        bale_op_input_tiles(&tiling, input, program->shape.length);
        bale_tiling_narrow(&tiling, ~0U, &program->part, false);
        int64_t tile[BALE_MAX_DIMS];
        bale_tile_extents(tile, &tiling, 0);
        BALE_TRY(bale_relieve_sources(&(bool){false}, input->job, program, &tiling, tile));
    }
    program->waste = (float)waste;
    return BALE_OK;
}
