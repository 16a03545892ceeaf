/* The start of a table: its delimiter, and the lines above its first row of numbers. */
#ifndef BALE_FORMAT_CSV_PREAMBLE_H
#define BALE_FORMAT_CSV_PREAMBLE_H

#include "base/json.h"
#include "format/csv/records.h"

#include <bale/file.h>

typedef struct bale_csv_preamble {
    json_object
        *names; /* a list, with an empty string for a column without; null if there is none */
    json_object *title; /* the other lines, as a list */
    int64_t title_size;
    bool ends_in_one_cell;
} bale_csv_preamble;

/* Sets the delimiter of `records`, which has not been used, and leaves it at the first row. Put
 * both lists even if it fails. */
bale_status bale_csv_read_preamble(bale_csv_preamble *preamble, bale_csv_records *records,
                                   const bale_table_options *options, bale_error *error);

bale_status bale_csv_not_a_number(const bale_csv_records *records, int column, bale_error *error);

#endif
