/* Which definition a shared library's symbols are bound to.
 *
 * The loader looks in the process's global scope first. Once a Python package has made its own
 * libcurl global, the system's libcurl therefore calls into that copy, and crashes. RTLD_DEEPBIND
 * would prevent it, but it also passes over a preloaded malloc, and the sanitizers refuse it. So a
 * library is loaded as usual, and then each of its relocations that leads to a stranger is pointed
 * to the definition among the library's own dependencies. Two sorts of binding stay as they are:
 * those for what the program itself links, malloc among it, and those for the C++ runtime. */
#ifndef BALE_BASE_BINDING_H
#define BALE_BASE_BINDING_H

#include <stdbool.h>

/* For a handle of `dlopen` with RTLD_NOW: rebinds it, and what was loaded along with it.
 *
 * With `apart`, it also makes second instances of HDF5, C-Blosc2, BLAS and LAPACK, if they are
 * among those. These keep state for the whole process. bale's instances share nothing with those
 * that h5py, NumPy or the program use. Where the system forbids code in a file without a name, the
 * first instance has to serve.
 *
 * Only one thread at a time may call these. */
void bale_bind_locally(void *handle, bool apart);

/* `dlsym`, but from the second instance where there is one. */
void *bale_bound_symbol(void *handle, const char *name);

/* Makes the library that defines `member` call `replacement` in place of the function `name`. It is
 * for a library that only bale uses. Binding it again may undo this. */
void bale_redirect_calls(const void *member, const char *name, const void *replacement);

#endif
