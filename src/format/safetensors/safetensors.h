/* safetensors: the size of a header, the header as JSON, and the elements of each tensor. */
#ifndef BALE_FORMAT_SAFETENSORS_SAFETENSORS_H
#define BALE_FORMAT_SAFETENSORS_SAFETENSORS_H

#include "format/saving.h"

#define BALE_SAFETENSORS_METADATA "__metadata__"

/* write.c */
void bale_safetensors_begin(bale_saving *saving);

#endif
