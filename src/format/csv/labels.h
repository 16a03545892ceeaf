/* The columns of a table that say what its rows are: dates, times of day, and names. */
#ifndef BALE_FORMAT_CSV_LABELS_H
#define BALE_FORMAT_CSV_LABELS_H

#include "format/csv/dates.h"

#include <bale/dtype.h>

/* What a cell holds, and so its column. */
typedef enum bale_csv_role {
    BALE_CSV_UNKNOWN, /* it is empty, or has a word such as NA */
    BALE_CSV_NUMBERS,
    BALE_CSV_NAMES,
    BALE_CSV_DATES,
    BALE_CSV_CLOCKS
} bale_csv_role;

/* With either decimal mark. `bare` is as for `bale_csv_cut_date`, which fills `date`. */
bale_csv_role bale_csv_role_of(bale_csv_date *date, bale_csv_cell cell, bool bare);

/* Such as "12%", "$3", "<0.1", "5 mm" or "#DIV/0!". */
bool bale_csv_is_spoiled_number(bale_csv_cell cell);

/* A cell, for a message. Empty until there is one. */
typedef struct bale_csv_place {
    char text[100];
} bale_csv_place;

/* Unless it has one already. */
void bale_csv_note(bale_csv_place *place, const bale_csv_records *records, int column);

/* All that reading such a column takes. */
typedef struct bale_csv_label {
    int column;
    int clock; /* the column with the times of its dates; 0 if there is none */
    const bale_dtype *dtype;
    bale_date_order order;
    bool stated; /* the user gave the order */
    char decimal;
} bale_csv_label;

/* What its cells have been so far. Set `label.column`, `role`, `chosen` and `order`. */
typedef struct bale_csv_evidence {
    bale_csv_label label;
    bale_csv_role role;
    bool chosen;           /* by `index_col`, so anything will do */
    bale_date_order order; /* the user's */
    int64_t cells, spoiled;
    int longest, precision;
    bool has_clock, has_zone, lacks_zone, fractions, not_numbers[2];
    bool ends_century, starts_century;
    bale_csv_place first, stray, gap;
    bale_csv_place invalid[3]; /* in each order */
    bale_csv_place doubt[3];   /* which the two other orders read differently */
} bale_csv_evidence;

bale_status bale_csv_weigh(bale_csv_evidence *evidence, const bale_csv_records *records,
                           bale_error *error);

/* Completes `label`. `next` is that of the next column, or null; its times of day may become part
 * of these dates. `decimal` is the table's mark. */
bale_status bale_csv_settle(bale_csv_evidence *evidence, const bale_csv_evidence *next,
                            char decimal, bale_error *error);

/* One element. False if the cell is not what the survey saw. */
bool bale_csv_read_label(void *item, const bale_csv_label *label, const bale_csv_records *records);

#endif
