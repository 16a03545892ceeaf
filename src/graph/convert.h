/* Converting between dtypes, and taking elements apart. `bale_graph_cast` comes here. */
#ifndef BALE_GRAPH_CONVERT_H
#define BALE_GRAPH_CONVERT_H

#include "graph/builder.h"

/* One node with a loop of kernel/items.h.   */
bale_array *bale_build_items(bale_builder *in, bale_item_loop *loop, const bale_dtype *dtype,
                             bale_array *const *inputs, int count, int offset);

/* The bytes of each element from `offset` on, as `dtype`. */
bale_array *bale_build_extract(bale_builder *in, bale_array *array, int offset,
                               const bale_dtype *dtype);

/* The array, with the elements of `part` in its own from `offset` on. */
bale_array *bale_build_insert(bale_builder *in, bale_array *array, int offset, bale_array *part);

/* Element `index` of a field, which has several if it is a small array. */
bale_array *bale_build_field_item(bale_builder *in, bale_array *records, const bale_field *field,
                                  int64_t index);

/* Part 0 of a complex array is the real one, and part 1 the imaginary. */
bale_array *bale_build_component(bale_builder *in, bale_array *array, int part);
bale_array *bale_build_complex(bale_builder *in, bale_array *real, bale_array *imaginary);

/* A snapshot in the form that operations work on. */
bale_array *bale_build_unpacked(bale_builder *in, bale_array *array);

/* The array in its `bale_working_dtype`. */
bale_array *bale_build_working(bale_builder *in, bale_array *array);

/* `bale_promote`; after a failure it gives `a`. */
const bale_dtype *bale_build_promote(bale_builder *in, const bale_dtype *a, const bale_dtype *b);

/* Fails with the words that all operations have for a dtype that they do not take. */
bale_array *bale_build_unsupported(bale_builder *in, const bale_dtype *dtype);

#endif
