/* Dates and times of day as people and spreadsheets write them. */
#ifndef BALE_FORMAT_CSV_DATES_H
#define BALE_FORMAT_CSV_DATES_H

#include "format/csv/records.h"

#include <bale/file.h>

typedef struct bale_csv_field {
    int value;
    int digits; /* 0 for the name of a month */
} bale_csv_field;

/* A cell that is cut into its parts, before anyone knows which of them is the day. */
typedef struct bale_csv_date {
    bale_csv_field fields[3];
    int count; /* 0 for a time of day alone */
    bool has_clock, has_zone;
    bool spoiled; /* it starts as a date, and goes on as something else */
    int seconds;  /* from the day's midnight to the time in UTC */
    int nanoseconds;
    int precision; /* the digits of the fraction of a second, less the zeros at its end */
} bale_csv_date;

/* False if the cell is nothing like a date or a time. Digits alone are one only if `bare`. */
bool bale_csv_cut_date(bale_csv_date *date, bale_csv_cell cell, bool bare);

/* The seconds from 1970 to the start of its day; false if there is no such day in that order. Most
 * spellings have only one order, and ignore this one, unless it is `stated` by the user. */
bool bale_csv_day(int64_t *seconds, const bale_csv_date *date, bale_date_order order, bool stated);

#endif
