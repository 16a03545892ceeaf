/* Plans the passes that write plain elements or chunks. */
#include "plan/sinks.h"

#include "array/strided.h"
#include "base/memory.h"
#include "plan/compile.h"

static bale_status begin(bale_pass *pass, const bale_sink_type *type, bale_job *job,
                         const char *name, bale_array *root) {
    pass->type = type;
    pass->job = job;
    pass->name = name;
    return root ? bale_program_compile(&pass->program, job, root, false) : BALE_OK;
}

/* How many elements are decoded for each that is taken, where a source is indexed by integers. */
static int64_t amplification(const bale_program *program) {
    int64_t most = 1;
    for (int i = 0; i < program->source_count; i++) {
        const bale_source *source = &program->sources[i];
        int64_t depth = 1;
        for (int axis = 0; source->traits.chunked && axis < source->map.ndim; axis++)
            depth *= source->map.of[axis].axis == BALE_FIXED ? source->traits.unit[axis] : 1;
        most = bale_max(most, depth);
    }
    return bale_min(most, BALE_RUN);
}

/* One slab would hold all of a series, though it meets enough blocks for all workers. */
static void plan_slabs(bale_pass *pass) {
    enum { PARTS = 8, MUCH = 1024 * 1024 /* elements decoded */ };
    const bale_extents *shape = &pass->program.shape;
    const int64_t size = bale_volume(shape->ndim, shape->length),
                  depth = amplification(&pass->program),
                  most = bale_fewer_if_wide(bale_block_target(&pass->job->settings),
                                            pass->program.widest);
    int64_t slab[BALE_MAX_DIMS], unit[BALE_MAX_DIMS];
    if (size < PARTS * most && size * depth >= MUCH) {
        pass->weight = (int)depth;
        bale_program_unit(unit, &pass->program, false);
        bale_fit_box(slab, shape->ndim, shape->length, unit, size / PARTS, most);
    } else {
        bale_slab(slab, shape->ndim, shape->length, most);
    }
    bale_tiling_regular(&pass->tiling, shape, slab);
}

/* A block that two tiles share would be fetched twice. So the tiles of a reversed source on a
 * server follow the mirror image of its grid. */
static bool follow_mirrored(bale_pass *pass) {
    const bale_source *source = bale_main_source(&pass->program);
    if (!source || !source->traits.remote || !source->traits.chunked || source->traits.grid)
        return false;
    bale_source mirrored = *source;
    for (int axis = 0; axis < mirrored.map.ndim; axis++) {
        struct bale_map_axis *of = &mirrored.map.of[axis];
        const int64_t chunk = source->array->layout->chunk[axis];
        if (of->step == -1)
            *of = (struct bale_map_axis){of->axis, chunk - 1 - of->start % chunk, 1};
    }
    bale_program alone = pass->program;
    alone.sources = &mirrored;
    alone.source_count = 1;
    return bale_tiling_follow(&pass->tiling, &alone, false);
}

bale_status bale_sink_write(bale_pass **pass, bale_job *job, bale_array *root, bale_array *target) {
    bale_write_sink *self;
    BALE_TRY(BALE_NEW(self, job->context, 1, job->error));
    BALE_TRY(begin(*pass = &self->pass, &bale_write_sink_type, job, "write", root));
    const bale_program *program = &self->pass.program;
    bale_array_traits(&self->traits, self->target = target);
    self->pass.most_workers = bale_is_strided(target) && bale_strided_may_repeat(target);
    if (!bale_tiling_follow(&self->pass.tiling, program, !self->traits.memory.data) &&
        !follow_mirrored(*pass))
        plan_slabs(*pass);
    bale_pass_size_tasks(*pass, ~0U, BALE_MIB, 0);
    return BALE_OK;
}

bale_status bale_sink_encode(bale_pass **pass, bale_job *job, bale_array *root,
                             const bale_output *output, const void *constant) {
    bale_chunk_writer *writer = output->writer;
    const bale_layout *layout = &writer->next->layout;
    const int64_t chunk_items = layout->block_count * layout->block_items;
    bale_encode_sink *self;
    BALE_TRY(BALE_NEW(self, job->context, 1, job->error));
    bale_program *program = &self->pass.program;
    BALE_TRY(begin(*pass = &self->pass, &bale_encode_sink_type, job, "store", root));
    if (!root)
        *program = (bale_program){writer->next->array.shape, writer->next->array.dtype};
    self->pass.ordered = writer->type->retire != NULL;
    self->output = *output;
    self->constant = constant;
    /* A constant that fills whole chunks needs no room for their blocks, however large they are. */
    const bool only_values =
        constant && bale_shape_equal(&program->shape, &writer->next->array.shape);
    if (only_values && self->pass.ordered)
        writer->chunk_scratch =
            bale_min(writer->chunk_scratch, BALE_BLOSC_HEADER + program->dtype->size);
    if (!only_values && bale_encoding_ties_blocks(&writer->next->encoding))
        self->tied_bytes = chunk_items * program->dtype->size;

    bale_tiling *tiling = &self->pass.tiling;
    bale_tiling_of_layout(tiling, output->region, layout);
    bale_pass_size_tasks(*pass, ~0U, only_values ? 512 * chunk_items : 256 * BALE_KIB,
                         2 * writer->chunk_scratch / bale_task_extents(NULL, tiling, ~0U));
    return BALE_OK;
}
