#include "plan/pass.h"

#include "base/pool.h"
#include "exec/intermediate.h"
#include "plan/fit.h"
#include "plan/overlap.h"
#include "plan/pipelined.h"
#include "plan/planner.h"
#include "plan/relayout.h"
#include "plan/tasks.h"

/* Elements times instructions: below this, waking another thread costs more than it saves. */
#define WORK_PER_THREAD (192 * BALE_KIB)

static int most_workers(const bale_pass *pass) {
    return pass->most_workers ? pass->most_workers : BALE_MAX_THREADS;
}

static int useful_workers(const bale_pass *pass) {
    const int64_t effort = bale_size_mul(bale_tiling_volume(&pass->tiling),
                                         bale_program_weight(&pass->program) + pass->weight + 1);
    return (int)bale_clamp(effort / WORK_PER_THREAD, 1,
                           bale_min(pass->job->settings.threads, most_workers(pass)));
}

static bool is_remote(const bale_array *array, const void *user) {
    (void)user;
    bale_traits traits;
    bale_array_traits(&traits, array);
    return traits.remote;
}

static bool fetches_ahead(const bale_array *array, const void *user) {
    (void)user;
    bale_traits traits;
    bale_array_traits(&traits, array);
    return traits.remote && traits.looks_ahead;
}

/* Workers that wait for a server need no core, so there are more of them. */
static int wanted_workers(const bale_pass *pass) {
    const int threads = pass->job->settings.threads;
    return bale_program_reads(&pass->program, is_remote, NULL)
               ? (int)bale_min(bale_max(threads, bale_min(16L * threads, 32)), most_workers(pass))
               : useful_workers(pass);
}

/* A task whose blocks are fetched together costs a round trip however small it is, so no worker
 * should get a second. Tasks can come out half as large as is asked for. */
static int64_t wanted_tasks(const bale_pass *pass) {
    const int64_t workers = wanted_workers(pass);
    return bale_program_reads(&pass->program, fetches_ahead, NULL)
               ? bale_ceil_div(workers, 2)
               : BALE_TASKS_PER_THREAD * workers;
}

void bale_pass_size_tasks(bale_pass *pass, bale_axes axes, int64_t most, int64_t bytes) {
    const bale_program *program = &pass->program;
    const int64_t size = bale_tiling_volume(&pass->tiling), workers = useful_workers(pass);
    bytes += bale_program_item_bytes(program);
    const int64_t most_held = bytes ? bale_job_room(pass->job) / bytes : INT64_MAX;
    bale_tiling_align(&pass->tiling, program, axes,
                      bale_min(most_held, bale_ceil_div(size, workers)), false);
    bale_tiling_fill(&pass->tiling, axes,
                     bale_min(bale_min(most_held, most), size / wanted_tasks(pass)));
}

static bool wants_window(const bale_pass *pass, int owner) {
    const bale_source *sources = pass->program.sources;
    for (int i = owner; i < pass->program.source_count; i++)
        if (i - sources[i].overlap.back == owner &&
            bale_tiling_wants_window(&pass->tiling, &sources[i]))
            return true;
    return false;
}

/* Gives windows to the sources that want them, as far as `room` goes for one worker. */
static bale_reservation plan_memory(bale_pass *pass, int64_t room) {
    bale_program *program = &pass->program;
    int64_t tile[BALE_MAX_DIMS], window[BALE_MAX_DIMS];
    bale_computed_extents(tile, pass);
    bale_window_extents(window, &pass->tiling);
    for (int i = 0; i < program->source_count; i++) {
        program->sources[i].windowed = false;
        program->sources[i].overlap = (bale_overlap){0};
    }
    pass->type->measure(pass);
    const int64_t spare_slot = pass->ordered ? pass->slot_bytes : 0; /* all but one have one */
    bale_reservation need = {pass->shared_bytes + bale_program_bytes(program) - spare_slot,
                             pass->worker_bytes + pass->slot_bytes + spare_slot};
    for (int i = 0; i < program->source_count; i++) {
        bale_source *source = &program->sources[i];
        if (source->overlap.back)
            continue;
        bale_overlap_gather(program, i, window);
        if (wants_window(pass, i)) {
            source->windowed = true;
            source->windowed =
                need.shared + need.each + bale_worker_scratch(program, pass->job, tile, window) <=
                room;
        }
        if (!source->windowed)
            bale_overlap_gather(program, i, tile);
    }
    need.each += bale_worker_scratch(program, pass->job, tile, window);
    return need;
}

int64_t bale_pass_least(bale_pass *pass) {
    const bale_reservation need = plan_memory(pass, 0);
    return bale_size_add(need.shared, need.each);
}

int64_t bale_pass_spill_bytes(const bale_pass *pass) {
    int64_t bytes = 0;
    for (int i = 0; i < pass->result_count; i++) {
        const bale_intermediate *result = bale_as_intermediate(pass->results[i]);
        bytes += result && result->spills ? BALE_SPILL_WRITE : 0;
    }
    return bytes;
}

static bale_status relieve(bale_pass *pass, int64_t share) {
    bool changed = false;
    int64_t tile[BALE_MAX_DIMS];
    bale_computed_extents(tile, pass);
    pass->memory = plan_memory(pass, share);
    BALE_TRY(bale_relieve_sources(&changed, pass->job, &pass->program, &pass->tiling, tile));
    if (changed)
        pass->memory = plan_memory(pass, share);
    return BALE_OK;
}

static bale_status fit(bale_pass *pass) {
    bale_job *job = pass->job;
    const int64_t share = bale_budget_share(job->settings.memory, BALE_SHARE_PASSES);
    pass->program.part = bale_tiling_part(&pass->tiling);
    pass->program.elements = bale_tiling_volume(&pass->tiling);
    BALE_TRY(relieve(pass, share));

    bale_reservation *memory = &pass->memory;
    int64_t room, least;
    while ((least = bale_size_add(memory->shared, memory->each)) > (room = bale_plan_room(job))) {
        bool changed = false, cut = bale_cut_into_slabs(pass, room, false);
        if (!cut)
            BALE_TRY(bale_stage_pass(&changed, pass, least - room));
        if (cut || (!changed && bale_cut_into_slabs(pass, room, true))) {
            BALE_TRY(relieve(pass, share));
            continue;
        }
        job->planner->refused = !changed;
        if (!changed)
            return bale_refuse_pass(pass, least, room);
        *memory = plan_memory(pass, share);
    }
    const int64_t fitting = (room - memory->shared) / (memory->each + bale_pass_spill_bytes(pass));
    memory->workers = (int)bale_min(
        bale_min(wanted_workers(pass), bale_task_count(&pass->tiling, ~0U)), bale_max(fitting, 1));
    return BALE_OK;
}

bale_status bale_plan_pass(bale_pass *pass, bale_status status) {
    for (bale_pass *each = pass; status == BALE_OK && each; each = each->then)
        status = fit(each);
    if (status == BALE_OK)
        return bale_plan_add_pass(pass);
    bale_pass_free(pass);
    return status;
}
