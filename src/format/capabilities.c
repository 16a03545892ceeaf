/* The one place that compares what is to be saved with what its driver says it can hold. */
#include "format/saving.h"

#include "codec/encoding.h"
#include "kinds/composite.h"

static const char *title_of(const bale_driver *driver) {
    return driver->extension ? driver->extension : driver->name;
}

bale_status bale_require_flags(const bale_driver *driver, unsigned can, bale_error *error) {
    static const struct {
        unsigned flag;
        bale_status code;
        const char *what;
    } needs[] = {{BALE_FORMAT_GROUPS, BALE_ERROR_VALUE, "groups"},
                 {BALE_FORMAT_CHUNKS, BALE_ERROR_VALUE, "codec, chunks or blocks"},
                 {BALE_FORMAT_BLOCKS, BALE_ERROR_VALUE, "blocks that are written one by one"},
                 {BALE_FORMAT_SHARDS, BALE_ERROR_VALUE, "shards or zarr_format"},
                 {BALE_FORMAT_RAGGED, BALE_ERROR_TYPE,
                  "ragged arrays, whose rows `to_dense` pads to one length"}};
    for (int i = 0; i < BALE_COUNT(needs); i++)
        if (needs[i].flag & can & ~driver->can)
            return BALE_FAIL(error, needs[i].code, "%s has no %s; save as %s", title_of(driver),
                             needs[i].what, bale_extensions_with(needs[i].flag, 0).text);
    return BALE_OK;
}

bale_status bale_require_storage(const bale_driver *driver, const bale_storage *storage,
                                 bale_error *error) {
    if (storage->levels && !(driver->can & BALE_FORMAT_SHARDS))
        return BALE_FAIL(error, BALE_ERROR_VALUE, "%s has no levels; save as .ome.zarr",
                         title_of(driver));
    if (storage->zarr_format || storage->shards[0])
        BALE_TRY(bale_require_flags(driver, BALE_FORMAT_SHARDS, error));
    if (driver->can & BALE_FORMAT_CHUNKS)
        return BALE_OK;
    bale_storage rest = *storage;
    if (driver->can & BALE_FORMAT_DEFLATE &&
        (rest.codec == BALE_CODEC_ZLIB || rest.codec == BALE_CODEC_NONE))
        rest.codec = BALE_CODEC_AUTO;
    return bale_storage_has_encoding(&rest) || rest.chunks.ndim || rest.blocks.ndim || rest.folder
               ? bale_require_flags(driver, BALE_FORMAT_CHUNKS, error)
               : BALE_OK;
}

static unsigned sets_of(const bale_dtype *dtype) {
    unsigned fields = 0;
    for (int i = 0; i < dtype->field_count; i++)
        fields |= sets_of(dtype->fields[i].dtype);
    return dtype == BALE_BFLOAT16     ? BALE_DTYPES_BFLOAT16
           : bale_is_float8(dtype)    ? BALE_DTYPES_FLOAT8
           : bale_is_real(dtype)      ? BALE_DTYPES_REAL
           : dtype == BALE_COMPLEX64  ? BALE_DTYPES_COMPLEX64
           : dtype == BALE_COMPLEX128 ? BALE_DTYPES_COMPLEX128
           : bale_is_time(dtype)      ? BALE_DTYPES_TIME
           : dtype->kind == 'T'       ? BALE_DTYPES_TEXT
           : bale_is_text(dtype)      ? BALE_DTYPES_STRINGS
                                      : BALE_DTYPES_RECORDS | fields;
}

static bale_status require_dtype(const bale_driver *driver, const bale_dtype *dtype,
                                 bale_error *error) {
    const unsigned needed = sets_of(dtype), lacking = needed & ~driver->dtypes;
    if (!lacking)
        return BALE_OK;
    const char *way = !(lacking & ~(unsigned)BALE_DTYPES_ML)
                          ? "convert to float32, which holds it exactly, or "
                      : lacking == BALE_DTYPES_TEXT && driver->dtypes & BALE_DTYPES_STRINGS
                          ? "convert to U or S, which have a fixed width, or "
                          : "";
    return BALE_FAIL(error, BALE_ERROR_TYPE, "%s has no %.200s; %ssave as %s", title_of(driver),
                     dtype->name, way, bale_extensions_with(0, needed).text);
}

bale_status bale_require_array(const bale_driver *driver, const bale_array *array,
                               const bale_dtype *dtype, bale_error *error) {
    const bale_composite_type *type = bale_composite_type_of(array);
    const int ndim = array->shape.ndim;
    if (type && type->not_dense)
        BALE_TRY(bale_require_flags(driver, BALE_FORMAT_RAGGED, error));
    BALE_TRY(require_dtype(driver, dtype, error));
    if (ndim >= driver->least_ndim && (!driver->most_ndim || ndim <= driver->most_ndim))
        return BALE_OK;
    const bool few = ndim < driver->least_ndim;
    return BALE_FAIL(
        error, BALE_ERROR_VALUE, "%s has %s%d dimensions, and the shape is %s", title_of(driver),
        driver->least_ndim == driver->most_ndim ? ""
        : few                                   ? "at least "
                                                : "at most ",
        few ? driver->least_ndim : driver->most_ndim, bale_format_shape(&array->shape).text);
}
