/* Cuts UTF-8 or 8-bit text into records and cells: with any line end, with quotes as in RFC 4180,
 * and without the spaces around a cell. */
#ifndef BALE_FORMAT_CSV_RECORDS_H
#define BALE_FORMAT_CSV_RECORDS_H

#include "io/file.h"

/* A delimiter that no text has. */
#define BALE_CSV_ONE_COLUMN '\x1f'

/* Where the text lies. */
typedef struct bale_csv_text {
    bale_file *file;
    int64_t start, end;
} bale_csv_text;

typedef struct bale_csv_cell {
    const char *text; /* within any quotes, where a quote is still doubled */
    int size;
    bool quoted;
} bale_csv_cell;

/* Set the first two members; the rest starts as zero. */
typedef struct bale_csv_records {
    bale_csv_text text; /* what is left of it */
    char delimiter;     /* a space stands for any run of spaces and tabs */

    /* The present record. It lasts until the next. */
    bale_csv_cell *cells;
    int count; /* 0 after the last record */
    bale_csv_cell whole;
    int64_t line, offset;

    int64_t next_line;
    char *buffer;
    int64_t at, size;
} bale_csv_records;

/* Past a limit, this fails with BALE_ERROR_UNSUPPORTED; but with BALE_ERROR_VALUE for a quote that
 * goes on too long, which another delimiter may cure. */
bale_status bale_csv_next(bale_csv_records *records, bale_error *error);

/* Goes to a record that starts at `offset` in the file. */
void bale_csv_seek(bale_csv_records *records, int64_t offset);

void bale_csv_records_free(bale_csv_records *records);

/* Whether the record is a comment, or has no cell with anything in it. */
bool bale_csv_is_blank(const bale_csv_records *records);
bool bale_csv_is_comment(const bale_csv_records *records);

/* Whether it is a spreadsheet's, such as #DIV/0!. */
bool bale_csv_is_error(bale_csv_cell cell);

#endif
