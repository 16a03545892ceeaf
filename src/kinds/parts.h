/* Storing the parts of composites, and changing them: in memory, or in a file. */
#ifndef BALE_KINDS_PARTS_H
#define BALE_KINDS_PARTS_H

#include "io/file.h"
#include "kinds/composite.h"

/* Where parts go. A zeroed one is memory. */
typedef struct bale_container {
    const bale_container_type *type;
    bale_file *file;
} bale_container;

/* The composite with a copy of each part there. */
bale_array *bale_build_stored(bale_builder *in, bale_composite *self, const bale_storage *storage,
                              bale_container where);

/* A variable for one part of a variable's pending version, with a transaction open that the steps
 * of mutate/change.h can work on. Its snapshot is the changed part. */
bale_array *bale_build_part_editor(bale_builder *in, bale_array *variable, int index);

/* The same part, where `rows` take the place of `removed` layers from `position` on. */
bale_array *bale_build_spliced_part(bale_builder *in, bale_array *variable, int index,
                                    const bale_splice *splice);

/* For a composite whose last part is offsets into its others: `rows`, which has the same parts,
 * takes the place of `removed` rows from `position` on. It gives the changed parts. */
void bale_splice_rows(bale_builder *in, bale_array **parts, bale_array *variable, int64_t position,
                      int64_t removed, bale_array *rows);

/* What a splice adds to an array that has a dense form, in that array's dtype and axes. */
bale_array *bale_splice_layers(bale_builder *in, bale_array *variable, const bale_splice *splice);

/* Makes a composite of the variable's type and dtype its pending version. Parts that are not yet
 * where the variable has its own are stored there. */
void bale_replace_composite(bale_builder *in, bale_array *variable, bale_array *composite);

/* The editor that `bale_build_stored` would fill with one part. */
bale_array *bale_build_empty_part(bale_builder *in, bale_composite *self, int index,
                                  const bale_storage *storage, bale_container where);

#endif
