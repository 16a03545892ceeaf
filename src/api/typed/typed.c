#include "api/typed/typed.h"

#include "api/call/call.h"

/* The arguments of one call, as they are gathered. */
typedef struct gathered {
    bale_builder *in;
    bale_argument *items;
    int64_t count;
} gathered;

static bale_argument of_number(bale_number number) {
    return (bale_argument){BALE_ARGUMENT_NUMBER, .number = number};
}

static bale_argument of_text(const char *text) {
    return (bale_argument){text ? BALE_ARGUMENT_TEXT : BALE_ARGUMENT_NONE, .text = text};
}

static bale_argument of_array(bale_array *array) {
    return (bale_argument){array ? BALE_ARGUMENT_ARRAY : BALE_ARGUMENT_NONE, .array = array};
}

/* All the public lists have one layout. */
static bale_arrays list_at(const void *value) {
    bale_arrays list;
    memcpy(&list, value, sizeof list);
    return list;
}

static bale_argument of_list(bale_builder *in, bale_typed_kind kind, const void *value) {
    const bale_arrays list = list_at(value);
    if (list.count < 0 || (list.count && !list.items)) {
        BALE_REFUSE(in, BALE_ERROR_VALUE, "a list has a negative count, or lacks its items");
        return (bale_argument){BALE_ARGUMENT_NONE};
    }
    bale_argument *items = bale_build_memory(in, list.count, sizeof *items);
    if (!items)
        return (bale_argument){BALE_ARGUMENT_NONE};
    for (int64_t i = 0; i < list.count; i++)
        items[i] = kind == BALE_TYPED_INTEGERS
                       ? of_number(bale_int(((const bale_integers *)value)->items[i]))
                   : kind == BALE_TYPED_DOUBLES
                       ? of_number(bale_float(((const bale_doubles *)value)->items[i]))
                   : kind == BALE_TYPED_TEXTS ? of_text(((const bale_texts *)value)->items[i])
                                              : of_array(list.items[i]);
    return list.count == 1 && kind < BALE_TYPED_ARRAYS
               ? *items
               : (bale_argument){BALE_ARGUMENT_LIST, .items = items, .count = list.count};
}

static bale_argument of_value(bale_builder *in, bale_typed_kind kind, const void *value) {
    switch (kind) {
    case BALE_TYPED_ARRAY:
        return of_array(*(bale_array *const *)value);
    case BALE_TYPED_DTYPE: {
        const bale_dtype *dtype = *(const bale_dtype *const *)value;
        return of_text(dtype ? dtype->spelling : NULL);
    }
    case BALE_TYPED_TEXT:
        return of_text(*(const char *const *)value);
    case BALE_TYPED_BOOL:
        return of_number(bale_bool(*(const bool *)value));
    case BALE_TYPED_AXIS:
        return of_number(bale_int(*(const int *)value));
    case BALE_TYPED_INTEGER:
        return of_number(bale_int(*(const int64_t *)value));
    case BALE_TYPED_DOUBLE:
        return of_number(bale_float(*(const double *)value));
    case BALE_TYPED_OPTIONAL_BOOL:
        return of_number(bale_bool(((const bale_optional_bool *)value)->value));
    case BALE_TYPED_OPTIONAL_INTEGER:
        return of_number(bale_int(((const bale_optional_integer *)value)->value));
    case BALE_TYPED_OPTIONAL_DOUBLE:
        return of_number(bale_float(((const bale_optional_double *)value)->value));
    default:
        return of_list(in, kind, value);
    }
}

static bool is_given(bale_typed_kind kind, const void *value) {
    if (kind >= BALE_TYPED_INTEGERS)
        return list_at(value).items || list_at(value).count;
    if (kind == BALE_TYPED_BOOL || kind >= BALE_TYPED_OPTIONAL_BOOL)
        return *(const bool *)value;
    return bale_load_le(value, 8) != 0; /* a pointer, or a number that is 0 by default */
}

static void add(gathered *self, const char *name, bale_typed_kind kind, const void *value) {
    bale_argument argument = of_value(self->in, kind, value);
    argument.name = name;
    for (int64_t i = 0; kind == BALE_TYPED_SPREAD && i < argument.count; i++)
        self->items[self->count++] = argument.items[i];
    if (kind != BALE_TYPED_SPREAD)
        self->items[self->count++] = argument;
}

static void add_options(gathered *self, const bale_typed_call *call) {
    const uint8_t *options = call->options;
    const bale_typed_option *field = call->fields;
    for (; field->name; field++)
        if (is_given(field->kind, options + field->offset))
            add(self, field->name, field->kind, options + field->offset);
    const bale_struct_layout layout = {"its options", BALE_TYPED_OPTIONS_SIZE, field->offset,
                                       BALE_TYPED_OPTIONS_SIZE - field->offset};
    if (bale_build_ok(self->in))
        bale_build_note(self->in, bale_check_reserved(options, 1, &layout, self->in->error));
}

static bale_status gather(gathered *self, const bale_typed_call *call) {
    int64_t most = BALE_TYPED_PARAMETERS + 2 * BALE_MAX_PARAMETERS;
    const bale_typed_parameter *end = call->parameters;
    for (; end < call->parameters + BALE_TYPED_PARAMETERS && end->name; end++)
        if (end->kind == BALE_TYPED_SPREAD)
            most = bale_size_add(most, bale_max(list_at(end->value).count, 0));
    self->items = bale_build_memory(self->in, most, sizeof *self->items);
    for (const bale_typed_parameter *each = call->parameters; self->items && each < end; each++)
        add(self, NULL, each->kind, each->value);
    if (self->items && call->axis.name)
        add(self, call->axis.name, call->axis.kind, call->axis.value);
    if (self->items && call->options)
        add_options(self, call);
    return self->in->status;
}

/* That of the first array. */
static bale_context *context_of(const bale_typed_call *call) {
    for (int i = 0; !call->context && i < BALE_TYPED_PARAMETERS && call->parameters[i].name; i++) {
        const bale_typed_parameter *each = &call->parameters[i];
        const bale_arrays list = each->kind == BALE_TYPED_ARRAY    ? (bale_arrays){each->value, 1}
                                 : each->kind >= BALE_TYPED_ARRAYS ? list_at(each->value)
                                                                   : (bale_arrays){NULL};
        if (list.count > 0 && list.items && *list.items)
            return (*list.items)->context;
    }
    return call->context;
}

static bale_status hand_over(const bale_typed_call *call, bale_results *results,
                             bale_error *error) {
    const int64_t lacking = call->output_count - results->count;
    for (int64_t i = 0; lacking >= 0 && i < results->count; i++)
        if (call->outputs[lacking + i])
            *call->outputs[lacking + i] = bale_retain(results->arrays[i]);
    bale_results_release(results);
    return lacking >= 0 ? BALE_OK
                        : BALE_FAIL(error, BALE_ERROR_VALUE,
                                    "%s: it gives more results for these arguments", call->name);
}

bale_status bale_call_typed(const bale_typed_call *call, bale_error *error) {
    bale_results own, *results = call->output_count ? &own : call->results;
    for (int i = 0; i < call->output_count; i++)
        if (call->outputs[i])
            *call->outputs[i] = NULL;
    if (!results || (call->output_count == 1 && !*call->outputs))
        return BALE_FAIL(error, BALE_ERROR_VALUE, "%s: its output is null", call->name);
    *results = (bale_results){0};
    bale_builder in = {context_of(call), .error = error};
    if (!in.context)
        return BALE_FAIL(error, BALE_ERROR_VALUE, "%s: it got no array and no context", call->name);
    gathered arguments = {&in};
    bale_status status = gather(&arguments, call);
    status = status == BALE_OK ? bale_call(results, in.context, call->name, arguments.items,
                                           arguments.count, error)
                               : BALE_EXPLAIN(status, error, "%s", call->name);
    (void)bale_build_finish(NULL, &in, NULL);
    return status == BALE_OK && call->output_count ? hand_over(call, results, error) : status;
}
