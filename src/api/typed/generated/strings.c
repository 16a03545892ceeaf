/* `make calls` writes this file from the table of functions. */
#include "api/typed/typed.h"

#include <bale/functions/strings.h>

bale_status bale_strings_str_len(bale_array **result, bale_array *x, bale_error *error) {
    const bale_typed_call call = {
        "strings.str_len", 1, {result}, .parameters = {{"x", BALE_TYPED_ARRAY, &x}}};
    return bale_call_typed(&call, error);
}

_Static_assert(sizeof(bale_strings_find_options) == BALE_TYPED_OPTIONS_SIZE, "its size");
static const bale_typed_option strings_find_fields[] = {
    {"start", BALE_TYPED_INTEGER, offsetof(bale_strings_find_options, start)},
    {"end", BALE_TYPED_OPTIONAL_INTEGER, offsetof(bale_strings_find_options, end)},
    {.offset = offsetof(bale_strings_find_options, reserved)}};

bale_status bale_strings_find(bale_array **result, bale_array *a, const char *sub,
                              bale_error *error) {
    return bale_strings_find_with(result, a, sub, NULL, error);
}

bale_status bale_strings_find_with(bale_array **result, bale_array *a, const char *sub,
                                   const bale_strings_find_options *options, bale_error *error) {
    const bale_typed_call call = {
        "strings.find",
        1,
        {result},
        .parameters = {{"a", BALE_TYPED_ARRAY, &a}, {"sub", BALE_TYPED_TEXT, &sub}},
        .fields = strings_find_fields,
        .options = options};
    return bale_call_typed(&call, error);
}

bale_status bale_strings_rfind(bale_array **result, bale_array *a, const char *sub,
                               bale_error *error) {
    return bale_strings_rfind_with(result, a, sub, NULL, error);
}

bale_status bale_strings_rfind_with(bale_array **result, bale_array *a, const char *sub,
                                    const bale_strings_rfind_options *options, bale_error *error) {
    const bale_typed_call call = {
        "strings.rfind",
        1,
        {result},
        .parameters = {{"a", BALE_TYPED_ARRAY, &a}, {"sub", BALE_TYPED_TEXT, &sub}},
        .fields = strings_find_fields,
        .options = options};
    return bale_call_typed(&call, error);
}

bale_status bale_strings_count(bale_array **result, bale_array *a, const char *sub,
                               bale_error *error) {
    return bale_strings_count_with(result, a, sub, NULL, error);
}

bale_status bale_strings_count_with(bale_array **result, bale_array *a, const char *sub,
                                    const bale_strings_count_options *options, bale_error *error) {
    const bale_typed_call call = {
        "strings.count",
        1,
        {result},
        .parameters = {{"a", BALE_TYPED_ARRAY, &a}, {"sub", BALE_TYPED_TEXT, &sub}},
        .fields = strings_find_fields,
        .options = options};
    return bale_call_typed(&call, error);
}

bale_status bale_strings_startswith(bale_array **result, bale_array *a, const char *prefix,
                                    bale_error *error) {
    return bale_strings_startswith_with(result, a, prefix, NULL, error);
}

bale_status bale_strings_startswith_with(bale_array **result, bale_array *a, const char *prefix,
                                         const bale_strings_startswith_options *options,
                                         bale_error *error) {
    const bale_typed_call call = {
        "strings.startswith",
        1,
        {result},
        .parameters = {{"a", BALE_TYPED_ARRAY, &a}, {"prefix", BALE_TYPED_TEXT, &prefix}},
        .fields = strings_find_fields,
        .options = options};
    return bale_call_typed(&call, error);
}

bale_status bale_strings_endswith(bale_array **result, bale_array *a, const char *suffix,
                                  bale_error *error) {
    return bale_strings_endswith_with(result, a, suffix, NULL, error);
}

bale_status bale_strings_endswith_with(bale_array **result, bale_array *a, const char *suffix,
                                       const bale_strings_endswith_options *options,
                                       bale_error *error) {
    const bale_typed_call call = {
        "strings.endswith",
        1,
        {result},
        .parameters = {{"a", BALE_TYPED_ARRAY, &a}, {"suffix", BALE_TYPED_TEXT, &suffix}},
        .fields = strings_find_fields,
        .options = options};
    return bale_call_typed(&call, error);
}

_Static_assert(sizeof(bale_strings_encode_options) == BALE_TYPED_OPTIONS_SIZE, "its size");
static const bale_typed_option strings_encode_fields[] = {
    {"encoding", BALE_TYPED_TEXT, offsetof(bale_strings_encode_options, encoding)},
    {.offset = offsetof(bale_strings_encode_options, reserved)}};

bale_status bale_strings_encode(bale_array **result, bale_array *a, bale_error *error) {
    return bale_strings_encode_with(result, a, NULL, error);
}

bale_status bale_strings_encode_with(bale_array **result, bale_array *a,
                                     const bale_strings_encode_options *options,
                                     bale_error *error) {
    const bale_typed_call call = {"strings.encode",
                                  1,
                                  {result},
                                  .parameters = {{"a", BALE_TYPED_ARRAY, &a}},
                                  .fields = strings_encode_fields,
                                  .options = options};
    return bale_call_typed(&call, error);
}

bale_status bale_strings_decode(bale_array **result, bale_array *a, bale_error *error) {
    return bale_strings_decode_with(result, a, NULL, error);
}

bale_status bale_strings_decode_with(bale_array **result, bale_array *a,
                                     const bale_strings_decode_options *options,
                                     bale_error *error) {
    const bale_typed_call call = {"strings.decode",
                                  1,
                                  {result},
                                  .parameters = {{"a", BALE_TYPED_ARRAY, &a}},
                                  .fields = strings_encode_fields,
                                  .options = options};
    return bale_call_typed(&call, error);
}
