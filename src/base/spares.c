#include "base/spares.h"

#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>

enum { STEP = 128, CLASSES = BALE_LARGEST_SPARE / STEP + 1 };

/* A spare block would hide a use after its release from the address sanitizer. */
#ifdef BALE_SANITIZED
enum { MOST_BYTES = 0 };
#else
enum { MOST_BYTES = 512 * 1024 };
#endif

typedef struct spares {
    void *first[CLASSES]; /* each block starts with the address of the next */
    size_t room;
    bool started;
} spares;

static _Thread_local spares own;
static pthread_key_t key;
static bool has_key;

/* It leaves no room, since other destructors of the thread may still free something. */
static void free_all(void *thread) {
    spares *self = thread;
    for (size_t size = 0; size < CLASSES; size++) {
        for (void *block; (block = self->first[size]); free(block))
            self->first[size] = *(void **)block;
    }
    self->room = 0;
}

__attribute__((constructor)) static void create_key(void) {
    has_key = pthread_key_create(&key, free_all) == 0;
}

/* A thread must not call into a library that has been unloaded. */
__attribute__((destructor)) static void delete_key(void) {
    if (has_key)
        pthread_key_delete(key);
    free_all(&own);
}

static size_t class_of(size_t size) { return (size + STEP - 1) / STEP; }

void *bale_spare_allocate(size_t size) {
    spares *self = &own;
    const size_t kind = class_of(size);
    void *block = self->first[kind];
    if (!block)
        return malloc(kind * STEP);
    self->first[kind] = *(void **)block;
    self->room += kind * STEP;
    return block;
}

bool bale_spare_keep(void *block, size_t size) {
    spares *self = &own;
    const size_t kind = class_of(size);
    if (!self->started) {
        self->started = true;
        self->room = has_key && pthread_setspecific(key, self) == 0 ? MOST_BYTES : 0;
    }
    if (self->room < kind * STEP)
        return false;
    *(void **)block = self->first[kind];
    self->first[kind] = block;
    self->room -= kind * STEP;
    return true;
}
