/* Cuts an expression into Python's tokens. */
#ifndef BALE_API_EXPRESSION_LEXER_H
#define BALE_API_EXPRESSION_LEXER_H

#include "api/expression/literal.h"

typedef enum bale_token_type {
    BALE_TOKEN_END,
    BALE_TOKEN_NAME,
    BALE_TOKEN_NUMBER,
    BALE_TOKEN_STRING, /* with its quotes */
    BALE_TOKEN_SYMBOL
} bale_token_type;

typedef struct bale_token {
    bale_token_type type;
    int32_t at, length; /* in bytes */
    bale_literal number;
} bale_token;

/* Reads the token at or after byte `from`. */
bale_status bale_next_token(bale_token *token, const char *text, int32_t from, bale_error *error);

/* Its characters, which for a string are those that it stands for. `out` has room for one more than
 * its length. */
void bale_token_text(char *out, const char *text, const bale_token *token);

/* If `status` is a failure, adds where in `text` byte `at` is to its message. Returns `status`. */
bale_status bale_blame_column(bale_status status, const char *text, int32_t at, bale_error *error);

/* Counts characters from 1. */
int bale_column(const char *text, int32_t at);

#endif
