/* xarray's methods: how one is described, and how it gets its receiver and its arguments.
 *
 * A method is a row with Python's signature, which is matched as those of api/call/ are, so the
 * `bale_get_` functions there work here too. Its receiver and its result are terms: arrays, or
 * what lies between two calls, as in `t.rolling(time=3).mean()`:
 *
 *     static bale_term rolling(bale_invocation *call, const bale_term *self) {
 *         window *state = bale_build_memory(call->in, 1, sizeof *state);
 *         const bale_argument sizes = bale_get_mapping(call, "dim");
 *         ...
 *         return (bale_term){self->array, &rolling_class, state};
 *     }
 *     {{"rolling", "dim=None, min_periods=None, center=False, **windows", "..."}, rolling}
 *
 * A method fails through the builder, and may then return anything, such as `*self`. */
#ifndef BALE_API_METHOD_METHOD_H
#define BALE_API_METHOD_METHOD_H

#include "api/call/call.h"
#include "label/labelled.h"

typedef struct bale_class bale_class;

typedef struct bale_term {
    bale_labelled array;
    const bale_class *type; /* null for an array itself */
    const void *state;      /* its class's own, in the builder's memory */
} bale_term;

/* A row without a signature is an attribute, such as `dt`, and has no arguments. The signature
 * leaves out `self`, and may end in `**name`. The row's name and variant are in `call->entry`.
 *
 * Its caller makes the result BALE_BY_NAME, drops the attributes for `keep_attrs=False`, and puts
 * the method's name before an error. It names the axes of a receiver that have no name as xarray
 * does: dim_0, dim_1... */
typedef struct bale_method_row {
    bale_routine routine;
    bale_term (*call)(bale_invocation *call, const bale_term *self);
    int variant;
    bool nameless; /* it has no use for the names of dimensions, so none are made up for it */
} bale_method_row;

struct bale_class {
    const char *name;               /* as users get one: "groupby()" or "dt" */
    const bale_method_row *methods; /* they end with a row that has no name */
    /* Optional: `self op other`, or with `reflected` `other op self`. */
    bale_labelled (*apply)(bale_builder *in, bale_op op, const bale_term *self,
                           const bale_labelled *other, bool reflected);
};

/* ---- method.c, which has the lists of an array's methods. */

/* What is called as `xr.name(...)`. These ignore their receiver. */
extern const bale_class bale_xarray_module;

/* Null if there is none. A null class is that of arrays. */
const bale_method_row *bale_find_method(const bale_class *type, const char *name);

/* Fails for a name that it lacks, and tells what may have been meant. */
void bale_refuse_method(bale_builder *in, const bale_class *type, const char *name);

/* Calls a method, or gets an attribute. It fails if there is none of that name. */
bale_term bale_invoke(bale_builder *in, const bale_term *self, const char *name,
                      const bale_argument *arguments, int64_t count);

/* ---- items.c */

/* `array[name]`: a coordinate; the positions along a dimension that has none; or a part of a date,
 * as "time.month" is. */
bale_labelled bale_labelled_item(bale_builder *in, const bale_labelled *array, const char *name);

/* Whether it is one of the first two. */
bool bale_has_item(const bale_labelled *array, const char *name);

/* ---- arguments.c */

/* Those that have no name get xarray's: dim_0, dim_1... */
void bale_name_all_axes(bale_builder *in, bale_named *named);

/* An array with its labels; or what `bale_as_operand` makes of a number, text or a list. */
bale_labelled bale_as_labelled(bale_builder *in, const bale_argument *argument);
bale_labelled bale_get_labelled(bale_invocation *call, const char *name);

/* The reverse. The handle is borrowed from the builder. */
bale_argument bale_labelled_argument(bale_builder *in, const bale_labelled *array);

/* The dict that the parameter is, or else the keywords that `**` took, as a BALE_ARGUMENT_DICT.
 * It is empty if there is neither, and it fails if there are both. */
bale_argument bale_get_mapping(bale_invocation *call, const char *name);

/* One name, or a list of them. Null after a failure. */
const char **bale_get_names(int64_t *count, bale_invocation *call, const char *name);

/* The axis of one dimension; and those of one or a list, or all for None and `...`. */
int bale_get_dim(bale_invocation *call, const bale_labelled *array, const char *name);
bale_axes bale_get_dims(bale_invocation *call, const bale_labelled *array, const char *name);

/* `values` along `dim`, which is null for one value. It is called `name`, and has no attributes. */
bale_coordinate bale_plain_coordinate(const char *name, bale_array *values, const char *dim);

#endif
