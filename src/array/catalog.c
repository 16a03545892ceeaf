#include "array/catalog.h"

#include "base/memory.h"

void *bale_catalog_new(const bale_catalog_type *type, size_t size, bale_file *file,
                       bale_error *error) {
    bale_catalog *self = bale_allocate_zeroed(file->context, (int64_t)size, error);
    if (self)
        *self = (bale_catalog){1, type, bale_file_retain(file)};
    return self;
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
