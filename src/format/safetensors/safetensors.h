/* safetensors: the size of a header, the header as JSON, and the elements of each tensor. */
#ifndef BALE_FORMAT_SAFETENSORS_SAFETENSORS_H
#define BALE_FORMAT_SAFETENSORS_SAFETENSORS_H

#include "format/dataset.h"

#define BALE_SAFETENSORS_METADATA "__metadata__"

static inline bool bale_safetensors_has(const bale_dtype *dtype) {
    return bale_is_number(dtype) && dtype->size <= 8;
}

/* By the first 16 bytes. */
bool bale_is_safetensors(const uint8_t *start, bale_file *file);

bale_status bale_safetensors_open(bale_opened *opened, const bale_opening *opening,
                                  bale_error *error);

/* Writes the header for arrays like these to a created file. It fills `targets` with the arrays
 * whose boxes are then to be written; the caller releases them even after a failure. */
bale_status bale_safetensors_create(bale_array **targets, bale_file *file, const bale_names *names,
                                    bale_array *const *arrays, const bale_attributes *attributes,
                                    bale_error *error);

#endif
