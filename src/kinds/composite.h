/* Arrays that are made of dense parts: ragged, sparse and quantized ones.
 *
 * A composite is a lazy node whose inputs are its parts, and those are any snapshots: stored, or
 * lazy themselves. Its operation gives its elements as a dense array, so every function takes it.
 * Its type has a hook wherever it can do better than that, or must do otherwise. A variable holds a
 * composite as its version, so all parts change in one commit. */
#ifndef BALE_KINDS_COMPOSITE_H
#define BALE_KINDS_COMPOSITE_H

#include "array/variable.h"
#include "ops/index/select.h"
#include "ops/reduce/statistics.h"

enum { BALE_MAX_PARTS = 4, BALE_MAX_FACTS = 8 };

typedef struct bale_composite {
    bale_array array;
    int64_t facts[BALE_MAX_FACTS]; /* its form, and then what else its type has to know */
} bale_composite;

/* One way to lay out a type, such as CSR. The first part has the bulk of the data. */
typedef struct bale_form {
    const char *name, *parts[BALE_MAX_PARTS];
    bool bit_packed; /* only the codec pack stores its first part in as few bits as it needs */
} bale_form;

typedef struct bale_key {
    const bale_index *items;
    int count;
    bool orthogonal;
} bale_key;

/* Some function of each element of its operands. */
typedef struct bale_formula bale_formula;
struct bale_formula {
    bale_array *(*apply)(bale_builder *in, const bale_formula *formula,
                         bale_array *const *operands);
    bale_array *const *operands; /* snapshots; some may be null */
    int count;
};

enum { BALE_MAX_OPERANDS = 12 };

/* Along `axis`, `removed` layers from `position` on give way to `rows`, or else to `added` layers
 * of zeros. `rows` is a snapshot as the user gave it. */
typedef struct bale_splice {
    int axis;
    int64_t position, removed, added;
    bale_array *rows;
} bale_splice;

typedef struct bale_composite_type {
    bale_kind kind; /* from BALE_COMPOSITE_KIND */
    bale_form forms[4];
    /* Unless this is null, the type has no dense form, and this says so. */
    const char *not_dense;
    /* Whether the dtypes and the shapes of parts from a file suit the facts. */
    bool (*fits)(const bale_composite *self);

    void (*describe)(bale_info *info, const bale_composite *self); /* optional: adds its facts */

    /* These are optional. They give null to be treated as a dense array. */
    bale_array *(*map)(bale_builder *in, bale_composite *self, const bale_formula *formula);
    bale_array *(*reduce)(bale_builder *in, bale_composite *self, const char *name,
                          const bale_reduce_request *request);
    bale_array *(*select)(bale_builder *in, bale_composite *self, const bale_key *key);
    /* A view of it, or with no map a reshape, as a composite of its own. */
    bale_array *(*rearrange)(bale_builder *in, bale_composite *self, const bale_extents *shape,
                             const bale_map *map);
    bale_array *(*join)(bale_builder *in, bale_array *const *arrays, int64_t count, int axis);

    /* These change a variable that has this thread's transaction. `target` is that, or a view. */
    void (*assign)(bale_builder *in, bale_array *variable, bale_array *target, const bale_key *key,
                   bale_array *source);
    void (*splice)(bale_builder *in, bale_array *variable, const bale_splice *splice);
} bale_composite_type;

void bale_composite_describe(bale_info *info, bale_array *array);

#define BALE_COMPOSITE_KIND(kind_name, needs, plan)                                                \
    {                                                                                              \
        kind_name, .describe = bale_composite_describe,                                            \
                   .operation = &(const bale_operation){needs, plan}, .composite = true            \
    }

/* Of a composite, or of a variable that holds one. Otherwise null. */
const bale_composite_type *bale_composite_type_of(const bale_array *array);

static inline bale_composite *bale_as_composite(bale_array *array,
                                                const bale_composite_type *type) {
    return array && array->kind == &type->kind ? (bale_composite *)array : NULL;
}

/* The version in a variable's transaction. It lasts until the builder is finished. */
bale_composite *bale_build_pending(bale_builder *in, bale_array *variable);

/* `model` gives the dtype, the shape and the facts. */
bale_array *bale_build_composite(bale_builder *in, const bale_composite_type *type,
                                 const bale_composite *model, bale_array *const *parts);

/* For what a file describes. The first fails unless the type, which may be null, has such a form.
 * The second builds as above, and fails unless the parts suit the facts. */
bale_status bale_require_form(const bale_composite_type *type, int64_t form, int part_count,
                              bale_error *error);
bale_array *bale_build_from_file(bale_builder *in, const bale_composite_type *type,
                                 const bale_composite *model, bale_array *const *parts);

/* The same composite with other values in its first part, and their dtype. */
bale_array *bale_build_with_values(bale_builder *in, const bale_composite *self,
                                   bale_array *values);

bale_array *bale_build_part(bale_builder *in, bale_composite *self, const char *name);

/* What a key selects from a dense snapshot, such as a part. */
bale_array *bale_dense_select(bale_builder *in, bale_array *array, const bale_key *key);

/* The elements that it stands for. */
int64_t bale_composite_size(const bale_array *array);

#endif
