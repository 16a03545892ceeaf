#include "exec/rehearsal.h"

#include "base/budget.h"
#include "base/error.h"
#include "base/util.h"
#include "exec/intermediate.h"

enum { SUMMARY_ROOM = 200 };

static double megabytes(int64_t bytes) { return (double)bytes / 1e6; }

static void flush_line(bale_rehearsal *self) {
    bale_plan *plan = self->plan;
    char numbers[64] = "";
    if (!*self->line || self->cut)
        return;
    bale_text_append(numbers, sizeof numbers,
                     plan->passes > self->first ? "passes %lld-%lld" : "pass %lld",
                     (long long)self->first, (long long)plan->passes);
    self->cut =
        strlen(plan->text) + sizeof numbers + sizeof self->line + SUMMARY_ROOM > sizeof plan->text;
    bale_text_append(plan->text, sizeof plan->text, self->cut ? "...\n" : "%s: %s\n", numbers,
                     self->line);
}

/* Whether it only works on small results that are in memory, and so is no pass over the data. */
static bool is_afterwork(const bale_rehearsal *self, const bale_pass *pass) {
    const bale_program *program = pass->program;
    for (int i = 0; i < program->source_count; i++)
        if (!bale_is_intermediate(program->sources[i].array) ||
            !program->sources[i].traits.memory.data)
            return false;
    return program->instruction_count && 2 * bale_tiling_volume(&pass->tiling) <= self->largest;
}

void bale_rehearse_pass(bale_rehearsal *self, const bale_pass *pass, int workers, int64_t bytes) {
    const bale_box part = bale_tiling_part(&pass->tiling);
    bale_extents whole = {pass->tiling.ndim}, tile = whole;
    self->effort = bale_size_add(self->effort, bale_volume(whole.ndim, part.count));
    bale_plan *plan = self->plan;
    if (!plan)
        return;
    bytes += bale_max(bale_budget_held(pass->job->context) - self->held_before, 0);
    plan->peak_bytes = bale_max(plan->peak_bytes, bytes);
    if (is_afterwork(self, pass))
        return;
    self->largest = bale_max(self->largest, bale_volume(whole.ndim, part.count));
    memcpy(whole.length, part.count, sizeof whole.length);
    bale_tile_extents(tile.length, &pass->tiling, 0);
    char line[sizeof self->line] = "";
    bale_text_append(line, sizeof line, "%s %s in tiles of %s on %d thread%s, %.1f MB", pass->name,
                     bale_format_shape(&whole).text, bale_format_shape(&tile).text, workers,
                     workers > 1 ? "s" : "", megabytes(bytes));
    if (strcmp(line, self->line) != 0) {
        flush_line(self);
        memcpy(self->line, line, sizeof line);
        self->first = plan->passes + 1;
    }
    plan->passes++;
}

void bale_rehearsal_end(bale_rehearsal *self, const bale_job *job) {
    bale_plan *plan = self->plan;
    plan->spilled_bytes = bale_size_add(plan->spilled_bytes, job->spilled);
    flush_line(self);
    bale_text_append(plan->text, sizeof plan->text,
                     "%lld pass%s; peak memory %.1f MB of a budget of %.1f MB",
                     (long long)plan->passes, plan->passes == 1 ? "" : "es",
                     megabytes(plan->peak_bytes), megabytes(job->settings.memory));
    if (plan->spilled_bytes)
        bale_text_append(plan->text, sizeof plan->text, "; %.1f MB go through temporary files",
                         megabytes(plan->spilled_bytes));
}
