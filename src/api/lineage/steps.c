/* Each public call that makes a lazy result: how it is recorded, and how it is made again. Every
 * function of the table in api/call/ is the step "call", so a new one needs nothing here. */
#include "api/lineage/private.h"

#include <limits.h>

#define RECORD(in, step, ...)                                                                      \
    bale_record(in, step, (const bale_argument[]){__VA_ARGS__},                                    \
                BALE_COUNT(((const bale_argument[]){__VA_ARGS__})))

static bool has_type(const bale_argument *argument, char type) {
    static const char letters[BALE_ARGUMENT_ELLIPSIS + 1] = {[BALE_ARGUMENT_ARRAY] = 'a',
                                                             [BALE_ARGUMENT_NUMBER] = 'n',
                                                             [BALE_ARGUMENT_TEXT] = 't',
                                                             [BALE_ARGUMENT_LIST] = 'l'};
    return argument->type == BALE_ARGUMENT_NONE ? type < 'a'
                                                : (type | ' ') == letters[argument->type];
}

bool bale_expect_types(bale_builder *in, const bale_argument *arguments, const char *types) {
    bool valid = true;
    for (int i = 0; i < BALE_MAX_STEP_ARGUMENTS; i++, types += *types != '\0')
        valid &= has_type(&arguments[i], *types);
    return bale_expect_valid(in, valid);
}

bool bale_expect_items(bale_builder *in, const bale_argument *list, char type) {
    bool valid = list->count <= INT_MAX;
    for (int64_t i = 0; i < list->count; i++)
        valid &= has_type(&list->items[i], type);
    return bale_expect_valid(in, valid);
}

const bale_dtype *bale_replay_dtype(bale_builder *in, const char *text) {
    const bale_dtype *dtype = NULL;
    return text && BALE_STEP(in, bale_parse_dtype(&dtype, text, in->error)) ? dtype : NULL;
}

static bool any_is_traced(bale_array *const *arrays, int64_t count) {
    for (int64_t i = 0; i < count; i++)
        if (arrays[i] && bale_is_traced(arrays[i]))
            return true;
    return false;
}

static bale_argument list_of(bale_builder *in, bale_array *const *arrays, int64_t count) {
    bale_argument *items = bale_build_memory(in, count, sizeof *items);
    for (int64_t i = 0; items && i < count; i++)
        items[i] = BALE_ARRAY(arrays[i]);
    return BALE_LIST(items, count);
}

/* Null after a failure. */
static bale_array **arrays_of(bale_builder *in, const bale_argument *list) {
    bale_array **arrays = bale_expect_items(in, list, 'A')
                              ? bale_build_memory(in, list->count, sizeof *arrays)
                              : NULL;
    for (int64_t i = 0; arrays && i < list->count; i++)
        arrays[i] = list->items[i].array;
    return arrays;
}

static bool has_traced(const bale_argument *arguments, int64_t count) {
    for (const bale_argument *each = arguments; count > 0; each++, count--)
        if (bale_has_items(each)
                ? has_traced(each->items, each->count)
                : each->type == BALE_ARGUMENT_ARRAY && any_is_traced(&each->array, 1))
            return true;
    return false;
}

bale_lineage *bale_record_call(bale_builder *in, const char *name, const bale_argument *arguments,
                               int64_t count) {
    return bale_build_ok(in) && has_traced(arguments, count)
               ? RECORD(in, "call", BALE_TEXT(name), BALE_LIST(arguments, count))
               : NULL;
}

static bale_status call(bale_builder *in, const bale_argument *given) {
    bale_results results;
    BALE_TRY(
        bale_call(&results, in->context, given[0].text, given[1].items, given[1].count, in->error));
    if (bale_expect_valid(in, !results.several))
        in->next = bale_retain(results.arrays[0]);
    bale_results_release(&results);
    return in->status;
}

bale_lineage *bale_record_method(bale_builder *in, bale_array *array, const char *name,
                                 const bale_argument *arguments, int64_t count) {
    return bale_build_ok(in) && (bale_is_traced(array) || has_traced(arguments, count))
               ? RECORD(in, "method", BALE_ARRAY(array), BALE_TEXT(name),
                        BALE_LIST(arguments, count))
               : NULL;
}

static bale_status method(bale_builder *in, const bale_argument *given) {
    return bale_call_method(&in->next, given[0].array, given[1].text, given[2].items,
                            given[2].count, in->error);
}

bale_lineage *bale_record_apply(bale_builder *in, const char *name, bale_array *const *operands,
                                int count) {
    return any_is_traced(operands, count)
               ? RECORD(in, "apply", BALE_TEXT(name), list_of(in, operands, count))
               : NULL;
}

static bale_status apply(bale_builder *in, const bale_argument *given) {
    bale_array **operands = arrays_of(in, &given[1]);
    return operands ? bale_apply(&in->next, given[0].text, operands, (int)given[1].count, in->error)
                    : in->status;
}

bale_lineage *bale_record_astype(bale_builder *in, bale_array *array, const bale_dtype *dtype) {
    return bale_is_traced(array) ? RECORD(in, "astype", BALE_ARRAY(array), BALE_TEXT(dtype->name))
                                 : NULL;
}

static bale_status astype(bale_builder *in, const bale_argument *given) {
    const bale_dtype *dtype = bale_replay_dtype(in, given[1].text);
    return dtype ? bale_astype(&in->next, given[0].array, dtype, in->error) : in->status;
}

bale_lineage *bale_record_reduce(bale_builder *in, const char *name, bale_array *array,
                                 const bale_reduce_options *options) {
    if (!bale_build_ok(in) || !bale_is_traced(array))
        return NULL;
    bale_argument axes[BALE_MAX_DIMS];
    const int count = options->axes ? (int)bale_max(options->axis_count, 0) : 0;
    for (int i = 0; i < count; i++)
        axes[i] = BALE_INTEGER(options->axes[i]);
    return RECORD(in, "reduce", BALE_TEXT(name), BALE_ARRAY(array),
                  options->axes ? BALE_LIST(axes, count) : BALE_TEXT(NULL),
                  BALE_INTEGER(options->keepdims),
                  {BALE_ARGUMENT_NUMBER, .number = bale_float(options->correction)},
                  BALE_TEXT(options->dtype ? options->dtype->name : NULL));
}

static bale_status reduce(bale_builder *in, const bale_argument *given) {
    int axes[BALE_MAX_DIMS];
    const bale_reduce_options options = {given[2].type ? axes : NULL, (int)given[2].count,
                                         given[3].number.i, given[4].number.f,
                                         bale_replay_dtype(in, given[5].text)};
    if (!bale_expect_valid(in, given[2].count <= BALE_MAX_DIMS))
        return in->status;
    for (int i = 0; i < options.axis_count; i++)
        axes[i] = (int)given[2].items[i].number.i;
    return bale_reduce(&in->next, given[0].text, given[1].array, &options, in->error);
}

bale_lineage *bale_record_join(bale_builder *in, bale_array *const *parts, int64_t count, int axis,
                               bool stacks) {
    return any_is_traced(parts, count) ? RECORD(in, "join", list_of(in, parts, count),
                                                BALE_INTEGER(axis), BALE_INTEGER(stacks))
                                       : NULL;
}

static bale_status join(bale_builder *in, const bale_argument *given) {
    bale_array **parts = arrays_of(in, &given[0]);
    return parts ? (given[2].number.i ? bale_stack : bale_concatenate)(
                       &in->next, parts, given[0].count, (int)given[1].number.i, in->error)
                 : in->status;
}

/* An index takes this many items: its type, start, stop, step and array. */
enum { INDEX_ITEMS = 5 };

bale_lineage *bale_record_slice(bale_builder *in, bale_array *array, const bale_index *key,
                                int count, bool orthogonal) {
    bool traced = bale_is_traced(array);
    for (int i = 0; i < count; i++)
        traced |= key[i].type == BALE_INDEX_ARRAY && any_is_traced(&key[i].array, 1);
    const int64_t length = bale_max(count, 0) * INDEX_ITEMS;
    bale_argument *items = traced ? bale_build_memory(in, length, sizeof *items) : NULL;
    if (!items)
        return NULL;
    for (bale_argument *item = items; item < items + length; key++) {
        *item++ = BALE_INTEGER(key->type);
        *item++ = BALE_INTEGER(key->start);
        *item++ = BALE_INTEGER(key->stop);
        *item++ = BALE_INTEGER(key->step);
        *item++ = BALE_ARRAY(key->type == BALE_INDEX_ARRAY ? key->array : NULL);
    }
    return RECORD(in, "slice", BALE_ARRAY(array), BALE_LIST(items, length),
                  BALE_INTEGER(orthogonal));
}

static bale_status slice(bale_builder *in, const bale_argument *given) {
    const int64_t count = given[1].count / INDEX_ITEMS;
    bale_index *key = bale_build_memory(in, count, sizeof *key);
    bool valid = count <= INT_MAX;
    for (int64_t i = 0; key && i < count; i++) {
        const bale_argument *item = &given[1].items[i * INDEX_ITEMS];
        key[i] = (bale_index){(bale_index_type)item[0].number.i, item[1].number.i, item[2].number.i,
                              item[3].number.i, item[4].array};
        valid &= item[0].number.u <= BALE_INDEX_ARRAY &&
                 (key[i].type == BALE_INDEX_ARRAY) == (key[i].array != NULL);
    }
    return bale_expect_valid(in, valid) ? (given[2].number.i ? bale_slice_orthogonal : bale_slice)(
                                              &in->next, given[0].array, key, (int)count, in->error)
                                        : in->status;
}

bale_lineage *bale_record_evaluate(bale_builder *in, const char *text, const bale_operand *operands,
                                   size_t count) {
    bool traced = false;
    for (size_t i = 0; i < count; i++)
        traced |= any_is_traced(&operands[i].array, 1);
    bale_argument *items = traced ? bale_build_memory(in, (int64_t)count, sizeof *items) : NULL;
    int64_t used = 0;
    for (size_t i = 0; items && i < count; i++)
        if (operands[i].array)
            items[used++] =
                (bale_argument){BALE_ARGUMENT_ARRAY, operands[i].name, operands[i].array};
    return items ? RECORD(in, "evaluate", BALE_TEXT(text), BALE_LIST(items, used)) : NULL;
}

static bale_status evaluate(bale_builder *in, const bale_argument *given) {
    const int64_t count = given[1].count;
    bale_operand *operands = bale_build_memory(in, count, sizeof *operands);
    for (int64_t i = 0; operands && i < count; i++)
        operands[i] = (bale_operand){given[1].items[i].name, given[1].items[i].array};
    return operands ? bale_evaluate(&in->next, in->context, given[0].text, operands, (size_t)count,
                                    in->error)
                    : in->status;
}

bale_lineage *bale_record_pin(bale_builder *in, bale_array *array) {
    return bale_is_traced(array) ? RECORD(in, "pin", BALE_ARRAY(array)) : NULL;
}

static bale_status pin(bale_builder *in, const bale_argument *given) {
    return bale_pin(&in->next, &given[0].array, 1, in->error);
}

bale_lineage *bale_record_stored_values(bale_builder *in, bale_array *array) {
    return bale_is_traced(array) ? RECORD(in, "stored_values", BALE_ARRAY(array)) : NULL;
}

static bale_status stored_values(bale_builder *in, const bale_argument *given) {
    return bale_stored_values(&in->next, given[0].array, in->error);
}

bale_array *bale_replay_step(bale_builder *in, const char *step, const bale_argument *arguments) {
    static const struct {
        const char *name, *types;
        bale_status (*replay)(bale_builder *in, const bale_argument *given); /* sets `in->next` */
    } steps[] = {{"call", "tl", call},
                 {"method", "atl", method},
                 {"apply", "tl", apply},
                 {"astype", "at", astype},
                 {"reduce", "taLnnT", reduce},
                 {"join", "lnn", join},
                 {"slice", "aln", slice},
                 {"evaluate", "tl", evaluate},
                 {"pin", "a", pin},
                 {"stored_values", "a", stored_values}};
    for (int i = 0; i < BALE_COUNT(steps); i++)
        if (strcmp(step, steps[i].name) == 0 && bale_expect_types(in, arguments, steps[i].types))
            return BALE_MAKE(in, steps[i].replay(in, arguments));
    bale_expect_valid(in, false);
    return bale_build_nothing(in);
}
