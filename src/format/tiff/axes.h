/* The axes that the pages of a stack make, as the program that wrote them has noted. */
#ifndef BALE_FORMAT_TIFF_AXES_H
#define BALE_FORMAT_TIFF_AXES_H

#include "format/tiff/stack.h"

/* In the description of a page that tifffile has written in the place of many. */
#define BALE_TIFF_TRUNCATED "\"truncated\": true"

/* Those of the named axes that are longer than 1, and then the page's. */
bale_tiff_axes bale_tiff_named_axes(const char *names, const int64_t *lengths,
                                    const bale_tiff_page *page);

/* Sets `axes`, unless they are described already, and `run`. `directory` stands on the first page,
 * whose tags are in `attributes`. The names of the axes are added to those. */
bale_status bale_tiff_find_axes(bale_tiff_stack *stack, bale_tiff_directory *directory,
                                json_object *attributes, bale_error *error);

#endif
