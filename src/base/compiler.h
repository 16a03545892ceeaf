/* Loads the LLVM plugin. */
#ifndef BALE_BASE_COMPILER_H
#define BALE_BASE_COMPILER_H

#include <bale/error.h>

struct bale_plugin;

/* The error says what to install. */
bale_status bale_compiler_load(const struct bale_plugin **plugin, bale_error *error);

/* Null unless that has succeeded. */
const struct bale_plugin *bale_compiler_if_loaded(void);

/* What the engine "auto" knows: the time that compiling a program would have saved by now. */
typedef struct bale_ledger {
    struct bale_debt {
        uint32_t hash;
        double seconds;
    } debts[128];
    bool no_compiler;
} bale_ledger;

#endif
