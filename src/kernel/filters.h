/* The loops of image filters. They see a box as one line of elements, so that a window is a list of
 * taps: offsets from its corner. In rows of 10, a cross has the taps 1, 10, 11, 12 and 21, and
 * `out[i]` is made of `in[i + 1]`, `in[i + 10]` and so on. Any axis thus takes whole vectors.
 *
 * They work in whole strips, so they go on for up to BALE_FILTER_STRIP elements after `count`. */
#ifndef BALE_KERNEL_FILTERS_H
#define BALE_KERNEL_FILTERS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { BALE_FILTER_STRIP = 256 };

typedef struct bale_taps {
    const int64_t *offsets;
    const double *weights;
    int64_t count;
} bale_taps;

/* The terms are added in their order. From the tap `singles` on, each element first meets its
 * mirror image at `span - offset`, as a symmetric or an antisymmetric filter allows. */
typedef struct bale_weighted_sum {
    bale_taps taps;
    int64_t singles, span;
    bool antisymmetric;
    bool onto; /* it adds to what `out` holds */
    double divisor;
} bale_weighted_sum;

/* A sorting network: each comparator leaves the lesser of its two slots in the first. */
typedef struct bale_network {
    const uint16_t (*comparators)[2];
    int64_t count;
} bale_network;

/* Any NaN in a window makes its result NaN. */
typedef struct bale_filter_kernels {
    /* `out` may be `in`. */
    void (*sum)(double *out, const void *in, size_t count, const bale_weighted_sum *sum);
    /* The least and the greatest. */
    void (*extreme[2])(void *out, const void *in, size_t count, const bale_taps *taps);
    /* The same after adding the weights, as SciPy does: the first as a double, and the others as
     * `heights`, which have the type of the elements. */
    void (*raised[2])(double *out, const void *in, size_t count, const bale_taps *taps,
                      const void *heights);
    /* What the network leaves in the slot `rank`. `slots` has BALE_FILTER_STRIP bytes for each tap.
     */
    void (*select)(void *out, const void *in, size_t count, const bale_taps *taps,
                   const bale_network *network, int64_t rank, void *slots);
    /* Only for uint8: erodes or dilates bit 0, where the element at `centre` has bit 1 set. */
    void (*masked[2])(void *out, const void *in, size_t count, const bale_taps *taps,
                      int64_t centre);
} bale_filter_kernels;

#endif
