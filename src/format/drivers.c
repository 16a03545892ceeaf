/* The table of formats, and finding a row by a file's content, a folder's or a path's extension. */
#include "format/driver.h"

#include "store/zip.h"

#include <errno.h>
#include <strings.h>

/* Each row is the `bale_NAME_driver` that a folder defines. The weaker a format's marks are, the
 * later it comes. */
/* clang-format off */
#define DRIVERS(X)                                                                                 \
    X(bale)                                                                                        \
    X(b2nd)                                                                                        \
    X(zarr)                                                                                        \
    X(npy)                                                                                         \
    X(npz)                                                                                         \
    X(netcdf)                                                                                      \
    X(tiff)                                                                                        \
    X(safetensors)                                                                                 \
    X(blosc)                                                                                       \
    X(hdf5)                                                                                        \
    X(mtx)                                                                                         \
    X(csv)                                                                                         \
    X(tsv)
/* clang-format on */

#define DECLARE(name) extern const bale_driver bale_##name##_driver;
#define ROW(name) &bale_##name##_driver,
DRIVERS(DECLARE)
const bale_driver *const bale_drivers[] = {DRIVERS(ROW) NULL};

const bale_driver *bale_driver_named(const char *name) {
    const bale_driver *const *row = bale_drivers;
    while (*row && strcasecmp((*row)->name, name) != 0)
        row++;
    return *row;
}

bale_status bale_driver_of_file(const bale_driver **driver, bale_file *file, bale_error *error) {
    uint8_t start[BALE_START_SIZE] = {0};
    *driver = NULL;
    if (file->state.size == 0)
        return BALE_FAIL(error, BALE_ERROR_CORRUPT, "the file is empty");
    BALE_TRY(bale_file_read(file, start, bale_min(file->state.size, sizeof start), 0, error));
    if (bale_is_zip(start))
        return BALE_OK;
    for (const bale_driver *const *row = bale_drivers; (*driver = *row); row++)
        if ((*row)->matches && (*row)->matches(start, file))
            return BALE_OK;
    return BALE_FAIL(error, BALE_ERROR_UNSUPPORTED, BALE_UNKNOWN_FORMAT "; %s",
                     memcmp(start, "\x1f\x8b", 2) == 0 ? "it is gzipped, so unpack it first"
                                                       : "a raw file needs its dtype and shape");
}

bale_status bale_driver_of_folder(const bale_driver **driver, bale_context *context,
                                  const char *path, bale_error *error) {
    for (const bale_driver *const *row = bale_drivers; (*driver = *row); row++) {
        for (const char *const *name = (*row)->documents; *name; name++) {
            const int failure =
                BALE_IO(context, inspect, bale_path_join(path, *name).text, &(bale_file_state){0});
            if (failure != ENOENT)
                return bale_io_checked(failure, "inspect", path, error);
        }
    }
    return BALE_OK;
}

/* The end of the last part of a path that has the extension; null if none has. */
static const char *find_extension(const char *path, const char *extension) {
    const char *found = NULL;
    for (const char *at = path; extension && (at = strcasestr(at, extension));) {
        at += strlen(extension);
        if (!*at || *at == '/' || strncmp(at, "::", 2) == 0)
            found = at;
    }
    return found;
}

/* "a.zarr/b.npy" is a .npy file, but "a.zarr::b.npy" is a member. */
const bale_driver *bale_driver_of_path(size_t *root_length, const char *path) {
    const bale_driver *found = NULL;
    for (const bale_driver *const *row = bale_drivers; *row; row++) {
        const char *end = find_extension(path, (*row)->extension),
                   *other = find_extension(path, (*row)->alias);
        end = other && (!end || other > end) ? other : end;
        const bool is_tree = (*row)->can & BALE_FORMAT_TREE;
        const bool decides =
            end && (*end == ':' ? bale_has_member_paths(*row) : !is_tree && !end[strspn(end, "/")]);
        if (decides || (end && is_tree)) {
            found = *row;
            *root_length = (size_t)(end - path);
        }
        if (decides)
            break;
    }
    return found;
}

bale_status bale_require_driver(const bale_driver **driver, size_t *root_length, const char *path,
                                bale_error *error) {
    return (*driver = bale_driver_of_path(root_length, path))
               ? BALE_OK
               : BALE_FAIL(error, BALE_ERROR_VALUE,
                           "save %.600s: the name must end in %s, which picks the format",
                           bale_path_shown(path).text, bale_extensions_with(0, 0).text);
}

bale_extensions bale_extensions_with(unsigned can, unsigned dtypes) {
    bale_extensions list = {""};
    const char *held = NULL; /* until it is known whether it is the last */
    for (const bale_driver *const *row = bale_drivers; *row; row++) {
        if (!(*row)->extension || can & ~(*row)->can || dtypes & ~(*row)->dtypes)
            continue;
        if (held)
            bale_text_append(list.text, sizeof list.text, "%s%s", *list.text ? ", " : "", held);
        held = (*row)->extension;
    }
    bale_text_append(list.text, sizeof list.text, "%s%s", *list.text ? " or " : "",
                     held ? held : "");
    return list;
}
