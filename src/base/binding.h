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
 * With `apart`, it also makes second instances of HDF5 and netCDF, if they are among those. These
 * two keep state for the whole process, and netCDF has no lock for it. bale's instances share
 * nothing with those that h5py, netCDF4 or the program use. Where the system forbids code in a file
 * without a name, the first instance has to serve.
 *
 * Only one thread at a time may call these. */
void bale_bind_locally(void *handle, bool apart);

/* `dlsym`, but from the second instance where there is one. */
void *bale_bound_symbol(void *handle, const char *name);

/* Makes the library that defines `function` call `replacement` in its place. It is for a library
 * that only bale uses, and that was loaded with RTLD_NOW. Binding it again undoes this. */
void bale_redirect_calls(const void *function, const void *replacement);

#endif
