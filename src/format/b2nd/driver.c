/* bale's own format: a frame for a dense array, and a bundle for a composite. An array in memory
 * has the same chunks and blocks, so it is made in the same way. */
#include "format/b2nd/b2nd.h"
#include "format/b2nd/composite.h"
#include "format/b2nd/folder.h"
#include "format/saving.h"
#include "kinds/text.h"
#include "mutate/materialize.h"

#include <errno.h>

static bool matches(const uint8_t *start, bale_file *file) {
    (void)file;
    return memcmp(start, BALE_FRAME_MAGIC, strlen(BALE_FRAME_MAGIC)) == 0 || bale_is_bundle(start);
}

/* Only a local file that is opened by itself has its commits followed. */
static bale_status open_file(bale_opened *opened, const bale_opening *opening, bale_error *error) {
    bale_file *file = opening->file;
    char start[8];
    BALE_TRY(bale_file_read(file, start, sizeof start, 0, error));
    const bool is_bundle = bale_is_bundle(start);
    if ((opened->follows = opening->local_path && !opening->one_of_many)) {
        file->eager = !opening->options->no_sync;
        return is_bundle ? bale_composite_open(&opened->array, file, opening->options, error)
                         : bale_b2nd_open(&opened->array, file->context, file->path, file,
                                          opening->options, error);
    }
    bale_state state = {0};
    BALE_TRY((is_bundle ? bale_composite_read : bale_b2nd_read)(&state, file, error));
    return bale_variable_fixed(&opened->array, state, file->path, error);
}

static bale_status open_folder(bale_opened *opened, bale_store *store, const bale_opening *opening,
                               bale_error *error) {
    if (!bale_store_can(store, BALE_STORE_PATHS))
        return BALE_OK;
    const bale_path index = bale_store_path(store, BALE_FOLDER_INDEX);
    const int failure = BALE_IO(store->context, inspect, index.text, &(bale_file_state){0});
    if (!(opened->follows = failure != ENOENT))
        return BALE_OK;
    BALE_TRY(bale_io_checked(failure, "open", store->name, error));
    return bale_b2nd_open(&opened->array, store->context, store->name, NULL, opening->options,
                          error);
}

static bale_status create(bale_array **variable, const bale_saving *saving, const bale_array *model,
                          const bale_dtype *dtype, const bale_extents *shape, bale_error *error) {
    const bool in_file = saving->buffer || saving->storage.path;
    bale_chunked plan = {{.context = model->context, .dtype = dtype, .shape = *shape}};
    BALE_TRY(bale_materialize_choose(&plan, model, &saving->storage,
                                     in_file ? BALE_TO_FRAME : BALE_TO_MEMORY, error));
    BALE_TRY(in_file ? bale_b2nd_create(variable, &plan, &saving->storage, saving->buffer, error)
                     : bale_materialize_zeros(variable, &plan, error));
    const bale_status status = bale_variable_begin(*variable, error);
    if (status != BALE_OK) {
        bale_release(*variable);
        *variable = NULL;
    }
    return status;
}

/* The parts of a composite are written one at a time, so `own` keeps that for the end. */
static void begin(bale_saving *saving) {
    bale_builder *in = &saving->in;
    const bale_content *item = saving->items;
    bale_array *source = item->source.version;
    const bool text = item->storage.dtype->kind == 'T';
    bale_array *values =
        text ? bale_build_packed_text(in, source) : bale_saving_values(saving, item);
    const bale_array *model = text || source->kind->composite ? values : source;
    if (bale_build_ok(in) && values->kind->composite) {
        saving->own = values;
    } else if (BALE_STEP(in, create(&saving->result, saving, model, values->dtype, &values->shape,
                                    in->error))) {
        bale_variable_pending(saving->result)->attributes =
            bale_attributes_retain(item->source.attributes);
        bale_saving_fill(saving, saving->result, values, NULL);
    }
}

static void end(bale_saving *saving) {
    bale_builder *in = &saving->in;
    const bale_state composite = {saving->own, saving->items->source.attributes};
    if (saving->result)
        bale_build_note(in, bale_materialize_end(&saving->result, in->status, in->error));
    else if (bale_build_ok(in))
        bale_build_note(in, bale_composite_store(&saving->result, composite, &saving->storage,
                                                 saving->buffer, in->error));
}

enum {
    HOLDS = BALE_FORMAT_ATTRIBUTES | BALE_FORMAT_CHUNKS | BALE_FORMAT_BLOCKS | BALE_FORMAT_SPARSE |
            BALE_FORMAT_QUANTIZED | BALE_FORMAT_RAGGED | BALE_FORMAT_CHANGES
};

const bale_driver bale_b2nd_driver = {.name = "b2nd",
                                      .extension = ".b2nd",
                                      .can = HOLDS,
                                      .dtypes = BALE_DTYPES_ALL,
                                      .matches = matches,
                                      .open = open_file,
                                      .open_store = open_folder,
                                      .documents = {BALE_FOLDER_INDEX},
                                      .remove = bale_b2nd_remove,
                                      .begin = begin,
                                      .end = end,
                                      .preview = bale_composite_preview,
                                      .create = create};

const bale_driver bale_memory_driver = {.name = "an array in memory",
                                        .can = HOLDS,
                                        .dtypes = BALE_DTYPES_ALL,
                                        .begin = begin,
                                        .end = end,
                                        .preview = bale_composite_preview,
                                        .create = create};

static bool is_bare_chunk(const uint8_t *start, bale_file *file) {
    return bale_is_bare_chunk(start, file->state.size);
}

static bale_status open_bare_chunk(bale_opened *opened, const bale_opening *opening,
                                   bale_error *error) {
    return bale_bare_chunk_read(&opened->array, opening->file, opening->options->dtype, error);
}

const bale_driver bale_blosc_driver = {
    .name = "Blosc", .matches = is_bare_chunk, .open = open_bare_chunk};
