/* How a variable's values follow from files: the public call that made it, and the lineages of that
 * call's operands. One never changes. api/lineage/ writes and reads them. */
#ifndef BALE_ARRAY_LINEAGE_H
#define BALE_ARRAY_LINEAGE_H

#include <bale/array.h>
#include <stdatomic.h>

typedef struct bale_lineage bale_lineage;
struct bale_lineage {
    atomic_long references;
    int depth;   /* the longest chain of inputs below it */
    bool secret; /* it, or an input, cannot be followed without credentials */

    bool opens;     /* its call opened files: it is an origin, which holds for all their commits */
    uint64_t stamp; /* of those of the files that have no commits to follow */

    /* An operand that has no lineage is known by its `serial`, and only a small one is held. */
    uint64_t serial;
    bale_array *held;

    int64_t input_count, size;
    bale_lineage *inputs[]; /* and after them the `size` bytes of the call */
};

static inline const uint8_t *bale_lineage_bytes(const bale_lineage *self) {
    return (const uint8_t *)(self->inputs + self->input_count);
}

/* Null is allowed. The context must outlive a lineage. */
bale_lineage *bale_lineage_retain(bale_lineage *self);
void bale_lineage_release(bale_lineage *self);

/* A number that no other array ever has. Its address could be another's by the time that it is
 * looked for. */
uint64_t bale_array_serial(bale_array *array);

/* The name of a commit is a hash of what its format notices changes by. Each process on each
 * machine must find the same, so no device number has a part in it, nor the time of looking. */
uint64_t bale_name_mix(uint64_t name, const void *bytes, size_t size);

#endif
