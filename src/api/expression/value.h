/* What the nodes of an expression stand for once it is bound to operands. */
#ifndef BALE_API_EXPRESSION_VALUE_H
#define BALE_API_EXPRESSION_VALUE_H

#include "api/expression/syntax.h"
#include "api/group.h"
#include "api/method/method.h"
#include "label/handle.h"

/* An array is a snapshot, or else a variable of the builder's that carries labels. */
typedef struct bale_bound {
    bale_argument argument;
    bale_literal literal;  /* of a number */
    bool orthogonal;       /* it is `array.oindex` */
    bool bracketed;        /* its items are those of a list, and not of a tuple */
    const bale_term *term; /* in place of the argument: what `groupby` gives, say */
    /* In place of the argument, for a dataset: a value for each `variable`. */
    const struct bale_bound *variables;
    int64_t variable_count;
    const char *variable;
    bool waits; /* the variable is left as it is, while the others are in groups or windows */
} bale_bound;

/* An operand: an array or a group. It has one value for the whole expression. */
typedef struct bale_name {
    const char *name;
    bale_array *array;
    bale_group *group;
    bale_bound value;
    bool used;
} bale_name;

typedef struct bale_binding {
    const bale_expression *expression;
    bale_bound *values; /* one per node */
    bale_builder *in;   /* holds them, and their arrays and lists */
    bale_name *names;   /* sorted */
    size_t name_count;
    bool untraced; /* it has used a dataset, or a function of a user's library */
} bale_binding;

static inline bale_bound bale_bound_literal(bale_literal literal) {
    return (bale_bound){{BALE_ARGUMENT_NUMBER, .number = bale_literal_to_number(literal)}, literal};
}

static inline bale_bound bale_bound_array(bale_array *array) {
    return (bale_bound){{BALE_ARGUMENT_ARRAY, .array = array}};
}

/* All of these fail through the builder. */

/* ---- value.c */

bale_bound bale_bound_item(bale_argument item, bool bracketed);
bale_bound bale_bound_term(bale_builder *in, bale_term term);
bale_bound bale_bound_handle(bale_builder *in, bale_array *handle); /* with any labels */
bale_bound bale_bound_dict(bale_builder *in, bale_argument list);

/* It fails for a term. */
bale_argument bale_argument_of(bale_builder *in, const bale_bound *value);
bool bale_any_is_labelled(const bale_argument *arguments, int64_t count);

/* A token's text, which lasts as long as the binding. */
const char *bale_bind_word(bale_binding *binding, const bale_token *token);

bool bale_is_callable(const char *name);

bale_argument bale_bind_list(bale_binding *binding, int32_t first_item);
bale_bound bale_bind_call(bale_binding *binding, const bale_syntax *node);
bale_bound bale_bind_function(bale_builder *in, const char *name, const bale_argument *arguments,
                              int64_t count);

/* ---- expression.c, scope.c, operator.c and subscript.c */

bale_bound bale_bind_node(bale_binding *binding, const bale_syntax *node);

void bale_open_scope(bale_binding *binding, const bale_operands *given);
bale_bound bale_bind_name(bale_binding *binding, const bale_syntax *node);

bale_bound bale_bind_operator(bale_binding *binding, const bale_syntax *node);
bale_bound bale_bind_elementwise(bale_builder *in, bale_op op, const bale_argument *arguments);

bale_bound bale_bind_range(bale_binding *binding, const bale_syntax *node);
bale_bound bale_bind_subscript(bale_binding *binding, const bale_syntax *node);

/* ---- overload.c */

typedef enum bale_overload { BALE_MEANS_NUMPY, BALE_MEANS_XARRAY, BALE_MEANS_EITHER } bale_overload;

/* The list starts with the receiver. */
bale_overload bale_resolve_overload(bale_builder *in, const bale_method_row *row,
                                    const bale_argument *list, const bale_labelled *receiver);

/* Whether `a @ b` and `a.dot(b)` are xarray's, by the rule that `bale_goes_by_name` has for `+`. */
bool bale_contracts_by_name(bale_builder *in, const bale_argument *pair);

/* ---- member.c */

bale_bound bale_bind_method(bale_binding *binding, const bale_syntax *node);
bale_bound bale_bind_attribute(bale_binding *binding, const bale_syntax *node);

/* `array[name]`. That may be the array's own name, as if it were a dataset. */
bale_bound bale_bound_member(bale_builder *in, const bale_labelled *array, const char *name);

/* ---- dataset.c */

/* Its data variables; or that array, if it has only one. */
bale_bound bale_bind_dataset(bale_builder *in, bale_group *group);

/* `bale_bind_node`, for each variable if a value that the node uses is a dataset. */
bale_bound bale_bind_mapped(bale_binding *binding, const bale_syntax *node);

#endif
