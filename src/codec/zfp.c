#include "codec/zfp.h"

#include "base/memory.h"
#include "base/number.h"
#include "base/shape.h"
#include "kernel/copy.h"

#include <math.h>

enum { CELL = 4 };

static const bale_encoding fallback = {
    BALE_CODEC_ZSTD, 1, {BALE_FILTER_SHUFFLE, BALE_FILTER_BYTEDELTA}, .split = true};

static int64_t copy_size(int64_t items, int item_size) {
    return bale_blosc_bound(bale_round_up(items, BALE_STRIP) * item_size, item_size);
}

int64_t bale_zfp_encoder_scratch(int64_t items, int item_size) {
    return copy_size(items, item_size) +
           bale_blosc_encoder_scratch(&fallback, items * item_size, item_size);
}

bale_status bale_zfp_encoder_init(bale_zfp_encoder *self, bale_context *context,
                                  const bale_kernels *kernels, bale_blosc_encoder *zfp,
                                  bale_error *error) {
    const int size = zfp->dtype->size;
    *self = (bale_zfp_encoder){kernels, zfp};
    BALE_TRY(BALE_NEW_BYTES(self->copy, context, copy_size(zfp->block_size / size, size), error));
    return bale_blosc_encoder_init(&self->fallback, context, &fallback, zfp->dtype,
                                   zfp->checker.geometry, error);
}

void bale_zfp_encoder_free(bale_zfp_encoder *self) {
    bale_blosc_encoder_free(&self->fallback);
    bale_free(self->copy);
}

/* A step down to zeros would take most of a cell's bits. So its valid layers are mirrored, as ZFP
 * does at the end of a block: a b becomes a b b a. Returns the volume of the cells. */
static int64_t fill_cells(uint8_t *plain, const bale_blosc_geometry *geometry, const int64_t *valid,
                          int size) {
    static const int sources[CELL][CELL] = {{0}, {0}, {0, 1, 1, 0}, {0, 1, 2, 0}};
    const int ndim = geometry->ndim;
    int64_t filled[BALE_MAX_DIMS];
    memcpy(filled, valid, (size_t)ndim * sizeof *valid);
    for (int axis = 0; axis < ndim; axis++) {
        const int64_t held = valid[axis] % CELL, cell = valid[axis] - held,
                      end = bale_min(bale_round_up(valid[axis], CELL), geometry->block[axis]);
        bale_span to = bale_dense_span(plain, ndim, geometry->block, size), from = to;
        filled[axis] = 1;
        for (int64_t layer = valid[axis]; layer < end; layer++) {
            to.data = plain + layer * to.strides[axis];
            from.data = plain + (cell + sources[held][layer - cell]) * to.strides[axis];
            bale_copy_span(&to, &from, ndim, filled, size, false);
        }
        filled[axis] = end;
    }
    return bale_volume(ndim, filled);
}

static bool is_exact(const bale_zfp_encoder *self, const bale_zfp_block *given) {
    return self->exact || given->exact;
}

/* Puts the plain block into the copy, rounded if a tolerance allows that. */
static void round_block(const bale_zfp_encoder *self, const bale_zfp_block *given) {
    const bale_blosc_encoder *zfp = self->zfp;
    const bool rounds = !is_exact(self, given) && zfp->encoding.zfp_mode == BALE_ZFP_TOLERANCE;
    const double step = bale_encoding_step(
        &(bale_encoding){fallback.codec,
                         .tolerance = rounds ? pow(10, zfp->encoding.zfp_parameter) : 0},
        zfp->dtype);
    bale_value terms[2];
    if (step > 0 && bale_number_store(&terms[0], bale_float(step), zfp->dtype, NULL) == BALE_OK &&
        bale_number_store(&terms[1], bale_float(step / 2), zfp->dtype, NULL) == BALE_OK)
        self->kernels->snap[zfp->dtype->type](
            self->copy, (bale_input[]){{given->plain, BALE_STRIP}, {&terms[0]}, {&terms[1]}},
            (size_t)(zfp->block_size / zfp->dtype->size));
    else
        memcpy(self->copy, given->plain, (size_t)zfp->block_size);
}

bale_status bale_zfp_encode(bale_block *block, bale_zfp_encoder *self, const bale_zfp_block *given,
                            bale_error *error) {
    bale_blosc_encoder *zfp = self->zfp;
    const bale_blosc_geometry *geometry = &zfp->checker.geometry;
    bale_block trial;
    bool suffices = false;
    *block = (bale_block){given->plain, (int32_t)zfp->block_size, BALE_BLOCK_RAW};
    if (!is_exact(self, given)) {
        memcpy(self->copy, given->plain, (size_t)zfp->block_size);
        const int64_t cells = fill_cells(self->copy, geometry, given->valid, zfp->dtype->size);
        BALE_TRY(bale_blosc_encode(&trial, zfp, NULL, self->copy, error));
        if (trial.form == BALE_BLOCK_BLOSC) {
            *block = trial;
            suffices = 4 * bale_volume(geometry->ndim, given->valid) > 3 * cells;
        }
    }
    if (suffices || !given->alone)
        return BALE_OK;
    round_block(self, given);
    memset(self->fallback.pauses, 0, sizeof self->fallback.pauses);
    BALE_TRY(bale_blosc_encode(&trial, &self->fallback, NULL, self->copy, error));
    if (trial.size < block->size)
        *block = trial;
    return BALE_OK;
}
