/* A parallel loop over tasks, with a reorder buffer for sinks whose results depend on order.
 *
 * Workers take tasks by number. In an ordered pass, task `i` leaves its outcome in slot `i %
 * slots`, and whoever completes the oldest task retires it and all that are ready after it. With
 * two workers there are three slots: while task 0 is slow, the other worker does tasks 1 and 2, and
 * then waits. When 0 ends, its worker retires 0, 1 and 2. So sums are merged and chunks appended in
 * one order on any number of threads, and nothing piles up.
 *
 * A pass that prunes may be over before another thread could wake. So its caller starts alone, and
 * asks for help once it has had to compute more than a small share of what it has gone through. */
#include "exec/pass.h"

#include "base/context.h"
#include "base/memory.h"

#include <time.h>

/* In elements: it asks at PATIENCE, and one more for each SMALL_SHARE, up to MOST_PATIENCE. */
enum { PATIENCE = 128 * 1024, SMALL_SHARE = 16, MOST_PATIENCE = 1024 * 1024 };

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
    for (int i = 0; i < pass->program.source_count; i++)
        BALE_TRY(bale_scan_expect(&worker->scans[i], &pass->program.sources[i], pass->job, &all,
                                  &worker->error));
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
    const int64_t items = bale_volume(tiling->ndim, all.count);
    const bale_posting *posting = pass->job->posting;
    if (posting && posting->patience < MOST_PATIENCE)
        bale_job_spend(pass->job, -items / SMALL_SHARE);
    if (!pass->paces && !pass->minor && pass->job->effort)
        atomic_fetch_add(&pass->job->done, items);
    return BALE_OK;
}

static void work(void *argument, int number) {
    runner *self = argument;
    bale_pass *pass = self->pass;
    bale_worker worker = {pass->job, &pass->program, number, .values = NULL};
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

/* One task that is not retired needs none of the above. */
static bale_status run_only_task(bale_pass *pass) {
    bale_worker worker = {pass->job, &pass->program, .values = NULL};
    bale_status status = bale_worker_init(&worker);
    if (status == BALE_OK)
        status = run_task(pass, &worker, 0, 0);
    if (status != BALE_OK && pass->job->error)
        *pass->job->error = worker.error;
    bale_worker_free(&worker);
    return status;
}

/* Even the summaries of a source on a server are worth many requests at once. */
static bool starts_alone(const bale_pass *pass) {
    const bale_program *program = pass->prunes_input ? &pass->inputs->program : &pass->program;
    return program->prunes && !bale_program_is_remote(program);
}

static bale_status run_tasks(bale_pass *pass, int64_t tasks, int workers) {
    bale_job *job = pass->job;
    runner self = {pass, tasks, pass->ordered ? 2 * workers - 1 : workers, .taken = 0};
    bool ready[2 * BALE_MAX_THREADS];
    self.ready = memset(ready, 0, (size_t)self.slots);
    BALE_TRY(pass->type->prepare(pass, workers, self.slots));
    if (tasks == 1 && !pass->ordered) {
        self.status = run_only_task(pass);
    } else {
        pthread_mutex_init(&self.lock, NULL);
        pthread_cond_init(&self.moved, NULL);
        bale_posting posting = {work, &self, workers - 1, starts_alone(pass) ? PATIENCE : 0};
        job->posting = &posting;
        bale_pool_run(job->context, &posting);
        job->posting = NULL;
        pthread_cond_destroy(&self.moved);
        pthread_mutex_destroy(&self.lock);
    }
    /* A change from outside explains any other failure too. */
    BALE_TRY(bale_program_verify(&pass->program, job->error));
    return self.status;
}

bale_status bale_pass_run(bale_pass *pass) {
    bale_job *job = pass->job;
    const int64_t tasks = bale_task_count(&pass->tiling, ~0U);
    bale_reservation memory = pass->memory;
    memory.workers = (int)bale_min(memory.workers, tasks);
    memory.credit = job->spare;
    BALE_TRY(bale_budget_start_pass(job->context, &memory, job->error));
    const bale_status status = pass->type->end(pass, run_tasks(pass, tasks, memory.workers));
    bale_budget_end_pass(job->context, memory.taken);
    return status;
}

void bale_pass_free(bale_pass *pass) {
    for (bale_pass *then; pass; pass = then) {
        then = pass->then;
        if (pass->type->destroy)
            pass->type->destroy(pass);
        bale_program_free(&pass->program);
        bale_free(pass);
    }
}
