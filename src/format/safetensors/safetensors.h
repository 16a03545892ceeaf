/* safetensors: the size of a header, the header as JSON, and the elements of each tensor. */
#ifndef BALE_FORMAT_SAFETENSORS_SAFETENSORS_H
#define BALE_FORMAT_SAFETENSORS_SAFETENSORS_H

#include "format/saving.h"

#define BALE_SAFETENSORS_METADATA "__metadata__"

/* Such as "F32". Null if the format lacks the dtype. */
const char *bale_safetensors_type(const bale_dtype *dtype);

/* The caller releases what these two give, even after a failure. */
bale_status bale_safetensors_open(bale_dataset **dataset, bale_file *file, bale_error *error);
bale_status bale_safetensors_read_json(json_object **object, bale_file *file, int64_t offset,
                                       int64_t size, bale_error *error);

json_object *bale_safetensors_header(const bale_dataset *dataset);

/* index.c */
bool bale_is_safetensors_index(const uint8_t *start, bale_file *file);
bale_status bale_safetensors_open_index(bale_dataset **dataset, const bale_opening *opening,
                                        bale_error *error);

/* write.c */
void bale_safetensors_begin(bale_saving *saving);

#endif
