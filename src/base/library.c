#include "base/library.h"

#include "base/error.h"

#include <dlfcn.h>
#include <pthread.h>
#include <string.h>

static bale_status load(bale_library *library, bale_error *error) {
    void *handle = dlopen(library->file, RTLD_LAZY | RTLD_LOCAL), *symbol = handle;
    char *place = library->pointers;
    for (const char *name = library->names; symbol && *name; name += strlen(name) + 1) {
        symbol = dlsym(handle, name);
        memcpy(place, &symbol, sizeof symbol);
        place += sizeof symbol;
    }
    if (!symbol)
        return BALE_FAIL(error, BALE_ERROR_UNSUPPORTED, "it needs a library that does not load: %s",
                         dlerror());
    if (library->start)
        library->start();
    __atomic_store_n(&library->loaded, true, __ATOMIC_RELEASE);
    return BALE_OK;
}

bale_status bale_library_load(bale_library *library, bale_error *error) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    if (__atomic_load_n(&library->loaded, __ATOMIC_ACQUIRE))
        return BALE_OK;
    pthread_mutex_lock(&lock);
    const bale_status status = library->loaded ? BALE_OK : load(library, error);
    pthread_mutex_unlock(&lock);
    return status;
}
