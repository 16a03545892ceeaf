/* The values are computed in one job first, since text is written from start to end. */
#include "format/csv/csv.h"
#include "format/saving.h"

typedef struct table {
    bale_array *values;
    bale_file *elements;
} table;

static void begin(bale_saving *saving) {
    table *self = saving->own = bale_build_memory(&saving->in, 1, sizeof *self);
    if (bale_saving_create_file(saving))
        self->values = bale_saving_fill_scratch(&self->elements, saving,
                                                bale_saving_values(saving, saving->items), "csv");
}

static void end(bale_saving *saving, char delimiter) {
    bale_builder *in = &saving->in;
    const table *self = saving->own;
    if (bale_build_ok(in))
        bale_csv_write(in, saving->file, self->elements,
                       (bale_state){self->values, saving->items->source.attributes},
                       saving->margins, delimiter);
    if (bale_build_ok(in))
        saving->result = bale_retain(self->values);
}

static void end_with_commas(bale_saving *saving) { end(saving, ','); }
static void end_with_tabs(bale_saving *saving) { end(saving, '\t'); }

const bale_driver bale_csv_driver = {.name = "CSV",
                                     .extension = ".csv",
                                     .dtypes = BALE_DTYPES_REAL | BALE_DTYPES_ML,
                                     .most_ndim = 2,
                                     .has_margins = true,
                                     .matches = bale_is_text_file,
                                     .unmarked = true,
                                     .open = bale_csv_open,
                                     .begin = begin,
                                     .end = end_with_commas};

/* The reader of CSV finds the delimiter for itself. */
const bale_driver bale_tsv_driver = {.name = "TSV",
                                     .extension = ".tsv",
                                     .dtypes = BALE_DTYPES_REAL | BALE_DTYPES_ML,
                                     .most_ndim = 2,
                                     .has_margins = true,
                                     .begin = begin,
                                     .end = end_with_tabs};
