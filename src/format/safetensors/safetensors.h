/* safetensors: the size of a header, the header as JSON, and the elements of each tensor. */
#ifndef BALE_FORMAT_SAFETENSORS_SAFETENSORS_H
#define BALE_FORMAT_SAFETENSORS_SAFETENSORS_H

#include "format/dataset.h"

/* By the first 16 bytes. */
bool bale_is_safetensors(const uint8_t *start, bale_file *file);

bale_status bale_safetensors_open(bale_opened *opened, const bale_opening *opening,
                                  bale_error *error);

#endif
