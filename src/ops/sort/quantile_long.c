/* Radix selection: exact quantiles of slices of any length, with no copy of them.
 *
 * Each pass makes a histogram of one more digit, among the keys that start as the wanted keys are
 * known to. The median of a billion float32 has rank 500,000,000. The first pass counts all keys by
 * their upper 16 bits, and finds that rank at place 1234 of some bin. The second counts the keys of
 * that bin by their lower 16 bits, and the bin of place 1234 completes the key. */
#include "base/memory.h"
#include "ops/sort/quantile.h"
#include "plan/planner.h"

enum { MOST_BITS = 16 };

/* A key that is looked for: its leading bits, and its place among the keys that have them. */
typedef struct wanted {
    uint64_t prefix;
    int64_t place;
} wanted;

typedef struct finder {
    bale_slices slices;
    const bale_quantile_node *node;
    bale_array *target;
    bale_box slice; /* the next */
    int64_t step[BALE_MAX_DIMS];
    const bale_key_kernels *kernels;
    int64_t valid, step_bytes;
    bale_digits digits;
    bool first;
    wanted *keys;       /* two for each quantile */
    uint64_t *prefixes; /* as many, and then room for sorting them */
} finder;

/* A worker's scratch has its count of valid keys, a step's keys, and the counts by digit. */
static int64_t *counts_of(const finder *self, const bale_worker_state *local) {
    return (int64_t *)(local->scratch + 64 + self->step_bytes);
}

static bale_status count_box(bale_blocking *blocking, bale_worker_state *local,
                             const bale_box *box) {
    const finder *self = (finder *)blocking;
    const int64_t count = bale_volume(self->node->array.shape.ndim, box->count);
    uint8_t *keys = local->scratch + 64;
    BALE_TRY(bale_cursor_fill(local->cursors, blocking->inputs, box, keys, local->error));
    if (self->first)
        *(int64_t *)local->scratch += bale_count_valid(self->node, self->kernels, keys, count);
    self->kernels->tally(counts_of(self, local), keys, (size_t)count, &self->digits);
    return BALE_OK;
}

static void place_keys(finder *self) {
    self->valid = 0;
    for (int i = 0; i < self->slices.blocking.local_count; i++)
        self->valid += *(int64_t *)self->slices.blocking.locals[i].scratch;
    for (int64_t i = 0; i < self->node->count; i++) {
        const bale_between at = bale_quantile_places(self->node, i, bale_max(self->valid, 1));
        self->keys[2 * i] = (wanted){0, at.lower};
        self->keys[2 * i + 1] = (wanted){0, at.upper};
    }
}

static bale_status add_digit(bale_blocking *blocking) {
    finder *self = (finder *)blocking;
    const bale_key_kernels *wide = &blocking->pass.job->kernels->keys[BALE_TYPE_uint64];
    const int64_t count = 2 * self->node->count, digits = INT64_C(1) << self->digits.bits;
    int64_t *counts = counts_of(self, blocking->locals);
    for (int i = 1; i < blocking->local_count; i++)
        for (int64_t at = 0; at < (int64_t)self->digits.prefix_count * digits; at++)
            counts[at] += counts_of(self, &blocking->locals[i])[at];
    if (self->first)
        place_keys(self);
    for (wanted *key = self->keys; key < self->keys + count; key++) {
        int64_t row, digit = 0;
        wide->search(&row, &key->prefix, 1, self->prefixes, self->digits.prefix_count, false);
        while (digit < digits - 1 && key->place >= counts[row * digits + digit])
            key->place -= counts[row * digits + digit++];
        key->prefix = key->prefix << self->digits.bits | (uint64_t)digit;
    }
    for (int64_t i = 0; i < count; i++)
        self->prefixes[i] = self->keys[i].prefix;
    wide->sort(self->prefixes, NULL, (size_t)count, self->prefixes + count);
    self->digits.prefix_count = 1;
    for (int64_t i = 1; i < count; i++)
        if (self->prefixes[i] != self->prefixes[self->digits.prefix_count - 1])
            self->prefixes[self->digits.prefix_count++] = self->prefixes[i];
    return BALE_OK;
}

/* Moves on to the next digit, which is as wide as the room for counts allows. Gives their bytes. */
static int64_t next_digit(finder *self) {
    self->first = self->digits.shift == 8 * self->node->array.inputs[0]->dtype->size;
    const int64_t rows = self->first ? 1 : 2 * self->node->count;
    const int64_t room = bale_max(bale_job_room(self->slices.blocking.pass.job) / 16 / rows, 2);
    self->digits.bits = (int)bale_min(bale_min(63 - __builtin_clzll((uint64_t)room), MOST_BITS),
                                      self->digits.shift);
    self->digits.shift -= self->digits.bits;
    return 8 * rows << self->digits.bits;
}

static void first_digit(finder *self) {
    self->digits =
        (bale_digits){self->prefixes, 1, .shift = 8 * self->node->array.inputs[0]->dtype->size};
}

static bale_status write_results(const finder *self, bale_array *target, const bale_box *slice) {
    const bale_quantile_node *node = self->node;
    const bool is_void = bale_slice_is_void(node, self->valid, self->slices.length);
    uint8_t *results = (uint8_t *)self->prefixes;
    for (int64_t i = 0; i < node->count; i++) {
        const uint64_t pair[] = {self->keys[2 * i].prefix, self->keys[2 * i + 1].prefix};
        bale_store_quantile(results + i * node->array.dtype->size, node, is_void ? NULL : pair,
                            is_void ? 0 : bale_quantile_places(node, i, self->valid).share);
    }
    const bale_box box = bale_quantile_box(node, slice);
    return target->kind->write(target, &box, results, self->slices.blocking.pass.job->error);
}

static bale_status find_in_slice(finder *self) {
    bale_blocking *blocking = &self->slices.blocking;
    const bale_job *job = blocking->pass.job;
    BALE_TRY(BALE_NEW(self->keys, job->context, 2 * self->node->count, job->error));
    BALE_TRY(BALE_NEW(self->prefixes, job->context, 4 * self->node->count, job->error));
    bale_blocking_cover(blocking, self->slices.ndim, &self->slice, self->step);
    for (first_digit(self); self->digits.shift > 0;) {
        blocking->scratch_bytes = 64 + self->step_bytes + next_digit(self);
        BALE_TRY(bale_pass_run(&blocking->pass));
    }
    return write_results(self, self->target, &self->slice);
}

static bale_status run(bale_blocking *blocking) {
    finder *self = (finder *)blocking;
    const bale_status status = find_in_slice(self);
    bale_free(self->keys);
    bale_free(self->prefixes);
    self->keys = NULL;
    self->prefixes = NULL;
    bale_next_slice(&self->slice, &self->slices);
    return status;
}

bale_status bale_quantile_long_slices(bale_array **result, bale_slices *slices,
                                      const bale_quantile_node *node) {
    bale_blocking *blocking = &slices->blocking;
    const bale_array *array = &node->array;
    const bale_box part = bale_quantile_box(node, &slices->part);
    finder self = {.node = node,
                   .slice = bale_first_slice(slices),
                   .kernels = &blocking->pass.job->kernels->keys[array->inputs[0]->dtype->type]};
    BALE_TRY(bale_op_input_step(self.step, blocking->inputs, self.slice.count));
    BALE_TRY(bale_plan_result(result, &blocking->pass, array->dtype, &array->shape, &part, NULL));
    self.target = *result;
    self.step_bytes =
        bale_round_up(bale_volume(slices->ndim, self.step) * array->inputs[0]->dtype->size, 64);

    bale_slices_move(&self.slices, slices);
    blocking = &self.slices.blocking;
    blocking->pass.name = "count digits in";
    blocking->pass.weight = 4;
    blocking->pass.repeats = bale_slice_count(slices);
    blocking->visit = count_box;
    blocking->finish = add_digit;
    blocking->run = run;
    blocking->foreign_bytes =
        node->count * (int64_t)(2 * sizeof *self.keys + 4 * sizeof *self.prefixes);
    for (first_digit(&self); self.digits.shift > 0; blocking->pass.rounds++)
        blocking->scratch_bytes =
            bale_max(blocking->scratch_bytes, 64 + self.step_bytes + next_digit(&self));
    return bale_blocking_end(
        blocking, bale_plan_blocking(blocking, sizeof self, slices->ndim, &self.slice, self.step));
}
