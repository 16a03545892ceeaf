/* Sparse arrays. Only some elements are stored, its entries, and all others are zero. An entry's
 * key is its position in C order, or for CSC in Fortran order. The keys always ascend strictly.
 *
 * COO stores the keys. CSR and CSC store the offsets of their lines along the major axis, and each
 * entry's index along the minor one. */
#ifndef BALE_KINDS_SPARSE_SPARSE_H
#define BALE_KINDS_SPARSE_SPARSE_H

#include "kinds/composite.h"

typedef enum bale_sparse_form { BALE_COO, BALE_CSR, BALE_CSC } bale_sparse_form;

extern const bale_composite_type bale_sparse_type;

static inline bale_composite *bale_as_sparse(bale_array *array) {
    return bale_as_composite(array, &bale_sparse_type);
}
static inline bale_sparse_form bale_form_of(const bale_composite *self) {
    return (bale_sparse_form)self->facts[0];
}
static inline int bale_major_axis(const bale_composite *self) { return self->facts[0] == BALE_CSC; }
static inline bale_array *bale_sparse_values(const bale_composite *self) {
    return self->array.inputs[0];
}
static inline int64_t bale_entry_count(const bale_composite *self) {
    return bale_array_size(bale_sparse_values(self));
}

/* Values at places, all 1-D. */
typedef struct bale_keyed {
    bale_array *keys, *values;
} bale_keyed;

typedef struct bale_points {
    bale_extents shape;
    bale_array *values, *coords[BALE_MAX_DIMS];
} bale_points;

/* --- entries.c. What gives a composite gives null after a failure. --- */

void bale_key_strides(int64_t *strides, bale_sparse_form form, const bale_extents *shape);
bale_array *bale_build_point_keys(bale_builder *in, bale_sparse_form form,
                                  const bale_points *points);

bale_keyed bale_sparse_entries(bale_builder *in, const bale_composite *self);
bale_points bale_sparse_points(bale_builder *in, const bale_composite *self);

/* Where the entries of each index along the major axis start, and then their number. */
bale_array *bale_sparse_offsets(bale_builder *in, const bale_composite *self);

/* The offsets of the runs of equal keys, which ascend. */
bale_array *bale_build_key_runs(bale_builder *in, bale_array *keys);

typedef enum bale_repeats { BALE_KEEP_REPEATS, BALE_SUM_REPEATS, BALE_LAST_REPEAT } bale_repeats;

/* Sorts them now, and stably. The values may be null. */
bale_keyed bale_sorted_entries(bale_builder *in, bale_keyed entries, bale_repeats repeats);
bale_keyed bale_chosen_entries(bale_builder *in, bale_keyed entries, bale_array *mask);
bale_keyed bale_joined_entries(bale_builder *in, bale_keyed first, bale_keyed second);

/* The elements with these keys, of any shape. `ascending` says that they are. */
bale_array *bale_look_up(bale_builder *in, bale_keyed entries, bale_array *keys, bool ascending);

/* --- sparse.c --- */

/* Of parts, or of entries, that are valid. */
bale_composite *bale_sparse_of_parts(bale_builder *in, bale_sparse_form form,
                                     const bale_extents *shape, bale_array *const *parts);
bale_composite *bale_sparse_of_entries(bale_builder *in, bale_sparse_form form,
                                       const bale_extents *shape, bale_keyed entries);

/* Of points within their shape, in any order. Those in the same place are added. */
bale_composite *bale_sparse_of_points(bale_builder *in, bale_sparse_form form,
                                      const bale_points *points);

/* Any array in this form. */
bale_composite *bale_build_sparse(bale_builder *in, bale_sparse_form form, bale_array *array);

static inline bale_array *bale_sparse_finish(bale_builder *in, bale_composite *self) {
    return self ? &self->array : bale_build_nothing(in);
}

/* --- import.c: these check what a user or a file gives, by SciPy's rules. --- */

/* Without `has_shape`, the shape is the least that holds all points, and only `ndim` is given. */
bale_composite *bale_import_points(bale_builder *in, bale_sparse_form form, bale_points points,
                                   bool has_shape);

/* `parts` has the data, the indices and indptr. `shape` may be null. */
bale_composite *bale_import_lines(bale_builder *in, bale_sparse_form form,
                                  const bale_extents *shape, bale_array *const *parts);

/* --- index.c --- */

/* The entries before each of two indices along the major axis. */
void bale_sparse_bounds(bale_builder *in, int64_t bounds[2], const bale_composite *self,
                        int64_t first, int64_t end);

/* The least range along the major axis that has all of a view. `*map` then leads into that. */
bale_composite *bale_sparse_band(bale_builder *in, int64_t *first, bale_map *map,
                                 bale_composite *self, const bale_extents *shape);

/* The points as a view of them would see them. Gives which it does see, or null for all. */
bale_array *bale_view_points(bale_builder *in, bale_points *seen, const bale_points *points,
                             const bale_map *map);

/* The opposite: the keys in `self` of points of a view of it. */
bale_array *bale_keys_beneath(bale_builder *in, const bale_composite *self, const bale_map *map,
                              bale_array *const *coords);

/* The keys of all that a key with arrays selects from a view of `self`, in the result's shape. */
bale_array *bale_selected_keys(bale_builder *in, const bale_composite *self,
                               const bale_parsed_key *key);

/* `bale_build_diagonal`, for a sparse array. */
bale_array *bale_sparse_diagonal(bale_builder *in, bale_array *array, int64_t offset, int rows,
                                 int columns);

/* `index` is 1-D and within bounds. */
bale_composite *bale_sparse_take(bale_builder *in, bale_composite *self, bale_array *index,
                                 int axis);

/* --- product.c. Null unless both are vectors or matrices that fit, and one is sparse. --- */
bale_array *bale_sparse_matmul(bale_builder *in, bale_array *a, bale_array *b);

/* --- The type's operation and its hooks. --- */
bale_status bale_sparse_plan(bale_array **result, struct bale_job *job, bale_array *node,
                             const bale_box *needed);
bale_array *bale_sparse_map(bale_builder *in, bale_composite *self, const bale_formula *formula);
bale_array *bale_sparse_reduce(bale_builder *in, bale_composite *self, const char *name,
                               const bale_reduce_request *request);
bale_array *bale_sparse_select(bale_builder *in, bale_composite *self, const bale_key *key);
bale_array *bale_sparse_rearrange(bale_builder *in, bale_composite *self, const bale_extents *shape,
                                  const bale_map *map);
bale_array *bale_sparse_join(bale_builder *in, bale_array *const *arrays, int64_t count, int axis);
void bale_sparse_assign(bale_builder *in, bale_array *variable, bale_array *target,
                        const bale_key *key, bale_array *source);
void bale_sparse_splice(bale_builder *in, bale_array *variable, const bale_splice *splice);

#endif
