#include "ops/linalg/totals.h"

#include "base/util.h"
#include "exec/intermediate.h"
#include "ops/linalg/matrices.h"

static bool is_single(const bale_dtype *dtype) { return bale_part_dtype(dtype) == BALE_FLOAT32; }

int64_t bale_totals_bytes(const bale_dtype *dtype, int64_t count) {
    return count * dtype->size * (is_single(dtype) ? 2 : 1);
}

void bale_totals_add(void *restrict totals, void *restrict part, const bale_dtype *dtype,
                     int64_t count) {
    const int64_t bytes = count * dtype->size;
    if (is_single(dtype))
        for (int64_t i = 0; i < bytes / 4; i++)
            ((double *)totals)[i] += ((float *)part)[i];
    else if (!bale_is_integer(dtype))
        for (int64_t i = 0; i < bytes / 8; i++)
            ((double *)totals)[i] += ((double *)part)[i];
    else if (dtype->size == 4)
        for (int64_t i = 0; i < count; i++)
            ((uint32_t *)totals)[i] += ((uint32_t *)part)[i];
    else
        for (int64_t i = 0; i < count; i++)
            ((uint64_t *)totals)[i] += ((uint64_t *)part)[i];
    memset(part, 0, (size_t)bytes);
}

void bale_totals_round(void *totals, const bale_dtype *dtype, int64_t count) {
    const int64_t floats = is_single(dtype) ? count * dtype->size / 4 : 0;
    for (int64_t i = 0; i < floats; i++)
        memcpy((float *)totals + i, &(float){(float)((double *)totals)[i]}, sizeof(float));
}

static int64_t item_count(const bale_summation *self) {
    return bale_volume(self->target->shape.ndim, self->box.count);
}

static void add_slot(bale_blocking *blocking, uint8_t *slot) {
    const bale_summation *self = (bale_summation *)blocking;
    bale_totals_add(blocking->shared, slot, self->target->dtype, item_count(self));
}

static bale_status write_totals(bale_blocking *blocking) {
    const bale_summation *self = (bale_summation *)blocking;
    const bale_dtype *dtype = self->target->dtype;
    const int ndim = self->target->shape.ndim;
    const int64_t side = self->box.count[ndim - 1];
    bale_totals_round(blocking->shared, dtype, item_count(self));
    if (self->half)
        bale_complete_square((bale_matrix){blocking->shared, side, false}, side, dtype->size,
                             false);
    const bale_span span = bale_dense_span(blocking->shared, ndim, self->box.count, dtype->size);
    return bale_intermediate_put(self->target, &self->box, &span, blocking->pass.job->error);
}

void bale_summation_split(bale_summation *self) {
    const bale_dtype *dtype = self->target->dtype;
    self->blocking.shared_bytes = bale_totals_bytes(dtype, item_count(self));
    self->blocking.slot_bytes = bale_round_up(item_count(self) * dtype->size, 64);
    self->blocking.retire = add_slot;
    self->blocking.finish = write_totals;
}
