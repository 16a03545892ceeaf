#include "exec/pass.h"

#include "base/context.h"
#include "base/memory.h"

/* Elements times instructions: below this, waking another thread costs more than it saves. */
#define WORK_PER_THREAD (192 * BALE_KIB)

/* Tasks are taken in order. Where they are retired, task `i` uses slot `i % slots`, so a worker can
 * run ahead of a slow one without anything piling up. */
typedef struct runner {
    bale_pass *pass;
    int64_t tasks;
    int slots;
    atomic_bool stop;

    pthread_mutex_t lock;
    pthread_cond_t slot_freed;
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
    atomic_store(&self->stop, true);
    pthread_cond_broadcast(&self->slot_freed);
}

/* The lock is held. Gives -1 when there is nothing more to do. */
static int64_t take_task(runner *self) {
    while (self->status == BALE_OK && self->taken < self->tasks && self->pass->retire &&
           self->taken >= self->retired + self->slots)
        pthread_cond_wait(&self->slot_freed, &self->lock);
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
        bale_status status = self->pass->retire(self->pass, worker, task, slot);
        pthread_mutex_lock(&self->lock);
        note(self, worker, status);
        self->ready[slot] = false;
        self->retired++;
        pthread_cond_broadcast(&self->slot_freed);
    }
    self->retiring = false;
}

static void report(const bale_job *job, int64_t finished, int64_t tasks) {
    const double passes = (double)job->passes_done + (double)finished / (double)tasks;
    if (job->settings.progress && passes < (double)job->schedule.passes)
        job->settings.progress(job->settings.user, passes / (double)job->schedule.passes);
}

static void work(void *argument, int number) {
    runner *self = argument;
    bale_pass *pass = self->pass;
    bale_worker worker = {pass->job, pass->program, number, &self->stop, .values = NULL};
    bale_status status = bale_worker_init(&worker);
    pthread_mutex_lock(&self->lock);
    note(self, &worker, status);
    for (int64_t task; (task = take_task(self)) >= 0;) {
        const int slot = pass->retire ? (int)(task % self->slots) : number;
        const int64_t finished = self->finished;
        pthread_mutex_unlock(&self->lock);
        if (number == 0)
            report(pass->job, finished, self->tasks);
        bale_tiles tiles;
        bale_task_tiles(&tiles, &pass->tiling, task);
        bale_tiles_box(&worker.task, &pass->tiling, tiles.first, tiles.end);
        status = pass->run(pass, &worker, &tiles, slot);
        pthread_mutex_lock(&self->lock);
        note(self, &worker, status);
        self->finished++;
        if (pass->retire) {
            self->ready[slot] = true;
            retire_ready_tasks(self, &worker);
        }
    }
    pthread_mutex_unlock(&self->lock);
    bale_worker_free(&worker);
}

static int useful_workers(const bale_pass *pass) {
    const bale_program *program = pass->program;
    const int64_t effort = bale_size_mul(bale_volume(program->shape.ndim, program->shape.length),
                                         program->instruction_count + 1);
    return pass->serial ? 1
                        : (int)bale_clamp(effort / WORK_PER_THREAD, 1, pass->job->settings.threads);
}

void bale_pass_size_tasks(bale_pass *pass, bale_axes axes, int64_t most, int64_t bytes) {
    const bale_program *program = pass->program;
    const int64_t size = bale_volume(program->shape.ndim, program->shape.length);
    const int64_t workers = useful_workers(pass);
    for (int i = 0; i < program->source_count; i++)
        bytes += program->sources[i].array->dtype->size;
    const int64_t room =
        bale_min(bale_budget_share(pass->job->settings.memory, BALE_SHARE_PASSES) / 2 / workers,
                 40 * BALE_MIB);
    const int64_t most_held = bytes ? room / bytes : INT64_MAX;
    bale_tiling_align(&pass->tiling, program, axes,
                      bale_min(most_held, bale_ceil_div(size, workers)), false);
    bale_tiling_fill(&pass->tiling, axes,
                     bale_min(bale_min(most_held, most), size / (8 * workers)));
}

/* Gives windows to the sources that want them, if that fits. Returns what a worker then needs. */
static int64_t plan_windows(const bale_pass *pass, int64_t room) {
    bale_program *program = pass->program;
    int64_t tile[BALE_MAX_DIMS], task[BALE_MAX_DIMS];
    bale_tile_extents(tile, &pass->tiling, 0);
    bale_task_extents(task, &pass->tiling, 0);
    int64_t bytes = bale_worker_scratch(program, tile, task);
    for (int i = 0; i < program->source_count; i++) {
        bale_source *source = &program->sources[i];
        if (!bale_tiling_wants_window(&pass->tiling, source))
            continue;
        int64_t more = -bale_feed_scratch(source, program->shape.ndim, tile, task);
        source->windowed = true;
        more += bale_feed_scratch(source, program->shape.ndim, tile, task);
        source->windowed = bytes + more <= room;
        bytes += source->windowed ? more : 0;
    }
    return bytes;
}

static bale_status run_tasks(bale_pass *pass, int64_t tasks, int workers) {
    const bale_job *job = pass->job;
    runner self = {pass, tasks, pass->retire ? 2 * workers - 1 : workers, .stop = false};
    bool ready[2 * BALE_MAX_THREADS];
    self.ready = memset(ready, 0, (size_t)self.slots);
    BALE_TRY(pass->prepare(pass, workers, self.slots));
    pthread_mutex_init(&self.lock, NULL);
    pthread_cond_init(&self.slot_freed, NULL);
    bale_pool_run(job->context, workers, work, &self);
    pthread_cond_destroy(&self.slot_freed);
    pthread_mutex_destroy(&self.lock);
    /* A change from outside explains any other failure too. */
    BALE_TRY(bale_program_verify(pass->program, job->error));
    return self.status;
}

bale_status bale_pass_run(bale_pass *pass) {
    bale_job *job = pass->job;
    const int64_t tasks = bale_task_count(&pass->tiling, ~0U);
    int workers = (int)bale_min(useful_workers(pass), tasks);
    const int64_t spare_slot = pass->retire ? pass->slot_bytes : 0; /* all but one have one */
    const int64_t shared = pass->shared_bytes + bale_program_bytes(pass->program) - spare_slot;
    int64_t each = pass->worker_bytes + pass->slot_bytes + spare_slot;
    each += plan_windows(pass, bale_budget_share(job->settings.memory, BALE_SHARE_PASSES) - shared -
                                   each);

    BALE_TRY(bale_budget_start_pass(job->context, shared, each, &workers, job->error));
    bale_status status = run_tasks(pass, tasks, workers);
    pass->clean_up(pass);
    bale_budget_end_pass(job->context, shared + workers * each);
    return status;
}
