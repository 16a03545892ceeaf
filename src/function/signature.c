#include "function/signature.h"

#include "base/dtype.h"
#include "base/error.h"

static bale_status malformed(const char *text, bale_error *error) {
    return BALE_FAIL(error, BALE_ERROR_VALUE,
                     "'%.200s' is not a signature such as float64(float64, int32), with 1 to %d "
                     "arguments",
                     text, BALE_MAX_ARGUMENTS);
}

/* Leaves `*at` after the spaces that follow. */
static bale_status parse_type(const bale_dtype **dtype, const char **at, const char *text,
                              bale_error *error) {
    *at += strspn(*at, " ");
    const size_t length = strcspn(*at, " (),");
    char word[32] = "";
    if (!length || length >= sizeof word)
        return malformed(text, error);
    memcpy(word, *at, length);
    *at += length + strspn(*at + length, " ");
    /* Taking C's word for NumPy's would call a function with the wrong bits. */
    if (strcmp(word, "float") == 0 || strcmp(word, "int") == 0 || strcmp(word, "uint") == 0)
        return BALE_FAIL(error, BALE_ERROR_TYPE,
                         "'%s' is one type in C and another in NumPy; write %s32 or %s64", word,
                         word, word);
    BALE_TRY(bale_parse_dtype(dtype, word, error));
    return bale_is_number(*dtype)
               ? BALE_OK
               : BALE_FAIL(error, BALE_ERROR_TYPE, "a scalar function takes numbers, not %s", word);
}

bale_status bale_parse_signature(bale_signature *signature, const char *text, bale_error *error) {
    const char *at = text;
    *signature = (bale_signature){0};
    BALE_TRY(parse_type(&signature->result, &at, text, error));
    while (*at == (signature->count ? ',' : '(') && signature->count < BALE_MAX_ARGUMENTS) {
        at++;
        BALE_TRY(parse_type(&signature->arguments[signature->count++], &at, text, error));
    }
    return signature->count && *at == ')' && !at[1 + strspn(at + 1, " ")] ? BALE_OK
                                                                          : malformed(text, error);
}

bale_signature_text bale_format_signature(const bale_signature *signature) {
    bale_signature_text out = {""};
    bale_text_append(out.text, sizeof out.text, "%s(", signature->result->name);
    for (int i = 0; i < signature->count; i++)
        bale_text_append(out.text, sizeof out.text, "%s%s", signature->arguments[i]->name,
                         i + 1 < signature->count ? ", " : ")");
    return out;
}
