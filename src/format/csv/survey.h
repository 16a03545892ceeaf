/* Finds out how a table is written, and checks every cell. Where two readings are possible it takes
 * neither. */
#ifndef BALE_FORMAT_CSV_SURVEY_H
#define BALE_FORMAT_CSV_SURVEY_H

#include "base/json.h"
#include "format/csv/records.h"

#include <bale/file.h>

typedef struct bale_csv_survey {
    char delimiter, decimal;
    const bale_dtype *dtype;
    int64_t rows;
    int first_column, columns; /* those around them are empty */
    int64_t band;              /* rows, of which each first one has an offset */
    int64_t *offsets;
    int64_t longest; /* record */
    json_object *attributes;
} bale_csv_survey;

/* `dtype` may be null. Free `offsets` and put `attributes` even if it fails. */
bale_status bale_csv_survey_text(bale_csv_survey *survey, bale_csv_text text,
                                 const bale_table_options *options, const bale_dtype *dtype,
                                 bale_error *error);

#endif
