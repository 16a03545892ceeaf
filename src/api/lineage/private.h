/* What the files of this folder share. */
#ifndef BALE_API_LINEAGE_PRIVATE_H
#define BALE_API_LINEAGE_PRIVATE_H

#include "api/lineage/lineage.h"
#include "api/lineage/wire.h"

/* The arguments of a step, apart from those in its lists. */
enum { BALE_MAX_STEP_ARGUMENTS = 12 };

#define BALE_ARRAY(x) ((bale_argument){BALE_ARGUMENT_ARRAY, .array = (x)})
#define BALE_INTEGER(x) ((bale_argument){BALE_ARGUMENT_NUMBER, .number = {BALE_NUMBER_INT, {x}}})
#define BALE_TEXT(x) ((bale_argument){BALE_ARGUMENT_TEXT, .text = (x)})
#define BALE_LIST(x, n) ((bale_argument){BALE_ARGUMENT_LIST, .items = (x), .count = (n)})

static inline bool bale_has_items(const bale_argument *argument) {
    return argument->type == BALE_ARGUMENT_LIST || argument->type == BALE_ARGUMENT_SLICE ||
           argument->type == BALE_ARGUMENT_DICT;
}

/* record.c */

/* A step while it is written. */
typedef struct bale_recorder {
    bale_wire call, inputs; /* the second has pointers to lineages, which it holds */
    bool follows;           /* it names no commits */
    bool traced;            /* an operand has a lineage */
    bool lost;              /* an operand cannot be recorded */
} bale_recorder;

/* `step` may be null, for bytes that have one. */
void bale_recorder_start(bale_recorder *self, bale_builder *in, const char *step);

/* A null array or text is written as None. */
void bale_recorder_put(bale_recorder *self, const bale_argument *argument);

/* Null if an operand was lost, or the builder has failed. */
bale_lineage *bale_recorder_finish(bale_recorder *self);

/* All three at once. */
bale_lineage *bale_record(bale_builder *in, const char *step, const bale_argument *arguments,
                          int count);

/* What the bytes of a lineage with a `serial` have, if the operand is a view of that array. */
typedef struct bale_view_note {
    bale_extents shape;
    bale_map map;
} bale_view_note;

/* origin.c */

/* The lineage that this thread sees of any array's root, to be released; null if it has none. */
bale_lineage *bale_lineage_of(bale_builder *in, bale_array *array);

/* Leaves `paths` at the first of an origin's paths, each an argument. Gives how many there are. */
int64_t bale_origin_paths(bale_scanner *paths, bale_builder *in, const bale_lineage *origin);

/* One of the two is set, unless the builder fails. The group is the caller's to release. Unless it
 * `follows`, the file is opened only to read. */
bale_array *bale_replay_open(bale_group **group, bale_builder *in, const bale_argument *arguments,
                             bool follows);

/* A snapshot of an open array, which must show the commit of that name. */
bale_array *bale_replay_commit(bale_builder *in, bale_array *opened, uint64_t name);

/* steps.c */

/* Whether the arguments have these types, and any others are None: (a)rray, (n)umber, (t)ext and
 * (l)ist. A capital may also be None. Otherwise the builder fails. */
bool bale_expect_types(bale_builder *in, const bale_argument *arguments, const char *types);

/* The same for all items of a list, which have the one type. */
bool bale_expect_items(bale_builder *in, const bale_argument *list, char type);

/* Null for None. */
const bale_dtype *bale_replay_dtype(bale_builder *in, const char *text);

/* Makes the call of a step that one of the functions in lineage.h recorded. */
bale_array *bale_replay_step(bale_builder *in, const char *step, const bale_argument *arguments);

/* views.c */

/* Writes a view or a lens, apart from the array beneath it, which is to follow. */
void bale_put_view(bale_wire *wire, const bale_array *view);

typedef struct bale_view_call {
    bale_tag tag;
    bale_view_note note;
    bool read_only;
    int lens_type;
    int64_t offset;
    const bale_dtype *dtype;
} bale_view_call;

void bale_scan_view(bale_view_call *view, bale_scanner *from, bale_tag tag);
bale_array *bale_replay_view(bale_builder *in, bale_view_call *view, bale_array *base);

#endif
