/* The first half of the search for a lattice: how far apart its points are. */
#ifndef BALE_KERNEL_SPACING_H
#define BALE_KERNEL_SPACING_H

#include "kernel/lattice.h"

#include <math.h>
#include <string.h>

typedef struct bale_found_spacing {
    double density;   /* points in a unit of the values */
    double tolerance; /* how far that may be off, as a share of it */
    /* Where a large offset has cancelled, small values are no finer than large ones. They are then
     * all multiples of this power of two. Otherwise it is 0. */
    double grain;
    double anchor; /* a small value on the lattice */
    bool has_zero; /* whether 0 is on it too */
} bale_found_spacing;

bool bale_find_spacing(bale_found_spacing *spacing, const bale_lattice_sample *sample);

static inline double bale_sample_at(const bale_lattice_sample *sample, size_t at) {
    const char *place = (const char *)sample->values + at * sample->size;
    float single;
    double value;
    if (sample->size == sizeof single)
        return *(float *)memcpy(&single, place, sizeof single);
    return *(double *)memcpy(&value, place, sizeof value);
}

/* The nearest integer to a number below 2^51, without a call. */
static inline double bale_nearest(double x) { return x + 0x1.8p52 - 0x1.8p52; }

/* How far rounding may have moved a value: half an ULP, or more if it has a grain. */
static inline double bale_rounding_of(double x, bool single, double grain) {
    uint64_t bits;
    memcpy(&bits, &x, sizeof bits);
    bits &= UINT64_C(0x7FF) << 52;
    memcpy(&x, &bits, sizeof x);
    x *= single ? 0x1p-24 : 0x1p-53;
    return x > 2 * grain ? x : 2 * grain;
}

#endif
