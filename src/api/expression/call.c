#include "api/expression/call.h"

#include <limits.h>

enum { MAX_PARAMETERS = 6 };

/* `nodes` has each parameter's argument, or BALE_NO_NODE. */
typedef bale_status handler(bale_array **result, bale_binding *binding, const char *name,
                            const int32_t *nodes);

typedef struct signature {
    handler *call;
    int required, positional;
    const char *parameters[MAX_PARAMETERS];
} signature;

static bale_status take_dtype(const bale_dtype **dtype, bale_binding *binding, int32_t node) {
    *dtype = binding->values[node].dtype;
    return *dtype ? BALE_OK : BALE_FAIL(binding->error, BALE_ERROR_TYPE, "expected a dtype");
}

static bale_status take_real(double *real, bale_binding *binding, int32_t node) {
    if (node == BALE_NO_NODE)
        return BALE_OK;
    if (binding->values[node].type != BALE_BOUND_LITERAL)
        return BALE_FAIL(binding->error, BALE_ERROR_TYPE, "expected a plain number");
    *real = bale_number_value(bale_literal_to_number(binding->values[node].literal));
    return BALE_OK;
}

static bale_status take_int(int *small, bale_binding *binding, int32_t node) {
    int64_t integer;
    BALE_TRY(bale_bound_integer(&integer, binding, node));
    *small = (int)bale_clamp(integer, INT_MIN, INT_MAX);
    return BALE_OK;
}

static bale_status take_axes(int *axes, int *count, bale_binding *binding, int32_t node) {
    const bale_syntax *nodes = binding->expression->nodes;
    if (nodes[node].type != BALE_SYNTAX_TUPLE)
        return take_int(&axes[(*count)++], binding, node);
    for (int32_t item = nodes[node].child[0]; item != BALE_NO_NODE; item = nodes[item].child[1]) {
        if (*count == BALE_MAX_DIMS)
            return BALE_FAIL(binding->error, BALE_ERROR_VALUE, "too many axes");
        BALE_TRY(take_int(&axes[(*count)++], binding, nodes[item].child[0]));
    }
    return BALE_OK;
}

static bale_status call_elementwise(bale_array **result, bale_binding *binding, const char *name,
                                    const int32_t *nodes) {
    bale_op op;
    bale_op_find(&op, name);
    bale_array *operands[BALE_MAX_ARITY] = {NULL};
    for (int i = 0; i < bale_op_arity(op); i++)
        if (!bale_bound_is_absent(binding, nodes[i]))
            BALE_TRY(bale_bound_array(&operands[i], binding, nodes[i]));
    return bale_apply(result, name, operands, bale_op_arity(op), binding->error);
}

static bale_status call_reduction(bale_array **result, bale_binding *binding, const char *name,
                                  const int32_t *nodes) {
    enum { ARRAY, AXIS, DTYPE, KEEPDIMS, DDOF, CORRECTION };
    bale_array *array;
    bale_reduce_options options = {0};
    int axes[BALE_MAX_DIMS];
    double keepdims = 0;
    BALE_TRY(bale_bound_array(&array, binding, nodes[ARRAY]));
    if (!bale_bound_is_absent(binding, nodes[AXIS])) {
        options.axes = axes;
        BALE_TRY(take_axes(axes, &options.axis_count, binding, nodes[AXIS]));
    }
    if (!bale_bound_is_absent(binding, nodes[DTYPE]))
        BALE_TRY(take_dtype(&options.dtype, binding, nodes[DTYPE]));
    if (nodes[DDOF] != BALE_NO_NODE && nodes[CORRECTION] != BALE_NO_NODE)
        return BALE_FAIL(binding->error, BALE_ERROR_VALUE, "give ddof or correction, not both");
    BALE_TRY(take_real(&keepdims, binding, nodes[KEEPDIMS]));
    BALE_TRY(take_real(&options.correction, binding, nodes[DDOF]));
    BALE_TRY(take_real(&options.correction, binding, nodes[CORRECTION]));
    options.keepdims = keepdims != 0;
    return bale_reduce(result, name, array, &options, binding->error);
}

static bale_status call_round(bale_array **result, bale_binding *binding, const char *name,
                              const int32_t *nodes) {
    (void)name;
    bale_array *array;
    int decimals = 0;
    BALE_TRY(bale_bound_array(&array, binding, nodes[0]));
    if (nodes[1] != BALE_NO_NODE)
        BALE_TRY(take_int(&decimals, binding, nodes[1]));
    return bale_round(result, array, decimals, binding->error);
}

/* Either `astype(x, dtype)`, or a dtype's own name as in `float32(x)`. */
static bale_status call_astype(bale_array **result, bale_binding *binding, const char *name,
                               const int32_t *nodes) {
    bale_array *array;
    const bale_dtype *dtype;
    BALE_TRY(bale_bound_array(&array, binding, nodes[0]));
    BALE_TRY(nodes[1] == BALE_NO_NODE ? bale_parse_dtype(&dtype, name, binding->error)
                                      : take_dtype(&dtype, binding, nodes[1]));
    return bale_astype(result, array, dtype, binding->error);
}

static bool find_signature(signature *found, const char *name) {
    bale_op op;
    const bale_dtype *dtype;
    if (strcmp(name, "clip") == 0)
        *found = (signature){call_elementwise, 1, 3, {"a", "min", "max"}};
    else if (bale_op_find(&op, name))
        *found = (signature){call_elementwise, bale_op_arity(op), bale_op_arity(op), {NULL}};
    else if (bale_is_reduction_name(name))
        *found = (signature){
            call_reduction, 1, 2, {"a", "axis", "dtype", "keepdims", "ddof", "correction"}};
    else if (strcmp(name, "round") == 0 || strcmp(name, "around") == 0)
        *found = (signature){call_round, 1, 2, {"a", "decimals"}};
    else if (strcmp(name, "astype") == 0)
        *found = (signature){call_astype, 2, 2, {"x", "dtype"}};
    else if (strlen(name) > 2 && bale_parse_dtype(&dtype, name, NULL) == BALE_OK)
        *found = (signature){call_astype, 1, 1, {NULL}};
    else
        return false;
    return true;
}

bool bale_is_callable(const char *name) { return find_signature(&(signature){0}, name); }

static bale_status match_arguments(int32_t *nodes, const signature *wanted, const char *name,
                                   const bale_binding *binding, int32_t item) {
    const bale_syntax *syntax = binding->expression->nodes;
    bale_error *error = binding->error;
    for (int position = 0; item != BALE_NO_NODE; item = syntax[item].child[1]) {
        const bale_word keyword = bale_word_of(binding->expression->text, &syntax[item].token);
        int slot = *keyword.text ? 0 : position++;
        while (*keyword.text && slot < MAX_PARAMETERS &&
               !(wanted->parameters[slot] && strcmp(wanted->parameters[slot], keyword.text) == 0))
            slot++;
        if (*keyword.text && (slot == MAX_PARAMETERS))
            return BALE_FAIL(error, BALE_ERROR_TYPE, "%s has no parameter '%s'", name,
                             keyword.text);
        if (!*keyword.text && slot >= wanted->positional)
            return BALE_FAIL(error, BALE_ERROR_TYPE, "%s takes at most %d positional argument%s",
                             name, wanted->positional, wanted->positional == 1 ? "" : "s");
        if (nodes[slot] != BALE_NO_NODE)
            return BALE_FAIL(error, BALE_ERROR_TYPE, "%s got '%s' twice", name,
                             wanted->parameters[slot]);
        nodes[slot] = syntax[item].child[0];
    }
    for (int slot = 0; slot < wanted->required; slot++)
        if (nodes[slot] == BALE_NO_NODE)
            return BALE_FAIL(error, BALE_ERROR_TYPE, "%s needs %d argument%s", name,
                             wanted->required, wanted->required == 1 ? "" : "s");
    return BALE_OK;
}

bale_status bale_bind_call(bale_array **result, bale_binding *binding, const bale_syntax *call) {
    const bale_word name = bale_word_of(binding->expression->text, &call->token);
    signature wanted;
    if (!find_signature(&wanted, name.text))
        return BALE_FAIL(binding->error, BALE_ERROR_VALUE, "unknown function '%s'", name.text);
    int32_t nodes[MAX_PARAMETERS];
    for (int slot = 0; slot < MAX_PARAMETERS; slot++)
        nodes[slot] = BALE_NO_NODE;
    BALE_TRY(match_arguments(nodes, &wanted, name.text, binding, call->child[0]));
    return wanted.call(result, binding, name.text, nodes);
}
