/* `make calls` writes this file from the table of functions. */
#include "api/typed/typed.h"

#include <bale/functions/fft.h>

_Static_assert(sizeof(bale_fft_fft_options) == BALE_TYPED_OPTIONS_SIZE, "its size");
static const bale_typed_option fft_fft_fields[] = {
    {"n", BALE_TYPED_OPTIONAL_INTEGER, offsetof(bale_fft_fft_options, n)},
    {"norm", BALE_TYPED_TEXT, offsetof(bale_fft_fft_options, norm)},
    {.offset = offsetof(bale_fft_fft_options, reserved)}};

bale_status bale_fft_fft(bale_array **result, bale_array *a, int axis, bale_error *error) {
    return bale_fft_fft_with(result, a, axis, NULL, error);
}

bale_status bale_fft_fft_with(bale_array **result, bale_array *a, int axis,
                              const bale_fft_fft_options *options, bale_error *error) {
    const bale_typed_call call = {"fft.fft",
                                  1,
                                  {result},
                                  .parameters = {{"a", BALE_TYPED_ARRAY, &a}},
                                  .axis = {"axis", BALE_TYPED_AXIS, &axis},
                                  .fields = fft_fft_fields,
                                  .options = options};
    return bale_call_typed(&call, error);
}

bale_status bale_fft_ifft(bale_array **result, bale_array *a, int axis, bale_error *error) {
    return bale_fft_ifft_with(result, a, axis, NULL, error);
}

bale_status bale_fft_ifft_with(bale_array **result, bale_array *a, int axis,
                               const bale_fft_ifft_options *options, bale_error *error) {
    const bale_typed_call call = {"fft.ifft",
                                  1,
                                  {result},
                                  .parameters = {{"a", BALE_TYPED_ARRAY, &a}},
                                  .axis = {"axis", BALE_TYPED_AXIS, &axis},
                                  .fields = fft_fft_fields,
                                  .options = options};
    return bale_call_typed(&call, error);
}

bale_status bale_fft_rfft(bale_array **result, bale_array *a, int axis, bale_error *error) {
    return bale_fft_rfft_with(result, a, axis, NULL, error);
}

bale_status bale_fft_rfft_with(bale_array **result, bale_array *a, int axis,
                               const bale_fft_rfft_options *options, bale_error *error) {
    const bale_typed_call call = {"fft.rfft",
                                  1,
                                  {result},
                                  .parameters = {{"a", BALE_TYPED_ARRAY, &a}},
                                  .axis = {"axis", BALE_TYPED_AXIS, &axis},
                                  .fields = fft_fft_fields,
                                  .options = options};
    return bale_call_typed(&call, error);
}

bale_status bale_fft_irfft(bale_array **result, bale_array *a, int axis, bale_error *error) {
    return bale_fft_irfft_with(result, a, axis, NULL, error);
}

bale_status bale_fft_irfft_with(bale_array **result, bale_array *a, int axis,
                                const bale_fft_irfft_options *options, bale_error *error) {
    const bale_typed_call call = {"fft.irfft",
                                  1,
                                  {result},
                                  .parameters = {{"a", BALE_TYPED_ARRAY, &a}},
                                  .axis = {"axis", BALE_TYPED_AXIS, &axis},
                                  .fields = fft_fft_fields,
                                  .options = options};
    return bale_call_typed(&call, error);
}

bale_status bale_fft_hfft(bale_array **result, bale_array *a, int axis, bale_error *error) {
    return bale_fft_hfft_with(result, a, axis, NULL, error);
}

bale_status bale_fft_hfft_with(bale_array **result, bale_array *a, int axis,
                               const bale_fft_hfft_options *options, bale_error *error) {
    const bale_typed_call call = {"fft.hfft",
                                  1,
                                  {result},
                                  .parameters = {{"a", BALE_TYPED_ARRAY, &a}},
                                  .axis = {"axis", BALE_TYPED_AXIS, &axis},
                                  .fields = fft_fft_fields,
                                  .options = options};
    return bale_call_typed(&call, error);
}

bale_status bale_fft_ihfft(bale_array **result, bale_array *a, int axis, bale_error *error) {
    return bale_fft_ihfft_with(result, a, axis, NULL, error);
}

bale_status bale_fft_ihfft_with(bale_array **result, bale_array *a, int axis,
                                const bale_fft_ihfft_options *options, bale_error *error) {
    const bale_typed_call call = {"fft.ihfft",
                                  1,
                                  {result},
                                  .parameters = {{"a", BALE_TYPED_ARRAY, &a}},
                                  .axis = {"axis", BALE_TYPED_AXIS, &axis},
                                  .fields = fft_fft_fields,
                                  .options = options};
    return bale_call_typed(&call, error);
}

_Static_assert(sizeof(bale_fft_fft2_options) == BALE_TYPED_OPTIONS_SIZE, "its size");
static const bale_typed_option fft_fft2_fields[] = {
    {"s", BALE_TYPED_INTEGERS, offsetof(bale_fft_fft2_options, s)},
    {"axes", BALE_TYPED_INTEGERS, offsetof(bale_fft_fft2_options, axes)},
    {"norm", BALE_TYPED_TEXT, offsetof(bale_fft_fft2_options, norm)},
    {.offset = offsetof(bale_fft_fft2_options, reserved)}};

bale_status bale_fft_fft2(bale_array **result, bale_array *a, bale_error *error) {
    return bale_fft_fft2_with(result, a, NULL, error);
}

bale_status bale_fft_fft2_with(bale_array **result, bale_array *a,
                               const bale_fft_fft2_options *options, bale_error *error) {
    const bale_typed_call call = {"fft.fft2",
                                  1,
                                  {result},
                                  .parameters = {{"a", BALE_TYPED_ARRAY, &a}},
                                  .fields = fft_fft2_fields,
                                  .options = options};
    return bale_call_typed(&call, error);
}

bale_status bale_fft_ifft2(bale_array **result, bale_array *a, bale_error *error) {
    return bale_fft_ifft2_with(result, a, NULL, error);
}

bale_status bale_fft_ifft2_with(bale_array **result, bale_array *a,
                                const bale_fft_ifft2_options *options, bale_error *error) {
    const bale_typed_call call = {"fft.ifft2",
                                  1,
                                  {result},
                                  .parameters = {{"a", BALE_TYPED_ARRAY, &a}},
                                  .fields = fft_fft2_fields,
                                  .options = options};
    return bale_call_typed(&call, error);
}

bale_status bale_fft_rfft2(bale_array **result, bale_array *a, bale_error *error) {
    return bale_fft_rfft2_with(result, a, NULL, error);
}

bale_status bale_fft_rfft2_with(bale_array **result, bale_array *a,
                                const bale_fft_rfft2_options *options, bale_error *error) {
    const bale_typed_call call = {"fft.rfft2",
                                  1,
                                  {result},
                                  .parameters = {{"a", BALE_TYPED_ARRAY, &a}},
                                  .fields = fft_fft2_fields,
                                  .options = options};
    return bale_call_typed(&call, error);
}

bale_status bale_fft_irfft2(bale_array **result, bale_array *a, bale_error *error) {
    return bale_fft_irfft2_with(result, a, NULL, error);
}

bale_status bale_fft_irfft2_with(bale_array **result, bale_array *a,
                                 const bale_fft_irfft2_options *options, bale_error *error) {
    const bale_typed_call call = {"fft.irfft2",
                                  1,
                                  {result},
                                  .parameters = {{"a", BALE_TYPED_ARRAY, &a}},
                                  .fields = fft_fft2_fields,
                                  .options = options};
    return bale_call_typed(&call, error);
}

_Static_assert(sizeof(bale_fft_fftn_options) == BALE_TYPED_OPTIONS_SIZE, "its size");
static const bale_typed_option fft_fftn_fields[] = {
    {"s", BALE_TYPED_INTEGERS, offsetof(bale_fft_fftn_options, s)},
    {"axes", BALE_TYPED_INTEGERS, offsetof(bale_fft_fftn_options, axes)},
    {"norm", BALE_TYPED_TEXT, offsetof(bale_fft_fftn_options, norm)},
    {.offset = offsetof(bale_fft_fftn_options, reserved)}};

bale_status bale_fft_fftn(bale_array **result, bale_array *a, bale_error *error) {
    return bale_fft_fftn_with(result, a, NULL, error);
}

bale_status bale_fft_fftn_with(bale_array **result, bale_array *a,
                               const bale_fft_fftn_options *options, bale_error *error) {
    const bale_typed_call call = {"fft.fftn",
                                  1,
                                  {result},
                                  .parameters = {{"a", BALE_TYPED_ARRAY, &a}},
                                  .fields = fft_fftn_fields,
                                  .options = options};
    return bale_call_typed(&call, error);
}

bale_status bale_fft_ifftn(bale_array **result, bale_array *a, bale_error *error) {
    return bale_fft_ifftn_with(result, a, NULL, error);
}

bale_status bale_fft_ifftn_with(bale_array **result, bale_array *a,
                                const bale_fft_ifftn_options *options, bale_error *error) {
    const bale_typed_call call = {"fft.ifftn",
                                  1,
                                  {result},
                                  .parameters = {{"a", BALE_TYPED_ARRAY, &a}},
                                  .fields = fft_fftn_fields,
                                  .options = options};
    return bale_call_typed(&call, error);
}

bale_status bale_fft_rfftn(bale_array **result, bale_array *a, bale_error *error) {
    return bale_fft_rfftn_with(result, a, NULL, error);
}

bale_status bale_fft_rfftn_with(bale_array **result, bale_array *a,
                                const bale_fft_rfftn_options *options, bale_error *error) {
    const bale_typed_call call = {"fft.rfftn",
                                  1,
                                  {result},
                                  .parameters = {{"a", BALE_TYPED_ARRAY, &a}},
                                  .fields = fft_fftn_fields,
                                  .options = options};
    return bale_call_typed(&call, error);
}

bale_status bale_fft_irfftn(bale_array **result, bale_array *a, bale_error *error) {
    return bale_fft_irfftn_with(result, a, NULL, error);
}

bale_status bale_fft_irfftn_with(bale_array **result, bale_array *a,
                                 const bale_fft_irfftn_options *options, bale_error *error) {
    const bale_typed_call call = {"fft.irfftn",
                                  1,
                                  {result},
                                  .parameters = {{"a", BALE_TYPED_ARRAY, &a}},
                                  .fields = fft_fftn_fields,
                                  .options = options};
    return bale_call_typed(&call, error);
}

_Static_assert(sizeof(bale_fft_fftshift_options) == BALE_TYPED_OPTIONS_SIZE, "its size");
static const bale_typed_option fft_fftshift_fields[] = {
    {"axes", BALE_TYPED_INTEGERS, offsetof(bale_fft_fftshift_options, axes)},
    {.offset = offsetof(bale_fft_fftshift_options, reserved)}};

bale_status bale_fft_fftshift(bale_array **result, bale_array *x, bale_error *error) {
    return bale_fft_fftshift_with(result, x, NULL, error);
}

bale_status bale_fft_fftshift_with(bale_array **result, bale_array *x,
                                   const bale_fft_fftshift_options *options, bale_error *error) {
    const bale_typed_call call = {"fft.fftshift",
                                  1,
                                  {result},
                                  .parameters = {{"x", BALE_TYPED_ARRAY, &x}},
                                  .fields = fft_fftshift_fields,
                                  .options = options};
    return bale_call_typed(&call, error);
}

bale_status bale_fft_ifftshift(bale_array **result, bale_array *x, bale_error *error) {
    return bale_fft_ifftshift_with(result, x, NULL, error);
}

bale_status bale_fft_ifftshift_with(bale_array **result, bale_array *x,
                                    const bale_fft_ifftshift_options *options, bale_error *error) {
    const bale_typed_call call = {"fft.ifftshift",
                                  1,
                                  {result},
                                  .parameters = {{"x", BALE_TYPED_ARRAY, &x}},
                                  .fields = fft_fftshift_fields,
                                  .options = options};
    return bale_call_typed(&call, error);
}

_Static_assert(sizeof(bale_fft_fftfreq_options) == BALE_TYPED_OPTIONS_SIZE, "its size");
static const bale_typed_option fft_fftfreq_fields[] = {
    {"d", BALE_TYPED_OPTIONAL_DOUBLE, offsetof(bale_fft_fftfreq_options, d)},
    {"dtype", BALE_TYPED_DTYPE, offsetof(bale_fft_fftfreq_options, dtype)},
    {.offset = offsetof(bale_fft_fftfreq_options, reserved)}};

bale_status bale_fft_fftfreq(bale_array **result, bale_context *context, int64_t n,
                             bale_error *error) {
    return bale_fft_fftfreq_with(result, context, n, NULL, error);
}

bale_status bale_fft_fftfreq_with(bale_array **result, bale_context *context, int64_t n,
                                  const bale_fft_fftfreq_options *options, bale_error *error) {
    const bale_typed_call call = {"fft.fftfreq",
                                  1,
                                  {result},
                                  .context = context,
                                  .parameters = {{"n", BALE_TYPED_INTEGER, &n}},
                                  .fields = fft_fftfreq_fields,
                                  .options = options};
    return bale_call_typed(&call, error);
}

bale_status bale_fft_rfftfreq(bale_array **result, bale_context *context, int64_t n,
                              bale_error *error) {
    return bale_fft_rfftfreq_with(result, context, n, NULL, error);
}

bale_status bale_fft_rfftfreq_with(bale_array **result, bale_context *context, int64_t n,
                                   const bale_fft_rfftfreq_options *options, bale_error *error) {
    const bale_typed_call call = {"fft.rfftfreq",
                                  1,
                                  {result},
                                  .context = context,
                                  .parameters = {{"n", BALE_TYPED_INTEGER, &n}},
                                  .fields = fft_fftfreq_fields,
                                  .options = options};
    return bale_call_typed(&call, error);
}
