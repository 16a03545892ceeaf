/* A commit appends all that is new, syncs, and writes the root. The version that it makes is read
 * back before that, so that nothing can fail after it but the last sync. */
#include "format/b2nd/composite.h"

#include "base/memory.h"
#include "format/b2nd/home.h"
#include "kinds/dispatch.h"
#include "kinds/parts.h"

#include <errno.h>

static const bale_container_type container = {bale_bundle_new_part, bale_bundle_file_of,
                                              BALE_TO_FRAME};

typedef struct bundle_home {
    bale_home home;
    bale_context *context;
    bool writable, syncs;
    char path[];
} bundle_home;

static bale_status assemble(bale_array **composite, const bale_bundle *bundle, bale_error *error) {
    const bale_bundle_root *root = &bundle->root;
    const bale_composite_type *type = bale_find_composite_type(root->kind);
    BALE_TRY(bale_require_form(type, root->facts[0], root->part_count, error));
    bale_composite model = {0};
    BALE_TRY(bale_parse_dtype(&model.array.dtype, root->dtype, error));
    if (bale_shape_make(&model.array.shape, root->ndim, root->shape,
                        type->not_dense ? 1 : model.array.dtype->size, NULL) != BALE_OK)
        return BALE_FAIL(error, BALE_ERROR_CORRUPT, "its shape is not valid");
    memcpy(model.facts, root->facts, sizeof model.facts);
    bale_builder in = {bundle->parts[0]->context, .error = error};
    bale_array *made = bale_build_from_file(&in, type, &model, bundle->parts);
    return bale_build_finish(composite, &in, made);
}

static bale_status read_state(bale_state *state, const bale_bundle_root *root, bale_file *file,
                              bale_error *error) {
    bale_bundle bundle = {*root};
    bale_status status = bale_bundle_read_parts(&bundle, file, error);
    if (status == BALE_OK)
        status = assemble(&state->version, &bundle, error);
    if (status == BALE_OK)
        state->attributes = bale_attributes_retain(bundle.attributes);
    bale_bundle_release(&bundle);
    return status;
}

bale_status bale_composite_read(bale_state *state, bale_file *file, bale_error *error) {
    bale_bundle_root root;
    BALE_TRY(bale_bundle_read_root(&root, file, error));
    return read_state(state, &root, file, error);
}

/* All of a commit but its root. */
static bale_status prepare(bale_array **next, bale_bundle_root *root, bale_state state,
                           bale_file *file, bale_error *error) {
    const bale_array *array = state.version;
    bale_bundle pending = {
        {.ndim = (uint16_t)array->shape.ndim, .part_count = (uint16_t)array->input_count},
        .attributes = state.attributes};
    if (strlen(array->dtype->name) >= sizeof root->dtype)
        return BALE_FAIL(error, BALE_ERROR_TYPE, "a %s array of this dtype cannot be saved",
                         array->kind->name);
    bale_text_append(pending.root.kind, sizeof root->kind, "%s", array->kind->name);
    bale_text_append(pending.root.dtype, sizeof root->dtype, "%s", array->dtype->name);
    memcpy(pending.root.shape, array->shape.length, pending.root.ndim * sizeof *root->shape);
    memcpy(pending.root.facts, ((const bale_composite *)array)->facts, sizeof root->facts);
    memcpy(pending.parts, array->inputs, pending.root.part_count * sizeof *array->inputs);
    BALE_TRY(bale_bundle_write_parts(root, &pending, file, error));
    bale_state written = {0};
    BALE_TRY(read_state(&written, root, file, error));
    bale_attributes_release(written.attributes);
    *next = written.version;
    return BALE_OK;
}

/* For a file that no one else sees yet. The caller releases `*next` even after a failure. */
static bale_status write_whole(bale_array **next, bale_state state, bale_file *file,
                               bale_error *error) {
    bale_bundle_root root;
    BALE_TRY(prepare(next, &root, state, file, error));
    return bale_file_write(file, &root, sizeof root, 0, error);
}

static bale_status commit(bale_array **committed, bale_home *home, bale_state pending,
                          bale_error *error) {
    const bool syncs = ((bundle_home *)home)->syncs;
    bale_file *file = bale_bundle_file_of(pending.version->inputs[0]);
    bale_bundle_root old, root;
    bale_file_state before;
    bale_array *next = NULL;
    BALE_TRY(bale_file_inspect(&before, file, error));
    BALE_TRY(bale_bundle_read_root(&old, file, error));
    bale_status status = prepare(&next, &root, pending, file, error);
    if (status == BALE_OK && syncs)
        status = bale_file_sync(file, error);
    if (status != BALE_OK)
        bale_file_truncate(file, before.size);
    else
        status = bale_file_switch(file, &root, &old, sizeof root, syncs, error);
    if (status == BALE_OK)
        *committed = next;
    else
        bale_release(next);
    return status;
}

static bale_status create(bale_file **file, bale_context *context, const char *path, bool syncs,
                          bale_error *error) {
    BALE_TRY(bale_file_create(file, context, path, error));
    (*file)->eager = syncs;
    return bale_bundle_start(*file, error);
}

static bale_status tidy(bale_array **tidied, bale_home *home, bale_state state, bool force,
                        bale_error *error) {
    const bundle_home *self = (bundle_home *)home;
    const bale_array *version = state.version;
    bale_file_state now;
    BALE_TRY(bale_file_inspect(&now, bale_bundle_file_of(version->inputs[0]), error));
    const int64_t needed = bale_bundle_live_size(version->inputs, version->input_count);
    if (force ? now.size <= needed : !bale_is_wasteful(now.size - needed, needed, &now))
        return BALE_OK;
    bale_file *file = NULL;
    bale_array *next = NULL;
    bale_status status = create(&file, self->context, self->path, self->syncs, error);
    if (status == BALE_OK)
        status = write_whole(&next, state, file, error);
    if (status == BALE_OK)
        status = bale_file_publish(file, true, self->syncs, error);
    if (status == BALE_OK)
        *tidied = bale_retain(next);
    bale_release(next);
    bale_file_release(file);
    return status;
}

static bale_status load(bale_state *state, const bundle_home *self, bale_error *error) {
    bale_file *file;
    BALE_TRY(bale_file_open(&file, self->context, self->path, self->writable, error));
    file->eager = self->syncs;
    const bale_status status = bale_composite_read(state, file, error);
    bale_file_release(file);
    return BALE_EXPLAIN(status, error, "open %s", self->path);
}

/* Each commit puts the header of the first part in another place. */
static bale_status refresh(bale_state *newer, bale_home *home, const bale_array *known,
                           bale_error *error) {
    const bundle_home *self = (bundle_home *)home;
    const bale_b2nd *first = (const bale_b2nd *)known->inputs[0];
    bale_file_state now;
    const int failure = BALE_IO(self->context, inspect, self->path, &now);
    if (failure == ENOENT) /* as with any removed file, what is open can still be read */
        return BALE_OK;
    BALE_TRY(bale_io_checked(failure, "open", self->path, error));
    if (now.identity != first->frame.seen.identity)
        return load(newer, self, error);
    bale_bundle_root root;
    bale_status status = bale_bundle_read_root(&root, first->file, error);
    if (status == BALE_OK && (root.headers[0] != first->frame.size ||
                              bale_b2nd_kind.verify(known->inputs[0], NULL) != BALE_OK))
        status = read_state(newer, &root, first->file, error);
    return BALE_EXPLAIN(status, error, "open %s", self->path);
}

static bale_status lock(void **held, bale_home *home, bale_error *error) {
    BALE_TRY(bale_frame_lock(held, ((bundle_home *)home)->context, home->path, error));
    return bale_io_checked(*held ? 0 : ENOENT, "change", home->path, error);
}

static void destroy(bale_home *home) { bale_free(home); }

static bale_status new_home(bundle_home **out, bale_context *context, const char *path,
                            const bale_open_options *options, bale_error *error) {
    bundle_home *self;
    BALE_TRY(BALE_NEW_BYTES(self, context, (int64_t)(sizeof *self + strlen(path) + 1), error));
    *self =
        (bundle_home){{self->path, refresh, lock, commit, tidy, destroy, .container = &container},
                      context,
                      options->writable,
                      !options->no_sync};
    memcpy(self->path, path, strlen(path) + 1);
    *out = self;
    return BALE_OK;
}

bale_status bale_composite_open(bale_array **array, bale_file *file,
                                const bale_open_options *options, bale_error *error) {
    bundle_home *self;
    bale_state state = {0};
    BALE_TRY(new_home(&self, file->context, file->path, options, error));
    const bale_status status = bale_composite_read(&state, file, error);
    if (status == BALE_OK)
        return bale_variable_new(array, state, &self->home, !options->writable, error);
    bale_free(self);
    return BALE_EXPLAIN(status, error, "open %s", file->path);
}

/* What it replaces is locked, so that none of its writers puts it back. */
static bale_status publish(bale_file *file, const bale_storage *storage, bale_error *error) {
    void *held = NULL;
    if (storage->overwrite)
        BALE_TRY(bale_frame_lock(&held, file->context, file->path, error));
    const bale_status status =
        bale_file_publish(file, storage->overwrite, !storage->no_sync, error);
    bale_path_unlock(held, file->context);
    return status;
}

static bale_status copy_to(bale_array **copy, bale_state source, const bale_storage *storage,
                           bale_file *file, bale_error *error) {
    bale_builder in = {source.version->context, .error = error};
    bale_array *stored = bale_build_stored(&in, (bale_composite *)source.version, storage,
                                           (bale_container){&container, file});
    if (!file)
        return bale_build_finish(copy, &in, stored);
    if (bale_build_ok(&in))
        bale_build_note(&in,
                        write_whole(copy, (bale_state){stored, source.attributes}, file, error));
    return bale_build_finish(NULL, &in, NULL);
}

static bale_status store_at_path(bale_array **copy, bundle_home **home, bale_state source,
                                 const bale_storage *storage, bale_error *error) {
    bale_context *context = source.version->context;
    if (!storage->overwrite && BALE_IO(context, inspect, storage->path, &(bale_file_state){0}) == 0)
        return bale_io_checked(EEXIST, "create", storage->path, error); /* before the work */
    BALE_TRY(new_home(home, context, storage->path, &(bale_open_options){true, storage->no_sync},
                      error));
    bale_file *file = NULL;
    bale_status status = create(&file, context, storage->path, !storage->no_sync, error);
    if (status == BALE_OK)
        status = copy_to(copy, source, storage, file, error);
    if (status == BALE_OK)
        status = publish(file, storage, error);
    bale_file_release(file);
    return status;
}

bale_status bale_composite_store(bale_array **variable, bale_state source,
                                 const bale_storage *storage, bale_file *buffer,
                                 bale_error *error) {
    if (storage->folder && storage->path)
        return BALE_FAIL(error, BALE_ERROR_VALUE, "a %s array is one file, and never a folder",
                         source.version->kind->name);
    if (buffer)
        BALE_TRY(bale_bundle_start(buffer, error));
    bundle_home *home = NULL;
    bale_array *copy = NULL;
    const bale_status status = storage->path && !buffer
                                   ? store_at_path(&copy, &home, source, storage, error)
                                   : copy_to(&copy, source, storage, buffer, error);
    if (status == BALE_OK)
        return bale_variable_new(variable,
                                 (bale_state){copy, bale_attributes_retain(source.attributes)},
                                 home ? &home->home : NULL, false, error);
    bale_free(home);
    bale_release(copy);
    return status;
}

void bale_composite_preview(bale_saving *saving) {
    bale_builder *in = &saving->in;
    bale_composite *self = saving->own;
    bale_file *file = NULL;
    if (!self)
        return;
    if (saving->storage.path &&
        BALE_STEP(in,
                  bale_file_create_scratch(&file, in->context, saving->storage.path, in->error)))
        bale_build_note(in, bale_bundle_start(file, in->error));
    for (int i = 0; bale_build_ok(in) && i < self->array.input_count; i++)
        bale_saving_fill(saving,
                         bale_build_empty_part(in, self, i, &saving->storage,
                                               (bale_container){&container, file}),
                         self->array.inputs[i], NULL);
    for (int64_t i = 0; i < saving->fill_count; i++)
        saving->fills[i].revisable = false;
    bale_file_release(file);
}
