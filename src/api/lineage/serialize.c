/* From a lineage to a document: its steps, each after its inputs. */
#include "api/lineage/private.h"

#include "api/group.h"
#include "base/context.h"
#include "base/memory.h"
#include "graph/lens.h"

typedef struct step {
    const bale_lineage *lineage;
    bale_array *values; /* of a lineage that has a `serial`, once they are found; borrowed */
} step;

typedef struct outline {
    bale_builder *in;
    step *steps;
    int64_t count;
    bale_table numbers; /* of the steps */
} outline;

/* An operand without a lineage is sent once, however many calls took it. */
static void key_of(uint64_t key[2], const bale_lineage *lineage) {
    key[0] = lineage->serial;
    key[1] = lineage->serial ? bale_name_mix(0, bale_lineage_bytes(lineage), (size_t)lineage->size)
                             : (uintptr_t)lineage;
}

static int64_t number_of(const outline *self, const bale_lineage *lineage) {
    uint64_t key[2];
    key_of(key, lineage);
    return bale_table_get(&self->numbers, key[0], key[1]);
}

static void add_steps(outline *self, const bale_lineage *lineage) {
    bale_builder *in = self->in;
    if (!lineage || !bale_build_ok(in) || number_of(self, lineage) >= 0)
        return;
    for (int64_t i = 0; i < lineage->input_count; i++)
        add_steps(self, lineage->inputs[i]);
    uint64_t key[2];
    key_of(key, lineage);
    if (BALE_STEP(in, BALE_RESERVE(self->steps, in->context, self->count + 1, in->error)) &&
        BALE_STEP(in, bale_table_put(&self->numbers, in->context, key[0], key[1], self->count,
                                     in->error)))
        self->steps[self->count++] = (step){lineage, lineage->held};
}

static void free_outline(outline *self) {
    bale_free(self->steps);
    bale_table_free(&self->numbers);
}

/* The nodes of a graph, each once, and where each is by its address and by its serial. */
typedef struct census {
    bale_array **nodes;
    int64_t count;
    bale_table places;
} census;

static bale_status count_in(census *self, bale_array *node, bale_error *error) {
    bale_context *context = node->context;
    if (bale_table_get(&self->places, 0, (uintptr_t)node) >= 0)
        return BALE_OK;
    BALE_TRY(BALE_RESERVE(self->nodes, context, self->count + 1, error));
    BALE_TRY(bale_table_put(&self->places, context, 0, (uintptr_t)node, self->count, error));
    if (node->serial)
        BALE_TRY(bale_table_put(&self->places, context, node->serial, 0, self->count, error));
    self->nodes[self->count++] = node;
    return BALE_OK;
}

/* False if the graph has not kept an operand that a step needs. */
static bool find_values(outline *self, bale_array *graph) {
    bale_builder *in = self->in;
    census all = {0};
    bool found = BALE_STEP(in, count_in(&all, graph, in->error));
    for (int64_t at = 0; found && at < all.count; at++)
        for (int i = 0; found && i < all.nodes[at]->input_count; i++)
            found = BALE_STEP(in, count_in(&all, all.nodes[at]->inputs[i], in->error));
    for (step *each = self->steps; found && each < self->steps + self->count; each++) {
        if (!each->lineage->serial || each->values)
            continue;
        const int64_t place = bale_table_get(&all.places, each->lineage->serial, 0);
        if ((found = place >= 0))
            each->values = all.nodes[place];
    }
    bale_free(all.nodes);
    bale_table_free(&all.places);
    return found;
}

/* A frame of the values that the array shows, and not of any stored numbers beneath them. */
static bale_status to_frame(bale_bytes *frame, bale_array *array, bale_error *error) {
    bale_array *shown;
    bale_info info;
    BALE_TRY(bale_pin(&shown, &array, 1, error));
    bale_describe(&info, shown);
    const bale_storage storage = {info.flags & BALE_COMPRESSED ? BALE_CODEC_SAME : BALE_CODEC_PACK};
    const bale_status status = bale_to_bytes(frame, shown, &storage, error);
    bale_release(shown);
    return status;
}

static void put_values(bale_wire *wire, const step *self) {
    bale_builder *in = wire->in;
    bale_array *values = self->values;
    const bale_view_note *view = (const bale_view_note *)bale_lineage_bytes(self->lineage);
    if (self->lineage->size)
        values =
            BALE_MAKE(in, bale_graph_view(&in->next, values, &view->shape, &view->map, in->error));
    bale_bytes frame;
    if (!BALE_STEP(in, to_frame(&frame, values, in->error)))
        return;
    bale_wire_put_text(wire, "values");
    bale_wire_put_tag(wire, BALE_TAG_TEXT);
    bale_wire_put_blob(wire, frame.data, (int64_t)frame.size);
    bale_bytes_release(&frame);
}

static void put_step(bale_wire *wire, const outline *self, const step *each) {
    const bale_lineage *lineage = each->lineage;
    bale_wire_put_word(wire, lineage->input_count);
    for (int64_t i = 0; i < lineage->input_count; i++)
        bale_wire_put_word(wire, number_of(self, lineage->inputs[i]));
    bale_wire_put_word(wire, 0);
    const int64_t start = wire->size;
    if (lineage->serial)
        put_values(wire, each);
    else
        bale_wire_put(wire, bale_lineage_bytes(lineage), lineage->size);
    if (bale_build_ok(wire->in))
        bale_store_le(bale_wire_data(wire) + start - sizeof start, sizeof start,
                      (uint64_t)(wire->size - start));
}

static void hand_over(bale_bytes *bytes, bale_wire *wire) {
    bale_builder *in = wire->in;
    if (BALE_STEP(in, bale_bytes_new(bytes, in->context, wire->size, in->error)))
        memcpy(bytes->data, bale_wire_data(wire), (size_t)wire->size);
    bale_free(wire->heap);
}

/* Leaves `bytes` empty if the lineage cannot be followed elsewhere. One that `follows` its file has
 * no graph. */
static void write_document(bale_bytes *bytes, bale_builder *in, const bale_lineage *last,
                           bale_array *graph) {
    if (!last || last->secret)
        return;
    outline self = {in};
    add_steps(&self, last);
    if (bale_build_ok(in) && (!graph || find_values(&self, graph))) {
        bale_wire wire;
        bale_wire_start(&wire, in);
        bale_wire_put(&wire, BALE_DOCUMENT_MAGIC, BALE_MAGIC_SIZE);
        bale_wire_put_tag(&wire, !graph);
        for (int64_t i = 0; i < self.count; i++)
            put_step(&wire, &self, &self.steps[i]);
        hand_over(bytes, &wire);
    }
    free_outline(&self);
}

/* The step "result" has the array, and the attributes of a lazy one: names and values in turn. */
static void write_array(bale_bytes *bytes, bale_builder *in, bale_array *array, bool follows) {
    bale_state state = {0};
    if (!follows && !BALE_STEP(in, bale_array_state_at(&state, array, &in->moment, in->error)))
        return;
    bale_recorder recorder;
    bale_recorder_start(&recorder, in, "result");
    recorder.follows = follows;
    bale_recorder_put(&recorder, &BALE_ARRAY(array));
    if (!follows && bale_is_variable(array)) {
        const int64_t count = state.attributes ? state.attributes->count : 0;
        bale_wire_put_tag(&recorder.call, BALE_TAG_LIST);
        bale_wire_put_word(&recorder.call, 2 * count);
        for (int64_t i = 0; i < count; i++) {
            const bale_attribute *item = state.attributes->items[i];
            bale_recorder_put(&recorder, &BALE_TEXT(item->name));
            bale_wire_put_tag(&recorder.call, BALE_TAG_TEXT);
            bale_wire_put_blob(&recorder.call, item->chunk, item->size);
        }
    }
    recorder.lost |= !recorder.traced;
    bale_lineage *last = bale_recorder_finish(&recorder);
    write_document(bytes, in, last, state.version);
    bale_lineage_release(last);
    bale_state_release(state);
}

bale_status bale_serialize(bale_bytes *bytes, bale_array *array,
                           const bale_serialize_options *options, bale_error *error) {
    BALE_REQUIRE(bytes, error);
    *bytes = (bale_bytes){0};
    BALE_REQUIRE(array, error);
    BALE_TRY(BALE_CHECK_RESERVED(bale_serialize_options, options, 1, error));
    const bale_serialize_options how = options ? *options : (bale_serialize_options){0};
    bale_builder in = {array->context, .error = error};
    if (bale_is_traced(array) && (!how.follow || bale_variable_is_open(bale_root_of(array))))
        write_array(bytes, &in, array, how.follow);
    BALE_TRY(bale_build_finish(NULL, &in, NULL));
    return bytes->data || how.no_values ? BALE_OK : to_frame(bytes, array, error);
}

bale_status bale_group_serialize(bale_bytes *bytes, bale_group *group, bale_error *error) {
    BALE_REQUIRE(bytes, error);
    *bytes = (bale_bytes){0};
    BALE_REQUIRE(group, error);
    bale_lineage *origin;
    if (!group->origin)
        return BALE_OK;
    BALE_TRY(
        bale_origin_of_member(&origin, group->origin, group->prefix + group->origin_length, error));
    bale_builder in = {group->context, .error = error};
    write_document(bytes, &in, origin, NULL);
    bale_lineage_release(origin);
    return bale_build_finish(NULL, &in, NULL);
}

bale_status bale_sources(int64_t *count, bale_bytes *paths, bale_array *array, bale_error *error) {
    BALE_REQUIRE(count, error);
    BALE_REQUIRE(paths, error);
    *count = 0;
    *paths = (bale_bytes){0};
    BALE_REQUIRE(array, error);
    bale_builder in = {array->context, .error = error};
    bale_lineage *lineage = bale_lineage_of(&in, array);
    outline self = {&in};
    bale_wire wire;
    bale_wire_start(&wire, &in);
    add_steps(&self, lineage);
    for (int64_t i = 0; i < self.count; i++) {
        const bale_lineage *each = self.steps[i].lineage;
        bale_scanner from;
        for (int64_t left = each->opens ? bale_origin_paths(&from, &in, each) : 0, size; left > 0;
             left--, ++*count) {
            bale_scan_tag(&from);
            const char *path = bale_scan_text(&size, &from);
            bale_wire_put(&wire, path, size + 1);
        }
    }
    hand_over(paths, &wire);
    free_outline(&self);
    bale_lineage_release(lineage);
    return bale_build_finish(NULL, &in, NULL);
}
