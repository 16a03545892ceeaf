/* How a handle carries labels.
 *
 * A result, or an array in memory, has them in its state, so they change in the same commit as its
 * values. A view has none of its own: they follow from its base's and its map, when they are asked
 * for. A variable of a file has a labeller, which finds them in that file as of the call's moment.
 * Any variable takes the names of its axes from `_ARRAY_DIMENSIONS`, if it has that attribute. */
#ifndef BALE_LABEL_HANDLE_H
#define BALE_LABEL_HANDLE_H

#include "array/variable.h"
#include "label/labelled.h"

/* The first member of its maker's own. Several threads may call it at once. */
typedef struct bale_labeller bale_labeller;
struct bale_labeller {
    /* `array` comes with its values, the names in `_ARRAY_DIMENSIONS`, and all the attributes that
     * the variable shows. This adds its name, coordinates and global attributes as of `in->moment`.
     * Afterwards the links are taken from all attributes, and coordinates that do not fit dropped.
     */
    void (*resolve)(bale_labelled *array, bale_builder *in, bale_labeller *self);
    /* A number that changes whenever anything that `resolve` reads does, apart from the variable's
     * own shape and attributes; so any constant, for a file that has no commits. While it stays the
     * same, the last answer is used again. With 0, none is kept. */
    uint64_t (*commit)(bale_builder *in, bale_labeller *self);
    /* Called once the variable is closed or gone. */
    void (*destroy)(bale_labeller *self);
};

/* For a variable that no one else holds yet. Takes over the labeller, also if it fails.
 * `bale_variable_ignore_labels` is for a variable that is to have none, whatever its attributes. */
bale_status bale_set_labeller(bale_array *variable, bale_labeller *labeller, bale_error *error);

/* Borrowed until the builder is finished; null if the variable has none. */
bale_labeller *bale_labeller_of(bale_builder *in, bale_array *variable);

/* False if the handle surely has no labels. It takes no lock, and knows only of the commits that
 * have been looked at, so ask after taking the snapshot. */
bool bale_may_have_labels(bale_array *handle);

/* `bale_labelled_of`, but the attributes of an array without labels are not passed on. */
bale_labelled bale_labelled_operand(bale_builder *in, bale_array *handle);

/* Sets the dimensions from `_ARRAY_DIMENSIONS`. False, and it leaves them, unless that is a list
 * with an item for each axis and no name twice. */
bool bale_read_dims(bale_builder *in, bale_named *named);

/* Without those that name other arrays or dimensions, which saving makes again. */
bale_attributes *bale_without_links(bale_builder *in, bale_attributes *attributes);

/* The attributes and labels of `array` with its values, for a new variable. The caller releases
 * the state, which is empty after a failure. */
bale_state bale_labelled_state(bale_builder *in, const bale_labelled *array);

/* For a transaction that changes the shape of an array in memory: gives its pending state the names
 * and coordinates of `labels`, whose values are not looked at. The second drops the coordinates
 * along one axis. */
void bale_relabel_state(bale_builder *in, bale_state *state, const bale_labelled *labels);
bale_status bale_unlabel_axis(bale_state *state, int axis, bale_error *error);

/* copies.c */

/* Gives a variable that no one else holds yet the labels of `source` as of the builder's moment;
 * and its attributes, if that is a view. With `copies`, the coordinates are read into memory. */
void bale_pass_labels(bale_builder *in, bale_array *made, bale_array *source, bool copies);

#endif
