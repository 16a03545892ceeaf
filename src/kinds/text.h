/* Stored text of any length: the UTF-8 of all strings in C order, and their offsets. Operations
 * unpack it into elements as wide as its longest string, and storing such elements packs them. */
#ifndef BALE_KINDS_TEXT_H
#define BALE_KINDS_TEXT_H

#include "kinds/composite.h"

extern const bale_composite_type bale_text_type;

/* From a ragged array of valid UTF-8, with a row for each element of `shape`. */
bale_array *bale_build_text(bale_builder *in, bale_array *rows, const bale_extents *shape);

/* Any text, numbers or times as an array of this type. It measures the strings now. */
bale_array *bale_build_packed_text(bale_builder *in, bale_array *array);

#endif
