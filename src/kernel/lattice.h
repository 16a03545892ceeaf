/* Lattices: evenly spaced numbers, on which the values of many real fields lie. Data that were
 * unpacked from integers, rounded to decimals or converted between units are all of this sort.
 *
 * A value on a lattice is stored as its **key** `k`, a signed integer of the element's size.
 * docs/formats.md gives the arithmetic of each form to the bit. */
#ifndef BALE_KERNEL_LATTICE_H
#define BALE_KERNEL_LATTICE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum bale_lattice_form {
    BALE_LATTICE_NONE,
    BALE_LATTICE_PRODUCT,  /* k * scale + offset, in the element's arithmetic; also for integers */
    BALE_LATTICE_QUOTIENT, /* k / scale, likewise */
    /* These compute k * scale + offset as a double, round that to a float or not, and move it by a
     * **correction** of a few ULPs. So they need not repeat the arithmetic that made the values. */
    BALE_LATTICE_NEAR_SINGLE,
    BALE_LATTICE_NEAR_DOUBLE,
    BALE_LATTICE_FORMS
} bale_lattice_form;

typedef struct bale_lattice {
    bale_lattice_form form;
    double scale, offset;
    double guard; /* values that are smaller than this are corrected in ULPs of this */
} bale_lattice;

static inline bool bale_lattice_corrects(const bale_lattice *lattice) {
    return lattice->form >= BALE_LATTICE_NEAR_SINGLE;
}

static inline double bale_lattice_step(const bale_lattice *lattice) {
    return lattice->form == BALE_LATTICE_QUOTIENT ? 1 / lattice->scale : lattice->scale;
}

static inline bool bale_same_lattice(const bale_lattice *a, const bale_lattice *b) {
    return a->form == b->form && a->scale == b->scale && a->offset == b->offset &&
           a->guard == b->guard;
}

#define BALE_LATTICE_PAIRS 32

/* Costs are in bits for 128 values. Corrections are slow to decode, so any cost this much more. */
#define BALE_LATTICE_NEAR_COST (5 * 128)

/* The floats in which a lattice is sought. */
typedef struct bale_lattice_sample {
    const void *values;
    size_t count, size; /* `count` is a multiple of 32; `size` is 4 or 8 */
    bool single;        /* whether floats of 4 bytes hold them all */
    /* Some places where the next value differs, but by very little. */
    uint16_t closest[BALE_LATTICE_PAIRS];
    /* What the misses and corrections on a lattice cost. INT_MAX if that is not a valid one, and
     * perhaps if it costs more than `most`. */
    int (*cost)(const bale_lattice *lattice, const struct bale_lattice_sample *sample, int most);
} bale_lattice_sample;

/* False if it finds none. The result depends on the values alone, and not on the CPU. */
bool bale_search_lattice(bale_lattice *found, const bale_lattice_sample *sample);

#endif
