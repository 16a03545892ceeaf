#include "function/udf.h"

#include "base/context.h"
#include "base/memory.h"

bale_status bale_udf_new(bale_udf **udf, size_t size, bale_context *context,
                         const bale_signature *signature, const bale_udf_options *options,
                         bale_error *error) {
    const bale_udf_options given = options ? *options : (bale_udf_options){0};
    bale_udf *self = *udf = bale_allocate_zeroed(context, (int64_t)size, error);
    if (!self)
        return BALE_ERROR_MEMORY;
    self->references = 1;
    self->context = bale_context_retain(context);
    bale_text_append(self->name, sizeof self->name, "%s", given.name ? given.name : "udf");
    self->signature = *signature;
    self->release = given.release;
    self->state = self->user = given.user;
    return BALE_OK;
}

bale_udf *bale_udf_retain(bale_udf *udf) {
    atomic_fetch_add_explicit(&udf->references, 1, memory_order_relaxed);
    bale_context_retain(udf->context);
    return udf;
}

void bale_udf_drop(bale_udf *udf) {
    if (atomic_fetch_sub(&udf->references, 1) != 1)
        return;
    if (udf->release)
        udf->release(udf->user);
    bale_code_release(udf->code);
    bale_free(udf);
}

void bale_udf_release(bale_udf *udf) {
    if (!udf)
        return;
    bale_context *context = udf->context;
    bale_udf_drop(udf);
    bale_context_release(context);
}

const char *bale_udf_name(const bale_udf *udf) { return udf->name; }
bale_plain_function *bale_udf_pointer(const bale_udf *udf) { return udf->plain; }
const bale_signature *bale_udf_signature(const bale_udf *udf) { return &udf->signature; }

/* A scalar is only a strip long, so with one the loop gets a strip at a time. */
bale_status bale_udf_run(const bale_udf *udf, void *out, const bale_input *in, size_t count,
                         bale_error *error) {
    const bale_signature *types = &udf->signature;
    size_t piece = count;
    for (int i = 0; i < types->count; i++)
        piece = in[i].step ? piece : BALE_STRIP;
    bale_status status = BALE_OK;
    error->message[0] = '\0';
    error->os_error = 0;
    bale_within_pass++;
    for (size_t at = 0; status == BALE_OK && at < count; at += piece) {
        const void *arguments[BALE_MAX_ARGUMENTS];
        for (int i = 0; i < types->count; i++)
            arguments[i] = (const uint8_t *)in[i].data +
                           (in[i].step ? at * (size_t)types->arguments[i]->size : 0);
        status = udf->loop(udf->state, (uint8_t *)out + at * (size_t)types->result->size, arguments,
                           bale_min((int64_t)piece, (int64_t)(count - at)), error);
    }
    bale_within_pass--;
    error->code = status;
    if (status != BALE_OK && !*error->message)
        bale_text_append(error->message, sizeof error->message, "the function failed");
    return BALE_EXPLAIN(status, error, "%s", udf->name);
}
