/* Decodes one run of pack: codes become keys, and keys values. Patches and holes come last.
 *
 * The common ways take one loop, which stores nothing but the values. The codes 1 2 3 0 of width 2
 * are shifted out of their words, lose their bias of 1, are summed from the base 25 to the keys
 * 25 26 28 27, and are divided by 10, all in registers. */
#include "kernel/typed/pack_holes.h"
#include "kernel/typed/pack_lattice.h"
#include "kernel/typed/pack_record.h"
#include "kernel/typed/running_sums.h"

enum { PREFETCH_AHEAD = 4096 };

/* What that loop can make of a key. */
typedef enum finish { AS_IS, SHIFTED, ROTATED, ROTATED_SHIFTED, MULTIPLIED, DIVIDED } finish;

typedef struct finisher {
    finish kind;
    size_t shift;
#if IS_FLOAT
    terms by;
#endif
} finisher;

BALE_INLINE Vector finished(Vector key, const finisher *with, finish kind) {
#if IS_FLOAT
    if (kind >= MULTIPLIED)
        return value_of(key, &with->by, kind == MULTIPLIED ? MULTIPLY : DIVIDE_BY_SMALL);
#endif
    const Vector bits = kind >= ROTATED ? key >> 1 : key,
                 sign = kind >= ROTATED ? key << (BITS - 1) : (Vector){0};
    return (kind == SHIFTED || kind == ROTATED_SHIFTED ? shift_up(bits, with->shift, false)
                                                       : bits) |
           sign;
}

typedef struct unpacker {
    const uint8_t *payload, *widths;
    uint64_t position;
    size_t lag;
    running sums, slopes;
    Lane *out;
    Lane *history; /* of keys for ABOVE, and of steps for PLANE */
} unpacker;

/* `by`, `remembers` and `kind` are constants at each call, so each gets a loop without branches. */
BALE_INLINE void unpack_groups(unpacker *self, size_t groups, prediction by, bool remembers,
                               const finisher *with, finish kind) {
    for (const uint8_t *end = self->widths + groups; self->widths < end; self->widths++) {
        const size_t width = *self->widths;
        const Vector mask = low_bits(width), bias = delta_bias(width);
        UNROLLED
        for (int row = 0; row < GROUP_ROWS; row++, self->position += width) {
            const size_t used = self->position % BITS;
            const uint8_t *words = self->payload + row_offset(self->position, used);
            __builtin_prefetch((const void *)((uintptr_t)words + PREFETCH_AHEAD));
            UNROLLED
            for (int part = 0; part < ROW_VECTORS; part++, words += VECTOR_BYTES) {
                Vector x = mask & (shift_down(load(words), used, false) |
                                   shift_up(load(words + BALE_PACK_ROW), used, true));
                x = by == LEVEL ? x + self->sums.before : x - bias;
                if (by == ABOVE || by == PLANE)
                    x += load(self->history - self->lag);
                if (by == PLANE)
                    store(self->history, x);
                if (by == SLOPE)
                    x = accumulate(&self->slopes, x);
                if (by != LEVEL && by != ABOVE)
                    x = accumulate(&self->sums, x);
                if (remembers)
                    store(self->history, x);
                store(self->out, finished(x, with, kind));
                self->out += PER_VECTOR, self->history += PER_VECTOR;
            }
        }
    }
}

BALE_INLINE void unpack_as(Lane *out, const codes *in, const uint8_t *payload, finisher with,
                           finish kind, Lane *history) {
    unpacker self = {payload,           in->widths, in->position,      in->lag,
                     {splat(in->base)}, .out = out, .history = history};
    if (in->by == LEVEL) {
        unpack_groups(&self, in->groups, LEVEL, false, &with, kind);
    } else if (in->by == LEFT) {
        unpack_groups(&self, in->groups, LEFT, false, &with, kind);
    } else if (in->by == SLOPE) {
        unpack_groups(&self, in->groups, SLOPE, false, &with, kind);
    } else if (in->by == PLANE) {
        unpack_groups(&self, in->groups, PLANE, false, &with, kind);
    } else {
        const size_t first = (size_t)bale_min((int64_t)groups_for(in->lag), (int64_t)in->groups);
        self.history = kind == AS_IS ? out : history;
        unpack_groups(&self, first, LEFT, kind != AS_IS, &with, kind);
        unpack_groups(&self, in->groups - first, ABOVE, kind != AS_IS, &with, kind);
    }
}

static void unpack(Lane *out, const codes *in, const uint8_t *payload, const finisher *with) {
    _Alignas(64) Lane storage[2 * BALE_RUN];
    Lane *const history = storage + BALE_RUN;
    for (size_t back = 0; in->by == PLANE && back < in->lag; back += PER_VECTOR)
        store(history - back - PER_VECTOR, (Vector){0});
    if (in->bits == 0) {
        const Vector value = finished(splat(in->base), with, with->kind);
        for (size_t at = 0; at < in->groups * GROUP; at += PER_VECTOR)
            store(out + at, value);
    } else if (with->kind == AS_IS) {
        unpack_as(out, in, payload, *with, AS_IS, history);
    } else if (with->kind == SHIFTED || !IS_ANY_FLOAT) {
        unpack_as(out, in, payload, *with, SHIFTED, history);
    } else if (with->kind == ROTATED) {
        unpack_as(out, in, payload, *with, ROTATED, history);
    } else if (with->kind == ROTATED_SHIFTED || !IS_FLOAT) {
        unpack_as(out, in, payload, *with, ROTATED_SHIFTED, history);
    } else if (with->kind == MULTIPLIED) {
        unpack_as(out, in, payload, *with, MULTIPLIED, history);
    } else {
        unpack_as(out, in, payload, *with, DIVIDED, history);
    }
}

#if !IS_HALF
static bool from_keys(void *values, const void *keys, const void *corrections, size_t count,
                      const bale_lattice *lattice) {
    if (!is_valid(lattice))
        return false;
    Lane *const out = values;
    const Lane *const in = keys;
#if IS_FLOAT
    const Lane *const by = corrections;
    const bale_lattice line = *lattice;
    if (line.form == BALE_LATTICE_NEAR_SINGLE) {
        const bale_lattice unguarded = {line.form, line.scale, line.offset}; /* takes less work */
        for (size_t at = 0; line.guard == 0 && at < count; at++)
            out[at] = corrected_single(near_single_of(in[at], &unguarded), by[at]);
        for (size_t at = 0; line.guard != 0 && at < count; at++)
            out[at] = corrected_single(near_single_of(in[at], &line), by[at]);
        return true;
    }
#if BITS == 64
    if (line.form == BALE_LATTICE_NEAR_DOUBLE) {
        for (size_t at = 0; at < count; at++)
            out[at] = corrected_double(near_double_of(in[at], &line), by[at]);
        return true;
    }
#endif
#endif
    (void)corrections;
    const terms exact = terms_of(lattice);
    for (size_t at = 0; at < count; at += PER_VECTOR)
        store(out + at, value_of(load(in + at), &exact, exact.kind));
    return true;
}

static bool unpack_lattice(Lane *out, const record *run, const uint8_t *payload) {
#if IS_FLOAT
    if (!bale_lattice_corrects(run->lattice) && is_valid(run->lattice)) {
        const terms by = terms_of(run->lattice);
        if (by.kind != DIVIDE) {
            unpack(out, &run->keys, payload,
                   &(finisher){by.kind == MULTIPLY ? MULTIPLIED : DIVIDED, .by = by});
            return true;
        }
    }
#endif
    _Alignas(64) Lane keys[BALE_RUN], corrections[BALE_RUN];
    unpack(keys, &run->keys, payload, &(finisher){AS_IS});
    if (bale_lattice_corrects(run->lattice))
        unpack(corrections, &run->corrections, payload, &(finisher){AS_IS});
    return from_keys(out, keys, corrections, run->keys.groups * GROUP, run->lattice);
}
#endif

/* Keys past the last entry stand for that. Only patches have them. */
static void look_up(Lane *keys, size_t count, const bale_pack_cursor *cursor) {
    const uint8_t *const entries = cursor->entries;
    const Lane last = (Lane)((size_t)(cursor->entries_end - entries) / sizeof(Lane) - 1);
    for (size_t at = 0; at < count; at++)
        keys[at] = keys[at] < last ? keys[at] : last;
    UNROLLED
    for (size_t at = 0; at < count; at++)
        keys[at] = (Lane)bale_load_le(entries + keys[at] * sizeof(Lane), sizeof(Lane));
}

/* Gives the elements that have codes. */
BALE_INLINE bool unpack_values(Lane *out, const record *run, const bale_pack_cursor *cursor) {
    if (run->map < MAP_LATTICE) {
        const finish kind = run->map == MAP_ROTATED ? (run->shift ? ROTATED_SHIFTED : ROTATED)
                                                    : (run->shift ? SHIFTED : AS_IS);
        unpack(out, &run->keys, cursor->payload, &(finisher){kind, run->shift});
    } else if (run->map == MAP_DICTIONARY) {
        unpack(out, &run->keys, cursor->payload, &(finisher){AS_IS});
        look_up(out, run->keys.groups * GROUP, cursor);
    } else {
#if IS_HALF
        return false;
#else
        if (!unpack_lattice(out, run, cursor->payload))
            return false;
#endif
    }
    const uint8_t *patch = run->patches;
    for (unsigned left = patch ? *patch++ : 0; left; left--, patch += 2 + sizeof(Lane)) {
        const size_t at = bale_load_le(patch, 2);
        if (at >= run->keys.groups * GROUP)
            return false;
        memcpy(out + at, patch + 2, sizeof(Lane));
    }
    return true;
}

BALE_INLINE void fill_holes(Lane *out, const Lane *in, const uint8_t *holes, size_t masks,
                            bool have_codes) {
    const Vector hole = splat((Lane)bale_load_le(holes, sizeof(Lane)));
    uint64_t full = bale_load_le(holes + sizeof(Lane), 4),
             mixed = bale_load_le(holes + sizeof(Lane) + 4, 4);
    holes += sizeof(Lane) + 8;
    for (; masks--; out += MASK, holes += 4 * (mixed & 1), full >>= 1, mixed >>= 1) {
        const uint32_t mask = (uint32_t)((bale_load_le(holes, 4) & -(mixed & 1)) | -(full & 1));
        if (!have_codes) {
            in = expand(out, in, mask, hole);
            continue;
        }
        for (uint32_t i = 0; i < MASK; i++, in++)
            out[i] = mask & 1U << i ? hole[0] : *in;
    }
}

static bool unpack_around_holes(Lane *out, const record *run, const bale_pack_cursor *cursor,
                                size_t groups) {
    _Alignas(64) Lane coded[BALE_RUN + GROUP];
    if (!unpack_values(coded, run, cursor))
        return false;
    if (IS_ANY_FLOAT && run->holes_have_codes)
        fill_holes(out, coded, run->holes, groups * GROUP / MASK, true);
    else
        fill_holes(out, coded, run->holes, groups * GROUP / MASK, false);
    return IS_ANY_FLOAT || !run->holes_have_codes;
}

static bool decode(bale_pack_cursor *cursor, void *values, size_t count) {
    record run;
    if (!read_record(&run, cursor, groups_for(count)))
        return false;
    if (!values)
        return true;
    return run.holes ? unpack_around_holes(values, &run, cursor, groups_for(count))
                     : unpack_values(values, &run, cursor);
}

INSTALLER(pack_decode) {
    kernels->pack[THIS_TYPE].decode = decode;
#if !IS_HALF
    kernels->pack[THIS_TYPE].from_keys = from_keys;
#endif
}
