/* The index of an array whose shape changes. Where chunks keep their slots, only the entries of
 * those that go are touched. Otherwise the index is built anew. Tables and blocks never move.
 *
 * Appending along the second axis to a grid of 2 x 3 chunks renumbers them over a grid of 2 x 6, so
 * the next two appends need not:
 *
 *     0 1 2        0 1 2 3 .  .
 *     3 4 5        6 7 8 9 .  .
 */
#include "format/bale/version.h"

/* Returns whether the chunks keep their slots. */
static bool choose_grid(int64_t *grid, const bale_remap *remap, bool empty) {
    const bale_layout *to = remap->to;
    bool stay = !remap->shift && !empty;
    int64_t slots = 1;
    for (int axis = 0; axis < to->ndim; axis++) {
        const int64_t needed = to->chunk_grid[axis];
        const bool outgrown = axis && needed > grid[axis];
        if (!axis || empty)
            grid[axis] = needed;
        else if (outgrown)
            grid[axis] = bale_max(needed, bale_size_mul(grid[axis], 2));
        stay &= !outgrown;
        slots = bale_size_mul(slots, grid[axis]);
    }
    if (slots <= BALE_MAX_SLOTS)
        return stay;
    memcpy(grid, to->chunk_grid, sizeof to->chunk_grid);
    return false;
}

/* The new slot of the chunk in an old one; -1 if it goes. */
static int64_t new_slot(const bale_stored_chunks *next, const bale_stored_chunks *old,
                        const bale_remap *remap, int64_t slot) {
    const int ndim = remap->to->ndim;
    int64_t index[BALE_MAX_DIMS];
    bale_unravel(index, ndim, slot, old->grid);
    if (remap->shift && index[remap->axis] >= remap->position &&
        (index[remap->axis] += remap->shift) < remap->position)
        return -1;
    for (int axis = 0; axis < ndim; axis++)
        if (index[axis] >= remap->to->chunk_grid[axis])
            return -1;
    return bale_flat_index(ndim, index, next->grid);
}

/* The first slot whose chunk may go, if none moves. */
static int64_t first_to_go(const bale_stored_chunks *old, const bale_remap *remap, int64_t slots) {
    for (int axis = 1; axis < remap->to->ndim; axis++)
        if (remap->to->chunk_grid[axis] < remap->from->chunk_grid[axis])
            return 0;
    return bale_min(slots, old->index.slots);
}

static bale_status carry_over(bale_stored_chunks *next, const bale_stored_chunks *old,
                              const bale_remap *remap, bale_index_path *path, bale_error *error) {
    const bool empty = bale_index_is_empty(&old->index);
    const bool stay = choose_grid(next->grid, remap, empty);
    const int64_t slots = bale_volume(remap->to->ndim, next->grid);
    if (!stay) {
        bale_index_release(&next->index);
        next->index = (bale_chunk_index){slots};
    }
    for (int64_t slot = stay ? first_to_go(old, remap, slots) : 0;
         !empty && slot < old->index.slots; slot = (slot | (BALE_FANOUT - 1)) + 1) {
        bale_index_run run;
        BALE_TRY(bale_index_find(&run, path, &old->index, old->file, slot, error));
        for (int64_t i = 0; i < bale_min(run.count, old->index.slots - slot); i++) {
            const int64_t to = run.tables[i].size ? new_slot(next, old, remap, slot + i) : -1;
            bale_index_entry entry = {run.tables[i]};
            if (run.extents)
                memcpy(entry.extents, run.extents[i], sizeof entry.extents);
            if (!stay && to >= 0)
                BALE_TRY(bale_index_set(&next->index, old->file, to, entry, error));
            if (stay && to < 0 && entry.table.size)
                BALE_TRY(bale_index_set(&next->index, old->file, slot + i, (bale_index_entry){0},
                                        error));
        }
    }
    return bale_index_resize(&next->index, old->file, slots, error);
}

bale_status bale_indexed_remap(bale_stored_chunks *next, const bale_indexed *old,
                               const bale_remap *remap, bale_error *error) {
    bale_index_path path = {0};
    const bale_status status = carry_over(next, &old->chunks, remap, &path, error);
    bale_index_path_free(&path);
    return BALE_EXPLAIN(status, error, "read %s", next->file->path);
}
