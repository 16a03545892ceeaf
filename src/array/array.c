#include "array/array.h"

#include "base/context.h"
#include "base/memory.h"

void *bale_array_new(bale_context *context, const bale_kind *kind, size_t size,
                     const bale_dtype *dtype, const bale_extents *shape, bale_error *error) {
    bale_array *array = bale_allocate_zeroed(context, (int64_t)size, error);
    if (array) {
        array->references = 1;
        array->context = bale_context_retain(context);
        array->kind = kind;
        array->dtype = dtype;
        array->shape = *shape;
    }
    return array;
}

void bale_array_set_inputs(bale_array *array, bale_array **inputs, int count) {
    array->inputs = inputs;
    array->input_count = count;
    for (int i = 0; i < count; i++) {
        array->depth = bale_max(array->depth, bale_retain(inputs[i])->depth + 1);
        const float own = (float)bale_array_bytes(inputs[i]),
                    widest = bale_is_stored(inputs[i]) || own > inputs[i]->widest
                                 ? own
                                 : inputs[i]->widest;
        array->widest = widest > array->widest ? widest : array->widest;
        array->borrowed |= inputs[i]->borrowed;
        array->live |= inputs[i]->live;
        if (inputs[i]->history.weighed > array->history.weighed)
            array->history.weighed = inputs[i]->history.weighed;
    }
}

bale_array *bale_retain(bale_array *array) {
    atomic_fetch_add_explicit(&array->references, 1, memory_order_relaxed);
    return array;
}

bool bale_retain_if_alive(bale_array *array) {
    long count = array->references;
    while (count && !atomic_compare_exchange_weak(&array->references, &count, count + 1))
        continue;
    return count;
}

static void drop(bale_array *array, bale_array **dead) {
    if (array && atomic_fetch_sub(&array->references, 1) == 1) {
        array->next_listed = *dead;
        *dead = array;
    }
}

/* A list instead of recursion: a chain of operations can be longer than any stack. */
void bale_release(bale_array *array) {
    bale_array *dead = NULL;
    drop(array, &dead);
    while ((array = dead)) {
        dead = array->next_listed;
        if (array->kind->destroy)
            array->kind->destroy(array);
        for (int i = 0; i < array->input_count; i++)
            drop(array->inputs[i], &dead);
        drop(array->history.result, &dead);
        bale_context *context = array->context;
        bale_free(array);
        bale_context_release(context);
    }
}

/* Whoever marks an array first has its link to itself, since the caller keeps it from dying. */
static void enlist(bale_array *array, bale_array **list) {
    if (array && !atomic_exchange(&array->noted, true)) {
        array->next_listed = *list;
        *list = array;
    }
}

void bale_array_keep(bale_array *array) {
    bale_array *list = NULL;
    enlist(array, &list);
    while ((array = list)) {
        list = array->next_listed;
        if (array->kind->keep)
            array->kind->keep(array);
        for (int i = 0; i < array->input_count; i++)
            enlist(array->inputs[i], &list);
    }
}

bale_status bale_array_snapshot_at(bale_array **snapshot, bale_array *array, bale_moment *moment,
                                   bale_error *error) {
    if (array->kind->snapshot)
        return array->kind->snapshot(snapshot, array, moment, error);
    *snapshot = bale_retain(array);
    return BALE_OK;
}

static bool is_padded(const bale_array *array, const bale_info *info) {
    const bale_extents *chunks = &info->storage.chunks, *blocks = &info->storage.blocks;
    for (int axis = 0; axis < bale_min(chunks->ndim, blocks->ndim); axis++)
        if (array->shape.length[axis] % chunks->length[axis] ||
            chunks->length[axis] % blocks->length[axis])
            return true;
    return false;
}

void bale_describe(bale_info *info, bale_array *array) {
    *info = (bale_info){.kind = array->kind->name,
                        .scale_axis = -1,
                        .flags = bale_is_stored(array) ? 0 : BALE_LAZY};
    if (array->kind->describe)
        array->kind->describe(info, array);
    info->flags &= array->frozen ? ~(unsigned)BALE_WRITABLE : ~0U;
    if (array->kind->variable) /* its version has told the rest */
        return;
    info->flags |= bale_array_size(array) ? 0 : BALE_EMPTY;
    info->flags |= !array->kind->composite && is_padded(array, info) ? BALE_PADDED : 0;
}

void bale_array_traits(bale_traits *traits, const bale_array *array) {
    *traits = (bale_traits){0};
    for (int axis = 0; axis < array->shape.ndim; axis++)
        traits->unit[axis] = 1;
    array->kind->traits(traits, array);
}
