/* "auto" adds up the time that compiling a program would have saved, over all its runs, and
 * compiles it once that reaches what compiling costs. So it compiles a large job at once, a small
 * one that keeps coming after a while, and never pays more than it has already lost. Both times
 * come from a model, and not from a clock. */
#include "exec/engine.h"

#include "base/context.h"
#include "base/memory.h"
#include "exec/ir.h"

/* A longer program would take LLVM seconds. */
enum { MOST_INSTRUCTIONS = 1024 };

/* Elements times instructions: below this, finding the code costs as much as it saves. */
enum { LEAST_WORK = 16 * 1024 };

/* LLVM takes about a tenth of this, which no budget can bound. */
#define LEAST_BUDGET (500 * BALE_MIB)

/* In seconds. What is saved is each byte's trip through the cache, in any instruction set. */
static const double PER_BYTE = 0.01e-9, LOADING = 20e-3, PER_PROGRAM = 4e-3, PER_STEP = 0.1e-3;

static bool inlines_any(const bale_ir *ir) {
    for (int32_t at = 0; at < ir->count; at++)
        if (ir->steps[at].role == BALE_ROLE_INLINE)
            return true;
    return false;
}

static double saving(const bale_ir *ir, const bale_job *job, int64_t elements) {
    int64_t bytes = 0;
    for (int32_t at = 0; at < ir->count; at++)
        bytes += ir->steps[at].residence == BALE_IN_REGISTERS ? ir->steps[at].size : 0;
    const int64_t threads = bale_clamp(elements / (64 * BALE_KIB), 1, job->settings.threads);
    return PER_BYTE * (double)elements * (double)bytes / (double)threads;
}

/* Enters the saving, and tells whether the debt is due. Then it is cleared. */
static bool is_due(bale_context *context, const bale_ir *ir, double saved) {
    const double cost =
        (bale_compiler_if_loaded() ? 0 : LOADING) + PER_PROGRAM + PER_STEP * ir->count;
    bale_ledger *ledger = &context->ledger;
    struct bale_debt *debt = &ledger->debts[ir->hash % BALE_COUNT(ledger->debts)];
    pthread_mutex_lock(&context->lock);
    saved += debt->hash == ir->hash ? debt->seconds : 0;
    *debt = (struct bale_debt){ir->hash, saved < cost ? saved : 0};
    const bool due = saved >= cost && !ledger->no_compiler;
    pthread_mutex_unlock(&context->lock);
    return due;
}

/* Null if the program is better interpreted, or cannot be compiled. */
static bale_code *code_if_it_pays(const bale_ir *ir, const bale_job *job, int64_t elements) {
    const double saved = saving(ir, job, elements);
    const bale_plugin *plugin = bale_compiler_if_loaded();
    bale_code *code = plugin && saved > 0 ? plugin->find(ir) : NULL;
    if (code || !is_due(job->context, ir, saved))
        return code;
    if (bale_compiler_load(&plugin, NULL) == BALE_OK)
        return plugin->compile(&code, ir, NULL) == BALE_OK ? code : NULL;
    pthread_mutex_lock(&job->context->lock);
    job->context->ledger.no_compiler = true;
    pthread_mutex_unlock(&job->context->lock);
    return NULL;
}

static void renumber(bale_program *program, const bale_ir *ir) {
    program->register_count = 0;
    for (int32_t at = 0; at < ir->count; at++) {
        const bool has_register = ir->steps[at].residence == BALE_IN_VALUE;
        program->instructions[at].out = has_register ? ir->steps[at].slot : -1;
        program->register_count += has_register;
    }
    program->first_scratch = program->register_count;
    program->register_count +=
        (int32_t)bale_ceil_div(ir->scratch_bytes, bale_register_bytes(program, 1));
}

static bale_status compile(bale_program *program, const bale_ir *ir, const bale_job *job,
                           int64_t elements) {
    if (job->settings.engine == BALE_ENGINE_AUTO) {
        program->code = code_if_it_pays(ir, job, elements);
    } else {
        const bale_plugin *plugin;
        BALE_TRY(bale_compiler_load(&plugin, job->error));
        BALE_TRY(plugin->compile(&program->code, ir, job->error));
    }
    if (program->code)
        renumber(program, ir);
    return BALE_OK;
}

static bool may_compile(const bale_program *program, const bale_job *job) {
    const bale_settings *settings = &job->settings;
    const int32_t operations = program->instruction_count - program->source_count;
    const bool wanted = settings->engine == BALE_ENGINE_AUTO
                            ? operations > 1 && settings->memory >= LEAST_BUDGET &&
                                  bale_size_mul(program->elements, operations) >= LEAST_WORK
                            : settings->engine == BALE_ENGINE_COMPILER && operations > 0;
    return wanted && program->widest <= BALE_MAX_ITEM &&
           program->instruction_count <= MOST_INSTRUCTIONS;
}

int64_t bale_engine_registers(const bale_program *program, const bale_job *job) {
    if (!may_compile(program, job))
        return program->register_count;
    const int64_t scratch = (int64_t)(program->instruction_count - program->source_count) *
                            BALE_IR_SPAN * program->widest;
    return bale_max(program->register_count,
                    program->source_count + program->root_count +
                        bale_ceil_div(scratch, bale_register_bytes(program, 1)));
}

bale_status bale_engine_choose(bale_program *program, const bale_job *job) {
    if (program->code || !may_compile(program, job))
        return BALE_OK;
    bale_ir *ir;
    bale_status status = bale_ir_make(&ir, program, job);
    if (status == BALE_OK && inlines_any(ir))
        status = compile(program, ir, job, program->elements);
    bale_free(ir);
    return status;
}
