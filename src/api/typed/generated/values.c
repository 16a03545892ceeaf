/* `make calls` writes this file from the table of functions. */
#include "api/typed/typed.h"

#include <bale/functions/values.h>

_Static_assert(sizeof(bale_clip_options) == BALE_TYPED_OPTIONS_SIZE, "its size");
static const bale_typed_option clip_fields[] = {
    {"min", BALE_TYPED_ARRAY, offsetof(bale_clip_options, min)},
    {"max", BALE_TYPED_ARRAY, offsetof(bale_clip_options, max)},
    {.offset = offsetof(bale_clip_options, reserved)}};

bale_status bale_clip(bale_array **result, bale_array *a, bale_error *error) {
    return bale_clip_with(result, a, NULL, error);
}

bale_status bale_clip_with(bale_array **result, bale_array *a, const bale_clip_options *options,
                           bale_error *error) {
    const bale_typed_call call = {"clip",
                                  1,
                                  {result},
                                  .parameters = {{"a", BALE_TYPED_ARRAY, &a}},
                                  .fields = clip_fields,
                                  .options = options};
    return bale_call_typed(&call, error);
}

_Static_assert(sizeof(bale_nan_to_num_options) == BALE_TYPED_OPTIONS_SIZE, "its size");
static const bale_typed_option nan_to_num_fields[] = {
    {"nan", BALE_TYPED_DOUBLE, offsetof(bale_nan_to_num_options, nan)},
    {"posinf", BALE_TYPED_OPTIONAL_DOUBLE, offsetof(bale_nan_to_num_options, posinf)},
    {"neginf", BALE_TYPED_OPTIONAL_DOUBLE, offsetof(bale_nan_to_num_options, neginf)},
    {.offset = offsetof(bale_nan_to_num_options, reserved)}};

bale_status bale_nan_to_num(bale_array **result, bale_array *x, bale_error *error) {
    return bale_nan_to_num_with(result, x, NULL, error);
}

bale_status bale_nan_to_num_with(bale_array **result, bale_array *x,
                                 const bale_nan_to_num_options *options, bale_error *error) {
    const bale_typed_call call = {"nan_to_num",
                                  1,
                                  {result},
                                  .parameters = {{"x", BALE_TYPED_ARRAY, &x}},
                                  .fields = nan_to_num_fields,
                                  .options = options};
    return bale_call_typed(&call, error);
}

_Static_assert(sizeof(bale_isclose_options) == BALE_TYPED_OPTIONS_SIZE, "its size");
static const bale_typed_option isclose_fields[] = {
    {"rtol", BALE_TYPED_OPTIONAL_DOUBLE, offsetof(bale_isclose_options, rtol)},
    {"atol", BALE_TYPED_OPTIONAL_DOUBLE, offsetof(bale_isclose_options, atol)},
    {"equal_nan", BALE_TYPED_BOOL, offsetof(bale_isclose_options, equal_nan)},
    {.offset = offsetof(bale_isclose_options, reserved)}};

bale_status bale_isclose(bale_array **result, bale_array *a, bale_array *b, bale_error *error) {
    return bale_isclose_with(result, a, b, NULL, error);
}

bale_status bale_isclose_with(bale_array **result, bale_array *a, bale_array *b,
                              const bale_isclose_options *options, bale_error *error) {
    const bale_typed_call call = {
        "isclose",
        1,
        {result},
        .parameters = {{"a", BALE_TYPED_ARRAY, &a}, {"b", BALE_TYPED_ARRAY, &b}},
        .fields = isclose_fields,
        .options = options};
    return bale_call_typed(&call, error);
}

bale_status bale_allclose(bale_array **result, bale_array *a, bale_array *b, bale_error *error) {
    return bale_allclose_with(result, a, b, NULL, error);
}

bale_status bale_allclose_with(bale_array **result, bale_array *a, bale_array *b,
                               const bale_allclose_options *options, bale_error *error) {
    const bale_typed_call call = {
        "allclose",
        1,
        {result},
        .parameters = {{"a", BALE_TYPED_ARRAY, &a}, {"b", BALE_TYPED_ARRAY, &b}},
        .fields = isclose_fields,
        .options = options};
    return bale_call_typed(&call, error);
}

_Static_assert(sizeof(bale_array_equal_options) == BALE_TYPED_OPTIONS_SIZE, "its size");
static const bale_typed_option array_equal_fields[] = {
    {"equal_nan", BALE_TYPED_BOOL, offsetof(bale_array_equal_options, equal_nan)},
    {.offset = offsetof(bale_array_equal_options, reserved)}};

bale_status bale_array_equal(bale_array **result, bale_array *a1, bale_array *a2,
                             bale_error *error) {
    return bale_array_equal_with(result, a1, a2, NULL, error);
}

bale_status bale_array_equal_with(bale_array **result, bale_array *a1, bale_array *a2,
                                  const bale_array_equal_options *options, bale_error *error) {
    const bale_typed_call call = {
        "array_equal",
        1,
        {result},
        .parameters = {{"a1", BALE_TYPED_ARRAY, &a1}, {"a2", BALE_TYPED_ARRAY, &a2}},
        .fields = array_equal_fields,
        .options = options};
    return bale_call_typed(&call, error);
}

_Static_assert(sizeof(bale_zeros_like_options) == BALE_TYPED_OPTIONS_SIZE, "its size");
static const bale_typed_option zeros_like_fields[] = {
    {"dtype", BALE_TYPED_DTYPE, offsetof(bale_zeros_like_options, dtype)},
    {.offset = offsetof(bale_zeros_like_options, reserved)}};

bale_status bale_zeros_like(bale_array **result, bale_array *a, bale_error *error) {
    return bale_zeros_like_with(result, a, NULL, error);
}

bale_status bale_zeros_like_with(bale_array **result, bale_array *a,
                                 const bale_zeros_like_options *options, bale_error *error) {
    const bale_typed_call call = {"zeros_like",
                                  1,
                                  {result},
                                  .parameters = {{"a", BALE_TYPED_ARRAY, &a}},
                                  .fields = zeros_like_fields,
                                  .options = options};
    return bale_call_typed(&call, error);
}

bale_status bale_ones_like(bale_array **result, bale_array *a, bale_error *error) {
    return bale_ones_like_with(result, a, NULL, error);
}

bale_status bale_ones_like_with(bale_array **result, bale_array *a,
                                const bale_ones_like_options *options, bale_error *error) {
    const bale_typed_call call = {"ones_like",
                                  1,
                                  {result},
                                  .parameters = {{"a", BALE_TYPED_ARRAY, &a}},
                                  .fields = zeros_like_fields,
                                  .options = options};
    return bale_call_typed(&call, error);
}

bale_status bale_full_like(bale_array **result, bale_array *a, bale_array *fill_value,
                           bale_error *error) {
    return bale_full_like_with(result, a, fill_value, NULL, error);
}

bale_status bale_full_like_with(bale_array **result, bale_array *a, bale_array *fill_value,
                                const bale_full_like_options *options, bale_error *error) {
    const bale_typed_call call = {
        "full_like",
        1,
        {result},
        .parameters = {{"a", BALE_TYPED_ARRAY, &a}, {"fill_value", BALE_TYPED_ARRAY, &fill_value}},
        .fields = zeros_like_fields,
        .options = options};
    return bale_call_typed(&call, error);
}

bale_status bale_real(bale_array **result, bale_array *val, bale_error *error) {
    const bale_typed_call call = {
        "real", 1, {result}, .parameters = {{"val", BALE_TYPED_ARRAY, &val}}};
    return bale_call_typed(&call, error);
}

bale_status bale_imag(bale_array **result, bale_array *val, bale_error *error) {
    const bale_typed_call call = {
        "imag", 1, {result}, .parameters = {{"val", BALE_TYPED_ARRAY, &val}}};
    return bale_call_typed(&call, error);
}

_Static_assert(sizeof(bale_angle_options) == BALE_TYPED_OPTIONS_SIZE, "its size");
static const bale_typed_option angle_fields[] = {
    {"deg", BALE_TYPED_BOOL, offsetof(bale_angle_options, deg)},
    {.offset = offsetof(bale_angle_options, reserved)}};

bale_status bale_angle(bale_array **result, bale_array *z, bale_error *error) {
    return bale_angle_with(result, z, NULL, error);
}

bale_status bale_angle_with(bale_array **result, bale_array *z, const bale_angle_options *options,
                            bale_error *error) {
    const bale_typed_call call = {"angle",
                                  1,
                                  {result},
                                  .parameters = {{"z", BALE_TYPED_ARRAY, &z}},
                                  .fields = angle_fields,
                                  .options = options};
    return bale_call_typed(&call, error);
}

bale_status bale_isreal(bale_array **result, bale_array *x, bale_error *error) {
    const bale_typed_call call = {
        "isreal", 1, {result}, .parameters = {{"x", BALE_TYPED_ARRAY, &x}}};
    return bale_call_typed(&call, error);
}

bale_status bale_iscomplex(bale_array **result, bale_array *x, bale_error *error) {
    const bale_typed_call call = {
        "iscomplex", 1, {result}, .parameters = {{"x", BALE_TYPED_ARRAY, &x}}};
    return bale_call_typed(&call, error);
}

bale_status bale_record_field(bale_array **result, bale_array *a, const char *name,
                              bale_error *error) {
    const bale_typed_call call = {
        "field",
        1,
        {result},
        .parameters = {{"a", BALE_TYPED_ARRAY, &a}, {"name", BALE_TYPED_TEXT, &name}}};
    return bale_call_typed(&call, error);
}

_Static_assert(sizeof(bale_indices_options) == BALE_TYPED_OPTIONS_SIZE, "its size");
static const bale_typed_option indices_fields[] = {
    {"dtype", BALE_TYPED_DTYPE, offsetof(bale_indices_options, dtype)},
    {"sparse", BALE_TYPED_BOOL, offsetof(bale_indices_options, sparse)},
    {.offset = offsetof(bale_indices_options, reserved)}};

bale_status bale_indices(bale_results *results, bale_context *context, bale_integers dimensions,
                         bale_error *error) {
    return bale_indices_with(results, context, dimensions, NULL, error);
}

bale_status bale_indices_with(bale_results *results, bale_context *context,
                              bale_integers dimensions, const bale_indices_options *options,
                              bale_error *error) {
    const bale_typed_call call = {"indices",
                                  .results = results,
                                  .context = context,
                                  .parameters = {{"dimensions", BALE_TYPED_INTEGERS, &dimensions}},
                                  .fields = indices_fields,
                                  .options = options};
    return bale_call_typed(&call, error);
}

bale_status bale_ix(bale_results *results, bale_arrays args, bale_error *error) {
    const bale_typed_call call = {"ix_", .results = results,
                                  .parameters = {{"args", BALE_TYPED_SPREAD, &args}}};
    return bale_call_typed(&call, error);
}

_Static_assert(sizeof(bale_tri_options) == BALE_TYPED_OPTIONS_SIZE, "its size");
static const bale_typed_option tri_fields[] = {
    {"M", BALE_TYPED_OPTIONAL_INTEGER, offsetof(bale_tri_options, M)},
    {"k", BALE_TYPED_INTEGER, offsetof(bale_tri_options, k)},
    {"dtype", BALE_TYPED_DTYPE, offsetof(bale_tri_options, dtype)},
    {.offset = offsetof(bale_tri_options, reserved)}};

bale_status bale_tri(bale_array **result, bale_context *context, int64_t N, bale_error *error) {
    return bale_tri_with(result, context, N, NULL, error);
}

bale_status bale_tri_with(bale_array **result, bale_context *context, int64_t N,
                          const bale_tri_options *options, bale_error *error) {
    const bale_typed_call call = {"tri",
                                  1,
                                  {result},
                                  .context = context,
                                  .parameters = {{"N", BALE_TYPED_INTEGER, &N}},
                                  .fields = tri_fields,
                                  .options = options};
    return bale_call_typed(&call, error);
}

_Static_assert(sizeof(bale_tril_indices_options) == BALE_TYPED_OPTIONS_SIZE, "its size");
static const bale_typed_option tril_indices_fields[] = {
    {"k", BALE_TYPED_INTEGER, offsetof(bale_tril_indices_options, k)},
    {"m", BALE_TYPED_OPTIONAL_INTEGER, offsetof(bale_tril_indices_options, m)},
    {.offset = offsetof(bale_tril_indices_options, reserved)}};

bale_status bale_tril_indices(bale_array **rows, bale_array **columns, bale_context *context,
                              int64_t n, bale_error *error) {
    return bale_tril_indices_with(rows, columns, context, n, NULL, error);
}

bale_status bale_tril_indices_with(bale_array **rows, bale_array **columns, bale_context *context,
                                   int64_t n, const bale_tril_indices_options *options,
                                   bale_error *error) {
    const bale_typed_call call = {"tril_indices",
                                  2,
                                  {rows, columns},
                                  .context = context,
                                  .parameters = {{"n", BALE_TYPED_INTEGER, &n}},
                                  .fields = tril_indices_fields,
                                  .options = options};
    return bale_call_typed(&call, error);
}

bale_status bale_triu_indices(bale_array **rows, bale_array **columns, bale_context *context,
                              int64_t n, bale_error *error) {
    return bale_triu_indices_with(rows, columns, context, n, NULL, error);
}

bale_status bale_triu_indices_with(bale_array **rows, bale_array **columns, bale_context *context,
                                   int64_t n, const bale_triu_indices_options *options,
                                   bale_error *error) {
    const bale_typed_call call = {"triu_indices",
                                  2,
                                  {rows, columns},
                                  .context = context,
                                  .parameters = {{"n", BALE_TYPED_INTEGER, &n}},
                                  .fields = tril_indices_fields,
                                  .options = options};
    return bale_call_typed(&call, error);
}

_Static_assert(sizeof(bale_tril_indices_from_options) == BALE_TYPED_OPTIONS_SIZE, "its size");
static const bale_typed_option tril_indices_from_fields[] = {
    {"k", BALE_TYPED_INTEGER, offsetof(bale_tril_indices_from_options, k)},
    {.offset = offsetof(bale_tril_indices_from_options, reserved)}};

bale_status bale_tril_indices_from(bale_array **rows, bale_array **columns, bale_array *arr,
                                   bale_error *error) {
    return bale_tril_indices_from_with(rows, columns, arr, NULL, error);
}

bale_status bale_tril_indices_from_with(bale_array **rows, bale_array **columns, bale_array *arr,
                                        const bale_tril_indices_from_options *options,
                                        bale_error *error) {
    const bale_typed_call call = {"tril_indices_from",
                                  2,
                                  {rows, columns},
                                  .parameters = {{"arr", BALE_TYPED_ARRAY, &arr}},
                                  .fields = tril_indices_from_fields,
                                  .options = options};
    return bale_call_typed(&call, error);
}

bale_status bale_triu_indices_from(bale_array **rows, bale_array **columns, bale_array *arr,
                                   bale_error *error) {
    return bale_triu_indices_from_with(rows, columns, arr, NULL, error);
}

bale_status bale_triu_indices_from_with(bale_array **rows, bale_array **columns, bale_array *arr,
                                        const bale_triu_indices_from_options *options,
                                        bale_error *error) {
    const bale_typed_call call = {"triu_indices_from",
                                  2,
                                  {rows, columns},
                                  .parameters = {{"arr", BALE_TYPED_ARRAY, &arr}},
                                  .fields = tril_indices_from_fields,
                                  .options = options};
    return bale_call_typed(&call, error);
}

_Static_assert(sizeof(bale_unravel_index_options) == BALE_TYPED_OPTIONS_SIZE, "its size");
static const bale_typed_option unravel_index_fields[] = {
    {"order", BALE_TYPED_TEXT, offsetof(bale_unravel_index_options, order)},
    {.offset = offsetof(bale_unravel_index_options, reserved)}};

bale_status bale_unravel_index(bale_results *results, bale_array *indices, bale_integers shape,
                               bale_error *error) {
    return bale_unravel_index_with(results, indices, shape, NULL, error);
}

bale_status bale_unravel_index_with(bale_results *results, bale_array *indices, bale_integers shape,
                                    const bale_unravel_index_options *options, bale_error *error) {
    const bale_typed_call call = {"unravel_index", .results = results,
                                  .parameters = {{"indices", BALE_TYPED_ARRAY, &indices},
                                                 {"shape", BALE_TYPED_INTEGERS, &shape}},
                                  .fields = unravel_index_fields, .options = options};
    return bale_call_typed(&call, error);
}

_Static_assert(sizeof(bale_ravel_multi_index_options) == BALE_TYPED_OPTIONS_SIZE, "its size");
static const bale_typed_option ravel_multi_index_fields[] = {
    {"mode", BALE_TYPED_TEXT, offsetof(bale_ravel_multi_index_options, mode)},
    {"order", BALE_TYPED_TEXT, offsetof(bale_ravel_multi_index_options, order)},
    {.offset = offsetof(bale_ravel_multi_index_options, reserved)}};

bale_status bale_ravel_multi_index(bale_array **result, bale_arrays multi_index, bale_integers dims,
                                   bale_error *error) {
    return bale_ravel_multi_index_with(result, multi_index, dims, NULL, error);
}

bale_status bale_ravel_multi_index_with(bale_array **result, bale_arrays multi_index,
                                        bale_integers dims,
                                        const bale_ravel_multi_index_options *options,
                                        bale_error *error) {
    const bale_typed_call call = {"ravel_multi_index",
                                  1,
                                  {result},
                                  .parameters = {{"multi_index", BALE_TYPED_ARRAYS, &multi_index},
                                                 {"dims", BALE_TYPED_INTEGERS, &dims}},
                                  .fields = ravel_multi_index_fields,
                                  .options = options};
    return bale_call_typed(&call, error);
}

_Static_assert(sizeof(bale_select_options) == BALE_TYPED_OPTIONS_SIZE, "its size");
static const bale_typed_option select_fields[] = {
    {"default", BALE_TYPED_ARRAY, offsetof(bale_select_options, otherwise)},
    {.offset = offsetof(bale_select_options, reserved)}};

bale_status bale_select(bale_array **result, bale_arrays condlist, bale_arrays choicelist,
                        bale_error *error) {
    return bale_select_with(result, condlist, choicelist, NULL, error);
}

bale_status bale_select_with(bale_array **result, bale_arrays condlist, bale_arrays choicelist,
                             const bale_select_options *options, bale_error *error) {
    const bale_typed_call call = {"select",
                                  1,
                                  {result},
                                  .parameters = {{"condlist", BALE_TYPED_ARRAYS, &condlist},
                                                 {"choicelist", BALE_TYPED_ARRAYS, &choicelist}},
                                  .fields = select_fields,
                                  .options = options};
    return bale_call_typed(&call, error);
}

_Static_assert(sizeof(bale_choose_options) == BALE_TYPED_OPTIONS_SIZE, "its size");
static const bale_typed_option choose_fields[] = {
    {"mode", BALE_TYPED_TEXT, offsetof(bale_choose_options, mode)},
    {.offset = offsetof(bale_choose_options, reserved)}};

bale_status bale_choose(bale_array **result, bale_array *a, bale_arrays choices,
                        bale_error *error) {
    return bale_choose_with(result, a, choices, NULL, error);
}

bale_status bale_choose_with(bale_array **result, bale_array *a, bale_arrays choices,
                             const bale_choose_options *options, bale_error *error) {
    const bale_typed_call call = {
        "choose",
        1,
        {result},
        .parameters = {{"a", BALE_TYPED_ARRAY, &a}, {"choices", BALE_TYPED_ARRAYS, &choices}},
        .fields = choose_fields,
        .options = options};
    return bale_call_typed(&call, error);
}

bale_status bale_frexp(bale_array **mantissa, bale_array **exponent, bale_array *x,
                       bale_error *error) {
    const bale_typed_call call = {
        "frexp", 2, {mantissa, exponent}, .parameters = {{"x", BALE_TYPED_ARRAY, &x}}};
    return bale_call_typed(&call, error);
}

bale_status bale_modf(bale_array **fraction, bale_array **whole, bale_array *x, bale_error *error) {
    const bale_typed_call call = {
        "modf", 2, {fraction, whole}, .parameters = {{"x", BALE_TYPED_ARRAY, &x}}};
    return bale_call_typed(&call, error);
}

bale_status bale_i0(bale_array **result, bale_array *x, bale_error *error) {
    const bale_typed_call call = {"i0", 1, {result}, .parameters = {{"x", BALE_TYPED_ARRAY, &x}}};
    return bale_call_typed(&call, error);
}

bale_status bale_sinc(bale_array **result, bale_array *x, bale_error *error) {
    const bale_typed_call call = {"sinc", 1, {result}, .parameters = {{"x", BALE_TYPED_ARRAY, &x}}};
    return bale_call_typed(&call, error);
}

bale_status bale_isposinf(bale_array **result, bale_array *x, bale_error *error) {
    const bale_typed_call call = {
        "isposinf", 1, {result}, .parameters = {{"x", BALE_TYPED_ARRAY, &x}}};
    return bale_call_typed(&call, error);
}

bale_status bale_isneginf(bale_array **result, bale_array *x, bale_error *error) {
    const bale_typed_call call = {
        "isneginf", 1, {result}, .parameters = {{"x", BALE_TYPED_ARRAY, &x}}};
    return bale_call_typed(&call, error);
}
