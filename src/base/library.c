#include "base/library.h"

#include "base/error.h"
#include "base/util.h"

#include <dlfcn.h>
#include <glob.h>
#include <limits.h>
#include <link.h>
#include <pthread.h>
#include <stdlib.h>

enum { MODE = RTLD_LAZY | RTLD_LOCAL };

/* The folder of the file that this code is in, as a pattern for `glob`. */
static bool find_own_folder(char *pattern, size_t capacity) {
    static const char anchor;
    char path[PATH_MAX];
    struct link_map *module = NULL;
    if (!dladdr1(&anchor, &(Dl_info){0}, (void **)&module, RTLD_DL_LINKMAP) ||
        !realpath(*module->l_name ? module->l_name : "/proc/self/exe", path))
        return false;
    for (const char *at = path, *end = strrchr(path, '/'); at < end; at++)
        bale_text_append(pattern, capacity, strchr("*?[\\", *at) ? "\\%c" : "%c", *at);
    return true;
}

/* It lies with the Python package, or in a folder among the libraries; and that is found from the
 * package, the shared library or a program, wherever they were installed. A static program
 * elsewhere finds it under the prefix that bale was built for, or by the loader's own search. */
static bool find_shipped(char path[PATH_MAX], const char *file) {
    static const char *const places[] = {"",
                                         "/bale",
                                         "/../bale",
                                         "/../lib*/bale",
                                         "/../lib/*/bale",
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
    const bool found =
        strncmp(library->file, "libbale", 7) == 0 && find_shipped(path, library->file);
    void *handle = dlopen(found ? path : library->file, MODE), *symbol = handle;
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
