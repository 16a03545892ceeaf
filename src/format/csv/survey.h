/* Finds out how a table is written, and checks every cell. Where two readings are possible it takes
 * neither. */
#ifndef BALE_FORMAT_CSV_SURVEY_H
#define BALE_FORMAT_CSV_SURVEY_H

#include "base/json.h"
#include "format/csv/labels.h"

#include <bale/file.h>

typedef struct bale_csv_survey {
    char delimiter, decimal;
    const bale_dtype *dtype;
    int64_t rows;
    int columns, *places;   /* of the numbers; the other columns are labels, or empty */
    bale_csv_label *labels; /* the first is the index of the rows */
    int label_count;
    int64_t band; /* rows, of which each first one has an offset */
    int64_t *offsets;
    int64_t longest; /* record */
    json_object *attributes;
    json_object *names; /* all of the header, or null */
} bale_csv_survey;

/* `dtype` may be null. Free the survey even if it fails. */
bale_status bale_csv_survey_text(bale_csv_survey *survey, bale_csv_text text,
                                 const bale_table_options *options, const bale_dtype *dtype,
                                 bale_error *error);
void bale_csv_survey_free(bale_csv_survey *survey);

/* Null if the header has nothing for the column. */
const char *bale_csv_header_of(const bale_csv_survey *survey, int column);

#endif
