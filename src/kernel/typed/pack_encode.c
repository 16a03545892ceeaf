/* Encodes one run of pack, by frame of reference or by differences, and bit packing.
 *
 * The floats 2.5 NaN 2.6 2.8 2.7 lose their hole, and become the keys 25 26 28 27 of the lattice
 * k / 10. Predicting each from the one before leaves the residuals 0 1 2 -1. They fit in two bits,
 * and with a bias of 1 are written as the codes 1 2 3 0. The run's record tells the way back: the
 * mask of holes, the lattice, the base 25 and the width 2.
 *
 * Codes are interleaved, so that each lane of a vector packs a stream of its own. */
#include "kernel/typed/pack_choose.h"

enum { PREFETCH_AHEAD = 1024 };

BALE_INLINE void pack_with(bale_pack_writer *writer, const residuals *codes, bool delta) {
    uint8_t *const payload = writer->payload;
    uint64_t position = writer->position;
    const residuals of = {codes->keys, codes->groups, codes->first, codes->lag};
    const Lane *keys = of.keys;
    const Vector base = splat(codes->base);
    Vector pending[ROW_VECTORS]; /* the words that are partly filled */
    for (size_t part = 0; part < ROW_VECTORS; part++)
        pending[part] = load(payload + position / BITS * BALE_PACK_ROW + part * VECTOR_BYTES);
    for (size_t group = 0; group < of.groups; group++) {
        const size_t width = codes->widths[group], lag = lag_in(&of, group);
        const Vector bias = delta ? delta_bias(width) : (Vector){0};
        UNROLLED
        for (int row = 0; row < GROUP_ROWS; row++, position += width) {
            const size_t used = position % BITS;
            uint8_t *words = payload + row_offset(position, used);
            static const uint64_t unfinished[2] = {UINT64_MAX, 0};
            const Vector carried = spread(unfinished[(used + width) / BITS]);
            __builtin_prefetch((const void *)((uintptr_t)words + PREFETCH_AHEAD), 1);
            UNROLLED
            for (size_t part = 0; part < ROW_VECTORS; part++, keys += PER_VECTOR) {
                Vector x = residual(keys, lag, base, delta) + bias;
                Vector word = pending[part] | shift_up(x, used, false);
                store(words + part * VECTOR_BYTES, word);
                pending[part] = (word & carried) | shift_down(x, used, true);
            }
        }
    }
    for (size_t part = 0; part < ROW_VECTORS; part++)
        store(payload + position / BITS * BALE_PACK_ROW + part * VECTOR_BYTES, pending[part]);
    writer->position = position;
}

BALE_INLINE void put(bale_pack_writer *writer, size_t size, uint64_t value) {
    bale_store_le(writer->record, size, value);
    writer->record += size;
}

/* One width serves all groups, if that wastes less than listing them would. */
static void put_widths(bale_pack_writer *writer, residuals *codes) {
    typedef uint8_t Bytes __attribute__((vector_size(16)));
    const uint8_t groups = (uint8_t)codes->groups;
    uint8_t low = BITS, high = 0;
    ROLLED
    for (uint8_t group = 0; group < 32; group++) {
        const uint8_t width = codes->widths[group], counted = width | (group < groups ? 0 : 0xFF);
        low = counted < low ? counted : low;
        high = width > high ? width : high;
    }
    const int list = high - low < 16 ? (groups + 1) / 2 : groups;
    if ((high * groups - codes->total) * (GROUP / 8) <= list) {
        memset(codes->widths, high, sizeof codes->widths);
        put(writer, 1, high);
        return;
    }
    put(writer, 1, high - low < 16 ? WIDTH_NIBBLES + low : WIDTH_BYTES);
    Bytes halves[2];
    memcpy(halves, codes->widths, sizeof halves);
    if (high - low < 16) {
        for (int i = 0; i < 2; i++)
            halves[i] = (halves[i] - low) & (Bytes)(halves[i] >= low);
        *halves = __builtin_shufflevector(halves[0], halves[1], 0, 2, 4, 6, 8, 10, 12, 14, 16, 18,
                                          20, 22, 24, 26, 28, 30) |
                  __builtin_shufflevector(halves[0], halves[1], 1, 3, 5, 7, 9, 11, 13, 15, 17, 19,
                                          21, 23, 25, 27, 29, 31)
                      << 4;
    }
    memcpy(writer->record, halves, sizeof halves);
    writer->record += list;
}

static void put_codes(bale_pack_writer *writer, residuals *codes) {
    put_widths(writer, codes);
    if (codes->total && codes->delta)
        pack_with(writer, codes, true);
    else if (codes->total)
        pack_with(writer, codes, false);
}

static void put_holes(bale_pack_writer *writer, const source *run) {
    put(writer, sizeof(Lane), run->hole);
    uint8_t *summary = writer->record, *masks = summary + 8;
    uint64_t full = 0, mixed = 0;
    for (size_t at = 0, count = run->all.groups * GROUP / MASK; at < count; at++) {
        const uint32_t mask = run->holes[at];
        full |= (uint64_t)(mask == UINT32_MAX) << at;
        mixed |= (uint64_t)is_mixed(mask) << at;
        bale_store_le(masks, 4, mask);
        masks += is_mixed(mask) ? 4 : 0;
    }
    bale_store_le(summary, 8, full | mixed << 32);
    writer->record = masks;
}

static void put_patches(bale_pack_writer *writer, const keyed *keys, const Lane *values) {
    put(writer, 1, keys->patch_count);
    for (size_t word = 0; word < keys->groups * GROUP / MASK; word++) {
        for (uint32_t mask = keys->patches[word]; mask; mask &= mask - 1) {
            const size_t at = word * MASK + (size_t)__builtin_ctz(mask);
            put(writer, 2, at);
            put(writer, sizeof(Lane), values[at]);
        }
    }
}

static void put_lattice(bale_pack_writer *writer, const bale_lattice *lattice) {
    const double numbers[] = {lattice->scale, lattice->offset, lattice->guard};
    for (size_t i = 0; i < numbers_of(lattice->form); i++)
        put(writer, 8, bale_load_le(numbers + i, 8));
    writer->last = *lattice;
}

static void put_dictionary(bale_pack_writer *writer, const bale_dictionary *dictionary) {
    put(writer, 1, dictionary->count - 1);
    memcpy(writer->record, dictionary->entries, dictionary->count * sizeof(Lane));
    writer->record += dictionary->count * sizeof(Lane);
    writer->room -= bytes_of_entries(dictionary);
    writer->has_listed = true;
}

/* A lattice or a dictionary has 0 if an earlier record of the block gives it. */
static unsigned parameter_of(const keyed *keys, const bale_pack_writer *writer) {
    if (keys->map == MAP_LATTICE)
        return bale_same_lattice(&keys->lattice, &writer->last) ? 0 : keys->lattice.form;
    return keys->map == MAP_DICTIONARY ? !writer->has_listed : keys->shift;
}

static void put_run(bale_pack_writer *writer, draft *self) {
    const keyed *keys = &self->keys;
    const unsigned parameter = parameter_of(keys, writer);
    put(writer, 1,
        self->guess.by | keys->map << MAPPING_SHIFT | (self->run.hole_count ? HAS_HOLES : 0) |
            (keys->patch_count ? HAS_PATCHES : 0));
    put(writer, 1, VERSION_2 | parameter);
    if (self->run.hole_count)
        put_holes(writer, &self->run);
    if (keys->map == MAP_LATTICE && parameter)
        put_lattice(writer, &keys->lattice);
    if (keys->map == MAP_DICTIONARY && parameter)
        put_dictionary(writer, writer->dictionary);
    if (self->guess.by >= ABOVE)
        put(writer, 2, self->guess.lag);
    put(writer, sizeof(Lane), self->guess.codes.base);
    put_codes(writer, &self->guess.codes);
    if (has_corrections(keys))
        put_codes(writer, &self->corrections);
    if (keys->patch_count)
        put_patches(writer, keys, self->run.coded.values);
}

static void encode(bale_pack_writer *writer, const void *values, size_t count) {
    _Alignas(64) Lane whole[BALE_RUN + GROUP];
    draft self;
    elements *all = &self.run.all;
    *all = count % GROUP ? fill_up(memcpy(whole, values, count * sizeof(Lane)), count)
                         : (elements){values, count / GROUP};
    survey(all);
    if (!(all->ones & all->zeros)) { /* a record of version 1 says this most briefly */
        put(writer, 2, 0);
        put(writer, sizeof(Lane), all->ones);
        put(writer, 1, 0);
        return;
    }
    keep_all(&self.run);
    choose(&self, writer);
    put_run(writer, &self);
}

INSTALLER(pack_encode) {
#if !IS_SIGNED && !IS_ANY_FLOAT /* decoding knows no sign */
    kernels->pack[THIS_TYPE] = kernels->pack[JOIN(BALE_TYPE_int, BITS)];
#endif
    kernels->pack[THIS_TYPE].encode = encode;
#if !IS_HALF
    kernels->pack[THIS_TYPE].find_lattice = find_lattice;
    kernels->pack[THIS_TYPE].to_keys = to_keys;
#endif
}
