/* A .npy file is a header and then the elements, so the executor writes straight into it. */
#include "format/npy/in_place.h"
#include "format/saving.h"

static bool matches(const uint8_t *start, bale_file *file) {
    (void)file;
    return memcmp(start, BALE_NPY_MAGIC, strlen(BALE_NPY_MAGIC)) == 0;
}

static bale_status open_file(bale_opened *opened, const bale_opening *opening, bale_error *error) {
    if (!opening->options->writable)
        return bale_npy_open(&opened->array, opening->file, error);
    BALE_TRY(
        bale_npy_open_in_place(&opened->array, opening->file, !opening->options->no_sync, error));
    opened->follows = true;
    return BALE_OK;
}

static void begin(bale_saving *saving) {
    bale_builder *in = &saving->in;
    bale_array *values = bale_saving_values(saving, saving->items);
    if (bale_saving_create_file(saving) &&
        BALE_STEP(in, bale_npy_create(&saving->result, saving->file, values->dtype, &values->shape,
                                      in->error)))
        bale_saving_fill(saving, saving->result, values, NULL);
}

const bale_driver bale_npy_driver = {.name = "npy",
                                     .extension = ".npy",
                                     .dtypes = BALE_DTYPES_NUMPY,
                                     .assignable = true,
                                     .matches = matches,
                                     .open = open_file,
                                     .begin = begin};
