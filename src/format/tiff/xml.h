/* The XML that GDAL and OME put into TIFF files, through Expat. */
#ifndef BALE_FORMAT_TIFF_XML_H
#define BALE_FORMAT_TIFF_XML_H

#include <bale/context.h>
#include <stdio.h>

/* An element, whose name has no prefix. The root's depth is 1. */
typedef struct bale_xml_element {
    const char *name;
    int depth;
    const char **attributes; /* at its start: names and values in turn, and a null */
    char *text;              /* at its end: what follows its last child, or its start */
} bale_xml_element;

typedef bale_status bale_xml_handler(void *user, const bale_xml_element *element,
                                     bale_error *error);

/* Parses UTF-8, until a handler fails. Text that is not XML is BALE_ERROR_CORRUPT. */
bale_status bale_xml_parse(bale_context *context, const char *text, bale_xml_handler *start,
                           bale_xml_handler *end, void *user, bale_error *error);

/* An attribute of an element that starts; empty if it has none of that name. */
const char *bale_xml_get(const bale_xml_element *element, const char *name);

/* The same for a count. What is no count gives -1. */
int64_t bale_xml_count(const bale_xml_element *element, const char *name, int64_t otherwise);

/* Writes text, which may be null, for within quotes or tags. GDAL escapes that of an item `twice`.
 */
void bale_xml_escape(FILE *xml, const char *text, bool twice);

#endif
