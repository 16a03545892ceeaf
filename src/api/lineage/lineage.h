/* Serializing by lineage, as Spark does: what travels is not the graph, but the calls that made it.
 *
 * A public call that has an operand from a file records its name and arguments on the variable that
 * it gives. The reader makes the same calls, so it checks all that they check, and no kind of node
 * knows of any of this. `sqrt(u[2:] + weights)`, with `weights` in memory, has four steps:
 *
 *     0  open    "/data/u.b2nd"
 *     1  values  a frame
 *     2  apply   "add", a view of the commit 5f3a... of step 0, step 1
 *     3  apply   "sqrt", step 2
 *
 * A view is written as its map, where it is an operand, so slicing records nothing. A lineage holds
 * no file, and no large array: `weights` is looked for in the graph when the result is serialized.
 * Wherever a lineage is missing or falls short, the array travels as values. */
#ifndef BALE_API_LINEAGE_LINEAGE_H
#define BALE_API_LINEAGE_LINEAGE_H

#include "api/api.h"
#include "array/lineage.h"

/* steps.c: these record a public call, after it has taken its snapshots through `in`. They give
 * null if no operand has a lineage, or the builder has failed. */

bale_lineage *bale_record_call(bale_builder *in, const char *name, const bale_argument *arguments,
                               int64_t count);
bale_lineage *bale_record_method(bale_builder *in, bale_array *array, const char *name,
                                 const bale_argument *arguments, int64_t count);
bale_lineage *bale_record_apply(bale_builder *in, const char *name, bale_array *const *operands,
                                int count);
bale_lineage *bale_record_astype(bale_builder *in, bale_array *array, const bale_dtype *dtype);
bale_lineage *bale_record_reduce(bale_builder *in, const char *name, bale_array *array,
                                 const bale_reduce_options *options);
bale_lineage *bale_record_join(bale_builder *in, bale_array *const *parts, int64_t count, int axis,
                               bool stacks);
bale_lineage *bale_record_slice(bale_builder *in, bale_array *array, const bale_index *key,
                                int count, bool orthogonal);
/* Operands without an array are left out. */
bale_lineage *bale_record_evaluate(bale_builder *in, const char *text, const bale_operand *operands,
                                   size_t count);
bale_lineage *bale_record_pin(bale_builder *in, bale_array *array);
bale_lineage *bale_record_stored_values(bale_builder *in, bale_array *array);

/* record.c */

/* Whether it is a variable that has a lineage, or a view of one. */
bool bale_is_traced(bale_array *array);

/* Gives `status`. Takes over `lineage`, which may be null, for the variable that a call has made if
 * that is BALE_OK. */
bale_status bale_with_lineage(bale_array *const *result, bale_status status, bale_lineage *lineage);

/* origin.c */

/* A call that opens files. `how` is null except for `bale_open_many`. */
typedef struct bale_open_call {
    const char *const *paths;
    int64_t count;
    const bale_many_options *how;
    const bale_open_options *options;
} bale_open_call;

bale_status bale_origin_new(bale_lineage **origin, bale_context *context,
                            const bale_open_call *call, uint64_t stamp, bale_error *error);

/* The origin of a member of the group that `group` opened. A group's name is empty or ends in a
 * slash. */
bale_status bale_origin_of_member(bale_lineage **origin, bale_lineage *group, const char *name,
                                  bale_error *error);

/* Gives a new variable its origin. Releases it, and sets it to null, if this fails. */
bale_status bale_set_origin(bale_array **variable, const bale_open_call *call, uint64_t stamp,
                            bale_error *error);

/* The name of the commit that a stored version shows, in files that have this stamp. */
uint64_t bale_commit_name(uint64_t stamp, const bale_array *version);

#endif
