/* Shared libraries that are loaded on first use. Some of them bring dozens of others along, which
 * would cost every program more time than all the rest of its start. */
#ifndef BALE_BASE_LIBRARY_H
#define BALE_BASE_LIBRARY_H

#include <bale/error.h>

/* A list of symbols makes both a struct of pointers to them, and their names. */
#define BALE_SYMBOL_POINTER(name) __typeof__(name) *(name);
#define BALE_SYMBOL_NAME(name) BALE_QUOTED(name) "\0"
#define BALE_QUOTED(name) #name

typedef struct bale_library {
    const char *file; /* one that starts with "libbale" is installed in a folder of bale's own */
    const char *names;
    void *pointers;
    void (*start)(void); /* optional; runs once */
    bool loaded;
} bale_library;

/* Fills the pointers, unless an earlier call did. The library stays loaded. */
bale_status bale_library_load(bale_library *library, bale_error *error);

/* Finds a file that is installed with bale. `path` is empty, and has room for PATH_MAX bytes. */
bool bale_find_shipped(char *path, const char *file);

#endif
