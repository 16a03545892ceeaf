/* The plugin's entry points, and its cache of compiled IRs.
 *
 * One lock lets one thread at a time use LLVM. The cache has its own, so that finding code never
 * waits for another thread's compiling. */
#include "base/util.h"
#include "jit/exports.h"
#include "jit/fused.h"
#include "jit/maths.h"

#include <pthread.h>
#include <stdlib.h>

typedef struct loaded {
    bale_code code;
    LLVMOrcResourceTrackerRef tracker;
    bale_ir *ir;
} loaded;

static pthread_mutex_t llvm_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t cache_lock = PTHREAD_MUTEX_INITIALIZER;

/* The most recently used comes first. */
static loaded *cache[256];

static void before_fork(void) {
    pthread_mutex_lock(&llvm_lock);
    pthread_mutex_lock(&cache_lock);
}

static void after_fork(void) {
    pthread_mutex_unlock(&cache_lock);
    pthread_mutex_unlock(&llvm_lock);
}

__attribute__((constructor)) static void watch_forks(void) {
    pthread_atfork(before_fork, after_fork, after_fork);
}

static void destroy(bale_code *code) {
    loaded *self = (loaded *)code;
    pthread_mutex_lock(&llvm_lock);
    bale_unload(self->tracker);
    pthread_mutex_unlock(&llvm_lock);
    free(self->ir);
    free(code->exports);
    free(self);
}

/* The cache's lock is held. Returns what was at `position`. */
static loaded *put_first(loaded *entry, int position) {
    loaded *former = cache[position];
    memmove(cache + 1, cache, (size_t)position * sizeof *cache);
    cache[0] = entry;
    return former;
}

static bale_code *find(const bale_ir *ir) {
    bale_code *found = NULL;
    pthread_mutex_lock(&cache_lock);
    for (int i = 0; !found && i < BALE_COUNT(cache) && cache[i]; i++) {
        const bale_ir *other = cache[i]->ir;
        if (other->hash == ir->hash && other->count == ir->count &&
            memcmp(other, ir, bale_ir_bytes(ir->count)) == 0)
            found = bale_code_retain(&put_first(cache[i], i)->code);
    }
    pthread_mutex_unlock(&cache_lock);
    return found;
}

static bale_status build_fused(loaded *self, bale_unit *unit, bale_error *error) {
    void (*address)(void);
    BALE_TRY(bale_emit_fused(unit, self->ir, error));
    BALE_TRY(bale_unit_load(&self->tracker, unit, error));
    BALE_TRY(bale_unit_entry(&address, unit, 0, error));
    self->code.loop = (bale_fused_loop *)address;
    return BALE_OK;
}

static bale_status build_module(loaded *self, bale_unit *unit, const bale_module_request *request,
                                bale_error *error) {
    BALE_TRY(bale_emit_exports(&self->code, unit, request, error));
    bale_offer_vector_maths(unit);
    BALE_TRY(bale_unit_optimize(unit, error));
    bale_settle_vector_maths(unit);
    BALE_TRY(bale_unit_load(&self->tracker, unit, error));
    for (int i = 0; i < self->code.count; i++) {
        bale_export *found = &self->code.exports[i];
        BALE_TRY(bale_unit_entry(&found->address, unit, i, error));
        if (found->callable)
            BALE_TRY(bale_unit_entry(&found->plain, unit, self->code.count + i, error));
    }
    return BALE_OK;
}

/* From an IR, or else from a request. */
static bale_status build(bale_code **code, const bale_ir *ir, const bale_module_request *request,
                         bale_error *error) {
    loaded *self = calloc(1, sizeof *self);
    bale_ir *copy = self && ir ? malloc(bale_ir_bytes(ir->count)) : NULL;
    if (!self || (ir && !copy)) {
        free(self);
        return BALE_FAIL(error, BALE_ERROR_MEMORY, "out of memory");
    }
    self->code.references = 1;
    self->code.destroy = destroy;
    self->ir = ir ? memcpy(copy, ir, bale_ir_bytes(ir->count)) : NULL;
    bale_unit unit;
    pthread_mutex_lock(&llvm_lock);
    bale_status status = bale_unit_open(&unit, ir ? (bale_isa)ir->isa : BALE_ISA_DEFAULT, error);
    if (status == BALE_OK)
        status = ir ? build_fused(self, &unit, error) : build_module(self, &unit, request, error);
    bale_unit_close(&unit);
    pthread_mutex_unlock(&llvm_lock);
    if (status == BALE_OK)
        *code = &self->code;
    else
        destroy(&self->code);
    return status;
}

static bale_status compile(bale_code **code, const bale_ir *ir, bale_error *error) {
    if ((*code = find(ir)))
        return BALE_OK;
    BALE_TRY(build(code, ir, NULL, error));
    pthread_mutex_lock(&cache_lock);
    loaded *oldest = put_first((loaded *)bale_code_retain(*code), BALE_COUNT(cache) - 1);
    pthread_mutex_unlock(&cache_lock);
    bale_code_release((bale_code *)oldest);
    return BALE_OK;
}

static bale_status load(bale_code **code, const bale_module_request *request, bale_error *error) {
    return build(code, NULL, request, error);
}

BALE_API extern const bale_plugin bale_llvm_plugin;
const bale_plugin bale_llvm_plugin = {find, compile, load};
