/* `make calls` writes this file from the table of functions. */
#include "api/typed/typed.h"

#include <bale/functions/shapes.h>

bale_status bale_matrix_transpose(bale_array **result, bale_array *x, bale_error *error) {
    const bale_typed_call call = {
        "matrix_transpose", 1, {result}, .parameters = {{"x", BALE_TYPED_ARRAY, &x}}};
    return bale_call_typed(&call, error);
}

bale_status bale_swapaxes(bale_array **result, bale_array *a, int axis1, int axis2,
                          bale_error *error) {
    const bale_typed_call call = {"swapaxes",
                                  1,
                                  {result},
                                  .parameters = {{"a", BALE_TYPED_ARRAY, &a},
                                                 {"axis1", BALE_TYPED_AXIS, &axis1},
                                                 {"axis2", BALE_TYPED_AXIS, &axis2}}};
    return bale_call_typed(&call, error);
}

bale_status bale_moveaxis(bale_array **result, bale_array *a, bale_integers source,
                          bale_integers destination, bale_error *error) {
    const bale_typed_call call = {
        "moveaxis",
        1,
        {result},
        .parameters = {{"a", BALE_TYPED_ARRAY, &a},
                       {"source", BALE_TYPED_INTEGERS, &source},
                       {"destination", BALE_TYPED_INTEGERS, &destination}}};
    return bale_call_typed(&call, error);
}

_Static_assert(sizeof(bale_squeeze_options) == BALE_TYPED_OPTIONS_SIZE, "its size");
static const bale_typed_option squeeze_fields[] = {
    {"axis", BALE_TYPED_INTEGERS, offsetof(bale_squeeze_options, axis)},
    {.offset = offsetof(bale_squeeze_options, reserved)}};

bale_status bale_squeeze(bale_array **result, bale_array *a, bale_error *error) {
    return bale_squeeze_with(result, a, NULL, error);
}

bale_status bale_squeeze_with(bale_array **result, bale_array *a,
                              const bale_squeeze_options *options, bale_error *error) {
    const bale_typed_call call = {"squeeze",
                                  1,
                                  {result},
                                  .parameters = {{"a", BALE_TYPED_ARRAY, &a}},
                                  .fields = squeeze_fields,
                                  .options = options};
    return bale_call_typed(&call, error);
}

bale_status bale_expand_dims(bale_array **result, bale_array *a, int axis, bale_error *error) {
    const bale_typed_call call = {"expand_dims",
                                  1,
                                  {result},
                                  .parameters = {{"a", BALE_TYPED_ARRAY, &a}},
                                  .axis = {"axis", BALE_TYPED_AXIS, &axis}};
    return bale_call_typed(&call, error);
}

bale_status bale_atleast_1d(bale_results *results, bale_arrays arys, bale_error *error) {
    const bale_typed_call call = {"atleast_1d", .results = results,
                                  .parameters = {{"arys", BALE_TYPED_SPREAD, &arys}}};
    return bale_call_typed(&call, error);
}

bale_status bale_atleast_2d(bale_results *results, bale_arrays arys, bale_error *error) {
    const bale_typed_call call = {"atleast_2d", .results = results,
                                  .parameters = {{"arys", BALE_TYPED_SPREAD, &arys}}};
    return bale_call_typed(&call, error);
}

bale_status bale_atleast_3d(bale_results *results, bale_arrays arys, bale_error *error) {
    const bale_typed_call call = {"atleast_3d", .results = results,
                                  .parameters = {{"arys", BALE_TYPED_SPREAD, &arys}}};
    return bale_call_typed(&call, error);
}

_Static_assert(sizeof(bale_rollaxis_options) == BALE_TYPED_OPTIONS_SIZE, "its size");
static const bale_typed_option rollaxis_fields[] = {
    {"start", BALE_TYPED_INTEGER, offsetof(bale_rollaxis_options, start)},
    {.offset = offsetof(bale_rollaxis_options, reserved)}};

bale_status bale_rollaxis(bale_array **result, bale_array *a, int axis, bale_error *error) {
    return bale_rollaxis_with(result, a, axis, NULL, error);
}

bale_status bale_rollaxis_with(bale_array **result, bale_array *a, int axis,
                               const bale_rollaxis_options *options, bale_error *error) {
    const bale_typed_call call = {
        "rollaxis",
        1,
        {result},
        .parameters = {{"a", BALE_TYPED_ARRAY, &a}, {"axis", BALE_TYPED_AXIS, &axis}},
        .fields = rollaxis_fields,
        .options = options};
    return bale_call_typed(&call, error);
}

_Static_assert(sizeof(bale_rot90_options) == BALE_TYPED_OPTIONS_SIZE, "its size");
static const bale_typed_option rot90_fields[] = {
    {"k", BALE_TYPED_OPTIONAL_INTEGER, offsetof(bale_rot90_options, k)},
    {"axes", BALE_TYPED_INTEGERS, offsetof(bale_rot90_options, axes)},
    {.offset = offsetof(bale_rot90_options, reserved)}};

bale_status bale_rot90(bale_array **result, bale_array *m, bale_error *error) {
    return bale_rot90_with(result, m, NULL, error);
}

bale_status bale_rot90_with(bale_array **result, bale_array *m, const bale_rot90_options *options,
                            bale_error *error) {
    const bale_typed_call call = {"rot90",
                                  1,
                                  {result},
                                  .parameters = {{"m", BALE_TYPED_ARRAY, &m}},
                                  .fields = rot90_fields,
                                  .options = options};
    return bale_call_typed(&call, error);
}

bale_status bale_flip(bale_array **result, bale_array *m, bale_error *error) {
    return bale_flip_with(result, m, NULL, error);
}

bale_status bale_flip_with(bale_array **result, bale_array *m, const bale_flip_options *options,
                           bale_error *error) {
    const bale_typed_call call = {"flip",
                                  1,
                                  {result},
                                  .parameters = {{"m", BALE_TYPED_ARRAY, &m}},
                                  .fields = squeeze_fields,
                                  .options = options};
    return bale_call_typed(&call, error);
}

bale_status bale_flipud(bale_array **result, bale_array *m, bale_error *error) {
    const bale_typed_call call = {
        "flipud", 1, {result}, .parameters = {{"m", BALE_TYPED_ARRAY, &m}}};
    return bale_call_typed(&call, error);
}

bale_status bale_fliplr(bale_array **result, bale_array *m, bale_error *error) {
    const bale_typed_call call = {
        "fliplr", 1, {result}, .parameters = {{"m", BALE_TYPED_ARRAY, &m}}};
    return bale_call_typed(&call, error);
}

bale_status bale_broadcast_to(bale_array **result, bale_array *array, bale_integers shape,
                              bale_error *error) {
    const bale_typed_call call = {"broadcast_to",
                                  1,
                                  {result},
                                  .parameters = {{"array", BALE_TYPED_ARRAY, &array},
                                                 {"shape", BALE_TYPED_INTEGERS, &shape}}};
    return bale_call_typed(&call, error);
}

bale_status bale_broadcast_arrays(bale_results *results, bale_arrays arrays, bale_error *error) {
    const bale_typed_call call = {"broadcast_arrays", .results = results,
                                  .parameters = {{"arrays", BALE_TYPED_SPREAD, &arrays}}};
    return bale_call_typed(&call, error);
}

_Static_assert(sizeof(bale_ravel_options) == BALE_TYPED_OPTIONS_SIZE, "its size");
static const bale_typed_option ravel_fields[] = {
    {"order", BALE_TYPED_TEXT, offsetof(bale_ravel_options, order)},
    {.offset = offsetof(bale_ravel_options, reserved)}};

bale_status bale_ravel(bale_array **result, bale_array *a, bale_error *error) {
    return bale_ravel_with(result, a, NULL, error);
}

bale_status bale_ravel_with(bale_array **result, bale_array *a, const bale_ravel_options *options,
                            bale_error *error) {
    const bale_typed_call call = {"ravel",
                                  1,
                                  {result},
                                  .parameters = {{"a", BALE_TYPED_ARRAY, &a}},
                                  .fields = ravel_fields,
                                  .options = options};
    return bale_call_typed(&call, error);
}

bale_status bale_flatten(bale_array **result, bale_array *a, bale_error *error) {
    return bale_flatten_with(result, a, NULL, error);
}

bale_status bale_flatten_with(bale_array **result, bale_array *a,
                              const bale_flatten_options *options, bale_error *error) {
    const bale_typed_call call = {"flatten",
                                  1,
                                  {result},
                                  .parameters = {{"a", BALE_TYPED_ARRAY, &a}},
                                  .fields = ravel_fields,
                                  .options = options};
    return bale_call_typed(&call, error);
}

bale_status bale_view_as(bale_array **result, bale_array *a, const bale_dtype *dtype,
                         bale_error *error) {
    const bale_typed_call call = {
        "view_as",
        1,
        {result},
        .parameters = {{"a", BALE_TYPED_ARRAY, &a}, {"dtype", BALE_TYPED_DTYPE, &dtype}}};
    return bale_call_typed(&call, error);
}

bale_status bale_split_evenly(bale_results *results, bale_array *ary,
                              bale_array *indices_or_sections, int axis, bale_error *error) {
    const bale_typed_call call = {
        "split", .results = results,
        .parameters = {{"ary", BALE_TYPED_ARRAY, &ary},
                       {"indices_or_sections", BALE_TYPED_ARRAY, &indices_or_sections}},
        .axis = {"axis", BALE_TYPED_AXIS, &axis}};
    return bale_call_typed(&call, error);
}

bale_status bale_array_split(bale_results *results, bale_array *ary,
                             bale_array *indices_or_sections, int axis, bale_error *error) {
    const bale_typed_call call = {
        "array_split", .results = results,
        .parameters = {{"ary", BALE_TYPED_ARRAY, &ary},
                       {"indices_or_sections", BALE_TYPED_ARRAY, &indices_or_sections}},
        .axis = {"axis", BALE_TYPED_AXIS, &axis}};
    return bale_call_typed(&call, error);
}

bale_status bale_vsplit(bale_results *results, bale_array *ary, bale_array *indices_or_sections,
                        bale_error *error) {
    const bale_typed_call call = {
        "vsplit", .results = results,
        .parameters = {{"ary", BALE_TYPED_ARRAY, &ary},
                       {"indices_or_sections", BALE_TYPED_ARRAY, &indices_or_sections}}};
    return bale_call_typed(&call, error);
}

bale_status bale_hsplit(bale_results *results, bale_array *ary, bale_array *indices_or_sections,
                        bale_error *error) {
    const bale_typed_call call = {
        "hsplit", .results = results,
        .parameters = {{"ary", BALE_TYPED_ARRAY, &ary},
                       {"indices_or_sections", BALE_TYPED_ARRAY, &indices_or_sections}}};
    return bale_call_typed(&call, error);
}

bale_status bale_dsplit(bale_results *results, bale_array *ary, bale_array *indices_or_sections,
                        bale_error *error) {
    const bale_typed_call call = {
        "dsplit", .results = results,
        .parameters = {{"ary", BALE_TYPED_ARRAY, &ary},
                       {"indices_or_sections", BALE_TYPED_ARRAY, &indices_or_sections}}};
    return bale_call_typed(&call, error);
}

bale_status bale_may_share_memory(bale_array **result, bale_array *a, bale_array *b,
                                  bale_error *error) {
    const bale_typed_call call = {
        "may_share_memory",
        1,
        {result},
        .parameters = {{"a", BALE_TYPED_ARRAY, &a}, {"b", BALE_TYPED_ARRAY, &b}}};
    return bale_call_typed(&call, error);
}

bale_status bale_unstack(bale_results *results, bale_array *x, int axis, bale_error *error) {
    const bale_typed_call call = {"unstack", .results = results,
                                  .parameters = {{"x", BALE_TYPED_ARRAY, &x}},
                                  .axis = {"axis", BALE_TYPED_AXIS, &axis}};
    return bale_call_typed(&call, error);
}

_Static_assert(sizeof(bale_vstack_options) == BALE_TYPED_OPTIONS_SIZE, "its size");
static const bale_typed_option vstack_fields[] = {
    {"dtype", BALE_TYPED_DTYPE, offsetof(bale_vstack_options, dtype)},
    {.offset = offsetof(bale_vstack_options, reserved)}};

bale_status bale_vstack(bale_array **result, bale_arrays tup, bale_error *error) {
    return bale_vstack_with(result, tup, NULL, error);
}

bale_status bale_vstack_with(bale_array **result, bale_arrays tup,
                             const bale_vstack_options *options, bale_error *error) {
    const bale_typed_call call = {"vstack",
                                  1,
                                  {result},
                                  .parameters = {{"tup", BALE_TYPED_ARRAYS, &tup}},
                                  .fields = vstack_fields,
                                  .options = options};
    return bale_call_typed(&call, error);
}

bale_status bale_hstack(bale_array **result, bale_arrays tup, bale_error *error) {
    return bale_hstack_with(result, tup, NULL, error);
}

bale_status bale_hstack_with(bale_array **result, bale_arrays tup,
                             const bale_hstack_options *options, bale_error *error) {
    const bale_typed_call call = {"hstack",
                                  1,
                                  {result},
                                  .parameters = {{"tup", BALE_TYPED_ARRAYS, &tup}},
                                  .fields = vstack_fields,
                                  .options = options};
    return bale_call_typed(&call, error);
}

bale_status bale_dstack(bale_array **result, bale_arrays tup, bale_error *error) {
    const bale_typed_call call = {
        "dstack", 1, {result}, .parameters = {{"tup", BALE_TYPED_ARRAYS, &tup}}};
    return bale_call_typed(&call, error);
}

bale_status bale_column_stack(bale_array **result, bale_arrays tup, bale_error *error) {
    const bale_typed_call call = {
        "column_stack", 1, {result}, .parameters = {{"tup", BALE_TYPED_ARRAYS, &tup}}};
    return bale_call_typed(&call, error);
}

bale_status bale_appended(bale_array **result, bale_array *arr, bale_array *values,
                          bale_error *error) {
    return bale_appended_with(result, arr, values, NULL, error);
}

bale_status bale_appended_with(bale_array **result, bale_array *arr, bale_array *values,
                               const bale_appended_options *options, bale_error *error) {
    const bale_typed_call call = {
        "append",
        1,
        {result},
        .parameters = {{"arr", BALE_TYPED_ARRAY, &arr}, {"values", BALE_TYPED_ARRAY, &values}},
        .fields = squeeze_fields,
        .options = options};
    return bale_call_typed(&call, error);
}

bale_status bale_roll(bale_array **result, bale_array *a, bale_integers shift, bale_error *error) {
    return bale_roll_with(result, a, shift, NULL, error);
}

bale_status bale_roll_with(bale_array **result, bale_array *a, bale_integers shift,
                           const bale_roll_options *options, bale_error *error) {
    const bale_typed_call call = {
        "roll",
        1,
        {result},
        .parameters = {{"a", BALE_TYPED_ARRAY, &a}, {"shift", BALE_TYPED_INTEGERS, &shift}},
        .fields = squeeze_fields,
        .options = options};
    return bale_call_typed(&call, error);
}

bale_status bale_sliding_window_view(bale_array **result, bale_array *x, bale_integers window_shape,
                                     bale_error *error) {
    return bale_sliding_window_view_with(result, x, window_shape, NULL, error);
}

bale_status bale_sliding_window_view_with(bale_array **result, bale_array *x,
                                          bale_integers window_shape,
                                          const bale_sliding_window_view_options *options,
                                          bale_error *error) {
    const bale_typed_call call = {
        "sliding_window_view",
        1,
        {result},
        .parameters = {{"x", BALE_TYPED_ARRAY, &x},
                       {"window_shape", BALE_TYPED_INTEGERS, &window_shape}},
        .fields = squeeze_fields,
        .options = options};
    return bale_call_typed(&call, error);
}

bale_status bale_tile(bale_array **result, bale_array *A, bale_integers reps, bale_error *error) {
    const bale_typed_call call = {
        "tile",
        1,
        {result},
        .parameters = {{"A", BALE_TYPED_ARRAY, &A}, {"reps", BALE_TYPED_INTEGERS, &reps}}};
    return bale_call_typed(&call, error);
}

bale_status bale_repeat(bale_array **result, bale_array *a, bale_array *repeats,
                        bale_error *error) {
    return bale_repeat_with(result, a, repeats, NULL, error);
}

bale_status bale_repeat_with(bale_array **result, bale_array *a, bale_array *repeats,
                             const bale_repeat_options *options, bale_error *error) {
    const bale_typed_call call = {
        "repeat",
        1,
        {result},
        .parameters = {{"a", BALE_TYPED_ARRAY, &a}, {"repeats", BALE_TYPED_ARRAY, &repeats}},
        .fields = squeeze_fields,
        .options = options};
    return bale_call_typed(&call, error);
}

_Static_assert(sizeof(bale_pad_options) == BALE_TYPED_OPTIONS_SIZE, "its size");
static const bale_typed_option pad_fields[] = {
    {"mode", BALE_TYPED_TEXT, offsetof(bale_pad_options, mode)},
    {"constant_values", BALE_TYPED_ARRAY, offsetof(bale_pad_options, constant_values)},
    {"stat_length", BALE_TYPED_ARRAY, offsetof(bale_pad_options, stat_length)},
    {"end_values", BALE_TYPED_ARRAY, offsetof(bale_pad_options, end_values)},
    {"reflect_type", BALE_TYPED_TEXT, offsetof(bale_pad_options, reflect_type)},
    {.offset = offsetof(bale_pad_options, reserved)}};

bale_status bale_pad(bale_array **result, bale_array *array, bale_array *pad_width,
                     bale_error *error) {
    return bale_pad_with(result, array, pad_width, NULL, error);
}

bale_status bale_pad_with(bale_array **result, bale_array *array, bale_array *pad_width,
                          const bale_pad_options *options, bale_error *error) {
    const bale_typed_call call = {"pad",
                                  1,
                                  {result},
                                  .parameters = {{"array", BALE_TYPED_ARRAY, &array},
                                                 {"pad_width", BALE_TYPED_ARRAY, &pad_width}},
                                  .fields = pad_fields,
                                  .options = options};
    return bale_call_typed(&call, error);
}

_Static_assert(sizeof(bale_take_options) == BALE_TYPED_OPTIONS_SIZE, "its size");
static const bale_typed_option take_fields[] = {
    {"axis", BALE_TYPED_INTEGERS, offsetof(bale_take_options, axis)},
    {"mode", BALE_TYPED_TEXT, offsetof(bale_take_options, mode)},
    {.offset = offsetof(bale_take_options, reserved)}};

bale_status bale_take(bale_array **result, bale_array *a, bale_array *indices, bale_error *error) {
    return bale_take_with(result, a, indices, NULL, error);
}

bale_status bale_take_with(bale_array **result, bale_array *a, bale_array *indices,
                           const bale_take_options *options, bale_error *error) {
    const bale_typed_call call = {
        "take",
        1,
        {result},
        .parameters = {{"a", BALE_TYPED_ARRAY, &a}, {"indices", BALE_TYPED_ARRAY, &indices}},
        .fields = take_fields,
        .options = options};
    return bale_call_typed(&call, error);
}

bale_status bale_take_along_axis(bale_array **result, bale_array *arr, bale_array *indices,
                                 int axis, bale_error *error) {
    const bale_typed_call call = {
        "take_along_axis",
        1,
        {result},
        .parameters = {{"arr", BALE_TYPED_ARRAY, &arr}, {"indices", BALE_TYPED_ARRAY, &indices}},
        .axis = {"axis", BALE_TYPED_AXIS, &axis}};
    return bale_call_typed(&call, error);
}

bale_status bale_compress(bale_array **result, bale_array *condition, bale_array *a,
                          bale_error *error) {
    return bale_compress_with(result, condition, a, NULL, error);
}

bale_status bale_compress_with(bale_array **result, bale_array *condition, bale_array *a,
                               const bale_compress_options *options, bale_error *error) {
    const bale_typed_call call = {
        "compress",
        1,
        {result},
        .parameters = {{"condition", BALE_TYPED_ARRAY, &condition}, {"a", BALE_TYPED_ARRAY, &a}},
        .fields = squeeze_fields,
        .options = options};
    return bale_call_typed(&call, error);
}

bale_status bale_extract(bale_array **result, bale_array *condition, bale_array *arr,
                         bale_error *error) {
    const bale_typed_call call = {"extract",
                                  1,
                                  {result},
                                  .parameters = {{"condition", BALE_TYPED_ARRAY, &condition},
                                                 {"arr", BALE_TYPED_ARRAY, &arr}}};
    return bale_call_typed(&call, error);
}

_Static_assert(sizeof(bale_diff_options) == BALE_TYPED_OPTIONS_SIZE, "its size");
static const bale_typed_option diff_fields[] = {
    {"n", BALE_TYPED_OPTIONAL_INTEGER, offsetof(bale_diff_options, n)},
    {"prepend", BALE_TYPED_ARRAY, offsetof(bale_diff_options, prepend)},
    {"append", BALE_TYPED_ARRAY, offsetof(bale_diff_options, append)},
    {.offset = offsetof(bale_diff_options, reserved)}};

bale_status bale_diff(bale_array **result, bale_array *a, int axis, bale_error *error) {
    return bale_diff_with(result, a, axis, NULL, error);
}

bale_status bale_diff_with(bale_array **result, bale_array *a, int axis,
                           const bale_diff_options *options, bale_error *error) {
    const bale_typed_call call = {"diff",
                                  1,
                                  {result},
                                  .parameters = {{"a", BALE_TYPED_ARRAY, &a}},
                                  .axis = {"axis", BALE_TYPED_AXIS, &axis},
                                  .fields = diff_fields,
                                  .options = options};
    return bale_call_typed(&call, error);
}

_Static_assert(sizeof(bale_tril_options) == BALE_TYPED_OPTIONS_SIZE, "its size");
static const bale_typed_option tril_fields[] = {
    {"k", BALE_TYPED_INTEGER, offsetof(bale_tril_options, k)},
    {.offset = offsetof(bale_tril_options, reserved)}};

bale_status bale_tril(bale_array **result, bale_array *m, bale_error *error) {
    return bale_tril_with(result, m, NULL, error);
}

bale_status bale_tril_with(bale_array **result, bale_array *m, const bale_tril_options *options,
                           bale_error *error) {
    const bale_typed_call call = {"tril",
                                  1,
                                  {result},
                                  .parameters = {{"m", BALE_TYPED_ARRAY, &m}},
                                  .fields = tril_fields,
                                  .options = options};
    return bale_call_typed(&call, error);
}

bale_status bale_triu(bale_array **result, bale_array *m, bale_error *error) {
    return bale_triu_with(result, m, NULL, error);
}

bale_status bale_triu_with(bale_array **result, bale_array *m, const bale_triu_options *options,
                           bale_error *error) {
    const bale_typed_call call = {"triu",
                                  1,
                                  {result},
                                  .parameters = {{"m", BALE_TYPED_ARRAY, &m}},
                                  .fields = tril_fields,
                                  .options = options};
    return bale_call_typed(&call, error);
}

_Static_assert(sizeof(bale_eye_options) == BALE_TYPED_OPTIONS_SIZE, "its size");
static const bale_typed_option eye_fields[] = {
    {"M", BALE_TYPED_OPTIONAL_INTEGER, offsetof(bale_eye_options, M)},
    {"k", BALE_TYPED_INTEGER, offsetof(bale_eye_options, k)},
    {"dtype", BALE_TYPED_DTYPE, offsetof(bale_eye_options, dtype)},
    {.offset = offsetof(bale_eye_options, reserved)}};

bale_status bale_eye(bale_array **result, bale_context *context, int64_t N, bale_error *error) {
    return bale_eye_with(result, context, N, NULL, error);
}

bale_status bale_eye_with(bale_array **result, bale_context *context, int64_t N,
                          const bale_eye_options *options, bale_error *error) {
    const bale_typed_call call = {"eye",
                                  1,
                                  {result},
                                  .context = context,
                                  .parameters = {{"N", BALE_TYPED_INTEGER, &N}},
                                  .fields = eye_fields,
                                  .options = options};
    return bale_call_typed(&call, error);
}

bale_status bale_identity(bale_array **result, bale_context *context, int64_t n,
                          bale_error *error) {
    return bale_identity_with(result, context, n, NULL, error);
}

bale_status bale_identity_with(bale_array **result, bale_context *context, int64_t n,
                               const bale_identity_options *options, bale_error *error) {
    const bale_typed_call call = {"identity",
                                  1,
                                  {result},
                                  .context = context,
                                  .parameters = {{"n", BALE_TYPED_INTEGER, &n}},
                                  .fields = vstack_fields,
                                  .options = options};
    return bale_call_typed(&call, error);
}

_Static_assert(sizeof(bale_meshgrid_options) == BALE_TYPED_OPTIONS_SIZE, "its size");
static const bale_typed_option meshgrid_fields[] = {
    {"sparse", BALE_TYPED_BOOL, offsetof(bale_meshgrid_options, sparse)},
    {"indexing", BALE_TYPED_TEXT, offsetof(bale_meshgrid_options, indexing)},
    {.offset = offsetof(bale_meshgrid_options, reserved)}};

bale_status bale_meshgrid(bale_results *results, bale_arrays xi, bale_error *error) {
    return bale_meshgrid_with(results, xi, NULL, error);
}

bale_status bale_meshgrid_with(bale_results *results, bale_arrays xi,
                               const bale_meshgrid_options *options, bale_error *error) {
    const bale_typed_call call = {"meshgrid", .results = results,
                                  .parameters = {{"xi", BALE_TYPED_SPREAD, &xi}},
                                  .fields = meshgrid_fields, .options = options};
    return bale_call_typed(&call, error);
}

bale_status bale_deleted(bale_array **result, bale_array *arr, bale_array *obj, bale_error *error) {
    return bale_deleted_with(result, arr, obj, NULL, error);
}

bale_status bale_deleted_with(bale_array **result, bale_array *arr, bale_array *obj,
                              const bale_deleted_options *options, bale_error *error) {
    const bale_typed_call call = {
        "delete",
        1,
        {result},
        .parameters = {{"arr", BALE_TYPED_ARRAY, &arr}, {"obj", BALE_TYPED_ARRAY, &obj}},
        .fields = squeeze_fields,
        .options = options};
    return bale_call_typed(&call, error);
}

bale_status bale_inserted(bale_array **result, bale_array *arr, bale_array *obj, bale_array *values,
                          bale_error *error) {
    return bale_inserted_with(result, arr, obj, values, NULL, error);
}

bale_status bale_inserted_with(bale_array **result, bale_array *arr, bale_array *obj,
                               bale_array *values, const bale_inserted_options *options,
                               bale_error *error) {
    const bale_typed_call call = {"insert",
                                  1,
                                  {result},
                                  .parameters = {{"arr", BALE_TYPED_ARRAY, &arr},
                                                 {"obj", BALE_TYPED_ARRAY, &obj},
                                                 {"values", BALE_TYPED_ARRAY, &values}},
                                  .fields = squeeze_fields,
                                  .options = options};
    return bale_call_typed(&call, error);
}

bale_status bale_resized(bale_array **result, bale_array *a, bale_integers new_shape,
                         bale_error *error) {
    const bale_typed_call call = {"resize",
                                  1,
                                  {result},
                                  .parameters = {{"a", BALE_TYPED_ARRAY, &a},
                                                 {"new_shape", BALE_TYPED_INTEGERS, &new_shape}}};
    return bale_call_typed(&call, error);
}

_Static_assert(sizeof(bale_ediff1d_options) == BALE_TYPED_OPTIONS_SIZE, "its size");
static const bale_typed_option ediff1d_fields[] = {
    {"to_end", BALE_TYPED_ARRAY, offsetof(bale_ediff1d_options, to_end)},
    {"to_begin", BALE_TYPED_ARRAY, offsetof(bale_ediff1d_options, to_begin)},
    {.offset = offsetof(bale_ediff1d_options, reserved)}};

bale_status bale_ediff1d(bale_array **result, bale_array *ary, bale_error *error) {
    return bale_ediff1d_with(result, ary, NULL, error);
}

bale_status bale_ediff1d_with(bale_array **result, bale_array *ary,
                              const bale_ediff1d_options *options, bale_error *error) {
    const bale_typed_call call = {"ediff1d",
                                  1,
                                  {result},
                                  .parameters = {{"ary", BALE_TYPED_ARRAY, &ary}},
                                  .fields = ediff1d_fields,
                                  .options = options};
    return bale_call_typed(&call, error);
}

bale_status bale_diag(bale_array **result, bale_array *v, bale_error *error) {
    return bale_diag_with(result, v, NULL, error);
}

bale_status bale_diag_with(bale_array **result, bale_array *v, const bale_diag_options *options,
                           bale_error *error) {
    const bale_typed_call call = {"diag",
                                  1,
                                  {result},
                                  .parameters = {{"v", BALE_TYPED_ARRAY, &v}},
                                  .fields = tril_fields,
                                  .options = options};
    return bale_call_typed(&call, error);
}

bale_status bale_diagflat(bale_array **result, bale_array *v, bale_error *error) {
    return bale_diagflat_with(result, v, NULL, error);
}

bale_status bale_diagflat_with(bale_array **result, bale_array *v,
                               const bale_diagflat_options *options, bale_error *error) {
    const bale_typed_call call = {"diagflat",
                                  1,
                                  {result},
                                  .parameters = {{"v", BALE_TYPED_ARRAY, &v}},
                                  .fields = tril_fields,
                                  .options = options};
    return bale_call_typed(&call, error);
}
