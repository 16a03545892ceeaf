#include "plan/explain.h"

#include "array/kept.h"
#include "base/util.h"
#include "exec/intermediate.h"
#include "exec/sinks.h"
#include "plan/fit.h"
#include "plan/pass.h"
#include "plan/relayout.h"
#include "plan/rewrite/pruning.h"

#include <math.h>

enum { SUMMARY_ROOM = 320, MOST_NAMED = 4 };

/* What any call takes: handles, paths, and the headers of its files. */
#define CALL_BYTES (64 * BALE_KIB)

/* What a worker takes besides its buffers: their headers, and the state of its readers. */
#define WORKER_BYTES (32 * BALE_KIB)

#define SAY(text, ...) bale_text_append(text, sizeof text, __VA_ARGS__)

typedef struct paragraph {
    char text[sizeof((bale_explanation *)NULL)->last];
} paragraph;

/* The bytes that a pass decodes of the first few arrays, and of all others. */
typedef struct reads {
    const bale_array *arrays[MOST_NAMED];
    double bytes[MOST_NAMED + 1];
    int count;
} reads;

static double megabytes(int64_t bytes) { return (double)bytes / 1e6; }

typedef struct size_text {
    char text[32];
} size_text;

static size_text size_of(int64_t bytes) {
    size_text out = {""};
    if (bytes < 1000)
        SAY(out.text, "%lld bytes", (long long)bytes);
    else if (bytes < 100000)
        SAY(out.text, "%.1f kB", (double)bytes / 1e3);
    else
        SAY(out.text, bytes < 10000000000 ? "%.1f MB" : "%.0f MB", megabytes(bytes));
    return out;
}

static void flush(bale_explanation *self) {
    bale_plan *plan = self->plan;
    char numbers[64] = "";
    if (!*self->last || self->cut)
        return;
    SAY(numbers, plan->passes > self->first ? "passes %lld-%lld" : "pass %lld",
        (long long)self->first, (long long)plan->passes);
    self->cut =
        strlen(plan->text) + sizeof numbers + strlen(self->last) + SUMMARY_ROOM > sizeof plan->text;
    SAY(plan->text, self->cut ? "...\n" : "%s: %s", numbers, self->last);
}

static double elements_of(const bale_source *source, const bale_program *program) {
    return (double)bale_volume_on(program->shape.ndim, program->part.count,
                                  bale_map_axes(&source->map));
}

/* A pipelined operator is no array to the user, so its inputs stand for it. */
static void count_reads(reads *found, const bale_program *program, double times) {
    for (int i = 0; i < program->source_count; i++) {
        const bale_source *source = &program->sources[i];
        const bale_pipelined *pipelined = bale_as_pipelined(source->array);
        const double own = times * fmax(source->waste, 1) * fmax(program->waste, 1);
        for (int j = 0; pipelined && j < pipelined->node->input_count; j++)
            count_reads(found, &pipelined->inputs[j].program, own);
        if (pipelined || source->overlap.back || strcmp(source->array->kind->name, "counter") == 0)
            continue;
        int at = 0;
        while (at < bale_min(found->count, MOST_NAMED) && found->arrays[at] != source->array)
            at++;
        if (at < MOST_NAMED)
            found->arrays[at] = source->array;
        found->count = (int)bale_max(found->count, at + 1);
        found->bytes[at] += own * elements_of(source, program) * source->array->dtype->size;
    }
}

static const char *file_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash && slash[1] ? slash + 1 : path;
}

static void say_read(paragraph *out, const bale_array *array, double bytes) {
    const bale_intermediate *stored = bale_as_intermediate(array);
    const int64_t size = stored ? stored->bytes : bale_array_size(array) * array->dtype->size;
    bale_info info = {0};
    if (array->kind->describe)
        array->kind->describe(&info, (bale_array *)array);
    const char *path = info.storage.path;
    const double times = bytes / (double)size;
    SAY(out->text, "  reads ");
    if (times < 0.95)
        SAY(out->text, "%s of ", size_of((int64_t)bytes).text);
    if (stored && stored->writer)
        SAY(out->text, "the result of pass %lld", (long long)stored->writer);
    else if (bale_as_kept(array))
        SAY(out->text, "a kept result");
    else if (path)
        SAY(out->text, "%.80s", file_name(path));
    else
        SAY(out->text, "%.20s %s", array->dtype->name, bale_format_shape(&array->shape).text);
    SAY(out->text, ", %s", size_of(size).text);
    if (times >= 1.05)
        SAY(out->text, times < 10 ? ", %.2g times" : ", %.0f times", times);
    SAY(out->text, times >= 0.95 && times < 1.05 ? ", once\n" : "\n");
}

static void say_reads(paragraph *out, const bale_pass *pass) {
    reads found = {{0}};
    count_reads(&found, &pass->program, 1);
    for (int i = 0; i < pass->input_count; i++)
        count_reads(&found, &pass->inputs[i].program, (double)bale_max(pass->rounds, 1));
    for (int i = 0; i < bale_min(found.count, MOST_NAMED); i++)
        say_read(out, found.arrays[i], found.bytes[i]);
    if (found.count > MOST_NAMED)
        SAY(out->text, "  reads %.1f MB of other arrays\n", found.bytes[MOST_NAMED] / 1e6);
    const bale_reduce_sink *sink =
        pass->type == &bale_reduce_sink_type ? (const bale_reduce_sink *)pass : NULL;
    if (bale_reads_only_summaries(pass))
        SAY(out->text, "  takes whole blocks from their statistics\n");
    else if (pass->program.prunes || (pass->input_count && pass->inputs->program.prunes))
        SAY(out->text, "  skips the blocks that their statistics settle\n");
    if (sink && sink->may_exit_early)
        SAY(out->text, "  ends as soon as the result is known\n");
}

static void say_files(paragraph *out, const bale_pass *pass) {
    const bale_shared_sink *shared =
        pass->type == &bale_shared_sink_type ? (const bale_shared_sink *)pass : NULL;
    for (int i = 0; shared && i < shared->count; i++)
        say_files(out, shared->members[i]);
    if (pass->output_path)
        SAY(out->text, "  writes %.40s\n", file_name(pass->output_path));
}

static bool is_for_lack_of_room(const bale_pass *pass) {
    const char *reason = pass->reason.text;
    return reason &&
           (strcmp(reason, BALE_CROSSES_BLOCKS) == 0 || strcmp(reason, BALE_TOO_LARGE) == 0);
}

/* Gives the bytes that it spills. The results of a pass with followers hold one slice at a time. */
static int64_t say_results(paragraph *out, const bale_pass *pass, int64_t number, int64_t repeats) {
    int64_t kept = 0, spilled = 0;
    for (int i = 0; i < pass->result_count; i++) {
        bale_intermediate *result = bale_as_intermediate(pass->results[i]);
        result->writer = number;
        *(result->spills ? &spilled : &kept) += result->bytes;
    }
    if (kept >= 50000)
        SAY(out->text, "  keeps %s in memory\n", size_of(kept).text);
    const double enough = ceil(megabytes(spilled + pass->held) * 16 / BALE_SHARE_INTERMEDIATES);
    if (spilled)
        SAY(out->text, "  spills %s to a temporary file", size_of(spilled).text);
    if (spilled && enough > megabytes(pass->job->settings.memory))
        SAY(out->text, "; a budget of %.0f MB would hold that%s", enough,
            is_for_lack_of_room(pass) ? ", and less may spare the copy" : "");
    if (spilled)
        SAY(out->text, "\n");
    if (pass->reason.text)
        SAY(out->text, "  because %s", pass->reason.text);
    if (pass->reason.text)
        SAY(out->text, pass->reason.times >= 1.5 ? " %.0f times\n" : "\n", pass->reason.times);
    return bale_size_mul(spilled, pass->then ? repeats : 1);
}

/* Whether it only works on small results that are in memory, and so is no pass over the data. */
static bool is_afterwork(const bale_explanation *self, const bale_pass *pass) {
    const bale_program *program = &pass->program;
    for (int i = 0; i < program->source_count; i++)
        if (!bale_as_intermediate(program->sources[i].array) ||
            !program->sources[i].traits.memory.data)
            return false;
    return program->instruction_count && 2 * program->elements <= self->largest;
}

/* The most that a small read of the source leaves in the context's cache: the blocks that it meets.
 */
static double cached_bytes(const bale_source *source, const bale_program *program) {
    if (!source->small || !source->traits.chunked || source->traits.grain)
        return 0;
    double bytes = source->array->dtype->size, blocks = 1;
    for (int axis = 0; axis < source->map.ndim; axis++) {
        const struct bale_map_axis of = source->map.of[axis];
        const int64_t unit = source->traits.unit[axis];
        const int64_t reach =
            of.axis == BALE_FIXED ? 0 : (program->part.count[of.axis] - 1) * bale_abs(of.step);
        blocks *= (double)(bale_ceil_div(reach, unit) + 1);
        bytes *= (double)unit;
    }
    return blocks * (bytes + 1024);
}

static double caching_of(const bale_program *program) {
    double bytes = 0;
    for (int i = 0; i < program->source_count + program->item_count; i++) {
        const bale_source *source = i < program->source_count
                                        ? &program->sources[i]
                                        : &program->items[i - program->source_count];
        const bale_pipelined *pipelined = bale_as_pipelined(source->array);
        for (int j = 0; pipelined && j < pipelined->node->input_count; j++)
            bytes += caching_of(&pipelined->inputs[j].program);
        bytes += pipelined ? 0 : cached_bytes(source, program);
    }
    return bytes;
}

/* Operands of one element are read before a pass starts, one at a time. */
static int64_t opening_of(const bale_program *program) {
    int64_t bytes = 0;
    for (int i = 0; i < program->item_count; i++)
        bytes = bale_max(bytes, program->items[i].traits.scratch);
    return bytes;
}

/* All that is allocated while the pass runs. */
static int64_t peak_of(bale_explanation *self, const bale_pass *pass) {
    const bale_job *job = pass->job;
    self->cached += caching_of(&pass->program);
    const int64_t each = pass->memory.each + bale_pass_spill_bytes(pass) + WORKER_BYTES;
    int64_t opening = opening_of(&pass->program);
    for (int i = 0; i < pass->input_count; i++) {
        self->cached += caching_of(&pass->inputs[i].program);
        opening = bale_max(opening, opening_of(&pass->inputs[i].program));
    }
    const bale_reservation *memory = &pass->memory;
    return bale_max(opening, memory->shared + memory->workers * each) + pass->held +
           bale_plan_bytes(job) + CALL_BYTES +
           (int64_t)fmin(self->cached,
                         (double)bale_budget_share(job->settings.memory, BALE_SHARE_CACHE));
}

static void explain_pass(bale_explanation *self, const bale_pass *pass, int64_t repeats) {
    bale_plan *plan = self->plan;
    const bale_reservation *memory = &pass->memory;
    const int64_t bytes = peak_of(self, pass);
    plan->peak_bytes = bale_max(plan->peak_bytes, bytes);
    if (pass->minor || is_afterwork(self, pass))
        return;
    self->largest = bale_max(self->largest, pass->program.elements);
    bale_extents whole = {pass->tiling.ndim}, tile = whole;
    memcpy(whole.length, pass->program.part.count, sizeof whole.length);
    bale_tile_extents(tile.length, &pass->tiling, 0);
    paragraph out = {""};
    SAY(out.text, "%s %s", pass->name, bale_format_shape(&whole).text);
    if (repeats > 1)
        SAY(out.text, " for each of %lld slices,", (long long)repeats);
    SAY(out.text, " in tiles of %s on %d thread%s, %.1f MB\n", bale_format_shape(&tile).text,
        memory->workers, memory->workers > 1 ? "s" : "", megabytes(bytes));
    say_reads(&out, pass);
    say_files(&out, pass);
    const int64_t rounds = bale_max(pass->rounds, 1);
    plan->spilled_bytes =
        bale_size_add(plan->spilled_bytes, say_results(&out, pass, plan->passes + rounds, repeats));
    if (strcmp(out.text, self->last) != 0) {
        flush(self);
        memcpy(self->last, out.text, sizeof self->last);
        self->first = plan->passes + 1;
    }
    plan->passes += rounds;
    self->elements = bale_size_add(
        self->elements,
        bale_size_mul(bale_size_mul(bale_volume(whole.ndim, whole.length), rounds), repeats));
}

void bale_explain_plan(bale_explanation *self, const bale_job *job) {
    const bale_physical_plan *plan = &job->planner->plan;
    for (int64_t at = 0; at < plan->count; at++) {
        const bale_pass *first =
            plan->operators[at].action == BALE_PASS ? plan->operators[at].pass : NULL;
        for (const bale_pass *pass = first; pass; pass = pass->then)
            explain_pass(self, pass, bale_max(first->repeats, 1));
    }
}

/* A call's later arrays have the larger tally. */
void bale_explain_barriers(bale_explanation *self, const bale_schedule *schedule) {
    for (const bale_step *step = schedule->steps; step < schedule->steps + schedule->count;
         step++) {
        const bale_tally own = step->node->tally;
        bale_tally *seen = &self->calls[own.call % BALE_COUNT(self->calls)];
        if (own.call && seen->call != own.call)
            *seen = (bale_tally){own.call};
        if (!own.call || own.passes <= seen->passes)
            continue;
        self->done.passes += own.passes - seen->passes;
        self->done.elements = bale_size_add(self->done.elements, own.elements - seen->elements);
        *seen = own;
    }
}

void bale_explanation_end(bale_explanation *self, int64_t budget) {
    bale_plan *plan = self->plan;
    flush(self);
    plan->peak_bytes = bale_max(plan->peak_bytes, CALL_BYTES);
    if (self->done.passes)
        SAY(plan->text,
            "done already, since a shape or an error depends on values: %d pass%s over %lld "
            "elements\n",
            self->done.passes, self->done.passes == 1 ? "" : "es", (long long)self->done.elements);
    SAY(plan->text, "%lld pass%s; peak memory %.1f MB of a budget of %.1f MB",
        (long long)plan->passes, plan->passes == 1 ? "" : "es", megabytes(plan->peak_bytes),
        megabytes(budget));
    if (plan->spilled_bytes)
        SAY(plan->text, "; %.1f MB go through temporary files", megabytes(plan->spilled_bytes));
}
