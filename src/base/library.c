#include "base/library.h"

#include "base/error.h"
#include "base/os/os.h"
#include "base/util.h"

#include <dlfcn.h>
#include <glob.h>
#include <limits.h>
#include <pthread.h>

/* The libraries that bale links need the same care as those that it loads. */
__attribute__((constructor)) static void bind_own_module(void) { bale_os_bind_self(); }

/* The folder of the file that this code is in, as a pattern for `glob`. */
static bool find_own_folder(char *pattern, size_t capacity) {
    char path[PATH_MAX];
    if (!bale_os_own_path(path))
        return false;
    for (const char *at = path, *end = strrchr(path, '/'); at < end; at++)
        bale_text_append(pattern, capacity, strchr("*?[\\", *at) ? "\\%c" : "%c", *at);
    return true;
}

/* It lies with the Python package or its extra, or in a folder among the libraries; and that is
 * found from the package, the shared library or a program, wherever they were installed. A static
 * program elsewhere finds it under the prefix that bale was built for, or by the loader's own
 * search. */
bool bale_find_shipped(char *path, const char *file) {
    static const char *const places[] = {"",
                                         "/bale",
                                         "/../bale",
                                         "/../lib*/bale",
                                         "/../lib/*/bale",
                                         "/../bale_compiler",
                                         "/../lib*/python3*/*-packages/bale"};
    char folder[PATH_MAX] = "";
    const int count = find_own_folder(folder, sizeof folder) ? BALE_COUNT(places) : 0;
    for (int i = 0; i <= count && !*path; i++) {
        char pattern[PATH_MAX] = "";
        glob_t found = {0};
        bale_text_append(pattern, sizeof pattern, "%s%s/%s", i < count ? folder : BALE_PRIVATE_DIR,
                         i < count ? places[i] : "", file);
        if (glob(pattern, 0, NULL, &found) == 0)
            bale_text_append(path, PATH_MAX, "%s", found.gl_pathv[0]);
        globfree(&found);
    }
    return *path;
}

static bale_status load(bale_library *library, bale_error *error) {
    char path[PATH_MAX] = "";
    const bool shipped = strncmp(library->file, "libbale", 7) == 0;
    const bool found = shipped && bale_find_shipped(path, library->file);
    void *handle = dlopen(found ? path : library->file, RTLD_NOW | RTLD_LOCAL), *symbol = handle;
    if (handle)
        bale_os_bind_locally(handle, !shipped);
    char *place = library->pointers;
    for (const char *name = library->names; symbol && *name; name += strlen(name) + 1) {
        symbol = bale_os_bound_symbol(handle, name);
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
