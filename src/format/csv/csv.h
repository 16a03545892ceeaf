/* Tables of numbers in text, with any dates and names beside them. Opening one checks all of it and
 * notes where its rows are, and a read converts only the rows that it needs. So a table of any size
 * takes next to no memory. */
#ifndef BALE_FORMAT_CSV_CSV_H
#define BALE_FORMAT_CSV_CSV_H

#include "format/dataset.h"
#include "format/table.h"

/* By the first 16 bytes. */
bool bale_is_text_file(const uint8_t *start, bale_file *file);

bale_status bale_csv_open(bale_opened *opened, const bale_opening *opening, bale_error *error);

/* `elements` has the values of `source`, real numbers in at most two dimensions, in C order.
 * `margins` may be null. */
void bale_csv_write(bale_builder *in, bale_file *file, bale_file *elements, bale_state source,
                    const bale_margins *margins, char delimiter);

#endif
