#include "base/settings.h"

#include "base/compiler.h"
#include "base/error.h"
#include "base/machine.h"
#include "base/text.h"
#include "base/util.h"

#include <ctype.h>
#include <stdlib.h>
#include <strings.h>

static const char *const isa_names[] = {"default", "scalar", "avx2", "avx512", "neon"};

const char *bale_isa_name(bale_isa isa) {
    return (unsigned)isa < BALE_COUNT(isa_names) ? isa_names[isa] : "unknown";
}

bale_status bale_parse_isa(bale_isa *isa, const char *name, bale_error *error) {
    int choice;
    BALE_TRY(bale_parse_choice(&choice, name, isa_names, BALE_COUNT(isa_names), "instruction set",
                               error));
    *isa = (bale_isa)choice;
    return BALE_OK;
}

static const char *const engine_names[] = {"auto", "interpreter", "compiler"};

const char *bale_engine_name(bale_engine engine) {
    return (unsigned)engine <= BALE_ENGINE_COMPILER ? engine_names[engine ? engine - 1 : 0]
                                                    : "unknown";
}

bale_status bale_parse_engine(bale_engine *engine, const char *name, bale_error *error) {
    int choice;
    BALE_TRY(
        bale_parse_choice(&choice, name, engine_names, BALE_COUNT(engine_names), "engine", error));
    *engine = (bale_engine)(BALE_ENGINE_AUTO + choice);
    return BALE_OK;
}

/* The bytes in a unit such as "MB", "MiB" or "M"; 0 if it is none. */
static double unit_bytes(const char *unit) {
    if (!*unit || strcasecmp(unit, "b") == 0)
        return 1;
    static const char prefixes[] = "kmgtp";
    const char *prefix = strchr(prefixes, tolower((unsigned char)*unit));
    bool binary = strcasecmp(unit + 1, "ib") == 0;
    if (!prefix || !(binary || !unit[1] || strcasecmp(unit + 1, "b") == 0))
        return 0;
    double bytes = 1;
    for (const char *p = prefixes; p <= prefix; p++)
        bytes *= binary ? 1024 : 1000;
    return bytes;
}

bale_status bale_parse_size(int64_t *bytes, const char *text, bale_error *error) {
    const char *unit;
    double value = bale_parse_double(text, &unit);
    unit += strspn(unit, " ");
    value *= unit_bytes(unit);
    if (!(value >= 1 && value < 0x1p62))
        return BALE_FAIL(error, BALE_ERROR_VALUE,
                         "'%.100s' is not a size; write one like 256MB, 2GiB or 1000000", text);
    *bytes = (int64_t)value;
    return BALE_OK;
}

static bale_status parse_threads(int *threads, const char *text, bale_error *error) {
    bale_number count;
    if (!bale_parse_lone_number(&count, text) || count.type != BALE_NUMBER_INT || count.i < 1 ||
        count.i > BALE_MAX_THREADS)
        return BALE_FAIL(error, BALE_ERROR_VALUE, "'%.100s' is not a number from 1 to %d", text,
                         BALE_MAX_THREADS);
    *threads = (int)count.i;
    return BALE_OK;
}

/* Parses a variable of the environment, if it is set, and leaves the function if that fails. */
#define TAKE_VARIABLE(name, parse, value)                                                          \
    do {                                                                                           \
        const char *text = getenv(name);                                                           \
        const bale_status status = text && *text ? parse(value, text, error) : BALE_OK;            \
        BALE_TRY(BALE_EXPLAIN(status, error, name));                                               \
    } while (0)

bale_status bale_settings_detect(bale_settings *defaults, bale_error *error) {
    *defaults = (bale_settings){
        .threads = (int)bale_min(bale_machine_cores(), BALE_MAX_THREADS),
        .memory = bale_machine_memory() / 4,
        .l2_cache = bale_machine_cache(2),
        .l3_cache = bale_machine_cache(3),
        .engine = BALE_ENGINE_AUTO,
    };
    TAKE_VARIABLE("BALE_THREADS", parse_threads, &defaults->threads);
    TAKE_VARIABLE("BALE_MEMORY", bale_parse_size, &defaults->memory);
    TAKE_VARIABLE("BALE_ISA", bale_parse_isa, &defaults->isa);
    TAKE_VARIABLE("BALE_L2_CACHE", bale_parse_size, &defaults->l2_cache);
    TAKE_VARIABLE("BALE_ENGINE", bale_parse_engine, &defaults->engine);
    return BALE_OK;
}

bale_status bale_settings_resolve(bale_settings *settings, const bale_settings *defaults,
                                  bale_error *error) {
    if (settings->threads < 0 || settings->threads > BALE_MAX_THREADS)
        return BALE_FAIL(error, BALE_ERROR_VALUE, "threads must be from 1 to %d, not %d",
                         BALE_MAX_THREADS, settings->threads);
    if (settings->memory < 0 || settings->l2_cache < 0 || settings->l3_cache < 0)
        return BALE_FAIL(error, BALE_ERROR_VALUE, "memory and cache sizes cannot be negative");
    if ((unsigned)settings->isa > BALE_ISA_NEON)
        return BALE_FAIL(error, BALE_ERROR_VALUE, "unknown instruction set %d", settings->isa);
    if ((unsigned)settings->engine > BALE_ENGINE_COMPILER)
        return BALE_FAIL(error, BALE_ERROR_VALUE, "unknown engine %d", settings->engine);

    if (!settings->threads)
        settings->threads = defaults->threads;
    if (!settings->memory)
        settings->memory = defaults->memory;
    if (!settings->l2_cache)
        settings->l2_cache = defaults->l2_cache;
    if (!settings->l3_cache)
        settings->l3_cache = defaults->l3_cache;
    if (!settings->isa)
        settings->isa = defaults->isa;
    const bale_isa best = bale_machine_isa(); /* another processor's vectors mean this one's */
    if (!settings->isa || settings->isa > best ||
        (settings->isa > BALE_ISA_SCALAR && best == BALE_ISA_NEON))
        settings->isa = best;
    if (!settings->engine)
        settings->engine = defaults->engine;
    const struct bale_plugin *plugin;
    return settings->engine == BALE_ENGINE_COMPILER ? bale_compiler_load(&plugin, error) : BALE_OK;
}
