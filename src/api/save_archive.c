/* Saving arrays with names in one file: as .npz, or as safetensors. */
#include "api/formats.h"

#include "base/memory.h"
#include "format/npy/npy.h"
#include "format/safetensors/safetensors.h"
#include "kinds/dispatch.h"
#include "kinds/sparse/sparse.h"
#include "plan/execute.h"
#include "store/zip.h"

typedef struct npz_source {
    const bale_archive *archive;
    bale_file *target;
} npz_source;

static bale_status make_npy(bale_file **file, int64_t *size, void *user, int64_t index,
                            bale_error *error) {
    const npz_source *self = user;
    bale_array *array = self->archive->arrays[index], *flat = NULL;
    bale_file_state state = {0};
    BALE_TRY(bale_file_create_scratch(file, array->context, self->target->path, error));
    bale_status status = bale_npy_create(&flat, *file, array->dtype, &array->shape, error);
    if (status == BALE_OK)
        status = bale_exec_write(flat, array, self->target->path, error);
    if (status == BALE_OK)
        status = bale_file_inspect(&state, *file, error);
    *size = state.size;
    bale_release(flat);
    return BALE_EXPLAIN(status, error, "%s", self->archive->names.items[index]);
}

bale_status bale_write_npz(bale_file *file, const bale_archive *archive, bale_error *error) {
    bale_names keys = {0};
    bale_status status = archive->names.count
                             ? BALE_OK
                             : BALE_FAIL(error, BALE_ERROR_VALUE, "the group has no arrays");
    for (int64_t i = 0; status == BALE_OK && i < archive->names.count; i++)
        status = bale_names_add(&keys, file->context, error, "%s.npy", archive->names.items[i]);
    if (status == BALE_OK)
        status = bale_zip_write(file, &keys, archive->deflate, make_npy,
                                &(npz_source){archive, file}, error);
    bale_names_free(&keys);
    return status;
}

bale_status bale_write_safetensors(bale_file *file, const bale_archive *archive,
                                   bale_error *error) {
    bale_array **targets;
    BALE_TRY(BALE_NEW(targets, file->context, archive->names.count, error));
    bale_status status = bale_safetensors_create(targets, file, &archive->names, archive->arrays,
                                                 archive->attributes, error);
    for (int64_t i = 0; i < archive->names.count; i++) {
        if (status == BALE_OK)
            status = bale_exec_write(targets[i], archive->arrays[i], file->path, error);
        bale_release(targets[i]);
    }
    bale_free(targets);
    return status;
}

void bale_archive_add(bale_builder *in, bale_archive *archive, const char *name,
                      bale_array *array) {
    if (bale_require_dense(in, array) &&
        BALE_STEP(in, bale_names_add(&archive->names, in->context, in->error, "%s", name)))
        archive->arrays[archive->names.count - 1] = array;
}

/* A .npz file takes the codecs "zlib" and "none". */
static void write_archive(bale_builder *in, bale_archive *archive, bale_archive_writer *write,
                          bale_storage storage) {
    bale_file *file = NULL;
    if (write == bale_write_npz &&
        (storage.codec == BALE_CODEC_ZLIB || storage.codec == BALE_CODEC_NONE)) {
        archive->deflate = storage.codec == BALE_CODEC_ZLIB;
        storage.codec = BALE_CODEC_AUTO;
    }
    if (BALE_STEP(in, bale_create_plain(&file, in->context, &storage, in->error)) &&
        BALE_STEP(in, write(file, archive, in->error)))
        bale_build_note(in,
                        bale_file_publish(file, storage.overwrite, !storage.no_sync, in->error));
    bale_file_release(file);
    bale_names_free(&archive->names);
}

/* A sparse array goes to a .npz file as SciPy's does. Any other gets the name that NumPy gives. */
static bale_status store_alone(bale_array **result, bale_state source, const bale_storage *storage,
                               bale_archive_writer *write, bale_error *error) {
    bale_builder in = {source.version->context, .error = error};
    bale_array *arrays[BALE_SCIPY_MEMBERS],
        *array =
            storage->dtype ? bale_kinds_cast(&in, source.version, storage->dtype) : source.version;
    bale_archive archive = {
        .arrays = arrays, source.attributes, bale_as_sparse(array) && write == bale_write_npz};
    if (archive.deflate)
        bale_add_scipy_members(&in, &archive, array);
    else
        bale_archive_add(&in, &archive, "arr_0", array);
    write_archive(&in, &archive, write, *storage);
    if (bale_build_ok(&in))
        bale_build_note(&in, bale_open(result, in.context, storage->path, NULL, error));
    return bale_build_finish(NULL, &in, NULL);
}

bale_status bale_store_npz(bale_array **result, bale_state source, const bale_storage *storage,
                           bale_error *error) {
    return store_alone(result, source, storage, bale_write_npz, error);
}

bale_status bale_store_safetensors(bale_array **result, bale_state source,
                                   const bale_storage *storage, bale_error *error) {
    return store_alone(result, source, storage, bale_write_safetensors, error);
}

static void check_npz(bale_builder *in, bale_array *array, const bale_storage *storage) {
    if (!bale_numpy_has(array->dtype) && !(storage->dtype && array->dtype->kind == 'f'))
        BALE_REFUSE(in, BALE_ERROR_TYPE, "it is %.200s, which .npz lacks", array->dtype->name);
}

static void check_safetensors(bale_builder *in, bale_array *array, const bale_storage *storage) {
    (void)storage;
    if (!bale_safetensors_has(array->dtype))
        BALE_REFUSE(in, BALE_ERROR_TYPE, "it is %.200s, which safetensors lacks",
                    array->dtype->name);
}

bale_status bale_save_archive(bale_group *group, const bale_format *format,
                              const bale_storage *given, const bale_group_save_options *options,
                              bale_error *error) {
    bale_builder in = {group->context, .error = error};
    bale_storage storage = *given;
    bale_attributes *attributes = NULL;
    bale_names names = {0};
    bale_path path;
    if (BALE_STEP(&in, bale_path_resolve(&path, in.context, given->path, "create", error)) &&
        BALE_STEP(&in, bale_group_members(&names, group, error)))
        bale_build_note(&in, bale_group_attributes(&attributes, group, "", error));
    storage.path = path.text;
    bale_target_check *check = format->archive == bale_write_npz ? check_npz : check_safetensors;
    bale_archive archive = {.arrays = bale_build_memory(&in, names.count, sizeof(bale_array *)),
                            attributes};
    for (int64_t i = 0; i < names.count && bale_build_ok(&in); i++) {
        const char *name = names.items[i];
        bale_array *member = NULL;
        if (name[strlen(name) - 1] == '/' ||
            !BALE_STEP(
                &in, bale_member_to_save(&member, group, name, check, &storage, options, error)) ||
            !member)
            continue;
        bale_array *array = bale_build_snapshot(&in, member);
        if (storage.dtype && array->dtype->kind == 'f')
            array = bale_kinds_cast(&in, array, storage.dtype);
        bale_archive_add(&in, &archive, name, array);
        (void)BALE_EXPLAIN(in.status, error, "%s", name);
        bale_release(member);
    }
    write_archive(&in, &archive, format->archive, storage);
    bale_names_free(&names);
    bale_attributes_release(attributes);
    return bale_build_finish(NULL, &in, NULL);
}
