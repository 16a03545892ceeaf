/* The letters of `bale plot`'s pictures. */
#ifndef BALE_CLI_FONT_H
#define BALE_CLI_FONT_H

#include <stdint.h>

/* Rows from the top; the last two are below the line. Bit 4 of a row is its leftmost dot. */
enum { GLYPH_ROWS = 9, GLYPH_COLUMNS = 5 };

/* The rows of the next character of UTF-8 text, which it passes. That of an unknown one is a box.
 */
const uint8_t *take_glyph(const char **text);

#endif
