#include "format/netcdf/hdf5/inputs.h"

#include "base/cache.h"
#include "base/memory.h"
#include "store/object_file.h"

#include <errno.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

/* Stands for the folder on a server. */
#define SERVER "/(the folder of the file on its server)/"

static XXH128_hash_t hash_of(const char *name) { return XXH3_128bits(name, strlen(name)); }

static int64_t number_of(const bale_hdf5_inputs *self, const char *name) {
    const XXH128_hash_t hash = hash_of(name);
    return bale_table_get(&self->by_name, hash.low64, hash.high64);
}

static bale_status add(bale_hdf5_inputs *self, const char *name, bale_file *file,
                       bale_error *error) {
    const int64_t number = self->names.count;
    const XXH128_hash_t hash = hash_of(name);
    BALE_TRY(bale_grow((void *)&self->files, file->context,
                       (number + 1) * (int64_t)sizeof(bale_file *), error));
    BALE_TRY(bale_names_add(&self->names, file->context, error, "%s", name));
    self->files[number] = bale_file_retain(file);
    return bale_table_put(&self->by_name, file->context, hash.low64, hash.high64, number, error);
}

bale_status bale_hdf5_inputs_start(bale_hdf5_inputs *self, const bale_opening *opening,
                                   bale_error *error) {
    if (opening->local_path)
        return add(self, opening->local_path, opening->file, error);
    const char *url = opening->given, *query = url + strcspn(url, "?"), *name = query;
    while (name > url && name[-1] != '/')
        name--;
    bale_path own = {SERVER}, folder = {""};
    bale_text_append(own.text, sizeof own.text, "%.*s", (int)(query - name), name);
    bale_text_append(folder.text, sizeof folder.text, "%.*s%s", (int)(name - url), url, query);
    self->spool = bale_spool_retain(opening->spool);
    BALE_TRY(add(self, own.text, opening->file, error));
    return bale_store_open(&self->folder, opening->file->context, folder.text,
                           opening->options->remote, error);
}

void bale_hdf5_inputs_free(bale_hdf5_inputs *self) {
    for (int64_t i = 0; i < self->names.count; i++) {
        if (self->files[i]->remote)
            bale_cache_evict(self->files[i]->context, &self->files[i]->handle);
        bale_file_release(self->files[i]);
    }
    bale_free((void *)self->files);
    bale_names_free(&self->names);
    bale_table_free(&self->by_name);
    bale_store_release(self->folder);
    bale_spool_release(self->spool);
}

/* A server has no links, so only "." and ".." have to go. */
static bale_status resolve(bale_path *resolved, const bale_hdf5_inputs *self, const char *path,
                           bale_error *error) {
    if (!self->folder)
        return bale_path_resolve(resolved, self->files[0]->context, path, "open", error);
    *resolved = (bale_path){""};
    for (size_t length; *(path += strspn(path, "/")); path += length) {
        char *last = strrchr(resolved->text, '/');
        length = strcspn(path, "/");
        if (length > 2 || strspn(path, ".") < length)
            bale_text_append(resolved->text, BALE_MAX_PATH, "/%.*s", (int)length, path);
        else if (length == 2 && last)
            *last = '\0';
    }
    return BALE_OK;
}

/* The first has its name also once it is renamed. */
int64_t bale_hdf5_inputs_find(const bale_hdf5_inputs *self, const char *path) {
    bale_path resolved;
    const int64_t number = number_of(self, path);
    return number < 0 && resolve(&resolved, self, path, NULL) == BALE_OK
               ? number_of(self, resolved.text)
               : number;
}

static bale_status refuse(const char *name, const char *reason, bale_error *error) {
    return BALE_FAIL(error, BALE_ERROR_UNSUPPORTED, "it links to the file '%.300s', %s", name,
                     reason);
}

static bool is_on_disk(const bale_hdf5_inputs *self, const char *path) {
    bale_file_state state;
    return !self->folder && BALE_IO(self->files[0]->context, inspect, path, &state) == 0 &&
           !state.is_folder && state.size;
}

/* Gives null if it is missing. There may be thousands, so none keeps a descriptor. */
static bale_status open_input(bale_file **file, const bale_hdf5_inputs *self, const char *resolved,
                              bale_error *error) {
    if (self->folder)
        return bale_object_file_open(file, self->folder, resolved + strlen(SERVER), self->spool,
                                     error);
    BALE_TRY(bale_file_open(file, self->files[0]->context, resolved, false, error));
    bale_file_suspend(*file);
    return BALE_OK;
}

/* Looks where HDF5 looks first, since that may open the sources of a virtual dataset by itself:
 * beside the origin, unless the name is an absolute one that exists. */
bale_status bale_hdf5_inputs_admit(bale_file **file, bale_path *path, bale_hdf5_inputs *self,
                                   const char *origin, const char *name, bale_error *error) {
    const char *first = self->names.items[0];
    bale_path resolved;
    *path = (bale_path){""};
    if (*name == '/' && is_on_disk(self, name))
        bale_text_append(path->text, BALE_MAX_PATH, "%s", name);
    else
        bale_text_append(path->text, BALE_MAX_PATH, "%s/%s", bale_path_folder(origin).text,
                         *name == '/' ? strrchr(name, '/') + 1 : name);
    if (!self->folder && !is_on_disk(self, path->text))
        return refuse(name, "which is missing", error);
    BALE_TRY(resolve(&resolved, self, path->text, error));
    if (strncmp(resolved.text, first, (size_t)(strrchr(first, '/') + 1 - first)) != 0)
        return refuse(name, "and bale follows no link out of its folder", error);
    const int64_t number = number_of(self, resolved.text);
    if (number >= 0) {
        *file = self->files[number];
        return BALE_OK;
    }
    BALE_TRY(open_input(file, self, resolved.text, error));
    if (!*file)
        return refuse(name, "which is missing", error);
    const bale_status status = add(self, resolved.text, *file, error);
    bale_file_release(*file);
    return status;
}
