#include "api/formats.h"

#include "format/b2nd/b2nd.h"
#include "format/csv/csv.h"
#include "format/mtx/mtx.h"
#include "format/netcdf/netcdf.h"
#include "format/npy/npy.h"
#include "format/npy/npz.h"
#include "format/safetensors/safetensors.h"
#include "format/tiff/tiff.h"
#include "format/zarr/zarr.h"
#include "kinds/home.h"
#include "kinds/ragged.h"
#include "kinds/text.h"
#include "store/zip.h"

#include <strings.h>

#ifdef BALE_HAVE_NETCDF
#define IF_NETCDF(open) open
#else
#define IF_NETCDF(open) NULL
#endif
#ifdef BALE_HAVE_TIFF
#define IF_TIFF(open) open
#else
#define IF_TIFF(open) NULL
#endif

bale_status bale_read_own(bale_state *state, bale_file *file, bale_error *error) {
    char start[8];
    BALE_TRY(bale_file_read(file, start, sizeof start, 0, error));
    return (bale_is_bundle(start) ? bale_composite_read : bale_b2nd_read)(state, file, error);
}

static bale_status open_frame(bale_opened *opened, const bale_opening *opening, bale_error *error) {
    bale_state state = {0};
    BALE_TRY(bale_read_own(&state, opening->file, error));
    return bale_variable_fixed(&opened->array, state, opening->file->path, error);
}

static bale_status open_npy(bale_opened *opened, const bale_opening *opening, bale_error *error) {
    return bale_npy_open(&opened->array, opening->file, error);
}

static bale_status open_zip(bale_opened *opened, const bale_opening *opening, bale_error *error) {
    bale_store *zip = NULL;
    bale_names keys = {0};
    bale_path root;
    bale_status status = bale_store_of_zip(&zip, &keys, opening->file, error);
    if (status == BALE_OK)
        status = bale_zarr_find_root(&root, &keys)
                     ? bale_zarr_open(opened, zip, root.text, opening->options, error)
                     : bale_npz_open(&opened->dataset, zip, &keys, opening->spool, error);
    if (status == BALE_OK && !opened->array && !opened->dataset)
        status = BALE_FAIL(error, BALE_ERROR_CORRUPT, "the Zarr store in it has no root");
    if (status == BALE_OK && opened->dataset)
        status = bale_open_scipy(opened, opening->file->path, error);
    bale_names_free(&keys);
    bale_store_release(zip);
    return status;
}

static bale_status open_bare_chunk(bale_opened *opened, const bale_opening *opening,
                                   bale_error *error) {
    return bale_bare_chunk_read(&opened->array, opening->file, opening->options->dtype, error);
}

#ifdef BALE_HAVE_NETCDF
static bale_status make_rows(bale_array **array, const bale_rows *parts, bale_error *error) {
    bale_builder in = {parts->values->context, .error = error};
    bale_array *rows = bale_build_ragged(&in, parts->values, parts->offsets, parts->longest);
    return bale_build_finish(
        array, &in, parts->text_shape ? bale_build_text(&in, rows, parts->text_shape) : rows);
}

static bale_status open_hdf5(bale_opened *opened, const bale_opening *opening, bale_error *error) {
    return bale_hdf5_open(opened, opening, make_rows, error);
}
#endif

static bool is_zip(const uint8_t *start, bale_file *file) {
    (void)file;
    return memcmp(start, "PK\3\4", 4) == 0 || memcmp(start, "PK\5\6", 4) == 0;
}

static bool is_classic_netcdf(const uint8_t *start, bale_file *file) {
    (void)file;
    return memcmp(start, "CDF", 3) == 0 && start[3] >= 1 && start[3] <= 5;
}

/* Other programs' bytes may come first, as in MATLAB's files: 512 of them times a power of two. */
static bool is_hdf5(const uint8_t *start, bale_file *file) {
    static const char magic[] = "\x89HDF\r\n\x1a";
    char found[sizeof magic - 1];
    memcpy(found, start, sizeof found);
    for (int64_t at = 512; memcmp(found, magic, sizeof found) != 0; at *= 2)
        if (at >= file->state.size ||
            bale_file_read(file, found, sizeof found, at, NULL) != BALE_OK)
            return false;
    return true;
}

/* 42, or 43 for BigTIFF, in either byte order. */
static bool is_tiff(const uint8_t *start, bale_file *file) {
    (void)file;
    return (memcmp(start, "II", 2) == 0 && (bale_load_le(start + 2, 2) | 1) == 43) ||
           (memcmp(start, "MM", 2) == 0 && (bale_load_be(start + 2, 2) | 1) == 43);
}

static bool is_bare_chunk(const uint8_t *start, bale_file *file) {
    return bale_is_bare_chunk(start, file->state.size);
}

/* The weaker a format's marks are, the later it comes. */
static const bale_format formats[] = {
    {"b2nd", BALE_FRAME_MAGIC, NULL, open_frame, ".b2nd", bale_store_frame},
    {"bundle", BALE_BUNDLE_MAGIC, NULL, open_frame, NULL, bale_store_frame},
    {"Zarr", .extension = ".zarr", .store = bale_store_zarr}, /* a folder, which open.c tells */
    {"npy", BALE_NPY_MAGIC, NULL, open_npy, ".npy", bale_store_npy},
    {"zip", NULL, is_zip, open_zip, ".npz", bale_store_npz, bale_write_npz},
    {"NetCDF", NULL, is_classic_netcdf, IF_NETCDF(bale_netcdf_open)},
    {"TIFF", NULL, is_tiff, IF_TIFF(bale_tiff_open)},
    {"safetensors", NULL, bale_is_safetensors, bale_safetensors_open, ".safetensors",
     bale_store_safetensors, bale_write_safetensors},
    {"Blosc", NULL, is_bare_chunk, open_bare_chunk},
    {"HDF5", NULL, is_hdf5, IF_NETCDF(open_hdf5)},
    {"Matrix Market", NULL, bale_is_mtx, bale_open_mtx, ".mtx", bale_store_mtx},
    {"CSV", NULL, bale_is_text_file, bale_csv_open, ".csv", bale_store_csv},
    {"TSV", .extension = ".tsv", .store = bale_store_tsv},
};

bale_status bale_format_by_content(const bale_format **found, bale_file *file, bale_error *error) {
    uint8_t start[16] = {0};
    if (file->state.size == 0)
        return BALE_FAIL(error, BALE_ERROR_CORRUPT, "the file is empty");
    BALE_TRY(bale_file_read(file, start, bale_min(file->state.size, sizeof start), 0, error));
    for (*found = formats; *found < formats + BALE_COUNT(formats); ++*found) {
        const bale_format *format = *found;
        if (format->magic ? memcmp(start, format->magic, strlen(format->magic)) == 0
                          : format->matches && format->matches(start, file))
            return BALE_OK;
    }
    return BALE_FAIL(error, BALE_ERROR_UNSUPPORTED, BALE_UNKNOWN_FORMAT "; %s",
                     memcmp(start, "\x1f\x8b", 2) == 0 ? "it is gzipped, so unpack it first"
                                                       : "a raw file needs its dtype and shape");
}

/* The end of the last part of a path that has the extension; null if none has. */
static const char *find_extension(const char *path, const char *extension) {
    const char *found = NULL;
    for (const char *at = path; (at = strcasestr(at, extension));) {
        at += strlen(extension);
        if (!*at || *at == '/' || strncmp(at, "::", 2) == 0)
            found = at;
    }
    return found;
}

bool bale_split_zarr_path(bale_path *root, bale_path *name, const char *path) {
    const char *end = find_extension(path, ".zarr");
    if (!end)
        return false;
    *root = *name = (bale_path){""};
    bale_text_append(root->text, sizeof root->text, "%.*s", (int)(end - path), path);
    end += *end == ':' ? 2 : 0;
    end += strspn(end, "/");
    size_t length = strlen(end);
    while (length && end[length - 1] == '/')
        length--;
    bale_text_append(name->text, sizeof name->text, "%.*s", (int)length, end);
    return true;
}

const bale_format *bale_format_by_name(const char *path) {
    const bale_format *within = NULL;
    for (const bale_format *format = formats; format < formats + BALE_COUNT(formats); format++) {
        const char *end = format->extension ? find_extension(path, format->extension) : NULL;
        if (end && (format->store == bale_store_zarr ? *end == ':' : !end[strspn(end, "/")]))
            return format;
        if (end && format->store == bale_store_zarr)
            within = format;
    }
    return within;
}
