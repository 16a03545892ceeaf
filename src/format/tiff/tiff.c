#include "format/tiff/tiff.h"

#include "base/memory.h"
#include "format/tiff/image.h"

#include <stdlib.h>

typedef struct images {
    bale_dataset dataset;
    bale_file *file;
    bale_tiff_contents contents;
    bale_tiff_sidecars sidecars;
} images;

static bale_status list(bale_names *names, bale_dataset *dataset, bale_error *error) {
    for (long long i = 0; i < ((images *)dataset)->contents.count; i++)
        BALE_TRY(bale_names_add(names, dataset->context, error, "%lld", i));
    return BALE_OK;
}

static bale_status open_image(bale_array **array, bale_dataset *dataset, const char *name,
                              bale_error *error) {
    const images *self = (images *)dataset;
    const int64_t number =
        *name && !name[strspn(name, "0123456789")] ? strtoll(name, NULL, 10) : INT64_MAX;
    if (number >= self->contents.count)
        return bale_no_such_member(error);
    return bale_tiff_image_open(array, self->file, &self->contents.images[number],
                                number ? &(bale_tiff_sidecars){0} : &self->sidecars, error);
}

static void destroy(bale_dataset *dataset) {
    images *self = (images *)dataset;
    bale_tiff_contents_free(&self->contents);
    bale_tiff_sidecars_free(&self->sidecars);
    bale_file_release(self->file);
}

static bale_status survey(images *self, bale_tiff_client *client, const bale_opening *opening,
                          bale_error *error) {
    bale_tiff_directory *directory = &client->directory;
    BALE_TRY(bale_tiff_client_open(client, self->file, error));
    BALE_TRY(bale_tiff_find_contents(&self->contents, client, error));
    const bale_tiff_image *first = self->contents.images;
    BALE_TRY(bale_tiff_directory_read(directory, *first->pixels.offsets, error));
    return bale_tiff_find_sidecars(&self->sidecars, opening,
                                   bale_tiff_find(directory, BALE_TIFF_TIEPOINT) ||
                                       bale_tiff_find(directory, BALE_TIFF_TRANSFORMATION),
                                   first->mask.count, error);
}

bale_status bale_tiff_open(bale_opened *opened, const bale_opening *opening, bale_error *error) {
    static const bale_dataset_type type = {"tiff", list, open_image, NULL, destroy};
    BALE_TRY(
        bale_dataset_new(&opened->dataset, opening->file->context, &type, sizeof(images), error));
    images *self = (images *)opened->dataset;
    self->file = bale_file_retain(opening->file);
    bale_tiff_client client;
    bale_status status = survey(self, &client, opening, error);
    bale_tiff_client_close(&client);
    if (status != BALE_OK || self->contents.count > 1)
        return status;
    status = open_image(&opened->array, opened->dataset, "0", error);
    bale_dataset_release(opened->dataset);
    opened->dataset = NULL;
    return status;
}
