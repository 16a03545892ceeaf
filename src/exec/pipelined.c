#include "exec/pipelined.h"

#include "array/pieces.h"
#include "base/memory.h"
#include "exec/intermediate.h"
#include "exec/relayout.h"

/* The reads that one read of a relay may set off, through all those beneath it. */
enum { MOST_COST = 24 };

static void destroy(bale_array *array) {
    bale_relay *self = (bale_relay *)array;
    for (int i = 0; self->supplies && i < self->node->input_count; i++)
        bale_supply_free(&self->supplies[i]);
    bale_free(self->supplies);
}

static void traits(bale_traits *out, const bale_array *array) {
    *out = ((const bale_relay *)array)->traits;
}

static bale_status verify(const bale_array *array, bale_error *error) {
    const bale_relay *self = (const bale_relay *)array;
    for (int i = 0; i < self->node->input_count; i++)
        BALE_TRY(bale_program_verify(&self->supplies[i].program, error));
    return BALE_OK;
}

bale_status bale_relay_in_pieces(bale_relay_reader *reader, bale_relay_reading *read, int ndim,
                                 const bale_region *region, const int64_t *piece,
                                 const bale_span *target, bale_error *error) {
    bale_pieces pieces;
    bale_pieces_first(&pieces, ndim, region, piece);
    do {
        const bale_region part = bale_pieces_region(&pieces);
        const bale_span span = bale_pieces_span(&pieces, target);
        BALE_TRY(read(reader, &part, &span, error));
    } while (bale_pieces_next(&pieces));
    return BALE_OK;
}

static bale_status read_region(bale_reader *reader, const bale_region *region,
                               const bale_span *target, bale_error *error) {
    bale_relay_reader *self = (bale_relay_reader *)reader;
    const bale_relay *relay = self->relay;
    if (!relay->piece[0])
        return relay->read(self, region, target, error);
    return bale_relay_in_pieces(self, relay->read, relay->array.shape.ndim, region, relay->piece,
                                target, error);
}

static void close_reader(bale_reader *reader) {
    bale_relay_reader *self = (bale_relay_reader *)reader;
    for (int i = 0; self->taps && i < self->relay->tap_count; i++)
        bale_tap_free(&self->taps[i]);
    bale_free(self->taps);
    bale_free(self->scratch);
    bale_free(self);
}

static bale_status open_reader(bale_reader **reader, const bale_array *array,
                               const bale_kernels *kernels, bale_error *error) {
    (void)kernels;
    const bale_relay *relay = (const bale_relay *)array;
    bale_relay_reader *self;
    BALE_TRY(BALE_NEW(self, array->context, 1, error));
    *self = (bale_relay_reader){{.read = read_region, .close = close_reader}, relay, .taps = NULL};
    *reader = &self->reader;
    BALE_TRY(BALE_NEW(self->taps, array->context, relay->tap_count, error));
    return BALE_NEW_BYTES(self->scratch, array->context, relay->own_scratch, error);
}

static const bale_kind relay_kind = {
    .name = "lazy", .destroy = destroy, .traits = traits, .open = open_reader, .verify = verify};

bale_status bale_relay_read(bale_relay_reader *reader, int64_t input, const bale_region *region,
                            const bale_span *target, bale_error *error) {
    return bale_tap_read(bale_relay_tap(reader, input), &reader->relay->supplies[input], region,
                         target, error);
}

bale_status bale_relay_new(bale_relay **relay, size_t size, bale_job *job, bale_array *node,
                           const bale_box *needed) {
    bale_relay *self = *relay =
        bale_array_new(job->context, &relay_kind, size, node->dtype, &node->shape, job->error);
    if (!self)
        return BALE_ERROR_MEMORY;
    self->job = job;
    self->node = node;
    self->tap_count = node->input_count;
    for (int axis = 0; axis < node->shape.ndim; axis++)
        self->traits.unit[axis] = 1;
    bale_array_set_inputs(&self->array, &self->node, 1);
    BALE_TRY(BALE_NEW(self->supplies, job->context, node->input_count, job->error));
    for (int i = 0; i < node->input_count; i++) {
        bale_box part;
        if (bale_input_needs(&part, node, i, needed))
            BALE_TRY(bale_supply_make(&self->supplies[i], job, node->inputs[i], &part));
    }
    return BALE_OK;
}

/* Adds up what a reader takes. Returns whether the relay reads any other. */
static bool weigh(bale_relay *self) {
    bool nested = false;
    int64_t largest = 0, total = 0;
    for (int i = 0; i < self->node->input_count; i++) {
        const bale_supply *supply = &self->supplies[i];
        if (!supply->job)
            continue;
        int64_t cost = 1;
        for (int j = 0; j < supply->program.source_count; j++) {
            const bale_array *source = supply->program.sources[j].array;
            nested |= source->kind == &relay_kind;
            cost += source->kind == &relay_kind ? ((const bale_relay *)source)->cost : 0;
        }
        bale_traits traits;
        bale_supply_traits(&traits, supply, false);
        self->cost = bale_max(self->cost, cost);
        largest = bale_max(largest, traits.scratch);
        total += traits.scratch;
    }
    self->own_scratch = self->traits.scratch;
    self->traits.scratch +=
        bale_min(total, self->tap_count * largest) + self->tap_count * (int64_t)sizeof(bale_tap);
    return nested;
}

bale_status bale_relay_finish(bale_array **result, bale_relay *self, const bale_box *needed,
                              bale_status status) {
    if (status == BALE_OK) {
        const bool nested = weigh(self);
        /* Only a tiling reads this layout: one chunk, whose blocks are the unit. */
        if (!self->layout.ndim)
            memcpy(self->layout.chunk, self->array.shape.length, sizeof self->layout.chunk);
        self->array.layout = &self->layout;

        if (self->kept || (nested && (self->cost > MOST_COST ||
                                      self->traits.scratch > bale_job_room(self->job) / 2)))
            status = bale_relayout(result, self->job, &self->array, needed, NULL);
        else
            *result = bale_retain(&self->array);
    }
    bale_release((bale_array *)self);
    return status;
}

bale_status bale_relay_run(bale_array **result, size_t size, bale_job *job, bale_array *node,
                           const bale_box *needed,
                           bale_status (*plan)(bale_relay *relay, const bale_box *needed)) {
    bale_relay *relay;
    bale_status status = bale_relay_new(&relay, size, job, node, needed);
    if (status == BALE_OK)
        status = plan(relay, needed);
    return bale_relay_finish(result, relay, needed, status);
}

bool bale_program_reads(const bale_program *program,
                        bool (*test)(const bale_array *array, const void *user), const void *user) {
    for (int i = 0; i < program->source_count; i++) {
        const bale_array *array = program->sources[i].array;
        const bale_relay *relay = array->kind == &relay_kind ? (const bale_relay *)array : NULL;
        if (test(array, user))
            return true;
        for (int j = 0; relay && j < relay->node->input_count; j++)
            if (bale_program_reads(&relay->supplies[j].program, test, user))
                return true;
    }
    return false;
}

static bool lacks_elements(const bale_array *array, const void *user) {
    (void)user;
    const bale_relay *relay = array->kind == &relay_kind ? (const bale_relay *)array : NULL;
    for (int i = 0; relay && i < relay->node->input_count; i++)
        if (!relay->supplies[i].job)
            return true;
    return bale_is_partial(array);
}

bool bale_program_is_partial(const bale_program *program) {
    return bale_program_reads(program, lacks_elements, NULL);
}

bool bale_program_may_refuse(const bale_program *program) {
    bool refuses = false;
    for (int i = 0; i < program->source_count; i++)
        refuses |= program->sources[i].array->kind == &relay_kind;
    for (int i = 0; i < program->instruction_count; i++) {
        const bale_instruction *step = &program->instructions[i];
        refuses |= step->arity && (!step->loop || step->refusal || step->op == BALE_OP_power);
    }
    return refuses;
}
