#include "exec/pass.h"

#include "base/context.h"
#include "base/memory.h"
#include "exec/engine.h"
#include "exec/overlap.h"
#include "exec/pipelined.h"
#include "exec/rehearsal.h"
#include "exec/relayout.h"

#include <time.h>

/* Elements times instructions: below this, waking another thread costs more than it saves. */
#define WORK_PER_THREAD (192 * BALE_KIB)

/* Tasks are taken in order. Where they are retired, task `i` uses slot `i % slots`, so a worker can
 * run ahead of a slow one without anything piling up. */
typedef struct runner {
    bale_pass *pass;
    int64_t tasks;
    int slots;

    pthread_mutex_t lock;
    pthread_cond_t moved;
    int64_t taken, finished, retired;
    bool retiring;
    bool *ready; /* per slot */
    bale_status status;
} runner;

/* The lock is held. The first failure is the one reported. */
static void note(runner *self, const bale_worker *worker, bale_status status) {
    if (status == BALE_OK || self->status != BALE_OK)
        return;
    self->status = status;
    if (self->pass->job->error)
        *self->pass->job->error = worker->error;
    atomic_store(&self->pass->job->stop, true);
    pthread_cond_broadcast(&self->moved);
}

/* The lock is held. Only the calling thread can hear of a cancellation, so it never waits long. */
static void wait_for_others(runner *self, bale_worker *worker) {
    struct timespec until;
    timespec_get(&until, TIME_UTC);
    until.tv_sec += until.tv_nsec >= 900000000;
    until.tv_nsec = (until.tv_nsec + 100000000) % 1000000000;
    if (pthread_cond_timedwait(&self->moved, &self->lock, &until) == 0 || worker->number > 0)
        return;
    pthread_mutex_unlock(&self->lock);
    bale_job_advance(self->pass->job, 0);
    const bale_status status = bale_job_check(self->pass->job, &worker->error);
    pthread_mutex_lock(&self->lock);
    note(self, worker, status);
}

/* The lock is held. Gives -1 when there is nothing more to do. */
static int64_t take_task(runner *self, bale_worker *worker) {
    while (self->status == BALE_OK &&
           (self->taken < self->tasks
                ? self->pass->ordered && self->taken >= self->retired + self->slots
                : worker->number == 0 && self->finished < self->tasks))
        wait_for_others(self, worker);
    return self->status == BALE_OK && self->taken < self->tasks ? self->taken++ : -1;
}

/* The lock is held, except while the sink works. */
static void retire_ready_tasks(runner *self, bale_worker *worker) {
    if (self->retiring)
        return;
    self->retiring = true;
    for (int slot;
         self->status == BALE_OK && self->ready[slot = (int)(self->retired % self->slots)];) {
        const int64_t task = self->retired;
        pthread_mutex_unlock(&self->lock);
        bale_status status = self->pass->type->retire(self->pass, worker, task, slot);
        pthread_mutex_lock(&self->lock);
        note(self, worker, status);
        self->tasks = self->pass->exits_early ? self->taken : self->tasks;
        self->ready[slot] = false;
        self->retired++;
        pthread_cond_broadcast(&self->moved);
    }
    self->retiring = false;
}

static bale_status run_chunk(bale_pass *pass, bale_place *place, const int64_t *chunk) {
    const bale_tiling *tiling = &pass->tiling;
    bale_tiles tiles;
    for (int axis = 0; axis < tiling->ndim; axis++) {
        const int64_t first = chunk[axis] * tiling->of[axis].per_chunk;
        place->at[axis] = tiles.first[axis] = bale_max(first, place->task.first[axis]);
        tiles.end[axis] = bale_min(first + tiling->of[axis].per_chunk, place->task.end[axis]);
    }
    bale_tiles window;
    bale_window_tiles(&window, tiling, &place->task, place->at);
    bale_tiles_box(&place->worker->window, tiling, window.first, window.end);
    bool more = true;
    if (pass->type->chunk)
        BALE_TRY(pass->type->chunk(&more, pass, place, &tiles));
    for (; more; more = bale_next_index(tiling->ndim, place->at, tiles.first, tiles.end)) {
        bale_tiles_box(&place->tile, tiling, place->at, NULL);
        BALE_TRY(pass->type->tile(pass, place));
    }
    return BALE_OK;
}

static bale_status run_task(bale_pass *pass, bale_worker *worker, int64_t task, int slot) {
    const bale_tiling *tiling = &pass->tiling;
    bale_place place;
    place.worker = worker;
    place.slot = slot;
    bale_task_tiles(&place.task, tiling, task);
    bale_box all;
    bale_tiles_box(&all, tiling, place.task.first, place.task.end);
    bale_tiles chunks;
    int64_t chunk[BALE_MAX_DIMS];
    for (int axis = 0; axis < tiling->ndim; axis++) {
        chunk[axis] = chunks.first[axis] = place.task.first[axis] / tiling->of[axis].per_chunk;
        chunks.end[axis] = bale_ceil_div(place.task.end[axis], tiling->of[axis].per_chunk);
    }
    bale_job_advance(pass->job, 0);
    do {
        BALE_TRY(run_chunk(pass, &place, chunk));
    } while (bale_next_index(tiling->ndim, chunk, chunks.first, chunks.end));
    if (pass->type->conclude)
        BALE_TRY(pass->type->conclude(pass, &place));
    if (!pass->paces && pass->job->effort)
        atomic_fetch_add(&pass->job->done, bale_volume(tiling->ndim, all.count));
    return BALE_OK;
}

static void work(void *argument, int number) {
    runner *self = argument;
    bale_pass *pass = self->pass;
    bale_worker worker = {pass->job, pass->program, number, .values = NULL};
    bale_status status = bale_worker_init(&worker);
    pthread_mutex_lock(&self->lock);
    note(self, &worker, status);
    for (int64_t task; (task = take_task(self, &worker)) >= 0;) {
        const int slot = pass->ordered ? (int)(task % self->slots) : number;
        pthread_mutex_unlock(&self->lock);
        status = run_task(pass, &worker, task, slot);
        pthread_mutex_lock(&self->lock);
        note(self, &worker, status);
        if (++self->finished == self->tasks)
            pthread_cond_broadcast(&self->moved);
        if (pass->ordered) {
            self->ready[slot] = true;
            retire_ready_tasks(self, &worker);
        }
    }
    pthread_mutex_unlock(&self->lock);
    bale_worker_free(&worker);
}

static int useful_workers(const bale_pass *pass) {
    const int64_t effort = bale_size_mul(bale_tiling_volume(&pass->tiling),
                                         bale_program_weight(pass->program) + pass->weight + 1);
    return pass->serial ? 1
                        : (int)bale_clamp(effort / WORK_PER_THREAD, 1, pass->job->settings.threads);
}

static bool is_remote(const bale_array *array, const void *user) {
    (void)user;
    bale_traits traits;
    bale_array_traits(&traits, array);
    return traits.remote;
}

/* Workers that wait for a server need no core, so there are more of them. */
static int wanted_workers(const bale_pass *pass) {
    const int threads = pass->job->settings.threads;
    return !pass->serial && bale_program_reads(pass->program, is_remote, NULL)
               ? (int)bale_max(threads, bale_min(8L * threads, 32))
               : useful_workers(pass);
}

void bale_pass_size_tasks(bale_pass *pass, bale_axes axes, int64_t most, int64_t bytes) {
    const bale_program *program = pass->program;
    const int64_t size = bale_tiling_volume(&pass->tiling), workers = useful_workers(pass);
    bytes += bale_program_item_bytes(program);
    const int64_t most_held = bytes ? bale_job_room(pass->job) / bytes : INT64_MAX;
    bale_tiling_align(&pass->tiling, program, axes,
                      bale_min(most_held, bale_ceil_div(size, workers)), false);
    bale_tiling_fill(&pass->tiling, axes,
                     bale_min(bale_min(most_held, most), size / (8L * wanted_workers(pass))));
}

typedef struct needs {
    int64_t shared, each;
} needs;

static bool wants_window(const bale_pass *pass, int owner) {
    const bale_source *sources = pass->program->sources;
    for (int i = owner; i < pass->program->source_count; i++)
        if (i - sources[i].overlap.back == owner &&
            bale_tiling_wants_window(&pass->tiling, &sources[i]))
            return true;
    return false;
}

/* Gives windows to the sources that want them, as far as `room` goes for one worker. */
static needs plan_memory(bale_pass *pass, int64_t room) {
    bale_program *program = pass->program;
    int64_t tile[BALE_MAX_DIMS], window[BALE_MAX_DIMS];
    bale_tile_extents(tile, &pass->tiling, 0);
    bale_window_extents(window, &pass->tiling);
    for (int i = 0; i < program->source_count; i++) {
        program->sources[i].windowed = false;
        program->sources[i].overlap = (bale_overlap){0};
    }
    pass->type->measure(pass);
    const int64_t spare_slot = pass->ordered ? pass->slot_bytes : 0; /* all but one have one */
    needs need = {pass->shared_bytes + bale_program_bytes(program) - spare_slot,
                  pass->worker_bytes + pass->slot_bytes + spare_slot};
    for (int i = 0; i < program->source_count; i++) {
        bale_source *source = &program->sources[i];
        if (source->overlap.back)
            continue;
        bale_overlap_gather(program, i, window);
        if (wants_window(pass, i)) {
            source->windowed = true;
            source->windowed =
                need.shared + need.each + bale_worker_scratch(program, tile, window) <= room;
        }
        if (!source->windowed)
            bale_overlap_gather(program, i, tile);
    }
    need.each += bale_worker_scratch(program, tile, window);
    return need;
}

int64_t bale_pass_least(bale_pass *pass) {
    const needs need = plan_memory(pass, 0);
    return bale_size_add(need.shared, need.each);
}

static bale_status run_tasks(bale_pass *pass, int64_t tasks, int workers) {
    const bale_job *job = pass->job;
    runner self = {pass, tasks, pass->ordered ? 2 * workers - 1 : workers, .taken = 0};
    bool ready[2 * BALE_MAX_THREADS];
    self.ready = memset(ready, 0, (size_t)self.slots);
    BALE_TRY(pass->type->prepare(pass, workers, self.slots));
    pthread_mutex_init(&self.lock, NULL);
    pthread_cond_init(&self.moved, NULL);
    bale_pool_run(job->context, workers, work, &self);
    pthread_cond_destroy(&self.moved);
    pthread_mutex_destroy(&self.lock);
    /* A change from outside explains any other failure too. */
    BALE_TRY(bale_program_verify(pass->program, job->error));
    return self.status;
}

bale_status bale_pass_run(bale_pass *pass) {
    bale_job *job = pass->job;
    const int64_t share = bale_budget_share(job->settings.memory, BALE_SHARE_PASSES);
    BALE_TRY(bale_engine_choose(pass->program, job, bale_tiling_volume(&pass->tiling)));
    needs need = plan_memory(pass, share);
    bool changed = false;
    BALE_TRY(bale_relieve_sources(&changed, job, pass->program, &pass->tiling));
    if (changed)
        need = plan_memory(pass, share);

    const int64_t tasks = bale_task_count(&pass->tiling, ~0U);
    int workers = (int)bale_min(wanted_workers(pass), tasks);
    BALE_TRY(bale_budget_start_pass(job->context, need.shared, need.each, &workers, job->error));
    const int64_t bytes = need.shared + workers * need.each;
    bale_status status = BALE_OK;
    if (job->rehearsal)
        bale_rehearse_pass(job->rehearsal, pass, workers, bytes);
    else
        status = pass->type->end(pass, run_tasks(pass, tasks, workers));
    bale_budget_end_pass(job->context, bytes);
    return status;
}
