#include "plan/overlap.h"

#include "base/util.h"

/* False unless both take the same elements of one array, but for a short shift. */
static bool find_shift(int8_t *shift, const bale_source *owner, const bale_source *other) {
    if (other->array != owner->array)
        return false;
    for (int axis = 0; axis < owner->map.ndim; axis++) {
        const struct bale_map_axis own = owner->map.of[axis], theirs = other->map.of[axis];
        const int64_t apart = theirs.start - own.start;
        if (own.axis != theirs.axis || (own.axis == BALE_FIXED && apart))
            return false;
        if (own.axis == BALE_FIXED)
            continue;
        if (own.step != theirs.step || apart % own.step || bale_abs(apart / own.step) > INT8_MAX)
            return false;
        shift[own.axis] = (int8_t)(apart / own.step);
    }
    return true;
}

/* The size of a window, in boxes. */
static double relative_size(const bale_overlap *overlap, int ndim, const int64_t *extents) {
    double size = 1;
    for (int axis = 0; axis < ndim; axis++)
        size *= 1 + (overlap->before[axis] + overlap->after[axis]) / (double)extents[axis];
    return size;
}

void bale_overlap_gather(bale_program *program, int owner, const int64_t *extents) {
    const int ndim = program->shape.ndim;
    bale_source *first = &program->sources[owner];
    first->overlap = (bale_overlap){0};
    for (int back = 1; !first->traits.memory.data && owner + back < program->source_count; back++) {
        bale_source *other = first + back;
        if (other->overlap.back == back)
            other->overlap = (bale_overlap){0};
        bale_overlap member = {back}, wider = {.shared = true};
        if (other->overlap.back || !find_shift(member.shift, first, other))
            continue;
        for (int axis = 0; axis < ndim; axis++) {
            wider.before[axis] = (int8_t)bale_max(first->overlap.before[axis], -member.shift[axis]);
            wider.after[axis] = (int8_t)bale_max(first->overlap.after[axis], member.shift[axis]);
        }
        if (relative_size(&wider, ndim, extents) >
            relative_size(&first->overlap, ndim, extents) + 0.6)
            continue;
        first->overlap = wider;
        other->overlap = member;
    }
}
