/* Both kinds of file are always little-endian. */
#include "format/tiff/microscopes.h"

#include "base/memory.h"
#include "format/tiff/axes.h"

/* The sort of scan tells which axes run from page to page, and which lie within one. */
static bale_status read_lsm(bale_tiff_axes *axes, json_object *attributes,
                            bale_tiff_directory *directory, const bale_tiff_entry *entry,
                            const bale_tiff_page *page, bale_error *error) {
    enum { SLICES = 16, TIMES = 24, VOXEL = 40, SCAN = 88, POSITIONS = 264, TILES = 268 };
    enum { WITH_SLICES = 1 | 1 << 6 | 1 << 7, WITH_TIMES = 3 << 3 | 3 << 6 | 1 << 9 };
    static const char *const names[] = {"VoxelSizeX", "VoxelSizeY", "VoxelSizeZ"};
    uint8_t info[TILES + 4] = {0};
    BALE_TRY(
        bale_tiff_read(directory, info, bale_min(entry->size, sizeof info), entry->offset, error));
    const unsigned scan = info[SCAN] & 15;
    const int64_t lengths[] = {bale_load_i32(info + TILES), bale_load_i32(info + POSITIONS),
                               WITH_TIMES >> scan & 1 ? bale_load_i32(info + TIMES) : 1,
                               WITH_SLICES >> scan & 1 ? bale_load_i32(info + SLICES) : 1};
    *axes = bale_tiff_named_axes("MPTZ", lengths, page);
    if (scan != 0 && scan != 3 && scan != 6)
        *axes->names = '\0';
    bool valid = true;
    for (size_t i = 0; i < 3; i++)
        bale_json_set(attributes, names[i],
                      bale_json_number((bale_number){BALE_NUMBER_FLOAT,
                                                     .u = bale_load_le(info + VOXEL + 8 * i, 8)}),
                      &valid);
    return bale_allocated(valid, error);
}

/* The tag has pairs of a number and an offset. That leads to a fraction, or to a length and text.
 */
static bale_status read_calibration(json_object *attributes, bale_tiff_directory *directory,
                                    const bale_tiff_entry *entry, bale_error *error) {
    enum { FIRST = 4, UNITS = 6, MAX_PAIRS = 256 };
    static const char *const names[] = {"XCalibration", "YCalibration", "CalibrationUnits"};
    bool valid = true;
    for (int64_t i = 0; entry && i < bale_min(entry->count / 2, MAX_PAIRS); i++) {
        uint64_t id, offset;
        char bytes[64] = "";
        BALE_TRY(bale_tiff_integer(&id, directory, entry, 2 * i, error));
        BALE_TRY(bale_tiff_integer(&offset, directory, entry, 2 * i + 1, error));
        const int64_t size = bale_min(directory->file->state.size - (int64_t)offset, sizeof bytes);
        if (id < FIRST || id > UNITS || size < 8)
            continue;
        BALE_TRY(bale_tiff_read(directory, bytes, size, (int64_t)offset, error));
        const int64_t first = (int64_t)bale_load_le(bytes, 4),
                      second = (int64_t)bale_load_le(bytes + 4, 4);
        bale_json_set(
            attributes, names[id - FIRST],
            id == UNITS ? bale_json_string(bytes + 4, (size_t)bale_min(first, sizeof bytes - 4))
                        : bale_json_number(bale_float(second ? (double)first / (double)second : 0)),
            &valid);
    }
    return bale_allocated(valid, error);
}

bale_status bale_tiff_read_microscope(bale_tiff_axes *axes, json_object *attributes,
                                      bale_tiff_directory *directory, const bale_tiff_page *page,
                                      bale_error *error) {
    const bale_tiff_entry *lsm = bale_tiff_find(directory, BALE_TIFF_LSM_INFO),
                          *planes = bale_tiff_find(directory, BALE_TIFF_UIC2);
    if (lsm && !lsm->is_inline)
        return read_lsm(axes, attributes, directory, lsm, page, error);
    if (!planes)
        return BALE_OK;
    const int64_t count = planes->count / 6;
    *axes = (bale_tiff_axes){{count > 1, {count}}, .described = true};
    return read_calibration(attributes, directory, bale_tiff_find(directory, BALE_TIFF_UIC1),
                            error);
}
