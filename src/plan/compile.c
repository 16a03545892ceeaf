/* Turns a fused expression into three-address code, by value numbering.
 *
 * It walks pairs of a node and a map from the pass's indices to the node's, so that views and
 * broadcasting sink down to the stored arrays. Equal pairs, equal constants and equal operations on
 * equal values are each compiled once. Registers are then assigned by a linear scan.
 *
 *     d = a[1:] - a[:-1]; d * d + 1        r0 = load a, from index 1
 *                                          r1 = load a, from index 0
 *                                          r2 = r0 - r1
 *                                          r1 = r2 * r2
 *                                          r2 = r1 + the scalar 1
 *
 * An array of which the pass takes one element is a scalar too, which is read when the pass starts.
 */
#include "plan/compile.h"

#include "base/memory.h"
#include "kernel/copy.h"
#include "plan/planner.h"
#include "plan/rewrite/pruning.h"

/* While compiling, a value is 2 * (its instruction), or 2 * (its scalar) + 1. */
typedef struct frame {
    bale_array *node;
    int64_t map;
} frame;

typedef struct compiler {
    bale_program *program;
    const bale_job *job;
    bale_map *maps;
    int64_t map_count;
    frame *stack;
    bale_table values; /* of (node, map), (size, scalar bits) and (loop, inputs) */
} compiler;

static bale_status remember(compiler *self, uint64_t a, uint64_t b, int64_t value) {
    return bale_table_put(&self->values, self->job->context, a, b, value, self->job->error);
}

static bale_status intern_map(int64_t *id, compiler *self, const bale_map *map) {
    for (*id = self->map_count - 1; *id >= 0; --*id)
        if (bale_map_equal(&self->maps[*id], map))
            return BALE_OK;
    BALE_TRY(BALE_RESERVE(self->maps, self->job->context, self->map_count + 1, self->job->error));
    self->maps[ *id = self->map_count++] = *map;
    return BALE_OK;
}

static bale_status input_frame(frame *out, compiler *self, frame user, int index) {
    bale_array *input = user.node->inputs[index];
    *out = (frame){bale_schedule_resolve(self->job->planner->schedule, input), user.map};
    bale_map step, map;
    if (user.node->kind == &bale_view_kind)
        step = ((bale_view *)user.node)->map;
    else if (!bale_shape_equal(&input->shape, &user.node->shape))
        bale_map_broadcast(&step, &input->shape, user.node->shape.ndim);
    else
        return BALE_OK;
    bale_map_compose(&map, &step, &self->maps[user.map]);
    return intern_map(&out->map, self, &map);
}

static bale_status emit(int64_t *value, compiler *self, bale_instruction instruction) {
    bale_program *program = self->program;
    BALE_TRY(BALE_RESERVE(program->instructions, self->job->context, program->instruction_count + 1,
                          self->job->error));
    *value = 2L * program->instruction_count;
    program->instructions[program->instruction_count++] = instruction;
    return BALE_OK;
}

/* The room for the next scalar. */
static bale_status reserve_scalar(uint8_t **room, compiler *self, int size) {
    bale_program *program = self->program;
    BALE_TRY(BALE_RESERVE(program->scalars, self->job->context,
                          program->scalar_count + bale_ceil_div(size, 8), self->job->error));
    *room = (uint8_t *)(program->scalars + program->scalar_count);
    return BALE_OK;
}

static int64_t take_scalar(bale_program *program, int size) {
    const int64_t value = 2L * program->scalar_count + 1;
    program->scalar_count += (int32_t)bale_ceil_div(size, 8);
    return value;
}

/* The element is in that room. */
static bale_status emit_constant(int64_t *value, compiler *self, uint8_t *room, int size) {
    const uint64_t bits = bale_load_le(room, (size_t)bale_min(size, 8));
    if (size <= 8 && (*value = bale_table_get(&self->values, (uint64_t)size, bits)) >= 0)
        return BALE_OK;
    bale_copy_line(room + size, size, room, 0, BALE_STRIP - 1, size);
    *value = take_scalar(self->program, size);
    return size <= 8 ? remember(self, (uint64_t)size, bits, *value) : BALE_OK;
}

/* Whether the source gives few elements, or one layer of thicker blocks, as a loop over rows takes.
 */
static bool is_small_read(const bale_source *source, int64_t elements) {
    bool thin = false;
    for (int axis = 0; source->traits.chunked && axis < source->map.ndim; axis++)
        thin |= source->map.of[axis].axis == BALE_FIXED && source->traits.unit[axis] > 1;
    return thin || elements <= BALE_SMALL_READ;
}

static bale_status emit_stored(int64_t *value, compiler *self, frame at) {
    bale_program *program = self->program;
    bale_source source;
    bale_source_init(&source, at.node, &self->maps[at.map]);
    source.small = is_small_read(&source, bale_volume(program->shape.ndim, program->shape.length));
    source.thorough = bale_volume_on(program->shape.ndim, program->shape.length,
                                     bale_map_axes(&source.map)) > bale_array_size(at.node) / 2;
    const int size = at.node->dtype->size;
    uint8_t *room;
    if (source.traits.constant) {
        BALE_TRY(reserve_scalar(&room, self, size));
        memcpy(room, source.traits.constant, (size_t)size);
        return emit_constant(value, self, room, size);
    }
    if (!bale_map_axes(&source.map)) {
        BALE_TRY(reserve_scalar(&room, self, size));
        BALE_TRY(BALE_RESERVE(program->items, self->job->context, program->item_count + 1,
                              self->job->error));
        bale_retain(at.node);
        source.scalar = program->scalar_count;
        program->items[program->item_count++] = source;
        *value = take_scalar(program, size);
        return BALE_OK;
    }
    BALE_TRY(BALE_RESERVE(program->sources, self->job->context, program->source_count + 1,
                          self->job->error));
    bale_retain(at.node);
    program->sources[program->source_count] = source;
    return emit(value, self, (bale_instruction){.in = {program->source_count++}});
}

static bale_loop *loop_of(const bale_kernels *kernels, const bale_array *node) {
    const int op = (int)((const bale_elementwise *)node)->op;
    const bale_type type = node->inputs[node->input_count - 1]->dtype->type;
    switch (op) {
    case BALE_OP_CAST:
        return kernels->cast[type][node->dtype->type];
    case BALE_OP_TRUNCATE:
        return kernels->truncate[type];
    case BALE_OP_SNAP:
        return kernels->snap[type];
    case BALE_OP_KEY:
        return kernels->key[type];
    case BALE_OP_RANK:
        return kernels->rank[type];
    case BALE_OP_UNKEY:
        return kernels->unkey[node->dtype->type];
    case BALE_OP_REQUIRE:
        return kernels->require;
    default:
        return kernels->op[op][type];
    }
}

static bale_status emit_operation(int64_t *value, compiler *self, const bale_array *node,
                                  const int64_t *inputs) {
    const bale_elementwise *own = (const bale_elementwise *)node;
    bale_instruction instruction = {own->items || own->udf ? NULL
                                                           : loop_of(self->job->kernels, node),
                                    own->items,
                                    node->input_count,
                                    .refusal = own->refusal,
                                    {node->dtype, .offset = own->offset},
                                    own->udf,
                                    own->op};
    enum { KEY_BITS = 21 };
    uint64_t key = 0, largest = 0;
    for (int i = 0; i < node->input_count; i++) {
        instruction.in[i] = (int32_t)inputs[i];
        if (i < BALE_MAX_ARITY)
            instruction.form.in[i] = node->inputs[i]->dtype;
        key = key << KEY_BITS | (uint64_t)inputs[i];
        largest |= (uint64_t)inputs[i];
    }
    if (!instruction.loop || largest >> KEY_BITS)
        return emit(value, self, instruction);
    if ((*value = bale_table_get(&self->values, (uintptr_t)instruction.loop, key)) >= 0)
        return BALE_OK;
    BALE_TRY(emit(value, self, instruction));
    return remember(self, (uintptr_t)instruction.loop, key, *value);
}

/* Compiles the top of the stack if its inputs are compiled, or else pushes one of them. Taking the
 * deepest first keeps few values alive. */
static bale_status advance(int64_t *value, compiler *self, int64_t *height) {
    const frame top = self->stack[*height - 1];
    int64_t inputs[BALE_MAX_ARGUMENTS] = {0};
    frame deepest = {0};
    for (int i = 0; !bale_is_stored(top.node) && i < top.node->input_count; i++) {
        frame input;
        BALE_TRY(input_frame(&input, self, top, i));
        inputs[i] = bale_table_get(&self->values, (uintptr_t)input.node, (uint64_t)input.map);
        if (inputs[i] < 0 && (!deepest.node || input.node->depth > deepest.node->depth))
            deepest = input;
    }
    if (deepest.node) {
        BALE_TRY(BALE_RESERVE(self->stack, self->job->context, *height + 1, self->job->error));
        self->stack[(*height)++] = deepest;
        return BALE_OK;
    }
    self->program->widest = (int32_t)bale_max(self->program->widest, top.node->dtype->size);
    *value = inputs[0]; /* a view is its base under another map */
    if (bale_is_stored(top.node))
        BALE_TRY(emit_stored(value, self, top));
    else if (top.node->kind == &bale_elementwise_kind)
        BALE_TRY(emit_operation(value, self, top.node, inputs));
    --*height;
    return remember(self, (uintptr_t)top.node, (uint64_t)top.map, *value);
}

/* Gives each result a register that none of its inputs has, and frees it after its last use. */
static bale_status assign_registers(bale_program *program, const bale_job *job) {
    const int32_t count = program->instruction_count;
    int32_t *last_use, spare_count = 0;
    BALE_TRY(BALE_NEW(last_use, job->context, 2L * count, job->error));
    int32_t *spare = last_use + count;
    for (int32_t at = 0; at < count; at++)
        for (int i = 0; i < program->instructions[at].arity; i++)
            if (program->instructions[at].in[i] % 2 == 0)
                last_use[program->instructions[at].in[i] / 2] = at;
    for (int i = 0; i < program->root_count; i++)
        last_use[program->roots[i].instruction] = count;
    for (int32_t at = 0; at < count; at++) {
        bale_instruction *instruction = &program->instructions[at];
        instruction->out =
            spare_count ? spare[--spare_count] : program->scalar_count + program->register_count++;
        for (int i = 0; i < instruction->arity; i++) {
            const int32_t value = instruction->in[i], index = value / 2;
            instruction->in[i] = value % 2 ? index : program->instructions[index].out;
            if (value % 2 == 0 && last_use[index] == at) {
                last_use[index] = -1;
                spare[spare_count++] = instruction->in[i];
            }
        }
    }
    bale_free(last_use);
    return BALE_OK;
}

static bale_status compile_root(compiler *self, bale_array *root, bool first_only) {
    bale_map map = {.ndim = root->shape.ndim};
    for (int axis = 0; axis < root->shape.ndim; axis++)
        map.of[axis].axis = BALE_FIXED;
    if (!first_only)
        bale_map_broadcast(&map, &root->shape, root->shape.ndim);
    BALE_TRY(BALE_RESERVE(self->stack, self->job->context, 1, self->job->error));
    self->stack[0].node = bale_schedule_resolve(self->job->planner->schedule, root);
    BALE_TRY(intern_map(&self->stack[0].map, self, &map));
    int64_t value =
        bale_table_get(&self->values, (uintptr_t)self->stack[0].node, (uint64_t)self->stack[0].map);
    for (int64_t height = value<0; height> 0;)
        BALE_TRY(advance(&value, self, &height));
    if (value % 2) /* sinks take whole runs */
        BALE_TRY(emit(&value, self,
                      (bale_instruction){NULL, bale_extract_items, 1, .in = {(int32_t)value},
                                         .form = {root->dtype, {root->dtype}}}));
    self->program->roots[self->program->root_count++] =
        (struct bale_root){(int32_t)(value / 2), root->dtype->size};
    return BALE_OK;
}

static bale_status compile(bale_program *program, const bale_job *job, bale_array *const *roots,
                           int count, bool first_only) {
    *program = (bale_program){.dtype = roots[0]->dtype, .root = roots[0]};
    if (!first_only)
        program->shape = roots[0]->shape;
    compiler self = {.program = program, .job = job};
    bale_status status = BALE_OK;
    for (int i = 0; status == BALE_OK && i < count; i++)
        status = compile_root(&self, roots[i], first_only);
    bale_free(self.maps);
    bale_free(self.stack);
    bale_table_free(&self.values);
    BALE_TRY(status);
    BALE_TRY(assign_registers(program, job));
    bale_prune_program(program);
    return BALE_OK;
}

bale_status bale_program_compile(bale_program *program, const bale_job *job, bale_array *root,
                                 bool first_only) {
    return compile(program, job, &root, 1, first_only);
}

bale_status bale_program_compile_all(bale_program *program, const bale_job *job,
                                     bale_array *const *roots, int count) {
    return compile(program, job, roots, count, false);
}

bale_status bale_program_compile_part(bale_program *program, const bale_job *job, bale_array *node,
                                      const bale_box *part) {
    BALE_TRY(bale_program_compile(program, job, node, false));
    program->part = *part;
    program->elements = bale_volume(node->shape.ndim, part->count);
    for (int i = 0; i < program->source_count; i++)
        program->sources[i].small = is_small_read(&program->sources[i], program->elements);
    return BALE_OK;
}
