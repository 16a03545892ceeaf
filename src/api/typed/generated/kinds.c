/* `make calls` writes this file from the table of functions. */
#include "api/typed/typed.h"

#include <bale/functions/kinds.h>

_Static_assert(sizeof(bale_ragged_array_options) == BALE_TYPED_OPTIONS_SIZE, "its size");
static const bale_typed_option ragged_array_fields[] = {
    {"offsets", BALE_TYPED_ARRAY, offsetof(bale_ragged_array_options, offsets)},
    {"lengths", BALE_TYPED_ARRAY, offsetof(bale_ragged_array_options, lengths)},
    {.offset = offsetof(bale_ragged_array_options, reserved)}};

bale_status bale_ragged_array(bale_array **result, bale_array *values, bale_error *error) {
    return bale_ragged_array_with(result, values, NULL, error);
}

bale_status bale_ragged_array_with(bale_array **result, bale_array *values,
                                   const bale_ragged_array_options *options, bale_error *error) {
    const bale_typed_call call = {"ragged_array",
                                  1,
                                  {result},
                                  .parameters = {{"values", BALE_TYPED_ARRAY, &values}},
                                  .fields = ragged_array_fields,
                                  .options = options};
    return bale_call_typed(&call, error);
}

bale_status bale_row_lengths(bale_array **result, bale_array *x, bale_error *error) {
    const bale_typed_call call = {
        "row_lengths", 1, {result}, .parameters = {{"x", BALE_TYPED_ARRAY, &x}}};
    return bale_call_typed(&call, error);
}

_Static_assert(sizeof(bale_sparse_array_options) == BALE_TYPED_OPTIONS_SIZE, "its size");
static const bale_typed_option sparse_array_fields[] = {
    {"format", BALE_TYPED_TEXT, offsetof(bale_sparse_array_options, format)},
    {.offset = offsetof(bale_sparse_array_options, reserved)}};

bale_status bale_sparse_array(bale_array **result, bale_array *x, bale_error *error) {
    return bale_sparse_array_with(result, x, NULL, error);
}

bale_status bale_sparse_array_with(bale_array **result, bale_array *x,
                                   const bale_sparse_array_options *options, bale_error *error) {
    const bale_typed_call call = {"sparse_array",
                                  1,
                                  {result},
                                  .parameters = {{"x", BALE_TYPED_ARRAY, &x}},
                                  .fields = sparse_array_fields,
                                  .options = options};
    return bale_call_typed(&call, error);
}

_Static_assert(sizeof(bale_sparse_from_coords_options) == BALE_TYPED_OPTIONS_SIZE, "its size");
static const bale_typed_option sparse_from_coords_fields[] = {
    {"shape", BALE_TYPED_INTEGERS, offsetof(bale_sparse_from_coords_options, shape)},
    {"format", BALE_TYPED_TEXT, offsetof(bale_sparse_from_coords_options, format)},
    {.offset = offsetof(bale_sparse_from_coords_options, reserved)}};

bale_status bale_sparse_from_coords(bale_array **result, bale_array *data, bale_arrays coords,
                                    bale_error *error) {
    return bale_sparse_from_coords_with(result, data, coords, NULL, error);
}

bale_status bale_sparse_from_coords_with(bale_array **result, bale_array *data, bale_arrays coords,
                                         const bale_sparse_from_coords_options *options,
                                         bale_error *error) {
    const bale_typed_call call = {
        "sparse_from_coords",
        1,
        {result},
        .parameters = {{"data", BALE_TYPED_ARRAY, &data}, {"coords", BALE_TYPED_ARRAYS, &coords}},
        .fields = sparse_from_coords_fields,
        .options = options};
    return bale_call_typed(&call, error);
}

_Static_assert(sizeof(bale_sparse_from_parts_options) == BALE_TYPED_OPTIONS_SIZE, "its size");
static const bale_typed_option sparse_from_parts_fields[] = {
    {"shape", BALE_TYPED_INTEGERS, offsetof(bale_sparse_from_parts_options, shape)},
    {"format", BALE_TYPED_TEXT, offsetof(bale_sparse_from_parts_options, format)},
    {.offset = offsetof(bale_sparse_from_parts_options, reserved)}};

bale_status bale_sparse_from_parts(bale_array **result, bale_array *data, bale_array *indices,
                                   bale_array *indptr, bale_error *error) {
    return bale_sparse_from_parts_with(result, data, indices, indptr, NULL, error);
}

bale_status bale_sparse_from_parts_with(bale_array **result, bale_array *data, bale_array *indices,
                                        bale_array *indptr,
                                        const bale_sparse_from_parts_options *options,
                                        bale_error *error) {
    const bale_typed_call call = {"sparse_from_parts",
                                  1,
                                  {result},
                                  .parameters = {{"data", BALE_TYPED_ARRAY, &data},
                                                 {"indices", BALE_TYPED_ARRAY, &indices},
                                                 {"indptr", BALE_TYPED_ARRAY, &indptr}},
                                  .fields = sparse_from_parts_fields,
                                  .options = options};
    return bale_call_typed(&call, error);
}

bale_status bale_sparse_coords(bale_results *results, bale_array *x, bale_error *error) {
    const bale_typed_call call = {"sparse_coords", .results = results,
                                  .parameters = {{"x", BALE_TYPED_ARRAY, &x}}};
    return bale_call_typed(&call, error);
}

_Static_assert(sizeof(bale_quantize_options) == BALE_TYPED_OPTIONS_SIZE, "its size");
static const bale_typed_option quantize_fields[] = {
    {"format", BALE_TYPED_TEXT, offsetof(bale_quantize_options, format)},
    {"group", BALE_TYPED_OPTIONAL_INTEGER, offsetof(bale_quantize_options, group)},
    {"axis", BALE_TYPED_INTEGERS, offsetof(bale_quantize_options, axis)},
    {"symmetric", BALE_TYPED_BOOL, offsetof(bale_quantize_options, symmetric)},
    {.offset = offsetof(bale_quantize_options, reserved)}};

bale_status bale_quantize(bale_array **result, bale_array *x, bale_error *error) {
    return bale_quantize_with(result, x, NULL, error);
}

bale_status bale_quantize_with(bale_array **result, bale_array *x,
                               const bale_quantize_options *options, bale_error *error) {
    const bale_typed_call call = {"quantize",
                                  1,
                                  {result},
                                  .parameters = {{"x", BALE_TYPED_ARRAY, &x}},
                                  .fields = quantize_fields,
                                  .options = options};
    return bale_call_typed(&call, error);
}

_Static_assert(sizeof(bale_quantized_from_parts_options) == BALE_TYPED_OPTIONS_SIZE, "its size");
static const bale_typed_option quantized_from_parts_fields[] = {
    {"zero_points", BALE_TYPED_ARRAY, offsetof(bale_quantized_from_parts_options, zero_points)},
    {"format", BALE_TYPED_TEXT, offsetof(bale_quantized_from_parts_options, format)},
    {"group", BALE_TYPED_OPTIONAL_INTEGER, offsetof(bale_quantized_from_parts_options, group)},
    {"axis", BALE_TYPED_INTEGERS, offsetof(bale_quantized_from_parts_options, axis)},
    {.offset = offsetof(bale_quantized_from_parts_options, reserved)}};

bale_status bale_quantized_from_parts(bale_array **result, bale_array *codes, bale_array *scales,
                                      bale_error *error) {
    return bale_quantized_from_parts_with(result, codes, scales, NULL, error);
}

bale_status bale_quantized_from_parts_with(bale_array **result, bale_array *codes,
                                           bale_array *scales,
                                           const bale_quantized_from_parts_options *options,
                                           bale_error *error) {
    const bale_typed_call call = {
        "quantized_from_parts",
        1,
        {result},
        .parameters = {{"codes", BALE_TYPED_ARRAY, &codes}, {"scales", BALE_TYPED_ARRAY, &scales}},
        .fields = quantized_from_parts_fields,
        .options = options};
    return bale_call_typed(&call, error);
}

_Static_assert(sizeof(bale_to_dense_options) == BALE_TYPED_OPTIONS_SIZE, "its size");
static const bale_typed_option to_dense_fields[] = {
    {"fill", BALE_TYPED_ARRAY, offsetof(bale_to_dense_options, fill)},
    {"width", BALE_TYPED_OPTIONAL_INTEGER, offsetof(bale_to_dense_options, width)},
    {.offset = offsetof(bale_to_dense_options, reserved)}};

bale_status bale_to_dense(bale_array **result, bale_array *x, bale_error *error) {
    return bale_to_dense_with(result, x, NULL, error);
}

bale_status bale_to_dense_with(bale_array **result, bale_array *x,
                               const bale_to_dense_options *options, bale_error *error) {
    const bale_typed_call call = {"to_dense",
                                  1,
                                  {result},
                                  .parameters = {{"x", BALE_TYPED_ARRAY, &x}},
                                  .fields = to_dense_fields,
                                  .options = options};
    return bale_call_typed(&call, error);
}

bale_status bale_composite_part(bale_array **result, bale_array *x, const char *name,
                                bale_error *error) {
    const bale_typed_call call = {
        "part",
        1,
        {result},
        .parameters = {{"x", BALE_TYPED_ARRAY, &x}, {"name", BALE_TYPED_TEXT, &name}}};
    return bale_call_typed(&call, error);
}
