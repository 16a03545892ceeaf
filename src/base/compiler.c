#include "base/compiler.h"

#include "base/error.h"
#include "base/library.h"

static const struct bale_plugin *table;
static bale_library library = {"libbale-llvm-" BALE_VERSION ".so", "bale_llvm_plugin\0", &table};

bale_status bale_compiler_load(const struct bale_plugin **plugin, bale_error *error) {
    const bale_status status = bale_library_load(&library, error);
    *plugin = bale_compiler_if_loaded();
    return BALE_EXPLAIN(
        status, error,
        "the compiler is a plugin: install bale[compiler] beside the wheel, or build "
        "bale with LLVM (on Debian: apt-get install llvm-dev)");
}

const struct bale_plugin *bale_compiler_if_loaded(void) {
    return __atomic_load_n(&library.loaded, __ATOMIC_ACQUIRE) ? table : NULL;
}
