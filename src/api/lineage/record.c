/* Writing a call and its operands into a lineage. */
#include "api/lineage/private.h"

#include "array/compressed.h"
#include "array/constant.h"
#include "base/memory.h"
#include "graph/lens.h"

/* A longer chain of calls starts again from values. That bounds the recursion over a lineage, and
 * what a loop leaves behind whose graph does not grow. */
enum { MAX_DEPTH = 1000 };

/* A call may read an index or a mask at once and not keep it, so one of this size is held. */
#define MAX_HELD BALE_MIB

bool bale_is_traced(bale_array *array) {
    bale_array *root = bale_root_of(array);
    return bale_is_variable(root) && bale_variable_is_traced(root);
}

/* Whether it has values of its own in memory, which no file and no user can change. */
static bool is_plain(const bale_array *version) {
    bale_traits traits = {0};
    if (version->uniform && bale_is_stored(version))
        bale_array_traits(&traits, version);
    return version->kind == &bale_compressed_kind || (traits.constant && !version->kind->verify);
}

bale_status bale_with_lineage(bale_array *const *result, bale_status status,
                              bale_lineage *lineage) {
    if (lineage && status == BALE_OK &&
        (lineage->opens || !is_plain(bale_variable_known(*result).version)))
        bale_variable_set_lineage(*result, lineage);
    bale_lineage_release(lineage);
    return status;
}

void bale_recorder_start(bale_recorder *self, bale_builder *in, const char *step) {
    bale_wire_start(&self->call, in);
    bale_wire_start(&self->inputs, in);
    self->follows = self->traced = self->lost = false;
    if (step)
        bale_wire_put_text(&self->call, step);
}

bale_lineage *bale_recorder_finish(bale_recorder *self) {
    bale_builder *in = self->call.in;
    bale_lineage **inputs = (bale_lineage **)bale_wire_data(&self->inputs), *made = NULL;
    bale_lineage head = {1, .input_count = self->inputs.size / (int64_t)sizeof *inputs,
                         .size = self->call.size};
    for (int64_t i = 0; i < head.input_count; i++) {
        head.depth = (int)bale_max(head.depth, inputs[i]->depth + 1);
        head.secret |= inputs[i]->secret;
    }
    const int64_t size = (int64_t)sizeof head + self->inputs.size + head.size;
    if (!self->lost && head.depth <= MAX_DEPTH &&
        BALE_STEP(in, BALE_NEW_BYTES(made, in->context, size, in->error))) {
        *made = head;
        memcpy(made->inputs, inputs, (size_t)self->inputs.size);
        memcpy(made->inputs + head.input_count, bale_wire_data(&self->call), (size_t)head.size);
    }
    for (int64_t i = 0; !made && i < head.input_count; i++)
        bale_lineage_release(inputs[i]);
    bale_free(self->call.heap);
    bale_free(self->inputs.heap);
    return made;
}

/* Takes over `input`. */
static void put_input(bale_recorder *self, bale_tag tag, bale_lineage *input) {
    const int64_t size = self->inputs.size;
    bale_wire_put_tag(&self->call, (int)tag);
    bale_wire_put(&self->inputs, &input, sizeof input);
    if (self->inputs.size == size)
        bale_lineage_release(input);
}

/* The graph keeps the base of a view, but seldom the view itself. Wrapped memory is left out, since
 * the call may have read some of it at once, and it can change. */
static void put_values(bale_recorder *self, bale_array *operand) {
    bale_builder *in = self->call.in;
    bale_array *values = bale_build_snapshot(in, operand);
    if ((self->lost |= values->borrowed) || !bale_build_ok(in))
        return;
    bale_recorder leaf;
    bale_recorder_start(&leaf, in, NULL);
    if (values->kind == &bale_view_kind) {
        const bale_view_note note = {values->shape, ((bale_view *)values)->map};
        bale_wire_put(&leaf.call, &note, sizeof note);
        values = values->inputs[0];
    }
    bale_lineage *made = bale_recorder_finish(&leaf);
    if (!made)
        return;
    made->serial = bale_array_serial(values);
    if (is_plain(values) && bale_array_size(values) <= MAX_HELD / bale_max(values->dtype->size, 1))
        made->held = bale_retain(values);
    put_input(self, BALE_TAG_INPUT, made);
}

/* The builder's moment has the commit that the call saw. */
static void put_commit(bale_recorder *self, bale_array *variable, bale_lineage *origin) {
    bale_builder *in = self->call.in;
    const uint64_t stamp = origin->stamp;
    bale_state state;
    put_input(self, BALE_TAG_COMMIT, origin);
    if (!BALE_STEP(in, bale_stored_state(&state, variable, &in->moment, in->error)))
        return;
    bale_wire_put_word(&self->call, (int64_t)bale_commit_name(stamp, state.version));
    bale_state_release(state);
}

static void put_array(bale_recorder *self, bale_array *array) {
    const bale_number *weak = bale_weak_number(array);
    if (weak) {
        bale_wire_put_tag(&self->call, BALE_TAG_WEAK);
        bale_wire_put_number(&self->call, *weak);
        return;
    }
    if ((self->lost |= array->context != self->call.in->context))
        return;
    bale_lineage *lineage = bale_lineage_of(self->call.in, array);
    if (!lineage) {
        put_values(self, array);
        return;
    }
    self->traced = true;
    for (; bale_is_view(array); array = array->inputs[0])
        bale_put_view(&self->call, array);
    if (lineage->opens && !self->follows)
        put_commit(self, array, lineage);
    else
        put_input(self, BALE_TAG_INPUT, lineage);
}

void bale_recorder_put(bale_recorder *self, const bale_argument *argument) {
    bale_wire *call = &self->call;
    if (argument->name) {
        bale_wire_put_tag(call, BALE_TAG_KEYWORD);
        bale_wire_put_text(call, argument->name);
    }
    if (argument->type == BALE_ARGUMENT_ARRAY && argument->array) {
        put_array(self, argument->array);
    } else if (argument->type == BALE_ARGUMENT_NUMBER) {
        bale_wire_put_tag(call, BALE_TAG_NUMBER);
        bale_wire_put_number(call, argument->number);
    } else if (argument->type == BALE_ARGUMENT_TEXT && argument->text) {
        bale_wire_put_tag(call, BALE_TAG_TEXT);
        bale_wire_put_text(call, argument->text);
    } else if (bale_has_items(argument)) {
        bale_wire_put_tag(call, argument->type == BALE_ARGUMENT_LIST    ? BALE_TAG_LIST
                                : argument->type == BALE_ARGUMENT_SLICE ? BALE_TAG_SLICE
                                                                        : BALE_TAG_DICT);
        bale_wire_put_word(call, argument->count);
        for (int64_t i = 0; i < argument->count; i++)
            bale_recorder_put(self, &argument->items[i]);
    } else {
        bale_wire_put_tag(call, argument->type == BALE_ARGUMENT_ELLIPSIS ? BALE_TAG_ELLIPSIS
                                                                         : BALE_TAG_NONE);
    }
}

bale_lineage *bale_record(bale_builder *in, const char *step, const bale_argument *arguments,
                          int count) {
    if (!bale_build_ok(in))
        return NULL;
    bale_recorder recorder;
    bale_recorder_start(&recorder, in, step);
    for (int i = 0; i < count; i++)
        bale_recorder_put(&recorder, &arguments[i]);
    recorder.lost |= !recorder.traced; /* as within a transaction */
    return bale_recorder_finish(&recorder);
}
