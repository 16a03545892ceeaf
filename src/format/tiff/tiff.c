#include "format/tiff/tiff.h"

#include "base/memory.h"
#include "format/tiff/stack.h"

#include <stdlib.h>

enum { MAX_STACKS = 1024 };

typedef struct stacks {
    bale_dataset dataset;
    bale_file *file;
    bale_tiff_stack *items;
    int count;
} stacks;

static bale_status list(bale_names *names, bale_dataset *dataset, bale_error *error) {
    for (int i = 0; i < ((stacks *)dataset)->count; i++)
        BALE_TRY(bale_names_add(names, dataset->context, error, "%d", i));
    return BALE_OK;
}

static bale_status open_stack(bale_array **array, bale_dataset *dataset, const char *name,
                              bale_error *error) {
    const stacks *self = (stacks *)dataset;
    const long number =
        *name && !name[strspn(name, "0123456789")] ? strtol(name, NULL, 10) : self->count;
    return number < self->count
               ? bale_tiff_stack_open(array, self->file, &self->items[number], error)
               : bale_no_such_member(error);
}

static void destroy(bale_dataset *dataset) {
    stacks *self = (stacks *)dataset;
    while (self->count > 0)
        bale_free(self->items[--self->count].offsets);
    bale_free(self->items);
    bale_file_release(self->file);
}

static bale_status add_page(stacks *self, TIFF *tiff, bale_error *error) {
    bale_context *context = self->dataset.context;
    const bale_tiff_page page = bale_tiff_page_of(tiff);
    int number = 0;
    while (number < self->count && memcmp(&self->items[number].page, &page, sizeof page) != 0)
        number++;
    if (number == MAX_STACKS)
        return BALE_FAIL(error, BALE_ERROR_UNSUPPORTED,
                         "it has more than the limit of %d sorts of page", MAX_STACKS);
    if (number == self->count) {
        BALE_TRY(BALE_RESERVE(self->items, context, number + 1, error));
        self->items[self->count++] = (bale_tiff_stack){page};
    }
    bale_tiff_stack *stack = &self->items[number];
    BALE_TRY(BALE_RESERVE(stack->offsets, context, stack->count + 1, error));
    stack->offsets[stack->count++] = bale_tiff.TIFFCurrentDirOffset(tiff);
    return BALE_OK;
}

static bale_status find_pages(stacks *self, bale_tiff_client *client, bale_error *error) {
    BALE_TRY(bale_tiff_client_open(client, self->file, error));
    for (;;) {
        uint32_t sort = 0;
        bale_tiff.TIFFGetField(client->tiff, TIFFTAG_SUBFILETYPE, &sort);
        if (!(sort & (FILETYPE_REDUCEDIMAGE | FILETYPE_MASK)) || !self->count)
            BALE_TRY(add_page(self, client->tiff, error));
        if (bale_tiff.TIFFLastDirectory(client->tiff))
            return BALE_OK;
        BALE_TRY(bale_context_check_cancel(self->dataset.context, error));
        BALE_TRY(bale_tiff_checked(client, bale_tiff.TIFFReadDirectory(client->tiff), error));
    }
}

bale_status bale_tiff_open(bale_opened *opened, const bale_opening *opening, bale_error *error) {
    static const bale_dataset_type type = {"tiff", list, open_stack, NULL, destroy};
    BALE_TRY(
        bale_dataset_new(&opened->dataset, opening->file->context, &type, sizeof(stacks), error));
    stacks *self = (stacks *)opened->dataset;
    self->file = bale_file_retain(opening->file);
    bale_tiff_client client;
    bale_status status = find_pages(self, &client, error);
    bale_tiff_client_close(&client);
    if (status != BALE_OK || self->count > 1)
        return status;
    status = open_stack(&opened->array, opened->dataset, "0", error);
    bale_dataset_release(opened->dataset);
    opened->dataset = NULL;
    return status;
}
