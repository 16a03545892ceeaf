/* The tags of a stack's pages, as attributes. */
#ifndef BALE_FORMAT_TIFF_TAGS_H
#define BALE_FORMAT_TIFF_TAGS_H

#include "format/tiff/stack.h"

/* Those of the directory's page, but for what only tells how its pixels are stored. A tag that has
 * no name goes by its number. Put `*attributes` even if this fails. */
bale_status bale_tiff_read_tags(json_object **attributes, bale_tiff_directory *directory,
                                bale_error *error);

/* If later pages differ from the first, whose tags `attributes` has, adds the list "pages". It has
 * for each page the tags that differ. One that a page lacks is null there, unless the stack is
 * described: its writer then gives the first page the tags of all. */
bale_status bale_tiff_add_page_tags(json_object *attributes, bale_tiff_directory *directory,
                                    const bale_tiff_stack *stack, bale_error *error);

/* 0 if no tag has that name. */
int bale_tiff_tag_named(const char *name);

/* A tag of one page, from those attributes. Null if it has none. */
json_object *bale_tiff_page_tag(json_object *attributes, int64_t page, const char *name);

#endif
