/* How a function of the table is described, and how it gets its arguments. */
#ifndef BALE_API_CALL_CALL_H
#define BALE_API_CALL_CALL_H

#include "api/api.h"
#include "graph/arrange.h"
#include "kinds/composite.h"
#include "label/labelled.h"

enum { BALE_MAX_PARAMETERS = 12, BALE_MAX_KEYWORDS = 1000 };

/* The parameter, a dict, that a signature's last word `**name` stands for. */
#define BALE_OTHER_KEYWORDS "**"

typedef struct bale_invocation bale_invocation;

enum {
    BALE_GIVES_VIEWS = 1, /* what it gives stays live */
    BALE_SPREADS = 2,     /* the items of its second argument may come as arguments of their own */
    BALE_READ_ONLY = 4,   /* NumPy gives a view, and this a snapshot, which would lose writes */
    BALE_PACKED_TEXT = 8  /* text of any length comes as it is stored, and not in a fixed width */
};

/* What a function does with one kind of composite array. */
typedef enum bale_treatment {
    BALE_TREAT_UNSTATED, /* every call of such a row fails */
    BALE_TREAT_DENSIFY,  /* it gets the dense form; a ragged array has none, and is refused */
    BALE_TREAT_MAP,      /* it is elementwise, so it runs on the stored values and keeps the kind */
    BALE_TREAT_VIEW, /* the view that it makes of the dense form is turned into that kind again */
    BALE_TREAT_RESHAPE, /* likewise, and so is a copy in another shape */
    BALE_TREAT_OWN      /* its own code sees to the kind, which it finds in the invocation */
} bale_treatment;

/* Where several kinds meet in a call, the first of ragged, sparse and quantized decides. */
typedef struct bale_treatments {
    bale_treatment sparse, ragged, quantized;
} bale_treatments;

#define BALE_KINDS(sparse, ragged, quantized)                                                      \
    { BALE_TREAT_##sparse, BALE_TREAT_##ragged, BALE_TREAT_##quantized }
#define BALE_ALL_KINDS(treatment)                                                                  \
    { BALE_TREAT_##treatment, BALE_TREAT_##treatment, BALE_TREAT_##treatment }

/* Which dimensions and coordinates its one result has; with BALE_LABELS_SAME_AXES, also the first
 * of several. They are those of its array, the parameter `a` or else the first, unless it has
 * several. label/results.c tells which attributes it has. */
typedef enum bale_label_rule {
    BALE_LABELS_NONE,        /* but a view has those that its map leaves it */
    BALE_LABELS_ELEMENTWISE, /* those that all its arrays share */
    BALE_LABELS_SAME_AXES,   /* all, but the coordinates of an axis whose length changes */
    BALE_LABELS_OTHER_AXES,  /* likewise, and but those along `axis` */
    BALE_LABELS_GROUPED,     /* likewise, where several axes from `axis` on may become one */
    BALE_LABELS_REDUCED,     /* by `axis` and `keepdims` */
    BALE_LABELS_TAKEN,       /* the coordinates are picked, rolled or joined as the values are */
    BALE_LABELS_ROLLED,
    BALE_LABELS_JOINED,
    BALE_LABELS_STACKED
} bale_label_rule;

/* All that is known of a function. */
typedef struct bale_entry {
    bale_routine routine;
    bale_treatments kinds;
    /* It gives its one result; or null, after `bale_give` of each of several. */
    bale_array *(*call)(bale_invocation *call);
    int variant;
    unsigned flags;
    bale_label_rule labels;
} bale_entry;

/* Each list ends with an entry that has no name. */
extern const bale_entry bale_view_entries[], bale_join_entries[], bale_statistic_entries[],
    bale_order_entries[], bale_value_entries[], bale_random_entries[], bale_product_entries[],
    bale_linalg_entries[], bale_fft_entries[], bale_kind_entries[], bale_part_entries[],
    bale_string_entries[];
extern const bale_entry bale_calculus_entries[], bale_edit_entries[], bale_position_entries[],
    bale_choice_entries[], bale_special_entries[], bale_joint_entries[], bale_ufunc_entries[],
    bale_polynomial_entries[], bale_signal_entries[];
extern const bale_entry bale_filter_entries[], bale_rank_entries[], bale_morphology_entries[],
    bale_region_entries[], bale_resampling_entries[];

/* The entry of a row of `bale_reductions`. */
bale_entry bale_entry_of_reduction(const bale_reduction_row *row);

/* Looks among the reductions and in the lists, but not among the elementwise operations. */
bool bale_find_function(bale_entry *entry, const char *name);

bale_labelled bale_call_udf(bale_builder *in, bale_udf *udf, const bale_argument *arguments,
                            int64_t count);

struct bale_invocation {
    bale_builder *in;
    const bale_entry *entry;
    const bale_composite_type *kind; /* among the arguments, if its treatment is BALE_TREAT_OWN */
    char signature[256];             /* cut into the names and the defaults */
    bale_argument parameters[BALE_MAX_PARAMETERS];
    int count;
    bale_array **results;
    int64_t result_count;
    bool copies, gives_views; /* for the entry to set, where its flags say too much or too little */
};

/* Fills the parameters from the entry's signature and the caller's arguments. */
bool bale_match_arguments(bale_invocation *call, const bale_argument *arguments, int64_t count);

/* Calls the entry, or does what composite arrays among its arguments do in its place. */
bale_array *bale_call_entry(bale_invocation *call);

/* The same, and it sets `state`, to be released, if the result may have labels. */
bale_array *bale_call_with_labels(bale_invocation *call, bale_state *state);

/* The labels of an elementwise function of these arguments, and whether it can have any. */
bale_labelled bale_label_elementwise(bale_builder *in, const bale_argument *arguments, int count,
                                     bale_array *values, const char *function);
bool bale_arguments_may_have_labels(const bale_argument *arguments, int64_t count);

/* Fails if an argument is ragged, for where BALE_TREAT_OWN has no way. Returns whether all is well.
 */
bool bale_require_dense_arguments(bale_invocation *call);

/* Makes room for several results, and adds one. */
bool bale_expect(bale_invocation *call, int64_t count);
void bale_give(bale_invocation *call, bale_array *array);

/* A parameter by its name, or the first if that is null. One that the signature lacks is None. */
const bale_argument *bale_parameter(const bale_invocation *call, const char *name);

static inline bool bale_is_given(const bale_invocation *call, const char *name) {
    return bale_parameter(call, name)->type != BALE_ARGUMENT_NONE;
}

/* A snapshot, or the array that a number or a list stands for. A number stays weak. */
bale_array *bale_as_operand(bale_builder *in, const bale_argument *argument);

/* The same, but a number gets a dtype. With `live`, an array comes as a view of all of it. */
bale_array *bale_as_array(bale_builder *in, const bale_argument *argument, bool live);

/* Of a number or a 0-d array. What is beyond int64 comes as the nearest integer that is not. */
bale_number bale_as_number(bale_builder *in, const bale_argument *argument);
int64_t bale_as_integer(bale_builder *in, const bale_argument *argument);

/* A slice as an item of a key. */
bale_index bale_as_range(bale_builder *in, const bale_argument *slice);

/* The rest fail through the builder if the argument is of another kind, and then give something
 * harmless. An array is live if the function gives views; an optional one is null for None. */
bale_array *bale_get_array(bale_invocation *call, const char *name);
bale_array *bale_get_optional(bale_invocation *call, const char *name);
bale_array *bale_get_operand(bale_invocation *call, const char *name);

/* For an entry that gives views only in some calls: the argument, live. */
static inline bale_array *bale_get_viewed(bale_invocation *call, const bale_argument *argument) {
    call->gives_views = true;
    return bale_as_array(call->in, argument, true);
}

/* A list of arrays, or the layers of one. Null after a failure. */
bale_array **bale_get_arrays(int64_t *count, bale_invocation *call, const char *name);

bale_number bale_get_number(bale_invocation *call, const char *name);
int64_t bale_get_integer(bale_invocation *call, const char *name);
bool bale_get_flag(bale_invocation *call, const char *name);
const char *bale_get_text(bale_invocation *call, const char *name);
int bale_get_choice(bale_invocation *call, const char *name, const char *const *choices, int count);
const bale_dtype *bale_get_dtype(bale_invocation *call, const char *name); /* null for None */

/* One integer or a list of them. Null after a failure. */
int64_t *bale_get_integers(int64_t *count, bale_invocation *call, const char *name);
bale_extents bale_get_extents(bale_invocation *call, const char *name);

int bale_get_axis(bale_invocation *call, const char *name, int ndim);

/* None stands for all. `list`, unless it is null, gets them in their order. */
bale_axes bale_get_axes(int *list, bale_invocation *call, const char *name, int ndim);

/* What the parameters "shift" and "axis" of `roll` come to on each axis. Tells whether all is well.
 */
bool bale_get_shifts(int64_t *totals, bale_invocation *call, const bale_extents *shape);

/* The parameter "seed"; where that is None, one from the system. */
uint64_t bale_get_seed(bale_invocation *call);

/* An int64 index within `length`, by NumPy's mode "wrap" or "clip"; with "raise", a ValueError. */
bale_array *bale_build_in_mode(bale_builder *in, bale_array *index, int64_t length,
                               const bale_argument *mode);

/* The parameter "axis"; where that is None, `*array` is flattened. */
int bale_get_axis_or_flatten(bale_invocation *call, bale_array **array);

#endif
