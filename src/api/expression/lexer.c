#include "api/expression/lexer.h"

#include "base/error.h"
#include "base/text.h"

enum { MAX_NUMBER = 400 };

static bool is_digit(char c) { return c >= '0' && c <= '9'; }

/* Any character beyond ASCII counts as a letter, so that operands can have names such as θ. */
static bool is_letter(char c) {
    return ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') || c == '_' || (unsigned char)c >= 0x80;
}

int bale_column(const char *text, int32_t at) {
    int column = 1;
    for (int32_t i = 0; i < at; i++)
        column += (text[i] & 0xC0) != 0x80;
    return column;
}

bale_status bale_blame_column(bale_status status, const char *text, int32_t at, bale_error *error) {
    if (status != BALE_OK && error)
        bale_text_append(error->message, sizeof error->message, " at column %d",
                         bale_column(text, at));
    return status;
}

static bale_status parse_integer(bale_literal *out, const char *digits, int base,
                                 bale_error *error) {
    *out = (bale_literal){BALE_NUMBER_INT, 0, 0};
    const char *end = digits + strlen(digits);
    if (!*digits || bale_parse_digits(&out->integer, digits, end, base) != end)
        return BALE_FAIL(error, BALE_ERROR_VALUE, "invalid number");
    if (out->integer < 0)
        return bale_literal_too_large(error);
    if (base == 10 && *digits == '0' && out->integer)
        return BALE_FAIL(error, BALE_ERROR_VALUE, "an integer cannot start with 0");
    return BALE_OK;
}

static bale_status read_number(bale_token *token, const char *start, bale_error *error) {
    const int base = bale_integer_base(start);
    char digits[MAX_NUMBER + 1];
    int count = 0;
    const char *at = start + (base == 10 ? 0 : 2);
    for (; is_digit(*at) || is_letter(*at) || *at == '.' ||
           (base == 10 && (*at == '+' || *at == '-') && (at[-1] | 0x20) == 'e');
         at++) {
        if (count == MAX_NUMBER)
            return BALE_FAIL(error, BALE_ERROR_VALUE, "a number has more than %d digits",
                             MAX_NUMBER);
        if (*at != '_' || bale_parse_digits(&(bale_int128){0}, at + 1, at + 2, base) == at + 1 ||
            (base == 10 && !is_digit(at[-1])))
            digits[count++] = *at;
    }
    digits[count] = '\0';
    token->length = (int32_t)(at - start);
    const bool imaginary = base == 10 && (at[-1] | 0x20) == 'j';
    if (base != 10 || (!strpbrk(digits, ".eE") && !imaginary))
        return parse_integer(&token->number, digits, base, error);
    const char *end;
    const double value = bale_parse_double(digits, &end);
    token->number = imaginary ? (bale_literal){BALE_NUMBER_COMPLEX, .imaginary = value}
                              : (bale_literal){BALE_NUMBER_FLOAT, 0, value};
    return end != digits + count - imaginary ? BALE_FAIL(error, BALE_ERROR_VALUE, "invalid number")
                                             : BALE_OK;
}

/* What may follow a backslash, and what that stands for. */
static const char escapes[] = "\\'\"nrt", escaped[] = "\\'\"\n\r\t";

static bale_status read_string(bale_token *token, const char *start, bale_error *error) {
    const char *at = start + 1;
    for (; *at && *at != *start; at++)
        if (*at == '\\' && at[1] && !strchr(escapes, *++at))
            return BALE_FAIL(
                error, BALE_ERROR_VALUE,
                "a backslash goes only before a quote, a backslash, n, r or t, in the text");
    token->length = (int32_t)(at + 1 - start);
    return *at ? BALE_OK : BALE_FAIL(error, BALE_ERROR_VALUE, "a quote is never closed");
}

void bale_token_text(char *out, const char *text, const bale_token *token) {
    const int32_t quotes = token->type == BALE_TOKEN_STRING;
    const char *end = text + token->at + token->length - quotes;
    for (const char *at = text + token->at + quotes; at < end; at++)
        *out++ = *(quotes && *at == '\\' ? &escaped[strchr(escapes, *++at) - escapes] : at);
    *out = '\0';
}

static bale_status read_token(bale_token *token, const char *start, bale_error *error) {
    static const char *const long_symbols[] = {"...", "**", "//", "<<", ">>",
                                               "<=",  ">=", "==", "!="};
    if (is_digit(*start) || (*start == '.' && is_digit(start[1]))) {
        token->type = BALE_TOKEN_NUMBER;
        return read_number(token, start, error);
    }
    if (is_letter(*start)) {
        token->type = BALE_TOKEN_NAME;
        while (is_letter(start[token->length]) || is_digit(start[token->length]))
            token->length++;
        return BALE_OK;
    }
    if (*start == '\'' || *start == '"') {
        token->type = BALE_TOKEN_STRING;
        return read_string(token, start, error);
    }
    token->type = BALE_TOKEN_SYMBOL;
    token->length = 1;
    for (int i = 0; i < BALE_COUNT(long_symbols); i++)
        if (strncmp(start, long_symbols[i], strlen(long_symbols[i])) == 0)
            token->length = (int32_t)strlen(long_symbols[i]);
    if (*start < ' ' || *start > '~')
        return BALE_FAIL(error, BALE_ERROR_VALUE, "unexpected character 0x%02x", *start);
    return BALE_OK;
}

bale_status bale_next_token(bale_token *token, const char *text, int32_t from, bale_error *error) {
    while (text[from += (int32_t)strspn(text + from, " \t\r\n\f")] == '#')
        from += (int32_t)strcspn(text + from, "\n");
    *token = (bale_token){.at = from};
    if (!text[token->at])
        return BALE_OK;
    return bale_blame_column(read_token(token, text + token->at, error), text, token->at, error);
}
