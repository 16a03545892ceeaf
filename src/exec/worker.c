#include "exec/worker.h"

#include "base/memory.h"
#include "exec/constant_runs.h"
#include "exec/engine.h"
#include "exec/pruning.h"
#include "function/udf.h"

static int64_t value_count(const bale_program *program) {
    return program->scalar_count + program->register_count;
}

int64_t bale_worker_scratch(const bale_program *program, const bale_job *job, const int64_t *tile,
                            const int64_t *window) {
    const int64_t registers = bale_engine_registers(program, job) + bale_program_memoizes(program);
    int64_t bytes =
        registers * bale_register_bytes(program, bale_volume(program->shape.ndim, tile)) +
        (program->scalar_count + registers) * (int64_t)sizeof(bale_input) + 4096 +
        bale_pruning_scratch(program);
    for (int i = 0; i < program->source_count; i++)
        bytes += bale_scan_scratch(&program->sources[i], program->shape.ndim, tile, window);
    return bytes;
}

bale_status bale_worker_init(bale_worker *worker) {
    const bale_program *program = worker->program;
    bale_context *context = worker->job->context;
    worker->item_size = program->dtype->size;
    if (!program->instruction_count)
        return BALE_OK;
    worker->memoizes = bale_program_memoizes(program);
    const int64_t scans = program->source_count * (int64_t)sizeof *worker->scans;
    worker->scans = bale_allocate_zeroed(
        context, scans + value_count(program) * (int64_t)sizeof *worker->values, &worker->error);
    if (!worker->scans)
        return BALE_ERROR_MEMORY;
    worker->values = (bale_input *)(worker->scans + program->source_count);
    for (int64_t i = 0; i < value_count(program); i++)
        worker->values[i] = i < program->scalar_count ? (bale_input){&program->scalars[i], 0}
                                                      : (bale_input){NULL, BALE_STRIP};
    return BALE_OK;
}

void bale_worker_free(bale_worker *worker) {
    for (int i = 0; worker->scans && i < worker->program->source_count; i++)
        bale_scan_free(&worker->scans[i]);
    bale_free(worker->scans);
    bale_free(worker->registers);
    bale_free(worker->pruner);
}

/* What a run can reach is zeroed, because kernels compute to the end of a strip. */
static bale_status fit_registers(bale_worker *worker, const bale_box *tile) {
    const bale_program *program = worker->program;
    const int64_t bytes =
        bale_register_bytes(program, bale_volume(program->shape.ndim, tile->count));
    if (worker->registers && bytes <= worker->register_bytes)
        return BALE_OK;
    bale_free(worker->registers);
    worker->register_bytes = bytes;
    worker->memoized = false;
    BALE_TRY(BALE_NEW_BYTES(worker->registers, worker->job->context,
                            (program->register_count + worker->memoizes) * bytes, &worker->error));
    const int64_t items =
        bale_min(bale_volume(program->shape.ndim, program->shape.length), BALE_RUN);
    const int64_t used =
        program->code ? bytes : bale_min(bale_round_up(items, BALE_STRIP) * program->widest, bytes);
    for (int i = 0; i < program->register_count; i++)
        memset(worker->registers + i * bytes, 0, (size_t)used);
    return BALE_OK;
}

bale_status bale_worker_seek(bale_worker *worker, const bale_box *tile) {
    worker->replayed = worker->replay;
    worker->constant = false;
    if (worker->replay)
        return BALE_OK;
    BALE_TRY(bale_job_check(worker->job, &worker->error));
    const bale_program *program = worker->program;
    if (program->prunes) {
        const int64_t items = bale_volume(program->shape.ndim, tile->count);
        const bale_range *range;
        BALE_TRY(bale_worker_tile_range(&range, worker, tile));
        if ((worker->constant = range && bale_worker_is_constant(worker))) {
            worker->replayed = bale_worker_constants(worker, 0, items);
            return BALE_OK;
        }
        bale_job_spend(worker->job, items);
    }
    BALE_TRY(fit_registers(worker, tile));
    for (int i = 0; i < program->source_count; i++)
        BALE_TRY(bale_scan_seek(&worker->scans[i], &program->sources[i], worker->job,
                                program->shape.ndim, tile, &worker->window, &worker->error));
    return BALE_OK;
}

static bale_status blame(bale_worker *worker, const bale_instruction *instruction) {
    static const bale_refusal power = {BALE_ERROR_VALUE, "power: " BALE_NEGATIVE_POWER};
    const bale_refusal *refusal = instruction->refusal ? instruction->refusal : &power;
    if (instruction->arity)
        return BALE_FAIL(&worker->error, refusal->code, "%s", refusal->message);
    return bale_scan_malformed(&worker->program->sources[instruction->in[0]], &worker->error);
}

BALE_INLINE bale_status operate(bale_worker *worker, const bale_instruction *instruction, void *out,
                                const bale_input *in, size_t count) {
    if (instruction->loop)
        return instruction->loop(out, in, count) ? BALE_OK : blame(worker, instruction);
    return instruction->udf
               ? bale_udf_run(instruction->udf, out, in, count, &worker->error)
               : instruction->items(out, in, count, &instruction->form, &worker->error);
}

static bale_status call_out(void *worker, int32_t step, void *out, const bale_input *in,
                            size_t count) {
    return operate(worker, &((bale_worker *)worker)->program->instructions[step], out, in, count);
}

/* For a compiled program, the loop only loads, and says where the results go. */
BALE_INLINE bale_status compute(const void **result, bale_worker *worker, int64_t count,
                                void *place) {
    const bale_program *program = worker->program;
    const bale_instruction *last = &program->instructions[program->instruction_count - 1];
    bale_input *values = worker->values;
    for (const bale_instruction *next = program->instructions; next <= last; next++) {
        if (next->out < 0)
            continue;
        void *out =
            next == last && place && count == BALE_RUN
                ? place
                : worker->registers + (next->out - program->scalar_count) * worker->register_bytes;
        const void *run = out;
        if (!next->arity) {
            run = bale_scan_next(&worker->scans[next->in[0]], &program->sources[next->in[0]], out,
                                 count);
        } else if (!program->code) {
            bale_input in[BALE_MAX_ARGUMENTS];
            /* Loading all of a value would wait until the store of its `data` has retired. */
            for (int i = 0; i < next->arity; i++)
                in[i] = (bale_input){values[next->in[i]].data,
                                     next->in[i] < program->scalar_count ? 0 : BALE_STRIP};
            BALE_TRY(operate(worker, next, out, in, (size_t)count));
        }
        if (!run)
            return blame(worker, next);
        values[next->out].data = run;
    }
    *result = values[last->out].data;
    return program->code ? program->code->loop(values, program->scalars,
                                               worker->registers +
                                                   program->first_scratch * worker->register_bytes,
                                               (size_t)count, call_out, worker)
                         : BALE_OK;
}

bale_status bale_worker_next(const void **result, bale_worker *worker, int64_t count, void *place) {
    if (worker->replayed) {
        *result = worker->replayed;
        worker->uniform = worker->constant;
        if (worker->constant)
            bale_job_spend(worker->job, count);
        else
            worker->replayed += count * worker->item_size;
        return BALE_OK;
    }
    const bale_program *program = worker->program;
    const bale_run_kind kind =
        worker->memoizes && count == BALE_RUN
            ? bale_peek_run(&worker->memoized, worker->scans, program->source_count)
            : BALE_RUN_VARIES;
    worker->uniform = kind != BALE_RUN_VARIES;
    if (worker->uniform)
        place = worker->registers + program->register_count * worker->register_bytes;
    if (kind == BALE_RUN_REPEATED) {
        bale_skip_run(worker->scans, program->source_count);
        *result = place;
        return BALE_OK;
    }
    BALE_TRY(compute(result, worker, count, place));
    worker->memoized |= worker->uniform;
    return BALE_OK;
}

bale_status bale_worker_fill(bale_worker *worker, const bale_box *tile, void *target) {
    const int64_t items = bale_volume(worker->program->shape.ndim, tile->count);
    const int size = worker->item_size;
    BALE_TRY(bale_worker_seek(worker, tile));
    for (int64_t done = 0; done < items; done += BALE_RUN) {
        const int64_t count = bale_min(items - done, BALE_RUN);
        uint8_t *place = (uint8_t *)target + done * size;
        const void *run = NULL;
        BALE_TRY(bale_worker_next(&run, worker, count, place));
        if (run && run != place)
            memcpy(place, run, (size_t)(count * size));
    }
    return BALE_OK;
}

static void fill_constants(bale_worker *worker, int root, uint8_t *target, int64_t items) {
    const int size = worker->program->roots[root].item_size;
    const void *run = bale_worker_constants(worker, root, items);
    bale_job_spend(worker->job, items);
    for (int64_t done = 0; done < items; done += BALE_RUN)
        memcpy(target + done * size, run, (size_t)(bale_min(items - done, BALE_RUN) * size));
}

bale_status bale_worker_fill_each(bale_worker *worker, const bale_box *tile, uint8_t *targets,
                                  int64_t apart) {
    const bale_program *program = worker->program;
    const int64_t items = bale_volume(program->shape.ndim, tile->count);
    BALE_TRY(bale_worker_seek(worker, tile));
    for (int i = 0; worker->constant && i < program->root_count; i++)
        fill_constants(worker, i, targets + i * apart, items);
    for (int64_t done = 0; !worker->constant && done < items; done += BALE_RUN) {
        const int64_t count = bale_min(items - done, BALE_RUN);
        BALE_TRY(compute(&(const void *){NULL}, worker, count, NULL));
        for (int i = 0; i < program->root_count; i++) {
            const struct bale_root root = program->roots[i];
            memcpy(targets + i * apart + done * root.item_size,
                   worker->values[program->instructions[root.instruction].out].data,
                   (size_t)(count * root.item_size));
        }
    }
    return BALE_OK;
}
