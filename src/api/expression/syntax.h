/* A parsed expression. Each node comes after the nodes whose values it uses, so binding is one
 * loop, and only the parser's own nesting needs a limit. */
#ifndef BALE_API_EXPRESSION_SYNTAX_H
#define BALE_API_EXPRESSION_SYNTAX_H

#include "api/expression/lexer.h"

#include <bale/expression.h>

#define BALE_NO_NODE (-1)

typedef enum bale_syntax_type {
    BALE_SYNTAX_LITERAL,  /* a number, True or False */
    BALE_SYNTAX_NAME,     /* an operand, a constant or a dtype */
    BALE_SYNTAX_BUILT_IN, /* the same after "np.", so never an operand */
    BALE_SYNTAX_STRING,
    BALE_SYNTAX_NONE,
    BALE_SYNTAX_ELLIPSIS,
    BALE_SYNTAX_OPERATOR,   /* `op` of its children */
    BALE_SYNTAX_CHOICE,     /* the second child where the first is true, and else the third */
    BALE_SYNTAX_CALL,       /* a list of arguments; the token is the function, or @ */
    BALE_SYNTAX_METHOD,     /* a list of arguments, of which the first is its owner */
    BALE_SYNTAX_ATTRIBUTE,  /* its owner */
    BALE_SYNTAX_TUPLE,      /* a list of items */
    BALE_SYNTAX_LIST,       /* the same, in brackets */
    BALE_SYNTAX_DICT,       /* a list of items, whose tokens are strings */
    BALE_SYNTAX_SUBSCRIPT,  /* an array, and a list of one index */
    BALE_SYNTAX_SUBSCRIPTS, /* the same with a comma, and any number of indices */
    BALE_SYNTAX_RANGE,      /* start, stop and step, each of which may be absent */
    BALE_SYNTAX_ITEM        /* in a list: a value, and the next item; the token is its keyword */
} bale_syntax_type;

typedef struct bale_syntax {
    bale_syntax_type type;
    bale_op op;
    int32_t child[3];
    bale_token token;
} bale_syntax;

/* `name = value`. Where the name comes later, the parser puts the value's node. */
typedef struct bale_assignment {
    bale_token name;
    int32_t value;
} bale_assignment;

struct bale_expression {
    bale_context *context;
    char *text;
    bale_syntax *nodes;
    int32_t count, root;          /* there is no root if the last statement is an assignment */
    bale_assignment *assignments; /* the last of each name */
    int32_t assignment_count;
};

/* Fills the rest from `text`. */
bale_status bale_parse(bale_expression *expression, bale_error *error);

/* A token's text, cut to a length that no function, keyword or dtype exceeds. */
typedef struct bale_word {
    char text[64];
} bale_word;

static inline bale_word bale_word_of(const char *text, const bale_token *token) {
    bale_word word = {""};
    const int32_t quotes = token->type == BALE_TOKEN_STRING;
    memcpy(word.text, text + token->at + quotes,
           (size_t)bale_min(token->length - 2 * quotes, sizeof word.text - 1));
    return word;
}

#endif
