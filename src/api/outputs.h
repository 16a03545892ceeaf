/* Saving arrays, each with the coordinates that its format can hold. */
#ifndef BALE_API_OUTPUTS_H
#define BALE_API_OUTPUTS_H

#include "api/api.h"
#include "format/driver.h"
#include "label/dataset.h"

typedef struct bale_output {
    bale_state state;            /* from `bale_state_to_copy` */
    const bale_storage *storage; /* may be null */
    const bale_labelled *labels; /* null for none */
    bale_dataset *within;        /* if set, it becomes this one's `member`, whatever the path */
    const char *member;
} bale_output;

/* Those of a handle at the builder's moment, or null. Take its state first. */
const bale_labelled *bale_labels_to_save(bale_builder *in, bale_array *array);

/* The attributes for a format that holds one array, and the rest in its attributes. */
bale_attributes *bale_lone_attributes(bale_builder *in, bale_attributes *attributes,
                                      const bale_labelled *labels);

/* The state for a driver of images, borrowed from the builder. */
bale_state bale_output_as_image(bale_builder *in, const bale_saving *saving,
                                const bale_output *output);

/* How the data is stored is not meant for its coordinates. */
bale_storage bale_storage_of_coordinates(const bale_storage *storage);

/* In as few passes as can be. The results, unless that is null, are set only if all succeed. */
bale_status bale_save_outputs(bale_array **results, const bale_output *outputs, int count,
                              bale_error *error);

#endif
