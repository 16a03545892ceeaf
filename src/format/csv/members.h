/* A table with labels is a dataset by the CF conventions: its numbers, and their coordinates. */
#ifndef BALE_FORMAT_CSV_MEMBERS_H
#define BALE_FORMAT_CSV_MEMBERS_H

#include "format/csv/survey.h"
#include "format/dataset.h"

/* `arrays` has the numbers, and then each of the survey's labels. */
bale_status bale_csv_dataset(bale_dataset **dataset, const bale_csv_survey *survey,
                             bale_array *const *arrays, const char *path, bale_error *error);

#endif
