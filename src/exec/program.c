#include "exec/program.h"

#include "base/memory.h"
#include "exec/engine.h"
#include "exec/scan.h"
#include "function/plugin.h"
#include "kernel/copy.h"

void bale_source_init(bale_source *source, bale_array *array, const bale_map *map) {
    *source = (bale_source){.array = array, .map = *map, .forward = true};
    bale_array_traits(&source->traits, array);
    int64_t previous = -1;
    for (const struct bale_map_axis *of = map->of; of < map->of + map->ndim; of++) {
        source->forward &= of->axis == BALE_FIXED || (of->step == 1 && of->axis > previous);
        previous = bale_max(previous, of->axis);
    }
}

static bale_status load_item(bale_program *program, const bale_source *item, const bale_job *job) {
    const int size = item->array->dtype->size;
    uint8_t *room = (uint8_t *)(program->scalars + item->scalar);
    BALE_TRY(bale_source_read_item(room, item, job));
    bale_copy_line(room + size, size, room, 0, BALE_STRIP - 1, size);
    return BALE_OK;
}

static void find_memory(bale_source *source) {
    if (source->traits.memory.data)
        bale_array_traits(&source->traits, source->array);
}

bale_status bale_program_open(bale_program *program, const bale_job *job) {
    for (int i = 0; i < program->source_count; i++)
        find_memory(&program->sources[i]);
    for (int i = 0; i < program->item_count; i++) {
        find_memory(&program->items[i]);
        BALE_TRY(load_item(program, &program->items[i], job));
    }
    return bale_engine_choose(program, job);
}

static void release_source(const bale_source *source) {
    if (!source->borrowed)
        bale_release(source->array);
}

void bale_program_free(bale_program *program) {
    for (int i = 0; i < program->source_count; i++)
        release_source(&program->sources[i]);
    for (int i = 0; i < program->item_count; i++)
        release_source(&program->items[i]);
    bale_code_release(program->code);
    bale_free(program->instructions);
    bale_free(program->sources);
    bale_free(program->items);
    bale_free(program->scalars);
    *program = (bale_program){program->shape, program->dtype};
}

/* A run of wide elements is never longer than its tile. But pack decodes whole runs of numbers, and
 * their kernels compute to the end of a strip. */
int64_t bale_register_bytes(const bale_program *program, int64_t tile_items) {
    const int64_t items = bale_min(tile_items, BALE_RUN);
    return bale_max(bale_max(8L * BALE_RUN, bale_round_up(items * program->widest, 64)),
                    bale_round_up(items, BALE_STRIP) * bale_min(program->widest, BALE_MAX_ITEM));
}

int64_t bale_program_bytes(const bale_program *program) {
    return program->instruction_count * (int64_t)sizeof(bale_instruction) +
           (program->source_count + program->item_count) * (int64_t)sizeof(bale_source) +
           program->scalar_count * (int64_t)sizeof(bale_strip);
}

int64_t bale_program_item_bytes(const bale_program *program) {
    int64_t bytes = 0;
    for (int i = 0; i < program->source_count; i++)
        bytes += program->sources[i].array->dtype->size;
    return bytes;
}

int bale_program_weight(const bale_program *program) {
    int weight = program->instruction_count;
    for (int i = 0; i < program->source_count; i++)
        weight += program->sources[i].traits.weight;
    for (int i = 0; i < program->instruction_count; i++)
        weight += program->instructions[i].udf ? BALE_FOREIGN_WEIGHT : 0;
    return weight;
}

bool bale_program_is_remote(const bale_program *program) {
    bool remote = false;
    for (int i = 0; i < program->source_count; i++)
        remote |= program->sources[i].traits.remote;
    return remote;
}

bale_status bale_program_verify(const bale_program *program, bale_error *error) {
    for (int i = 0; i < program->source_count; i++)
        if (program->sources[i].array->kind->verify)
            BALE_TRY(program->sources[i].array->kind->verify(program->sources[i].array, error));
    return BALE_OK;
}

void bale_overlap_widen(bale_box *box, int ndim, const bale_overlap *overlap) {
    for (int axis = 0; axis < ndim; axis++) {
        box->start[axis] -= overlap->before[axis];
        box->count[axis] += overlap->before[axis] + overlap->after[axis];
    }
}
