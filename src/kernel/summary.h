/* The statistics of one block, which databases call a zone map. */
#ifndef BALE_KERNEL_SUMMARY_H
#define BALE_KERNEL_SUMMARY_H

#include <stddef.h>
#include <stdint.h>

/* As a count: there is any number of elements, and each has the bits of `least`. */
#define BALE_SUMMARY_CONSTANT UINT32_MAX

/* A zeroed one says that nothing is known. NaT counts as a NaN. */
typedef struct bale_summary {
    uint32_t count, nans, nonzeros; /* a NaN is not zero */
    /* The rest leaves NaNs out. Floats are added as doubles, and integers wrap around. */
    union {
        double real;
        uint64_t whole;
    } sum;
    uint64_t least, greatest; /* the bytes of an element each; -0.0 is less than 0.0 */
} bale_summary;

/* Adds from 1 to BALE_RUN elements to all but the sum. */
typedef void bale_summarizer(bale_summary *summary, const void *values, size_t count);

#endif
