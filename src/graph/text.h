/* Converting and searching text. */
#ifndef BALE_GRAPH_TEXT_H
#define BALE_GRAPH_TEXT_H

#include "graph/convert.h"
#include "kernel/strings.h"

/* After a failure it gives bool. */
const bale_dtype *bale_build_string_dtype(bale_builder *in, char kind, int64_t length);

/* A 0-d array of UTF-32 from UTF-8. */
bale_array *bale_build_string(bale_builder *in, const char *text);

/* Between text and text, numbers or times. Bytes are in `charset`. */
bale_array *bale_build_recoded(bale_builder *in, bale_array *array, const bale_dtype *dtype,
                               bale_charset charset);

/* Text, numbers or times as text of `kind`, wide enough for any that the array's dtype can hold. */
bale_array *bale_build_as_text(bale_builder *in, bale_array *array, char kind);

/* For each string, the int64 number of its bytes in `charset`, and of its characters. */
bale_array *bale_build_string_sizes(bale_builder *in, bale_array *array, bale_charset charset);
bale_array *bale_build_string_lengths(bale_builder *in, bale_array *array);

/* Converts two arrays of text to one kind. */
void bale_build_same_charset(bale_builder *in, bale_array *both[2]);

/* `start` and `end` have integers. */
bale_array *bale_build_string_search(bale_builder *in, bale_search how, bale_array *array,
                                     bale_array *part, bale_array *start, bale_array *end);

#endif
