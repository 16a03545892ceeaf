/* A change to one small box is written straight into the file, as a patch. The elements that it
 * replaces stay in memory while an earlier version lives, in a chain from older to newer:
 *
 *     v0 is taken; x[:, 1] = 7; v1 is taken; x[:, 2] = 7       v0 -> column 1 -> column 2 <- v1
 *
 * A version reads the file, and undoes its chain from the newest end. A chain belongs to one of the
 * commits that history.c counts, whose log holds a chunk as it was after the last patch. */
#include "array/pieces.h"
#include "base/budget.h"
#include "base/memory.h"
#include "format/npy/in_place.h"

/* A read may look at each. */
enum { LONGEST_CHAIN = 1024 };

struct bale_npy_patch {
    int64_t references, held, number;
    bale_npy_patch *older, *newer; /* it holds a reference to the second */
    bale_box box;
    _Alignas(16) uint8_t replaced[];
};

void bale_npy_patch_release(bale_npy_patch *patch, bale_npy_file *shared) {
    while (patch && --patch->references == 0) {
        bale_npy_patch *newer = patch->newer;
        if (newer)
            newer->older = NULL;
        if (shared->last_patch == patch)
            shared->last_patch = NULL;
        bale_budget_drop(shared->file->context, patch->held);
        bale_free(patch);
        patch = newer;
    }
}

static bale_span span_of(const void *data, const bale_box *box, const bale_npy_file *shared) {
    return bale_dense_span((void *)data, shared->header.shape.ndim, box->count,
                           shared->header.dtype->size);
}

static void undo_patch(uint8_t *image, const bale_npy_patch *patch, const bale_region *chunk,
                       const bale_npy_file *shared) {
    const int ndim = shared->header.shape.ndim;
    bale_span replaced = span_of(patch->replaced, &patch->box, shared);
    bale_region common = *chunk;
    for (int axis = 0; axis < ndim; axis++) {
        const int64_t start = patch->box.start[axis];
        common.start[axis] = bale_max(start, chunk->start[axis]);
        common.count[axis] =
            bale_min(start + patch->box.count[axis], chunk->start[axis] + chunk->count[axis]) -
            common.start[axis];
        if (common.count[axis] <= 0)
            return;
        replaced.data += (common.start[axis] - start) * replaced.strides[axis];
    }
    bale_pieces piece;
    bale_npy_part part;
    bale_pieces_first(&piece, ndim, &common, shared->layout.chunk);
    bale_npy_part_of(&part, shared, &piece);
    bale_npy_copy_part(image, &part, &replaced, true, shared);
}

void bale_npy_undo_patches(uint8_t *image, const bale_npy_version *version, int64_t chunk) {
    const bale_npy_patch *patch = version->patch;
    if (!patch)
        return;
    bale_region box;
    bale_npy_locate(&box, &(int64_t){0}, version->shared, chunk);
    while (patch->newer)
        patch = patch->newer;
    for (; patch != version->patch->older; patch = patch->older)
        undo_patch(image, patch, &box, version->shared);
}

/* Gives the patch to the versions of this commit, directly or through their chain. */
static void link_patch(bale_npy_patch *patch, bale_npy_file *shared) {
    if ((patch->older = shared->last_patch)) {
        patch->older->newer = patch;
        patch->number = patch->older->number + 1;
        patch->references++;
    }
    shared->last_patch = patch;
    for (bale_npy_version *each = shared->newest;
         each && each->commit == shared->commits && !each->patch; each = each->older) {
        each->patch = patch;
        patch->references++;
    }
}

/* Keeps what the box is about to replace: for the versions of earlier commits, and in the patch, if
 * there is one. */
static bale_status save_box(bale_npy_patch *patch, const bale_region *region, uint8_t *image,
                            bale_npy_file *shared, bale_error *error) {
    const int64_t earlier = bale_npy_newest_before(shared);
    bale_pieces pieces;
    bale_pieces_first(&pieces, shared->header.shape.ndim, region, shared->layout.chunk);
    do {
        bale_npy_part part;
        bale_npy_part_of(&part, shared, &pieces);
        BALE_TRY(bale_npy_save_for_earlier(shared, earlier, part.chunk, image, error));
        if (!patch)
            continue;
        const bale_span all = span_of(patch->replaced, &patch->box, shared),
                        replaced = bale_pieces_span(&pieces, &all);
        BALE_TRY(bale_npy_transfer(image, &part, shared->file, part.offset, false, error));
        bale_npy_copy_part(image, &part, &replaced, false, shared);
    } while (bale_pieces_next(&pieces));
    return BALE_OK;
}

static bale_status write_box(const bale_span *values, const bale_region *region, uint8_t *image,
                             bale_npy_file *shared, bale_error *error) {
    bale_pieces pieces;
    bale_pieces_first(&pieces, shared->header.shape.ndim, region, shared->layout.chunk);
    do {
        bale_npy_part part;
        bale_npy_part_of(&part, shared, &pieces);
        const bale_span own = bale_pieces_span(&pieces, values);
        if (part.has_gaps)
            BALE_TRY(bale_npy_transfer(image, &part, shared->file, part.offset, false, error));
        bale_npy_copy_part(image, &part, &own, true, shared);
        BALE_TRY(bale_npy_transfer(image, &part, shared->file, part.offset, true, error));
    } while (bale_pieces_next(&pieces));
    return BALE_OK;
}

/* Null if the chain is long enough, or there is no room. It has one reference. */
static bale_npy_patch *new_patch(const bale_box *box, const bale_npy_file *shared) {
    bale_context *context = shared->file->context;
    const int64_t bytes =
        (int64_t)sizeof(bale_npy_patch) +
        bale_volume(shared->header.shape.ndim, box->count) * shared->header.dtype->size;
    if ((shared->last_patch && shared->last_patch->number + 1 >= LONGEST_CHAIN) ||
        !bale_budget_hold(context, bytes))
        return NULL;
    bale_npy_patch *patch = bale_allocate(context, bytes, NULL);
    if (patch)
        *patch = (bale_npy_patch){1, bytes, .box = *box};
    else
        bale_budget_drop(context, bytes);
    return patch;
}

/* Without a patch it begins a new commit, so that all living versions get chunks in the log. */
bale_status bale_npy_write_patch(const bale_npy_version *base, const bale_box *box,
                                 const void *values, uint8_t *image, bale_error *error) {
    bale_npy_file *shared = base->shared;
    const bale_region region = bale_box_region(shared->header.shape.ndim, box);
    bale_npy_patch *patch = new_patch(box, shared);
    if (!patch)
        bale_npy_count_commit(shared);
    const bale_status status = save_box(patch, &region, image, shared, error);
    if (patch && status == BALE_OK)
        link_patch(patch, shared);
    bale_npy_patch_release(patch, shared);
    BALE_TRY(status);
    const bale_span all = span_of(values, box, shared);
    return bale_npy_note_written(shared, write_box(&all, &region, image, shared, error), error);
}
