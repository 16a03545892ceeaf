/* One pass on all threads marks the chunks that cannot be read. Then the calling thread reads only
 * those again, to tell which of their blocks are lost. */
#include "ops/check.h"

#include "array/chunked.h"
#include "array/constant.h"
#include "base/memory.h"
#include "ops/barrier.h"
#include "plan/blocking.h"

/* A node of one element, whose computing is the check of its input. */
typedef struct check {
    bale_array array;
    bale_check_report *report;
} check;

/* A worker's scratch has one block. What they share has a bit for each chunk. */
typedef struct checker {
    bale_blocking blocking;
    const bale_array *array;
    bale_check_report *report;
    bale_reader **readers; /* of each worker */
} checker;

static void report(const checker *self, int64_t chunk, const bale_region *box,
                   const bale_error *cause) {
    bale_damage damage = {chunk, .cause = cause->message, .ndim = self->array->layout->ndim};
    memcpy(damage.start, box->start, (size_t)self->array->layout->ndim * sizeof(int64_t));
    memcpy(damage.count, box->count, (size_t)self->array->layout->ndim * sizeof(int64_t));
    if (self->report->found)
        self->report->found(self->report->user, &damage);
}

/* Of the blocks of a chunk that hold elements. */
typedef struct tally {
    int64_t blocks, damaged;
    bale_error first;
} tally;

static bale_status read_blocks(tally *found, checker *self, int worker, int64_t number,
                               bool reporting, bale_error *error) {
    const bale_array *array = self->array;
    const bale_layout *layout = array->layout;
    const bale_job *job = self->blocking.pass.job;
    bale_reader **reader = &self->readers[worker];
    bale_span target = {.data = self->blocking.locals[worker].scratch};
    int64_t chunk[BALE_MAX_DIMS], block[BALE_MAX_DIMS] = {0};
    bale_error cause;
    BALE_TRY(*reader ? BALE_OK : array->kind->open(reader, array, job->kernels, error));
    bale_c_strides(target.strides, layout->ndim, layout->block, array->dtype->size);
    bale_unravel(chunk, layout->ndim, number, layout->chunk_grid);
    found->blocks = found->damaged = 0;
    do {
        bale_region box;
        if (!bale_layout_box(&box, layout, &array->shape, chunk, block))
            continue;
        BALE_TRY(bale_job_check(job, error));
        const bale_status status = (*reader)->read(*reader, &box, &target, &cause);
        if (status != BALE_OK && status != BALE_ERROR_CORRUPT) {
            if (error)
                *error = cause;
            return status;
        }
        found->blocks++;
        if (status != BALE_OK && found->damaged++ == 0)
            found->first = cause;
        if (status != BALE_OK && reporting)
            report(self, number, &box, &cause);
    } while (bale_next_index(layout->ndim, block, bale_origin, layout->block_grid));
    return BALE_OK;
}

static bale_status mark_chunk(bale_blocking *blocking, bale_worker_state *local,
                              const bale_box *box) {
    checker *self = (checker *)blocking;
    const bale_layout *layout = self->array->layout;
    int64_t chunk[BALE_MAX_DIMS];
    tally found;
    for (int axis = 0; axis < layout->ndim; axis++)
        chunk[axis] = box->start[axis] / layout->chunk[axis];
    const int64_t number = bale_flat_index(layout->ndim, chunk, layout->chunk_grid);
    BALE_TRY(
        read_blocks(&found, self, (int)(local - blocking->locals), number, false, local->error));
    if (found.damaged)
        atomic_fetch_or((atomic_uchar *)blocking->shared + number / 8, (uint8_t)(1 << number % 8));
    return BALE_OK;
}

/* A chunk that is lost whole is reported once. */
static bale_status report_chunk(checker *self, int64_t number, bale_error *error) {
    const bale_layout *layout = self->array->layout;
    tally found;
    BALE_TRY(read_blocks(&found, self, 0, number, false, error));
    if (found.damaged && self->report->damaged_chunks++ == 0)
        self->report->first = found.first;
    if (found.damaged < found.blocks)
        return found.damaged ? read_blocks(&found, self, 0, number, true, error) : BALE_OK;
    int64_t chunk[BALE_MAX_DIMS];
    bale_region box;
    bale_unravel(chunk, layout->ndim, number, layout->chunk_grid);
    bale_layout_box(&box, layout, &self->array->shape, chunk, NULL);
    report(self, number, &box, &found.first);
    return BALE_OK;
}

static bale_status report_marked(bale_blocking *blocking) {
    checker *self = (checker *)blocking;
    for (int64_t number = 0; number < self->array->layout->chunk_count; number++)
        if (blocking->shared[number / 8] >> number % 8 & 1)
            BALE_TRY(report_chunk(self, number, blocking->pass.job->error));
    return BALE_OK;
}

static bale_status run(bale_blocking *blocking) {
    checker *self = (checker *)blocking;
    bale_reader *readers[BALE_MAX_THREADS] = {NULL};
    self->readers = readers;
    const bale_status status = bale_pass_run(&blocking->pass);
    self->readers = NULL;
    for (int i = 0; i < BALE_MAX_THREADS; i++) {
        if (!readers[i])
            continue;
        if (self->report->has_checksums && ((bale_block_reader *)readers[i])->met_unchecked)
            self->report->met_unchecked = true;
        readers[i]->close(readers[i]);
    }
    return status;
}

static bale_status plan(bale_array **result, bale_job *job, bale_array *node,
                        const bale_box *needed) {
    (void)needed;
    const bale_array *array = node->inputs[0];
    const bale_layout *layout = array->layout;
    const bale_box whole = bale_whole_box(&array->shape);
    bale_traits traits;
    bale_array_traits(&traits, array);
    checker self = {{{.job = job, .name = "check", .weight = 2},
                     .shared_bytes = bale_ceil_div(layout->chunk_count, 8),
                     .scratch_bytes = layout->block_items * array->dtype->size,
                     .foreign_bytes = traits.scratch,
                     .visit = mark_chunk,
                     .finish = report_marked,
                     .run = run},
                    array,
                    ((check *)node)->report};
    BALE_TRY(bale_plan_blocking(&self.blocking, sizeof self, layout->ndim, &whole, layout->chunk));
    return bale_constant_new(result, job->context, node->dtype, &node->shape, bale_zero_item(),
                             job->error);
}

static const bale_kind check_kind = {"lazy", .operation = &(const bale_operation){NULL, plan}};

bale_status bale_check_chunks(bale_check_report *report, bale_array *array, bale_error *error) {
    if (bale_array_size(array) == 0)
        return BALE_OK;
    bale_builder in = {array->context, .error = error};
    check *node =
        bale_build_node(&in, &check_kind, sizeof *node, BALE_UINT8, &(bale_extents){0}, &array, 1);
    if (node) {
        node->report = report;
        bale_build_read(&in, &(uint8_t){0}, &node->array);
    }
    return bale_build_finish(NULL, &in, NULL);
}
