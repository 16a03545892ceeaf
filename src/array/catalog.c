#include "array/catalog.h"

#include "base/memory.h"

void *bale_catalog_new(const bale_catalog_type *type, size_t size, bale_file *file,
                       bale_error *error) {
    bale_catalog *self = bale_allocate_zeroed(file->context, (int64_t)size, error);
    if (self)
        *self = (bale_catalog){1, type, bale_file_retain(file)};
    return self;
}

bale_status bale_catalog_require_tag(bale_catalog *self, const char *tag, bale_error *error) {
    const bale_revision *log;
    int64_t count;
    char list[400] = "";
    BALE_TRY(self->type->log(&log, &count, self, error));
    for (int64_t i = 1; i < count; i++) {
        if (strcmp(log[i].tag, tag) == 0)
            return BALE_OK;
        bale_text_append(list, sizeof list, "%s%s", i > 1 ? ", " : "", log[i].tag);
    }
    return BALE_FAIL(error, BALE_ERROR_KEY, "there is no tag '%.300s'; the tags are %s", tag,
                     *list ? list : "none");
}

bale_catalog *bale_catalog_retain(bale_catalog *self) {
    if (self)
        atomic_fetch_add_explicit(&self->references, 1, memory_order_relaxed);
    return self;
}

void bale_catalog_release(bale_catalog *self) {
    if (!self || atomic_fetch_sub(&self->references, 1) != 1)
        return;
    bale_file *file = self->file; /* which keeps the context alive */
    self->type->destroy(self);
    bale_free(self);
    bale_file_release(file);
}
