/* Numbers as people and spreadsheets write them. */
#ifndef BALE_FORMAT_CSV_NUMBERS_H
#define BALE_FORMAT_CSV_NUMBERS_H

#include "format/csv/records.h"

#include <bale/dtype.h>

typedef enum bale_csv_sort {
    BALE_CSV_TEXT,
    BALE_CSV_EMPTY,
    BALE_CSV_MISSING, /* a word for that, such as NA */
    BALE_CSV_WHOLE,   /* within 64 bits, and without a decimal mark */
    BALE_CSV_REAL,
    BALE_CSV_ROUNDED /* as REAL, but an integer of which a double loses digits */
} bale_csv_sort;

/* `decimal` is '.' or ','. The other of the two, a space or an apostrophe may group thousands.
 * Without `convert`, only a whole number gets its value; with it, none is called ROUNDED.
 * What is missing is NaN. */
bale_csv_sort bale_csv_number(bale_number *number, bale_csv_cell cell, char decimal, bool convert);

#endif
